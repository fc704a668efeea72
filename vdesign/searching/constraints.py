"""What recovery judges a candidate by: a figure of the stat line, or a check of the rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import floor, log10
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen

from vdesign.base.figures import NOISE
from vdesign.design.conditions import Condition
from vdesign.design.measures import is_numeric
from vdesign.runtime.ir import Key
from vdesign.runtime.program import WORDED
from vdesign.runtime.values import Prose, Quantity, Rate
from vdesign.searching import columns
from vdesign.searching.columns import NEVER, Array, Coded, Vector, both, either
from vdesign.searching.evaluator import ColumnEvaluator
from vdesign.searching.query import implied_average

# Penalties. A figure is rough if it is right as far as it is typed, but a sheet has more digits.
ROUGH, MISSED, ILLEGAL = 1, 6, 1000
TELLING = 15  # the selectivity from which a figure tells a number's first digit


class Bounds(NamedTuple):
    """For each candidate, whether it passes a constraint; or else, its penalty."""

    best: Array  # anywhere in its intervals
    plainest: Array  # at their low ends
    worst: Array

    def charged(self, penalty: int) -> Bounds:
        return Bounds._make(~mask * np.int16(penalty) for mask in self)


def corners(array: Array) -> Array:
    """Put all the corners of the intervals along the first axis, the lowest corner first."""
    array = np.array(array, ndmin=2, copy=None)
    return array.reshape(-1, *array.shape[-2:])


@frozen(eq=False)
class Requirement:
    definition: Key  # of whether the check fails
    line: int
    selectivity = 1.0

    def penalties(self, evaluator: ColumnEvaluator) -> Bounds:
        return _bounds(evaluator.passes(self.definition, self.line)).charged(ILLEGAL)


@frozen(eq=False)
class Figure:
    condition: Condition
    line: int
    selectivity: float  # About one candidate in this many has the figure.

    @property
    def definition(self) -> Key:
        return self.condition.definition

    @property
    def cell(self) -> object:
        """The same for both constraints that a damage makes."""
        return self.condition.subject.name, self.line

    @property
    def is_slow(self) -> bool:
        """Printing the damage of many candidates takes long."""
        return self.condition.subject.form.sort == "damage" and type(self.condition.target) is str

    def penalties(self, evaluator: ColumnEvaluator) -> Bounds:
        condition = self.condition
        value, *rounded = (evaluator.value(each, self.line) for each in condition.readings)
        loose = printed = _meeting(condition, value)
        if rounded:
            printed = _meeting(condition, rounded[0])
        elif isinstance(condition.target, float) and 0 < condition.margin <= 0.5:
            printed = _meeting(_as_printed(condition, condition.target), value)
        return Bounds._make(
            ~exact * np.where(rough, np.int16(ROUGH), np.int16(MISSED))
            for exact, rough in zip(printed, loose, strict=True)
        )


@frozen(eq=False)
class _DamageText(Figure):
    """A damage as printed. It is charged only if the average is right, so a miss counts once."""

    average: Condition

    def penalties(self, evaluator: ColumnEvaluator) -> Bounds:
        words = evaluator.value(self.definition, self.line)
        excused = ~_holds(self.average, evaluator.value(self.average.definition, self.line))
        throughout = corners(_holds(self.condition, words)).all(0)
        return _meeting(self.condition, words, excused)._replace(worst=throughout).charged(MISSED)


Constraint = Requirement | Figure


def figures_of(condition: Condition, line: int) -> Iterator[Figure]:
    form = condition.subject.form
    if (average := implied_average(condition)) and str(condition.target)[0].isdigit():
        yield Figure(average, line, TELLING)  # It is arithmetic, and so cheap to test.
        yield _DamageText(condition, line, 0.1, average)
    elif form.measure and condition.target:
        yield Figure(condition, line, 100)
    else:
        yield Figure(condition, line, 10 if form.sort in WORDED else 3)


def _as_printed(condition: Condition, target: float) -> Condition:
    """A sheet prints three digits at least, drops zeros at the end, and rounds a half up."""
    margin = min(condition.margin, 10.0 ** (floor(log10(abs(target))) - 2) / 2) if target else 0
    excluded = min(2 * NOISE, margin)
    return condition._replace(target=target - excluded, margin=margin - excluded)


def _bounds(mask: Array, between: Array = NEVER) -> Bounds:
    passes = corners(mask)
    return Bounds(either(passes.any(0), between), passes[0], passes.all(0))


def _holds(condition: Condition, value: Vector) -> Array:
    return both(columns.mapped(condition.holds, value), ~value.fault)


def _meeting(condition: Condition, value: Vector, excused: Array = NEVER) -> Bounds:
    """A figure that no corner has may still lie between the corners."""
    passes = either(_holds(condition, value), excused)
    if len(corners(passes)) == 1 or condition.target is None:
        return _bounds(passes)
    if (target := _size(condition, condition.target)) is None:
        codes = corners(columns.as_coded(value).codes)
        return _bounds(passes, (codes != codes[0]).any(0))
    if isinstance(value, Coded):
        value = value._replace(values=[_size(condition, each) for each in value.values])
    sizes, none, fault = columns.as_numbers(value)
    void = either(none, fault)
    sizes = corners(sizes if void is NEVER else np.where(void, np.nan, sizes))
    least, most = sizes.min(0), sizes.max(0)
    between = (least <= target + NOISE) & (target - NOISE <= most) & (least < most)
    if np.isnan(least).any():  # Where some corners have no value, the others are no bound.
        between |= np.isnan(least) & ~np.isnan(sizes).all(0)
    return _bounds(passes, between)


def _size(condition: Condition, value: Any) -> float | None:
    """The number that orders a value, if it has one. Of joined figures, it is the first."""
    match value:
        case str() if condition.subject.form.sort == "rof":
            return _size(condition, Rate.read(value))
        case str() if is_numeric(condition.subject.form) and (digits := re.match("[0-9]+", value)):
            return float(digits[0])
        case Prose(parts=[first, *_]) if is_numeric(condition.subject.form):
            return _size(condition, first)
        case Quantity(number=number) | Rate(per_second=number) | (int() | float() as number):
            return number
    return None
