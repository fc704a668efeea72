"""`vdesign import`: bare stat lines of guns, and how a table of plain designs scales."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from catalogs import catalog
from harness import Bench, Row, baseline, vdesign, within
from stat_lines import stat_line, varied

from vdesign import Design, import_designs

_HEADINGS = ("Malf", "Type", "Dam.", "SS", "Acc", "1/2D", "Max", "RoF", "Wt.", "Cost", "WPS", "CPS")
_STATS = (
    "malf",
    "type",
    "damage",
    "ss",
    "acc",
    "half_damage",
    "max_range",
    "rof",
    "weight",
    "cost",
    "wps",
    "cps",
)


def run(bench: Bench) -> Iterator[Row]:
    guns = list(islice(varied("gun", bench.seed), bench.scaled(100)))
    text = table(guns)
    path, one = bench.write("guns.csv", text), bench.write("one.wpn", catalog("gun", 1, bench.seed))
    imported, built = bench.measure(vdesign("import", path), baseline("build", one))
    yield within(f"{len(guns)} stat lines, against one baseline", imported, built, goal=len(guns))
    same = come_back(guns, text)
    yield Row("They print the same figures", None, None, f"{same:.0%}", "98%", same >= 0.98)

    counts = bench.scaled(1_000), bench.scaled(10_000)
    paths = [bench.write(f"{count}.csv", _inputs(count, bench.seed)) for count in counts]
    small, large = bench.measure(*(vdesign("import", each) for each in paths))
    yield within(f"{counts[1]:,} rows of inputs, against {counts[0]:,}", large, small, goal=11)


def table(guns: Sequence[Design]) -> str:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(["Name", "TL", *_HEADINGS])
    for number, gun in enumerate(guns):
        cells = ("—" if cell == "none" else cell for cell in map(stat_line(gun).get, _STATS))
        writer.writerow([f"No. {number}", gun.inputs["tl"], *cells])
    return output.getvalue()


def come_back(guns: Sequence[Design], text: str) -> float:
    printed = {each.name: stat_line(each) for each in import_designs(text).designs}
    return sum(printed.get(f"No. {n}") == stat_line(gun) for n, gun in enumerate(guns)) / len(guns)


def _inputs(count: int, seed: int) -> str:
    random = Random(seed)
    rows = (
        f"No. {n},{random.randint(6, 9)},{random.randint(50, 1500) / 10} mm,rifled,breechloader\n"
        for n in range(count)
    )
    return "Name,TL,Bore,Technology,Action\n" + "".join(rows)
