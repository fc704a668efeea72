"""What a profile may say: each input, with its help, its reader and when it applies."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from attrs import frozen

from vdesign.base import limits
from vdesign.base.diagnostics import error_at, suggest
from vdesign.base.names import excerpt, key, listing
from vdesign.base.source import Span
from vdesign.games import notation
from vdesign.runtime.ir import Key
from vdesign.runtime.program import Choice, Form, Input
from vdesign.syntax.values import parse_text

# A profile's inputs by name. One stated as a dash is None, and one omitted is absent.
Values = Mapping[str, Any]

DASH = object()  # the setting of an input that is stated to have no value

KILOGRAMS = ("kg",)


class When(NamedTuple):
    """Some profiles: the words for them, and the test for one."""

    words: str
    holds: Callable[[Values], bool]
    by_value: bool = False  # whether it turns on the value of the very input that it is for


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
    dash: object = DASH  # what a dash means, if more than that there is no value
    marks: object = DASH  # what footnote marks alone mean
    kinds: tuple[str, ...] | None = None  # of the design that it names, if any; empty for all

    @property
    def input(self) -> Input:
        """As binding, editors and the reference see it."""
        form = Form("text") if self.kinds is None else Form("design", kinds=self.kinds)
        if self.closed:
            indexes = {key(name): row for row, name in enumerate(self.examples)}
            form = Form("choice", choice=Choice(self.examples, indexes, {}, {}, {}))
        needed = self.required not in (None, ALWAYS) and self.required
        about = (
            self.about,
            needed and f"needed by {needed.words}",
            self.only not in (ALWAYS, self.required) and f"for {self.only.words}",
        )
        return Input(
            name=self.name,
            synonyms=self.synonyms,
            form=form,
            slot=0,
            value=Key("input", self.name),
            applies=None,
            about="; ".join(part for part in about if part),
            default=None if self.required is ALWAYS else self.default or "none",
            optional=not self.required,
            bounds=(None, None),
            ignored=False,
            origin="",
        )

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
        if value.text.casefold().rstrip(",") == "default":
            return None
        if not self.reader:
            return typed or None
        if not typed:
            return DASH
        text = notation.tidy(typed)
        if notation.is_dash(text):
            return self.dash if text else self.marks
        try:
            read = self.reader(text)
        except notation.Misread as error:
            why = "; ".join(filter(None, (error.reason, self.advice)))
            message = f"`{self.name}` cannot be `{excerpt(typed)}`: {why}"
            hint = suggest(value, error.meant) if error.meant else None
            raise error_at("bad-value", message, value, hint) from None
        return DASH if read is None else read


def choice_field(name: str, about: str, choices: tuple[str, ...], **more: Any) -> Field:
    return Field(name, about, choices, partial(notation.choice, names=choices), closed=True, **more)


def count_field(
    name: str,
    about: str,
    example: int,
    least: int,
    most: int,
    units: tuple[str, ...] = (),
    **more: Any,
) -> Field:
    reader = partial(notation.count, least=least, most=most, units=units)
    return Field(name, f"{about}, {least} to {most:,}", (str(example),), reader, **more)


def _weight(text: str) -> Fraction | None:
    return None if text.lower() == "varies" else notation.quantity(text, KILOGRAMS)


WEIGHT = Field("weight", "in kilograms", ("4 kg", "1,5 kg", "Varies"), _weight, ("wt",))
NOTES = Field("notes", "text for the card, printed as typed", ('"Issued with two packs."',))
DESIGN = Field(
    "design", "a GURPS design that fills in omitted physical facts", ('"M2 Browning"',), kinds=()
)
SHOTS = Field(
    "shots",
    "how many rounds it holds",
    ("30", "30(c)", "50(c) or 100(belt)"),
    notation.shots,
    ("ammo",),
)
