"""House rules for Shadowrun 6: the inputs of a profile, and what the rules derive from them.

docs/sixth-world.md gives the source and the rulings, such as S1.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from attrs import frozen

from vdesign.games import notation, odds
from vdesign.games.borrowing import Physical, shadowrun_inputs
from vdesign.games.evaluator import (
    ALWAYS,
    Evaluator,
    Figures,
    Inconsistency,
    Values,
    When,
    counted,
    one_of,
    shots_held,
    stated,
)
from vdesign.games.notation import METRES, Misread, Rating, slashed
from vdesign.games.odds import hits_at_least


class Mode(NamedTuple):
    """One way to attack, with what it adds to the dice and to the Damage Value."""

    name: str
    needs: str
    rounds: int
    dice: int
    defence: int | None
    dv: int
    targets: int = 1
    repeatable: bool = True
    remark: str = ""


class AttackRatings(NamedTuple):
    close: int | None
    near: int | None
    medium: int | None
    far: int | None
    extreme: int | None

    def text(self, dash: str) -> str:
        return slashed(dash if each is None else each for each in self)

    def __str__(self) -> str:
        return self.text("-")


# The rounds that a weapon must hold to have each mode.
MODES = {"SS": 1, "SA": 2, "BF": 2, "FA": 10}

SINGLE = Mode("SS", "SS", 1, 0, 0, 0)
NARROW_BURST = Mode("BF narrow", "BF", 4, -4, -4, 2)
AIMED = (
    SINGLE,
    Mode("SA", "SA", 2, -2, 0, 1),
    NARROW_BURST,
    Mode("BF wide", "BF", 4, -2, 0, 1, targets=2, remark="two targets, half the pool each"),
    Mode("BF last 3", "BF", 3, -3, -3, 1, repeatable=False, remark="with just 3 rounds left"),
    Mode("BF last 2", "BF", 2, -2, -2, 1, repeatable=False, remark="with just 2 rounds left"),
)
FULL_AUTO = Mode("FA", "FA", 10, -6, -6, 0)
FULL_AUTO_RADIUS = 2  # metres
WIDENING_RADIUS, WIDENING_DICE = 2, 2  # what one widening gains, and what it costs (S6)
SAMPLE_WIDENINGS = 3
SUPPRESSIVE = Mode("suppressive", "FA", 20, 0, None, 0, remark="a cone 10 m wide and 2 m tall")
SAMPLE_PENALTIES = range(1, 7)
SPRAYS = (
    Mode("straight", "SS", 1, 0, 0, 0, remark="one target"),
    Mode("wobbly", "SS", 1, 2, 0, -1, remark="about 3 m wide"),
    Mode("sweeping", "SS", 1, 4, 0, -3, remark="10 m wide"),
)

# Distances from the shooter, and from an explosion: two scales that share some names (S2).
RANGE_BANDS = {
    "close": (0, 2),
    "near": (3, 50),
    "medium": (51, 250),
    "far": (251, 500),
    "extreme": (501, None),
}
BLAST_ZONES = {"ground zero": (0, 1), "close": (1, 4), "near": (4, 50)}
WIDEST_BLAST = 50
HIT_THE_DIRT = 2

REMINDERS = {
    "one-attack": "A fire mode does not call for multiple attacks.",
    "burst": "A wide burst splits the pool between two targets, each as an SA shot. A narrow burst "
    'short of rounds uses the "last" rows.',
    "full-auto": "One roll attacks every valid target in the radius; each defends separately. "
    "Widen only while a die is left.",
    "suppressive": "Major Action; roll weapon skill + Agility. The zone lasts to the end of the "
    "Combat Round unless the shooter moves or acts. Everyone in or next to it loses dice equal to "
    "the hits on all actions, unless wholly unaware of it. Whoever moves in or out rolls Reaction "
    "+ Edge (plus defensive actions such as Dodge) against a threshold of those hits, and on a "
    "failure takes the weapon's DV. Those who stay prone or in full cover cannot be hit and act "
    "normally.",
    "wild-die": "A wobbly or sweeping attack may move extra fast: one die of the pool becomes a "
    "Wild Die.",
    "scatter": "Roll skill + Agility to place it; each hit shortens the scatter. Roll 2D6 for "
    "distance and 2D6 for direction, relative to the line of travel, on the game's scatter table "
    "and diagram (not included). Measure the zones from where it lands.",
    "blast-defence": "Anyone in the radius with a Minor Action to spare may Avoid Incoming to get "
    "away. Otherwise resist damage as usual; Hit the Dirt takes 2 off the DV.",
}


STATS = {
    "attack": "",
    "modes": "SS is always among them",
    "damage": "the Damage Values",
    "shots": "",
    "max_range": "in metres; none if it reaches extreme range",
    "blast_radius": "in metres",
    "range_bands": "the same for every weapon, cut off at `max_range`, less those "
    "with no Attack Rating",
    "fire_modes": "each row's modifiers; attacks = shots / rounds, rounded down; on n dice left, "
    "mean hits = n/3 and any hit = 1 - (2/3)^n",
    "suppression_odds": "the chance of at least so many hits on `pool`",
    "blast": "the zones, cut off at `blast_radius`; Hit the Dirt takes 2 off the DV",
    "attack_ratings": "",
    "availability": "",
    "cost": "in nuyen",
}


# What no number here can stand for: `Special`, `As missile`, `(STR/2)P`.
_IN_WORDS = re.compile(
    r"special|varies|grenade|missile|rocket|(?:as|by|see|per) .+|.*\b(?:str|rating|force)\b.*",
    re.IGNORECASE,
)
_AND_MORE = re.compile(r" ?\+ ?(?=[^\W\d])(?![^(]*\))")


def _damage(text: str) -> tuple[Rating, ...] | str:
    if _IN_WORDS.fullmatch(text):
        return text[0].upper() + text[1:]
    rated, *more = _AND_MORE.split(text)
    *nearer, last = values = notation.ratings(rated, 0, 99)
    if any(value.letter not in ("", "P", "S") for value in values):
        raise Misread("its letter is P or S")
    return (*nearer, last._replace(tag=" + ".join([last.tag, *more])))


def _modes(text: str) -> tuple[str, ...]:
    """Every ranged weapon has SS, listed or not."""
    return notation.modes(f"SS/{text}", MODES)


def _attack_ratings(text: str) -> AttackRatings | None:
    entries = [each.strip() for each in text.split("/")]
    if len(entries) != len(RANGE_BANDS) or not all(entries):
        raise Misread("it takes five, from close to extreme")
    rated = [None if notation.is_dash(each) else notation.count(each, 0, 99) for each in entries]
    return AttackRatings(*rated) if set(rated) != {None} else None


def _max_range(text: str) -> int | None:
    if text.isalpha():
        return RANGE_BANDS[notation.choice(text, RANGE_BANDS)][1]
    return notation.count(text, 1, notation.FARTHEST, METRES)


def _cost(text: str) -> Fraction:
    return notation.quantity(text.strip("¥￥ "), ("nuyen",))


def _is_direct(values: Values) -> bool:
    return values.get("attack") in ("direct", None)


@frozen(kw_only=True)
class SixthWorldWeapon(Evaluator):
    ABOUT = "House rules for Shadowrun, 6th edition"
    SELECTOR, STATS, REMINDERS = "attack", STATS, REMINDERS
    LEFT_OUT = (
        "the scatter table and diagram, the distance that a hit saves, what Attack Ratings, "
        "the Wild Die and Avoid Incoming do, how attack and defence rolls are compared, and the "
        "damage resistance roll"
    )

    attack: str = one_of("how it hits", ("direct", "spray", "blast"), default="direct")
    damage: tuple[Rating, ...] | str = stated(
        "the Damage Value; a blast has three, for ground zero, close and near",
        ("4P", "6S(e)", "16P/12P/8P", "1P + special", "As missile"),
        _damage,
        ("dv", "damage value"),
        required=ALWAYS,
    )
    modes: tuple[str, ...] = stated(
        "any of SS, SA, BF and FA; SS is always added",
        ("SS", "SA/BF/FA"),
        _modes,
        ("mode", "firing modes", "fire modes"),
        default=("SS",),
        usually="SS",
        only=When(
            "a direct attack, unless it is SS alone",
            lambda values: _is_direct(values) or values.get("modes") == ("SS",),
            by_value=True,
        ),
    )
    shots: Rating | None = shots_held()
    attack_ratings: AttackRatings | None = stated(
        "for each band from close to extreme; one with a dash is out of reach",
        ("10/6/–/–/–",),
        _attack_ratings,
        ("attack rating", "ar"),
    )
    max_range: int | None = stated(
        "in whole metres, or the name of the last band that it reaches",
        ("250 m", "far"),
        _max_range,
        usually="extreme",
    )
    blast_radius: int = stated(
        f"in whole metres, up to {WIDEST_BLAST}",
        ("20 m",),
        partial(notation.count, least=1, most=WIDEST_BLAST, units=METRES),
        default=WIDEST_BLAST,
        usually=f"{WIDEST_BLAST} m",
        only=When("a blast attack", lambda values: values.get("attack") == "blast"),
    )
    pool: int | None = counted(
        "the shooter's attack dice", 11, 1, 50, ("dice", "die"), synonyms=("dice pool",)
    )
    availability: str | None = stated("how hard it is to find", ("1", "5(I)"), str, ("avail",))
    cost: Fraction | None = stated("in nuyen", ("340¥", "2,100"), _cost, ("price",))

    @property
    def values(self) -> tuple[Rating, ...]:
        """The Damage Values that are numbers."""
        return () if isinstance(self.damage, str) else self.damage

    @property
    def bands(self) -> list[str]:
        """Those with a rating, if it has ratings (S13)."""
        ratings = self.attack_ratings
        return [name for name in RANGE_BANDS if not ratings or getattr(ratings, name) is not None]

    @property
    def reach(self) -> int | None:
        return min(filter(None, (self.max_range, RANGE_BANDS[self.bands[-1]][1])), default=None)

    @property
    def is_blast(self) -> bool:
        return self.attack == "blast"

    @property
    def suppresses(self) -> bool:
        return self._can_use(SUPPRESSIVE)

    def _holds(self, rounds: int) -> bool:
        return self.shots is None or max(self.shots.value, self.shots.largest) >= rounds

    def _can_use(self, mode: Mode) -> bool:
        return mode.needs in self.modes and self._holds(mode.rounds)

    @staticmethod
    def borrow(facts: Physical, given: Values) -> dict[str, object]:
        offered = shadowrun_inputs(facts, given)
        modes = tuple(mode for mode in offered["modes"] if mode in MODES)
        if given.get("attack_ratings"):
            del offered["max_range"]
        return offered | {"modes": modes if _is_direct(given) else None}

    def errors(self) -> Iterator[Inconsistency]:
        if self.is_blast and len(self.values) not in (0, len(BLAST_ZONES)):
            message = "a blast's `damage` has three values: write it like `16P/12P/8P`"
            yield Inconsistency(
                "bad-value", "damage", message, "they are ground zero, close and near"
            )
        if not self.is_blast and len(self.values) > 1:
            message = f"a {self.attack} attack's `damage` has one value: write it like `4P`"
            yield Inconsistency("bad-value", "damage", message, "three values need `attack: blast`")
        if self.max_range and not self._range_bands():
            message = "`max_range` ends before the first band that `attack_ratings` rates"
            yield Inconsistency("bad-value", "max_range", message, "leave it out")
        hungriest = self.modes[-1]
        if not self._holds(rounds := MODES[hungriest]):
            message = f"`modes` has {hungriest}, which needs `shots` of {rounds} or more"
            yield Inconsistency("too-few-shots", "shots", f"{message}, not {self.shots}")

    def warnings(self) -> Iterator[Inconsistency]:
        if "BF" in self.modes and not self._can_use(NARROW_BURST):
            message = f"with `shots` of {self.shots}, this weapon fires only short bursts"
            yield Inconsistency("short-bursts-only", "shots", message)
        if "FA" in self.modes and not self.suppresses:
            message = f"with `shots` of {self.shots}, this weapon cannot lay suppressive fire"
            hint = f"that takes {SUPPRESSIVE.rounds} rounds"
            yield Inconsistency("cannot-suppress", "shots", message, hint)
        if any(farther.value > nearer.value for nearer, farther in pairwise(self.values)):
            message = "`damage` is higher in a farther zone than in a nearer one"
            yield Inconsistency(
                "blast-rises", "damage", message, "the order is ground zero, close, near"
            )

    def reminders(self) -> Mapping[str, object]:
        return {
            "one-attack": len(self.modes) > 1,
            "burst": "BF" in self.modes,
            "full-auto": "FA" in self.modes,
            "suppressive": self.suppresses,
            "wild-die": self.attack == "spray",
            "scatter": self.is_blast,
            "blast-defence": self.is_blast,
        }

    def figures(self) -> Figures:
        return {
            "modes": list(self.modes),
            "damage": [rating.value for rating in self.values],
            "shots": self.shots.value if self.shots else None,
            "max_range": self.reach,
            "blast_radius": self.blast_radius if self.is_blast else None,
            "range_bands": self._range_bands(),
            "fire_modes": list(map(self._row, self.fire_modes())),
            "suppression_odds": self._suppression_odds(),
            "blast": self._zones() if self.is_blast and self.values else None,
            "attack_ratings": self.attack_ratings and self.attack_ratings._asdict(),
        }

    def fire_modes(self) -> list[Mode]:
        if self.attack == "spray":
            return list(SPRAYS)
        widened = self._full_autos() if "FA" in self.modes else ()
        return list(filter(self._can_use, (*AIMED, *widened, SUPPRESSIVE)))

    def _full_autos(self) -> Iterator[Mode]:
        """The attack, widened for as long as a die is left (S6)."""
        mode, widenings = FULL_AUTO, SAMPLE_WIDENINGS
        if self.pool:
            widenings = max(0, (self.pool + mode.dice - 1) // WIDENING_DICE)
        for times in range(widenings + 1):
            radius = FULL_AUTO_RADIUS + times * WIDENING_RADIUS
            dice = mode.dice - times * WIDENING_DICE
            remarks = [] if times else ["the distance is its radius"]
            remarks += [] if self.pool else [f"needs a pool of {1 - dice}"]
            name = f"{mode.name} {radius} m"
            yield mode._replace(name=name, dice=dice, remark="; ".join(remarks))

    def _row(self, mode: Mode) -> Figures:
        shots = self.shots.value if self.shots and mode.repeatable else None
        row = {
            "mode": mode.name,
            "rounds": mode.rounds,
            "dice": mode.dice,
            "defence": mode.defence,
            "dv": max(0, self.values[0].value + mode.dv) if len(self.values) == 1 else None,
            "attacks": shots and shots // mode.rounds,
        }
        if not self.pool:
            return row | dict.fromkeys(("dice_left", "usable", "mean_hits", "any_hit"))
        # The pool is split as evenly as may be, and then each part takes the modifier (S3).
        parts = ((self.pool + extra) // mode.targets for extra in reversed(range(mode.targets)))
        left = [max(0, part + mode.dice) for part in parts]
        return row | {
            "dice_left": left,
            "usable": all(left),
            "mean_hits": [dice * odds.HIT for dice in left],
            "any_hit": [hits_at_least(dice, 1) for dice in left],
        }

    def _range_bands(self) -> Figures:
        limit = self.max_range
        return {
            name: [start, min(filter(None, (end, limit)), default=None)]
            for name, (start, end) in RANGE_BANDS.items()
            if name in self.bands and (limit is None or start <= limit)
        }

    def _suppression_odds(self) -> Figures | None:
        if not (self.pool and self.suppresses):
            return None
        return {str(hits): hits_at_least(self.pool, hits) for hits in SAMPLE_PENALTIES}

    def _zones(self) -> list[Figures]:
        return [
            {
                "zone": name,
                "from": start,
                "to": min(end, self.blast_radius),
                "dv": dv.value,
                "hit_the_dirt": max(0, dv.value - HIT_THE_DIRT),
            }
            for (name, (start, end)), dv in zip(BLAST_ZONES.items(), self.values, strict=True)
            if start < self.blast_radius
        ]
