"""Say why a design is illegal.

A build only learns that something fails. This goes through the checks again one at a time, and
watches which inputs each reads: that tells which lines to point at, and which checks to skip
because they rest on an input that is already known to be wrong.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import isfinite
from traceback import walk_tb

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.design.binding import Binding
from vdesign.design.evaluation import scopes
from vdesign.design.reading import find_row, read_items
from vdesign.runtime.primitives import FAULT_WORDS, FAULTS
from vdesign.runtime.program import PENDING, Check, Scope

_MOST_RELATED = 3


def diagnose(binding: Binding, inputs_only: bool = False) -> list[Diagnostic]:
    """The rules that a design breaks. An inherited input that does not apply is dropped first."""
    while True:
        diagnosis = _Diagnosis(binding)
        problems = list(diagnosis.problems(inputs_only))
        if not diagnosis.obsolete:
            return problems
        del binding.settings[diagnosis.obsolete], binding.lines[diagnosis.obsolete]


class _Diagnosis:
    def __init__(self, binding: Binding) -> None:
        self._binding, self._program = binding, binding.program
        self._spoiled = set(binding.spoiled)
        self._blamed: set[Span] = set()
        self._fault: Diagnostic | None = None
        self._lines = scopes(binding.program, binding.settings)
        self.obsolete: str | None = None

    def problems(self, inputs_only: bool) -> Iterator[Diagnostic]:
        failed = bool(self._binding.problems) or inputs_only
        for check in (each for each in self._program.checks if each.spoils or not inputs_only):
            for number in range(len(self._lines)):
                if problem := self._judge(check, number):
                    failed |= problem.severity == "error"
                    yield problem
                if self.obsolete:
                    return
        # Formulas need not make sense for a design that breaks the rules.
        if not failed and not self._spoiled and (fault := self._fault or self._faulty_output()):
            yield fault

    def _judge(self, check: Check, number: int) -> Diagnostic | None:
        evaluate = self._program.evaluate
        try:
            if check.at in self._spoiled or not evaluate(check.fails, self._lines[number]):
                return None
            lines = scopes(self._program, self._binding.settings)
            evaluate(check.fails, lines[number])
            read = self._inputs_read(lines)
            if self._spoiled.intersection(read):
                return None
            message = str(evaluate(check.message, lines[number]) or check.code)
            advice = check.hint and evaluate(check.hint, lines[number])
            hint = advice and str(advice)
        except FAULTS as error:
            self._fault = self._fault or self._describe(error)
            return None
        if check.code == "irrelevant-input" and check.at and self._binding.is_inherited(check.at):
            self.obsolete = check.at
            return None
        given = [name for name in read if name in self._binding.lines]
        at = check.at or (given[0] if len(given) == 1 else None)
        span = self._place(at, check.item, number)
        if check.spoils and check.at:
            self._spoiled.add(check.at)
        elif check.at in self._binding.lines and check.severity == "error":
            if span in self._blamed:
                return None
            self._blamed.add(span)
        others = [name for name in given if name != at]
        related = tuple(
            (self._place(name, None, number), f"`{name}` is set here")
            for name in (others if len(others) <= _MOST_RELATED else ())
        )
        draft, rule = self._binding.draft, check.origin + self._provenance(at, span)
        if at in self._binding.lines and at and self._binding.is_inherited(at):
            span, related = draft.title, ((span, "it inherits this"), *related)
        return Diagnostic(check.code, message, span, hint, check.severity, related, rule)

    def _provenance(self, name: str | None, value: Span) -> str:
        """Where the row at fault comes from, if a patch adds it."""
        choice = self._program.input_named[key(name)].form.choice if name else None
        row = find_row(choice, value.text, ()) if choice else None
        if choice and row is not None and row in choice.patched:
            return f"; {choice.names[row]} is from {choice.patched[row]}"
        return ""

    def _inputs_read(self, lines: list[Scope]) -> list[str]:
        slots = self._program.slots
        return [
            input_.name
            for input_ in self._program.inputs
            if any(scope[slots[input_.value]] is not PENDING for scope in lines)
        ]

    def _place(self, name: str | None, item: int | None, line_number: int) -> Span:
        """The value of an input, or the one item of it that is at fault; or else the design."""
        if name not in self._binding.lines or name is None:
            return self._binding.draft.title
        value, (_, input_, given) = self._binding.lines[name].value, self._binding.settings[name]
        if not (input_ and input_.form.sort in ("list", "lines") and input_.form.choice and given):
            return value
        items = read_items(input_, value)
        if input_.form.sort == "lines":
            return items[line_number].span
        choice, nouns = input_.form.choice, (input_.name, *input_.synonyms)
        return next((e.span for e in items if find_row(choice, e.text, nouns) == item), value)

    def _faulty_output(self) -> Diagnostic | None:
        for scope in self._lines:
            for output in self._program.outputs:
                try:
                    value = self._program.evaluate(output, scope)
                except FAULTS as error:
                    return self._describe(error)
                if isinstance(value, float) and not isfinite(value):
                    return self._breakdown(self._program.functions[output], OverflowError())
        return None

    def _describe(self, error: Exception) -> Diagnostic:
        frames = [frame.f_code.co_name for frame, _ in walk_tb(error.__traceback__)]
        return self._breakdown([name for name in frames if name in self._program.labels][-1], error)

    def _breakdown(self, function: str, error: Exception) -> Diagnostic:
        label, origin = self._program.labels[function]
        how = next(words for fault, words in FAULT_WORDS.items() if isinstance(error, fault))
        title = self._binding.draft.title
        return Diagnostic("formula-fault", f"the rule `{label}` {how}", title, rule=origin)
