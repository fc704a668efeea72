"""Partly decided designs, as a table with a row for each, and the rules evaluated over it.

An input is decided only once a rule reads it, by branching every row on its values. A number is
decided a digit at a time, so a row holds an interval for it. Rules are evaluated at the corners of
those intervals, which bounds any figure that rises or falls steadily within one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from attrs import Factory, define, evolve

from vdesign.runtime import ir
from vdesign.runtime.ir import Key
from vdesign.runtime.program import Input, Program
from vdesign.searching import columns
from vdesign.searching.columns import (
    ALWAYS,
    NEVER,
    Array,
    Coded,
    Column,
    Numbers,
    both,
    either,
    settled,
)
from vdesign.searching.evaluator import ColumnEvaluator, Locals, LoweredRule

# What makes a design less plain: each line that it could have left out, and each digit.
LINE, DIGIT = 3.0, 1.0
_ROW = 1e-3  # The earlier row of a table wins a tie.
_MOST_DIGITS = 8
_USUAL = 0.75  # the share of a sample that leaves an input out
_POWERS = (-7, -1, 0, 1, 2, 3, 4, 12)  # of ten, between which a number is first placed
_MOST_LISTED = 100  # whole numbers or rates that are tried one by one
_INSIDE = 1 - 1e-5  # An interval leaves out its upper end.


class Variable(NamedTuple):
    input: str
    part: int = 0  # the line of the input that makes lines, or the row of a list


Needs = dict[Variable, Array]


class Listed(NamedTuple):
    """For each row, one of a few values."""

    codes: Array
    values: Sequence[Any]

    def taken(self, take: Callable[[Array], Array]) -> Listed:
        return Listed(take(self.codes), self.values)

    def replaced(self, mask: Array, others: Any) -> Listed:
        return Listed(np.where(mask, others.codes, self.codes), self.values)

    def column(self, depth: int) -> Coded:
        """Without the values that no row has, so that their rules are not read."""
        codes = self.codes.astype(np.intp)
        present = np.bincount(codes.ravel()) > 0
        values = [value for value, found in zip(self.values, present, strict=False) if found]
        if len(values) == 1:
            return columns.constant(values[0])
        return Coded(codes if present.all() else (present.cumsum() - 1).take(codes), values)

    def value(self, row: int) -> Any:
        return self.values[self.codes[row]]


class Intervals(NamedTuple):
    """For each row, the numbers that start with some digits. A width of 0 is one number."""

    low: Array  # the plainest of them; NaN for the default
    width: Array
    digits: Array  # of `low`
    whole: bool

    def taken(self, take: Callable[[Array], Array]) -> Intervals:
        return Intervals(take(self.low), take(self.width), take(self.digits), self.whole)

    def replaced(self, mask: Array, others: Any) -> Intervals:
        low, width, digits = (np.where(mask, *pair) for pair in zip(others[:3], self, strict=False))
        return Intervals(low, width, digits, self.whole)

    def column(self, depth: int) -> Column:
        """The two ends lie along an axis of their own, with `depth` axes after it."""
        none = settled(np.isnan(self.low))
        if none is ALWAYS:
            return columns.constant(None)
        low = self.low if none is NEVER else np.where(none, 1.0, self.low)
        if not self.width.any():
            return Numbers(low, none)
        reach = np.maximum(self.width - 1, 0) if self.whole else self.width * _INSIDE
        shape = (2, *[1] * (depth - low.ndim), *low.shape)
        return Numbers(np.stack([low, low + reach]).reshape(shape), none)

    def value(self, row: int) -> float | None:
        return None if np.isnan(low := self.low[row]) else float(low)

    @property
    def lack_digits(self) -> Array:
        """The mask of the rows that have only an order of magnitude."""
        return self.width > 2 * self.low

    def split(self, chosen: Array) -> tuple[Intervals, Array]:
        """Some rows with each next digit along a new axis, and the mask of those that exist."""
        if (vast := chosen & (self.width > 10 * self.low)).any():
            return self._decades(vast)
        chosen = chosen & (self.width > 0)
        place = np.ceil(np.log10(np.where(chosen, self.width, 1)) - 1e-6) - 1
        up, down = 10 ** np.maximum(place, 0), 10 ** np.maximum(-place, 0)
        steps, digit = np.rint(self.low * down / up), np.arange(10)[:, None]
        length = np.floor(np.log10(np.where(chosen, steps, 1)) + 1e-12) + 1
        last = (length >= _MOST_DIGITS) | (self.whole & (place == 0))
        low = np.where(chosen, (steps + digit) * up / down, self.low)
        width = np.where(chosen, np.where(last, 0, up / down), self.width)
        exists = digit < np.where(chosen, 10 - self.lack_digits, 1)
        return Intervals(low, width, np.where(digit, length, self.digits), self.whole), exists

    def _decades(self, chosen: Array) -> tuple[Intervals, Array]:
        power = np.rint(np.log10(np.where(chosen, self.low, 1))) + np.arange(10)[:, None]
        low = np.where(chosen, 10 ** np.maximum(power, 0) / 10 ** np.maximum(-power, 0), self.low)
        exists = np.where(chosen, low < self.width, np.arange(10)[:, None] == 0)
        return self._replace(low=low, width=np.where(chosen, 9 * low, self.width)), exists


Values = Listed | Intervals


class Domain(NamedTuple):
    """What a variable can be, and how much less plain each makes a design. The default is first."""

    values: Values
    costs: Array


def domain_among(values: Sequence[Any]) -> Domain:
    return Domain(
        Listed(np.arange(len(values), dtype=np.int16), values), _ROW * np.arange(len(values))
    )


def domain(input_: Input, variable: Variable) -> Domain:
    form, (least, most) = input_.form, input_.bounds
    line = LINE * (input_.default is not None)
    listed: Sequence[Any]
    if form.sort == "list":
        is_award = form.choice and variable.part in form.choice.only_by_name
        return domain_among((False, True))._replace(
            costs=np.array([0, LINE * (2 if is_award else 1)])
        )
    if form.sort == "flag":
        listed = (False, True)
    elif form.choice:
        listed = [row for row in range(len(form.choice.names)) if row not in form.choice.off]
    elif form.sort == "rate":
        counts = range(1, int(most or _MOST_LISTED) + 1)
        listed = [*map(float, counts), *(1 / n for n in range(2, _MOST_LISTED + 1))]
    elif form.sort == "whole" and most is not None and 0 <= most - (least or 0) <= _MOST_LISTED:
        listed = [float(n) for n in range(int(least or 0), int(most) + 1)]
    else:
        intervals = _magnitudes(form.sort == "whole", least, most)
        return Domain(intervals, np.where(np.isnan(intervals.low), 0, line + DIGIT))
    values, costs = domain_among([None, *listed])
    return Domain(values, np.append(0, line + costs[1:]))


def _magnitudes(whole: bool, least: float | None, most: float | None) -> Intervals:
    ends = [float(f"1e{power}") for power in _POWERS if power > 0 or not whole]
    singles = range(int(least or 0), 10) if whole else [0.0] * (least == 0)
    cells = [(np.nan, 0.0), *((float(each), 0.0) for each in singles)]
    cells += [(a, b - a) for a, b in pairwise(ends) if b > (least or 0) and a <= (most or a)]
    low, width = np.array(cells).T
    return Intervals(low, width, np.ones(len(cells)), whole)


class Verdict(NamedTuple):
    """For each row, the penalty that a test gives it."""

    least: Array  # anywhere in its intervals
    plainest: Array  # at their low ends


@define(slots=False)
class Candidates:
    """Rows lie along the last axis. A table that has just branched has one more axis before it."""

    program: Program
    rules: Mapping[Key, LoweredRule]
    lines: int
    fixed: Mapping[Variable, Any]  # the same in every row
    variables: dict[Variable, Values] = Factory(dict)  # those that some row has decided
    undecided: dict[Variable, Array] = Factory(dict)  # of those, the rows that have not
    wanted: Needs = Factory(dict)  # the rows that are about to decide each variable
    cost: Array = Factory(lambda: np.zeros(1))  # the less, the plainer; infinite for no row
    settled: Array = Factory(lambda: np.zeros(1, np.int16))  # penalties that no digit can change
    verdicts: dict[Any, Verdict] = Factory(dict)  # of the other trials

    def __len__(self) -> int:
        return int(self.cost.size)

    @cached_property
    def evaluator(self) -> TableEvaluator:
        return TableEvaluator(self)

    @cached_property
    def wide(self) -> dict[Variable, Intervals]:
        """The numbers that may take more digits."""
        pairs = self.variables.items()
        return {at: each for at, each in pairs if isinstance(each, Intervals) and each.width.any()}

    @cached_property
    def vague(self) -> Needs:
        """For each number, the rows that have only its order of magnitude."""
        masks = {at: each.lack_digits for at, each in self.wide.items()}
        return {at: mask for at, mask in masks.items() if mask.any()}

    @property
    def has_branched(self) -> bool:
        return bool(self.cost.ndim > 1)

    def penalty(self) -> Array:
        return sum((each.least for each in self.verdicts.values()), self.settled)

    def plainest_penalty(self) -> Array:
        return sum((each.plainest for each in self.verdicts.values()), self.settled)

    def branched(
        self, variable: Variable, options: Domain, rows: Array, allowed: Array
    ) -> Candidates:
        """Give some rows each value that they allow. The others stay as the first branch."""
        values = options.values.taken(lambda array: array[:, None])
        if (before := self.variables.get(variable)) is not None:
            values = before.replaced(rows, values)
        is_first = np.arange(len(options.costs))[:, None] == 0
        cost = np.where(
            np.where(rows, allowed, is_first), self.cost + options.costs[:, None], np.inf
        )
        table = self._with(variable, values, cost)
        table.undecided = {at: mask for at, mask in self.undecided.items() if at != variable}
        if (rest := ~rows & self.undecided.get(variable, before is None)).any():
            table.undecided[variable] = rest
        return table

    def split(self, variable: Variable, rows: Array) -> Candidates:
        """Give a number one more digit in some rows."""
        before = self.wide[variable]
        after, exists = before.split(rows)
        cost = self.cost + DIGIT * (after.digits - before.digits)
        return self._with(variable, after, np.where(exists, cost, np.inf))

    def _with(self, variable: Variable, values: Values, cost: Array) -> Candidates:
        variables = self.variables | {variable: values}
        return evolve(self, variables=variables, cost=cost, verdicts=dict(self.verdicts))

    def kept(self, mask: Array) -> Candidates:
        """The rows of a mask, along one axis."""
        shape = self.cost.shape
        places = np.flatnonzero(mask & (self.cost < np.inf))
        if len(shape) == 1 and len(places) == len(self):
            return self
        branches, rows = np.divmod(places, shape[-1])

        def take(array: Array) -> Array:
            if array.size == 1:
                return array.ravel().repeat(len(places))
            if array.size == len(self):
                return array.ravel().take(places)
            return array.ravel().take(rows if array.shape[-1] > 1 else branches)

        return evolve(
            self,
            variables={at: each.taken(take) for at, each in self.variables.items()},
            undecided={at: take(mask) for at, mask in self.undecided.items()},
            wanted={at: take(mask) for at, mask in self.wanted.items()},
            cost=take(self.cost),
            settled=take(self.settled),
            verdicts={at: Verdict(*map(take, each)) for at, each in self.verdicts.items()},
        )

    def best(self, count: int) -> Array:
        """The mask of so many rows: those with the least penalty, and then the plainest."""
        mask = self.cost < np.inf
        if np.count_nonzero(mask) > count:
            merit = (self.penalty() * 1e3 + self.cost).ravel()
            mask.ravel()[np.argpartition(merit, count)[count:]] = False
        return mask

    def sampled(self, domains: Mapping[Variable, Domain], count: int = 64) -> Candidates:
        """Rows of random values, most of them defaults, that still count as undecided."""
        random, variables = np.random.default_rng(0), {}
        for variable, (values, costs) in domains.items():
            is_optional = costs[-1] >= LINE
            picks = random.integers(len(costs) > 1, len(costs), count)
            picks[random.random(count) < _USUAL * is_optional] = 0
            picked = values.taken(partial(np.take, indices=picks))
            variables[variable] = (
                picked._replace(width=np.zeros(count)) if isinstance(picked, Intervals) else picked
            )
        undecided = dict.fromkeys(domains, np.ones(count, bool))
        return evolve(self, variables=variables, undecided=undecided, cost=np.zeros(count))

    def values(self, row: int) -> dict[Variable, Any]:
        """The plainest design of a row."""
        return {**self.fixed, **{at: each.value(row) for at, each in self.variables.items()}}


class TableEvaluator(ColumnEvaluator):
    """Takes an undecided input as left out, and notes the rows in which each rule reads one."""

    def __init__(self, table: Candidates) -> None:
        program = table.program
        super().__init__(table.rules, program.lines and program.lines.name)
        # Not the table itself: with a cycle, its arrays would wait for the collector.
        self._fixed, self._variables, self._undecided = (
            table.fixed,
            table.variables,
            table.undecided,
        )
        self._wide, self._lines = list(table.wide), range(table.lines)
        self._lists = {each.name: each for each in program.inputs if each.form.sort == "list"}
        self._columns: dict[Variable, tuple[Column, Needs]] = {}
        self._needs: Needs = {}  # of the node that is being evaluated
        self._needs_of: dict[tuple[Key, int], Needs] = {}

    @property
    def lines(self) -> range:
        return self._lines

    def needs(self, definitions: Iterable[Key], line: int) -> Needs:
        """The rows that must decide each variable for these to be known, in reading order."""
        self._needs = {}
        for each in definitions:
            self.value(each, line)
        needs, self._needs = self._needs, {}
        return {variable: corners(rows).any(0) for variable, rows in needs.items()}

    def value(self, definition: Key, line: int) -> Column:
        outer, self._needs = self._needs, {}
        column = super().value(definition, line)
        at = definition, line if self._lines_input in self._rules[definition].reads else 0
        inner, self._needs = self._needs_of.setdefault(at, self._needs), outer
        self._note(inner, ALWAYS)
        return column

    def evaluate_for(self, takers: Array, node: ir.Node, line: int, bound: Locals) -> Column:
        outer, self._needs = self._needs, {}
        column = super().evaluate_for(takers, node, line, bound)
        inner, self._needs = self._needs, outer
        self._note(inner, takers)
        return column

    def _note(self, needs: Needs, takers: Array) -> None:
        for variable, readers in needs.items():
            if (
                rows := readers if takers is ALWAYS else settled(both(readers, takers))
            ) is not NEVER:
                self._needs[variable] = either(self._needs.get(variable, NEVER), rows)

    def input(self, name: str, line: int) -> Column:
        if name not in self._lists:
            return self._column(Variable(name, line))
        flags = ((at.part, self._column(at)) for at in variables_of(self._lists[name], 1))
        rows = sum(np.int64(1 << row) * columns.truth(flag) for row, flag in flags)
        values, codes = np.unique(rows, return_inverse=True)
        return Coded(codes, [value or None for value in values.tolist()])

    def apply(self, node: ir.Apply, line: int, bound: Locals) -> Column:
        """To ask for one row of a list is not to read the others."""
        if node.primitive != "&" or not (variable := self._listed_row(node)):
            return super().apply(node, line, bound)
        flag = columns.as_coded(self._column(variable))
        return Coded(flag.codes, [bool(each) << variable.part for each in flag.values])

    def _listed_row(self, node: ir.Apply) -> Variable | None:
        match node.arguments:
            case ir.Call(definition), ir.Const(int(bit)):
                owners = (name for name, each in self._lists.items() if each.value == definition)
                return next((Variable(name, bit.bit_length() - 1) for name in owners), None)
        return None

    def _column(self, variable: Variable) -> Column:
        if variable not in self._columns:
            column: Column = columns.constant(self._fixed.get(variable))
            rows = NEVER if variable in self._fixed else ALWAYS
            if (values := self._variables.get(variable)) is not None:
                column = values.column(2 + [*self._wide, variable].index(variable))
                rows = settled(self._undecided.get(variable, NEVER))
            self._columns[variable] = column, {} if rows is NEVER else {variable: rows}
        column, needs = self._columns[variable]
        self._note(needs, ALWAYS)
        return column


def corners(array: Array) -> Array:
    """With the corners of the intervals along the first axis, that of the low ends first."""
    array = np.asarray(array)
    return array.reshape(-1, *array.shape[-2:]) if array.ndim > 2 else array[None]


def variables_of(input_: Input, lines: int) -> list[Variable]:
    form = input_.form
    rows = len(form.choice.names) if form.choice else 0
    count = {"list": rows, "lines": lines}.get(form.sort, 1)
    return [Variable(input_.name, part) for part in range(count)]
