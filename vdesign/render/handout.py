"""A whole document, laid out once for HTML, PDF and users' templates."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from vdesign.base.tables import Column, Table
from vdesign.design.results import Design
from vdesign.render.cards import Face, faces_of
from vdesign.render.formats import Options
from vdesign.render.sections import Section, sections_of
from vdesign.sheet import aids
from vdesign.sheet.family import sheets_of
from vdesign.sheet.notes import Sentence
from vdesign.sheet.sheet import Sheet, footnotes, with_parts

if TYPE_CHECKING:
    from vdesign.render.appendix import LineWorking


class Page(NamedTuple):
    """All that there is to say of a design, for its designer."""

    sheet: Sheet
    inputs: list[Column]
    ranges: aids.RangeChart | None
    damage: Table | None
    shots: aids.Boxes | None
    loads: list[aids.Boxes]
    sentences: list[Sentence]  # its parts' too
    footnotes: list[str]


class Handout(NamedTuple):
    """Of `pages`, `faces` and `sections`, only the layout's own is filled."""

    options: Options
    pages: Iterable[Page] = ()  # made one by one, as they are printed
    faces: Sequence[Face] = ()
    sections: Sequence[Section] = ()
    working: Sequence[LineWorking] = ()


def handout_of(designs: Sequence[Design], options: Options) -> Handout:
    handout = Handout(options)
    if options.working:
        from vdesign.render.appendix import derivations

        handout = Handout(options, working=list(derivations(with_parts(designs))))
    if options.layout == "catalog":
        sheets = sheets_of(with_parts(designs), options.metric)
        return handout._replace(sections=list(sections_of(sheets)))
    sheets = sheets_of(designs, options.metric)
    if options.layout == "cards":
        return handout._replace(faces=[face for sheet in sheets for face in faces_of(sheet)])
    return handout._replace(pages=map(page_of, sheets))


def page_of(sheet: Sheet) -> Page:
    attacker, sentences = aids.attacker(sheet), sheet.sentences
    if sheet.parts:
        sentences = list(dict.fromkeys(sentences + [s for it in sheet.parts for s in it.sentences]))
    return Page(
        sheet,
        aids.inputs_of(sheet),
        aids.range_chart(attacker),
        aids.damage_reference(attacker),
        aids.shot_boxes(sheet),
        aids.load_boxes(sheet),
        sentences,
        footnotes(sheet, *sheet.parts),
    )
