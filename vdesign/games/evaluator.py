"""How a game declares the inputs of its profiles, and what it must derive from them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, ClassVar, NamedTuple

from attrs import field, frozen

from vdesign.base import limits
from vdesign.base.diagnostics import error_at, suggest
from vdesign.base.names import excerpt, key, listing
from vdesign.base.source import Span
from vdesign.games import notation
from vdesign.games.borrowing import Physical
from vdesign.runtime.ir import Key
from vdesign.runtime.program import Choice, Form, Input
from vdesign.syntax.values import parse_text

Values = Mapping[str, Any]  # Inputs by name. One stated as a dash is None; one omitted is absent.
Figures = dict[str, Any]  # Stats by name, shaped as in the JSON. A chance is a Fraction.

DASH = object()  # the setting of an input that is stated to have no value


class When(NamedTuple):
    """A class of profiles: the words for it, and the test for a member."""

    words: str
    holds: Callable[[Values], bool]
    by_value: bool = False  # whether the test reads the input that it is attached to


ALWAYS = When("every profile", lambda values: True)


@frozen
class Field:
    """One input of a profile."""

    about: str
    examples: tuple[str, ...]  # accepted spellings
    reader: Callable[[str], object] | None = None  # None keeps the text as typed
    synonyms: tuple[str, ...] = ()
    closed: bool = False  # whether the examples are all the choices
    usually: str = "none"  # the default, in words
    only: When = ALWAYS
    required: When | None = None
    dash: object = DASH  # the value of a dash
    marks: object = DASH  # the value of a cell that holds only footnote marks
    kinds: tuple[str, ...] | None = None  # of the design that it names, if any; empty for all

    def input(self, name: str) -> Input:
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
            name=name,
            synonyms=self.synonyms,
            form=form,
            slot=0,
            value=Key("input", name),
            applies=None,
            about="; ".join(part for part in about if part),
            default=None if self.required is ALWAYS else self.usually,
            optional=not self.required,
            bounds=(None, None),
            ignored=False,
            origin="",
        )

    @property
    def advice(self) -> str:
        spellings = listing((f"`{example}`" for example in self.examples), "or")
        return f"write {spellings}" if self.closed else f"write it like {spellings}"

    def read(self, name: str, value: Span) -> object:
        if value.end - value.start > limits.VALUE_LENGTH:
            message = f"`{name}` may have {limits.VALUE_LENGTH:,} characters"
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
            message = f"`{name}` cannot be `{excerpt(typed)}`: {why}"
            hint = suggest(value, error.meant) if error.meant else None
            raise error_at("bad-value", message, value, hint) from None
        return DASH if read is None else read


def stated(*description: Any, default: object = None, **options: Any) -> Any:
    """Declare an attribute of an evaluator as an input. The arguments are those of `Field`."""
    if isinstance(default, int | str):
        options.setdefault("usually", str(default))
    return field(default=default, metadata={Field: Field(*description, **options)})


def one_of(about: str, choices: tuple[str, ...], **options: Any) -> Any:
    return stated(about, choices, partial(notation.choice, names=choices), closed=True, **options)


def counted(
    about: str, example: int, least: int, most: int, units: tuple[str, ...] = (), **options: Any
) -> Any:
    reader = partial(notation.count, least=least, most=most, units=units)
    return stated(f"{about}, {least} to {most:,}", (str(example),), reader, **options)


def shots_held() -> Any:
    examples = "30", "30(c)", "50(c) or 100(belt)"
    return stated("how many rounds it holds", examples, notation.shots, ("ammo",))


class Inconsistency(NamedTuple):
    """Inputs that are each well formed, and do not agree."""

    code: str
    field: str
    message: str
    hint: str | None = None


@frozen(kw_only=True)
class Evaluator(ABC):
    """A profile's inputs, as `stated` attributes, and all that its game derives from them."""

    ABOUT: ClassVar[str]
    SELECTOR: ClassVar[str]  # the input that decides which others apply
    STATS: ClassVar[Mapping[str, str]]  # each key of the JSON line, and its rule if it has one
    REMINDERS: ClassVar[Mapping[str, str]]  # the game's notes, by id
    LEFT_OUT: ClassVar[str]  # rules that the game's document mentions and does not give
    LENDERS: ClassVar[tuple[str, ...]] = ()  # the kinds that `design` may name, if not all

    weight: Fraction | None = stated(
        "in kilograms", ("4 kg", "1,5 kg", "Varies"), notation.weight, ("wt",)
    )
    notes: str | None = stated("text for the card, printed as typed", ('"Issued with two packs."',))
    design: str | None = stated(
        "a GURPS design that fills in omitted physical facts", ('"M2 Browning"',)
    )

    @staticmethod
    @abstractmethod
    def borrow(facts: Physical, given: Values) -> dict[str, object]:
        """The inputs that a GURPS design can fill in."""

    @abstractmethod
    def errors(self) -> Iterator[Inconsistency]: ...

    @abstractmethod
    def warnings(self) -> Iterator[Inconsistency]: ...

    @abstractmethod
    def reminders(self) -> Mapping[str, object]:
        """For the id of each of `REMINDERS`, whether it applies."""

    @abstractmethod
    def figures(self) -> Figures:
        """The stats that apply, except those that only repeat an input."""
