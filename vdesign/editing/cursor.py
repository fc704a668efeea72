"""Where the cursor is: in which design, line and item, or among which definitions of rules.

Rules are placed by the words before the cursor, since a half-written one has no tree.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.compiler.library import Library
from vdesign.compiler.members import Members
from vdesign.compiler.patching import kinds_of, parts_of, patched
from vdesign.editing.document import OpenFile
from vdesign.syntax import declarations as d
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.tokens import Word

_ITEM_SEPARATOR = re.compile(r",\s*|\s+or\s+|\s*(?:\.{2,}|…)\s*", re.IGNORECASE)
_NAMING_PATCHES = ("with", "without", "needs", "excludes", "patch")
_NAMING_RULEBOOKS = ("rulebook", "extends")
_NAMING_PARTS = ("use", "kind", "part")
_CHANGES = ("add", "replace", "remove")


def covers(span: Span | None, offset: int) -> bool:
    """A cursor just past the end still counts."""
    return span is not None and span.start <= offset <= span.end


def draft_at(file: OpenFile, offset: int) -> Draft | None:
    """A design with no closing brace goes on until the next one."""
    return _among(file.drafts, offset)


def entry_at(draft: Draft, offset: int) -> Draft | None:
    return _among(draft.entries, offset)


def _among(drafts: Sequence[Draft], offset: int) -> Draft | None:
    index = bisect_right(drafts, offset, key=lambda draft: draft.start)
    draft = drafts[index - 1] if index else None
    return draft if draft and (draft.end is None or offset < draft.end) else None


def line_at(draft: Draft, offset: int) -> Line | None:
    """The line that the cursor is in, or that typing would add to."""
    for line in (*draft.fields, *draft.clauses, *draft.strays):
        if line.start <= offset and not line.source.text[line.span.end : offset].strip(" \t"):
            return line
    return None


def item_at(value: Span, offset: int) -> Span:
    """The value of a list, the alternative or the end of a range that the cursor is in."""
    value = value._replace(end=max(value.end, offset))
    start, end = value.start, value.end
    for separator in _ITEM_SEPARATOR.finditer(value.source.text, value.start, value.end):
        if offset <= separator.start():
            end = separator.start()
            break
        start = min(separator.end(), offset)
    item = Span(value.source, start, end)
    return item._replace(start=min(end - len(item.text.lstrip()), offset))


def _library_of(file: OpenFile) -> Library:
    with suppress(DiagnosticError):
        return file.catalog.loader.shelf(file.module).library
    return file.working_rules.shelf.library


def phrases(file: OpenFile) -> Iterator[Word]:
    """The file's words, with those of one name joined."""
    for is_name, run in groupby(file.words, lambda word: word.type == "WORD"):
        words = list(run)
        whole = Word("WORD", words[0].span._replace(end=words[-1].span.end))
        yield from [whole] if is_name else words


def visible(file: OpenFile, start: int) -> list[d.Member]:
    """For a name that starts at an offset, likeliest first."""
    before = [word for word in phrases(file) if word.span.start < start]
    library = _library_of(file)
    keyword = next((_keyword(w) for w in reversed(before) if w.type not in ("WORD", "COMMA")), "")
    if keyword in _NAMING_PATCHES:
        return [*library.patches.values()]
    if keyword in _NAMING_RULEBOOKS:
        return [*library.rulebooks.values()]
    if keyword in _NAMING_PARTS:
        return [*library.parts.values()]
    kinds = _enclosing_kinds(file, library, before)
    if keyword == "." and len(before) > 1:
        return [each for members in kinds for each in _fields(members, before[-2].span.text)]
    parts = library.parts.values() if keyword in _CHANGES else ()
    return [*parts, *(each for members in kinds for each in _everything(members))]


def _keyword(word: Word) -> str:
    return "" if word.type == "WORD" else word.span.text.lower()


def _enclosing_kinds(file: OpenFile, library: Library, before: list[Word]) -> list[Members]:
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
        on = [key(each) for each in file.working_rules.patches]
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
