"""A whole document as plain data, the same for HTML, PDF and users' templates."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import Factory, asdict, define

from vdesign.design.results import Design
from vdesign.render.cards import Card, cards_of
from vdesign.render.entry import Entry, full_entry
from vdesign.render.formats import Options
from vdesign.render.plain import one_line
from vdesign.render.sections import Section, sections_of
from vdesign.sheet.parts import with_parts
from vdesign.sheet.sheet import ESTIMATE_NOTE, sheets_of

if TYPE_CHECKING:
    from vdesign.render.appendix import Derivation


@define
class Handout:
    """Of `sheets`, `cards` and `sections`, only the layout's own is filled."""

    title: str
    layout: str
    paper: str
    estimate_note: str = ESTIMATE_NOTE
    sheets: list[Entry] = Factory(list)
    cards: list[Card] = Factory(list)
    sections: list[Section] = Factory(list)
    working: list[Derivation] = Factory(list)

    def as_json(self) -> str:
        return json.dumps(self, default=lambda each: asdict(each, recurse=False))


def handout_of(designs: Sequence[Design], options: Options) -> Handout:
    handout = Handout(one_line(options.title), options.layout, options.paper)
    complete = with_parts(designs)
    shown = complete if options.layout == "catalog" else designs
    sheets = sheets_of(shown, options.metric)
    if options.layout == "catalog":
        handout.sections = list(sections_of(sheets))
    elif options.layout == "cards":
        handout.cards = [card for pair in sheets for card in cards_of(*pair)]
    else:
        handout.sheets = [full_entry(*pair, options.metric) for pair in sheets]
    if options.working:
        from vdesign.render.appendix import derivations

        handout.working = list(derivations(complete))
    return handout
