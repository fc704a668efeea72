"""A design's figures and notes as typed columns, which every format lays out in its own way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, compress, repeat
from operator import attrgetter, call, is_
from typing import Any, NamedTuple

from attrs import define, evolve

from vdesign.base.tables import ESTIMATE, MARKS, NOTHING, OVERRIDDEN, Cell, Column, Table
from vdesign.design.entries import Compound
from vdesign.design.results import SUMMARY, Card, Design, public
from vdesign.design.settings import OVERRIDE, Override
from vdesign.runtime.ir import Key
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Form, Input, Program, Purpose, Stat
from vdesign.runtime.values import Prose, Quantity, Words, pieces
from vdesign.sheet import entries
from vdesign.sheet.metric import metric_cell, metric_words
from vdesign.sheet.notes import Sentence, worded

SECRET = "For the game master"  # the heading of `secrets`
_COLUMNS, _CELLS, _MARK = map(attrgetter, ("columns", "cells", "mark"))


class DetailGroup(NamedTuple):
    lines: str  # their names, unless they are all the lines
    first: int
    columns: list[Column]  # each with one cell


@define
class Sheet:
    """Every column has a cell for each line: each round of a gun, or of each of a family."""

    designs: Sequence[Design]  # one, or the members of a family
    name: str
    summary: Words
    leads: list[Column]  # what tells the lines apart
    columns: list[Column]  # the stat line, as the book has it
    details: list[Column]  # the other stats
    notes: list[Column]
    metric: bool = False
    parts: Sequence[Sheet] = ()  # the designs that it names, such as a launcher's missile
    tables: Sequence[Table] = ()  # such as a profile's range bands
    paragraphs: Sequence[str] = ()  # printed after the description
    items: Table | None = None  # of `tables`, the one whose rows add up to its figures
    is_family: bool = False
    letters: bool = True  # whether notes may refer to `by_line` for their figures, as [a]
    _purposes: Mapping[str, Sequence[str]] | None = None

    @property
    def design(self) -> Design:
        return self.designs[0]

    @property
    def badge(self) -> str:
        """A warning beside the name."""
        return "GM only" if self.design.gm_only else ""

    @property
    def secrets(self) -> list[str]:
        """What is printed in a box for the game master, if it was built for one."""
        return [notes] if (notes := self.design.gm_notes) else []

    @property
    def table(self) -> Table:
        return Table([*self.leads, *self.columns])

    @property
    def figures(self) -> list[Column]:
        return [*self.columns, *self.details]

    @property
    def height(self) -> int:
        return len(self.leads[0].cells) if self.leads else 1

    @property
    def shared(self) -> list[Column]:
        """The details that are the same on every line."""
        return self.details if self.height == 1 else [c for c in self.details if c.is_uniform]

    @property
    def by_line(self) -> Table | None:
        """The other details, and the figures of notes that differ from line to line."""
        if self.height == 1:
            return None
        varied = [column for column in self.details if not column.is_uniform]
        varied += worded(self.notes, self.leads, self.letters)[1]
        return (
            Table([*self.leads, *varied], f"By {self.leads[-1].label.lower()}") if varied else None
        )

    @property
    def detail_groups(self) -> list[DetailGroup]:
        """Each detail once, grouped by the lines that have it, with those of all lines first."""
        groups: dict[tuple[int, ...], list[Column]] = {(): []}
        for column in self.details:
            owners: dict[str, list[int]] = {}
            for line, cell in enumerate(column.cells):
                if cell.value is not None:
                    owners.setdefault(str(cell), []).append(line)
            for lines in owners.values():
                own = column._replace(cells=(column.cells[lines[0]],))
                groups.setdefault(tuple(lines) * (len(lines) < self.height), []).append(own)
        return [
            DetailGroup(
                ", ".join(str(self.leads[-1].cells[n]) for n in lines), min(lines, default=0), own
            )
            for lines, own in sorted(groups.items())
            if own
        ]

    @property
    def sentences(self) -> list[Sentence]:
        """Each note once, with the lines that it is about."""
        if self.height == 1:
            return list(dict.fromkeys([Sentence(str(note.cells[0].value)) for note in self.notes]))
        return worded(self.notes, self.leads, self.letters)[0]

    @property
    def marks(self) -> set[str]:
        columns = chain(self.columns, self.details, *map(_COLUMNS, self.tables))
        return set(map(_MARK, chain.from_iterable(map(_CELLS, columns))))

    @property
    def prose(self) -> list[str]:
        """The author's description, and any further paragraphs."""
        return list(filter(None, (self.design.description, *self.paragraphs)))

    def purpose(self, name: str) -> Sequence[str]:
        """The stats and notes that the rules name on their `for NAME:` lines."""
        if self._purposes is None:
            self._purposes = purposes_of(self.design)
        return self._purposes.get(name, ())

    def for_play(self) -> Sheet:
        """The same, less what only a designer needs."""
        left_out = self.purpose("design")

        def kept(columns: Sequence[Column]) -> list[Column]:
            return [c for c in columns if c.play and c.stat not in left_out and not c.is_empty]

        return evolve(
            self,
            columns=kept(self.columns),
            details=kept(self.details),
            notes=kept(self.notes),
            parts=[part.for_play() for part in self.parts],
            tables=[each._replace(columns=kept(each.columns)) for each in self.tables if each.play],
        )


def purposes_of(weapon: Design) -> Mapping[str, Sequence[str]]:
    program, scope = weapon.program, weapon.scopes[0]

    def holds(definition: Key) -> bool:
        try:
            return bool(program.evaluate(definition, scope))
        except FAULTS:  # The design is legal, and must still be printed.
            return False

    return _gathered(*[each for each in program.purposes if not each.when or holds(each.when)])


@lru_cache(maxsize=256)
def _gathered(*lines: Purpose) -> Mapping[str, Sequence[str]]:
    """The names for each purpose, in order. `play` takes back what `design` has named."""
    purposes: dict[str, list[str]] = {"design": []}
    for purpose, names, _ in lines:
        purposes.setdefault(purpose, []).extend(names)
        if purpose == "play":
            purposes["design"] = [name for name in purposes["design"] if name not in names]
    return purposes


def footnotes(*sheets: Sheet) -> list[str]:
    """What the marks on some sheets mean."""
    marks: set[str] = set()
    for sheet in sheets:
        marks |= sheet.marks
    return list(compress(MARKS.values(), map(marks.__contains__, MARKS)))


def with_parts(designs: Sequence[Design]) -> list[Design]:
    """The designs, and then those that they name, such as a launcher's missile."""
    parts = [part for design in designs for part in design.references.values()]
    return list(dict.fromkeys([*designs, *(with_parts(parts) if parts else ())]))


def sheet_of(design: Design, metric: bool = False, zeros: bool = False) -> Sheet:
    """With `zeros`, it keeps even those that the rules hide from readers."""
    card = design.card
    return _card_sheet(design, card) if card else _weapon_sheet(design, metric, zeros)


def _card_sheet(design: Design, card: Card) -> Sheet:
    notes = [*((text, True) for text in card.notes), *((text, False) for text in card.remarks)]
    return Sheet(
        (design,),
        design.name,
        design.summary,
        [],
        [column._replace(inline=True) for column in card.columns],
        card.details,
        [Column("", "", (Cell(text),), play=play) for text, play in notes],
        tables=card.tables,
    )


def _weapon_sheet(weapon: Design, metric: bool, zeros: bool) -> Sheet:
    layout, outcomes = _layout(weapon.program, metric, zeros), weapon.outcomes
    shown, guessed = [each.shown for each in outcomes], [each.estimates for each in outcomes]
    stat = list(map(call, layout.stats, zip(*shown, *guessed, strict=True))).__getitem__
    texts = list(zip(*[each.notes for each in outcomes], strict=True))
    notes = compress(zip(layout.notes, texts, strict=True), map(any, texts))
    place = weapon.program.places.get(SUMMARY)
    summary = (place is not None and outcomes[0].stats[place]) or ""
    sheet = Sheet(
        (weapon,),
        weapon.name,
        metric_words(summary) if metric else summary,
        [layout.lead(*weapon.rounds)] if layout.lead else [],
        list(filter(None, map(stat, layout.columns))),
        list(filter(None, map(stat, layout.details))),
        [note(own) for note, own in notes],
        metric,
        [sheet_of(part, metric) for part in weapon.references.values()],
    )
    if weapon.overrides:
        _mark_overrides(sheet, weapon)
    if weapon.targets:
        sheet.tables = [*sheet.tables, _targets(weapon, metric)]
    if isinstance(weapon, Compound):
        _add_entries(sheet, weapon)
    return sheet


def _targets(weapon: Design, metric: bool) -> Table:
    """Each `near` line beside its result."""

    def cell(form: Form, value: Any) -> Cell:
        if form.choice or not isinstance(value, float):
            return Cell(public(form, value))
        return metric_cell(Cell(value, form.unit), form) if metric else Cell(value, form.unit)

    rows = (
        (label_of(weapon.program, of.name), ammo, cell(of.form, target), cell(of.form, result))
        for of, ammo, target, result in weapon.targets
    )
    return Table.of_rows(("Near", "Ammo", "Target", "Result"), rows, "Targets", leads=1, play=False)


def _add_entries(sheet: Sheet, design: Compound) -> None:
    """Its stats that are text, such as a loadout's weaponry, are paragraphs."""
    texts = [each for each in sheet.details if not each.is_numeric]
    sheet.paragraphs = [f"{each.label}: {each.cells[0]}" for each in texts]
    sheet.details = [each for each in sheet.details if each not in texts]
    sheet.items = entries.items(design, sheet.columns, sheet.metric)
    sheet.tables = [
        *entries.stat_lines(design, partial(_stat_line, metric=sheet.metric)),
        sheet.items,
        *entries.subtotals(design, sheet.columns, sheet.metric),
    ]
    notes = {note: None for entry in design.entries for note in entries.notes(entry)}
    sheet.notes += (_note_column(id_, sheet.metric, [text]) for id_, text in notes)


@lru_cache(maxsize=1024)
def _stat_line(design: Design, metric: bool) -> Table:
    return sheet_of(design, metric).for_play().table


def _mark_overrides(sheet: Sheet, weapon: Design) -> None:
    """One that has no column, as under the 4th edition, goes in a note."""
    lines = [{each.stat.name: each for each in line} for line in weapon.overridden]

    def marked(column: Column) -> Column:
        cells = zip(column.cells, lines, strict=True)
        marks = (c._replace(mark=OVERRIDDEN) if column.stat in line else c for c, line in cells)
        return column._replace(cells=tuple(marks))

    from vdesign.design.conditions import describe

    def note(override: Override | None) -> Words | None:
        if not override:
            return None
        stat, value = override.stat, describe(override.stat.form, override.value)
        return f"The game master has set the design's {stat.label} to {value}."

    sheet.columns, sheet.details = (
        list(map(marked, sheet.columns)),
        list(map(marked, sheet.details)),
    )
    printed = {column.stat for column in sheet.figures}
    sheet.notes += [
        _note_column(OVERRIDE, False, [note(line.get(name)) for line in lines])
        for name in weapon.overrides
        if name not in printed
    ]


class _ColumnMakers(NamedTuple):
    """How to make a kind's columns. Catalogs repeat most figures, so each maker remembers."""

    stats: list[Callable[[tuple[Any, ...]], Column | None]]  # in the order of `Outcome.shown`
    notes: list[Callable[[tuple[Words | None, ...]], Column]]
    lead: Callable[..., Column] | None
    columns: list[int]  # places in `stats`
    details: list[int]


@lru_cache(maxsize=32)
def _layout(program: Program, metric: bool, zeros: bool) -> _ColumnMakers:
    remembered = lru_cache(maxsize=1024)
    optional = dict(program.columns)
    places = {stat.name: index for index, stat in enumerate(program.visible)}
    columns = [places.pop(name) for name in optional]
    hidden = () if zeros else _gathered(*program.purposes).get("hiding zero", ())
    return _ColumnMakers(
        [
            remembered(
                _column_maker(stat, metric, optional.get(stat.name, True), stat.name in hidden)
            )
            for stat in program.visible
        ],
        [remembered(partial(_note_column, note.id, metric)) for note in program.notes],
        program.lines and remembered(partial(_lead_column, program, program.lines)),
        columns,
        list(places.values()),
    )


def _column_maker(
    stat: Stat, metric: bool, optional: bool, hides_zero: bool
) -> Callable[[tuple[Any, ...]], Column | None]:
    name, label, unit = stat.name, stat.label, stat.form.unit

    def make(figures: tuple[Any, ...]) -> Column | None:
        """`figures` has the stat's value on each line, and then whether each is an estimate."""
        lines, cells = len(figures) // 2, []
        for line in range(lines):
            value, mark = figures[line], ESTIMATE if figures[lines + line] else ""
            if value is None or (hides_zero and value == 0):
                cells.append(NOTHING)
                continue
            cell = Cell(value, unit if type(value) is float or _is_figure(value) else "", mark)
            cells.append(metric_cell(cell, stat.form) if metric else cell)
        if (optional or hides_zero) and all(map(is_, cells, repeat(NOTHING))):
            return None
        return Column(name, label, tuple(cells))

    return make


def _is_figure(value: float | Words) -> bool:
    """Whether it is in its stat's unit, as `480/3,300` is and `2g` or `T` is not."""
    if isinstance(value, Prose | Quantity):
        return all(
            each.bare if isinstance(each, Quantity) else each == "/" for each in pieces(value)
        )
    return isinstance(value, int | float)


def _note_column(id_: str, metric: bool, texts: Iterable[Words | None]) -> Column:
    cells = [Cell(metric_words(text) if metric else text) if text else NOTHING for text in texts]
    return Column(id_, "", tuple(cells))


def _lead_column(program: Program, input_: Input, *names: str) -> Column:
    return Column(input_.name, input_label(program, input_.name), tuple(map(Cell, names)), True)


def input_label(program: Program, name: str) -> str:
    """`Barrel`, `TL`, `RoF`."""
    labels = (stat.label for stat in program.stats if stat.label.lower() == name)
    return next(labels, name.upper() if len(name) < 3 else name.replace("_", " ").capitalize())


def label_of(program: Program, name: str) -> str:
    """What a sheet calls a stat, or else an input."""
    place = program.places.get(name)
    return input_label(program, name) if place is None else program.stats[place].label
