"""Put the compiled rulebooks and parser tables in the wheel. pyproject.toml has all the rest."""

import os
import shutil
import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

SAMPLES = [Path("specs", name) for name in ("armory", "arsenal", "other-games")]


def precompile() -> None:
    """Do a user's first jobs, so that the cache holds all that they need."""
    import vdesign
    from vdesign.compiler.rulebook import Shelf
    from vdesign.syntax.files import Switch

    for name in ("lloyd", "ve2"):
        for switches in ([], [Switch("fourth-edition", True)]):
            rules = Shelf(()).rulebook(name, None, switches)
            for kind in rules.kinds:
                rules.program(kind)
    for kind in (usual := Shelf(()).rulebook()).kinds:
        usual.core(kind)
    vdesign.build(*SAMPLES)
    vdesign.versus(*SAMPLES, dr=0)


class BuildWithTables(build_py):
    def run(self) -> None:
        package = Path(self.build_lib, "vdesign").resolve()
        if not self.editable_mode:
            shutil.rmtree(package, ignore_errors=True)  # An earlier build leaves its files.
        super().run()
        if not self.editable_mode:
            (package / "precompiled").mkdir()
            os.environ["VDESIGN_CACHE"] = str(package / "precompiled")
            sys.path.insert(0, str(package.parent))
            sys.dont_write_bytecode = True
            precompile()


setup(cmdclass={"build_py": BuildWithTables})
