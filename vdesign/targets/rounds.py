"""Each line of a design as something to be fired at armor, by its kind's part `targets`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from vdesign.base import cache
from vdesign.base.figures import NOISE
from vdesign.base.names import key
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.evaluation import scopes
from vdesign.design.results import Design
from vdesign.runtime.ir import Key
from vdesign.runtime.primitives import FAULTS, as_damage
from vdesign.runtime.program import Choice, Program, Scope
from vdesign.runtime.values import Damage, Words
from vdesign.targets.odds import MOST_DICE, Attack, Threat, stopping_drs

_RANGES = ("min_range", "half_damage", "max_range")
_CELLS = ("power", "hardness", "fades", "least", "each_die")


class Reach(NamedTuple):
    """In yards. None where a line has no such limit."""

    least: float | None = None
    half: float | None = None
    most: float | None = None

    def covers(self, distance: float) -> bool:
        is_far = self.most is not None and distance > self.most + NOISE
        return not is_far and distance >= (self.least or 0) - NOISE

    def halves(self, distance: float) -> bool:
        return self.half is not None and distance > self.half + NOISE


class Round(NamedTuple):
    damage: Words | None = None
    attack: Attack | None = None
    reason: str | None = None  # why it has no attack
    reach: Reach = Reach()
    cost_per_second: float | None = None
    remarks: tuple[str, ...] = ()

    def stopped_by(self, damage: Damage) -> tuple[int, int] | None:
        """The DR that stops half its hits at short range, and all, if it does this damage.

        That may be a conversion of its own, for which only the plainest rule is known to hold.
        """
        if not (attack := self.attack) or damage.dice.number > MOST_DICE:
            return None
        if damage != attack.damage:
            threat = attack.threat
            if (threat.power, threat.hardness, threat.each_die) != (1, 1, None) or attack.followup:
                return None
            attack = attack._replace(damage=damage)
        return stopping_drs(attack, False)


def rounds_of(design: Design, armor: str | None = None) -> list[Round]:
    """One for each line, against a type of armor or else the usual one."""
    program = design.program
    if has_rule(program, "threat"):
        return list(_own_rounds(design, armor))
    if not has_rule(program, "cost_per_second"):
        return [Round(reason="its kind has no rules against armor")] * len(design.outcomes)
    # A launcher stands for what it fires.
    if not (fired := next(iter(design.references.values()), None)):
        return [Round(reason="it has no round")]
    round_ = rounds_of(fired, armor)[0]
    try:
        cost = _rule(program, "cost_per_second", scopes(program, design.settings)[0])
    except FAULTS:
        cost = None
    return [round_._replace(cost_per_second=cost) if round_.attack else round_]


def has_rule(program: Program, name: str) -> bool:
    return Key("rule", name) in program.functions


@lru_cache(maxsize=64)
def armor_types(rules: Rulebook, kind: str) -> Choice:
    """From the cache if they are there, which spares loading the compiler."""

    def analyse() -> Choice | None:
        analysis = rules.analysis(kind)
        return analysis.form(analysis.members.rules[key("usual_armor")].type).choice

    choice = cache.cached(analyse, "armor", rules.digest(kind))
    assert choice
    return choice


def _own_rounds(weapon: Design, armor: str | None) -> Iterator[Round]:
    program, plate = weapon.program, None
    if armor:
        choice = armor_types(weapon.rules, program.path)
        if (plate := choice.indexes.get(key(armor))) is None or plate in choice.off:
            yield from [Round(reason=f"its rules have no {armor} armor")] * len(weapon.outcomes)
            return
    for scope, outcome in zip(scopes(program, weapon.settings), weapon.outcomes, strict=True):
        for place, slot in _stat_slots(program):
            scope[slot] = outcome.stats[place]
        try:
            yield _round(program, scope, plate)
        except FAULTS:
            yield Round(reason="a rule against armor breaks down for it")


@lru_cache(maxsize=64)
def _stat_slots(program: Program) -> list[tuple[int, int]]:
    """Where a scope holds each stat, so that none is worked out again."""
    return [(place, program.slots[stat.value]) for place, stat in enumerate(program.stats)]


def _round(program: Program, scope: Scope, plate: int | None) -> Round:
    damage, row = as_damage(_rule(program, "damage", scope)), _rule(program, "threat", scope)
    if (reason := _cell(program, "unknown", scope, row)) or not isinstance(damage, Damage):
        return Round(damage, reason=str(reason or "it has no roll"))
    if max(damage.dice.number, damage.followup.dice.number if damage.followup else 0) > MOST_DICE:
        return Round(damage, reason=f"it rolls more than {MOST_DICE:,} dice")
    if plate is None:
        plate = _rule(program, "usual_armor", scope)

    def threat(row: int) -> Threat:
        factor = float(_rule(program, "armor_factor", scope, row, plate))
        found = Threat(factor, *[_cell(program, name, scope, row) for name in _CELLS])
        if min(factor, found.power, found.hardness, found.least) < 0:
            raise ValueError
        return found

    first = threat(row)
    followup = threat(_rule(program, "followup_threat", scope)) if damage.followup else None
    least, half, most = (_rule(program, name, scope) for name in _RANGES)
    remark = _cell(program, "remark", scope, row)
    return Round(
        damage,
        Attack(damage, first, followup, _rule(program, "thick_armor", scope)),
        None,
        Reach(least, half if first.fades else None, most),
        _rule(program, "cost_per_second", scope),
        (str(remark),) * bool(remark) + ("fragments not counted",) * bool(damage.fragments),
    )


def _rule(program: Program, name: str, scope: Scope, *arguments: object) -> Any:
    rule = Key("rule", name)
    return program.evaluate(rule, scope, *arguments) if rule in program.functions else None


def _cell(program: Program, column: str, scope: Scope, row: int) -> Any:
    return program.evaluate(Key("column", "threat", column), scope, row)
