"""Look after a campaign's files: start, format, check and lock them, and compare their figures.

Checks, locks and comparisons cover secret designs too, and quote no secret note.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Unpack

from vdesign.api import Input, Progress, Result, Setup, load
from vdesign.base import resources
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError
from vdesign.base.host import LOCK, STDIN, Host, Place, file_error
from vdesign.base.source import Source
from vdesign.catalog.modules import Overrides

if TYPE_CHECKING:
    from vdesign.campaign.diff import Diff

RULES = "house/rules.wpn"
WORKFLOW = ".github/workflows/weapons.yml"
SOURCE = "VDESIGN_SOURCE"
# The template of each file of a new campaign.
_TEMPLATES = {
    RULES: "rules.wpn",
    "weapons/examples.wpn": "examples.wpn",
    WORKFLOW: "workflow.yml",
    ".pre-commit-config.yaml": "pre-commit-config.yaml",
}


def check(
    *inputs: Input,
    enforce: Place | None = None,
    lock: bool = True,
    locked: bool = False,
    **setup: Unpack[Setup],
) -> Result:
    """Build, and also report whatever differs from a `vdesign.lock` above the files.

    `enforce` names a file of house rules, and makes it an error to follow any others. `locked`
    makes it an error for a design to be in no lock.
    """
    from vdesign.campaign.check import check

    if locked and not lock:
        raise UsageError("--locked needs the lock, so leave out --no-lock")
    catalog = load(inputs, audience="checks", **setup)
    return check(catalog, None if enforce is None else os.fspath(enforce), lock, locked)


def lock(folder: Place, *, force: bool = False, **setup: Unpack[Setup]) -> Result:
    """Record what a folder's sheets say in its `vdesign.lock`, if the result is `ok`.

    A damaged or newer lock file is an error, unless `force` says to replace it.
    """
    from vdesign.campaign.lockfile import lock_folder

    return lock_folder(load([Path(folder)], audience="checks", **setup), os.fspath(folder), force)


def diff(
    *inputs: Input,
    before: str | None = None,
    after: str | None = None,
    lock: Place | None = None,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
    host: Host | None = None,
    progress: Progress | None = None,
) -> Diff:
    """Compare designs under two choices of rules, such as "ve2" and "lloyd without gatling-rof".

    A side that is left out follows the files' own rules. `rulebook` and the patches are added to
    `after`. With no rules named, compare with the files' `vdesign.lock`, or its copy at `lock`.
    """
    from vdesign.campaign.diff import diff

    old, new = Overrides.read(before or ""), Overrides.read(after or "")
    if new.rulebook and rulebook:
        raise UsageError("--to and --rulebook both name the new rulebook: keep one")
    new = Overrides(new.rulebook or rulebook, new.switches).switched(with_patches, without_patches)
    catalog = load(inputs, audience="checks", host=host, progress=progress)
    return diff(catalog, old, new, None if lock is None else os.fspath(lock))


class Started(NamedTuple):
    created: dict[Path, bool]  # each of a campaign's files, and whether it is new
    source: str  # where the workflow gets vdesign, if that is known
    locking: Result | None  # unless there was a lock already


def init(folder: Path, source: str | None, host: Host) -> Started:
    """Write the files of a new campaign, and keep any that are already there."""
    source, templates = source or _installed_from(), resources.folder("templates") / "campaign"
    texts = {path: (templates / name).read_text("utf-8") for path, name in _TEMPLATES.items()}
    texts[WORKFLOW] = texts[WORKFLOW].replace(f'{SOURCE}: ""', f"{SOURCE}: {json.dumps(source)}")
    created = {folder / path: host.create(folder / path, texts[path].encode()) for path in texts}
    if host.exists(str(folder / LOCK)):
        return Started(created | {folder / LOCK: False}, source, None)
    result = lock(folder, host=host)
    return Started(created | ({folder / LOCK: True} if result.ok else {}), source, result)


def _installed_from() -> str:
    """The address that this very version came from, if pip recorded one that CI could reach."""
    from importlib.metadata import distributions  # slow to import

    records = (each.read_text("direct_url.json") for each in distributions(name="vdesign"))
    record = json.loads(next(filter(None, records), "{}"))
    url: str = record.get("url", "")
    if not url.startswith("https://"):
        return ""
    if vcs := record.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return f"{url}#subdirectory={record['subdirectory']}" if "subdirectory" in record else url


class Formatting(NamedTuple):
    texts: dict[str, str]  # by path, the canonical text of each file that could be formatted
    untidy: list[str]  # the files that had another text
    diagnostics: list[Diagnostic]  # why a file was not formatted; other mistakes are for `check`


def format_files(*inputs: Input, rewrite: bool, host: Host) -> Formatting:
    from vdesign.editing.formatter import formatted

    catalog = load(inputs, host=host)
    read = catalog.loader.modules
    unread = [each for each in catalog.diagnostics if not each.span or each.span.source not in read]
    done = Formatting({}, [], unread)
    for module in catalog.roots:
        source = module.file.source
        try:
            text = done.texts[source.path] = formatted(catalog, module)
            if _is_tidy(host, source, text):
                continue
            if rewrite and source.path != STDIN:
                host.rewrite(source.path, text.encode())
            done.untidy.append(source.path)
        except DiagnosticError as error:
            done.diagnostics.extend(error.diagnostics)
        except UsageError as error:
            done.diagnostics.extend(file_error(source.path, "unwritable", str(error)).diagnostics)
    return done


def _is_tidy(host: Host, source: Source, text: str) -> bool:
    """The encoding is part of the layout. Line ends are not, as git on Windows changes them."""
    if source.text != text:
        return False
    return source.path == STDIN or host.read_bytes(source.path).replace(b"\r", b"") == text.encode()
