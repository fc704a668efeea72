"""The primitives of the rule language, on columns.

Those that NumPy computes to the same bit run there. Any other is the ordinary primitive, called
once for each combination of values that occurs, so a new one needs nothing here.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from vdesign.runtime.primitives import FAULTS, PRIMITIVES
from vdesign.searching import columns
from vdesign.searching.columns import NEVER, Array, Coded, Column, Numbers, either, settled

_FAULTY = object()
_SMALL_TABLE = 256


def _floor_divide(dividend: Array, divisor: Array) -> Array:
    is_rounding = divisor.ndim == 0 and divisor == 1 and np.isfinite(dividend).all()
    return np.floor(dividend) if is_rounding else np.floor_divide(dividend, divisor)


def _one_by_one(primitive: str, numbers: Array) -> Array:
    """NumPy's own versions of these may differ in the last bit, from one processor to the next."""
    results = map(PRIMITIVES[primitive], numbers.ravel().tolist())
    return np.fromiter(results, float, numbers.size).reshape(numbers.shape)


_ARITHMETIC: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": _floor_divide,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "cbrt": lambda numbers: _one_by_one("cbrt", numbers),
    "log10": lambda numbers: _one_by_one("log10", np.where(numbers <= 0, 1.0, numbers)),
    "power": np.float_power,  # Unlike np.power, it is the C library's on every processor.
}
_COMPARISONS = {"<": np.less, "<=": np.less_equal}
# Where Python would raise, from the result and the operands.
_BREAKDOWNS: dict[str, Callable[..., Array]] = {
    "/": lambda _, __, divisor: divisor == 0,
    "//": lambda _, __, divisor: divisor == 0,
    "sqrt": lambda _, square: square < 0,
    "log10": lambda _, number: number <= 0,
    "power": lambda result, base, times: ~np.isfinite(result) & np.isfinite(base + 0 * times),
}


def apply(primitive: str, arguments: Sequence[Column], takers: Array) -> Column:
    """The result is right only for the candidates of the mask `takers`."""
    fault = columns.faults(arguments)
    if all(map(columns.is_constant, arguments)):
        values = (columns.as_coded(each).values[0] for each in arguments)
        result = _attempt(PRIMITIVES[primitive], *values)
        return columns.constant(*((None, columns.ALWAYS) if result is _FAULTY else (result, fault)))
    if primitive == "not":
        return columns.flags(~columns.truth(arguments[0]), fault)
    if primitive == "is" and columns.nones(arguments[1]) is columns.ALWAYS:
        return columns.flags(columns.nones(arguments[0]), fault)
    if primitive in _ARITHMETIC or primitive in _COMPARISONS:
        return _calculate(primitive, list(map(columns.as_numbers, arguments)), fault)
    tabulated = _tabulate(PRIMITIVES[primitive], [_coded_for(takers, each) for each in arguments])
    return columns.with_fault(tabulated, fault)


def _calculate(primitive: str, arguments: list[Numbers], fault: Array) -> Column:
    fault = reduce(either, (each.none for each in arguments), fault)
    operands = [each.data for each in arguments]
    if primitive in _COMPARISONS:
        return columns.flags(_COMPARISONS[primitive](*operands), fault)
    result = _ARITHMETIC[primitive](*operands)
    if primitive in _BREAKDOWNS:
        fault = either(fault, settled(_BREAKDOWNS[primitive](result, *operands)))
    return Numbers(result, NEVER, fault)


def _coded_for(takers: Array, column: Column) -> Coded:
    """Numbers that no candidate will use are made alike, so that they take one call."""
    if (
        isinstance(column, Numbers)
        and np.size(takers) > 1
        and np.broadcast(takers, column.data).size <= 4 * np.size(column.data)
    ):
        column = column._replace(data=np.where(takers, column.data, 1.0))
    return columns.as_coded(column)


def _tabulate(function: Callable[..., Any], arguments: list[Coded]) -> Coded:
    codes: Array = np.intp(0)
    combinations: list[tuple[Any, ...]] = [()]
    for argument in arguments:
        values, count = argument.values, len(argument.values)
        if count > 1:
            codes = codes * count + argument.codes
        occurring: Sequence[int] = range(len(combinations) * count)
        if count > 1 and len(combinations) > 1 and len(occurring) > _SMALL_TABLE:
            present, codes = np.unique(codes, return_inverse=True)
            occurring = present.tolist()
        combinations = [(*combinations[code // count], values[code % count]) for code in occurring]
    results = [_attempt(function, *each) for each in combinations]
    fault = columns.where(Coded(codes, results), lambda result: result is _FAULTY)
    return columns.coded(codes, (None if each is _FAULTY else each for each in results), fault)


def _attempt(function: Callable[..., Any], *values: Any) -> Any:
    try:
        return function(*values)
    except FAULTS:
        return _FAULTY
