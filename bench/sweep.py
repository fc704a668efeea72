"""Every command and format that reads a catalog, on 1, 100 and 10,000 designs of mixed kinds.

The one goal is that time and memory grow no faster than the catalog.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from catalogs import mixed
from harness import Bench, Command, Row, vdesign


def run(bench: Bench) -> Iterator[Row]:
    counts = 1, 100, max(200, bench.scaled(10_000))
    commands = [_commands(bench, count) for count in counts]
    allowed = counts[-1] / counts[-2]
    for work in commands[0]:
        *smaller, largest = bench.measure(
            *(each[work] for each in commands), runs=min(bench.runs, 3)
        )
        for count, timing in zip(counts, smaller, strict=False):
            yield Row(f"`{work}`, {count:,}", timing)
        slower = largest.seconds / smaller[-1].seconds
        larger = largest.megabytes / smaller[-1].megabytes
        yield Row(
            f"`{work}`, {counts[-1]:,}",
            largest,
            smaller[-1],
            f"{slower:.1f}× the time, {larger:.1f}× the memory",
            f"at most {allowed:g}×",
            max(slower, larger) <= allowed,
        )


def _commands(bench: Bench, count: int) -> dict[str, Command]:
    text = mixed(count, bench.seed)
    path = bench.write(f"{count}/designs.wpn", text)
    edited = bench.write(f"{count}-edited/designs.wpn", text.replace("tl: 9\n", "tl: 10\n"))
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
        "diff": vdesign("diff", path, edited),
        "lock": vdesign("lock", path.parent),
        "fmt": vdesign("fmt", untidy(), before=untidy),
    }
