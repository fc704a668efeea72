"""All that `check` asks for: legal designs, the campaign's rules, and the locked figures."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.host import LOCK, Host, file_error, relative
from vdesign.campaign.enforcement import evasions, overrides, unused_rules
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module
from vdesign.design.results import Result


def check(catalog: Catalog, enforce: str | None, lock: bool, locked: bool) -> Result:
    """Build a catalog, and keep the designs that pass. With `locked`, each must be in a lock."""
    result, loader = catalog.build(), catalog.loader
    failed: set[tuple[str | None, str | None]] = set()  # A whole file has no design's name.
    campaign = None
    if enforce is not None:
        with catalog.reporting():
            campaign = loader.open(enforce)
            loader.is_sound(campaign)
            catalog.report(problems := [*evasions(loader, campaign), *overrides(catalog, enforce)])
            failed |= {(each.file, None) for each in problems}
    catalog.report(unused_rules(catalog, campaign))
    places = locks_over(catalog) if lock else {}
    for path, modules in places.items():
        from vdesign.campaign.lockfile import drift

        with catalog.reporting():
            problems = list(drift(catalog, path, modules, locked))
            catalog.report(problems)
            failed |= {(each.file, each.design) for each in problems if each.severity == "error"}
    if locked:
        hint = "restore it from git, or write one with `vdesign lock DIR`"
        catalog.report(missing_lock(catalog, places, hint))
    passed = [d for d in result.designs if failed.isdisjoint([(d.file, None), (d.file, d.name)])]
    return evolve(result, designs=passed, diagnostics=catalog.diagnostics)


def locks_over(catalog: Catalog) -> dict[str, list[Module]]:
    """Each lock above or among the files asked for, with the files that are under it."""
    host = catalog.loader.host
    found: dict[str, list[Module]] = {}
    above: dict[str, set[str]] = {}
    for path in catalog.loader.locks:
        found[relative(Path(host.identity(os.path.split(path)[0]), LOCK))] = []
    for module in catalog.roots:
        path = module.file.source.path
        if (folder := os.path.split(path)[0]) not in above:
            # A link to a folder elsewhere takes no file from under its lock.
            starts = host.identity(folder), os.path.abspath(folder)  # noqa: PTH100
            above[folder] = {lock for start in starts for lock in _locks_above(host, Path(start))}
        if above[folder] and host.exists(path):  # Text and standard input are in no folder.
            for lock in above[folder]:
                found.setdefault(lock, []).append(module)
    return dict(sorted(found.items()))


def _locks_above(host: Host, start: Path) -> Iterator[str]:
    """The locks in a folder and above it, up to the top of its repository."""
    for folder in (start, *start.parents):
        if host.exists(str(folder / LOCK)):
            yield relative(Path(host.identity(str(folder)), LOCK))
        if host.exists(str(folder / ".git")):
            break


def missing_lock(
    catalog: Catalog, places: dict[str, list[Module]], hint: str
) -> tuple[Diagnostic, ...]:
    """An error at the first file that has designs and is under no lock."""
    covered = {module for modules in places.values() for module in modules}
    for module in catalog.roots:
        if module.file.drafts and module not in covered:
            message = f"there is no {LOCK} in this file's folder or above it"
            return file_error(module.file.source.path, "no-lock", message, hint).diagnostics
    return ()
