"""Diagnostics as the editor shows them, and the fixes that their hints spell out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from lsprotocol import types

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.source import Span
from vdesign.lsp.documents import Document
from vdesign.lsp.positions import Positions
from vdesign.syntax.parsers import quote

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_SUGGESTION = re.compile(r'did you mean (?:`(.+)`|"(.+)")\?|write `([^`]+)`(?:, or use .*)?')
# What a suggestion may stand for: all that is marked, its first word, its unit, or its file name.
_PARTS = (r'(?s)["“]?(.+?)["”]?$', r"([^\W\d]+)", r".*\d\s*(\D+)$", r'.*[/\\]([^"”]+)')


def diagnostics(document: Document, positions: Positions) -> list[types.Diagnostic]:
    return [_shown(document, positions, problem) for problem in document.diagnostics]


def quick_fixes(
    document: Document, positions: Positions, asked: types.Range
) -> Iterator[types.CodeAction]:
    for problem in document.diagnostics:
        span = problem.span
        here = span and span.source is document.source
        if span and here and asked.start.line <= span.line - 1 <= asked.end.line:
            for place, text in _fix(problem, span):
                edit = types.TextEdit(positions.range(place), text)
                yield types.CodeAction(
                    f"Change to {text}",
                    types.CodeActionKind.QuickFix,
                    [_shown(document, positions, problem)],
                    is_preferred=True,
                    edit=types.WorkspaceEdit({document.uri: [edit]}),
                )


def _shown(document: Document, positions: Positions, problem: Diagnostic) -> types.Diagnostic:
    span, message, related = problem.span, problem.message, problem.related
    if span and span.source is not document.source:
        message = f"{Path(span.source.path).name}:{span.line}: {message}"
        related = ((span, problem.message), *related)
        span = _import_of(document, span)
    advice = (("rule", problem.rule), ("hint", problem.hint))
    return types.Diagnostic(
        positions.range(span or Span(document.source, 0, 0)),
        "\n".join([message, *(f"{label}: {text}" for label, text in advice if text)]),
        _SEVERITIES[problem.severity],
        problem.code,
        source="vdesign",
        related_information=[
            types.DiagnosticRelatedInformation(
                types.Location(document.uri_of(place.source), positions.range(place)), label
            )
            for place, label in related
        ],
    )


def _import_of(document: Document, elsewhere: Span) -> Span | None:
    """The import through which a place in another file comes to matter here."""
    for span in document.module.file.imports:
        module = document.imported(span)
        if module and any(each.file.source is elsewhere.source for each in module.visible):
            return span
    return None


def _fix(problem: Diagnostic, span: Span) -> Iterator[tuple[Span, str]]:
    if not (found := _SUGGESTION.fullmatch(problem.hint or "")) or not span.text:
        return
    if found[2]:
        yield span, quote(found[2])
        return
    text = Path(found[1]).name if problem.code == "no-file" else found[1] or found[3]
    parts = (span.within(*part.span(1)) for each in _PARTS if (part := re.match(each, span.text)))
    yield max(parts, key=lambda part: SequenceMatcher(None, part.text.lower(), text).ratio()), text
