"""Cut the members of a space into blocks that fit in memory, with an array axis for each factor."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen

from vdesign.design.axes import Axis
from vdesign.design.measures import is_numeric
from vdesign.design.ranges import Steps
from vdesign.searching import columns
from vdesign.searching.columns import Array, Column, Numbers
from vdesign.searching.space import Space

CANDIDATES = 2**19  # in one block
_CELLS = 2**26  # in the columns of all rules together, were each as large as it can be
_LONG = 256  # NumPy's inner loop pays for itself on an axis of this length


class Factor(NamedTuple):
    """Combinations of values of some open inputs. The members left are a product of factors."""

    inputs: frozenset[str]
    offsets: range | Array  # what each combination adds to the number of a member


def factors_of(space: Space) -> list[Factor]:
    """One for each open input, with all of its values."""
    axes = zip(space.names, space.shape, space.strides, strict=True)
    return [Factor(frozenset([name]), range(0, n * stride, stride)) for name, n, stride in axes]


def size_of(factors: Iterable[Factor]) -> int:
    return prod(len(each.offsets) for each in factors)


@frozen
class Block:
    space: Space
    factors: Sequence[Factor]
    parts: Sequence[slice]  # of each factor
    offsets: Sequence[Array]  # of each part, along an array axis that is the same in every block

    @property
    def size(self) -> int:
        return prod(each.size for each in self.offsets)

    @property
    def first(self) -> int:
        """The number of its earliest member."""
        return sum(int(each.min()) for each in self.offsets)

    def select(self, mask: Array, *arrays: Array) -> list[Array]:
        """For the members of a mask, their numbers and their elements of some other arrays."""
        numbers = sum(sorted(self.offsets, key=np.size), np.zeros(1, np.int64))
        chosen = np.broadcast_to(mask, numbers.shape)
        return [np.broadcast_to(each, numbers.shape)[chosen] for each in (numbers, *arrays)]

    def positions(self, name: str) -> Array:
        """Which of its values an open input has. One that no factor has takes its first."""
        axis, pairs = self.space.names.index(name), zip(self.factors, self.offsets, strict=True)
        offsets = next((each for factor, each in pairs if name in factor.inputs), np.int64(0))
        return offsets // self.space.strides[axis] % self.space.shape[axis]

    def columns(self, name: str) -> list[Column]:
        """An open input's values: one column, or one for each line."""
        axis, positions = self.space.axes[self.space.names.index(name)], self.positions(name)
        if positions.size > 1 and is_numeric(axis.input.form):
            data = _numbers(axis, positions)
            return [Numbers(np.nan_to_num(data), columns.settled(np.isnan(data)))]
        present, codes = np.unique(positions, return_inverse=True)
        lines = _over_lines([axis[position].value for position in present.tolist()])
        return [columns.coded(codes, values) for values in lines]


def fixed_columns(value: object) -> list[Column]:
    """The same for an input that is not open."""
    return [columns.constant(row) for (row,) in _over_lines([value])]


def _over_lines(values: list[Any]) -> list[list[Any]]:
    """For each line, each value's row on it. A shorter list repeats its last, to no effect."""
    lists = [value if type(value) is tuple else (value,) for value in values]
    lines = range(max(map(len, lists)))
    return [[rows[min(line, len(rows) - 1)] for rows in lists] for line in lines]


def _numbers(axis: Axis, positions: Array) -> Array:
    """With NaN for none."""
    numbers, start = np.empty(positions.shape), 0
    for run in axis.runs:
        within = (start <= positions) & (positions < start + len(run))
        places, start = positions[within] - start, start + len(run)
        if not isinstance(run, Steps):
            numbers[within] = np.array([option.value for option in run], float)[places]
        elif ratios := run.as_ratios():
            numbers[within] = (ratios[0].start + ratios[0].step * places) / ratios[1]
        else:
            present, places = np.unique(places, return_inverse=True)
            numbers[within] = np.fromiter(map(run.value, present.tolist()), float)[places]
    return numbers


def blocks(
    space: Space, factors: Sequence[Factor], reads: Iterable[frozenset[str]]
) -> Iterator[Block]:
    """`reads` has the inputs of each rule. The longest factors change least often."""
    extents = _extents(factors, reads)
    sizes = sorted(zip(factors, extents, strict=True), key=lambda pair: -pair[1])
    factors = [factor for factor, _ in sizes]
    cuts = [[slice(at, at + n) for at in range(0, len(f.offsets), n)] for f, n in sizes]
    for parts in product(*cuts):
        offsets = [
            _array(factor.offsets[part]).reshape([-1, *[1] * depth] if extent > 1 else [])
            for depth, (part, (factor, extent)) in enumerate(zip(parts, sizes, strict=True))
        ]
        yield Block(space, factors, parts, offsets)


def _array(offsets: range | Array) -> Array:
    if isinstance(offsets, range):
        return np.arange(offsets.start, offsets.stop, offsets.step, dtype=np.int64)
    return offsets


def _extents(factors: Sequence[Factor], reads: Iterable[frozenset[str]]) -> list[int]:
    """A block's length along each factor. Long ones are halved, and then short ones fixed."""
    extents = [max(len(each.offsets), 1) for each in factors]
    usage = Counter(tuple(n for n, each in enumerate(factors) if each.inputs & r) for r in reads)

    def cells() -> int:
        return sum(count * prod(extents[n] for n in used) for used, count in usage.items())

    while prod(extents) > CANDIDATES or (cells() > _CELLS and prod(extents) > 1):
        longest = max(extents)
        length = longest if longest > _LONG else min(n for n in extents if n > 1)
        extents[extents.index(length)] = (length + 1) // 2
    return extents
