"""Cells, columns and tables: the one model that every format prints.

A cell keeps its typed value beside its digits, so no format needs to read printed text. Cells and
columns never change, and are compared by identity. Sheets share equal columns, so a format can
cheaply cache the markup of each.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from numbers import Rational
from typing import Any, NamedTuple
from unicodedata import combining, east_asian_width

from vdesign.base.figures import figure, with_cents

EMPTY = "—"
ESTIMATE = "*"
OVERRIDDEN = "†"
# The footnote for each mark.
MARKS = {
    ESTIMATE: f"{ESTIMATE} Estimate: the rule is reconstructed.",
    OVERRIDDEN: f"{OVERRIDDEN} Set by the game master, in place of the rule's figure.",
}
# Every character but Latin letters and punctuation, which are all one place wide.
_MAYBE_WIDE = re.compile("[^\0-\u02ff\u2000-\u206f]")


class Numeral(str):
    """Text that is a figure, and lines up as numbers do: `+10`, `3-15`, `20 mm`."""

    __slots__ = ()


class Cell:
    """A float prints to three digits, an int or a Fraction in full, and all else as its `str`."""

    __slots__ = ("digits", "is_number", "mark", "order", "unit", "value")

    def __init__(
        self, value: Any = None, unit: str = "", mark: str = "", order: float | None = None
    ) -> None:
        self.value = value  # None where a figure does not apply
        self.unit = "" if value is None else unit
        self.mark = mark  # a key of MARKS
        self.order = order  # the sort key, in a table that a reader can sort
        if isinstance(value, float):
            self.is_number, self.digits = True, figure(value)
        elif isinstance(value, Rational):
            self.is_number, self.digits = True, _in_full(value)
        else:
            self.is_number, self.digits = False, EMPTY if value is None else str(value)

    def __str__(self) -> str:
        return with_cents(self.digits, self.unit) + self.mark


def _in_full(number: Rational) -> str:
    if number.denominator == 1:
        return f"{number.numerator:,}"
    return f"{float(number):,.9f}".rstrip("0").rstrip(".")


NOTHING = Cell()


class Column:
    __slots__ = ("cells", "inline", "is_numeric", "label", "lead", "marks", "play", "stat", "unit")

    def __init__(
        self,
        stat: str,
        label: str,
        cells: Sequence[Cell],
        lead: bool = False,
        inline: bool = False,
        play: bool = True,
    ) -> None:
        self.stat = stat  # its name in the rules, or ""
        self.label = label
        self.cells = cells
        self.lead = lead  # whether it names the rows
        self.inline = inline  # whether units stay beside the figures, and out of the heading
        self.play = play  # if false it is kept off cards, whatever the rules say
        unit, marks, is_numeric = None, "", False
        for cell in cells:
            if cell.value is not None:
                unit = cell.unit if unit is None or unit == cell.unit else ""
                is_numeric = is_numeric or cell.is_number or cell.unit != ""
            marks += cell.mark
        # The heading takes a unit that all the figures share, unless it is money.
        self.unit = "" if unit is None or unit == "$" or inline else unit
        self.marks = marks
        self.is_numeric = is_numeric or unit is None

    def with_cells(self, cells: Sequence[Cell]) -> Column:
        return Column(self.stat, self.label, cells, self.lead, self.inline, self.play)

    def inlined(self, lead: bool = False) -> Column:
        return Column(self.stat, self.label, self.cells, lead, True, self.play)

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def texts(self) -> list[str]:
        """The cells as printed under `heading`."""
        if self.unit:
            return [cell.digits + cell.mark for cell in self.cells]
        return [str(cell) if cell.unit else cell.digits + cell.mark for cell in self.cells]

    @property
    def is_empty(self) -> bool:
        return all(cell.value in (None, "") for cell in self.cells)

    @property
    def is_uniform(self) -> bool:
        """Whether every row prints the same."""
        return len(self.cells) == 1 or len(set(map(str, self.cells))) == 1


class Table(NamedTuple):
    columns: Sequence[Column]
    title: str = ""
    play: bool = True  # whether cards print it

    @classmethod
    def of_rows(
        cls,
        header: Iterable[str],
        rows: Iterable[Iterable[object]],
        title: str = "",
        *,
        leads: int = 0,
        play: bool = True,
    ) -> Table:
        """From cells or plain values, less any empty column. The first `leads` name the rows."""
        columns = (
            Column("", str(label), [v if isinstance(v, Cell) else Cell(v) for v in own], at < leads)
            for at, (label, *own) in enumerate(zip(header, *rows, strict=True))
        )
        return cls([column for column in columns if not column.is_empty], title, play)

    @property
    def height(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    @property
    def leads(self) -> list[Column]:
        return [column for column in self.columns if column.lead]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """The cells as printed."""
        return list(zip(*(column.texts for column in self.columns), strict=True))

    def sliced(self, rows: slice) -> Table:
        return self._replace(columns=[each.with_cells(each.cells[rows]) for each in self.columns])


class Heading(NamedTuple):
    text: str
    level: int = 1


class Verbatim(NamedTuple):
    text: str


# A page is a series of these. Plain text is a paragraph.
Block = Heading | Table | Verbatim | str


def width(text: str) -> int:
    """How many places printable text takes on a terminal."""
    if is_narrow(text):
        return len(text)
    return sum(0 if combining(each) else 1 + (east_asian_width(each) in "WF") for each in text)


def is_narrow(text: str) -> bool:
    """Whether every character is known to take just one place."""
    return text.isascii() or not _MAYBE_WIDE.search(text)


def banded(table: Table, widths: Sequence[float], room: float) -> list[list[int]]:
    """Divide a wide table's columns, by index, into bands that fit. Each repeats the leads."""
    leads = [place for place, column in enumerate(table.columns) if column.lead]
    bands = [list(leads)]
    left = room = room - sum(widths[place] for place in leads)
    for place, needed in enumerate(widths):
        if place not in leads:
            if needed > left and left < room:
                bands.append(list(leads))
                left = room
            bands[-1].append(place)
            left -= needed
    return bands


def stacked(tables: Sequence[Sequence[Column]], heights: Sequence[int]) -> list[Column]:
    """Put tables one under another. Columns match by stat and label, in the widest one's order."""
    keyed = [{(column.stat, column.label): column for column in columns} for columns in tables]
    heads = {head: c for own in sorted(keyed, key=len, reverse=True) for head, c in own.items()}
    columns = []
    for head, column in heads.items():
        cells: list[Cell] = []
        for own, height in zip(keyed, heights, strict=True):
            cells += own[head].cells if head in own else [NOTHING] * height
        columns.append(column.with_cells(cells))
    return columns
