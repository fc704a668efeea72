"""Diagnostics for CI: GitHub's annotations, and SARIF 2.1.0."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote

from vdesign.base import VERSION
from vdesign.base.diagnostics import Diagnostic
from vdesign.base.host import relative
from vdesign.base.source import Span
from vdesign.design.results import Result
from vdesign.render.diagnostics import remarks, render_count
from vdesign.render.terminal import inert_json, printable

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})
# SARIF reads square brackets as a link, and braces as a placeholder (section 3.11.5).
_SARIF_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def render_annotated(result: Result) -> str:
    return render_github(result.diagnostics) + render_count(result)


def render_github(diagnostics: Iterable[Diagnostic]) -> str:
    return "".join(map(_annotation, diagnostics))


def _annotation(problem: Diagnostic) -> str:
    properties: dict[str, object] = {}
    if span := problem.span:
        line, column, end_line, end_column = _region(span)
        properties = {"file": _repository_path(span), "line": line, "endLine": end_line}
        if line == end_line:
            properties |= {"col": column, "endColumn": end_column}
    properties["title"] = problem.code
    listed = ",".join(
        f"{name}={printable(str(value)).translate(_PROPERTY_ESCAPES)}"
        for name, value in properties.items()
    )
    return f"::{problem.severity} {listed}::{_message(problem).translate(_MESSAGE_ESCAPES)}\n"


def render_sarif(diagnostics: Sequence[Diagnostic]) -> str:
    examples = {each.code: each for each in reversed(diagnostics)}
    rules = [_sarif_rule(examples[code]) for code in sorted(examples)]
    run = {
        "tool": {"driver": {"name": "vdesign", "version": VERSION, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, diagnostics)),
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return inert_json(json.dumps(log, indent=1)) + "\n"


def _sarif_rule(example: Diagnostic) -> dict[str, Any]:
    """Rulebooks name their own requirements, so a code is described by its first occurrence."""
    return {
        "id": example.code,
        "shortDescription": {"text": example.code.replace("-", " ").capitalize()},
        "fullDescription": _sarif_text(f"For example: {example.message}"[:900]),
        "help": _sarif_text(example.hint or "Run `vdesign check` to see the lines involved."),
    }


def _sarif_result(problem: Diagnostic) -> dict[str, Any]:
    return {
        "ruleId": problem.code,
        "level": problem.severity,
        "message": _sarif_text(_message(problem)),
        "locations": [_sarif_location(problem.span)] if problem.span else [],
    }


def _sarif_text(text: str) -> dict[str, str]:
    return {"text": text.translate(_SARIF_ESCAPES)}


def _sarif_location(span: Span) -> dict[str, Any]:
    corners = ("startLine", "startColumn", "endLine", "endColumn")
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(os.fsencode(_repository_path(span)))},
            "region": dict(zip(corners, _region(span), strict=True)),
        }
    }


def _message(problem: Diagnostic) -> str:
    notes = (f"{label}: {text}" for label, text in remarks(problem))
    return "\n".join(map(printable, (problem.message, *notes)))


def _region(span: Span) -> tuple[int, int, int, int]:
    return *span.source.position(span.start), *span.source.position(span.end)


def _repository_path(span: Span) -> str:
    root = os.environ.get("GITHUB_WORKSPACE") or os.curdir
    return relative(span.source.path, root)
