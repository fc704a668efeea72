"""A catalog for text that is built again at every keystroke."""

from __future__ import annotations

from contextlib import suppress

from vdesign.base.diagnostics import DiagnosticError
from vdesign.catalog.catalog import Catalog
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.binding import Binder, Binding
from vdesign.editing.choices import unknowing
from vdesign.syntax.designs import Draft

_MOST_KEPT = 32
_MOST_LINES = 20_000  # Every half-typed value is a line that a binder remembers.
_kept: dict[object, Binder] = {}  # least recently used first


class LiveCatalog(Catalog):
    """Reuses earlier catalogs' binders: their programs are loaded, and most lines already read."""

    def binder(self, draft: Draft) -> Binder:
        rulebook = self.rules(draft)
        rules = rulebook.shelf.digest, rulebook.layers, draft.kind
        binder = _kept.pop(rules) if rules in _kept else super().binder(draft)
        if len(binder.read) > _MOST_LINES:
            binder.read.clear()
        _kept[rules] = binder
        if len(_kept) > _MOST_KEPT:
            del _kept[next(iter(_kept))]
        return binder

    def is_passed_over(self, draft: Draft) -> bool:
        """Whether it, or a design that it rests on, has more candidates than there is time for."""
        return not self.design(draft) and draft in self._passed_over

    def legible(self, draft: Draft, rulebook: Rulebook) -> Binding | None:
        """As much as can be read of a design, whatever else is wrong."""
        with suppress(DiagnosticError):
            return self.bind(draft)
        with suppress(DiagnosticError):
            if kind := rulebook.kind(draft.kind):
                program = rulebook.program(kind)
                binding = Binder(program).bind(draft)
                # Only `bind` can turn a design's name into its figures.
                named = {each.name for each in program.references} & binding.settings.keys()
                return unknowing(binding, named)
        return None
