"""The examples that ship with the workbench: one of each kind, and a search."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from vdesign.base.host import SUFFIX

STATIC = Path(__file__).parent / "static"

_PLACES = {"gun": -1, "search": 1}  # The rest come between, by name.


@cache
def starters() -> dict[str, str]:
    """The text of each, by the name of its file. The design that it is about comes first."""
    paths = sorted((STATIC / "starters").glob(f"*{SUFFIX}"))
    paths.sort(key=lambda path: _PLACES.get(path.stem, 0))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}
