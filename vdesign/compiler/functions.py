"""The functions built into the rule language."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

from vdesign.base import limits
from vdesign.base.diagnostics import error_at
from vdesign.compiler import arithmetic, notation, types
from vdesign.compiler.lowering import Arguments, Function, Lowering
from vdesign.compiler.types import DAMAGE, DIVISOR, FLAG, PLAIN, ROF, TEXT, Number, Type, Typed
from vdesign.runtime import ir
from vdesign.syntax import expressions as x


def _plain(primitive: str, lowering: Lowering, arguments: Arguments, _: Type | None) -> Typed:
    return Typed(ir.apply(primitive, lowering.expect(arguments[0], PLAIN)), PLAIN)


def _absolute(lowering: Lowering, arguments: Arguments, _: Type | None) -> Typed:
    node, unit = lowering.number(arguments[0])
    return Typed(ir.apply("abs", node), Number(unit))


def _rounding(
    how: Callable[[ir.Node], ir.Node], lowering: Lowering, arguments: Arguments, _: Type | None
) -> Typed:
    """A figure with a unit must say to what step it is rounded: `round(reach, 10 yd)`."""
    if len(arguments) == 1:
        return Typed(how(lowering.expect(arguments[0], PLAIN)), PLAIN)
    step, unit = lowering.number(arguments[1])
    value = lowering.expect(arguments[0], Number(unit))
    return Typed(arithmetic.in_steps(how, value, step), Number(unit))


def _extreme(
    pick: Callable[[ir.Node, ir.Node], ir.Node],
    lowering: Lowering,
    arguments: Arguments,
    hint: Type | None,
) -> Typed:
    nodes, type_ = lowering.alike(arguments, hint)
    if not isinstance(type_, Number | types.Row):
        raise error_at("wrong-type", f"expected a number, but this is {type_}", arguments[0].span)
    return Typed(reduce(pick, nodes), type_)


def _either(lowering: Lowering, arguments: Arguments, hint: Type | None) -> Typed:
    nodes, type_ = lowering.alike(arguments, hint)
    return Typed(reduce(arithmetic.either, nodes), type_)


def _step(lowering: Lowering, arguments: Arguments, hint: Type | None) -> Typed:
    row, type_ = lowering.lower(arguments[0], hint)
    if not isinstance(type_, types.Row):
        raise error_at("wrong-type", f"expected a row, but this is {type_}", arguments[0].span)
    rows = ir.Const(len(lowering.signatures.row_names(type_.choice)))
    return Typed(ir.apply("step", row, lowering.expect(arguments[1], PLAIN), rows), type_)


def _explained(lowering: Lowering, arguments: Arguments, hint: Type | None) -> Typed:
    """The words are only for the working."""
    lowering.expect(arguments[1], TEXT)
    return lowering.lower(arguments[0], hint)


def _join(lowering: Lowering, arguments: Arguments, _: Type | None) -> Typed:
    return Typed(ir.apply("join", *map(lowering.words, arguments)), TEXT)


def _written(
    style: str, lowering: Lowering, arguments: Arguments, _: Type | None, bare: bool = False
) -> Typed:
    return Typed(notation.written(style, *lowering.number(arguments[0]), bare), TEXT)


def _as_typed(lowering: Lowering, arguments: Arguments, _: Type | None) -> Typed:
    if not isinstance(name := arguments[0], x.Name):
        raise error_at("wrong-type", "`written` takes the name of an input", name.span)
    return Typed(ir.apply("written", ir.Given(lowering.input(name).name.text)), TEXT)


def _fixed(lowering: Lowering, arguments: Arguments, _: Type | None) -> Typed:
    (node, unit), decimals = lowering.number(arguments[0]), lowering.expect(arguments[1], PLAIN)
    return Typed(ir.apply("fixed", node, decimals, notation.unit_of(unit)), TEXT)


def _maker(primitive: str, result: Type, least: int, *wanted: Type) -> Function:
    def lower(lowering: Lowering, arguments: Arguments, _: Type | None) -> Typed:
        return Typed(ir.apply(primitive, *map(lowering.expect, arguments, wanted)), result)

    return Function(least, len(wanted), lower)


def _volley(lowering: Lowering, arguments: Arguments, _: Type | None) -> Typed:
    seconds = Number(lowering.signatures.unit("s", arguments[1].span))
    return Typed(ir.apply("volley", *map(lowering.expect, arguments, (PLAIN, seconds))), ROF)


FUNCTIONS = {
    "sqrt": Function(1, 1, partial(_plain, "sqrt")),
    "cbrt": Function(1, 1, partial(_plain, "cbrt")),
    "log10": Function(1, 1, partial(_plain, "log10")),
    "abs": Function(1, 1, _absolute),
    "round": Function(1, 2, partial(_rounding, arithmetic.nearest)),
    "floor": Function(1, 2, partial(_rounding, arithmetic.floor)),
    "ceiling": Function(1, 2, partial(_rounding, arithmetic.ceiling)),
    "min": Function(2, limits.NESTING, partial(_extreme, arithmetic.lesser)),
    "max": Function(2, limits.NESTING, partial(_extreme, arithmetic.greater)),
    "either": Function(2, limits.NESTING, _either),
    "step": Function(2, 2, _step),
    "explained": Function(2, 2, _explained),
    "join": Function(2, limits.NESTING, _join),
    "figure": Function(1, 1, partial(_written, "figure")),
    "digits": Function(1, 1, partial(_written, "digits")),
    "signed": Function(1, 1, partial(_written, "signed")),
    "bare": Function(1, 1, partial(_written, "figure", bare=True)),
    "written": Function(1, 1, _as_typed),
    "fixed": Function(2, 2, _fixed),
    "roll": _maker("roll", DAMAGE, 1, PLAIN),
    "attack": _maker("attack", DAMAGE, 2, DAMAGE, DIVISOR, DAMAGE, DAMAGE, TEXT),
    "burst": _maker("burst", ROF, 1, PLAIN, PLAIN, FLAG),
    "singly": _maker("singly", ROF, 1, PLAIN),
    "volley": Function(2, 2, _volley),
    "against": _maker("skill_roll", TEXT, 1, TEXT, TEXT, PLAIN),
}
