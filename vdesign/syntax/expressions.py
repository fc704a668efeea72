"""The expressions of the rule language, as written."""

from __future__ import annotations

from attrs import frozen

from vdesign.base.source import Span


@frozen(slots=False)
class Expression:
    span: Span


@frozen(slots=False)
class Numeral(Expression):
    number: float
    unit: str


@frozen(slots=False)
class InUnit(Numeral):
    """The `in mm` of `bore in mm`, which means `bore / 1 mm`."""


@frozen(slots=False)
class Constant(Expression):
    """`none`, `yes` or `no`."""

    value: bool | None


@frozen(slots=False)
class Text(Expression):
    parts: tuple[str | Expression, ...]


@frozen(slots=False)
class Name(Expression):
    text: str


@frozen(slots=False)
class IsGiven(Expression):
    name: Name


@frozen(slots=False)
class Lookup(Expression):
    """`barrel.range`, `missile.wps` or `input.rof`."""

    owner: Expression
    name: Name


@frozen(slots=False)
class CallExpr(Expression):
    function: Name
    arguments: tuple[Expression, ...]


@frozen(slots=False)
class Group(Expression):
    inner: Expression


@frozen(slots=False)
class Unary(Expression):
    operator: str
    operand: Expression


@frozen(slots=False)
class Binary(Expression):
    left: Expression
    operator: str
    right: Expression


@frozen(slots=False)
class Membership(Expression):
    """`x is a`, `x in (a, b)` and their negations."""

    subject: Expression
    negated: bool
    candidates: tuple[Expression, ...]


@frozen(slots=False)
class Quantifier(Expression):
    """`any ammo: CONDITION`, or `sum over weapon: FORMULA` and the like."""

    over: Name
    body: Expression
    reducer: str = "any"


@frozen(slots=False)
class CasesExpr(Expression):
    """First match wins. `if`, and bands over a subject, are shorthand for this."""

    arms: tuple[tuple[Expression, Expression], ...]
    otherwise: Expression
