"""Find the patches that cause a difference, by experiment.

The patches that set two choices of rules apart are put in a row, and a design is built at stops
along it, halving each stretch whose two ends differ. A patch is blamed only when the design has
been built just before it and just after it, and has come out differently.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from attrs import Factory, define

from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.names import key
from vdesign.campaign.snapshot import Change, Snapshot, observer, snapshot_of
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module, Overrides
from vdesign.compiler.patching import kinds_of, patched
from vdesign.compiler.rulebook import Rulebook
from vdesign.syntax.designs import Draft
from vdesign.syntax.files import Switch

_Books = tuple[tuple[Rulebook, Rulebook], ...]  # some files' rules, before and after
_Stops = Callable[[int], Overrides]


class Route(NamedTuple):
    """One design under rules that differ by one patch: `patches[n]` leads on from `stop(n)`."""

    bisector: Bisector
    draft: Draft
    stop: _Stops
    patches: list[str]

    def snapshots(self, stop: int) -> dict[str, Snapshot] | None:
        return self.bisector.snapshots(self.draft, self.stop(stop))

    def causes(self, name: str, change: Change) -> tuple[str, ...]:
        observe = observer(change)
        return self._causes(lambda found: observe(found[name]) if name in found else None)

    def legality_causes(self, name: str) -> tuple[str, ...]:
        return self._causes(lambda found: name in found)

    def _causes(self, observe: Callable[[dict[str, Snapshot]], object]) -> tuple[str, ...]:
        """The patches at which something changes. None means that it cannot be seen there."""

        def at(stop: int) -> object:
            found = self.snapshots(stop)
            return None if found is None else observe(found)

        def between(low: int, first: object, high: int, last: object) -> tuple[str, ...]:
            if first == last:
                return ()
            for middle in _from_the_middle(low, high):
                if (seen := at(middle)) is not None:
                    return between(low, first, middle, seen) + between(middle, seen, high, last)
            return tuple(self.patches[low:high])

        return between(0, at(0), len(self.patches), at(len(self.patches)))


@cache
def _from_the_middle(low: int, high: int) -> list[int]:
    return sorted(range(low + 1, high), key=lambda place: abs(2 * place - low - high))


@define(eq=False)
class Bisector:
    """One catalog's files under any number of choices of rules."""

    base: Catalog
    _catalogs: dict[Overrides, Catalog] = Factory(dict)
    _draft: Draft | None = None  # Designs are compared one by one, so only its snapshots are kept.
    _snapshots: dict[Overrides, dict[str, Snapshot] | None] = Factory(dict)
    _books: dict[tuple[Overrides, Overrides, Module], _Books] = Factory(dict)
    _routes: dict[object, tuple[_Stops, list[str]]] = Factory(dict)
    _reaches: dict[tuple[Rulebook, str], set[str]] = Factory(dict)

    def catalog(self, choice: Overrides) -> Catalog:
        base = self.base
        if choice not in self._catalogs:
            loader = base.loader.under(choice)
            self._catalogs[choice] = Catalog(
                loader, base.roots, kept=base.kept, audience=base.audience
            )
        return self._catalogs[choice]

    def snapshots(self, draft: Draft, choice: Overrides) -> dict[str, Snapshot] | None:
        """Of a draft's legal designs by name, as a family has many. None if the rules fail."""
        if draft is not self._draft:
            self._draft, self._snapshots = draft, {}
        if choice not in self._snapshots:
            catalog = self.catalog(choice)
            self._snapshots[choice] = (
                {design.name: snapshot_of(design) for design in catalog.designs(draft)}
                if _has_rules(catalog, draft)
                else None
            )
        return self._snapshots[choice]

    def route(self, before: Overrides, after: Overrides, draft: Draft) -> Route:
        module = self.base.loader.modules[draft.source]
        kind = None if module.game else key(draft.kind)
        journey = before, after, self._books_of(before, after, module), kind
        if journey not in self._routes:
            self._routes[journey] = self._route(*journey)
        return Route(self, draft, *self._routes[journey])

    def _books_of(self, before: Overrides, after: Overrides, module: Module) -> _Books:
        """A design may name one from an imported file, which has its own rules."""
        if (before, after, module) not in self._books:
            sides = (before, after) if module.file.drafts else ()
            own = tuple(filter(None, (self.catalog(side).rulebook(module) for side in sides)))
            books = [(own[0], own[1])] if len(own) == 2 else []
            books += (pair for i in module.imports for pair in self._books_of(before, after, i))
            self._books[before, after, module] = tuple(dict.fromkeys(books))
        return self._books[before, after, module]

    def _route(
        self, before: Overrides, after: Overrides, books: _Books, kind: str | None
    ) -> tuple[_Stops, list[str]]:
        """First take off the old patches, last to first; then put on the new, first to last."""
        old = self._own_patches(books, kind)
        new = self._own_patches(tuple((second, first) for first, second in books), kind)
        # Each step's patch, and what it leads to: a side, less its own patches from some place on.
        steps = [(patch, before, old, place) for place, patch in enumerate(old) if old[patch]][::-1]
        steps += [(patch, after, new, place) for place, patch in enumerate(new, 1) if new[patch]]

        @cache
        def stop(number: int) -> Overrides:
            if number in (0, len(steps)):
                return after if number == len(steps) else before
            _, side, own, place = steps[number - 1]
            return switched(side, off=list(own)[place:])

        return stop, [patch for patch, *_ in steps]

    def _own_patches(self, books: _Books, kind: str | None) -> dict[str, bool]:
        """In order, the patches of only the first side, and whether each can reach a kind."""
        own: dict[str, bool] = {}
        for ours, theirs in books:
            reach = self._reach(ours, kind) | self._reach(theirs, kind) if kind else None
            shared = set(theirs.patches)
            for name in ours.patches:
                if name not in shared:
                    changes = ours.shelf.library.patches[key(name)].changes
                    targets = {key(change.path[0].text) for change in changes}
                    own[name] = reach is None or not reach.isdisjoint(targets)
        return own

    def _reach(self, rules: Rulebook, kind: str) -> set[str]:
        """The parts that a kind is made of, and those of the kinds that its designs may name."""
        if (rules, kind) not in self._reaches:
            library = rules.shelf.library
            reach = self._reaches[rules, kind] = {kind}
            if definition := kinds_of(library, rules.layers).get(kind):
                reach |= patched(library, rules.layers, definition).parts
                with suppress(DiagnosticError):
                    for input_ in rules.program(definition.name.text).references:
                        reach.update(*(self._reach(rules, key(each)) for each in input_.form.kinds))
        return self._reaches[rules, kind]


def switched(choice: Overrides, on: Sequence[str] = (), off: Sequence[str] = ()) -> Overrides:
    overruled = set(map(key, (*on, *off)))
    kept = (switch for switch in choice.switches if key(switch.patch) not in overruled)
    added = (Switch(patch, patch in on) for patch in (*on, *off))
    return choice._replace(switches=(*kept, *added))


def _has_rules(catalog: Catalog, draft: Draft) -> bool:
    """Halfway along a route, a rule may lack another that a later patch adds."""
    module = catalog.loader.modules[draft.source]
    try:
        rules = catalog.rulebook(module)
        if rules and (kind := rules.kind(draft.kind)):
            rules.program(kind)
    except (DiagnosticError, UsageError):
        return False
    return bool(catalog.kinds(module))
