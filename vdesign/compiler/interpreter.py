"""Work out a few figures under some patches, without compiling the kind.

`diff` asks one or two questions under each of a hundred sets of patches. So a rule or a cell is
lowered only when a figure first reads it, and its core is interpreted rather than generated.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key
from vdesign.compiler.analysis import Analysis
from vdesign.compiler.functions import FUNCTIONS
from vdesign.compiler.library import Layers, Library
from vdesign.compiler.lower_checks import lower_check
from vdesign.compiler.lower_inputs import lower_input
from vdesign.compiler.lower_rules import lower_cell, lower_rule
from vdesign.compiler.lowering import Lowering
from vdesign.compiler.patching import Kinds
from vdesign.compiler.signatures import Signatures, column_id, input_id, row_indexes, rule_id
from vdesign.runtime import ir
from vdesign.runtime.primitives import PRIMITIVES
from vdesign.runtime.program import Check, Input

T = TypeVar("T")


class LazyKind:
    """A patched kind. What is lowered is not checked for cycles: they end in `RecursionError`."""

    def __init__(self, library: Library, layers: Layers, kind: str) -> None:
        kinds = Kinds(library, layers)
        self.members = members = kinds.members(kind)
        self._lowering = Lowering(Signatures(members, kinds), FUNCTIONS)
        self._definitions: dict[object, ir.Definition] = {}
        self._owners: dict[object, Callable[[], Analysis]] = {
            **{rule_id(r): partial(self.lowered, lower_rule, r) for r in members.rules.values()},
            **{input_id(i): partial(self.lowered, lower_input, i) for i in members.inputs.values()},
        }
        self._columns = {
            column_id(table, column): (table, column)
            for table in members.tables.values()
            for column in table.columns.values()
        }
        self._lowered: dict[int, Analysis] = {}
        self._cells: dict[tuple[object, int], ir.Node] = {}

    def lowered(self, lower: Callable[[Analysis, T], None], member: T) -> Analysis:
        """What one member comes to."""
        if id(member) not in self._lowered:
            lower(analysis := Analysis(self._lowering), member)
            self._refuse_problems()
            self._lowered[id(member)] = analysis
            self._definitions.update(analysis.definitions.items())
        return self._lowered[id(member)]

    def _refuse_problems(self) -> None:
        if self.members.problems:
            raise DiagnosticError(*self.members.problems)

    @cached_property
    def requirements(self) -> list[Check]:
        lowered = [self.lowered(lower_input, each) for each in self.members.inputs.values()]
        own = (each for each in self.members.checks.values() if each.sort == "error")
        lowered += (self.lowered(lower_check, each) for each in own)
        return [check for each in lowered for check in each.checks if check.severity == "error"]

    def definition(self, call: ir.Call, arguments: list[Any]) -> ir.Definition | ir.Node:
        """That of a rule or an input; or for a column, the cell of the row that is passed."""
        if found := self._columns.get(call.name):
            if (row := arguments[0]) is None:
                return ir.NONE
            if (call.name, row) not in self._cells:
                self._cells[call.name, row] = lower_cell(Analysis(self._lowering), *found, row)
                self._refuse_problems()
            return self._cells[call.name, row]
        if call.name not in self._definitions:
            self._owners[call.name]()
        return self._definitions[call.name]

    def lines(self, settings: Iterable[tuple[Input, Any]]) -> list[LazyLine] | None:
        """The lines of a design that was read under other patches. None if these do not offer
        some input or row that it uses."""
        given: dict[str, Any] = {}
        several: list[dict[str, int]] = []
        for input_, value in settings:
            name, form = input_.name, input_.form
            if key(name) not in self.members.inputs or key(name) in self.members.off_inputs:
                return None
            if not (form.choice and (table := self.members.table(name))) or value is None:
                given[name] = value
                continue
            rows = PRIMITIVES["rows"](value) if form.sort == "list" else value
            names = [key(form.choice.names[r]) for r in ([rows] if form.sort == "choice" else rows)]
            if any(each not in table.rows or each in table.off for each in names):
                return None
            rows = list(map(row_indexes(table).get, names))
            given[name] = sum(1 << row for row in rows) if form.sort == "list" else rows[0]
            several += ({name: row} for row in rows if form.sort == "lines")
        lines: list[LazyLine] = []
        lines += [LazyLine(self, given | own, lines) for own in several or [{}]]
        return lines


class Interpreter(ABC):
    """Runs the core on one line of one design. How definitions are found is left open."""

    def __init__(self, given: Mapping[str, Any], lines: Sequence[Interpreter]) -> None:
        self._given, self._lines = given, lines

    @abstractmethod
    def call(self, call: ir.Call, arguments: list[Any]) -> Any: ...

    def value(self, node: ir.Node, bound: Mapping[str, Any]) -> Any:
        value = self.value
        match node:
            case ir.Const():
                return node.value
            case ir.Call():
                return self.call(node, [value(each, bound) for each in node.arguments])
            case ir.Apply():
                return PRIMITIVES[node.primitive](*[value(each, bound) for each in node.arguments])
            case ir.Cases():
                chosen = (result for test, result in node.arms if value(test, bound))
                return value(next(chosen, node.otherwise), bound)
            case ir.Local():
                return bound[node.name]
            case ir.Let():
                return value(node.body, {**bound, node.name: value(node.value, bound)})
            case ir.Given():
                return self._given.get(node.input)
            case ir.Select():
                row = value(node.row, bound)
                return None if row is None else value(node.cells[row], bound)
            case ir.AnyLine():
                return any(line.value(node.test, bound) for line in self._lines)
            case ir.Each():
                items = value(node.items, bound) or ()
                return (value(node.body, {**bound, node.name: item}) for item in items)


class LazyLine(Interpreter):
    """It remembers what it has worked out."""

    def __init__(self, kind: LazyKind, given: Mapping[str, Any], lines: list[LazyLine]) -> None:
        super().__init__(given, lines)
        self._kind = kind
        self._known: dict[object, Any] = {}

    def call(self, call: ir.Call, arguments: list[Any]) -> Any:
        if call.name in self._known:
            return self._known[call.name]
        found = self._kind.definition(call, arguments)
        if not isinstance(found, ir.Definition):
            return self.value(found, {})
        result = self.value(found.body, dict(zip(found.parameters, arguments, strict=True)))
        if found.remembered:
            self._known[call.name] = result
        return result

    def shown(self, stat: str) -> tuple[object, bool] | None:
        """What a sheet prints for a stat, and whether it is an estimate. None if nothing."""
        rule = self._kind.members.rules.get(key(stat))
        if not (rule and (found := self._kind.lowered(lower_rule, rule)).shown):
            return None
        shown = self.value(ir.Call(found.shown[0]), {})
        return None if shown is None else (shown, self.value(ir.Call(found.estimates[0]), {}))

    def note(self, name: str) -> object:
        check = self._kind.members.checks.get(key(name))
        notes = self._kind.lowered(lower_check, check).notes.values() if check else ()
        return next((self.value(ir.Call(each), {}) for each in notes), None)

    def is_legal(self) -> bool:
        return not any(self.value(ir.Call(each.fails), {}) for each in self._kind.requirements)
