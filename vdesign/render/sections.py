"""Lay out a catalog, for shopping: one dense table for each kind, with numbered notes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import NamedTuple

from attrs import evolve

from vdesign.base.tables import Cell, Column, Table, merged
from vdesign.runtime.values import Damage, Rate
from vdesign.sheet.aids import attacker, inputs_of
from vdesign.sheet.family import stretched
from vdesign.sheet.sheet import Sheet, footnotes


class Listing(NamedTuple):
    sheet: Sheet  # with only the details that have no column in the section
    rows: slice  # of the section's table
    notes: list[str]  # its own
    numbers: list[int]  # of those that it shares with others, counted from 1
    levels: list[str]  # its TL, or those of a family


class Section(NamedTuple):
    title: str
    rulebook: str
    table: Table
    listings: list[Listing]
    notes: list[str]
    footnotes: list[str]


def sections_of(sheets: Iterable[Sheet]) -> Iterator[Section]:
    """One for each kind under each rulebook, and one for each family."""
    groups: dict[tuple[str, str, int], list[Sheet]] = {}
    for number, sheet in enumerate(sheets, 1):
        design = sheet.design
        groups.setdefault((design.kind, design.rules_title, number * sheet.is_family), []).append(
            sheet
        )
    kinds = list(dict.fromkeys(kind for kind, _, _ in groups))
    tables = Counter(kind for kind, _, family in groups if not family)
    for group in sorted(groups, key=lambda group: kinds.index(group[0])):
        kind, rulebook, family = group
        title = f"{kind[:1].upper()}{kind[1:]}{'es' if kind.endswith(('o', 's', 'x')) else 's'}"
        if family:
            title += f": {groups[group][0].name}"
        elif tables[kind] > 1:
            title += f" ({rulebook})"
        yield _section(title, rulebook, groups[group])


def _section(title: str, rulebook: str, wholes: Sequence[Sheet]) -> Section:
    sheets = list(map(_for_shopping, wholes))
    heights = [sheet.height for sheet in sheets]
    columns = merged([sheet.columns for sheet in sheets], heights)
    leads = merged([sheet.leads for sheet in sheets], heights)
    table = Table([*leads, *(column for column in columns if not column.is_empty)])
    notes = [list(map(str, sheet.sentences)) for sheet in sheets]
    counts = Counter(note for own in notes for note in own)
    numbers: dict[str, int] = {}
    listings, start = [], 0
    for whole, sheet, own in zip(wholes, sheets, notes, strict=True):
        shared = [numbers.setdefault(note, len(numbers) + 1) for note in own if counts[note] > 1]
        rows = slice(start, start := start + sheet.height)
        own = [note for note in own if counts[note] == 1]
        listings.append(Listing(sheet, rows, own, sorted(shared), _levels(whole)))
    return Section(title, rulebook, table, listings, list(numbers), footnotes(*sheets))


def _for_shopping(sheet: Sheet) -> Sheet:
    """Its columns and those named `for catalog`, its shared details, and what else is for play."""
    wanted, play = sheet.purpose("catalog"), sheet.for_play()
    own = {column.stat for column in sheet.figures}
    columns = [*sheet.columns, *(column for column in sheet.details if column.stat in wanted)]
    columns = [_ordered(sheet, column) for column in columns]
    if (other := attacker(sheet)) is not sheet and not sheet.is_family:
        names = other.purpose("catalog")
        theirs = (c for c in other.figures if c.stat in names and c.stat not in own)
        columns[:0] = (stretched(_ordered(other, column), sheet.height) for column in theirs)
    details = [
        column
        for column in sheet.details
        if column.stat not in wanted and (column.is_uniform or column in play.details)
    ]
    return evolve(play, columns=columns, details=details, parts=(), letters=False)


def _ordered(sheet: Sheet, column: Column) -> Column:
    """With the number that each cell sorts by."""
    values: Iterable[object] = (cell.value for cell in column.cells)
    if column.stat in sheet.design.program.places:
        place = sheet.design.program.places[column.stat]
        values = (outcome.stats[place] for each in sheet.designs for outcome in each.outcomes)
    return column._replace(cells=tuple(map(_with_order, column.cells, values)))


def _with_order(cell: Cell, value: object) -> Cell:
    if isinstance(cell.value, Real):
        value = cell.value
    elif isinstance(value, Damage):
        value = value.dice.average
    elif isinstance(value, Rate):
        value = value.per_second
    return cell._replace(order=float(value)) if isinstance(value, Real) else cell


def _levels(sheet: Sheet) -> list[str]:
    for name in sheet.purpose("tech level")[-1:]:
        for columns in (sheet.leads, sheet.figures), (inputs_of(sheet),):
            for column in (each for some in columns for each in some if each.stat == name):
                return list(dict.fromkeys(cell.digits for cell in column.cells))
    return []
