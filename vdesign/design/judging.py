"""Decide whether one design, with one value for each input, is legal."""

from __future__ import annotations

from vdesign.design.binding import Binding
from vdesign.design.evaluation import outcomes
from vdesign.runtime.program import Outcome


def judge(binding: Binding) -> list[Outcome] | None:
    """Each line's results, or None if it is illegal. Its problems are added to the binding's."""
    program, problems = binding.program, binding.problems
    results = None if problems or binding.spoiled else outcomes(program, binding.settings)
    if results and all(outcome.sound for outcome in results):
        return results
    from vdesign.design.diagnosis import diagnose

    problems += diagnose(binding)
    legal = not binding.spoiled and all(each.severity != "error" for each in problems)
    return outcomes(program, binding.settings) if legal else None
