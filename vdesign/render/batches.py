"""Cut a long document into batches, since Typst holds all that it is setting in memory.

Sizes are in rows of a table, or what takes Typst as much memory.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, TypeVar

from attrs import evolve

from vdesign.render.cards import Card
from vdesign.render.entry import Entry
from vdesign.render.handout import Handout
from vdesign.render.sections import Section

if TYPE_CHECKING:
    from vdesign.render.appendix import Derivation

T = TypeVar("T")

BATCH = 2_000
_SHEET, _LISTING = 6, 2  # besides their tables
_LINES_A_ROW = 4  # of the working
_CARDS_A_PAGE = 8
_CONTINUED = " (continued)"


def batches_of(whole: Handout) -> list[Handout]:
    """The document itself, if it is short."""
    blank = Handout(whole.title, whole.layout, whole.paper)
    sheets = [piece for sheet in whole.sheets for piece in _pieces(sheet)]
    body = [
        *(evolve(blank, sheets=run) for run in _runs(sheets, lambda each: _SHEET + _rows(each))),
        *(evolve(blank, cards=run) for run in _card_runs(whole.cards)),
        *(evolve(blank, sections=run) for run in _section_runs(whole.sections)),
    ]
    appendix = [evolve(blank, working=run) for run in _runs(whole.working, _working_size)]
    return [whole] if len(body) <= 1 and len(appendix) <= 1 else body + appendix


def _runs(items: Iterable[T], size: Callable[[T], int]) -> list[list[T]]:
    runs: list[list[T]] = []
    room = 0
    for item in items:
        if (needed := size(item)) > room or not runs:
            runs.append([])
            room = BATCH
        runs[-1].append(item)
        room -= needed
    return runs


def _slices(items: list[T], length: int) -> list[list[T]]:
    return [items[start : start + length] for start in range(0, len(items), length)]


def _pieces(entry: Entry) -> list[Entry]:
    """A large family's table in lengths. What follows the table comes after the last."""
    if len(entry.table.rows) <= BATCH:
        return [entry]
    first, *middle, last = (
        evolve(entry.table, rows=rows) for rows in _slices(entry.table.rows, BATCH)
    )
    opening = evolve(entry, table=first, details=[], notes=[], parts=[])
    name = entry.name + _CONTINUED
    return [
        opening,
        *(evolve(opening, name=name, summary="", description="", table=each) for each in middle),
        evolve(entry, name=name, summary="", description="", table=last),
    ]


def _card_runs(cards: list[Card]) -> Iterator[list[Card]]:
    """Whole pages, so that none is left part empty."""
    for pages in _runs(_slices(cards, _CARDS_A_PAGE), _cards_size):
        yield [card for page in pages for card in page]


def _section_runs(sections: Sequence[Section]) -> Iterator[list[Section]]:
    """A section that is cut goes on under its title, and has its notes at its very end."""
    listings = [
        (number, evolve(listing, entry=piece))
        for number, section in enumerate(sections)
        for listing in section.listings
        for piece in _pieces(listing.entry)
    ]
    ends = dict(listings)
    begun = set()
    for run in _runs(listings, lambda pair: _LISTING + _rows(pair[1].entry)):
        cuts = []
        for number, pairs in groupby(run, lambda pair: pair[0]):
            section, own = sections[number], [listing for _, listing in pairs]
            title = section.title + _CONTINUED * (number in begun)
            notes = section.notes if own[-1] is ends[number] else []
            cuts.append(evolve(section, title=title, listings=own, notes=notes))
            begun.add(number)
        yield cuts


def _rows(entry: Entry) -> int:
    tables = entry.table, *entry.tables
    return sum(len(table.rows) for table in tables) + sum(map(_rows, entry.parts))


def _cards_size(cards: list[Card]) -> int:
    tables = (block.table for card in cards for block in card.blocks)
    return len(cards) + sum(len(table.rows) for table in tables if table)


def _working_size(derivation: Derivation) -> int:
    return sum(tree.count("\n") for tree in derivation.stats) // _LINES_A_ROW
