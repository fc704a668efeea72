"""The commands that run until they are stopped: the language server and the workbench."""

from __future__ import annotations

import errno
import gc
import socket
import sys
from contextlib import suppress
from pathlib import Path

import click

from vdesign.base.diagnostics import UsageError
from vdesign.base.host import SUFFIX, Host, is_wpn, relative

_USUAL_PORT = 8765
_LAST_PORT = 65535


def _resume_collecting() -> None:
    gc.freeze()  # What is loaded by now stays, so the collector need not look at it again.
    gc.enable()


@click.command
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors pass it.
def lsp() -> None:
    """Run the language server on standard input and output, for an editor."""
    from vdesign.lsp.server import server

    _resume_collecting()
    server.start_io()


@click.command
@click.argument(
    "path", default=".", type=click.Path(exists=True, resolve_path=True, path_type=Path)
)
@click.option(
    "--port",
    type=click.IntRange(0, _LAST_PORT),
    default=_USUAL_PORT,
    show_default=True,
    help="The port to listen on; 0 takes any that is free.",
)
@click.option("--read-only", is_flag=True, help="Turn saving off.")
@click.option("--no-browser", is_flag=True, help="Do not open the browser.")
def serve(path: Path, port: int, read_only: bool, no_browser: bool) -> None:
    """Design weapons in your browser.

    The workbench reads and saves the .wpn files under the folder PATH. If PATH is a file, it opens
    that, and serves the campaign that holds it.
    """
    import threading
    import webbrowser

    import uvicorn

    from vdesign.api.editing import campaign_of
    from vdesign.workbench.answers import Workbench
    from vdesign.workbench.server import ADDRESS, Server

    if not (path.is_dir() or is_wpn(path.name)):
        raise UsageError(f"{path.name} is neither a folder nor a {SUFFIX} file")
    root = path if path.is_dir() else campaign_of(path, Host())
    first = None if path.is_dir() else relative(path, root)
    server = Server(
        Workbench(
            root,
            first=first,
            can_save=not read_only,
            can_follow=True,
            has_secrets=True,
            has_pdf=True,
        )
    )
    listener = _listen(ADDRESS, port)
    _resume_collecting()
    url = f"http://{ADDRESS}:{listener.getsockname()[1]}/"
    click.echo(f"The workbench is at {url}?token={server.token}")
    right = "read" if read_only else "change"
    click.echo(f"Whoever has that address can {right} the {SUFFIX} files in {root}.")
    click.echo("Press Ctrl+C here to stop.")
    if sys.stdout.isatty() and not no_browser:
        # Some browsers do not return until they are closed.
        start = f"{url}start/{server.ticket}"
        threading.Thread(target=webbrowser.open, args=[start], daemon=True).start()
    config = uvicorn.Config(
        server.app(), log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=10
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _listen(address: str, port: int) -> socket.socket:
    try:
        return socket.create_server((address, port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise UsageError(f"cannot listen on port {port}: {error.strerror}") from None
        other = port + 1 if port < _LAST_PORT else _USUAL_PORT
        message = f"port {port} is busy, perhaps with another workbench; try `--port {other}`"
        raise UsageError(message) from None
