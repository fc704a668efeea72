"""The value of any piece of a formula, on one line of a design.

Rules are run by the compiled program. A working asks for thousands of the pieces between them,
each once, so those are interpreted: compiling them would take fifty times as long.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from attrs import Factory, field, frozen

from vdesign.compiler.lowering import Lowering
from vdesign.compiler.rulebook import Rulebook
from vdesign.compiler.types import Type, Typed
from vdesign.runtime import ir
from vdesign.runtime.primitives import PRIMITIVES
from vdesign.runtime.program import Program, Scope
from vdesign.syntax.expressions import Expression


@frozen
class _Remembering(Lowering):
    """Each expression is kept with its result, so that its identity is never reused."""

    known: dict[tuple[int, Type | None], tuple[Expression, Typed]] = field(
        default=Factory(dict), init=False
    )

    def lower(self, expression: Expression, hint: Type | None = None) -> Typed:
        if (id(expression), hint) not in self.known:
            self.known[id(expression), hint] = expression, super().lower(expression, hint)
        return self.known[id(expression), hint][1]


@lru_cache(maxsize=32)
def lowering_for(rules: Rulebook, kind: str) -> Lowering:
    """One that lowers each piece once for all the designs of a kind."""
    lowering = rules.analysis(kind).lowering
    return _Remembering(lowering.signatures, lowering.functions)


def interpret(node: ir.Node, program: Program, scope: Scope, bound: Mapping[str, Any]) -> Any:
    def value(node: ir.Node) -> Any:
        return interpret(node, program, scope, bound)

    match node:
        case ir.Const():
            return node.value
        case ir.Call(name, arguments):
            if not arguments and name in program.slots and scope[program.slots[name]] is not ...:
                return scope[program.slots[name]]
            return program.namespace[program.functions[name]](scope, *map(value, arguments))
        case ir.Apply(primitive, arguments):
            return PRIMITIVES[primitive](*map(value, arguments))
        case ir.Cases(arms, otherwise):
            return value(next((then for test, then in arms if value(test)), otherwise))
        case ir.Local(name):
            return bound[name]
        case ir.Let(name, named, body):
            return interpret(body, program, scope, {**bound, name: value(named)})
        case ir.Select(row, cells):
            return None if (index := value(row)) is None else value(cells[index])
        case ir.Given(name):
            inputs = (*program.inputs, program.context)
            return next(scope[each.slot] for each in inputs if each.name == name)
        case ir.AnyLine(test):
            return any(interpret(test, program, line, bound) for line in scope[len(program.inputs)])
        case ir.Each(items, name, body):
            each = value(items) or ()
            return [interpret(body, program, scope, {**bound, name: item}) for item in each]
