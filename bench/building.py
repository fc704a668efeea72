"""`vdesign build` against the baseline, and every other kind against guns."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from catalogs import KINDS, catalog
from harness import Bench, Row, baseline, faster, under_megabytes, vdesign, within

_FORMATS = ("html", "md", "csv", "json", "gcs")


def run(bench: Bench) -> Iterator[Row]:
    yield from _one_gun(bench)
    yield from _many_guns(bench, bench.scaled(10_000))
    yield from _other_kinds(bench, bench.scaled(10_000))


def _baseline_guns(bench: Bench, count: int) -> Path:
    return bench.write("guns.wpn", bench.once(baseline("catalog", count, bench.seed)).output)


def _one_gun(bench: Bench) -> Iterator[Row]:
    path = _baseline_guns(bench, 1)
    warm, theirs = bench.measure(
        vdesign("build", path), baseline("build", path), runs=3 * bench.runs
    )
    yield faster("One gun, warm cache, against `baseline.py build`", warm, theirs, goal=2.5)


def _many_guns(bench: Bench, count: int) -> Iterator[Row]:
    path = _baseline_guns(bench, count)
    ours, theirs, floats, *others = bench.measure(
        vdesign("build", path),
        baseline("build", path),
        baseline("floats", path),
        *(vdesign("build", path, "--format", format_) for format_ in _FORMATS),
    )
    yield faster(f"{count:,} guns to text, against `baseline.py build`", ours, theirs, goal=5)
    yield faster(f"{count:,} guns to text, against `baseline.py floats`", ours, floats, goal=1)
    yield under_megabytes(f"{count:,} guns to text", ours, goal=300)
    for format_, timing in zip(_FORMATS, others, strict=True):
        title = f"{count:,} guns to {format_}, against `baseline.py build`"
        yield faster(title, timing, theirs, goal=2.5)


def _other_kinds(bench: Bench, count: int) -> Iterator[Row]:
    paths = [bench.write(f"{kind}.wpn", catalog(kind, count, bench.seed)) for kind in KINDS]
    timings = dict(zip(KINDS, bench.measure(*(vdesign("build", p) for p in paths)), strict=True))
    guns = timings.pop("gun")
    for kind, timing in timings.items():
        yield within(f"{count:,} of `{kind}`, against as many guns", timing, guns, goal=2)
