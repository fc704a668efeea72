"""What a page adds to a stat block: the inputs, a range chart, a damage reference, tick boxes.

The rules' `for` lines say which stats each is drawn from.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from math import ceil, floor, log10
from typing import Any, NamedTuple

from vdesign.base.figures import NOISE, figure, precise
from vdesign.base.tables import EMPTY, NOTHING, Cell, Column, Table
from vdesign.runtime.primitives import Written
from vdesign.runtime.program import COUNT, NAME, Program
from vdesign.runtime.values import Damage, Quantity
from vdesign.sheet.metric import conversion_of
from vdesign.sheet.sheet import Sheet, input_label, purposes_of
from vdesign.targets.rounds import Round, rounds_of

_PLAIN = float, type(None)
_MOST_TICKS = 5
_AXIS_CHARACTERS = 36
_MOST_BOXES = 100
_MOST_FOR_A_LOAD = 65  # A vehicle has many.
_BOXES_IN_GROUP = 5


class Bar(NamedTuple):
    """One line's ranges, as parts of the axis."""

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
    ticks: tuple[Tick, ...]
    bars: tuple[Bar, ...]
    fades: bool  # whether any line has a 1/2D


class Boxes(NamedTuple):
    label: str
    groups: tuple[int, ...]  # how many boxes each has


def inputs_of(sheet: Sheet) -> list[Column]:
    """Each input that applies and, in a family, that all the members share."""
    if (weapon := sheet.design).card:  # A card has them all already.
        return []
    inputs = weapon.inputs
    for other in sheet.designs[1:]:
        theirs = other.inputs
        inputs = {name: value for name, value in inputs.items() if theirs.get(name) == value}
    program, metric, columns = weapon.program, sheet.metric, []
    for name, value in inputs.items():
        given = weapon.settings.get(name)
        if given and isinstance(given.value, Written) and not metric:
            value = given.value.text
        elif isinstance(value, list):
            value = ", ".join(value)
        if value != "":
            columns.append(_input(program, metric, name, value))
    return columns


@lru_cache(maxsize=4096)
def _input(program: Program, metric: bool, name: str, value: Any) -> Column:
    input_ = next(each for each in program.inputs if each.name == name)
    form, label = input_.form, input_label(program, name)
    if isinstance(value, bool):
        value = "yes" if value else "no"
    if isinstance(value, str):
        return Column(name, label, (Cell(value),))
    unit = form.unit
    if metric and form.measure and (conversion := conversion_of(form)):
        value, unit = float(f"{value * conversion.factor:.4g}"), conversion.symbol
        if name in form.measure.factors and input_.synonyms:  # It is named for its old unit.
            label = input_label(program, input_.synonyms[0])
    return Column(name, label, (Cell(Quantity(precise(value), value, bare=True), unit),))


def attacker(sheet: Sheet) -> Sheet:
    """Whose range and damage it has: a launcher's are its missile's."""
    return sheet.parts[0] if len(sheet.parts) == 1 else sheet


def range_chart(sheet: Sheet) -> RangeChart | None:
    if sheet.is_family:
        return None
    ends, unit = _measures(sheet, "chart end")
    if not any(ends):
        return None
    names = map(str, sheet.leads[-1].cells) if sheet.leads else [""]
    starts, halves = _measures(sheet, "chart start")[0], _measures(sheet, "chart fade")[0]
    return _chart(unit, *zip(names, starts, halves, ends, strict=True))


@lru_cache(maxsize=4096)
def _chart(unit: str, *spans: tuple[str, float, float, float]) -> RangeChart:
    longest = max(end for *_, end in spans)
    step = _tick_step(longest)
    steps = ceil(longest / step - NOISE)
    bars = []
    for name, start, half, end in spans:
        text = " / ".join(figure(each) for each in (half, end) if each) or EMPTY
        places = min(start, end), min(max(start, half or end), end), end
        start, half, end = (round(each / (steps * step), 4) for each in places)
        bars.append(Bar(name, start, half, end, text))
    ticks = (Tick(round(number / steps, 4), figure(number * step)) for number in range(steps + 1))
    return RangeChart(unit, tuple(ticks), tuple(bars), any(half for _, _, half, _ in spans))


def _measures(sheet: Sheet, purpose: str) -> tuple[list[float], str]:
    """The last stat named for a purpose, as printed on each line or else 0, and its unit."""
    names, weapon = sheet.purpose(purpose), sheet.design
    if not (names and names[-1] in weapon.program.places):
        return [0] * sheet.height, ""
    program, place = weapon.program, weapon.program.places[names[-1]]
    form, shown = program.stats[place].form, program.shown_places.get(names[-1])
    conversion = conversion_of(form) if sheet.metric else None
    values = []
    for outcome in weapon.outcomes:
        value = outcome.stats[place]
        if shown is not None and isinstance(outcome.shown[shown], _PLAIN):
            value = outcome.shown[shown]
        values.append(max(0, value) if isinstance(value, float) else 0)
    if conversion:
        return [value * conversion.factor for value in values], conversion.symbol
    return values, form.unit


def _tick_step(length: float) -> float:
    most = max(2, _AXIS_CHARACTERS // (len(figure(length)) + 2))
    steps = _round_numbers(floor(log10(length)) - 1)
    return next(step for step in steps if step * min(most, _MOST_TICKS) >= length)


def _round_numbers(power: int) -> Iterator[float]:
    """1, 2, 5, 10, 20 and so on, from some power of ten."""
    return (digit * 10.0**each for each in count(power) for digit in (1, 2, 5))


def damage_reference(sheet: Sheet) -> Table | None:
    """What each line's first dice roll, and the usual DR that stops half its hits, or all."""
    headline, weapon = sheet.purpose("headline"), sheet.design
    damage = next((c for c in sheet.figures if c.stat in headline and _has_dice(c)), None)
    if sheet.is_family or not damage:
        return None
    rows = map(_reference, damage.cells, rounds_of(weapon))
    figures = Table.of_rows(("Average", "DR stops half", "Most", "DR stops all"), rows)
    return Table((*sheet.leads, *figures.columns))


def _has_dice(column: Column) -> bool:
    return any(isinstance(cell.value, Damage) for cell in column.cells)


def _reference(cell: Cell, round_: Round) -> list[Cell]:
    if not isinstance(damage := cell.value, Damage):
        return [NOTHING] * 4
    half, proof = round_.stopped_by(damage) or (None, None)
    figures = float(damage.dice.average), half, float(damage.dice.most), proof
    return [NOTHING if each is None else Cell(each, "", cell.mark) for each in figures]


def shot_boxes(sheet: Sheet) -> Boxes | None:
    """A box for each shot, or for each few if they are many."""
    shots = (
        0 if sheet.is_family or not sheet.purpose("boxes") else int(_measures(sheet, "boxes")[0][0])
    )
    return _boxes(shots, f"{shots:,} shot{'s' * (shots > 1)}", _MOST_BOXES) if shots else None


def load_boxes(sheet: Sheet) -> list[Boxes]:
    """For each round or store that a design's entries count, boxes to tick it off."""
    design, found = sheet.design, []
    by = design.program.subtotals
    for entry in design.entries:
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
    each = next(int(size) for size in _round_numbers(0) if size * most >= shots)
    full, rest = divmod(ceil(shots / each), _BOXES_IN_GROUP)
    label += f", {each:,} to a box" * (each > 1)
    if shots % each:
        label += f" and {shots % each:,} in the last"
    return Boxes(label, (_BOXES_IN_GROUP,) * full + (rest,) * bool(rest))
