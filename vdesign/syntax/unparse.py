"""Expressions back to one line of text, in the notation of the book."""

from __future__ import annotations

from collections.abc import Callable

from vdesign.syntax import expressions as x
from vdesign.syntax.files import spoken

# Given a piece of an expression: text to print for it, another piece to print instead, or None.
Rewrite = Callable[[x.Expression], x.Expression | str | None]

_SYMBOLS = {"*": "×", "/": "÷", "<=": "≤", ">=": "≥", "!=": "≠"}


def symbol(operator: str) -> str:
    return _SYMBOLS.get(operator, operator)


def unparse(expression: x.Expression, rewrite: Rewrite = lambda _: None) -> str:
    return _Unparser(rewrite).text(expression, alone=True)


class _Unparser:
    def __init__(self, rewrite: Rewrite) -> None:
        self._rewrite = rewrite

    def text(self, expression: x.Expression, alone: bool = False) -> str:
        """Unless it stands alone, a piece gets the brackets that its rewriting calls for."""
        bare = True
        while not isinstance(instead := self._rewrite(expression), str):
            if instead is None and isinstance(expression, x.Group):
                instead = expression.inner
            if instead is None:
                text = self._plain(expression)
                compound = isinstance(expression, x.Binary | x.Membership | x.Quantifier)
                loose = isinstance(expression, x.CasesExpr) or (compound and not bare)
                return f"({text})" if loose and not alone else text
            expression, bare = instead, False
        return instead

    def _plain(self, expression: x.Expression) -> str:
        def listed(items: tuple[x.Expression, ...]) -> str:
            return ", ".join(self.text(item, alone=True) for item in items)

        match expression:
            case x.Text(_, parts):
                pieces = (p if isinstance(p, str) else f"{{{listed((p,))}}}" for p in parts)
                return f'"{"".join(pieces)}"'
            case x.CallExpr(_, function, arguments):
                return f"{function.text}({listed(arguments)})"
            case x.Unary(_, operator, operand):
                return f"{operator}{' ' * (operator == 'not')}{self.text(operand)}"
            case x.Binary(_, left, _, x.InUnit(unit=unit)):
                return f"{self.text(left)} in {unit}"
            case x.Binary(_, left, operator, right):
                return f"{self.text(left)} {symbol(operator)} {self.text(right)}"
            case x.Membership(_, subject, negated, candidates):
                options = " or ".join(map(self.text, candidates))
                return f"{self.text(subject)} is {'not ' * negated}{options}"
            case x.Quantifier(_, over, body, reducer):
                return f"{reducer}{' over' * (reducer != 'any')} {over.text}: {self.text(body)}"
            case x.CasesExpr(_, arms, otherwise):
                cases = (f"{self.text(value)} if {self.text(test)}, else " for test, value in arms)
                return "".join(cases) + self.text(otherwise)
            case x.IsGiven(_, name):
                return f"{name.text} is given"
        return spoken(expression.span)
