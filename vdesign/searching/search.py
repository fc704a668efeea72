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
from vdesign.design.evaluation import scopes
from vdesign.design.kinds import evaluate
from vdesign.design.results import Design, Family, FamilyMember, NearResult
from vdesign.searching.query import NearGoal, Objective, Query
from vdesign.searching.solver import solve, why_empty
from vdesign.searching.space import Space, SpaceMember
from vdesign.syntax.designs import Draft

Bind = Callable[[Draft], Binding]
TOP = 10


class Entry(NamedTuple):
    design: Design
    lines: list[str]  # the `input: value` lines of the same design, written plainly
    figures: tuple[float, ...]  # for each objective, the number by which it is ranked
    texts: dict[str, str]  # by name, the value of each stat that the search is about
    parts: dict[Design, list[str]]  # the lines of each that it names and no import can reach


@frozen
class Ranking:
    """The answer to one search."""

    name: str
    candidates: int
    open_inputs: tuple[str, ...]
    conditions: tuple[Condition, ...]
    objectives: tuple[Objective, ...]
    entries: list[Entry]  # best first; with two objectives, the frontier, best on the first
    targets: tuple[Condition, ...] = ()  # its `near` lines


@frozen
class Search:
    """Its errors are raised, and its warnings added to the problems of the space's binding."""

    space: Space
    query: Query

    def designs(self) -> tuple[list[Design], Binding | None]:
        """A family's members; or a search's best, under the search's own name, and its binding."""
        space, query = self.space, self.query
        if query.is_ranked or not space.axes:
            (best,) = self._members(query)
            return [self._weapon(best, space.binding.draft.name)], best.binding
        members = self._members(query._replace(most=limits.FAMILY_ROWS + 1, any_will_do=True))
        return list(self._table(members, space.size - len(members))), None

    def ranking(self, top: int | None, bind: Bind) -> Ranking:
        space, query = self.space, self.query
        frontier = len(query.objectives) > 1
        most = top or (limits.FAMILY_ROWS + 1 if frontier else TOP)
        members = self._members(query._replace(most=most, frontier=frontier))
        entries = [
            _entry(weapon, member.binding, query, bind)
            for weapon, member in zip(self._table(members), members, strict=True)
        ]
        name = space.binding.draft.name
        targets = tuple(each.condition for each in query.targets)
        return Ranking(
            name, space.size, space.names, query.conditions, query.objectives, entries, targets
        )

    def _members(self, query: Query) -> list[SpaceMember]:
        """At least one, with its `expect` lines checked."""
        draft = self.space.binding.draft
        members = solve(self.space, query)
        if not members:
            raise DiagnosticError(*why_empty(self.space, query))
        if len(members) > limits.FAMILY_ROWS:
            subject = "this frontier" if query.frontier else "this family"
            advice = "ask for fewer with --top" if query.frontier else "add `minimize` to search it"
            message = f"{subject} has more than {limits.FAMILY_ROWS:,} rows"
            hint = f"take larger steps, narrow it with `where`, or {advice}"
            raise error_at("limit", message, draft.title, hint)
        if self.space.binding.overrides:
            members = list(map(self._overridden, members))
        problems = self._first_of_each_problem(members)
        if any(problem.severity == "error" for problem in problems):
            raise DiagnosticError(*problems)
        self.space.binding.problems += problems
        return members

    def _overridden(self, member: SpaceMember) -> SpaceMember:
        """A member is chosen by the rules' figures, and only then given the game master's."""
        binding = evolve(member.binding, problems=[], overrides=self.space.binding.overrides)
        if (outcomes := evaluate(binding)) is None:
            raise DiagnosticError(*(self._about(member, each) for each in binding.problems))
        return member._replace(binding=binding, outcomes=outcomes)

    def _table(self, members: list[SpaceMember], left_out: int = 0) -> Iterator[Design]:
        space = self.space
        conditions = tuple(each.span.text for each in self.query.conditions)
        family = Family(space.binding.draft.name, space.names, left_out, conditions)
        for member in members:
            weapon = self._weapon(member, space.title(member))
            weapon.membership = FamilyMember(family, member.labels) if space.axes else None
            yield weapon

    def _weapon(self, member: SpaceMember, name: str) -> Design:
        assert member.outcomes
        draft, program = self.space.binding.draft, self.space.binding.program
        rules = self.space.rules
        weapon = Design(name, draft, member.binding.settings, rules, program, member.outcomes)
        lines = member.binding.lines
        weapon.picks = {each: lines[each].value.text for each in self.space.names if each in lines}
        weapon.targets = [_aim(member.binding, each) for each in self.query.targets]
        return weapon

    def _first_of_each_problem(self, members: list[SpaceMember]) -> list[Diagnostic]:
        """One mistake gives one message, however many members it touches."""
        found: dict[object, Diagnostic] = {}
        for member in members:
            for problem in member.binding.problems:
                found.setdefault(problem.code, self._about(member, problem))
            if member is members[0] or not self.query.is_ranked:
                for problem in check_clauses(member.binding, legal=True):
                    found.setdefault(problem.span, self._about(member, problem))
        return list(found.values())

    def _about(self, member: SpaceMember, problem: Diagnostic) -> Diagnostic:
        if not self.space.axes:
            return problem
        return evolve(problem, message=f"{problem.message}, in {self.space.title(member)}")


def _aim(binding: Binding, target: NearGoal) -> NearResult:
    program, condition = binding.program, target.condition
    line = concerned(program, scopes(program, binding.settings), condition)[0]
    ammo = None
    if program.lines and condition.line is not None:
        ammo = describe(program.lines.form, condition.line)
    result = program.evaluate(condition.subject.value, line)
    return NearResult(condition.subject, ammo, target.typed, result)


def _entry(weapon: Design, binding: Binding, query: Query, bind: Bind) -> Entry:
    program = binding.program
    lines = scopes(program, binding.settings)
    aims = (each.condition for each in query.targets)
    readings = [(each.subject, concerned(program, lines, each)[:1]) for each in aims]
    readings += ((each.subject, lines[:1]) for each in query.objectives)
    readings += ((each.subject, concerned(program, lines, each)) for each in query.conditions)
    texts: dict[str, str] = {}
    for subject, relevant in readings:
        values = dict.fromkeys(program.evaluate(subject.value, scope) for scope in relevant)
        texts.setdefault(subject.name, " / ".join(as_printed(subject.form, v) for v in values))
    return Entry(
        weapon,
        _plain_lines(weapon, binding),
        tuple(float(program.evaluate(each.definition, lines[0])) for each in query.objectives),
        texts,
        {part: _plain_lines(part, bind(part.draft)) for part in _unsaved_parts(weapon)},
    )


def _plain_lines(weapon: Design, binding: Binding) -> list[str]:
    written = {name: line.value.text for name, line in binding.lines.items()}
    written |= weapon.picks or {}
    inputs = (f"{name}: {text}" for name, text in written.items() if name in weapon.settings)
    overrides = dict.fromkeys(each.span.text for line in weapon.overridden for each in line)
    return [*inputs, *(f"override {text}" for text in overrides)]


def _unsaved_parts(weapon: Design) -> Iterator[Design]:
    for part in weapon.references.values():
        if not is_wpn(part.file):
            yield from _unsaved_parts(part)
            yield part
