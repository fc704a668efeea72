"""The operations that all rules are reduced to, on plain floats and strings.

Units, rounding and the tolerance of comparisons are spelled out in these terms before any rule
runs, so a back end that provides these provides the whole language.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from vdesign.base import figures, limits
from vdesign.base.names import key

# What a formula raises when a design drives it somewhere senseless, and how to say so.
FAULT_WORDS: dict[type[Exception], str] = {
    ZeroDivisionError: "divides by zero",
    OverflowError: "gives a result that is too large",
    TypeError: "uses a value that does not apply to this design",
    ValueError: "has no real result",
}
FAULTS = tuple(FAULT_WORDS)


# A catalog makes the same few pieces of text over and over.
_remembered = lru_cache(maxsize=4096)


@_remembered
def join(separator: str, *parts: str | None) -> str | None:
    """The parts that are there, or none if none is."""
    text = str.join(separator, filter(None, parts))
    if len(text) > limits.TEXT_LENGTH:
        raise OverflowError
    return text or None


@_remembered
def concatenate(*parts: str | None) -> str | None:
    """All the parts, or none if any is."""
    return None if None in parts else join.__wrapped__("", *parts) or ""


def _formatter(write: Callable[[float], str]) -> Callable[[float | None, str], str | None]:
    @_remembered
    def formatted(value: float | None, unit: str) -> str | None:
        return None if value is None else figures.with_unit(write(value), unit)

    return formatted


def same_text(left: str | None, right: str | None) -> bool:
    return left is right if left is None or right is None else key(left) == key(right)


def field(design: Mapping[str, object] | None, name: str) -> object:
    return None if design is None else design.get(name)


def step(row: int, steps: float, rows: int) -> int:
    return int(min(max(row + steps, 0), rows - 1))


INFIX: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "&": operator.and_,
    "is": operator.is_,
    "in": lambda row, rows: row in rows,
}
NAMED: dict[str, Callable[..., Any]] = {
    "not": operator.not_,
    "power": math.pow,
    "sqrt": math.sqrt,
    "cbrt": math.cbrt,
    "log10": math.log10,
    "abs": abs,
    "step": step,
    "field": field,
    "same_text": same_text,
    "concatenate": concatenate,
    "join": join,
    "precise": _formatter(figures.precise),
    "figure": _formatter(figures.figure),
    "digits": _formatter(figures.exact),
    "signed": _formatter(lambda value: "+" * (value > 0) + figures.exact(value) * (value != 0)),
    "fixed": figures.fixed,
}
PRIMITIVES = INFIX | NAMED
