"""Lark trees to expressions, with shorthand spelled out and operators in one spelling."""

from __future__ import annotations

import re
from typing import Any

from attrs import evolve
from lark import Token, Tree, UnexpectedInput
from lark.utils import TextSlice

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, error_at
from vdesign.base.source import Source, Span
from vdesign.syntax import expressions as x
from vdesign.syntax.designs import span_of
from vdesign.syntax.files import full_parser, phrase_span, spoken
from vdesign.syntax.parsers import unescape, unquote
from vdesign.syntax.recovery import unexpected

# Lark's children are tokens, trees or None, as the grammar's rule says.
Branch = Any

_OPERATORS = {"x": "*", "×": "*", "÷": "/", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "==": "="}
_CONSTANTS = {"NONE": None, "YES": True, "NO": False}
_PIECES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[^{}]+|.")
_LINE_BREAK = re.compile(r"(?<![^\S\n])[^\S\n]*+\n\s*")


def operator(token: str) -> str:
    spelling = " ".join(token.lower().split())
    return _OPERATORS.get(spelling, spelling)


class ExpressionReader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._depth = 0

    def name(self, tree: Tree[Token] | Token) -> x.Name:
        """A phrase, or a name in quotes."""
        span = phrase_span(self.source, tree)
        quoted = isinstance(tree, Tree) and tree.data == "text"
        return x.Name(span, unquote(span.text) if quoted else spoken(span))

    def optional(self, tree: Tree[Token] | None) -> x.Expression | None:
        return None if tree is None else self.expression(tree)

    def expression(self, tree: Tree[Token]) -> x.Expression:
        span = phrase_span(self.source, tree)
        if self._depth > limits.NESTING:
            message = f"this formula is nested more than {limits.NESTING} levels deep"
            raise error_at("limit", message, span, "split it into rules with names")
        self._depth += 1
        try:
            return self._read(tree.data, tree.children, span)
        finally:
            self._depth -= 1

    def _read(self, form: str, children: list[Branch], span: Span) -> x.Expression:
        read = self.expression
        match form, children:
            case "name", [_]:
                return x.Name(span, spoken(span))
            case "quantity", [number, unit]:
                return x.Numeral(span, _number(number, span), str(unit or ""))
            case "money", [_, number, per]:
                return x.Numeral(span, _number(number, span), f"${per or ''}")
            case "constant", [word]:
                return x.Constant(span, _CONSTANTS[word.type])
            case "text", [string]:
                return self._text(span_of(self.source, string))
            case "given", [_, name]:
                return x.IsGiven(span, self.name(name))
            case "lookup", [owner, name]:
                return x.Lookup(span, read(owner), self.name(name))
            case "call", [name, *arguments, _]:
                return x.CallExpr(span, self.name(name), tuple(map(read, arguments)))
            case "group", [_, inner, _]:
                return x.Group(span, read(inner))
            case "measured", [figure, unit]:
                one = x.InUnit(span_of(self.source, unit), 1.0, unit.split()[-1])
                return x.Binary(span, read(figure), "/", one)
            case "unary", [sign, operand] if sign == "+":
                return evolve(read(operand), span=span)
            case "unary", [sign, operand]:
                return x.Unary(span, operator(sign), read(operand))
            case "binary", [left, sign, right]:
                return x.Binary(span, read(left), operator(sign), read(right))
            case ("identity", [subject, negated, *candidates]) | (
                "membership",
                [subject, negated, *candidates, _],
            ):
                return x.Membership(
                    span, read(subject), bool(negated), tuple(map(read, candidates))
                )
            case "quantifier", [reducer, over, body]:
                return x.Quantifier(span, self.name(over), read(body), reducer.split()[0].lower())
            case "conditional", [_, condition, then, otherwise]:
                return x.CasesExpr(span, ((read(condition), read(then)),), read(otherwise))
            case "cases", [keyword, subject, block]:
                # Each case repeats the subject, so nesting here would grow exponentially.
                if subject and any(subject.find_data("cases")):
                    raise error_at("syntax", "give this subject a rule of its own", span)
                return self._cases(span_of(self.source, keyword), self.optional(subject), block)
        raise AssertionError(f"the grammar has no expression {form}")

    def _cases(self, span: Span, subject: x.Expression | None, block: Branch) -> x.CasesExpr:
        arms = [arm.children for arm in block.children]
        if not arms or arms[-1][0].data != "otherwise":
            raise error_at("missing-else", "`cases` must end with an `else:` line", span)
        tests = tuple(
            (self._test(subject, test), self.expression(value)) for test, value in arms[:-1]
        )
        return x.CasesExpr(span, tests, self.expression(arms[-1][1]))

    def _test(self, subject: x.Expression | None, test: Branch) -> x.Expression:
        span = phrase_span(self.source, test)
        match test.data, test.children:
            case "otherwise", _:
                raise error_at("syntax", "`else:` must be the last of the cases", span)
            case "band", [keyword, bound] if subject:
                comparison = "<=" if keyword.type == "UP" else "<"
                return x.Binary(span, subject, comparison, self.expression(bound))
            case "values", values if subject:
                return x.Membership(span, subject, False, tuple(map(self.expression, values)))
            case "values", [condition]:
                return self.expression(condition)
        raise error_at("syntax", "this case needs a subject, as in `cases tl {`", span)

    def _text(self, string: Span) -> x.Text:
        parts: list[str | x.Expression] = []
        for piece in _PIECES.finditer(self.source.text, string.start + 1, string.end - 1):
            if piece[1] is not None:
                parts.append(self._interpolated(Span(self.source, *piece.span(1))))
            elif piece[0] in ("{", "}"):
                hint = "write `{{` or `}}` for the brace itself"
                span = Span(self.source, *piece.span())
                raise error_at("syntax", "this brace has no partner", span, hint)
            elif piece[0] in ("{{", "}}"):
                parts.append(piece[0][0])
            else:
                parts.append(_LINE_BREAK.sub(" ", unescape(piece[0])))
        return x.Text(string, tuple(parts))

    def _interpolated(self, span: Span) -> x.Expression:
        text = TextSlice(self.source.text, span.start, span.end)
        try:
            return self.expression(full_parser().parse(text, "expression"))
        except UnexpectedInput as error:
            raise DiagnosticError(
                unexpected(self.source, self.source.text[: span.end + 1], error)
            ) from None


def _number(numeral: str, span: Span) -> float:
    number = float(numeral.replace(",", ""))
    if number > limits.MAGNITUDE:
        raise error_at("limit", "this number is too large", span, "the limit is a trillion")
    return number
