"""A family as one sheet: a row for each line of each member, led by its open inputs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby

from attrs import evolve

from vdesign.base.tables import Cell, Column, merged
from vdesign.design.results import Design, Family
from vdesign.sheet.aids import inputs_of
from vdesign.sheet.notes import shape
from vdesign.sheet.sheet import Sheet, sheet_of


def sheets_of(designs: Iterable[Design], metric: bool = False) -> Iterator[Sheet]:
    """One sheet for each design, but one for a whole family."""
    for family, run in groupby(designs, lambda each: each.membership and each.membership.family):
        sheets = (sheet_of(design, metric) for design in run)
        yield from [_family_sheet(family, list(sheets))] if family else sheets


def stretched(column: Column, height: int) -> Column:
    """Its first cell, on each of some lines."""
    return column._replace(cells=column.cells[:1] * height)


def _family_sheet(family: Family, sheets: Sequence[Sheet]) -> Sheet:
    first, heights = sheets[0], [sheet.height for sheet in sheets]
    rounds = [lead.stat for lead in first.leads]
    inputs = merged([inputs_of(sheet) for sheet in sheets], [1] * len(sheets))
    by_name = {column.stat: column for column in inputs}
    leads = [
        _by_line(by_name[name], heights)._replace(lead=True, inline=True)
        for name in family.open_inputs
        if name in by_name and name not in rounds
    ]
    details = merged([sheet.details for sheet in sheets], heights)
    notes, numbers = _notes(sheets)
    varied = [column for column in details if not column.is_uniform]
    if any(numbers):
        varied.append(_by_line(Column("", "Notes", tuple(map(Cell, numbers))), heights))
    given = [each for each in inputs if each.is_uniform and each.stat in first.design.settings]
    return evolve(
        first,
        designs=[sheet.design for sheet in sheets],
        name=family.name,
        summary=_summary(family, len(sheets), given),
        leads=leads + merged([sheet.leads for sheet in sheets], heights),
        columns=merged([sheet.columns for sheet in sheets], heights) + varied,
        details=[column for column in details if column.is_uniform],
        notes=notes,
        is_family=True,
        parts=list({part.name: part for sheet in sheets for part in sheet.parts}.values()),
    )


def _by_line(column: Column, heights: Sequence[int]) -> Column:
    """From a cell for each member to one for each line."""
    pairs = zip(column.cells, heights, strict=True)
    return column._replace(cells=tuple(cell for cell, height in pairs for _ in range(height)))


def _summary(family: Family, size: int, shared: Sequence[Column]) -> str:
    count = f"A family of {size:,}"
    if family.left_out and family.conditions:
        conditions = " and ".join(family.conditions)
        count += f"; {family.left_out:,} left out as illegal or by `where`: {conditions}"
    elif family.left_out:
        count += f"; {family.left_out:,} illegal member{'s' * (family.left_out > 1)} left out"
    return f"{count}. All have: {', '.join(map(_phrase, shared))}" if shared else count


def _phrase(input_: Column) -> str:
    """`TL6`, `20 mm bore`."""
    label, cell = input_.label, input_.cells[0]
    return f"{label}{cell}" if label.isupper() else f"{cell} {label.lower()}"


def _notes(sheets: Sequence[Sheet]) -> tuple[list[Column], list[str]]:
    """The notes, numbered unless all members have them, and each member's numbers.

    Notes that differ only in their figures count as one, told for the first line that has it.
    """
    wordings: dict[tuple[str, Hashable], dict[str, str]] = {}  # each with its first owner
    owned = []
    for sheet in sheets:
        own: dict[tuple[str, Hashable], None] = {}
        for note in sheet.notes:
            for line, cell in enumerate(note.cells):
                if cell.value:
                    own[key := (note.stat, shape(cell.value))] = None
                    firing = f", firing {sheet.leads[-1].cells[line]}" if sheet.height > 1 else ""
                    wordings.setdefault(key, {}).setdefault(str(cell), sheet.name + firing)
        owned.append(own)
    counts = Counter(key for own in owned for key in own)
    partial = (key for key in wordings if counts[key] < len(sheets))
    numbers = {key: number for number, key in enumerate(partial, 1)}
    notes = []
    for key in sorted(wordings, key=lambda key: numbers.get(key, 0)):
        (text, owner), *others = wordings[key].items()
        number = f"[{numbers[key]}] " if key in numbers else ""
        text = number + text + f" The figures vary; these are for {owner}." * bool(others)
        notes.append(Column(key[0], "", (Cell(text),)))
    marks = (sorted(numbers[key] for key in own if key in numbers) for own in owned)
    return notes, [",".join(map(str, each)) for each in marks]
