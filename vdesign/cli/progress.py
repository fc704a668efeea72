"""A progress bar for searches that take long enough to wonder about."""

from __future__ import annotations

import sys
from contextlib import ExitStack
from time import monotonic
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.progress import Progress

_DELAY = 0.5  # seconds


class SearchBar:
    """A catalog's `progress`. It shows on a terminal only, and leaves no trace."""

    def __init__(self) -> None:
        self._started = monotonic()
        self._bar: Progress | None = None
        self._shown = ExitStack()

    def __call__(self, name: str, tried: int, total: int) -> None:
        if tried in (0, total):
            self._started, self._bar = monotonic(), None
            self._shown.close()
        elif self._bar:
            self._bar.update(self._bar.task_ids[0], completed=tried)
        elif monotonic() - self._started > _DELAY and sys.stderr.isatty():
            self._bar = self._show(name, tried, total)

    def _show(self, name: str, tried: int, total: int) -> Progress:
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
        title = f"{printable(excerpt(name))}: {total:,} candidates"
        bar.add_task(title, total=total, completed=tried)
        # Arranged first, since Ctrl-C must restore the cursor even as the bar is first drawn.
        click.get_current_context().with_resource(self._shown).callback(bar.stop)
        bar.start()
        return bar
