"""Deal a stat block onto playing cards, going on to further cards when one is full.

Lengths are in ems of a card's type. They are estimates, so the PDF shrinks any face that
overflows after all.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import ceil
from textwrap import wrap

from attrs import define, evolve

from vdesign.design.results import Design, Weapon
from vdesign.render.entry import Details, Figure, details_of
from vdesign.render.grid import Grid, bands, columns_of, ems
from vdesign.render.plain import one_line
from vdesign.sheet.aids import Boxes, shot_boxes
from vdesign.sheet.sheet import EMPTY, ESTIMATE, Column, Sheet

_WIDTH = 31.5
_HEIGHT = 18.2
_SCALES = (1.0, 0.9, 0.8)
_CROWDED = 0.8
_SQUEEZE = 1.12  # A table may be set this much tighter rather than be divided.
_LINE = 1.08
_LEADING = 0.42
_SMALL = 0.88  # the size of notes
_ROW = 1.24
_GAP = 0.6
_GROUP_WIDTH = 5.1  # of tick boxes
_FEWEST_ROWS = 3  # that are worth starting a table for
_MOST_ROWS_BESIDE = 7
_KEPT_WITH_HEADING = 4
_LONGEST_TEXT = 700  # characters; it must fit one card


@define
class Block:
    """One of a card's parts. `role` says which other field it uses."""

    role: str  # "description", "summary", "heading" or "note"; "table"; "details"; "shots"
    text: str = ""
    table: Grid | None = None
    beside: Grid | None = None  # a second table
    details: Details | None = None
    shots: Boxes | None = None


@define
class Card:
    name: str
    kind: str
    rulebook: str
    has_estimates: bool
    number: str  # "2 of 3", if the design takes several
    blocks: list[Block]
    scale: float  # of its type
    crowded: bool  # whether it is worth measuring, which is slow


def cards_of(design: Design, sheet: Sheet) -> list[Card]:
    """As few cards as will do, in the largest type that takes no more."""
    boxes = shot_boxes(design) if isinstance(design, Weapon) and not design.membership else None
    best: tuple[float, list[list[Block]]] | None = None
    for scale in _SCALES:
        width, height = _WIDTH / scale, _HEIGHT / scale
        faces = _deal(_blocks(sheet, boxes, width), width, height)
        if not best or len(faces) < len(best[1]):
            best = scale, faces
        if len(faces) == 1:
            break
    assert best
    scale, faces = best
    name, rulebook = one_line(sheet.name), one_line(sheet.rulebook)
    estimates = any(each.has_estimates for each in (sheet, *sheet.parts))
    cards = []
    for number, blocks in enumerate(faces, 1):
        filled = sum(_height(block, _WIDTH / scale) for block in blocks) * scale / _HEIGHT
        count = f"{number} of {len(faces)}" if len(faces) > 1 else ""
        cards.append(
            Card(name, sheet.kind, rulebook, estimates, count, blocks, scale, filled > _CROWDED)
        )
    return cards


def _deal(blocks: Iterable[Block], width: float, height: float) -> list[list[Block]]:
    faces: list[list[Block]] = [[]]
    left = height
    for block in blocks:
        needed = _height(block, width)
        while needed + _KEPT_WITH_HEADING * (block.role == "heading") > left:
            table = None if block.beside else block.table
            fitting = int((left - _overhead(table)) / _row_height(table)) if table else 0
            if table and fitting >= _FEWEST_ROWS:
                faces[-1].append(Block("table", table=evolve(table, rows=table.rows[:fitting])))
                block = Block("table", table=evolve(table, rows=table.rows[fitting:]))
                needed = _height(block, width)
            elif not faces[-1]:
                break
            faces.append([])
            left = height
        faces[-1].append(block)
        left -= needed
    return faces


def _blocks(sheet: Sheet, boxes: Boxes | None, width: float) -> Iterator[Block]:
    """What is needed in a fight comes first, so that it is on the first card."""
    yield from _texts("summary", sheet.summary)
    yield from _figures(sheet, width)
    if boxes:
        yield Block("shots", shots=boxes)
    for part in sheet.parts:
        yield from _texts("heading", part.name)
        yield from _figures(part, width)
    yield from _texts("description", sheet.description)
    for note in dict.fromkeys(note for each in (sheet, *sheet.parts) for note in each.notes):
        yield from _texts("note", note)


def _texts(role: str, text: str) -> Iterator[Block]:
    text = one_line(text)
    pieces = wrap(text, _LONGEST_TEXT) if len(text) > _LONGEST_TEXT else [text]
    return (Block(role, piece) for piece in pieces if piece)


def _figures(sheet: Sheet, width: float) -> Iterator[Block]:
    """The figures that all lines share as a strip, and the others as a table by line."""
    shared: list[Column] = []
    varied: list[Column] = []
    for column in sheet.columns:
        first, unit = column.cells[0], f"\xa0{column.unit}" * bool(column.unit)
        if len(set(column.cells)) > 1:
            varied.append(column._replace(label=column.label + unit, unit=""))
        elif first != EMPTY:
            number = first.removesuffix(ESTIMATE)
            text = number + unit + first[len(number) :] if number[-1:].isdigit() else first
            shared.append(Column(column.stat, column.label, False, [text]))
    leads = sheet.leads
    if all(len(lead.cells) == 1 for lead in leads):
        shared, leads = [*leads, *shared], []
    yield from (Block("table", table=grid) for grid in _even_bands(shared, width))
    grids = list(bands(leads, varied, width * _SQUEEZE))
    yield from _banded(grids, run_in=not sheet.open_inputs)
    yield from (Block("details", details=details) for details in details_of(sheet))
    yield from _tables(sheet, width * _SQUEEZE)


def _banded(grids: list[Grid], run_in: bool = True) -> list[Block]:
    """A last column left over would be a tall, empty table of its own, so it is run in as text."""
    blocks = [Block("table", table=grid) for grid in grids]
    if run_in and len(grids) > 1 and [each.lead for each in grids[-1].columns] == [True, False]:
        heading = grids[-1].columns[1]
        figures = [Figure(heading.stat, *row) for row in grids[-1].rows if row[1] != EMPTY]
        blocks[-1] = Block("details", details=Details(heading.label, 0, figures))
    return blocks


def _tables(sheet: Sheet, width: float) -> list[Block]:
    """The further tables. Two short ones go side by side, if they fit."""
    blocks: list[Block] = []
    for table in sheet.tables:
        lead, *others = columns_of(table)
        leads = [lead]
        if len(table.rows) == 1:  # It needs no name.
            leads, others = [], [lead, *others]
        for block in _banded(list(bands(leads, others, width, table.title))):
            if blocks and _can_pair(blocks[-1], block, width):
                blocks[-1].beside = block.table
            else:
                blocks.append(block)
    return blocks


def _can_pair(left: Block, right: Block, width: float) -> bool:
    if not (left.table and right.table) or left.beside:
        return False
    return left.table.width + right.table.width < width and all(
        len(each.rows) <= _MOST_ROWS_BESIDE and ems(each.title) * _SQUEEZE < each.width
        for each in (left.table, right.table)
    )


def _even_bands(columns: list[Column], width: float) -> list[Grid]:
    """As few bands as will do, with none left nearly empty."""
    fewest = list(bands([], columns, width))
    if len(fewest) < 2:
        return fewest
    share = sum(grid.width for grid in fewest) / len(fewest)
    even = list(bands([], columns, min(width, share + 3)))
    return even if len(even) == len(fewest) else fewest


def _height(block: Block, room: float) -> float:
    if block.table:
        tables = filter(None, (block.table, block.beside))
        return max(_overhead(table) + _row_height(table) * len(table.rows) for table in tables)
    if block.shots:
        return _GAP + _LINE + _ROW * ceil(len(block.shots.groups) * _GROUP_WIDTH / room)
    width = ems(block.text)
    if details := block.details:
        width = ems(details.rounds) + sum(ems(f.label) + ems(f.text) + 1.2 for f in details.figures)
    size = _SMALL if block.role == "note" else 1
    return _GAP - _LEADING + _LINE * size * ceil(width * size / room)


def _overhead(table: Grid) -> float:
    lines = max(ceil(ems(column.label) / column.width) for column in table.columns)
    return _GAP + _ROW * (max(1, lines) + bool(table.title))


def _row_height(table: Grid) -> float:
    lines = (
        ceil(ems(cell) / column.width)
        for row in table.rows[:20]
        for cell, column in zip(row, table.columns, strict=True)
    )
    return _ROW + _LINE * (max(1, max(lines, default=1)) - 1)
