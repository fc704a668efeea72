"""Places, files and diagnostics in the protocol's terms."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from attrs import frozen
from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from vdesign.api.assisting import OpenFile, path_on_disk
from vdesign.base.diagnostics import Diagnostic
from vdesign.base.source import Source, Span

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


@frozen
class Positions:
    """Lines are the source's: pygls would also end one at a form feed, as no editor does."""

    codec: PositionCodec

    def position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset)
        return types.Position(line - 1, self.length(source.line(line)[: column - 1]))

    def range(self, span: Span) -> types.Range:
        return types.Range(
            self.position(span.source, span.start), self.position(span.source, span.end)
        )

    def offset(self, source: Source, position: types.Position) -> int:
        """A position past the end of its line, or of the file, stands for that end."""
        *before, line = [*source.text.split("\n"), ""][: position.line + 1]
        within = types.Position(0, min(position.character, self.length(line)))
        column = self.codec.position_from_client_units([line], within).character
        return min(sum(map(len, before)) + len(before) + column, len(source.text))

    def length(self, text: str) -> int:
        return len(text) if text.isascii() else int(self.codec.client_num_units(text))


def path_of(uri: str) -> str:
    """A file that has never been saved has only its URI."""
    return to_fs_path(uri) or uri


@frozen
class View:
    """An open file, as one request sees it."""

    uri: str
    file: OpenFile
    positions: Positions

    def offset(self, position: types.Position) -> int:
        return self.positions.offset(self.file.source, position)

    def range(self, start: int, end: int) -> types.Range:
        return self.positions.range(Span(self.file.source, start, end))

    def location(self, span: Span) -> types.Location:
        is_here = span.source.path == self.file.source.path
        uri = None if is_here else from_fs_path(str(path_on_disk(span.source)))
        return types.Location(uri or self.uri, self.positions.range(span))

    def diagnostic(self, problem: Diagnostic) -> types.Diagnostic:
        """One in another file is shown at the import that leads to it."""
        span, message, related = problem.span, problem.message, problem.related
        if span and span.source is not self.file.source:
            message = f"{Path(span.source.path).name}:{span.line}: {message}"
            related = ((span, problem.message), *related)
            span = self.file.import_of(span.source)
        advice = (("rule", problem.rule), ("hint", problem.hint))
        return types.Diagnostic(
            self.positions.range(span) if span else self.range(0, 0),
            "\n".join([message, *(f"{label}: {text}" for label, text in advice if text)]),
            _SEVERITIES[problem.severity],
            problem.code,
            source="vdesign",
            related_information=[
                types.DiagnosticRelatedInformation(self.location(place), label)
                for place, label in related
            ],
        )

    def quick_fixes(self, problem: Diagnostic) -> Iterator[types.CodeAction]:
        for span, replacement in problem.fixes:
            if span.source is self.file.source:
                edit = types.TextEdit(self.positions.range(span), replacement)
                yield types.CodeAction(
                    f"Change to {replacement}" if replacement else f"Remove {span.text.strip()}",
                    types.CodeActionKind.QuickFix,
                    [self.diagnostic(problem)],
                    is_preferred=len(problem.fixes) == 1,
                    edit=types.WorkspaceEdit({self.uri: [edit]}),
                )
