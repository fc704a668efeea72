"""The values of the rule language that are more than a number or a string.

Each is hashable, and `str` gives it as the book prints it. Wherever one is wanted a rule may give
words instead, such as `Spcl.` or `Jet`. The `read` methods are for what authors type.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from vdesign.base.figures import NOISE, exact, precise

FACES = 6
_MOST_COUNTED = 20  # dice whose rolls are counted one by one, where some total less than 0

_NUMBER = r"\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,12})?"
_ADDS = r" ?([-+−–]) ?(\d{1,12})(?![\dd])"
_DICE = rf"({_NUMBER})d6?(?![a-wyz\d])(?:{_ADDS})?(?: ?[×x*] ?({_NUMBER}))?"
_DIVISOR = rf"\((\.\d{{1,12}}|{_NUMBER})(?: or ({_NUMBER}))?\)"
_ATTACK = re.compile(rf"(?<![\w.]){_DICE}(?: ?{_DIVISOR})?", re.IGNORECASE)
_RATE = re.compile(r"(\d{1,12}:)?(?:(1NR)|(1/)?(\d{1,12}(?:\.\d+)?)(~)?(?:x(\d{1,12}))?(!)?)")


class Quantity(NamedTuple):
    """A figure within text."""

    text: str
    number: float
    unit: str = ""  # in the notation of `compiler.units`, such as `lbf*s`
    bare: bool = False  # whether the text leaves the unit out

    def __str__(self) -> str:
        return self.text


class Prose(NamedTuple):
    """Text that keeps the values that it was made from."""

    text: str
    parts: tuple[Words, ...]
    separator: str = ""

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of(cls, parts: tuple[Words, ...], separator: str = "") -> Prose:
        return cls(separator.join(map(str, parts)), parts, separator)


class Dice(NamedTuple):
    """`3d+1` or `6d×7`: the sum of the dice and the adds, times the multiplier."""

    number: float
    adds: float = 0
    multiplier: float = 1

    def __str__(self) -> str:
        return self.written()

    def written(self, edition: int = 3) -> str:
        if not self.number:
            return exact(self.adds)
        text = f"{exact(self.number)}d{'+' * (self.adds > 0)}{exact(self.adds) * bool(self.adds)}"
        if self.multiplier == 1:
            return text
        return text + (
            f"x{exact(self.multiplier)}" if edition == 4 else f"×{precise(self.multiplier)}"
        )

    @property
    def average(self) -> float:
        """A roll below zero counts as zero."""
        count, adds = self.number, self.adds
        mean = count * ((FACES + 1) / 2) + adds
        if count + adds >= 0 or count > _MOST_COUNTED:
            return max(0, mean) * self.multiplier
        totals = ways(round(count)).items()
        points = sum(max(0, total + adds) * number for total, number in totals)
        return float(points / FACES ** round(count) * self.multiplier)

    @property
    def most(self) -> float:
        return max(0, self.number * FACES + self.adds) * self.multiplier


@lru_cache(maxsize=256)
def ways(count: int) -> dict[int, int]:
    """In how many ways so many dice can give each total."""
    # The coefficients of (1 + x + ... + x⁵) ** count, by J. C. P. Miller's recurrence.
    found = [1]
    for k in range(1, (FACES - 1) * count + 1):
        terms = (((count + 1) * j - k) * found[k - j] for j in range(1, min(k + 1, FACES)))
        found.append(sum(terms) // k)
    return dict(enumerate(found, count))


class Divisor(NamedTuple):
    """An armor divisor: `(2)`, or `(0.5 or 2)` for a round that has another against thick armor."""

    usual: float
    other: float | None = None

    def __str__(self) -> str:
        return f"({' or '.join(precise(each) for each in self if each)})"

    @property
    def greatest(self) -> float:
        return max(self.usual, self.other or 0)

    @classmethod
    def read(cls, text: str) -> Divisor | None:
        found = re.fullmatch(_DIVISOR, text.strip())
        return cls._from(*found.groups()) if found else None

    @classmethod
    def _from(cls, usual: str | None, other: str | None) -> Divisor | None:
        value = _number(usual, 0)
        return cls(value, _number(other, 0) or None) if value else None


class Damage(NamedTuple):
    """`6d×11(2) + 21d+1 [6d]`, or in the 4th edition, which adds a type, `6dx5 cr ex [3d cut]`."""

    dice: Dice
    divisor: Divisor | None = None
    followup: Damage | None = None
    fragments: Damage | None = None
    type: str = ""
    text: str = ""  # an author's own wording, which is printed as it stands

    def __str__(self) -> str:
        return _damage_text(self)

    @classmethod
    def read(cls, text: str) -> Damage | None:
        """The first roll in some text, with any follow-up and fragments after it."""
        if text == "0":
            return cls(Dice(0))
        if not (found := _ATTACK.search(text)):
            return None
        count, sign, adds, multiplier, *divisors = found.groups()
        signed = _number(adds, 0) * (1 if sign == "+" else -1)
        blast, _, fragments = text[found.end() :].partition("[")
        followup = _ATTACK.search(blast) if blast.lstrip().startswith("+") else None
        scattered = _ATTACK.search(fragments)
        damage = cls(
            Dice(_number(count, 0), signed, _number(multiplier, 1)),
            Divisor._from(*divisors),
            cls.read(followup[0]) if followup else None,
            cls.read(scattered[0]) if scattered else None,
        )
        return damage if str(damage) == text else damage._replace(text=text)


@lru_cache(maxsize=4096)
def _damage_text(damage: Damage) -> str:
    dice, divisor, followup, fragments, type_, text = damage
    roll = dice.written(4 if type_ else 3)
    return text or attack_text(roll, divisor, followup, fragments, type_)


def attack_text(
    roll: Words,
    divisor: Words | None,
    followup: Words | None,
    fragments: Words | None,
    type_: Words | None,
) -> str:
    extras = type_, followup and f"+ {followup}", fragments and f"[{fragments}]"
    return " ".join([f"{roll}{divisor or ''}", *(str(each) for each in extras if each)])


class Rate(NamedTuple):
    """A rate of fire: `8`, `3~`, `1/6`, `2:20` or `1NR`, and in the 4th edition `3x9` or `20!`."""

    per_second: float  # from each barrel
    separate: bool = False  # single shots, as against a burst
    barrels: float = 1  # that are loaded one by one
    reloads: bool = True
    projectiles: float = 1
    full_auto: bool = False

    def __str__(self) -> str:
        return _rate_text(self)

    @classmethod
    def read(cls, text: str) -> Rate | None:
        if not (found := _RATE.fullmatch(text)):
            return None
        barrels, spent, slow, number, separate, projectiles, full_auto = found.groups()
        if not (value := _number(number, 1)):
            return None
        return cls(
            1 / value if slow or barrels else value,
            bool(separate),
            _number(barrels and barrels[:-1], 1),
            not spent,
            _number(projectiles, 1),
            bool(full_auto),
        )


@lru_cache(maxsize=1024)
def _rate_text(rate: Rate) -> str:
    per_second, separate, barrels, reloads, projectiles, full_auto = rate
    lead = f"{exact(barrels)}:" * (barrels != 1)
    if not reloads:
        return f"{lead}1NR"
    if lead:
        return lead + exact(1 / per_second)
    if per_second < 1:
        return f"1/{exact(int(1 / per_second + 0.5 + NOISE))}"
    marks = "~" * (separate and per_second > 1) + f"x{exact(projectiles)}" * (projectiles != 1)
    return exact(per_second) + marks + "!" * full_auto


class SkillRoll(NamedTuple):
    """A skill or an attribute to roll against: `Guns (Rifle)-2`, `DX-4`."""

    name: str
    specialty: str = ""
    modifier: int = 0

    def __str__(self) -> str:
        specialty = f" ({self.specialty})" if self.specialty else ""
        return self.name + specialty + (f"{self.modifier:+}" if self.modifier else "")


# Anything that a rule may print.
Words = str | Quantity | Prose | Dice | Divisor | Damage | Rate | SkillRoll


def _number(text: str | None, default: float) -> float:
    return float(text.replace(",", "")) if text else default


def pieces(words: Words) -> Iterator[Words]:
    """The strings, quantities and other values that make up some text, in order."""
    if isinstance(words, Prose):
        for place, part in enumerate(words.parts):
            if place and words.separator:
                yield words.separator
            yield from pieces(part)
    else:
        yield words


def phrases(words: Words) -> list[Words]:
    """The items of a list with commas, such as a summary."""
    if isinstance(words, Prose) and words.separator == ", ":
        return [phrase for part in words.parts for phrase in phrases(part)]
    return [words]


def converted(words: Words, convert: Callable[[Quantity], Quantity]) -> Words:
    """The same text with each of its quantities changed."""
    if isinstance(words, Prose):
        return Prose.of(tuple(converted(part, convert) for part in words.parts), words.separator)
    return convert(words) if isinstance(words, Quantity) else words
