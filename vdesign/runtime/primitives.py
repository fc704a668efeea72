"""The operations that all rules are reduced to, on floats and on the types of `values`.

Units, rounding and the tolerance of comparisons are spelled out in these terms before any rule
runs, so a back end that provides these provides the whole language.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from vdesign.base import figures, limits
from vdesign.base.names import key, listing
from vdesign.runtime.values import (
    Damage,
    Dice,
    Divisor,
    Prose,
    Quantity,
    Rate,
    SkillRoll,
    Words,
    attack_text,
)

# The exceptions that a formula can raise for some design, each with the words for a message.
FAULT_WORDS: dict[type[Exception], str] = {
    ZeroDivisionError: "divides by zero",
    OverflowError: "gives a result that is too large",
    TypeError: "uses a value that does not apply to this design",
    ValueError: "has no real result",
}
FAULTS = tuple(FAULT_WORDS)


# A catalog makes the same few values over and over.
_remembered = lru_cache(maxsize=4096)


def _joined(separator: Words, *parts: Words | None) -> Words | None:
    """The parts that are there, or none if none is."""
    present = tuple(filter(None, parts))
    if len(present) < 2:
        return present[0] if present else None
    between = str(separator or "")
    if len(text := between.join(map(str, present))) > limits.TEXT_LENGTH:
        raise OverflowError
    return Prose(text, present, between)


@_remembered
def concatenate(*parts: Words | None) -> Words | None:
    """All the parts, or none if any is."""
    return None if None in parts else _joined("", *parts) or ""


def _formatter(write: Callable[[float], str]) -> Callable[[float | None, str, str], Words | None]:
    @_remembered
    def formatted(value: float | None, symbol: str, unit: str) -> Words | None:
        if value is None:
            return None
        text = figures.with_unit(write(value), symbol)
        return text and Quantity(text, value, unit, bare=not symbol)

    return formatted


def fixed(value: float, decimals: float, unit: str) -> Quantity:
    text = figures.fixed(value, decimals)
    return Quantity(text, float(text.replace(",", "")), unit, bare=True)


def measured(figure: Words | None, spelled: str, unit: str, size: float) -> Words | None:
    """Join a bare number to the unit that follows it in a sentence, as in `{n} yards`."""
    if isinstance(figure, Quantity) and figure.bare:
        return Quantity(figure.text + spelled, figure.number * size, unit)
    return concatenate(figure, spelled)


class Written(float):
    """An input's figure that its author did not give in the rules' own unit."""

    text: str


class Converted(NamedTuple):
    """A figure given for an input through one of its `also` clauses, such as `24 in`."""

    clause: int
    number: float
    text: str


def written(given: object) -> str | None:
    return given.text if isinstance(given, Written | Converted) else None


def converted(given: object, clause: int) -> float | None:
    return given.number if isinstance(given, Converted) and given.clause == clause else None


def same_text(left: Words | None, right: Words | None) -> bool:
    return left is right if left is None or right is None else key(str(left)) == key(str(right))


@_remembered
def roll(count: float | None, adds: float = 0, multiplier: float = 1) -> Damage | None:
    if count is None:
        return None
    if not math.isfinite(count + adds + multiplier):
        raise OverflowError
    if count < 0 or multiplier < 0:
        raise ValueError
    return Damage(Dice(count, adds, multiplier))


@_remembered
def attack(
    dice: Words | None,
    divisor: Words | None = None,
    followup: Words | None = None,
    fragments: Words | None = None,
    type_: Words | None = None,
) -> Words | None:
    if dice is None:
        return None
    if (
        isinstance(dice, Damage)
        and dice == Damage(dice.dice)
        and isinstance(divisor, Divisor | None)
        and isinstance(followup, Damage | None)
        and isinstance(fragments, Damage | None)
    ):
        return Damage(dice.dice, divisor, followup, fragments, str(type_ or ""))
    return as_damage(attack_text(dice, divisor, followup, fragments, type_))


@_remembered
def as_damage(value: Words | None) -> Words | None:
    """The damage that an author's words describe, or those words if they name no roll."""
    if value is None or isinstance(value, Damage):
        return value
    return Damage.read(str(value)) or value


@_remembered
def as_divisor(value: float | Words | None) -> Words | None:
    if isinstance(value, int | float):
        if not 0 < value < math.inf:
            raise ValueError
        return None if value == 1 else Divisor(value)
    return _faithful(Divisor.read, value)


@_remembered
def as_rate(value: Words | None) -> Words | None:
    return _faithful(Rate.read, value)


def _faithful(read: Callable[[str], Words | None], words: Words | None) -> Words | None:
    """Read words as a value, but keep the words if that value would print differently."""
    value = words and read(str(words))
    return value if value and str(value) == str(words) else words


def greatest(divisor: Words | None) -> float | None:
    """A divisor as a number, which is 1 if there is none."""
    if divisor is None:
        return 1.0
    value = divisor if isinstance(divisor, Divisor) else Divisor.read(str(divisor))
    return value.greatest if value else None


def _of_damage(part: Callable[[Damage], object]) -> Callable[[Words | None], object]:
    @_remembered
    def get(value: Words | None) -> object:
        return part(damage) if isinstance(damage := as_damage(value), Damage) else None

    return get


def per_second(value: Words | None) -> float | None:
    rate = value if isinstance(value, Rate) else Rate.read(str(value))
    return rate.per_second if rate else None


@_remembered
def burst(rate: float | None, projectiles: float = 1, full_auto: bool = False) -> Rate | None:
    if rate is None:
        return None
    return _possible(Rate(rate, projectiles=projectiles, full_auto=bool(full_auto)))


@_remembered
def singly(rate: float | None) -> Rate | None:
    return None if rate is None else _possible(Rate(rate, separate=True))


@_remembered
def against(
    name: Words | None, specialty: Words | None = None, modifier: float = 0
) -> SkillRoll | None:
    return None if name is None else SkillRoll(str(name), str(specialty or ""), round(modifier))


def volley(barrels: float, load_time: float | None) -> Rate:
    rate = 1.0 if load_time is None else 1 / load_time
    return _possible(Rate(rate, barrels=barrels, reloads=load_time is not None))


def _possible(rate: Rate) -> Rate:
    if not math.isfinite(rate.per_second + 1 / rate.per_second + rate.barrels + rate.projectiles):
        raise OverflowError
    return rate


def field(design: Mapping[str, object] | None, name: str) -> object:
    return None if design is None else design[name]


def rows(bits: int) -> list[int]:
    return [row for row in range(bits.bit_length()) if bits >> row & 1] if bits else []


def total(values: Iterable[float | None]) -> float:
    return sum(filter(None, values), 0.0)


def maximum(values: Iterable[float | None]) -> float:
    return max((value for value in values if value is not None), default=0.0)


def distinct(values: Iterable[Words | None]) -> float:
    return float(len({key(str(value)) for value in values if value is not None}))


def paragraph(sentences: Iterable[Words | None]) -> Words | None:
    present = tuple(filter(None, sentences))
    return Prose.of(present, " ") if present else None


def listed(names: Iterable[str]) -> str | None:
    once = list(dict.fromkeys(names))
    return listing(once) if once else None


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
# These keep their Python names.
_FUNCTIONS: tuple[Callable[..., Any], ...] = (
    abs, any, math.sqrt, math.cbrt, math.log10, step, field, rows, written, converted,
    total, maximum, distinct, paragraph, listed,
    same_text, concatenate, fixed, measured,
    roll, attack, burst, singly, volley, against,
    as_damage, as_divisor, as_rate, greatest, per_second,
)  # fmt: skip
NAMED: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in _FUNCTIONS},
    "not": operator.not_,
    "power": math.pow,
    "join": _remembered(_joined),
    "precise": _formatter(figures.precise),
    "figure": _formatter(figures.figure),
    "digits": _formatter(figures.exact),
    "signed": _formatter(lambda value: "+" * (value > 0) + figures.exact(value) * (value != 0)),
    "average": _of_damage(lambda damage: float(damage.dice.average)),
    "most": _of_damage(lambda damage: float(damage.dice.most)),
    "divisor": _of_damage(lambda damage: greatest(damage.divisor)),
    "dice": _of_damage(lambda damage: Damage(damage.dice)),
    "followup": _of_damage(lambda damage: damage.followup),
    "fragments": _of_damage(lambda damage: damage.fragments),
}
PRIMITIVES = INFIX | NAMED
