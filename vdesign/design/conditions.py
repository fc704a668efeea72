"""Read and test `STAT OP VALUE`, the condition of an `expect`, `where` or `override` line."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from vdesign.base.diagnostics import (
    Diagnostic,
    DiagnosticError,
    error_at,
    respelling,
    suggest,
)
from vdesign.base.figures import NOISE, exact, figure, precise, with_cents, with_unit
from vdesign.base.names import excerpt, key
from vdesign.base.source import Span
from vdesign.base.tables import ESTIMATE, OVERRIDDEN
from vdesign.design.binding import Binding
from vdesign.design.clauses import clauses
from vdesign.design.evaluation import outcomes, scopes
from vdesign.design.measures import is_numeric, read_amount, written_amount
from vdesign.design.reading import read_flag, read_row
from vdesign.runtime.ir import Key
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Form, Input, Program, Scope, Stat
from vdesign.runtime.values import Damage
from vdesign.syntax.values import Item, parse_amount, parse_condition, parse_rate, parse_text

_NOTHING = ("none", "—", "–", "-")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_ORDERS: dict[str, Callable[[Any, float], Any]] = {
    "<": lambda value, bound: value < bound - NOISE,
    "<=": lambda value, bound: value <= bound + NOISE,
    ">": lambda value, bound: value > bound + NOISE,
    ">=": lambda value, bound: value >= bound - NOISE,
}


class Condition(NamedTuple):
    span: Span
    subject: Stat | Input
    definition: Key  # what is compared: the subject's value, or the number that orders it
    relation: str
    target: float | str | None
    margin: float
    line: int | None  # the row of the one line that it is for

    @property
    def readings(self) -> list[Key]:
        """The definitions of which one must hold: a figure may be typed as a sheet rounds it."""
        rounded = isinstance(self.subject, Stat) and self.relation == "=" and self.subject.rounded
        return [self.definition, rounded] if rounded else [self.definition]

    def holds(self, value: Any) -> Any:
        return compare(value, self.relation, self.target, self.margin)


class Finding(NamedTuple):
    text: str
    has_line: bool = True


def compare(value: Any, relation: str, target: float | str | None, margin: float) -> Any:
    if relation in _ORDERS:
        return value is not None and _ORDERS[relation](value, float(target or 0))
    if value is None or target is None:
        same = value is target
    elif isinstance(target, str):
        same = _spelling(str(value)) == _spelling(target)
    else:
        same = abs(value - target) <= margin + NOISE
    return operator.xor(same, relation == "!=")


def _spelling(text: str) -> str:
    """Text as players type it: `6dx9 (2)` is `6d×9(2)`, and `Cr` is `Cr.`."""
    return re.sub(r"[\s,]|\.(?!\d)", "", text.casefold().replace("×", "x").replace("−", "-"))


def read_condition(program: Program, value: Span) -> Condition:
    name, relation, operand, margin, line = parse_condition(value)
    subject = find_subject(program, name)
    if isinstance(subject, Input) and subject.form.choice and re.search("[0-9]", operand.text):
        # A sheet's "Power 9 kW" is not the input `power`.
        subject = next((s for s in program.stats if key(s.label) == key(name.text)), subject)
    row = None
    if line and not (program.lines and program.lines.form.choice):
        raise error_at("bad-value", f"a {program.kind} has only one line", line.span, "drop `for`")
    if line and program.lines and program.lines.form.choice:
        row = read_row(program.lines.name, program.lines.form.choice, line)
    if is_numeric(subject.form) and re.match(r"[0-9]+d(?![a-wyz])", operand.text, re.IGNORECASE):
        raise _not_dice(program, name, operand)
    definition, target, tolerance = read_target(subject, relation, operand, margin)
    return Condition(value, subject, definition, relation, target, tolerance, row)


def read_demand(program: Program, value: Span) -> Condition:
    """A `where`, `near` or `override`. A slip there would fail silently, so it is refused."""
    condition = read_condition(program, value)
    subject, target = condition.subject, condition.target
    if not (is_numeric(subject.form) and isinstance(target, float)):
        return condition
    name, relation, operand, *_ = parse_condition(value)
    written_amount(operand, subject.form)
    if is_penalty(subject) and (target > 0 or (target == 0 and relation in ("<=", ">"))):
        meant = f"{name.text} {_MIRRORED.get(relation, relation)} {exact(-target)}"
        hint = suggest(Span(value.source, name.start, operand.end), meant)
        message = f"`{subject.name}` is a penalty, so it is 0 or less"
        raise error_at("bad-value", message, value, hint)
    return condition


def is_penalty(subject: Stat | Input) -> bool:
    return isinstance(subject, Stat) and subject.scale == "penalty"


def read_target(
    subject: Stat | Input, relation: str, operand: Span, margin: Span | None
) -> tuple[Key, float | str | None, float]:
    """The definition that is compared, what it is compared with, and within what tolerance."""
    definition, target, tolerance = _target(subject, relation, operand)
    if margin and (relation in _ORDERS or not is_numeric(subject.form)):
        raise error_at("bad-value", "a margin goes only with `=` or `!=` on a number", margin)
    if margin and margin.text.endswith("%"):
        percent = parse_amount(margin.within(0, len(margin.text[:-1].rstrip())), "a percentage")
        if percent.unit:
            raise error_at("wrong-unit", "a percentage takes no unit", margin)
        tolerance = abs(float(target or 0) * percent.number / 100)
    elif margin:
        tolerance = abs(read_amount(margin, subject.form, (subject.name,)).number)
    return definition, target, tolerance


def _not_dice(program: Program, name: Span, operand: Span) -> DiagnosticError:
    rolled = next((each for each in program.stats if each.form.sort == "damage"), None)
    hint = rolled and suggest(name, rolled.name, "to compare dice, name `{}`")
    message = f"`{name.text}` is a number, and `{excerpt(operand.text)}` is a roll"
    return error_at("wrong-unit", message, operand, hint)


def find_subject(program: Program, name: Span) -> Stat | Input:
    """The stat of this name, or else the input."""
    wanted = key(name.text)
    subject = program.stat_named.get(wanted) or program.input_named.get(wanted)
    if subject is None or subject.form.sort in ("list", "design"):
        known = [stat.name for stat in program.stats]
        hint = respelling(name, known, f"`vdesign rules {program.kind}` lists its stats")
        message = f"a {program.kind} has no stat `{excerpt(name.text)}`"
        raise error_at("unknown-stat", message, name, hint)
    return subject


def _target(
    subject: Stat | Input, relation: str, operand: Span
) -> tuple[Key, float | str | None, float]:
    form, ordering = subject.form, relation in _ORDERS
    text = parse_text(operand).rstrip(ESTIMATE + OVERRIDDEN)
    if text.casefold() in _NOTHING and not ordering:
        return subject.value, None, 0
    if is_numeric(form):
        amount = read_amount(operand, form, (subject.name,))
        # Sheets round a price to three digits, and then pad it to cents: $65.32 is $65.30.
        is_padded = form.unit == "$" and re.fullmatch(r"[1-9][0-9]\.[0-9]0", amount.digits)
        return subject.value, amount.number, amount.last_digit * (5 if is_padded else 0.5)
    if form.choice:
        choice = form.choice._replace(off={})
        return subject.value, read_row(subject.name, choice, Item(text, operand)), 0
    if not ordering:
        return subject.value, read_flag(subject.name, operand) if form.sort == "flag" else text, 0
    if isinstance(subject, Stat) and subject.order:
        return subject.order, read_order(subject, operand), 0
    raise unordered(subject, operand, "use `=` or `!=`")


def read_order(stat: Stat, operand: Span) -> float:
    """The number that orders a figure as a sheet prints it, such as `6d×7(2)` or `3~`."""
    if stat.form.sort != "damage":
        return parse_rate(operand)
    if damage := Damage.read(text := parse_text(operand)):
        return damage.dice.average
    hint = suggest(operand, f"{text}d") if Damage.read(f"{text}d") else None
    message = f"expected dice, such as `40d`, `3d+1` or `6d×7`, but found `{excerpt(text)}`"
    raise error_at("bad-value", message, operand, hint)


def unordered(subject: Stat | Input, span: Span, advice: str | None = None) -> DiagnosticError:
    hint = "its rule should say `: damage`, not `: text`" if subject.name == "damage" else advice
    return error_at("bad-value", f"`{subject.name}` is text, so it has no order", span, hint)


def check_clauses(binding: Binding, legal: bool) -> list[Diagnostic]:
    """The problems of a design's `expect` lines. For an illegal design they are only parsed."""
    problems: list[Diagnostic] = []
    for clause in clauses(binding.draft, "expect"):
        found = _check(binding, clause.value, legal)
        if found and not (legal and _is_sheets_wording(binding, clause.value)):
            problems += found
    return problems


def _check(binding: Binding, clause: Span, legal: bool) -> Sequence[Diagnostic]:
    try:
        condition = read_condition(binding.program, clause)
        finding = legal and unmet(binding, condition)
    except DiagnosticError as error:
        return error.diagnostics
    except FAULTS:  # A build does not evaluate the rule that orders a stat.
        message = "the rule that orders this stat breaks down for this design"
        return [Diagnostic("formula-fault", message, clause)]
    if finding and not finding.has_line:
        return [Diagnostic("bad-value", finding.text, condition.span)]
    return [failed_expectation(condition.span, finding.text)] if finding else []


def _is_sheets_wording(binding: Binding, clause: Span) -> bool:
    """Whether a clause gives the words that a sheet prints in place of a number, as `T` for ST."""
    try:
        name, relation, operand, margin, line = parse_condition(clause)
    except DiagnosticError:
        return False
    program = binding.program
    stat = program.stat_named.get(key(name.text))
    if not stat or stat.hidden or relation != "=" or margin or line:
        return False
    results = outcomes(program, binding.settings) or ()
    shown = {str(each.shown[program.shown_places[stat.name]]) for each in results}
    return set(map(_spelling, shown)) == {_spelling(parse_text(operand))}


def failed_expectation(condition: Span, finding: str) -> Diagnostic:
    return Diagnostic(
        "expect-failed", f"expected {excerpt(condition.text)}, but {finding}", condition
    )


def concerned(program: Program, lines: list[Scope], condition: Condition) -> list[Scope]:
    """The lines on which a condition must hold."""
    if condition.line is None or not program.lines:
        return lines
    return [each for each in lines if program.evaluate(program.lines.value, each) == condition.line]


def unmet(binding: Binding, condition: Condition) -> Finding | None:
    """The figure by which a legal design fails a condition, or None if the condition holds."""
    program, subject = binding.program, condition.subject
    lines = scopes(program, binding.settings)
    if not (relevant := concerned(program, lines, condition)):
        assert program.lines
        row = describe(program.lines.form, condition.line)
        return Finding(f"this design has no line for {row}", has_line=False)
    for scope in relevant:
        if not any(condition.holds(program.evaluate(each, scope)) for each in condition.readings):
            found = describe(subject.form, program.evaluate(subject.value, scope))
            if program.lines and len(lines) > 1:
                row = describe(program.lines.form, program.evaluate(program.lines.value, scope))
                found += f" for {row}"
            return Finding(f"`{subject.name}` is {found}")
    return None


def as_printed(form: Form, value: Any) -> str:
    is_figure = value is not None and is_numeric(form)
    return with_unit(figure(value), form.unit) if is_figure else describe(form, value)


def describe(form: Form, value: Any) -> str:
    if value is None:
        return "none"
    if form.choice:
        return form.choice.names[int(value)]
    if form.sort == "flag":
        return "yes" if value else "no"
    if not is_numeric(form):
        return str(value)
    return with_cents(precise(value), form.unit)
