#!/usr/bin/env python3
"""Run the benchmarks of this folder, and print each measurement beside its goal as Markdown."""

from __future__ import annotations

import platform
import random
import sys
from importlib import import_module
from os import cpu_count
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from harness import FOLDER, Bench, Failure, Row

_HEADINGS = ("Work", "Seconds", "Peak MB", "Against, seconds", "Measured", "Goal", "Met")


def _benchmarks() -> list[str]:
    """The modules that define `run`; they are imported only when chosen."""
    paths = sorted(FOLDER.glob("*.py"))
    return [path.stem for path in paths if "\ndef run(" in path.read_text(encoding="utf-8")]


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _cells(row: Row) -> tuple[str, ...]:
    return (
        row.work,
        f"{row.ours.seconds:.3f}" if row.ours else "",
        f"{row.ours.megabytes:.0f}" if row.ours else "",
        f"{row.against.seconds:.3f}" if row.against else "",
        row.measured,
        row.goal,
        {True: "yes", False: "**no**", None: ""}[row.met],
    )


def _report(name: str, bench: Bench) -> bool:
    """Print one benchmark's table as it is measured, and say whether all its goals were met."""
    click.echo(f"\n## {name}\n\n{_line(*_HEADINGS)}\n{'|---' * len(_HEADINGS)}|")
    met = True
    try:
        for row in import_module(name).run(bench):
            click.echo(_line(*_cells(row)))
            met &= row.met is not False
    except Failure as failure:
        click.echo(f"{name}: {failure}", err=True)
        return False
    return met


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(_benchmarks()))
@click.option("--seed", type=int, help="Repeat an earlier run; the default is a fresh seed.")
@click.option("--runs", type=click.IntRange(1), default=5, help="Runs to take the median of.")
@click.option("--scale", default=1.0, help="Shrink the workloads, for a trial: goals need 1.")
def main(names: tuple[str, ...], seed: int | None, runs: int, scale: float) -> None:
    seed = random.randrange(10**9) if seed is None else seed
    machine = f"{platform.system()} {platform.machine()}, {cpu_count()} cores"
    click.echo(f"Python {platform.python_version()} on {machine}.")
    click.echo(f"Seed {seed}, scale {scale:g}; medians of {runs} interleaved runs.")
    outcomes = []
    for name in names or _benchmarks():
        with TemporaryDirectory(prefix="vdesign-bench-") as folder:
            outcomes.append(_report(name, Bench(Path(folder), seed, runs, scale)))
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
