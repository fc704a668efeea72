"""Lay out a card, for a player in a fight: damage large and first, then rolls, shots and notes.

Lengths are in points, and are estimates that err on the large side. The HTML and the PDF both use
the sizes of type that the panels give.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import ceil
from textwrap import wrap
from typing import NamedTuple

from vdesign.base.tables import ESTIMATE, MARKS, OVERRIDDEN, Column, Table, banded
from vdesign.design.settings import Picture
from vdesign.render.metrics import BOLD, ems
from vdesign.sheet.aids import Boxes, load_boxes, shot_boxes
from vdesign.sheet.columns import has_dice
from vdesign.sheet.sheet import SECRET, Sheet, footnotes

SMALLEST = 6.5  # the size of labels, and the least of any type
_SIZES = (10, 9, 8, 7.25, SMALLEST)
_SPARED = ("summary", "description", "picture")  # left out in this order, to save a card
_WIDTH, _HEIGHT = 236, 139  # of a face, between its name and its foot
_LINE = 1.15  # times the size of the type
_GAP = 2
# How much larger than the card's type a style sets its figures, and its damage.
_FIGURES = {"strip": 1.15}
_DAMAGE = {"headline": 2.3, "rounds": 1.35, "plain": 1.15}
_NOTES = 0.88
_PADDING, _LEAST_PADDING = 4.5, 2.5  # of a cell; a plain table has the least
_LONGEST_IN_STRIP, _WIDEST_CELL, _WIDEST_HEADING = 11, 22, 9  # ems
_RAGGED = 1  # ems left empty at the end of a line
_GROUP_WIDTH = 5.7  # of tick boxes, in ems
_LEAST_PICTURE, _MOST_PICTURE = 20, 70
_FEWEST_TO_HALVE = 6  # rows
_FEWEST_ROWS = 3  # that are worth starting a table for
_LONGEST_TEXT = 700  # characters; it must fit one card

_MARKS = {MARKS[ESTIMATE]: f"{ESTIMATE} Estimate", MARKS[OVERRIDDEN]: f"{OVERRIDDEN} GM's figure"}


class Panel(NamedTuple):
    """One part of a face. `role` says which of the later fields it uses."""

    role: str  # description, summary, heading, note or secret; table; details; shots; picture
    size: float  # of its type, or the height of a picture
    text: str = ""
    style: str = ""  # of a table: headline, rounds, strip or plain
    table: Table | None = None
    sizes: tuple[float, ...] = ()  # the size of the type in each column
    widths: tuple[float, ...] = ()  # of the columns
    damage: int | None = None  # the place of the column that is set large
    beside: Panel | None = None  # a second table
    details: Sequence[Column] = ()
    shots: Boxes | None = None
    picture: Picture | None = None


class Face(NamedTuple):
    """One card."""

    sheet: Sheet
    footnotes: list[str]
    number: str  # "2 of 3", if the design takes several
    panels: list[Panel]
    fullness: float  # as a share of its height

    @property
    def foot(self) -> list[str]:
        marks = (short for note, short in _MARKS.items() if note in self.footnotes)
        return [f"Rules: {self.sheet.design.rules_title}", *marks]


def faces_of(whole: Sheet) -> list[Face]:
    """One card if the design can be made to fit it, and otherwise as few as possible."""
    sheet, shots = whole.for_play(), shot_boxes(whole)
    boxes = [shots] if shots and sum(shots.groups) > 1 else load_boxes(whole)
    single = _fitted(sheet, boxes)
    dealt = (_deal(_panels(sheet, boxes, size)) for size in _SIZES[-2:])
    faces = [single] if single else min(dealt, key=len)
    notes = footnotes(sheet, *sheet.parts)
    return [
        Face(
            sheet,
            notes,
            f"{number} of {len(faces)}" * (len(faces) > 1),
            _with_picture_grown(panels),
            sum(map(_height, panels)) / _HEIGHT,
        )
        for number, panels in enumerate(faces, 1)
    ]


def _fitted(sheet: Sheet, boxes: list[Boxes]) -> list[Panel] | None:
    """One card in the largest type that will do, or else in the smallest with panels left out."""
    for size in _SIZES:
        panels = list(_panels(sheet, boxes, size))
        for spared in (None, *_SPARED) if size == SMALLEST else (None,):
            panels = [each for each in panels if each.role != spared]
            if sum(map(_height, panels)) <= _HEIGHT + _GAP:
                return panels
    return None


def _deal(panels: Iterable[Panel]) -> list[list[Panel]]:
    """Fill one card after another. A table may be cut between its rows."""
    faces: list[list[Panel]] = [[]]
    left = float(_HEIGHT)
    for panel in panels:
        while _height(panel) > left:
            table = None if panel.beside else panel.table
            fitting = int((left - _overhead(panel)) / _row_height(panel)) if table else 0
            if table and _FEWEST_ROWS <= fitting < table.height:
                faces[-1].append(panel._replace(table=table.sliced(slice(fitting))))
                panel = panel._replace(table=table.sliced(slice(fitting, None)))
            elif not faces[-1]:
                break
            faces.append([])
            left = _HEIGHT
        faces[-1].append(panel)
        left -= _height(panel)
    return faces


def _with_picture_grown(panels: list[Panel]) -> list[Panel]:
    spare = max(0, _HEIGHT - sum(map(_height, panels)))
    size = round(min(_MOST_PICTURE, _LEAST_PICTURE + spare), 1)
    return [each._replace(size=size) if each.picture else each for each in panels]


def _panels(sheet: Sheet, boxes: list[Boxes], size: float) -> Iterator[Panel]:
    small = _small(size)
    parts = sheet.parts
    if (other := sheet.attacker) is not sheet and sheet.height == other.height == 1:
        # A launcher and its missile are one weapon in a fight.
        labels = {column.label for column in sheet.figures}
        theirs = [column for column in other.figures if column.label not in labels]
        yield from _figures(sheet, [*sheet.figures, *theirs], size)
        parts = []
    elif sheet.items:
        yield from _armament(sheet, size)
    else:
        yield from _figures(sheet, sheet.figures, size)
    yield from (Panel("shots", size, shots=each) for each in boxes)
    for part in parts:
        yield from _texts("heading", part.name, size)
        yield from _figures(part, part.figures, size)
    notes = sheet.all_sentences()
    for note in [" •\xa0".join(notes)] if size == SMALLEST else notes:
        yield from _texts("note", note, small)
    for secret in (each for it in (sheet, *sheet.parts) for each in it.secrets):
        yield from _texts("secret", f"{SECRET}: {secret}", small)
    if sheet.design.picture:
        yield Panel("picture", _LEAST_PICTURE, picture=sheet.design.picture)
    for paragraph in sheet.paragraphs:
        yield from _texts("note", paragraph, small)
    yield from _texts("description", sheet.design.description, small)
    yield from _texts("summary", str(sheet.summary), small)


def _texts(role: str, text: str, size: float) -> Iterator[Panel]:
    pieces = wrap(text, _LONGEST_TEXT) if len(text) > _LONGEST_TEXT else [text]
    return (Panel(role, size, piece) for piece in pieces if piece)


def _figures(sheet: Sheet, figures: list[Column], size: float) -> Iterator[Panel]:
    """The damage with every figure that differs by line, and then a strip of the other figures."""
    names = [name for it in (sheet, sheet.attacker) for name in it.purposes.get("headline", ())]
    headline = [column for column in figures if column.stat in names]
    headline.sort(key=lambda column: names.index(column.stat))
    others = [column for column in figures if column.stat not in names]
    shared = [c.with_cells(c.cells[:1]).inlined() for c in others if c.is_uniform]
    short = [c for c in shared if max(ems(str(c.cells[0])), ems(c.label) / 2) <= _LONGEST_IN_STRIP]
    strip = _panel(Table(short), "strip", size)
    if sheet.height > 1:
        varied = [column for column in others if not column.is_uniform]
        varied += sheet.worded()[1]
        table = Table([*sheet.leads, *headline, *varied])
        yield from _bands(_panel(table, "rounds", size, len(sheet.leads) if headline else None))
    elif headline or sheet.leads:
        table = Table([c.inlined() for c in (*headline, *sheet.leads)])
        *above, last = _bands(_panel(table, "headline", size, 0 if headline else None))
        # The strip starts beside the damage.
        room = _WIDTH - sum(last.widths) - 2 * _GAP
        count = sum(edge <= room for edge in accumulate(strip.widths))
        if count > 1:
            last = last._replace(beside=_part(strip, range(count)))
            strip = _part(strip, range(count, len(short)))
        yield from (*above, last)
    yield from _bands(strip)
    if long := [column for column in shared if column not in short]:
        yield Panel("details", _small(size), details=long)
    yield from _paired(panel for table in sheet.tables for panel in _further(table, size))


def _armament(sheet: Sheet, size: float) -> Iterator[Panel]:
    """A loadout's weapons, led by their damage, and then its totals."""
    for table in sorted(sheet.tables, key=lambda each: not any(map(has_dice, each.columns))):
        columns = sorted(table.columns, key=lambda each: (not each.lead, not has_dice(each)))
        damage = next((place for place, each in enumerate(columns) if has_dice(each)), None)
        yield from _further(Table(columns), size, damage)
    if sheet.figures:
        yield Panel("details", _small(size), details=sheet.figures)


def _further(table: Table, size: float, damage: int | None = None) -> Iterator[Panel]:
    """Lay out one of a sheet's further tables.

    A tall, narrow one is set in two halves. A last column left over is run in as text, and so is a
    single row if room is short.
    """
    if not table.columns:
        return
    if size == SMALLEST and table.height == 1 and not table.leads:
        yield Panel("details", size, table.title, details=table.columns)
        return
    first, *others = _bands(_panel(table, "plain", size, damage))
    assert first.table
    if table.height >= _FEWEST_TO_HALVE and 2 * (sum(first.widths) + _GAP) < _WIDTH:
        middle = ceil(table.height / 2)
        second = first.table.sliced(slice(middle, None))._replace(title="\xa0" * bool(table.title))
        first = first._replace(
            table=first.table.sliced(slice(middle)), beside=first._replace(table=second)
        )
    yield first
    for band in others:
        if table.leads and band.table and len(band.table.columns) == len(table.leads) + 1:
            column = band.table.columns[-1]
            pairs = zip(map(", ".join, Table(table.leads).rows), column.cells, strict=True)
            own = [Column(column.stat, name, [c]) for name, c in pairs if c.value is not None]
            band = Panel("details", _small(size), column.label, details=own)
        yield band


def _small(size: float) -> float:
    return max(SMALLEST, round(size * _NOTES, 2))


def _panel(table: Table, style: str, size: float, damage: int | None = None) -> Panel:
    """The damage is as large as its style has it, or as the room allows."""
    sizes = [round(size * _FIGURES.get(style, 1), 2)] * len(table.columns)
    widths = [_width(column, style, sizes[0]) for column in table.columns]
    if damage is not None:
        column, largest = table.columns[damage], size * _DAMAGE[style]
        room = (_WIDTH - sum(widths) + widths[damage]) / _width(column, style, largest)
        sizes[damage] = round(max(size, largest * min(1, room * 0.97)), 2)
        widths[damage] = _width(column, style, sizes[damage])
    return Panel("table", size, "", style, table, tuple(sizes), tuple(widths), damage)


def _bands(panel: Panel) -> list[Panel]:
    """Cut a table into as few bands as fit the card's width, with none left nearly empty."""
    table, widths = panel.table, panel.widths
    if not (table and widths):
        return []
    bands = banded(table, widths, _WIDTH)
    if not table.leads:
        even = banded(table, widths, min(_WIDTH, sum(widths) / len(bands) + max(widths) / 2))
        bands = even if len(even) == len(bands) else bands
    return [_part(panel, band, band is bands[0]) for band in bands]


def _part(panel: Panel, places: Sequence[int], titled: bool = False) -> Panel:
    """The panel with only some of its columns."""
    assert panel.table
    return panel._replace(
        table=Table([panel.table.columns[at] for at in places], panel.table.title * titled),
        sizes=tuple(panel.sizes[at] for at in places),
        widths=tuple(panel.widths[at] for at in places),
        damage=places.index(panel.damage) if panel.damage in places else None,
    )


def _width(column: Column, style: str, size: float) -> float:
    """A long heading may wrap, but not a label in a strip or a headline."""
    weight = 1 if style == "plain" and not column.lead and not has_dice(column) else BOLD
    cells = min(_WIDEST_CELL, max(map(ems, column.texts)) * weight)
    label, padding = column.heading, _LEAST_PADDING if style == "plain" else _PADDING
    if style in ("rounds", "plain") and ems(label) > _WIDEST_HEADING:
        label = max(label.split(), key=ems)
    return round(max(cells * size, ems(label) * SMALLEST) + padding, 1)


def _paired(panels: Iterable[Panel]) -> list[Panel]:
    """Two narrow tables go side by side."""
    rows: list[Panel] = []
    for panel in panels:
        for place, row in enumerate(rows):
            if (
                row.table
                and panel.table
                and not (row.beside or panel.beside)
                and _span(row) + _span(panel) + 2 * _GAP < _WIDTH
            ):
                rows[place] = row._replace(beside=panel)
                break
        else:
            rows.append(panel)
    return rows


def _span(panel: Panel) -> float:
    return max(sum(panel.widths), ems(panel.table.title if panel.table else "") * BOLD * SMALLEST)


def _height(panel: Panel) -> float:
    if panel.table:
        own = _overhead(panel) + _row_height(panel) * panel.table.height
        return max(own, _height(panel.beside) if panel.beside else 0)
    if panel.picture:
        return _GAP + panel.size
    if panel.shots:
        width = ems(panel.shots.label) * SMALLEST / panel.size + 1
        width += _GROUP_WIDTH * (len(panel.shots.groups) + 0.5)
    else:
        details = (f"{column.label} {column.cells[0]}; " for column in panel.details)
        width = ems(panel.text + "".join(details)) * (BOLD if panel.details else 1) + 1
        width += _RAGGED * (width * panel.size // _WIDTH)
    return _GAP + _LINE * panel.size * ceil(width * panel.size / _WIDTH)


def _overhead(panel: Panel) -> float:
    assert panel.table
    columns = zip(panel.table.columns, panel.widths, strict=True)
    lines = max(ceil(ems(column.heading) * SMALLEST / width) for column, width in columns)
    lines = max(1, lines) if panel.style in ("rounds", "plain") else 1
    return _GAP + _LINE * SMALLEST * (lines + bool(panel.table.title))


def _row_height(panel: Panel) -> float:
    assert panel.table
    stretch = min(1, _WIDTH / sum(panel.widths))
    columns = zip(panel.table.columns, panel.sizes, panel.widths, strict=True)
    return _LINE * max(
        size * max(1, ceil(ems(text) * size / (width * stretch)))
        for column, size, width in columns
        for text in column.texts
    )
