"""Guard a campaign: check it, lock its figures, and compare them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from vdesign.api import Input, Overrides, load, overrides
from vdesign.base.host import Place
from vdesign.campaign import checking
from vdesign.design.results import Result

if TYPE_CHECKING:
    from vdesign.campaign.differences import Diff


def check(
    *inputs: Input,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
    enforce: Place | None = None,
    lock: bool = True,
) -> Result:
    """Build, and also report figures that differ from a `vdesign.lock` above the files.

    `enforce` names a file of house rules, and makes it an error to follow any others.
    """
    catalog = load(inputs, overrides(rulebook, with_patches, without_patches))
    campaign = None if enforce is None else os.fspath(enforce)
    return checking.check(catalog, catalog.loader.folders, campaign, lock)


def lock(
    folder: Place,
    *,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
    force: bool = False,
) -> Result:
    """Record a folder's printed stats in its `vdesign.lock`, if the result is `ok`.

    A damaged or newer lock file is an error, unless `force` says to replace it.
    """
    from vdesign.campaign import locking

    chosen = overrides(rulebook, with_patches, without_patches)
    return locking.lock(load([Path(folder)], chosen), os.fspath(folder), force)


def diff(
    *inputs: Input, before: str | None = None, after: str | None = None, lock: Place | None = None
) -> Diff:
    """Compare designs under two choices of rules, such as "ve2" and "lloyd without gatling-rof".

    One that is left out is the files' own. With neither, compare with their `vdesign.lock`, or
    with the copy of it that `lock` names.
    """
    from vdesign.campaign import diffing

    old, new = diffing.read_choice(before), diffing.read_choice(after)
    copy = None if lock is None else os.fspath(lock)
    catalog = load(inputs, Overrides())
    return diffing.diff(catalog, catalog.loader.folders, old, new, copy)
