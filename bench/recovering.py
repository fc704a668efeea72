"""`vdesign import` on bare stat lines: how many come back, how fast, and if a slip is named."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from catalogs import KINDS
from harness import Bench, Row, Timing, baseline
from harness import vdesign as command
from stat_lines import altered, stat_line, varied

import vdesign
from vdesign.design.results import Design

_GUNS, _OTHERS, _ALTERED = 200, 40, 50


def run(bench: Bench) -> Iterator[Row]:
    (one_gun,) = bench.measure(baseline("catalog", 1, bench.seed), runs=1, warm_up=False)
    (yardstick,) = bench.measure(baseline("build", bench.write("one.wpn", one_gun.output)))
    for kind in KINDS:
        count = bench.scaled(_GUNS if kind == "gun" else _OTHERS)
        designs = list(islice(varied(kind, bench.seed), count))
        lines = list(map(stat_line, designs))
        ours = _imported(bench, designs, lines)
        found = {d.name: d for d in vdesign.build(ours.output).designs}
        back = (found.get(f"No. {n}") for n in range(count))
        same = [bool(d) and stat_line(d) == line for d, line in zip(back, lines, strict=True)]
        yield _rate(f"{kind}: the same figures", ours, same, 0.98 if kind == "gun" else 0.9)
        pace = ours.seconds / count / yardstick.seconds
        measured = f"{pace:.2f} baselines a row"
        yield Row(f"{kind}: time", ours, yardstick, measured, "at most 1", pace <= 1)
    yield _slips(bench)


def _slips(bench: Bench) -> Row:
    """A cell whose new figure some legal design does explain is no slip, and is not counted."""
    random = Random(bench.seed)
    designs = list(islice(varied("gun", bench.seed + 1), bench.scaled(_ALTERED)))
    stats, lines = zip(*(altered(stat_line(each), random) for each in designs), strict=True)
    ours = _imported(bench, designs, lines)
    blamed = [re.findall(r"# *override (\w+)", text) for text in ours.output.split("\n}")[:-1]]
    named = [names == [stat] for names, stat in zip(blamed, stats, strict=True) if names]
    return _rate("gun: one altered cell is named alone", ours, named, 0.9)


def _imported(bench: Bench, designs: Sequence[Design], lines: Sequence[dict[str, str]]) -> Timing:
    text = io.StringIO()
    table = csv.DictWriter(text, ["Name", "TL", *lines[0]])
    table.writeheader()
    for number, (design, line) in enumerate(zip(designs, lines, strict=True)):
        table.writerow({"Name": f"No. {number}", "TL": design.inputs["tl"], **line})
    path = bench.write("table.csv", text.getvalue())
    return bench.once(command("import", path, "--kind", designs[0].kind))


def _rate(work: str, ours: Timing, passed: Sequence[bool], goal: float) -> Row:
    measured, met = f"{sum(passed)} of {len(passed)}", sum(passed) >= goal * len(passed)
    return Row(work, ours, None, measured, f"at least {goal:.0%}", met)
