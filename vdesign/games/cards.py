"""A design's card as a sheet."""

from __future__ import annotations

from vdesign.design.results import Design
from vdesign.sheet.sheet import Column, Detail, Sheet, Table


def card_of(design: Design) -> Sheet:
    card = design.card
    assert card
    return Sheet(
        name=design.name,
        kind=design.kind,
        rulebook=design.rules_title,
        description=design.description,
        summary="",
        rounds=[],
        columns=[Column(c.stat, c.label, False, [str(c.cells[0])]) for c in card.columns],
        details={"": [Detail(c.stat, c.label, str(c.cells[0])) for c in card.details]},
        notes=[*card.notes, *card.remarks],
        has_estimates=bool(design.estimates),
        parts=[],
        tables=[
            Table(each.title, [c.heading for c in each.columns], list(map(list, each.rows)))
            for each in card.tables
        ],
    )
