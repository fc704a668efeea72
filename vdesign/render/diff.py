"""The report of `vdesign diff`: for a terminal, for a pull request, and for programs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from vdesign.base.names import excerpt
from vdesign.base.tables import Table
from vdesign.campaign.diff import Diff, Difference
from vdesign.render.diagnostics import counted
from vdesign.render.json import json_report
from vdesign.render.markdown import as_markdown, escaped
from vdesign.render.terminal import WIDTH, printable
from vdesign.render.text import table_lines


def render_diff_text(diff: Diff) -> str:
    blocks = ("\n".join(_block(design)) for design in diff.designs)
    return "\n\n".join([*blocks, printable(_summary(diff))]) + "\n"


def _block(design: Difference) -> Iterator[str]:
    status = "" if design.status == "changed" else f": {_verdict(design)}"
    yield printable(f"{design.name} ({design.file}){status}")
    yield from (f"  - {printable(reason)}" for reason in _reasons(design))
    rows = [(subject, old, "→", new, causes) for subject, old, new, causes in _rows(design)]
    _, *lines = table_lines(Table.of_rows([""] * 5, rows), WIDTH - 2) or [""]
    yield from (f"  {line}" for line in lines)


def render_diff_markdown(diff: Diff) -> str:
    lines = [f"**{escaped(_summary(diff))}**"]
    if notable := [design for design in diff.designs if design.status != "changed"]:
        lines.append("")
    for design in notable:
        place = f"**{escaped(design.name)}** ({escaped(design.file)})"
        lines.append(f"- {place}: {escaped(_verdict(design))}")
        lines += (f"  - {escaped(reason)}" for reason in _reasons(design))
    if rows := [(design.name, *row) for design in diff.designs for row in _rows(design)]:
        table = Table.of_rows(("Design", "Stat", "Old", "New", "Cause"), rows)
        lines += ["", as_markdown([table]).rstrip()]
    return "\n".join(lines) + "\n"


def render_diff_json(diff: Diff) -> str:
    designs = [
        {
            "name": design.name,
            "file": design.file,
            "status": design.status,
            "reasons": design.reasons,
            "causes": design.causes,
            "changes": [change._asdict() for change in design.changes],
        }
        for design in diff.designs
    ]
    sides = {"from": diff.before, "to": diff.after}
    return json_report(diff.diagnostics, **sides, designs=designs, unchanged=diff.unchanged)


def _rows(design: Difference) -> Iterator[tuple[str, str, str, str]]:
    for each in design.changes:
        subject = each._replace(stat=design.labels.get(each.stat, each.stat)).subject
        yield subject, excerpt(each.old), excerpt(each.new), ", ".join(each.causes)


def _reasons(design: Difference) -> Iterator[str]:
    return ("before: " * (design.status == "became legal") + each for each in design.reasons)


def _verdict(design: Difference) -> str:
    return f"{design.status}, by {', '.join(design.causes)}" if design.causes else design.status


def _summary(diff: Diff) -> str:
    counts = Counter(design.status for design in diff.designs)
    parts = [f"{counted(counts.pop('changed', 0), 'design')} changed"]
    parts += (f"{count:,} {status}" for status, count in sorted(counts.items()))
    return f"From {diff.before} to {diff.after}: {', '.join(parts)}, {diff.unchanged:,} unchanged."
