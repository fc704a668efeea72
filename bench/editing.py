"""From an edit to fresh diagnostics in the language server."""

from __future__ import annotations

import http.client
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import Bench, Failure, Row
from keystrokes import Client, edit_rows


def run(bench: Bench) -> Iterator[Row]:
    return edit_rows(bench, "Edit to diagnostics", _Editor)


class _Editor(Client):
    def __init__(self, path: Path) -> None:
        super().__init__(path.parent, "lsp")
        self._document = {"uri": path.as_uri(), "version": 1}
        self._text = path.read_text(encoding="utf-8")
        self._send("initialize", {"capabilities": {}}, id=1)
        self._receive()
        document = {**self._document, "languageId": "wpn", "text": self._text}
        self._send("textDocument/didOpen", {"textDocument": document})
        self._receive()

    def edit(self, word: str) -> None:
        """The word is a mistake, which the server must name."""
        text = self._text.replace("{\n", f"{{\n  {word}: 1\n", 1)
        changes = {"textDocument": self._document, "contentChanges": [{"text": text}]}
        self._send("textDocument/didChange", changes)
        found = self._receive()["params"]["diagnostics"]
        if not any(word in each["message"] for each in found):
            raise Failure(f"the server did not report `{word}`: {found}")

    def _send(self, method: str, params: object, **others: object) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **others}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def _receive(self) -> Any:
        assert self.server.stdout
        headers = http.client.parse_headers(self.server.stdout)
        if not headers:
            raise Failure("the language server has stopped")
        return json.loads(self.server.stdout.read(int(headers["Content-Length"])))
