#!/usr/bin/env python3
"""Set vdesign up in ./.venv if need be, then run it or its tests. Needs only Python 3.11+.

python3 run.py build specs/armory    any vdesign command
python3 run.py test                  the tests, on every core; further arguments go to pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the project, unless it was installed from the same pyproject.toml."""
    stamp, wanted = HOME / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Setting up in {HOME} ...", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-P", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f"{ROOT}{extras}"], stdout=sys.stderr):
        sys.exit("pip could not install vdesign; its own message is above")
    # As pip does for an ordinary install, so that even the first run starts quickly.
    subprocess.call([PYTHON, "-P", "-m", "compileall", "-q", ROOT / "vdesign"])
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install("[test]")
        cores = ["--numprocesses=auto", "--dist=worksteal"]
        return subprocess.call([PYTHON, "-m", "pytest", *cores, *arguments[1:]], cwd=ROOT)
    install("")
    # -P keeps the working folder, which may hold anybody's .py files, off the import path.
    return subprocess.call([PYTHON, "-P", "-m", "vdesign", *arguments])


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this is what tells the user
        sys.exit("vdesign needs Python 3.11 or later")
    sys.exit(main(sys.argv[1:]))
