"""Frank Trollman's alt.War: the inputs of a profile, and what a GURPS design fills in.

docs/altwar.md gives the source and the rulings, such as A1.
"""

from __future__ import annotations

import re
from fractions import Fraction
from functools import partial

from vdesign.base.names import key, listing
from vdesign.games import notation
from vdesign.games.altwar.card import card
from vdesign.games.altwar.weapon import (
    ATTACKS,
    BLASTS,
    DOT_IN_FULL,
    FLAME_MODES,
    MODES,
    REMINDERS,
    STATS,
    AltWarWeapon,
)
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
    count_field,
)
from vdesign.games.game import Game
from vdesign.games.notation import METRES, Misread, Rating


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


FIELDS = (
    Field(
        "attack",
        "which of the special rules it uses",
        ATTACKS,
        _attack,
        closed=True,
        required=ALWAYS,
    ),
    Field(
        "damage",
        "base damage, 1 to 40; a shaped charge has two, direct/blast",
        ("5", "4P", "9/4"),
        _damage,
        ("dv",),
        only=_all_but("dot"),
        required=_all_but("dot"),
    ),
    Field(
        "ap",
        "only printed; a shaped charge may have two",
        ("-2", "-6/0"),
        _ap,
        default="0",
        only=_all_but("dot"),
    ),
    Field(
        "modes",
        "any of SS, SA, BF, FA and HV; only printed",
        ("SS", "SA/BF/FA"),
        partial(notation.modes, known=MODES),
        ("mode",),
        default="FA for a flame",
        only=When(
            "any attack, but a flame has FA alone",
            lambda values: values.get("attack") != "flame" or values.get("modes") == FLAME_MODES,
            by_value=True,
        ),
    ),
    SHOTS,
    count_field("strength", "its Strength requirement", 3, 0, 50),
    Field(
        "max_range",
        "in whole metres; only printed",
        ("50 m",),
        partial(notation.count, least=1, most=notation.FARTHEST, units=METRES),
        only=_all_but("laser"),
    ),
    Field(
        "ranges",
        "where short, medium and long range end, in metres",
        ("50/350/800", "50, 350, 800"),
        _ranges,
        only=_only("laser"),
    ),
    count_field(
        "charges", "how many go off together", 3, 1, 1_000_000, default="1", only=_only(*BLASTS)
    ),
    count_field(
        "delay", "the delay number of its damage over time", 2, 0, 30, required=_only("dot")
    ),
    Field(
        "duration",
        "how long the damage over time lasts",
        ("until put out",),
        str,
        only=When("a profile with `delay`", lambda values: values.get("delay") is not None),
    ),
    count_field(
        "soak",
        "a sample target's soak dice, armor included",
        10,
        0,
        60,
        only=_only("electrical", *BLASTS),
    ),
    count_field(
        "willpower", "that target's Willpower", 3, 0, 20, default="0", only=_only("electrical")
    ),
    WEIGHT,
    NOTES,
    DESIGN,
)


def borrow(facts: Physical, stated: Values) -> dict[str, object]:
    offered, attack = shadowrun_inputs(facts, stated), stated.get("attack")
    if attack == "laser":
        del offered["max_range"]
    if attack in ("flame", "dot"):
        del offered["modes"]
    return offered


GAME = Game(
    "altwar",
    "alt.War, a rewrite of Shadowrun 4 combat: special weapons",
    fields=FIELDS,
    stats=STATS,
    reminders=REMINDERS,
    selector="attack",
    evaluator=AltWarWeapon,
    borrow=borrow,
    layout=card,
    left_out="sniper rifle ranges, the effects of fire modes, cover and visibility modifiers, what "
    "AP, Hardened and Normal damage do, the damage-to-boxes table and the wound track, and the "
    "delay numbers of real hazards",
)
