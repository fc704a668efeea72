"""Evaluate the core of the rule language over columns: the second back end, after `codegen`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from operator import is_
from typing import NamedTuple

from vdesign.compiler.rulebook import Rulebook
from vdesign.runtime import ir
from vdesign.runtime.ir import Key
from vdesign.searching import columns, operations
from vdesign.searching.columns import (
    ALWAYS,
    NEVER,
    Array,
    Coded,
    Column,
    both,
    constant,
    either,
    settled,
)

Locals = Mapping[str, Column]
_Arm = tuple[ir.Node, int, ir.Node]  # a test, the line on which it is made, and a value
_NONE = constant(None)


class LoweredRule(NamedTuple):
    body: ir.Node
    parameters: tuple[str, ...]
    reads: frozenset[str]  # the inputs on which it may depend


@lru_cache(maxsize=16)  # Explaining a failed search takes several sweeps.
def rules_of(rulebook: Rulebook, kind: str) -> dict[Key, LoweredRule]:
    return {name: LoweredRule(*fields) for name, fields in rulebook.core(kind).items()}


class ColumnEvaluator:
    """Works out definitions on demand, and keeps each until an input that it reads changes."""

    def __init__(self, rules: Mapping[Key, LoweredRule], lines_input: str | None) -> None:
        self._rules, self._lines_input = rules, lines_input
        self._given: dict[str, Sequence[Column]] = {}
        self._known: dict[tuple[Key, int], Column] = {}
        self._takers: Array = ALWAYS  # those who may use the value of the node in hand

    @property
    def lines(self) -> range:
        return range(len(self.given(self._lines_input or "")))

    def given(self, name: str) -> Sequence[Column]:
        """An input's column, or for the input that makes lines, one for each."""
        return self._given.get(name, (_NONE,))

    def give(self, name: str, values: Sequence[Column]) -> None:
        if self._given.get(name) is not values:
            self._given[name], rules = values, self._rules
            self._known = {at: v for at, v in self._known.items() if name not in rules[at[0]].reads}

    def value(self, definition: Key, line: int) -> Column:
        rule = self._rules[definition]
        at = definition, line if self._lines_input in rule.reads else 0
        if at not in self._known:
            self._known[at] = self._for(ALWAYS, rule.body, line, {})
        return self._known[at]

    def evaluate(self, node: ir.Node, line: int, bound: Locals) -> Column:
        match node:
            case ir.Const():
                return constant(node.value)
            case ir.Apply():
                return self.apply(node, line, bound)
            case ir.Local():
                return bound[node.name]
            case ir.Call() if not node.arguments:
                return self.value(node.name, line)
            case ir.Call():
                rule = self._rules[node.name]
                arguments = [self.evaluate(each, line, bound) for each in node.arguments]
                named = dict(zip(rule.parameters, arguments, strict=True))
                return self._binding(named, rule.body, line, {})
            case ir.Let():
                named = {node.name: self.evaluate(node.value, line, bound)}
                return self._binding(named, node.body, line, bound)
            case ir.Given():
                return self.input(node.input, line if node.input == self._lines_input else 0)
            case ir.Cases():
                arms = ((test, line, then) for test, then in node.arms)
                return self._first(arms, node.otherwise, line, bound)
            case ir.Select():
                row = columns.as_coded(self.evaluate(node.row, line, bound))
                return self._select(row, node.cells, line, bound)
            case ir.AnyLine():
                arms = ((node.test, each, ir.YES) for each in self.lines)
                return self._first(arms, ir.NO, line, bound)
            case ir.Each():
                raise AssertionError("a kind with entries is never searched")

    def input(self, name: str, line: int) -> Column:
        return self.given(name)[line]

    def apply(self, node: ir.Apply, line: int, bound: Locals) -> Column:
        arguments = [self.evaluate(each, line, bound) for each in node.arguments]
        return operations.apply(node.primitive, arguments, self._takers)

    def evaluate_for(self, takers: Array, node: ir.Node, line: int, bound: Locals) -> Column:
        """A node whose value only the candidates of a mask will use."""
        return self._for(self._takers if takers is ALWAYS else takers, node, line, bound)

    def _for(self, takers: Array, node: ir.Node, line: int, bound: Locals) -> Column:
        outer, self._takers = self._takers, takers
        column = self.evaluate(node, line, bound)
        self._takers = outer
        return column

    def _binding(self, named: Locals, body: ir.Node, line: int, bound: Locals) -> Column:
        """A named value is worked out whether or not the body uses it, so its faults count."""
        fault = columns.faults(named.values())
        if fault is not NEVER:
            named = {name: value._replace(fault=NEVER) for name, value in named.items()}
        return columns.with_fault(self.evaluate(body, line, {**bound, **named}), fault)

    def _first(self, arms: Iterable[_Arm], otherwise: ir.Node, line: int, bound: Locals) -> Column:
        """An arm that no candidate takes is not evaluated."""
        taken: list[tuple[Array, Column]] = []
        undecided: Array = ALWAYS
        fault: Array = NEVER
        for condition, tested_line, then in arms:
            test = self.evaluate_for(undecided, condition, tested_line, bound)
            holds = columns.truth(test)
            fault = either(fault, settled(both(undecided, test.fault)))
            if (takers := settled(both(undecided, holds))) is NEVER:
                continue
            if (others := settled(both(undecided, ~holds))) is NEVER:
                otherwise = then
                break
            taken.append((holds, self.evaluate_for(takers, then, line, bound)))
            undecided = others
        result = self.evaluate_for(undecided, otherwise, line, bound)
        for holds, value in reversed(taken):
            result = columns.choose(holds, value, result)
        return columns.with_fault(result, fault)

    def _select(self, row: Coded, cells: Sequence[ir.Node], line: int, bound: Locals) -> Column:
        chosen = [ir.NONE if index is None else cells[index] for index in row.values]
        formulas = {id(cell): cell for cell in chosen if not isinstance(cell, ir.Const)}
        constants: dict[int, object] = {}
        varying = []
        for at, cell in formulas.items():  # A column's default is one shared node.
            takers = columns.where(Coded(row.codes, chosen), partial(is_, cell))
            value = self.evaluate_for(takers, cell, line, bound)
            if columns.is_constant(value) and value.fault is NEVER:
                constants[at] = columns.as_coded(value).values[0]
            else:
                varying.append((takers, value))
        fixed = (c.value if isinstance(c, ir.Const) else constants.get(id(c)) for c in chosen)
        result: Column = columns.coded(row.codes, fixed)
        for takers, value in varying:
            result = columns.choose(takers, value, result)
        return columns.with_fault(result, row.fault)
