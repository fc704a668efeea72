"""Evaluate the core of the rule language over columns: the second back end, after `codegen`.

An input may be unknown for some candidates, and then has a placeholder value. The evaluator traces
which candidates read one. The results for all the others hold whatever the unknown inputs are.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from operator import is_
from typing import NamedTuple, TypeVar

from vdesign.compiler.rulebook import Rulebook
from vdesign.runtime import ir
from vdesign.runtime.ir import Key
from vdesign.runtime.program import Program
from vdesign.searching import columns
from vdesign.searching.columns import ALWAYS, NEVER, Array, Coded, Vector, both, either, simplified


class Variable(NamedTuple):
    input: str
    part: int = 0  # the line, for the input that makes lines; or the row, for a list


class LoweredRule(NamedTuple):
    body: ir.Node
    parameters: tuple[str, ...]
    reads: frozenset[str]  # the inputs that it may depend on


Needs = dict[Variable, Array]  # the candidates that read each unknown variable, in reading order
Locals = Mapping[str, Vector]
_Arm = tuple[ir.Node, int, ir.Node]  # a test, the line to make it on, and a value
_T = TypeVar("_T")


@lru_cache(maxsize=16)  # Explaining a failed search takes several sweeps.
def rules_of(rulebook: Rulebook, kind: str) -> dict[Key, LoweredRule]:
    return {name: LoweredRule(*fields) for name, fields in rulebook.core(kind).items()}


class ColumnEvaluator(ABC):
    """Works out each definition once, on demand. A subclass supplies the inputs."""

    def __init__(self, program: Program, rules: Mapping[Key, LoweredRule]) -> None:
        self.program, self.rules, self.lines = program, rules, range(1)
        self.known: dict[tuple[Key, int], tuple[Vector, Needs]] = {}  # by definition and line
        self._lines_input = program.lines and program.lines.name
        self._users: Array = ALWAYS  # the candidates that may use the node being evaluated
        self._needs: Needs = {}  # of that node, so far

    @abstractmethod
    def input(self, variable: Variable) -> Vector:
        """A variable's column. It calls `note` for the candidates that lack a real value."""

    def note(self, needs: Needs, users: Array = ALWAYS) -> None:
        for variable, readers in needs.items():
            if users is ALWAYS or (readers := simplified(both(readers, users))) is not NEVER:
                self._needs[variable] = either(self._needs.get(variable, NEVER), readers)

    def traced(self, work: Callable[[], _T], users: Array = ALWAYS) -> tuple[_T, Needs]:
        """The result of some evaluation, and the unknown variables that it read."""
        outer = self._users, self._needs
        self._users, self._needs = users, {}
        result = work(), self._needs
        self._users, self._needs = outer
        return result

    def value(self, definition: Key, line: int) -> Vector:
        rule = self.rules[definition]
        at = definition, line if self._lines_input in rule.reads else 0
        if at not in self.known:
            self.remember(at, *self.traced(partial(self.evaluate, rule.body, line, {})))
        column, needs = self.known[at]
        self.note(needs)
        return column

    def remember(self, at: tuple[Key, int], column: Vector, needs: Needs) -> None:
        self.known[at] = column, needs

    def passes(self, fails: Key, line: int) -> Array:
        """The mask of the candidates that pass a check."""
        column = self.value(fails, line)
        return ~either(columns.truth(column), column.fault)

    def evaluate(self, node: ir.Node, line: int, bound: Locals) -> Vector:
        match node:
            case ir.Const():
                return columns.constant(node.value)
            case ir.Apply():
                return self.apply(node, line, bound)
            case ir.Local():
                return bound[node.name]
            case ir.Call() if not node.arguments:
                return self.value(node.name, line)
            case ir.Call():
                rule = self.rules[node.name]
                arguments = [self.evaluate(each, line, bound) for each in node.arguments]
                named = dict(zip(rule.parameters, arguments, strict=True))
                return self._let(named, rule.body, line, {})
            case ir.Cases():
                arms = ((test, line, then) for test, then in node.arms)
                return self._cases(arms, node.otherwise, line, bound)
            case ir.Let():
                named = {node.name: self.evaluate(node.value, line, bound)}
                return self._let(named, node.body, line, bound)
            case ir.Given():
                return self.input(Variable(node.input, line * (node.input == self._lines_input)))
            case ir.Select():
                row = columns.as_coded(self.evaluate(node.row, line, bound))
                return self._select(row, node.cells, line, bound)
            case ir.AnyLine():
                arms = ((node.test, each, ir.YES) for each in self.lines)
                return self._cases(arms, ir.NO, line, bound)
            case ir.Each():
                raise AssertionError("a kind with entries is never searched")

    def apply(self, node: ir.Apply, line: int, bound: Locals) -> Vector:
        arguments = [self.evaluate(each, line, bound) for each in node.arguments]
        return columns.apply(node.primitive, arguments, self._users)

    def _evaluate_for(self, users: Array, node: ir.Node, line: int, bound: Locals) -> Vector:
        """Evaluate a node whose value only the candidates in a mask will use."""
        if users is ALWAYS or isinstance(node, ir.Const):
            return self.evaluate(node, line, bound)
        column, needs = self.traced(partial(self.evaluate, node, line, bound), users)
        self.note(needs, users)
        return column

    def _let(self, named: Locals, body: ir.Node, line: int, bound: Locals) -> Vector:
        """A named value is worked out whether or not the body uses it, so its faults count."""
        fault = columns.faults(named.values())
        if fault is not NEVER:
            named = {name: value._replace(fault=NEVER) for name, value in named.items()}
        return columns.with_fault(self.evaluate(body, line, {**bound, **named}), fault)

    def _cases(self, arms: Iterable[_Arm], otherwise: ir.Node, line: int, bound: Locals) -> Vector:
        """An arm that no candidate takes is not evaluated."""
        taken: list[tuple[Array, Vector]] = []
        remaining: Array = ALWAYS
        fault: Array = NEVER
        for condition, tested_line, then in arms:
            test = self._evaluate_for(remaining, condition, tested_line, bound)
            holds = columns.truth(test)
            fault = either(fault, simplified(both(remaining, test.fault)))
            if (users := simplified(both(remaining, holds))) is NEVER:
                continue
            if (others := simplified(both(remaining, ~holds))) is NEVER:
                otherwise = then
                break
            taken.append((holds, self._evaluate_for(users, then, line, bound)))
            remaining = others
        result = self._evaluate_for(remaining, otherwise, line, bound)
        for holds, value in reversed(taken):
            result = columns.choose(holds, value, result)
        return columns.with_fault(result, fault)

    def _select(self, row: Coded, cells: Sequence[ir.Node], line: int, bound: Locals) -> Vector:
        chosen = [ir.NONE if index is None else cells[index] for index in row.values]
        constants = {id(cell): cell.value for cell in chosen if isinstance(cell, ir.Const)}
        varying = []
        # Rows that have a column's default share one node.
        for cell in {id(cell): cell for cell in chosen if id(cell) not in constants}.values():
            users = columns.where(Coded(row.codes, chosen), partial(is_, cell))
            value = self._evaluate_for(users, cell, line, bound)
            if columns.is_constant(value) and value.fault is NEVER:
                constants[id(cell)] = columns.as_coded(value).values[0]
            else:
                varying.append((users, value))
        result: Vector = columns.coded(row.codes, [constants.get(id(cell)) for cell in chosen])
        for users, value in varying:
            result = columns.choose(users, value, result)
        return columns.with_fault(result, row.fault)
