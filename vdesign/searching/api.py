"""Search from Python. The command and the workbench go through here too."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from attrs import frozen

from vdesign import api
from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError
from vdesign.base.figures import figure, with_unit
from vdesign.base.host import is_wpn
from vdesign.base.source import Span
from vdesign.catalog.catalog import Catalog, Progress
from vdesign.design.binding import Binding
from vdesign.design.clauses import is_open
from vdesign.design.conditions import Condition, concerned, describe
from vdesign.design.evaluation import scopes
from vdesign.design.reading import is_numeric
from vdesign.design.results import Result, Weapon
from vdesign.runtime.program import Form
from vdesign.searching.families import pose
from vdesign.searching.goals import Objective, Query

TOP = 10


class Entry(NamedTuple):
    design: Weapon
    lines: list[str]  # the `input: value` lines of the same design, written plainly
    figures: tuple[float, ...]  # for each objective, the number by which it is ranked
    texts: dict[str, str]  # by name, the value of each stat that the search is about
    parts: dict[Weapon, list[str]]  # the lines of each that it names and no import can reach


@frozen
class Ranking:
    """The answer to one search."""

    name: str
    candidates: int
    open_inputs: tuple[str, ...]
    conditions: tuple[Condition, ...]
    objectives: tuple[Objective, ...]
    entries: list[Entry]  # best first; with two objectives, the frontier, best on the first


@frozen
class Findings:
    rankings: list[Ranking]
    result: Result  # the designs of all the rankings in turn, and the diagnostics


def search(
    *inputs: api.Input,
    top: int | None = None,
    progress: Progress | None = None,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
) -> Findings:
    """The best `top` members of each open design: by default ten, or a whole frontier.

    `progress(name, tried, total)` is called many times a second; what it raises ends the search
    and reaches the caller. The other arguments are those of `vdesign.build`.
    """
    catalog = api.load(inputs, api.overrides(rulebook, with_patches, without_patches))
    catalog.progress = progress
    return search_catalog(catalog, top)


def search_catalog(catalog: Catalog, top: int | None = None) -> Findings:
    if top is not None and not 1 <= top <= limits.FAMILY_ROWS:
        raise UsageError(f"a search lists from 1 to {limits.FAMILY_ROWS:,} designs")
    rankings = []
    modules = [module for module in catalog.roots if not module.game and catalog.rulebook(module)]
    for draft in (draft for module in modules for draft in module.file.drafts):
        try:
            binding = catalog.bind(draft)
            if is_open(binding):
                rankings.append(ranking_of(catalog, binding, top))
            else:
                catalog.design(draft)  # A mistyped search must not pass in silence.
        except DiagnosticError as error:
            catalog.report(error.diagnostics, draft.name)
    if catalog.roots and not rankings and catalog.result([]).ok:
        hint = "open an input, as in `bore: 20 mm..40 mm`, and add a line such as `minimize cost`"
        start = Span(catalog.roots[0].file.source, 0, 0)
        catalog.report([Diagnostic("no-search", "there is nothing to search for", start, hint)])
    designs = [entry.design for ranking in rankings for entry in ranking.entries]
    return Findings(rankings, catalog.result([*designs]))


def ranking_of(catalog: Catalog, binding: Binding, top: int | None) -> Ranking:
    problem = pose(catalog, binding)
    query, space = problem.query, problem.space
    frontier = len(query.objectives) > 1
    most = top or (limits.FAMILY_ROWS + 1 if frontier else TOP)
    members = problem.members(query._replace(most=most, frontier=frontier))
    entries = [
        _entry(catalog, weapon, member.binding, query)
        for weapon, member in zip(problem.table(members), members, strict=True)
    ]
    return Ranking(
        binding.draft.name, space.size, space.names, query.conditions, query.objectives, entries
    )


def _entry(catalog: Catalog, weapon: Weapon, binding: Binding, query: Query) -> Entry:
    program = binding.program
    lines = scopes(program, binding.settings)
    readings = [(each.subject, lines[:1]) for each in query.objectives]
    readings += ((each.subject, concerned(program, lines, each)) for each in query.conditions)
    texts: dict[str, str] = {}
    for subject, relevant in readings:
        values = dict.fromkeys(program.evaluate(subject.value, scope) for scope in relevant)
        texts.setdefault(subject.name, " / ".join(_as_printed(subject.form, v) for v in values))
    return Entry(
        weapon,
        _plain_lines(weapon, binding),
        tuple(float(program.evaluate(each.definition, lines[0])) for each in query.objectives),
        texts,
        {part: _plain_lines(part, catalog.bind(part.draft)) for part in _unsaved_parts(weapon)},
    )


def _as_printed(form: Form, value: Any) -> str:
    is_figure = value is not None and is_numeric(form)
    return with_unit(figure(value), form.unit) if is_figure else describe(form, value)


def _plain_lines(weapon: Weapon, binding: Binding) -> list[str]:
    written = {name: line.value.text for name, line in binding.lines.items()}
    written |= weapon.picks or {}
    return [f"{name}: {text}" for name, text in written.items() if name in weapon.settings]


def _unsaved_parts(weapon: Weapon) -> Iterator[Weapon]:
    for part in weapon.references.values():
        if isinstance(part, Weapon) and not is_wpn(part.file):
            yield from _unsaved_parts(part)
            yield part
