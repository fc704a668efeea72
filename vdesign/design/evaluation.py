"""Run a kind's program on a design's settings."""

from __future__ import annotations

from collections.abc import Mapping
from math import isfinite

from vdesign.design.settings import Setting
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
    return lines


def outcomes(program: Program, settings: Mapping[str, Setting]) -> list[Outcome] | None:
    """Each line's results, or None if a formula breaks down. `diagnosis` says where."""
    lines = scopes(program, settings)
    try:
        results = [Outcome._make(program.run(scope)) for scope in lines]
    except FAULTS:
        return None
    finally:
        lines.clear()  # The scopes refer to this list, and cycles would wait for the collector.
    for outcome in results:
        if not isfinite(sum(filter(None, program.numbers(outcome.stats)))):
            return None
    return results
