"""Diagnostics as the editor shows them, and their quick fixes."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.source import Span
from vdesign.lsp.documents import Document
from vdesign.lsp.positions import Positions

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def diagnostics(document: Document, positions: Positions) -> list[types.Diagnostic]:
    return [_shown(document, positions, problem) for problem in document.diagnostics]


def quick_fixes(
    document: Document, positions: Positions, asked: types.Range
) -> Iterator[types.CodeAction]:
    for problem in document.diagnostics:
        if not (problem.line and asked.start.line <= problem.line - 1 <= asked.end.line):
            continue
        for span, replacement in problem.fixes:
            if span.source is document.source:
                edit = types.TextEdit(positions.range(span), replacement)
                yield types.CodeAction(
                    f"Change to {replacement}" if replacement else f"Remove {span.text.strip()}",
                    types.CodeActionKind.QuickFix,
                    [_shown(document, positions, problem)],
                    is_preferred=len(problem.fixes) == 1,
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
