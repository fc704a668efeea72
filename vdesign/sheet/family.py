"""A family as one sheet: a row for each line of each member, led by its open inputs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from vdesign.design.results import Design, Family, Weapon
from vdesign.sheet.sheet import (
    EMPTY,
    Column,
    Detail,
    Sheet,
    input_label,
    metric_prose,
    sheet_of,
)

_FIGURE = re.compile(r"\d(?:[\d,.]*\d)?")


def family_sheet(family: Family, members: Sequence[Design], metric: bool) -> Sheet:
    sheets = [sheet_of(member, metric) for member in members]
    first = sheets[0]
    columns, shared = merged_columns(sheets), []
    for column in _detail_columns(sheets):
        if len(set(column.cells)) == 1:
            shared.append(Detail(column.stat, column.label, column.cells[0]))
        else:
            columns.append(column)
    notes, marks = _notes(members, sheets)
    if any(marks):
        columns.append(Column("", "Notes", False, _by_line(sheets, marks)))
    parts = {part.name: part for sheet in sheets for part in sheet.parts}
    return Sheet(
        family.name,
        first.kind,
        first.rulebook,
        first.description,
        _summary(family, sheets),
        [name for sheet in sheets for name in sheet.rounds],
        columns,
        {"": shared},
        notes,
        any(sheet.has_estimates for sheet in sheets),
        list(parts.values()),
        open_inputs=_open_inputs(family, members, sheets, metric),
    )


def merged_columns(sheets: Sequence[Sheet]) -> list[Column]:
    """The columns of several sheets, each running through the lines of them all."""
    heads: dict[str, Column] = {}
    for sheet in sorted(sheets, key=lambda each: -len(each.columns)):
        for column in sheet.columns:
            heads.setdefault(column.label, column)
    cells: dict[str, list[str]] = {label: [] for label in heads}
    for sheet in sheets:
        own = {column.label: column.cells for column in sheet.columns}
        for label in heads:
            cells[label] += own.get(label, [EMPTY] * line_count(sheet))
    return [column._replace(cells=cells[label]) for label, column in heads.items()]


def line_count(sheet: Sheet) -> int:
    return len(sheet.columns[0].cells) if sheet.columns else max(1, len(sheet.rounds))


def _by_line(sheets: Sequence[Sheet], texts: Sequence[str]) -> list[str]:
    pairs = zip(sheets, texts, strict=True)
    return [text for sheet, text in pairs for _ in range(line_count(sheet))]


def _detail_columns(sheets: Sequence[Sheet]) -> list[Column]:
    lines = [
        {
            (stat, label): text
            for stat, label, text in (*sheet.details[""], *sheet.details.get(owner, ()))
        }
        for sheet in sheets
        for owner in sheet.rounds or [""]
    ]
    heads = dict.fromkeys(head for line in lines for head in line)
    return [_bare(Column(*head, True, [line.get(head, EMPTY) for line in lines])) for head in heads]


def _bare(column: Column) -> Column:
    """Move a unit from the cells to the heading, if they differ and all have it."""
    words = {cell.rstrip("*").partition(" ")[2] for cell in column.cells if cell != EMPTY}
    unit = words.pop()
    if words or not unit or " " in unit or len(set(column.cells)) == 1:
        return column
    return column._replace(cells=[cell.replace(f" {unit}", "") for cell in column.cells], unit=unit)


def _open_inputs(
    family: Family, members: Sequence[Design], sheets: Sequence[Sheet], metric: bool
) -> list[Column]:
    first, columns = members[0], []
    assert isinstance(first, Weapon)
    for index, name in enumerate(family.open_inputs):
        if first.program.lines and name == first.program.lines.name:
            continue  # The rounds have a column already.
        texts = [member.membership.values[index] for member in members if member.membership]
        if metric:
            texts = [metric_prose(*pair) for pair in zip(members, texts, strict=True)]
        numeric = all(text[:1].isdigit() for text in texts)
        columns.append(
            Column("", input_label(first.program, name), numeric, _by_line(sheets, texts))
        )
    return columns


def _summary(family: Family, sheets: Sequence[Sheet]) -> str:
    count = f"A family of {len(sheets):,}"
    if family.left_out and family.conditions:
        conditions = " and ".join(family.conditions)
        count += f"; {family.left_out:,} left out as illegal or by `where`: {conditions}"
    elif family.left_out:
        count += f"; {family.left_out:,} illegal member{'s' * (family.left_out > 1)} left out"
    phrases = [sheet.summary.split(", ") for sheet in sheets]
    shared = [phrase for phrase in phrases[0] if phrase and all(phrase in each for each in phrases)]
    return f"{count}. All have: {', '.join(shared)}" if shared else count


def _notes(members: Sequence[Design], sheets: Sequence[Sheet]) -> tuple[list[str], list[str]]:
    """The notes, numbered unless all members have them, and each member's numbers.

    Notes that differ only in their figures count as one, told for the first member that has it.
    """
    wordings: dict[str, dict[str, str]] = {}  # by shape, each with the name of its first member
    shapes = []
    for member, sheet in zip(members, sheets, strict=True):
        shapes.append(dict.fromkeys(_FIGURE.sub("#", note) for note in sheet.notes))
        for note in sheet.notes:
            wordings.setdefault(_FIGURE.sub("#", note), {}).setdefault(note, member.name)
    counts = Counter(shape for own in shapes for shape in own)
    partial = (shape for shape in wordings if counts[shape] < len(sheets))
    numbers = {shape: number for number, shape in enumerate(partial, 1)}
    notes = []
    for shape in sorted(wordings, key=lambda shape: numbers.get(shape, 0)):
        (note, name), *others = wordings[shape].items()
        number = f"[{numbers[shape]}] " if shape in numbers else ""
        notes.append(number + note + f" The figures vary; these are for {name}." * bool(others))
    marks = (sorted(numbers[shape] for shape in own if shape in numbers) for own in shapes)
    return notes, [",".join(map(str, each)) for each in marks]
