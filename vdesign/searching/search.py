"""Turn a design with open inputs into the designs that it stands for, or a ranking of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from attrs import evolve, frozen

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at
from vdesign.base.host import is_wpn
from vdesign.design.binding import Binding
from vdesign.design.conditions import Condition, as_printed, check_clauses, concerned, describe
from vdesign.design.kinds import evaluate
from vdesign.design.results import Design, Family, FamilyMember, NearResult
from vdesign.runtime.program import Form
from vdesign.searching.query import NearGoal, Objective, Query
from vdesign.searching.solver import solve, why_empty
from vdesign.searching.space import Space, SpaceMember
from vdesign.syntax.designs import Draft

TOP = 10


class StatValues(NamedTuple):
    """The distinct values of one stat, on the lines of a design that a search is about."""

    form: Form
    values: tuple[object, ...]

    def __str__(self) -> str:
        return " / ".join(as_printed(self.form, each) for each in self.values)


class Entry(NamedTuple):
    design: Design
    figures: tuple[float, ...]  # for each objective, the number that it is ranked by
    stats: dict[str, StatValues]  # of each stat that the search mentions, by name
    lines: list[str]  # the `input: value` lines that give the same design plainly
    parts: dict[Design, list[str]]  # the lines of each design that it names and no file holds


@frozen
class Ranking:
    """The answer to one search."""

    name: str
    candidates: int
    open_inputs: tuple[str, ...]
    conditions: tuple[Condition, ...]
    objectives: tuple[Objective, ...]
    targets: tuple[Condition, ...]  # its `near` lines
    entries: list[Entry]  # best first; with two objectives, the frontier, best on the first


@frozen
class Search:
    """Errors are raised, and warnings are added to the problems of the space's binding."""

    space: Space
    query: Query

    def designs(self) -> tuple[list[Design], Binding | None]:
        """A family's members; or a search's best, under the search's own name, and its binding."""
        space, query = self.space, self.query
        if query.is_ranked or not space.axes:
            (best,) = self._members(query)
            return [self._design(best, None)], best.binding
        members = self._members(query._replace(most=limits.FAMILY_ROWS + 1, any_will_do=True))
        family = self._family(left_out=space.size - len(members))
        return [self._design(each, family) for each in members], None

    def ranking(self, top: int | None, bind: Callable[[Draft], Binding]) -> Ranking:
        space, query, family = self.space, self.query, self._family(left_out=0)
        frontier = len(query.objectives) > 1
        most = top or (limits.FAMILY_ROWS + 1 if frontier else TOP)
        entries = []
        for member in self._members(query._replace(most=most, frontier=frontier)):
            design = self._design(member, family if space.axes else None)
            evaluate, first = design.program.evaluate, design.scopes[0]
            figures = tuple(float(evaluate(each.definition, first)) for each in query.objectives)
            lines = _plain_lines(design, member.binding)
            parts = {part: _plain_lines(part, bind(part.draft)) for part in _unsaved_parts(design)}
            entries.append(Entry(design, figures, _stats(design, query), lines, parts))
        asked = query.conditions, query.objectives, tuple(each.condition for each in query.targets)
        return Ranking(family.name, space.size, space.names, *asked, entries)

    def _members(self, query: Query) -> list[SpaceMember]:
        """At least one member, with `expect` lines checked. A problem is reported only once."""
        whole = self.space.binding
        if not (members := solve(self.space, query)):
            raise DiagnosticError(*why_empty(self.space, query))
        if len(members) > limits.FAMILY_ROWS:
            subject = "this frontier" if query.frontier else "this family"
            advice = "ask for fewer with --top" if query.frontier else "add `minimize` to search it"
            message = f"{subject} has more than {limits.FAMILY_ROWS:,} rows"
            hint = f"take larger steps, narrow it with `where`, or {advice}"
            raise error_at("limit", message, whole.draft.title, hint)
        members = list(map(self._overridden, members)) if whole.overrides else members
        problems: dict[object, Diagnostic] = {}
        for member in members:
            for problem in member.binding.problems:
                problems.setdefault(problem.code, self._about(member, problem))
            if member is members[0] or not query.is_ranked:
                for problem in check_clauses(member.binding, legal=True):
                    problems.setdefault(problem.span, self._about(member, problem))
        if any(problem.severity == "error" for problem in problems.values()):
            raise DiagnosticError(*problems.values())
        whole.problems += problems.values()
        return members

    def _overridden(self, member: SpaceMember) -> SpaceMember:
        """A member is chosen by the rules' figures, and only then given the game master's."""
        binding = evolve(member.binding, problems=[], overrides=self.space.binding.overrides)
        if (outcomes := evaluate(binding)) is None:
            raise DiagnosticError(*(self._about(member, each) for each in binding.problems))
        return member._replace(binding=binding, outcomes=outcomes)

    def _about(self, member: SpaceMember, problem: Diagnostic) -> Diagnostic:
        where = f", in {self.space.title(member)}" if self.space.axes else ""
        return evolve(problem, message=problem.message + where)

    def _family(self, left_out: int) -> Family:
        conditions = tuple(each.span.text for each in self.query.conditions)
        return Family(self.space.binding.draft.name, self.space.names, left_out, conditions)

    def _design(self, member: SpaceMember, family: Family | None) -> Design:
        assert member.outcomes
        space, binding, draft = self.space, member.binding, self.space.binding.draft
        name = space.title(member) if family else draft.name
        design = Design(
            name, draft, binding.settings, space.rules, binding.program, member.outcomes
        )
        design.membership = FamilyMember(family, member.labels) if family else None
        design.picks = {n: binding.lines[n].value.text for n in space.names if n in binding.lines}
        design.targets = [_near_result(design, each) for each in self.query.targets]
        return design


def _near_result(design: Design, target: NearGoal) -> NearResult:
    program, (_, subject, *_, row) = design.program, target.condition
    line = concerned(program, design.scopes, target.condition)[0]
    ammo = describe(program.lines.form, row) if program.lines and row is not None else None
    return NearResult(subject, ammo, target.typed, program.evaluate(subject.value, line))


def _stats(design: Design, query: Query) -> dict[str, StatValues]:
    program, lines, stats = design.program, design.scopes, dict[str, StatValues]()
    aims = (each.condition for each in query.targets)
    for subject, relevant in (
        *((each.subject, concerned(program, lines, each)[:1]) for each in aims),
        *((each.subject, lines[:1]) for each in query.objectives),
        *((each.subject, concerned(program, lines, each)) for each in query.conditions),
    ):
        values = dict.fromkeys(program.evaluate(subject.value, scope) for scope in relevant)
        stats.setdefault(subject.name, StatValues(subject.form, tuple(values)))
    return stats


def _plain_lines(design: Design, binding: Binding) -> list[str]:
    written = {name: line.value.text for name, line in binding.lines.items()}
    written |= design.picks or {}
    inputs = (f"{name}: {text}" for name, text in written.items() if name in design.settings)
    overrides = dict.fromkeys(each.span.text for line in design.overridden for each in line)
    return [*inputs, *(f"override {text}" for text in overrides)]


def _unsaved_parts(design: Design) -> Iterator[Design]:
    for part in design.references.values():
        if not is_wpn(part.file):
            yield from _unsaved_parts(part)
            yield part
