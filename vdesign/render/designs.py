"""A search's answers as plain designs, in a file that builds as it stands."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from vdesign import disk
from vdesign.designs.results import Weapon
from vdesign.diagnostics import UsageError
from vdesign.render.terminal import printable
from vdesign.rules.rulebook import DEFAULT
from vdesign.searching.api import Entry, Ranking
from vdesign.syntax.parsers import quote


def render_wpn(rankings: Sequence[Ranking], folder: Path) -> str:
    """`folder` is where the text is to be saved, which its imports start from."""
    entries = [entry for ranking in rankings for entry in ranking.entries]
    weapons = [entry.design for entry in entries]
    if len({weapon.rules.title for weapon in weapons}) > 1:
        raise UsageError("these files use different rules, so search them one at a time")
    header = "\n".join([*_rules(weapons[0]), *_imports(weapons, folder)])
    return "\n\n".join(filter(None, [header, *map(_design, entries)])) + "\n"


def _rules(weapon: Weapon) -> Iterator[str]:
    rules = weapon.rules
    usual = [patch for layer in rules.unswitched for patch in layer]
    if rules.name != DEFAULT:
        yield f"rulebook {rules.name}"
    yield from (f"with {patch}" for patch in rules.patches if patch not in usual)
    yield from (f"without {patch}" for patch in usual if patch not in rules.patches)


def _imports(weapons: list[Weapon], folder: Path) -> Iterator[str]:
    """The files that hold the house rules, and the designs that these name."""
    paths = [file.source.path for file in weapons[0].rules.shelf.house]
    paths += (part.file for weapon in weapons for part in weapon.references.values())
    for path in filter(disk.is_wpn, dict.fromkeys(paths)):
        yield f"import {quote(Path(os.path.relpath(path, folder)).as_posix())}"


def _design(entry: Entry) -> str:
    weapon = entry.design
    figures = "; ".join(f"{name} {text}" for name, text in entry.texts.items())
    lines = [f"# {figures}"] if figures else []
    lines += [f"{weapon.kind} {quote(weapon.name)} {{", *(f"  {each}" for each in entry.lines), "}"]
    return "\n".join(map(printable, lines))
