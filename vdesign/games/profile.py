"""A legal profile, as a build gives it back."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from keyword import iskeyword
from typing import Any

from attrs import define

from vdesign.design.results import Design, Note
from vdesign.games.game import Evaluator, Game
from vdesign.games.notation import Rating, plain
from vdesign.syntax.designs import Line

KIND = "profile"


def attribute(name: str) -> str:
    """The evaluator's name for an input."""
    return f"{name}_" if iskeyword(name) else name


@define(eq=False)
class Profile(Design):
    game: Game
    evaluator: Evaluator
    from_design: list[str]
    places: Mapping[str, Line]  # the line that gives each input

    @property
    def kind(self) -> str:
        return KIND

    @property
    def rulebook(self) -> str:
        return self.game.name

    @property
    def values(self) -> dict[str, Any]:
        """Each input that applies and has a value, be it stated, borrowed or the default."""
        fields = self.game.fields
        values = {field.name: getattr(self.evaluator, attribute(field.name)) for field in fields}
        return {
            field.name: values[field.name]
            for field in fields
            if values[field.name] is not None and field.applies(values)
        }

    @property
    def inputs(self) -> dict[str, Any]:
        return {name: _public(value) for name, value in self.values.items()}

    @property
    def lines(self) -> list[dict[str, Any]]:
        evaluator = self.evaluator
        common = {
            "weight": None if evaluator.weight is None else plain(evaluator.weight),
            "note_ids": list(evaluator.reminders()),
            "warning_ids": [warning.code for warning in evaluator.warnings()],
            "from_design": list(self.from_design),
        }
        return [evaluator.figures() | common]

    @property
    def notes(self) -> list[Note]:
        return [Note(name, text, None) for name, text in self.evaluator.reminders().items()]

    @property
    def estimates(self) -> list[str]:
        return list(self.from_design)


def _public(value: object) -> object:
    """A number or a list where an input is one, and otherwise the game's own notation."""
    if isinstance(value, Fraction):
        return plain(value)
    if isinstance(value, Rating) and not (value.letter or value.tag):
        return value.value
    if type(value) is tuple:
        return list(map(_public, value))
    return value if isinstance(value, int) else str(value)
