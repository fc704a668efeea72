from __future__ import annotations

import errno
import gc
import socket
from contextlib import suppress
from pathlib import Path

import click

from vdesign.base.diagnostics import UsageError
from vdesign.base.host import SUFFIX, is_wpn

_USUAL_PORT = 8765
_LAST_PORT = 65535


@click.command("serve")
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
def command(path: Path, port: int) -> None:
    """Design weapons in your browser.

    The workbench reads the .wpn files under the folder PATH, and writes none. If PATH is a file,
    it opens that, and reads those under its folder.
    """
    import uvicorn

    from vdesign.workbench.app import workbench
    from vdesign.workbench.guard import ADDRESS

    if not (path.is_dir() or is_wpn(path.name)):
        raise UsageError(f"{path.name} is neither a folder nor a {SUFFIX} file")
    app = workbench(path) if path.is_dir() else workbench(path.parent, path.name)
    listener = _listen(ADDRESS, port)
    gc.freeze()  # What is loaded by now stays, so collections need not look through it.
    gc.enable()
    click.echo(f"The workbench is at http://{ADDRESS}:{listener.getsockname()[1]}/")
    click.echo("Open that address in your browser. Press Ctrl+C here to stop.")
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=1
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
