"""What a design, even a half-written one, leaves open: for editors and forms to offer."""

from __future__ import annotations

from collections.abc import Iterable, Set
from contextlib import suppress

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.names import key
from vdesign.base.source import Source
from vdesign.catalog.modules import Module
from vdesign.design.binding import Binding, Setting
from vdesign.design.diagnosis import diagnose
from vdesign.design.evaluation import scopes
from vdesign.design.reading import read_input
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Input, Program
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.parsers import quote


def objections(binding: Binding, input_: Input, as_written: bool = False) -> dict[str, str | None]:
    """For each value of an input that has a choice, why this design cannot have it, or None.

    Mistakes that the design has whatever this input is do not count, and nor do those that rest
    on an open input. A further input that a value calls for counts only if `as_written`.
    """
    assert input_.form.choice
    anyway = set(diagnose(_without(binding, input_)))

    def counts(problem: Diagnostic) -> bool:
        excused = problem in anyway or (problem.code == "missing-input" and not as_written)
        return problem.severity == "error" and not excused

    found = {}
    for name in input_.form.choice.available:
        problems = filter(counts, diagnose(_with(binding, input_, name)))
        found[name] = next((problem.message for problem in problems), None)
    return found


def applies(binding: Binding, input_: Input) -> bool:
    """False if the design's other choices make an input irrelevant."""
    if binding.axes:
        return True  # Some member may need it.
    program = binding.program
    with suppress(*FAULTS):  # It may depend on an input that is still missing.
        lines = scopes(program, binding.settings)
        return not input_.applies or any(program.evaluate(input_.applies, each) for each in lines)
    return True


def inputs_of_use(program: Program) -> list[Input]:
    """Not those that the rules ignore, or whose patch is off."""
    off = program.off_inputs
    return [each for each in program.inputs if not each.ignored and key(each.name) not in off]


def nameable(module: Module, kinds: Iterable[str]) -> list[Draft]:
    """The designs of some kinds that a file can refer to."""
    wanted = set(map(key, kinds))
    drafts = (draft for each in module.visible for draft in each.file.drafts)
    return [draft for draft in drafts if key(draft.kind) in wanted]


def unknowing(binding: Binding, names: Set[str]) -> Binding:
    """A copy in which nothing can be said of some inputs."""
    return evolve(
        binding,
        settings={name: each for name, each in binding.settings.items() if name not in names},
        lines={name: each for name, each in binding.lines.items() if name not in names},
        spoiled=binding.spoiled | names,
    )


def _without(binding: Binding, input_: Input) -> Binding:
    return unknowing(binding, {input_.name, *binding.axes})


def _with(binding: Binding, input_: Input, value: str) -> Binding:
    """As if the design had a line with this value. An option joins those that it already has."""
    text = f"{input_.name}: {quote(value)}"
    line, trial = Line(Source("", text), 0, text), _without(binding, input_)
    chosen, earlier = read_input(input_, line.value), binding.settings.get(input_.name)
    if input_.form.sort == "list" and earlier and isinstance(earlier.value, int):
        assert isinstance(chosen, int)
        chosen |= earlier.value
    trial.settings[input_.name] = Setting(input_.name, input_, chosen)
    trial.lines[input_.name] = line
    trial.spoiled.remove(input_.name)
    trial.draft = evolve(binding.draft, fields=[*binding.draft.fields, line])
    return trial
