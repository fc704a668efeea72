"""The tables of a design that has entries: its weapons' stat lines, its items and its subtotals."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from vdesign.base.figures import NOISE, figure
from vdesign.base.tables import ESTIMATE, NOTHING, Cell, Column, Table, stacked
from vdesign.design.results import Counted, Design
from vdesign.runtime.program import COUNT, Stat
from vdesign.sheet.columns import for_play, purposes_of, stat_columns
from vdesign.sheet.metric import printed_unit

_Figure = tuple[object, bool]  # a value, and whether it is an estimate


def stat_lines(design: Design, metric: bool) -> Iterator[Table]:
    """A table for each kind of design that the entries name, with only the rounds carried."""
    carried: dict[Design, dict[int, None]] = {}
    for entry in design.entries:
        for named in entry.references.values():
            lines = _counted_lines(entry) or range(len(named.outcomes))
            carried.setdefault(named, {}).update(dict.fromkeys(lines))
            for part in named.references.values():
                carried[part] = {0: None}
    kinds: dict[str, list[list[Column]]] = {}
    for named, rows in carried.items():
        kinds.setdefault(named.kind, []).append(_stat_line(named, metric, *rows))
    for kind, tables in kinds.items():
        columns = stacked(tables, [len(each[0].cells) for each in tables])
        yield Table(columns, f"{kind.capitalize()} stats")


def _counted_lines(entry: Design) -> list[int]:
    """The lines that an entry counts, as in a weapon's `load: 25 APFSDS`."""
    lists = [each.value for each in entry.settings.values() if isinstance(each.value, list)]
    return [each.line for items in lists for each in items if isinstance(each, Counted)]


@lru_cache(maxsize=1024)
def _stat_line(design: Design, metric: bool, *lines: int) -> list[Column]:
    leads, columns, _ = stat_columns(design, metric)
    name = Column("", "Name", [Cell(design.name)] * len(lines), lead=True)
    own = *leads, *for_play(columns, purposes_of(design))
    return [name, *(each.with_cells([each.cells[line] for line in lines]) for each in own)]


def summed_stats(design: Design, totals: Iterable[Column]) -> list[Stat]:
    """The stats of the printed totals that are numbers."""
    program, values = design.program, design.outcomes[0].stats
    places = [program.places[column.stat] for column in totals]
    return [program.stats[place] for place in places if isinstance(values[place], float)]


def items(design: Design, stats: Sequence[Stat], metric: bool) -> Table:
    """A row for each entry that has figures, and one for any change that is made to their sums."""
    summed, by = {stat.name for stat in stats}, design.program.subtotals
    entries = [each for each in design.entries if not summed.isdisjoint(each.program.places)]
    names = list(map(_with_count, entries))
    groups = [entry.facts[0][by] for entry in entries] if by else []
    figures = [[_figure(entry, stat.name) for entry in entries] for stat in stats]
    changes = [_change(design, stat, own) for stat, own in zip(stats, figures, strict=True)]
    if any(changes):
        names.append("Adjustment")
        groups.append(None)
        for own, change in zip(figures, changes, strict=True):
            own.append((change, False))
    columns = [Column("", "Item", list(map(Cell, names)), lead=True)]
    if by:
        columns.append(Column(by, by.capitalize(), list(map(Cell, groups))))
    columns += (_column(stat, own, metric) for stat, own in zip(stats, figures, strict=True))
    return Table(columns, "Items", play=False)


def subtotals(design: Design, stats: Sequence[Stat], metric: bool) -> Iterator[Table]:
    if not ((by := design.program.subtotals) and (groups := design.subtotals)):
        return
    estimated = {
        (group, stat)
        for group, entries in (design.groups if any(design.outcomes[0].estimates) else ())
        for entry in entries
        for stat in entry.estimates
    }
    columns = [Column(by, by.capitalize(), [Cell(group) for group, _ in groups], lead=True)]
    for stat in stats:
        figures = [(sums[stat.name], (group, stat.name) in estimated) for group, sums in groups]
        columns.append(_column(stat, figures, metric))
    yield Table(columns, f"By {by}", play=False)


def _with_count(entry: Design) -> str:
    count = entry.facts[0][COUNT]
    if isinstance(count, float) and count > 1:
        return f"{figure(count)} × {entry.name}"
    return entry.name


def _figure(entry: Design, stat: str) -> _Figure:
    program, outcome = entry.program, entry.outcomes[0]
    if (place := program.shown_places.get(stat)) is None:
        return None, False
    return outcome.stats[program.places[stat]], outcome.estimates[place]


def _change(design: Design, stat: Stat, figures: Iterable[_Figure]) -> float | None:
    """The amount that a house rule or an override adds to the sum of the entries' figures."""
    total: float = design.outcomes[0].stats[design.program.places[stat.name]]
    change = total - sum([value for value, _ in figures if isinstance(value, float)])
    return change if abs(change) > NOISE * max(1, abs(total)) else None


def _column(stat: Stat, figures: Iterable[_Figure], metric: bool) -> Column:
    symbol, factor, _ = printed_unit(stat.form, metric)
    cells = [
        Cell(value * factor, symbol, ESTIMATE if is_estimate and value else "")
        if isinstance(value, float)
        else NOTHING
        for value, is_estimate in figures
    ]
    return Column(stat.name, stat.label, cells)
