"""The workbench away from the server: in a process for one slow job, or in a browser's worker.

Either replies in JSON, with a `result` or a `refusal`. Bytes are written in base 64.
"""

from __future__ import annotations

import json
import pickle
import sys
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from vdesign.api.workbench import Json, Workbench
from vdesign.base import cache
from vdesign.base.diagnostics import UsageError

OnProgress = Callable[[float], None]  # told the fraction that is done


def _reply(workbench: Workbench, name: str, request: Json, on_progress: OnProgress) -> str:
    def progress(_name: str, tried: int, total: int) -> None:
        on_progress(tried / max(total, 1))

    try:
        result = workbench.answer(name, request, progress)
    except UsageError as reason:
        return json.dumps({"refusal": str(reason)})
    return json.dumps({"result": result}, default=lambda data: b64encode(data).decode())


def start(root: str, enforce: str | None = None) -> Callable[[str, str, OnProgress], str]:
    """The function that answers a site's page. A reply may name a `missing` module, to fetch."""
    Path(root).mkdir(parents=True, exist_ok=True)
    workbench = Workbench(Path(root), enforce)

    def answer(name: str, request: str, on_progress: OnProgress) -> str:
        try:
            return _reply(workbench, name, json.loads(request), on_progress)
        except ModuleNotFoundError as error:
            return json.dumps({"missing": (error.name or "?").partition(".")[0]})

    return answer


def warm(root: str, enforce: str | None = None) -> None:
    """Fill the cache with all that a player's first visit to a site would otherwise compile."""
    cache.PRECOMPILED = cache.folder()  # so that the site gets those entries too
    workbench = Workbench(Path(root), enforce)
    library = workbench.answer("library", {})
    starters = {each["path"]: {"base": None, "text": each["text"]} for each in library["starters"]}
    for path in (*library["paths"], *starters):
        copies = {path: starters[path]} if path in starters else {}
        workbench.answer("view", {"path": path, "copies": copies})


def _run_job() -> None:
    """Read the server's order from standard input. Write lines of `progress`, then the reply."""

    def on_progress(fraction: float) -> None:
        print(json.dumps({"progress": fraction}), flush=True)

    workbench, name, request = pickle.load(sys.stdin.buffer)
    print(_reply(workbench, name, json.loads(request), on_progress), flush=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):  # The server has been stopped.
        _run_job()
