"""The numbers and notes of the sixth-world rules, and what they derive from a profile."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from attrs import frozen

from vdesign.games import odds
from vdesign.games.figures import Figures
from vdesign.games.game import Evaluator, Inconsistency
from vdesign.games.notation import Rating, slashed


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

    def __str__(self) -> str:
        return slashed("-" if each is None else each for each in self)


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
    "attack": "as given",
    "modes": "as given, and always SS",
    "damage": "the Damage Values, as given",
    "shots": "as given",
    "max_range": "in metres; none if it reaches extreme range",
    "blast_radius": "in metres, as given",
    "range_bands": "the same for every weapon, cut off at `max_range`, less those "
    "with no Attack Rating",
    "fire_modes": "each row's modifiers; attacks = shots / rounds, rounded down; on n dice left, "
    "mean hits = n/3 and any hit = 1 - (2/3)^n",
    "suppression_odds": "the chance of at least so many hits on `pool`",
    "blast": "the zones, cut off at `blast_radius`; Hit the Dirt takes 2 off the DV",
    "attack_ratings": "as given",
    "availability": "as given",
    "cost": "in nuyen, as given",
}


@frozen(kw_only=True)
class SixthWorldWeapon(Evaluator):
    damage: tuple[Rating, ...] | str  # or words, such as `As missile`
    attack: str = "direct"
    modes: tuple[str, ...] = ("SS",)
    shots: Rating | None = None
    max_range: int | None = None
    blast_radius: int = WIDEST_BLAST
    pool: int | None = None
    attack_ratings: AttackRatings | None = None
    availability: str | None = None
    cost: Fraction | None = None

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

    def reminders(self) -> dict[str, str]:
        applies = {
            "one-attack": len(self.modes) > 1,
            "burst": "BF" in self.modes,
            "full-auto": "FA" in self.modes,
            "suppressive": self.suppresses,
            "wild-die": self.attack == "spray",
            "scatter": self.is_blast,
            "blast-defence": self.is_blast,
        }
        return {name: text for name, text in REMINDERS.items() if applies[name]}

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
            "mean_hits": [str(odds.mean_hits(dice)) for dice in left],
            "any_hit": [str(odds.hits_at_least(dice, 1)) for dice in left],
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
        penalties = SAMPLE_PENALTIES
        return {str(hits): str(odds.hits_at_least(self.pool, hits)) for hits in penalties}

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
