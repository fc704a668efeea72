"""Run a kind's program on a design's settings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from math import isfinite
from typing import cast

from vdesign.design.settings import OVERRIDES, Override, Setting
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Outcome, Program, Scope


def scopes(program: Program, settings: Mapping[str, Setting]) -> list[Scope]:
    """A fresh scope for each of a design's lines."""
    first = program.blank.copy()
    for _, input_, value in settings.values():
        if input_:
            first[input_.slot] = value
    lines = first[len(program.inputs)] = [first]
    if program.lines and (rows := first[program.lines.slot]):
        lines += [first.copy() for _ in rows[1:]]
        for scope, row in zip(lines, rows, strict=True):
            scope[program.lines.slot] = row
    if OVERRIDES in settings:
        for scope in lines:
            for stat, _, value, order, _ in list(overrides_on(program, settings, scope)):
                scope[program.slots[stat.value]] = value
                if stat.order and stat.order in program.slots:
                    scope[program.slots[stat.order]] = order
    return lines


def overrides_on(
    program: Program, settings: Mapping[str, Setting], scope: Scope
) -> Iterator[Override]:
    """The overrides in force on one line, at most one for each stat."""
    if OVERRIDES in settings:
        row = program.lines and program.evaluate(program.lines.value, scope.copy())
        every = cast(tuple[Override, ...], settings[OVERRIDES].value)
        yield from {each.stat.name: each for each in every if each.row in (None, row)}.values()


def outcomes(program: Program, settings: Mapping[str, Setting]) -> list[Outcome] | None:
    """Each line's results, or None if a formula breaks down. `diagnosis` says where."""
    lines = scopes(program, settings)
    try:
        results = [Outcome._make(program.run(scope)) for scope in lines]
        if OVERRIDES in settings:
            for number, scope in enumerate(lines):
                for override in overrides_on(program, settings, scope):
                    results[number] = _as_given(program, results[number], override)
    except FAULTS:
        return None
    finally:
        lines.clear()  # The scopes refer to this list, and cycles would wait for the collector.
    for outcome in results:
        if not isfinite(sum(filter(None, program.numbers(outcome.stats)))):
            return None
    return results


def _as_given(program: Program, outcome: Outcome, override: Override) -> Outcome:
    """An overridden figure is printed as it was given, and is no estimate."""
    stat, value = override.stat, override.value
    if value is not None and stat.form.choice:
        value = stat.form.choice.names[cast(int, value)]
    elif isinstance(value, bool):
        value = "yes" if value else "no"
    shown, estimates = list(outcome.shown), [*outcome.estimates, *outcome.hidden_estimates]
    place = program.visible_first.index(stat)
    estimates[place] = False
    if not stat.hidden:
        shown[place] = value
    return outcome._replace(
        shown=tuple(shown),
        estimates=tuple(estimates[: len(shown)]),
        hidden_estimates=tuple(estimates[len(shown) :]),
    )
