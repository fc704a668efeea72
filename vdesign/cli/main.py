"""The `vdesign` command. A subcommand's module is imported only when it is called."""

from __future__ import annotations

import gc
import io
import os
import sys
from importlib import import_module
from keyword import iskeyword
from typing import Any

from vdesign.base import VERSION

# A command makes a great many objects and frees almost none, so collecting only slows it.
# Those that run for long switch it back on.
gc.disable()

import click  # noqa: E402

from vdesign.base.diagnostics import DiagnosticError, UsageError  # noqa: E402

# The module of each command, in the order of the help.
_COMMANDS = {
    **dict.fromkeys(("build", "explain", "rules", "import"), "designs"),
    **dict.fromkeys(("search", "versus"), "ranking"),
    **dict.fromkeys(("init", "fmt", "check", "lock", "diff", "site"), "campaign"),
    **dict.fromkeys(("lsp", "serve"), "servers"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            from vdesign.base.names import did_you_mean

            ctx.fail(f"there is no command {cmd_name!r}; {did_you_mean(cmd_name, _COMMANDS)}")
        module = import_module(f"vdesign.cli.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name + "_" * iskeyword(cmd_name))
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            from vdesign.render.terminal import printable

            raise click.UsageError(printable(str(error))) from None
        except DiagnosticError as error:
            from vdesign.cli.common import complain

            complain(error.diagnostics)
            sys.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="vdesign", message="%(prog)s %(version)s")
def vdesign() -> None:
    """Compile weapon designs for GURPS Vehicles, 2nd edition."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        try:
            # On Windows click would expand `~` and `%OS%` in every argument, even a title.
            vdesign(prog_name="vdesign", windows_expand_args=False)
        finally:
            gc.freeze()  # Python collects once more on its way out.
            if not sys.stdout.closed:  # The language server closes it.
                sys.stdout.flush()
    except OSError as error:  # Such as a full disk under standard output.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again.
        place = error.filename or "the output cannot be written"
        sys.exit(1 if isinstance(error, BrokenPipeError) else f"error: {place}: {error.strerror}")
