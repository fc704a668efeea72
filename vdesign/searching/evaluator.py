"""Evaluate the core of the rule language over columns: the second back end, after `codegen`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from operator import is_
from typing import Any, NamedTuple

from vdesign.base import cache
from vdesign.compiler import graph
from vdesign.compiler.rulebook import Rulebook
from vdesign.runtime import ir
from vdesign.searching import columns, operations
from vdesign.searching.columns import ALWAYS, NEVER, Array, Coded, Column, constant

Locals = Mapping[str, Column]
_NONE = constant(None)


class Rule(NamedTuple):
    body: ir.Node
    parameters: tuple[str, ...]
    reads: frozenset[str]  # the inputs on which it may depend


@lru_cache(maxsize=16)  # Explaining a failed search takes several sweeps.
def rules_of(rulebook: Rulebook, kind: str) -> dict[str, Rule]:
    """A kind's definitions, from the cache if they are there, which spares loading pint."""

    def lower() -> dict[str, tuple[Any, ...]]:
        definitions = rulebook.analysis(kind).definitions
        reads = graph.inputs_read(definitions)
        return {name: (d.body, d.parameters, reads[name]) for name, d in definitions.items()}

    ingredients = *Rule._fields, rulebook.shelf.digest, repr(rulebook.layers), kind
    return {name: Rule(*fields) for name, fields in cache.cached(lower, *ingredients).items()}


class Evaluator:
    """Works out definitions on demand, and keeps each until an input that it reads changes."""

    def __init__(self, rules: Mapping[str, Rule], lines_input: str | None) -> None:
        self._rules, self._lines_input = rules, lines_input
        self._given: dict[str, Sequence[Column]] = {}
        self._known: dict[tuple[str, int], Column] = {}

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

    def value(self, definition: str, line: int) -> Column:
        rule = self._rules[definition]
        at = definition, line if self._lines_input in rule.reads else 0
        if at not in self._known:
            self._known[at] = self.evaluate(rule.body, line, {})
        return self._known[at]

    def evaluate(self, node: ir.Node, line: int, bound: Locals) -> Column:
        match node:
            case ir.Const():
                return constant(node.value)
            case ir.Apply():
                arguments = [self.evaluate(each, line, bound) for each in node.arguments]
                return operations.apply(node.primitive, arguments)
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
                return self.given(node.input)[line if node.input == self._lines_input else 0]
            case ir.Cases():
                arms = ((self.evaluate(test, line, bound), then) for test, then in node.arms)
                return self._first(arms, node.otherwise, line, bound)
            case ir.Select():
                row = columns.as_coded(self.evaluate(node.row, line, bound))
                return self._select(row, node.cells, line, bound)
            case ir.AnyLine():
                arms = ((self.evaluate(node.test, each, bound), ir.YES) for each in self.lines)
                return self._first(arms, ir.NO, line, bound)

    def _binding(self, named: Locals, body: ir.Node, line: int, bound: Locals) -> Column:
        """A named value is worked out whether or not the body uses it, so its faults count."""
        fault = columns.faults(named.values())
        if fault is not NEVER:
            named = {name: value._replace(fault=NEVER) for name, value in named.items()}
        return columns.with_fault(self.evaluate(body, line, {**bound, **named}), fault)

    def _first(
        self, arms: Iterable[tuple[Column, ir.Node]], otherwise: ir.Node, line: int, bound: Locals
    ) -> Column:
        """An arm that no candidate takes is not evaluated."""
        taken: list[tuple[Array, Column]] = []
        undecided: Array = ALWAYS
        fault: Array = NEVER
        for test, then in arms:
            holds = columns.truth(test)
            fault = columns.either(fault, columns.settled(columns.both(undecided, test.fault)))
            if columns.settled(columns.both(undecided, holds)) is NEVER:
                continue
            undecided = columns.settled(columns.both(undecided, ~holds))
            if undecided is NEVER:
                otherwise = then
                break
            taken.append((holds, self.evaluate(then, line, bound)))
        result = self.evaluate(otherwise, line, bound)
        for holds, value in reversed(taken):
            result = columns.choose(holds, value, result)
        return columns.with_fault(result, fault)

    def _select(self, row: Coded, cells: Sequence[ir.Node], line: int, bound: Locals) -> Column:
        chosen = [ir.NONE if index is None else cells[index] for index in row.values]
        distinct = {id(cell): cell for cell in chosen}  # A column's default is one shared node.
        found = {at: self.evaluate(cell, line, bound) for at, cell in distinct.items()}
        varying = {
            at: value
            for at, value in found.items()
            if not columns.is_constant(value) or value.fault is not NEVER
        }
        fixed = (_NONE if id(cell) in varying else found[id(cell)] for cell in chosen)
        result: Column = columns.coded(row.codes, (columns.as_coded(c).values[0] for c in fixed))
        for at, value in varying.items():
            test = columns.where(Coded(row.codes, chosen), partial(is_, distinct[at]))
            result = columns.choose(test, value, result)
        return columns.with_fault(result, row.fault)
