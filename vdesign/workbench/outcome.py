"""What a design comes to: its sheet, its figures, and what is wrong with the file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic
from vdesign.design.clauses import is_search
from vdesign.design.results import Design
from vdesign.render.html import render_fragment
from vdesign.render.json import diagnostic_data
from vdesign.sheet.family import line_count
from vdesign.sheet.sheet import ESTIMATE_NOTE, sheet_of
from vdesign.syntax.definitions import SHIPPED
from vdesign.workbench.document import Document
from vdesign.workbench.protocol import Json

# A browser is slow to lay out more rows, and nobody reads them there.
_MOST_MEMBERS = 200


def outcome(document: Document) -> Json:
    designs, ranking = _designs(document)
    shown = designs[:_MOST_MEMBERS]
    sheet = shown and {
        "html": render_fragment(shown),
        "members": list(map(_member, shown)),
        "not_shown": len(designs) - len(shown),
    }
    problems = list(map(_problem, document.catalog.diagnostics))
    return {"problems": problems, "sheet": sheet or None, "ranking": ranking}


def _designs(document: Document) -> tuple[Sequence[Design], Json | None]:
    """What the design in view stands for and, if it is a search, how its best are ranked."""
    draft, catalog = document.draft, document.catalog
    if not (draft and document.kinds):
        return [], None
    if not (document.rulebook and is_search(draft)):
        return catalog.designs(draft), None
    from vdesign.api.searching import ranking_of
    from vdesign.render.rankings import rankings_html

    if not (ranking := ranking_of(catalog, draft)):
        return [], None
    ranked = [entry.design for entry in ranking.entries]
    members = [{"name": each.name, "picks": each.picks} for each in ranked]
    best = evolve(ranked[0], name=draft.name, membership=None)
    return [best], {"html": rankings_html([ranking]), "members": members} if ranked[1:] else None


def _problem(problem: Diagnostic) -> Json:
    span = problem.span
    can_be_opened = span and not span.source.path.startswith(SHIPPED)
    return diagnostic_data(problem) | {
        "path": problem.file if can_be_opened else None,
        "length": len(span.text) if span else 0,
    }


def _member(design: Design) -> Json:
    return {"name": design.name, "picks": design.picks, "lines": list(_lines(design))}


def _lines(design: Design) -> Iterator[Json]:
    """Each line's figures, as a column of a comparison."""
    sheet = sheet_of(design)
    for line in range(line_count(sheet)):
        name = sheet.rounds[line] if sheet.rounds else None
        figures = [
            (
                each.stat,
                f"{each.label} ({each.unit})" if each.unit else each.label,
                each.cells[line],
            )
            for each in sheet.columns
        ]
        figures += sheet.details.get("", []) + (sheet.details.get(name, []) if name else [])
        yield {
            "name": sheet.name,
            "round": name,
            "rulebook": sheet.rulebook,
            "figures": figures,
            "note": ESTIMATE_NOTE if sheet.has_estimates else None,
        }
