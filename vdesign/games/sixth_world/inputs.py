"""The inputs of a sixth-world profile. The document has no stat line; these are what it uses."""

from __future__ import annotations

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
from vdesign.games.notation import METRES, Misread, Rating
from vdesign.games.sixth_world.tables import MODES, RANGE_BANDS, WIDEST_BLAST


def _damage(text: str) -> tuple[Rating, ...]:
    values = notation.ratings(text, 0, 99)
    if any(value.letter not in ("", "P", "S") for value in values):
        raise Misread("its letter is P or S")
    return values


def _modes(text: str) -> tuple[str, ...]:
    """Every ranged weapon has SS, listed or not."""
    return notation.modes(f"SS/{text}", MODES)


def _max_range(text: str) -> int | None:
    if text.isalpha():
        return RANGE_BANDS[notation.choice(text, RANGE_BANDS)][1]
    return notation.count(text, 1, notation.FARTHEST, METRES)


def _is_direct(values: Values) -> bool:
    return values.get("attack") in ("direct", None)


FIELDS = (
    choice_field("attack", "how it hits", ("direct", "spray", "blast"), default="direct"),
    Field(
        "damage",
        "the Damage Value; a blast has three, for ground zero, close and near",
        ("4P", "6S(e)", "16P/12P/8P"),
        _damage,
        ("dv", "damage value"),
        required=ALWAYS,
    ),
    Field(
        "modes",
        "any of SS, SA, BF and FA; SS is always added",
        ("SS", "SA/BF/FA"),
        _modes,
        ("mode",),
        default="SS",
        only=When(
            "a direct attack, unless it is SS alone",
            lambda values: _is_direct(values) or values.get("modes") == ("SS",),
            by_value=True,
        ),
    ),
    SHOTS,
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
    count_field("pool", "the shooter's attack dice", 11, 1, 50, synonyms=("dice pool",)),
    WEIGHT,
    NOTES,
    DESIGN,
)


def borrow(facts: Physical, stated: Values) -> dict[str, object]:
    offered = shadowrun_inputs(facts, stated)
    modes = tuple(mode for mode in offered["modes"] if mode in MODES)
    return offered | {"modes": modes if _is_direct(stated) else None}
