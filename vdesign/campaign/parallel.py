"""Share the work of a comparison with a forked copy of this process.

Most of a first comparison goes into compiling rules, which neighbouring designs have in common. So
the two take alternate designs from opposite ends, and past the middle each finds the other's
programs in the cache.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from vdesign.base.parallel import forked

T = TypeVar("T")
R = TypeVar("R")

_WORTHWHILE = 20  # designs


def map_on_two_cores(work: Callable[[T], Iterable[R]], items: Sequence[T]) -> list[list[R]]:
    """The results in the order of the items. If the copy fails, its share is done here."""

    def do(places: Iterable[int]) -> dict[int, list[R]]:
        return {place: list(work(items[place])) for place in places}

    places = range(len(items))
    done: dict[int, list[R]] = {}
    if len(items) >= _WORTHWHILE:
        with forked(lambda: do(reversed(places[1::2]))) as answer:
            done = do(places[::2])
            done |= answer() or {}
    done |= do([place for place in places if place not in done])
    return [done[place] for place in places]
