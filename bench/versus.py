"""`vdesign versus` against `vdesign build` of the same designs."""

from __future__ import annotations

from collections.abc import Iterator

from catalogs import catalog, mixed
from harness import Bench, Row, vdesign, within


def run(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(10_000)
    catalogs = {"guns": catalog("gun", count, bench.seed), "designs": mixed(count, bench.seed)}
    for name, text in catalogs.items():
        path = bench.write(f"{name}.wpn", text)
        target = "--dr", 40, "--armor", "laminate", "--range", 300
        ranked, built = bench.measure(vdesign("versus", path, *target), vdesign("build", path))
        yield within(
            f"`versus` over {count:,} {name}, against their `build`", ranked, built, goal=3
        )
