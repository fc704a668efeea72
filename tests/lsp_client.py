"""An editor for the tests of the language server: a real client, and a cursor written as ‸."""

import asyncio
import sys

from lsprotocol import types
from pytest_lsp import ClientServerConfig, make_test_lsp_client

CURSOR = "‸"


def _client():
    client = make_test_lsp_client()
    client.registrations = []
    client.feature(types.CLIENT_REGISTER_CAPABILITY)(
        lambda params: client.registrations.extend(params.registrations)
    )
    client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda params: None)
    return client


SERVER = ClientServerConfig([sys.executable, "-m", "vdesign", "lsp"], client_factory=_client)


class Buffer:
    """An open file. Positions are counted here, with no help from the server's libraries."""

    def __init__(self, client, uri, encoding="utf-16"):
        self.client, self.uri, self.version = client, uri, 0
        self.id = types.TextDocumentIdentifier(uri)
        self._codec, self._unit = {"utf-16": ("utf-16-le", 2), "utf-8": ("utf-8", 1)}[encoding]

    async def type(self, text):
        """Open the file with this text, or change it to this. Returns the fresh diagnostics."""
        self.text, self.version = text.replace(CURSOR, ""), self.version + 1
        *above, line = text.partition(CURSOR)[0].split("\n")
        self.cursor = types.Position(len(above), len(line.encode(self._codec)) // self._unit)
        self.client.diagnostics.pop(self.uri, None)
        if self.version == 1:
            item = types.TextDocumentItem(self.uri, "wpn", self.version, self.text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
            change = types.TextDocumentContentChangeWholeDocument(self.text)
            params = types.DidChangeTextDocumentParams(document, [change])
            self.client.text_document_did_change(params)
        return await self.diagnostics()

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    async def diagnostics(self):
        """The next that the server publishes."""
        async with asyncio.timeout(120):
            while self.uri not in self.client.diagnostics:
                await asyncio.sleep(0.005)
        return list(self.client.diagnostics.pop(self.uri))

    def _offset(self, position):
        *above, line = self.text.split("\n")[: position.line + 1]
        start = line.encode(self._codec)[: position.character * self._unit].decode(self._codec)
        return len("\n".join([*above, start]))

    def at(self, range_):
        return self.text[self._offset(range_.start) : self._offset(range_.end)]

    def edited(self, edit):
        start, end = self._offset(edit.range.start), self._offset(edit.range.end)
        return self.text[:start] + edit.new_text + self.text[end:]

    async def completions(self, trigger=None):
        """By label, in the order in which an editor lists them."""
        kind = types.CompletionTriggerKind.TriggerCharacter
        params = types.CompletionParams(
            self.id, self.cursor, trigger and types.CompletionContext(kind, trigger)
        )
        items = await self.client.text_document_completion_async(params) or ()
        return {item.label: item for item in sorted(items, key=lambda item: item.sort_text)}

    async def hover(self):
        hover = await self.client.text_document_hover_async(types.HoverParams(self.id, self.cursor))
        return hover and hover.contents.value

    async def definition(self):
        params = types.DefinitionParams(self.id, self.cursor)
        return await self.client.text_document_definition_async(params)

    async def hints(self):
        params = types.InlayHintParams(self.id, types.Range(types.Position(0, 0), self.cursor))
        return await self.client.text_document_inlay_hint_async(params)

    async def fixes(self, range_):
        params = types.CodeActionParams(self.id, range_, types.CodeActionContext([]))
        return await self.client.text_document_code_action_async(params)

    async def formatting(self):
        params = types.DocumentFormattingParams(self.id, types.FormattingOptions(2, True))
        return await self.client.text_document_formatting_async(params)

    async def tokens(self):
        """The text and class of each semantic token."""
        params = types.SemanticTokensParams(self.id)
        data = (await self.client.text_document_semantic_tokens_full_async(params)).data
        legend = self.client.server.semantic_tokens_provider.legend.token_types
        found, line, column = [], 0, 0
        for index in range(0, len(data), 5):
            down, right, length, sort, _ = data[index : index + 5]
            line, column = line + down, right + column * (not down)
            ends = types.Position(line, column), types.Position(line, column + length)
            found.append((self.at(types.Range(*ends)), legend[sort]))
        return found
