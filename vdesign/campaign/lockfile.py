"""The lock file: what it records, which designs it speaks for, and reading and writing it."""

from __future__ import annotations

import json
import os
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from json.encoder import encode_basestring as _json
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

from attrs import define, evolve

from vdesign.base import VERSION, limits
from vdesign.base.cache import digest
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Severity, UsageError, error_at
from vdesign.base.host import LOCK, Host, decode, file_error, portable, relative
from vdesign.base.names import excerpt, key
from vdesign.base.source import Source, Span
from vdesign.campaign.format_1 import Format1Entry
from vdesign.campaign.snapshot import Data, Datum, Snapshot, changes, is_prose, snapshot_of
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module
from vdesign.compiler.rulebook import Rulebook, Shelf
from vdesign.design.results import Design, Result
from vdesign.syntax.files import phrase_span

FORMAT = 2
SHIPPED = "shipped"

# Figures take more room than the designs that they come from.
_MOST_BYTES = 16 * limits.FILE_BYTES


Locked = Snapshot | Format1Entry  # one design, in a lock of either format


@define
class Lock:
    rulebooks: dict[str, dict[str, str]]  # each one's patches, with fingerprints
    files: dict[str, dict[str, Any]]  # each `Locked`, by path from the lock and then by name
    release: str = ""  # of the vdesign that wrote it
    path: str = ""

    @property
    def folder(self) -> str:
        return os.path.split(self.path)[0] or os.curdir

    def snapshots(self, entry: Locked, design: Design) -> tuple[Snapshot, Snapshot]:
        """A design's sheet as locked and as now. Notes that only a new release reworded agree."""
        now = snapshot_of(design)
        then = entry if isinstance(entry, Snapshot) else entry.beside(design, now)
        has_same_patches = self.rulebooks.get(entry.rulebook, {}) == fingerprints(design.rules)
        if self.release != _release() and has_same_patches and then != now:
            then = _reworded(then, now)
        return then, now


def _reworded(then: Snapshot, now: Snapshot) -> Snapshot:
    """A locked snapshot with today's prose, except where only the numbers in that differ."""

    def merged(old: Data, new: Data) -> Data:
        worded_alike = {name for name in old if name in new and old[name].value == new[name].value}
        kept = {n: each for n, each in old.items() if not is_prose(n) or n in worded_alike}
        return {name: each for name, each in new.items() if is_prose(name)} | kept

    return evolve(
        then,
        stats=merged(then.stats, now.stats),
        rounds={ammo: merged(own, now.rounds.get(ammo, {})) for ammo, own in then.rounds.items()},
        parts={name: _reworded(old, now.parts.get(name, old)) for name, old in then.parts.items()},
    )


@cache
def _release() -> str:
    return f"{VERSION}+{Shelf(()).digest[:8]}"


@lru_cache(maxsize=64)
def fingerprints(rules: Rulebook) -> dict[str, str]:
    """For each patch in force, a hash that changes with its words but not with its layout."""
    house = {
        key(phrase_span(file.source, patch.children[0]).text): patch
        for file in rules.shelf.house
        for definition in file.definitions
        for patch in definition.find_data("patch")
    }
    return {
        name: digest(*map(str, tree.scan_values(bool)))[:8] if tree else SHIPPED
        for name, tree in ((name, house.get(key(name))) for name in rules.patches)
    }


def lock_folder(catalog: Catalog, folder: str, force: bool) -> Result:
    """Nothing is written if there is an error, in a design or in the lock that is there."""
    host, path = catalog.loader.host, portable(Path(folder, LOCK))
    if host.exists(folder) and not host.is_folder(folder):
        raise UsageError(f"a lock is for a whole folder: try `vdesign lock {Path(folder).parent}`")
    with catalog.reporting():
        _refuse_link(host, path)
        if host.exists(path) and not force:
            open_lock(host, path)
    result = catalog.build()
    if result.ok:
        host.rewrite(path, _text_of(host, folder, result.designs).encode(errors="backslashreplace"))
    return result


def _text_of(host: Host, folder: str, designs: Iterable[Design]) -> str:
    files: dict[str, dict[str, object]] = {}
    rulebooks = {}
    for design in designs:
        rulebooks[title := design.rules_title] = fingerprints(design.rules)
        entry = _sections(snapshot_of(design)) | {"rulebook": title}
        files.setdefault(design.file, {})[design.name] = entry
    named = {_name(host, folder, file): entries for file, entries in files.items()}
    head = f' "format": {FORMAT},\n "release": "{_release()}",'
    return "{\n" + head + _laid_out({"files": named, "rulebooks": rulebooks}, "\n")[1:] + "\n"


def _sections(snapshot: Snapshot) -> dict[str, object]:
    sections = {
        "kind": snapshot.kind,
        "inputs": snapshot.inputs,
        "defaults": snapshot.defaults,
        "stats": snapshot.stats,
        "rounds": snapshot.rounds,
        "parts": {name: _sections(part) for name, part in snapshot.parts.items()},
    }
    return {name: each for name, each in sections.items() if each}


def _laid_out(members: dict[str, Any], indent: str) -> str:
    """A JSON object, sorted and with one figure a line, for a pull request to show."""
    inner = indent + " "
    items = [
        f"{_json(name)}: {_laid_out(value, inner)}" if type(value) is dict else _line(name, value)
        for name, value in sorted(members.items())
    ]
    return f"{{{inner}{f',{inner}'.join(items)}{indent}}}" if items else "{}"


@lru_cache(maxsize=4096)
def _line(name: str, value: Datum | str) -> str:
    return f"{_json(name)}: {_inline(value)}"


def _inline(datum: Datum | str) -> str:
    if isinstance(datum, str):
        return _json(datum)
    value, unit, mark, numbers = datum
    text = f'"value": {_json(value) if isinstance(value, str) else value}'
    text += f', "unit": {_json(unit)}' if unit else ""
    text += f', "mark": {_json(mark)}' if mark else ""
    text += f', "numbers": [{", ".join(map(_inline, numbers))}]' if numbers else ""
    return f"{{{text}}}"


def open_lock(host: Host, path: str, copy: str | None = None) -> Lock:
    """The lock at a path, or a copy that stands in for it."""
    _refuse_link(host, path)
    return evolve(_read(host, copy or path), path=path)


def _read(host: Host, path: str) -> Lock:
    # cattrs is slow to import.
    from cattrs import BaseValidationError
    from cattrs.cols import namedtuple_dict_structure_factory as from_dict
    from cattrs.preconf.json import make_converter

    def damaged(why: str, span: Span | None = None) -> DiagnosticError:
        hint = "restore it from git, or write a new one with `vdesign lock --force`"
        span = span or Span(Source(path, ""), 0, 0)
        return error_at("bad-lock", f"the lock file is damaged: {why}", span, hint)

    try:
        source = decode(path, host.read_bytes(path, _MOST_BYTES))
    except DiagnosticError as error:
        if error.diagnostics[0].code == "no-file":
            raise
        raise damaged(str(error)) from None
    try:
        data = json.loads(
            source.text, parse_float=_finite, parse_constant=_finite, parse_int=_whole
        )
        if data["format"] > FORMAT:
            message = f"this lock file has format {data['format']}, and is from a newer vdesign"
            hint = f"upgrade vdesign: this one reads formats 1 and {FORMAT}"
            raise file_error(path, "newer-lock", message, hint)
        converter = make_converter(detailed_validation=False)
        converter.register_structure_hook(Datum, from_dict(Datum, converter, False))
        entry: Any = {1: Format1Entry, FORMAT: Snapshot}[data["format"]]
        lock = converter.structure(data, Lock)
        files = converter.structure(lock.files, dict[str, dict[str, entry]])
    except json.JSONDecodeError as error:
        why = "an unfinished merge" if "\n<<<<<<<" in source.text else "it is not JSON"
        raise damaged(why, Span(source, error.pos, error.pos + 1)) from None
    except (BaseValidationError, AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise damaged("it lacks the shape that `vdesign lock` gives it") from None
    return evolve(lock, files={_composed(name): each for name, each in files.items()})


def _finite(text: str) -> float:
    if not isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _whole(text: str) -> int:
    _finite(text)
    return int(text)


def _refuse_link(host: Host, path: str) -> None:
    """A stranger's link could have some other file read, or overwritten."""
    if host.is_link(path):
        raise file_error(path, "bad-lock", f"{LOCK} may not be a link", "delete it")


def _name(host: Host, folder: str, file: str) -> str:
    """How a lock spells a file's path, whatever the system and the working directory."""
    place, name = os.path.split(file)
    return _composed(relative(Path(host.identity(place), name), host.identity(folder)))


def _composed(name: str) -> str:
    """macOS may give `é` as two characters, where git stores one."""
    return unicodedata.normalize("NFC", name)


class Pair(NamedTuple):
    """A design that is in the lock, or legal now, or both."""

    file: str
    name: str
    entry: Locked | None
    design: Design | None
    module: Module | None  # None if the file was not read


def pairs(lock: Lock, catalog: Catalog, modules: list[Module]) -> Iterator[Pair]:
    """The designs of some files, and of any other locked file under a folder that was asked for."""
    host = catalog.loader.host
    names = {each: _name(host, lock.folder, each.file.source.path) for each in modules}
    present = set(names.values())
    paths = {
        name: portable(os.path.normpath(Path(lock.folder, name)))
        for name in lock.files
        if name not in present and "\0" not in name
    }
    # A file may have been moved, and a link left in its place.
    moved = {host.identity(path): name for name, path in paths.items()}
    for module, name in names.items():
        if name not in lock.files and module.identity in moved:
            del paths[name := moved[module.identity]]
        file, entries = module.file.source.path, lock.files.get(name, {})
        designs = {each.name: each for each in catalog.all_designs(module.file.drafts)}
        for title in {**designs, **entries}:
            yield Pair(file, title, entries.get(title), designs.get(title), module)
    home, asked = Path(host.identity(lock.folder)), catalog.loader.folders
    scopes = {Path(way(each)) for each in asked for way in (host.identity, os.path.abspath)}
    for name, path in paths.items():
        if not scopes.isdisjoint((home / name).parents):
            yield from (Pair(path, *each, None, None) for each in lock.files[name].items())


def drift(catalog: Catalog, path: str, modules: list[Module], locked: bool) -> Iterator[Diagnostic]:
    """How some files differ from the lock at a path. With `locked`, it must have every design."""
    lock = open_lock(catalog.loader.host, path)
    folder = f'"{lock.folder}"' if " " in lock.folder else lock.folder
    hint = f"if this is intended, run `vdesign lock {folder}` and commit the lock"
    # A design that an error hides is not missing as well.
    hiding = {
        module
        for module in modules
        if module.file.diagnostics or not all(map(catalog.designs, module.file.drafts))
    }
    for file, name, entry, design, module in pairs(lock, catalog, modules):
        quoted = f'"{excerpt(name)}"'
        severity: Severity = "error"
        if design and entry:
            if not (changed := changes(*lock.snapshots(entry, design))):
                continue
            listed = "; ".join(f"{c.subject} {excerpt(c.old)} → {excerpt(c.new)}" for c in changed)
            code, message = "lock-drift", f"{quoted} has drifted from the lock: {listed}"
        elif design:
            code, message = "not-locked", f"{quoted} is not in the lock"
            severity = "error" if locked else "warning"
        elif not module and catalog.loader.host.exists(file):
            code, message = "lock-missing", f"{quoted} is in the lock, but {file} was not checked"
        elif module not in hiding:
            code, message = "lock-missing", f"{quoted} is in the lock, but no longer in {file}"
        else:
            continue
        span = design.draft.title if design else Span(Source(lock.path, ""), 0, 0)
        yield Diagnostic(code, message, span, hint, severity, design=name)
