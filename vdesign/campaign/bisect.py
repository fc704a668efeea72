"""Find the patches that cause a difference, by experiment.

The patches that set two choices of rules apart are put in a row, and a design is built at points
along it, halving each stretch whose two ends differ. A patch is blamed only when the design has
been built just before it and just after it, and has come out differently. Most patches touch few
designs, so few points are ever built.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple, TypeVar

from attrs import Factory, define

from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.names import key
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Loader, Overrides
from vdesign.compiler.patching import kinds_of, patched
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.binding import Binders
from vdesign.syntax.designs import Draft
from vdesign.syntax.files import Switch

T = TypeVar("T", bound=Hashable)
_Pairs = tuple[tuple[Rulebook, Rulebook], ...]  # files' rules, before and after


class Route(NamedTuple):
    """Catalogs under rules that differ by one patch: `patches[n]` leads on from `stop(n)`."""

    stop: Callable[[int], Catalog]
    patches: list[str]

    def causes(self, observe: Callable[[Catalog], T | None]) -> tuple[str, ...]:
        """The patches at which something changes. None means that it cannot be seen there."""

        def between(low: int, first: T | None, high: int, last: T | None) -> tuple[str, ...]:
            if first == last:
                return ()
            for middle in _from_the_middle(low, high):
                if (seen := observe(self.stop(middle))) is not None:
                    return between(low, first, middle, seen) + between(middle, seen, high, last)
            return tuple(self.patches[low:high])

        end = len(self.patches)
        return between(0, observe(self.stop(0)), end, observe(self.stop(end)))


@cache
def _from_the_middle(low: int, high: int) -> list[int]:
    return sorted(range(low + 1, high), key=lambda place: abs(2 * place - low - high))


@define(eq=False)
class Laboratory:
    """One set of files under any number of choices of rules."""

    loader: Loader
    _catalogs: dict[Overrides, Catalog] = Factory(dict)
    _binders: Binders = Factory(Binders)
    _routes: dict[tuple[Overrides, Overrides, _Pairs, str | None], Route] = Factory(dict)
    _reaches: dict[tuple[Rulebook, str], set[str]] = Factory(dict)

    def catalog(self, choice: Overrides) -> Catalog:
        if choice not in self._catalogs:
            self._catalogs[choice] = Catalog(self.loader.under(choice), kept=self._binders)
        return self._catalogs[choice]

    def route(self, before: Overrides, after: Overrides, draft: Draft) -> Route:
        module, kind = self.loader.modules[draft.source], key(draft.kind)
        # A design may name one from an imported file, which has its own rules.
        files = (each for each in module.visible if each.file.drafts)
        old, new = self.catalog(before), self.catalog(after)
        books = dict.fromkeys((old.rulebook(each), new.rulebook(each)) for each in files)
        pairs = tuple((first, second) for first, second in books if first and second)
        journey = (
            before,
            after,
            pairs,
            kind if new.rulebook(module) or old.rulebook(module) else None,
        )
        if journey not in self._routes:
            self._routes[journey] = self._route(*journey)
        return self._routes[journey]

    def _route(self, before: Overrides, after: Overrides, pairs: _Pairs, kind: str | None) -> Route:
        """First take off the old patches, last to first; then put on the new, first to last."""
        old = self._own_patches(pairs, kind)
        new = self._own_patches(tuple((second, first) for first, second in pairs), kind)
        # Each step's patch, and what it leads to: a side, less its own patches from some place on.
        steps = [(patch, before, old, place) for place, patch in enumerate(old) if old[patch]][::-1]
        steps += [(patch, after, new, place) for place, patch in enumerate(new, 1) if new[patch]]

        @cache
        def stop(number: int) -> Catalog:
            if number in (0, len(steps)):
                return self.catalog(after if number == len(steps) else before)
            _, side, own, place = steps[number - 1]
            return self.catalog(switched(side, off=list(own)[place:]))

        return Route(stop, [patch for patch, *_ in steps])

    def _own_patches(self, pairs: _Pairs, kind: str | None) -> dict[str, bool]:
        """In order, the patches of only the first side, and whether each can reach a kind."""
        own: dict[str, bool] = {}
        for ours, theirs in pairs:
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


def has_rules(catalog: Catalog, draft: Draft) -> bool:
    """Halfway along a route, a rule may lack another that a later patch adds."""
    module = catalog.loader.modules[draft.source]
    try:
        rules = catalog.rulebook(module)
        if rules and (kind := rules.kind(draft.kind)):
            rules.program(kind)
    except (DiagnosticError, UsageError):
        return False
    return bool(catalog.kinds(module))
