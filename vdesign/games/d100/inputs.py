"""The inputs of a d100 profile: the columns of the game's tables, and four about its wielder."""

from __future__ import annotations

from attrs import evolve

from vdesign.games.d100 import notations
from vdesign.games.d100.notations import CLASSES, SPECIAL, Damage, Throw
from vdesign.games.d100.tables import MELEE_CRAFTSMANSHIP, TRAVERSE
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
        ("dam",),
        required=ALWAYS,
        dash=Damage(None),
        marks=Damage(SPECIAL),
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
        ("Half", "Full", "2Full", "Special"),
        notations.read_reload,
        ("rld",),
        only=_RANGED,
    ),
    Field("special", "its qualities", ("Reliable, Blast (4)",), notations.read_qualities),
    Field("cost", "in Thrones", ("75", "5,000 Thrones"), notations.read_cost),
    Field("availability", "how hard it is to find", ("Very Rare",), str),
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
