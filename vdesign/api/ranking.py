"""Rank designs: the best members of a search, or every round against one target."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite
from typing import TYPE_CHECKING, Unpack

from attrs import frozen

from vdesign.api import Input, Result, Setup, audience_for, build, load
from vdesign.api.printing import select
from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError
from vdesign.base.names import did_you_mean, key
from vdesign.base.source import Span
from vdesign.catalog.catalog import Catalog
from vdesign.compiler import units
from vdesign.design.clauses import is_open
from vdesign.design.measures import in_unit, written_amount
from vdesign.runtime.program import Form
from vdesign.syntax.designs import Draft
from vdesign.targets.ranking import ORDERS as ORDERS
from vdesign.targets.ranking import Target, Versus, rank

if TYPE_CHECKING:
    from vdesign.searching.search import Ranking


@frozen
class Findings:
    rankings: list[Ranking]
    result: Result  # the designs of all the rankings in turn, and the diagnostics


def search(
    *inputs: Input, top: int | None = None, gm: bool = False, **setup: Unpack[Setup]
) -> Findings:
    """The best `top` members of each open design: by default ten, or a whole frontier.

    `progress(name, tried, total)` is called many times a second; what it raises ends the search
    and reaches the caller. The other arguments are those of `vdesign.build`.
    """
    if top is not None and not 1 <= top <= limits.FAMILY_ROWS:
        raise UsageError(f"a search lists from 1 to {limits.FAMILY_ROWS:,} designs")
    catalog = load(inputs, audience=audience_for(gm), **setup)
    modules = [module for module in catalog.roots if catalog.rulebook(module)]
    drafts = (draft for module in modules for draft in module.file.drafts)
    rankings = list(filter(None, (ranking_of(catalog, draft, top) for draft in drafts)))
    if catalog.roots and not rankings and catalog.result([]).ok:
        hint = "open an input, as in `bore: 20 mm..40 mm`, and add a line such as `minimize cost`"
        start = Span(catalog.roots[0].file.source, 0, 0)
        catalog.report([Diagnostic("no-search", "there is nothing to search for", start, hint)])
    result = catalog.result([entry.design for ranking in rankings for entry in ranking.entries])
    shown = set(result.designs)
    return Findings([each for each in rankings if each.entries[0].design in shown], result)


def ranking_of(catalog: Catalog, draft: Draft, top: int | None = None) -> Ranking | None:
    """None for a plain design, and for a faulty search, whose problems go to the catalog."""
    try:
        binding = catalog.bind(draft)
        if not is_open(binding):
            catalog.design(draft)  # A mistyped search must not pass in silence.
            return None
        ranking = catalog.search(binding).ranking(top, catalog.bind)
    except DiagnosticError as error:
        catalog.report(error.diagnostics, draft.name)
        return None
    catalog.report(binding.problems, draft.name)
    return ranking


def versus(
    *inputs: Input,
    dr: int,
    armor: str = "normal",
    range: float | str = 0,
    sort: str = "chance",
    only: Sequence[str] = (),
    tags: Sequence[str] = (),
    without_tags: Sequence[str] = (),
    gm: bool = False,
    **setup: Unpack[Setup],
) -> Versus:
    """The odds that one hit of each round gets through some DR, best first.

    `range` is in yards, or text with a unit. An impossible target raises `UsageError`. The other
    arguments are those of `vdesign.export`.
    """
    target = target_of(dr, armor, range)
    result = select(build(*inputs, gm=gm, **setup), only, tags, without_tags)
    return versus_result(result, target, sort)


def versus_result(result: Result, target: Target, sort: str = "chance") -> Versus:
    """As `versus`, for designs that are already built."""
    if not (order := next((name for name in ORDERS if key(name) == key(sort)), None)):
        raise UsageError(f"--sort cannot be `{sort}`; {did_you_mean(sort, ORDERS)}")
    return rank(result, target, order)


def target_of(dr: float, armor: str = "normal", distance: float | str = 0) -> Target:
    if not (0 <= dr <= limits.MAGNITUDE and dr == int(dr)):
        raise UsageError(f"--dr must be a whole number from 0 to a trillion, not {dr}")
    yards = _yards(distance) if isinstance(distance, str) else distance
    if not (isfinite(yards) and yards >= 0):
        raise UsageError(f"--range must be 0 or more, not {distance}")
    return Target(int(dr), armor.strip() or "normal", yards)


def _yards(distance: str) -> float:
    yard = units.parse("yd")
    assert yard
    value, form = Span.of(distance.strip() or "0"), Form("number", units.measure(yard))
    try:
        return in_unit(written_amount(value, form), form, ("--range",)).number
    except DiagnosticError as error:
        parts = f"--range: {error.diagnostics[0].message}", error.diagnostics[0].hint
        raise UsageError("; ".join(filter(None, parts))) from None
