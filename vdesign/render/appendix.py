"""The derivations that `--working` adds after the sheets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from attrs import frozen

from vdesign.design.results import Design, Weapon
from vdesign.explain.working import whole_working
from vdesign.render.plain import one_line
from vdesign.render.terminal import printable
from vdesign.render.working import render_working


@frozen
class Derivation:
    title: str
    stats: list[str]  # the tree of each, as `explain` prints it


def derivations(designs: Iterable[Design]) -> Iterator[Derivation]:
    """Each weapon's first line in full, and then what is new on each of its others."""
    for weapon in (design for design in designs if isinstance(design, Weapon)):
        first: list[str] = []
        for line, name in enumerate(weapon.rounds or [""]):
            title = f"{weapon.name}, firing {name}" if name else weapon.name
            trees = [render_working(step) for step in whole_working(weapon, line)]
            new = [tree for tree in trees if tree not in first]
            yield Derivation(one_line(title + " (where it differs)" * bool(line)), new)
            first = first or trees


def appendix_text(designs: Iterable[Design]) -> str:
    return "".join(
        f"Working: {printable(each.title)}\n{''.join(each.stats)}\n"
        for each in derivations(designs)
    )
