"""The kinds of the rule language, whose designs are built by running a compiled program."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.source import Span
from vdesign.design.binding import Binding, Kind
from vdesign.design.diagnosis import diagnose
from vdesign.design.evaluation import outcomes, scopes
from vdesign.design.reading import read_input
from vdesign.design.results import Design
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Input, Outcome


class RuleKind(Kind):
    """The `Kind` of one program of a rulebook."""

    def read(self, input_: Input, value: Span) -> object:
        return read_input(input_, value)

    def examples(self, input_: Input) -> Sequence[str]:
        if input_.form.choice:
            return input_.form.choice.available
        return ("yes", "no") if input_.form.sort == "flag" else ()

    def applies(self, binding: Binding, input_: Input) -> bool:
        if binding.axes or not input_.applies:
            return True  # With open inputs, some member may need it.
        program = binding.program
        with suppress(*FAULTS):  # It may depend on an input that is still missing.
            lines = scopes(program, binding.settings)
            return any(program.evaluate(input_.applies, each) for each in lines)
        return True

    def problems(self, binding: Binding) -> list[Diagnostic]:
        return diagnose(binding)

    def build(self, binding: Binding) -> Design | None:
        draft, results = binding.draft, evaluate(binding)
        if draft.clauses:
            from vdesign.design.conditions import check_clauses

            binding.problems += check_clauses(binding, legal=results is not None)
        if results is None or (binding.problems and binding.has_errors):
            return None
        return Design(draft.name, draft, binding.settings, self.rules, binding.program, results)


def evaluate(binding: Binding) -> list[Outcome] | None:
    """Each line's outcome, or None if the design is illegal. Problems go to the binding."""
    program = binding.program
    if binding.overrides:
        from vdesign.design.overrides import apply_overrides

        apply_overrides(binding)
    results = None if binding.problems or binding.spoiled else outcomes(program, binding.settings)
    if results and all(outcome.sound for outcome in results):
        return results
    binding.problems += diagnose(binding)
    return None if binding.spoiled or binding.has_errors else outcomes(program, binding.settings)
