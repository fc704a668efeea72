"""The value of any piece of a formula, on one line of a design.

Rules are run by the compiled program. A working asks for thousands of the pieces between them,
each once, so those are interpreted.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from attrs import Factory, field, frozen

from vdesign.compiler.interpreter import Interpreter
from vdesign.compiler.lowering import Lowering
from vdesign.compiler.rulebook import Rulebook
from vdesign.compiler.types import Type, Typed
from vdesign.design.evaluation import scopes
from vdesign.design.results import Design
from vdesign.runtime import ir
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


class _CompiledLine(Interpreter):
    def __init__(self, program: Program, scope: Scope, lines: list[Interpreter]) -> None:
        inputs = (*program.inputs, program.context)
        super().__init__({each.name: scope[each.slot] for each in inputs}, lines)
        self._program, self._scope = program, scope

    def call(self, call: ir.Call, arguments: list[Any]) -> Any:
        return self._program.evaluate(call.name, self._scope, *arguments)


def interpreters(weapon: Design) -> list[Interpreter]:
    """One for each of its lines."""
    program, lines = weapon.program, list[Interpreter]()
    lines += [_CompiledLine(program, scope, lines) for scope in scopes(program, weapon.settings)]
    return lines
