"""A progress bar for work that takes long enough to wonder about."""

from __future__ import annotations

import sys
from contextlib import ExitStack
from time import monotonic
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.progress import Progress

_DELAY = 0.5  # seconds


class ProgressBar:
    """Counts steps of some unit. It shows on a terminal only, and leaves no trace."""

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
        elif monotonic() - self._started > _DELAY and sys.stderr.isatty():
            self._bar = self._show(name, done, total)

    def _show(self, name: str, done: int, total: int) -> Progress:
        from rich import console, progress

        from vdesign.base.names import excerpt
        from vdesign.render.terminal import printable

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
