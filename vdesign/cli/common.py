"""What the commands share: their options, the console, and how they print and save."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import wraps
from glob import glob
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, NoReturn

import click

from vdesign.api import Result
from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic
from vdesign.base.host import STDIN, Host, check_size
from vdesign.base.names import excerpt
from vdesign.render.formats import formats_of
from vdesign.render.terminal import printable, wants_color

if TYPE_CHECKING:
    from rich.progress import Progress

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

FILE = click.Path(dir_okay=False, path_type=Path)
_PROGRESS_DELAY = 0.5  # seconds


def as_input(path: str) -> Path:
    return Path(STDIN if path == "-" else path)


def _inputs(_context: click.Context, _argument: click.Parameter, paths: list[str]) -> list[Path]:
    if sys.platform == "win32":  # Its shells leave `~` and `*.wpn` to the program.
        homed = map(os.path.expanduser, paths)
        found = ((path, [path] if os.path.lexists(path) else glob(path)) for path in homed)  # noqa: PTH207
        paths = [each for path, matches in found for each in sorted(matches) or [path]]
    return list(map(as_input, paths))


def _names(_context: click.Context, _option: click.Parameter, lists: list[str]) -> list[str]:
    return [name.strip() for each in lists for name in each.split(",") if name.strip()]


paths_argument = click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, callback=_inputs
)
output_option = click.option(
    "-o", "--output", type=FILE, help="Write this file, in the format of its suffix."
)
gm_option = click.option(
    "--gm", is_flag=True, help="For the game master: include gm_only designs and gm_notes."
)


def format_option(report: str, **settings: Any) -> Decorator:
    formats = click.Choice(formats_of(report), case_sensitive=False)
    return click.option("--format", "format_", type=formats, **settings)


def _repeatable(*names: str, metavar: str, help: str, **settings: Any) -> Decorator:
    return click.option(*names, metavar=metavar, multiple=True, help=help, **settings)


def selection_options(verb: str) -> Decorator:
    only = _repeatable("--only", metavar="NAME", help=f"{verb} this design.")
    tag = _repeatable("--tag", "tags", metavar="TAG", help=f"{verb} designs with this tag.")
    without = _repeatable(
        "--without-tag", "without_tags", metavar="TAG", help="Leave out designs with this tag."
    )
    return lambda command: only(tag(without(command)))


def setup_options(command: Command) -> Command:
    """Give a command all of `api.Setup`, from --rulebook, --with, --without and the console."""
    patches: dict[str, Any] = {"metavar": "PATCH", "callback": _names}

    @click.option("--rulebook", metavar="NAME", help="Use this rulebook, whatever the files say.")
    @_repeatable("--with", "with_patches", help="Switch a patch on.", **patches)
    @_repeatable("--without", "without_patches", help="Switch a patch off.", **patches)
    @wraps(command)
    def on_console(**options: Any) -> None:
        command(host=Console(), progress=ProgressBar("candidates"), **options)

    return on_console


class Console(Host):
    """The user's files, and standard input."""

    def read_bytes(self, path: str, most: int = limits.FILE_BYTES) -> bytes:
        if path != STDIN:
            return super().read_bytes(path, most)
        data = sys.stdin.buffer.read(most + 1)
        check_size(STDIN, len(data), most)
        return data


class ProgressBar:
    """Counts the steps of slow work. It shows on a terminal only, and leaves no trace."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._started = monotonic()
        self._bar: Progress | None = None
        self._shown = ExitStack()

    def __call__(self, name: str, done: int, total: int) -> None:
        if done in (0, total):
            self._started, self._bar = monotonic(), None
            self._shown.close()
        elif self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done)
        elif monotonic() - self._started > _PROGRESS_DELAY and sys.stderr.isatty():
            self._bar = self._show(name, done, total)

    def _show(self, name: str, done: int, total: int) -> Progress:
        from rich import console, progress

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            transient=True,
        )
        title = f"{printable(excerpt(name))}: {total:,} {self._unit}"
        bar.add_task(title, total=total, completed=done)
        # Arranged first, since Ctrl-C must restore the cursor even as the bar is first drawn.
        click.get_current_context().with_resource(self._shown).callback(bar.stop)
        bar.start()
        return bar


def complain(diagnostics: Sequence[Diagnostic]) -> None:
    """Print diagnostics on standard error."""
    if diagnostics:
        from vdesign.render.diagnostics import render_diagnostics

        sys.stderr.write(render_diagnostics(diagnostics, wants_color(sys.stderr)))


def save(path: Path | None, data: bytes, inputs: Iterable[str] = ()) -> None:
    """Write the file that `-o` names. None and `-` are standard output."""
    if path is None or str(path) == "-":
        sys.stdout.buffer.write(data)
    else:
        Console().write(path, data, inputs)


def deliver(
    data: bytes, result: Result, format_: str, output: Path | None, inputs: Iterable[str] = ()
) -> NoReturn:
    """Report any problems, print or save a document, and exit. After an error no file is saved."""
    if output or format_ != "json":  # Printed JSON holds its own diagnostics.
        complain(result.diagnostics)
    if result.withheld:
        click.echo(f"{result.withheld_note.capitalize()}.", err=True)
    if not output:
        sys.stdout.buffer.write(data)
    elif result.ok:
        pictures = {each.picture.file for each in result.designs if each.picture}
        save(output, data, [*result.files, *pictures, *inputs])
    sys.exit(0 if result.ok else 1)
