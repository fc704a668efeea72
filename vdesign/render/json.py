"""Results for programs. docs/json.md describes the shape."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.figures import plain_number
from vdesign.design.results import Design, NearResult, Result, public
from vdesign.render.terminal import inert_json

FORMAT = 1


def render_json(result: Result) -> str:
    return json_report(result.diagnostics, designs=map(design_data, result.designs))


def json_report(diagnostics: Iterable[Diagnostic], **parts: object) -> str:
    """Lists have one item a line, which is easy to diff."""
    parts |= {"diagnostics": map(diagnostic_data, diagnostics)}
    members = (f'"{name}": {_value(value)}' for name, value in {"format": FORMAT, **parts}.items())
    return inert_json("{" + ",\n ".join(members) + "}\n")


def _value(value: object) -> str:
    if not isinstance(value, Iterator | list):
        return json.dumps(value, allow_nan=False)
    return "[" + ",".join(f"\n  {json.dumps(item, allow_nan=False)}" for item in value) + "]"


def design_data(design: Design) -> dict[str, Any]:
    data = {
        "name": design.name,
        "kind": design.kind,
        "file": design.file,
        "line": design.line,
        "rulebook": design.rulebook,
        "patches": design.patches,
        "description": design.description,
        "tags": design.tags,
        "inputs": design.inputs,
        "lines": design.lines,
        "estimates": design.estimates,
        "overrides": design.overrides,
        "notes": [note._asdict() for note in design.notes],
    }
    if design.targets:
        data["targets"] = list(map(_aim_data, design.targets))
    if picture := design.picture:
        data["image"] = picture.path
    if design.gm_only:
        data["gm_only"] = True
    if design.gm_notes:
        data["gm_notes"] = design.gm_notes
    if design.program.entries:
        data["items"] = list(map(_item_data, design.entries))
        if by := design.program.subtotals:
            data[f"{by}s"] = [{by: name, **_figures(of)} for name, of in design.subtotals]
    # A house rule may call an input `name` or `file`, which must not displace the design's own.
    parts = design.references.items()
    return data | {f"{n}_design" if n in data else n: design_data(part) for n, part in parts}


def _aim_data(aim: NearResult) -> dict[str, Any]:
    target, result = (public(aim.subject.form, each) for each in (aim.target, aim.result))
    return {"stat": aim.subject.name, "ammo": aim.ammo, "target": target, "result": result}


def _item_data(entry: Design) -> dict[str, Any]:
    heading = {"entry": entry.kind, "name": entry.name, "summary": entry.summary}
    return (
        {**heading, "inputs": entry.inputs, "estimates": entry.estimates} | entry.lines[0] | heading
    )


def _figures(stats: dict[str, Any]) -> dict[str, Any]:
    return {name: plain_number(v) if isinstance(v, float) else v for name, v in stats.items()}


def diagnostic_data(diagnostic: Diagnostic) -> dict[str, Any]:
    keys = ("severity", "code", "message", "design", "file", "line", "column", "hint", "rule")
    return {key: getattr(diagnostic, key) for key in keys}
