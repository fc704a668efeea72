"""Compare a catalog under two choices of rules, or with its lock, and say why it differs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from attrs import Factory, define, field, frozen

from vdesign.base.diagnostics import Diagnostic, UsageError
from vdesign.base.host import LOCK
from vdesign.base.names import key, title_key
from vdesign.campaign.bisect import Bisector, Route, switched
from vdesign.campaign.check import locks_over, missing_lock
from vdesign.campaign.lockfile import Lock, Pair, fingerprints, open_lock, pairs
from vdesign.campaign.snapshot import Change, Snapshot, changes, observer, snapshot_of
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module, Overrides
from vdesign.syntax.designs import Draft
from vdesign.syntax.files import Switch

Status = Literal[
    "changed", "became legal", "became illegal", "illegal either way", "added", "removed"
]

EDITED = "(design edited)"  # a cause that is not a patch

_SWITCH = re.compile(r"(?:^|\s)(with|without)\s", re.IGNORECASE)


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


def read_choice(text: str | None, also: Overrides = Overrides()) -> Overrides:  # noqa: B008
    """`lloyd with a, b without c`. Each part is optional."""
    rulebook, *clauses = (part.strip(" ;,") for part in _SWITCH.split(text or ""))
    if rulebook and also.rulebook:
        raise UsageError("--to and --rulebook both name the new rulebook: keep one")
    switches = [
        Switch(patch.strip(), word.lower() == "with")
        for word, patches in zip(clauses[::2], clauses[1::2], strict=True)
        for patch in patches.split(",")
    ]
    return Overrides(rulebook or also.rulebook, (*switches, *also.switches))


def _described(choice: Overrides) -> str:
    on, off = ([each.patch for each in choice.switches if each.on is on] for on in (True, False))
    words = [choice.rulebook or "own rules"]
    words += [f"with {', '.join(on)}"] * bool(on) + [f"without {', '.join(off)}"] * bool(off)
    return " ".join(words)


def diff(catalog: Catalog, before: Overrides, after: Overrides, lock_copy: str | None) -> Diff:
    """The catalog follows its files' own rules. With no others named, the lock is the old side."""
    # A design that fails only an `expect` line is legal, and its figures are of most interest.
    for module in catalog.loader.modules.values():
        for draft in module.file.drafts:
            draft.clauses = [line for line in draft.clauses if key(line.name.text) != "expect"]
    if not any((*before, *after)):
        return _with_locks(catalog, lock_copy)
    if lock_copy:
        raise UsageError("compare either with a lock file or between rules, not both")
    return _between_rules(catalog, before, after)


class _Errors:
    """A build's errors, by the design that they make illegal."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.messages: dict[tuple[str | None, str | None], list[str]] = {}
        for each in diagnostics:
            if each.severity == "error":
                self.messages.setdefault((each.file, each.design), []).append(each.message)

    def of(self, draft: Draft) -> tuple[str, ...]:
        """The design's own or, failing that, those of its file or of the design that it is like."""
        file, messages = draft.source.path, self.messages
        inherited = [f"it is like {draft.like.text}"] if draft.like else []
        return tuple(messages.get((file, draft.name)) or messages.get((file, None)) or inherited)


def _is_mistake(problem: Diagnostic) -> bool:
    """Errors, and warnings about files rather than designs, such as one that was passed over."""
    return problem.severity == "error" or problem.design is None


def _changed(
    name: str, file: str, found: Iterable[Change], old: Snapshot, new: Snapshot
) -> Difference:
    labels = {stat: each.label for stat, each in {**old.headings, **new.headings}.items()}
    return Difference(name, file, "changed", tuple(found), labels=labels)


def _between_rules(catalog: Catalog, before: Overrides, after: Overrides) -> Diff:
    bisector = Bisector(catalog)
    old_errors, new_errors = (
        _Errors(bisector.catalog(side).build().diagnostics) for side in (before, after)
    )

    def differences(draft: Draft) -> Iterator[Difference | None]:
        """For each design that it stands for; None for one that is unchanged."""
        file = draft.source.path
        old, new = (bisector.snapshots(draft, side) or {} for side in (before, after))
        if not (old or new):
            yield Difference(draft.name, file, "illegal either way", reasons=new_errors.of(draft))
        for name in {**old, **new}:
            if name not in old or name not in new:
                status: Status = "became legal" if name in new else "became illegal"
                reasons = (old_errors if name in new else new_errors).of(draft)
                causes = bisector.route(before, after, draft).legality_causes(name)
                yield Difference(name, file, status, reasons=reasons, causes=causes)
            elif changed := changes(old[name], new[name]):
                route = bisector.route(before, after, draft)
                blamed = (each._replace(causes=route.causes(name, each)) for each in changed)
                yield _changed(name, file, blamed, old[name], new[name])
            else:
                yield None

    drafts = (draft for module in catalog.roots for draft in module.file.drafts)
    verdicts = [each for draft in drafts for each in differences(draft)]
    found = list(filter(None, verdicts))
    if old_errors.messages or new_errors.messages:
        catalog.build()
    # What is wrong under the files' own rules too is no part of a difference.
    hopeless = {(each.file, each.name) for each in found if each.status == "illegal either way"}
    mistakes = [
        each
        for each in filter(_is_mistake, catalog.diagnostics)
        if each.design is None or (each.file, each.design) in hopeless
    ]
    unchanged = len(verdicts) - len(found)
    return Diff(_described(before), _described(after), found, unchanged, mistakes)


def _with_locks(catalog: Catalog, copy: str | None) -> Diff:
    places = locks_over(catalog)
    if copy and len(places) != 1:
        raise UsageError(f"--lock stands in for one {LOCK}, but these files have {len(places)}")
    if not places:
        hint = "make one with `vdesign lock DIR`, or name rules to compare with --from and --to"
        catalog.report(missing_lock(catalog, places, hint))
    bisector, errors = Bisector(catalog), _Errors(catalog.build().diagnostics)
    found: dict[tuple[str, str], Difference | None] = {}
    for path, modules in places.items():
        with catalog.reporting():
            history = _History(open_lock(catalog.loader.host, path, copy), bisector, errors)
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
    """The old rules are gone, so they are rebuilt as far as the lock allows, by switching patches
    back. What that leaves unexplained is laid to whatever has been edited since."""

    lock: Lock
    _bisector: Bisector
    _errors: _Errors
    _pasts: dict[tuple[Module, str], _Past] = Factory(dict)

    def difference(self, pair: Pair) -> Difference | None:
        file, name, entry, design, module = pair
        if not entry:
            return Difference(name, file, "added")
        draft = design.draft if design else module and _draft(module, name)
        if not (module and draft):
            return None if module and module.file.diagnostics else Difference(name, file, "removed")
        if not design:
            return self._lost(pair, draft, self._past(module, entry.rulebook))
        now = snapshot_of(design)
        then = self.lock.locked(entry, design, now)
        if not (changed := changes(then, now)):
            return None
        past = self._past(module, entry.rulebook)
        route = self._bisector.route(past.choice, _NOW, draft)
        rebuilt = self._bisector.catalog(past.choice).designs(draft) if route.snapshots(0) else []
        explained = {
            each
            for old in rebuilt
            if old.name == name and (seen := snapshot_of(old))
            for each in changed
            if observer(each)(self.lock.locked(entry, old, seen)) == observer(each)(seen)
        }

        def blamed(change: Change) -> Change:
            causes = route.causes(name, change)
            if change not in explained:
                bearing = [p for p in past.edited if self._without(p, draft).causes(name, change)]
                if _is_edited(then, now):
                    bearing.append(EDITED)
                # A patch that has ceased to bear on the figure leaves no trace to follow.
                causes += tuple(bearing or [*past.edited, *past.deleted])
            return change._replace(causes=causes)

        return _changed(name, file, map(blamed, changed), then, now)

    def _lost(self, pair: Pair, draft: Draft, past: _Past) -> Difference:
        file, name, *_ = pair
        causes = self._bisector.route(past.choice, _NOW, draft).legality_causes(name) or tuple(
            patch for patch in past.edited if self._without(patch, draft).legality_causes(name)
        )
        if not causes and self._bisector.snapshots(draft, _NOW):  # Its family no longer has it.
            return Difference(name, file, "removed")
        reasons = self._errors.of(draft)
        return Difference(name, file, "became illegal", reasons=reasons, causes=causes)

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
            switched(
                _NOW,
                on=list({key(patch): patch for patch in dropped if key(patch) in defined}.values()),
                off=[patch for patch in now if patch not in then],
            ),
            edited=[patch for patch in now if then.get(patch, now[patch]) != now[patch]],
            deleted=[patch for patch in dropped if key(patch) not in defined],
        )

    def _without(self, patch: str, draft: Draft) -> Route:
        choices = switched(_NOW, off=[patch]), _NOW
        return Route(self._bisector, draft, choices.__getitem__, [patch])


def _draft(module: Module, name: str) -> Draft | None:
    """The design of this name, or the family that had such a member."""
    found = (module.drafts.get(title_key(each)) for each in (name, name.rpartition(" (")[0]))
    return next((each for each in found if each and name.startswith(each.name)), None)


def _is_edited(then: Snapshot, now: Snapshot) -> bool:
    parts = then.parts.keys() & now.parts.keys()
    return then.inputs != now.inputs or any(_is_edited(then.parts[p], now.parts[p]) for p in parts)
