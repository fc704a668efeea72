"""One version of the open file, and the design in it that the player is looking at."""

from __future__ import annotations

from functools import cached_property

from attrs import define, evolve

from vdesign.base.names import key
from vdesign.base.source import Source
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Loader, Module, Overrides
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.binding import Binders, Binding, Kind
from vdesign.editing.choices import kind_of, legible, unknowing
from vdesign.runtime.program import Input
from vdesign.syntax.designs import Draft, Line
from vdesign.workbench.folder import Folder

# Trying more candidates than this at each keystroke would be felt.
_LIVE_CANDIDATES = 100
_BINDERS = Binders()  # With these, a keystroke loads no program and reads only the changed line.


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
        loader = Loader(self.folder, Overrides())
        return Catalog(
            loader, [loader.add(self.source)], max_candidates=_LIVE_CANDIDATES, kept=_BINDERS
        )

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
        return self.catalog.rulebook(self.module)

    @property
    def kinds(self) -> tuple[str, ...]:
        return self.catalog.kinds(self.module)

    @cached_property
    def kind(self) -> Kind | None:
        return kind_of(self.catalog, self.draft) if self.draft else None

    def input(self, name: str) -> Input | None:
        return self.kind.input_named.get(key(name)) if self.kind else None

    def line_of(self, name: str) -> Line | None:
        """The design's own line for an input, under any of its names."""
        known = self.input(name)
        names = set(map(key, (known.name, *known.synonyms) if known else (name,)))
        fields = self.draft.fields if self.draft else []
        return next((line for line in fields if key(line.name.text) in names), None)

    @cached_property
    def binding(self) -> Binding | None:
        """As much of the design as can be read, with its open inputs taken as unknown."""
        binding = legible(self.catalog, self.draft) if self.draft else None
        return binding and evolve(unknowing(binding, binding.axes.keys()), axes={})
