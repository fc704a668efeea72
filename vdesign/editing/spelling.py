"""Spell kinds, inputs, values and patches as the rulebook in force does."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.settings import read_common
from vdesign.editing.notation import design_line
from vdesign.editing.values import spelled_clause, spelled_common, spelled_input
from vdesign.runtime.program import Program
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.files import File


def respellings(catalog: Catalog, module: Module) -> dict[int, str]:
    """By its offset, the text for each token that the rulebook has a spelling for."""
    file = module.file
    needs_rules = file.drafts or file.switches or file.rulebook
    rulebook = catalog.rulebook(module) if needs_rules else None
    if not rulebook:
        return {}
    found = dict(_header(file, rulebook))
    known: dict[tuple[str, str], str] = {}  # Catalogs repeat the same lines over and over.

    def respell(draft: Draft, program: Program) -> None:
        found[draft.start] = "-".join(program.kind.split())
        for line in (*draft.fields, *draft.clauses):
            if (program.path, line.text) not in known:
                known[program.path, line.text] = _line(program, line)
            found[line.start] = known[program.path, line.text]
        for entry, kind in product(draft.entries, program.entries):
            if key(entry.kind) == key(kind.kind):
                respell(entry, kind)

    for draft in file.drafts:
        if kind := rulebook.kind(draft.kind):
            with suppress(DiagnosticError):
                respell(draft, rulebook.program(kind))
    return found


def _header(file: File, rulebook: Rulebook) -> Iterator[tuple[int, str]]:
    patches = (*rulebook.patches, *(patch for layer in rulebook.unswitched for patch in layer))
    named = {key(patch): patch for patch in patches}
    spans = [(switch.span, named.get(key(switch.patch))) for switch in file.switches]
    for span, name in [(file.rulebook, rulebook.name), *spans]:
        if span and name and key(name) == key(span.text):
            # The first word stands for them all.
            yield from ((offset, "") for offset in range(span.start + 1, span.end))
            yield span.start, name


def _line(program: Program, line: Line) -> str:
    """After an inch mark, a comment with a quote in it can pass for part of the value."""
    text = _respelled(program, line)
    return text if text.count("#") == line.text.count("#") else design_line(line)


def _respelled(program: Program, line: Line) -> str:
    if line.is_clause:
        return design_line(line, value=spelled_clause(program, line))
    if input_ := program.input_named.get(key(line.name.text)):
        if input_.form.sort == "text" and program.path != program.kind:
            return design_line(line, input_.name)  # An entry is one line, with no room for quotes.
        return design_line(line, input_.name, spelled_input(input_, line.value))
    with suppress(DiagnosticError):
        if setting := read_common(line):
            return design_line(line, setting.name, spelled_common(setting, line.value))
    return design_line(line)
