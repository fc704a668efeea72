"""What the name under the cursor stands for. Hover describes it, and go to definition finds it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key, listing
from vdesign.base.source import Span
from vdesign.catalog.modules import Module
from vdesign.compiler.members import Members
from vdesign.design.binding import Kind
from vdesign.design.reading import find_row
from vdesign.editing.choices import kind_of
from vdesign.editing.cursor import covers, draft_at, entry_at, item_at, line_at, phrases, visible
from vdesign.editing.document import OpenFile
from vdesign.runtime.program import Input, Program
from vdesign.syntax import declarations as d
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.unparse import symbol, unparse
from vdesign.syntax.values import parse_condition, parse_text

_MOST_LISTED = 30
_NAME = re.compile(r"[^\W\d]\w*")


class Help(NamedTuple):
    """An input that no rule file defines."""

    input: Input
    examples: Sequence[str]


class Referent(NamedTuple):
    mention: Span
    target: Draft | Module | d.Member | Help

    @property
    def definition(self) -> Span | None:
        if isinstance(self.target, Help):
            return None
        if isinstance(self.target, Module):
            return Span(self.target.file.source, 0, 0)
        return self.target.title if isinstance(self.target, Draft) else self.target.name.span


def referent_at(file: OpenFile, offset: int) -> Referent | None:
    for path in file.module.file.imports:
        if covers(path, offset) and (module := file.imported(path)):
            return Referent(path, module)
    with suppress(DiagnosticError):  # The name stands for nothing, and a diagnostic says so.
        draft = draft_at(file, offset)
        return _in_design(file, draft, offset) if draft else _in_rules(file, offset)
    return None


def _in_design(file: OpenFile, draft: Draft, offset: int) -> Referent | None:
    if covers(draft.title, offset):
        return Referent(draft.title, draft)
    if draft.like and covers(draft.like, offset):
        return _design_named(file, draft.like)
    kind = kind_of(file.catalog, draft, file.working_rules)
    if kind and (entry := entry_at(draft, offset)):
        kind, draft = kind.entries.get(key(entry.kind)), entry
        if kind and kind.references and covers(entry.title, offset):
            return _design_named(file, entry.title)
    line = line_at(draft, offset)
    line = None if line in draft.strays else line
    if not kind:
        return None
    if not kind.has_rules:
        return _in_line(file, kind, line) if line else None
    program = kind.program
    members = file.working_rules.analysis(program.path).members
    if covers(draft.kind_span, offset):
        return Referent(draft.kind_span, members.kind)
    if not line:
        return None
    if line.is_clause:
        return _in_clause(program, members, line, offset)
    if not (input_ := program.input_named.get(key(line.name.text))):
        return None
    if covers(line.value, offset) and input_.form.sort == "design":
        return _design_named(file, line.value)
    if covers(line.value, offset) and (table := members.table(input_.name)):
        item = item_at(line.value, offset)
        choice = input_.form.choice
        if choice and (row := find_row(choice, parse_text(item), (input_.name,))) is not None:
            return Referent(item, table.rows[key(choice.names[row])])
    return Referent(line.name, members.inputs[key(input_.name)])


def _in_line(file: OpenFile, kind: Kind, line: Line) -> Referent | None:
    """Where no rule file defines the inputs."""
    if not (input_ := kind.input_named.get(key(line.name.text))):
        return None
    if input_.form.sort == "design":
        return _design_named(file, line.value)
    return Referent(line.name, Help(input_, kind.examples(input_)))


def _design_named(file: OpenFile, name: Span) -> Referent:
    return Referent(name, file.module.find(parse_text(name), name))


def _in_clause(program: Program, members: Members, line: Line, offset: int) -> Referent | None:
    name = line.value
    with suppress(DiagnosticError):  # An objective is a name alone.
        name, *_, round_ = parse_condition(line.value)
        table = program.lines and members.table(program.lines.name)
        if table and round_ and covers(round_.span, offset):
            return _named(round_.span, round_.text, table.rows.values())
    stat = program.stat_named.get(key(name.text))
    candidates = [*members.rules.values()] if stat else [*members.inputs.values()]
    return _named(name, stat.name if stat else name.text, candidates)


def _in_rules(file: OpenFile, offset: int) -> Referent | None:
    for word in phrases(file):
        span = word.span
        if covers(span, offset) and word.type == "STRING":
            return _in_text(file, span, offset)
        if covers(span, offset) and word.type in ("WORD", "UNIT"):
            return _named(span, span.text, visible(file, span.start))
    return None


def _in_text(file: OpenFile, string: Span, offset: int) -> Referent | None:
    """A name between the braces of a text."""
    before = string.text[: offset - string.start]
    names = (string.within(*found.span()) for found in _NAME.finditer(string.text))
    name = next((each for each in names if covers(each, offset)), None)
    if not name or before.rfind("{") <= before.rfind("}"):
        return None
    return _named(name, name.text, visible(file, string.start))


def _named(mention: Span, name: str, candidates: Iterable[d.Member]) -> Referent | None:
    for member in candidates:
        synonyms = member.synonyms if isinstance(member, d.InputDecl | d.RowDecl) else ()
        if key(name) in map(key, (member.name.text, *synonyms)):
            return Referent(mention, member)
    return None


def described(target: Module | d.Member | Help) -> Iterator[str]:
    if isinstance(target, Help):
        return _help(target)
    return _contents(target) if isinstance(target, Module) else _definition(target)


def about(member: d.Member) -> str:
    """In a few words, for a list of completions."""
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


def _help(help_: Help) -> Iterator[str]:
    input_, examples = help_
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
