"""A handout as lists, dictionaries and printed text, for Typst and for users' templates.

docs/templates.md describes the shape, and users' templates depend on it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import Factory, define

from vdesign.base.tables import ESTIMATE, MARKS, Column, Table
from vdesign.design.results import Design
from vdesign.design.settings import Picture
from vdesign.render.cards import Face, Panel
from vdesign.render.formats import Options
from vdesign.render.handout import Page, Section, handout_of
from vdesign.render.metrics import extent
from vdesign.render.terminal import one_line
from vdesign.sheet.sheet import SECRET, DetailGroup, Sheet, footnotes

Data = dict[str, Any]

_USUAL_SIZE = 7.5  # of a card's type, in points
_CROWDED = 0.85


@define
class Flattener:
    embeds: bool = True  # whether a picture is a data URI, or else the name of a file
    letters: bool = False  # as in `Sheet.worded`. A user's template may not print `by_line`.
    pictures: dict[Picture, str] = Factory(dict)

    def handout(self, designs: Sequence[Design], options: Options) -> Data:
        working, pages, faces, sections = handout_of(designs, options)
        return {
            "title": one_line(options.title),
            "layout": options.layout,
            "paper": options.paper,
            "estimate_note": MARKS[ESTIMATE],
            "secrets_heading": SECRET,
            "sheets": [self._plain(_entry(page, self.letters)) for page in pages],
            "cards": [self._plain(_card(face)) for face in faces],
            "sections": [self._plain(_section(section)) for section in sections],
            "working": [{"title": title, "stats": stats} for title, stats in working],
        }

    def _plain(self, value: Any) -> Any:
        """A named tuple becomes a dictionary, a lone column a figure, and all text one line."""
        match value:
            case str():
                return one_line(value)
            case dict():
                return {name: self._plain(each) for name, each in value.items()}
            case Column(stat=stat, label=label, cells=cells):
                return {"stat": stat, "label": one_line(label), "text": one_line(str(cells[0]))}
            case Table():
                return self._plain(_table(value))
            case Picture():
                name = value.uri if self.embeds else f"picture-{len(self.pictures)}"
                return self.pictures.setdefault(value, name)
            case tuple() if hasattr(value, "_asdict"):
                return self._plain(value._asdict())
            case list() | tuple():
                return list(map(self._plain, value))
        return value


def _identity(sheet: Sheet, marks: Sequence[str]) -> Data:
    return {
        "name": sheet.name,
        "kind": sheet.design.kind,
        "rulebook": sheet.design.rules_title,
        "badge": sheet.badge,
        "has_estimates": MARKS[ESTIMATE] in marks,
    }


def _entry(page: Page, letters: bool) -> Data:
    aids = page._asdict()
    sheet: Sheet = aids.pop("sheet")
    return {
        **_identity(sheet, footnotes(sheet)),
        "description": sheet.design.description,
        "paragraphs": sheet.paragraphs,
        "summary": str(sheet.summary),
        "tags": sheet.design.tags,
        "table": sheet.table,
        "details": sheet.detail_groups,
        "by_line": sheet.by_line(letters),
        "tables": sheet.tables,
        "notes": sheet.sentences(letters),
        "parts": [_entry(Page(part), letters) for part in sheet.parts],
        "picture": sheet.design.picture,
        "secrets": sheet.secrets,
        **aids,
    }


def _card(face: Face) -> Data:
    size = max((each.size for each in face.panels if not each.picture), default=_USUAL_SIZE)
    return _identity(face.sheet, face.footnotes) | {
        "foot": face.foot,
        "number": face.number,
        "blocks": list(map(_block, face.panels)),
        "scale": round(size / _USUAL_SIZE, 2),
        "crowded": face.fullness > _CROWDED,
    }


def _block(panel: Panel) -> Data:
    return {
        "role": panel.role,
        "size": panel.size,
        "text": panel.text,
        "table": _panel_table(panel),
        "beside": panel.beside and _panel_table(panel.beside),
        "details": DetailGroup(panel.text, 0, panel.details) if panel.details else None,
        "shots": panel.shots,
        "picture": panel.picture,
    }


def _panel_table(panel: Panel) -> Data | None:
    if not panel.table:
        return None
    table = _table(panel.table)
    for column, size, width in zip(table["columns"], panel.sizes, panel.widths, strict=True):
        column |= {"size": size, "width": round(width / panel.size, 2)}
    return table | {"style": panel.style, "damage": panel.damage}


def _section(section: Section) -> Data:
    table, listings = _table(section.table), []
    for sheet, rows, notes, numbers, _ in section.listings:
        own = {"table": table | {"rows": table["rows"][rows]}, "notes": notes}
        listings.append({"entry": _entry(Page(sheet), letters=False) | own, "notes": numbers})
    return {
        "title": section.title,
        "rulebook": section.rulebook,
        "columns": table["columns"],
        "listings": listings,
        "notes": section.notes,
        "has_estimates": MARKS[ESTIMATE] in section.footnotes,
        "footnotes": section.footnotes,
    }


def _table(table: Table) -> Data:
    columns = [
        {"stat": each.stat, "label": each.label, "unit": each.unit, "lead": each.lead}
        | extent(each)._asdict()
        for each in table.columns
    ]
    return {"title": table.title, "columns": columns, "rows": table.rows}
