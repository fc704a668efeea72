"""What each use of a form does to the text. An edit names its design, and no other is touched."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, count

from attrs import Factory, frozen

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, Fix, UsageError
from vdesign.base.figures import with_unit
from vdesign.base.host import relative
from vdesign.base.names import excerpt, title_key
from vdesign.base.source import Source, Span
from vdesign.design.clauses import QUERIES, clauses
from vdesign.editing import splicing, switches
from vdesign.editing.document import DraftId, OpenDesign, OpenFile
from vdesign.editing.form import DEFAULT
from vdesign.editing.formatter import formatted
from vdesign.editing.live import mentions
from vdesign.editing.splicing import as_value, one_line, removed, replaced, substituted
from vdesign.runtime.program import Input
from vdesign.syntax.designs import Draft, EntryHeading
from vdesign.syntax.files import parse_file
from vdesign.syntax.parsers import quote, unquote
from vdesign.syntax.values import parse_alternatives, parse_amount, parse_text


@frozen
class Edit:
    """One use of the form. Each action below says what it makes of the other fields."""

    action: str
    design: DraftId | None = None
    entry: DraftId | None = None
    name: str = ""
    value: str = ""
    values: list[str] = Factory(list)
    index: int = 0
    start: int = 0
    end: int = 0
    picks: dict[str, str] = Factory(dict)


def edited(file: OpenFile, edit: Edit) -> OpenFile:
    """The new version, with the edited or the added design in view. Raises UsageError."""
    design = file.design if file.show(edit.design) else None
    if edit.action in _OF_THE_FILE:
        text = _OF_THE_FILE[edit.action](file, edit)
    elif edit.action not in _OF_A_DESIGN or not edit.design:
        raise UsageError(f"There is nothing here to {edit.action}.")
    elif not design:
        raise UsageError(f'"{excerpt(edit.design.name)}" is no longer in this file.')
    elif not edit.entry:
        text = _OF_A_DESIGN[edit.action](design, edit)
    elif edit.action in ("set", "delete") and (entry := design.entries.get(edit.entry)):
        text = _OF_A_DESIGN[edit.action](entry, edit)
    else:
        raise UsageError(f'"{excerpt(edit.entry.name)}" is no longer in this design.')
    changed = file.with_text(text)
    if edit.action in ("add", "copy", "keep"):
        changed.in_view = len(file.drafts)
    return changed


def moved(source: Source, path: str) -> str:
    """The text for a new place, from which its imports still lead to the same files."""
    old, new = os.path.split(source.path)[0], os.path.split(path)[0]
    if old == new:
        return source.text

    def rebased(span: Span) -> str:
        written = unquote(span.text).replace("\\", "/")
        return quote(relative(os.path.join(old, written), new or os.curdir))  # noqa: PTH118

    return substituted(source.text, {span: rebased(span) for span in parse_file(source).imports})


def _set(design: OpenDesign, edit: Edit) -> str:
    if not edit.values and design.draft.like:  # With no line, the inherited list would come back.
        return _with_input(design, edit.name, DEFAULT)
    return _with_input(design, edit.name, _spelled(design.input(edit.name), edit.values))


def _with_input(design: OpenDesign, name: str, value: str) -> str:
    """An empty value removes the input's line, unless that is an entry's heading."""
    line, input_, text = design.line_of(name), design.input(name), design.draft.source.text
    if isinstance(line, EntryHeading):
        return replaced(line.value, quote(parse_text(Span.of(value)))) if value else text
    if line:
        return replaced(line.value, value) if value else splicing.without_field(line)
    names = [name, *input_.synonyms] if input_ else [name]
    return splicing.with_field(design.draft, names, value) if value else text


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
        for first, last, step in parse_alternatives(Span.of(typed)):
            if not any(parse_amount(each, "").unit for each in (first, last, step) if each):
                changes[last or first] = with_unit((last or first).text, unit)
    return substituted(typed, changes)


def _clause(design: OpenDesign, edit: Edit) -> str:
    """Replace the clause at `index`, or add one."""
    new, draft = f"{edit.name} {as_value(edit.value)}".rstrip(), design.draft
    if 0 <= edit.index < len(draft.clauses):
        return replaced(draft.clauses[edit.index].span, new)
    return splicing.with_line(draft, new, is_clause=True)


def _drop_clause(design: OpenDesign, edit: Edit) -> str:
    lines = design.draft.clauses
    is_there = 0 <= edit.index < len(lines)
    return removed(lines[edit.index].span) if is_there else design.draft.source.text


def _add_entry(design: OpenDesign, edit: Edit) -> str:
    """Add an entry of the kind `name`, for the design `value` or else under a name of its own."""
    taken = {each.name for each in design.draft.entries}
    own = (f"{edit.name.capitalize()} {number}" for number in count(1))
    title = edit.value or next(name for name in own if name not in taken)
    return splicing.with_entry(_whole(design.draft), f"{edit.name} {quote(title)} {{}}")


def _whole(draft: Draft) -> Span:
    if draft.end is None:
        raise UsageError("This design has no closing brace. Add it in the Text tab first.")
    return Span(draft.source, draft.start, draft.end)


def _rename(design: OpenDesign, edit: Edit) -> str:
    """Rename a design, and this file's mentions of it."""
    file, draft, name = design.file, design.draft, one_line(edit.value)
    old, stays = title_key(draft.name), f'"{excerpt(draft.name)}" keeps its name'
    if not name:
        raise UsageError(f"A design needs a name, so {stays}.")
    if len(name) > limits.VALUE_LENGTH:
        raise UsageError(f"That name is too long, so {stays}.")
    if title_key(name) != old and file.is_taken(name):
        raise UsageError(f'Another design is called "{excerpt(name)}", so {stays}.')
    spans = _mentions(file, file.drafts) if file.module.drafts[old] is draft else []
    spans = [draft.title, *(span for span in spans if title_key(parse_text(span)) == old)]
    return substituted(file.source.text, dict.fromkeys(spans, quote(name)))


def _mentions(file: OpenFile, drafts: Iterable[Draft]) -> list[Span]:
    """Where some designs name others that could be in the same file."""
    if file.module.game:  # A profile's `design` is always in another file, whatever its name.
        return [each.like for each in drafts if each.like]
    return [span for each in drafts for span in mentions(each, OpenDesign(file, each).kind)]


def _copy(design: OpenDesign, _: Edit) -> str:
    """A copy of "Rifle 2" is "Rifle 3", if there is a "Rifle"."""
    file, draft, whole = design.file, design.draft, _whole(design.draft)
    stem = re.sub(r" \d+$", "", draft.name)
    name = _free_name(file, stem if file.is_taken(stem) else draft.name)
    before, after = whole._replace(end=draft.title_start), whole._replace(start=draft.title_end)
    return _appended(file, before.text + quote(name) + after.text).source.text


def _keep(design: OpenDesign, edit: Edit) -> str:
    """Copy the member of a family or search that has these `picks`, as a plain design."""

    def last_design(text: str) -> OpenDesign:
        file = design.file.with_text(text)
        return OpenDesign(file, file.drafts[-1])

    text = _copy(design, edit)
    for name, value in edit.picks.items():
        text = _with_input(last_design(text), name, as_value(value))
    while queries := clauses(last_design(text).draft, *QUERIES):
        text = removed(queries[-1].span)
    return text


def _add(file: OpenFile, edit: Edit) -> str:
    """Append the designs in `value`, under free names, with their mentions of each other."""
    joined, names = _appended(file, edit.value), dict[str, str]()
    added = joined.drafts[len(file.drafts) :]
    for draft in added:
        names[title_key(draft.name)] = _free_name(file, draft.name, names.values())
    spans = (*(draft.title for draft in added), *_mentions(joined, added))
    renamed = {span: names.get(title_key(parse_text(span))) for span in spans}
    return substituted(joined.source.text, {s: quote(name) for s, name in renamed.items() if name})


def _appended(file: OpenFile, designs: str) -> OpenFile:
    if not (added := len(parse_file(Source("", designs)).drafts)):
        raise UsageError("There is no design to add.")
    parts = filter(None, [file.source.text.rstrip(), designs.strip()])
    joined = file.with_text("\n\n".join(parts) + "\n")
    if len(joined.drafts) != len(file.drafts) + added:
        raise UsageError("Mend the end of this file in the Text tab first.")
    return joined


def _free_name(file: OpenFile, wanted: str, others: Iterable[str] = ()) -> str:
    taken = set(map(title_key, others))
    names = chain([wanted], (f"{wanted} {number}" for number in count(2)))
    return next(name for name in names if not (file.is_taken(name) or title_key(name) in taken))


def _import(file: OpenFile, edit: Edit) -> str:
    """Import the file `value`, whose path starts from the same folder as this file's path."""
    path = relative(edit.value, os.path.split(file.source.path)[0] or os.curdir)
    header = file.module.file
    if path in (unquote(each.text) for each in header.imports):
        return file.source.text
    last = header.imports[-1] if header.imports else None
    return splicing.with_statement(header, f"import {quote(path)}", after=last)


def _tidy(file: OpenFile, _: Edit) -> str:
    try:
        return formatted(file.catalog, file.module)
    except DiagnosticError as error:
        raise UsageError(f"Mend this first: {error.diagnostics[0].message}.") from None


_OF_A_DESIGN: dict[str, Callable[[OpenDesign, Edit], str]] = {
    "set": _set,
    "rename": _rename,
    "clause": _clause,
    "drop clause": _drop_clause,
    "add entry": _add_entry,
    "copy": _copy,
    "keep": _keep,
    "delete": lambda design, _: removed(_whole(design.draft)),
}
_OF_THE_FILE: dict[str, Callable[[OpenFile, Edit], str]] = {
    "add": _add,
    "import": _import,
    "fix": lambda file, edit: Fix(Span(file.source, edit.start, edit.end), edit.value).apply(),
    "tidy": _tidy,
    "rulebook": lambda file, edit: switches.with_rulebook(file.module.file, edit.name),
    "with": lambda file, edit: switches.with_switch(file, edit.name, on=True),
    "without": lambda file, edit: switches.with_switch(file, edit.name, on=False),
}
