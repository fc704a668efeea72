"""The expressions of the rule language, as written."""

from __future__ import annotations

from attrs import frozen

from vdesign.base.source import Span


@frozen
class Expression:
    span: Span


@frozen
class Quantity(Expression):
    number: float
    unit: str


@frozen
class Unit(Quantity):
    """The `in mm` of `bore in mm`, which means `bore / 1 mm`."""


@frozen
class Constant(Expression):
    """`none`, `yes` or `no`."""

    value: bool | None


@frozen
class Text(Expression):
    parts: tuple[str | Expression, ...]


@frozen
class Name(Expression):
    text: str


@frozen
class Given(Expression):
    name: Name


@frozen
class Lookup(Expression):
    """`barrel.range`, `missile.wps` or `input.rof`."""

    owner: Expression
    name: Name


@frozen
class Call(Expression):
    function: Name
    arguments: tuple[Expression, ...]


@frozen
class Group(Expression):
    inner: Expression


@frozen
class Unary(Expression):
    operator: str
    operand: Expression


@frozen
class Binary(Expression):
    left: Expression
    operator: str
    right: Expression


@frozen
class Membership(Expression):
    """`x is a`, `x in (a, b)` and their negations."""

    subject: Expression
    negated: bool
    candidates: tuple[Expression, ...]


@frozen
class Quantifier(Expression):
    """`any ammo: CONDITION`, or `sum over weapon: FORMULA` and the like."""

    over: Name
    body: Expression
    reducer: str = "any"


@frozen
class Cases(Expression):
    """First match wins. `if`, and bands over a subject, are shorthand for this."""

    arms: tuple[tuple[Expression, Expression], ...]
    otherwise: Expression
