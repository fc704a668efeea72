"""Every round of some designs against one target, best first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from math import inf
from typing import NamedTuple

from attrs import evolve, field, frozen

from vdesign.base.diagnostics import Diagnostic, UsageError
from vdesign.base.figures import NOISE
from vdesign.base.names import closest, key, listing
from vdesign.design.results import Design, Result
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Choice
from vdesign.targets.attacks import LineRules, armor_types, has_rule, line_rules
from vdesign.targets.odds import Attack, odds, stopping_drs


class Target(NamedTuple):
    dr: int
    armor: str
    range: float  # in yards


class Reach(NamedTuple):
    """In yards."""

    least: float = 0
    half: float = inf  # beyond this the roll is halved
    most: float = inf


@frozen
class Shot:
    """One round against the target. With a `reason`, it has no figures."""

    design: Design
    ammo: str | None
    reason: str | None = None
    damage: str | None = None
    in_range: bool | None = None
    chance: Fraction | None = None
    mean_through: Fraction | None = None
    dr_half: int | None = None
    dr_proof: int | None = None
    cost_per_second: float | None = None
    remarks: tuple[str, ...] = ()
    attack: Attack | None = field(default=None, repr=False)
    reach: Reach = field(default=Reach(), repr=False)

    def bands(self, dr: int) -> list[tuple[float, float, float]]:
        """The start and end of each stretch of its range, and the chance there against some DR."""
        least, half, most = self.reach
        if self.attack is None or least > most:
            return []
        edges = (least, half, most) if least <= half < most else (least, most)
        return [
            (near, far, float(odds(self.attack, dr, far > half + NOISE).chance))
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


def _descending(figure: Fraction | int | None) -> float:
    return -inf if figure is None else -float(figure)  # A DR of None means that none will do.


ORDERS: dict[str, Callable[[Shot], float | str]] = {
    "chance": lambda shot: 0,
    "mean_through": lambda shot: _descending(shot.mean_through),
    "dr_half": lambda shot: _descending(shot.dr_half),
    "dr_proof": lambda shot: _descending(shot.dr_proof),
    "cost_per_second": lambda shot: inf if shot.cost_per_second is None else shot.cost_per_second,
    "design": lambda shot: shot.design.name.casefold(),
}


def rank(result: Result, target: Target, order: str = "chance") -> Versus:
    """Ties go by chance, then by the mean, then as written. Rounds with no figures are last."""
    designs = list(dict.fromkeys(_weapons(result.designs)))
    target = target._replace(armor=_armor_named(target.armor, designs))
    shots = [shot for design in designs for shot in _shots(design, target)]
    shots.sort(key=lambda shot: (_descending(shot.chance), _descending(shot.mean_through)))
    shots.sort(key=lambda shot: (shot.reason is not None, ORDERS[order](shot)))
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
    kinds = {(each.rules, each.program.path): None for each in weapons if has_rule(each, "threat")}
    return [armor_types(*kind) for kind in kinds]


def _armor_row(choice: Choice, name: str) -> int | None:
    row = choice.indexes.get(key(name))
    return None if row in choice.off else row


def _armor_named(written: str, designs: list[Design]) -> str:
    for choice in _armor_choices(designs):
        if (row := _armor_row(choice, written)) is not None:
            return choice.names[row]
    if not (known := armors(designs)):
        return written
    if match := closest(written, known):
        raise UsageError(f"there is no armor `{written}`; did you mean `{match}`?")
    raise UsageError(
        f"no source gives a rule for `{written}` armor; use {listing(known, 'or')}, "
        "or add it with a house rule"
    )


def _shots(design: Design, target: Target) -> Iterator[Shot]:
    rounds: Sequence[str | None] = design.rounds or (None,)
    if has_rule(design, "threat"):
        armor = _armor_row(armor_types(design.rules, design.program.path), target.armor)
        for ammo, rules in zip(rounds, line_rules(design), strict=True):
            if armor is None:
                yield Shot(design, ammo, f"its rules have no {target.armor} armor")
                continue
            try:
                yield _shot(design, ammo, rules, armor, target)
            except FAULTS:
                yield Shot(design, ammo, "a rule against armor breaks down for it")
    elif not has_rule(design, "cost_per_second"):
        yield from (Shot(design, ammo, "its kind has no rules against armor") for ammo in rounds)
    elif fired := next(iter(design.references.values()), None):  # A launcher stands for its round.
        shot = next(_shots(fired, target))
        try:
            cost = line_rules(design)[0].rule("cost_per_second") if shot.attack else None
        except FAULTS:
            cost = None
        yield evolve(shot, design=design, ammo=rounds[0], cost_per_second=cost)
    else:
        yield Shot(design, rounds[0], "it has no round")


def _shot(design: Design, ammo: str | None, rules: LineRules, armor: int, target: Target) -> Shot:
    attack, damage = rules.attack(armor), rules.rule("damage")
    if not isinstance(attack, Attack):
        return Shot(design, ammo, attack, None if damage is None else str(damage))
    least, half, most = map(rules.rule, ("min_range", "half_damage", "max_range"))
    half = half if attack.threat.fades and half is not None else inf
    reach = Reach(least or 0, half, inf if most is None else most)
    in_range = reach.least - NOISE <= target.range <= reach.most + NOISE
    halved = target.range > half + NOISE
    chance, mean = odds(attack, target.dr, halved) if in_range else (Fraction(0), Fraction(0))
    half_dr, proof_dr = (stopping_drs(attack, halved) or (None, None)) if in_range else (0, 0)
    cost, remark = rules.rule("cost_per_second"), rules.cell("remark", rules.rule("threat"))
    remarks: tuple[str, ...] = (str(remark),) if remark else ()
    if attack.damage.fragments:
        remarks = (*remarks, "fragments not counted")
    figures = in_range, chance, mean, half_dr, proof_dr, cost
    return Shot(design, ammo, None, str(damage), *figures, remarks, attack, reach)
