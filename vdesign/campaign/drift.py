"""Set a catalog beside its lock, design by design."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from vdesign.base.diagnostics import Diagnostic, Severity
from vdesign.base.names import excerpt
from vdesign.base.source import Source, Span
from vdesign.campaign.lockfile import Entry, Lock
from vdesign.campaign.printed import changes, printed
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module
from vdesign.design.results import Design


class Pair(NamedTuple):
    """A design that is in the lock, or legal now, or both."""

    file: str
    name: str
    locked: Entry | None
    design: Design | None
    module: Module | None  # None if the file is gone


def pairs(
    lock: Lock, catalog: Catalog, modules: Sequence[Module], folders: Sequence[str]
) -> Iterator[Pair]:
    """For some files, and for those that have vanished from some folders."""
    for module in modules:
        file = module.file.source.path
        entries = lock.files.get(lock.name_of(file), {})
        designs = designs_of(catalog, module)
        for name in {**designs, **entries}:
            yield Pair(file, name, entries.get(name), designs.get(name), module)
    searched = [lock.name_of(str(Path(folder, "_")))[:-1] for folder in folders]
    for name, entries in lock.files.items():
        file = lock.path_of(name)
        within = any(name.startswith(each) or each.startswith("../") for each in searched)
        if within and not os.path.lexists(file):
            yield from (Pair(file, design, entry, None, None) for design, entry in entries.items())


def designs_of(catalog: Catalog, module: Module) -> dict[str, Design]:
    return {each.name: each for draft in module.file.drafts for each in catalog.designs(draft)}


def drift(
    lock: Lock, catalog: Catalog, modules: Sequence[Module], folders: Sequence[str]
) -> Iterator[Diagnostic]:
    hint = f"if this is intended, run `vdesign lock {shlex.quote(lock.folder)}` and commit the lock"
    # A design that an error hides is not missing as well.
    hiding = {
        module
        for module in modules
        if module.file.diagnostics or not all(map(catalog.designs, module.file.drafts))
    }
    for file, name, locked, design, module in pairs(lock, catalog, modules, folders):
        quoted = f'"{excerpt(name)}"'
        severity: Severity = "error"
        if design and locked:
            changed = changes(locked.figures, printed(design))
            if not (listed := "; ".join(f"{c.subject} {c.old} → {c.new}" for c in changed)):
                continue
            code, message = "lock-drift", f"{quoted} has drifted from the lock: {listed}"
        elif design:
            code, message, severity = "not-locked", f"{quoted} is not in the lock", "warning"
        elif module not in hiding:
            code, message = "lock-missing", f"{quoted} is in the lock, but no longer in {file}"
        else:
            continue
        span = design.draft.title if design else Span(Source(lock.path, ""), 0, 0)
        yield Diagnostic(code, message, span, hint, severity, design=name)
