"""A value of the rules for a whole block of candidates at once.

Arrays broadcast, so a column is only as large as the open inputs on which it really depends. It
marks where the ordinary program would have raised a fault, and its data there is meaningless.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

Array = Any  # an array, or one of NumPy's scalars
NEVER, ALWAYS = np.False_, np.True_
_FIRST = np.intp(0)
_FLAGS = (False, True)


class Numbers(NamedTuple):
    data: Array
    none: Array = NEVER
    fault: Array = NEVER


class Coded(NamedTuple):
    """Rows, flags, text and constants: a few Python values, and for each candidate an index."""

    codes: Array
    values: Sequence[Any]
    fault: Array = NEVER


Column = Numbers | Coded


def constant(value: object, fault: Array = NEVER) -> Coded:
    return Coded(_FIRST, (value,), fault)


def is_constant(column: Column) -> bool:
    return isinstance(column, Coded) and len(column.values) == 1


def settled(mask: Array) -> Array:
    """The mask, or NEVER or ALWAYS if it is uniform. Those two are told by identity."""
    if mask is NEVER or mask is ALWAYS:
        return mask
    count = np.count_nonzero(mask)
    return NEVER if count == 0 else ALWAYS if count == mask.size else mask


def either(first: Array, second: Array) -> Array:
    if first is NEVER or second is ALWAYS:
        return second
    return first if second is NEVER or first is ALWAYS else first | second


def both(first: Array, second: Array) -> Array:
    if first is ALWAYS or second is NEVER:
        return second
    return first if second is ALWAYS or first is NEVER else first & second


def pick(test: Array, then: Array, otherwise: Array) -> Array:
    """One mask or another."""
    return then if then is otherwise else settled(either(both(test, then), both(~test, otherwise)))


def faults(columns: Iterable[Column]) -> Array:
    return reduce(either, (column.fault for column in columns), NEVER)


def with_fault(column: Column, fault: Array) -> Column:
    return column if fault is NEVER else column._replace(fault=either(column.fault, fault))


def flags(mask: Array, fault: Array = NEVER) -> Coded:
    mask = settled(mask)
    return Coded(mask.view(np.uint8), _FLAGS, fault) if mask.ndim else constant(bool(mask), fault)


def coded(codes: Array, values: Iterable[Any], fault: Array = NEVER) -> Coded:
    """A column that lists each of its values once."""
    places: dict[object, int] = {}
    distinct: list[Any] = []
    renumbered = []
    for value in values:
        # 1, 1.0 and True are equal, and a design has no hash.
        identity = (type(value), value) if value.__hash__ else id(value)
        renumbered.append(places.setdefault(identity, len(places)))
        if len(places) > len(distinct):
            distinct.append(value)
    if len(distinct) == 1:
        return constant(distinct[0], fault)
    if len(distinct) < len(renumbered):
        codes = np.array(renumbered).take(codes)
    return Coded(codes, distinct, fault)


def where(column: Coded, test: Callable[[Any], object]) -> Array:
    """The mask of the candidates whose value passes a test."""
    passed = [bool(test(value)) for value in column.values]
    if all(passed) or not any(passed):
        return ALWAYS if passed[0] else NEVER
    if column.values is _FLAGS:
        return column.codes.view(bool) if passed[1] else ~column.codes.view(bool)
    return settled(np.array(passed).take(column.codes))


def truth(column: Column) -> Array:
    if isinstance(column, Coded):
        return where(column, bool)
    return settled(both(column.data != 0, ~column.none))


def nones(column: Column) -> Array:
    return column.none if isinstance(column, Numbers) else where(column, lambda v: v is None)


def as_numbers(column: Column) -> Numbers:
    """What is no number becomes none, on which arithmetic fails in the same way."""
    if isinstance(column, Numbers):
        return column
    table = np.array([float(v) if isinstance(v, int | float) else 0.0 for v in column.values])
    none = where(column, lambda value: not isinstance(value, int | float))
    return Numbers(table.take(column.codes), none, column.fault)


def as_coded(column: Column) -> Coded:
    if isinstance(column, Coded):
        return column
    values, codes = np.unique(column.data, return_inverse=True)
    if column.none is NEVER:
        return Coded(codes, values.tolist(), column.fault)
    return Coded(np.where(column.none, len(values), codes), [*values.tolist(), None], column.fault)


def choose(test: Array, then: Column, otherwise: Column) -> Column:
    """One column or another. A fault counts only on the side that is taken."""
    if test is ALWAYS or test is NEVER:
        return then if test else otherwise
    fault = pick(test, then.fault, otherwise.fault)
    if isinstance(then, Coded) and isinstance(otherwise, Coded):
        values = [*then.values, *otherwise.values]
        if all(isinstance(value, bool) for value in values):
            return flags(pick(test, truth(then), truth(otherwise)), fault)
        if not any(isinstance(value, float) for value in values):
            after = otherwise.codes + np.intp(len(then.values))
            return coded(np.where(test, then.codes, after), values, fault)
    first, second = as_numbers(then), as_numbers(otherwise)
    data = np.where(test, first.data, second.data)
    return Numbers(data, pick(test, first.none, second.none), fault)


def through(function: Callable[[Any], Any], column: Column) -> Array:
    """The results of a function that takes any single value, or an array of numbers."""
    if isinstance(column, Coded):
        return np.array([function(value) for value in column.values]).take(column.codes)
    results = np.asarray(function(column.data))
    return results if column.none is NEVER else np.where(column.none, function(None), results)
