"""A design as the text of every sheet. Columns are chosen and figures formatted only here."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from attrs import Factory, define

from vdesign.designs.results import Design, Weapon
from vdesign.figures import figure, with_unit
from vdesign.rules.program import Program, Stat

EMPTY = "—"
ESTIMATE = "*"


class Column(NamedTuple):
    stat: str
    label: str
    numeric: bool
    cells: list[str]  # one for each line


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


class _Place(NamedTuple):
    position: int  # in an Outcome's `shown`
    stat: Stat
    unit: str
    optional: bool


@cache
def _layout(program: Program) -> tuple[list[_Place], list[_Place]]:
    """The places of a kind's columns, which print no unit but `$`, and of its details."""
    visible = {stat.name: (index, stat) for index, stat in enumerate(program.visible)}
    columns = []
    for name, optional in dict(program.columns).items():
        index, stat = visible.pop(name)
        columns.append(_Place(index, stat, "$" * (stat.form.unit == "$"), optional))
    return columns, [_Place(index, stat, stat.form.unit, True) for index, stat in visible.values()]


def _text(value: Any, unit: str, estimate: bool) -> str:
    if value is None:
        return EMPTY
    text = value if isinstance(value, str) else with_unit(figure(value), unit)
    return text + ESTIMATE if estimate else text


def sheet_of(design: Design) -> Sheet:
    if not isinstance(design, Weapon):
        from vdesign.profiles.cards import card_of

        return card_of(design)
    outcomes, rounds = design.outcomes, design.rounds
    tabled, listed = _layout(design.program)
    columns = []
    for index, stat, unit, optional in tabled:
        cells = [_text(each.shown[index], unit, each.estimates[index]) for each in outcomes]
        if not optional or cells.count(EMPTY) < len(cells):
            columns.append(Column(stat.name, stat.label, stat.form.sort == "number", cells))
    details: dict[str, list[Detail]] = {"": []}
    for index, stat, unit, _ in listed:
        cells = [_text(each.shown[index], unit, each.estimates[index]) for each in outcomes]
        shared = cells.count(cells[0]) == len(cells)
        for owner, text in zip([""] if shared else rounds, cells, strict=False):
            if text != EMPTY:
                details.setdefault(owner, []).append(Detail(stat.name, stat.label, text))
    return Sheet(
        design.name,
        design.kind,
        design.rules.title,
        design.description,
        design.summary,
        rounds,
        columns,
        details,
        _notes(design, rounds),
        any(any(each.estimates) for each in outcomes) and bool(design.estimates),
        [sheet_of(part) for part in design.references.values()],
    )


def _notes(design: Design, rounds: list[str]) -> list[str]:
    """Each note once, naming its rounds unless it is about all of them."""
    owners: dict[str, list[str]] = {}
    for note in design.notes:
        owners.setdefault(note.text, []).extend([note.ammo] if note.ammo else rounds)
    return [
        text if len(names) >= len(rounds) else f"{', '.join(names)}: {text}"
        for text, names in owners.items()
    ]
