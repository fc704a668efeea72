"""A progress bar for long documents, shown only on a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from vdesign.designs.results import Design
from vdesign.render.handout import Progress

_FEWEST = 100  # Fewer designs are done before a bar could be read.


@contextmanager
def progress_bar(count: int) -> Iterator[Progress]:
    if count < _FEWEST or not sys.stderr.isatty():
        yield iter
        return
    from rich import console, progress

    columns = "{task.description}", progress.BarColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:

        def track(designs: Sequence[Design]) -> Iterator[Design]:
            yield from bar.track(designs, description=f"Laying out {len(designs):,} designs")
            bar.add_task("Typesetting", total=None)  # Typst does not say how far it has got.

        yield track
