"""A process that answers one slow question.

It reads its order from standard input, and writes lines of JSON: any number with `progress`, then
one with `result` or `refusal`. Bytes are written in base 64.
"""

from __future__ import annotations

import json
import sys
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from attrs import asdict

from vdesign.base.diagnostics import UsageError
from vdesign.workbench.answers import Json, Workbench


def order(workbench: Workbench, name: str, request: Json) -> bytes:
    settings = asdict(workbench, filter=lambda field, _: field.name not in ("root", "host"))
    return json.dumps([str(workbench.root), settings, name, request]).encode()


def reply(
    workbench: Workbench, name: str, request: Json, progress: Callable[[float], None]
) -> Json:
    def told(_name: str, tried: int, total: int) -> None:
        progress(tried / max(total, 1))

    try:
        return {"result": workbench.answer(name, request, told)}
    except UsageError as reason:
        return {"refusal": str(reason)}


def encoded(message: Json) -> str:
    return json.dumps(message, default=lambda data: b64encode(data).decode())


def _main() -> None:
    def progress(part: float) -> None:
        print(encoded({"progress": part}), flush=True)

    root, settings, name, request = json.load(sys.stdin)
    print(encoded(reply(Workbench(Path(root), **settings), name, request, progress)), flush=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):  # The server has been stopped.
        _main()
