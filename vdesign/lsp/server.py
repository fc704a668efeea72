"""The protocol: each request, answered from an open file."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.lsp.server import LanguageServer

from vdesign.api import assisting
from vdesign.base import VERSION
from vdesign.lsp.translation import Positions, View, path_of

T = TypeVar("T")

# Long enough to read the edits that piled up during a check, so that only the last is checked.
_SETTLING_SECONDS = 0.003


class DesignServer(LanguageServer):
    def __init__(self) -> None:
        # Whole texts: pygls misplaces a partial edit in a file with a form feed or U+2028.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("vdesign", VERSION, text_document_sync_kind=whole)
        self.session = assisting.Session()
        self.uris: dict[str, str] = {}  # of the files that have been opened, by path
        self._unpublished: set[str] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._edited: str | None = None

    def view(self, uri: str) -> View | None:
        file = self.session.get(path_of(uri))
        return View(uri, file, Positions(self.workspace.position_codec)) if file else None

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
    path = path_of(uri)
    server.uris[path] = uri
    server.recheck({path, *server.session.edit(path, text)}, uri)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
    changed = (path_of(event.uri) for event in params.changes)
    server.recheck(path for each in changed for path in server.session.touch(each))


@request(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([" ", ".", '"', "/"]))
def completion(view: View, params: types.CompletionParams) -> list[types.CompletionItem]:
    after_space = bool(params.context and params.context.trigger_character == " ")
    start, end, offers = assisting.complete(view.file, view.offset(params.position), after_space)
    replaced = view.range(start, end)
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
    if not (found := assisting.hover(view.file, view.offset(params.position))):
        return None
    mention, text = found
    content = types.MarkupContent(types.MarkupKind.PlainText, text)
    if types.MarkupKind.Markdown in server.can("text_document.hover.content_format", ()):
        fence = max("```", "`" + max(re.findall("`*", text)))  # No text of the user's can close it.
        content = types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{text}\n{fence}")
    return types.Hover(content, view.positions.range(mention))


@request(types.TEXT_DOCUMENT_DEFINITION)
def definition(view: View, params: types.DefinitionParams) -> types.Location | None:
    span = assisting.definition(view.file, view.offset(params.position))
    return span and view.location(span)


@request(types.TEXT_DOCUMENT_INLAY_HINT)
def inlay_hints(view: View, params: types.InlayHintParams) -> list[types.InlayHint]:
    lines = params.range.start.line, params.range.end.line + 1
    start, end = (view.offset(types.Position(line, 0)) for line in lines)
    return [
        types.InlayHint(view.range(offset, offset).start, label, padding_left=True)
        for offset, label in assisting.headlines(view.file, start, end)
    ]


@request(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def quick_fixes(view: View, params: types.CodeActionParams) -> list[types.CodeAction]:
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    here = (each for each in server.session.problems(view.file) if each.line in lines)
    return [action for problem in here for action in view.quick_fixes(problem)]


@request(types.TEXT_DOCUMENT_FORMATTING)
def formatting(view: View, _: types.DocumentFormattingParams) -> list[types.TextEdit]:
    old, new = view.file.source.text, assisting.tidied(view.file)
    return [types.TextEdit(view.range(0, len(old)), new)] if new != old else []


@request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(assisting.LEGEND, []))
def semantic_tokens(view: View, _: types.SemanticTokensParams) -> types.SemanticTokens:
    """Five numbers for each token, which is placed relative to the one before."""
    data: list[int] = []
    line = column = 0
    for span, name in assisting.colored(view.file):
        at = view.positions.position(span.source, span.start)
        shift, length = at.character - column * (at.line == line), view.positions.length(span.text)
        data += at.line - line, shift, length, assisting.LEGEND.index(name), 0
        line, column = at.line, at.character
    return types.SemanticTokens(data)
