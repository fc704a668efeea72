"""Lay out a whole document once, for HTML, PDF and users' templates.

The layout `sheet` has a page for each design, `cards` is in cards.py, and `catalog` has one dense
table for each kind, with numbered notes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import NamedTuple

from attrs import evolve

from vdesign.base.tables import Cell, Column, Table, stacked
from vdesign.design.results import Design
from vdesign.render.cards import Face, faces_of
from vdesign.render.formats import Options
from vdesign.render.text import appendix
from vdesign.runtime.values import Damage, Rate
from vdesign.sheet import aids
from vdesign.sheet.family import inputs_of, sheets_of
from vdesign.sheet.sheet import Sheet, footnotes, with_parts


class Page(NamedTuple):
    """A sheet with the aids and inputs that its designer wants."""

    sheet: Sheet
    inputs: Sequence[Column] = ()
    ranges: aids.RangeChart | None = None
    damage: Table | None = None
    shots: aids.Boxes | None = None
    loads: Sequence[aids.Boxes] = ()
    footnotes: Sequence[str] = ()


class Listing(NamedTuple):
    sheet: Sheet  # with only the details that have no column in the section
    rows: slice  # of the section's table
    notes: list[str]  # the notes that it alone has
    numbers: list[int]  # of the notes that it shares with others, counted from 1
    levels: list[str]  # its TL, or a family's TLs


class Section(NamedTuple):
    title: str
    rulebook: str
    table: Table
    listings: list[Listing]
    notes: list[str]
    footnotes: list[str]


class Handout(NamedTuple):
    """Of `pages`, `faces` and `sections`, only the layout's own is filled."""

    working: Sequence[tuple[str, list[str]]]
    pages: Iterable[Page] = ()  # made one by one, as they are printed
    faces: Sequence[Face] = ()
    sections: Sequence[Section] = ()


def handout_of(designs: Sequence[Design], options: Options) -> Handout:
    working = appendix(designs, options)
    if options.layout == "catalog":
        return Handout(working, sections=_sections(sheets_of(with_parts(designs), options.metric)))
    sheets = sheets_of(designs, options.metric)
    if options.layout == "cards":
        return Handout(working, faces=[face for sheet in sheets for face in faces_of(sheet)])
    return Handout(working, pages=map(page_of, sheets))


def page_of(sheet: Sheet) -> Page:
    return Page(
        sheet,
        inputs_of(sheet),
        aids.range_chart(sheet.attacker),
        aids.damage_reference(sheet.attacker),
        aids.shot_boxes(sheet),
        aids.load_boxes(sheet),
        footnotes(sheet, *sheet.parts),
    )


def _sections(sheets: Iterable[Sheet]) -> list[Section]:
    """One for each kind under each rulebook, and one for each family."""
    kinds: dict[str, dict[tuple[str, Design | None], list[Sheet]]] = {}
    for sheet in sheets:
        design, family = sheet.design, sheet.design if sheet.members else None
        kinds.setdefault(design.kind, {}).setdefault((design.rules_title, family), []).append(sheet)
    sections = []
    for kind, groups in kinds.items():
        title = f"{kind[:1].upper()}{kind[1:]}{'es' if kind.endswith(('o', 's', 'x')) else 's'}"
        has_several = sum(family is None for _, family in groups) > 1
        for (rulebook, family), own in groups.items():
            subtitle = f": {own[0].name}" if family else f" ({rulebook})" if has_several else ""
            sections.append(_section(title + subtitle, rulebook, own))
    return sections


def _section(title: str, rulebook: str, wholes: Sequence[Sheet]) -> Section:
    sheets = list(map(_for_catalog, wholes))
    heights = [sheet.height for sheet in sheets]
    columns = stacked([sheet.columns for sheet in sheets], heights)
    leads = stacked([sheet.leads for sheet in sheets], heights)
    table = Table([*leads, *(column for column in columns if not column.is_empty)])
    notes = [sheet.sentences(letters=False) for sheet in sheets]
    counts = Counter(note for own in notes for note in own)
    numbers: dict[str, int] = {}
    listings, start = [], 0
    for whole, sheet, own in zip(wholes, sheets, notes, strict=True):
        shared = [numbers.setdefault(note, len(numbers) + 1) for note in own if counts[note] > 1]
        rows = slice(start, start := start + sheet.height)
        own = [note for note in own if counts[note] == 1]
        listings.append(Listing(sheet, rows, own, sorted(shared), _levels(whole)))
    return Section(title, rulebook, table, listings, list(numbers), footnotes(*sheets))


def _for_catalog(sheet: Sheet) -> Sheet:
    """The stat line with the stats `for catalog`, the shared details, and all that is for play."""
    wanted, play = sheet.purposes.get("catalog", ()), sheet.for_play()
    columns = sheet.columns + [column for column in sheet.details if column.stat in wanted]
    columns = [column.with_cells(list(_sortable(sheet, column))) for column in columns]
    if (other := sheet.attacker) is not sheet and not sheet.members:
        lacking = set(other.purposes.get("catalog", ())) - {each.stat for each in sheet.figures}
        theirs = (column for column in other.figures if column.stat in lacking)
        columns[:0] = (c.with_cells([next(_sortable(other, c))] * sheet.height) for c in theirs)
    details = [
        column
        for column in sheet.details
        if column.stat not in wanted and (column.is_uniform or column in play.details)
    ]
    return evolve(play, columns=columns, details=details, parts=())


def _sortable(sheet: Sheet, column: Column) -> Iterator[Cell]:
    """The cells, each with its sort key. Text, such as `480/3,300`, sorts by its stat's value."""
    place = sheet.design.program.places.get(column.stat)
    outcomes = (outcome for each in sheet.members or [sheet.design] for outcome in each.outcomes)
    for cell, outcome in zip(column.cells, outcomes, strict=True):
        value = cell.value if cell.is_number or place is None else outcome.stats[place]
        if isinstance(value, Damage):
            value = value.dice.average
        elif isinstance(value, Rate):
            value = value.per_second
        is_ordered = isinstance(value, float | Real)
        yield Cell(cell.value, cell.unit, cell.mark, float(value)) if is_ordered else cell


def _levels(sheet: Sheet) -> list[str]:
    for name in sheet.purposes.get("tech level", ())[-1:]:
        for column in (*sheet.leads, *sheet.figures, *inputs_of(sheet)):
            if column.stat == name:
                return list(dict.fromkeys(cell.digits for cell in column.cells))
    return []
