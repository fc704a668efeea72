"""The syntax tree of the rule language's expressions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import dataclass_transform

from vdesign.base.source import Span


@dataclass_transform(frozen_default=True, eq_default=False)
class SyntaxNode:
    """Each subclass is a frozen record that is equal only to itself.

    It has no slots, which would make the cached rules much slower to load.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)


class Expression(SyntaxNode):
    span: Span


class NumberExpr(Expression):
    number: float
    unit: str


class InUnit(NumberExpr):
    """The `in mm` of `bore in mm`, which means `bore / 1 mm`."""


class Constant(Expression):
    value: bool | None  # `yes`, `no` or `none`


class Text(Expression):
    parts: tuple[str | Expression, ...]


class Name(Expression):
    text: str


class IsGiven(Expression):
    name: Name


class Lookup(Expression):
    """`barrel.range`, `missile.wps` or `input.rof`."""

    owner: Expression
    name: Name


class CallExpr(Expression):
    function: Name
    arguments: tuple[Expression, ...]


class Group(Expression):
    inner: Expression


class Unary(Expression):
    operator: str
    operand: Expression


class Binary(Expression):
    left: Expression
    operator: str
    right: Expression


class Membership(Expression):
    """`x is a`, `x in (a, b)` and their negations."""

    subject: Expression
    negated: bool
    candidates: tuple[Expression, ...]


class Quantifier(Expression):
    """`any ammo: CONDITION`, or `sum over weapon: FORMULA` and the like."""

    over: Name
    body: Expression
    reducer: str


class CasesExpr(Expression):
    """The first arm whose test holds wins. `if`, and bands over a subject, are read as this."""

    arms: tuple[tuple[Expression, Expression], ...]
    otherwise: Expression
