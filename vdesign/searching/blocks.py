"""Cut a space into blocks that fit in memory, with each open input along its own array axis."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np
from attrs import frozen

from vdesign.design.axes import Axis
from vdesign.design.ranges import Steps
from vdesign.design.reading import is_numeric
from vdesign.searching import columns
from vdesign.searching.columns import Array, Column, Numbers
from vdesign.searching.space import Space

CANDIDATES = 2**19  # in one block
_CELLS = 2**26  # in the columns of all rules together, were each as large as it can be
_LONG = 256  # NumPy's inner loop pays for itself on an axis of this length


@frozen
class Block:
    space: Space
    parts: Sequence[range]  # of each axis
    places: Sequence[int]  # the array axis of each; negative, and the same in every block

    @property
    def size(self) -> int:
        return prod(map(len, self.parts))

    @property
    def first(self) -> int:
        """The number of its earliest member."""
        return sum(p.start * s for p, s in zip(self.parts, self.space.strides, strict=True))

    def positions(self, axis: int) -> Array:
        return self._along(axis, np.array(self.parts[axis]))

    def columns(self, axis: int) -> list[Column]:
        """An open input's values: one column, or one for each line."""
        source, part = self.space.axes[axis], self.parts[axis]
        if len(part) > 1 and is_numeric(source.input.form):
            data = self._along(axis, np.concatenate(list(_numbers(source, part))))
            none = columns.settled(np.isnan(data))
            return [Numbers(np.nan_to_num(data), none)]
        codes = self._along(axis, np.arange(len(part)))
        lines = _over_lines([source[position].value for position in part])
        return [columns.coded(codes, values) for values in lines]

    def in_order(self, array: Array) -> Array:
        """A view of an array at full size, whose flat order is that of the members."""
        shape = [1] * -min(self.places, default=0)
        for place, part in zip(self.places, self.parts, strict=True):
            if place:
                shape[place] = len(part)
        order = [place for place in self.places if place]
        return np.broadcast_to(array, shape or [1]).transpose(order or [0])

    def numbers(self, offsets: Array) -> Array:
        """The members at some places in that flat order."""
        numbers = np.full(len(offsets), self.first)
        for part, stride in reversed(list(zip(self.parts, self.space.strides, strict=True))):
            offsets, position = np.divmod(offsets, len(part))
            numbers += position * stride
        return numbers

    def _along(self, axis: int, values: Array) -> Array:
        place = self.places[axis]
        return values.reshape(-1, *[1] * (-place - 1)) if place else values[0]


def fixed_columns(value: object) -> list[Column]:
    """The same for an input that is not open."""
    return [columns.constant(row) for (row,) in _over_lines([value])]


def _over_lines(values: list[Any]) -> list[list[Any]]:
    """For each line, each value's row on it. A shorter list repeats its last, to no effect."""
    lists = [value if isinstance(value, tuple) else (value,) for value in values]
    lines = range(max(map(len, lists)))
    return [[rows[min(line, len(rows) - 1)] for rows in lists] for line in lines]


def _numbers(axis: Axis, part: range) -> Iterator[Array]:
    """With NaN for none."""
    offset = 0
    for run in axis.runs:
        start, stop = max(part.start - offset, 0), max(part.stop - offset, 0)
        offset += len(run)
        if not isinstance(run, Steps):
            yield np.array([option.value for option in run[start:stop]], float)
        elif ratios := run.as_ratios():
            numerators, denominator = ratios[0][start:stop], ratios[1]
            yield (numerators.start + numerators.step * np.arange(len(numerators))) / denominator
        else:
            yield np.fromiter(map(run.value, range(len(run))[start:stop]), float)


def blocks(space: Space, reads: Iterable[frozenset[str]]) -> Iterator[Block]:
    """`reads` has the inputs of each rule. The longest axes change least often."""
    extents = _extents(space, reads)
    inner_first = sorted(range(len(extents)), key=lambda axis: -extents[axis])
    places = [-1 - inner_first.index(axis) if n > 1 else 0 for axis, n in enumerate(extents)]
    starts = [range(0, space.shape[axis], extents[axis]) for axis in inner_first]
    for corner in product(*starts):
        start = dict(zip(inner_first, corner, strict=True))
        parts = [range(n)[start[a] : start[a] + extents[a]] for a, n in enumerate(space.shape)]
        yield Block(space, parts, places)


def _extents(space: Space, reads: Iterable[frozenset[str]]) -> list[int]:
    """A block's length along each axis. Long axes are halved, and then short ones fixed."""
    extents = list(space.shape)
    usage = Counter(tuple(a for a, name in enumerate(space.names) if name in r) for r in reads)

    def cells() -> int:
        return sum(count * prod(extents[a] for a in axes) for axes, count in usage.items())

    while prod(extents) > CANDIDATES or (cells() > _CELLS and prod(extents) > 1):
        longest = max(extents)
        length = longest if longest > _LONG else min(n for n in extents if n > 1)
        extents[extents.index(length)] = (length + 1) // 2
    return extents
