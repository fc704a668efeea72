"""What each use of a form does to the text. An edit names its design, and no other is touched."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, count

from attrs import Factory, evolve, frozen

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.figures import with_unit
from vdesign.base.host import relative
from vdesign.base.names import excerpt, title_key
from vdesign.base.source import Source, Span
from vdesign.design.clauses import keyword
from vdesign.editing import splicing, switches
from vdesign.editing.choices import kind_of
from vdesign.editing.document import DesignName, EntryName, OpenFile, entry_name, mentions
from vdesign.editing.form import DEFAULT, PLAIN_CLAUSES
from vdesign.editing.formatter import formatted
from vdesign.editing.splicing import as_value, one_line, removed, replaced
from vdesign.runtime.program import Input
from vdesign.syntax.designs import Draft, EntryHeading
from vdesign.syntax.files import parse_file
from vdesign.syntax.parsers import quote, unquote
from vdesign.syntax.values import parse_alternatives, parse_amount, parse_text


@frozen
class Edit:
    """One use of the form. Each action below says what it makes of the other fields."""

    action: str
    design: DesignName | None = None
    entry: EntryName | None = None  # if it is of one of the design's entries
    name: str = ""
    value: str = ""
    values: list[str] = Factory(list)
    index: int = 0
    start: int = 0
    end: int = 0
    picks: dict[str, str] = Factory(dict)


def edited(file: OpenFile, edit: Edit) -> OpenFile:
    """The new text, with the design in view that the edit was about. Raises UsageError."""
    named = file.named(edit.design) if edit.design else None
    if change := _OF_THE_FILE.get(edit.action):
        return change(named or file, edit)
    if edit.action not in _OF_A_DESIGN or not edit.design:
        raise UsageError(f"There is nothing here to {edit.action}.")
    if not (named and named.draft):
        raise UsageError(f'"{excerpt(edit.design.name)}" is no longer in this file.')
    if not edit.entry:
        return _OF_A_DESIGN[edit.action](named, named.draft, edit)
    entry = next((each for each in named.entries if entry_name(each) == edit.entry), None)
    if not (entry and entry.draft and edit.action in ("set", "delete")):
        raise UsageError(f'"{excerpt(edit.entry.name)}" is no longer in this design.')
    return evolve(_OF_A_DESIGN[edit.action](entry, entry.draft, edit), entry=None)


def moved(source: Source, path: str) -> str:
    """The text for a new place, from which its imports still lead to the same files."""
    old, new = os.path.split(source.path)[0], os.path.split(path)[0]
    if old == new:
        return source.text

    def rebased(span: Span) -> str:
        written = unquote(span.text).replace("\\", "/")
        return quote(relative(os.path.join(old, written), new or os.curdir))  # noqa: PTH118

    return _substituted(source.text, {span: rebased(span) for span in parse_file(source).imports})


def _substituted(text: str, changes: dict[Span, str]) -> str:
    for span in sorted(changes, key=lambda each: -each.start):
        text = text[: span.start] + changes[span] + text[span.end :]
    return text


def _set(file: OpenFile, draft: Draft, edit: Edit) -> OpenFile:
    if not edit.values and draft.like:  # With no line at all, the inherited list would come back.
        return _written(file, edit.name, DEFAULT)
    return _written(file, edit.name, _spelled(file.input(edit.name), edit.values))


def _written(file: OpenFile, name: str, value: str) -> OpenFile:
    assert file.draft
    line, input_ = file.line_of(name), file.input(name)
    if isinstance(line, EntryHeading):
        return (
            file.with_text(replaced(line.value, quote(parse_text(_span(value))))) if value else file
        )
    if not value:
        return file.with_text(splicing.without_field(line)) if line else file
    if line:
        return file.with_text(replaced(line.value, value))
    names = [name, *input_.synonyms] if input_ else [name]
    return file.with_text(splicing.with_field(file.draft, names, value))


def _spelled(input_: Input | None, values: list[str]) -> str:
    typed = one_line(", ".join(values))
    if input_ and input_.form.sort == "entries":
        return ", ".join(map(quote, values))
    if typed and typed != DEFAULT and input_ and input_.form.kinds and input_.form.sort != "counts":
        return quote(typed)
    if typed and input_ and input_.form.unit:
        typed = _with_units(typed, input_.form.unit)
    return as_value(typed)


def _with_units(typed: str, unit: str) -> str:
    """A bare number, or a range of them, takes the unit that the form names."""
    changes = {}
    with suppress(DiagnosticError):
        for first, last, step in parse_alternatives(_span(typed)):
            if not any(parse_amount(each, "").unit for each in (first, last, step) if each):
                changes[last or first] = with_unit((last or first).text, unit)
    return _substituted(typed, changes)


def _span(text: str) -> Span:
    return Span(Source("", text), 0, len(text))


def _add_entry(file: OpenFile, draft: Draft, edit: Edit) -> OpenFile:
    """Of the kind `name`, for the design `value`, or with none under a name of its own."""
    taken = {each.name for each in draft.entries}
    own = (f"{edit.name.capitalize()} {number}" for number in count(1))
    title = edit.value or next(name for name in own if name not in taken)
    return file.with_text(splicing.with_entry(_whole(draft), f"{edit.name} {quote(title)} {{}}"))


def _import(file: OpenFile, edit: Edit) -> OpenFile:
    """`value` is the other file's path, from the same place as this file's."""
    path = relative(edit.value, os.path.split(file.source.path)[0] or os.curdir)
    imports = file.module.file.imports
    if path in (unquote(each.text) for each in imports):
        return file
    return switches.with_statement(file, f"import {quote(path)}", imports[-1] if imports else None)


def _rename(file: OpenFile, draft: Draft, edit: Edit) -> OpenFile:
    """This file's mentions of it follow."""
    name = one_line(edit.value)
    stays = f'"{excerpt(draft.name)}" keeps its name'
    if not name:
        raise UsageError(f"A design needs a name, so {stays}.")
    if len(name) > limits.VALUE_LENGTH:
        raise UsageError(f"That name is too long, so {stays}.")
    if title_key(name) != title_key(draft.name) and file.is_taken(name):
        raise UsageError(f'Another design is called "{excerpt(name)}", so {stays}.')
    spans = [draft.title, *_mentions_of(file, draft)]
    return file.with_text(_substituted(file.source.text, dict.fromkeys(spans, quote(name))))


def _mentions_of(file: OpenFile, draft: Draft) -> list[Span]:
    wanted = title_key(draft.name)
    if file.module.drafts[wanted] is not draft:
        return []
    if file.module.game:  # A profile's `design` may have its name, and is not it.
        spans = [each.like for each in file.drafts if each.like]
    else:
        spans = [s for each in file.drafts for s in mentions(each, kind_of(file.catalog, each))]
    return [span for span in spans if title_key(parse_text(span)) == wanted]


def _clause(file: OpenFile, draft: Draft, edit: Edit) -> OpenFile:
    new = f"{edit.name} {as_value(edit.value)}".rstrip()
    if 0 <= edit.index < len(draft.clauses):
        return file.with_text(replaced(draft.clauses[edit.index].span, new))
    return file.with_text(splicing.with_line(draft, new, is_clause=True))


def _drop_clause(file: OpenFile, draft: Draft, edit: Edit) -> OpenFile:
    if 0 <= edit.index < len(draft.clauses):
        return file.with_text(removed(draft.clauses[edit.index].span))
    return file


def _whole(draft: Draft) -> Span:
    if draft.end is None:
        raise UsageError("This design has no closing brace. Add it in the Text tab first.")
    return Span(draft.source, draft.start, draft.end)


def _delete(file: OpenFile, draft: Draft, _: Edit) -> OpenFile:
    return file.with_text(removed(_whole(draft)))


def _copy(file: OpenFile, draft: Draft, _: Edit) -> OpenFile:
    """A copy of "Rifle 2" is "Rifle 3", if there is a "Rifle"."""
    stem = re.sub(r" \d+$", "", draft.name)
    name = _free_name(file, stem if file.is_taken(stem) else draft.name)
    whole = _whole(draft)
    before, after = whole._replace(end=draft.title_start), whole._replace(start=draft.title_end)
    return _appended(file, before.text + quote(name) + after.text)


def _keep(file: OpenFile, draft: Draft, edit: Edit) -> OpenFile:
    """Copy one member of a family, or the winner of a search, as a design of its own."""
    file = _copy(file, draft, edit)
    for name, value in edit.picks.items():
        file = _written(file, name, as_value(value))
    for index, clause in reversed(list(enumerate(draft.clauses))):
        if file.draft and keyword(clause) not in PLAIN_CLAUSES:
            file = _drop_clause(file, file.draft, evolve(edit, index=index))
    return file


def _add(file: OpenFile, edit: Edit) -> OpenFile:
    """Append the designs in `value`, under free names, with their mentions of each other."""
    new = file.with_text(edit.value)
    if not new.drafts:
        raise UsageError("There is no design to add.")
    names: dict[str, str] = {}
    for draft in new.drafts:
        names[title_key(draft.name)] = _free_name(
            file, draft.name, set(map(title_key, names.values()))
        )
    text = file.source.text
    joined = _appended(file, edit.value)
    if len(joined.drafts) != len(file.drafts) + len(new.drafts):
        raise UsageError("Mend the end of this file in the Text tab first.")
    added = [each for each in joined.drafts if each.start >= len(text.rstrip())]
    spans = [
        span
        for each in added
        for span in (each.title, *mentions(each, kind_of(joined.catalog, each)))
    ]
    changes = {
        span: quote(name)
        for span in spans
        if (name := names.get(title_key(parse_text(span)), parse_text(span))) != parse_text(span)
    }
    return joined.with_text(_substituted(joined.source.text, changes))


def _fix(file: OpenFile, edit: Edit) -> OpenFile:
    text = file.source.text
    return file.with_text(text[: edit.start] + edit.value + text[edit.end :])


def _tidy(file: OpenFile, _: Edit) -> OpenFile:
    try:
        return file.with_text(formatted(file.catalog, file.module))
    except DiagnosticError as error:
        raise UsageError(f"Mend this first: {error.diagnostics[0].message}.") from None


def _appended(file: OpenFile, design: str) -> OpenFile:
    text = "\n\n".join(filter(None, [file.source.text.rstrip(), design.strip()])) + "\n"
    return evolve(file.with_text(text), wanted=len(file.drafts))


def _free_name(file: OpenFile, wanted: str, others: set[str] | None = None) -> str:
    names = chain([wanted], (f"{wanted} {number}" for number in count(2)))
    return next(n for n in names if not (file.is_taken(n) or title_key(n) in (others or ())))


_OF_A_DESIGN: dict[str, Callable[[OpenFile, Draft, Edit], OpenFile]] = {
    "set": _set,
    "rename": _rename,
    "clause": _clause,
    "drop clause": _drop_clause,
    "add entry": _add_entry,
    "copy": _copy,
    "keep": _keep,
    "delete": _delete,
}
_OF_THE_FILE: dict[str, Callable[[OpenFile, Edit], OpenFile]] = {
    "add": _add,
    "import": _import,
    "fix": _fix,
    "tidy": _tidy,
    "rulebook": lambda file, edit: switches.choose_rulebook(file, edit.name),
    "with": lambda file, edit: switches.switch_patch(file, edit.name, on=True),
    "without": lambda file, edit: switches.switch_patch(file, edit.name, on=False),
}
