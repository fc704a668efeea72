"""Find the patches that cause a difference, by experiment.

The patches that set two choices of rules apart are put in a row, and a design is built at stops
along it, halving each stretch whose two ends differ. A patch is blamed only when the design has
been built just before it and just after it, and has come out differently.

Compiling a kind at each stop would take seconds in all, so the figure in question is interpreted
there instead. Whole builds are kept for what needs them, such as a search's winner or a profile.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from attrs import Factory, define, frozen

from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.names import key
from vdesign.base.tables import ESTIMATE
from vdesign.campaign.snapshot import (
    NOTE,
    Change,
    Datum,
    Snapshot,
    datum_of,
    observer,
    snapshot_of,
)
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module, Overrides
from vdesign.compiler.interpreter import Interpreter, lines_under
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.results import Design, Facts
from vdesign.design.settings import COMMON
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Input
from vdesign.syntax.designs import Draft
from vdesign.syntax.files import Switch

_Books = tuple[tuple[Rulebook, Rulebook], ...]  # some files' rules, before and after
_Stops = Callable[[int], Overrides]
_FAILURES: tuple[type[Exception], ...] = (DiagnosticError, UsageError, RecursionError, *FAULTS)


class Route(NamedTuple):
    """One design under rules that differ by one patch: `patches[n]` leads on from `stop(n)`."""

    bisector: Bisector
    draft: Draft
    stop: _Stops
    patches: list[str]

    def snapshots(self, stop: int) -> dict[str, Snapshot] | None:
        return self.bisector.snapshots(self.draft, self.stop(stop))

    def causes(self, name: str, change: Change) -> tuple[str, ...]:
        """The patches that bring about a change in the design of this name."""
        old, new = self._ends(name)
        owner, _, stat = change.stat.partition(".")
        if new and stat and (part := new.references.get(owner)):
            route = self.bisector.route(self.stop(0), self.stop(len(self.patches)), part.draft)
            return route.causes(part.name, change._replace(stat=stat))

        def interpreted(lines: list[Interpreter] | None) -> object:
            assert new
            rounds = zip(lines or (), new.rounds or [""], strict=False)
            own = (line for line, ammo in rounds if change.ammo in (ammo, None))
            return lines and [_figure(line, change.stat) for line in own]

        def compiled(stop: int) -> object:
            found = (self.snapshots(stop) or {}).get(name)
            return found and observer(change)(found)

        return self._interpreted(old, new, interpreted) or self._bisect(compiled)

    def legality_causes(self, name: str) -> tuple[str, ...]:
        old, new = self._ends(name)
        design = old or new

        def compiled(stop: int) -> bool | None:
            return None if (found := self.snapshots(stop)) is None else name in found

        if design and design.picks is None:  # A family's members must meet its `where` lines too.
            # Most often a patch offers a row or an input, and then no rule need be lowered.
            for observe in (
                bool,
                lambda lines: bool(lines) and all(each.is_legal() for each in lines),
            ):
                if causes := self._interpreted(design, design, observe):
                    return causes
        return self._bisect(compiled)

    def _ends(self, name: str) -> list[Design | None]:
        return [
            self.bisector.designs(self.draft, self.stop(end)).get(name)
            for end in (0, len(self.patches))
        ]

    def _interpreted(
        self, old: Design | None, new: Design | None, observe: Callable[[Any], object]
    ) -> tuple[str, ...]:
        """Bisect without compiling. It finds nothing where only a whole build could tell."""
        if not (old and new) or (settings := _shared_settings(old, new)) is None:
            return ()

        def at(stop: int) -> object:
            try:
                return observe(self.bisector.lines(new, self.stop(stop), settings))
            except _FAILURES:
                return None

        with suppress(_Unsteady):
            if at(0) is not None and at(len(self.patches)) is not None:
                return self._bisect(at)
        return ()

    def _bisect(self, observe: Callable[[int], object]) -> tuple[str, ...]:
        """The patches at which something changes. None means that it cannot be seen there."""

        def between(low: int, first: object, high: int, last: object) -> tuple[str, ...]:
            if first == last:
                return ()
            for middle in _from_the_middle(low, high):
                if (seen := observe(middle)) is not None:
                    return between(low, first, middle, seen) + between(middle, seen, high, last)
            return tuple(self.patches[low:high])

        return between(0, observe(0), len(self.patches), observe(len(self.patches)))


def _figure(line: Interpreter, name: str) -> Datum | None:
    if name.startswith(NOTE):
        return datum_of(words) if (words := line.note(name.removeprefix(NOTE))) else None
    shown = line.shown(name)
    return datum_of(shown[0], "", ESTIMATE * bool(shown[1])) if shown else None


class _Unsteady(Exception):
    """A rule has read something of another design that the patches change."""


@frozen
class _Steady:
    """A design that another names, as far as it is the same at both ends."""

    old: Facts
    new: Facts

    def __getitem__(self, name: str) -> object:
        if self.old[name] != self.new[name]:
            raise _Unsteady
        return self.new[name]


def _shared_settings(old: Design, new: Design) -> list[tuple[Input, object]] | None:
    """Those of a weapon that is only its inputs, and has the same ones at both ends."""
    same = old.settings.keys() == new.settings.keys() and old.rounds == new.rounds
    if not same or old.picks != new.picks or new.program.entries:
        return None
    settings: list[tuple[Input, object]] = []
    for name, input_, value in new.settings.values():
        if isinstance(value, Facts) and isinstance(earlier := old.settings[name].value, Facts):
            value = _Steady(earlier, value)
        if input_:
            settings.append((input_, value))
        elif name not in COMMON:  # such as an override
            return None
    return settings


@cache
def _from_the_middle(low: int, high: int) -> list[int]:
    return sorted(range(low + 1, high), key=lambda place: abs(2 * place - low - high))


@define(eq=False)
class Bisector:
    """One catalog's files under any number of choices of rules."""

    base: Catalog
    _catalogs: dict[Overrides, Catalog] = Factory(dict)
    _designs: dict[tuple[Draft, Overrides], dict[str, Design]] = Factory(dict)
    # Designs are compared one by one, so snapshots and lines are kept only for the latest.
    _draft: Draft | None = None
    _lines: dict[tuple[Design, Overrides], list[Interpreter] | None] = Factory(dict)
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

    def designs(self, draft: Draft, choice: Overrides) -> dict[str, Design]:
        """A draft's legal designs by name, as a family has many."""
        if (draft, choice) not in self._designs:
            catalog = self.catalog(choice)
            built = catalog.designs(draft) if _has_rules(catalog, draft) else ()
            self._designs[draft, choice] = {design.name: design for design in built}
        return self._designs[draft, choice]

    def snapshots(self, draft: Draft, choice: Overrides) -> dict[str, Snapshot] | None:
        """Of those designs; or None if the rules fail."""
        if draft is not self._draft:
            self._draft, self._snapshots, self._lines = draft, {}, {}
        if choice not in self._snapshots:
            found = {name: snapshot_of(each) for name, each in self.designs(draft, choice).items()}
            sound = found or _has_rules(self.catalog(choice), draft)
            self._snapshots[choice] = found if sound else None
        return self._snapshots[choice]

    def lines(
        self, design: Design, choice: Overrides, settings: list[tuple[Input, object]]
    ) -> list[Interpreter] | None:
        if (design, choice) not in self._lines:
            kind = self.catalog(choice).rules(design.draft).lowered(design.kind)
            self._lines[design, choice] = lines_under(kind, settings)
        return self._lines[design, choice]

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
            reach = self._reaches[rules, kind] = {kind}
            if name := rules.kind(kind):
                reach |= rules.members(name).parts
                with suppress(DiagnosticError):
                    for input_ in rules.program(name).references:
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
