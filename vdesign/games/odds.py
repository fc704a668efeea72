"""Exact odds of dice."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from math import comb, floor

from vdesign.base.tables import Numeral

# Both Shadowrun documents count hits, and neither says what one is.
HIT = Fraction(1, 3)


@lru_cache(maxsize=64)
def _rolls_up_to(dice: int, sides: int) -> list[int]:
    """For each total from the least, how many rolls come to no more."""
    rolls = [1]
    for _ in range(dice):
        # With one more die, a total is reached from any of the `sides` totals below it.
        running = list(accumulate(rolls + [0] * (sides - 1)))
        rolls = [high - low for high, low in zip(running, [0] * sides + running, strict=False)]
    return list(accumulate(rolls))


@lru_cache(maxsize=4096)
def total_above(dice: int, sides: int, target: int) -> Fraction:
    if target < dice:
        return Fraction(1)
    rolls = _rolls_up_to(dice, sides)
    return 1 - Fraction(rolls[min(target - dice, len(rolls) - 1)], rolls[-1])


@lru_cache(maxsize=4096)
def hits_exactly(dice: int, hits: int) -> Fraction:
    return comb(dice, hits) * HIT**hits * (1 - HIT) ** (dice - hits)


@lru_cache(maxsize=8192)
def hits_at_least(dice: int, hits: int) -> Fraction:
    if hits > dice:
        return Fraction(0)
    return (
        Fraction(1) if hits <= 0 else hits_at_least(dice, hits - 1) - hits_exactly(dice, hits - 1)
    )


def round_half_up(value: Fraction) -> int:
    return floor(value + Fraction(1, 2))


@lru_cache(maxsize=4096)
def percent(chance: Fraction) -> str:
    """To one decimal, but never rounded into a certainty."""
    tenths = round_half_up(chance * 1000)
    if chance.denominator != 1 and tenths in (0, 1000):
        return Numeral(">99.9%" if tenths else "<0.1%")
    return Numeral(f"{tenths // 10}.{tenths % 10}%")
