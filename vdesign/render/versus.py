"""Rounds against a target: a ranked table in every format, and for a page a chart by range."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice
from math import ceil, floor, inf, log10
from typing import Any, NamedTuple

from vdesign.base.figures import figure, plain_number, precise
from vdesign.base.tables import NOTHING, Block, Cell, Heading, Numeral, Table
from vdesign.render.formats import Options
from vdesign.targets.ranking import Shot, Versus

_CHARTED = 8
_MOST_TICKS = 5
_NARROWEST_LABEL = 0.12  # of the axis
_HEADINGS = ("Round", "Damage", "Chance", "Through", "DR half", "DR proof", "Cost/s", "Notes")
_FIELDS = (
    *("Design", "Ammo", "Damage", "In range", "Chance", "Mean through", "DR half", "DR proof"),
    *("Cost per second ($)", "Remarks", "Reason"),
)
_FIGURES = ("chance", "mean_through", "dr_half", "dr_proof", "cost_per_second")
_IN_RANGE = {True: "yes", False: "no", None: None}
_KEY = (
    "Chance is that one hit gets at least a point through, and Through the average over all hits. "
    "DR half stops half of them, and DR proof stops all. Cost/s is for a second of fire."
)
_ESTIMATE = (
    "These are estimates: no source has the book's combat chapter, so several of the rules against "
    "armor are reconstructed."
)


def versus_text(versus: Versus) -> str:
    """A ranking that is too wide does without its damage, rather than go on below."""
    from vdesign.render.text import as_text, table_lines

    def fitted(block: Block) -> Block:
        if isinstance(block, Table) and len(table_lines(block)) > block.height + 1:
            return Table([column for column in block.columns if column.label != "Damage"])
        return block

    return as_text(map(fitted, _page(versus)))


def versus_markdown(versus: Versus) -> str:
    from vdesign.render.markdown import as_markdown

    return as_markdown(_page(versus))


def versus_html(versus: Versus) -> str:
    from vdesign.render.html import fill

    title, *blocks = _page(versus)
    assert isinstance(title, Heading)
    return fill("versus", Options(title=title.text), blocks=blocks, chart=_plot(versus))


def versus_csv(versus: Versus) -> str:
    from vdesign.render.csv import as_csv

    rows = (
        (
            *(_name(shot), shot.ammo, shot.damage, _IN_RANGE[shot.in_range]),
            *(getattr(shot, name) for name in _FIGURES),
            *("; ".join(shot.remarks), shot.reason),
        )
        for shot in versus.results
    )
    return as_csv(_FIELDS, rows)


def versus_json(versus: Versus) -> str:
    from vdesign.render.json import json_report

    dr, armor, distance = versus.target
    target = {"dr": dr, "armor": armor, "range": plain_number(distance)}
    return json_report(versus.diagnostics, target=target, results=map(_shot_data, versus.results))


def _shot_data(shot: Shot) -> dict[str, Any]:
    figures = ((name, getattr(shot, name)) for name in _FIGURES)
    return {
        "design": shot.design.name,
        "ammo": shot.ammo,
        "damage": shot.damage,
        "in_range": shot.in_range,
        **{n: v if v is None or isinstance(v, int) else plain_number(float(v)) for n, v in figures},
        "reason": shot.reason,
        "remarks": shot.remarks,
        **({"gm_only": True} if shot.design.gm_only else {}),
    }


def _page(versus: Versus) -> Iterator[Block]:
    dr, armor, distance = versus.target
    yield Heading(f"One hit against DR {dr:,} {armor} armor, at {precise(distance)} yd")
    if ranked := [shot for shot in versus.results if shot.in_range]:
        remarks = list(dict.fromkeys(remark for shot in ranked for remark in shot.remarks))
        yield Table.of_rows(_HEADINGS, (_row(shot, remarks) for shot in ranked), leads=1)
        yield from (f"{n}: {text[:1].upper()}{text[1:]}." for n, text in enumerate(remarks, 1))
        yield from (_KEY, _ESTIMATE)
    else:
        yield "No round can be fired at it."
    if beyond := [shot for shot in versus.results if shot.in_range is False]:
        yield Heading("Out of range", 2)
        reaches = ((*_lead(shot), *map(_yards, shot.reach[::2])) for shot in beyond)
        yield Table.of_rows((*_HEADINGS[:2], "Min", "Max"), reaches, leads=1)
    if others := [shot for shot in versus.results if shot.reason]:
        yield Heading("Not computed", 2)
        yield Table.of_rows((*_HEADINGS[:2], "Because"), ((*_lead(s), s.reason) for s in others))


def _name(shot: Shot) -> str:
    return shot.design.name + " (GM only)" * shot.design.gm_only


def _title(shot: Shot) -> str:
    return ", ".join(filter(None, (_name(shot), shot.ammo)))


def _lead(shot: Shot) -> tuple[object, ...]:
    return _title(shot), shot.attack.damage if shot.attack else shot.damage


def _row(shot: Shot, remarks: list[str]) -> tuple[object, ...]:
    cost = shot.cost_per_second
    return (
        *_lead(shot),
        Cell(Numeral(_percent(shot.chance or 0)), "%"),
        float(shot.mean_through or 0),
        shot.dr_half,
        shot.dr_proof,
        None if cost is None else Cell(float(cost), "$"),
        Numeral(",".join(str(remarks.index(each) + 1) for each in shot.remarks)),
    )


def _yards(distance: float) -> Cell:
    return Cell(float(distance), "yd") if 0 < distance < inf else NOTHING


def _percent(chance: float | Fraction) -> str:
    """To one decimal, but never rounded to 0 or 100."""
    if chance in (0, 1):
        return str(100 * int(chance))
    percent = round(100 * float(chance), 1)
    return "<0.1" if percent == 0 else ">99.9" if percent == 100 else str(percent)


class Stretch(NamedTuple):
    """A range over which the chance is the same. Its ends are fractions of the axis."""

    start: float
    end: float
    chance: float
    label: str  # empty if there is no room
    title: str


class RangePlot(NamedTuple):
    """A strip for each round, over one logarithmic axis: ranges differ a thousandfold."""

    ticks: list[tuple[float, str]]
    target: float
    strips: list[tuple[str, list[Stretch]]]


def _plot(versus: Versus) -> RangePlot | None:
    """The first rounds of the ranking that can get through at some range."""
    banded = ((shot, shot.bands(versus.target.dr)) for shot in versus.results)
    able = ((shot, bands) for shot, bands in banded if any(chance for *_, chance in bands))
    if not (best := list(islice(able, _CHARTED))):
        return None
    ends = (edge for _, bands in best for band in bands for edge in band[:2])
    edges = [edge for edge in (*ends, versus.target.range) if 0 < edge < inf] or [100]
    low, high = floor(log10(min(edges) / 2)), ceil(log10(max(edges) * 1.1))

    def place(yards: float) -> float:
        return round(min(1, max(0, (log10(max(yards, 10.0**low)) - low) / (high - low))), 4)

    def stretches(bands: Iterable[tuple[float, float, float]]) -> Iterator[Stretch]:
        for near, far, chance in bands:
            start, end, text = place(near), place(far), f"{_percent(chance)}%"
            span = f"from {figure(near)} yd" + (f" to {figure(far)} yd" if far < inf else " on")
            label = text if end - start >= _NARROWEST_LABEL else ""
            yield Stretch(start, end, chance, label, f"{text} {span}")

    powers = range(low, high + 1, ceil((high - low) / _MOST_TICKS))
    return RangePlot(
        [(place(10.0**power), figure(10.0**power)) for power in powers],
        place(versus.target.range),
        [(_title(s), [*stretches(bands)]) for s, bands in best],
    )
