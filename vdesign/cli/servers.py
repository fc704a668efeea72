"""The commands that run until they are stopped: the language server and the workbench."""

from __future__ import annotations

import gc
import sys
from pathlib import Path

import click

from vdesign.base.host import SUFFIX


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
    type=click.IntRange(0, 65535),
    default=8765,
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

    from vdesign.api.workbench import Workbench
    from vdesign.workbench.server import ADDRESS, Server, listen

    server = Server(Workbench.local(path, can_save=not read_only))
    listener = listen(port)
    _resume_collecting()
    url = f"http://{ADDRESS}:{listener.getsockname()[1]}/"
    click.echo(f"The workbench is at {url}?token={server.token}")
    right = "read" if read_only else "change"
    click.echo(
        f"Whoever has that address can {right} the {SUFFIX} files in {server.workbench.root}."
    )
    click.echo("Press Ctrl+C here to stop.")
    if sys.stdout.isatty() and not no_browser:
        # Some browsers do not return until they are closed.
        start = f"{url}start/{server.ticket}"
        threading.Thread(target=webbrowser.open, args=[start], daemon=True).start()
    server.run(listener)
