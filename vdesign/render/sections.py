"""Group stat blocks as the book does: one dense table for each kind, with numbered notes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from attrs import evolve, frozen

from vdesign.design.results import Design
from vdesign.render.entry import Entry, entry_of
from vdesign.render.grid import Heading, grid_of
from vdesign.render.plain import one_line
from vdesign.sheet.family import line_count, merged_columns
from vdesign.sheet.sheet import Column, Sheet

_SHOPPED_BY = ("weight", "cost")  # details that a catalog makes into columns


@frozen
class Listing:
    entry: Entry  # whose table has the columns of its section
    notes: list[int]  # those that it shares with others, counted from 1


@frozen
class Section:
    title: str
    rulebook: str
    columns: list[Heading]
    listings: list[Listing]
    notes: list[str]
    has_estimates: bool


def sections_of(sheets: Iterable[tuple[Design, Sheet]]) -> Iterator[Section]:
    """One for each kind under each rulebook, and one for each family."""
    groups: dict[tuple[str, str, object], list[tuple[Design, Sheet]]] = {}
    for design, sheet in sheets:
        family = design.membership and design.membership.family
        groups.setdefault((sheet.kind, sheet.rulebook, family), []).append((design, sheet))
    kinds = list(dict.fromkeys(kind for kind, _, _ in groups))
    tables = Counter(kind for kind, _, family in groups if not family)
    for group in sorted(groups, key=lambda group: kinds.index(group[0])):
        kind, rulebook, is_family = group
        title = f"{kind[:1].upper()}{kind[1:]}{'es' if kind.endswith(('o', 's', 'x')) else 's'}"
        if is_family:
            title += f": {groups[group][0][1].name}"
        elif tables[kind] > 1:
            title += f" ({rulebook})"
        yield _section(one_line(title), one_line(rulebook), groups[group])


def _section(title: str, rulebook: str, members: list[tuple[Design, Sheet]]) -> Section:
    sheets = [_promoted(sheet) for _, sheet in members]
    leads = merged_columns([evolve(sheet, columns=sheet.leads) for sheet in sheets])
    grid = grid_of(leads, merged_columns(sheets))
    rows = iter(grid.rows)
    counts = Counter(one_line(note) for sheet in sheets for note in sheet.notes)
    numbers: dict[str, int] = {}
    listings = []
    for (design, _), sheet in zip(members, sheets, strict=True):
        entry = entry_of(evolve(sheet, columns=[], open_inputs=[], parts=[]))
        entry.table = evolve(grid, rows=list(islice(rows, line_count(sheet))))
        entry.tags = list(map(one_line, design.tags))
        shared = [note for note in entry.notes if counts[note] > 1]
        entry.notes = [note for note in entry.notes if counts[note] == 1]
        marks = [numbers.setdefault(note, len(numbers) + 1) for note in shared]
        listings.append(Listing(entry, sorted(marks)))
    has_estimates = any(sheet.has_estimates for sheet in sheets)
    return Section(title, rulebook, grid.columns, listings, list(numbers), has_estimates)


def _promoted(sheet: Sheet) -> Sheet:
    columns, details = list(sheet.columns), []
    for detail in sheet.details.get("", ()):
        if detail.stat in _SHOPPED_BY and detail.text[:1] in "$0123456789":
            number, _, unit = detail.text.rstrip("*").partition(" ")
            cells = [number + "*" * detail.text.endswith("*")] * line_count(sheet)
            columns.append(Column(detail.stat, detail.label, True, cells, unit))
        else:
            details.append(detail)
    return evolve(sheet, columns=columns, details={**sheet.details, "": details})
