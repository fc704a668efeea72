"""The library's front door. The commands go through it too."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.disk import Disk, files_at, folders
from vdesign.base.source import Source, Span
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Loader, Module, Overrides
from vdesign.design.results import Result
from vdesign.syntax.files import Switch

if TYPE_CHECKING:
    from vdesign.campaign.differences import Diff

# A `str` is the text of a file. A file or folder is a `Path`.
Input = str | os.PathLike[str] | Source
Place = str | os.PathLike[str]

TEXT = "<text>"


def build(
    *inputs: Input,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
) -> Result:
    """Compile designs. Mistakes in them come back as diagnostics, and are never raised.

    The rulebook and patches named here override the files' own choice; an unknown one raises
    `UsageError`.
    """
    return load(inputs, overrides(rulebook, with_patches, without_patches)).build()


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
    from vdesign.campaign import checking

    catalog = load(inputs, overrides(rulebook, with_patches, without_patches))
    campaign = None if enforce is None else os.fspath(enforce)
    return checking.check(catalog, _folders(inputs), campaign, lock)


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
    return diffing.diff(load(inputs, Overrides()), _folders(inputs), old, new, copy)


def overrides(
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
) -> Overrides:
    on = [Switch(patch, True) for patch in with_patches]
    return Overrides(rulebook, (*on, *(Switch(patch, False) for patch in without_patches)))


def load(inputs: Iterable[Input], chosen: Overrides, disk: Disk | None = None) -> Catalog:
    """Parse some inputs and their imports, ready to build."""
    catalog = Catalog(Loader(disk or Disk(), chosen))
    roots: list[Module] = []
    for each in inputs:
        if isinstance(each, str | Source):
            roots.append(catalog.loader.add(Source(TEXT, each) if isinstance(each, str) else each))
        else:
            roots += _open(catalog, os.fspath(each))
    catalog.roots = list(dict.fromkeys(roots))
    catalog.report(filter(None, map(_emptiness, catalog.roots)))
    return catalog


def _folders(inputs: Iterable[Input]) -> list[str]:
    return folders(os.fspath(each) for each in inputs if isinstance(each, os.PathLike))


def _open(catalog: Catalog, path: str) -> list[Module]:
    modules: list[Module] = []
    paths: list[str] = []
    with catalog.reporting():
        paths = files_at(path)
    for each in paths:
        with catalog.reporting():
            modules.append(catalog.loader.open(each))
    return modules


def _emptiness(module: Module) -> Diagnostic | None:
    file = module.file
    if file.drafts or file.definitions or file.imports or file.diagnostics:
        return None
    hint = 'a design starts like this: gun "Name" {'
    return Diagnostic("empty-file", "this file has no designs", Span(file.source, 0, 0), hint)
