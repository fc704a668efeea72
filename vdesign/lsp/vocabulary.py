"""What can be written in one design, whether its game is GURPS or another."""

from __future__ import annotations

from typing import ClassVar

from attrs import frozen

from vdesign.base.names import key
from vdesign.design.binding import Binding
from vdesign.design.clauses import OBJECTIVES
from vdesign.editing.choices import applies, inputs_of_use, objections
from vdesign.games.fields import DESIGN
from vdesign.games.game import Game
from vdesign.lsp.documents import Document
from vdesign.syntax.designs import Draft


@frozen
class _OfWeapon:
    binding: Binding
    clauses: ClassVar = ("expect", "where", *OBJECTIVES)

    def canonical(self, written: str) -> str:
        input_ = self.binding.program.input_named.get(key(written))
        return input_.name if input_ else key(written)

    def inputs(self) -> dict[str, str]:
        """What each is for: first the required, and last those that do not apply."""
        inputs = inputs_of_use(self.binding.program)
        inputs.sort(key=lambda each: (not applies(self.binding, each), each.default is not None))
        return {each.name: each.about for each in inputs}

    def kinds(self, name: str) -> tuple[str, ...]:
        """Of the designs that an input may name."""
        input_ = self.binding.program.input_named.get(key(name))
        return input_.form.kinds if input_ else ()

    def values(self, name: str) -> dict[str, str | None]:
        """Each value of an input, and what is against it in this design."""
        input_ = self.binding.program.input_named.get(key(name))
        if input_ and input_.form.choice:
            return objections(self.binding, input_, as_written=True)
        return dict.fromkeys(("yes", "no") if input_ and input_.form.sort == "flag" else ())

    def stats(self) -> dict[str, str]:
        return {stat.name: stat.label for stat in self.binding.program.stats}

    def rounds(self) -> list[str]:
        lines = self.binding.program.lines
        return lines.form.choice.available if lines and lines.form.choice else []


@frozen
class _OfProfile:
    game: Game
    gurps_kinds: tuple[str, ...]
    clauses: ClassVar = ("expect",)

    def canonical(self, written: str) -> str:
        field = self.game.field_named.get(key(written))
        return field.name if field else key(written)

    def inputs(self) -> dict[str, str]:
        fields = sorted(self.game.fields, key=lambda field: field.required is None)
        return {field.name: field.about for field in fields}

    def kinds(self, name: str) -> tuple[str, ...]:
        return (self.game.design_kinds or self.gurps_kinds) if name == DESIGN.name else ()

    def values(self, name: str) -> dict[str, str | None]:
        field = self.game.field_named.get(key(name))
        return dict.fromkeys(field.examples if field and field.closed else ())

    def stats(self) -> dict[str, str]:
        return dict(self.game.stats)

    def rounds(self) -> list[str]:
        return []


Vocabulary = _OfWeapon | _OfProfile


def vocabulary_of(document: Document, draft: Draft) -> Vocabulary | None:
    if game := document.game:
        return _OfProfile(game, document.rulebook.kinds)
    binding = document.catalog.legible(draft, document.rulebook)
    return _OfWeapon(binding) if binding else None
