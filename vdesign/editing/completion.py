"""What may be typed at the cursor, by the rulebook in force."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from vdesign.base.host import is_wpn
from vdesign.base.names import key
from vdesign.compiler.lower_expressions import FUNCTIONS
from vdesign.design.binding import Binding, Kind
from vdesign.design.clauses import keywords
from vdesign.design.settings import COMMON
from vdesign.editing.document import OpenDesign, OpenFile, is_offered, objections
from vdesign.editing.live import input_name
from vdesign.editing.referents import about, item_at, visible
from vdesign.games import GAMES
from vdesign.syntax.designs import Line
from vdesign.syntax.files import CLOSERS, OPENERS
from vdesign.syntax.parsers import quote

_STATEMENTS = ("rulebook", "with", "without", "import", "patch", "kind", "part")
_LIKE = re.compile(r'\s*([\w-]+)\s*["“].*["”]\s*like\s+(["“]?[^"“”{]*)', re.IGNORECASE)
_IMPORT = re.compile(r'\s*import\s*["“]([^"”]*[/\\])?([^"”]*)', re.IGNORECASE)
_HEADING = re.compile(r'(?:^|[;{}])\s*([\w-]+)\s+(["“][^"“”]*|)$', re.MULTILINE)
_ROUND = re.compile(r".*\sfor\s+(.*)", re.IGNORECASE)
_TYPED = re.compile(r"[\w-]*$")

OfferSort = Literal[
    "Class", "EnumMember", "Field", "File", "Folder", "Function", "Keyword", "Property", "Reference"
]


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
    design = file.design_at(offset)
    if _is_in_comment(file, offset):
        return Completion(offset, offset, [])
    if design and offset >= design.draft.body_start:
        return _in_design(design, offset)
    if like := _LIKE.fullmatch(before):
        # Editors close a quote as it is opened.
        end = offset + text.startswith(('"', "”"), offset)
        return Completion(offset - len(like[2]), end, _designs(file, [like[1]], design))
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


def _in_design(design: OpenDesign, offset: int) -> Completion:
    file, text, entry = design.file, design.draft.source.text, design.entry_at(offset)
    if entry and offset >= entry.draft.body_start:
        design = entry
    if not (binding := design.binding):
        return Completion(offset, offset, [])
    heading = _HEADING.search(text, text.rfind("\n", 0, offset) + 1, offset)
    inner = binding.kind.entries.get(key(heading[1])) if heading else None
    if heading and inner and (kinds := inner.inputs[0].form.kinds):
        end = entry.draft.title_end if entry else offset + text.startswith(('"', "”"), offset)
        return Completion(heading.start(2), max(end, offset), _designs(file, kinds, design))
    line = design.line_at(offset)
    if not line or line in design.draft.strays or offset <= line.name.end:
        renamed = line if line in design.draft.fields else None
        start, end = line.start if line else offset, renamed.name.end if renamed else offset
        return Completion(start, end, list(_line_starts(design, binding, renamed)))
    if line.is_clause:
        return _in_clause(binding.kind, line, offset)
    input_, item = design.input(line.name.text), item_at(line.value, offset)
    if input_ and input_.form.sort == "design":
        start = min(line.value.start, offset) if line.value.text else offset
        offers = _designs(file, input_.form.kinds or file.working_rules.kinds, design)
        return Completion(start, max(line.value.end, offset), offers)
    values = dict.fromkeys(("yes", "no") if input_ and input_.form.sort == "flag" else (), None)
    reasons = objections(binding, input_, True) if input_ and input_.form.choice else values
    listed = set(map(key, line.value.text.split(","))) - {key(item.text)}
    offers = [
        Offer(value, "EnumMember", f"✗ {why}" if why else "")
        for value, why in reasons.items()
        if key(value) not in listed
    ]
    return Completion(item.start, item.end, sorted(offers, key=lambda each: bool(each.detail)))


def _line_starts(design: OpenDesign, binding: Binding, renamed: Line | None) -> Iterator[Offer]:
    """The inputs not yet given, required ones first and irrelevant ones last; then the keywords."""
    kind, colon = binding.kind, "" if renamed else ": "
    given = {key(input_name(kind, line)) for line in design.draft.fields if line is not renamed}
    inputs = [each for each in kind.inputs[bool(design.parent) :] if is_offered(kind, each)]
    inputs.sort(key=lambda each: (not kind.applies(binding, each), each.default is not None))
    details = {each.name: each.about for each in inputs} | dict.fromkeys(COMMON, "")
    yield from (Offer(n, "Field", details[n], colon) for n in details if key(n) not in given)
    if not renamed:
        yield from (Offer(each.name, "Class", each.about, " ") for each in kind.entries.values())
        yield from (Offer(word, "Keyword", "", " ") for word in keywords(kind))


def _in_clause(kind: Kind, line: Line, offset: int) -> Completion:
    typed = line.source.text[line.name.end : offset].lstrip()
    if round_ := _ROUND.fullmatch(typed):
        rounds = kind.examples(kind.program.lines) if kind.program.lines else ()
        offers = [Offer(name, "EnumMember") for name in rounds]
        return Completion(offset - len(round_[1]), offset, offers)
    stats = kind.stats if _TYPED.fullmatch(typed) else ()
    offers = [Offer(stat.name, "Property", stat.about or stat.label) for stat in stats]
    return Completion(offset - len(typed), offset, offers)


def _designs(file: OpenFile, kinds: Iterable[str], asking: OpenDesign | None) -> list[Offer]:
    others = (draft for draft in file.nameable(kinds) if not asking or draft is not asking.draft)
    return [Offer(quote(draft.name), "Reference", draft.kind) for draft in others]


def _files(file: OpenFile, folder: str) -> list[Offer]:
    offers, here = [], Path(file.source.path)
    with suppress(OSError, ValueError):
        for path in sorted((here.parent / folder).glob("[!.]*")):
            if path.is_dir():
                offers.append(Offer(path.name, "Folder", suffix="/"))
            elif is_wpn(path.name) and path != here:
                offers.append(Offer(path.name, "File"))
    return offers
