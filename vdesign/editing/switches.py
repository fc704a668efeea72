"""The choice of rulebook and patches. It lives in the file's header, so it goes with the file."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.compiler.library import Library
from vdesign.editing.document import OpenFile
from vdesign.editing.splicing import removed, replaced
from vdesign.syntax.files import parse_file
from vdesign.syntax.tokens import legible_words

_OPENING_COMMENT = re.compile(r"(?:#.*\n)+\n|")


def rules_view(file: OpenFile) -> dict[str, Any]:
    try:
        library = _library(file)
    except UsageError as reason:
        return {"note": str(reason), "rulebooks": [], "patches": []}
    chosen, usual = key(file.module.rulebook_name), _usual(file)
    in_force = _in_force(file)
    return {
        "rulebooks": [
            {"name": book.name.text, "about": book.about, "is_on": name == chosen}
            for name, book in library.rulebooks.items()
        ],
        "patches": [
            {
                "name": patch.name.text,
                "about": patch.about,
                "is_on": name in in_force,
                "is_usual": name in usual,
            }
            for name, patch in sorted(library.patches.items())
        ],
    }


def choose_rulebook(file: OpenFile, name: str) -> OpenFile:
    if written := file.module.file.rulebook:
        return file.with_text(replaced(written, name))
    return with_statement(file, f"rulebook {name}", after=None)


def switch_patch(file: OpenFile, name: str, *, on: bool) -> OpenFile:
    """Switch on what it needs as well, or switch off what needs it.

    These go in one statement, so that switching it back can tell which came along with it.
    """
    library, wanted = _library(file), key(name)
    if not (patch := library.patches.get(wanted)):
        raise UsageError(f"There is no patch {name}.")
    needs = library.needed_by(patch)
    users = {k for k, each in library.patches.items() if wanted in library.needed_by(each)}
    along, brought = (needs, users) if on else (users, needs)
    beside = _beside(file, wanted) & brought
    for each in (wanted, *sorted(along)):
        file = _unswitched(file, each, not on)
    for each in sorted(beside):
        if on or not any(
            each in library.needed_by(library.patches[k]) for k in _asked(file) - beside
        ):
            file = _unswitched(file, each, not on)
    usual = _usual(file)
    switches = {key(each.patch): each.on for each in file.module.file.switches}
    missing = [k for k in (wanted, *sorted(along)) if switches.get(k, k in usual) != on]
    if not missing:
        return file
    header = file.module.file
    names = ", ".join(library.patches[each].name.text for each in missing)
    last = header.switches[-1].span if header.switches else header.rulebook
    return with_statement(file, f"{'with' if on else 'without'} {names}", after=last)


def _beside(file: OpenFile, patch: str) -> set[str]:
    """The patches that are switched on the same line as one."""
    lines = {key(each.patch): each.span and each.span.line for each in file.module.file.switches}
    return {name for name, line in lines.items() if line == lines.get(patch)}


def _library(file: OpenFile) -> Library:
    if game := file.module.game:
        raise UsageError(f"This file is for the game {game}, which has no patches.")
    try:
        return file.catalog.loader.shelf(file.module).library
    except DiagnosticError:
        raise UsageError("The house rules have a mistake. Mend that first.") from None


def _usual(file: OpenFile) -> set[str]:
    with suppress(DiagnosticError, UsageError):
        layers = _library(file).layers(file.module.rulebook_name, None, ())
        return {key(patch) for layer in layers for patch in layer}
    return set()


def _in_force(file: OpenFile) -> set[str]:
    """If the switches conflict, those asked for, so that the player can take one back."""
    return set(map(key, file.rulebook.patches)) if file.rulebook else _asked(file)


def _asked(file: OpenFile) -> set[str]:
    switches = {key(each.patch): each.on for each in file.module.file.switches}
    known = (_usual(file) | switches.keys()) & _library(file).patches.keys()
    return {name for name in known if switches.get(name, True)}


def _unswitched(file: OpenFile, patch: str, on: bool) -> OpenFile:
    """Less every `with` of a patch, or every `without`."""
    for switch in file.module.file.switches:
        if switch.span and (key(switch.patch), switch.on) == (patch, on):
            return _unswitched(file.with_text(_without_name(switch.span)), patch, on)
    return file


def _without_name(name: Span) -> str:
    """Less one name of a `with` or `without`, and the whole statement if it has no other."""
    text, words = name.source.text, legible_words(parse_file(name.source))
    previous = [word for word in words if word.span.start < name.start][-1]
    comma, following, *_ = [*(word for word in words if word.span.start >= name.end), None, None]
    if comma and comma.span.text == ",":
        name = name._replace(end=comma.span.end)
        if following and following.type == "WORD":
            return text[: name.start] + text[name.end :].lstrip()
    whole = name._replace(start=previous.span.start)
    if previous.span.text != ",":
        return removed(whole)
    comments = text[previous.span.end : name.start].rstrip()
    return text[: whole.start] + comments + text[name.end :]


def with_statement(file: OpenFile, statement: str, after: Span | None) -> OpenFile:
    text = file.source.text
    if after:
        line, _, rest = text[after.end :].partition("\n")
        if line.strip()[:1] in ("", "#"):
            return file.with_text(f"{text[: after.end]}{line}\n{statement}\n{rest}")
    comment = _OPENING_COMMENT.match(text)
    assert comment
    header = file.module.file
    gap = "\n" if header.rulebook or header.switches or header.imports else "\n\n"
    return file.with_text(comment[0] + statement + gap + text[comment.end() :])
