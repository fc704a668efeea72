"""A handout as lists, dictionaries and printed text, for Typst and for users' templates.

docs/templates.md describes the shape, and users' templates depend on it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from attrs import Factory, define, evolve

from vdesign.base.tables import ESTIMATE, MARKS, Cell, Column, Table
from vdesign.design.settings import Picture
from vdesign.render.cards import Face, Panel
from vdesign.render.handout import Handout, Page
from vdesign.render.metrics import extent
from vdesign.render.sections import Listing, Section
from vdesign.render.terminal import one_line
from vdesign.sheet.aids import Boxes, RangeChart
from vdesign.sheet.sheet import SECRET, Sheet

Data = dict[str, Any]

_USUAL_SIZE = 7.5  # of a card's type, in points
_CROWDED = 0.85


@define
class Flattener:
    embeds: bool = True  # whether a picture is a data URI, or else the name of a file
    letters: bool = False  # as in `Sheet`. A user's template may not print `by_line`.
    pictures: dict[Picture, str] = Factory(dict)

    def handout(self, handout: Handout) -> Data:
        options = handout.options
        return {
            "title": one_line(options.title),
            "layout": options.layout,
            "paper": options.paper,
            "estimate_note": MARKS[ESTIMATE],
            "secrets_heading": SECRET,
            "sheets": list(map(self._page, handout.pages)),
            "cards": list(map(self._card, handout.faces)),
            "sections": list(map(self._section, handout.sections)),
            "working": [{"title": each.title, "stats": each.stats} for each in handout.working],
        }

    def _entry(self, sheet: Sheet) -> Data:
        design, sheet = sheet.design, evolve(sheet, letters=self.letters and sheet.letters)
        return _identity(sheet) | {
            "description": one_line(design.description),
            "paragraphs": _texts(sheet.paragraphs),
            "summary": one_line(str(sheet.summary)),
            "tags": _texts(design.tags),
            "table": _table(sheet.table),
            "details": _details(sheet),
            "by_line": _table(sheet.by_line),
            "tables": list(map(_table, sheet.tables)),
            "notes": _texts(sheet.sentences),
            "has_estimates": ESTIMATE in sheet.marks,
            "parts": list(map(self._entry, sheet.parts)),
            "picture": self._picture(design.picture),
            "secrets": _texts(sheet.secrets),
            "inputs": [],
            "ranges": None,
            "damage": None,
            "shots": None,
            "loads": [],
            "footnotes": [],
        }

    def _page(self, page: Page) -> Data:
        return self._entry(page.sheet) | {
            "inputs": _figures(page.inputs),
            "ranges": page.ranges and _chart(page.ranges),
            "damage": _table(page.damage),
            "shots": _boxes(page.shots),
            "loads": list(map(_boxes, page.loads)),
            "footnotes": page.footnotes,
        }

    def _card(self, face: Face) -> Data:
        size = max((each.size for each in face.panels if not each.picture), default=_USUAL_SIZE)
        return _identity(face.sheet) | {
            "has_estimates": MARKS[ESTIMATE] in face.footnotes,
            "foot": face.foot,
            "number": face.number,
            "blocks": list(map(self._block, face.panels)),
            "scale": round(size / _USUAL_SIZE, 2),
            "crowded": face.fullness > _CROWDED,
        }

    def _block(self, panel: Panel) -> Data:
        details = {"rounds": one_line(panel.text), "line": 0, "figures": _figures(panel.details)}
        return {
            "role": panel.role,
            "size": panel.size,
            "text": one_line(panel.text),
            "table": _panel_table(panel),
            "beside": panel.beside and _panel_table(panel.beside),
            "details": details if panel.details else None,
            "shots": _boxes(panel.shots),
            "picture": self._picture(panel.picture),
        }

    def _section(self, section: Section) -> Data:
        table = _table(section.table)
        assert table
        return {
            "title": one_line(section.title),
            "rulebook": one_line(section.rulebook),
            "columns": table["columns"],
            "listings": [self._listing(each, table) for each in section.listings],
            "notes": _texts(section.notes),
            "has_estimates": MARKS[ESTIMATE] in section.footnotes,
            "footnotes": section.footnotes,
        }

    def _listing(self, listing: Listing, table: Data) -> Data:
        own = {
            "table": table | {"rows": table["rows"][listing.rows]},
            "notes": _texts(listing.notes),
        }
        return {"entry": self._entry(listing.sheet) | own, "notes": listing.numbers}

    def _picture(self, picture: Picture | None) -> str | None:
        if not picture:
            return None
        return self.pictures.setdefault(
            picture, picture.uri if self.embeds else f"picture-{len(self.pictures)}"
        )


def _identity(sheet: Sheet) -> Data:
    return {
        "name": one_line(sheet.name),
        "kind": sheet.design.kind,
        "rulebook": one_line(sheet.design.rules_title),
        "badge": sheet.badge,
    }


def _texts(items: Iterable[object]) -> list[str]:
    return [one_line(str(each)) for each in items]


def _table(table: Table | None) -> Data | None:
    if table is None:
        return None
    columns = [
        {"stat": each.stat, "label": one_line(each.label), "unit": each.unit, "lead": each.lead}
        | extent(each)._asdict()
        for each in table.columns
    ]
    return {
        "title": one_line(table.title),
        "columns": columns,
        "rows": list(map(_texts, table.rows)),
    }


def _panel_table(panel: Panel) -> Data | None:
    if table := _table(panel.table):
        for column, size, width in zip(table["columns"], panel.sizes, panel.widths, strict=True):
            column |= {"size": size, "width": round(width / panel.size, 2)}
        table |= {"style": panel.style, "damage": panel.damage}
    return table


def _figures(columns: Iterable[Column]) -> list[Data]:
    return [_figure(column, column.cells[0]) for column in columns]


def _figure(column: Column, cell: Cell) -> Data:
    return {"stat": column.stat, "label": one_line(column.label), "text": one_line(str(cell))}


def _details(sheet: Sheet) -> list[Data]:
    return [
        {
            "rounds": one_line(group.lines),
            "line": group.first,
            "figures": _figures(group.columns),
        }
        for group in sheet.detail_groups
    ]


def _chart(chart: RangeChart) -> Data:
    ticks: Sequence[Data] = [tick._asdict() for tick in chart.ticks]
    bars = [bar._asdict() | {"name": one_line(bar.name)} for bar in chart.bars]
    return {"unit": chart.unit, "fades": chart.fades, "ticks": ticks, "bars": bars}


def _boxes(boxes: Boxes | None) -> Data | None:
    return {"label": boxes.label, "groups": list(boxes.groups)} if boxes else None
