"""The canonical text of a file. It has the same comments and gives the same results."""

from __future__ import annotations

from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module
from vdesign.design.mistakes import stray
from vdesign.editing.alignment import aligned
from vdesign.editing.layout import lay_out
from vdesign.editing.spelling import respellings
from vdesign.syntax.read_definitions import read_definitions


def formatted(catalog: Catalog, module: Module) -> str:
    """Refuses a file with syntax errors. What the rules do not know stays as it is spelled."""
    if problems := _syntax_errors(module):
        raise DiagnosticError(*problems)
    rows = lay_out(module.file.source, respellings(catalog, module))
    return "".join(f"{line}\n" for line in aligned(rows))


def _syntax_errors(module: Module) -> list[Diagnostic]:
    problems = list(module.file.diagnostics)
    for draft in module.file.drafts:
        if draft.end is None:
            problems += module.heading_problems(draft)
        else:
            lines = (line for each in (draft, *draft.entries) for line in each.strays)
            problems += (stray(line)[0] for line in lines)
    try:
        read_definitions(module.file)
    except DiagnosticError as error:
        problems += error.diagnostics
    return problems
