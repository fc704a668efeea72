"""Numbers as players write them: no exponents and no float noise, halves rounded up."""

from __future__ import annotations

from functools import lru_cache
from math import floor, isfinite, log10

# Half a unit of the ninth decimal place: figures closer than this are equal.
NOISE = 5e-10
# Formatting rounds halves to even, and a half may be stored just short of one.
_NUDGE = 1 + 1e-14
# By significant digits: the least number that prints with no decimals, and the format below it.
_STYLES = {digits: (10.0 ** (digits - 1), f"z,.{digits}g") for digits in range(1, 13)}


def fixed(value: float, decimals: float) -> str:
    """Exactly so many decimals, with thousands separators."""
    if not isfinite(value):
        raise OverflowError
    return f"{value * _NUDGE:z,.{min(max(int(decimals), 0), 30)}f}"


def figure(value: float, digits: int = 3) -> str:
    """So many significant digits, but every whole-number digit: 0.000369, 73.4, 133,600."""
    least_whole, style = _STYLES[digits]
    if value >= least_whole:
        return f"{floor(value + 0.5 + NOISE):,}"
    if value <= -least_whole:
        return f"-{figure(-value, digits)}"
    if "e" not in (text := f"{value * _NUDGE:{style}}") and isfinite(value):
        return text
    return fixed(value, digits - 1 - floor(log10(abs(value)))).rstrip("0").rstrip(".")


@lru_cache(maxsize=4096)
def precise(value: float) -> str:
    """Six significant digits, for inputs and for working that a reader may redo."""
    return figure(value, 6)


@lru_cache(maxsize=4096)
def rounded(value: float, digits: int = 3) -> float:
    """The number that `figure` prints, or with six digits `precise`."""
    number = float(figure(value, digits).replace(",", ""))
    return int(number) if number.is_integer() else number


@lru_cache(maxsize=4096)
def exact(value: float) -> str:
    """Every digit that a user could have typed, and no separators."""
    return figure(value, 12).replace(",", "")


def with_unit(number: str, unit: str) -> str:
    if unit[:1] == "$":
        return f"-${number[1:]}{unit[1:]}" if number[:1] == "-" else f"${number}{unit[1:]}"
    return f"{number} {unit}" if unit else number


def with_cents(number: str, unit: str) -> str:
    """As `with_unit`, but a price has both digits of its cents: $4.50."""
    return with_unit(f"{number}0" if unit == "$" and number[-2:-1] == "." else number, unit)


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20 and so on, at any scale, that is at least `least`."""
    decade = 10.0 ** floor(log10(least))
    return next(decade * times for times in (1, 2, 5, 10) if decade * times >= least)


def plain_number(value: float) -> float:
    """The number for JSON: whole if it is whole, and without the noise of binary arithmetic."""
    if value % 1 or abs(value) > 1e15:
        value = float(f"{value:.15g}")
    return value if value % 1 or abs(value) >= 2**53 else int(value)
