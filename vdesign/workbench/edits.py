"""What each use of the form does to the text."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import chain, count

from attrs import evolve

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.figures import with_unit
from vdesign.base.names import key, title_key
from vdesign.base.source import Source, Span
from vdesign.editing.formatter import formatted
from vdesign.runtime.program import Input
from vdesign.syntax.designs import Draft
from vdesign.syntax.files import parse_file
from vdesign.syntax.parsers import quote
from vdesign.syntax.values import parse_amount, parse_text
from vdesign.workbench import rules
from vdesign.workbench.document import Document
from vdesign.workbench.protocol import Edit, Unanswerable
from vdesign.workbench.splicing import as_value, one_line, removed, replaced, with_line
from vdesign.workbench.starters import starters

_KEPT_CLAUSE = "expect"


def edited(document: Document, edit: Edit) -> Document:
    document = document.at(edit.design)
    if change := _OF_THE_FILE.get(edit.action):
        return change(document, edit)
    if edit.action not in _OF_A_DESIGN or not document.draft:
        raise Unanswerable(f"There is nothing here to {edit.action}.")
    return _OF_A_DESIGN[edit.action](document, document.draft, edit)


def _set(document: Document, draft: Draft, edit: Edit) -> Document:
    if not edit.values and draft.like:  # With no line at all, the inherited list would come back.
        return _written(document, edit.name, "default")
    return _written(document, edit.name, _spelled(document.input(edit.name), edit.values))


def _written(document: Document, name: str, value: str) -> Document:
    assert document.draft
    line = document.line_of(name)
    if not value:
        return document.with_text(removed(line.span)) if line else document
    if line:
        return document.with_text(replaced(line.value, value))
    return document.with_text(with_line(document.draft, f"{name}: {value}"))


def _spelled(input_: Input | None, values: list[str]) -> str:
    typed = one_line(", ".join(values))
    if typed and input_ and input_.form.sort == "design":
        return quote(typed)
    if typed and input_ and input_.form.unit:
        with suppress(DiagnosticError):
            if not parse_amount(Span(Source("", typed), 0, len(typed)), "").unit:
                typed = with_unit(typed, input_.form.unit)
    return as_value(typed)


def _rename(document: Document, draft: Draft, edit: Edit) -> Document:
    """This file's mentions of it follow. A name that is blank or taken waits for more typing."""
    name = one_line(edit.value)
    others = {title_key(each.name) for each in document.drafts if each is not draft}
    if not name or title_key(name) in others:
        return document
    spans = [draft.title]
    if title_key(draft.name) not in others:
        spans += _mentions(document, draft.name)
    text = document.source.text
    for span in sorted(spans, key=lambda each: -each.start):
        text = text[: span.start] + quote(name) + text[span.end :]
    return document.with_text(text)


def _mentions(document: Document, name: str) -> list[Span]:
    spans = []
    for index, draft in enumerate(document.drafts):
        other = document.at(index)
        references = other.kind.references if other.kind else []
        lines = (other.line_of(input_.name) for input_ in references)
        spans += [draft.like, *(line.value for line in lines if line)]
    return [span for span in spans if span and title_key(parse_text(span)) == title_key(name)]


def _clause(document: Document, draft: Draft, edit: Edit) -> Document:
    new = f"{edit.name} {as_value(edit.value)}".rstrip()
    if 0 <= edit.index < len(draft.clauses):
        return document.with_text(replaced(draft.clauses[edit.index].span, new))
    return document.with_text(with_line(draft, new, is_clause=True))


def _drop_clause(document: Document, draft: Draft, edit: Edit) -> Document:
    if 0 <= edit.index < len(draft.clauses):
        return document.with_text(removed(draft.clauses[edit.index].span))
    return document


def _whole(draft: Draft) -> Span:
    if draft.end is None:
        raise Unanswerable("This design has no closing brace. Add it in the Text tab first.")
    return Span(draft.source, draft.start, draft.end)


def _delete(document: Document, draft: Draft, _: Edit) -> Document:
    return document.with_text(removed(_whole(draft)))


def _copy(document: Document, draft: Draft, edit: Edit) -> Document:
    return _appended(document, _renamed(document, draft, edit.value or draft.name))


def _renamed(document: Document, draft: Draft, wanted: str) -> str:
    """A design's text, under a name that the document does not use yet."""
    whole, name = _whole(draft), _free_name(document, wanted)
    before, after = whole._replace(end=draft.title_start), whole._replace(start=draft.title_end)
    return before.text + quote(name) + after.text


def _keep(document: Document, draft: Draft, edit: Edit) -> Document:
    """Copy one member of a family, or the winner of a search, as a design of its own."""
    document = _copy(document, draft, edit)
    for name, value in edit.picks.items():
        document = _written(document, name, as_value(value))
    for index, clause in reversed(list(enumerate(draft.clauses))):
        if key(clause.name.text) != _KEPT_CLAUSE:
            document = edited(document, Edit("drop clause", document.index, index=index))
    return document


def _add(document: Document, edit: Edit) -> Document:
    """The kind's starter, and what that refers to; or, for a kind with none, an empty design."""
    empty = f'{edit.value} "New {edit.value}" {{\n}}'
    drafts = parse_file(Source("", starters().get(edit.value, empty))).drafts
    if not drafts:
        raise Unanswerable(f"There is no kind {edit.value}.")
    first, *others = drafts
    wanted = [first, *(each for each in others if _free_name(document, each.name) == each.name)]
    return _appended(document, "\n\n".join(_renamed(document, each, each.name) for each in wanted))


def _tidy(document: Document, _: Edit) -> Document:
    try:
        return document.with_text(formatted(document.catalog, document.module))
    except DiagnosticError as error:
        raise Unanswerable(f"Mend this first: {error.diagnostics[0].message}.") from None


def _appended(document: Document, design: str) -> Document:
    text = "\n\n".join(filter(None, [document.source.text.rstrip(), design.rstrip()])) + "\n"
    return evolve(document.with_text(text), wanted=len(document.drafts))


def _free_name(document: Document, wanted: str) -> str:
    names = chain([wanted], (f"{wanted} {number}" for number in count(2)))
    return next(name for name in names if title_key(name) not in document.module.drafts)


_OF_A_DESIGN: dict[str, Callable[[Document, Draft, Edit], Document]] = {
    "set": _set,
    "rename": _rename,
    "clause": _clause,
    "drop clause": _drop_clause,
    "copy": _copy,
    "keep": _keep,
    "delete": _delete,
}
_OF_THE_FILE: dict[str, Callable[[Document, Edit], Document]] = {
    "add": _add,
    "tidy": _tidy,
    "rulebook": lambda document, edit: rules.choose_rulebook(document, edit.name),
    "with": lambda document, edit: rules.switch_patch(document, edit.name, on=True),
    "without": lambda document, edit: rules.switch_patch(document, edit.name, on=False),
}
