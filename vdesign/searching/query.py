"""What a search asks for: its `where`, `near`, `minimize` and `maximize` lines.

Scores and distances take a float or an array of them alike, so both back ends share them.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at, suggest
from vdesign.base.figures import NOISE
from vdesign.base.source import Span
from vdesign.design.binding import Binding
from vdesign.design.clauses import NEAR, QUERIES, clauses, keyword
from vdesign.design.conditions import (
    Condition,
    check_clauses,
    find_subject,
    is_penalty,
    read_demand,
    read_order,
    unordered,
)
from vdesign.design.measures import is_numeric
from vdesign.runtime import ir
from vdesign.runtime.ir import Key
from vdesign.runtime.program import Input, Program, Stat
from vdesign.runtime.values import Damage
from vdesign.syntax.designs import Line
from vdesign.syntax.values import parse_condition

_MOST_OBJECTIVES = 2
_FEWER = "turn one into a limit, with `where`"
_LEAST_RATIO = 1e-30
_PRINTED = 1e-5  # the error of a multiplier that is printed to six digits
_Line = TypeVar("_Line")
# Veltkamp's split by this factor keeps 40 bits of a float, or twelve digits.
_SPLITTER = 2.0**13 + 1


class Objective(NamedTuple):
    span: Span
    subject: Stat | Input
    definition: Key
    maximize: bool

    def score(self, value: Any) -> Any:
        """Less is better. Figures that differ only by float noise tie."""
        return denoised(-1.0 * value if self.maximize else 1.0 * value)


class NearGoal(NamedTuple):
    """A figure to come close to. The distances from all of a query's targets add up."""

    condition: Condition
    metric: Literal["ratio", "difference", "shortfall"]
    typed: float | str | None = (
        None  # the figure as written, since damage is compared by its average
    )

    @property
    def without_line(self) -> float:
        """The distance of a member that lacks the round that the target names."""
        return 1.0 if self.metric == "shortfall" else math.inf

    def lines(self, lines: Sequence[_Line]) -> Sequence[_Line]:
        """A condition is about every line, but `near` about the first, unless it names one."""
        return lines if self.metric == "shortfall" or self.condition.line is not None else lines[:1]

    def distance(self, value: Any, log: Callable[[Any], Any] = math.log) -> Any:
        target = self.condition.target
        if self.metric == "shortfall":
            return _shortfall(self.condition, value)
        if value is None:
            return math.inf
        if self.metric == "difference":
            return (value - target) * (value - target)
        # A figure of zero or less is far from any target, but not so far as to be left out.
        ratio = log((value / target + abs(value / target)) / 2 + _LEAST_RATIO)
        return ratio * ratio


class Query(NamedTuple):
    """The first `most` legal members that meet the conditions, by score and then by number."""

    conditions: tuple[Condition, ...] = ()
    objectives: tuple[Objective, ...] = ()
    most: int = 1
    frontier: bool = False  # only those that no other beats on both objectives
    targets: tuple[NearGoal, ...] = ()  # score by the distance from these, before any objective
    any_will_do: bool = False  # `most` members are enough, whether or not they are the first

    @property
    def is_ranked(self) -> bool:
        return bool(self.objectives or self.targets)


def denoised(value: Any) -> Any:
    """Round to about twelve digits, in the same way on both back ends."""
    spread = value * _SPLITTER
    return spread - (spread - value)


def _shortfall(condition: Condition, value: Any) -> Any:
    """0 if a condition holds, and up to 1 as the value is further off in proportion."""
    missed, target = condition.holds(value) ^ True, condition.target
    if value is None or not isinstance(target, int | float) or condition.relation == "!=":
        return missed * 1.0
    return missed * ((abs(value - target) + NOISE) / (abs(value) + abs(target) + NOISE))


def implied_average(condition: Condition) -> Condition | None:
    """The average roll that `damage = ...` implies, which is far cheaper to test."""
    _, stat, _, relation, text, _, _ = condition
    if not (isinstance(stat, Stat) and isinstance(text, str) and relation == "="):
        return None
    # Spaces do not count when text is compared, so they must not change how it is read.
    spellings = text, "".join(text.replace(",", " ").split())
    average, unspaced = (each and each.dice.average for each in map(Damage.read, spellings))
    if not average or average != unspaced or stat.order != ir.average_of(stat.value):
        return None
    return condition._replace(definition=stat.order, target=average, margin=average * _PRINTED)


def read_query(binding: Binding) -> Query:
    """Raises every mistake in the design that does not depend on the open inputs' values."""
    conditions: list[Condition] = []
    objectives: list[Objective] = []
    targets: list[NearGoal] = []
    for clause in clauses(binding.draft, *QUERIES):
        try:
            if keyword(clause) == "where":
                conditions.append(read_demand(binding.program, clause.value))
            elif keyword(clause) == NEAR:
                targets.append(_target(binding.program, clause.value, targets))
            else:
                objectives.append(_objective(binding.program, clause, objectives))
        except DiagnosticError as error:
            binding.problems += error.diagnostics
    if targets and len(objectives) == _MOST_OBJECTIVES:
        message = "a search with `near` has at most one objective, which breaks ties"
        binding.problems.append(Diagnostic("limit", message, objectives[-1].span, _FEWER))
    binding.problems += check_clauses(binding, legal=False)
    if binding.problems or binding.spoiled:
        raise DiagnosticError(*binding.problems)
    return Query(tuple(conditions), tuple(objectives), targets=tuple(targets))


def _target(program: Program, value: Span, earlier: list[NearGoal]) -> NearGoal:
    name, relation, operand, margin, _ = parse_condition(value)
    advice = "for a limit, a margin or an exact match, use `where`"
    if relation != "=" or margin:
        raise error_at("bad-value", f"`{NEAR}` takes a stat, `=` and one value", value, advice)
    condition = read_demand(program, value)
    subject, typed = condition.subject, condition.target
    if typed is None or subject.form.sort == "flag":
        raise error_at("bad-value", f"nothing is nearly `{operand.text}`", operand, advice)
    if any((t.condition.subject, t.condition.line) == (subject, condition.line) for t in earlier):
        raise error_at("repeated-objective", f"`{subject.name}` already has a target", name)
    if isinstance(typed, str):
        if not (isinstance(subject, Stat) and subject.order):
            raise unordered(subject, name, advice)
        order = read_order(subject, operand)
        condition = condition._replace(definition=subject.order, target=order)
    is_score = subject.form.choice or (isinstance(subject, Stat) and subject.scale)
    return NearGoal(condition, "difference" if is_score or not condition.target else "ratio", typed)


def _objective(program: Program, clause: Line, earlier: list[Objective]) -> Objective:
    name, word = clause.value, keyword(clause)
    if not name.text or any(mark in name.text.rstrip(",") for mark in ",<>="):
        hint = f"write one on each line, as in `{word} weight`; a limit goes in a `where` line"
        raise error_at("bad-value", f"`{word}` takes the name of one stat", clause.span, hint)
    subject = find_subject(program, name.within(0, len(name.text.rstrip(","))))
    order = subject.order if isinstance(subject, Stat) else None
    form = subject.form
    if not (order or is_numeric(form) or form.choice or form.sort == "flag"):
        raise unordered(subject, name)
    if word == "minimize" and is_penalty(subject):
        message = f"`{subject.name}` is a penalty, so its least value is its worst"
        raise error_at("bad-value", message, clause.span, suggest(clause.name, "maximize"))
    if any(each.subject is subject for each in earlier):
        raise error_at("repeated-objective", f"`{subject.name}` is already an objective", name)
    if len(earlier) == _MOST_OBJECTIVES:
        raise error_at("limit", "a search has one objective or two", clause.span, _FEWER)
    return Objective(name, subject, order or subject.value, word == "maximize")
