"""The answers to searches: a ranked table, a chart of any frontier, and the best design's sheet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import wrap

from attrs import evolve

from vdesign.base.names import listing
from vdesign.design.results import Weapon
from vdesign.render.plain import one_line
from vdesign.render.terminal import WIDTH, printable, width
from vdesign.render.text import render_text
from vdesign.searching.search import Ranking
from vdesign.sheet.sheet import Column


def rankings_text(rankings: Sequence[Ranking]) -> str:
    return "".join(map(_text, rankings))


def rankings_html(rankings: Sequence[Ranking]) -> str:
    from vdesign.render.chart import chart_of
    from vdesign.render.grid import grid_of
    from vdesign.render.html import environment, render_fragment

    if not rankings:
        return ""
    searches = []
    for ranking in rankings:
        rank, *columns = _columns(ranking)
        searches.append(
            {
                "name": one_line(ranking.name),
                "question": one_line(_question(ranking)),
                "table": grid_of([rank], columns),
                "chart": chart_of(ranking) if len(ranking.objectives) > 1 else None,
                "best": render_fragment([_best(ranking)]),
            }
        )
    return environment().get_template("search.html.jinja").render(searches=searches)


def _text(ranking: Ranking) -> str:
    heading = wrap(printable(f"{ranking.name}: {_question(ranking)}"), WIDTH)
    rows = ("  ".join(row).rstrip() for row in zip(*map(_padded, _columns(ranking)), strict=True))
    return "\n".join([*heading, "", *rows, "", render_text([_best(ranking)])])


def _padded(column: Column) -> Iterator[str]:
    texts = list(map(printable, (column.label, *column.cells)))
    size = max(map(width, texts))
    for text in texts:
        padding = " " * (size - width(text))
        yield padding + text if column.numeric else text + padding


def _question(ranking: Ranking) -> str:
    count, total = len(ranking.entries), ranking.candidates
    among = f"{total:,} candidate{'s' * (total > 1)}"
    aims = [
        f"{('least', 'most')[each.maximize]} {each.subject.name}" for each in ranking.objectives
    ]
    if len(aims) > 1:
        answer = f"{count:,} of {among} on the frontier of {listing(aims)}"
    elif aims:
        answer = f"the best {count:,} of {among}, by {aims[0]}"
    else:
        answer = f"the first {count:,} to fit, of {among}"
    conditions = [each.span.text for each in ranking.conditions]
    return f"{answer}, where {listing(conditions)}." if conditions else f"{answer}."


def _columns(ranking: Ranking) -> list[Column]:
    """The rank, the open inputs, and the stats that the search is about."""
    entries = ranking.entries
    picks = [each.design.membership.values for each in entries if each.design.membership]
    cells = dict(zip(ranking.open_inputs, zip(*picks, strict=True), strict=True))
    cells |= {name: tuple(each.texts[name] for each in entries) for name in entries[0].texts}
    ranks = Column("", "#", True, [str(rank) for rank in range(1, len(entries) + 1)])
    return [ranks, *(Column(name, name, _are_figures(c), list(c)) for name, c in cells.items())]


def _are_figures(cells: Sequence[str]) -> bool:
    return all(cell.lstrip("-$")[:1].isdigit() for cell in cells)


def _best(ranking: Ranking) -> Weapon:
    return evolve(ranking.entries[0].design, name=f"{ranking.name}, no. 1", membership=None)
