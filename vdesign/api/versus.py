"""Set every round of a catalog against one target."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import isfinite

from vdesign import api
from vdesign.api.printing import select
from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.names import did_you_mean, key
from vdesign.base.source import Source, Span
from vdesign.compiler import units
from vdesign.design.measures import in_unit, written_amount
from vdesign.design.results import Result
from vdesign.runtime.program import Form
from vdesign.targets.ranking import ORDERS as ORDERS
from vdesign.targets.ranking import Target, Versus, rank


def versus(
    *inputs: api.Input,
    dr: int,
    armor: str = "normal",
    range: float | str = 0,
    sort: str = "chance",
    only: Sequence[str] = (),
    tags: Sequence[str] = (),
    without_tags: Sequence[str] = (),
    gm: bool = False,
    rulebook: str | None = None,
    with_patches: Iterable[str] = (),
    without_patches: Iterable[str] = (),
) -> Versus:
    """The odds that one hit of each round gets through some DR, best first.

    `range` is in yards, or text with a unit. A target that cannot be raises `UsageError`. The other
    arguments are those of `vdesign.export`.
    """
    target = target_of(dr, armor, range)
    rules = api.overrides(rulebook, with_patches, without_patches)
    result = api.load(inputs, rules, audience=api.audience_for(gm)).build()
    return versus_result(select(result, only, tags, without_tags), target, sort)


def versus_result(result: Result, target: Target, sort: str = "chance") -> Versus:
    """For designs that are already built."""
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
    text, yard = distance.strip() or "0", units.parse("yd")
    assert yard
    try:
        value = Span(Source("--range", text), 0, len(text))
        form = Form("number", units.measure(yard))
        return in_unit(written_amount(value, form), form, ("--range",)).number
    except DiagnosticError as error:
        problem = error.diagnostics[0]
        raise UsageError(
            "; ".join(filter(None, (f"--range: {problem.message}", problem.hint)))
        ) from None
