"""The derivations that `--working` adds after the sheets."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import frozen

from vdesign.design.results import Design
from vdesign.explain.steps import grades_in
from vdesign.explain.working import whole_working
from vdesign.render.terminal import one_line, printable
from vdesign.render.working import render_key, render_working


@frozen
class LineWorking:
    title: str
    stats: list[str]  # the tree of each, as `explain` prints it


def derivations(designs: Iterable[Design]) -> list[LineWorking]:
    """Each weapon's first line in full, then what is new on each of its others, and last a key."""
    found: list[LineWorking] = []
    grades: dict[str, str] = {}
    for weapon in designs:
        first: list[str] = []
        for line, name in enumerate(weapon.rounds or [""]):
            title = f"{weapon.name}, firing {name}" if name else weapon.name
            steps = whole_working(weapon, line)
            trees = [render_working(step) for step in steps]
            new = [tree for tree in trees if tree not in first]
            found.append(LineWorking(one_line(title + " (where it differs)" * bool(line)), new))
            first, grades = first or trees, grades | grades_in(steps)
    if grades:
        found[-1].stats.append(f"\n{render_key(grades)}")
    return found


def appendix_text(designs: Iterable[Design]) -> str:
    return "".join(
        f"Working: {printable(each.title)}\n{''.join(each.stats)}\n"
        for each in derivations(designs)
    )
