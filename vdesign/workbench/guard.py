"""Keep other web pages out.

Any site that the player visits can send requests to 127.0.0.1, or point a name of its own there.
The browser then gives it away in the Origin or the Host header.
"""

from __future__ import annotations

from attrs import frozen
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

ADDRESS = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # or an upgrade would mix old scripts with new
}


@frozen
class Guard:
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
