"""A frontier as points on two scales. Places run from 0 to 100, rightwards and upwards."""

from __future__ import annotations

from math import ceil, floor, inf, log10
from typing import NamedTuple

from vdesign.base.figures import precise, with_unit
from vdesign.design.measures import is_numeric
from vdesign.render.plain import one_line
from vdesign.searching.search import Ranking

_TICKS = 5
_WIDE = 100  # Figures that differ by this factor are drawn on a logarithmic scale.
_MOST_NUMBERED = 15
_MARGIN = 0.04
_LABEL = 1.5, 4  # the room that a rank needs, across and up


class Tick(NamedTuple):
    at: float
    text: str


class Scale(NamedTuple):
    title: str
    ticks: list[Tick]
    places: list[float]  # of each entry


class Point(NamedTuple):
    x: float
    y: float
    rank: int
    text: str
    label: str  # its rank, unless that would run into the one before


class Chart(NamedTuple):
    x: Scale
    y: Scale
    points: list[Point]
    numbered: bool  # whether there is room for each point's rank


def chart_of(ranking: Ranking) -> Chart:
    x, y = _scale(ranking, 0), _scale(ranking, 1)
    points = []
    labelled = -inf, -inf
    for index, entry in enumerate(ranking.entries):
        figures = "; ".join(f"{name} {text}" for name, text in entry.texts.items())
        text = one_line(f"{entry.design.name}: {figures}")
        place = x.places[index], y.places[index]
        if any(abs(a - b) > room for a, b, room in zip(place, labelled, _LABEL, strict=True)):
            labelled = place
        points.append(Point(*place, index + 1, text, str(index + 1) * (labelled is place)))
    return Chart(x, y, points, len(points) <= _MOST_NUMBERED)


def _scale(ranking: Ranking, which: int) -> Scale:
    objective = ranking.objectives[which]
    name, form = objective.subject.name, objective.subject.form
    figures = [entry.figures[which] for entry in ranking.entries]
    least, most = min(figures), max(figures)
    logarithmic = least > 0 and most >= least * _WIDE
    measure = log10 if logarithmic else float
    if is_numeric(form):
        marks = _decades(least, most) if logarithmic else _round_numbers(least, most)
        labels = {mark: with_unit(precise(mark), form.unit) for mark in marks}
    else:
        named = [(entry.figures[which], entry.texts[name]) for entry in ranking.entries]
        labels = dict(named[:: ceil(len(named) / _TICKS)])
    low, high = measure(min(least, *labels)), measure(max(most, *labels))

    def place(figure: float) -> float:
        share = (measure(figure) - low) / (high - low) if high > low else 0.5
        return round(100 * (_MARGIN + share * (1 - 2 * _MARGIN)), 2)

    title = f"{name}: {('less', 'more')[objective.maximize]} is better"
    return Scale(
        title + " (logarithmic scale)" * logarithmic,
        [Tick(place(mark), one_line(text)) for mark, text in labels.items()],
        list(map(place, figures)),
    )


def _round_numbers(least: float, most: float) -> list[float]:
    if least == most:
        return [least]
    rough = (most - least) / _TICKS
    decade = 10.0 ** floor(log10(rough))
    step = next(decade * times for times in (1, 2, 5, 10) if decade * times >= rough)
    return [step * count for count in range(floor(least / step), ceil(most / step) + 1)]


def _decades(least: float, most: float) -> list[float]:
    powers = range(ceil(log10(least)), floor(log10(most)) + 1)
    return [10.0**power for power in powers[:: ceil(len(powers) / _TICKS)]]
