"""Frank Trollman's alt.War: the inputs of a profile, and what the rules derive from them.

docs/altwar.md gives the source and the rulings, such as A1.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from itertools import count, pairwise, takewhile
from typing import NamedTuple

from attrs import Factory, frozen

from vdesign.base.names import key, listing
from vdesign.games import notation
from vdesign.games.borrowing import Physical, shadowrun_inputs
from vdesign.games.evaluator import (
    ALWAYS,
    Evaluator,
    Figures,
    Inconsistency,
    Values,
    When,
    counted,
    shots_held,
    stated,
)
from vdesign.games.notation import METRES, Misread, Rating, plain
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
    """Each doubling of the distance past 2 m costs 1.5, and the total is rounded down (A5)."""
    every = (Ring(2**n if n else 0, 2 ** (n + 1), base - 3 * n // 2) for n in count())
    return tuple(takewhile(lambda ring: ring.damage > 0, every))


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
    "attack": "",
    "modes": "a flame has FA",
    "damage": "",
    "ap": "a single one serves both parts of a shaped charge",
    "shots": "",
    "strength": "",
    "max_range": "in metres",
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


def _attack(text: str) -> str:
    return "dot" if key(text) == key(DOT_IN_FULL) else notation.choice(text, ATTACKS)


def _damage(text: str) -> tuple[Rating, ...]:
    values = notation.ratings(text, 1, 40)
    if any(value.tag or len(value.letter) > 1 for value in values):
        raise Misread("only one letter may follow a number")
    return values


def _ap(text: str) -> tuple[int, ...]:
    return tuple(
        0 if notation.is_dash(entry) else notation.count(entry, -99, 99)
        for entry in text.split("/")
    )


def _ranges(text: str) -> tuple[Fraction, ...]:
    edges = tuple(notation.number(edge, METRES) for edge in re.split(" ?/ ?|, ", text))
    if len(edges) != 3:
        raise Misread("it takes three distances, with a space after any comma")
    if not 0 < edges[0] < edges[1] < edges[2]:
        raise Misread("the distances must be above 0, and rise")
    return edges


def _only(*attacks: str) -> When:
    """With no `attack`, that is the one mistake to report."""
    words = f"`attack` {listing(attacks, 'or')}"
    return When(words, lambda values: values.get("attack") in (*attacks, None))


def _all_but(attack: str) -> When:
    return When(f"every `attack` but {attack}", lambda values: values.get("attack") != attack)


def _natural_modes(weapon: AltWarWeapon) -> tuple[str, ...]:
    return FLAME_MODES if weapon.attack == "flame" else ()


@frozen(kw_only=True)
class AltWarWeapon(Evaluator):
    ABOUT = "alt.War, a rewrite of Shadowrun 4 combat: special weapons"
    SELECTOR, STATS, REMINDERS = "attack", STATS, REMINDERS
    LEFT_OUT = (
        "sniper rifle ranges, the effects of fire modes, cover and visibility modifiers, what "
        "AP, Hardened and Normal damage do, the damage-to-boxes table and the wound track, and the "
        "delay numbers of real hazards"
    )

    attack: str = stated(
        "which of the special rules it uses", ATTACKS, _attack, closed=True, required=ALWAYS
    )
    damage: tuple[Rating, ...] = stated(
        "base damage, 1 to 40; a shaped charge has two, direct/blast",
        ("5", "4P", "9/4"),
        _damage,
        ("dv",),
        default=(),
        only=_all_but("dot"),
        required=_all_but("dot"),
    )
    ap: tuple[int, ...] = stated(
        "only printed; a shaped charge may have two",
        ("-2", "-6/0"),
        _ap,
        default=(0,),
        usually="0",
        only=_all_but("dot"),
    )
    modes: tuple[str, ...] = stated(
        "any of SS, SA, BF, FA and HV; only printed",
        ("SS", "SA/BF/FA"),
        partial(notation.modes, known=MODES),
        ("mode",),
        default=Factory(_natural_modes, takes_self=True),
        usually="FA for a flame",
        only=When(
            "any attack, but a flame has FA alone",
            lambda values: values.get("attack") != "flame" or values.get("modes") == FLAME_MODES,
            by_value=True,
        ),
    )
    shots: Rating | None = shots_held()
    strength: int | None = counted("its Strength requirement", 3, 0, 50)
    max_range: int | None = stated(
        "in whole metres; only printed",
        ("50 m",),
        partial(notation.count, least=1, most=notation.FARTHEST, units=METRES),
        only=_all_but("laser"),
    )
    ranges: tuple[Fraction, ...] | None = stated(
        "where short, medium and long range end, in metres",
        ("50/350/800", "50, 350, 800"),
        _ranges,
        only=_only("laser"),
    )
    charges: int = counted(
        "how many go off together", 3, 1, 1_000_000, default=1, only=_only(*BLASTS)
    )
    delay: int | None = counted(
        "the delay number of its damage over time", 2, 0, 30, required=_only("dot")
    )
    duration: str | None = stated(
        "how long the damage over time lasts",
        ("until put out",),
        str,
        only=When("a profile with `delay`", lambda values: values.get("delay") is not None),
    )
    soak: int | None = counted(
        "a sample target's soak dice, armor included", 10, 0, 60, only=_only("electrical", *BLASTS)
    )
    willpower: int = counted(
        "that target's Willpower", 3, 0, 20, default=0, only=_only("electrical")
    )

    @property
    def is_shaped(self) -> bool:
        return self.attack == SHAPED

    @property
    def base(self) -> int:
        """Of a shaped charge, that of its blast."""
        return self.damage[-1].value

    @staticmethod
    def borrow(facts: Physical, given: Values) -> dict[str, object]:
        offered, attack = shadowrun_inputs(facts, given), given.get("attack")
        if attack == "laser":
            del offered["max_range"]
        if attack in ("flame", "dot"):
            del offered["modes"]
        return offered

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

    def reminders(self) -> Mapping[str, object]:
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
        return applies | {"laser-sweep": laser and ("FA" in self.modes or "HV" in self.modes)}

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
            chance = hits_at_least(self.soak + self.willpower, second_soak)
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
            "staging": {str(cover): staging(cover) for cover in range(BLAST_DICE + 1)},
        }

    def _stack(self, charges: int) -> Figures:
        bonus = stack_bonus(charges)
        return {
            "charges": charges,
            "base": self.base + bonus,
            "radius": rings(self.base + bonus)[-1].end,
            "direct": self.damage[0].value + bonus if self.is_shaped else None,  # A8
        }

    def _ring(self, ring: Ring) -> Figures:
        unhurt = None if self.soak is None else chance_unhurt(ring.damage, self.soak)
        return {"from": ring.start, "to": ring.end, "damage": ring.damage, "unhurt": unhurt}


def _dot_row(delay: int, hits: int) -> Figures:
    final = delay + hits
    doublings = final - (len(INTERVALS) - 1)
    interval = f"{2**doublings:,} hours" if doublings > 0 else INTERVALS[final]
    return {"hits": hits, "delay": final, "interval": interval}
