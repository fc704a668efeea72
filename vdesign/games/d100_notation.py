"""The values of a d100 weapon table, and how each is read and printed."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any, NamedTuple

from attrs import field, frozen

from vdesign.games import notation
from vdesign.games.notation import METRES, Misread, number, parse, plain, whole

CLASSES = ("melee", "thrown", "pistol", "basic", "heavy")
DAMAGE_TYPES = {"E": "Energy", "X": "Explosive", "R": "Rending", "I": "Impact"}
SPECIAL = "special"
THRONES = ("thrones", "throne", "gelt", "throne gelt")
HALF_ACTION = Fraction(1, 2)

_TYPE_LETTERS = {
    spelling.lower(): letter for letter, name in DAMAGE_TYPES.items() for spelling in (letter, name)
}
_SPECIAL = re.compile(r"special|varies|by .+", re.IGNORECASE)
# A card adds the distance for the wielder's SB: `SB×3 m (9 m)`.
_THROW = re.compile(r"sb ?[x×] ?([^(]+?)(?: ?\(.*\))?", re.IGNORECASE)
_RELOAD = re.compile(r"^(?:an? )?([\d/½]*) ?(.*?)(?:[ -]?(action|round)s?)?$")
_DICE = re.compile(r"d ?[0-9]", re.IGNORECASE)


class Throw(NamedTuple):
    """A range of so many metres for each point of the thrower's Strength Bonus."""

    factor: Fraction

    def __str__(self) -> str:
        return f"SB×{plain(self.factor)} m"


class RateOfFire(NamedTuple):
    """The rounds that each mode fires, or 0 if the weapon lacks it."""

    single: int
    semi: int
    full: int

    def text(self, dash: str) -> str:
        return f"{'S' if self.single else dash}/{self.semi or dash}/{self.full or dash}"

    def __str__(self) -> str:
        return self.text("-")


class Roll(NamedTuple):
    """A bare number has no dice."""

    dice: int
    sides: int
    adds: int

    def __str__(self) -> str:
        if not self.dice:
            return str(self.adds)
        return f"{self.dice}d{self.sides}{self.adds:+}".removesuffix("+0")


class DamageCode(NamedTuple):
    roll: Roll | str | None  # SPECIAL, or None if the weapon does no damage
    types: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.roll or '-'} {' or '.join(self.types)}".rstrip()


@frozen
class Quality:
    name: str = field(eq=str.lower)
    argument: str = field(eq=str.lower)  # with its brackets

    def __str__(self) -> str:
        return f"{self.name} {self.argument}".rstrip()


def read_class(text: str) -> tuple[str, ...]:
    classes = tuple(sorted(notation.choice(word, CLASSES) for word in parse(text, "classes")))
    if len(classes) > 1 and classes != ("melee", "thrown"):
        raise Misread("only melee and thrown go together")
    return classes


def read_range(text: str) -> Fraction | Throw:
    if throw := _THROW.fullmatch(text):
        return Throw(notation.within(number(throw[1], METRES), 2, 100, "the factor"))
    return notation.within(number(text, METRES), 2, notation.FARTHEST)


def read_rof(text: str) -> RateOfFire | None:
    entries = ["" if notation.is_dash(entry or "") else entry for entry in parse(text, "rof")]
    if "-" in text and not any(entries):
        return None
    single, *bursts = (entry or "0" for entry in entries)
    if single not in ("s", "1", "0") or "s" in bursts:
        raise Misread("the first entry is `S` or a dash, and the others count rounds")
    semi, full = (whole(number(entry), 0, 1000, "the rounds") for entry in bursts)
    if not any(rof := RateOfFire(int(single != "0"), semi, full)):
        raise Misread("it needs at least one mode")
    return rof


def read_damage(text: str) -> DamageCode:
    if _SPECIAL.fullmatch(text):
        return DamageCode(SPECIAL)
    if len(_DICE.findall(text)) > 1 or ":" in text:
        raise Misread("it takes one roll, so make one profile for each setting")
    if "sb" in text.lower():
        raise Misread("the card adds SB for you")
    roll, *types = parse(text, "damage")
    if not all(word in _TYPE_LETTERS for word in types):
        raise Misread("the types are E, X, R and I")
    return DamageCode(_roll(roll), tuple(dict.fromkeys(_TYPE_LETTERS[word] for word in types)))


def read_pen(text: str) -> int | Roll | str:
    if _SPECIAL.fullmatch(text):
        return SPECIAL
    written, *types = parse(text, "damage")
    if types:
        raise Misread
    roll = _roll(written)
    return roll if roll.dice else roll.adds


def _roll(written: str | list[Any]) -> Roll:
    if isinstance(written, str):
        return Roll(0, 0, whole(number(written), 0, 100))
    dice, sides, sign, adds = written
    return Roll(
        whole(number(dice or "1"), 1, 20, "the number of dice"),
        whole(number(sides), 2, 100, "the sides of a die"),
        whole(number(f"{sign or ''}{adds or 0}"), -100, 100, "the adds"),
    )


def read_clip(text: str) -> int | None:
    return notation.count(text, 0, notation.MOST_SHOTS) or None


def read_reload(text: str) -> Fraction | str:
    """Full Actions."""
    if _SPECIAL.fullmatch(text):
        return SPECIAL
    count, length, unit = _RELOAD.findall(text.lower())[0]
    if count and (length == "full" or (unit and not length)):
        actions = number(count.replace("½", "1/2"))
        return actions if actions == HALF_ACTION else Fraction(whole(actions, 1, 100, "the count"))
    if count in ("½", "1/2") and not length:
        return HALF_ACTION
    if count not in ("", "1"):
        raise Misread
    return HALF_ACTION if notation.choice(length, ("Half", "Full")) == "Half" else Fraction(1)


def read_types(text: str) -> tuple[str, ...]:
    return read_damage(f"0 {text}").types


def read_qualities(text: str) -> tuple[Quality, ...]:
    return tuple(
        Quality(name.strip(' "“”'), f"({argument[1:-1].strip()})" if argument else "")
        for name, argument in parse(text, "qualities", keep_case=True)
        if argument or not notation.is_dash(name)
    )


def read_cost(text: str) -> Fraction:
    return notation.quantity(text, THRONES)


def read_flag(text: str) -> bool:
    return notation.choice(text, ("true", "false", "yes", "no")) in ("true", "yes")
