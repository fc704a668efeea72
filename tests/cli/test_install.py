"""Installed outside the checkout, the program has all that it needs."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from support import ROOT, gun

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def test_every_package_is_listed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    folders = (path.parent.relative_to(ROOT) for path in (ROOT / "vdesign").rglob("__init__.py"))

    assert {".".join(folder.parts) for folder in folders} <= set(
        project["tool"]["setuptools"]["packages"]
    )


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, so that uncommitted work is what is tested."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    copy = tmp_path_factory.mktemp("copy") / "vdesign"
    left_out = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "node_modules")
    shutil.copytree(ROOT, copy, ignore=left_out)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
        subprocess.run([*git, *step], cwd=copy, check=True)
    return copy


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_builds_a_sheet(route, repository, tmp_path, write):
    package = f"git+{repository.as_uri()}"
    if route == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "-w", tmp_path, repository], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run(
        [*PIP, "install", "--no-deps", "--target", tmp_path / "site", package], check=True
    )
    write("a.wpn", gun(bore="120 mm", technology="smoothbore", barrel="long", ammo="APFSDS"))
    # -S keeps the editable install from standing in for a file that the package lacks.
    libraries = [path for path in sys.path if path.endswith("site-packages")]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *libraries]),
        "VDESIGN_CACHE": str(tmp_path / "cache"),
    }

    for output in ("a.txt", "a.html", "a.pdf"):
        command = [sys.executable, "-S", "-m", "vdesign", "build", "a.wpn", "-o", output]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    assert "6d×36(2)" in (tmp_path / "a.txt").read_text(encoding="utf-8")
