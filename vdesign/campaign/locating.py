"""Which lock files speak for which designs: each speaks for everything under its folder."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from vdesign.catalog.modules import Module

NAME = "vdesign.lock"


def located(file: str) -> str:
    """A file's absolute path. If the file itself is a link, this is where the link is."""
    folder, name = os.path.split(file)
    return str(Path(os.path.realpath(folder), name))


def locks_over(modules: Iterable[Module]) -> dict[str, list[Module]]:
    """The path of each lock above any of some files, and the files that are under it."""
    found: dict[str, list[Module]] = {}
    above: dict[str, list[str]] = {}
    for module in modules:
        path = module.file.source.path
        if (folder := os.path.split(path)[0]) not in above:
            above[folder] = _locks_above(folder)
        if above[folder] and Path(path).is_file():  # Text and standard input are in no folder.
            for lock in above[folder]:
                found.setdefault(lock, []).append(module)
    return found


def _locks_above(start: str) -> list[str]:
    """The search ends at the top of the repository."""
    locks, real = [], Path(os.path.realpath(start))
    for folder in (real, *real.parents):
        if os.path.lexists(folder / NAME):
            locks.append(os.path.relpath(folder / NAME))
        if os.path.lexists(folder / ".git"):
            break
    return locks
