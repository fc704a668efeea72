"""A profile as a sheet, which every renderer can print."""

from __future__ import annotations

from vdesign.design.results import Design
from vdesign.games.profile import Profile
from vdesign.sheet.sheet import EMPTY, ESTIMATE, Column, Detail, Sheet


def card_of(design: Design) -> Sheet:
    assert isinstance(design, Profile)
    game, evaluator, (figures,) = design.game, design.evaluator, design.lines
    card = game.card(evaluator, figures)

    def marked(stat: str, text: str) -> str:
        return text + ESTIMATE if stat in design.from_design else text

    notes = [*filter(None, [evaluator.notes]), *evaluator.reminders().values(), *card.remarks]
    if design.from_design:
        origin = f'from the GURPS design "{evaluator.design}"'
        notes.append(f"Starred figures are taken {origin}; no source converts between the games.")
    return Sheet(
        name=design.name,
        kind=design.kind,
        rulebook=game.name,
        description=design.description,
        summary="",
        rounds=[],
        columns=[
            Column(stat, label, False, [marked(stat, text)])
            for stat, label, text in card.columns
            if text and text != EMPTY
        ],
        details={"": [Detail(stat, label, text) for stat, label, text in card.details if text]},
        notes=[*notes, f"Not in these rules, so not on this card: {game.left_out}."],
        has_estimates=bool(design.from_design),
        parts=[],
        tables=card.tables,
    )
