"""Describe a design as a form. The page draws it, and knows nothing of the game."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

from attrs import Factory, asdict, define

from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.figures import precise, with_unit
from vdesign.base.names import key
from vdesign.design.binding import Binding
from vdesign.design.clauses import keywords
from vdesign.design.evaluation import scopes
from vdesign.design.results import public
from vdesign.design.settings import DESCRIPTION, TAGS
from vdesign.editing.choices import inputs_of_use, nameable, objections
from vdesign.render.entry import spelled
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Input
from vdesign.sheet.sheet import input_label
from vdesign.syntax.designs import Line
from vdesign.syntax.values import parse_items, parse_text
from vdesign.workbench.document import Document
from vdesign.workbench.protocol import Json

_ANY = "any"
_ADVICE = "To try many designs at once, choose `any` in a menu or type a range such as `7..9`."
_KEYWORDS = (
    {"name": "expect", "label": "Expect", "example": "weight < 150 lb"},
    {"name": "where", "label": "Only where", "example": "weight <= 600 lb"},
    {"name": "minimize", "label": "Minimize", "example": "cost"},
    {"name": "maximize", "label": "Maximize", "example": "damage_dice"},
)


@define
class Field:
    name: str
    label: str
    about: str
    control: Literal["box", "menu", "chips"] = "box"
    values: list[str] = Factory(list)
    fallback: str = ""  # what holds while it has no value
    choices: list[str] = Factory(list)
    open: list[str] = Factory(list)  # what leaves the choice to a search
    is_required: bool = False
    is_wide: bool = False
    problem: str = ""


def form_view(document: Document, problems: Sequence[Diagnostic]) -> Json | None:
    if not (draft := document.draft):
        return None
    problems = [each for each in problems if each.span and each.span.source is draft.source]
    fields, shown = [], set()
    for field in _fields(document):
        line = document.line_of(field.name)
        shown.add(line)
        fields.append(_filled(field, line, problems))
    for line in draft.fields:
        if line not in shown and document.line_of(line.name.text) is line:
            fields.append(_filled(Field(line.name.text, line.name.text, ""), line, problems))
    kind = document.kind
    like = f"Like {draft.like.text}, except as set here" if draft.like else ""
    return {
        "name": draft.name,
        "about": like or (kind.about if kind else draft.kind),
        "fields": list(map(asdict, fields)),
        "clauses": [
            {"name": key(each.name.text), "value": each.value.text, "problem": _on(each, problems)}
            for each in draft.clauses
        ],
        "keywords": [each for each in _KEYWORDS if kind and each["name"] in keywords(kind)],
        "advice": _ADVICE if kind and kind.program else "",
        "stats": [stat.name for stat in kind.stats] if kind else [],
    }


def unfit_choices(document: Document) -> Json:
    """By input, the choices that the rest of the design rules out, and why."""
    if not (binding := document.binding):
        return {}
    return {
        input_.name: {name: why for name, why in objections(binding, input_).items() if why}
        for input_ in _inputs(document, binding)
        if input_.form.choice
    }


def _inputs(document: Document, binding: Binding) -> Iterator[Input]:
    """Those that apply, and those that are written though they do not."""
    of_use = {each.name for each in inputs_of_use(binding.kind)}
    for input_ in binding.kind.inputs:
        if document.line_of(input_.name) or (
            input_.name in of_use and binding.kind.applies(binding, input_)
        ):
            yield input_


def _fields(document: Document) -> Iterator[Field]:
    if binding := document.binding:
        yield from (_field(document, binding, each) for each in _inputs(document, binding))
    yield Field(DESCRIPTION, "Description", "a line for its sheet", is_wide=True)
    yield Field(TAGS, "Tags", "words to find it by, with commas between them", is_wide=True)


def _field(document: Document, binding: Binding, input_: Input) -> Field:
    form = input_.form
    field = Field(input_.name, _label(binding, input_), _about(input_))
    field.is_required = input_.default is None and not (input_.applies and binding.spoiled)
    inherited = input_.name in binding.lines and binding.is_inherited(input_.name)
    line = binding.lines[input_.name] if inherited else document.line_of(input_.name)
    field.fallback = line.value.text if inherited and line else _default(binding, input_)
    if form.sort == "flag":
        field.control, field.choices = "menu", ["yes", "no"]
    elif form.kinds:
        field.control = "menu"
        field.choices = [draft.name for draft in nameable(document.module, form.kinds)]
    elif form.choice:
        field.control = "menu" if form.sort == "choice" else "chips"
        field.is_wide, field.open = field.control == "chips", [_ANY] if binding.kind.program else []
        field.choices = form.choice.available
        if line and (field.is_wide or not inherited):
            field.values = _rows(input_, line)
    else:
        field.choices = list(binding.kind.examples(input_))
    return field


def _label(binding: Binding, input_: Input) -> str:
    if program := binding.kind.program:
        return input_label(program, input_.name)
    return input_.name.replace("_", " ").capitalize()


def _about(input_: Input) -> str:
    unit, (least, most) = input_.form.unit, input_.bounds
    if least is not None and most is not None:
        return f"{input_.about}, {precise(least)} to {with_unit(precise(most), unit)}"
    return f"{input_.about}, in {unit}" if unit and unit != "$" else input_.about


def _default(binding: Binding, input_: Input) -> str:
    """What the input would come to if it were left out."""
    if input_.default is None or not binding.kind.program:
        return input_.default or ""
    others = {name: each for name, each in binding.settings.items() if name != input_.name}
    with suppress(*FAULTS):
        value = binding.program.evaluate(input_.value, scopes(binding.program, others)[0])
        if value is not None:
            return spelled(public(input_.form, value), input_.form.unit) or "none"
    return input_.default


def _rows(input_: Input, line: Line) -> list[str]:
    """The items of a line, spelled as the menu spells them if they are on it."""
    choice = input_.form.choice
    assert choice
    if key(line.value.text) == "default":
        return []
    try:
        texts = [item.text for item in parse_items(line.value, "")]
    except DiagnosticError:
        return [line.value.text]
    rows = [choice.indexes.get(key(text)) for text in texts]
    names = [
        text if row is None else choice.names[row] for text, row in zip(texts, rows, strict=True)
    ]
    return (
        [", ".join(names)]
        if input_.form.sort == "choice"
        else [n for n in names if key(n) != "none"]
    )


def _filled(field: Field, line: Line | None, problems: Sequence[Diagnostic]) -> Field:
    if line:
        field.problem = _on(line, problems)
        if not field.open:
            field.values = [parse_text(line.value)]
    elif field.is_required and not field.fallback:
        field.problem = f"needed: {field.about}"
    return field


def _on(line: Line, problems: Sequence[Diagnostic]) -> str:
    """The first error that points into a line."""
    start, end = line.span.start, line.span.end
    errors = (each for each in problems if each.severity == "error")
    return next((e.message for e in errors if e.span and start <= e.span.start <= end), "")
