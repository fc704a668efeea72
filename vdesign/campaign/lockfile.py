"""The lock file: what it records, and reading and writing it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from attrs import Factory, define

from vdesign.base import cache, host, limits
from vdesign.base.diagnostics import DiagnosticError, error_at
from vdesign.base.names import key
from vdesign.base.source import Source, Span
from vdesign.campaign.locating import NAME, located
from vdesign.campaign.printed import Printed, printed
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.results import Design, Weapon
from vdesign.syntax.files import phrase_span

FORMAT = 1
SHIPPED = "shipped"

# Figures take more room than the designs that they come from.
_MOST_BYTES = 8 * limits.FILE_BYTES


class Entry(NamedTuple):
    """One design. Only its figures are enforced: the rest lets `diff` say why they changed."""

    figures: Printed
    inputs: str
    rulebook: str


@define
class Lock:
    path: str
    files: dict[str, dict[str, Entry]] = Factory(dict)  # by path from the lock, then design
    rulebooks: dict[str, dict[str, str]] = Factory(dict)  # each one's patches, with fingerprints

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path) or os.curdir  # noqa: PTH120

    def name_of(self, file: str) -> str:
        """How the lock spells a file's path, whatever the working directory."""
        return Path(os.path.relpath(located(file), os.path.realpath(self.folder))).as_posix()

    def path_of(self, name: str) -> str:
        return os.path.normpath(Path(self.folder, name))


def lock_of(path: str, designs: Iterable[Design]) -> Lock:
    lock = Lock(path)
    names: dict[str, str] = {}
    for design in designs:
        rulebook = design.rulebook
        if isinstance(design, Weapon) and (rulebook := design.rules.title) not in lock.rulebooks:
            lock.rulebooks[rulebook] = fingerprints(design.rules)
        if design.file not in names:
            names[design.file] = lock.name_of(design.file)
        entry = Entry(printed(design), given_inputs(design), rulebook)
        lock.files.setdefault(names[design.file], {})[design.name] = entry
    return lock


def given_inputs(design: Design) -> str:
    """What the author chose, in a spelling that layout, order and synonyms do not affect."""
    given = set(map(key, design.settings))
    inputs = {name: value for name, value in design.inputs.items() if key(name) in given}
    inputs |= {name: f"({given_inputs(other)})" for name, other in design.references.items()}
    return "; ".join(
        f"{name} {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in sorted(inputs.items())
    )


def fingerprints(rules: Rulebook) -> dict[str, str]:
    """For each patch in force, something that changes with its words but not with its layout."""
    house = {
        key(phrase_span(file.source, patch.children[0]).text): patch
        for file in rules.shelf.house
        for definition in file.definitions
        for patch in definition.find_data("patch")
    }
    return {
        name: cache.digest(*map(str, tree.scan_values(bool)))[:8] if tree else SHIPPED
        for name, tree in ((name, house.get(key(name))) for name in rules.patches)
    }


def write_lock(lock: Lock) -> None:
    files = {
        name: {
            design: {"inputs": inputs, "rulebook": rulebook, "stats": figures.stats}
            | ({"rounds": figures.rounds} if figures.rounds else {})
            for design, (figures, inputs, rulebook) in entries.items()
        }
        for name, entries in lock.files.items()
    }
    fields = {"format": FORMAT, "files": files, "rulebooks": lock.rulebooks}
    body = (f' "{name}": {_indented(value)}' for name, value in fields.items())
    text = "{\n" + ",\n".join(body) + "\n}\n"
    host.Host().rewrite(lock.path, text.encode(errors="backslashreplace"))


def _indented(value: object) -> str:
    return json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False).replace("\n", "\n ")


def refuse_link(path: str) -> None:
    """A stranger's link could have some other file read, or overwritten."""
    if Path(path).is_symlink():
        raise host.file_error(path, "bad-lock", f"{NAME} may not be a link", "delete it")


def read_lock(path: str) -> Lock:
    hint = "restore it from git, or write a new one with `vdesign lock --force`"
    try:
        source = host.decode(path, host.Host().read_bytes(path, _MOST_BYTES))
    except DiagnosticError as error:
        (cause,) = error.diagnostics
        if cause.code == "no-file":
            raise
        message = f"the lock file is damaged: {cause.message}"
        raise host.file_error(path, "bad-lock", message, hint) from None
    try:
        return _parse(source)
    except json.JSONDecodeError as error:
        cause_ = "an unfinished merge" if "\n<<<<<<<" in source.text else "it is not JSON"
        span = Span(source, error.pos, error.pos + 1)
        raise error_at("bad-lock", f"the lock file is damaged: {cause_}", span, hint) from None
    except (KeyError, ValueError, RecursionError):
        message = "the lock file is damaged: it lacks the shape that `vdesign lock` gives it"
        raise host.file_error(path, "bad-lock", message, hint) from None


def _parse(source: Source) -> Lock:
    data = _expect(json.loads(source.text), dict)
    if _expect(data["format"], int) > FORMAT:
        message = f"this lock file has format {data['format']}, and is from a newer vdesign"
        hint = f"upgrade vdesign: this one reads format {FORMAT}"
        raise host.file_error(source.path, "newer-lock", message, hint)
    if data["format"] != FORMAT:
        raise ValueError
    files = {
        name: {design: _entry(entry) for design, entry in _items(entries)}
        for name, entries in _items(data["files"])
    }
    rulebooks = {name: _texts(patches) for name, patches in _items(data["rulebooks"])}
    return Lock(source.path, files, rulebooks)


def _entry(data: Any) -> Entry:
    stats = {
        stat: figure if isinstance(figure, str) else _texts(figure)
        for stat, figure in _items(_expect(data, dict)["stats"])
    }
    rounds = [_expect(name, str) for name in _expect(data.get("rounds", []), list)]
    inputs, rulebook = (_expect(data[field], str) for field in ("inputs", "rulebook"))
    return Entry(Printed(rounds, stats), inputs, rulebook)


def _texts(data: Any) -> dict[str, str]:
    return {name: _expect(text, str) for name, text in _items(data)}


def _items(data: Any) -> Iterable[tuple[str, Any]]:
    return dict(_expect(data, dict)).items()


def _expect(value: Any, type_: type) -> Any:
    if type(value) is not type_:
        raise ValueError
    return value
