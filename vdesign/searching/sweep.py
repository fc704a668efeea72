"""Go through a space a block at a time, and nominate its best members.

Planning first rules out what it can. In each block that is left the scores come first, then the
`where` lines, then the rules' own checks; the rest is skipped as soon as no candidate is left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial, reduce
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
from vdesign.runtime.program import WORDED, Program, Scope
from vdesign.searching import blocks, columns
from vdesign.searching.blocks import Block, Factor, factors_of, fixed_columns, size_of
from vdesign.searching.columns import ALWAYS, NEVER, Array, Column, both, either, settled
from vdesign.searching.evaluator import ColumnEvaluator, rules_of
from vdesign.searching.goals import NearGoal, Query, average_of, denoised
from vdesign.searching.leaders import Leaders
from vdesign.searching.planning import Dependence, Dependences, Filter, narrowed
from vdesign.searching.space import Space, SpaceMember

_LONGEST_FRONTIER = 100 * limits.FAMILY_ROWS
_WORDS = 16  # how many times longer it takes to compare words than numbers
_FIRST_RADIUS, _WIDENING, _LAST_RADIUS = 1e-4, 20, 1000


class Sweep:
    def __init__(self, space: Space, query: Query) -> None:
        self._space, self._query = space, query
        self._conditions = sorted(query.conditions, key=_price)
        binding = space.binding
        program = self._program = binding.program
        self._rules = rules_of(space.rules, program.kind)
        self._evaluator = ColumnEvaluator(self._rules, program.lines and program.lines.name)
        self._given: dict[str, list[Column]] = {
            name: fixed_columns(setting.value)
            for name, setting in binding.settings.items()
            if setting.input
        }
        self._repeats: Array = NEVER  # the members of the loaded block that repeat another
        self._tried = 0
        self._droppable = [
            (check.at, check.fails)
            for check in program.checks
            if check.code == "irrelevant-input" and check.at in binding.lines
            if check.at and binding.is_inherited(check.at)
        ]
        self._fragile: dict[ir.Node, None] = {}  # what is only printed, but is known to break down
        self._refused: list[int] = []  # members that were rejected for no such reason

    def nominees(self) -> list[int]:
        """The answer to the query, unless building one of them proves it illegal."""
        try:
            with np.errstate(all="ignore"):
                leaders = self._leaders()
        except RecursionError:
            title = self._space.binding.draft.title
            raise error_at("limit", "the rules nest too deeply to search", title) from None
        self._tell(0)
        numbers: list[int] = leaders.numbers[: self._query.most].tolist()
        return numbers

    def _leaders(self) -> Leaders:
        """Targets are first sought within a small radius, since that makes a filter of each.

        The radius widens until enough members lie within it, or it no longer rules many out.
        """
        filters = [self._filter(each, partial(self._meets, each)) for each in self._conditions]
        filters += (
            self._filter(average, partial(self._may_meet, average))
            for average in filter(None, map(average_of, self._conditions))
        )
        factors = narrowed(factors_of(self._space), filters, self._scan, self._tell)
        radius = _FIRST_RADIUS if self._query.targets else inf
        while radius < inf:
            filters = [
                self._filter(each.condition, partial(self._is_within, each, radius))
                for each in self._query.targets
            ]
            close = narrowed(factors, filters, self._scan, lambda _: self._tell(self._space.size))
            if close is factors:
                break
            leaders = self._sweep(close, lambda _: self._tell(self._space.size))
            if leaders.last_score <= radius:
                return leaders
            radius = leaders.last_score if leaders.are_enough else radius * _WIDENING
            if radius > _LAST_RADIUS:
                break
        return self._sweep(factors, self._tell)

    def _sweep(self, factors: Sequence[Factor], tell: Callable[[int], None]) -> Leaders:
        leaders, left = Leaders(self._query), size_of(factors)
        for block in self._scan(factors):
            tell(left)
            self._try(block, leaders)
            left -= block.size
            if self._query.any_will_do and leaders.are_enough:
                break
            if len(leaders.numbers) > _LONGEST_FRONTIER:
                message = f"this frontier grows past {_LONGEST_FRONTIER:,} members"
                title = self._space.binding.draft.title
                raise error_at("limit", message, title, "take larger steps with `by`")
        return leaders

    def _tell(self, left: int) -> None:
        self._tried = max(self._tried, self._space.size - left)
        self._space.announce(self._tried)

    def _filter(self, condition: Condition, passes: Callable[[], Array]) -> Filter:
        definitions = [condition.definition]
        if self._program.lines and condition.line is not None:
            definitions.append(self._program.lines.value)
        inputs = (self._dependences.of(ir.Call(each)).inputs for each in definitions)
        return Filter(frozenset().union(*inputs), _price(condition), passes)

    @cached_property
    def _dependences(self) -> Dependences:
        given = {}
        for name, setting in self._space.binding.settings.items():
            is_plain = setting.input is not self._program.lines and name not in self._space.names
            given[name] = Dependence(constant=ir.Const(setting.value) if is_plain else None)
        for name, axis in zip(self._space.names, self._space.axes, strict=True):
            listed = (each.value for run in axis.runs if isinstance(run, list) for each in run)
            given[name] = Dependence(frozenset([name]), is_given=None not in listed)
        # Whether an inherited input is dropped may turn on any other.
        given |= {name: Dependence(frozenset(self._space.names)) for name, _ in self._droppable}
        return Dependences(self._rules, given)

    def _may_meet(self, average: Condition) -> Array:
        """Words with no dice in them have no average, and are left to be compared as words."""
        concerned, value = next(self._concerned(average))
        return ~concerned | columns.nones(value) | columns.through(average.holds, value)

    def _is_within(self, target: NearGoal, radius: float) -> Array:
        return self._distance(target) <= radius * (1 + NOISE)

    def learn(self, rejected: list[SpaceMember]) -> None:
        """Make later sweeps evaluate the rules that failed in these members, or else skip them."""
        for member in rejected:
            broken = dict.fromkeys(self._breakdowns(member))
            self._refused += [] if broken else [member.number]
            self._fragile |= broken

    def _breakdowns(self, member: SpaceMember) -> Iterator[ir.Node]:
        program = self._program
        warnings = [check for check in program.checks if check.severity == "warning"]
        for scope in scopes(program, member.binding.settings):
            yield from (ir.Call(name) for name in program.outputs if _breaks(program, name, scope))
            for check in warnings:
                for text in filter(None, (check.message, check.hint)):
                    if program.evaluate(check.fails, scope) and _breaks(program, text, scope):
                        yield ir.branch(ir.Call(check.fails), ir.Call(text))

    def _try(self, block: Block, leaders: Leaders) -> None:
        alive = ~self._repeats
        scores = list(self._scores())
        for mask in self._tests(block, leaders, scores):
            if mask is not ALWAYS and (alive := settled(both(alive, mask))) is NEVER:
                return
        leaders.admit(block, alive, scores)

    def _scan(self, factors: Sequence[Factor]) -> Iterator[Block]:
        """Each block in turn, with its inputs given to the evaluator."""
        loaded: dict[str, slice | None] = {}
        reads = (rule.reads for rule in self._rules.values())
        for block in blocks.blocks(self._space, factors, reads):
            pairs = zip(block.factors, block.parts, strict=True)
            parts = {name: part for factor, part in pairs for name in factor.inputs}
            for name in self._space.names:
                if name not in loaded or loaded[name] != parts.get(name):
                    loaded[name], self._given[name] = parts.get(name), block.columns(name)
            self._load(block)
            yield block

    def _load(self, block: Block) -> None:
        for name, values in self._given.items():
            self._evaluator.give(name, values)
        self._repeats = NEVER
        while dropped := self._drop_inherited():
            name, mask = dropped
            if name in self._space.names:
                self._repeats = either(self._repeats, both(mask, block.positions(name) > 0))

    def _drop_inherited(self) -> tuple[str, Array] | None:
        """Take one inherited input from the members to which it does not apply."""
        evaluator, nothing = self._evaluator, columns.constant(None)
        for name, fails in self._droppable:
            tests = (evaluator.value(fails, line) for line in evaluator.lines)
            mask = settled(reduce(either, (both(columns.truth(t), ~t.fault) for t in tests)))
            if mask is not NEVER:
                given = evaluator.given(name)
                evaluator.give(name, [columns.choose(mask, nothing, each) for each in given])
                return name, mask
        return None

    def _scores(self) -> Iterator[Array]:
        """With NaN or infinity where there is none."""
        if self._query.targets:
            yield denoised(sum(map(self._distance, self._query.targets)))
        for objective in self._query.objectives:
            value = columns.as_numbers(self._evaluator.value(objective.definition, 0))
            score, void = objective.score(value.data), either(value.none, value.fault)
            yield score if void is NEVER else np.where(void, inf, score)

    def _tests(self, block: Block, leaders: Leaders, scores: list[Array]) -> Iterator[Array]:
        """Masks that a nominee must pass."""
        yield leaders.rivals(block, scores)
        yield from (settled(np.isfinite(score)) for score in scores)
        yield from map(self._meets, self._conditions)
        for line in self._evaluator.lines:
            yield from self._legality(line)
        for number in self._refused:
            yield np.asarray(sum(block.offsets)) != number

    def _legality(self, line: int) -> Iterator[Array]:
        for check in self._program.checks:
            fails = self._evaluator.value(check.fails, line)
            if check.severity == "error":
                yield ~either(columns.truth(fails), fails.fault)
            else:
                yield ~fails.fault
        for output in self._fragile:
            value = self._evaluator.evaluate(output, line, {})
            number = columns.as_numbers(value)
            yield both(~value.fault, either(number.none, np.isfinite(number.data)))

    def _meets(self, condition: Condition) -> Array:
        present: Array = NEVER
        fails: Array = NEVER
        for concerned, value in self._concerned(condition):
            unmet = either(~columns.through(condition.holds, value), value.fault)
            present, fails = either(present, concerned), either(fails, both(concerned, unmet))
        return both(present, ~fails)

    def _distance(self, target: NearGoal) -> Array:
        worst: Array = -1.0
        for concerned, value in target.lines(list(self._concerned(target.condition))):
            distance = columns.through(partial(target.distance, log=np.log), value)
            if value.fault is not NEVER:
                distance = np.where(value.fault, inf, distance)
            worst = np.maximum(
                worst, distance if concerned is ALWAYS else np.where(concerned, distance, -1.0)
            )
        return np.where(worst < 0, target.without_line, worst)

    def _concerned(self, condition: Condition) -> Iterator[tuple[Array, Column]]:
        """For each line, the members in which the condition is about it, and what it compares."""
        evaluator, lines = self._evaluator, self._program.lines
        for line in evaluator.lines:
            concerned: Array = ALWAYS
            if lines and condition.line is not None:
                test = ir.Apply("==", (ir.Call(lines.value), ir.Const(condition.line)))
                concerned = columns.truth(evaluator.evaluate(test, line, {}))
            yield concerned, evaluator.value(condition.definition, line)


def _price(condition: Condition) -> float:
    is_words = condition.subject.form.sort in WORDED and isinstance(condition.target, str)
    return _WORDS if is_words else 1


def _breaks(program: Program, definition: Key, scope: Scope) -> bool:
    try:
        value = program.evaluate(definition, scope)
    except FAULTS:
        return True
    return isinstance(value, float) and not isfinite(value)
