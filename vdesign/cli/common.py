"""What the commands share: their inputs, their choice of rules, and how they report."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from glob import glob
from pathlib import Path
from typing import Any, NoReturn

import click

from vdesign import api
from vdesign.api import Catalog, Overrides, Result
from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic
from vdesign.base.host import STDIN, Host, check_size
from vdesign.cli.progress import ProgressBar


def _expanded(_context: click.Context, _argument: click.Parameter, paths: list[str]) -> list[str]:
    """Windows shells leave `~` and `*.wpn` to the program."""
    if sys.platform != "win32":
        return paths
    homed = map(os.path.expanduser, paths)
    found = ((path, [path] if os.path.lexists(path) else glob(path)) for path in homed)  # noqa: PTH207
    return [each for path, matches in found for each in sorted(matches) or [path]]


paths_argument = click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, callback=_expanded
)


gm_option = click.option(
    "--gm", is_flag=True, help="For the game master: include gm_only designs and gm_notes."
)
without_tag_option = click.option(
    "--without-tag",
    "without_tags",
    metavar="TAG",
    multiple=True,
    help="Leave out designs with this tag.",
)


def rule_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --rulebook, --with and --without, which reach the command as `overrides`."""

    @click.option("--rulebook", metavar="NAME", help="Use this rulebook, whatever the files say.")
    @click.option("--with", "on", metavar="PATCH", multiple=True, help="Switch a patch on.")
    @click.option("--without", "off", metavar="PATCH", multiple=True, help="Switch a patch off.")
    @wraps(command)
    def with_overrides(rulebook: str | None, on: list[str], off: list[str], **others: Any) -> None:
        command(overrides=api.overrides(rulebook, _split(on), _split(off)), **others)

    return with_overrides


def _split(lists: Iterable[str]) -> list[str]:
    return [name.strip() for each in lists for name in each.split(",") if name.strip()]


class Console(Host):
    """The user's files, and standard input."""

    def read_bytes(self, path: str, most: int = limits.FILE_BYTES) -> bytes:
        if path != STDIN:
            return super().read_bytes(path, most)
        data = sys.stdin.buffer.read(most + 1)
        check_size(STDIN, len(data), most)
        return data


def load(paths: Iterable[str | Path], overrides: Overrides, gm: bool = False) -> Catalog:
    """The catalog of some files and folders; `-` is standard input."""
    inputs = (Path(STDIN if path == "-" else path) for path in paths)
    return api.load(inputs, overrides, Console(), ProgressBar("candidates"), api.audience_for(gm))


def complain(diagnostics: Sequence[Diagnostic]) -> None:
    """Print diagnostics on standard error."""
    if diagnostics:
        from vdesign.render.diagnostics import render_diagnostics
        from vdesign.render.terminal import wants_color

        sys.stderr.write(render_diagnostics(diagnostics, wants_color(sys.stderr)))


def save(path: Path, data: bytes, inputs: Iterable[str]) -> None:
    """Write the file that `-o` names; `-` is standard output."""
    if str(path) == "-":
        sys.stdout.buffer.write(data)
    else:
        Console().write(path, data, inputs)


def deliver(
    data: bytes, result: Result, format_: str, output: Path | None, inputs: Iterable[str] = ()
) -> NoReturn:
    """Report any problems, print or save a document, and exit. After an error no file is saved."""
    if output or format_ != "json":  # Printed JSON holds its own.
        complain(result.diagnostics)
    if result.withheld:
        click.echo(f"{result.withheld_note.capitalize()}.", err=True)
    if not output:
        sys.stdout.buffer.write(data)
    elif result.ok:
        pictures = {each.picture.file for each in result.designs if each.picture}
        save(output, data, [*result.files, *pictures, *inputs])
    sys.exit(0 if result.ok else 1)
