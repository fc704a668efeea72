"""What the workbench shows of the design in view: its sheet, its ranking and its problems."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import evolve

from vdesign.base import cache
from vdesign.base.diagnostics import Diagnostic
from vdesign.base.names import excerpt
from vdesign.base.source import SHIPPED, Source
from vdesign.base.tables import ESTIMATE, MARKS
from vdesign.design.clauses import is_search
from vdesign.design.results import Design
from vdesign.editing.document import OpenFile
from vdesign.editing.form import input_texts
from vdesign.editing.live import LiveCatalog
from vdesign.render.html import render_fragment
from vdesign.render.json import diagnostic_data
from vdesign.sheet.sheet import Sheet, sheet_of
from vdesign.syntax.designs import Draft

Json = dict[str, Any]
Rows = list[tuple[str, str, str]]  # of a comparison: a key, a label and a text

MOST_MEMBERS = 200  # A browser is slow to lay out more rows, and nobody reads them there.


def preview(file: OpenFile) -> Json:
    catalog, draft = file.catalog, file.design.draft if file.design else None
    designs, ranking = _built(file, draft) if draft and catalog.kinds(file.module) else ([], None)
    is_secret = not file.gm and any(each.gm_only for each in designs)
    return {
        "sheet": _sheet(catalog, designs) if designs and not is_secret else None,
        "ranking": None if is_secret else ranking,
        "is_secret": is_secret,
        "searched": draft and _search_key(catalog, draft),
        "problems": [_problem(each, file.source) for each in catalog.diagnostics],
    }


def _built(file: OpenFile, draft: Draft) -> tuple[Sequence[Design], Json | None]:
    """The designs that a draft stands for and, if it is a search, the ranking of its best."""
    catalog = file.catalog
    if not (file.rulebook and is_search(draft)) or catalog.fingerprint(draft) in catalog.found:
        return catalog.designs(draft), None
    from vdesign.api.ranking import ranking_of
    from vdesign.render.rankings import rankings_html

    if not (ranking := ranking_of(catalog, draft)):
        return [], None
    ranked = [entry.design for entry in ranking.entries]
    best = evolve(ranked[0], name=draft.name, membership=None)
    if not ranked[1:]:
        return [best], None
    return [best], {
        "html": rankings_html([ranking]),
        "members": [{"picks": each.picks} for each in ranked],
        "goals": [each.subject.name for each in ranking.objectives],
    }


def _sheet(catalog: LiveCatalog, designs: Sequence[Design]) -> Json:
    shown, picks = designs[:MOST_MEMBERS], catalog.narrowed.get(designs[0].draft)
    return {
        "html": render_fragment(shown),
        "members": [
            {"name": each.name, "picks": picks or each.picks, "lines": len(each.rounds) or 1}
            for each in shown
        ],
        "not_shown": len(designs) - len(shown),
        "figures": None if shown[1:] else _comparable(shown[0]),
    }


def _search_key(catalog: LiveCatalog, draft: Draft) -> str:
    """The page keeps a long search's outcome under this. A family's depends on all its text."""
    text = "" if is_search(draft) else draft.source.text[draft.start : draft.end]
    return catalog.fingerprint(draft) + (text and cache.digest(text))


def _problem(problem: Diagnostic, source: Source) -> Json:
    span = problem.span
    can_be_opened = span and not span.source.path.startswith(SHIPPED)
    return diagnostic_data(problem) | {
        "path": problem.file if can_be_opened else None,
        "length": len(span.text) if span else 0,
        "fixes": [
            {"label": _fix_label(at.text, new), "start": at.start, "end": at.end, "value": new}
            for at, new in problem.fixes
            if at.source is source
        ],
    }


def _fix_label(old: str, new: str) -> str:
    if not new.strip():
        return f"Remove `{excerpt(old.strip())}`"
    return f"{'Use' if old.strip() else 'Add'} `{excerpt(new.strip())}`"


def _comparable(design: Design) -> Json:
    """All that a side-by-side comparison shows of a design, as groups of rows."""
    sheet, inputs = sheet_of(design), [(label, label, text) for label, text in input_texts(design)]
    groups = [("inputs", "Changed inputs", inputs), *(("round", *each) for each in _lines(sheet))]
    for table in sheet.tables:
        names, *others = table.columns
        cells = (
            (f"{name}: {column.heading}", column.texts[place])
            for place, name in enumerate(names.texts)
            for column in others
        )
        groups.append((f"table {table.title}", table.title, [(k, k, text) for k, text in cells]))
    for name, part in design.references.items():
        title = name.replace("_", " ").capitalize()
        inputs += ((f"{name}.{k}", f"{title}: {k}", text) for k, text in input_texts(part))
        groups.append((f"part {name}", title, next(_lines(sheet_of(part)))[1]))
    return {
        "name": design.name,
        "rulebook": design.rules_title,
        "is_secret": design.gm_only,
        "groups": [{"sort": sort, "title": title, "rows": rows} for sort, title, rows in groups],
        "note": MARKS[ESTIMATE] if design.estimates else None,
    }


def _lines(sheet: Sheet) -> Iterator[tuple[str, Rows]]:
    """The title and the figures of each line of a sheet."""
    for line in range(sheet.height):
        rows = [(c.stat, c.heading, c.texts[line]) for c in sheet.columns]
        cells = ((c, c.cells[line]) for c in sheet.details)
        rows += ((c.stat, c.label, str(cell)) for c, cell in cells if cell.value is not None)
        yield ", ".join(str(lead.cells[line]) for lead in sheet.leads), rows
