"""Expressions back to one line of text, in the notation of the book."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from vdesign.syntax import expressions as x
from vdesign.syntax.files import spoken

# Given a piece of an expression: text to print for it, another piece to print instead, or None.
Rewrite = Callable[[x.Expression], x.Expression | str | None]

_SYMBOLS = {"*": "×", "/": "÷", "<=": "≤", ">=": "≥", "!=": "≠"}


def symbol(operator: str) -> str:
    return _SYMBOLS.get(operator, operator)


def unparse(expression: x.Expression, rewrite: Rewrite = lambda _: None, alone: bool = True) -> str:
    """An expression that is not `alone` gets any brackets that it needs after rewriting."""
    is_replaced = False
    while not isinstance(instead := rewrite(expression), str):
        if instead is None and isinstance(expression, x.Group):
            instead = expression.inner
        if instead is None:
            compound = isinstance(expression, x.Binary | x.Membership | x.Quantifier)
            loose = isinstance(expression, x.CasesExpr) or (compound and is_replaced)
            text = _plain(expression, rewrite)
            return f"({text})" if loose and not alone else text
        expression, is_replaced = instead, True
    return instead


def _plain(expression: x.Expression, rewrite: Rewrite) -> str:
    whole, part = partial(unparse, rewrite=rewrite), partial(unparse, rewrite=rewrite, alone=False)
    match expression:
        case x.Text(_, parts):
            pieces = (each if isinstance(each, str) else f"{{{whole(each)}}}" for each in parts)
            return f'"{"".join(pieces)}"'
        case x.CallExpr(_, function, arguments):
            return f"{function.text}({', '.join(map(whole, arguments))})"
        case x.Unary(_, operator, operand):
            return f"{operator}{' ' * (operator == 'not')}{part(operand)}"
        case x.Binary(_, left, _, x.InUnit(unit=unit)):
            return f"{part(left)} in {unit}"
        case x.Binary(_, left, operator, right):
            return f"{part(left)} {symbol(operator)} {part(right)}"
        case x.Membership(_, subject, negated, candidates):
            return f"{part(subject)} is {'not ' * negated}{' or '.join(map(part, candidates))}"
        case x.Quantifier(_, over, body, reducer):
            return f"{reducer}{' over' * (reducer != 'any')} {over.text}: {part(body)}"
        case x.CasesExpr(_, arms, otherwise):
            cases = (f"{part(value)} if {part(test)}, else " for test, value in arms)
            return "".join(cases) + part(otherwise)
        case x.IsGiven(_, name):
            return f"{name.text} is given"
    return spoken(expression.span)
