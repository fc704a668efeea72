"""Slow work, each piece in a process of its own: it cannot hold up an edit, and can be killed.

The process reads its question from standard input, and writes lines of JSON: any number with
`progress`, then one with `result` or `refusal`.
"""

from __future__ import annotations

import asyncio
import json
import sys
from base64 import b64encode
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import cattrs

from vdesign import api
from vdesign.api import printing
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, UsageError
from vdesign.render.formats import Options, suffix_of, title_of
from vdesign.workbench.answers import opened
from vdesign.workbench.document import Document
from vdesign.workbench.outcome import outcome
from vdesign.workbench.protocol import Json, Question, Unanswerable

_CHUNK_BYTES = 2**16


async def messages(name: str, root: Path, question: Question) -> AsyncIterator[bytes]:
    """The process ends when its reader goes away."""
    # -P keeps the player's folder, which may hold anybody's .py files, off the import path.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, name, root),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps(cattrs.unstructure(question)).encode())
        process.stdin.close()
        while chunk := await process.stdout.read(_CHUNK_BYTES):
            yield chunk
        await process.wait()
    finally:
        with suppress(ProcessLookupError):
            process.kill()


def _tell(**message: object) -> None:
    print(json.dumps(message), flush=True)


def _progress(_name: str, tried: int, total: int) -> None:
    _tell(progress=tried / max(total, 1))


def _search(document: Document) -> Json:
    document.catalog.progress, document.catalog.max_candidates = _progress, None
    return outcome(document)


def _download(format_: str, document: Document) -> Json:
    rules = printing.rules_for(format_, None, api.overrides())
    catalog = api.load([document.source], rules, document.folder, _progress)
    options = Options(title=title_of([document.source.path]))
    data, result = printing.export_catalog(catalog, format_, options)
    _refuse_errors(result.diagnostics)
    if not result.designs:
        raise Unanswerable("This file has no designs to download.")
    warnings = [each.message for each in result.diagnostics if each.code == "not-exported"]
    return {"base64": b64encode(data).decode(), "suffix": suffix_of(format_), "warnings": warnings}


def _refuse_errors(problems: list[Diagnostic]) -> None:
    if error := next((each for each in problems if each.severity == "error"), None):
        design = f' in "{error.design}"' if error.design else ""
        raise Unanswerable(f"Nothing was downloaded, for a problem{design}: {error.message}.")


JOBS: dict[str, Callable[[Document], Json]] = {
    "search": _search,
    "pdf": partial(_download, "pdf"),
    "gcs": partial(_download, "gcs"),
}


def _main(name: str, root: str) -> None:
    question = cattrs.structure(json.load(sys.stdin), Question)
    try:
        _tell(result=JOBS[name](opened(Path(root), question)))
    except (Unanswerable, DiagnosticError, UsageError) as reason:
        _tell(refusal=str(reason))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):  # The server has been stopped.
        _main(*sys.argv[1:])
