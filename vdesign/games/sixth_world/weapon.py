"""What the sixth-world rules derive from a profile."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from attrs import frozen

from vdesign.games import odds
from vdesign.games.figures import Figures
from vdesign.games.game import Conflict, Evaluator
from vdesign.games.notation import Rating
from vdesign.games.sixth_world import tables
from vdesign.games.sixth_world.tables import Mode

STATS = {
    "attack": "as given",
    "modes": "as given, and always SS",
    "damage": "the Damage Values, as given",
    "shots": "as given",
    "max_range": "in metres; none if it reaches extreme range",
    "blast_radius": "in metres, as given",
    "range_bands": "the same for every weapon, cut off at `max_range`",
    "fire_modes": "each row's modifiers; attacks = shots / rounds, rounded down; on n dice left, "
    "mean hits = n/3 and any hit = 1 - (2/3)^n",
    "suppression_odds": "the chance of at least so many hits on `pool`",
    "blast": "the zones, cut off at `blast_radius`; Hit the Dirt takes 2 off the DV",
}


@frozen(kw_only=True)
class SixthWorldWeapon(Evaluator):
    damage: tuple[Rating, ...]
    attack: str = "direct"
    modes: tuple[str, ...] = ("SS",)
    shots: Rating | None = None
    max_range: int | None = None
    blast_radius: int = tables.WIDEST_BLAST
    pool: int | None = None

    @property
    def is_blast(self) -> bool:
        return self.attack == "blast"

    @property
    def suppresses(self) -> bool:
        return self._can_use(tables.SUPPRESSIVE)

    def _holds(self, rounds: int) -> bool:
        return self.shots is None or self.shots.value >= rounds

    def _can_use(self, mode: Mode) -> bool:
        return mode.needs in self.modes and self._holds(mode.rounds)

    def errors(self) -> Iterator[Conflict]:
        if self.is_blast and len(self.damage) != len(tables.BLAST_ZONES):
            message = "a blast's `damage` has three values: write it like `16P/12P/8P`"
            yield Conflict("bad-value", "damage", message, "they are ground zero, close and near")
        if not self.is_blast and len(self.damage) != 1:
            message = f"a {self.attack} attack's `damage` has one value: write it like `4P`"
            yield Conflict("bad-value", "damage", message, "three values need `attack: blast`")
        hungriest = self.modes[-1]
        if not self._holds(rounds := tables.MODES[hungriest]):
            message = f"`modes` has {hungriest}, which needs `shots` of {rounds} or more"
            yield Conflict("too-few-shots", "shots", f"{message}, not {self.shots}")

    def warnings(self) -> Iterator[Conflict]:
        if "BF" in self.modes and not self._can_use(tables.NARROW_BURST):
            message = f"with `shots` of {self.shots}, this weapon fires only short bursts"
            yield Conflict("short-bursts-only", "shots", message)
        if "FA" in self.modes and not self.suppresses:
            message = f"with `shots` of {self.shots}, this weapon cannot lay suppressive fire"
            hint = f"that takes {tables.SUPPRESSIVE.rounds} rounds"
            yield Conflict("cannot-suppress", "shots", message, hint)
        if any(farther.value > nearer.value for nearer, farther in pairwise(self.damage)):
            message = "`damage` is higher in a farther zone than in a nearer one"
            yield Conflict(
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
        return {name: text for name, text in tables.NOTES.items() if applies[name]}

    def figures(self) -> Figures:
        return {
            "attack": self.attack,
            "modes": list(self.modes),
            "damage": [rating.value for rating in self.damage],
            "shots": self.shots.value if self.shots else None,
            "max_range": self.max_range,
            "blast_radius": self.blast_radius if self.is_blast else None,
            "range_bands": self._range_bands(),
            "fire_modes": list(map(self._row, self.fire_modes())),
            "suppression_odds": self._suppression_odds(),
            "blast": self._zones() if self.is_blast else None,
        }

    def fire_modes(self) -> list[Mode]:
        if self.attack == "spray":
            return list(tables.SPRAYS)
        widened = self._full_autos() if "FA" in self.modes else ()
        return list(filter(self._can_use, (*tables.AIMED, *widened, tables.SUPPRESSIVE)))

    def _full_autos(self) -> Iterator[Mode]:
        """The attack, widened for as long as a die is left (S6)."""
        mode, widenings = tables.FULL_AUTO, tables.SAMPLE_WIDENINGS
        if self.pool:
            widenings = max(0, (self.pool + mode.dice - 1) // tables.WIDENING_DICE)
        for times in range(widenings + 1):
            radius = tables.FULL_AUTO_RADIUS + times * tables.WIDENING_RADIUS
            dice = mode.dice - times * tables.WIDENING_DICE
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
            "dv": None if self.is_blast else max(0, self.damage[0].value + mode.dv),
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
            for name, (start, end) in tables.RANGE_BANDS.items()
            if limit is None or start <= limit
        }

    def _suppression_odds(self) -> Figures | None:
        if not (self.pool and self.suppresses):
            return None
        penalties = tables.SAMPLE_PENALTIES
        return {str(hits): str(odds.hits_at_least(self.pool, hits)) for hits in penalties}

    def _zones(self) -> list[Figures]:
        return [
            {
                "zone": name,
                "from": start,
                "to": min(end, self.blast_radius),
                "dv": dv.value,
                "hit_the_dirt": max(0, dv.value - tables.HIT_THE_DIRT),
            }
            for (name, (start, end)), dv in zip(
                tables.BLAST_ZONES.items(), self.damage, strict=True
            )
            if start < self.blast_radius
        ]
