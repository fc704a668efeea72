"""The answers to searches: a ranked table, a chart of any frontier, and the best design's sheet."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from vdesign.base.names import listing
from vdesign.base.tables import Cell, Column, Numeral, Table
from vdesign.design.results import Design
from vdesign.render.formats import PLAIN
from vdesign.render.text import render_text, table_lines, wrapped
from vdesign.searching.search import Ranking
from vdesign.sheet.columns import label_of

_FIGURES = ("number", "whole", "rate", "damage", "rof")  # the sorts that are aligned as numbers


def rankings_text(rankings: Sequence[Ranking]) -> str:
    return "".join(map(_text, rankings))


def rankings_html(rankings: Sequence[Ranking]) -> str:
    from vdesign.render.chart import charts_of
    from vdesign.render.html import fill, render_fragment

    searches = [
        {
            "name": ranking.name,
            "question": _question(ranking),
            "table": _table(ranking),
            "charts": charts_of(ranking) if len(ranking.objectives) > 1 else [],
            "best": render_fragment([_best(ranking)]),
        }
        for ranking in rankings
    ]
    return fill("search", PLAIN, searches=searches) if searches else ""


def _text(ranking: Ranking) -> str:
    heading = wrapped(f"{ranking.name}: {_question(ranking)}")
    return "\n".join(
        [*heading, "", *table_lines(_table(ranking)), "", render_text([_best(ranking)])]
    )


def _question(ranking: Ranking) -> str:
    count, total = len(ranking.entries), ranking.candidates
    among = f"{total:,} candidate{'s' * (total > 1)}"
    aims = [
        f"{('least', 'most')[each.maximize]} {each.subject.name}" for each in ranking.objectives
    ]
    if targets := [each.span.text for each in ranking.targets]:
        answer = f"the {count:,} of {among} nearest to {listing(targets)}"
        answer += "".join(f", and then by {aim}" for aim in aims)
    elif len(aims) > 1:
        answer = f"{count:,} of {among} on the frontier of {listing(aims)}"
    elif aims:
        answer = f"the best {count:,} of {among}, by {aims[0]}"
    else:
        answer = f"the first {count:,} to fit, of {among}"
    conditions = [each.span.text for each in ranking.conditions]
    return f"{answer}, where {listing(conditions)}." if conditions else f"{answer}."


def _table(ranking: Ranking) -> Table:
    """The rank, the open inputs, and the stats that the search is about."""
    entries = ranking.entries
    picks = [each.design.membership.values for each in entries if each.design.membership]
    texts = dict(zip(ranking.open_inputs, zip(*picks, strict=True), strict=True))
    texts |= {name: tuple(str(each.stats[name]) for each in entries) for name in entries[0].stats}
    ranks = Column("", "#", tuple(map(Cell, range(1, len(entries) + 1))), lead=True)
    program, columns = entries[0].design.program, [ranks]
    forms = {e.name: e.form for e in program.inputs} | {e.name: e.form for e in program.stats}
    for name, own in texts.items():
        sort = Numeral if forms[name].sort in _FIGURES else str
        columns.append(Column(name, label_of(program, name), [Cell(sort(text)) for text in own]))
    return Table(columns)


def _best(ranking: Ranking) -> Design:
    return evolve(ranking.entries[0].design, name=f"{ranking.name}, no. 1", membership=None)
