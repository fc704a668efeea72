"""The values in the games' weapon tables, and how each is read, by profiles.lark."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from lark import Tree, UnexpectedInput

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import closest, key
from vdesign.base.source import Span
from vdesign.syntax.parsers import parser
from vdesign.syntax.values import parse_amount

METRES = ("m", "metre", "metres", "meter", "meters")
KILOGRAMS = ("kg",)
FARTHEST = MOST_SHOTS = 100_000

_STARTS = ("classes", "modes", "rof", "damage", "qualities", "ratings")
_TIMES = re.compile(r"(?<=sb)\s*\*(?=\s*[0-9])", re.IGNORECASE)
_PLAIN = str.maketrans("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-" * 7, "†‡*@")
_OR = re.compile(r"(?<![a-z])or(?![a-z])(?![^(]*\))", re.IGNORECASE)
_NOTHING = ("n/a", "none")


class Misread(Exception):
    """A value is not one that its input takes. `Field.read` words the message."""

    def __init__(self, reason: str = "", meant: str | None = None) -> None:
        super().__init__(reason)
        self.reason, self.meant = reason, meant


class Rating(NamedTuple):
    """A number, with a letter and a tag that are only printed: `6S(e)`, `30(c)`."""

    value: int
    letter: str = ""
    tag: str = ""
    largest: int = 0  # of the other loads, which the tag names

    def __str__(self) -> str:
        return f"{self.value}{self.letter}{self.tag}"


class FireMode(str):
    """A mode's name, with a tag that is only printed: `BF(short)`."""

    printed: str

    def __new__(cls, name: str, tag: str = "") -> FireMode:
        mode = super().__new__(cls, name)
        mode.printed = name + tag
        return mode


def tidy(text: str) -> str:
    """Text with plain dashes and single spaces, and without footnote marks or a trailing comma."""
    return " ".join(_TIMES.sub("×", text).translate(_PLAIN).split()).removesuffix(",").rstrip()


def is_dash(text: str) -> bool:
    return not text.strip("- ") or text.lower() in _NOTHING


def parse(text: str, start: str, *, keep_case: bool = False) -> list[Any]:
    """The parts of a tidy value. A part is a token, None if it is absent, or a list of parts."""
    notations = parser(*(f"profile_{each}" for each in _STARTS))
    try:
        return _parts(notations.parse(text if keep_case else text.lower(), f"profile_{start}"))
    except UnexpectedInput:
        raise Misread from None


def _parts(tree: Tree[Any]) -> list[Any]:
    return [_parts(child) if isinstance(child, Tree) else child for child in tree.children]


def number(text: str, units: Collection[str] = ()) -> Fraction:
    """A number, read as in any design. It is bare, or has one of some spellings of its unit."""
    try:
        amount = parse_amount(Span.of(text), "a number")
    except DiagnosticError as error:
        raise Misread(error.diagnostics[0].message) from None
    if amount.unit and key(amount.unit) not in map(key, units):
        raise Misread(f"its unit is {next(iter(units))}" if units else "it takes no unit")
    return Fraction(repr(amount.number))


def within(value: Fraction, least: int, most: float, what: str = "it") -> Fraction:
    if not least <= value <= most:
        raise Misread(f"{what} must be from {least:,} to {most:,.0f}")
    return value


def whole(value: Fraction, least: int, most: int, what: str = "it") -> int:
    if value.denominator != 1:
        raise Misread(f"{what} must be a whole number")
    return int(within(value, least, most, what))


def count(text: str, least: int, most: int, units: Collection[str] = ()) -> int:
    return whole(number(text, units), least, most)


def quantity(text: str, units: Collection[str]) -> Fraction:
    if (value := number(text, units)) < 0:
        raise Misread("it must not be negative")
    return value


def choice(text: str, names: Collection[str]) -> str:
    wanted = key(text)
    for name in names:
        if key(name) == wanted:
            return name
    raise Misread(meant=closest(text, names))


def modes(text: str, known: Collection[str]) -> tuple[FireMode, ...]:
    """The fire modes listed, in the game's own order."""
    listed = {choice(word, known): str(tag or "") for word, tag in parse(text, "modes")}
    return tuple(FireMode(mode, listed[mode]) for mode in known if mode in listed)


def ratings(text: str, least: int, most: int) -> tuple[Rating, ...]:
    return tuple(
        Rating(count(numeral, least, most), (letter or "").upper(), str(tag or ""))
        for numeral, letter, tag in parse(text, "ratings")
    )


def shots(text: str) -> Rating:
    """The first load of `50(c) or 100(belt)`, with the others in its tag."""
    first, *others = ratings(_OR.sub("/", text), 1, MOST_SHOTS)
    if any(each.letter for each in (first, *others)):
        raise Misread
    joint = "/" if "/" in text else " or "
    largest = max((each.value for each in others), default=0)
    return first._replace(tag=joint.join([first.tag, *map(str, others)]), largest=largest)


def weight(text: str) -> Fraction | None:
    return None if text.lower() == "varies" else quantity(text, KILOGRAMS)


def slashed(values: Iterable[object]) -> str:
    return "/".join(map(str, values))


def plain(value: Fraction) -> float:
    """A figure as JSON gives it."""
    return value.numerator if value.denominator == 1 else float(value)
