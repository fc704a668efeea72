"""The routes. Quick questions go to the compiler's one thread, and slow ones to a process."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cattrs
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from vdesign.base import limits
from vdesign.render.terminal import printable
from vdesign.workbench import answers, jobs
from vdesign.workbench.guard import Guard
from vdesign.workbench.protocol import Json, Question, Unanswerable
from vdesign.workbench.starters import STATIC
from vdesign.workbench.working import working_view

_ANSWERS = {"view": answers.view, "unfit": answers.unfit, "working": working_view}


def workbench(root: Path, first: str | None = None) -> Starlette:
    """Serve the files under a folder. A new page opens `first`, if there is one."""
    compiler = ThreadPoolExecutor(1)  # Its objects are not meant to be shared between threads.

    async def answered(answer: Callable[[], Json]) -> Response:
        try:
            content = await asyncio.wrap_future(compiler.submit(answer))
        except Unanswerable as reason:
            raise HTTPException(422, printable(str(reason))) from None
        # JSONResponse would choke on half an emoji, which a textarea can hold.
        return Response(json.dumps(content), media_type="application/json")

    async def library(_: Request) -> Response:
        return await answered(lambda: answers.library(root, first))

    async def ask(request: Request) -> Response:
        if not (answer := _ANSWERS.get(request.path_params["name"])):
            raise HTTPException(404)
        question = await _question(request)
        return await answered(lambda: answer(root, question))

    async def job(request: Request) -> Response:
        if (name := request.path_params["name"]) not in jobs.JOBS:
            raise HTTPException(404)
        messages = jobs.messages(name, root, await _question(request))
        return StreamingResponse(messages, media_type="application/x-ndjson")

    routes = [
        Route("/api/library", library),
        Route("/api/jobs/{name}", job, methods=["POST"]),
        Route("/api/{name}", ask, methods=["POST"]),
        Mount("/", StaticFiles(directory=STATIC, html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard)])


async def _question(request: Request) -> Question:
    if int(request.headers.get("content-length", limits.FILE_BYTES + 1)) > limits.FILE_BYTES:
        raise HTTPException(413, f"The workbench takes {limits.FILE_BYTES // 2**20} MB of text.")
    try:
        return cattrs.structure(await request.json(), Question)
    except (ValueError, cattrs.BaseValidationError):
        raise HTTPException(400, "The workbench cannot read that request.") from None
