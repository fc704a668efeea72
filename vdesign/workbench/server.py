"""The workbench over HTTP, for one browser on this computer.

Quick questions go to the compiler's one thread. Slow ones go to a process of their own, which
cannot hold up an edit, and is killed when its request is dropped.
"""

from __future__ import annotations

import asyncio
import errno
import json
import mimetypes
import pickle
import secrets
import socket
import sys
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import uvicorn
from attrs import Factory, define
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vdesign.api.workbench import JOBS, UNREADABLE, Json, Workbench
from vdesign.base import limits
from vdesign.base.diagnostics import UsageError
from vdesign.workbench import worker

ADDRESS = "127.0.0.1"
STATIC = Path(__file__).parent / "static"

# A request holds several versions of a file, and those of its unsaved imports.
_REQUEST_BYTES = 4 * limits.FILE_BYTES
_CHUNK_BYTES = 2**16
# Python's own table defers to the Windows registry, which may call a script plain text.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; style-src-attr 'unsafe-inline'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # or an upgrade would mix old scripts with new
}


@define
class Server:
    workbench: Workbench
    token: str = Factory(secrets.token_urlsafe)
    # Other users can read a browser's command line, so it is started with a code that works once.
    ticket: str | None = Factory(secrets.token_urlsafe)
    # The compiler's objects are not meant to be shared between threads.
    _compiler: ThreadPoolExecutor = Factory(lambda: ThreadPoolExecutor(1))

    def run(self, listener: socket.socket) -> None:
        """Serve until Ctrl-C."""
        for suffix, media_type in _MEDIA_TYPES.items():
            mimetypes.add_type(media_type, suffix)
        routes = [
            Route("/start/{ticket}", self._start),
            Route("/api/jobs/{name}", self._job, methods=["POST"]),
            Route("/api/{name}", self._ask, methods=["POST"]),
            Mount("/", StaticFiles(directory=STATIC, html=True)),
        ]
        app = Starlette(routes=routes, middleware=[Middleware(_SameOrigin)])
        config = uvicorn.Config(
            app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=10
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])

    async def _start(self, request: Request) -> Response:
        if not (self.ticket and _is_same(request.path_params["ticket"], self.ticket)):
            return RedirectResponse("/")
        self.ticket = None
        return RedirectResponse(f"/?token={self.token}")

    async def _ask(self, request: Request) -> Response:
        name, question = request.path_params["name"], await self._question(request)
        if name in JOBS:
            raise HTTPException(404)
        try:
            answer = self._compiler.submit(self.workbench.answer, name, question)
            content = await asyncio.wrap_future(answer)
        except UsageError as reason:
            return Response(str(reason).encode(errors="replace"), 422, media_type="text/plain")
        except asyncio.CancelledError:  # The server is stopping, so the page must keep its edit.
            return Response(status_code=503)
        # JSONResponse would choke on half an emoji, which a textarea can hold.
        return Response(json.dumps(content), media_type="application/json")

    async def _job(self, request: Request) -> Response:
        name, question = request.path_params["name"], await self._question(request)
        if name not in JOBS:
            raise HTTPException(404)
        order = pickle.dumps((self.workbench, name, json.dumps(question)))
        return StreamingResponse(_messages(order), media_type="application/x-ndjson")

    async def _question(self, request: Request) -> Json:
        if not _is_same(request.headers.get("authorization", ""), f"Bearer {self.token}"):
            raise HTTPException(401, "Open the address that `vdesign serve` printed.")
        if int(request.headers.get("content-length", _REQUEST_BYTES + 1)) > _REQUEST_BYTES:
            raise HTTPException(413, f"The workbench takes files of {limits.FILE_BYTES >> 20} MB.")
        with suppress(ValueError, RecursionError):
            if isinstance(question := await request.json(), dict):
                return question
        raise HTTPException(400, UNREADABLE)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((ADDRESS, port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise UsageError(f"cannot listen on port {port}: {error.strerror}") from None
        other = port + 1 if port < 2**16 - 1 else port - 1
        message = f"port {port} is busy, perhaps with another workbench; try `--port {other}`"
        raise UsageError(message) from None


def _is_same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(), secret.encode())


async def _messages(order: bytes) -> AsyncIterator[bytes]:
    # -P keeps the player's folder, which may hold anybody's .py files, off the import path.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", worker.__name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        assert process.stdin and process.stdout
        process.stdin.write(order)
        process.stdin.close()
        while chunk := await process.stdout.read(_CHUNK_BYTES):
            yield chunk
        await process.wait()
    finally:
        with suppress(ProcessLookupError):
            process.kill()


@define
class _SameOrigin:
    """Keeps other web pages out.

    Any site that the player visits can send requests to 127.0.0.1, or point a name of its own
    there. The browser then gives it away in the Origin or the Host header.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse("The workbench answers only its own page.", 403)
        app = self.app if _is_own(Headers(scope=scope)) else refusal
        await app(scope, receive, send_guarded)


def _is_own(headers: Headers) -> bool:
    """The Host may name any port, so that a forwarded one works. The Origin must be the same."""
    host = headers.get("host", "")
    name, _, port = host.partition(":")
    local = name in (ADDRESS, "localhost") and (not port or port.isdigit())
    return local and headers.get("origin") in (None, f"http://{host}")
