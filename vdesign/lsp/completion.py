"""What may be typed at the cursor, by the rulebook in force."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsprotocol.types import CompletionItemKind as Sort

from vdesign.base.host import is_wpn
from vdesign.base.names import key
from vdesign.compiler.functions import FUNCTIONS
from vdesign.design.settings import COMMON
from vdesign.editing.choices import nameable
from vdesign.games import GAMES
from vdesign.lsp import scope
from vdesign.lsp.cursor import draft_at, entry_at, item_at, line_at
from vdesign.lsp.descriptions import about
from vdesign.lsp.documents import Document
from vdesign.lsp.vocabulary import Vocabulary, vocabulary_of
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.parsers import quote
from vdesign.syntax.tokens import CLOSERS, OPENERS

_STATEMENTS = ("rulebook", "with", "without", "import", "patch", "kind", "part")
_LIKE = re.compile(r'\s*([\w-]+)\s*["“].*["”]\s*like\s+(["“]?[^"“”{]*)', re.IGNORECASE)
_IMPORT = re.compile(r'\s*import\s*["“]([^"”]*[/\\])?([^"”]*)', re.IGNORECASE)
_HEADING = re.compile(r'(?:^|[;{}])\s*([\w-]+)\s+(["“][^"“”]*|)$', re.MULTILINE)
_ROUND = re.compile(r".*\sfor\s+(.*)", re.IGNORECASE)
_TYPED = re.compile(r"[\w-]*$")


class Offer(NamedTuple):
    label: str
    sort: Sort
    detail: str = ""
    suffix: str = ""  # typed after the label


class Completion(NamedTuple):
    """The offers, best first, each to replace the text between two offsets."""

    start: int
    end: int
    offers: list[Offer]


def complete(document: Document, offset: int, after_space: bool) -> Completion:
    """`after_space` means that the editor asks only because a space was typed."""
    text = document.source.text
    before = text[text.rfind("\n", 0, offset) + 1 : offset]
    draft = draft_at(document, offset)
    if _is_in_comment(document, offset):
        return Completion(offset, offset, [])
    if draft and offset >= draft.body_start:
        return _in_design(document, draft, offset)
    if like := _LIKE.fullmatch(before):
        # Editors close a quote as it is opened.
        end = offset + text.startswith(('"', "”"), offset)
        return Completion(offset - len(like[2]), end, _designs(document, [like[1]], draft))
    if path := _IMPORT.fullmatch(before):
        return Completion(offset - len(path[2]), offset, _files(document, path[1] or ""))
    if after_space and _first_word(before) not in ("rulebook", "with", "without"):
        return Completion(offset, offset, [])
    start = offset - len(_TYPED.findall(before)[0])
    return Completion(start, offset, list(_outside_designs(document, start, before)))


def _first_word(text: str) -> str:
    return next(iter(text.lower().split()), "")


def _is_in_comment(document: Document, offset: int) -> bool:
    text = document.source.text
    start = text.rfind("\n", 0, offset) + 1
    if "#" not in text[start:offset]:
        return False
    ends = (word.span.end for word in document.words if start <= word.span.start < offset)
    return "#" in text[max(ends, default=start) : offset]


def _outside_designs(document: Document, start: int, before: str) -> Iterator[Offer]:
    types = [word.type for word in document.words if word.span.start < start]
    in_block = sum(map(types.count, OPENERS)) > sum(map(types.count, CLOSERS))
    if _TYPED.fullmatch(before.lstrip()) and not in_block:
        kinds = document.catalog.kinds(document.module) or document.rulebook.kinds
        yield from (Offer(kind, Sort.Class) for kind in kinds)
        yield from (Offer(word, Sort.Keyword) for word in _STATEMENTS)
        return
    keyword = _first_word(before)
    offers: dict[str, Offer] = {}
    for member in scope.visible(document, start):
        offers.setdefault(member.name.text, Offer(member.name.text, Sort.Reference, about(member)))
    names, on = list(offers), document.rulebook.patches
    if keyword in ("with", "without"):  # Switching a patch that is already that way does nothing.
        names.sort(key=lambda name: ((name in on) == (keyword == "with"), name))
    yield from (offers[name] for name in names)
    if keyword == "rulebook":
        yield from (Offer(name, Sort.Reference, game.about) for name, game in GAMES.items())
    elif in_block and "=" in before and document.source.text[start - 1] != ".":
        yield from (Offer(name, Sort.Function) for name in FUNCTIONS)


def _in_design(document: Document, draft: Draft, offset: int) -> Completion:
    entry = entry_at(draft, offset)
    inside = entry if entry and offset >= entry.body_start else None
    if not (vocabulary := vocabulary_of(document, draft, inside)):
        return Completion(offset, offset, [])
    text, draft = document.source.text, inside or draft
    heading = _HEADING.search(text, text.rfind("\n", 0, offset) + 1, offset)
    if heading and (kinds := vocabulary.entry_kinds(heading[1])):
        end = entry.title_end if entry else offset + text.startswith(('"', "”"), offset)
        return Completion(heading.start(2), max(end, offset), _designs(document, kinds, draft))
    line = line_at(draft, offset)
    if not line or line in draft.strays or offset <= line.name.end:
        renamed = line if line in draft.fields else None
        start, end = line.start if line else offset, renamed.name.end if renamed else offset
        return Completion(start, end, _line_starts(vocabulary, draft, renamed))
    if line.is_clause:
        return _in_clause(vocabulary, line, offset)
    name, item = vocabulary.canonical(line.name.text), item_at(line.value, offset)
    if kinds := vocabulary.kinds(name):
        start = min(line.value.start, offset) if line.value.text else offset
        return Completion(start, max(line.value.end, offset), _designs(document, kinds, draft))
    listed = set(map(key, line.value.text.split(","))) - {key(item.text)}
    values = {
        value: why for value, why in vocabulary.values(name).items() if key(value) not in listed
    }
    offers = [Offer(value, Sort.EnumMember) for value, why in values.items() if not why]
    offers += (Offer(value, Sort.EnumMember, f"✗ {why}") for value, why in values.items() if why)
    return Completion(item.start, item.end, offers)


def _line_starts(vocabulary: Vocabulary, draft: Draft, renamed: Line | None) -> list[Offer]:
    """The inputs not yet given, and the clauses."""
    given = {vocabulary.canonical(line.name.text) for line in draft.fields if line is not renamed}
    inputs = vocabulary.inputs() | dict.fromkeys(COMMON, "")
    colon = "" if renamed else ": "
    offers = [Offer(name, Sort.Field, inputs[name], colon) for name in inputs if name not in given]
    entries = vocabulary.binding.kind.entries.values()
    offers += (Offer(each.name, Sort.Class, each.about, " ") for each in entries if colon)
    return offers + [Offer(word, Sort.Keyword, "", " ") for word in vocabulary.clauses if colon]


def _in_clause(vocabulary: Vocabulary, line: Line, offset: int) -> Completion:
    typed = line.source.text[line.name.end : offset].lstrip()
    if round_ := _ROUND.fullmatch(typed):
        offers = [Offer(name, Sort.EnumMember) for name in vocabulary.rounds()]
        return Completion(offset - len(round_[1]), offset, offers)
    stats = vocabulary.stats() if _TYPED.fullmatch(typed) else {}
    offers = [Offer(name, Sort.Property, label) for name, label in stats.items()]
    return Completion(offset - len(typed), offset, offers)


def _designs(document: Document, kinds: Iterable[str], asking: Draft | None) -> list[Offer]:
    fitting = (draft for draft in nameable(document.module, kinds) if draft is not asking)
    return [Offer(quote(draft.name), Sort.Reference, draft.kind) for draft in fitting]


def _files(document: Document, folder: str) -> list[Offer]:
    offers, here = [], Path(document.source.path)
    with suppress(OSError, ValueError):
        for path in sorted((here.parent / folder).glob("[!.]*")):
            if path.is_dir():
                offers.append(Offer(path.name, Sort.Folder, suffix="/"))
            elif is_wpn(path.name) and path != here:
                offers.append(Offer(path.name, Sort.File))
    return offers
