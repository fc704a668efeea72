"""The aids that a page adds to a stat block: a range chart, a damage reference and tick boxes.

The rules' `for` lines say which stats each is drawn from. A family's sheet has none.
"""

from __future__ import annotations

from functools import lru_cache
from math import ceil
from typing import NamedTuple

from vdesign.base.figures import NOISE, figure, round_step
from vdesign.base.tables import EMPTY, NOTHING, Cell, Column, Table
from vdesign.runtime.program import COUNT, NAME
from vdesign.runtime.values import Damage
from vdesign.sheet.columns import has_dice, purposes_of
from vdesign.sheet.metric import printed_unit
from vdesign.sheet.sheet import Sheet
from vdesign.targets.attacks import attacks_of
from vdesign.targets.odds import Attack, stopping_drs

_PLAIN = float, type(None)
_MOST_TICKS = 5
_AXIS_CHARACTERS = 36
_MOST_BOXES = 100
_MOST_FOR_A_LOAD = 65  # A vehicle has many loads.
_BOXES_IN_GROUP = 5


class Bar(NamedTuple):
    """One line's ranges, as fractions of the axis."""

    name: str
    start: float
    half: float  # where full damage ends
    end: float
    text: str


class Tick(NamedTuple):
    at: float
    text: str


class RangeChart(NamedTuple):
    unit: str
    fades: bool  # whether any line has a 1/2D
    ticks: tuple[Tick, ...]
    bars: tuple[Bar, ...]


class Boxes(NamedTuple):
    label: str
    groups: tuple[int, ...]  # the number of boxes in each group


def range_chart(sheet: Sheet) -> RangeChart | None:
    ends, unit = _numbers(sheet, "chart end")
    if not any(ends):
        return None
    names = sheet.leads[-1].texts if sheet.leads else [""]
    starts, halves = _numbers(sheet, "chart start")[0], _numbers(sheet, "chart fade")[0]
    return _chart(unit, *zip(names, starts, halves, ends, strict=True))


@lru_cache(maxsize=4096)
def _chart(unit: str, *spans: tuple[str, float, float, float]) -> RangeChart:
    longest = max(end for *_, end in spans)
    most_ticks = max(2, _AXIS_CHARACTERS // (len(figure(longest)) + 2))
    step = round_step(longest / min(most_ticks, _MOST_TICKS))
    steps = ceil(longest / step - NOISE)
    bars = []
    for name, start, half, end in spans:
        text = " / ".join(figure(each) for each in (half, end) if each) or EMPTY
        places = min(start, end), min(max(start, half or end), end), end
        start, half, end = (round(each / (steps * step), 4) for each in places)
        bars.append(Bar(name, start, half, end, text))
    ticks = (Tick(round(number / steps, 4), figure(number * step)) for number in range(steps + 1))
    return RangeChart(unit, any(half for _, _, half, _ in spans), tuple(ticks), tuple(bars))


def _numbers(sheet: Sheet, purpose: str) -> tuple[list[float], str]:
    """Each line's figure for the last stat named for a purpose, or else 0; and its unit."""
    names, program = sheet.purposes.get(purpose), sheet.design.program
    if sheet.members or not names or (place := program.places.get(names[-1])) is None:
        return [0] * sheet.height, ""
    symbol, factor, _ = printed_unit(program.stats[place].form, sheet.metric)
    shown, numbers = program.shown_places.get(names[-1]), []
    for outcome in sheet.design.outcomes:
        value = outcome.stats[place]
        if shown is not None and isinstance(outcome.shown[shown], _PLAIN):
            value = outcome.shown[shown]  # as the sheet rounds it
        numbers.append(max(0, value) * factor if isinstance(value, float) else 0)
    return numbers, symbol


def damage_reference(sheet: Sheet) -> Table | None:
    """Each line's average and highest roll, and the usual DR that stops half its hits, or all."""
    headline = () if sheet.members else sheet.purposes.get("headline", ())
    for column in sheet.figures:
        if column.stat in headline and has_dice(column):
            return _reference(column, tuple(attacks_of(sheet.design)), *sheet.leads)
    return None


@lru_cache(maxsize=1024)
def _reference(damage: Column, attacks: tuple[Attack | None, ...], *leads: Column) -> Table:
    rows = map(_reference_row, damage.cells, attacks)
    figures = Table.of_rows(("Average", "DR stops half", "Most", "DR stops all"), rows)
    return Table((*leads, *figures.columns))


def _reference_row(cell: Cell, attack: Attack | None) -> list[Cell]:
    if not isinstance(damage := cell.value, Damage):
        return [NOTHING] * 4
    attack = attack and attack.doing(damage)
    half, proof = (attack and stopping_drs(attack, False)) or (None, None)
    figures = float(damage.dice.average), half, float(damage.dice.most), proof
    return [NOTHING if each is None else Cell(each, "", cell.mark) for each in figures]


def shot_boxes(sheet: Sheet) -> Boxes | None:
    """A box for each shot, or for each few if they are many."""
    shots = int(_numbers(sheet, "boxes")[0][0])
    return _boxes(shots, f"{shots:,} shot{'s' * (shots > 1)}", _MOST_BOXES) if shots else None


def load_boxes(sheet: Sheet) -> list[Boxes]:
    """Boxes for each round or store that a design's entries count."""
    by, found = sheet.design.program.subtotals, []
    for entry in sheet.design.entries:
        facts = entry.facts[0]
        title = f"{entry.name} ({facts[by]})" if by and facts[by] else entry.name
        for name in purposes_of(entry).get("boxes", ()):
            value = facts[name]
            if isinstance(value, float) and value >= 1:
                found.append(_boxes(int(value), f"{title}: {figure(value)}"))
            elif isinstance(value, list):
                found += (_boxes(int(each[COUNT]), f"{title}: {each[NAME]}") for each in value)
    return found


def _boxes(shots: int, label: str, most: int = _MOST_FOR_A_LOAD) -> Boxes:
    each = int(round_step(max(1, shots / most)))
    full, rest = divmod(ceil(shots / each), _BOXES_IN_GROUP)
    if each > 1:
        label += f", {each:,} to a box"
    if shots % each:
        label += f" and {shots % each:,} in the last"
    return Boxes(label, (_BOXES_IN_GROUP,) * full + (rest,) * bool(rest))
