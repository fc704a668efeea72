"""Build and print a large catalog on two cores.

A forked copy of this process takes the second half of the designs, and sends back only their text.
If it meets any problem it sends nothing, and that half is done here after all, so diagnostics
come out exactly as they do on one core.
"""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from vdesign.designs.catalog import Catalog
from vdesign.designs.results import Design

_WORTHWHILE = 1_000  # designs
_CODEC = "utf-8", "surrogatepass"


def printed_in_halves(catalog: Catalog, render: Callable[[Sequence[Design]], str]) -> str:
    """The text of all the designs. That of two lists of them must be that of each, joined."""
    drafts = catalog.drafts()
    if len(drafts) < _WORTHWHILE or not hasattr(os, "fork") or os.cpu_count() == 1:
        return render(catalog.all_designs(drafts))
    middle = len(drafts) // 2

    def second_half_if_sound() -> str:
        catalog.progress, known = None, len(catalog.diagnostics)
        designs = catalog.all_designs(drafts[middle:])
        return render(designs) if len(catalog.diagnostics) == known else ""

    with forked(second_half_if_sound) as answer:
        first = render(catalog.all_designs(drafts[:middle]))
        second = answer()
    return first + (second or render(catalog.all_designs(drafts[middle:])))


@contextmanager
def forked(work: Callable[[], str]) -> Iterator[Callable[[], str]]:
    """Start some work in a child. Gives a function that waits for its text: "" if it failed."""
    reading, writing = os.pipe()
    try:
        child = os.fork()
    except OSError:
        child = None
    if child == 0:
        try:
            os.close(reading)
            with os.fdopen(writing, "wb") as pipe:
                pipe.write(work().encode(*_CODEC) + b"\0")
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with os.fdopen(reading, "rb") as pipe:
            # The final byte shows that the child did not die in mid-sentence.
            yield lambda: pipe.read().rpartition(b"\0")[0].decode(*_CODEC)
    finally:
        if child:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
