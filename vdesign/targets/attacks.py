"""Read a design's attacks on armor from the rules of its part `targets`."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from vdesign.base import cache
from vdesign.base.names import key
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.results import Design
from vdesign.runtime.ir import Key
from vdesign.runtime.primitives import FAULTS, as_damage
from vdesign.runtime.program import Choice, Program, Scope
from vdesign.runtime.values import Damage
from vdesign.targets.odds import MOST_DICE, Attack, Threat

_key = lru_cache(Key)  # It is quicker to find a key than to make one.
_THREAT_COLUMNS = Threat._fields[1:]


class LineRules(NamedTuple):
    """The rules for one line of a design. A rule that breaks down raises one of FAULTS."""

    program: Program
    scope: Scope

    def rule(self, name: str, *arguments: object) -> Any:
        """None if the kind has no such rule."""
        (program, scope), rule = self, _key("rule", name)
        return program.evaluate(rule, scope, *arguments) if rule in program.functions else None

    def cell(self, column: str, threat: int) -> Any:
        return self.program.evaluate(_key("column", "threat", column), self.scope, threat)

    def attack(self, armor: int) -> Attack | str:
        """The line's attack on a row of `armor`, or the reason that it has none."""
        damage, row = as_damage(self.rule("damage")), self.rule("threat")
        if (reason := self.cell("unknown", row)) or not isinstance(damage, Damage):
            return str(reason or "it has no roll")
        if max(damage.dice.number, (damage.followup or damage).dice.number) > MOST_DICE:
            return f"it rolls more than {MOST_DICE:,} dice"
        followup = self._threat(self.rule("followup_threat"), armor) if damage.followup else None
        return Attack(damage, self._threat(row, armor), followup, self.rule("thick_armor"))

    def _threat(self, row: int, armor: int) -> Threat:
        factor = float(self.rule("armor_factor", row, armor))
        threat = Threat(factor, *[self.cell(name, row) for name in _THREAT_COLUMNS])
        if min(factor, threat.power, threat.hardness, threat.least) < 0:
            raise ValueError
        return threat


def line_rules(design: Design) -> list[LineRules]:
    """The scopes get the design's stats, so that none is worked out again."""
    for scope, outcome in zip(design.scopes, design.outcomes, strict=True):
        for slot, value in zip(_stat_slots(design.program), outcome.stats, strict=True):
            scope[slot] = value
    return [LineRules(design.program, scope) for scope in design.scopes]


@lru_cache(maxsize=64)
def _stat_slots(program: Program) -> list[int]:
    return [program.slots[stat.value] for stat in program.stats]


def attacks_of(design: Design) -> list[Attack | None]:
    """Each line's attack on the usual armor, where the rules give it one."""
    attacks: list[Attack | None] = [None] * len(design.outcomes)
    for line, rules in enumerate(line_rules(design) if has_rule(design, "threat") else ()):
        with suppress(*FAULTS):
            attack = rules.attack(rules.rule("usual_armor"))
            attacks[line] = attack if isinstance(attack, Attack) else None
    return attacks


def has_rule(design: Design, name: str) -> bool:
    return _key("rule", name) in design.program.functions


@lru_cache(maxsize=64)
def armor_types(rules: Rulebook, kind: str) -> Choice:
    """The rows of `armor`. They are cached on disk, which spares loading the compiler."""

    def lower() -> Choice | None:
        declared = rules.members(kind).rules[key("usual_armor")]
        return rules.lowered(kind).symbols.form(declared.type).choice

    choice = cache.cached(lower, "armor", rules.digest(kind))
    assert choice
    return choice
