"""A process that answers one slow question.

It reads its order from standard input, and writes lines of JSON: any number with `progress`, then
one with `result` or `refusal`. Bytes are written in base 64.
"""

from __future__ import annotations

import json
import sys
from base64 import b64encode
from contextlib import suppress
from pathlib import Path

from attrs import asdict

from vdesign.base.diagnostics import UsageError
from vdesign.workbench.answers import Json, Workbench


def order(workbench: Workbench, name: str, request: Json) -> bytes:
    settings = asdict(workbench, filter=lambda field, _: field.name not in ("root", "host"))
    return json.dumps([str(workbench.root), settings, name, request]).encode()


def _tell(**message: object) -> None:
    print(json.dumps(message, default=lambda data: b64encode(data).decode()), flush=True)


def _progress(_name: str, tried: int, total: int) -> None:
    _tell(progress=tried / max(total, 1))


def _main() -> None:
    root, settings, name, request = json.load(sys.stdin)
    try:
        _tell(result=Workbench(Path(root), **settings).answer(name, request, _progress))
    except UsageError as reason:
        _tell(refusal=str(reason))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):  # The server has been stopped.
        _main()
