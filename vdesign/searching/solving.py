"""Answer a query: by building every member if they are few, and else by sweeping arrays.

The sweep only nominates. Every member that is returned has been built in the ordinary way.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf, isfinite
from typing import NamedTuple

from vdesign.base import limits
from vdesign.design.conditions import concerned
from vdesign.design.evaluation import scopes
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Program, Scope
from vdesign.searching.goals import NearGoal, Objective, Query, denoised
from vdesign.searching.space import Space, SpaceMember

# Building this many members takes about as long as importing NumPy.
FEW = 500
_BETWEEN_REPORTS = 200


class Ranked(NamedTuple):
    scores: tuple[float, ...]
    member: SpaceMember


def solve(space: Space, query: Query) -> list[SpaceMember]:
    space.announce(0)
    unranked = not (query.is_ranked or query.conditions)
    if space.size <= FEW or (unranked and space.size <= min(query.most, limits.FAMILY_ROWS)):
        return by_building(space, query)
    return by_sweeping(space, query)


def by_building(space: Space, query: Query) -> list[SpaceMember]:
    ranked = sorted(_fitting(query, _members(space)), key=lambda each: each.scores)
    kept = _undominated(ranked) if query.frontier else ranked
    return [each.member for each in islice(kept, query.most)]


def by_sweeping(space: Space, query: Query) -> list[SpaceMember]:
    """The sweep leaves out what is only printed, until a nominee shows that it can break down."""
    from vdesign.searching.sweep import Sweep

    sweep = Sweep(space, query)
    while True:
        members = list(map(space.member, sweep.nominees()))
        rejected = [member for member in members if _rank(query, member) is None]
        if not rejected:
            return members
        sweep.learn(rejected)


def _members(space: Space) -> Iterator[SpaceMember]:
    for number in range(space.size):
        if number % _BETWEEN_REPORTS == 0:
            space.announce(number)
        yield space.member(number)
    space.announce(space.size)


def _fitting(query: Query, members: Iterable[SpaceMember]) -> Iterator[Ranked]:
    for member in members:
        if (scores := _rank(query, member)) is not None:
            yield Ranked(scores, member)


def _undominated(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    best = inf
    for each in ranked:
        if each.scores[1] < best:
            best = each.scores[1]
            yield each


def _rank(query: Query, member: SpaceMember) -> tuple[float, ...] | None:
    """A member's scores, or None if it is out of the running."""
    if member.outcomes is None:
        return None
    program = member.binding.program
    lines = scopes(program, member.binding.settings)
    try:
        if any(_distance(program, lines, NearGoal(c, "shortfall")) for c in query.conditions):
            return None
        distance = [denoised(sum(_distance(program, lines, each) for each in query.targets))]
        values = [program.evaluate(each.definition, lines[0]) for each in query.objectives]
        scores = (*distance[: bool(query.targets)], *map(_score, query.objectives, values))
    except FAULTS:
        return None
    return scores if all(map(isfinite, scores)) else None


def _score(objective: Objective, value: float | None) -> float:
    return inf if value is None else objective.score(value)


def _distance(program: Program, lines: list[Scope], target: NearGoal) -> float:
    relevant = target.lines(concerned(program, lines, target.condition))
    values = (program.evaluate(target.condition.definition, scope) for scope in relevant)
    return float(max(map(target.distance, values), default=target.without_line))
