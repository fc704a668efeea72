"""From an edit to fresh diagnostics in the language server, against the baseline's one design."""

from __future__ import annotations

import http.client
import json
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from catalogs import catalog, mixed
from harness import _RSS_BYTES, Bench, Failure, Row, Timing, baseline, vdesign, within

_EDITS_A_RUN = 10
_HOUSE = "patch dear { add weapon.ruggedness.dear: x 2 }\n"


def run(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(200)
    bench.write("house.wpn", _HOUSE)
    guns, every_kind = catalog("gun", count, bench.seed), mixed(count, bench.seed)
    for work, text in (
        ("guns", guns),
        ("designs of every kind", every_kind),
        ("designs of every kind under house rules", f'import "house.wpn"\nwith dear\n{every_kind}'),
    ):
        ours, theirs = _measure(bench, text)
        work = f"Edit to diagnostics, {count} {work}, against `baseline.py build` of one"
        yield within(work, ours, theirs, goal=0.25)


def _measure(bench: Bench, text: str) -> tuple[Timing, Timing]:
    """Each edit is new to the server, and makes a mistake that it must name."""
    one_gun = bench.write("one.wpn", bench.once(baseline("catalog", 1, bench.seed)).output)
    path = bench.write("catalog.wpn", text)
    bench.once(vdesign("check", path))
    editor, seconds, theirs = _Editor(bench.folder, path), [], []
    editor.open(text)
    for _ in range(bench.runs):
        theirs.append(bench.once(baseline("build", one_gun)))
        for _ in range(_EDITS_A_RUN):
            slip = f"slip{len(seconds)}"
            start = time.perf_counter()
            found = editor.change(text.replace("{\n", f"{{\n  {slip}: 1\n", 1))
            seconds.append(time.perf_counter() - start)
            if not any(slip in each["message"] for each in found):
                raise Failure(f"the server did not report `{slip}`: {found}")
    cpu_seconds, megabytes = editor.quit()
    ours = Timing(median(seconds), cpu_seconds / len(seconds), megabytes, "")
    return ours, sorted(theirs, key=lambda each: each.seconds)[len(theirs) // 2]


class _Editor:
    """The least of a client, so that the time is the server's."""

    def __init__(self, folder: Path, path: Path) -> None:
        self._document = {"uri": path.as_uri(), "version": 1}
        self._server = subprocess.Popen(
            vdesign("lsp").arguments,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"VDESIGN_CACHE": str(folder / ".cache")},
        )
        self._send("initialize", {"capabilities": {}}, id=1)
        self._receive()

    def open(self, text: str) -> None:
        document = {**self._document, "languageId": "wpn", "text": text}
        self._send("textDocument/didOpen", {"textDocument": document})
        self._receive()

    def change(self, text: str) -> Any:
        changes = {"textDocument": self._document, "contentChanges": [{"text": text}]}
        self._send("textDocument/didChange", changes)
        return self._receive()["params"]["diagnostics"]

    def quit(self) -> tuple[float, float]:
        """The server's processor time and peak memory."""
        assert self._server.stdin
        self._server.stdin.close()
        _, self._server.returncode, usage = os.wait4(self._server.pid, 0)
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RSS_BYTES / 1e6

    def _send(self, method: str, params: object, **others: object) -> None:
        assert self._server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **others}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()

    def _receive(self) -> Any:
        assert self._server.stdout
        headers = http.client.parse_headers(self._server.stdout)
        if not headers:
            raise Failure("the language server has stopped")
        return json.loads(self._server.stdout.read(int(headers["Content-Length"])))
