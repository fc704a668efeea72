"""What a design, even a half-written one, leaves open: for editors and forms to offer."""

from __future__ import annotations

from collections.abc import Iterable, Set
from contextlib import suppress

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.names import key
from vdesign.base.source import Source
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.binding import Binder, Binding, Kind
from vdesign.design.entries import rule_kind
from vdesign.design.settings import Setting
from vdesign.runtime.program import Input
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.parsers import quote


def legible(catalog: Catalog, draft: Draft, fallback: Rulebook | None = None) -> Binding | None:
    """As much as can be read of a design. `fallback` serves while its file's rules are broken."""
    with suppress(DiagnosticError):
        binding = catalog.bind(draft)
        if binding.entries:
            binding.kind.build(binding)  # This gives the entries what their rules read.
        return binding
    with suppress(DiagnosticError):
        if kind := kind_of(catalog, draft, fallback):
            binding = Binder(kind).bind(draft)
            # Only the catalog can turn a design's name into its figures.
            return with_unknown(
                binding, {each.name for each in kind.references} & {*binding.settings}
            )
    return None


def kind_of(catalog: Catalog, draft: Draft, fallback: Rulebook | None = None) -> Kind | None:
    with suppress(DiagnosticError):
        return catalog.kind(draft)
    with suppress(DiagnosticError):
        if fallback and (name := fallback.kind(draft.kind)):
            return rule_kind(fallback, fallback.program(name))
    return None


def objections(binding: Binding, input_: Input, as_written: bool = False) -> dict[str, str | None]:
    """For each value of an input that has a choice, why this design cannot have it, or None.

    Mistakes that the design has whatever this input is do not count, and nor do those that rest
    on an open input. A further input that a value calls for counts only if `as_written`.
    """
    assert input_.form.choice
    anyway = set(binding.kind.problems(_without(binding, input_)))

    def counts(problem: Diagnostic) -> bool:
        excused = problem in anyway or (problem.code == "missing-input" and not as_written)
        return problem.severity == "error" and not excused

    found = {}
    for name in input_.form.choice.available:
        problems = filter(counts, binding.kind.problems(_with(binding, input_, name)))
        found[name] = next((problem.message for problem in problems), None)
    return found


def inputs_of_use(kind: Kind) -> list[Input]:
    """Not those that the rules ignore, or whose patch is off."""
    off = kind.off_inputs
    return [each for each in kind.inputs if not each.ignored and key(each.name) not in off]


def nameable(module: Module, kinds: Iterable[str]) -> list[Draft]:
    """The designs of some kinds that a file can refer to."""
    wanted = set(map(key, kinds))
    drafts = (draft for each in module.visible for draft in each.file.drafts)
    return [draft for draft in drafts if key(draft.kind) in wanted]


def with_unknown(binding: Binding, names: Set[str]) -> Binding:
    """A copy with some inputs marked as spoiled, so that no check reads them."""
    return evolve(
        binding,
        settings={name: each for name, each in binding.settings.items() if name not in names},
        lines={name: each for name, each in binding.lines.items() if name not in names},
        spoiled=binding.spoiled | names,
    )


def _without(binding: Binding, input_: Input) -> Binding:
    return with_unknown(binding, {input_.name, *binding.axes})


def _with(binding: Binding, input_: Input, value: str) -> Binding:
    """As if the design had a line with this value. An option joins those that it already has."""
    text = f"{input_.name}: {quote(value)}"
    line, trial = Line(Source("", text), 0, text), _without(binding, input_)
    chosen, earlier = binding.kind.read(input_, line.value), binding.settings.get(input_.name)
    if input_.form.sort == "list" and earlier and isinstance(earlier.value, int):
        assert isinstance(chosen, int)
        chosen |= earlier.value
    trial.settings[input_.name] = Setting(input_.name, input_, chosen)
    trial.lines[input_.name] = line
    trial.spoiled.remove(input_.name)
    trial.draft = evolve(binding.draft, fields=[*binding.draft.fields, line])
    return trial
