"""A design's figures as its sheet prints them, and how two sets of them differ."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from vdesign.design.results import Design, Weapon
from vdesign.runtime.program import Program
from vdesign.sheet.sheet import EMPTY, sheet_of

ROUNDS = "ammo"


class Change(NamedTuple):
    stat: str
    ammo: str | None  # the round, unless all of them change alike
    old: str
    new: str
    causes: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        return f"{self.stat} ({self.ammo})" if self.ammo else self.stat


class Printed(NamedTuple):
    rounds: list[str]
    stats: Mapping[str, str | Mapping[str, str]]  # one figure for every round, or each round's own

    def figure(self, stat: str, ammo: str) -> str:
        found = self.stats.get(stat, EMPTY)
        return found if isinstance(found, str) else found.get(ammo, EMPTY)


def printed(design: Design) -> Printed:
    sheet = sheet_of(design)
    stats: dict[str, str | dict[str, str]] = {}
    for column in sheet.columns:
        alike = len(set(column.cells)) == 1
        stats[column.stat] = (
            column.cells[0] if alike else dict(zip(sheet.rounds, column.cells, strict=True))
        )
    by_round: dict[str, dict[str, str]] = {}
    for ammo, details in sheet.details.items():
        for stat, _, text in details:
            if ammo:
                by_round.setdefault(stat, {})[ammo] = text
            else:
                stats[stat] = text
    stats |= by_round
    for table in sheet.tables:
        for number, row in enumerate(table.rows, 1):
            stats[f"{table.title}, row {number}"] = " | ".join(row)
    return Printed(sorted(sheet.rounds), {stat: f for stat, f in stats.items() if f != EMPTY})


def appearance(weapon: Weapon) -> Hashable:
    """Weapons that are equal in this print the same figures, whatever their rules."""
    lines = tuple((each.shown, each.estimates) for each in weapon.outcomes)
    return _layout(weapon.program), tuple(weapon.rounds), lines


@lru_cache(maxsize=256)
def _layout(program: Program) -> str:
    return repr((program.columns, [(stat.name, stat.form.unit) for stat in program.visible]))


def changes(old: Printed, new: Printed) -> Iterator[Change]:
    if old.rounds != new.rounds:
        yield Change(ROUNDS, None, ", ".join(old.rounds) or EMPTY, ", ".join(new.rounds) or EMPTY)
    # With no round in common, only the figures that belong to none can be compared.
    rounds = [ammo for ammo in new.rounds if ammo in old.rounds] or [""]
    for stat in {**new.stats, **old.stats}:
        if old.stats.get(stat) == new.stats.get(stat):
            continue
        pairs = {ammo: (old.figure(stat, ammo), new.figure(stat, ammo)) for ammo in rounds}
        if len(set(pairs.values())) == 1:
            pairs = {"": pairs[rounds[0]]}
        yield from (Change(stat, ammo or None, a, b) for ammo, (a, b) in pairs.items() if a != b)
