"""First runs, with an empty cache, as installed from a wheel and from a git URL.

It installs the commit that is checked out. An editable install has no precompiled rules.
"""

from __future__ import annotations

import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterator
from pathlib import Path

from harness import FOLDER, Bench, Command, Row, baseline, faster, within

ROOT = FOLDER.parent
PIP = "-m", "pip", "--quiet", "--disable-pip-version-check"


def run(bench: Bench) -> Iterator[Row]:
    url = f"git+{ROOT.as_uri()}"
    subprocess.run(
        [sys.executable, *PIP, "wheel", "--no-deps", "-w", bench.folder, url], check=True
    )
    (wheel,) = bench.folder.glob("*.whl")
    for route, package in ("wheel", wheel), ("git", url):
        yield from _first_runs(bench, route, _installed(bench.folder / route, package))


def _installed(home: Path, package: object) -> Path:
    """A Python that has this package, and this environment's libraries."""
    venv.create(home, symlinks=True)
    python = home / "bin" / "python"
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(home)}))
    install = "install", "--no-deps", "--target", packages, package
    subprocess.run([sys.executable, *PIP, *install], check=True)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    return python


def _first_runs(bench: Bench, route: str, python: Path) -> Iterator[Row]:
    def vdesign(*arguments: object, cold: bool = True) -> Command:
        return Command((str(python), "-m", "vdesign", *map(str, arguments)), cold=cold)

    gun = bench.write("gun.wpn", bench.once(baseline("catalog", 1, bench.seed)).output)
    campaign, specs = bench.folder / f"campaign-{route}", ROOT / "specs"
    bench.once(vdesign("init", campaign))
    theirs, warm, one, check, diff = bench.measure(
        baseline("build", gun),
        vdesign("build", gun, cold=False),
        vdesign("build", gun),
        vdesign("check", campaign, "--enforce", campaign / "house/rules.wpn"),
        vdesign("diff", specs / "armory", specs / "arsenal", "--from", "ve2", "--to", "lloyd"),
    )
    yield faster(f"One gun, warm cache ({route})", warm, theirs, goal=2.5)
    yield within(f"One gun, empty cache ({route})", one, theirs, goal=0.6)
    yield within(f"`check --enforce` of what `init` writes ({route})", check, theirs, goal=1.5)
    yield within(f"`diff --from ve2 --to lloyd` of two folders ({route})", diff, theirs, goal=8)
