"""Every command and format that reads a catalog, on 1, 100 and 10,000 designs of mixed kinds.

The one goal is that time and memory grow no faster than the catalog. The largest is run once.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial

from catalogs import mixed
from harness import Bench, Command, Failure, Row, vdesign

_LONGEST_PDF = 2_000  # longer ones are typeset in batches, and take minutes


def run(bench: Bench) -> Iterator[Row]:
    counts = 1, 100, max(200, bench.scaled(10_000))
    pdf_counts = 1, 100, min(counts[-1], _LONGEST_PDF)
    commands = {count: _commands(bench, count) for count in {*counts, *pdf_counts}}
    for work in commands[1]:
        sizes = pdf_counts if work.endswith("pdf") else counts
        try:
            yield from _growth(bench, work, {size: commands[size][work] for size in sizes})
        except Failure as failure:
            print(failure, file=sys.stderr)
            yield Row(f"`{work}`", None, measured="failed", met=False)


def _growth(bench: Bench, work: str, by_count: dict[int, Command]) -> Iterator[Row]:
    (_, one), (some, medium), (many, large) = by_count.items()
    single, before = bench.measure(one, medium)
    yield Row(f"`{work}`, 1", single)
    yield Row(f"`{work}`, {some:,}", before)
    (after,) = bench.measure(large, runs=1, warm_up=False)
    slower, larger = after.seconds / before.seconds, after.megabytes / before.megabytes
    growth = f"{slower:.1f}× the time, {larger:.1f}× the memory"
    met = max(slower, larger) <= many / some
    yield Row(f"`{work}`, {many:,}", after, before, growth, f"at most {many / some:g}×", met)


def _commands(bench: Bench, count: int) -> dict[str, Command]:
    text = mixed(count, bench.seed)
    path = bench.write(f"{count}/designs.wpn", text)
    untidy = partial(bench.write, f"{count}-untidy.wpn", text.replace(": ", " :"))
    return {
        **{
            f"build --format {name}": vdesign("build", path, "--format", name, "-o", f"out.{name}")
            for name in ("text", "md", "html", "pdf", "json", "csv", "gcs")
        },
        **{
            f"check --format {name}": vdesign("check", path, "--format", name)
            for name in ("text", "json", "github", "sarif")
        },
        "explain": vdesign("explain", path, "Gun 0", "cost"),
        **{
            f"diff --format {name}": vdesign(
                "diff",
                path,
                "--from",
                "lloyd",
                "--to",
                "lloyd without dice-round-down",
                "--format",
                name,
            )
            for name in ("text", "md", "json")
        },
        "lock": vdesign("lock", path.parent),
        "fmt": vdesign("fmt", untidy(), before=untidy),
    }
