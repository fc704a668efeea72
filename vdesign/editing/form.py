"""Describe a design as a form. The page draws it, and knows nothing of the game."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal

from attrs import Factory, asdict, define

from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.figures import precise, with_unit
from vdesign.base.names import key
from vdesign.base.source import Source, Span
from vdesign.design.binding import Binding, Kind
from vdesign.design.clauses import keywords
from vdesign.design.evaluation import scopes
from vdesign.design.results import Design, public
from vdesign.design.settings import COMMON, GM_NOTES, GM_ONLY
from vdesign.editing.choices import inputs_of_use, nameable, objections
from vdesign.editing.document import OpenFile, entry_name
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Input
from vdesign.sheet.sheet import input_label
from vdesign.syntax.designs import Line
from vdesign.syntax.values import parse_items, parse_text

DEFAULT = "default"
PLAIN_CLAUSES = ("expect", "override")  # The others make a search.
_ANY = "any"
_ADVICE = "To try many designs at once, choose `any` in a menu or type a range such as `7..9`."
_KEYWORDS = (
    {"name": "expect", "label": "Expect", "example": "weight < 150 lb"},
    {"name": "override", "label": "Override", "example": "weight = 9.5 lb"},
    {"name": "near", "label": "Aim near", "example": "weight = 25.5 lb"},
    {"name": "where", "label": "Only where", "example": "weight <= 600 lb"},
    {"name": "minimize", "label": "Minimize", "example": "cost"},
    {"name": "maximize", "label": "Maximize", "example": "damage"},
)


@define
class FormField:
    name: str
    label: str
    about: str
    control: Literal["box", "menu", "chips"] = "box"
    values: list[str] = Factory(list)
    fallback: str = ""  # what holds while it has no value
    reset: tuple[str, str] | None = None  # the value that undoes what is inherited, and its label
    choices: list[str] = Factory(list)
    open: list[str] = Factory(list)  # what leaves the choice to a search
    is_required: bool = False
    is_wide: bool = False
    problem: str = ""


def form_view(file: OpenFile, problems: Sequence[Diagnostic]) -> dict[str, Any] | None:
    if not (draft := file.draft):
        return None
    problems = [each for each in problems if each.span and each.span.source is draft.source]
    kind = file.kind
    allowed = {*keywords(kind)} if kind else set()
    if kind and kind.entries:
        allowed &= {*PLAIN_CLAUSES}
    like = f"Like {draft.like.text}, except as set here" if draft.like else ""
    return {
        "name": draft.name,
        "about": like or (kind.about if kind else draft.kind),
        "fields": _described(file, problems),
        "entries": [
            {
                "id": asdict(entry_name(each)),
                "is_faulty": any(field["problem"] for field in fields),
                "fields": fields,
            }
            for each in file.entries
            for fields in [_described(each, problems)]
        ],
        "entry_kinds": [
            {"name": each.name, "about": each.about, "titles": _titles(file, each)}
            for each in (kind.entries.values() if kind else ())
        ],
        "names_designs": bool(kind and (kind.references or kind.entries)),
        "clauses": [
            {"name": key(each.name.text), "value": each.value.text, "problem": _on(each, problems)}
            for each in draft.clauses
        ],
        "keywords": [each for each in _KEYWORDS if each["name"] in allowed],
        "advice": _ADVICE if "where" in allowed else "",
        "stats": [stat.name for stat in kind.stats] if kind else [],
    }


def _described(file: OpenFile, problems: Sequence[Diagnostic]) -> list[dict[str, Any]]:
    assert file.draft
    fields, shown = [], set()
    for field in _fields(file):
        shown.add(line := file.line_of(field.name))
        fields.append(_filled(field, line, problems))
    for line in file.draft.fields:
        if line not in shown and file.line_of(line.name.text) is line:
            fields.append(_filled(FormField(line.name.text, line.name.text, ""), line, problems))
    hidden = () if file.gm else (key(GM_NOTES), key(GM_ONLY))
    return [asdict(each) for each in fields if key(each.name) not in hidden]


def _titles(file: OpenFile, entry: Kind) -> list[str] | None:
    """The designs that an entry can be for, unless it has a name of its own."""
    kinds = entry.inputs[0].form.kinds
    return [draft.name for draft in nameable(file.module, kinds)] if kinds else None


def unfit_choices(file: OpenFile) -> dict[str, Any]:
    """By input, the choices that the rest of the design rules out, and why."""
    if not (binding := file.binding):
        return {}
    return {
        input_.name: {name: why for name, why in objections(binding, input_).items() if why}
        for input_ in _inputs(file, binding)
        if input_.form.choice
    }


def input_texts(kind: Kind, design: Design) -> Iterator[tuple[str, str]]:
    """The label and value of each input that applies to a design, defaults included."""
    for name, value in design.inputs.items():
        input_ = kind.input_named.get(key(name))
        yield _label(kind, name), _spelled(value, input_.form.unit if input_ else "")


def _inputs(file: OpenFile, binding: Binding) -> Iterator[Input]:
    """Those that apply, and those that are written though they do not."""
    of_use = {each.name for each in inputs_of_use(binding.kind)}
    for input_ in binding.kind.inputs:
        if file.line_of(input_.name) or (
            input_.name in of_use and binding.kind.applies(binding, input_)
        ):
            yield input_


def _fields(file: OpenFile) -> Iterator[FormField]:
    if binding := file.binding:
        yield from (_field(file, binding, each) for each in _inputs(file, binding))
    for name, about in COMMON.items() if file.entry is None else ():
        field = FormField(name, name.replace("_", " ").capitalize().replace("Gm", "GM"), about)
        field.is_wide = name != GM_ONLY
        if name == GM_ONLY:
            field.control, field.choices, field.fallback = "menu", ["yes", "no"], "no"
        if inherited := file.inherited.get(name):
            field.fallback = f"{parse_text(inherited.value)} (inherited)"
        yield field


def _field(file: OpenFile, binding: Binding, input_: Input) -> FormField:
    form = input_.form
    field = FormField(input_.name, _label(binding.kind, input_.name), _about(input_))
    field.is_required = input_.default is None and not (input_.applies and binding.spoiled)
    field.fallback = _default(binding, input_)
    line, inherited = file.line_of(input_.name), file.inherited.get(input_.name)
    if inherited and key(inherited.value.text) != DEFAULT:
        field.reset = (DEFAULT, f"{field.fallback} (the default)") if field.fallback else None
        field.fallback = f"{parse_text(inherited.value)} (inherited)"
    if form.sort == "flag":
        field.control, field.choices = "menu", ["yes", "no"]
    elif form.sort == "entries":
        field.control, field.is_wide = "chips", True
        siblings = file.drafts[file.index].entries
        field.choices = list(
            {e.name: None for e in siblings if key(e.kind) in map(key, form.kinds)}
        )
        with suppress(DiagnosticError):
            field.values = [item.text for item in parse_items(line.value, "")] if line else []
    elif form.sort == "counts":
        field.is_wide, field.about = True, f"{field.about}, as in `25 APFSDS, 12 HEAT`"
    elif form.kinds:
        field.control = "menu"
        field.choices = [draft.name for draft in nameable(file.module, form.kinds)]
    elif form.choice:
        field.control = "menu" if form.sort == "choice" else "chips"
        field.is_wide = field.control == "chips"
        can_search = binding.kind.has_rules and not binding.kind.entries and file.entry is None
        field.open = [_ANY] if can_search else []
        field.choices = form.choice.available
        if shown := line or (inherited if field.is_wide else None):
            field.values = _rows(input_, shown)
        if line and field.reset and key(line.value.text) == DEFAULT:
            field.values = [] if field.is_wide else [DEFAULT]
            field.fallback = field.reset[1] if field.is_wide else field.fallback
    else:
        field.choices = list(binding.kind.examples(input_))
    return field


def _label(kind: Kind, name: str) -> str:
    return input_label(kind.program, name)


def _about(input_: Input) -> str:
    unit, (least, most) = input_.form.unit, input_.bounds
    if least is not None and most is not None:
        return f"{input_.about}, {precise(least)} to {with_unit(precise(most), unit)}"
    return f"{input_.about}, in {unit}" if unit and unit != "$" else input_.about


def _default(binding: Binding, input_: Input) -> str:
    """What the input would come to if it were left out."""
    if input_.default is None or not binding.kind.has_rules:
        return input_.default or ""
    others = {name: each for name, each in binding.settings.items() if name != input_.name}
    with suppress(*FAULTS):
        value = binding.program.evaluate(input_.value, scopes(binding.program, others)[0])
        if value is not None:
            return _spelled(public(input_.form, value), input_.form.unit)
    with suppress(DiagnosticError):  # It may be a formula, which means nothing to a player.
        binding.kind.read(input_, Span(Source("", input_.default), 0, len(input_.default)))
        return input_.default
    return "automatic"


def _spelled(value: Any, unit: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return with_unit(precise(value), unit) if isinstance(value, int | float) else str(value)


def _rows(input_: Input, line: Line) -> list[str]:
    """The items of a line, spelled as the menu spells them if they are on it."""
    choice = input_.form.choice
    assert choice
    if key(line.value.text) == DEFAULT:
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


def _filled(field: FormField, line: Line | None, problems: Sequence[Diagnostic]) -> FormField:
    if line:
        field.problem = _on(line, problems)
        if not (field.values or field.open or field.control == "chips"):
            field.values = [parse_text(line.value)]
    elif field.is_required and not field.fallback:
        field.problem = f"needed: {field.about}"
    return field


def _on(line: Line, problems: Sequence[Diagnostic]) -> str:
    """The first error that points into a line."""
    start, end = line.span.start, line.span.end
    errors = (each for each in problems if each.severity == "error")
    return next((e.message for e in errors if e.span and start <= e.span.start <= end), "")
