"""The workbench inside a browser's worker, for a published site.

Run as `python -m vdesign.workbench.worker FOLDER [HOUSE RULES]`, it fills the cache with all that
a player's first visit would otherwise compile.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from pathlib import Path

from vdesign.base import cache
from vdesign.workbench.answers import Workbench
from vdesign.workbench.jobs import encoded, reply

Answer = Callable[[str, str, Callable[[float], None]], str]


def start(root: str, enforce: str | None = None) -> Answer:
    """Takes a question's name and JSON. The reply may name a `missing` module, to be fetched."""
    Path(root).mkdir(parents=True, exist_ok=True)
    workbench = Workbench(Path(root), enforce=enforce)

    def answer(name: str, request: str, progress: Callable[[float], None]) -> str:
        try:
            return encoded(reply(workbench, name, json.loads(request), progress))
        except ModuleNotFoundError as error:
            return encoded({"missing": (error.name or "?").partition(".")[0]})

    return answer


def _warm(root: str, enforce: str | None = None) -> None:
    cache.PRECOMPILED = cache.folder()  # so that the site gets those entries too
    workbench = Workbench(Path(root), enforce=enforce)
    library = workbench.answer("library", {})
    starters = {each["path"]: {"base": None, "text": each["text"]} for each in library["starters"]}
    for path in (*library["paths"], *starters):
        copies = {path: starters[path]} if path in starters else {}
        workbench.answer("view", {"path": path, "copies": copies})


if __name__ == "__main__":
    _warm(*sys.argv[1:])
