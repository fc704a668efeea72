"""Cut a long document's data into batches, since Typst holds all that it is setting in memory.

A size is a number of table rows, or its equal in Typst's memory.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from vdesign.render.data import Data

T = TypeVar("T")

BATCH = 2_000
_SHEET, _LISTING = 6, 2  # besides their tables
_LINES_A_ROW = 4  # of the working
_CARDS_A_PAGE = 8
_CONTINUED = " (continued)"


def blank(whole: Data) -> Data:
    return whole | {"sheets": [], "cards": [], "sections": [], "working": []}


def batches_of(whole: Data) -> list[Data]:
    """A short document is one batch."""
    sheets = [piece for sheet in whole["sheets"] for piece in _pieces(sheet)]
    body = [
        *({"sheets": run} for run in _runs(sheets, lambda each: _SHEET + _rows(each))),
        *({"cards": run} for run in _card_runs(whole["cards"])),
        *({"sections": run} for run in _section_runs(whole["sections"])),
    ]
    appendix = [{"working": run} for run in _runs(whole["working"], _working_size)]
    if len(body) <= 1 and len(appendix) <= 1:
        return [whole]
    return [blank(whole) | batch for batch in (*body, *appendix)]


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


def _pieces(entry: Data) -> list[Data]:
    """Cut a large family's table into pieces. Details, notes and inputs go after the last."""
    table = entry["table"]
    if len(table["rows"]) <= BATCH:
        return [entry]
    first, *middle, last = ({"table": table | {"rows": r}} for r in _slices(table["rows"], BATCH))
    opening: Data = entry | {
        name: [] for name in ("details", "notes", "parts", "inputs", "secrets")
    }
    later = {"name": entry["name"] + _CONTINUED, "summary": "", "description": "", "picture": None}
    return [opening | first, *(opening | later | each for each in middle), entry | later | last]


def _card_runs(cards: list[Data]) -> Iterator[list[Data]]:
    """Runs of whole pages, so that no page is left part empty."""
    for pages in _runs(_slices(cards, _CARDS_A_PAGE), _cards_size):
        yield [card for page in pages for card in page]


def _section_runs(sections: Sequence[Data]) -> Iterator[list[Data]]:
    """A section that is cut goes on under its title, and has its notes at its very end."""
    listings = [
        (number, listing | {"entry": piece})
        for number, section in enumerate(sections)
        for listing in section["listings"]
        for piece in _pieces(listing["entry"])
    ]
    ends = dict(listings)
    begun = set()
    for run in _runs(listings, lambda pair: _LISTING + _rows(pair[1]["entry"])):
        cuts = []
        for number, pairs in groupby(run, lambda pair: pair[0]):
            section, own = sections[number], [listing for _, listing in pairs]
            title = section["title"] + _CONTINUED * (number in begun)
            notes = section["notes"] if own[-1] is ends[number] else []
            cuts.append(section | {"title": title, "listings": own, "notes": notes})
            begun.add(number)
        yield cuts


def _rows(entry: Data) -> int:
    tables = entry["table"], *entry["tables"]
    return sum(len(table["rows"]) for table in tables) + sum(map(_rows, entry["parts"]))


def _cards_size(cards: list[Data]) -> int:
    tables = (block["table"] for card in cards for block in card["blocks"])
    return len(cards) + sum(len(table["rows"]) for table in tables if table)


def _working_size(derivation: Data) -> int:
    return sum(tree.count("\n") for tree in derivation["stats"]) // _LINES_A_ROW
