"""All that `check` asks for: legal designs, the campaign's rules, and the locked figures."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from vdesign.campaign.locating import locks_over
from vdesign.catalog.catalog import Catalog
from vdesign.design.results import Result


def check(catalog: Catalog, folders: Sequence[str], enforce: str | None, lock: bool) -> Result:
    """`folders` are those that the caller named: a locked file that has left one is missed."""
    result = catalog.build()
    evading: set[str | None] = set()
    drifting: set[tuple[str | None, str | None]] = set()
    if enforce is not None:
        from vdesign.campaign.enforcement import evasions

        with catalog.reporting():
            campaign = catalog.loader.open(enforce)
            catalog.rulebook(campaign)
            catalog.report(problems := evasions(catalog.loader, campaign))
            evading = {problem.file for problem in problems}
    for path, modules in locks_over(catalog.roots if lock else ()).items():
        from vdesign.campaign.drift import drift
        from vdesign.campaign.lockfile import read_lock, refuse_link

        with catalog.reporting():
            refuse_link(path)
            catalog.report(problems := list(drift(read_lock(path), catalog, modules, folders)))
            drifting |= {(each.file, each.design) for each in problems if each.severity == "error"}
    passed = [
        design
        for design in result.designs
        if design.file not in evading and (design.file, design.name) not in drifting
    ]
    return evolve(result, designs=passed, diagnostics=catalog.diagnostics)
