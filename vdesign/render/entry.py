"""One design as the plain data that templates lay out. docs/templates.md describes it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from attrs import Factory, define, frozen

from vdesign.base.figures import precise, with_unit
from vdesign.design.results import Design, Weapon
from vdesign.render.grid import Grid, columns_of, grid_of
from vdesign.render.plain import one_line
from vdesign.sheet import aids
from vdesign.sheet.sheet import Detail, Sheet, input_label


@frozen
class Figure:
    stat: str
    label: str
    text: str


@frozen
class Details:
    rounds: str  # whose they are, unless they are every round's
    line: int
    figures: list[Figure]


@define
class Entry:
    name: str
    kind: str
    rulebook: str
    description: str
    summary: str
    table: Grid
    details: list[Details]
    tables: list[Grid]
    notes: list[str]
    has_estimates: bool
    parts: list[Entry]
    tags: list[str] = Factory(list)
    inputs: list[Figure] = Factory(list)
    ranges: aids.Chart | None = None
    damage: Grid | None = None
    shots: aids.Boxes | None = None


def entry_of(sheet: Sheet) -> Entry:
    """The stat block alone."""
    return Entry(
        one_line(sheet.name),
        sheet.kind,
        one_line(sheet.rulebook),
        one_line(sheet.description),
        one_line(sheet.summary),
        grid_of(sheet.leads, sheet.columns),
        details_of(sheet),
        [grid_of([], columns_of(table), table.title) for table in sheet.tables],
        list(map(one_line, sheet.notes)),
        sheet.has_estimates,
        list(map(entry_of, sheet.parts)),
    )


def full_entry(design: Design, sheet: Sheet, metric: bool) -> Entry:
    """The stat block with the inputs and play aids of a whole page."""
    entry = entry_of(sheet)
    entry.tags = list(map(one_line, design.tags))
    if isinstance(design, Weapon) and not design.membership:
        entry.inputs = list(_inputs(design, metric))
        entry.shots = aids.shot_boxes(design)
        # A launcher's range and damage are its missile's.
        pairs = (design, sheet), *zip(design.references.values(), sheet.parts, strict=True)
        for weapon, its in pairs:
            if isinstance(weapon, Weapon):
                entry.ranges = entry.ranges or aids.range_chart(weapon, its)
                if not entry.damage and (reference := aids.damage_reference(weapon, its)):
                    entry.damage = grid_of(its.leads, reference)
    return entry


def details_of(sheet: Sheet) -> list[Details]:
    return [
        Details(
            one_line(", ".join(owners)),
            sheet.rounds.index(owners[0]) if owners and owners[0] in sheet.rounds else 0,
            list(map(figure_of, details)),
        )
        for owners, details in sheet.detail_groups
    ]


def figure_of(detail: Detail) -> Figure:
    return Figure(detail.stat, one_line(detail.label), one_line(detail.text))


def _inputs(weapon: Weapon, metric: bool) -> Iterator[Figure]:
    program = weapon.program
    forms = {each.name: each.form for each in program.inputs}
    for name, value in weapon.inputs.items():
        unit = forms[name].unit
        if metric and unit:
            from vdesign.sheet.metric import conversion_of

            if conversion := conversion_of(forms[name]):
                value, unit = float(f"{value * conversion.factor:.4g}"), conversion.unit
        if value != []:
            yield Figure(name, input_label(program, name), one_line(spelled(value, unit)))


def spelled(value: Any, unit: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(value)
    return value if isinstance(value, str) else with_unit(precise(value), unit)
