"""A design as the text of every sheet. Columns are chosen and figures formatted only here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from attrs import Factory, define

from vdesign.designs.results import Design, Weapon
from vdesign.figures import figure, with_unit
from vdesign.rules.program import Program, Stat

EMPTY = "—"
ESTIMATE = "*"
ESTIMATE_NOTE = f"{ESTIMATE} Estimate: the book's rule is reconstructed."


class Column(NamedTuple):
    stat: str
    label: str
    numeric: bool
    cells: list[str]  # one for each line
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


class _Place(NamedTuple):
    position: int  # in an Outcome's `shown`
    stat: Stat
    unit: str
    show: Callable[[Any, bool], str]  # of a value, and whether it is an estimate
    optional: bool


def sheets_of(designs: Iterable[Design], metric: bool = False) -> Iterator[tuple[Design, Sheet]]:
    """One sheet for each design, but one for a whole family, which comes with its first member."""
    for family, run in groupby(designs, lambda each: each.membership and each.membership.family):
        if family:
            from vdesign.render.family import family_sheet

            members = list(run)
            yield members[0], family_sheet(family, members, metric)
        else:
            for design in run:
                yield design, sheet_of(design, metric)


def sheet_of(design: Design, metric: bool = False) -> Sheet:
    if not isinstance(design, Weapon):
        from vdesign.profiles.cards import card_of

        return card_of(design)
    outcomes, rounds = design.outcomes, design.rounds
    values = list(zip(*[each.shown for each in outcomes], strict=True))
    guessed = list(zip(*[each.estimates for each in outcomes], strict=True))
    count, has_estimates = len(outcomes), False
    tabled, listed = _layout(design.program, metric)
    columns = []
    for index, stat, unit, show, optional in tabled:
        if not optional or values[index].count(None) < count:
            cells = list(map(show, values[index], guessed[index]))
            columns.append(Column(stat.name, stat.label, stat.form.sort == "number", cells, unit))
            has_estimates = has_estimates or (True in guessed[index] and _marked(cells))
    details: dict[str, list[Detail]] = {"": []}
    for index, stat, _, show, _ in listed:
        if values[index].count(None) == count:
            continue
        cells = list(map(show, values[index], guessed[index]))
        has_estimates = has_estimates or (True in guessed[index] and _marked(cells))
        if cells.count(cells[0]) == count:
            details[""].append(Detail(stat.name, stat.label, cells[0]))
            continue
        for owner, text in zip(rounds, cells, strict=True):
            if text != EMPTY:
                details.setdefault(owner, []).append(Detail(stat.name, stat.label, text))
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
        columns,
        details,
        notes,
        has_estimates,
        [sheet_of(part, metric) for part in design.references.values()],
    )


def metric_prose(design: Design, text: str) -> str:
    """The rules' words in metric units. The author's own, such as "500 lb bomb", are kept."""
    from vdesign.render.metric import convert_prose

    typed = (setting.value for setting in design.settings.values())
    names = (part.name for part in design.references.values())
    return convert_prose(text, [*names, *(each for each in typed if isinstance(each, str))])


def _marked(cells: list[str]) -> bool:
    return any(cell.endswith(ESTIMATE) for cell in cells)


@lru_cache(maxsize=32)
def _layout(program: Program, metric: bool) -> tuple[list[_Place], list[_Place]]:
    """The places of a kind's columns, which print no unit but `$`, and of its details."""
    visible = {stat.name: (index, stat) for index, stat in enumerate(program.visible)}
    columns = [
        _place(*visible.pop(name), metric, tabled=True, optional=optional)
        for name, optional in dict(program.columns).items()
    ]
    return columns, [_place(*each, metric, tabled=False) for each in visible.values()]


def _place(index: int, stat: Stat, metric: bool, *, tabled: bool, optional: bool = True) -> _Place:
    unit, convert = stat.form.unit, None
    if metric:
        from vdesign.render.metric import conversion_of

        if conversion := conversion_of(stat.form):
            unit, convert = conversion.unit, conversion.apply
    printed = "" if tabled and unit != "$" else unit

    @lru_cache(maxsize=4096)
    def show(value: Any, estimate: bool) -> str:
        if value is None:
            return EMPTY
        if convert:
            value = convert(value)
        text = value if isinstance(value, str) else with_unit(figure(value), printed)
        return text + ESTIMATE if estimate else text

    return _Place(index, stat, "" if printed else unit, show, optional)


def _notes(design: Design, rounds: list[str]) -> list[str]:
    """Each note once, naming its rounds unless it is about all of them."""
    owners: dict[str, list[str]] = {}
    for note in design.notes:
        owners.setdefault(note.text, []).extend([note.ammo] if note.ammo else rounds)
    return [
        text if len(names) >= len(rounds) else f"{', '.join(names)}: {text}"
        for text, names in owners.items()
    ]


def input_label(program: Program, name: str) -> str:
    """`Barrel`, `TL`, `RoF`."""
    labels = (stat.label for stat in program.stats if stat.label.lower() == name)
    return next(labels, name.upper() if len(name) < 3 else name.replace("_", " ").capitalize())
