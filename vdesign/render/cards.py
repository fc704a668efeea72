"""Deal a stat block onto playing cards, going on to further cards when one is full.

Lengths are in ems of a card's type. They are estimates, so the PDF shrinks any face that
overflows after all.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil
from textwrap import wrap

from attrs import Factory, define, evolve

from vdesign.designs.results import Design, Weapon
from vdesign.render.aids import Boxes, shot_boxes
from vdesign.render.entry import Details, details_of
from vdesign.render.grid import Grid, bands, columns_of, ems
from vdesign.render.sheet import Column, Sheet
from vdesign.render.terminal import printable

_WIDTH = 31.5
_HEIGHT = 18.6
_LINE = 1.13
_SMALL = 0.88  # the size of notes
_ROW = 1.25
_GAP = 0.45
_GROUPS_IN_ROW = 6
_LONGEST_TEXT = 700  # characters; it must fit one card


@define
class Block:
    """One of a card's parts. `role` says which other field it uses."""

    role: str  # "description", "summary", "heading" or "note"; "table"; "details"; "shots"
    text: str = ""
    table: Grid | None = None
    details: Details | None = None
    shots: Boxes | None = None


@define
class Card:
    name: str
    kind: str
    rulebook: str
    has_estimates: bool
    blocks: list[Block] = Factory(list)
    number: str = ""  # "2 of 3", if the design takes several


def cards_of(design: Design, sheet: Sheet) -> list[Card]:
    boxes = shot_boxes(design) if isinstance(design, Weapon) and not design.membership else None
    estimates = any(each.has_estimates for each in (sheet, *sheet.parts))
    blank = Card(printable(sheet.name), sheet.kind, printable(sheet.rulebook), estimates)
    cards: list[Card] = []
    left = 0.0
    for block in _blocks(sheet, boxes):
        rest: Block | None = block
        while rest:
            head, tail = _split(rest, left)
            if _height(head) > left or (head.role == "heading" and left < 5 * _ROW):
                cards.append(evolve(blank, blocks=[]))
                left = _HEIGHT
                head, tail = _split(rest, left)
            cards[-1].blocks.append(head)
            left, rest = left - _height(head), tail
    for number, card in enumerate(cards if len(cards) > 1 else (), 1):
        card.number = f"{number} of {len(cards)}"
    return cards


def _blocks(sheet: Sheet, boxes: Boxes | None) -> Iterator[Block]:
    """What is needed in a fight comes first, so that it is on the first card."""
    yield from _texts("summary", sheet.summary)
    yield from _figures(sheet)
    if boxes:
        yield Block("shots", shots=boxes)
    for part in sheet.parts:
        yield from _texts("heading", part.name)
        yield from _figures(part)
    yield from _texts("description", sheet.description)
    for note in dict.fromkeys(note for each in (sheet, *sheet.parts) for note in each.notes):
        yield from _texts("note", note)


def _texts(role: str, text: str) -> Iterator[Block]:
    text = printable(text)
    pieces = wrap(text, _LONGEST_TEXT) if len(text) > _LONGEST_TEXT else [text]
    return (Block(role, piece) for piece in pieces if piece)


def _figures(sheet: Sheet) -> Iterator[Block]:
    """The figures that all lines share as a strip, and the others as a table by line."""
    shared: list[Column] = []
    varied: list[Column] = []
    for column in sheet.columns:
        if len(set(column.cells)) == 1:
            shared.append(column._replace(cells=column.cells[:1], numeric=False))
        else:
            varied.append(column)
    leads = sheet.leads
    if all(len(lead.cells) == 1 for lead in leads):
        shared, leads = [*leads, *shared], []
    grids = [*_even_bands(shared), *bands(leads, varied, _WIDTH)]
    yield from (Block("table", table=grid) for grid in grids)
    yield from (Block("details", details=details) for details in details_of(sheet))
    for table in sheet.tables:
        lead, *others = columns_of(table)
        yield from (Block("table", table=g) for g in bands([lead], others, _WIDTH, table.title))


def _even_bands(columns: list[Column]) -> list[Grid]:
    """As few bands as will do, with none left nearly empty."""
    fewest = list(bands([], columns, _WIDTH))
    if len(fewest) < 2:
        return fewest
    share = sum(grid.width for grid in fewest) / len(fewest)
    even = list(bands([], columns, min(_WIDTH, share + 3)))
    return even if len(even) == len(fewest) else fewest


def _split(block: Block, room: float) -> tuple[Block, Block | None]:
    """As many of a table's rows as fit, if those are a few at least, and the others."""
    if not block.table or _height(block) <= room:
        return block, None
    rows = block.table.rows
    fitting = int(len(rows) - (_height(block) - room) / _row_height(block.table))
    if fitting < 3:
        return block, None
    head, tail = (evolve(block.table, rows=each) for each in (rows[:fitting], rows[fitting:]))
    return Block("table", table=head), Block("table", table=tail)


def _height(block: Block) -> float:
    if table := block.table:
        return _GAP + _ROW * (1 + bool(table.title)) + _row_height(table) * len(table.rows)
    if block.shots:
        return _GAP + _LINE + _ROW * ceil(len(block.shots.groups) / _GROUPS_IN_ROW)
    width = ems(block.text)
    if details := block.details:
        width = ems(details.rounds) + sum(ems(f.label) + ems(f.text) + 1.2 for f in details.figures)
    size = _SMALL if block.role == "note" else 1
    return _GAP * size + _LINE * size * ceil(width * size / _WIDTH)


def _row_height(table: Grid) -> float:
    lines = (
        ceil(ems(cell) / column.width)
        for row in table.rows[:20]
        for cell, column in zip(row, table.columns, strict=True)
    )
    return _ROW * max(1, max(lines, default=1))
