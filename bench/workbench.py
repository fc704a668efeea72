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
from typing import Any

from harness import Bench, Failure, Row
from keystrokes import Client, edit_rows


def run(bench: Bench) -> Iterator[Row]:
    return edit_rows(bench, "Form edit to fresh sheet", _Page)


class _Page(Client):
    def __init__(self, path: Path) -> None:
        super().__init__(path.parent, "serve", path, "--port", 0)
        assert self.server.stdout
        printed = self.server.stdout.readline().decode()
        if not (address := re.search(r"http://(.*)/\?token=(\S+)", printed)):
            raise Failure("the workbench did not start")
        self._address, self._name = address[1], path.name
        self._headers = {"Authorization": f"Bearer {address[2]}"}
        self._copy = dict.fromkeys(("base", "text"), path.read_text(encoding="utf-8"))
        self._design = self._view(None)["design"]
        self.edit("opened")

    def edit(self, word: str) -> None:
        view = self._view(
            {"action": "set", "design": self._design, "name": "description", "values": [word]}
        )
        if not view["sheet"] or word not in view["sheet"]["html"]:
            raise Failure(f"the sheet does not show `{word}`: {view['problems']}")
        self._copy["text"] = view["step"]["after"]

    def _view(self, edit: dict[str, Any] | None) -> Any:
        question = {"path": self._name, "copies": {self._name: self._copy}, "edit": edit}
        with closing(HTTPConnection(self._address)) as connection:
            connection.request("POST", "/api/view", json.dumps(question).encode(), self._headers)
            return json.load(connection.getresponse())
