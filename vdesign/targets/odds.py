"""The damage that gets through DR, counted exactly over every way that the dice can fall."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from math import floor, pow
from operator import mul
from typing import NamedTuple

from vdesign.base.figures import NOISE
from vdesign.runtime.values import Damage, Dice, ways

MOST_DICE = 2_000  # in one roll
# Beyond this many separate dice, the chance that all fail is 1, or too small to change a float.
_MANY_DICE = 1_000
_EVEN = Fraction(1, 2)


class Threat(NamedTuple):
    """How a roll meets one type of armor."""

    factor: float  # of the armor
    power: float
    hardness: float
    fades: bool
    least: float
    each_die: float | None

    def effective(self, dr: int, divisor: float) -> int:
        return floor(pow(dr * self.factor, self.power) * self.hardness / divisor + NOISE)


class Attack(NamedTuple):
    damage: Damage
    threat: Threat
    followup: Threat | None
    thick: float  # the part of the roll over which DR meets the second of two divisors

    def doing(self, damage: Damage) -> Attack | None:
        """The same attack with its damage converted, as to the 4th edition.

        None unless it meets DR in the plain way, since no other is known to hold after that.
        """
        if damage == self.damage:
            return self
        is_plain = self.threat.power == self.threat.hardness == 1 and self.threat.each_die is None
        if is_plain and not self.followup and damage.dice.number <= MOST_DICE:
            return self._replace(damage=damage)
        return None


class Odds(NamedTuple):
    chance: Fraction  # that at least a point gets through
    mean_through: Fraction


class _Roll(NamedTuple):
    points: list[int]  # each result, from the least
    ways: list[int]
    ways_below: list[int]  # for each place, the ways of all the results before it
    points_below: list[int]  # and their points, over all those ways

    def odds(self, dr: int) -> Odds:
        place, total = bisect_right(self.points, dr), self.ways_below[-1]
        passing = total - self.ways_below[place]
        points = self.points_below[-1] - self.points_below[place]
        return Odds(Fraction(passing, total), Fraction(points - dr * passing, total))


@lru_cache(maxsize=4096)
def _roll(dice: Dice, least: float, halved: bool) -> _Roll:
    counts = ways(round(dice.number))
    rolled = (floor((total + dice.adds) * dice.multiplier + NOISE) for total in counts)
    lowest = int(least) if dice.number else 0
    points, number = [max(lowest, each >> halved) for each in rolled], list(counts.values())
    below = accumulate(number, initial=0), accumulate(map(mul, points, number), initial=0)
    return _Roll(points, number, *map(list, below))


@lru_cache(maxsize=4096)
def odds(attack: Attack, dr: int, halved: bool) -> Odds:
    return _odds(attack, dr, halved, attack.thick)


@lru_cache(maxsize=4096)
def stopping_drs(attack: Attack, halved: bool) -> tuple[int, int] | None:
    """The least DR that stops half of all hits, and that stops all. None if armor is no use.

    A round with two divisors uses the one for thick armor, so that more DR is never worse.
    """
    threats = filter(None, (attack.threat, attack.followup))
    if any(each.factor * each.hardness <= 0 or each.power <= 0 for each in threats):
        return None

    def least_dr(is_enough: Callable[[Fraction], bool]) -> int:
        def stops(dr: int) -> bool:
            return is_enough(_odds(attack, dr, halved, None).chance)

        high = max(1, floor(attack.damage.dice.most))
        while not stops(high):
            high *= 2
        low = 0  # `bisect` will not do: DR can pass the largest index of a 32-bit machine.
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if stops(middle) else (middle + 1, high)
        return low

    return least_dr(lambda chance: chance <= _EVEN), least_dr(lambda chance: not chance)


def _odds(attack: Attack, dr: int, halved: bool, thick: float | None) -> Odds:
    damage, threat = attack.damage, attack.threat
    usual, other = damage.divisor or (1, None)
    if threat.each_die is not None:
        first = _separately(damage.dice, threat, threat.effective(dr, usual), halved)
    elif other and thick:
        first = _by_thickness(_roll(damage.dice, threat.least, halved), attack, dr)
    else:
        first = _roll(damage.dice, threat.least, halved).odds(threat.effective(dr, other or usual))
    if not (damage.followup and attack.followup):
        return first
    second, divisor = attack.followup, damage.followup.divisor
    burst = _roll(damage.followup.dice, second.least, halved and second.fades)
    inside = burst.odds(0)
    outside = burst.odds(second.effective(dr, divisor.greatest if divisor else 1))
    stopped = 1 - first.chance
    return Odds(
        first.chance + stopped * outside.chance,
        first.mean_through + first.chance * inside.mean_through + stopped * outside.mean_through,
    )


def _by_thickness(roll: _Roll, attack: Attack, dr: int) -> Odds:
    assert attack.damage.divisor
    usual, other = attack.damage.divisor
    passing = points = 0
    for rolled, number in zip(roll.points, roll.ways, strict=True):
        is_thick = dr * attack.threat.factor > rolled * attack.thick + NOISE
        through = rolled - attack.threat.effective(dr, other if other and is_thick else usual)
        if through > 0:
            passing, points = passing + number, points + through * number
    return Odds(Fraction(passing, roll.ways_below[-1]), Fraction(points, roll.ways_below[-1]))


def _separately(dice: Dice, threat: Threat, dr: int, halved: bool) -> Odds:
    """Each die meets DR by itself, and one of them has the adds."""
    if (others := round(dice.number * dice.multiplier) - 1) < 0:
        return Odds(Fraction(0), Fraction(0))
    each = threat.each_die or 0
    one = _roll(Dice(1, each + dice.adds), threat.least, halved).odds(dr)
    plain = _roll(Dice(1, each), threat.least, halved).odds(dr)
    stopped = (1 - one.chance) * (1 - plain.chance) ** min(others, _MANY_DICE)
    return Odds(1 - stopped, one.mean_through + others * plain.mean_through)
