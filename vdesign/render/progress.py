"""A progress bar for long documents, shown only on a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol, TypeVar

T = TypeVar("T")

_FEWEST = 100  # Fewer designs are done before a bar could be read.


class Progress(Protocol):
    """Yields the items that it is given, and may show how far it has got."""

    def __call__(self, items: Sequence[T], doing: str) -> Iterable[T]: ...


def unwatched(items: Sequence[T], doing: str) -> Iterable[T]:
    return items


@contextmanager
def progress_bar(count: int) -> Iterator[Progress]:
    if count < _FEWEST or not sys.stderr.isatty():
        yield unwatched
        return
    from rich import console, progress

    columns = "{task.description}", progress.BarColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:

        def track(items: Sequence[T], doing: str) -> Iterator[T]:
            # Without a total, the bar pulses.
            task = bar.add_task(doing, total=len(items) if len(items) > 1 else None)
            for item in items:
                yield item
                bar.advance(task)

        yield track
