"""The best candidates of a sweep so far."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from vdesign.searching.blocks import Block
from vdesign.searching.columns import ALWAYS, NEVER, Array
from vdesign.searching.goals import Query

_SCOUTS = 2000  # candidates whose own frontier thins out a block before it is sorted


class Leaders:
    """Member numbers with their scores, best first; the earlier member wins a tie."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self.numbers: Array = np.empty(0, np.int64)
        self._scores: Array = np.empty((bool(query.targets) + len(query.objectives), 0))

    @property
    def are_enough(self) -> bool:
        return not self._query.frontier and len(self.numbers) == self._query.most

    @property
    def last_score(self) -> float:
        """The first score that a candidate must beat."""
        return float(self._scores[0, -1]) if self.are_enough else np.inf

    def rivals(self, block: Block, scores: Sequence[Array]) -> Array:
        """The mask of the candidates that may yet displace a leader."""
        if not self.are_enough:
            return ALWAYS
        ahead: Array = ALWAYS if block.first < self.numbers[-1] else NEVER
        for score, last in zip(reversed(scores), self._scores[::-1, -1], strict=True):
            ahead = score <= last if ahead is ALWAYS else (score < last) | (score == last) & ahead
        return ahead

    def admit(self, block: Block, mask: Array, scores: Sequence[Array]) -> None:
        numbers, *rows = block.select(mask, *scores)
        table = np.reshape(rows, (len(scores), len(numbers)))
        is_frontier = self._query.frontier
        hopeful = self._undominated(table) if is_frontier else self._foremost([*rows, numbers])
        numbers = np.concatenate([self.numbers, numbers[hopeful]])
        table = np.concatenate([self._scores, table[:, hopeful]], axis=1)
        order = np.lexsort([numbers, *table[::-1]])
        kept = _frontier(table, order) if is_frontier else order[: self._query.most]
        self.numbers, self._scores = numbers[kept], table[:, kept]

    def _foremost(self, table: Sequence[Array]) -> Array:
        """The places of the best `most`, found without sorting."""
        room, tied = self._query.most, np.arange(len(table[0]))
        sure = []
        for row in table:
            if len(tied) > room:
                scores = row[tied]
                last = np.partition(scores, room - 1)[room - 1]
                sure.append(tied[scores < last])
                room, tied = room - len(sure[-1]), tied[scores == last]
        return np.concatenate([*sure, tied[:room]])

    def _undominated(self, table: Array) -> Array:
        scouts = np.concatenate([self._scores, table[:, :: table.shape[1] // _SCOUTS + 1]], axis=1)
        first, second = scouts[:, _frontier(scouts, np.lexsort(scouts[::-1]))]
        # The best second score among those whose first is strictly better.
        bar = np.concatenate([[np.inf], second])[np.searchsorted(first, table[0])]
        return np.flatnonzero(table[1] < bar)


def _frontier(table: Array, order: Array) -> Array:
    """Those, of some places in order of merit, whose second score beats all before them."""
    second = table[1, order]
    return order[second < np.minimum.accumulate(np.concatenate([[np.inf], second[:-1]]))]
