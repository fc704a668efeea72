"""A design's figures and notes as typed columns, which every format lays out in its own way."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import compress, count
from typing import Any, NamedTuple

from attrs import define, evolve, field

from vdesign.base.tables import MARKS, NOTHING, Cell, Column, Table
from vdesign.design.results import SUMMARY, Design, public
from vdesign.design.settings import OVERRIDE, Override
from vdesign.runtime.program import Form
from vdesign.runtime.values import Quantity, Words, pieces
from vdesign.sheet import entries
from vdesign.sheet.columns import Purposes, for_play, label_of, purposes_of, stat_columns
from vdesign.sheet.metric import metric_words, printed_unit

SECRET = "For the game master"  # the heading of `secrets`
_REMARK = "#remark"  # the id of a card's notes that are not for play

# A note's id, and its text on each line that has it.
NoteTexts = tuple[str, Sequence[Words | None]]


class DetailGroup(NamedTuple):
    rounds: str  # the names of the lines that have these figures, or "" for all lines
    line: int  # the first of those
    figures: Sequence[Column]  # each with its figure in its first cell


@define
class Sheet:
    """Every column has a cell for each line: each round of a gun, or of each member of a family."""

    design: Design  # in a family, the first member
    name: str
    summary: Words
    height: int  # the number of lines
    leads: list[Column]  # the columns that name the lines
    columns: list[Column]  # the stat line, as the book has it
    details: list[Column]  # the other stats
    notes: list[NoteTexts]
    metric: bool = False
    parts: Sequence[Sheet] = ()  # of the designs that it names, such as a launcher's missile
    tables: Sequence[Table] = ()  # such as a profile's range bands
    paragraphs: Sequence[str] = ()  # printed after the description
    items: Table | None = None  # of `tables`, the one whose rows add up to the stat line
    members: Sequence[Design] = ()  # empty unless it is a family's
    _purposes: Purposes | None = field(default=None, repr=False)

    @property
    def badge(self) -> str:
        """A warning beside the name."""
        return "GM only" if self.design.gm_only else ""

    @property
    def secrets(self) -> list[str]:
        """The game master's notes, if the design was built for the game master."""
        return [notes] if (notes := self.design.gm_notes) else []

    @property
    def prose(self) -> list[str]:
        """The author's description, and any further paragraphs."""
        return list(filter(None, (self.design.description, *self.paragraphs)))

    @property
    def table(self) -> Table:
        return Table(self.leads + self.columns)

    @property
    def figures(self) -> list[Column]:
        return self.columns + self.details

    @property
    def shared(self) -> list[Column]:
        """The details that are the same on every line."""
        return self.details if self.height == 1 else [c for c in self.details if c.is_uniform]

    @property
    def varied(self) -> list[Column]:
        return [] if self.height == 1 else [c for c in self.details if not c.is_uniform]

    @property
    def attacker(self) -> Sheet:
        """The sheet that has the range and damage: a launcher's missile, or else this one."""
        return self.parts[0] if len(self.parts) == 1 else self

    @property
    def purposes(self) -> Purposes:
        if self._purposes is None:
            self._purposes = purposes_of(self.design)
        return self._purposes

    @property
    def detail_groups(self) -> list[DetailGroup]:
        """Each detail once, grouped by the lines that have it. The shared details are first."""
        shared = self.shared
        groups: dict[tuple[int, ...], list[Column]] = {(): shared} if shared else {}
        for column in self.varied:
            owners: dict[str, list[int]] = {}
            for line, cell in enumerate(column.cells):
                if cell.value is not None:
                    owners.setdefault(str(cell), []).append(line)
            for lines in owners.values():
                own = column.with_cells([column.cells[lines[0]]])
                groups.setdefault(tuple(lines), []).append(own)
        return [
            DetailGroup(self.line_names(lines), lines[0] if lines else 0, groups[lines])
            for lines in sorted(groups)
        ]

    def line_names(self, lines: Iterable[int]) -> str:
        return ", ".join([str(self.leads[-1].cells[line]) for line in lines])

    def by_line(self, letters: bool = True) -> Table | None:
        """The details that differ by line and, with `letters`, the figures of notes that do."""
        if self.height == 1:
            return None
        varied = self.varied + self.worded(letters)[1]
        return Table(self.leads + varied, f"By {self.leads[-1].label.lower()}") if varied else None

    def sentences(self, letters: bool = True) -> list[str]:
        return self.worded(letters)[0]

    def all_sentences(self, letters: bool = True) -> list[str]:
        """The sentences of this sheet and then of its parts."""
        sentences = self.worded(letters)[0]
        for part in self.parts:
            sentences += [each for each in part.worded(letters)[0] if each not in sentences]
        return sentences

    def worded(self, letters: bool = True) -> tuple[list[str], list[Column]]:
        """Each note once, led by the names of its lines unless it is about all of them.

        With `letters`, texts that differ only in their figures are one sentence. A letter such as
        [a] stands for each figure that differs, and the columns give its values.
        """
        general: list[str] = []
        particular: list[str] = []
        figures: list[Column] = []
        for _, texts in self.notes:
            if texts.count(texts[0]) == len(texts):
                general.append(str(texts[0]))
                continue
            wordings: dict[Hashable, dict[int, Words]] = {}
            for line, words in enumerate(texts):
                if words:
                    wordings.setdefault(shape(words) if letters else str(words), {})[line] = words
            for by_line in wordings.values():
                text = "".join(_lettered(by_line, self.height, figures))
                if len(by_line) == self.height:
                    general.append(text)
                else:
                    particular.append(f"{self.line_names(by_line)}: {text}")
        return list(dict.fromkeys(general + particular)), figures

    def for_play(self) -> Sheet:
        """A copy without the figures and notes that only a designer needs."""
        purposes, tables = self.purposes, (table for table in self.tables if table.play)
        return evolve(
            self,
            columns=for_play(self.columns, purposes),
            details=for_play(self.details, purposes),
            notes=[note for note in self.notes if note[0] not in (_REMARK, *purposes["design"])],
            parts=[part.for_play() for part in self.parts],
            tables=[each._replace(columns=for_play(each.columns, purposes)) for each in tables],
        )


def shape(words: Words) -> Hashable:
    """The pieces of a text, less its figures."""
    return tuple(None if isinstance(piece, Quantity) else piece for piece in pieces(words))


def _lettered(by_line: dict[int, Words], height: int, figures: list[Column]) -> Iterator[str]:
    """Merge texts of one shape. A figure that differs becomes a letter, and joins `figures`."""
    for versions in zip(*map(pieces, by_line.values()), strict=True):
        if len(set(map(str, versions))) == 1:
            yield str(versions[0])
            continue
        own = dict(zip(by_line, map(Cell, versions), strict=True))
        turn, place = divmod(len(figures), 26)
        letter = f"[{chr(ord('a') + place) * (turn + 1)}]"
        figures.append(Column("", f"Note {letter}", [own.get(n, NOTHING) for n in range(height)]))
        yield letter


def footnotes(*sheets: Sheet) -> list[str]:
    """The meaning of each mark that some sheets use."""
    marks = ""
    for sheet in sheets:
        for columns in (sheet.columns, sheet.details, *[each.columns for each in sheet.tables]):
            for column in columns:
                marks += column.marks
    return [note for mark, note in MARKS.items() if mark in marks]


def with_parts(designs: Sequence[Design]) -> list[Design]:
    """The designs, and then those that they name, such as a launcher's missile."""
    parts = [part for design in designs for part in design.references.values()]
    return list(dict.fromkeys([*designs, *(with_parts(parts) if parts else ())]))


def sheet_of(design: Design, metric: bool = False, zeros: bool = False) -> Sheet:
    """With `zeros`, it keeps the zeros that the rules hide from readers."""
    if card := design.card:
        notes: list[NoteTexts] = [("", [text]) for text in card.notes]
        notes += ((_REMARK, [text]) for text in card.remarks)
        figures = [column.inlined() for column in card.columns], card.details
        name, summary = design.name, design.summary
        return Sheet(design, name, summary, 1, [], *figures, notes, tables=card.tables)
    place = design.program.places.get(SUMMARY)
    words = (place is not None and design.outcomes[0].stats[place]) or ""
    sheet = Sheet(
        design,
        design.name,
        metric_words(words) if metric else words,
        len(design.outcomes),
        *stat_columns(design, metric, zeros),
        _notes(design, metric),
        metric,
        [sheet_of(part, metric) for part in design.references.values()],
    )
    if design.overrides:
        sheet.notes += _override_notes(design, [column.stat for column in sheet.figures])
    if design.targets:
        sheet.tables = [_targets(design, metric)]
    if design.program.entries:
        _add_entries(sheet, design)
    return sheet


def _notes(design: Design, metric: bool) -> list[NoteTexts]:
    texts = list(zip(*[each.notes for each in design.outcomes], strict=True))
    if metric:
        texts = [tuple(text and metric_words(text) for text in own) for own in texts]
    notes = design.program.notes
    return [(notes[at].id, texts[at]) for at in compress(count(), map(any, texts))]


def _override_notes(design: Design, printed: list[str]) -> Iterator[NoteTexts]:
    """Tell of each overridden stat that has no column, as under the 4th edition."""
    from vdesign.design.conditions import describe

    def sentence(override: Override) -> str:
        stat, value = override.stat, describe(override.stat.form, override.value)
        return f"The game master has set the design's {stat.label} to {value}."

    lines = [{each.stat.name: sentence(each) for each in line} for line in design.overridden]
    for name in design.overrides:
        if name not in printed:
            yield OVERRIDE, [line.get(name) for line in lines]


def _targets(design: Design, metric: bool) -> Table:
    """Each `near` line beside its result."""

    def cell(form: Form, value: Any) -> Cell:
        if form.choice or not isinstance(value, float):
            return Cell(public(form, value))
        symbol, factor, _ = printed_unit(form, metric)
        return Cell(value * factor, symbol)

    rows = (
        (label_of(design.program, of.name), ammo, cell(of.form, target), cell(of.form, result))
        for of, ammo, target, result in design.targets
    )
    return Table.of_rows(("Near", "Ammo", "Target", "Result"), rows, "Targets", leads=1, play=False)


def _add_entries(sheet: Sheet, design: Design) -> None:
    """Add the entries' tables and notes. A stat that is text, as Weaponry is, is a paragraph."""
    metric, stats = sheet.metric, entries.summed_stats(design, sheet.columns)
    sheet.paragraphs = [f"{c.label}: {c.cells[0]}" for c in sheet.details if not c.is_numeric]
    sheet.details = [column for column in sheet.details if column.is_numeric]
    sheet.items = entries.items(design, stats, metric)
    subtotals = entries.subtotals(design, stats, metric)
    sheet.tables = [*entries.stat_lines(design, metric), sheet.items, *subtotals]
    for entry in design.entries:
        if any(entry.outcomes[0].notes):
            sheet.notes += _notes(entry, metric)
