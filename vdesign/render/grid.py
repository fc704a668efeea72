"""Tables made ready for a page: by row, and with the room that each column needs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from attrs import frozen

from vdesign.render.plain import one_line
from vdesign.sheet.sheet import Column, Table

_PADDING = 0.9
_WIDEST_CELL, _WIDEST_HEADING = 22, 7  # Longer ones wrap.
_MANY = 12  # With more columns than this, headings wrap wherever they can.
_SHORT = 7
_BOLD = 1.1


@frozen
class Heading:
    stat: str
    label: str
    unit: str
    right: bool  # whether it is aligned to the right
    lead: bool  # whether the column names the rows
    width: float  # in ems


@frozen
class Grid:
    title: str
    columns: list[Heading]
    rows: list[list[str]]

    @property
    def width(self) -> float:
        return sum(column.width for column in self.columns)


def grid_of(leads: Sequence[Column], columns: Sequence[Column], title: str = "") -> Grid:
    headings: list[Heading] = []
    for index, column in enumerate((*leads, *columns)):
        width, label = _width(column, len(columns) > _MANY), one_line(column.label)
        # Short text among numbers, such as a RoF, would otherwise run into its neighbour.
        right = column.numeric or (width < _SHORT and bool(headings) and headings[-1].right)
        headings.append(Heading(column.stat, label, column.unit, right, index < len(leads), width))
    cells = (map(one_line, column.cells) for column in (*leads, *columns))
    return Grid(one_line(title), headings, list(map(list, zip(*cells, strict=True))))


def columns_of(table: Table) -> list[Column]:
    columns = zip(table.header, *table.rows, strict=True)
    return [Column("", label, False, cells) for label, *cells in columns]


def bands(
    leads: Sequence[Column], columns: Iterable[Column], room: float, title: str = ""
) -> Iterator[Grid]:
    """One table as several that each fit some ems, with the leading columns in all."""
    band: list[Column] = []
    left = room = room - sum(map(_width, leads))
    for column in columns:
        if band and _width(column) > left:
            yield grid_of(leads, band, title)
            band, left, title = [], room, ""
        band.append(column)
        left -= _width(column)
    if band or leads:
        yield grid_of(leads, band, title)


@lru_cache(maxsize=8192)
def ems(text: str) -> float:
    """About how wide some text is in the documents' typeface, and seldom less."""
    return sum(map(_em, text))


def _em(character: str) -> float:
    if character in " \xa0.,:;'()[]/ijlft":
        return 0.31
    if character in "MWm—@%" or character > "\u2e7f":
        return 1
    return 0.5 if character.isascii() and not character.isupper() else 0.7


def _width(column: Column, crowded: bool = False) -> float:
    cells = min(_WIDEST_CELL, max(map(ems, column.cells), default=0))
    words = max(map(ems, (*column.label.split(" "), column.unit)))
    heading = max(words, 0 if crowded else min(_WIDEST_HEADING, ems(column.label))) * _BOLD
    return round(max(cells, heading) + _PADDING, 2)
