"""Dark Heresy, 1st edition: the inputs of a profile, and what a GURPS design fills in.

docs/d100.md gives the source and the rulings, such as D1.
"""

from __future__ import annotations

from fractions import Fraction
from math import floor

from attrs import evolve

from vdesign.games.borrowing import Physical
from vdesign.games.d100 import notations
from vdesign.games.d100.card import card
from vdesign.games.d100.notations import CLASSES, SPECIAL, DamageCode, RateOfFire, Throw
from vdesign.games.d100.weapon import MELEE_CRAFTSMANSHIP, REMINDERS, STATS, TRAVERSE, D100Weapon
from vdesign.games.fields import (
    ALWAYS,
    DESIGN,
    NOTES,
    WEIGHT,
    Field,
    Values,
    When,
    choice_field,
    count_field,
)
from vdesign.games.game import Game
from vdesign.games.notation import FARTHEST, MOST_SHOTS
from vdesign.games.odds import round_half_up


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

FIELDS = (
    Field(
        "class",
        "how the weapon is used",
        (*CLASSES, "melee or thrown"),
        notations.read_class,
        closed=True,
        required=ALWAYS,
    ),
    Field(
        "range",
        "in metres, or for a thrown weapon a multiple of the thrower's Strength Bonus",
        ("100 m", "SBx3"),
        notations.read_range,
        only=_FITTING_RANGE,
        required=_GUN,
    ),
    Field(
        "rof",
        "single/semi/full: S, then the rounds that each burst fires",
        ("S/3/–", "–/–/10"),
        notations.read_rof,
        ("rate of fire",),
        default="S/–/– if thrown",
        only=_RANGED,
        required=_GUN,
    ),
    Field(
        "damage",
        "dice or a number, then its type (E, X, R or I); a dash if it does none",
        ("1d10+3 E", "2d10 I or E", "Special"),
        notations.read_damage,
        ("dam", "dmg"),
        required=ALWAYS,
        dash=DamageCode(None),
        marks=DamageCode(SPECIAL),
    ),
    Field(
        "damage_type",
        "where a table gives it a column of its own",
        ("Energy", "I or E"),
        notations.read_types,
        ("type",),
    ),
    Field(
        "pen",
        "the Armour Points that it ignores",
        ("3", "1d10", "Special"),
        notations.read_pen,
        ("penetration",),
        default="0",
        marks=SPECIAL,
    ),
    Field("clip", "the rounds that it holds", ("60", "–"), notations.read_clip, only=_RANGED),
    Field(
        "reload",
        "how long it takes to reload",
        ("Half", "Full", "2Full", "3 Full Actions", "Special"),
        notations.read_reload,
        ("rld", "reload time"),
        only=_RANGED,
    ),
    Field(
        "special",
        "its qualities",
        ("Reliable, Blast (4)",),
        notations.read_qualities,
        ("qualities",),
    ),
    Field("cost", "in Thrones", ("75", "5,000 Thrones"), notations.read_cost),
    Field("availability", "how hard it is to find", ("Very Rare",), str, ("avail",)),
    choice_field(
        "craftsmanship",
        "how well it is made; the other inputs describe the common version",
        tuple(MELEE_CRAFTSMANSHIP),
        default="common",
    ),
    choice_field("bracing", "what it comes with or rests on", tuple(TRAVERSE), only=_GUN),
    Field(
        "explosive",
        "whether it is an explosive, to which a thrower adds no SB",
        ("true", "false"),
        notations.read_flag,
        closed=True,
        default="true with damage type X or Blast",
        only=_THROWN,
    ),
    count_field("sb", "the wielder's Strength Bonus", 3, 1, 30, synonyms=("strength bonus",)),
    WEIGHT,
    NOTES,
    evolve(DESIGN, kinds=("gun", "beam", "thrower", "projector", "launcher")),
)


_HEAVIEST_BASIC = 12  # kg
_LONGEST_SEMI, _LONGEST_FULL = 3, 10


def borrow(facts: Physical, stated: Values) -> dict[str, object]:
    if stated.get("class") == ("melee",):
        return {"weight": facts.kg}
    return {
        "weight": facts.kg,
        "class": (_class(facts),),
        "range": facts.reach and _range(facts.reach),
        "clip": facts.shots,
        "rof": _rof(facts, held=stated.get("clip", facts.shots) or MOST_SHOTS),
    }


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


GAME = Game(
    "d100",
    "Dark Heresy, 1st edition",
    fields=FIELDS,
    stats=STATS,
    reminders=REMINDERS,
    selector="class",
    evaluator=D100Weapon,
    borrow=borrow,
    layout=card,
    left_out="the to-hit roll, modifiers for other bands and for fire modes, extra hits from "
    "bursts, jam numbers, what the qualities do, Criticals, Toughness, the improvised weapon's "
    "profile, the availability scale, and prices by craftsmanship",
)
