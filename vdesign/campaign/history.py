"""Compare a catalog with its lock.

The old rules are gone, so they are rebuilt as far as the lock allows: by switching patches back.
What that leaves unexplained is laid to whatever has been edited since.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import Factory, define

from vdesign.base.names import key
from vdesign.campaign.bisect import Laboratory, Route, switched
from vdesign.campaign.comparing import Errors, Subject
from vdesign.campaign.differences import EDITED, Diff, Difference
from vdesign.campaign.drift import Pair, pairs
from vdesign.campaign.lockfile import Lock, fingerprints, given_inputs
from vdesign.campaign.printed import Change, changes, printed
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module, Overrides
from vdesign.syntax.designs import Draft


def compare_with_locks(
    catalog: Catalog, locks: Iterable[tuple[Lock, Sequence[Module]]], folders: Sequence[str]
) -> Diff:
    errors = Errors(catalog.build().diagnostics)
    laboratory = Laboratory(catalog.loader)
    found: dict[tuple[str, str], Difference | None] = {}
    paths = []
    for lock, modules in locks:
        paths.append(lock.path)
        history = _History(lock, laboratory, errors)
        for pair in pairs(lock, catalog, modules, folders):
            found[pair.file, pair.name] = found.get(pair[:2]) or history.difference(pair)
    designs = [each for each in found.values() if each]
    told = {(each.file, each.name) for each in designs if each.status == "became illegal"}
    mistakes = [each for each in errors.all if (each.file, each.design) not in told]
    return Diff(", ".join(paths), "now", designs, len(found) - len(designs), mistakes)


@define
class _Past:
    """A file's rules as the lock knew them."""

    choice: Overrides
    edited: list[str]  # patches that are in force now, but in other words
    deleted: list[str]


@define
class _History:
    _lock: Lock
    _laboratory: Laboratory
    _errors: Errors
    _pasts: dict[tuple[Module, str], _Past] = Factory(dict)
    _drafts: dict[Module, dict[str, Draft]] = Factory(dict)

    def difference(self, pair: Pair) -> Difference | None:
        file, name, locked, design, module = pair
        if not locked:
            return Difference(name, file, "added")
        if not (module and (draft := design.draft if design else self._draft(module, name))):
            hidden = module and module.file.diagnostics
            return None if hidden else Difference(name, file, "removed")
        changed = list(changes(locked.figures, printed(design))) if design else []
        if design and not changed:
            return None
        subject, past = Subject(draft), self._past(module, locked.rulebook)
        route = self._laboratory.route(past.choice, self._now, draft)
        if design:
            blamed = (self._blamed(subject, pair, change, past, route) for change in changed)
            return Difference(name, file, "changed", tuple(blamed))
        causes = subject.legality_causes(name, route) or tuple(
            patch for patch in past.edited if subject.legality_causes(name, self._without(patch))
        )
        reasons = self._errors.of(draft)
        is_legal = subject.figures(self._laboratory.catalog(self._now))
        if not causes and is_legal:  # Its family no longer includes it.
            return Difference(name, file, "removed")
        return Difference(name, file, "became illegal", reasons=reasons, causes=causes)

    @property
    def _now(self) -> Overrides:
        return self._laboratory.loader.overrides

    def _draft(self, module: Module, name: str) -> Draft | None:
        """The design of this name, or the family that had such a member."""
        if module not in self._drafts:
            self._drafts[module] = {draft.name: draft for draft in module.file.drafts}
        drafts = self._drafts[module]
        return drafts.get(name) or drafts.get(name.rpartition(" (")[0])

    def _past(self, module: Module, title: str) -> _Past:
        if (module, title) not in self._pasts:
            self._pasts[module, title] = self._rebuilt(module, self._lock.rulebooks.get(title))
        return self._pasts[module, title]

    def _rebuilt(self, module: Module, then: dict[str, str] | None) -> _Past:
        rules = not module.game and self._laboratory.catalog(self._now).rulebook(module)
        if not rules or then is None:
            return _Past(self._now, [], [])
        now, defined = fingerprints(rules), rules.shelf.library.patches
        dropped = [patch for patch in then if patch not in now]
        return _Past(
            switched(
                self._now,
                on=list({key(patch): patch for patch in dropped if key(patch) in defined}.values()),
                off=[patch for patch in now if patch not in then],
            ),
            edited=[patch for patch in now if then.get(patch, now[patch]) != now[patch]],
            deleted=[patch for patch in dropped if key(patch) not in defined],
        )

    def _blamed(
        self, subject: Subject, pair: Pair, change: Change, past: _Past, route: Route
    ) -> Change:
        assert pair.locked
        causes = subject.causes(pair.name, change, route)
        rebuilt = (subject.figures(route.stop(0)) or {}).get(pair.name)
        locked = pair.locked.figures
        if rebuilt and not any(
            other.stat == change.stat and (not change.ammo or other.ammo in (change.ammo, None))
            for other in changes(locked, rebuilt)
        ):
            return change._replace(causes=causes)
        return change._replace(causes=(*causes, *self._edits(subject, pair, change, past)))

    def _edits(self, subject: Subject, pair: Pair, change: Change, past: _Past) -> list[str]:
        """The edited patches that bear on a figure, and the design if it is edited."""
        assert pair.locked
        bearing = [
            patch
            for patch in past.edited
            if subject.causes(pair.name, change, self._without(patch))
        ]
        if pair.design and given_inputs(pair.design) != pair.locked.inputs:
            return [*bearing, EDITED]
        # A patch that has ceased to bear on the figure leaves no trace to follow.
        return bearing or [*past.edited, *past.deleted]

    def _without(self, patch: str) -> Route:
        choices = switched(self._now, off=[patch]), self._now
        return Route(lambda number: self._laboratory.catalog(choices[number]), [patch])
