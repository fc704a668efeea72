"""Decide what a catalog is to be compared with: other rules, or its lock."""

from __future__ import annotations

import re
from collections.abc import Sequence

from attrs import evolve

from vdesign.base.diagnostics import UsageError
from vdesign.base.host import file_error
from vdesign.base.names import key
from vdesign.campaign.comparing import compare
from vdesign.campaign.differences import Diff
from vdesign.campaign.history import compare_with_locks
from vdesign.campaign.locating import NAME, locks_over
from vdesign.campaign.lockfile import Lock, read_lock, refuse_link
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module, Overrides
from vdesign.syntax.files import Switch

_SWITCH = re.compile(r"(?:^|\s)(with|without)\s", re.IGNORECASE)


def read_choice(text: str | None, also: Overrides = Overrides()) -> Overrides | None:  # noqa: B008
    """`lloyd with a, b without c`. Each part is optional; None if nothing at all is chosen."""
    rulebook, *clauses = (part.strip(" ;,") for part in _SWITCH.split(text or ""))
    if rulebook and also.rulebook:
        raise UsageError("--to and --rulebook both name the new rulebook: keep one")
    switches = [
        Switch(patch.strip(), word.lower() == "with")
        for word, patches in zip(clauses[::2], clauses[1::2], strict=True)
        for patch in patches.split(",")
    ]
    choice = Overrides(rulebook or also.rulebook, (*switches, *also.switches))
    return choice if any(choice) else None


def diff(
    catalog: Catalog,
    folders: Sequence[str],
    before: Overrides | None,
    after: Overrides | None,
    lock_copy: str | None,
) -> Diff:
    _drop_expectations(catalog)
    if before or after:
        if lock_copy:
            raise UsageError("compare either with a lock file or between rules, not both")
        return compare(catalog, before or Overrides(), after or Overrides())
    places = locks_over(catalog.roots)
    if lock_copy and len(places) != 1:
        raise UsageError(f"--lock stands in for one {NAME}, but these files have {len(places)}")
    locks: list[tuple[Lock, list[Module]]] = []
    for path, modules in places.items():
        with catalog.reporting():
            refuse_link(path)
            locks.append((evolve(read_lock(lock_copy or path), path=path), modules))
    if catalog.roots and not places:
        hint = "make one with `vdesign lock DIR`, or name rules to compare with --from and --to"
        message = f"there is no {NAME} to compare with"
        place = folders[0] if folders else catalog.roots[0].file.source.path
        catalog.report(file_error(place, "no-lock", message, hint).diagnostics)
    return compare_with_locks(catalog, locks, folders)


def _drop_expectations(catalog: Catalog) -> None:
    """A design that fails only an `expect` line is legal, and its figures are of most interest."""
    for module in catalog.loader.modules.values():
        for draft in module.file.drafts:
            draft.clauses = [line for line in draft.clauses if key(line.name.text) != "expect"]
