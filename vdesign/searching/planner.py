"""Narrow a space before it is swept, as a database plans a query.

A filter is run over only the factors that it reads, and the combinations that pass become one
factor in their place. A sample tells what each filter reads and how selective it is. The sample
affects only the speed: a combination that reads anything else passes, and the sweep tests it again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from vdesign.searching import blocks
from vdesign.searching.blocks import Factor, Scanner, size_of
from vdesign.searching.columns import ALWAYS, Array, both, either

_SAMPLE = 4096
_MOST_SURVIVORS = 2**22
_MANY_BLOCKS = 32  # From this size on, it pays to check each input's values in advance.
_SPREAD = (5**0.5 - 1) / 2  # Its multiples fall evenly, and in step with no factor.

Test = Callable[[], Array]  # gives the mask of the members of the loaded block that pass


class Filter(NamedTuple):
    test: Test
    price: float  # of testing one candidate
    # Joined factors share no work, so a filter that keeps more than this share is not worth it.
    most_kept: float = 1 / 16


class _Step(NamedTuple):
    filter: Filter
    read: list[Factor]
    share: float  # of the members that pass


def plausible(scanner: Scanner) -> list[Factor]:
    """The whole space, less the values that are illegal whatever the other open inputs are."""
    factors = blocks.factors_of(scanner.space)
    if size_of(factors) < _MANY_BLOCKS * blocks.CANDIDATES:
        return factors
    errors = (each for each in scanner.program.checks if each.severity == "error")
    tests = [partial(scanner.passes, each.fails, 0) for each in errors]
    return [
        _joined([each], np.concatenate([kept for _, kept in _survivors(scanner, [each], tests)]))
        if len(each.offsets) <= _SAMPLE
        else each
        for each in factors
    ]


def narrowed(
    scanner: Scanner, factors: list[Factor], filters: Sequence[Filter], tell: Callable[[int], None]
) -> list[Factor]:
    """Factors that hold every member that passes. `tell` is told how many members may be left."""
    pending = list(filters)
    while pending and size_of(factors) > blocks.CANDIDATES:
        steps = [
            each
            for each in _sampled(scanner, factors, pending)
            if each.share <= min(each.filter.most_kept, _MOST_SURVIVORS / size_of(each.read))
        ]
        if not steps:
            break
        step = min(steps, key=lambda each: (size_of(each.read) * each.filter.price, each.share))
        pending.remove(step.filter)
        others = [each for each in factors if all(each is not read for read in step.read)]
        survivors, count, left = [], 0, size_of(step.read)
        for size, kept in _survivors(scanner, step.read, [step.filter.test]):
            survivors.append(kept)
            count, left = count + len(kept), left - size + len(kept)
            tell(left * size_of(others))
            if count > 2 * _MOST_SURVIVORS:
                break  # The sample misled.
        else:
            factors = [_joined(step.read, np.sort(np.concatenate(survivors))), *others]
    return factors


def sample_of(factors: Sequence[Factor]) -> list[Factor]:
    places = (np.arange(_SAMPLE) * _SPREAD % 1 * size_of(factors)).astype(np.int64)
    numbers = np.zeros(_SAMPLE, np.int64)
    for _, offsets in factors:
        places, place = np.divmod(places, len(offsets))
        numbers += place * offsets.step if isinstance(offsets, range) else offsets[place]
    return [_joined(factors, numbers)]


def _sampled(scanner: Scanner, factors: list[Factor], filters: list[Filter]) -> Iterator[_Step]:
    next(scanner.scan(sample_of(factors), unknown=scanner.space.names))
    for each in filters:
        passes, needs = scanner.traced(each.test)
        names = {variable.input for variable in needs}
        yield _Step(each, [factor for factor in factors if factor.inputs & names], np.mean(passes))


def _survivors(
    scanner: Scanner, factors: list[Factor], tests: Sequence[Test]
) -> Iterator[tuple[int, Array]]:
    """For each block of some factors, its size and the combinations that may pass the tests."""
    unknown = set(scanner.space.names).difference(*(each.inputs for each in factors))
    for size in scanner.scan(factors, unknown):
        verdicts = map(scanner.traced, tests)
        masks = (reduce(either, needs.values(), passes) for passes, needs in verdicts)
        yield size, scanner.select(reduce(both, masks, ALWAYS))[0]


def _joined(factors: Sequence[Factor], offsets: Array) -> Factor:
    return Factor(frozenset().union(*(each.inputs for each in factors)), offsets)
