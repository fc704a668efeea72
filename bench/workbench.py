"""From an edit in the workbench's form to the fresh sheet.

The time is that of the page's request, from sending the text to decoding the answer.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from harness import Bench, Failure, Row
from keystrokes import Client, edit_rows


def run(bench: Bench) -> Iterator[Row]:
    return edit_rows(bench, "Form edit to fresh sheet", _Page)


class _Page(Client):
    def __init__(self, path: Path) -> None:
        super().__init__(path.parent, "serve", path, "--port", 0)
        assert self.server.stdout
        if not (address := re.search(r"http://(.*)/", self.server.stdout.readline().decode())):
            raise Failure("the workbench did not start")
        self._address, self._name = address[1], path.name
        self._text = path.read_text(encoding="utf-8")
        self.edit("opened")

    def edit(self, word: str) -> None:
        edits = [{"action": "set", "name": "description", "values": [word]}]
        question = {"path": self._name, "unsaved": {self._name: self._text}, "edits": edits}
        with closing(HTTPConnection(self._address)) as connection:
            connection.request("POST", "/api/view", json.dumps(question).encode())
            view = json.load(connection.getresponse())
        if not view["sheet"] or word not in view["sheet"]["html"]:
            raise Failure(f"the sheet does not show `{word}`: {view['problems']}")
        self._text = view["text"]
