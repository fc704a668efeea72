"""The definitions that a name may stand for, at a place outside any design.

This goes by the words before that place rather than by the tree, which a half-written rule lacks.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key
from vdesign.compiler.library import Library
from vdesign.compiler.members import Members
from vdesign.compiler.patching import kinds_of, parts_of, patched
from vdesign.lsp.documents import Document
from vdesign.syntax import definitions as d
from vdesign.syntax.tokens import Word

_NAMING_PATCHES = ("with", "without", "needs", "excludes", "patch")
_NAMING_RULEBOOKS = ("rulebook", "extends")
_NAMING_PARTS = ("use", "kind", "part")
_CHANGES = ("add", "replace", "remove")


def library_of(document: Document) -> Library:
    with suppress(DiagnosticError):
        return document.catalog.loader.shelf(document.module).library
    return document.rulebook.shelf.library


def phrases(document: Document) -> Iterator[Word]:
    """The file's words, with those of one name joined."""
    for is_name, run in groupby(document.words, lambda word: word.type == "WORD"):
        words = list(run)
        whole = Word("WORD", words[0].span._replace(end=words[-1].span.end))
        yield from [whole] if is_name else words


def visible(document: Document, start: int) -> list[d.Member]:
    """For a name that starts at an offset, likeliest first."""
    before = [word for word in phrases(document) if word.span.start < start]
    library = library_of(document)
    keyword = next((_keyword(w) for w in reversed(before) if w.type not in ("WORD", "COMMA")), "")
    if keyword in _NAMING_PATCHES:
        return [*library.patches.values()]
    if keyword in _NAMING_RULEBOOKS:
        return [*library.rulebooks.values()]
    if keyword in _NAMING_PARTS:
        return [*library.parts.values()]
    kinds = _enclosing_kinds(document, library, before)
    if keyword == "." and len(before) > 1:
        return [each for members in kinds for each in _fields(members, before[-2].span.text)]
    parts = library.parts.values() if keyword in _CHANGES else ()
    return [*parts, *(each for members in kinds for each in _everything(members))]


def _keyword(word: Word) -> str:
    return "" if word.type == "WORD" else word.span.text.lower()


def _enclosing_kinds(document: Document, library: Library, before: list[Word]) -> list[Members]:
    """The kind being defined or changed, or all that use the part, with its patch switched on."""
    target = patch = ""
    for word, name in pairwise(before):
        keyword, named = _keyword(word), key(name.span.text)
        if keyword == "patch":
            patch = named
        elif keyword in ("kind", "part") or (keyword in _CHANGES and named in library.parts):
            target = named
    if not target:
        return []
    with suppress(DiagnosticError):
        on = [key(each) for each in document.rulebook.patches]
        if patch in library.patches:
            on += [*sorted(library.needed_by(library.patches[patch])), patch]
        known = (library.patches[name] for name in dict.fromkeys(on) if name in library.patches)
        layers = tuple((each.name.text,) for each in known)
        kinds = kinds_of(library, layers)
        candidates = [kinds[target]] if target in kinds else kinds.values()
        spread = (patched(library, layers, kind) for kind in candidates)
        return [members for members in spread if target in parts_of(members)]
    return []


def _fields(members: Members, owner: str) -> list[d.Member]:
    """What may follow a name and a dot."""
    if key(owner) == "input":
        return [*members.inputs.values()]
    if key(owner) in members.parts:
        return [*_everything(members)]
    rule = members.rules.get(key(owner))
    if table := members.table(rule.type.span.text if rule and rule.type else owner):
        return [*table.columns.values(), *table.rows.values()]
    return [*(rule.modifiers if rule else _everything(members))]


def _everything(members: Members) -> Iterator[d.Member]:
    tables = members.tables.values()
    yield from (*members.rules.values(), *members.inputs.values())
    yield from (table.choice for table in tables)
    yield from (row for table in tables for row in table.rows.values())
    yield from (column for table in tables for column in table.columns.values())
    yield from members.checks.values()
    for entry in members.entries.values():
        yield from (entry.kind, *_everything(entry))
