"""The canonical text of a file. It has the same comments and gives the same results."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, pairwise, zip_longest

from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.tables import width
from vdesign.catalog.catalog import Catalog
from vdesign.catalog.modules import Module
from vdesign.design.mistakes import stray
from vdesign.editing.layout import RULER, OutputLine, lay_out
from vdesign.editing.spelling import respellings
from vdesign.syntax.reader import read_declarations

_INDENT = "  "


def formatted(catalog: Catalog, module: Module) -> str:
    """Refuses a file with syntax errors. What the rules do not know stays as it is spelled."""
    if problems := _syntax_errors(module):
        raise DiagnosticError(*problems)
    rows = lay_out(module.file.source, respellings(catalog, module))
    return "".join(f"{line}\n" for line in _aligned(rows))


def _syntax_errors(module: Module) -> list[Diagnostic]:
    problems = list(module.file.diagnostics)
    for draft in module.file.drafts:
        if draft.end is None:
            problems += module.heading_problems(draft)
        else:
            lines = (line for each in (draft, *draft.entries) for line in each.strays)
            problems += (stray(line)[0] for line in lines)
    try:
        read_declarations(module.file)
    except DiagnosticError as error:
        problems += error.diagnostics
    return problems


def _aligned(rows: list[OutputLine]) -> Iterator[str]:
    """Line up the columns of pipe tables, and the comments at the ends of neighbouring lines."""
    code = (text for section in _sections(rows) for text in _code(section))
    lines = zip(code, (row.comment for row in rows), strict=True)
    for has_both, run in groupby(lines, lambda line: bool(line[0].strip() and line[1])):
        pairs = list(run)
        column = max(width(text) for text, _ in pairs) + 2 if has_both else 0
        yield from ((_padded(text, column) + comment).rstrip() for text, comment in pairs)


def _sections(rows: list[OutputLine]) -> Iterator[list[OutputLine]]:
    """Cut before each table's header, so that a section has one table at most."""
    filled = [index for index, row in enumerate(rows) if row.cells != [""]]
    headers = [above for above, below in pairwise(filled) if rows[below].cells == [RULER]]
    return (rows[start:end] for start, end in pairwise([0, *headers, len(rows)]))


def _code(section: list[OutputLine]) -> Iterator[str]:
    # What follows a row's last bar is no column: it is empty, unless the row is left open.
    table = ([width(cell.strip()) for cell in row.cells[1:-1]] for row in section)
    sizes = [max(1, *column) for column in zip_longest(*filter(None, table), fillvalue=0)]
    for row in section:
        text, *cells = row.cells
        if text == RULER and sizes:
            text = "|" + "".join(f"-{'-' * size}-|" for size in sizes)
        elif cells:
            closed = zip(cells[:-1], sizes, strict=False)
            text = "".join(f"| {_padded(cell.strip(), size)} " for cell, size in closed)
            text += f"|{cells[-1]}"
        yield _INDENT * row.depth + text


def _padded(text: str, size: int) -> str:
    return text + " " * (size - width(text))
