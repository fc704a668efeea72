"""The numbers and notes of the alt.War rules, and what they derive from a profile."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import count, pairwise
from typing import NamedTuple

from attrs import field, frozen

from vdesign.games.figures import Figures
from vdesign.games.game import Evaluator, Inconsistency
from vdesign.games.notation import Rating, plain
from vdesign.games.odds import hits_at_least, hits_exactly

SHAPED = "shaped charge"
BLASTS = ("explosive", SHAPED)
ATTACKS = ("laser", "flame", "electrical", *BLASTS, "dot")
MODES = ("SS", "SA", "BF", "FA", "HV")
DOT_IN_FULL = "Damage over time"
FLAME_MODES = ("FA",)

BANDS = ("short", "medium", "long", "extreme")  # A1
FOG = {"clear": 0, "light": 1, "heavy": 2}  # damage lost in each band past short

SECOND_SOAK = 2

STACK = 3  # so many times the charges add 1 to the damage
SAMPLE_CHARGES = (1, 3, 9, 27)
BLAST_DICE = 4

SAMPLE_HITS = range(7)
# By delay number. Each later one is twice as many hours.
INTERVALS = (
    "1 second", "1 round", "2 rounds", "5 rounds", "1 minute",
    "2 minutes", "5 minutes", "15 minutes", "30 minutes", "1 hour",
)  # fmt: skip
FASTEST_INTERVAL = "initiative passes 2, 3 and 4"

REMINDERS = {
    "laser-recoil": "No recoil: automatic fire does not raise the Strength requirement.",
    "laser-sweep": "These modes sweep the beam onto and across targets.",
    "laser-immunity": "Not a normal weapon: Immunity to Normal Weapons does not help.",
    "laser-flight": "No time of flight, except over distances in space.",
    "laser-range": "Uses sniper rifle ranges; extreme range runs to line of sight.",
    "flame-nozzle": "The nozzle (cone or stream) sets the Full Auto option. Switching, as from "
    "walking fire to a wide burst, takes a change firing mode action.",
    "flame-cover": "Ignores cover.",
    "flame-visibility": "The target need not be seen; visibility penalties are halved, "
    "rounding toward zero.",
    "flame-ignites": "The fuel sticks: anyone hit catches fire. Expect the scenery around user and "
    "target to burn as well.",
    "shock-targets": "The second soak affects most machines and creatures with a nervous system "
    "(metahumans, drones); not spirits or trees.",
    "shock-normal": "The first soak is against Normal damage, which does little to non-living "
    "targets.",
    "shock-paralysis": "The second soak adds Willpower (drones have none), ignores net hits and "
    "does no damage. It paralyses for one round for each wound box that it would have filled.",
    "shaped": "The first damage (and AP) is for what it hit or was fixed to, plus net hits from "
    "the attack or Demolitions test, without the blast's dice. The second is for everything "
    "around.",
    "blast-roll": "The user's skill adds nothing to the blast. It rolls 4 dice against everything "
    "in its radius, and each hit adds 1 to the damage before soak. It never misses and allows no "
    "defense roll.",
    "blast-cover": "The cover modifier comes off the blast's dice and is added to the soak dice. "
    "An aware target in heavy cover may make a Defense Roll and add its hits to the soak.",
    "blast-armor": "Add the armor's Coverage to its rating, at most doubling it. On Hardened armor "
    "the addition is Hardened too.",
    "dot": "Resist as against immediate damage of that kind; hits lengthen the delay and do not "
    "reduce the damage. Boxes keep filling until the source is removed or the dose runs out (an "
    "antidote may shorten that).",
}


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
def chance_unhurt(damage: int, soak: int) -> Fraction:
    """The chance of soaking it all, without cover."""
    outcomes = enumerate(staging(cover=0))
    chances = (chance * hits_at_least(soak, damage + added) for added, chance in outcomes)
    return sum(chances, Fraction(0))


STATS = {
    "attack": "as given",
    "modes": "as given; a flame has FA",
    "damage": "as given",
    "ap": "as given; a single one serves both parts of a shaped charge",
    "shots": "as given",
    "strength": "as given",
    "max_range": "in metres, as given",
    "range_bands": "from `ranges`; extreme runs to line of sight",
    "fog": "a laser loses 1 in light fog, and 2 in heavy, for each band past short",
    "second_soak": "base damage + 2",
    "not_paralysed": "the chance of at least `second_soak` hits on `soak` + `willpower` dice",
    "stack_bonus": "1 for each whole tripling of `charges`",
    "blast_base": "base damage + `stack_bonus`",
    "blast_radius": "in metres: the end of the last ring whose damage is above 0",
    "direct_damage": "a shaped charge's first number + `stack_bonus`",
    "blast": "full damage to 2 m, then 1.5 less for each doubling, with the loss rounded down; "
    "unhurt is the chance that `soak` matches it and the hits of the blast's 4 dice",
    "stacking": "the base and radius of 1, 3, 9 and 27 charges",
    "staging": "by cover, the chance of each number of hits on 4 - cover dice",
    "dot": "final delay = `delay` + hits on the resistance roll; one box fills in each interval",
}


@frozen(kw_only=True)
class AltWarWeapon(Evaluator):
    attack: str
    damage: tuple[Rating, ...] = ()
    ap: tuple[int, ...] = (0,)
    modes: tuple[str, ...] = field()
    shots: Rating | None = None
    strength: int | None = None
    max_range: int | None = None
    ranges: tuple[Fraction, ...] | None = None
    charges: int = 1
    delay: int | None = None
    duration: str | None = None
    soak: int | None = None
    willpower: int = 0

    @modes.default
    def _natural_modes(self) -> tuple[str, ...]:
        return FLAME_MODES if self.attack == "flame" else ()

    @property
    def is_shaped(self) -> bool:
        return self.attack == SHAPED

    @property
    def base(self) -> int:
        """Of a shaped charge, that of its blast."""
        return self.damage[-1].value

    def errors(self) -> Iterator[Inconsistency]:
        if self.is_shaped and len(self.damage) != 2:
            message = (
                "a shaped charge's `damage` has two numbers, direct/blast: write it like `9/4`"
            )
            yield Inconsistency("bad-value", "damage", message)
        if not self.is_shaped and len(self.damage) > 1:
            message = "`damage` is one number, except for a shaped charge: write it like `5`"
            yield Inconsistency("bad-value", "damage", message)
        if len(self.ap) > 1 + self.is_shaped:
            message = "`ap` is one number, or two for a shaped charge: write it like `-2`"
            yield Inconsistency("bad-value", "ap", message)

    def warnings(self) -> Iterator[Inconsistency]:
        if self.is_shaped and self.damage[0].value < self.base:
            message = "`damage` is lower against the direct target than in the blast"
            yield Inconsistency(
                "direct-below-blast", "damage", message, "the order is direct/blast"
            )

    def reminders(self) -> dict[str, str]:
        """Most notes go by the first word of their id."""
        laser = self.attack == "laser"
        topics = {
            "laser": laser,
            "flame": self.attack == "flame",
            "shock": self.attack == "electrical",
            "shaped": self.is_shaped,
            "blast": self.attack in BLASTS,
            "dot": self.delay is not None,
        }
        applies = {name: topics[name.partition("-")[0]] for name in REMINDERS}
        applies["laser-sweep"] = laser and ("FA" in self.modes or "HV" in self.modes)
        return {name: text for name, text in REMINDERS.items() if applies[name]}

    def figures(self) -> Figures:
        figures: Figures = {
            "modes": list(self.modes),
            "damage": [rating.value for rating in self.damage] or None,
            "ap": [self.ap[0], self.ap[-1]][: len(self.damage)] or None,
            "shots": self.shots.value if self.shots else None,
        }
        if self.attack == "laser":
            figures |= self._laser()
        elif self.attack == "electrical":
            figures |= self._shock()
        elif self.attack in BLASTS:
            figures |= self._blast()
        if self.delay is not None:
            figures["dot"] = [_dot_row(self.delay, hits) for hits in SAMPLE_HITS]
        return figures

    def _laser(self) -> Figures:
        bands = None
        if self.ranges:
            edges = pairwise([0, *map(plain, self.ranges), None])
            bands = dict(zip(BANDS, map(list, edges), strict=True))
        fog = {
            air: [max(0, self.base - loss * band) for band in range(len(BANDS))]
            for air, loss in FOG.items()
        }
        return {"range_bands": bands, "fog": fog}

    def _shock(self) -> Figures:
        second_soak, chance = self.base + SECOND_SOAK, None
        if self.soak is not None:
            chance = str(hits_at_least(self.soak + self.willpower, second_soak))
        return {"second_soak": second_soak, "not_paralysed": chance}

    def _blast(self) -> Figures:
        stack = self._stack(self.charges)
        return {
            "stack_bonus": stack["base"] - self.base,
            "blast_base": stack["base"],
            "blast_radius": stack["radius"],
            "direct_damage": stack["direct"],
            "blast": list(map(self._ring, rings(stack["base"]))),
            "stacking": list(map(self._stack, SAMPLE_CHARGES)),
            "staging": {
                str(cover): list(map(str, staging(cover))) for cover in range(BLAST_DICE + 1)
            },
        }

    def _stack(self, charges: int) -> Figures:
        bonus = stack_bonus(charges)
        return {
            "charges": charges,
            "base": self.base + bonus,
            "radius": radius(self.base + bonus),
            "direct": self.damage[0].value + bonus if self.is_shaped else None,  # A8
        }

    def _ring(self, ring: Ring) -> Figures:
        unhurt = None if self.soak is None else str(chance_unhurt(ring.damage, self.soak))
        return {"from": ring.start, "to": ring.end, "damage": ring.damage, "unhurt": unhurt}


def _dot_row(delay: int, hits: int) -> Figures:
    final = delay + hits
    doublings = final - (len(INTERVALS) - 1)
    interval = f"{2**doublings:,} hours" if doublings > 0 else INTERVALS[final]
    return {"hits": hits, "delay": final, "interval": interval}
