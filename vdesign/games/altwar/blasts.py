"""How an alt.War explosion stacks, falls off and stages itself up."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from vdesign.games.altwar.tables import BLAST_DICE, STACK
from vdesign.games.odds import hits_at_least, hits_exactly


class Ring(NamedTuple):
    start: int  # in metres; the ring includes its end (A5)
    end: int
    damage: int


def stack_bonus(charges: int) -> int:
    """Only whole triplings count (A6)."""
    return next(bonus for bonus in count() if STACK ** (bonus + 1) > charges)


@lru_cache(maxsize=64)
def rings(base: int) -> tuple[Ring, ...]:
    return tuple(_falloff(base))


def _falloff(base: int) -> Iterator[Ring]:
    """Each doubling of the distance past 2 m costs 1.5, and the total is rounded down (A5)."""
    step = 0
    while (damage := base - 3 * step // 2) > 0:
        yield Ring(2**step if step else 0, 2 ** (step + 1), damage)
        step += 1


def radius(base: int) -> int:
    return rings(base)[-1].end


def staging(cover: int) -> list[Fraction]:
    """The chance that the blast adds 0, 1, 2 and so on."""
    dice = max(0, BLAST_DICE - cover)
    return [hits_exactly(dice, hits) for hits in range(dice + 1)]


@lru_cache(maxsize=4096)
def unhurt(damage: int, soak: int) -> Fraction:
    """The chance of soaking it all, without cover."""
    outcomes = enumerate(staging(cover=0))
    chances = (chance * hits_at_least(soak, damage + added) for added, chance in outcomes)
    return sum(chances, Fraction(0))
