"""The choice of rulebook and patches. It lives in the file's header, so a download keeps it."""

from __future__ import annotations

import re
from contextlib import suppress

from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.compiler.library import Library
from vdesign.compiler.rulebook import DEFAULT
from vdesign.syntax.files import spoken
from vdesign.syntax.tokens import legible_words
from vdesign.workbench.document import Document
from vdesign.workbench.protocol import Json, Unanswerable
from vdesign.workbench.splicing import removed, replaced

_OPENING_COMMENT = re.compile(r"(?:#.*\n)+\n|")


def rules_view(document: Document) -> Json:
    try:
        library = _library(document)
    except Unanswerable as reason:
        return {"note": str(reason), "rulebooks": [], "patches": []}
    chosen, usual = key(_chosen(document)), _usual(document)
    in_force = _in_force(document)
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


def choose_rulebook(document: Document, name: str) -> Document:
    if written := document.module.file.rulebook:
        return document.with_text(replaced(written, name))
    return _with_statement(document, f"rulebook {name}", after=None)


def switch_patch(document: Document, name: str, *, on: bool) -> Document:
    """Switch on what it needs as well, or switch off what needs it."""
    library = _library(document)
    if not (patch := library.patches.get(key(name))):
        raise Unanswerable(f"There is no patch {name}.")
    if on:
        along = library.needed_by(patch)
    else:
        along = {k for k, each in library.patches.items() if key(name) in library.needed_by(each)}
    for each in (key(name), *sorted(along)):
        document = _unswitched(document, each)
        if (each in _in_force(document)) != on:
            file = document.module.file
            last = file.switches[-1].span if file.switches else file.rulebook
            statement = f"{'with' if on else 'without'} {library.patches[each].name.text}"
            document = _with_statement(document, statement, after=last)
    return document


def _library(document: Document) -> Library:
    if game := document.module.game:
        raise Unanswerable(f"This file is for the game {game}, which has no patches.")
    try:
        return document.catalog.loader.shelf(document.module).library
    except DiagnosticError:
        raise Unanswerable("The house rules have a mistake. Mend that first.") from None


def _chosen(document: Document) -> str:
    written = document.module.file.rulebook
    return spoken(written) if written else DEFAULT


def _usual(document: Document) -> set[str]:
    with suppress(DiagnosticError, UsageError):
        layers = _library(document).layers(_chosen(document), None, ())
        return {key(patch) for layer in layers for patch in layer}
    return set()


def _in_force(document: Document) -> set[str]:
    """If the switches conflict, those asked for, so that the player can take one back."""
    if rulebook := document.rulebook:
        return set(map(key, rulebook.patches))
    switches = {key(each.patch): each.on for each in document.module.file.switches}
    return {name for name in _usual(document) | switches.keys() if switches.get(name, True)}


def _unswitched(document: Document, patch: str) -> Document:
    switches = document.module.file.switches
    while span := next((each.span for each in switches if key(each.patch) == patch), None):
        document = document.with_text(_without_name(span))
        switches = document.module.file.switches
    return document


def _without_name(name: Span) -> str:
    """Less one name of a `with` or `without`, and the whole statement if it has no other."""
    text, words = name.source.text, legible_words(name.source)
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


def _with_statement(document: Document, statement: str, after: Span | None) -> Document:
    text = document.source.text
    if after:
        line, _, rest = text[after.end :].partition("\n")
        if line.strip()[:1] in ("", "#"):
            return document.with_text(f"{text[: after.end]}{line}\n{statement}\n{rest}")
    comment = _OPENING_COMMENT.match(text)
    assert comment
    file = document.module.file
    gap = "\n" if file.rulebook or file.switches or file.imports else "\n\n"
    return document.with_text(comment[0] + statement + gap + text[comment.end() :])
