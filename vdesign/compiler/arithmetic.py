"""Build the core's nodes for comparing, rounding and choosing between numbers.

Comparing and rounding ignore float noise, so that 35.999999999999 counts as 36.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

from vdesign.base.figures import NOISE
from vdesign.runtime import ir
from vdesign.runtime.ir import Const, Node, apply
from vdesign.runtime.primitives import INFIX

_locals = count()


def reuse(value: Node, body: Callable[[Node], Node]) -> Node:
    """Work a value out once, however often the body uses it."""
    match value:
        case Const() | ir.Local() | ir.Given() | ir.Call(arguments=()):  # The last is remembered.
            return body(value)
    name = f"#{next(_locals)}"
    return ir.Let(name, value, body(ir.Local(name)))


def compare(relation: str, left: Node, right: Node) -> Node:
    match relation:
        case "<":
            return apply("<", left, apply("-", right, Const(NOISE)))
        case "<=":
            return apply("<=", left, apply("+", right, Const(NOISE)))
        case ">":
            return apply("<", apply("+", right, Const(NOISE)), left)
        case ">=":
            return apply("<=", apply("-", right, Const(NOISE)), left)
    if isinstance(right, Const):
        return reuse(left, lambda v: ir.both(compare("<=", v, right), compare(">=", v, right)))
    return apply("<=", apply("abs", apply("-", left, right)), Const(NOISE))


def floor(value: Node, bias: float = 0) -> Node:
    return apply("//", apply("+", value, Const(bias + NOISE)), Const(1.0))


def nearest(value: Node) -> Node:
    return floor(value, 0.5)


def ceiling(value: Node) -> Node:
    return negative(floor(negative(value)))


def negative(value: Node) -> Node:
    return apply("-", Const(0.0), value)


def in_steps(rounding: Callable[[Node], Node], value: Node, step: Node) -> Node:
    return reuse(step, lambda size: apply("*", rounding(apply("/", value, size)), size))


def lesser(left: Node, right: Node) -> Node:
    return reuse(left, lambda a: reuse(right, lambda b: ir.branch(apply("<", b, a), b, a)))


def greater(left: Node, right: Node) -> Node:
    return reuse(left, lambda a: reuse(right, lambda b: ir.branch(apply("<", a, b), b, a)))


def unless_none(value: Node, operation: Callable[[Node], Node]) -> Node:
    """Work on a value, but leave `none` as it is."""
    if isinstance(value, ir.Apply) and value.primitive in INFIX:
        return operation(value)
    return reuse(value, lambda v: ir.branch(ir.is_none(v), ir.NONE, operation(v)))


def either(first: Node, second: Node) -> Node:
    return reuse(first, lambda value: ir.branch(ir.is_none(value), second, value))
