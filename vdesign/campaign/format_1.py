"""Locks of format 1, which held each figure as the text that release 0.1.0 printed for it."""

from __future__ import annotations

import re

from attrs import Factory, define, evolve

from vdesign.base.figures import figure, with_unit
from vdesign.base.names import key
from vdesign.base.tables import EMPTY, ESTIMATE
from vdesign.campaign.snapshot import Data, Datum, Snapshot, is_prose
from vdesign.design.results import Design

# The stats that the shipped rules have gained since 0.1.0. To lack one is not drift.
_LATER = frozenset({"cell_cost", "cost_4e"})
_ITEM = re.compile(r"(?:\([^()]*\)|[^;])+")  # `missile (tl 7; speed 600)` is one.


@define
class Format1Entry:
    rulebook: str
    inputs: str
    stats: dict[str, str | dict[str, str]]  # one figure for every round, or each round's own
    rounds: list[str] = Factory(list)

    def beside(self, design: Design, now: Snapshot) -> Snapshot:
        """What was locked: the design's snapshot, with the old text wherever that differs."""
        then = evolve(now)
        if _joined(given := _given(design)) != self.inputs:
            was = dict(item.strip().partition(" ")[::2] for item in _ITEM.findall(self.inputs))
            then.inputs = {name: each for name, each in now.inputs.items() if name not in given}
            for name, text in was.items():
                then.inputs[name] = now.inputs[name] if given.get(name) == text else Datum(text)
        if card := design.card:
            then.stats = dict(now.stats)
            for column in (*card.columns, *card.details):
                old = self.stats.get(column.stat)
                if isinstance(old, str) and not _agree(old, str(column.cells[0])):
                    then.stats[column.stat] = Datum(old)
        else:
            lines = dict(zip(design.rounds or [""], _printed(design), strict=True))
            own = {ammo: self._line(ammo, lines.get(ammo, {}), now) for ammo in self.rounds or [""]}
            then.stats, then.rounds = own.pop("", {}), own
        return then

    def _line(self, ammo: str, printed: dict[str, set[str]], now: Snapshot) -> Data:
        current = now.stats | now.rounds.get(ammo, {})
        line = {name: each for name, each in current.items() if is_prose(name) or name in _LATER}
        for name, old in self.stats.items():
            text = old if isinstance(old, str) else old.get(ammo, EMPTY)
            if text != EMPTY:
                line[name] = current[name] if text in printed.get(name, ()) else Datum(text)
        return line


def _printed(design: Design) -> list[dict[str, set[str]]]:
    """For each line, the text of each stat: bare as in a column, and with its unit."""

    def texts(value: object, unit: str) -> set[str]:
        if isinstance(value, int | float):
            return {figure(value), with_unit(figure(value), unit)}
        return {str(value)}

    return [
        {
            stat.name: {text + ESTIMATE * bool(estimate) for text in texts(value, stat.form.unit)}
            for stat, value, estimate in zip(
                design.program.visible, each.shown, each.estimates, strict=True
            )
            if value is not None
        }
        for each in design.outcomes
    ]


def _given(design: Design) -> dict[str, str]:
    given = set(map(key, design.settings))
    inputs = {
        name: ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in design.inputs.items()
        if key(name) in given
    }
    parts = design.references
    return inputs | {name: f"({_joined(_given(part))})" for name, part in parts.items()}


def _joined(inputs: dict[str, str]) -> str:
    return "; ".join(f"{name} {text}" for name, text in sorted(inputs.items()))


def _agree(old: str, new: str) -> bool:
    """Whether two texts of a profile's figure agree.

    A profile follows from its inputs, which are locked, and from the starred numbers that it
    borrows. So words are not compared, and a card may have gained or lost unstarred numbers.
    """
    was, now = (re.findall(r"\d+", text.replace(",", "")) for text in (old, new))
    if old.endswith(ESTIMATE) or not was:
        return was == now
    return set(was) <= set(now) or set(now) <= set(was)
