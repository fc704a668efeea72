"""Compare a catalog under two choices of rules, or with its lock, and say why it differs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from attrs import Factory, define, field, frozen

from vdesign.base.diagnostics import Diagnostic, UsageError
from vdesign.base.host import LOCK
from vdesign.base.names import key, title_key
from vdesign.campaign.bisect import Bisector, Experiment, Route
from vdesign.campaign.check import locks_over, missing_lock
from vdesign.campaign.lockfile import Lock, Pair, fingerprints, open_lock, pairs
from vdesign.campaign.snapshot import Change, Snapshot, changes, looks_the_same, snapshot_of
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module, Overrides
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
    _pasts: dict[tuple[Module, str], _Past] = Factory(dict)

    def difference(self, pair: Pair) -> Difference | None:
        file, name, entry, design, module = pair
        if not entry:
            return Difference(name, file, "added")
        draft = design.draft if design else module and _draft(module, name)
        if not (module and draft):
            return None if module and module.file.diagnostics else Difference(name, file, "removed")
        now = design and snapshot_of(design)
        if design and now and not changes(self.lock.locked(entry, design, now), now):
            return None
        bisector, past = self._bisector, self._past(module, entry.rulebook)
        main = Experiment(bisector, bisector.route(past.choice, _NOW, draft), draft, name)
        edited = [Experiment(bisector, _without(patch), draft, name) for patch in past.edited]
        if not (design and now):
            blamed = main.legality_causes() or sum(map(Experiment.legality_causes, edited), ())
            if not blamed and bisector.designs(draft, _NOW):  # Its family no longer has it.
                return Difference(name, file, "removed")
            return Difference(name, file, "became illegal", (), self._reasons(draft), blamed)
        then, old, rebuilt = self.lock.locked(entry, design, now), main.design(0), main.snapshot(0)
        locked = self.lock.locked(entry, old, rebuilt) if old and rebuilt else None

        def causes(change: Change) -> tuple[str, ...]:
            if locked and rebuilt and locked.observe(change) == rebuilt.observe(change):
                return main.causes(change)
            bearing = [p for p, e in zip(past.edited, edited, strict=True) if e.causes(change)]
            bearing += [EDITED] if _is_edited(then, now) else []
            # A patch that has ceased to bear on the figure leaves no trace to follow.
            return (*main.causes(change), *(bearing or [*past.edited, *past.deleted]))

        return _changed(name, file, then, now, causes)

    def _past(self, module: Module, title: str) -> _Past:
        if (module, title) not in self._pasts:
            self._pasts[module, title] = self._rebuilt(module, self.lock.rulebooks.get(title))
        return self._pasts[module, title]

    def _rebuilt(self, module: Module, then: dict[str, str] | None) -> _Past:
        rules = self._bisector.catalog(_NOW).rulebook(module)
        if not rules or then is None:
            return _Past(_NOW, [], [])
        now, defined = fingerprints(rules), rules.shelf.library.patches
        dropped = [patch for patch in then if patch not in now]
        return _Past(
            _NOW.switched(
                on=[patch for patch in dropped if key(patch) in defined],
                off=[patch for patch in now if patch not in then],
            ),
            edited=[patch for patch in now if then.get(patch, now[patch]) != now[patch]],
            deleted=[patch for patch in dropped if key(patch) not in defined],
        )


def _without(patch: str) -> Route:
    """From today's rules less one patch, to today's rules."""
    return Route([patch], (_NOW.switched(off=[patch]), _NOW).__getitem__)


def _draft(module: Module, name: str) -> Draft | None:
    """The design of this name, or the family that had such a member."""
    found = (module.drafts.get(title_key(each)) for each in (name, name.rpartition(" (")[0]))
    return next((each for each in found if each and name.startswith(each.name)), None)


def _is_edited(then: Snapshot, now: Snapshot) -> bool:
    parts = then.parts.keys() & now.parts.keys()
    return then.inputs != now.inputs or any(_is_edited(then.parts[p], now.parts[p]) for p in parts)
