"""Every round of some designs against one target, best first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import pairwise, zip_longest
from math import inf
from typing import NamedTuple

from attrs import field, frozen

from vdesign.base.diagnostics import Diagnostic, UsageError
from vdesign.base.names import closest, key, listing
from vdesign.design.results import Design, Result
from vdesign.runtime.program import Choice
from vdesign.targets.odds import odds, stopping_drs
from vdesign.targets.rounds import Round, armor_types, has_rule, rounds_of


class Target(NamedTuple):
    dr: int
    armor: str
    range: float  # in yards


class Band(NamedTuple):
    """A stretch of range over which the chance is the same."""

    start: float
    end: float  # infinite for a round with no Max
    chance: float


@frozen
class Shot:
    """One round against the target. With a `reason`, it has no figures."""

    design: Design
    ammo: str | None
    round: Round = field(repr=False)
    in_range: bool | None = None
    chance: Fraction | None = None
    mean_through: Fraction | None = None
    dr_half: int | None = None
    dr_proof: int | None = None

    @property
    def damage(self) -> str | None:
        return None if self.round.damage is None else str(self.round.damage)

    @property
    def cost_per_second(self) -> float | None:
        return self.round.cost_per_second

    @property
    def reason(self) -> str | None:
        return self.round.reason

    def bands(self, dr: int) -> list[Band]:
        """The chance against some DR at each range that it reaches."""
        attack, (least, half, most) = self.round.attack, self.round.reach
        start, end = least or 0, inf if most is None else most
        if attack is None or start > end:
            return []
        edges = [start, *([half] if half is not None and start <= half < end else []), end]
        return [
            Band(near, far, float(odds(attack, dr, self.round.reach.halves(far)).chance))
            for near, far in pairwise(edges)
        ]


@frozen
class Versus:
    target: Target
    results: list[Shot]
    result: Result = field(repr=False)  # the designs, and the diagnostics

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self.result.diagnostics

    @property
    def ok(self) -> bool:
        return self.result.ok


def _best(shot: Shot) -> tuple[float, float]:
    return -float(shot.chance or 0), -float(shot.mean_through or 0)


def _greatest(dr: int | None) -> float:
    return -inf if dr is None else -dr


ORDERS: dict[str, Callable[[Shot], float | str]] = {
    "chance": lambda shot: 0,
    "mean_through": lambda shot: _best(shot)[1],
    "dr_half": lambda shot: _greatest(shot.dr_half),
    "dr_proof": lambda shot: _greatest(shot.dr_proof),
    "cost_per_second": lambda shot: inf if shot.cost_per_second is None else shot.cost_per_second,
    "design": lambda shot: shot.design.name.casefold(),
}


def rank(result: Result, target: Target, order: str = "chance") -> Versus:
    """Ties go by chance, then by the mean, then as written. Rounds with no figures are last."""
    designs = list(dict.fromkeys(_weapons(result.designs)))
    target = target._replace(armor=_armor_named(target.armor, designs))
    shots = [
        _shot(design, ammo, round_, target)
        for design in designs
        for ammo, round_ in zip_longest(design.rounds, rounds_of(design, target.armor))
    ]
    first = ORDERS[order]
    shots.sort(key=lambda shot: (shot.reason is not None, first(shot), _best(shot)))
    return Versus(target, shots, result)


def _weapons(designs: Iterable[Design]) -> Iterator[Design]:
    """A loadout stands for the designs that its entries name."""
    for design in designs:
        if design.program.entries:
            yield from (each for entry in design.entries for each in entry.references.values())
        else:
            yield design


def armors(designs: Iterable[Design]) -> list[str]:
    """The types of armor that some designs' rules know."""
    choices = _armor_choices(_weapons(designs))
    return list(dict.fromkeys(name for choice in choices for name in choice.available))


def _armor_choices(designs: Iterable[Design]) -> list[Choice]:
    weapons = (each for design in designs for each in (design, *design.references.values()))
    kinds = {(each.rules, each.program): None for each in weapons}
    return [armor_types(rules, of.path) for rules, of in kinds if has_rule(of, "threat")]


def _armor_named(written: str, designs: list[Design]) -> str:
    for choice in _armor_choices(designs):
        if (row := choice.indexes.get(key(written))) is not None and row not in choice.off:
            return choice.names[row]
    if not (known := armors(designs)):
        return written
    if match := closest(written, known):
        raise UsageError(f"there is no armor `{written}`; did you mean `{match}`?")
    raise UsageError(
        f"no source gives a rule for `{written}` armor; use {listing(known, 'or')}, "
        "or add it with a house rule"
    )


def _shot(design: Design, ammo: str | None, round_: Round, target: Target) -> Shot:
    if round_.attack is None:
        return Shot(design, ammo, round_)
    if not round_.reach.covers(target.range):
        return Shot(design, ammo, round_, False, Fraction(0), Fraction(0), 0, 0)
    halved = round_.reach.halves(target.range)
    drs = stopping_drs(round_.attack, halved) or (None, None)
    return Shot(design, ammo, round_, True, *odds(round_.attack, target.dr, halved), *drs)
