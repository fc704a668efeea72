"""Narrow a space before it is swept, as a database plans a query.

A filter is evaluated over only the inputs that it reads, and the combinations that pass become one
factor in place of theirs. The cheapest goes first, and each later one starts from the survivors.
A sample tells which filters are worth it. It decides only the speed: the sweep tests them all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from vdesign.runtime import ir
from vdesign.runtime.ir import Key
from vdesign.searching import blocks
from vdesign.searching.blocks import Block, Factor, size_of
from vdesign.searching.columns import Array
from vdesign.searching.evaluator import LoweredRule

_SAMPLE = 4096
_SELECTIVE = 1 / 16  # Joined factors share no work, so a filter must keep at most this share.
_MOST_SURVIVORS = 2**22
_SPREAD = (5**0.5 - 1) / 2  # Its multiples fall evenly, and in step with no factor.

# Goes through the product of some factors. Each block is loaded into the evaluator as it comes.
Scan = Callable[[Sequence[Factor]], Iterator[Block]]


class Filter(NamedTuple):
    reads: frozenset[str]
    price: float  # of testing one candidate
    passes: Callable[[], Array]  # in the block that is loaded


def narrowed(
    factors: Sequence[Factor], filters: Sequence[Filter], scan: Scan, tell: Callable[[int], None]
) -> Sequence[Factor]:
    """Factors of every member that passes the filters. `tell` hears how many may be left."""
    pending = list(filters)
    while pending and size_of(factors) > blocks.CANDIDATES:
        shares = _shares(factors, pending, scan)
        cells = {each: size_of(f for f in factors if f.inputs & each.reads) for each in pending}
        useful = [
            each
            for each in pending
            if shares[each] <= min(_SELECTIVE, _MOST_SURVIVORS / cells[each])
        ]
        if not useful:
            break
        pending.remove(chosen := min(useful, key=lambda f: (cells[f] * f.price, shares[f])))
        factors = _filtered(factors, chosen, scan, tell)
    return factors


def _shares(factors: Sequence[Factor], filters: list[Filter], scan: Scan) -> dict[Filter, float]:
    """About what share of the members passes each filter."""
    count = min(_SAMPLE, blocks.CANDIDATES)
    places = (np.arange(count) * _SPREAD % 1 * size_of(factors)).astype(np.int64)
    numbers = np.zeros(count, np.int64)
    for _, offsets in factors:
        places, place = np.divmod(places, len(offsets))
        numbers += place * offsets.step if isinstance(offsets, range) else offsets[place]
    shares = dict.fromkeys(filters, 0.0)
    for block in scan([_joined(factors, numbers)]):
        for each in filters:
            shares[each] += np.mean(each.passes()) * block.size / count
    return shares


def _filtered(
    factors: Sequence[Factor], test: Filter, scan: Scan, tell: Callable[[int], None]
) -> Sequence[Factor]:
    read = [each for each in factors if each.inputs & test.reads]
    others = [each for each in factors if not each.inputs & test.reads]
    survivors, count, untried = [], 0, size_of(read)
    for block in scan(read):
        survivors.append(block.select(test.passes())[0])
        count, untried = count + len(survivors[-1]), untried - block.size
        if count > 2 * _MOST_SURVIVORS:
            return factors  # The sample misled.
        tell((count + untried) * size_of(others))
    return [_joined(read, np.sort(np.concatenate(survivors))), *others]


def _joined(factors: Sequence[Factor], offsets: Array) -> Factor:
    return Factor(reduce(or_, (each.inputs for each in factors), frozenset()), offsets)


class Dependence(NamedTuple):
    """What is known of a value before the open inputs have theirs."""

    inputs: frozenset[str] = frozenset()  # the open ones that it may read
    constant: ir.Const | None = None
    is_given: bool = False  # whether it cannot be none


class Dependences:
    """Folds the fixed inputs into the rules, which then read fewer of the open ones."""

    def __init__(self, rules: Mapping[Key, LoweredRule], given: Mapping[str, Dependence]) -> None:
        self._rules, self._given = rules, given
        self._known: dict[Key, Dependence] = {}

    def of(self, node: ir.Node) -> Dependence:
        match node:
            case ir.Const():
                return Dependence(constant=node)
            case ir.Given():
                return self._given.get(node.input, Dependence(constant=ir.NONE))
            case ir.Call():
                if node.name not in self._known:
                    self._known[node.name] = self.of(self._rules[node.name].body)
                if not node.arguments:
                    return self._known[node.name]
                return _unknown(self._known[node.name], *map(self.of, node.arguments))
            case ir.Apply():
                return _applied(node.primitive, list(map(self.of, node.arguments)))
            case ir.Cases():
                return self._first(node)
        return _unknown(*map(self.of, ir.children(node)))

    def _first(self, node: ir.Cases) -> Dependence:
        live: list[Dependence] = []
        for condition, then in (*node.arms, (ir.YES, node.otherwise)):
            test = self.of(condition)
            if not test.constant:
                live += test, self.of(then)
            elif test.constant.value:
                return _unknown(*live, self.of(then)) if live else self.of(then)
        raise AssertionError("the last test is always true")


def _applied(primitive: str, arguments: list[Dependence]) -> Dependence:
    if primitive == "is" and arguments[0].is_given and arguments[1].constant == ir.NONE:
        return Dependence(constant=ir.NO)
    constants = [each.constant for each in arguments if each.constant]
    folded = ir.apply(primitive, *constants) if len(constants) == len(arguments) else None
    return Dependence(constant=folded) if isinstance(folded, ir.Const) else _unknown(*arguments)


def _unknown(*parts: Dependence) -> Dependence:
    return Dependence(frozenset().union(*(each.inputs for each in parts)))
