"""Interpret the core language, for the few figures that `explain` and `diff` ask about.

`diff` asks one or two questions under each of a hundred sets of patches, and a working asks for
thousands of pieces of formulas, each once. Generated code would cost either more than it saved.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from attrs import Factory, define

from vdesign.base.names import key
from vdesign.compiler.lower_declarations import LoweredKind
from vdesign.runtime import ir
from vdesign.runtime.primitives import PRIMITIVES, rows
from vdesign.runtime.program import Input


@define(eq=False)
class Interpreter:
    """Runs a kind's rules on one line of one design."""

    kind: LoweredKind
    given: Mapping[str, Any]  # by the name of an input
    lines: list[Interpreter]  # all the design's lines
    known: dict[ir.Key, Any] = Factory(dict)  # the values of remembered definitions

    def value(self, node: ir.Node, bound: Mapping[str, Any] = {}) -> Any:
        value = self.value
        match node:
            case ir.Const():
                return node.value
            case ir.Call():
                return self._call(node.name, [value(each, bound) for each in node.arguments])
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
                return self.given.get(node.input)
            case ir.Select():
                row = value(node.row, bound)
                return None if row is None else value(node.cells[row], bound)
            case ir.AnyLine():
                return any(line.value(node.test, bound) for line in self.lines)
            case ir.Each():
                items = value(node.items, bound) or ()
                return (value(node.body, {**bound, node.name: item}) for item in items)

    def shown(self, stat: str) -> tuple[object, bool] | None:
        """What a sheet prints for a stat, if anything, and whether it is an estimate."""
        shown = self._call(ir.Key("shown", stat), [])
        return None if shown is None else (shown, self._call(ir.Key("estimate", stat), []))

    def note(self, name: str) -> object:
        return self._call(ir.Key("note", name), [])

    def is_legal(self) -> bool:
        return not any(self._call(fails, []) for fails in self.kind.requirements)

    def _call(self, name: ir.Key, arguments: list[Any]) -> Any:
        if name in self.known:
            return self.known[name]
        if name.role == "column":
            return self._cell(name, *arguments)
        if not (found := self.kind.definition(name)):
            return None
        result = self.value(found.body, dict(zip(found.parameters, arguments, strict=True)))
        if found.remembered:
            self.known[name] = result
        return result

    def _cell(self, name: ir.Key, row: int | None) -> Any:
        """Tables are large, so only the cell that is read is lowered."""
        kind, table = self.kind, self.kind.members.tables[key(name.name)]
        column = table.columns[key(str(name.part))]
        if row is None or not (cell := kind.cell(table, [*table.rows.values()][row], column)):
            return None
        return self.value(kind.lowering.expect(cell.expression, kind.symbols.resolve(column.type)))


def lines_under(
    kind: LoweredKind, settings: Iterable[tuple[Input, Any]]
) -> list[Interpreter] | None:
    """The lines of a design that was read under other patches, whose rows had other indexes.

    None if the kind does not offer some input or row that the design uses.
    """
    members, given, several = kind.members, dict[str, Any](), list[dict[str, int]]()
    for input_, value in settings:
        name, form, is_list = input_.name, input_.form, input_.form.sort == "list"
        if key(name) not in members.inputs or key(name) in members.off_inputs:
            return None
        if form.choice and (table := members.table(name)) and value is not None:
            picked = [value] if form.sort == "choice" else rows(value) if is_list else value
            names = [key(form.choice.names[row]) for row in picked]
            if any(each not in table.rows or each in table.off for each in names):
                return None
            indexes = list(map([*table.rows].index, names))
            value = sum(1 << row for row in indexes) if is_list else indexes[0]
            several += ({name: row} for row in indexes if form.sort == "lines")
        given[name] = value
    lines: list[Interpreter] = []
    lines += [Interpreter(kind, given | own, lines) for own in several or [{}]]
    return lines
