"""The Language Server Protocol over `api.editing`: its requests, positions and diagnostics."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from attrs import frozen
from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from vdesign.api import editing
from vdesign.base import VERSION
from vdesign.base.diagnostics import Diagnostic
from vdesign.base.source import Source, Span

T = TypeVar("T")

# Long enough to read the edits that piled up during a check, so that only the last is checked.
_SETTLING_SECONDS = 0.003
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def path_of(uri: str) -> str:
    """A file that has never been saved has only its URI."""
    return to_fs_path(uri) or uri


@frozen
class View:
    """An open file in the protocol's terms.

    Lines are the source's: pygls would also end one at a form feed, as no editor does.
    """

    uri: str
    file: editing.OpenFile
    codec: PositionCodec

    def length(self, text: str) -> int:
        return len(text) if text.isascii() else int(self.codec.client_num_units(text))

    def position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset)
        return types.Position(line - 1, self.length(source.line(line)[: column - 1]))

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the file, stands for that end."""
        text = self.file.source.text
        *before, line = [*text.split("\n"), ""][: position.line + 1]
        within = types.Position(0, min(position.character, self.length(line)))
        column = self.codec.position_from_client_units([line], within).character
        return min(sum(map(len, before)) + len(before) + column, len(text))

    def range(self, span: Span) -> types.Range:
        source, start, end = span
        return types.Range(self.position(source, start), self.position(source, end))

    def between(self, start: int, end: int) -> types.Range:
        return self.range(Span(self.file.source, start, end))

    def location(self, span: Span) -> types.Location:
        is_here = span.source.path == self.file.source.path
        uri = None if is_here else from_fs_path(str(editing.path_on_disk(span.source)))
        return types.Location(uri or self.uri, self.range(span))

    def diagnostic(self, problem: Diagnostic) -> types.Diagnostic:
        """A problem in another file is shown at the import that leads to it."""
        span, message, related = problem.span, problem.message, problem.related
        if span and span.source is not self.file.source:
            message = f"{Path(span.source.path).name}:{span.line}: {message}"
            related = ((span, problem.message), *related)
            span = self.file.import_of(span.source)
        advice = (("rule", problem.rule), ("hint", problem.hint))
        return types.Diagnostic(
            self.range(span) if span else self.between(0, 0),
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
                edit = types.TextEdit(self.range(span), replacement)
                yield types.CodeAction(
                    f"Change to {replacement}" if replacement else f"Remove {span.text.strip()}",
                    types.CodeActionKind.QuickFix,
                    [self.diagnostic(problem)],
                    is_preferred=len(problem.fixes) == 1,
                    edit=types.WorkspaceEdit({self.uri: [edit]}),
                )


class DesignServer(LanguageServer):
    def __init__(self) -> None:
        # Whole texts: pygls misplaces a partial edit in a file with a form feed or U+2028.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("vdesign", VERSION, text_document_sync_kind=whole)
        self.session = editing.Session()
        self.uris: dict[str, str] = {}  # of the files that have been opened, by path
        self._unpublished: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._edited: str | None = None

    def view(self, uri: str) -> View | None:
        file = self.session.get(path_of(uri))
        return View(uri, file, self.workspace.position_codec) if file else None

    def can(self, capability: str, default: Any = False) -> Any:
        return get_capability(self.client_capabilities, capability, default)

    def recheck(self, paths: Iterable[str], edited: str | None = None) -> None:
        self._unpublished.update(self.uris[path] for path in paths)
        self._edited = edited
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_SETTLING_SECONDS, self._publish_next)

    def _publish_next(self) -> None:
        """One file at a time, the edited one first, so that requests get their turn."""
        if not self._unpublished:
            return
        uri = min(self._unpublished, key=lambda each: each != self._edited)
        self._unpublished.remove(uri)
        self.recheck((), self._edited)
        view = self.view(uri)
        found = [view.diagnostic(each) for each in self.session.problems(view.file)] if view else []
        version = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))
        # Editors ask again by themselves only for the file being edited.
        if uri != self._edited and self.can("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)


server = DesignServer()


def request(method: str, options: object = None) -> Callable[[Callable[[View, Any], T]], object]:
    """Register the answer to a request about an open file."""

    def register(answer: Callable[[View, Any], T]) -> object:
        def handle(params: Any) -> T | None:
            view = server.view(params.text_document.uri)
            return answer(view, params) if view else None

        return server.feature(method, options)(handle)

    return register


@server.feature(types.INITIALIZED)
def watch_files(_: types.InitializedParams) -> None:
    """An imported file that is not open may change too, as on a `git pull`."""
    if server.can("workspace.did_change_watched_files.dynamic_registration"):
        watchers = [types.FileSystemWatcher("**/*.wpn")]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        watch = types.Registration("wpn", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([watch]))


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def edited(params: Any) -> None:
    """pygls has brought its workspace up to date by now."""
    uri, path = params.text_document.uri, path_of(params.text_document.uri)
    is_closed = isinstance(params, types.DidCloseTextDocumentParams)
    text = None if is_closed else server.workspace.get_text_document(uri).source
    server.uris[path] = uri
    server.recheck({path, *server.session.edit(path, text)}, uri)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
    changed = (path_of(event.uri) for event in params.changes)
    server.recheck(path for each in changed for path in server.session.touch(each))


@request(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([" ", ".", '"', "/"]))
def completion(view: View, params: types.CompletionParams) -> list[types.CompletionItem]:
    after_space = bool(params.context and params.context.trigger_character == " ")
    start, end, offers = editing.complete(view.file, view.offset(params.position), after_space)
    replaced = view.between(start, end)
    return [
        types.CompletionItem(
            offer.label,
            kind=types.CompletionItemKind[offer.sort],
            detail=offer.detail or None,
            sort_text=f"{rank:06}",
            text_edit=types.TextEdit(replaced, offer.label + offer.suffix),
        )
        for rank, offer in enumerate(offers)
    ]


@request(types.TEXT_DOCUMENT_HOVER)
def hover(view: View, params: types.HoverParams) -> types.Hover | None:
    if not (found := editing.hover(view.file, view.offset(params.position))):
        return None
    mention, text = found
    content = types.MarkupContent(types.MarkupKind.PlainText, text)
    if types.MarkupKind.Markdown in server.can("text_document.hover.content_format", ()):
        fence = max("```", "`" + max(re.findall("`*", text)))  # No text of the user's can close it.
        content = types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{text}\n{fence}")
    return types.Hover(content, view.range(mention))


@request(types.TEXT_DOCUMENT_DEFINITION)
def definition(view: View, params: types.DefinitionParams) -> types.Location | None:
    span = editing.definition(view.file, view.offset(params.position))
    return span and view.location(span)


@request(types.TEXT_DOCUMENT_INLAY_HINT)
def inlay_hints(view: View, params: types.InlayHintParams) -> list[types.InlayHint]:
    lines = params.range.start.line, params.range.end.line + 1
    start, end = (view.offset(types.Position(line, 0)) for line in lines)
    return [
        types.InlayHint(view.between(offset, offset).start, label, padding_left=True)
        for offset, label in editing.headlines(view.file, start, end)
    ]


@request(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def quick_fixes(view: View, params: types.CodeActionParams) -> list[types.CodeAction]:
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    here = (each for each in server.session.problems(view.file) if each.line in lines)
    return [action for problem in here for action in view.quick_fixes(problem)]


@request(types.TEXT_DOCUMENT_FORMATTING)
def formatting(view: View, _: types.DocumentFormattingParams) -> list[types.TextEdit]:
    old, new = view.file.source.text, editing.tidied(view.file)
    return [types.TextEdit(view.between(0, len(old)), new)] if new != old else []


@request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(editing.LEGEND, []))
def semantic_tokens(view: View, _: types.SemanticTokensParams) -> types.SemanticTokens:
    """Five numbers for each token, which is placed relative to the one before."""
    data: list[int] = []
    line = column = 0
    for span, name in editing.classified(view.file.source, view.file.words):
        at = view.position(span.source, span.start)
        shift, length = at.character - column * (at.line == line), view.length(span.text)
        data += at.line - line, shift, length, editing.LEGEND.index(name), 0
        line, column = at.line, at.character
    return types.SemanticTokens(data)
