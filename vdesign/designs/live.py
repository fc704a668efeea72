"""A catalog for text that is built again at every keystroke."""

from __future__ import annotations

from vdesign.designs.binding import Binder
from vdesign.designs.catalog import Catalog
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
