"""Go through a whole space a block at a time, and nominate its best members.

In each block the scores come first, then the `where` lines, then the rules' own checks; the rest
is skipped as soon as no candidate is left.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from math import inf, isfinite

import numpy as np

from vdesign.base import limits
from vdesign.base.diagnostics import error_at
from vdesign.design.conditions import Condition
from vdesign.design.evaluation import scopes
from vdesign.runtime import ir
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import Program, Scope
from vdesign.searching import columns
from vdesign.searching.blocks import Block, blocks, fixed_columns
from vdesign.searching.columns import ALWAYS, NEVER, Array, Column, both, either, settled
from vdesign.searching.evaluator import Evaluator, rules_of
from vdesign.searching.goals import Query, denoised, shortfall
from vdesign.searching.space import Member, Space
from vdesign.searching.top_k import Leaders

_LONGEST_FRONTIER = 100 * limits.FAMILY_ROWS


class Sweep:
    def __init__(self, space: Space, query: Query) -> None:
        self._space, self._query = space, query
        binding = space.binding
        program = self._program = binding.program
        self._rules = rules_of(space.rules, program.kind)
        self._evaluator = Evaluator(self._rules, program.lines and program.lines.name)
        self._given: dict[str, list[Column]] = {
            name: fixed_columns(setting.value)
            for name, setting in binding.settings.items()
            if setting.input
        }
        self._loaded: dict[str, range] = {}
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
        leaders, tried = Leaders(self._query), 0
        title = self._space.binding.draft.title
        for block in blocks(self._space, (rule.reads for rule in self._rules.values())):
            self._space.announce(tried)
            try:
                with np.errstate(all="ignore"):
                    self._try(block, leaders)
            except RecursionError:
                raise error_at("limit", "the rules nest too deeply to search", title) from None
            tried += block.size
            if self._query.any_will_do and leaders.are_enough:
                break
            if len(leaders.numbers) > _LONGEST_FRONTIER:
                message = f"this frontier grows past {_LONGEST_FRONTIER:,} members"
                raise error_at("limit", message, title, "take larger steps with `by`")
        self._space.announce(self._space.size)
        numbers: list[int] = leaders.numbers[: self._query.most].tolist()
        return numbers

    def learn(self, rejected: list[Member]) -> None:
        """From now on, watch whatever broke down in these."""
        for member in rejected:
            broken = dict.fromkeys(self._breakdowns(member))
            self._refused += [] if broken else [member.number]
            self._fragile |= broken

    def _breakdowns(self, member: Member) -> Iterator[ir.Node]:
        program = self._program
        warnings = [check for check in program.checks if check.severity == "warning"]
        for scope in scopes(program, member.binding.settings):
            yield from (ir.Call(name) for name in program.outputs if _breaks(program, name, scope))
            for check in warnings:
                for text in filter(None, (check.message, check.hint)):
                    if program.evaluate(check.fails, scope) and _breaks(program, text, scope):
                        yield ir.branch(ir.Call(check.fails), ir.Call(text))

    def _try(self, block: Block, leaders: Leaders) -> None:
        alive = ~self._load(block)
        scores = list(self._scores())
        for mask in self._tests(block, leaders, scores):
            if mask is not ALWAYS and (alive := settled(both(alive, mask))) is NEVER:
                return
        leaders.admit(block, alive, scores)

    def _load(self, block: Block) -> Array:
        """Give the evaluator a block's inputs. Returns the mask of members that repeat another."""
        for axis, (name, part) in enumerate(zip(self._space.names, block.parts, strict=True)):
            if self._loaded.get(name) != part:
                self._loaded[name], self._given[name] = part, block.columns(axis)
        for name, values in self._given.items():
            self._evaluator.give(name, values)
        repeats: Array = NEVER
        while dropped := self._drop_inherited():
            name, mask = dropped
            if name in self._space.names:
                later = block.positions(self._space.names.index(name)) > 0
                repeats = either(repeats, both(mask, later))
        return repeats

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
        if self._query.near:
            yield denoised(sum(map(self._missed, self._query.near)))
        for objective in self._query.objectives:
            value = columns.as_numbers(self._evaluator.value(objective.definition, 0))
            score, void = objective.score(value.data), either(value.none, value.fault)
            yield score if void is NEVER else np.where(void, inf, score)

    def _tests(self, block: Block, leaders: Leaders, scores: list[Array]) -> Iterator[Array]:
        """Masks that a nominee must pass."""
        yield leaders.rivals(block, scores)
        yield from (settled(np.isfinite(score)) for score in scores)
        yield from map(self._meets, self._query.conditions)
        for line in self._evaluator.lines:
            yield from self._legality(line)
        for number in self._refused:
            pairs = enumerate(self._space.strides)
            yield (
                np.asarray(sum(block.positions(axis) * stride for axis, stride in pairs)) != number
            )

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

    def _missed(self, condition: Condition) -> Array:
        worst: Array = -1.0
        for concerned, value in self._concerned(condition):
            missed = np.where(
                value.fault, inf, columns.through(partial(shortfall, condition), value)
            )
            worst = np.maximum(worst, np.where(concerned, missed, -1.0))
        return abs(worst)  # A member with no such line misses wholly.

    def _concerned(self, condition: Condition) -> Iterator[tuple[Array, Column]]:
        """For each line, the members in which the condition is about it, and what it compares."""
        evaluator, lines = self._evaluator, self._program.lines
        for line in evaluator.lines:
            concerned: Array = ALWAYS
            if lines and condition.line is not None:
                test = ir.Apply("==", (ir.Call(lines.value), ir.Const(condition.line)))
                concerned = columns.truth(evaluator.evaluate(test, line, {}))
            yield concerned, evaluator.value(condition.definition, line)


def _breaks(program: Program, definition: str, scope: Scope) -> bool:
    try:
        value = program.evaluate(definition, scope)
    except FAULTS:
        return True
    return isinstance(value, float) and not isfinite(value)
