"""A design's stats and inputs as columns, and the `for` lines that say where each is printed.

Catalogs repeat most of their figures, so columns are cached by value and shared between sheets.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from operator import call
from typing import Any

from vdesign.base.figures import precise
from vdesign.base.names import key
from vdesign.base.tables import ESTIMATE, NOTHING, OVERRIDDEN, Cell, Column
from vdesign.design.results import Design
from vdesign.runtime.ir import Key
from vdesign.runtime.primitives import FAULTS, Written
from vdesign.runtime.program import Program, Stat
from vdesign.runtime.values import Damage, Prose, Quantity, Words, pieces
from vdesign.sheet.metric import metric_words, printed_unit

_NUMBERS = float, int
# For each purpose, such as `headline`, the stats and notes that the rules name for it.
Purposes = Mapping[str, Sequence[str]]
# Given a stat's value on each line, and then whether each is an estimate. None if not printed.
_Maker = Callable[..., Column | None]


def stat_columns(
    design: Design, metric: bool, zeros: bool = False
) -> tuple[list[Column], list[Column], list[Column]]:
    """The column that names the lines, if any; the book's stat line; and the other stats."""
    program, outcomes = design.program, design.outcomes
    makers, in_line, others = _makers(program, metric, zeros)
    values, estimates = [each.shown for each in outcomes], [each.estimates for each in outcomes]
    made = list(map(call, makers, *values, *estimates))
    if design.overrides:
        made = [column and _marked(column, design) for column in made]
    return (
        [_lead(program, program.lines.name, *design.rounds)] if program.lines else [],
        list(filter(None, map(made.__getitem__, in_line))),
        list(filter(None, map(made.__getitem__, others))),
    )


@lru_cache(maxsize=32)
def _makers(
    program: Program, metric: bool, zeros: bool
) -> tuple[list[_Maker], list[int], list[int]]:
    """One for each visible stat, and the indexes of those in the stat line and of the others."""
    optional, places = dict(program.columns), program.shown_places
    hiding_zero = () if zeros else _purposes(program).get("hiding zero", ())
    makers = [
        _maker(stat, metric, optional.get(stat.name, True), stat.name in hiding_zero)
        for stat in program.visible
    ]
    others = [place for name, place in places.items() if name not in optional]
    return makers, [places[name] for name in optional], others


def _maker(stat: Stat, metric: bool, optional: bool, hides_zero: bool) -> _Maker:
    name, label, unit = stat.name, stat.label, printed_unit(stat.form, metric)
    symbol, factor = unit.symbol, unit.factor

    @lru_cache(maxsize=1024)
    def column(*figures: Any) -> Column | None:
        height, cells = len(figures) // 2, []
        for line in range(height):
            value, mark = figures[line], ESTIMATE if figures[height + line] else ""
            if value is None or (hides_zero and value == 0):
                cells.append(NOTHING)
            elif isinstance(value, _NUMBERS):
                cells.append(Cell(value * factor, symbol, mark))
            elif symbol and _is_bare(value):
                cells.append(Cell(unit.convert(value), symbol, mark))
            else:
                cells.append(Cell(metric_words(value) if metric else value, "", mark))
        if (optional or hides_zero) and cells.count(NOTHING) == height:
            return None
        return Column(name, label, cells)

    return column


def _is_bare(words: Words) -> bool:
    """Whether a rule gives only numbers in its stat's unit: `480/3,300`, but not `2g`."""
    return isinstance(words, Prose | Quantity) and all(
        each.bare if isinstance(each, Quantity) else each == "/" for each in pieces(words)
    )


def _marked(column: Column, design: Design) -> Column:
    """Mark the figures that the game master has set."""
    cells = [
        Cell(cell.value, cell.unit, OVERRIDDEN)
        if any(override.stat.name == column.stat for override in line)
        else cell
        for cell, line in zip(column.cells, design.overridden, strict=True)
    ]
    return column.with_cells(cells)


@lru_cache(maxsize=1024)
def _lead(program: Program, input_: str, *names: str) -> Column:
    return Column(input_, input_label(program, input_), list(map(Cell, names)), lead=True)


def input_columns(design: Design, metric: bool) -> list[Column]:
    """Each input that applies, in a column of one cell."""
    if not design.program.has_rules:  # Its card lays out its inputs.
        return []
    program, settings, columns = design.program, design.settings, []
    for name, value in design.inputs.items():
        if not metric and name in settings and isinstance(given := settings[name].value, Written):
            value = given.text
        elif isinstance(value, list):
            value = ", ".join(value)
        if value != "":
            columns.append(_input(program, metric, name, value))
    return columns


@lru_cache(maxsize=4096)
def _input(program: Program, metric: bool, name: str, value: Any) -> Column:
    input_ = program.input_named[key(name)]
    form, label = input_.form, input_label(program, name)
    if isinstance(value, bool):
        value = "yes" if value else "no"
    if isinstance(value, str):
        return Column(name, label, [Cell(value)])
    unit = printed_unit(form, metric)
    if unit.notation and form.measure:
        value = float(f"{value * unit.factor:.4g}")
        if name in form.measure.factors and input_.synonyms:  # It is named for its old unit.
            label = input_label(program, input_.synonyms[0])
    return Column(name, label, [Cell(Quantity(precise(value), value, bare=True), unit.symbol)])


@lru_cache(maxsize=1024)
def input_label(program: Program, name: str) -> str:
    """`Barrel`, `TL`, `RoF`."""
    labels = (stat.label for stat in program.stats if stat.label.lower() == name)
    return next(labels, name.upper() if len(name) < 3 else name.replace("_", " ").capitalize())


def label_of(program: Program, name: str) -> str:
    """The label of a stat, or else of an input."""
    place = program.places.get(name)
    return input_label(program, name) if place is None else program.stats[place].label


def purposes_of(design: Design) -> Purposes:
    """A `for` line's condition is asked of the design's first line."""
    program = design.program

    def fails(condition: Key) -> bool:
        try:
            return not program.evaluate(condition, design.scopes[0])
        except FAULTS:  # The design is legal, and must still be printed.
            return True

    return _purposes(program, *[e.when for e in program.purposes if e.when and fails(e.when)])


@lru_cache(maxsize=256)
def _purposes(program: Program, *failed: Key) -> Purposes:
    purposes: dict[str, list[str]] = {"design": []}
    for purpose, names, when in program.purposes:
        if when not in failed:
            purposes.setdefault(purpose, []).extend(names)
            if purpose == "play":  # It undoes an earlier `for design`.
                purposes["design"] = [name for name in purposes["design"] if name not in names]
    return purposes


def has_dice(column: Column) -> bool:
    return any(isinstance(cell.value, Damage) for cell in column.cells)


def for_play(columns: Iterable[Column], purposes: Purposes) -> list[Column]:
    """Leave out the empty columns, and those that only a designer needs.

    A figure that the game master has set is kept, as others may rest on it.
    """
    return [
        each
        for each in columns
        if each.play
        and not each.is_empty
        and (each.stat not in purposes["design"] or OVERRIDDEN in each.marks)
    ]
