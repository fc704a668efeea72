"""A column, or `Vector`, is one value of the rules for many candidates at once.

Arrays broadcast, so a column is only as large as the open inputs that it depends on. Its `fault`
marks the candidates for which the ordinary program would raise; their data is meaningless.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from vdesign.runtime.primitives import FAULTS, PRIMITIVES

Array = Any  # an array, or one of NumPy's scalars
NEVER, ALWAYS = np.False_, np.True_  # the uniform masks, which are recognised by identity
_FIRST = np.intp(0)
_FLAGS = (False, True)
_FAULTY = object()
_FEW = 256  # Up to so many values, Python loops cost little.


class Numbers(NamedTuple):
    data: Array
    none: Array = NEVER
    fault: Array = NEVER


class Coded(NamedTuple):
    """A dictionary-encoded column, for rows, flags, text and constants."""

    codes: Array
    values: Sequence[Any]
    fault: Array = NEVER


Vector = Numbers | Coded


def simplified(mask: Array) -> Array:
    """The mask, or NEVER or ALWAYS if it is uniform."""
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


def _pick(test: Array, then: Array, otherwise: Array) -> Array:
    """`np.where` for masks."""
    if then is otherwise:
        return then
    return simplified(either(both(test, then), both(~test, otherwise)))


def constant(value: object, fault: Array = NEVER) -> Coded:
    return Coded(_FIRST, (value,), fault)


def is_constant(column: Vector) -> bool:
    return type(column) is Coded and len(column.values) == 1


def _flags(mask: Array, fault: Array) -> Coded:
    mask = simplified(mask)
    return Coded(mask.view(np.uint8), _FLAGS, fault) if mask.ndim else constant(bool(mask), fault)


def coded(codes: Array, values: Sequence[Any], fault: Array = NEVER) -> Coded:
    """A column that lists each value once."""
    # 1, 1.0 and True are equal, and a design has no hash.
    identities = [(type(value), value) if value.__hash__ else id(value) for value in values]
    distinct = dict(zip(identities, values, strict=True))
    if len(distinct) == 1:
        return constant(values[0], fault)
    if len(distinct) < len(values):
        places = {identity: place for place, identity in enumerate(distinct)}
        codes = np.array([places[each] for each in identities]).take(codes)
    return Coded(codes, list(distinct.values()), fault)


def faults(columns: Iterable[Vector]) -> Array:
    return reduce(either, [column.fault for column in columns], NEVER)


def with_fault(column: Vector, fault: Array) -> Vector:
    return column if fault is NEVER else column._replace(fault=either(column.fault, fault))


def where(column: Coded, test: Callable[[Any], object]) -> Array:
    """The mask of the candidates whose value passes a test."""
    if len(column.values) == 1:
        return ALWAYS if test(column.values[0]) else NEVER
    passed = [bool(test(value)) for value in column.values]
    if all(passed) or not any(passed):
        return ALWAYS if passed[0] else NEVER
    if column.values is _FLAGS:
        return column.codes.view(bool) if passed[1] else ~column.codes.view(bool)
    return simplified(np.array(passed).take(column.codes))


def truth(column: Vector) -> Array:
    if isinstance(column, Coded):
        return where(column, bool)
    return simplified(both(column.data != 0, ~column.none))


def nones(column: Vector) -> Array:
    return column.none if isinstance(column, Numbers) else where(column, lambda v: v is None)


def as_numbers(column: Vector) -> Numbers:
    """A value that is not a number becomes none, on which arithmetic fails in the same way."""
    if isinstance(column, Numbers):
        return column
    if len(column.values) == 1 and isinstance(number := column.values[0], float):
        return Numbers(np.float64(number), NEVER, column.fault)
    table = np.array([float(v) if isinstance(v, int | float) else 0.0 for v in column.values])
    none = where(column, lambda value: not isinstance(value, int | float))
    return Numbers(table.take(column.codes), none, column.fault)


def as_coded(column: Vector, users: Array = ALWAYS) -> Coded:
    """Numbers outside the mask `users` are made alike, so that they cost one call between them."""
    if isinstance(column, Coded):
        return column
    data = column.data
    if np.size(users) > 1 and np.broadcast(users, data).size <= 4 * np.size(data):
        data = np.where(users, data, 1.0)
    codes, values = factorized(data)
    if column.none is NEVER:
        return Coded(codes, values, column.fault)
    return Coded(np.where(column.none, len(values), codes), [*values, None], column.fault)


def factorized(data: Array) -> tuple[Array, list[Any]]:
    """The place of each element among the distinct values, and those values in order."""
    if data.dtype.kind == "i" and 0 <= data.min() <= data.max() < _FEW + data.size:
        present = np.bincount(data.ravel()) > 0
        return (present.cumsum() - 1).take(data), np.flatnonzero(present).tolist()
    values = np.unique(data, return_counts=True)[0]  # Counting makes it sort, and not hash.
    return values.searchsorted(data), values.tolist()


def choose(test: Array, then: Vector, otherwise: Vector) -> Vector:
    """`np.where` for columns. A fault counts only on the side that is taken."""
    if test is ALWAYS or test is NEVER:
        return then if test else otherwise
    fault = _pick(test, then.fault, otherwise.fault)
    if isinstance(then, Coded) and isinstance(otherwise, Coded):
        values = [*then.values, *otherwise.values]
        if all(isinstance(value, bool) for value in values):
            return _flags(_pick(test, truth(then), truth(otherwise)), fault)
        if not any(isinstance(value, float) for value in values):
            after = otherwise.codes + np.intp(len(then.values))
            make = coded if len(values) <= _FEW else Coded
            return make(np.where(test, then.codes, after), values, fault)
    first, second = as_numbers(then), as_numbers(otherwise)
    data = np.where(test, first.data, second.data)
    return Numbers(data, _pick(test, first.none, second.none), fault)


def mapped(function: Callable[[Any], Any], column: Vector) -> Array:
    """Apply a function that takes either a single value or an array of numbers."""
    if isinstance(column, Coded):
        return np.array([function(value) for value in column.values]).take(column.codes)
    results = np.asarray(function(column.data))
    return results if column.none is NEVER else np.where(column.none, function(None), results)


def _floor_divide(dividend: Array, divisor: Array) -> Array:
    is_rounding = divisor.ndim == 0 and divisor == 1 and np.isfinite(dividend).all()
    return np.floor(dividend) if is_rounding else np.floor_divide(dividend, divisor)


def _one_by_one(primitive: str, numbers: Array) -> Array:
    """NumPy's own versions of these may differ in the last bit, from one processor to the next."""
    results = map(PRIMITIVES[primitive], numbers.ravel().tolist())
    return np.fromiter(results, float, numbers.size).reshape(numbers.shape)


# The primitives that NumPy computes to the same bit as Python. Any other is tabulated, so a new
# primitive needs nothing here.
_VECTORIZED: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": _floor_divide,
    "<": np.less,
    "<=": np.less_equal,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "cbrt": lambda numbers: _one_by_one("cbrt", numbers),
    "log10": lambda numbers: _one_by_one("log10", np.where(numbers <= 0, 1.0, numbers)),
    "power": np.float_power,  # Unlike np.power, it is the C library's on every processor.
}
# The mask on which Python would raise, from the result and the operands.
_RAISES: dict[str, Callable[..., Array]] = {
    "/": lambda _, __, divisor: divisor == 0,
    "//": lambda _, __, divisor: divisor == 0,
    "sqrt": lambda _, square: square < 0,
    "log10": lambda _, number: number <= 0,
    "power": lambda result, base, times: ~np.isfinite(result) & np.isfinite(base + 0 * times),
}


def apply(primitive: str, arguments: Sequence[Vector], users: Array) -> Vector:
    """The result is right only for the candidates in the mask `users`."""
    fault = faults(arguments)
    if all(map(is_constant, arguments)):
        result = _attempt(PRIMITIVES[primitive], [as_coded(each).values[0] for each in arguments])
        return constant(None, ALWAYS) if result is _FAULTY else constant(result, fault)
    if primitive == "not":
        return _flags(~truth(arguments[0]), fault)
    if primitive == "is" and nones(arguments[1]) is ALWAYS:
        return _flags(nones(arguments[0]), fault)
    if primitive not in _VECTORIZED:
        encoded = [as_coded(each, users) for each in arguments]
        return with_fault(_tabulate(PRIMITIVES[primitive], encoded), fault)
    operands, missing, _ = zip(*map(as_numbers, arguments), strict=True)
    result, fault = _VECTORIZED[primitive](*operands), reduce(either, missing, fault)
    if primitive in _RAISES:
        fault = either(fault, simplified(_RAISES[primitive](result, *operands)))
    return _flags(result, fault) if result.dtype == bool else Numbers(result, NEVER, fault)


def _tabulate(function: Callable[..., Any], arguments: list[Coded]) -> Coded:
    """Call a function once for each combination of values."""
    codes: Array = _FIRST
    combinations: list[tuple[Any, ...]] = [()]
    for argument in arguments:
        values, count = argument.values, len(argument.values)
        if count > 1:
            codes = codes * count + argument.codes
        occurring: Sequence[int] = range(len(combinations) * count)
        if len(occurring) > _FEW:
            codes, occurring = factorized(codes)
        combinations = [(*combinations[code // count], values[code % count]) for code in occurring]
    results = [_attempt(function, each) for each in combinations]
    fault = where(Coded(codes, results), lambda result: result is _FAULTY)
    return coded(codes, [None if each is _FAULTY else each for each in results], fault)


def _attempt(function: Callable[..., Any], values: Sequence[Any]) -> Any:
    try:
        return function(*values)
    except FAULTS:
        return _FAULTY
