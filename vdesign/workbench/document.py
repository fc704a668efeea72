"""One version of the open file, and the design in it that the player is looking at."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from attrs import define, evolve

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key
from vdesign.base.source import Source
from vdesign.catalog.modules import Loader, Module, Overrides
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.binding import Binding
from vdesign.editing.choices import unknowing
from vdesign.editing.live import LiveCatalog
from vdesign.games.games import GAMES
from vdesign.games.profile import KIND
from vdesign.runtime.program import Input, Program
from vdesign.syntax.designs import Draft, Line
from vdesign.workbench.folder import Folder

# Trying more candidates than this at each keystroke would be felt.
_LIVE_CANDIDATES = 100


@define(eq=False, slots=False)
class Document:
    folder: Folder
    source: Source
    wanted: int = 0  # the place of a design, which may since have gone

    def with_text(self, text: str) -> Document:
        return evolve(self, source=Source(self.source.path, text))

    def at(self, index: int) -> Document:
        """The same text, not parsed again, with another design in view."""
        other = evolve(self, wanted=index)
        other.catalog = self.catalog
        return other

    @cached_property
    def catalog(self) -> LiveCatalog:
        loader = Loader(self.folder, Overrides())
        return LiveCatalog(loader, [loader.add(self.source)], max_candidates=_LIVE_CANDIDATES)

    @property
    def module(self) -> Module:
        return self.catalog.roots[0]

    @property
    def drafts(self) -> list[Draft]:
        return self.module.file.drafts

    @property
    def index(self) -> int:
        return max(0, min(self.wanted, len(self.drafts) - 1))

    @property
    def draft(self) -> Draft | None:
        return self.drafts[self.index] if self.drafts else None

    @property
    def rulebook(self) -> Rulebook | None:
        return None if self.module.game else self.catalog.rulebook(self.module)

    @property
    def kinds(self) -> tuple[str, ...]:
        if self.module.game:
            return (KIND,)
        return self.rulebook.kinds if self.rulebook else ()

    @cached_property
    def program(self) -> Program | None:
        with suppress(DiagnosticError):
            if self.draft and self.rulebook:
                return self.catalog.binder(self.draft).program
        return None

    def input(self, name: str) -> Input | None:
        return self.program.input_named.get(key(name)) if self.program else None

    def line_of(self, name: str) -> Line | None:
        """The design's own line for an input, under any of its names."""
        game = self.module.game
        known = GAMES[game].field_named.get(key(name)) if game else self.input(name)
        names = set(map(key, (known.name, *known.synonyms) if known else (name,)))
        fields = self.draft.fields if self.draft else []
        return next((line for line in fields if key(line.name.text) in names), None)

    @cached_property
    def binding(self) -> Binding | None:
        """As much of the design as can be read, with its open inputs taken as unknown."""
        if not (self.draft and self.rulebook):
            return None
        binding = self.catalog.legible(self.draft, self.rulebook)
        return binding and evolve(unknowing(binding, binding.axes.keys()), axes={})
