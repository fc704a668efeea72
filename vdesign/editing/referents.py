"""Which names are visible at the cursor, and what the name under it stands for.

A place among rules is found by the words before it, since a half-written rule has no tree.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from typing import NamedTuple

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key, listing
from vdesign.base.source import Span
from vdesign.catalog.modules import Module
from vdesign.compiler.library import Library
from vdesign.compiler.members import Members
from vdesign.compiler.patching import PatchedKinds
from vdesign.design.reading import find_row
from vdesign.editing.document import OpenDesign, OpenFile
from vdesign.runtime.program import Input, Program
from vdesign.syntax import declarations as d
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.files import Word
from vdesign.syntax.unparse import symbol, unparse
from vdesign.syntax.values import parse_condition, parse_text

_MOST_LISTED = 30
_NAME = re.compile(r"[^\W\d]\w*")
_ITEM_SEPARATOR = re.compile(r",\s*|\s+or\s+|\s*(?:\.{2,}|…)\s*", re.IGNORECASE)
_NAMING_PATCHES = ("with", "without", "needs", "excludes", "patch")
_NAMING_RULEBOOKS = ("rulebook", "extends")
_NAMING_PARTS = ("use", "kind", "part")
_CHANGES = ("add", "replace", "remove")


class Referent(NamedTuple):
    mention: Span
    definition: Span | None
    description: Iterable[str] | Draft  # some lines, or the design whose stat block describes it


def referent_at(file: OpenFile, offset: int) -> Referent | None:
    for path in file.module.file.imports:
        if _covers(path, offset) and (module := file.imported(path)):
            return Referent(path, Span(module.file.source, 0, 0), _contents(module))
    with suppress(DiagnosticError):  # The name stands for nothing, and a diagnostic says so.
        design = file.design_at(offset)
        return _in_design(design, offset) if design else _in_rules(file, offset)
    return None


def _covers(span: Span, offset: int) -> bool:
    """A cursor just past the end still counts."""
    return span.start <= offset <= span.end


def item_at(value: Span, offset: int) -> Span:
    """The part of a value that the cursor is in: a list item, an alternative or a range's end."""
    value = value._replace(end=max(value.end, offset))
    start, end = value.start, value.end
    for separator in _ITEM_SEPARATOR.finditer(value.source.text, value.start, value.end):
        if offset <= separator.start():
            end = separator.start()
            break
        start = min(separator.end(), offset)
    item = Span(value.source, start, end)
    return item._replace(start=min(end - len(item.text.lstrip()), offset))


def _in_design(design: OpenDesign, offset: int) -> Referent | None:
    if _covers(design.draft.title, offset):
        return Referent(design.draft.title, design.draft.title, design.draft)
    if design.draft.like and _covers(design.draft.like, offset):
        return _design_named(design.file, design.draft.like)
    design = design.entry_at(offset) or design
    draft, kind, line = design.draft, design.kind, design.line_at(offset)
    if not kind:
        return None
    if kind.references and _covers(draft.title, offset):
        return _design_named(design.file, draft.title)
    members = kind.rules.members(kind.program.path) if kind.has_rules else None
    if members and _covers(draft.kind_span, offset):
        return _member(draft.kind_span, members.kind)
    if members and line and line.is_clause:
        return _in_clause(kind.program, members, line, offset)
    if not (line and line in draft.fields and (input_ := design.input(line.name.text))):
        return None
    if _covers(line.value, offset) and input_.form.sort == "design":
        return _design_named(design.file, line.value)
    if not members:
        return Referent(line.name, None, _help(input_, kind.examples(input_)))
    if _covers(line.value, offset) and (table := members.table(input_.name)):
        item, choice = item_at(line.value, offset), input_.form.choice
        if choice and (row := find_row(choice, parse_text(item), (input_.name,))) is not None:
            return _member(item, table.rows[key(choice.names[row])])
    return _member(line.name, members.inputs[key(input_.name)])


def _design_named(file: OpenFile, name: Span) -> Referent:
    draft = file.module.find(parse_text(name), name)
    return Referent(name, draft.title, draft)


def _member(mention: Span, member: d.Member) -> Referent:
    return Referent(mention, member.name.span, _definition(member))


def _in_clause(program: Program, members: Members, line: Line, offset: int) -> Referent | None:
    name = line.value
    with suppress(DiagnosticError):  # `minimize cost` has no condition, only a name.
        name, *_, round_ = parse_condition(line.value)
        table = program.lines and members.table(program.lines.name)
        if table and round_ and _covers(round_.span, offset):
            return _named(round_.span, round_.text, table.rows.values())
    stat = program.stat_named.get(key(name.text))
    candidates = [*members.rules.values()] if stat else [*members.inputs.values()]
    return _named(name, stat.name if stat else name.text, candidates)


def _in_rules(file: OpenFile, offset: int) -> Referent | None:
    for word in _phrases(file):
        span = word.span
        if _covers(span, offset) and word.type == "STRING":
            return _in_text(file, span, offset)
        if _covers(span, offset) and word.type in ("WORD", "UNIT"):
            return _named(span, span.text, visible(file, span.start))
    return None


def _in_text(file: OpenFile, string: Span, offset: int) -> Referent | None:
    """A name between the braces of a text."""
    before = string.text[: offset - string.start]
    names = (string.within(*found.span()) for found in _NAME.finditer(string.text))
    name = next((each for each in names if _covers(each, offset)), None)
    if not name or before.rfind("{") <= before.rfind("}"):
        return None
    return _named(name, name.text, visible(file, string.start))


def _named(mention: Span, name: str, candidates: Iterable[d.Member]) -> Referent | None:
    for member in candidates:
        synonyms = member.synonyms if isinstance(member, d.InputDecl | d.RowDecl) else ()
        if key(name) in map(key, (member.name.text, *synonyms)):
            return _member(mention, member)
    return None


def _phrases(file: OpenFile) -> Iterator[Word]:
    """The file's words, with those of one name joined."""
    for is_name, run in groupby(file.words, lambda word: word.type == "WORD"):
        words = list(run)
        whole = Word("WORD", words[0].span._replace(end=words[-1].span.end))
        yield from [whole] if is_name else words


def visible(file: OpenFile, start: int) -> list[d.Member]:
    """The declarations that a name at this offset could refer to, likeliest first."""
    before = [word for word in _phrases(file) if word.span.start < start]
    try:
        library = file.catalog.loader.shelf(file.module).library
    except DiagnosticError:
        library = file.working_rules.shelf.library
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
    """The kind that is being written, or each that uses the part. The enclosing patch is on."""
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
        kinds = PatchedKinds(library, layers)
        candidates = map(kinds.members, [target] if target in kinds.in_force else kinds.in_force)
        return [members for members in candidates if target in members.targets]
    return []


def _fields(members: Members, owner: str) -> list[d.Member]:
    """The members that may follow a name and a dot."""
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


def about(member: d.Member) -> str:
    """A few words on a declaration, for a list of completions."""
    match member:
        case d.InputDecl() | d.PartDecl() | d.PatchDecl() | d.RulebookDecl():
            return member.about
        case d.RuleDecl(display=d.Display(label)):
            return label
    return type(member).__name__.removesuffix("Decl").lower()


def _contents(module: Module) -> Iterator[str]:
    yield module.file.source.path
    if names := [f'"{draft.name}"' for draft in module.file.drafts[:_MOST_LISTED]]:
        more = len(module.file.drafts) - len(names)
        yield listing([*names, f"{more:,} more"] if more else names)


def _help(input_: Input, examples: Sequence[str]) -> Iterator[str]:
    """The description of an input that no rule file defines."""
    yield f"{input_.name}: {input_.about}"
    yield f"  default: {input_.default}" if input_.default else ""
    yield f"  such as {listing((f'`{each}`' for each in examples), 'or')}" if examples else ""


def _definition(member: d.Member) -> Iterator[str]:
    """The rule in force, after any patches, and its page."""
    name, origin = member.name.text, member.origin
    match member:
        case d.RuleDecl():
            origin = member.formula.origin
            yield f"{name} = {unparse(member.formula.expression)}"
            yield from (f"  {_modifier(each)}" for each in member.modifiers)
            yield f"  only when {unparse(member.only_when)}" if member.only_when else ""
        case d.Modifier():
            yield _modifier(member)
        case d.InputDecl():
            yield f"{name}: {member.about}" if member.about else name
            yield f"  default: {unparse(member.default.expression)}" if member.default else ""
            yield f"  only for {member.only_for}" if member.only_for else ""
        case d.RowDecl():
            yield name
            yield from (
                f"  {column.text}: {unparse(cell.expression)}" for column, cell in member.cells
            )
        case d.CheckDecl():
            yield f"{name}: {unparse(member.holds or member.message)}"
            yield f"  when {unparse(member.when)}" if member.when else ""
        case _:
            yield f"{name}: {about(member)}".removesuffix(": ")
    yield f"[{origin}]" if str(origin) else ""


def _modifier(modifier: d.Modifier) -> str:
    when = f" when {unparse(modifier.when)}" if modifier.when else ""
    patch = f" [{modifier.origin}]" if modifier.origin.patch else ""
    return (
        f"{modifier.name.text}: {symbol(modifier.operator)} {unparse(modifier.amount)}{when}{patch}"
    )
