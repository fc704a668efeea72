"""`check` of many small files against one, and of ten times the designs; and a first `diff`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from catalogs import catalog
from harness import FOLDER, Bench, Failure, Row, Timing, baseline, under_megabytes, vdesign, within

HOUSE = """
rulebook house extends lloyd {
  patch prices {
    replace gun.ammo.AP.cps = 5
    add gun.cost.imported: x 2 when tl >= 9
    add gun { stat legality "LC" = if held then 2 else 0 }
  }
}
"""
HEADER = 'import "../house.wpn"\nrulebook house\n\n'


def run(bench: Bench) -> Iterator[Row]:
    specs = (FOLDER.parent / "specs" / name for name in ("armory", "arsenal"))
    first_diff, plain = bench.measure(
        vdesign("diff", *specs, "--from", "ve2", "--to", "lloyd", cold=True),
        baseline(
            "build", bench.write("one.wpn", bench.once(baseline("catalog", 1, bench.seed)).output)
        ),
    )
    if "momentum-per-shot" not in first_diff.output:
        raise Failure("diff named no causes")
    yield within("diff from ve2 to lloyd, no cache, against one gun", first_diff, plain, goal=8)

    bench.write("house.wpn", HOUSE)
    files = bench.scaled(1000)
    for each in (1, 10):
        designs = _guns(bench, files * each)
        for number in range(files):
            own = designs[number * each : (number + 1) * each]
            bench.write(f"many-{each}/{number}.wpn", HEADER + "".join(own))
        bench.write(f"one-{each}/all.wpn", HEADER + "".join(designs))
        many, one = bench.measure(*(vdesign("check", f"{n}-{each}") for n in ("many", "one")))
        _confirm(len(designs), many, one)
        work = f"check {len(designs):,} guns in {files:,} files, against one file"
        yield within(work, many, one, goal=1.5)

    few = bench.scaled(10_000)
    bench.write("large/all.wpn", HEADER + "".join(_guns(bench, 10 * few)))
    bench.write("small/all.wpn", HEADER + "".join(_guns(bench, few)))
    large, small = bench.measure(vdesign("check", "large"), vdesign("check", "small"))
    _confirm(10 * few, large)
    _confirm(few, small)
    yield within(f"check {10 * few:,} guns, against {few:,}", large, small, goal=11)
    yield under_megabytes(f"check {10 * few:,} guns", large, goal=1000)


def _guns(bench: Bench, count: int) -> list[str]:
    return re.split(r'(?m)^(?=gun ")', catalog("gun", count, bench.seed))[1:]


def _confirm(count: int, *timings: Timing) -> None:
    if not all(f" {count:,} design" in timing.output for timing in timings):
        raise Failure(f"check did not pass {count:,} designs")
