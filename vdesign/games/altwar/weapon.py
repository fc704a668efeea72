"""What the alt.War rules derive from a profile."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from attrs import field, frozen

from vdesign.games.altwar import blasts, tables
from vdesign.games.figures import Figures
from vdesign.games.game import Conflict, Evaluator
from vdesign.games.notation import Rating, plain
from vdesign.games.odds import hits_at_least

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
        return tables.FLAME_MODES if self.attack == "flame" else ()

    @property
    def is_shaped(self) -> bool:
        return self.attack == tables.SHAPED

    @property
    def base(self) -> int:
        """Of a shaped charge, that of its blast."""
        return self.damage[-1].value

    def errors(self) -> Iterator[Conflict]:
        if self.is_shaped and len(self.damage) != 2:
            message = (
                "a shaped charge's `damage` has two numbers, direct/blast: write it like `9/4`"
            )
            yield Conflict("bad-value", "damage", message)
        if not self.is_shaped and len(self.damage) > 1:
            message = "`damage` is one number, except for a shaped charge: write it like `5`"
            yield Conflict("bad-value", "damage", message)
        if len(self.ap) > 1 + self.is_shaped:
            message = "`ap` is one number, or two for a shaped charge: write it like `-2`"
            yield Conflict("bad-value", "ap", message)

    def warnings(self) -> Iterator[Conflict]:
        if self.is_shaped and self.damage[0].value < self.base:
            message = "`damage` is lower against the direct target than in the blast"
            yield Conflict("direct-below-blast", "damage", message, "the order is direct/blast")

    def reminders(self) -> dict[str, str]:
        """Most notes go by the first word of their id."""
        laser = self.attack == "laser"
        topics = {
            "laser": laser,
            "flame": self.attack == "flame",
            "shock": self.attack == "electrical",
            "shaped": self.is_shaped,
            "blast": self.attack in tables.BLASTS,
            "dot": self.delay is not None,
        }
        applies = {name: topics[name.partition("-")[0]] for name in tables.NOTES}
        applies["laser-sweep"] = laser and ("FA" in self.modes or "HV" in self.modes)
        return {name: text for name, text in tables.NOTES.items() if applies[name]}

    def figures(self) -> Figures:
        figures: Figures = dict.fromkeys(STATS) | {
            "attack": self.attack,
            "modes": list(self.modes),
            "shots": self.shots.value if self.shots else None,
            "strength": self.strength,
            "max_range": self.max_range,
        }
        if self.damage:
            figures["damage"] = [rating.value for rating in self.damage]
            figures["ap"] = [self.ap[0], self.ap[-1]][: len(self.damage)]
        if self.attack == "laser":
            figures |= self._laser()
        elif self.attack == "electrical":
            figures |= self._shock()
        elif self.attack in tables.BLASTS:
            figures |= self._blast()
        if self.delay is not None:
            figures["dot"] = [_dot_row(self.delay, hits) for hits in tables.SAMPLE_HITS]
        return figures

    def _laser(self) -> Figures:
        bands = None
        if self.ranges:
            edges = pairwise([0, *map(plain, self.ranges), None])
            bands = dict(zip(tables.BANDS, map(list, edges), strict=True))
        fog = {
            air: [max(0, self.base - loss * band) for band in range(len(tables.BANDS))]
            for air, loss in tables.FOG.items()
        }
        return {"range_bands": bands, "fog": fog}

    def _shock(self) -> Figures:
        second_soak, chance = self.base + tables.SECOND_SOAK, None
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
            "blast": list(map(self._ring, blasts.rings(stack["base"]))),
            "stacking": list(map(self._stack, tables.SAMPLE_CHARGES)),
            "staging": {
                str(cover): list(map(str, blasts.staging(cover)))
                for cover in range(tables.BLAST_DICE + 1)
            },
        }

    def _stack(self, charges: int) -> Figures:
        bonus = blasts.stack_bonus(charges)
        return {
            "charges": charges,
            "base": self.base + bonus,
            "radius": blasts.radius(self.base + bonus),
            "direct": self.damage[0].value + bonus if self.is_shaped else None,  # A8
        }

    def _ring(self, ring: blasts.Ring) -> Figures:
        unhurt = None if self.soak is None else str(blasts.unhurt(ring.damage, self.soak))
        return {"from": ring.start, "to": ring.end, "damage": ring.damage, "unhurt": unhurt}


def _dot_row(delay: int, hits: int) -> Figures:
    final = delay + hits
    doublings = final - (len(tables.INTERVALS) - 1)
    interval = f"{2**doublings:,} hours" if doublings > 0 else tables.INTERVALS[final]
    return {"hits": hits, "delay": final, "interval": interval}
