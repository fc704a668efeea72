"""Turn a design with open inputs into the designs that it stands for."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import evolve, frozen

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at
from vdesign.catalog.catalog import Catalog
from vdesign.design.binding import Binding
from vdesign.design.clauses import PassedOver
from vdesign.design.conditions import check_clauses
from vdesign.design.results import Design, Family, Membership, Weapon
from vdesign.searching.goals import Query, read_query
from vdesign.searching.solving import solve
from vdesign.searching.space import Member, Space, space_of


def resolve(catalog: Catalog, binding: Binding) -> tuple[list[Design], Binding | None]:
    """A family's members; or a search's best, under the search's own name, and its binding."""
    problem = pose(catalog, binding)
    if problem.query.objectives or not binding.axes:
        (best,) = problem.members(problem.query)
        return [problem.weapon(best, binding.draft.name)], best.binding
    members = problem.members(problem.query._replace(most=limits.FAMILY_ROWS + 1, any_will_do=True))
    return list(problem.table(members, problem.space.size - len(members))), None


def pose(catalog: Catalog, binding: Binding) -> Problem:
    query = read_query(binding)
    binding.problems += check_clauses(binding, legal=False)
    if binding.problems or binding.spoiled:
        raise DiagnosticError(*binding.problems)
    space = space_of(catalog, binding)
    if catalog.max_candidates is not None and space.size > catalog.max_candidates:
        raise PassedOver()
    return Problem(space, query)


@frozen
class Problem:
    space: Space
    query: Query

    def members(self, query: Query) -> list[Member]:
        """At least one. Their warnings are reported, and their `expect` lines checked."""
        draft = self.space.binding.draft
        members = solve(self.space, query)
        if not members:
            from vdesign.searching.conflicts import why_empty

            raise DiagnosticError(*why_empty(self.space, query))
        if len(members) > limits.FAMILY_ROWS:
            subject = "this frontier" if query.frontier else "this family"
            advice = "ask for fewer with --top" if query.frontier else "add `minimize` to search it"
            message = f"{subject} has more than {limits.FAMILY_ROWS:,} rows"
            hint = f"take larger steps, narrow it with `where`, or {advice}"
            raise error_at("limit", message, draft.title, hint)
        problems = self._first_of_each_problem(members)
        if any(problem.severity == "error" for problem in problems):
            raise DiagnosticError(*problems)
        self.space.catalog.report(problems, draft.name)
        return members

    def table(self, members: list[Member], left_out: int = 0) -> Iterator[Weapon]:
        space = self.space
        conditions = tuple(each.span.text for each in self.query.conditions)
        family = Family(space.binding.draft.name, space.names, left_out, conditions)
        for member in members:
            weapon = self.weapon(member, space.title(member))
            weapon.membership = Membership(family, member.labels) if space.axes else None
            yield weapon

    def weapon(self, member: Member, name: str) -> Weapon:
        assert member.outcomes
        draft, program = self.space.binding.draft, self.space.binding.program
        rules = self.space.catalog.rules(draft)
        weapon = Weapon(name, draft, member.binding.settings, rules, program, member.outcomes)
        lines = member.binding.lines
        weapon.picks = {each: lines[each].value.text for each in self.space.names if each in lines}
        return weapon

    def _first_of_each_problem(self, members: list[Member]) -> list[Diagnostic]:
        """One mistake gives one message, however many members it touches."""
        found: dict[object, Diagnostic] = {}
        for member in members:
            for problem in member.binding.problems:
                found.setdefault(problem.code, self._about(member, problem))
            if member is members[0] or not self.query.objectives:
                for problem in check_clauses(member.binding, legal=True):
                    found.setdefault(problem.span, self._about(member, problem))
        return list(found.values())

    def _about(self, member: Member, problem: Diagnostic) -> Diagnostic:
        if not self.space.axes:
            return problem
        return evolve(problem, message=f"{problem.message}, in {self.space.title(member)}")
