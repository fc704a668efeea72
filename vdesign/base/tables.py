"""Cells, columns and tables: what every format prints. A figure stays a value until then."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from numbers import Rational
from typing import Any, NamedTuple
from unicodedata import combining, east_asian_width

from vdesign.base.figures import figure, with_unit

EMPTY = "—"
ESTIMATE = "*"
OVERRIDDEN = "†"
# The footnote for each mark.
MARKS = {
    ESTIMATE: f"{ESTIMATE} Estimate: the rule is reconstructed.",
    OVERRIDDEN: f"{OVERRIDDEN} Set by the game master, in place of the rule's figure.",
}
_NUMBERS = float, int, Rational


class Cell(NamedTuple):
    """A float prints to three digits, an int or a Fraction in full, and all else as its `str`."""

    value: Any = None  # None where a figure does not apply
    unit: str = ""
    mark: str = ""  # a key of MARKS
    order: float | None = None  # what it sorts by, where a reader can sort

    @property
    def digits(self) -> str:
        """The value alone."""
        value = self.value
        if isinstance(value, float):
            return figure(value)
        if value is None:
            return EMPTY
        if isinstance(value, str) or not isinstance(value, Rational):
            return str(value)
        whole = value.denominator == 1
        return f"{value.numerator:,}" if whole else f"{float(value):,.9f}".rstrip("0").rstrip(".")

    def __str__(self) -> str:
        value, unit, mark, _ = self
        digits = figure(value) if type(value) is float else self.digits
        if not unit or value is None:
            return digits + mark
        if unit == "$" and digits[-2:-1] == ".":
            digits += "0"  # cents
        return with_unit(digits, unit) + mark


NOTHING = Cell()


class Column(NamedTuple):
    stat: str  # its name in the rules, or ""
    label: str
    cells: tuple[Cell, ...]
    lead: bool = False  # whether it names the rows
    inline: bool = False  # whether each figure has its unit beside it, and the heading has none
    play: bool = True  # unless it is kept off cards, whatever the rules say

    @property
    def unit(self) -> str:
        """The unit for the heading: the one that all the figures have, unless it is money."""
        unit = None
        for value, own, _, _ in self.cells:
            if value is not None:
                if own == "$" or self.inline or unit not in (None, own):
                    return ""
                unit = own
        return unit or ""

    @property
    def heading(self) -> str:
        return f"{self.label} ({unit})" if (unit := self.unit) else self.label

    @property
    def texts(self) -> list[str]:
        """The cells as printed under `heading`."""
        return (
            [cell.digits + cell.mark for cell in self.cells]
            if self.unit
            else list(map(str, self.cells))
        )

    @property
    def is_numeric(self) -> bool:
        for value, unit, _, _ in self.cells:
            if unit or isinstance(value, _NUMBERS):
                return True
        return self.is_empty

    @property
    def has_figures(self) -> bool:
        """Whether it has numbers, or text that lines up as they do, such as `20 mm` or `1/6`."""
        return self.is_numeric or all(text[:1] in "0123456789+-$—" for text in self.texts)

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
    play: bool = True  # whether a card has it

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
            Column("", str(label), tuple(map(_cell, values)), place < leads)
            for place, (label, *values) in enumerate(zip(header, *rows, strict=True))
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
        columns = [column._replace(cells=column.cells[rows]) for column in self.columns]
        return self._replace(columns=columns)


class Heading(NamedTuple):
    text: str
    level: int = 1


class Verbatim(NamedTuple):
    text: str


# A page is a series of these. Plain text is a paragraph.
Block = Heading | Table | Verbatim | str


def width(text: str) -> int:
    """The columns that printable text takes."""
    if text.isascii():
        return len(text)
    return sum(0 if combining(each) else 1 + (east_asian_width(each) in "WF") for each in text)


def banded(table: Table, widths: Sequence[float], room: float) -> list[list[int]]:
    """Divide a wide table's columns, by place, into bands that fit. Each repeats the leads."""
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


def merged(tables: Sequence[Sequence[Column]], heights: Sequence[int]) -> list[Column]:
    """The columns of several tables, each running through the rows of them all."""
    heads: dict[Hashable, Column] = {}
    for columns in sorted(tables, key=len, reverse=True):
        for column in columns:
            heads.setdefault((column.stat, column.label), column)
    cells: dict[Hashable, list[Cell]] = {head: [] for head in heads}
    for columns, height in zip(tables, heights, strict=True):
        own: dict[Hashable, Sequence[Cell]] = {(c.stat, c.label): c.cells for c in columns}
        for head, so_far in cells.items():
            so_far += own.get(head) or [NOTHING] * height
    return [column._replace(cells=tuple(cells[head])) for head, column in heads.items()]


def _cell(value: object) -> Cell:
    return value if isinstance(value, Cell) else Cell(value)
