"""What the name under the cursor stands for. Hover describes it, and go to definition finds it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.catalog.modules import Module
from vdesign.compiler.members import Members
from vdesign.design.binding import Kind
from vdesign.editing.choices import kind_of
from vdesign.lsp import scope
from vdesign.lsp.cursor import covers, draft_at, entry_at, item_at, line_at
from vdesign.lsp.documents import Document
from vdesign.runtime.program import Input, Program
from vdesign.syntax import definitions as d
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.values import parse_condition, parse_text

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


def referent_at(document: Document, offset: int) -> Referent | None:
    for path in document.module.file.imports:
        if covers(path, offset) and (module := document.imported(path)):
            return Referent(path, module)
    with suppress(DiagnosticError):  # The name stands for nothing, and a diagnostic says so.
        draft = draft_at(document, offset)
        return _in_design(document, draft, offset) if draft else _in_rules(document, offset)
    return None


def _in_design(document: Document, draft: Draft, offset: int) -> Referent | None:
    if covers(draft.title, offset):
        return Referent(draft.title, draft)
    if draft.like and covers(draft.like, offset):
        return _design_named(document, draft.like)
    kind = kind_of(document.catalog, draft, document.rulebook)
    if kind and (entry := entry_at(draft, offset)):
        kind, draft = kind.entries.get(key(entry.kind)), entry
        if kind and kind.references and covers(entry.title, offset):
            return _design_named(document, entry.title)
    line = line_at(draft, offset)
    line = None if line in draft.strays else line
    if not kind:
        return None
    if not (program := kind.program):
        return _in_line(document, kind, line) if line else None
    members = document.rulebook.analysis(program.path).members
    if covers(draft.kind_span, offset):
        return Referent(draft.kind_span, members.kind)
    if not line:
        return None
    if line.is_clause:
        return _in_clause(program, members, line, offset)
    if not (input_ := program.input_named.get(key(line.name.text))):
        return None
    if covers(line.value, offset) and input_.form.sort == "design":
        return _design_named(document, line.value)
    if covers(line.value, offset) and (table := members.table(input_.name)):
        item = item_at(line.value, offset)
        if row := _named(item, parse_text(item), table.rows.values()):
            return row
    return Referent(line.name, members.inputs[key(input_.name)])


def _in_line(document: Document, kind: Kind, line: Line) -> Referent | None:
    """Where no rule file defines the inputs."""
    if not (input_ := kind.input_named.get(key(line.name.text))):
        return None
    if input_.form.sort == "design":
        return _design_named(document, line.value)
    return Referent(line.name, Help(input_, kind.examples(input_)))


def _design_named(document: Document, name: Span) -> Referent:
    return Referent(name, document.module.find(parse_text(name), name))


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


def _in_rules(document: Document, offset: int) -> Referent | None:
    for word in scope.phrases(document):
        span = word.span
        if covers(span, offset) and word.type == "STRING":
            return _in_text(document, span, offset)
        if covers(span, offset) and word.type in ("WORD", "UNIT"):
            return _named(span, span.text, scope.visible(document, span.start))
    return None


def _in_text(document: Document, string: Span, offset: int) -> Referent | None:
    """A name between the braces of a text."""
    before = string.text[: offset - string.start]
    names = (string.within(*found.span()) for found in _NAME.finditer(string.text))
    name = next((each for each in names if covers(each, offset)), None)
    if not name or before.rfind("{") <= before.rfind("}"):
        return None
    return _named(name, name.text, scope.visible(document, string.start))


def _named(mention: Span, name: str, candidates: Iterable[d.Member]) -> Referent | None:
    for member in candidates:
        synonyms = member.synonyms if isinstance(member, d.Input | d.Row) else ()
        if key(name) in map(key, (member.name.text, *synonyms)):
            return Referent(mention, member)
    return None
