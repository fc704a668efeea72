"""The tables of a design that has entries: what it fires, its items, and its subtotals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from vdesign.base.figures import NOISE, figure
from vdesign.base.tables import ESTIMATE, NOTHING, Cell, Column, Table, merged
from vdesign.design.entries import Compound
from vdesign.design.results import Counted, Design
from vdesign.runtime.program import COUNT, Stat
from vdesign.runtime.values import Words
from vdesign.sheet.metric import metric_cell

# A design's stat line, with a row for each of its lines.
StatLine = Callable[[Design], Table]


def counted(entry: Design) -> list[Counted]:
    """The lines that an entry counts, as a weapon does its load."""
    values = (each.value for each in entry.settings.values() if isinstance(each.value, list))
    return [each for value in values for each in value if isinstance(each, Counted)]


def notes(entry: Design) -> Iterator[tuple[str, Words]]:
    texts = zip(entry.program.notes, entry.outcomes[0].notes, strict=True)
    return ((note.id, text) for note, text in texts if text)


def stat_lines(design: Compound, stat_line: StatLine) -> Iterator[Table]:
    """A table for each kind of design that the entries name, with only the rounds carried."""
    carried: dict[Design, dict[int, None]] = {}
    for entry in design.entries:
        for named in entry.references.values():
            lines = [each.line for each in counted(entry)] or range(len(named.rounds) or 1)
            carried.setdefault(named, {}).update(dict.fromkeys(lines))
            carried |= {part: {0: None} for part in named.references.values()}
    kinds: dict[str, list[list[Column]]] = {}
    for named, rows in carried.items():
        name = Column("", "Name", (Cell(named.name),) * len(rows), lead=True)
        own = (_rows(column, rows) for column in stat_line(named).columns)
        kinds.setdefault(named.kind, []).append([name, *own])
    for kind, tables in kinds.items():
        columns = merged(tables, [len(each[0].cells) for each in tables])
        yield Table(columns, f"{kind.capitalize()} stats")


def _rows(column: Column, rows: Iterable[int]) -> Column:
    cells = column.cells
    return column if len(cells) == 1 else column._replace(cells=tuple(cells[row] for row in rows))


def items(design: Compound, totals: Sequence[Column], metric: bool) -> Table:
    """A row for each entry that has figures, and one for any change that is made to their sums."""
    program, stats = design.program, _stats(design, totals)
    entries = [e for e in design.entries if any(stat.name in e.program.places for stat in stats)]
    names = [_with_count(entry) for entry in entries]
    rows = [[_cell(entry, stat) for stat in stats] for entry in entries]
    changes = [_change(design, stat, cells) for stat, *cells in zip(stats, *rows, strict=True)]
    places = [entry.facts[0][program.subtotals or ""] for entry in entries]
    if changes.count(NOTHING) < len(changes):
        names, places, rows = [*names, "Adjustment"], [*places, None], [*rows, changes]
    columns = [Column("", "Item", tuple(map(Cell, names)), lead=True)]
    if by := program.subtotals:
        columns.append(Column(by, by.capitalize(), tuple(map(Cell, places))))
    return Table([*columns, *_columns(stats, rows, metric)], "Items", play=False)


def subtotals(design: Compound, totals: Sequence[Column], metric: bool) -> Iterator[Table]:
    if not ((by := design.program.subtotals) and (groups := design.subtotals)):
        return
    stats = _stats(design, totals)
    guessed = {
        (group, stat)
        for group, entries in (design.groups if any(design.outcomes[0].estimates) else ())
        for entry in entries
        for stat in entry.estimates
    }
    rows = [
        [_figure(figures[stat.name], stat, (group, stat.name) in guessed) for stat in stats]
        for group, figures in groups
    ]
    names = Column(by, by.capitalize(), tuple(Cell(group) for group, _ in groups), lead=True)
    yield Table([names, *_columns(stats, rows, metric)], f"By {by}", play=False)


def _stats(design: Design, totals: Sequence[Column]) -> list[Stat]:
    """Those of the printed totals that are numbers."""
    program, values = design.program, design.outcomes[0].stats
    places = (program.places[column.stat] for column in totals)
    return [program.stats[place] for place in places if isinstance(values[place], float)]


def _change(design: Design, stat: Stat, cells: list[Cell]) -> Cell:
    """What a house rule or an override adds to the sum of the entries' figures."""
    total = design.outcomes[0].stats[design.program.places[stat.name]]
    change = total - sum([cell.value or 0 for cell in cells])
    return Cell(change, stat.form.unit) if abs(change) > NOISE * max(1, abs(total)) else NOTHING


def _with_count(entry: Design) -> str:
    count = entry.facts[0][COUNT]
    return (
        f"{figure(count)} × {entry.name}" if isinstance(count, float) and count > 1 else entry.name
    )


def _cell(entry: Design, stat: Stat) -> Cell:
    program, outcome = entry.program, entry.outcomes[0]
    if (place := program.shown_places.get(stat.name)) is None:
        return NOTHING
    return _figure(outcome.stats[program.places[stat.name]], stat, outcome.estimates[place])


def _figure(value: object, stat: Stat, is_estimate: bool) -> Cell:
    if not isinstance(value, float):
        return NOTHING
    return Cell(value, stat.form.unit, ESTIMATE * (is_estimate and value != 0))


def _columns(stats: list[Stat], rows: list[list[Cell]], metric: bool) -> Iterator[Column]:
    for stat, *cells in zip(stats, *rows, strict=True):
        converted = (metric_cell(cell, stat.form) for cell in cells) if metric else cells
        yield Column(stat.name, stat.label, tuple(converted))
