"""Describe a design as a form. The page draws it, and knows nothing of the game."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal

from attrs import Factory, asdict, define

from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.figures import precise, with_unit
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.design.binding import Binding
from vdesign.design.clauses import keywords
from vdesign.design.evaluation import scopes
from vdesign.design.results import Design, public
from vdesign.design.settings import COMMON, GM_NOTES, GM_ONLY
from vdesign.editing.document import OpenDesign, is_offered, objections
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Choice, Input
from vdesign.sheet.columns import input_label
from vdesign.syntax.designs import Line
from vdesign.syntax.values import parse_items, parse_text

DEFAULT = "default"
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
    fallback: str = ""  # the default or inherited value, shown while it is empty
    reset: tuple[str, str] | None = None  # the value that undoes inheritance, and its label
    choices: list[str] = Factory(list)
    open: list[str] = Factory(list)  # the values that leave the choice to a search
    is_required: bool = False
    is_wide: bool = False
    problem: str = ""


def form_view(design: OpenDesign, problems: Sequence[Diagnostic]) -> dict[str, Any]:
    draft, kind, path = design.draft, design.kind, design.file.source.path
    errors = [each for each in problems if each.severity == "error" and each.file == path]
    allowed = keywords(kind) if kind else ()
    like = f"Like {draft.like.text}, except as set here" if draft.like else ""
    entries = {id_: _described(entry, errors) for id_, entry in design.entries.items()}
    return {
        "name": draft.name,
        "about": like or (kind.about if kind else draft.kind),
        "fields": _described(design, errors),
        "entries": [
            {"id": asdict(id_), "is_faulty": any(f["problem"] for f in fields), "fields": fields}
            for id_, fields in entries.items()
        ],
        "entry_kinds": [
            {"name": each.name, "about": each.about, "titles": _titles(design, each.inputs[0])}
            for each in (kind.entries.values() if kind else ())
        ],
        "names_designs": bool(kind and (kind.references or kind.entries)),
        "clauses": [
            {"name": key(line.name.text), "value": line.value.text, "problem": _on(line, errors)}
            for line in draft.clauses
        ],
        "keywords": [each for each in _KEYWORDS if each["name"] in allowed],
        "advice": _ADVICE if "where" in allowed else "",
        "stats": [stat.name for stat in kind.stats] if kind else [],
    }


def unfit_choices(design: OpenDesign) -> dict[str, Any]:
    """By input, the choices that the rest of the design rules out, and why."""
    if not (binding := design.binding):
        return {}
    return {
        input_.name: {name: why for name, why in objections(binding, input_).items() if why}
        for input_ in _inputs(design, binding)
        if input_.form.choice
    }


def input_texts(design: Design) -> Iterator[tuple[str, str]]:
    """The label and value of each input that applies to a design, defaults included."""
    for name, value in design.inputs.items():
        input_ = design.program.input_named.get(key(name))
        yield input_label(design.program, name), _spelled(value, input_.form.unit if input_ else "")


def _described(design: OpenDesign, errors: Sequence[Diagnostic]) -> list[dict[str, Any]]:
    """The fields of a design or an entry, with their values and problems."""
    binding = design.binding
    fields = [_field(design, binding, each) for each in _inputs(design, binding)] if binding else []
    fields += () if design.parent else (_common_field(design, name) for name in COMMON)
    lines = [design.line_of(field.name) for field in fields]
    for own in design.draft.fields:  # An unknown input gets a box too, so that it can be emptied.
        if own not in lines and design.line_of(own.name.text) is own:
            fields.append(FormField(own.name.text, own.name.text, ""))
            lines.append(own)
    for field, line in zip(fields, lines, strict=True):
        if line:
            field.problem = _on(line, errors)
            if not (field.values or field.open or field.control == "chips"):
                field.values = [parse_text(line.value)]
        elif field.is_required and not field.fallback:
            field.problem = f"needed: {field.about}"
    hidden = () if design.file.gm else (key(GM_NOTES), key(GM_ONLY))
    return [asdict(each) for each in fields if key(each.name) not in hidden]


def _titles(design: OpenDesign, input_: Input) -> list[str] | None:
    """The names of the designs that an input can refer to, or None if it refers to none."""
    kinds = input_.form.kinds
    return [draft.name for draft in design.file.nameable(kinds)] if kinds else None


def _inputs(design: OpenDesign, binding: Binding) -> Iterator[Input]:
    """The inputs that apply, and any that are written though they do not."""
    kind = binding.kind
    for each in kind.inputs:
        if design.line_of(each.name) or (is_offered(kind, each) and kind.applies(binding, each)):
            yield each


def _common_field(design: OpenDesign, name: str) -> FormField:
    label = name.replace("_", " ").capitalize().replace("Gm", "GM")
    field = FormField(name, label, COMMON[name], is_wide=name != GM_ONLY)
    if name == GM_ONLY:
        field.control, field.choices, field.fallback = "menu", ["yes", "no"], "no"
    if inherited := design.inherited.get(name):
        field.fallback = f"{parse_text(inherited.value)} (inherited)"
    return field


def _field(design: OpenDesign, binding: Binding, input_: Input) -> FormField:
    form, kind, name = input_.form, binding.kind, input_.name
    field = FormField(name, input_label(kind.program, name), _about(input_))
    field.is_required = input_.default is None and not (input_.applies and binding.spoiled)
    field.fallback, field.choices = _default(binding, input_), list(kind.examples(input_))
    line, inherited = design.line_of(name), design.inherited.get(name)
    if inherited and key(inherited.value.text) != DEFAULT:
        field.reset = (DEFAULT, f"{field.fallback} (the default)") if field.fallback else None
        field.fallback = f"{parse_text(inherited.value)} (inherited)"
    if form.sort == "flag":
        field.control, field.choices = "menu", ["yes", "no"]
    elif form.sort == "entries":
        field.control, field.is_wide = "chips", True
        siblings = (design.parent or design).draft.entries
        names = (each.name for each in siblings if key(each.kind) in map(key, form.kinds))
        field.choices = list(dict.fromkeys(names))
        with suppress(DiagnosticError):
            field.values = [item.text for item in parse_items(line.value, "")] if line else []
    elif form.sort == "counts":
        field.is_wide, field.about = True, f"{field.about}, as in `25 APFSDS, 12 HEAT`"
    elif (titles := _titles(design, input_)) is not None:
        field.control, field.choices = "menu", titles
    elif form.choice:
        field.is_wide, field.choices = form.sort != "choice", form.choice.available
        field.control = "chips" if field.is_wide else "menu"
        field.open = [_ANY] if "where" in keywords(kind) and not design.parent else []
        if shown := line or (inherited if field.is_wide else None):
            field.values = _rows(form.choice, shown, field.is_wide)
        if line and field.reset and key(line.value.text) == DEFAULT:
            field.values = [] if field.is_wide else [DEFAULT]
            field.fallback = field.reset[1] if field.is_wide else field.fallback
    return field


def _about(input_: Input) -> str:
    unit, (least, most) = input_.form.unit, input_.bounds
    if least is not None and most is not None:
        return f"{input_.about}, {precise(least)} to {with_unit(precise(most), unit)}"
    return f"{input_.about}, in {unit}" if unit and unit != "$" else input_.about


def _default(binding: Binding, input_: Input) -> str:
    """The value that an input would have if it were left out, as text."""
    if input_.default is None or not binding.kind.has_rules:
        return input_.default or ""
    others = {name: each for name, each in binding.settings.items() if name != input_.name}
    with suppress(*FAULTS):
        value = binding.program.evaluate(input_.value, scopes(binding.program, others)[0])
        if value is not None:
            return _spelled(public(input_.form, value), input_.form.unit)
    with suppress(DiagnosticError):  # It may be a formula, which means nothing to a player.
        binding.kind.read(input_, Span.of(input_.default))
        return input_.default
    return "automatic"


def _spelled(value: Any, unit: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return with_unit(precise(value), unit) if isinstance(value, int | float) else str(value)


def _rows(choice: Choice, line: Line, is_list: bool) -> list[str]:
    """The items of a line, spelled as the menu spells them if they are on it."""
    if key(line.value.text) == DEFAULT:
        return []
    try:
        texts = [item.text for item in parse_items(line.value, "")]
    except DiagnosticError:
        return [line.value.text]
    names = [choice.names[choice.indexes[key(t)]] if key(t) in choice.indexes else t for t in texts]
    return [name for name in names if key(name) != "none"] if is_list else [", ".join(names)]


def _on(line: Line, errors: Sequence[Diagnostic]) -> str:
    """The message of the first error that points into a line."""
    _, start, end = line.span
    return next((e.message for e in errors if e.span and start <= e.span.start <= end), "")
