"""From an edit in the workbench to the fresh sheet, against the baseline's one design.

The time is that of the page's request, from sending the text to decoding the answer.
"""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from http.client import HTTPConnection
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
        ("designs of every kind under house rules", f'import "house.wpn"\nwith dear\n{every_kind}'),
    ):
        ours, theirs = _measure(bench, text)
        work = f"Form edit to fresh sheet, {count} {work}, against `baseline.py build` of one"
        yield within(work, ours, theirs, goal=0.25)


def _measure(bench: Bench, text: str) -> tuple[Timing, Timing]:
    """Each edit is new to the server, and must show on the sheet."""
    one_gun = bench.write("one.wpn", bench.once(baseline("catalog", 1, bench.seed)).output)
    bench.once(vdesign("check", bench.write("catalog.wpn", text)))
    page, seconds, theirs = _Page(bench), [], []
    try:
        page.view(text)
        for _ in range(bench.runs):
            theirs.append(bench.once(baseline("build", one_gun)))
            for _ in range(_EDITS_A_RUN):
                typed = f"edit {len(seconds)}"
                start = time.perf_counter()
                view = page.view(text, {"action": "set", "name": "description", "values": [typed]})
                seconds.append(time.perf_counter() - start)
                if not view["sheet"] or typed not in view["sheet"]["html"]:
                    raise Failure(f"the sheet does not show `{typed}`: {view['problems']}")
                text = view["text"]
    finally:
        cpu_seconds, megabytes = page.quit()
    ours = Timing(median(seconds), cpu_seconds / len(seconds), megabytes, "")
    return ours, sorted(theirs, key=lambda each: each.seconds)[len(theirs) // 2]


class _Page:
    def __init__(self, bench: Bench) -> None:
        self._server = subprocess.Popen(
            vdesign("serve", bench.folder, "--port", 0).arguments,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"VDESIGN_CACHE": str(bench.folder / ".cache")},
        )
        assert self._server.stdout
        if not (address := re.search(r"http://(.*)/", self._server.stdout.readline())):
            raise Failure("the workbench did not start")
        self._connection = HTTPConnection(address[1])

    def view(self, text: str, *edits: object) -> Any:
        question = {"path": "catalog.wpn", "unsaved": {"catalog.wpn": text}, "edits": edits}
        self._connection.close()  # It may have timed out while the baseline ran.
        self._connection.request("POST", "/api/view", json.dumps(question).encode())
        return json.load(self._connection.getresponse())

    def quit(self) -> tuple[float, float]:
        """The server's processor time and peak memory."""
        self._server.send_signal(signal.SIGTERM)
        _, self._server.returncode, usage = os.wait4(self._server.pid, 0)
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RSS_BYTES / 1e6
