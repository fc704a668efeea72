"""Scan the members of a space in blocks that fit in memory, with an array axis for each factor."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from vdesign.design.axes import Axis, Steps
from vdesign.design.measures import is_numeric
from vdesign.searching import columns
from vdesign.searching.columns import ALWAYS, NEVER, Array, Numbers, Vector, both, either
from vdesign.searching.evaluator import ColumnEvaluator, Needs, Variable, rules_of
from vdesign.searching.space import Space

CANDIDATES = 2**19  # in one block
_CELLS = 2**26  # in the columns of all rules together, were each as large as it can be
_LONG = 256  # NumPy's inner loop pays for itself on an axis of this length


class Factor(NamedTuple):
    """Combinations of values of some open inputs. A set of members is a product of factors."""

    inputs: frozenset[str]
    offsets: range | Array  # what each combination adds to the number of a member


def factors_of(space: Space) -> list[Factor]:
    """The whole space, with a factor for each open input."""
    axes = zip(space.names, space.shape, space.strides, strict=True)
    return [Factor(frozenset([name]), range(0, n * stride, stride)) for name, n, stride in axes]


def size_of(factors: Iterable[Factor]) -> int:
    return prod(len(each.offsets) for each in factors)


class Scanner(ColumnEvaluator):
    """An evaluator for one block at a time. It keeps the results that a new block leaves valid."""

    def __init__(self, space: Space) -> None:
        binding = space.binding
        super().__init__(binding.program, rules_of(space.rules, binding.program.kind))
        self.space = space
        self.offsets: list[Array] = []  # of the block, each along its own axis
        self.repeats: Array = NEVER  # its members that are the same design as an earlier one
        self._given = {name: _fixed(each.value) for name, each in binding.settings.items()}
        self._inputs: dict[str, list[Vector]] = {}  # the same, less what is dropped
        self._unknown: dict[str, Needs] = {}
        self._droppable = [
            (check.at, check.fails)
            for check in self.program.checks
            if check.code == "irrelevant-input" and check.at in binding.lines
            if check.at and binding.is_inherited(check.at)
        ]

    def input(self, variable: Variable) -> Vector:
        self.note(self._unknown.get(variable.input, {}))
        lines = self._inputs.get(variable.input)
        return lines[variable.part] if lines else columns.constant(None)

    def select(self, mask: Array, *arrays: Array) -> list[Array]:
        """The numbers of the block's members in a mask, and their elements of other arrays."""
        numbers = sum(sorted(self.offsets, key=np.size), np.zeros(1, np.int64))
        chosen = np.broadcast_to(mask, numbers.shape)
        return [np.broadcast_to(each, numbers.shape)[chosen] for each in (numbers, *arrays)]

    def scan(self, factors: Sequence[Factor], unknown: Iterable[str] = ()) -> Iterator[int]:
        """Load each block of a product in turn, and yield its size.

        Reads of the `unknown` inputs are traced. An open input in no factor has its first value.
        """
        traced = {Variable(name): ALWAYS for name in unknown}
        self._unknown = {each.input: {each: ALWAYS} for each in traced}
        # Whether an inherited input is dropped may depend on any other.
        self._unknown |= {name: traced for name, _ in self._droppable}
        self.known = {}
        reads = (rule.reads for rule in self.rules.values())
        cuts = sorted(zip(factors, _extents(factors, reads), strict=True), key=lambda cut: -cut[1])
        depths = {name: depth for depth, (each, _) in enumerate(cuts) for name in each.inputs}
        positions: dict[str, Array] = {}
        previous: Sequence[int] = ()
        for starts in product(*(range(0, len(each.offsets), extent) for each, extent in cuts)):
            self.offsets = [
                _array(each.offsets[start : start + n]).reshape([-1, *[1] * depth] if n > 1 else [])
                for depth, (start, (each, n)) in enumerate(zip(starts, cuts, strict=True))
            ]
            for axis, stride in zip(self.space.axes, self.space.strides, strict=True):
                depth = depths.get(name := axis.input.name)
                if not previous or (depth is not None and starts[depth] != previous[depth]):
                    offsets = np.int64(0) if depth is None else self.offsets[depth]
                    positions[name] = offsets // stride % len(axis)
                    self._given[name] = _open(axis, positions[name])
            previous = starts
            self._load(positions)
            yield prod(each.size for each in self.offsets)

    def _load(self, positions: dict[str, Array]) -> None:
        """Set the inputs, dropping an inherited one from the members that it does not apply to."""
        for name, lines in self._given.items():
            self._set(name, lines)
        self.repeats = NEVER
        while dropped := next(self._inapplicable(), None):
            name, mask = dropped
            nothing = columns.constant(None)
            self._set(name, [columns.choose(mask, nothing, each) for each in self._inputs[name]])
            if name in positions:
                self.repeats = either(self.repeats, both(mask, positions[name] > 0))

    def _inapplicable(self) -> Iterator[tuple[str, Array]]:
        for name, fails in self._droppable:
            tests = (self.value(fails, line) for line in self.lines)
            mask = reduce(either, (both(columns.truth(each), ~each.fault) for each in tests))
            if mask.any():
                yield name, mask

    def _set(self, name: str, lines: list[Vector]) -> None:
        if self._inputs.get(name) is not lines:
            self._inputs[name], rules = lines, self.rules
            self.known = {at: v for at, v in self.known.items() if name not in rules[at[0]].reads}
            if name == self._lines_input:
                self.lines = range(len(lines))


def _fixed(value: object) -> list[Vector]:
    return [columns.constant(row) for (row,) in _by_line([value])]


def _open(axis: Axis, positions: Array) -> list[Vector]:
    """An open input's values at some positions: one column, or one for each line."""
    if positions.size > 1 and is_numeric(axis.input.form):
        data = _numbers(axis, positions)
        return [Numbers(np.nan_to_num(data), columns.simplified(np.isnan(data)))]
    codes, present = columns.factorized(positions)
    return [columns.coded(codes, line) for line in _by_line([axis[n].value for n in present])]


def _by_line(values: list[Any]) -> list[list[Any]]:
    """For each line, each value's row on it. A shorter list repeats its last, to no effect."""
    lists = [value if type(value) is tuple and value else (value,) for value in values]
    lines = range(max(map(len, lists)))
    return [[rows[min(line, len(rows) - 1)] for rows in lists] for line in lines]


def _numbers(axis: Axis, positions: Array) -> Array:
    """The values of a numeric axis, with NaN for none."""
    numbers, start = np.empty(positions.shape), 0
    for run in axis.runs:
        within = (start <= positions) & (positions < start + len(run))
        places, start = positions[within] - start, start + len(run)
        if isinstance(run, Steps) and (ratios := run.as_ratios()):
            numbers[within] = (ratios[0].start + ratios[0].step * places) / ratios[1]
        elif places.size:
            codes, present = columns.factorized(places)
            values = [run.value(n) if isinstance(run, Steps) else run[n].value for n in present]
            numbers[within] = np.array(values, float)[codes]
    return numbers


def _array(offsets: range | Array) -> Array:
    if isinstance(offsets, range):
        return np.arange(offsets.start, offsets.stop, offsets.step, dtype=np.int64)
    return offsets


def _extents(factors: Sequence[Factor], reads: Iterable[frozenset[str]]) -> list[int]:
    """A block's length along each factor. Long factors are halved first, and then short ones."""
    extents = [max(len(each.offsets), 1) for each in factors]
    usage = Counter(tuple(n for n, each in enumerate(factors) if each.inputs & r) for r in reads)

    def cells() -> int:
        return sum(count * prod(extents[n] for n in used) for used, count in usage.items())

    while prod(extents) > CANDIDATES or (cells() > _CELLS and prod(extents) > 1):
        longest = max(extents)
        length = longest if longest > _LONG else min(n for n in extents if n > 1)
        extents[extents.index(length)] = (length + 1) // 2
    return extents
