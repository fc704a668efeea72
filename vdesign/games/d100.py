"""Dark Heresy, 1st edition: the inputs of a profile, and what the rules derive from them.

docs/d100.md gives the source and the rulings, such as D1.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import floor

from attrs import Factory, frozen

from vdesign.games import d100_notation, odds
from vdesign.games.borrowing import Physical
from vdesign.games.d100_notation import (
    CLASSES,
    SPECIAL,
    DamageCode,
    Quality,
    RateOfFire,
    Roll,
    Throw,
)
from vdesign.games.evaluator import (
    ALWAYS,
    Evaluator,
    Figures,
    Inconsistency,
    Values,
    When,
    counted,
    one_of,
    stated,
)
from vdesign.games.notation import FARTHEST, MOST_SHOTS, plain
from vdesign.games.odds import round_half_up

POINT_BLANK = 3  # metres
POINT_BLANK_BONUS = 30
UNTRAINED = -20
SAMPLE_ARMOUR = (2, 4, 6, 8, 10)
SAMPLE_SB = (2, 3, 4, 5, 6)

MELEE_CRAFTSMANSHIP = {"poor": -10, "common": 0, "good": 5, "best": 10}
BEST_MELEE_DAMAGE = 1

# Each ranged class's uses, with a trained user's modifier.
TO_HIT = {
    "thrown": {"thrown": 0},
    "pistol": {"one hand": 0, "close combat": 0},
    "basic": {"two hands": 0, "one hand": -20},
    "heavy": {"braced": 0, "unbraced": -30},
}

# Craftsmanship, then lack of training, each move a weapon a step along this ladder (D3).
RELIABILITY = ("jams on any miss", "unreliable", "normal", "reliable")
NEVER_JAMS = "never jams"

# In degrees. The document names the sandbag beside the sill, and gives it no figure.
TRAVERSE = {
    "ground": 45,
    "sill": 45,
    "rubble": 45,
    "sandbag": 45,
    "bipod": 90,
    "tripod": 180,
    "pintle": 360,
    "shoulder": None,
}
ESTIMATED_BRACING = "sandbag"

REMINDERS = {
    "improvised": "Not for close combat; if used there, it counts as an improvised weapon.",
    "pistol-close-combat": "Fired one-handed. Usable in close combat, where range and targeting "
    "gear give neither bonus nor penalty.",
    "pistol-scatter": "In close combat it counts as point blank, without the +30.",
    "heavy": "Always two hands. Unbraced: −30, and no semi-auto or full auto.",
    "bracing": "Bracing takes a Half Action; moving loses it; turning within the traverse does "
    "not.",
    "choose-mode": "Choose the mode before attacking.",
    "pen": "Pen reduces armour and cover, never fields.",
    "flame-untrained": "If the user is untrained, targets get +30 on the Agility Test to avoid "
    "the hit.",
    "best-ranged": "A jam or overheat result is just a miss.",
    "own-craftsmanship": "A weapon's own description may add craftsmanship rules.",
}


STATS = {
    "class": "",
    "range": "R, in metres; for an SB range, its factor times `sb`",
    "range_per_sb": "the factor of an SB range",
    "range_bands": "point blank below 3 m, short below R/2, medium to 2R, long to 3R, and "
    "extreme to 4R",
    "range_bands_by_sb": "the bands for SB 2 to 6, when the range needs an unknown `sb`",
    "rof": "",
    "fire_modes": "attacks = clip / rounds, rounded down; a heavy weapon's bursts need bracing",
    "damage": "the roll",
    "damage_types": "E Energy, X Explosive, R Rending, I Impact; they matter only for Criticals",
    "pen": "",
    "clip": "",
    "reload": "in Full Actions",
    "special": "only Reliable, Unreliable, Flame, Scatter and Blast affect the card",
    "cost": "in Thrones",
    "availability": "",
    "craftsmanship": "",
    "traverse": "in degrees, of the `bracing` given",
    "to_hit": "by class and use, with craftsmanship in melee only; 20 less if untrained",
    "reliability": "the qualities, then craftsmanship, then lack of training; opposites cancel",
    "armour_left": "Armour Points - Pen, at least 0",
    "damage_rolls": "the roll, + SB in melee or thrown (not explosives), + 1 in melee if best; "
    "it beats armour if it is above the armour left",
}

_HEAVIEST_BASIC = 12  # kg, for a borrowed class
_LONGEST_SEMI, _LONGEST_FULL = 3, 10  # rounds, for a borrowed RoF


def _is(values: Values, *classes: str) -> bool:
    """A class that is omitted is either an error, or a gun's that the design will give."""
    return any(each in classes for each in values.get("class") or ("basic",))


_GUN = When("a pistol, basic or heavy weapon", lambda values: not _is(values, "melee", "thrown"))
_THROWN = When("a thrown weapon", lambda values: _is(values, "thrown"))
_RANGED = When("a ranged weapon", lambda values: values.get("class") != ("melee",))
_FITTING_RANGE = When(
    "any weapon in metres, but by SB only for a thrown one",
    lambda values: _is(values, "thrown") or not isinstance(values.get("range"), Throw),
    by_value=True,
)


def _one_throw(weapon: D100Weapon) -> RateOfFire | None:
    return RateOfFire(1, 0, 0) if "thrown" in weapon.class_ else None


def _is_like_a_grenade(weapon: D100Weapon) -> bool:
    return "X" in weapon.types or weapon.has("blast")  # D5


@frozen(kw_only=True)
class D100Weapon(Evaluator):
    ABOUT = "Dark Heresy, 1st edition"
    SELECTOR, STATS, REMINDERS = "class", STATS, REMINDERS
    LEFT_OUT = (
        "the to-hit roll, modifiers for other bands and for fire modes, extra hits from "
        "bursts, jam numbers, what the qualities do, Criticals, Toughness, the improvised weapon's "
        "profile, the availability scale, and prices by craftsmanship"
    )
    LENDERS = ("gun", "beam", "thrower", "projector", "launcher")

    class_: tuple[str, ...] = stated(
        "how the weapon is used",
        (*CLASSES, "melee or thrown"),
        d100_notation.read_class,
        closed=True,
        required=ALWAYS,
    )
    range: Fraction | Throw | None = stated(
        "in metres, or for a thrown weapon a multiple of the thrower's Strength Bonus",
        ("100 m", "SBx3"),
        d100_notation.read_range,
        only=_FITTING_RANGE,
        required=_GUN,
    )
    rof: RateOfFire | None = stated(
        "single/semi/full: S, then the rounds that each burst fires",
        ("S/3/–", "–/–/10"),
        d100_notation.read_rof,
        ("rate of fire",),
        default=Factory(_one_throw, takes_self=True),
        usually="S/–/– if thrown",
        only=_RANGED,
        required=_GUN,
    )
    damage: DamageCode = stated(
        "dice or a number, then its type (E, X, R or I); a dash if it does none",
        ("1d10+3 E", "2d10 I or E", "Special"),
        d100_notation.read_damage,
        ("dam", "dmg"),
        required=ALWAYS,
        dash=DamageCode(None),
        marks=DamageCode(SPECIAL),
    )
    damage_type: tuple[str, ...] | None = stated(
        "where a table gives it a column of its own",
        ("Energy", "I or E"),
        d100_notation.read_types,
        ("type",),
    )
    pen: int | Roll | str = stated(
        "the Armour Points that it ignores",
        ("3", "1d10", "Special"),
        d100_notation.read_pen,
        ("penetration",),
        default=0,
        marks=SPECIAL,
    )
    clip: int | None = stated(
        "the rounds that it holds", ("60", "–"), d100_notation.read_clip, only=_RANGED
    )
    reload: Fraction | str | None = stated(
        "how long it takes to reload",
        ("Half", "Full", "2Full", "3 Full Actions", "Special"),
        d100_notation.read_reload,
        ("rld", "reload time"),
        only=_RANGED,
    )
    special: tuple[Quality, ...] = stated(
        "its qualities",
        ("Reliable, Blast (4)",),
        d100_notation.read_qualities,
        ("qualities",),
        default=(),
    )
    cost: Fraction | None = stated("in Thrones", ("75", "5,000 Thrones"), d100_notation.read_cost)
    availability: str | None = stated("how hard it is to find", ("Very Rare",), str, ("avail",))
    craftsmanship: str = one_of(
        "how well it is made; the other inputs describe the common version",
        tuple(MELEE_CRAFTSMANSHIP),
        default="common",
    )
    bracing: str | None = one_of("what it comes with or rests on", tuple(TRAVERSE), only=_GUN)
    explosive: bool = stated(
        "whether it is an explosive, to which a thrower adds no SB",
        ("true", "false"),
        d100_notation.read_flag,
        default=Factory(_is_like_a_grenade, takes_self=True),
        closed=True,
        usually="true with damage type X or Blast",
        only=_THROWN,
    )
    sb: int | None = counted("the wielder's Strength Bonus", 3, 1, 30, synonyms=("strength bonus",))

    @property
    def types(self) -> tuple[str, ...]:
        return self.damage.types or self.damage_type or ()

    @property
    def ranged(self) -> bool:
        return self.class_ != ("melee",)

    @property
    def heavy(self) -> bool:
        return "heavy" in self.class_

    def has(self, quality: str) -> bool:
        return any(each.name.lower() == quality for each in self.special)

    @staticmethod
    def borrow(facts: Physical, given: Values) -> dict[str, object]:
        if given.get("class") == ("melee",):
            return {"weight": facts.kg}
        return {
            "weight": facts.kg,
            "class": (_class(facts),),
            "range": facts.reach and _range(facts.reach),
            "clip": facts.shots,
            "rof": _rof(facts, held=given.get("clip", facts.shots) or MOST_SHOTS),
        }

    def errors(self) -> Iterator[Inconsistency]:
        if self.damage_type and set(self.damage_type) != set(self.types):
            message = (
                f"`damage_type` is not the type that `damage` gives, {' or '.join(self.types)}"
            )
            yield Inconsistency("bad-value", "damage_type", message, "leave out one of them")
        if self.rof and self.clip and max(self.rof) > self.clip:
            message = f"`rof` fires {max(self.rof)} rounds, but `clip` holds only {self.clip}"
            yield Inconsistency(
                "rof-above-clip", "rof", message, "lower the burst, or raise the clip"
            )

    def warnings(self) -> Iterator[Inconsistency]:
        if isinstance(self.damage.roll, Roll) and not self.types:
            hint = f"add E, X, R or I, as in `{self.damage.roll} I`"
            yield Inconsistency("no-damage-type", "damage", "`damage` has no type", hint)
        if self.ranged and self.range is None:
            message = "this thrown weapon has no `range`, so it has no range bands"
            yield Inconsistency("no-range", "range", message, "write it like `5 m` or `SBx3`")
        if self.rof and 0 < self.rof.full <= self.rof.semi:
            message = "`rof` fires no more rounds on full auto than on semi-auto"
            yield Inconsistency(
                "full-not-above-semi", "rof", message, "the order is single/semi/full"
            )
        if self.ranged and self.has("reliable") and self.has("unreliable"):
            message = "`special` lists Reliable and Unreliable, so the weapon has neither"
            yield Inconsistency("reliable-and-unreliable", "special", message)

    def reminders(self) -> Mapping[str, object]:
        pistol = "pistol" in self.class_
        return {
            "improvised": self.class_ == ("thrown",),
            "pistol-close-combat": pistol,
            "pistol-scatter": pistol and self.has("scatter"),
            "heavy": self.heavy,
            "bracing": self.heavy or self.bracing,
            "choose-mode": sum(map(bool, self.rof or ())) > 1,
            "pen": self.pen != 0,
            "flame-untrained": self.has("flame"),
            "best-ranged": self.ranged and self.craftsmanship == "best",
            "own-craftsmanship": self.craftsmanship != "common",
        }

    def figures(self) -> Figures:
        roll = self.damage.roll
        return {
            **self._ranges(),
            "fire_modes": self._fire_modes(),
            "damage": str(roll) if roll else None,
            "damage_types": list(self.types),
            "special": [str(quality).lower() for quality in self.special],
            "traverse": TRAVERSE[self.bracing] if self.bracing else None,
            "to_hit": self._to_hit(),
            "reliability": self._reliability() if self.ranged else None,
            "armour_left": self._armour_left(),
            "damage_rolls": self._damage_rolls(roll) if isinstance(roll, Roll) else None,
        }

    def _ranges(self) -> Figures:
        if isinstance(self.range, Throw):
            factor, metres = self.range.factor, self.range.factor * self.sb if self.sb else None
        else:
            factor, metres = None, self.range
        by_sb = None
        if factor and not metres:
            by_sb = {str(sb): _range_bands(factor * sb) for sb in SAMPLE_SB}
        return {
            "range": plain(metres) if metres else None,
            "range_per_sb": plain(factor) if factor else None,
            "range_bands": _range_bands(metres) if metres and self.ranged else None,
            "range_bands_by_sb": by_sb,
        }

    def _fire_modes(self) -> list[Figures]:
        return [
            {
                "mode": mode,
                "rounds": rounds,
                "attacks": self.clip and self.clip // rounds,
                "left": self.clip and self.clip % rounds,
                "needs_bracing": self.heavy and mode != "single",
            }
            for mode, rounds in (self.rof._asdict() if self.rof else {}).items()
            if rounds
        ]

    def _to_hit(self) -> Figures:
        trained = {}
        if "melee" in self.class_:
            trained["melee"] = MELEE_CRAFTSMANSHIP[self.craftsmanship]
        if self.rof:
            trained |= TO_HIT[self.class_[-1]]
            if not self.rof.single:
                trained.pop("unbraced", None)  # D8
        return {
            use: {"trained": bonus, "untrained": bonus + UNTRAINED}
            for use, bonus in trained.items()
        }

    def _reliability(self) -> Figures:
        if self.craftsmanship == "best":
            return {"trained": NEVER_JAMS, "untrained": NEVER_JAMS}
        ladder = RELIABILITY
        step = ladder.index("normal") + self.has("reliable") - self.has("unreliable")
        step += (self.craftsmanship == "good") - (self.craftsmanship == "poor")
        trained = min(step, len(ladder) - 1)
        # Only poor craftsmanship makes Unreliable worse (D3).
        untrained = trained - (trained > ladder.index("unreliable"))
        return {"trained": ladder[trained], "untrained": ladder[untrained]}

    def _armour_left(self) -> dict[str, int] | None:
        if not isinstance(self.pen, int):
            return None
        return {str(points): max(0, points - self.pen) for points in SAMPLE_ARMOUR}

    def _damage_rolls(self, roll: Roll) -> Figures:
        rolls = {}
        if "melee" in self.class_:
            bonus = BEST_MELEE_DAMAGE * (self.craftsmanship == "best")
            rolls["melee"] = self._damage_roll(roll._replace(adds=roll.adds + bonus), with_sb=True)
        if "thrown" in self.class_:
            rolls["thrown"] = self._damage_roll(roll, with_sb=not self.explosive)
        return rolls or {"fired": self._damage_roll(roll, with_sb=False)}

    def _damage_roll(self, roll: Roll, with_sb: bool) -> Figures:
        dice, sides, adds = roll
        adds += (self.sb or 0) * with_sb
        plus_sb, beats_armour = with_sb and self.sb is None, None
        if not plus_sb and (armour_left := self._armour_left()):
            beats_armour = {
                points: odds.total_above(dice, sides, left - adds)
                for points, left in armour_left.items()
            }
        return {
            "min": dice + adds,
            "max": dice * sides + adds,
            "mean": plain(Fraction(dice * (sides + 1) + 2 * adds, 2)),
            "plus_sb": plus_sb,
            "beats_armour": beats_armour,
        }


def _range_bands(metres: Fraction) -> dict[str, list[float]]:
    """Each band starts where the last ended. Point blank may swallow short."""
    ends = {
        "point blank": POINT_BLANK,
        "short": plain(metres / 2),
        "medium": plain(metres * 2),
        "long": plain(metres * 3),
        "extreme": plain(metres * 4),
    }
    bands: dict[str, list[float]] = {}
    start: float = 0
    for name, end in ends.items():
        if end > start:
            bands[name], start = [start, end], end
    return bands


def _class(facts: Physical) -> str:
    if (
        facts.grip in ("tripod", None)
        or facts.kind == "launcher"
        or facts.recoilless
        or (facts.kg or 0) > _HEAVIEST_BASIC
    ):
        return "heavy"
    return "pistol" if facts.grip == "pistol" else "basic"


def _range(reach: Fraction) -> Fraction:
    """Extreme range ends at the design's reach."""
    metres = reach / 4
    step = 5 if metres >= 10 else 1
    return Fraction(min(max(2, round_half_up(metres / step) * step), FARTHEST))


def _rof(facts: Physical, held: int) -> RateOfFire:
    semi = min(_LONGEST_SEMI, held) if facts.semi and held > 1 else 0
    full = min(floor(facts.rate), _LONGEST_FULL, held) if facts.auto else 0
    if full <= max(semi, 1):
        full = 0
    return RateOfFire(int(facts.selective or not full), semi, full)
