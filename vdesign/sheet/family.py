"""A family as one sheet: a row for each line of each member, led by the member's open inputs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby

from attrs import evolve

from vdesign.base.tables import Cell, Column, Numeral, stacked
from vdesign.design.results import Design, Family
from vdesign.sheet.columns import input_columns
from vdesign.sheet.sheet import NoteTexts, Sheet, shape, sheet_of


def sheets_of(designs: Iterable[Design], metric: bool = False) -> Iterator[Sheet]:
    """One sheet for each design, but one for a whole family."""
    for family, run in groupby(designs, lambda each: each.membership and each.membership.family):
        sheets = (sheet_of(design, metric) for design in run)
        yield from [_family_sheet(family, list(sheets))] if family else sheets


def inputs_of(sheet: Sheet) -> list[Column]:
    """Each input that applies and, in a family, that all the members share."""
    columns = input_columns(sheet.design, sheet.metric)
    if others := [member.inputs for member in sheet.members[1:]]:
        first = sheet.design.inputs
        columns = [c for c in columns if all(each.get(c.stat) == first[c.stat] for each in others)]
    return columns


def _family_sheet(family: Family, sheets: Sequence[Sheet]) -> Sheet:
    first, heights = sheets[0], [sheet.height for sheet in sheets]
    members = [sheet.design for sheet in sheets]

    def by_line(column: Column) -> Column:
        """Repeat each member's cell on each of the member's lines."""
        pairs = zip(column.cells, heights, strict=True)
        return column.with_cells([cell for cell, height in pairs for _ in range(height)])

    inputs = stacked([input_columns(each, first.metric) for each in members], [1] * len(members))
    rounds = stacked([sheet.leads for sheet in sheets], heights)
    named = {each.stat: each for each in inputs if each.stat not in (r.stat for r in rounds)}
    leads = [by_line(named[name]).inlined(True) for name in family.open_inputs if name in named]
    details = stacked([sheet.details for sheet in sheets], heights)
    varied = [column for column in details if not column.is_uniform]
    notes, numbers = _notes(sheets)
    if any(numbers):
        varied.append(by_line(Column("", "Notes", list(map(Cell, numbers)))))
    given = [each for each in inputs if each.is_uniform and each.stat in first.design.settings]
    return evolve(
        first,
        name=family.name,
        summary=_summary(family, len(sheets), given),
        height=sum(heights),
        leads=leads + rounds,
        columns=stacked([sheet.columns for sheet in sheets], heights) + varied,
        details=[column for column in details if column.is_uniform],
        notes=notes,
        parts=list({part.name: part for sheet in sheets for part in sheet.parts}.values()),
        members=members,
    )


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


def _notes(sheets: Sequence[Sheet]) -> tuple[list[NoteTexts], list[Numeral]]:
    """The notes, numbered unless all members have them, and each member's list of numbers.

    Notes that differ only in their figures count as one, with the figures of its first line.
    """
    wordings: dict[tuple[str, Hashable], dict[str, str]] = {}  # each text with its first owner
    owned: list[set[tuple[str, Hashable]]] = []
    for sheet in sheets:
        owned.append(set())
        for id_, texts in sheet.notes:
            for line, words in enumerate(texts):
                if words:
                    owned[-1].add(key := (id_, shape(words)))
                    firing = f", firing {sheet.line_names([line])}" if sheet.height > 1 else ""
                    wordings.setdefault(key, {}).setdefault(str(words), sheet.name + firing)
    counts = Counter(key for own in owned for key in own)
    partial = (key for key in wordings if counts[key] < len(sheets))
    numbers = {key: number for number, key in enumerate(partial, 1)}
    notes: list[NoteTexts] = []
    for key in sorted(wordings, key=lambda key: numbers.get(key, 0)):
        (text, owner), *others = wordings[key].items()
        number = f"[{numbers[key]}] " if key in numbers else ""
        caveat = f" The figures vary; these are for {owner}." if others else ""
        notes.append((key[0], [number + text + caveat]))
    marks = (sorted(numbers[key] for key in own if key in numbers) for own in owned)
    return notes, [Numeral(",".join(map(str, each))) for each in marks]
