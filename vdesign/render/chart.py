"""A search's frontier as points on two scales. Places run from 0 to 100, rightwards and upwards."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from vdesign.base.figures import precise, round_step, with_unit
from vdesign.design.measures import is_numeric
from vdesign.searching.query import Objective
from vdesign.searching.search import Entry, Ranking
from vdesign.sheet.aids import Tick
from vdesign.sheet.columns import label_of

_TICKS = 5
_WIDE = 100  # Figures that differ by this factor are drawn on a logarithmic scale.
_MOST_NUMBERED = 12
_MARGIN = 0.04


class Scale(NamedTuple):
    title: str
    ticks: list[Tick]
    places: list[float]  # of each entry


class Point(NamedTuple):
    x: float
    y: float
    rank: int
    text: str
    label: float | None  # the x of its rank, in a row above the chart


class Chart(NamedTuple):
    title: str
    x: Scale
    y: Scale
    points: list[Point]


def charts_of(ranking: Ranking) -> list[Chart]:
    """The whole frontier and, if it has too many points to number, close-ups of all its parts."""
    count = len(ranking.entries)
    whole = _chart("The frontier", ranking, range(count))
    if count <= _MOST_NUMBERED:
        return [whole]
    parts = ceil(count / _MOST_NUMBERED)
    runs = (range(count * part // parts, count * (part + 1) // parts) for part in range(parts))
    return [whole, *(_chart(f"Nos. {run.start + 1} to {run.stop}", ranking, run) for run in runs)]


def _chart(title: str, ranking: Ranking, indexes: range) -> Chart:
    """Ranks are spaced evenly, each with a line to its point, so close points can be told apart."""
    entries = ranking.entries[indexes.start : indexes.stop]
    x, y = (_scale(ranking.objectives[which], entries, which) for which in (0, 1))
    step = ceil(len(entries) / _MOST_NUMBERED)
    numbered = sorted(range(0, len(entries), step), key=x.places.__getitem__)
    labels = {index: round(100 * (n + 0.5) / len(numbered), 2) for n, index in enumerate(numbered)}
    points = []
    for index, entry in enumerate(entries):
        program = entry.design.program
        figures = "; ".join(f"{label_of(program, n)} {text}" for n, text in entry.stats.items())
        text, rank = f"{entry.design.name}: {figures}", indexes[index] + 1
        points.append(Point(x.places[index], y.places[index], rank, text, labels.get(index)))
    return Chart(title, x, y, points)


def _scale(objective: Objective, entries: Sequence[Entry], which: int) -> Scale:
    name, form = objective.subject.name, objective.subject.form
    figures = [entry.figures[which] for entry in entries]
    least, most = min(figures), max(figures)
    logarithmic = least > 0 and most >= least * _WIDE
    measure = log10 if logarithmic else float
    if is_numeric(form):
        marks = _decades(least, most) if logarithmic else _round_numbers(least, most)
        labels = {mark: with_unit(precise(mark), form.unit) for mark in marks}
    else:
        named = [(entry.figures[which], str(entry.stats[name])) for entry in entries]
        labels = dict(named[:: ceil(len(named) / _TICKS)])
    low, high = measure(min(least, *labels)), measure(max(most, *labels))

    def place(figure: float) -> float:
        share = (measure(figure) - low) / (high - low) if high > low else 0.5
        return round(100 * (_MARGIN + share * (1 - 2 * _MARGIN)), 2)

    label = label_of(entries[0].design.program, name)
    title = f"{label}: {('less', 'more')[objective.maximize]} is better"
    return Scale(
        title + " (logarithmic scale)" * logarithmic,
        [Tick(place(mark), text) for mark, text in labels.items()],
        list(map(place, figures)),
    )


def _round_numbers(least: float, most: float) -> list[float]:
    if least == most:
        return [least]
    step = round_step((most - least) / _TICKS)
    return [step * count for count in range(floor(least / step), ceil(most / step) + 1)]


def _decades(least: float, most: float) -> list[float]:
    powers = range(ceil(log10(least)), floor(log10(most)) + 1)
    return [10.0**power for power in powers[:: ceil(len(powers) / _TICKS)]]
