"""Guard a campaign: start it, check it, lock its figures, and compare them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vdesign.api import Input, Overrides, load, overrides
from vdesign.base.diagnostics import UsageError
from vdesign.base.host import LOCK, Host, Place
from vdesign.campaign.starter import RULES as RULES
from vdesign.campaign.starter import SOURCE as SOURCE
from vdesign.campaign.starter import WORKFLOW as WORKFLOW
from vdesign.campaign.starter import installed_from, starter_files
from vdesign.catalog.catalog import Catalog
from vdesign.design.results import Result

if TYPE_CHECKING:
    from vdesign.campaign.diff import Diff


def check(
    *inputs: Input,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
    enforce: Place | None = None,
    lock: bool = True,
    locked: bool = False,
) -> Result:
    """Build, and also report whatever differs from a `vdesign.lock` above the files.

    `enforce` names a file of house rules, and makes it an error to follow any others. `locked`
    makes it an error for a design to be in no lock.
    """
    catalog = load(inputs, overrides(rulebook, with_patches, without_patches))
    return check_catalog(catalog, enforce, lock, locked)


def check_catalog(
    catalog: Catalog, enforce: Place | None = None, lock: bool = True, locked: bool = False
) -> Result:
    from vdesign.campaign.check import check

    if locked and not lock:
        raise UsageError("--locked needs the lock, so leave out --no-lock")
    return check(_whole(catalog), None if enforce is None else os.fspath(enforce), lock, locked)


def lock(
    folder: Place,
    *,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
    force: bool = False,
) -> Result:
    """Record what a folder's sheets say in its `vdesign.lock`, if the result is `ok`.

    A damaged or newer lock file is an error, unless `force` says to replace it.
    """
    catalog = load([Path(folder)], overrides(rulebook, with_patches, without_patches))
    return lock_catalog(catalog, folder, force)


def lock_catalog(catalog: Catalog, folder: Place, force: bool = False) -> Result:
    from vdesign.campaign.lockfile import lock_folder

    return lock_folder(_whole(catalog), os.fspath(folder), force)


def diff(
    *inputs: Input, before: str | None = None, after: str | None = None, lock: Place | None = None
) -> Diff:
    """Compare designs under two choices of rules, such as "ve2" and "lloyd without gatling-rof".

    One that is left out is the files' own. With neither, compare with their `vdesign.lock`, or
    with the copy of it that `lock` names.
    """
    return diff_catalog(load(inputs, Overrides()), before, after, Overrides(), lock)


def diff_catalog(
    catalog: Catalog, before: str | None, after: str | None, also: Overrides, lock: Place | None
) -> Diff:
    """The catalog follows its files' own rules, and `also` is added to the new side."""
    from vdesign.campaign.diff import diff, read_choice

    copy = None if lock is None else os.fspath(lock)
    return diff(_whole(catalog), read_choice(before), read_choice(after, also), copy)


def _whole(catalog: Catalog) -> Catalog:
    """These operations cover secret designs too, and quote no secret note."""
    catalog.audience = "checks"
    return catalog


class Started(NamedTuple):
    created: dict[Path, bool]  # each of a campaign's files, and whether it is new
    source: str  # where the workflow gets vdesign, if that is known
    locking: Result | None  # unless there was a lock already


def init(folder: Path, source: str | None, host: Host) -> Started:
    """Write the files of a new campaign, and keep any that are already there."""
    source = source or installed_from()
    files = {folder / name: text.encode() for name, text in starter_files(source).items()}
    created = {path: host.create(path, data) for path, data in files.items()}
    if host.exists(str(folder / LOCK)):
        return Started(created | {folder / LOCK: False}, source, None)
    result = lock_catalog(load([folder], Overrides(), host), folder)
    return Started(created | ({folder / LOCK: True} if result.ok else {}), source, result)
