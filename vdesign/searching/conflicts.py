"""Say why a family or a search has no member."""

from __future__ import annotations

from collections import Counter

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.names import excerpt, listing
from vdesign.design.conditions import Condition, unmet
from vdesign.searching.goals import NearGoal, Objective, Query
from vdesign.searching.solving import solve
from vdesign.searching.space import Space, SpaceMember

_SAMPLE = 200


def why_empty(space: Space, query: Query) -> list[Diagnostic]:
    if not _is_possible(space, Query()):
        return _why_illegal(space)
    if not _is_possible(space, Query(query.conditions)):
        return [_why_unmet(space, query)]
    aims: list[Condition | Objective] = [*(t.condition for t in query.targets), *query.objectives]
    names = listing((f"`{each.subject.name}`" for each in aims), "and")
    message = f"no member of {_quoted(space)} that fits has a value for {names}"
    return [Diagnostic("no-match", message, aims[0].span)]


def _quoted(space: Space) -> str:
    return f'"{excerpt(space.binding.draft.name)}"'


def _is_possible(space: Space, query: Query) -> bool:
    return bool(solve(space, query._replace(any_will_do=True)))


def _why_illegal(space: Space) -> list[Diagnostic]:
    """The commonest error of the members that have fewest."""
    if not space.axes:
        return space.member(0).binding.problems
    numbers = {step * space.size // _SAMPLE for step in range(_SAMPLE)}
    members = [member for member in map(space.member, sorted(numbers)) if _errors(member)]
    tally = Counter(error.code for member in members for error in _errors(member))
    typical = min(members, key=lambda m: (len(_errors(m)), -tally[_errors(m)[0].code]))
    error = max(_errors(typical), key=lambda each: tally[each.code])
    message = f"no member of {_quoted(space)} is legal: {error.message}"
    example = (space.binding.draft.title, f"this is so of {space.title(typical)}")
    return [
        evolve(error, code="no-legal-member", message=message, related=(*error.related, example))
    ]


def _errors(member: SpaceMember) -> list[Diagnostic]:
    return [problem for problem in member.binding.problems if problem.severity == "error"]


def _why_unmet(space: Space, query: Query) -> Diagnostic:
    *others, last = conflict = _conflict(space, query.conditions)
    texts = listing((f"`{excerpt(each.span.text)}`" for each in conflict), "and")
    message = f"no legal member of {_quoted(space)} meets {texts}{' together' * bool(others)}"
    related = tuple((each.span, "this conflicts with it") for each in others)
    near = Query(targets=tuple(NearGoal(each, "shortfall") for each in query.conditions))
    for nearest in solve(space, near._replace(objectives=query.objectives)) or solve(space, near):
        findings = filter(None, (unmet(nearest.binding, each) for each in query.conditions))
        misses = listing([finding.text for finding in findings])
        message += f"; the nearest miss is {space.title(nearest)}, where {misses}"
    hint = "loosen a condition, or open the inputs wider"
    return Diagnostic("no-match", message, last.span, hint, related=related)


def _conflict(space: Space, conditions: tuple[Condition, ...]) -> list[Condition]:
    """Conditions that cannot hold together, but could without any one of them."""
    conflict = list(conditions)
    for condition in reversed(conditions):
        rest = [each for each in conflict if each is not condition]
        if rest and not _is_possible(space, Query(tuple(rest))):
            conflict = rest
    return conflict
