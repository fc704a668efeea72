"""The protocol: each request, answered from a compiled document."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.lsp.server import LanguageServer

from vdesign import __version__
from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.source import Span
from vdesign.editing import highlighting
from vdesign.editing.formatter import formatted
from vdesign.lsp import descriptions, problems
from vdesign.lsp.completion import complete
from vdesign.lsp.documents import Document, Documents
from vdesign.lsp.positions import Positions
from vdesign.lsp.referents import referent_at

T = TypeVar("T")

# Long enough to read the edits that piled up during a check, so that only the last is checked.
_SETTLING_SECONDS = 0.003


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts: pygls misplaces a partial edit in a file with a form feed or U+2028.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("vdesign", __version__, text_document_sync_kind=whole)
        self.documents = Documents()
        self._unpublished: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._edited: str | None = None

    @property
    def positions(self) -> Positions:
        return Positions(self.workspace.position_codec)

    def can(self, capability: str, default: Any = False) -> Any:
        return get_capability(self.client_capabilities, capability, default)

    def recheck(self, uris: Iterable[str], edited: str | None = None) -> None:
        self._unpublished.update(uris)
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
        document = self.documents.get(uri)
        found = problems.diagnostics(document, self.positions) if document else []
        version = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))
        # Editors ask again by themselves only for the file being edited.
        if uri != self._edited and self.can("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)


server = Server()


def request(
    method: str, options: object = None
) -> Callable[[Callable[[Document, Any], T]], object]:
    """Register the answer to a request about an open file."""

    def register(answer: Callable[[Document, Any], T]) -> object:
        def handle(params: Any) -> T | None:
            document = server.documents.get(params.text_document.uri)
            return answer(document, params) if document else None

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
def opened(params: types.DidOpenTextDocumentParams) -> None:
    _edited(params.text_document.uri, params.text_document.text)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    _edited(uri, server.workspace.get_text_document(uri).source)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    _edited(params.text_document.uri, None)


def _edited(uri: str, text: str | None) -> None:
    server.recheck({uri, *server.documents.edit(uri, text)}, uri)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
    server.recheck(uri for event in params.changes for uri in server.documents.touch(event.uri))


@request(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([" ", ".", '"', "/"]))
def completion(document: Document, params: types.CompletionParams) -> list[types.CompletionItem]:
    source, positions = document.source, server.positions
    after_space = bool(params.context and params.context.trigger_character == " ")
    start, end, offers = complete(document, positions.offset(source, params.position), after_space)
    replaced = positions.range(Span(source, start, end))
    return [
        types.CompletionItem(
            offer.label,
            kind=offer.sort,
            detail=offer.detail or None,
            sort_text=f"{rank:06}",
            text_edit=types.TextEdit(replaced, offer.label + offer.suffix),
        )
        for rank, offer in enumerate(offers)
    ]


@request(types.TEXT_DOCUMENT_HOVER)
def hover(document: Document, params: types.HoverParams) -> types.Hover | None:
    referent = referent_at(document, server.positions.offset(document.source, params.position))
    if not (referent and (text := descriptions.description(document, referent))):
        return None
    content = types.MarkupContent(types.MarkupKind.PlainText, text)
    if types.MarkupKind.Markdown in server.can("text_document.hover.content_format", ()):
        fence = max("```", "`" + max(re.findall("`*", text)))  # No text of the user's can close it.
        content = types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{text}\n{fence}")
    return types.Hover(content, server.positions.range(referent.mention))


@request(types.TEXT_DOCUMENT_DEFINITION)
def definition(document: Document, params: types.DefinitionParams) -> types.Location | None:
    referent = referent_at(document, server.positions.offset(document.source, params.position))
    if not (referent and (span := referent.definition)):
        return None
    return types.Location(document.uri_of(span.source), server.positions.range(span))


@request(types.TEXT_DOCUMENT_INLAY_HINT)
def inlay_hints(document: Document, params: types.InlayHintParams) -> list[types.InlayHint]:
    hints = []
    for draft, designs in document.designs.items():
        at = server.positions.position(document.source, draft.body_start)
        shown = params.range.start.line <= at.line <= params.range.end.line
        if shown and (label := descriptions.headline(designs)):
            hints.append(types.InlayHint(at, label, padding_left=True))
    return hints


@request(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def quick_fixes(document: Document, params: types.CodeActionParams) -> list[types.CodeAction]:
    return list(problems.quick_fixes(document, server.positions, params.range))


@request(types.TEXT_DOCUMENT_FORMATTING)
def formatting(document: Document, _: types.DocumentFormattingParams) -> list[types.TextEdit]:
    source = document.source
    with suppress(DiagnosticError):  # The syntax errors are already on show.
        if (text := formatted(document.catalog, document.module)) != source.text:
            return [types.TextEdit(server.positions.range(Span(source, 0, len(source.text))), text)]
    return []


@request(
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(highlighting.LEGEND, [])
)
def semantic_tokens(document: Document, _: types.SemanticTokensParams) -> types.SemanticTokens:
    """Five numbers for each token, which is placed relative to the one before."""
    data: list[int] = []
    line = column = 0
    for span, name in highlighting.classified(document.source, document.words):
        at, length = (
            server.positions.position(span.source, span.start),
            server.positions.length(span.text),
        )
        shift = at.character - column * (at.line == line)
        data += at.line - line, shift, length, highlighting.LEGEND.index(name), 0
        line, column = at.line, at.character
    return types.SemanticTokens(data)
