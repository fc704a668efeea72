"""One version of the open file, and the design in it that the player is looking at."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from attrs import define, evolve

from vdesign.designs.binding import Binder, Binding
from vdesign.designs.catalog import Catalog
from vdesign.designs.live import LiveCatalog
from vdesign.designs.modules import Loader, Module, Overrides
from vdesign.diagnostics import Refusal
from vdesign.names import key
from vdesign.profiles.games import GAMES
from vdesign.profiles.profile import KIND
from vdesign.rules.program import Input, Program
from vdesign.rules.rulebook import Rulebook
from vdesign.source import Source
from vdesign.syntax.designs import Draft, Line
from vdesign.workbench.folder import Folder

# Trying more candidates than this at each keystroke would be felt.
_LIVE_CANDIDATES = 100


class LongSearch(Exception):
    def __init__(self, candidates: int) -> None:
        self.candidates = candidates


def _refuse_long_search(_name: str, _tried: int, candidates: int) -> None:
    if candidates > _LIVE_CANDIDATES:
        raise LongSearch(candidates)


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
    def catalog(self) -> Catalog:
        """Building a design raises LongSearch rather than keep the player waiting."""
        loader = Loader(self.folder, Overrides())
        return LiveCatalog(loader, [loader.add(self.source)], _refuse_long_search)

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
        with suppress(Refusal):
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
        """As much of the design as can be read."""
        if not (self.draft and self.program):
            return None
        with suppress(Refusal, LongSearch):
            return _settled(self.catalog.bind(self.draft))
        binding = Binder(self.program).bind(self.draft)
        return _settled(binding, *(each.name for each in self.program.references))


def _settled(binding: Binding, *unknown: str) -> Binding:
    """With its open inputs, and some others, taken as unknown."""
    for name in (*binding.axes, *unknown):
        binding.settings.pop(name, None)
        binding.lines.pop(name, None)
        binding.spoiled.add(name)
    return evolve(binding, axes={})
