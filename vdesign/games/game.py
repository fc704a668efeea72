"""What each game supplies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import define, frozen

from vdesign.base.names import key
from vdesign.games.fields import Field, Values

if TYPE_CHECKING:
    from vdesign.games.physique import Physique
    from vdesign.sheet.sheet import Table

Figures = dict[str, Any]  # as in the JSON

COMMON_STATS = {
    "weight": "in kilograms, as given",
    "note_ids": "the rules that the card reminds you of",
    "warning_ids": "what looks wrong in the profile, though it is legal",
    "from_design": "the inputs that `design` filled in",
}


class Problem(NamedTuple):
    """Inputs that are each well formed, and do not agree."""

    code: str
    field: str
    message: str
    hint: str | None = None


@frozen(kw_only=True)
class Evaluator(ABC):
    """A profile's inputs, under their own names, and all that its game derives from them."""

    weight: Fraction | None = None
    notes: str | None = None
    design: str | None = None

    @abstractmethod
    def errors(self) -> Iterator[Problem]: ...

    @abstractmethod
    def warnings(self) -> Iterator[Problem]: ...

    @abstractmethod
    def reminders(self) -> dict[str, str]:
        """The game's notes that apply, by id."""

    @abstractmethod
    def figures(self) -> Figures: ...


class Card(NamedTuple):
    """A game's part of a sheet."""

    columns: list[tuple[str, str, str | None]]  # stat, label, and the text if there is any
    details: list[tuple[str, str, str | None]]
    tables: list[Table]
    remarks: list[str]


@define(eq=False, slots=False)
class Game:
    name: str
    title: str
    fields: tuple[Field, ...]
    stats: Mapping[str, str]  # each key of the JSON line, and how it is worked out
    selector: str  # the input that decides which others apply
    evaluator: Callable[..., Evaluator]
    borrow: Callable[[Physique, Values], dict[str, object]]  # what a GURPS design offers
    card: Callable[[Any, Figures], Card]
    left_out: str  # what the game's document mentions and does not hold
    design_kinds: tuple[str, ...] = ()  # the kinds that `design` may name, unless it is any

    @cached_property
    def field_named(self) -> dict[str, Field]:
        return {key(name): field for field in self.fields for name in (field.name, *field.synonyms)}


def chosen(notes: Mapping[str, str], applies: Mapping[str, object]) -> dict[str, str]:
    return {name: text for name, text in notes.items() if applies[name]}
