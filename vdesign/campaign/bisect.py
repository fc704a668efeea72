"""Find the patches that cause a difference, by experiment.

The patches that set two choices of rules apart are put in a row, and a design is built at stops
along it, halving each stretch whose two ends differ. A patch is blamed only when the design has
been built just before it and just after it, and has come out differently.

Compiling a kind at each stop would take seconds in all, so the figure in question is interpreted
there instead. Whole builds are left for what needs them, such as a search's winner or a loadout.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import frozen

from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.names import key
from vdesign.base.tables import ESTIMATE
from vdesign.campaign.snapshot import NOTE, Change, Datum, Snapshot, datum_of, snapshot_of
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module, Overrides
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.results import Design, Facts
from vdesign.design.settings import COMMON
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Input
from vdesign.syntax.designs import Draft

if TYPE_CHECKING:
    from vdesign.compiler.interpreter import Interpreter

_Books = tuple[tuple[Rulebook, Rulebook], ...]  # some files' rules, before and after
_FAILURES: tuple[type[Exception], ...] = (DiagnosticError, UsageError, RecursionError, *FAULTS)


class Route(NamedTuple):
    """Choices of rules that differ by one patch: `patches[n]` leads from `stop(n)` to the next."""

    patches: list[str]
    stop: Callable[[int], Overrides]


class Bisector:
    """One catalog's files under any number of choices of rules. It remembers all that it makes."""

    def __init__(self, base: Catalog) -> None:
        self._base = base
        self.catalog, self.designs = cache(self._catalog), cache(self._designs)
        self._books_of, self._route_of = cache(self._books), cache(_route)

    def _catalog(self, choice: Overrides) -> Catalog:
        base = self._base
        return Catalog(
            base.loader.under(choice), base.roots, kept=base.kept, audience=base.audience
        )

    def _designs(self, draft: Draft, choice: Overrides) -> dict[str, Design] | None:
        """A draft's legal designs by name, as a family has many; or None if the rules fail.

        Halfway along a route, a rule may lack another that a later patch adds.
        """
        catalog = self.catalog(choice)
        module = catalog.loader.modules[draft.source]
        try:
            if (rules := catalog.rulebook(module)) and (kind := rules.kind(draft.kind)):
                rules.program(kind)
        except (DiagnosticError, UsageError):
            return None
        return {d.name: d for d in catalog.designs(draft)} if catalog.kinds(module) else None

    def route(self, before: Overrides, after: Overrides, draft: Draft) -> Route:
        module = self._base.loader.modules[draft.source]
        kind = None if module.game else key(draft.kind)
        return self._route_of(before, after, self._books_of(before, after, module), kind)

    def _books(self, before: Overrides, after: Overrides, module: Module) -> _Books:
        """A design may name one from an imported file, which has its own rules."""
        books = [pair for each in module.imports for pair in self._books_of(before, after, each)]
        if module.file.drafts:
            old, new = (self.catalog(side).rulebook(module) for side in (before, after))
            books[:0] = [(old, new)] if old and new else []
        return tuple(dict.fromkeys(books))


class Experiment:
    """One design, or one member of a family, at the stops of a route."""

    def __init__(self, bisector: Bisector, route: Route, draft: Draft, name: str) -> None:
        self._bisector, self._route, self._draft, self._name = bisector, route, draft, name
        self.last = len(route.patches) or 1  # The ends are two stops, even with no patch between.
        self.snapshot, self._lines = cache(self._snapshot), cache(self._interpreters)

    def causes(self, change: Change) -> tuple[str, ...]:
        """The patches that bring about a change."""
        names = change.stat.split(".")
        for depth in (1, 2):
            if names[depth:] and (part := self._parts.get(".".join(names[:depth]))):
                return part.causes(change._replace(stat=".".join(names[depth:])))
        old, new = self.design(0), self.design(self.last)

        def interpreted(lines: list[Interpreter] | None) -> object:
            rounds = zip(lines or (), (new and new.rounds) or [""], strict=False)
            own = (line for line, ammo in rounds if change.ammo in (ammo, None))
            return lines and [_figure(line, change.stat) for line in own]

        def compiled(stop: int) -> object:
            return (found := self.snapshot(stop)) and found.observe(change)

        return (self._interpreted(interpreted) if old and new else ()) or self._bisect(compiled)

    def legality_causes(self) -> tuple[str, ...]:
        """The patches that make the design legal, or illegal."""

        def compiled(stop: int) -> bool | None:
            found = self._bisector.designs(self._draft, self._route.stop(stop))
            return None if found is None else self._name in found

        design = self.design(0) or self.design(self.last)
        if design and design.picks is None:  # A family's members must meet its `where` lines too.
            # Most often a patch offers a row or an input, and then no rule need be lowered.
            for observe in (bool, _are_legal):
                if causes := self._interpreted(observe):
                    return causes
        return self._bisect(compiled)

    def design(self, stop: int) -> Design | None:
        return (self._bisector.designs(self._draft, self._route.stop(stop)) or {}).get(self._name)

    def _snapshot(self, stop: int) -> Snapshot | None:
        return snapshot_of(design) if (design := self.design(stop)) else None

    @cached_property
    def _parts(self) -> dict[str, Experiment]:
        """An experiment on each design that this one or an entry names, by its snapshot path."""
        bisector, ends = self._bisector, (self._route.stop(0), self._route.stop(self.last))
        new = self.design(self.last)
        named = {**new.references} if new else {}
        for number, entry in enumerate(new.entries if new else (), 1):
            named |= {f"{entry.kind} {number}.{n}": each for n, each in entry.references.items()}
        return {
            path: Experiment(bisector, bisector.route(*ends, part.draft), part.draft, part.name)
            for path, part in named.items()
        }

    @cached_property
    def _settings(self) -> list[tuple[Input, object]] | None:
        """The design's settings, if they are all inputs and are the same wherever it is legal."""
        ends = list(filter(None, map(self.design, (0, self.last))))
        old, new = ends[0], ends[-1]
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

    def _interpreters(self, stop: int) -> list[Interpreter] | None:
        from vdesign.compiler.interpreter import lines_under  # It loads the compiler.

        rules = self._bisector.catalog(self._route.stop(stop)).rules(self._draft)
        return lines_under(rules.lowered(rules.kind(self._draft.kind) or ""), self._settings or ())

    def _interpreted(self, observe: Callable[[Any], object]) -> tuple[str, ...]:
        """Bisect without compiling. This finds nothing where only a whole build could tell."""

        def at(stop: int) -> object:
            try:
                return observe(self._lines(stop))
            except _FAILURES:
                return None

        if self.last == 1:  # Both ends are built already.
            return ()
        with suppress(_Unsteady):
            if self._settings is not None and at(0) is not None and at(self.last) is not None:
                return self._bisect(at)
        return ()

    def _bisect(self, observe: Callable[[int], object]) -> tuple[str, ...]:
        """The patches at which an observation changes. None means that it cannot be made there."""

        def between(low: int, first: object, high: int, last: object) -> tuple[str, ...]:
            if first == last:
                return ()
            for middle in _from_the_middle(low, high):
                if (seen := observe(middle)) is not None:
                    return between(low, first, middle, seen) + between(middle, seen, high, last)
            return tuple(self._route.patches[low:high])

        return between(0, observe(0), self.last, observe(self.last))


@cache
def _from_the_middle(low: int, high: int) -> list[int]:
    return sorted(range(low + 1, high), key=lambda place: abs(2 * place - low - high))


def _are_legal(lines: list[Interpreter] | None) -> bool:
    return bool(lines and all(line.is_legal() for line in lines))


def _figure(line: Interpreter, name: str) -> Datum | None:
    if name.startswith(NOTE):
        return datum_of(words) if (words := line.note(name.removeprefix(NOTE))) else None
    shown = line.shown(name)
    return datum_of(shown[0], "", ESTIMATE * bool(shown[1])) if shown else None


class _Unsteady(Exception):
    """A rule has read a fact of another design that the patches change."""


@frozen
class _Steady:
    """The facts of a design that another names, as far as they are the same at both ends."""

    old: Facts
    new: Facts

    def __getitem__(self, name: str) -> object:
        if self.old[name] != self.new[name]:
            raise _Unsteady
        return self.new[name]


def _route(before: Overrides, after: Overrides, books: _Books, kind: str | None) -> Route:
    """First take off the old patches, last to first; then put on the new, first to last."""
    old = _own_patches(books, kind)
    new = _own_patches(tuple((second, first) for first, second in books), kind)
    # Each step's patch, and where it leads: to a side, less its own patches from some place on.
    steps = [(patch, before, old, place) for place, patch in enumerate(old) if old[patch]][::-1]
    steps += [(patch, after, new, place) for place, patch in enumerate(new, 1) if new[patch]]

    @cache
    def stop(number: int) -> Overrides:
        if not 0 < number < len(steps):
            return after if number else before
        _, side, own, place = steps[number - 1]
        return side.switched(off=list(own)[place:])

    return Route([patch for patch, *_ in steps], stop)


def _own_patches(books: _Books, kind: str | None) -> dict[str, bool]:
    """In order, the patches that only the first side has, and whether each can affect a kind."""
    own: dict[str, bool] = {}
    for ours, theirs in books:
        reach, shared = _reach(ours, kind) | _reach(theirs, kind), set(theirs.patches)
        for name in (each for each in ours.patches if each not in shared):
            changes = ours.shelf.library.patches[key(name)].changes
            own[name] = not kind or any(key(each.path[0].text) in reach for each in changes)
    return own


def _reach(rules: Rulebook, kind: str | None) -> set[str]:
    """A kind, those that its designs and their entries may name, and all the parts of these."""
    kinds, parts = [kind] if kind else [], set[str]()
    for written in kinds:
        if name := rules.kind(written):
            parts |= rules.members(name).parts
            with suppress(DiagnosticError):
                program = rules.program(name)
                inputs = (i for each in (program, *program.entries) for i in each.references)
                named = {key(each) for i in inputs for each in i.form.kinds or rules.kinds}
                kinds += named.difference(kinds)
    return parts.union(kinds)
