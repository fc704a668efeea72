"""What a profile may say: each input, with its help, its reader and when it applies."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from attrs import frozen

from vdesign.base import limits
from vdesign.base.diagnostics import error_at
from vdesign.base.names import excerpt, listing
from vdesign.base.source import Span
from vdesign.games import notation
from vdesign.syntax.values import parse_text

# A profile's inputs by name. One stated as a dash is None, and one omitted is absent.
Values = Mapping[str, Any]

KILOGRAMS = ("kg",)


class When(NamedTuple):
    """Some profiles: the words for them, and the test for one."""

    words: str
    holds: Callable[[Values], bool]


ALWAYS = When("every profile", lambda values: True)


@frozen
class Field:
    name: str
    about: str
    examples: tuple[str, ...]  # accepted spellings
    reader: Callable[[str], object] | None = None  # None keeps the text as typed
    synonyms: tuple[str, ...] = ()
    closed: bool = False  # whether the examples are all the choices
    default: str | None = None  # in words
    only: When = ALWAYS
    required: When | None = None
    dash: object = None  # what a dash means, if more than that there is no value
    marks: object = None  # what footnote marks alone mean

    @property
    def advice(self) -> str:
        spellings = listing((f"`{example}`" for example in self.examples), "or")
        return f"write {spellings}" if self.closed else f"write it like {spellings}"

    def applies(self, values: Values) -> bool:
        return self.only.holds(values)

    def read(self, value: Span) -> object:
        if value.end - value.start > limits.VALUE_LENGTH:
            message = f"`{self.name}` may have {limits.VALUE_LENGTH:,} characters"
            raise error_at("limit", message, value)
        typed = parse_text(value).strip()
        if not (self.reader and typed):
            return typed or None
        text = notation.tidy(typed)
        if notation.is_dash(text):
            return self.dash if text else self.marks
        try:
            return self.reader(text)
        except notation.Misread as error:
            why = "; ".join(filter(None, (error.reason, self.advice)))
            message = f"`{self.name}` cannot be `{excerpt(typed)}`: {why}"
            hint = error.meant and f"did you mean `{error.meant}`?"
            raise error_at("bad-value", message, value, hint) from None


def choice_field(name: str, about: str, choices: tuple[str, ...], **more: Any) -> Field:
    return Field(name, about, choices, partial(notation.choice, names=choices), closed=True, **more)


def count_field(name: str, about: str, example: int, least: int, most: int, **more: Any) -> Field:
    reader = partial(notation.count, least=least, most=most)
    return Field(name, f"{about}, {least} to {most:,}", (str(example),), reader, **more)


def _weight(text: str) -> Fraction | None:
    return None if text.lower() == "varies" else notation.quantity(text, KILOGRAMS)


WEIGHT = Field("weight", "in kilograms", ("4 kg", "1,5 kg", "Varies"), _weight, ("wt",))
NOTES = Field("notes", "text for the card, printed as typed", ('"Issued with two packs."',))
DESIGN = Field("design", "a GURPS design that fills in omitted physical facts", ('"M2 Browning"',))
SHOTS = Field("shots", "how many rounds it holds", ("30", "30(c)"), notation.shots)
COMMON = (WEIGHT, NOTES, DESIGN)
