"""The canonical spelling of tokens. Kinds, inputs, values and patches follow the rulebook.

Figures keep their author's digits and units. A value that cannot be read stays as it is written.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.axes import read_axis
from vdesign.design.clauses import OBJECTIVES, keyword
from vdesign.design.conditions import find_subject, read_condition
from vdesign.design.measures import any_amount
from vdesign.design.measures import spelled as spelled_amount
from vdesign.design.reading import read_flag, read_input, read_items, read_row
from vdesign.design.settings import Setting, read_common
from vdesign.runtime.primitives import Converted
from vdesign.runtime.program import WORDED, Form, Input, Program, Stat
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.files import File, Word, spoken
from vdesign.syntax.parsers import quote
from vdesign.syntax.reader import operator
from vdesign.syntax.values import (
    Alternative,
    Item,
    may_be_open,
    parse_alternatives,
    parse_condition,
    parse_items,
    parse_text,
)

RULER = "|---|"
VERBATIM = ("WORD", "UNIT", "PER_UNIT", "KIND", "LONG_STRING")
_PLAIN_NAME = re.compile(r"\w[\w .()/+-]*")


def spelled(word: Word) -> str:
    """A token's spelling under any rulebook."""
    text = word.span.text
    match word.type:
        case "FIELD" | "CLAUSE":
            return _design_line(word.line)
        case "STRING" | "TITLE":
            return f'"{text[1:-1]}"'
        case "CITATION":
            return f"[{', '.join(part.strip() for part in text[1:-1].split(','))}]"
        case "IN_UNIT":
            return f"in {text.split()[-1]}"
        case "TABLE_RULE":
            return RULER
        case "OPERATOR":
            return operator(text).replace("*", "x")
    return text if word.type in VERBATIM else operator(text)


def _design_line(line: Line, name: str | None = None, value: str | None = None) -> str:
    """A line of a design, with its own name and value unless others are given."""
    head = keyword(line) if line.is_clause else f"{name or spoken(line.name)}:"
    return f"{head} {value or line.value.text}".rstrip()


def respellings(catalog: Catalog, module: Module) -> dict[int, str]:
    """By its offset, the text for each token that the rulebook has a spelling for."""
    file = module.file
    needs_rules = file.drafts or file.switches or file.rulebook
    rulebook = catalog.rulebook(module) if needs_rules else None
    if not rulebook:
        return {}
    found = dict(_header(file, rulebook))
    known: dict[tuple[str, str], str] = {}  # Catalogs repeat the same lines over and over.

    def respell(draft: Draft, program: Program) -> None:
        found[draft.start] = "-".join(program.kind.split())
        for line in (*draft.fields, *draft.clauses):
            if (program.path, line.text) not in known:
                known[program.path, line.text] = _line(program, line)
            found[line.start] = known[program.path, line.text]
        for entry, kind in product(draft.entries, program.entries):
            if key(entry.kind) == key(kind.kind):
                respell(entry, kind)

    for draft in file.drafts:
        if kind := rulebook.kind(draft.kind):
            with suppress(DiagnosticError):
                respell(draft, rulebook.program(kind))
    return found


def _header(file: File, rulebook: Rulebook) -> Iterator[tuple[int, str]]:
    patches = (*rulebook.patches, *(patch for layer in rulebook.unswitched for patch in layer))
    named = {key(patch): patch for patch in patches}
    spans = [(switch.span, named.get(key(switch.patch))) for switch in file.switches]
    for span, name in [(file.rulebook, rulebook.name), *spans]:
        if span and name and key(name) == key(span.text):
            # The name takes the place of its first word, and any later words are dropped.
            yield from ((offset, "") for offset in range(span.start + 1, span.end))
            yield span.start, name


def _line(program: Program, line: Line) -> str:
    """After an inch mark a value may take in a comment, and respelling must not lose that."""
    text = _respelled(program, line)
    return text if text.count("#") == line.text.count("#") else _design_line(line)


def _respelled(program: Program, line: Line) -> str:
    if line.is_clause:
        return _design_line(line, value=_spelled_clause(program, line))
    if input_ := program.input_named.get(key(line.name.text)):
        if input_.form.sort == "text" and program.path != program.kind:
            return _design_line(line, input_.name)  # An entry is one line, with no room for quotes.
        return _design_line(line, input_.name, _spelled_input(input_, line.value))
    with suppress(DiagnosticError):
        if setting := read_common(line):
            return _design_line(line, setting.name, _spelled_common(setting, line.value))
    return _design_line(line)


def _spelled_input(input_: Input, value: Span) -> str | None:
    def spell() -> str:
        if not read_axis(input_, value):
            return _input(input_, value)
        return " or ".join(_alternative(input_, each) for each in parse_alternatives(value))

    def meaning(span: Span) -> object:
        if not (axis := read_axis(input_, span)):
            return read_input(input_, span)
        # A range may be too long to list.
        return [
            run if isinstance(run, list) else (len(run), run[0], run[len(run) - 1])
            for run in axis.runs
        ]

    return _checked(value, spell, meaning)


def _spelled_clause(program: Program, clause: Line) -> str | None:
    value = clause.value
    if keyword(clause) in OBJECTIVES:
        subject = partial(find_subject, program)
        return _checked(value, lambda: subject(value).name, subject)

    def meaning(span: Span) -> object:
        return read_condition(program, span)._replace(span=value)

    return _checked(value, lambda: _condition(program, value), meaning)


def _spelled_common(setting: Setting, value: Span) -> str | None:
    """The spelling of a description, a note, an image or some tags."""
    if isinstance(setting.value, str):
        return _checked(value, lambda: quote(parse_text(value)), parse_text)
    return ", ".join(map(_item, parse_items(value, "tags"))) if setting.value else None


def _checked(value: Span, spell: Callable[[], str], read: Callable[[Span], object]) -> str | None:
    """A new spelling, if it reads back the same: a house rule may call a round `default`."""
    try:
        meaning, text = read(value), spell()
        return text if read(Span.of(text)) == meaning else None
    except DiagnosticError:
        return None


def _alternative(input_: Input, alternative: Alternative) -> str:
    first, last, step = alternative
    if not last:
        return "any" if key(first.text) == "any" else _input(input_, first)
    form = input_.form
    ends = (_input(input_, end) if form.choice else _amount(form, end) for end in (first, last))
    return "..".join(ends) + (f" by {_amount(form, step)}" if step else "")


def _input(input_: Input, value: Span) -> str:
    form = input_.form
    if (meaning := read_input(input_, value)) is None:
        word = key(value.text.rstrip(","))
        return word if word.isalpha() else value.text
    if isinstance(meaning, Converted):
        return meaning.text
    if form.sort == "entries":
        return ", ".join(quote(item.text) for item in parse_items(value, ""))
    if form.sort == "counts":
        return value.text
    if form.choice:
        return ", ".join(_row(input_, item) for item in read_items(input_, value))
    return _single(form, value)


def _condition(program: Program, value: Span) -> str:
    name, relation, operand, margin, line = parse_condition(value)
    subject = find_subject(program, name)
    if read_condition(program, value).target is None:
        target = "none"
    elif subject.form.choice:
        item = Item(parse_text(operand), operand)
        target = _row(subject, item)
        target = target if item.text == operand.text else quote(parse_text(Span.of(target)))
    elif subject.form.sort in WORDED:
        target = _item(Item(parse_text(operand), operand))
    else:
        target = _single(subject.form, operand)
    text = f"{subject.name} {relation} {target}"
    if margin and margin.text.endswith("%"):
        text += f" +- {margin.text[:-1].rstrip()}%"
    elif margin:
        text += f" +- {_single(subject.form, margin)}"
    if line and program.lines and program.lines.form.choice:
        text += f" for {_row(program.lines, line)}"
    return text


def _single(form: Form, value: Span) -> str:
    if form.sort == "flag":
        return "yes" if read_flag("", value) else "no"
    if form.sort in ("text", "design"):
        return quote(parse_text(value))
    return _amount(form, value)


def _amount(form: Form, value: Span) -> str:
    """The digits are the author's: in an `expect` line, they set the tolerance."""
    amount = any_amount(value, form)
    return amount.digits if amount.digits and not form.measure else spelled_amount(amount)


def _row(subject: Input | Stat, item: Item) -> str:
    assert subject.form.choice
    choice = subject.form.choice._replace(off={})
    name = choice.names[read_row(subject.name, choice, item, subject.synonyms)]
    return name if _PLAIN_NAME.fullmatch(name) and not may_be_open(name) else quote(name)


def _item(item: Item) -> str:
    return item.text if item.text == item.span.text else quote(item.text)
