"""The play aids of a printed sheet: a chart of range, a damage reference and boxes for shots."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from math import ceil, floor, log10

from attrs import frozen

from vdesign.designs.evaluation import scopes
from vdesign.designs.results import Weapon
from vdesign.figures import NOISE, figure
from vdesign.render.sheet import EMPTY, ESTIMATE, Column, Sheet

_DICE = re.compile(r"(\d+)d([+-]\d+)?(?:[×x]([\d,]+))?(?:\(([\d.]+(?: or [\d.]+)?)\))?")
_FACES = range(1, 7)
_PLAIN_DR = "rule meets_plain_dr"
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


def range_chart(weapon: Weapon, metric: bool) -> Chart | None:
    farthest = [each or 0 for each in _numbers(weapon, "max_range")]
    if not any(farthest):
        return None
    form = weapon.program.stats[weapon.program.places["max_range"]].form
    factor, unit = 1.0, form.unit
    if metric:
        from vdesign.render.metric import conversion_of

        factor, unit = conversion_of(form) or (factor, unit)
    step = _tick_step(max(farthest) * factor)
    steps = ceil(max(farthest) * factor / step - NOISE)
    scale = factor / (steps * step)
    halves, nearest = _numbers(weapon, "half_damage"), _numbers(weapon, "min_range")
    if "half_damage_4e" in weapon.program.places:  # In the 4th edition, fewer rounds have one.
        kept = _numbers(weapon, "half_damage_4e")
        halves = [half if half == kept[line] else None for line, half in enumerate(halves)]
    bars = []
    for name, start, half, end in zip(
        weapon.rounds or [""], nearest, halves, farthest, strict=True
    ):
        start = min(start or 0, end)
        text = " / ".join(figure(each * factor) for each in (half, end) if each)
        full = max(start, min(half or end, end))
        start, full, end = (round(each * scale, 4) for each in (start, full, end))
        bars.append(Bar(name, start, full, end, text or EMPTY))
    ticks = [Tick(round(number / steps, 4), figure(number * step)) for number in range(steps + 1)]
    return Chart(unit, ticks, bars, any(halves))


def _numbers(weapon: Weapon, stat: str) -> list[float | None]:
    place = weapon.program.places.get(stat)
    values = (None if place is None else outcome.stats[place] for outcome in weapon.outcomes)
    return [value if isinstance(value, int | float) and value > 0 else None for value in values]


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
    program = weapon.program
    rows = [
        list(
            _reference(text, _PLAIN_DR in program.functions and program.evaluate(_PLAIN_DR, scope))
        )
        for text, scope in zip(damage.cells, scopes(program, weapon.settings), strict=True)
    ]
    labels = "Average", "Most", "DR for average", "DR for most"
    columns = zip(labels, zip(*rows, strict=True), strict=True)
    return [Column("", label, True, list(cells)) for label, cells in columns]


def _reference(damage: str, meets_plain_dr: bool) -> Iterator[str]:
    if not (found := _DICE.match(damage)):
        yield from [EMPTY] * 4
        return
    dice, adds, times = int(found[1]), int(found[2] or 0), int((found[3] or "1").replace(",", ""))
    rolls = _average(dice, adds) * times, max(0, dice * _FACES[-1] + adds) * times
    # Of two divisors, the greater is the one for armor thick enough to stop the round.
    divisor = max(map(float, (found[4] or "1").split(" or ")))
    mark = ESTIMATE * damage.endswith(ESTIMATE)
    yield from (figure(roll) + mark for roll in rolls)
    for roll in rolls:
        yield figure(ceil(roll * divisor - NOISE)) + mark if found[4] or meets_plain_dr else EMPTY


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
    shots = int(_numbers(weapon, "shots")[0] or 0)
    if not shots or grip is None or grip.value is None:
        return None
    each = next(int(size) for size in _round_numbers(0) if size * _MOST_BOXES >= shots)
    full, rest = divmod(ceil(shots / each), _BOXES_IN_GROUP)
    label = f"{shots:,} shot{'s' * (shots > 1)}" + f", {each:,} to a box" * (each > 1)
    if shots % each:
        label += f" and {shots % each:,} in the last"
    return Boxes(label, [_BOXES_IN_GROUP] * full + [rest] * bool(rest))
