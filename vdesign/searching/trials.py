"""What a partly decided design is tried against: a typed figure, or a check of the rules."""

from __future__ import annotations

from collections.abc import Iterator
from math import floor, log10
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen

from vdesign.base.figures import NOISE
from vdesign.design.conditions import Condition
from vdesign.runtime.ir import Key
from vdesign.runtime.program import WORDED
from vdesign.runtime.values import Rate
from vdesign.searching import columns
from vdesign.searching.candidates import corners
from vdesign.searching.columns import NEVER, Array, Coded, Column, both, either
from vdesign.searching.evaluator import ColumnEvaluator
from vdesign.searching.goals import average_of

# Penalties. A figure is rough if it is right as far as it is typed, but a sheet has more digits.
ROUGH, MISSED, ILLEGAL = 1, 6, 1000


class Outlook(NamedTuple):
    """For each row, whether it passes, or else its penalty."""

    best: Array  # anywhere in its intervals
    plainest: Array  # at their low ends
    worst: Array


@frozen(eq=False)
class CheckTrial:
    fails: Key
    line: int

    @property
    def definitions(self) -> list[Key]:
        return [self.fails]

    def penalties(self, evaluator: ColumnEvaluator) -> Outlook:
        fails = evaluator.value(self.fails, self.line)
        return _charged(_outlook(~either(columns.truth(fails), fails.fault)), ILLEGAL)


@frozen(eq=False)
class FigureTrial:
    condition: Condition
    line: int

    @property
    def definitions(self) -> list[Key]:
        return self.condition.readings

    @property
    def cell(self) -> object:
        """What the trials of one typed figure share."""
        return self.condition.span, self.condition.subject.name, self.line

    @property
    def selectivity(self) -> float:
        """About one in how many rows has the figure."""
        form = self.condition.subject.form
        if form.measure and self.condition.target:
            return 100
        return 10 if form.sort in WORDED else 3

    def penalties(self, evaluator: ColumnEvaluator) -> Outlook:
        condition = self.condition
        value, *rounded = (evaluator.value(each, self.line) for each in self.definitions)
        loose = printed = _meeting(condition, value)
        if rounded:
            printed = _meeting(condition, rounded[0])
        elif isinstance(condition.target, float) and 0 < condition.margin <= 0.5:
            printed = _meeting(_as_printed(condition, condition.target), value)
        return Outlook._make(
            ~exact * np.where(rough, np.int16(ROUGH), np.int16(MISSED))
            for exact, rough in zip(printed, loose, strict=True)
        )


@frozen(eq=False)
class AverageTrial(FigureTrial):
    """The size of a damage, which is arithmetic and so is cheap to try on many rows."""

    @property
    def selectivity(self) -> float:
        return 15

    def penalties(self, evaluator: ColumnEvaluator) -> Outlook:
        value = evaluator.value(self.condition.definition, self.line)
        return _charged(_meeting(self.condition, value), MISSED)


@frozen(eq=False)
class WordingTrial(FigureTrial):
    """The rest of a damage. It is charged only where the size is right, so a miss counts once."""

    average: Condition

    @property
    def definitions(self) -> list[Key]:
        return [self.condition.definition, self.average.definition]

    @property
    def selectivity(self) -> float:
        return 0.1  # Making the words of many rows is slow.

    def penalties(self, evaluator: ColumnEvaluator) -> Outlook:
        words, average = (evaluator.value(each, self.line) for each in self.definitions)
        charged = ~_holds(self.average, average)
        throughout = corners(_holds(self.condition, words)).all(0)
        return _charged(_meeting(self.condition, words, charged)._replace(worst=throughout), MISSED)


Trial = CheckTrial | FigureTrial


def trials_of(figure: Condition, line: int) -> Iterator[FigureTrial]:
    if (average := average_of(figure)) and str(figure.target)[0].isdigit():
        yield AverageTrial(average, line)
        yield WordingTrial(figure, line, average)
    else:
        yield FigureTrial(figure, line)


def _as_printed(condition: Condition, target: float) -> Condition:
    """A sheet prints three digits at least, drops zeros at the end, and rounds a half up."""
    margin = min(condition.margin, 10.0 ** (floor(log10(abs(target))) - 2) / 2) if target else 0
    excluded = min(2 * NOISE, margin)
    return condition._replace(target=target - excluded, margin=margin - excluded)


def _charged(passes: Outlook, penalty: int) -> Outlook:
    return Outlook._make(~mask * np.int16(penalty) for mask in passes)


def _outlook(mask: Array, between: Array = NEVER) -> Outlook:
    passes = corners(mask)
    return Outlook(either(passes.any(0), between), passes[0], passes.all(0))


def _holds(condition: Condition, value: Column) -> Array:
    return both(columns.through(condition.holds, value), ~value.fault)


def _meeting(condition: Condition, value: Column, excused: Array = NEVER) -> Outlook:
    """A figure that no corner has may still lie between them."""
    passes = either(_holds(condition, value), excused)
    if len(corners(passes)) == 1 or condition.target is None:
        return _outlook(passes)
    if (target := _size(condition, condition.target)) is None:
        codes = corners(columns.as_coded(value).codes)
        return _outlook(passes, (codes != codes[0]).any(0))
    if isinstance(value, Coded):
        sizes = np.array([_size(condition, each) for each in value.values], float).take(value.codes)
        void = value.fault
    else:
        sizes, void = value.data, either(value.none, value.fault)
    sizes = corners(sizes if void is NEVER else np.where(void, np.nan, sizes))
    least, most = sizes.min(0), sizes.max(0)
    between = (least <= target + NOISE) & (target - NOISE <= most) & (least < most)
    if np.isnan(least).any():  # Where some corners have no value, the others are no bound.
        between |= np.isnan(least) & ~np.isnan(sizes).all(0)
    return _outlook(passes, between)


def _size(condition: Condition, value: Any) -> float | None:
    """The number that orders a value, if it has one."""
    if isinstance(value, str) and condition.subject.form.sort == "rof":
        value = Rate.read(value)
    if isinstance(value, Rate):
        return value.per_second
    return value if isinstance(value, int | float) else None
