from __future__ import annotations

import gc

import click


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors pass it.
def command() -> None:
    """Run the language server on standard input and output, for an editor."""
    from vdesign.lsp.server import server

    gc.freeze()  # What is loaded by now stays, so the collector need not look at it again.
    gc.enable()
    server.start_io()
