"""House rules for Shadowrun 6: the inputs of a profile, and what a GURPS design fills in.

docs/sixth-world.md gives the source and the rulings, such as S1.
"""

from __future__ import annotations

import re
from fractions import Fraction
from functools import partial

from vdesign.games import notation
from vdesign.games.borrowing import Physical, shadowrun_inputs
from vdesign.games.fields import (
    ALWAYS,
    DESIGN,
    NOTES,
    SHOTS,
    WEIGHT,
    Field,
    Values,
    When,
    choice_field,
    count_field,
)
from vdesign.games.game import Game
from vdesign.games.notation import METRES, Misread, Rating
from vdesign.games.sixth_world.card import card
from vdesign.games.sixth_world.weapon import (
    MODES,
    RANGE_BANDS,
    REMINDERS,
    STATS,
    WIDEST_BLAST,
    AttackRatings,
    SixthWorldWeapon,
)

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


FIELDS = (
    choice_field("attack", "how it hits", ("direct", "spray", "blast"), default="direct"),
    Field(
        "damage",
        "the Damage Value; a blast has three, for ground zero, close and near",
        ("4P", "6S(e)", "16P/12P/8P", "1P + special", "As missile"),
        _damage,
        ("dv", "damage value"),
        required=ALWAYS,
    ),
    Field(
        "modes",
        "any of SS, SA, BF and FA; SS is always added",
        ("SS", "SA/BF/FA"),
        _modes,
        ("mode", "firing modes", "fire modes"),
        default="SS",
        only=When(
            "a direct attack, unless it is SS alone",
            lambda values: _is_direct(values) or values.get("modes") == ("SS",),
            by_value=True,
        ),
    ),
    SHOTS,
    Field(
        "attack_ratings",
        "for each band from close to extreme; one with a dash is out of reach",
        ("10/6/–/–/–",),
        _attack_ratings,
        ("attack rating", "ar"),
    ),
    Field(
        "max_range",
        "in whole metres, or the name of the last band that it reaches",
        ("250 m", "far"),
        _max_range,
        default="extreme",
    ),
    Field(
        "blast_radius",
        f"in whole metres, up to {WIDEST_BLAST}",
        ("20 m",),
        partial(notation.count, least=1, most=WIDEST_BLAST, units=METRES),
        default=f"{WIDEST_BLAST} m",
        only=When("a blast attack", lambda values: values.get("attack") == "blast"),
    ),
    count_field(
        "pool", "the shooter's attack dice", 11, 1, 50, ("dice", "die"), synonyms=("dice pool",)
    ),
    Field("availability", "how hard it is to find", ("1", "5(I)"), str, ("avail",)),
    Field("cost", "in nuyen", ("340¥", "2,100"), _cost, ("price",)),
    WEIGHT,
    NOTES,
    DESIGN,
)


def borrow(facts: Physical, stated: Values) -> dict[str, object]:
    offered = shadowrun_inputs(facts, stated)
    modes = tuple(mode for mode in offered["modes"] if mode in MODES)
    if stated.get("attack_ratings"):
        del offered["max_range"]
    return offered | {"modes": modes if _is_direct(stated) else None}


GAME = Game(
    "sixth-world",
    "House rules for Shadowrun, 6th edition",
    fields=FIELDS,
    stats=STATS,
    reminders=REMINDERS,
    selector="attack",
    evaluator=SixthWorldWeapon,
    borrow=borrow,
    layout=card,
    left_out="the scatter table and diagram, the distance that a hit saves, what Attack Ratings, "
    "the Wild Die and Avoid Incoming do, how attack and defence rolls are compared, and the damage "
    "resistance roll",
)
