"""Cards as PDF: against the baseline's one design, and against ten times as many."""

from __future__ import annotations

from collections.abc import Iterator

from harness import Bench, Command, Row, baseline, vdesign, within


def run(bench: Bench) -> Iterator[Row]:
    few = bench.scaled(200)
    one = bench.write("one.wpn", _guns(bench, 1))
    ours, many, theirs = bench.measure(
        _cards(bench, few), _cards(bench, 10 * few), baseline("build", one)
    )
    yield within(f"{few:,} cards as PDF, against `baseline.py build` of one", ours, theirs, goal=5)
    yield within(f"{10 * few:,} cards as PDF, against {few:,}", many, ours, goal=11)


def _guns(bench: Bench, count: int) -> str:
    return bench.once(baseline("catalog", count, bench.seed)).output


def _cards(bench: Bench, count: int) -> Command:
    path = bench.write(f"cards-{count}.wpn", _guns(bench, count))
    return vdesign("build", path, "--layout", "cards", "-o", "cards.pdf")
