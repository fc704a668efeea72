"""Compare a catalog under two choices of rules, or with its lock, and say why it differs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Literal, NamedTuple

from attrs import Factory, define, field, frozen

from vdesign.base.diagnostics import Diagnostic, UsageError
from vdesign.base.host import LOCK
from vdesign.base.names import key, title_key
from vdesign.campaign.bisect import Bisector, Experiment, Route
from vdesign.campaign.check import locks_over, missing_lock
from vdesign.campaign.lockfile import Lock, Locked, Pair, fingerprints, open_lock, pairs
from vdesign.campaign.snapshot import Change, Snapshot, changes, looks_the_same
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module, Overrides
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.results import Design
from vdesign.syntax.designs import Draft

Status = Literal[
    "changed", "became legal", "became illegal", "illegal either way", "added", "removed"
]

EDITED = "(design edited)"  # a cause that is not a patch


@frozen
class Difference:
    """How one design, or one member of a family, differs."""

    name: str
    file: str
    status: Status
    changes: tuple[Change, ...] = ()
    reasons: tuple[str, ...] = ()  # why it is illegal, on the side where it is
    causes: tuple[str, ...] = ()  # the patches that made it legal or illegal
    labels: Mapping[str, str] = field(factory=dict, eq=False)  # each stat's, as on a sheet


@frozen
class Diff:
    before: str
    after: str
    designs: list[Difference]
    unchanged: int
    diagnostics: list[Diagnostic]  # mistakes that the comparison does not account for

    @property
    def ok(self) -> bool:
        return all(each.severity != "error" for each in self.diagnostics)

    @property
    def differs(self) -> bool:
        return any(design.status != "illegal either way" for design in self.designs)


def diff(catalog: Catalog, before: Overrides, after: Overrides, lock_copy: str | None) -> Diff:
    """Compare two choices of rules. If neither names any, compare the lock with today's rules."""
    # A design that fails only an `expect` line is legal, and its figures are of most interest.
    for module in catalog.loader.modules.values():
        for draft in module.file.drafts:
            draft.clauses = [line for line in draft.clauses if key(line.name.text) != "expect"]
    if not any((*before, *after)):
        return _with_locks(catalog, lock_copy)
    if lock_copy:
        raise UsageError("compare either with a lock file or between rules, not both")
    return _between_rules(catalog, before, after)


def _reasons(catalog: Catalog) -> Callable[[Draft], tuple[str, ...]]:
    """Build a catalog, and return a function that says why a design of it is illegal."""
    errors = defaultdict[tuple[str | None, str | None], list[str]](list)
    for each in catalog.build().diagnostics:
        if each.severity == "error":
            errors[each.file, each.design].append(each.message)

    def reasons(draft: Draft) -> tuple[str, ...]:
        file, inherited = draft.source.path, [f"it is like {draft.like.text}"] if draft.like else []
        return tuple(errors[file, draft.name] or errors[file, None] or inherited)

    return reasons


def _is_mistake(problem: Diagnostic) -> bool:
    """True of errors, and of warnings about files rather than designs, such as `passed-over`."""
    return problem.severity == "error" or problem.design is None


def _changed(
    name: str, file: str, old: Snapshot, new: Snapshot, causes: Callable[[Change], tuple[str, ...]]
) -> Difference | None:
    if not (found := tuple(each._replace(causes=causes(each)) for each in changes(old, new))):
        return None
    labels = {stat: each.label for stat, each in {**old.headings, **new.headings}.items()}
    return Difference(name, file, "changed", found, labels=labels)


def _between_rules(catalog: Catalog, before: Overrides, after: Overrides) -> Diff:
    bisector = Bisector(catalog)
    old_reasons, new_reasons = (_reasons(bisector.catalog(side)) for side in (before, after))

    def differences(draft: Draft) -> Iterator[Difference | None]:
        """The difference in each design that a draft stands for, or None if it is unchanged."""
        file = draft.source.path
        old, new = (bisector.designs(draft, side) or {} for side in (before, after))
        if not (old or new):
            yield Difference(draft.name, file, "illegal either way", reasons=new_reasons(draft))
        for name in {**old, **new}:
            if name in old and name in new and looks_the_same(old[name], new[name]):
                yield None
                continue
            experiment = Experiment(bisector, bisector.route(before, after, draft), draft, name)
            if (then := experiment.snapshot(0)) and (now := experiment.snapshot(experiment.last)):
                yield _changed(name, file, then, now, experiment.causes)
            else:
                status: Status = "became legal" if name in new else "became illegal"
                reasons = (old_reasons if name in new else new_reasons)(draft)
                yield Difference(name, file, status, (), reasons, experiment.legality_causes())

    drafts = (draft for module in catalog.roots for draft in module.file.drafts)
    verdicts = [each for draft in drafts for each in differences(draft)]
    found = list(filter(None, verdicts))
    if not all(bisector.catalog(side).result([]).ok for side in (before, after)):
        catalog.build()
    # What is wrong under the files' own rules too is no part of a difference.
    hopeless = {(each.file, each.name) for each in found if each.status == "illegal either way"}
    mistakes = [
        each
        for each in filter(_is_mistake, catalog.diagnostics)
        if each.design is None or (each.file, each.design) in hopeless
    ]
    unchanged = len(verdicts) - len(found)
    return Diff(str(before), str(after), found, unchanged, mistakes)


def _with_locks(catalog: Catalog, copy: str | None) -> Diff:
    places = locks_over(catalog)
    if copy and len(places) != 1:
        raise UsageError(f"--lock stands in for one {LOCK}, but these files have {len(places)}")
    if not places:
        hint = "make one with `vdesign lock DIR`, or name rules to compare with --from and --to"
        catalog.report(missing_lock(catalog, places, hint))
    bisector, reasons = Bisector(catalog), _reasons(catalog)
    found: dict[tuple[str, str], Difference | None] = {}
    for path, modules in places.items():
        with catalog.reporting():
            history = _History(open_lock(catalog.loader.host, path, copy), bisector, reasons)
            for pair in pairs(history.lock, catalog, modules):
                found[pair[:2]] = found.get(pair[:2]) or history.difference(pair)
    designs = list(filter(None, found.values()))
    told = {(each.file, each.name) for each in designs if each.status == "became illegal"}
    problems = filter(_is_mistake, catalog.diagnostics)
    mistakes = [each for each in problems if (each.file, each.design) not in told]
    return Diff(", ".join(places), "now", designs, len(found) - len(designs), mistakes)


class _Past(NamedTuple):
    """A file's rules as the lock knew them."""

    choice: Overrides
    edited: list[str]  # patches that are in force now, but in other words
    deleted: list[str]


_NOW = Overrides()


@define
class _History:
    """Explains how designs differ from a lock.

    The old rules are gone, so they are rebuilt as far as the lock allows, by switching patches
    back. Any change that this does not explain is blamed on whatever has been edited since.
    """

    lock: Lock
    _bisector: Bisector
    _reasons: Callable[[Draft], tuple[str, ...]]
    _pasts: dict[tuple[Rulebook | None, str], _Past] = Factory(dict)

    def difference(self, pair: Pair) -> Difference | None:
        file, name, entry, design, module = pair
        if not entry:
            return Difference(name, file, "added")
        if design:
            return self._drifted(file, entry, design)
        if not (module and (draft := _draft(module, name))):
            return None if module and module.file.diagnostics else Difference(name, file, "removed")
        switched, edited = self._experiments(self._past(draft, entry), draft, name)
        bearing = (patch for patch in edited if edited[patch].legality_causes())
        causes = switched.legality_causes() or tuple(bearing)
        if not causes and self._bisector.designs(draft, _NOW):  # Its family no longer has it.
            return Difference(name, file, "removed")
        return Difference(name, file, "became illegal", (), self._reasons(draft), causes)

    def _drifted(self, file: str, entry: Locked, design: Design) -> Difference | None:
        then, now = self.lock.snapshots(entry, design)
        if not changes(then, now):
            return None
        past = self._past(design.draft, entry)
        switched, edited = self._experiments(past, design.draft, design.name)
        rebuilt = self.lock.snapshots(entry, old) if (old := switched.design(0)) else None

        def causes(change: Change) -> tuple[str, ...]:
            if rebuilt and rebuilt[0].observe(change) == rebuilt[1].observe(change):
                return switched.causes(change)
            bearing = [patch for patch in edited if edited[patch].causes(change)]
            bearing += [EDITED] if _is_edited(then, now) else []
            # A patch that has ceased to bear on the figure leaves no trace to follow.
            return (*switched.causes(change), *(bearing or [*past.edited, *past.deleted]))

        return _changed(design.name, file, then, now, causes)

    def _experiments(
        self, past: _Past, draft: Draft, name: str
    ) -> tuple[Experiment, dict[str, Experiment]]:
        """One experiment from the past rules to today's, and one for each edited patch alone."""
        along = partial(Experiment, self._bisector, draft=draft, name=name)
        ends = {patch: (_NOW.switched(off=[patch]), _NOW) for patch in past.edited}
        edited = {patch: along(Route([patch], ends[patch].__getitem__)) for patch in ends}
        return along(self._bisector.route(past.choice, _NOW, draft)), edited

    def _past(self, draft: Draft, entry: Locked) -> _Past:
        catalog = self._bisector.catalog(_NOW)
        rules = catalog.rulebook(catalog.loader.modules[draft.source])
        if (wanted := (rules, entry.rulebook)) not in self._pasts:
            self._pasts[wanted] = _past_of(rules, self.lock.rulebooks.get(entry.rulebook))
        return self._pasts[wanted]


def _past_of(rules: Rulebook | None, then: dict[str, str] | None) -> _Past:
    """Compare today's rules with the fingerprints that a lock has."""
    if not rules or then is None:
        return _Past(_NOW, [], [])
    now, defined = fingerprints(rules), rules.shelf.library.patches
    dropped, added = [p for p in then if p not in now], [p for p in now if p not in then]
    return _Past(
        _NOW.switched(on=[patch for patch in dropped if key(patch) in defined], off=added),
        edited=[patch for patch in now if then.get(patch, now[patch]) != now[patch]],
        deleted=[patch for patch in dropped if key(patch) not in defined],
    )


def _draft(module: Module, name: str) -> Draft | None:
    """The design of this name, or the family that had such a member."""
    found = (module.drafts.get(title_key(each)) for each in (name, name.rpartition(" (")[0]))
    return next((each for each in found if each and name.startswith(each.name)), None)


def _is_edited(then: Snapshot, now: Snapshot) -> bool:
    parts = then.parts.keys() & now.parts.keys()
    return then.inputs != now.inputs or any(_is_edited(then.parts[p], now.parts[p]) for p in parts)
