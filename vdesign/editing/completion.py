"""What may be typed at the cursor, by the rulebook in force."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from attrs import frozen

from vdesign.base.host import is_wpn
from vdesign.base.names import key
from vdesign.compiler.functions import FUNCTIONS
from vdesign.design.binding import Binding
from vdesign.design.clauses import keywords
from vdesign.design.settings import COMMON
from vdesign.editing.choices import inputs_of_use, legible, nameable, objections
from vdesign.editing.cursor import draft_at, entry_at, item_at, line_at, visible
from vdesign.editing.document import OpenFile
from vdesign.editing.referents import about
from vdesign.games import GAMES
from vdesign.syntax.designs import Draft, EntryHeading, Line
from vdesign.syntax.parsers import quote
from vdesign.syntax.tokens import CLOSERS, OPENERS

_STATEMENTS = ("rulebook", "with", "without", "import", "patch", "kind", "part")
_LIKE = re.compile(r'\s*([\w-]+)\s*["“].*["”]\s*like\s+(["“]?[^"“”{]*)', re.IGNORECASE)
_IMPORT = re.compile(r'\s*import\s*["“]([^"”]*[/\\])?([^"”]*)', re.IGNORECASE)
_HEADING = re.compile(r'(?:^|[;{}])\s*([\w-]+)\s+(["“][^"“”]*|)$', re.MULTILINE)
_ROUND = re.compile(r".*\sfor\s+(.*)", re.IGNORECASE)
_TYPED = re.compile(r"[\w-]*$")

OfferSort = Literal[
    "Class", "EnumMember", "Field", "File", "Folder", "Function", "Keyword", "Property", "Reference"
]


@frozen
class _Vocabulary:
    binding: Binding
    all_kinds: tuple[str, ...]  # of the rules, for an input that may name a design of any

    @property
    def clauses(self) -> tuple[str, ...]:
        return keywords(self.binding.kind)

    def canonical(self, written: str) -> str:
        input_ = self.binding.kind.input_named.get(key(written))
        return input_.name if input_ else key(written)

    def inputs(self) -> dict[str, str]:
        """What each is for: first the required, and last those that do not apply."""
        kind = self.binding.kind
        titles = (
            name for name, line in self.binding.lines.items() if isinstance(line, EntryHeading)
        )
        title = next(titles, None)
        inputs = [each for each in inputs_of_use(kind) if each.name != title]
        inputs.sort(
            key=lambda each: (not kind.applies(self.binding, each), each.default is not None)
        )
        return {each.name: each.about for each in inputs}

    def kinds(self, name: str) -> tuple[str, ...]:
        """Of the designs that an input may name."""
        input_ = self.binding.kind.input_named.get(key(name))
        if not input_ or input_.form.sort != "design":
            return ()
        return input_.form.kinds or self.all_kinds

    def values(self, name: str) -> dict[str, str | None]:
        """Each value of an input, and what is against it in this design."""
        input_ = self.binding.kind.input_named.get(key(name))
        if input_ and input_.form.choice:
            return objections(self.binding, input_, as_written=True)
        return dict.fromkeys(("yes", "no") if input_ and input_.form.sort == "flag" else ())

    def entry_kinds(self, name: str) -> tuple[str, ...]:
        """Of the designs that a kind of entry may name."""
        entry = self.binding.kind.entries.get(key(name))
        return entry.inputs[0].form.kinds if entry else ()

    def stats(self) -> dict[str, str]:
        return {stat.name: stat.about or stat.label for stat in self.binding.kind.stats}

    def rounds(self) -> list[str]:
        forms = (each.form for each in self.binding.kind.inputs)
        return next((f.choice.available for f in forms if f.choice and f.sort == "lines"), [])


def _vocabulary_of(file: OpenFile, draft: Draft, entry: Draft | None) -> _Vocabulary | None:
    """Of a design, or of one of its entries."""
    binding = legible(file.catalog, draft, file.working_rules)
    if binding and entry:
        binding = next((each for each in binding.entries if each.draft is entry), None)
    return _Vocabulary(binding, file.working_rules.kinds) if binding else None


class Offer(NamedTuple):
    label: str
    sort: OfferSort
    detail: str = ""
    suffix: str = ""  # typed after the label


class Completion(NamedTuple):
    """The offers, best first, each to replace the text between two offsets."""

    start: int
    end: int
    offers: list[Offer]


def complete(file: OpenFile, offset: int, after_space: bool) -> Completion:
    """`after_space` means that the editor asks only because a space was typed."""
    text = file.source.text
    before = text[text.rfind("\n", 0, offset) + 1 : offset]
    draft = draft_at(file, offset)
    if _is_in_comment(file, offset):
        return Completion(offset, offset, [])
    if draft and offset >= draft.body_start:
        return _in_design(file, draft, offset)
    if like := _LIKE.fullmatch(before):
        # Editors close a quote as it is opened.
        end = offset + text.startswith(('"', "”"), offset)
        return Completion(offset - len(like[2]), end, _designs(file, [like[1]], draft))
    if path := _IMPORT.fullmatch(before):
        return Completion(offset - len(path[2]), offset, _files(file, path[1] or ""))
    if after_space and _first_word(before) not in ("rulebook", "with", "without"):
        return Completion(offset, offset, [])
    start = offset - len(_TYPED.findall(before)[0])
    return Completion(start, offset, list(_outside_designs(file, start, before)))


def _first_word(text: str) -> str:
    return next(iter(text.lower().split()), "")


def _is_in_comment(file: OpenFile, offset: int) -> bool:
    text = file.source.text
    start = text.rfind("\n", 0, offset) + 1
    if "#" not in text[start:offset]:
        return False
    ends = (word.span.end for word in file.words if start <= word.span.start < offset)
    return "#" in text[max(ends, default=start) : offset]


def _outside_designs(file: OpenFile, start: int, before: str) -> Iterator[Offer]:
    types = [word.type for word in file.words if word.span.start < start]
    in_block = sum(map(types.count, OPENERS)) > sum(map(types.count, CLOSERS))
    if _TYPED.fullmatch(before.lstrip()) and not in_block:
        kinds = file.catalog.kinds(file.module) or file.working_rules.kinds
        yield from (Offer(kind, "Class") for kind in kinds)
        yield from (Offer(word, "Keyword") for word in _STATEMENTS)
        return
    keyword = _first_word(before)
    offers: dict[str, Offer] = {}
    for member in visible(file, start):
        offers.setdefault(member.name.text, Offer(member.name.text, "Reference", about(member)))
    names, on = list(offers), file.working_rules.patches
    if keyword in ("with", "without"):  # Switching a patch that is already that way does nothing.
        names.sort(key=lambda name: ((name in on) == (keyword == "with"), name))
    yield from (offers[name] for name in names)
    if keyword == "rulebook":
        yield from (Offer(name, "Reference", game.about) for name, game in GAMES.items())
    elif in_block and "=" in before and file.source.text[start - 1] != ".":
        yield from (Offer(name, "Function") for name in FUNCTIONS)


def _in_design(file: OpenFile, draft: Draft, offset: int) -> Completion:
    entry = entry_at(draft, offset)
    inside = entry if entry and offset >= entry.body_start else None
    if not (vocabulary := _vocabulary_of(file, draft, inside)):
        return Completion(offset, offset, [])
    text, draft = file.source.text, inside or draft
    heading = _HEADING.search(text, text.rfind("\n", 0, offset) + 1, offset)
    if heading and (kinds := vocabulary.entry_kinds(heading[1])):
        end = entry.title_end if entry else offset + text.startswith(('"', "”"), offset)
        return Completion(heading.start(2), max(end, offset), _designs(file, kinds, draft))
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
        return Completion(start, max(line.value.end, offset), _designs(file, kinds, draft))
    listed = set(map(key, line.value.text.split(","))) - {key(item.text)}
    values = {
        value: why for value, why in vocabulary.values(name).items() if key(value) not in listed
    }
    offers = [Offer(value, "EnumMember") for value, why in values.items() if not why]
    offers += (Offer(value, "EnumMember", f"✗ {why}") for value, why in values.items() if why)
    return Completion(item.start, item.end, offers)


def _line_starts(vocabulary: _Vocabulary, draft: Draft, renamed: Line | None) -> list[Offer]:
    """The inputs not yet given, and the clauses."""
    given = {vocabulary.canonical(line.name.text) for line in draft.fields if line is not renamed}
    inputs = vocabulary.inputs() | dict.fromkeys(COMMON, "")
    colon = "" if renamed else ": "
    offers = [Offer(name, "Field", inputs[name], colon) for name in inputs if name not in given]
    entries = vocabulary.binding.kind.entries.values()
    offers += (Offer(each.name, "Class", each.about, " ") for each in entries if colon)
    return offers + [Offer(word, "Keyword", "", " ") for word in vocabulary.clauses if colon]


def _in_clause(vocabulary: _Vocabulary, line: Line, offset: int) -> Completion:
    typed = line.source.text[line.name.end : offset].lstrip()
    if round_ := _ROUND.fullmatch(typed):
        offers = [Offer(name, "EnumMember") for name in vocabulary.rounds()]
        return Completion(offset - len(round_[1]), offset, offers)
    stats = vocabulary.stats() if _TYPED.fullmatch(typed) else {}
    offers = [Offer(name, "Property", label) for name, label in stats.items()]
    return Completion(offset - len(typed), offset, offers)


def _designs(file: OpenFile, kinds: Iterable[str], asking: Draft | None) -> list[Offer]:
    fitting = (draft for draft in nameable(file.module, kinds) if draft is not asking)
    return [Offer(quote(draft.name), "Reference", draft.kind) for draft in fitting]


def _files(file: OpenFile, folder: str) -> list[Offer]:
    offers, here = [], Path(file.source.path)
    with suppress(OSError, ValueError):
        for path in sorted((here.parent / folder).glob("[!.]*")):
            if path.is_dir():
                offers.append(Offer(path.name, "Folder", suffix="/"))
            elif is_wpn(path.name) and path != here:
                offers.append(Offer(path.name, "File"))
    return offers
