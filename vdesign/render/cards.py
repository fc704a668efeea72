"""Lay out a card, for a player in a fight: damage large and first, then what is rolled and tracked.

Lengths are in points. They are estimates that err on the large side, and both the HTML and the
PDF set their type as the blocks say.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from math import ceil
from textwrap import wrap
from typing import NamedTuple

from vdesign.base.tables import ESTIMATE, MARKS, OVERRIDDEN, Column, Table, banded
from vdesign.design.settings import Picture
from vdesign.render.metrics import BOLD, PADDING, ems, extent
from vdesign.sheet.aids import Boxes, attacker, load_boxes, shot_boxes
from vdesign.sheet.notes import worded
from vdesign.sheet.sheet import SECRET, Sheet, footnotes

SMALLEST = 6.5  # the size of labels, and the least of any type
_SIZES = (9, 8, 7.25, SMALLEST)
_WIDTH, _HEIGHT = 236, 139  # of a face, between its name and its foot
_LINE = 1.1  # times the size of the type
_GAP = 2.5
_ROW_PADDING = 1
# How much larger than the card's type a style sets its figures, and its damage.
_FIGURES = {"strip": 1.2}
_DAMAGE = {"headline": 2.4, "rounds": 1.35}
_NOTES = 0.88
_PROSE = 0.93  # Running text is this much narrower than `ems` allows for figures.
_LONGEST_IN_STRIP = 11  # ems
_GROUP_WIDTH = 5.6  # of tick boxes, in ems
_LEAST_PICTURE, _MOST_PICTURE = 20, 70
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
    """One card in the largest type that will do; failing that, without its summary and then its
    description; failing that, several.
    """
    sheet, boxes = whole.for_play(), [*filter(None, [shot_boxes(whole)]), *load_boxes(whole)]
    attempts = [
        *((size, ()) for size in _SIZES),
        (SMALLEST, ("summary",)),
        (SMALLEST, ("summary", "description")),
    ]
    for size, left_out in attempts:
        panels = [each for each in _panels(sheet, boxes, size) if each.role not in left_out]
        if sum(map(_height, panels)) <= _HEIGHT + _GAP:
            faces = [panels]
            break
    else:
        faces = _deal(_panels(sheet, boxes, _SIZES[-2]))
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


def _deal(panels: Iterable[Panel]) -> list[list[Panel]]:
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
    small = max(SMALLEST, round(size * _NOTES, 2))
    parts = sheet.parts
    if (other := attacker(sheet)) is not sheet and sheet.height == other.height == 1:
        # A launcher and its missile are one weapon in a fight.
        labels = {column.label for column in sheet.figures}
        theirs = [column for column in other.figures if column.label not in labels]
        yield from _figures(sheet, [*sheet.figures, *theirs], size)
        parts = []
    else:
        yield from _figures(sheet, sheet.figures, size)
    yield from (Panel("shots", size, shots=each) for each in boxes)
    for part in parts:
        yield from _texts("heading", part.name, size)
        yield from _figures(part, part.figures, size)
    for note in dict.fromkeys(each for it in (sheet, *sheet.parts) for each in it.sentences):
        yield from _texts("note", str(note), small)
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
    """The damage with all that differs from line to line, and then a strip of all the rest."""
    names = sheet.purpose("headline")
    headline = [column for column in figures if column.stat in names]
    headline.sort(key=lambda column: names.index(column.stat))
    others = [column for column in figures if column.stat not in names]
    if sheet.height > 1:
        varied = [column for column in others if not column.is_uniform]
        varied += worded(sheet.notes, sheet.leads)[1]
        rounds = Table([*sheet.leads, *headline, *varied])
        yield from _tables(rounds, "rounds", size, len(sheet.leads) if headline else None)
    elif headline or sheet.leads:
        leads = [lead._replace(lead=False) for lead in sheet.leads]
        yield from _tables(
            Table([c._replace(inline=True) for c in (*headline, *leads)]),
            "headline",
            size,
            0 if headline else None,
        )
    shared = [c._replace(cells=c.cells[:1], inline=True) for c in others if c.is_uniform]
    short = [c for c in shared if max(ems(str(c.cells[0])), ems(c.label) / 2) <= _LONGEST_IN_STRIP]
    yield from _tables(Table(short), "strip", size)
    if long := [column for column in shared if column not in short]:
        yield Panel("details", max(SMALLEST, round(size * _NOTES, 2)), details=long)
    yield from _paired(each for table in sheet.tables for each in _tables(table, "plain", size))


def _tables(table: Table, style: str, size: float, damage: int | None = None) -> list[Panel]:
    """A table in as few bands as fit the card, with none left nearly empty.

    `damage` is the place of the column to set large.
    """
    if not table.columns:
        return []
    sizes = [round(size * _FIGURES.get(style, 1), 2)] * len(table.columns)
    widths = [_width(column, style, sizes[0]) for column in table.columns]
    if (place := damage) is not None:
        largest = size * _DAMAGE[style]
        room = (_WIDTH - sum(widths) + widths[place]) / _width(table.columns[place], style, largest)
        sizes[place] = round(max(size, largest * min(1, room * 0.98)), 2)
        widths[place] = _width(table.columns[place], style, sizes[place])
    bands = banded(table, widths, _WIDTH)
    if not table.leads:
        even = banded(table, widths, min(_WIDTH, sum(widths) / len(bands) + max(widths) / 2))
        bands = even if len(even) == len(bands) else bands
    return [
        Panel(
            "table",
            size,
            style=style,
            table=Table([table.columns[at] for at in band], table.title * (band is bands[0])),
            sizes=tuple(sizes[at] for at in band),
            widths=tuple(round(widths[at], 1) for at in band),
        )
        for band in bands
    ]


def _width(column: Column, style: str, size: float) -> float:
    """In a strip or a headline, each figure has its unit beside it, and a label takes one line."""
    if style in ("strip", "headline"):
        cells, label = ems(str(column.cells[0])) * BOLD + PADDING / 2, column.label
    else:
        cells = min(extent(column).width, max(map(ems, column.texts)) * BOLD + PADDING / 2)
        label = column.heading if ems(column.heading) < 9 else max(column.heading.split(), key=ems)
    return max(cells * size, (ems(label) + PADDING / 2) * SMALLEST) + 2


def _paired(panels: Iterable[Panel]) -> list[Panel]:
    """Two narrow tables go side by side."""
    rows: list[Panel] = []
    for panel in panels:
        for place, row in enumerate(rows):
            if not row.beside and _span(row) + _span(panel) + 2 * _GAP < _WIDTH:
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
        width = ems(panel.text + "".join(details)) * _PROSE + 2
    return _GAP + _LINE * panel.size * ceil(width * panel.size / _WIDTH)


def _overhead(panel: Panel) -> float:
    assert panel.table
    columns = zip(panel.table.columns, panel.widths, strict=True)
    lines = max(ceil(ems(column.heading) * SMALLEST / width) for column, width in columns)
    lines = max(1, lines) if panel.style in ("rounds", "plain") else 1
    return _GAP + _ROW_PADDING + _LINE * SMALLEST * (lines + bool(panel.table.title))


def _row_height(panel: Panel) -> float:
    assert panel.table
    stretch = min(1, _WIDTH / sum(panel.widths))
    columns = zip(panel.table.columns, panel.sizes, panel.widths, strict=True)
    return _ROW_PADDING + _LINE * max(
        size * max(1, ceil(ems(str(cell.bare)) * size / (width * stretch)))
        for column, size, width in columns
        for cell in column.cells[:20]
    )
