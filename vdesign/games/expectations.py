"""Check a profile's `expect` lines.

A subject is a key of the profile's JSON line, or else an input. Further words lead into a table:
`to hit one hand untrained`, `fire modes semi attacks`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Problems, error_at, respelling
from vdesign.base.names import excerpt, key
from vdesign.base.source import Span
from vdesign.design.binding import Binding, Kind
from vdesign.design.conditions import compare, failed_expectation, read_target
from vdesign.games.evaluator import Figures, Values
from vdesign.games.notation import KILOGRAMS, METRES, is_dash, tidy
from vdesign.games.odds import percent
from vdesign.runtime.ir import Key
from vdesign.runtime.program import Form, Measure, Stat
from vdesign.syntax.designs import Line
from vdesign.syntax.values import ParsedCondition, parse_condition, parse_text

_EQUALITIES = ("=", "!=")
_METRE = Measure("m", "a length", dict.fromkeys(METRES, 1), {"yd": "a length in yards"})
# By the last word of a figure's name.
_MEASURES = {
    **dict.fromkeys(("range", "radius", "from", "to"), _METRE),
    "weight": Measure("kg", "a weight", dict.fromkeys(KILOGRAMS, 1), {"lb": "a weight in pounds"}),
    "cost": Measure("Thrones", "money", dict.fromkeys(("thrones", "throne", "nuyen"), 1), {}),
    "reload": Measure("Full", "a time", {"full": 1}, {}),
}


def check_clauses(binding: Binding, figures: Figures, values: Values) -> list[Diagnostic]:
    """What is wrong with the clauses. With no figures, they are only parsed."""
    problems = Problems()
    figures = dict(flattened(figures))
    for clause in binding.draft.clauses:
        with problems:
            condition = _parsed(clause)
            if not figures:
                continue
            name = _subject(condition.subject, binding.kind, figures)
            found = describe(value := figures.get(name))
            if _is_input(condition, name, binding.kind, values):
                holds = condition.relation == "="
            else:
                holds = _holds(condition, name, value)
            if clause.value.text.endswith("%") and isinstance(value, Fraction):
                found += f" ({percent(value)})"
            if not holds:
                problems.append(failed_expectation(clause.value, f"`{name}` is {found}"))
    return problems


def flattened(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each figure under its subject. A row of a table goes by its first cell."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = {next(iter(row.values())): dict(list(row.items())[1:]) for row in value}
    if not isinstance(value, dict):
        yield path, value
        return
    for name, inner in value.items():
        yield from flattened(inner, f"{path} {name}".lstrip())


def describe(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(describe, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)


def _parsed(clause: Line) -> ParsedCondition:
    if key(clause.name.text) != "expect":
        message = f"a profile is never a family, so it takes no `{clause.name.text}`"
        raise error_at("bad-value", message, clause.name, "use `expect` to check a figure")
    condition = parse_condition(clause.value)
    if line := condition.line:
        raise error_at("bad-value", "a profile has only one line", line.span, "drop `for`")
    return condition


def _subject(subject: Span, kind: Kind, figures: Figures) -> str:
    wanted = key(subject.text)
    if input_ := kind.input_named.get(wanted):
        return input_.name
    if name := next((name for name in figures if key(name) == wanted), None):
        return name
    message = f"this profile has no figure `{excerpt(subject.text)}`"
    if inner := next((name for name in figures if key(name).startswith(wanted)), None):
        raise error_at("unknown-stat", message, subject, f"name one figure, such as `{inner}`")
    hint = respelling(subject, figures, "`vdesign explain` lists its figures")
    raise error_at("unknown-stat", message, subject, hint)


def _holds(condition: ParsedCondition, name: str, value: Any) -> bool:
    """By the rules of `expect` in any design, once the figure is given a form."""
    _, relation, operand, margin, _ = condition
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if isinstance(value, Fraction) or (isinstance(value, str) and value.isdecimal()):
        value = float(value)
    is_figure = margin or relation not in _EQUALITIES or re.match(r"[-+−.]?\d", operand.text)
    if isinstance(value, bool):
        form = Form("flag")
    elif is_figure and (value is None or isinstance(value, int | float)):
        form = Form("number", _MEASURES.get(name.replace("_", " ").split()[-1]))
        if operand.text.endswith(("%", "°")):
            value = value and value * (100 if operand.text.endswith("%") else 1)
            operand, margin = _bare(operand), margin and _bare(margin)
    elif relation in _EQUALITIES and not margin:
        return _is_spelled(tidy(parse_text(operand)), value) == (relation == "=")
    else:
        message = f"`{name}` is {describe(value)}, which is not one number"
        raise error_at("bad-value", message, operand, "use `=` or `!=`, with no margin")
    stat = Stat(name, name, form, Key("rule", name), None, False, "")
    _, target, tolerance = read_target(stat, relation, operand, margin)
    return bool(compare(value, relation, target, tolerance))


def _bare(amount: Span) -> Span:
    return amount.within(0, len(amount.text.rstrip("%° ")))


def _is_spelled(text: str, value: Any) -> bool:
    """Whether text spells a value as the JSON gives it."""
    if value is None:
        return is_dash(text)
    items = list(map(describe, value if isinstance(value, list) else [value]))
    return any(compare(joint.join(items), "=", text, 0) for joint in (", ", "/", "-"))


def _is_input(condition: ParsedCondition, name: str, kind: Kind, values: Values) -> bool:
    """Whether the operand is the input's value in any spelling, such as `Half` for 0.5."""
    with suppress(DiagnosticError):
        if condition.relation in _EQUALITIES and not condition.margin and name in values:
            return bool(kind.read(kind.input_named[key(name)], condition.operand) == values[name])
    return False
