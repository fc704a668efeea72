"""A design as the text of every sheet. Columns are chosen and figures formatted only here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, compress, groupby
from operator import call
from typing import Any, NamedTuple

from attrs import Factory, define

from vdesign.base.figures import figure, with_unit
from vdesign.design.results import Design, Weapon
from vdesign.runtime.program import Program, Stat

EMPTY = "—"
ESTIMATE = "*"
ESTIMATE_NOTE = f"{ESTIMATE} Estimate: the rule is reconstructed."


class Column(NamedTuple):
    stat: str
    label: str
    numeric: bool
    cells: Sequence[str]  # one for each line
    unit: str = ""  # of cells that print none


class Detail(NamedTuple):
    """A figure with no column. It carries its unit."""

    stat: str
    label: str
    text: str


class Table(NamedTuple):
    """A further table with a title, such as a profile's range bands."""

    title: str
    header: list[str]
    rows: list[list[str]]


@define
class Sheet:
    name: str
    kind: str
    rulebook: str  # with any patches switched
    description: str
    summary: str
    rounds: list[str]  # the name of each line, if the kind has lines
    columns: list[Column]
    details: dict[str, list[Detail]]  # by round; under "" those that all share
    notes: list[str]
    has_estimates: bool
    parts: list[Sheet]  # the designs that it names, such as a launcher's missile
    tables: list[Table] = Factory(list)
    open_inputs: list[Column] = Factory(list)  # of a family, whose lines are all its members'

    @property
    def leads(self) -> list[Column]:
        """The columns that tell the lines apart."""
        if not self.rounds:
            return self.open_inputs
        return [*self.open_inputs, Column("ammo", "Ammo", False, self.rounds)]

    @property
    def detail_groups(self) -> list[tuple[list[str], list[Detail]]]:
        """Each detail once, grouped by the rounds that it is about, unless it is about all."""
        if len(self.details) == 1 and "" in self.details:
            return [([], self.details[""])] if self.details[""] else []
        owners: dict[Detail, list[str]] = {}
        for owner in dict.fromkeys(["", *self.rounds, *self.details]):
            for detail in self.details.get(owner, ()):
                owners.setdefault(detail, []).extend([owner] if owner else [])
        groups: dict[tuple[str, ...], list[Detail]] = {}
        for detail, names in owners.items():
            groups.setdefault(tuple(names), []).append(detail)
        return [(list(names), details) for names, details in groups.items()]


# One stat of a design: its value on each line, and then whether each is an estimate.
_Figures = tuple[Any, ...]


class _Layout(NamedTuple):
    """Catalogs repeat most figures, so each stat's formatter remembers what it has made."""

    formatters: list[Callable[[_Figures], Any]]  # in the order of an Outcome's `shown`
    columns: list[int]  # those that make a Column, or None if an optional one is empty
    details: list[int]  # those that make a Detail, or else a list of them by line, or None


def sheets_of(designs: Iterable[Design], metric: bool = False) -> Iterator[tuple[Design, Sheet]]:
    """One sheet for each design, but one for a whole family, which comes with its first member."""
    for family, run in groupby(designs, lambda each: each.membership and each.membership.family):
        if family:
            from vdesign.sheet.family import family_sheet

            members = list(run)
            yield members[0], family_sheet(family, members, metric)
        else:
            for design in run:
                yield design, sheet_of(design, metric)


def sheet_of(design: Design, metric: bool = False) -> Sheet:
    if not isinstance(design, Weapon):
        from vdesign.games.cards import card_of

        return card_of(design)
    outcomes, rounds = design.outcomes, design.rounds
    layout = _layout(design.program, metric)
    shown, guessed = [each.shown for each in outcomes], [each.estimates for each in outcomes]
    made = list(map(call, layout.formatters, zip(*shown, *guessed, strict=True))).__getitem__
    details: dict[str, list[Detail]] = {"": []}
    for detail in filter(None, map(made, layout.details)):
        if isinstance(detail, Detail):
            details[""].append(detail)
            continue
        for owner, own in zip(rounds, detail, strict=True):
            if own:
                details.setdefault(owner, []).append(own)
    estimates = set(compress(chain(*shown), chain(*guessed)))
    summary, notes = design.summary, _notes(design, rounds)
    if metric:
        summary, *notes = (metric_prose(design, text) for text in (summary, *notes))
    return Sheet(
        design.name,
        design.kind,
        design.rules.title,
        design.description,
        summary,
        rounds,
        list(filter(None, map(made, layout.columns))),
        details,
        notes,
        bool(estimates - {None}),
        [sheet_of(part, metric) for part in design.references.values()],
    )


def metric_prose(design: Design, text: str) -> str:
    """The rules' words in metric units. The author's own, such as "500 lb bomb", are kept."""
    from vdesign.sheet.metric import convert_prose

    typed = (setting.value for setting in design.settings.values())
    names = (part.name for part in design.references.values())
    return convert_prose(text, [*names, *(each for each in typed if isinstance(each, str))])


@lru_cache(maxsize=32)
def _layout(program: Program, metric: bool) -> _Layout:
    optional = dict(program.columns)
    places = {stat.name: index for index, stat in enumerate(program.visible)}
    formatters = [
        lru_cache(maxsize=2048)(_formatter(stat, metric, optional.get(stat.name)))
        for stat in program.visible
    ]
    columns = [places.pop(name) for name in optional]
    return _Layout(list(formatters), columns, list(places.values()))


def _formatter(stat: Stat, metric: bool, optional: bool | None) -> Callable[[_Figures], Any]:
    """For a detail, `optional` is None. A column prints no unit but `$`."""
    name, label, unit, convert = stat.name, stat.label, stat.form.unit, None
    if metric:
        from vdesign.sheet.metric import conversion_of

        if conversion := conversion_of(stat.form):
            unit, convert = conversion.unit, conversion.apply
    printed, unit = (unit, "") if optional is None or unit == "$" else ("", unit)
    numeric = stat.form.sort == "number"

    def text(value: Any, estimate: bool) -> str:
        if value is None:
            return EMPTY
        if not isinstance(value, int | float):
            value = str(value)
        if convert:
            value = convert(value)
        if not isinstance(value, str):
            value = with_unit(figure(value), printed) if printed else figure(value)
        return f"{value}{ESTIMATE}" if estimate else str(value)

    def column(figures: _Figures) -> Column | None:
        cells = tuple(map(text, figures, figures[len(figures) // 2 :]))
        if optional and cells.count(EMPTY) == len(cells):
            return None
        return Column(name, label, numeric, cells, unit)

    def detail(figures: _Figures) -> Detail | list[Detail | None] | None:
        cells = list(map(text, figures, figures[len(figures) // 2 :]))
        if cells.count(cells[0]) < len(cells):
            return [None if cell == EMPTY else Detail(name, label, cell) for cell in cells]
        return None if cells[0] == EMPTY else Detail(name, label, cells[0])

    return detail if optional is None else column


def _notes(weapon: Weapon, rounds: list[str]) -> list[str]:
    """Each note once, naming its rounds unless it is about all of them."""
    by_line = [[str(note) for note in each.notes if note] for each in weapon.outcomes]
    if by_line.count(by_line[0]) == len(by_line):
        return list(dict.fromkeys(filter(None, by_line[0])))
    owners: dict[str, list[str]] = {}
    for name, notes in zip(rounds, by_line, strict=True):
        for text in dict.fromkeys(filter(None, notes)):
            owners.setdefault(text, []).append(name)
    return [
        text if len(names) == len(rounds) else f"{', '.join(names)}: {text}"
        for text, names in owners.items()
    ]


def input_label(program: Program, name: str) -> str:
    """`Barrel`, `TL`, `RoF`."""
    labels = (stat.label for stat in program.stats if stat.label.lower() == name)
    return next(labels, name.upper() if len(name) < 3 else name.replace("_", " ").capitalize())
