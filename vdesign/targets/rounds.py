"""Each line of a design as an attack on armor, by the rules of the part `targets`."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from vdesign.base import cache
from vdesign.base.figures import NOISE
from vdesign.base.names import key
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.results import Design
from vdesign.runtime.ir import Key
from vdesign.runtime.primitives import FAULTS, as_damage
from vdesign.runtime.program import Choice, Program, Scope
from vdesign.runtime.values import Damage, Words
from vdesign.targets.odds import MOST_DICE, Attack, Threat

_RANGES = ("min_range", "half_damage", "max_range")
_CELLS = ("power", "hardness", "fades", "least", "each_die")
_key = lru_cache(Key)  # It is quicker to find a key than to make one.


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


def rounds_of(design: Design, armor: str | None = None) -> list[Round]:
    """One for each line, against a type of armor or else the usual one."""
    program = design.program
    if has_rule(program, "threat"):
        return _own_rounds(design, armor)
    if not has_rule(program, "cost_per_second"):
        return [Round(reason="its kind has no rules against armor")] * len(design.outcomes)
    # A launcher stands for what it fires.
    if not (fired := next(iter(design.references.values()), None)):
        return [Round(reason="it has no round")]
    round_ = rounds_of(fired, armor)[0]
    try:
        cost = _rule(program, "cost_per_second", design.scopes[0])
    except FAULTS:
        cost = None
    return [round_._replace(cost_per_second=cost) if round_.attack else round_]


def attacks_of(design: Design) -> list[Attack | None]:
    """Each line's attack on the usual armor, where the rules give it one."""
    attacks: list[Attack | None] = [None] * len(design.outcomes)
    for line, scope in enumerate(_scopes(design) if has_rule(design.program, "threat") else ()):
        with suppress(*FAULTS):
            attack = _attack(design.program, scope, None)
            attacks[line] = attack if isinstance(attack, Attack) else None
    return attacks


def has_rule(program: Program, name: str) -> bool:
    return _key("rule", name) in program.functions


@lru_cache(maxsize=64)
def armor_types(rules: Rulebook, kind: str) -> Choice:
    """The rows of `armor`. They are cached on disk, which spares loading the compiler."""

    def analyse() -> Choice | None:
        analysis = rules.analysis(kind)
        return analysis.form(analysis.members.rules[key("usual_armor")].type).choice

    choice = cache.cached(analyse, "armor", rules.digest(kind))
    assert choice
    return choice


def _own_rounds(design: Design, armor: str | None) -> list[Round]:
    program, plate = design.program, None
    if armor:
        choice = armor_types(design.rules, program.path)
        if (plate := choice.indexes.get(key(armor))) is None or plate in choice.off:
            return [Round(reason=f"its rules have no {armor} armor")] * len(design.outcomes)
    return [_round(program, scope, plate) for scope in _scopes(design)]


def _scopes(design: Design) -> list[Scope]:
    """The design's scopes with its stats filled in, so that none is worked out again."""
    slots = _stat_slots(design.program)
    for scope, outcome in zip(design.scopes, design.outcomes, strict=True):
        for slot, value in zip(slots, outcome.stats, strict=True):
            scope[slot] = value
    return design.scopes


@lru_cache(maxsize=64)
def _stat_slots(program: Program) -> list[int]:
    return [program.slots[stat.value] for stat in program.stats]


def _round(program: Program, scope: Scope, plate: int | None) -> Round:
    try:
        if not isinstance(attack := _attack(program, scope, plate), Attack):
            return Round(as_damage(_rule(program, "damage", scope)), reason=attack)
        least, half, most = (_rule(program, name, scope) for name in _RANGES)
        cost = _rule(program, "cost_per_second", scope)
        remark = _cell(program, "remark", scope, _rule(program, "threat", scope))
    except FAULTS:
        return Round(reason="a rule against armor breaks down for it")
    reach = Reach(least, half if attack.threat.fades else None, most)
    remarks = filter(None, (remark, attack.damage.fragments and "fragments not counted"))
    return Round(attack.damage, attack, None, reach, cost, tuple(map(str, remarks)))


def _attack(program: Program, scope: Scope, plate: int | None) -> Attack | str:
    """A line's attack on a row of `armor`, or the reason that it has none."""
    damage, row = as_damage(_rule(program, "damage", scope)), _rule(program, "threat", scope)
    if (reason := _cell(program, "unknown", scope, row)) or not isinstance(damage, Damage):
        return str(reason or "it has no roll")
    if max(damage.dice.number, damage.followup.dice.number if damage.followup else 0) > MOST_DICE:
        return f"it rolls more than {MOST_DICE:,} dice"
    if plate is None:
        plate = _rule(program, "usual_armor", scope)

    def threat(row: int) -> Threat:
        factor = float(_rule(program, "armor_factor", scope, row, plate))
        found = Threat(factor, *[_cell(program, name, scope, row) for name in _CELLS])
        if min(factor, found.power, found.hardness, found.least) < 0:
            raise ValueError
        return found

    followup = threat(_rule(program, "followup_threat", scope)) if damage.followup else None
    return Attack(damage, threat(row), followup, _rule(program, "thick_armor", scope))


def _rule(program: Program, name: str, scope: Scope, *arguments: object) -> Any:
    rule = _key("rule", name)
    return program.evaluate(rule, scope, *arguments) if rule in program.functions else None


def _cell(program: Program, column: str, scope: Scope, row: int) -> Any:
    return program.evaluate(_key("column", "threat", column), scope, row)
