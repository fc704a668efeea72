"""Answer a query about a space, or say why it has no answer.

A small space is built member by member, and a large one is swept. The sweep only nominates: every
member that is returned has been built in the ordinary way.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import inf, isfinite

from attrs import evolve

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic
from vdesign.base.names import excerpt, listing
from vdesign.design.conditions import Condition, concerned, unmet
from vdesign.design.evaluation import scopes
from vdesign.runtime.primitives import FAULTS
from vdesign.searching.query import NearGoal, Objective, Query, denoised
from vdesign.searching.space import Space, SpaceMember

FEW = 500  # Building this many members takes about as long as importing NumPy.
_BETWEEN_REPORTS = 200
_SAMPLE = 200


def solve(space: Space, query: Query) -> list[SpaceMember]:
    space.announce(0)
    lists_all = not (query.is_ranked or query.conditions)
    if space.size <= FEW or (lists_all and space.size <= min(query.most, limits.FAMILY_ROWS)):
        return list(islice(_by_building(space, query), query.most))
    from vdesign.searching.sweep import Sweep

    sweep = Sweep(space, query)
    while True:
        members = list(map(space.member, sweep.nominees()))
        if not (rejected := [each for each in members if _scores(query, each) is None]):
            return members
        for member in rejected:
            sweep.reject(member)


def _by_building(space: Space, query: Query) -> Iterator[SpaceMember]:
    ranked = []
    for member in map(space.member, range(space.size)):
        if member.number % _BETWEEN_REPORTS == 0:
            space.announce(member.number)
        if (scores := _scores(query, member)) is not None:
            ranked.append((scores, member))
    space.announce(space.size)
    least_second = inf
    for scores, member in sorted(ranked):
        if not query.frontier or scores[1] < least_second:
            least_second = scores[1] if query.frontier else inf
            yield member


def _scores(query: Query, member: SpaceMember) -> list[float] | None:
    """None if a member is illegal, fails a condition, or lacks a figure to be scored by."""
    if member.outcomes is None:
        return None
    program = member.binding.program
    lines = scopes(program, member.binding.settings)

    def distance(target: NearGoal) -> float:
        relevant = target.lines(concerned(program, lines, target.condition))
        values = (program.evaluate(target.condition.definition, scope) for scope in relevant)
        return float(max(map(target.distance, values), default=target.without_line))

    try:
        if any(distance(NearGoal(each, "shortfall")) for each in query.conditions):
            return None
        scores = [denoised(sum(map(distance, query.targets)))] if query.targets else []
        for objective in query.objectives:
            value = program.evaluate(objective.definition, lines[0])
            scores.append(inf if value is None else objective.score(value))
    except FAULTS:
        return None
    return scores if all(map(isfinite, scores)) else None


def why_empty(space: Space, query: Query) -> list[Diagnostic]:
    """The errors for a query that `solve` found no answer to."""
    name = f'"{excerpt(space.binding.draft.name)}"'
    if not _is_possible(space, Query()):
        return [_why_illegal(space, name)] if space.axes else space.member(0).binding.problems
    if not (query.is_ranked and _is_possible(space, Query(query.conditions))):
        return [_why_unmet(space, query, name)]
    aims: list[Condition | Objective] = [*(t.condition for t in query.targets), *query.objectives]
    stats = listing(f"`{each.subject.name}`" for each in aims)
    message = f"no member of {name} that fits has a value for {stats}"
    return [Diagnostic("no-match", message, aims[0].span)]


def _is_possible(space: Space, query: Query) -> bool:
    return bool(solve(space, query._replace(any_will_do=True)))


def _why_illegal(space: Space, name: str) -> Diagnostic:
    """The commonest error, in a sample, of the members that have fewest."""
    numbers = sorted({step * space.size // _SAMPLE for step in range(_SAMPLE)})
    problems = ((n, space.member(n).binding.problems) for n in numbers)
    errors = {n: [each for each in own if each.severity == "error"] for n, own in problems}
    tally = Counter(error.code for own in errors.values() for error in own)
    ranks = ((len(own), -tally[own[0].code], n) for n, own in errors.items() if own)
    *_, typical = min(ranks)
    error = max(errors[typical], key=lambda each: tally[each.code])
    message = f"no member of {name} is legal: {error.message}"
    example = (space.binding.draft.title, f"this is so of {space.title(space.member(typical))}")
    return evolve(error, code="no-legal-member", message=message, related=(*error.related, example))


def _why_unmet(space: Space, query: Query, name: str) -> Diagnostic:
    """Name a minimal set of conditions that cannot hold together, and the nearest miss."""
    conflict = query.conditions
    for condition in reversed(query.conditions):
        rest = tuple(each for each in conflict if each is not condition)
        if rest and not _is_possible(space, Query(rest)):
            conflict = rest
    *others, last = conflict
    texts = listing(f"`{excerpt(each.span.text)}`" for each in conflict)
    message = f"no legal member of {name} meets {texts}{' together' * bool(others)}"
    near = Query(targets=tuple(NearGoal(each, "shortfall") for each in query.conditions))
    for nearest in solve(space, near._replace(objectives=query.objectives)) or solve(space, near):
        findings = filter(None, (unmet(nearest.binding, each) for each in query.conditions))
        misses = listing(finding.text for finding in findings)
        message += f"; the nearest miss is {space.title(nearest)}, where {misses}"
    hint = "loosen a condition, or open the inputs wider"
    related = tuple((each.span, "this conflicts with it") for each in others)
    return Diagnostic("no-match", message, last.span, hint, related=related)
