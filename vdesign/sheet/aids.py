"""The play aids of a printed sheet: a chart of range, a damage reference and boxes for shots."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from math import ceil, floor, log10

from attrs import frozen

from vdesign.base.figures import NOISE, figure
from vdesign.design.evaluation import scopes
from vdesign.design.results import Weapon
from vdesign.render.plain import one_line
from vdesign.runtime.program import Program, Scope
from vdesign.sheet.sheet import EMPTY, ESTIMATE, Column, Sheet

_DICE = re.compile(r"(\d+)d([+-]\d+)?(?:[×x]([\d,]+))?(?:\(([\d.]+(?: or [\d.]+)?)\))?")
_FACES = range(1, 7)
_MOST_TICKS = 5
_AXIS_CHARACTERS = 36
_MOST_BOXES = 100
_BOXES_IN_GROUP = 5


@frozen
class Bar:
    """One line's ranges, as parts of the axis."""

    name: str
    start: float
    half: float  # where full damage ends
    end: float
    text: str


@frozen
class Tick:
    at: float
    text: str


@frozen
class Chart:
    unit: str
    ticks: list[Tick]
    bars: list[Bar]
    fades: bool  # whether any line has a 1/2D


@frozen
class Boxes:
    label: str
    groups: list[int]  # how many boxes each has


def range_chart(weapon: Weapon, sheet: Sheet) -> Chart | None:
    """Drawn from the figures as the sheet prints them, so that the two cannot disagree."""
    columns = {column.stat: column for column in sheet.columns}
    column = columns.get("max_range") or columns.get("range_4e")
    if not column or "max_range" not in weapon.program.places:
        return None
    spans = [_span(weapon, sheet, column, line) for line in range(len(column.cells))]
    longest = max(end for _, _, end in spans)
    if not longest:
        return None
    step = _tick_step(longest)
    steps = ceil(longest / step - NOISE)
    bars = []
    for name, (start, half, end) in zip(sheet.rounds or [""], spans, strict=True):
        text = " / ".join(figure(each) for each in (half, end) if each)
        places = min(start, end), min(max(start, half or end), end), end
        start, half, end = (round(each / (steps * step), 4) for each in places)
        bars.append(Bar(one_line(name), start, half, end, text or EMPTY))
    ticks = [Tick(round(number / steps, 4), figure(number * step)) for number in range(steps + 1)]
    return Chart(column.unit, ticks, bars, any(half for _, half, _ in spans))


def _span(weapon: Weapon, sheet: Sheet, farthest: Column, line: int) -> tuple[float, float, float]:
    """Min, 1/2D and Max, with 0 for any that a line lacks."""
    texts = {stat: text for stat, _, text in sheet.details[""]}
    texts |= {column.stat: column.cells[line] for column in sheet.columns}
    first, _, end = farthest.cells[line].rpartition("/")
    # The 4th edition prints 1/2D and Max together, or else a guided weapon's speed and Max.
    half = first if first and _stat(weapon, "half_damage", line) else texts.get("half_damage", "")
    return _number(texts.get("min_range", "")), _number(half), _number(end)


def _number(text: str) -> float:
    found = re.match(r"\d[\d,]*(\.\d+)?", text)
    return float(found[0].replace(",", "")) if found else 0


def _stat(weapon: Weapon, name: str, line: int = 0) -> float:
    place = weapon.program.places.get(name)
    value = None if place is None else weapon.outcomes[line].stats[place]
    return max(0, value) if isinstance(value, int | float) else 0


def _tick_step(length: float) -> float:
    most = max(2, _AXIS_CHARACTERS // (len(figure(length)) + 2))
    steps = _round_numbers(floor(log10(length)) - 1)
    return next(step for step in steps if step * min(most, _MOST_TICKS) >= length)


def _round_numbers(power: int) -> Iterator[float]:
    """1, 2, 5, 10, 20 and so on, from some power of ten."""
    return (digit * 10.0**each for each in count(power) for digit in (1, 2, 5))


def damage_reference(weapon: Weapon, sheet: Sheet) -> list[Column]:
    """What the first dice of each line's Damage roll, and the DR that leaves nothing of that."""
    damage = next((column for column in sheet.columns if column.label == "Damage"), None)
    if not (damage and any(map(_DICE.match, damage.cells))):
        return []
    lines = zip(damage.cells, scopes(weapon.program, weapon.settings), strict=True)
    rows = [list(_reference(text, weapon.program, scope)) for text, scope in lines]
    labels = "Average", "DR to stop", "Most", "DR to stop"
    columns = zip(labels, zip(*rows, strict=True), strict=True)
    return [
        Column("", label, True, list(cells)) for label, cells in columns if set(cells) != {EMPTY}
    ]


def _reference(damage: str, program: Program, scope: Scope) -> Iterator[str]:
    if not (found := _DICE.match(damage)):
        yield from [EMPTY] * 4
        return
    dice, adds, times = int(found[1]), int(found[2] or 0), int((found[3] or "1").replace(",", ""))
    rolls = _average(dice, adds) * times, max(0, dice * _FACES[-1] + adds) * times
    # Of two divisors, the greater is the one for armor thick enough to stop the round.
    divisor = max(map(float, (found[4] or "1").split(" or ")))
    mark = ESTIMATE * damage.endswith(ESTIMATE)
    is_plain = found[4] or _holds(program, "meets_plain_dr", scope)
    has_dr = is_plain and not _holds(program, "meets_dr_by_note", scope)
    for roll in rolls:
        yield figure(roll) + mark
        yield figure(ceil(roll * divisor - NOISE)) + mark if has_dr else EMPTY


def _holds(program: Program, rule: str, scope: Scope) -> bool:
    return f"rule {rule}" in program.functions and bool(program.evaluate(f"rule {rule}", scope))


def _average(dice: int, adds: int) -> float:
    """A roll below zero counts as zero."""
    if dice + adds >= 0 or dice > 20:
        return max(0, dice * sum(_FACES) / len(_FACES) + adds)
    ways = Counter([adds])
    for _ in range(dice):
        totals = range(adds, adds + dice * _FACES[-1] + 1)
        ways = Counter({total: sum(ways[total - face] for face in _FACES) for total in totals})
    return sum(total * number for total, number in ways.items() if total > 0) / ways.total()


def shot_boxes(weapon: Weapon) -> Boxes | None:
    """A box for each shot of a hand weapon, or for each few if they are many."""
    grip = weapon.settings.get("grip")
    shots = int(_stat(weapon, "shots"))
    if not shots or grip is None or grip.value is None:
        return None
    each = next(int(size) for size in _round_numbers(0) if size * _MOST_BOXES >= shots)
    full, rest = divmod(ceil(shots / each), _BOXES_IN_GROUP)
    label = f"{shots:,} shot{'s' * (shots > 1)}" + f", {each:,} to a box" * (each > 1)
    if shots % each:
        label += f" and {shots % each:,} in the last"
    return Boxes(label, [_BOXES_IN_GROUP] * full + [rest] * bool(rest))
