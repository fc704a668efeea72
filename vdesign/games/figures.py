"""A profile's figures by name: for JSON, `explain` and `expect`.

A subject is a key of the profile's JSON line, or else an input. Further words lead into a table:
`to hit one hand untrained`, `fire modes semi attacks`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at, respelling
from vdesign.base.names import excerpt, key
from vdesign.base.source import Span
from vdesign.design.binding import Binding, Kind
from vdesign.design.conditions import compare
from vdesign.design.reading import read_flag
from vdesign.design.results import Derivation, Design
from vdesign.games.fields import KILOGRAMS, Values
from vdesign.games.notation import METRES, FireMode, Rating, is_dash, plain, tidy
from vdesign.games.odds import percent
from vdesign.syntax.designs import Line
from vdesign.syntax.values import Condition, parse_amount, parse_condition, parse_text

Figures = dict[str, Any]  # as in the JSON

_EQUALITIES = ("=", "!=")
_FRACTION = re.compile(r"[0-9]+(?:/[1-9][0-9]*)?")
_UNITS = {"weight": KILOGRAMS, "cost": ("thrones", "throne"), "reload": ("full",)}
_DISTANCES = ("range", "radius", "from", "to")


def public(value: object) -> object:
    """A number or a list where an input is one, and otherwise the game's own notation."""
    if isinstance(value, Fraction):
        return plain(value)
    if isinstance(value, Rating) and not (value.letter or value.tag):
        return value.value
    if isinstance(value, FireMode):
        return value.printed
    if type(value) is tuple:
        return list(map(public, value))
    return value if isinstance(value, int) else str(value)


def derivation(name: str, value: Any, how: str) -> Derivation:
    cells = dict(flattened(value, name))
    if name in cells:
        return Derivation(name, describe(value), how)
    return Derivation(name, "", how, tuple(Derivation(n, describe(v)) for n, v in cells.items()))


def check_clauses(binding: Binding, profile: Design | None, values: Values) -> list[Diagnostic]:
    """What is wrong with the clauses. Those of an illegal profile are only read."""
    problems: list[Diagnostic] = []
    figures = dict(flattened(profile.inputs | profile.lines[0])) if profile else {}
    for clause in binding.draft.clauses:
        try:
            condition = _condition(clause)
            if profile:
                _check(condition, clause.value, binding.kind, figures, values)
        except DiagnosticError as error:
            problems += error.diagnostics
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
    return (
        "none" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    )


def _condition(clause: Line) -> Condition:
    if key(clause.name.text) != "expect":
        message = f"a profile is never a family, so it takes no `{clause.name.text}`"
        raise error_at("bad-value", message, clause.name, "use `expect` to check a figure")
    condition = parse_condition(clause.value)
    if condition.line:
        raise error_at(
            "bad-value", "a profile has only one line", condition.line.span, "drop `for`"
        )
    return condition


def _check(condition: Condition, span: Span, kind: Kind, figures: Figures, values: Values) -> None:
    name = _subject(condition.subject, kind, figures)
    value = figures.get(name)
    if not _holds(condition, name, value, kind, values):
        message = f"expected {excerpt(span.text)}, but `{name}` is {describe(value)}"
        if span.text.endswith("%") and _FRACTION.fullmatch(describe(value)):
            message += f" ({percent(describe(value))})"
        raise error_at("expect-failed", message, span)


def _subject(subject: Span, kind: Kind, figures: Figures) -> str:
    wanted = key(subject.text)
    if field := kind.input_named.get(wanted):
        return field.name
    if name := next((name for name in figures if key(name) == wanted), None):
        return name
    message = f"this profile has no figure `{excerpt(subject.text)}`"
    if inner := next((name for name in figures if key(name).startswith(wanted)), None):
        raise error_at("unknown-stat", message, subject, f"name one figure, such as `{inner}`")
    hint = respelling(subject, figures, "`vdesign explain` lists its figures")
    raise error_at("unknown-stat", message, subject, hint)


def _holds(condition: Condition, name: str, value: Any, kind: Kind, values: Values) -> bool:
    _, relation, operand, margin, _ = condition
    if isinstance(value, list) and len(value) == 1:
        (value,) = value
    if isinstance(value, str) and _FRACTION.fullmatch(value):
        value = float(Fraction(value))
    if relation in _EQUALITIES and not margin:
        if _is_same(operand, name, value, kind, values):
            return relation == "="
        if not (_is_number(value) and any(map(str.isdigit, operand.text))):
            return relation == "!="
    elif value is not None and not _is_number(value):
        message = f"`{name}` is {describe(value)}, which is not one number"
        raise error_at("bad-value", message, operand, "use `=` or `!=`, with no margin")
    if margin and relation not in _EQUALITIES:
        raise error_at("bad-value", "a margin goes only with `=` or `!=`", margin)
    target, tolerance = _amount(operand, name)
    return bool(compare(value, relation, target, _amount(margin, name)[0] if margin else tolerance))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_same(operand: Span, name: str, value: Any, kind: Kind, values: Values) -> bool:
    """Whether the operand spells the value, as the JSON gives it or as the input would take it."""
    text = tidy(parse_text(operand))
    if value is None or value == []:
        return is_dash(text) or key(text) == "none"
    if isinstance(value, bool):
        return read_flag(name, operand) is value
    if input_ := kind.input_named.get(key(name)):
        with suppress(DiagnosticError):
            if kind.read(input_, operand) == values.get(name):
                return True
    if isinstance(value, list):
        spellings = (joint.join(map(describe, value)) for joint in (", ", "/", "-"))
        return any(_spelled(text) == _spelled(spelling) for spelling in spellings)
    return isinstance(value, str) and bool(compare(value, "=", text, 0))


def _spelled(text: str) -> str:
    return text.casefold().replace(" ", "")


def _amount(written: Span, name: str) -> tuple[float, float]:
    """A number, and half of its last digit. Odds may be written `7/10`, `0.7` or `70%`."""
    digits = written.text.rstrip("%° ")
    amount = parse_amount(written.within(0, len(digits)), "a number")
    is_distance = name.replace("_", " ").split()[-1] in _DISTANCES
    units = METRES if is_distance else _UNITS.get(name, ())
    if amount.unit and amount.unit.lower() not in units:
        message = f"`{name}` is in {units[0]}" if units else f"`{name}` is a plain number"
        raise error_at("wrong-unit", message, written)
    scale = 100 if written.text.endswith("%") else 1
    return amount.number / scale, amount.last_digit / 2 / scale
