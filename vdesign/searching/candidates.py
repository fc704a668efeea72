"""The state of a recovery: a table of partly decided designs, with a row for each.

An input is decided only once a rule reads it, by branching rows on its values. A number is decided
a digit at a time, so a row holds an interval for it. Rules are evaluated at the corners of those
intervals, which bounds any figure that rises or falls steadily within them.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from itertools import pairwise
from math import prod
from operator import and_
from typing import Any, NamedTuple

import numpy as np
from attrs import Factory, define, evolve, frozen

from vdesign.design.settings import Setting
from vdesign.runtime import ir
from vdesign.runtime.ir import Key
from vdesign.runtime.program import Input, Program
from vdesign.searching import columns
from vdesign.searching.columns import ALWAYS, NEVER, Array, Coded, Numbers, Vector, simplified
from vdesign.searching.constraints import MISSED, TELLING, Bounds, Constraint, Figure, corners
from vdesign.searching.evaluator import ColumnEvaluator, Locals, LoweredRule, Needs, Variable

# The cost of a design, which is least for the plainest: of each optional line, and of each digit.
LINE, DIGIT = 3.0, 1.0
_UNUSUAL = 0.5  # for each preference that it does not meet
_ROW = 1e-3  # The earlier row of a table wins a tie.
_MOST_DIGITS = 8
_POWERS = (-7, -1, 0, 1, 2, 3, 4, 12)  # of ten, between which a number is first placed
_MOST_LISTED = 100  # whole numbers or rates that are tried one by one
_SELDOM = 4  # the most options that count in an estimate, of an input that does not always apply
_INSIDE = 1 - 1e-5  # An interval leaves out its upper end.
_DIGITS = np.arange(10)[:, None]
_ZERO = np.float64(0)


class Intervals(NamedTuple):
    """A variable in each row: the numbers that start with some digits, or a place in a list."""

    low: Array  # for a number, NaN is the default
    width: Array = _ZERO
    digits: Array = _ZERO  # of `low`
    unknown: Array = NEVER  # the rows that have not decided it, and so have the default

    @property
    def lack_digits(self) -> Array:
        """The mask of the rows that have only an order of magnitude."""
        return self.width > 2 * self.low

    def spread(self, rows: Array) -> float:
        """The relative widths of some rows, added up."""
        return float(np.where(rows, self.width / self.low, 0).sum())

    def split(self, rows: Array, whole: bool) -> tuple[Intervals, Array]:
        """Branch some rows on their next digit. The mask tells which branches exist."""
        if (vast := rows & (self.width > 10 * self.low)).any():  # These need a power of ten first.
            power = np.rint(np.log10(np.where(vast, self.low, 1))) + _DIGITS
            low = np.where(vast, 10 ** np.maximum(power, 0) / 10 ** np.maximum(-power, 0), self.low)
            exists = np.where(vast, low < self.width, _DIGITS == 0)
            return self._replace(low=low, width=np.where(vast, 9 * low, self.width)), exists
        rows = rows & (self.width > 0)
        place = np.ceil(np.log10(np.where(rows, self.width, 1)) - 1e-6) - 1
        up, down = 10 ** np.maximum(place, 0), 10 ** np.maximum(-place, 0)
        steps = np.rint(self.low * down / up)
        length = np.floor(np.log10(np.where(rows, steps, 1)) + 1e-12) + 1
        is_last = (length >= _MOST_DIGITS) | (whole & (place == 0))
        low = np.where(rows, (steps + _DIGITS) * up / down, self.low)
        width = np.where(rows, np.where(is_last, 0, up / down), self.width)
        exists = np.where(rows, 10 - self.lack_digits, 1) > _DIGITS
        return Intervals(low, width, np.where(_DIGITS, length, self.digits), self.unknown), exists


class Domain(NamedTuple):
    """A variable's options, along the axis of branches. The first stands in while it is unknown."""

    input: Input
    options: Intervals
    costs: Array
    listed: Sequence[Any] = ()  # the values, unless they are intervals of numbers

    @classmethod
    def among(cls, input_: Input, values: Sequence[Any], cost: float = 0) -> Domain:
        """All but the first value have a cost."""
        places = np.arange(len(values), dtype=np.int16)[:, None]
        return cls(input_, Intervals(places), cost * (places > 0) + _ROW * places, values)

    @classmethod
    def of(cls, input_: Input, part: int) -> Domain:
        """Everything that a design may give, after the default."""
        (sort, _, choice, _), (least, most) = input_.form, input_.bounds
        line = LINE * (input_.default is not None)
        listed: Sequence[Any]
        if choice and sort == "list":
            return cls.among(input_, (False, True), LINE * (1 + (part in choice.only_by_name)))
        if choice:
            listed = [row for row in range(len(choice.names)) if row not in choice.off]
        elif sort == "flag":
            listed = (False, True)
        elif sort == "rate":
            counts = range(1, int(most or _MOST_LISTED) + 1)
            listed = [*map(float, counts), *(1 / n for n in range(2, _MOST_LISTED + 1))]
        elif sort == "whole" and most is not None and 0 <= most - (least or 0) <= _MOST_LISTED:
            listed = [float(n) for n in range(int(least or 0), int(most) + 1)]
        else:
            ends = [float(f"1e{power}") for power in _POWERS if power > 0 or sort != "whole"]
            singles = range(int(least or 0), 10) if sort == "whole" else [0] * (least == 0)
            cells = [(np.nan, 0.0), *((each, 0.0) for each in singles)]
            cells += [
                (a, b - a) for a, b in pairwise(ends) if b > (least or 0) and a <= (most or a)
            ]
            low, width = np.array(cells).T[:, :, None]
            return cls(input_, Intervals(low, width, _ZERO + 1), (line + DIGIT) * ~np.isnan(low))
        return cls.among(input_, [None, *listed], line)

    @property
    def blank(self) -> Intervals:
        return Intervals(self.options.low[0, 0], unknown=np.bool_(len(self.costs) > 1))

    def column(self, values: Intervals, axis: int) -> Vector:
        """The two ends of an interval lie along an axis of their own, counted from the last."""
        low, width = values.low, values.width
        if self.listed:  # Values that no row has are left out, so that their rules are not read.
            codes, present = columns.factorized(low)
            return columns.coded(codes, [self.listed[place] for place in present])
        if (none := simplified(np.isnan(low))) is ALWAYS:
            return columns.constant(None)
        low = low if none is NEVER else np.where(none, 1.0, low)
        if not width.any():
            return Numbers(low, none)
        reach = np.maximum(width - 1, 0) if self.input.form.sort == "whole" else width * _INSIDE
        shape = (2, *[1] * (axis - low.ndim), *low.shape)
        return Numbers(np.stack([low, low + reach]).reshape(shape), none)


@frozen(slots=False)
class Puzzle:
    """What stays the same throughout one recovery."""

    program: Program
    rules: Mapping[Key, LoweredRule]
    lines: int
    domains: Mapping[Variable, Domain]
    constraints: Sequence[Constraint]
    preferences: Sequence[Key]  # conditions that break ties, from the rules' `for guessing` lines

    @cached_property
    def lists(self) -> dict[Key, Input]:
        return {each.value: each for each in self.program.inputs if each.form.sort == "list"}

    def reads(self, constraint: Constraint, variable: Variable) -> bool:
        return variable.input in self.rules[constraint.definition].reads


class Verdict(NamedTuple):
    """The penalty that a constraint gives each row."""

    least: Array  # anywhere in its intervals
    plainest: Array  # at their low ends


@define(slots=False)
class Candidates:
    """Arrays broadcast to (branches, rows), so a rule that does not read the newest variable is
    evaluated once for all its branches. `kept` flattens them to one branch again.

    Copies share their arrays and mappings, so these are replaced and never changed in place.
    """

    puzzle: Puzzle
    values: Mapping[Variable, Intervals] = Factory(dict)  # of the variables that some row decided
    cost: Array = Factory(lambda: np.zeros((1, 1)))  # infinite where a branch does not exist
    settled: Array = Factory(np.int16)  # the penalties that no further digit can change
    verdicts: dict[Constraint, Verdict] = Factory(dict)  # the other penalties
    # For a constraint that some rows are not yet judged by, the share that lacks each variable.
    waiting: dict[Constraint, dict[Variable, float]] = Factory(dict)
    wanted: Needs = Factory(dict)  # the rows that are about to decide each variable
    line: int = -1  # the last whose figures are in use
    given: frozenset[Variable] = frozenset()  # measures that are known not to be at their default
    forked: frozenset[object] = frozenset()  # cells that an earlier fork counts as missed
    constants: dict[tuple[Key, int], tuple[Vector, Needs]] = Factory(dict)  # known from a parent

    def __len__(self) -> int:
        return int(self.cost.size)

    def __getitem__(self, variable: Variable) -> Intervals:
        return self.values.get(variable) or self.puzzle.domains[variable].blank

    @cached_property
    def evaluator(self) -> _TableEvaluator:
        return _TableEvaluator(self)

    @cached_property
    def wide(self) -> dict[Variable, Intervals]:
        """The numbers that may take more digits."""
        return {at: each for at, each in self.values.items() if each.width.any()}

    @cached_property
    def vague(self) -> Needs:
        """For each number, the rows that have only its order of magnitude."""
        masks = {at: each.lack_digits for at, each in self.wide.items()}
        return {at: mask for at, mask in masks.items() if mask.any()}

    def penalty(self) -> Array:
        return sum((each.least for each in self.verdicts.values()), self.settled)

    def plainest(self) -> tuple[Array, Array]:
        """The penalty and the cost of each row's plainest design."""
        penalty = sum((each.plainest for each in self.verdicts.values()), self.settled)
        usual = (columns.truth(self.evaluator.value(each, 0)) for each in self.puzzle.preferences)
        cost = sum((_UNUSUAL * ~corners(each)[0] for each in usual), self.cost)
        return np.broadcast_to(penalty, cost.shape)[0], cost[0]

    def ranks(self) -> Array:
        """The places of the rows: first those with the least penalty, and then the plainest."""
        return np.argsort((self.penalty() * 1e3 + self.cost).ravel(), kind="stable")

    def needs(self, definitions: Iterable[Key], line: int) -> Needs:
        evaluator = self.evaluator
        return _by_row(evaluator.traced(lambda: [evaluator.value(d, line) for d in definitions])[1])

    def judged(self, constraint: Constraint) -> tuple[Bounds, Needs]:
        """The penalties, which take an unknown variable to be left out, and the unknowns read."""
        bounds, needs = self.evaluator.traced(lambda: constraint.penalties(self.evaluator))
        return bounds, _by_row(needs)

    def wait(self, constraint: Constraint, needs: Needs) -> None:
        shares = {at: _share(rows) for at, rows in needs.items() if rows.any()}
        self.waiting = {c: v for c, v in (self.waiting | {constraint: shares}).items() if v}

    def missing(self, cell: object) -> Candidates:
        """The same rows, with one figure given up."""
        own = [c for c in self.puzzle.constraints if isinstance(c, Figure) and c.cell == cell]
        verdicts = {each: v for each, v in self.verdicts.items() if each not in own}
        waiting = {each: v for each, v in self.waiting.items() if each not in own}
        settled, forked = self.settled + MISSED, self.forked | {cell}
        return evolve(self, settled=settled, verdicts=verdicts, waiting=waiting, forked=forked)

    # Deciding a variable

    def is_optional_measure(self, variable: Variable) -> bool:
        """A measure for special cases can explain almost any figure, so at first it is left out."""
        input_ = self.puzzle.domains[variable].input
        is_optional = input_.form.sort == "number" and input_.default and input_.applies
        return bool(is_optional) and variable not in self.given

    def takes_digits(self, variable: Variable) -> bool:
        return not (self.puzzle.domains[variable].listed or self.is_optional_measure(variable))

    def breadth(self, variable: Variable) -> int:
        """About how many branches a row gets when it decides a variable."""
        input_, _, costs, _ = self.puzzle.domains[variable]
        most = (
            1 if self.is_optional_measure(variable) else _SELDOM if input_.applies else len(costs)
        )
        return min(len(costs), most)

    def price(self, figure: Figure) -> tuple[float, ...]:
        """Of the figures that would leave the table no larger, the least is the cheapest to try."""
        share = max((shares := self.waiting[figure]).values())
        lacking = {at: min(shares[at], _share(self[at].unknown)) / share for at in shares}
        growth = 1 + share * (prod(self.breadth(at) ** n for at, n in lacking.items()) - 1)
        return max(growth / figure.selectivity, 1), growth, -figure.selectivity

    def premise(self, variable: Variable, rows: Array) -> Needs:
        """Another variable that some rows must decide first, to tell which options they have."""
        input_, _, _, listed = self.puzzle.domains[variable]
        premises = [input_.applies] if input_.applies else []
        if listed and input_.form.sort not in ("list", "lines"):
            premises.append(input_.value)
        needs = {} if self.is_optional_measure(variable) else self.needs(premises, 0)
        for other, readers in needs.items():
            if other != variable and (readers & rows).any():
                return {other: readers & rows | self.wanted.get(other, NEVER)}
        return {}

    def allowed(self, variable: Variable) -> Array:
        """For each option of a variable, the rows that can take it. The default counts once."""
        evaluator, (input_, _, costs, listed) = self.evaluator, self.puzzle.domains[variable]
        is_default = (np.arange(len(costs))[:, None] == 0).repeat(len(self), axis=1)
        if self.is_optional_measure(variable):
            return is_default
        applies: Array = ALWAYS
        if input_.applies:
            applies = corners(columns.truth(evaluator.value(input_.applies, 0))).any(0)
        if variable in self.given:
            return applies & ~is_default
        if input_.default is None:
            return applies != is_default
        if input_.form.sort == "list" or not listed:
            return is_default | applies

        def differs_from(column: Vector) -> Array:
            data, none, _ = columns.as_numbers(column)
            return corners(none | (np.array(listed, float)[:, None] != data)).any(0)

        if input_.form.sort == "lines" and self.puzzle.lines > 1:
            others = (evaluator.input(variable._replace(part=line)) for line in evaluator.lines)
            return reduce(and_, map(differs_from, others), ~is_default)
        return is_default | applies & differs_from(evaluator.value(input_.value, 0))

    def branched(self, variable: Variable, rows: Array, allowed: Array) -> Candidates:
        """Give some rows each option that they allow. The other rows stay as the first branch."""
        domain, before, rows = self.puzzle.domains[variable], self[variable], simplified(rows)
        fields = zip(domain.options, before, strict=True)
        after = Intervals._make(a if a is b else np.where(rows, a, b) for a, b in fields)
        exists = np.where(rows, allowed, np.arange(len(domain.costs))[:, None] == 0)
        return self._changed(variable, after, exists, domain.costs)

    # Adding digits to a number

    def doubting(self, variable: Variable) -> list[Constraint]:
        return [each for each in self.verdicts if self.puzzle.reads(each, variable)]

    def tells_digit(self, variable: Variable) -> bool:
        """Whether all rows are judged by a figure that can tell a number's first digit."""
        judged = (each for each in self.doubting(variable) if each not in self.waiting)
        return any(each.selectivity >= TELLING for each in judged)

    def in_doubt(self, variable: Variable) -> Array:
        """The mask of the rows that another digit of a number might make better."""
        verdicts = (self.verdicts[each] for each in self.doubting(variable))
        doubts = sum((v.plainest > v.least for v in verdicts), np.zeros(self.cost.shape, bool))
        return doubts & (self[variable].width > 0)

    def split(self, variable: Variable, rows: Array) -> Candidates:
        """Give a number one more digit in some rows."""
        before, is_whole = self[variable], self.puzzle.domains[variable].input.form.sort == "whole"
        after, exists = before.split(rows, is_whole)
        return self._changed(variable, after, exists, DIGIT * (after.digits - before.digits))

    def _changed(
        self, variable: Variable, new: Intervals, exists: Array, cost: Array
    ) -> Candidates:
        """Branches stay apart, unless most of them do not exist."""
        rules, is_split = self.puzzle.rules, not self[variable].unknown.all()
        table = evolve(
            self,
            values={**self.values, variable: new},
            cost=np.where(exists, self.cost + cost, np.inf),
            constants={
                at: (column, needs)
                for at, (column, needs) in self.constants.items()
                if variable not in needs and not (is_split and variable.input in rules[at[0]].reads)
            },
        )
        return table if _share(exists) >= 1 / 3 else table.kept(ALWAYS)

    def kept(self, mask: Array) -> Candidates:
        """The rows in a mask that exist, as one branch."""
        places = np.flatnonzero(mask & (self.cost < np.inf))
        if len(places) == len(self) and len(self.cost) == 1:
            return self
        branches, rows = np.divmod(places, self.cost.shape[1])

        def take(array: Array) -> Array:
            if array.size == 1:
                return array
            if array.size == len(self):
                return array.take(places)[None]
            return array.take(rows if array.shape[-1] > 1 else branches)[None]

        return evolve(
            self,
            values={at: Intervals._make(map(take, each)) for at, each in self.values.items()},
            cost=self.cost.take(places)[None],
            settled=take(self.settled),
            verdicts={at: Verdict._make(map(take, each)) for at, each in self.verdicts.items()},
            wanted={at: take(each) for at, each in self.wanted.items()},
        )

    def settings(self, row: int) -> dict[str, Setting]:
        """The plainest design in a row."""
        parts: dict[str, list[Any]] = {}
        for variable, domain in self.puzzle.domains.items():
            lows = self[variable].low
            low = lows.item(row if lows.size > 1 else 0)
            value = domain.listed[low] if domain.listed else None if np.isnan(low) else low
            parts.setdefault(variable.input, []).append(value)
        settings = {}
        for input_ in self.puzzle.program.inputs:
            value, *_ = values = parts.get(input_.name, [None])
            if input_.form.sort == "list":
                value = sum(bool(flag) << place for place, flag in enumerate(values)) or None
            elif input_.form.sort == "lines" and value is not None:
                value = tuple(values)
            if value is not None:
                settings[input_.name] = Setting(input_.name, input_, value)
        return settings


class _TableEvaluator(ColumnEvaluator):
    """Shares with later tables the values that are the same in every row."""

    def __init__(self, table: Candidates) -> None:
        puzzle = self._puzzle = table.puzzle
        super().__init__(puzzle.program, puzzle.rules)
        # Not the table itself: with a cycle, its arrays would wait for the collector.
        self._values, self._wide = table.values, list(table.wide)
        self._constants = table.constants = dict(table.constants)
        self.lines, self.known = range(puzzle.lines), dict(table.constants)
        self._columns: dict[Variable, tuple[Vector, Needs]] = {}

    def remember(self, at: tuple[Key, int], column: Vector, needs: Needs) -> None:
        self.known[at] = column, needs
        masks = (column.fault, *needs.values())
        if columns.is_constant(column) and all(each is ALWAYS or each is NEVER for each in masks):
            self._constants[at] = column, needs

    def input(self, variable: Variable) -> Vector:
        form = self._puzzle.domains[variable].input.form
        if not (form.choice and form.sort == "list"):
            return self._column(variable)
        flags = (self._column(variable._replace(part=n)) for n in range(len(form.choice.names)))
        bits = sum(np.int64(1 << n) * columns.truth(flag) for n, flag in enumerate(flags))
        codes, values = columns.factorized(bits)
        return Coded(codes, [each or None for each in values])

    def apply(self, node: ir.Apply, line: int, bound: Locals) -> Vector:
        """Testing one row of a list does not read the others."""
        if node.primitive == "&":
            match node.arguments:
                case ir.Call(name), ir.Const(int(bit)) if input_ := self._puzzle.lists.get(name):
                    flag = columns.as_coded(
                        self._column(Variable(input_.name, bit.bit_length() - 1))
                    )
                    return Coded(flag.codes, [bit * each for each in flag.values])
        return super().apply(node, line, bound)

    def _column(self, variable: Variable) -> Vector:
        if variable not in self._columns:
            domain = self._puzzle.domains[variable]
            values = self._values.get(variable) or domain.blank
            column = domain.column(values, 2 + [*self._wide, variable].index(variable))
            rows = simplified(values.unknown)
            self._columns[variable] = column, {} if rows is NEVER else {variable: rows}
        column, needs = self._columns[variable]
        self.note(needs)
        return column


def _by_row(needs: Needs) -> Needs:
    return {variable: corners(rows).any(0) for variable, rows in needs.items()}


def _share(mask: Array) -> float:
    return float(np.count_nonzero(mask) / mask.size)
