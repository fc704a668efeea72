"""Go through a space a block at a time, and nominate its best members.

The planner first rules out what it can. In each remaining block the scores come first, then the
`where` lines, then the rules' own checks. The rest is skipped as soon as no candidate is left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf, isfinite

import numpy as np

from vdesign.base import limits
from vdesign.base.diagnostics import error_at
from vdesign.base.figures import NOISE
from vdesign.design.conditions import Condition
from vdesign.design.evaluation import scopes
from vdesign.runtime import ir
from vdesign.runtime.ir import Key
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Program, Scope
from vdesign.searching import columns
from vdesign.searching.blocks import Factor, Scanner, factors_of, size_of
from vdesign.searching.columns import ALWAYS, NEVER, Array, Vector, both, either, simplified
from vdesign.searching.planner import Filter, narrowed, plausible, sample_of
from vdesign.searching.query import NearGoal, Query, denoised, implied_average
from vdesign.searching.space import Space, SpaceMember

_LONGEST_FRONTIER = 100 * limits.FAMILY_ROWS
_WORDS = 16  # how many times longer it takes to compare words than numbers
_FIRST_RADIUS, _WIDENING, _LAST_RADIUS = 1e-4, 20, 1000
_SCOUTS = 2000  # candidates whose own frontier thins out a block before it is sorted


class TopK:
    """The best members so far, or the frontier. The earlier member wins a tie."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self.numbers: Array = np.empty(0, np.int64)  # best first
        self._scores: Array = np.empty((bool(query.targets) + len(query.objectives), 0))

    @property
    def is_full(self) -> bool:
        return not self._query.frontier and len(self.numbers) == self._query.most

    @property
    def threshold(self) -> float:
        """The first score of the member that would be displaced next."""
        return float(self._scores[0, -1]) if self.is_full else inf

    def contenders(self, first_number: int, scores: Sequence[Array]) -> Array:
        """The mask of the candidates that score well enough, in a block with that first member."""
        if not self.is_full:
            return ALWAYS
        ahead: Array = ALWAYS if first_number < self.numbers[-1] else NEVER
        for score, last in zip(reversed(scores), self._scores[::-1, -1], strict=True):
            ahead = score <= last if ahead is ALWAYS else (score < last) | (score == last) & ahead
        return ahead

    def add(self, numbers: Array, *scores: Array) -> None:
        table, is_frontier = np.reshape(scores, (len(scores), len(numbers))), self._query.frontier
        chosen = self._undominated(table) if is_frontier else self._least([*scores, numbers])
        numbers = np.concatenate([self.numbers, numbers[chosen]])
        table = np.concatenate([self._scores, table[:, chosen]], axis=1)
        order = np.lexsort([numbers, *table[::-1]])
        kept = _frontier(table, order) if is_frontier else order[: self._query.most]
        self.numbers, self._scores = numbers[kept], table[:, kept]

    def _least(self, keys: Sequence[Array]) -> Array:
        """The places of the best `most`, found without sorting."""
        room, tied, sure = self._query.most, np.arange(len(keys[0])), []
        for key in keys:
            if len(tied) > room:
                scores = key[tied]
                last = np.partition(scores, room - 1)[room - 1]
                sure.append(tied[scores < last])
                room, tied = room - len(sure[-1]), tied[scores == last]
        return np.concatenate([*sure, tied[:room]])

    def _undominated(self, table: Array) -> Array:
        scouts = np.concatenate([self._scores, table[:, :: table.shape[1] // _SCOUTS + 1]], axis=1)
        first, second = scouts[:, _frontier(scouts, np.lexsort(scouts[::-1]))]
        # The best second score among the scouts whose first is strictly better.
        bar = np.concatenate([[inf], second])[np.searchsorted(first, table[0])]
        return np.flatnonzero(table[1] < bar)


def _frontier(table: Array, order: Array) -> Array:
    """Of some places in order of merit, those whose second score beats all before them."""
    second = table[1, order]
    return order[second < np.minimum.accumulate(np.concatenate([[inf], second[:-1]]))]


class Sweep:
    def __init__(self, space: Space, query: Query) -> None:
        self._space, self._query, self._scanner = space, query, Scanner(space)
        self._title = space.binding.draft.title
        self._tried = 0
        self._fragile: dict[ir.Node, None] = {}  # printed values that are known to break down
        self._rejected: list[int] = []  # members that are illegal for some other reason

    def nominees(self) -> list[int]:
        """The answer to the query, unless building one of these members proves it illegal."""
        try:
            with np.errstate(all="ignore"):
                best = self._search()
        except RecursionError:
            raise error_at("limit", "the rules nest too deeply to search", self._title) from None
        self._tell(0)
        return [int(each) for each in best.numbers[: self._query.most]]

    def reject(self, member: SpaceMember) -> None:
        """Make later sweeps evaluate the rules that broke down in a nominee, or else skip it."""
        broken = dict.fromkeys(_breakdowns(member))
        self._rejected += [] if broken else [member.number]
        self._fragile |= broken

    def _search(self) -> TopK:
        """Targets are first sought within a small radius, since that makes a filter of each.

        The radius widens until enough members lie within it, or it no longer rules many out.
        """
        scanner, query = self._scanner, self._query
        if query.any_will_do and query.most == 1:
            lucky = self._sweep(sample_of(factors_of(self._space)), self._keep_alive)
            if lucky.is_full:
                return lucky
        filters = [Filter(partial(self._meets, each), _price(each)) for each in query.conditions]
        averages = filter(None, map(implied_average, query.conditions))
        filters += (Filter(partial(self._may_meet, each), 1, most_kept=1 / 2) for each in averages)
        factors = narrowed(scanner, plausible(scanner), filters, self._tell)
        radius = _FIRST_RADIUS if query.targets else inf
        while radius <= _LAST_RADIUS:
            filters = [
                Filter(partial(self._is_within, each, radius), _price(each.condition))
                for each in query.targets
            ]
            if (close := narrowed(scanner, factors, filters, self._keep_alive)) is factors:
                break
            if (best := self._sweep(close, self._keep_alive)).threshold <= radius:
                return best
            radius = best.threshold if best.is_full else radius * _WIDENING
        return self._sweep(factors, self._tell)

    def _tell(self, left: int) -> None:
        self._tried = max(self._tried, self._space.size - left)
        self._space.announce(self._tried)

    def _keep_alive(self, _: int) -> None:
        """Let the caller stop the search, during work that may yet rule nothing out."""
        self._space.announce(self._tried)

    def _sweep(self, factors: Sequence[Factor], tell: Callable[[int], None]) -> TopK:
        best, left = TopK(self._query), size_of(factors)
        for size in self._scanner.scan(factors):
            tell(left)
            left -= size
            alive, scores = ~self._scanner.repeats, list(self._scores())
            for mask in self._tests(best, scores):
                if mask is not ALWAYS and (alive := simplified(both(alive, mask))) is NEVER:
                    break
            else:
                best.add(*self._scanner.select(alive, *scores))
            if self._query.any_will_do and best.is_full:
                break
            if len(best.numbers) > _LONGEST_FRONTIER:
                message = f"this frontier grows past {_LONGEST_FRONTIER:,} members"
                raise error_at("limit", message, self._title, "take larger steps with `by`")
        return best

    def _scores(self) -> Iterator[Array]:
        """A member that lacks a score has NaN or infinity."""
        if self._query.targets:
            yield denoised(sum(map(self._distance, self._query.targets)))
        for objective in self._query.objectives:
            value = columns.as_numbers(self._scanner.value(objective.definition, 0))
            score, void = objective.score(value.data), either(value.none, value.fault)
            yield score if void is NEVER else np.where(void, inf, score)

    def _tests(self, best: TopK, scores: list[Array]) -> Iterator[Array]:
        """The masks that a nominee must pass, cheapest first."""
        scanner = self._scanner
        yield best.contenders(sum(int(each.min()) for each in scanner.offsets), scores)
        yield from (simplified(np.isfinite(score)) for score in scores)
        yield from map(self._meets, sorted(self._query.conditions, key=_price))
        for line in scanner.lines:
            for check in scanner.program.checks:
                if check.severity == "error":
                    yield scanner.passes(check.fails, line)
                else:
                    yield ~scanner.value(check.fails, line).fault
            for output in self._fragile:
                data, none, fault = columns.as_numbers(scanner.evaluate(output, line, {}))
                yield both(~fault, either(none, np.isfinite(data)))
        yield from (np.asarray(sum(scanner.offsets)) != number for number in self._rejected)

    def _meets(self, condition: Condition) -> Array:
        present: Array = NEVER
        fails: Array = NEVER
        for concerned, value in self._lines(condition):
            unmet = either(~columns.mapped(condition.holds, value), value.fault)
            present, fails = either(present, concerned), either(fails, both(concerned, unmet))
        return both(present, ~fails)

    def _may_meet(self, average: Condition) -> Array:
        """Words with no dice in them have no average, and are left to be compared as words."""
        concerned, value = self._lines(average)[0]
        return ~concerned | columns.nones(value) | columns.mapped(average.holds, value)

    def _is_within(self, target: NearGoal, radius: float) -> Array:
        return self._distance(target) <= radius * (1 + NOISE)

    def _distance(self, target: NearGoal) -> Array:
        worst: Array = -1.0
        for concerned, value in target.lines(self._lines(target.condition)):
            distance = columns.mapped(partial(target.distance, log=np.log), value)
            if value.fault is not NEVER:
                distance = np.where(value.fault, inf, distance)
            if concerned is not ALWAYS:
                distance = np.where(concerned, distance, -1.0)
            worst = np.maximum(worst, distance)
        return np.where(worst < 0, target.without_line, worst)

    def _lines(self, condition: Condition) -> list[tuple[Array, Vector]]:
        """For each line, the members in which a condition is about it, and the value to compare."""
        scanner, rounds = self._scanner, self._scanner.program.lines
        is_about: ir.Node = ir.YES
        if rounds and condition.line is not None:
            is_about = ir.Apply("==", (ir.Call(rounds.value), ir.Const(condition.line)))
        masks = (columns.truth(scanner.evaluate(is_about, line, {})) for line in scanner.lines)
        return [(mask, scanner.value(condition.definition, n)) for n, mask in enumerate(masks)]


def _price(condition: Condition) -> float:
    return _WORDS if isinstance(condition.target, str) else 1


def _breakdowns(member: SpaceMember) -> Iterator[ir.Node]:
    """The values that a member's sheet would print, but that cannot be worked out."""
    program = member.binding.program
    warnings = [check for check in program.checks if check.severity == "warning"]
    for scope in scopes(program, member.binding.settings):
        yield from (ir.Call(name) for name in program.outputs if _breaks(program, name, scope))
        for check in warnings:
            for text in filter(None, (check.message, check.hint)):
                if program.evaluate(check.fails, scope) and _breaks(program, text, scope):
                    yield ir.branch(ir.Call(check.fails), ir.Call(text))


def _breaks(program: Program, definition: Key, scope: Scope) -> bool:
    try:
        value = program.evaluate(definition, scope)
    except FAULTS:
        return True
    return isinstance(value, float) and not isfinite(value)
