"""Put a formula into words for one design: the case that applies, and why it does.

This follows the formula as it is written, and asks the compiled program for the value of each
piece, so the working cannot disagree with the sheet. It knows no kind and no rule.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

from attrs import evolve, frozen

from vdesign.base.names import key, listing
from vdesign.compiler import types, units
from vdesign.compiler.lowering import Lowering
from vdesign.compiler.types import Type, Typed
from vdesign.explain.phrases import (
    Phrase,
    Rank,
    Reason,
    because,
    chain,
    made_of,
    operand,
    then,
)
from vdesign.runtime import ir
from vdesign.syntax import expressions as x

SIGNS = {"*": "×", "/": "÷", "+": "+", "-": "−"}
_INVERSES = {"×": "÷", "÷": "×", "+": "−", "−": "+"}
_POWERS = {2: "squared", 3: "cubed"}
_PREFIXES = {"sqrt": "√", "cbrt": "the cube root of ", "log10": "the logarithm of "}
_ROUNDINGS = {"round": "rounded", "floor": "rounded down", "ceiling": "rounded up"}
_EXTREMES = {"min": ("at most", "lesser"), "max": ("at least", "greater")}
_WRITERS = ("figure", "digits", "signed", "fixed", "bare")
# What each further argument of a function adds to its first.
_PARTS = {
    "attack": ("armor divisor", "a follow-up of", "fragments of", "type"),
    "burst": ("projectiles:", "full automatic only:"),
}
_RELATIONS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least"}
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_LACKS_CENTS = re.compile(r"\.\d(?!\d)")


class Figures(Protocol):
    """The named figures of one line of a design."""

    def value(self, node: ir.Node) -> Any: ...

    def term(self, formula: Formulas, name: x.Expression) -> Phrase | None:
        """An input, a rule, a cell or another design's stat. None for anything else."""

    def grounds(self, formula: Formulas, flag: x.Name | x.Lookup | x.CallExpr) -> list[Reason]:
        """Why a flag is as it is."""

    def total(self, formula: Formulas, total: x.Quantifier) -> Phrase: ...


@frozen
class Formulas:
    figures: Figures
    lowering: Lowering
    arguments: Mapping[str, Phrase]  # by the key of each parameter

    def result(self, expression: x.Expression, hint: Type | None = None) -> Phrase:
        """An expression's value alone, in the unit that is wanted of it."""
        value = node, type_ = self.lowering.lower(expression, hint)
        is_lent = isinstance(hint, types.Number) and node == ir.ZERO
        if hint and (is_lent or (hint, type_) == (types.DIVISOR, types.PLAIN)):
            node, type_ = self.lowering.convert(value, hint, expression), hint
        elif wanted := next((t for t in (hint, types.PLAIN) if _converts(type_, t)), None):
            node, type_ = self.lowering.convert(value, wanted, expression), wanted
        return self.printed(self.figures.value(node), type_)

    def printed(self, value: Any, type_: Type) -> Phrase:
        if value is None:
            return Phrase("none", None, "none")
        if isinstance(type_, types.Row):
            name = self.lowering.signatures.row_names(type_.choice)[value]
            return Phrase(name, value, name)
        shown = str(
            self.figures.value(self.lowering.spell(Typed(ir.Const(value), type_))) or "none"
        )
        if isinstance(type_, types.Number) and units.symbol(type_.unit)[:1] == "$":
            shown = _LACKS_CENTS.sub(r"\g<0>0", shown)
        elif isinstance(type_, types.Number):
            shown = shown.replace("^2", "²").replace("^3", "³")
        return Phrase(shown, value, shown)

    def holds(self, test: x.Expression | None) -> bool:
        return bool(self.figures.value(self.lowering.test(test)))

    def phrase(self, expression: x.Expression, hint: Type | None = None) -> Phrase:
        match expression:
            case x.Group(_, inner):
                return self.phrase(inner, hint)
            case x.CasesExpr():
                return self._case(expression, hint)
        result = self.result(expression, hint)
        if isinstance(expression, x.Name) and key(expression.text) in self.arguments:
            return self.arguments[key(expression.text)]
        if _is_constant(expression) or (
            isinstance(expression, x.Name) and self._is_row(expression, hint)
        ):
            return result
        if term := self.figures.term(self, expression):
            return _in_unit(term, result)
        if isinstance(result.value, bool):
            return because(result, self.reasons(expression))
        match expression:
            case x.Binary(_, left, "^", right):
                return self._power(result, left, right)
            case x.Binary(operator="*" | "/"):
                return chain(result, Rank.PRODUCT, self._factors(expression))
            case x.Binary(operator="+" | "-"):
                return chain(result, Rank.SUM, list(self._terms(expression, "+", hint)))
            case x.Unary(_, _, inner):
                return then(self.phrase(inner), result, f"as a penalty: {result.shown}")
            case x.Text(_, parts):
                return self._written(result, [p for p in parts if not isinstance(p, str)])
            case x.CallExpr(_, function, arguments):
                return self._builtin(result, key(function.text), arguments, hint)
            case x.Lookup(_, owner, name):
                part = name.text.replace("_", " ")
                return then(self.phrase(owner), result, f"whose {part} is {result.shown}")
            case x.Quantifier():
                return self.figures.total(self, expression)
        return result

    def case(self, cases: x.CasesExpr) -> tuple[x.Expression, list[Reason]]:
        """The arm that applies, and why. Of the bands that it passes, only the last matters."""
        passed: list[Reason] = []
        for test, value in cases.arms:
            reasons = self.reasons(test)
            subjects = {each.subject for each in reasons if each.measure}
            if self.holds(test):
                return value, [*(each for each in passed if each.subject in subjects), *reasons]
            passed = [*(each for each in passed if each.subject not in subjects), *reasons]
        return cases.otherwise, passed

    def _case(self, cases: x.CasesExpr, hint: Type | None) -> Phrase:
        """What a design is not, or lacks, is told only where nothing else would be."""
        value, reasons = self.case(cases)
        phrase, present = self.phrase(value, hint), [each for each in reasons if not each.absence]
        if phrase.is_literal:
            return because(phrase, present or reasons * (not phrase.reasons))
        if value is cases.otherwise:
            is_band = len({each.subject for each in reasons}) == 1 and reasons[0].measure
            return because(phrase, reasons) if is_band else phrase
        return because(phrase, present)

    def reasons(self, test: x.Expression) -> list[Reason]:
        """What makes a test hold, or what makes it fail."""
        holds = self.holds(test)
        match test:
            case x.Group(_, inner) | x.Unary(_, "not", inner):
                return self.reasons(inner)
            case x.Binary(_, left, "and" | "or" as operator, right):
                if holds == (operator == "and"):
                    return [*self.reasons(left), *self.reasons(right)]
                return self.reasons(left if self.holds(left) == holds else right)
            case x.Binary(_, left, operator, right) if operator in _RELATIONS:
                return self._comparison(left, operator if holds else _OPPOSITES[operator], right)
            case x.Binary(_, subject, _, other):
                return self._identity(subject, [other])
            case x.Membership(_, subject, _, candidates):
                return self._identity(subject, candidates)
            case x.IsGiven(_, name):
                given = "gives" if holds else "does not give"
                return [Reason("the design", f"{given} {_words(name)}", absence=not holds)]
            case x.Quantifier(_, over) if not isinstance(self.lowering.test(test), ir.AnyLine):
                return [Reason(f"{'some' if holds else 'no'} {_words(over)}", "calls for it")]
            case x.Quantifier(_, _, body, "any") if self.holds(body) == holds:
                return self.reasons(body)
            case x.Quantifier():
                return [Reason("another line", "calls for it")]
            case x.CasesExpr():
                value, reasons = self.case(test)
                return [*reasons, *self.reasons(value)]
            case x.Name(_, name) if key(name) in self.arguments:
                return list(self.arguments[key(name)].reasons)
            case x.Name() | x.Lookup() | x.CallExpr():
                return self.figures.grounds(self, test)
        return []

    def _identity(self, subject: x.Expression, others: Sequence[x.Expression]) -> list[Reason]:
        if self.lowering.lower(subject).type == types.FLAG:
            return self.reasons(subject)
        if isinstance(subject, x.Name) and key(subject.text) == "kind":
            return [Reason("it", f"is a {self.result(subject).shown}")]
        term = operand(self.phrase(subject))
        if term.implied and isinstance(subject, x.Lookup):
            return list(term.implied)
        if term.value is None:
            return [Reason("it", f"has no {term.name or _words(subject)}", absence=True)]
        if all(isinstance(each, x.Constant) for each in others):
            return list(term.implied) or [Reason("it", f"has {term.text}", absence=True)]
        return [state(term)]

    def _comparison(self, left: x.Expression, relation: str, right: x.Expression) -> list[Reason]:
        type_ = self.lowering.lower(left).type
        subject, limit = operand(self.phrase(left)), operand(self.phrase(right, type_))
        if isinstance(type_, types.Row) or (
            subject.implied and limit.is_literal and not subject.row
        ):
            return list(subject.implied) or [state(subject)]
        predicate = f"is {_RELATIONS[relation]} {limit.shown if limit.row else limit.text}"
        steps, before = subject.steps + limit.steps, subject.before + limit.before
        return [Reason(subject.name, predicate, subject.shown, False, steps, before)]

    def _is_row(self, name: x.Name, hint: Type | None) -> bool:
        return isinstance(self.lowering.lower(name, hint).node, ir.Const)

    def _terms(
        self, expression: x.Expression, sign: str, hint: Type | None
    ) -> Iterator[tuple[str, Phrase]]:
        if isinstance(expression, x.Binary) and expression.operator in ("+", "-"):
            yield from self._terms(expression.left, sign, hint)
            inverse = _INVERSES[sign] if expression.operator == "-" else sign
            yield inverse, self.phrase(expression.right, hint)
        else:
            yield sign, self.phrase(expression, hint)

    def _factors(self, product: x.Expression) -> list[tuple[str, Phrase]]:
        """Less those such as `/ 1 mm`, which only say in what unit the book reads a figure."""
        factors: list[tuple[str, x.Expression]] = []
        while isinstance(product, x.Binary) and product.operator in ("*", "/"):
            factors.insert(0, (SIGNS[product.operator], product.right))
            product = product.left
        factors.insert(0, ("×", product))
        kinds = [self.lowering.lower(factor).type for _, factor in factors]
        phrases = []
        for (sign, factor), type_ in zip(factors, kinds, strict=True):
            phrase = self.phrase(factor)
            is_alone = sign == "÷" and type_ != types.PLAIN and kinds.count(type_) == 1
            if is_alone and phrase.is_literal and phrase.value == 1:
                phrase = evolve(phrase, value=None)  # It converts, so it must show.
            phrases.append((sign, phrase))
        return phrases

    def _power(self, result: Phrase, base: x.Expression, exponent: x.Expression) -> Phrase:
        number, times = operand(self.phrase(base)), operand(self.phrase(exponent))
        words = _POWERS.get(times.value) if times.is_literal else None
        text = f"{number.text} {words or f'to the power of {times.text}'}"
        return made_of(result, text, Rank.POWER, (number, times))

    def _written(self, result: Phrase, expressions: Sequence[x.Expression]) -> Phrase:
        phrases = (self.phrase(each) for each in expressions)
        parts = [each for each in phrases if each.value is not None and each.value != ""]
        if len(parts) == 1 and parts[0].shown == result.shown:
            return parts[0]
        terms = [operand(each) for each in parts if each.reasons or not each.is_literal]
        if not terms or result.value is None:
            return result
        text = f"{listing(each.text for each in terms)}, written {result.shown}"
        return made_of(result, text, Rank.SENTENCE, terms)

    def _builtin(
        self, result: Phrase, name: str, arguments: Sequence[x.Expression], hint: Type | None
    ) -> Phrase:
        first, *others = arguments
        if name == "either":
            present = (each for each in arguments if self.result(each, hint).value is not None)
            return self.phrase(next(present, arguments[-1]), hint)
        if name == "join":
            return self._written(result, others)
        if name == "explained":
            return self._explained(self.phrase(first, hint), others[0])
        if name in _EXTREMES:
            return _extreme(result, name, [self.phrase(each, hint) for each in arguments])
        inner = self.phrase(first, hint if name in (*_ROUNDINGS, "step", "abs") else None)
        if name in _PREFIXES:
            inner = operand(inner)
            return made_of(result, _PREFIXES[name] + inner.text, Rank.POWER, [inner])
        if name in _PARTS:
            return self._with_parts(result, name, inner, others)
        if name == "volley":
            return self._volley(result, operand(inner), operand(self.phrase(others[0])))
        if name == "roll":
            return then(inner, result, f"as dice: {result.shown}")
        if inner.shown == result.shown or name in _WRITERS:
            return inner
        if name in _ROUNDINGS:
            size = self.result(others[0]) if others else None
            multiple = "the nearest" if name == "round" else "a multiple of"
            multiple = f" to {multiple} {size.shown}:" if size and size.value != 1 else " to"
            return then(inner, result, f"{_ROUNDINGS[name]}{multiple} {result.shown}")
        if name == "step":
            steps = operand(self.phrase(others[0]))
            return then(inner, result, f"moved {steps.text} along its table: {result.shown}", steps)
        manner = "as single shots:" if name == "singly" and inner.value > 1 else "written"
        return then(inner, result, f"{manner} {result.shown}")

    def _with_parts(
        self, result: Phrase, name: str, inner: Phrase, others: Sequence[x.Expression]
    ) -> Phrase:
        phrases = zip(_PARTS[name], map(self.phrase, others), strict=False)
        parts = [
            (words, operand(each)) for words, each in phrases if each.value not in (None, 0, 1)
        ]
        if inner.shown == result.shown or result.value is None:
            return inner
        words = [f"{how} {_as_part(each, how)}" for how, each in parts]
        manner = f"with {listing(words)}:" if parts else "written"
        return then(operand(inner), result, f"{manner} {result.shown}", *(p for _, p in parts))

    def _volley(self, result: Phrase, barrels: Phrase, time: Phrase) -> Phrase:
        loading = "never reloaded" if time.value is None else f"each loaded in {time.text}"
        text = f"{barrels.text} to fire, {loading}: {result.shown}"
        return made_of(result, text, Rank.SENTENCE, (barrels, time))

    def _explained(self, inner: Phrase, words: x.Expression) -> Phrase:
        """A rule's own words for a value stand in for its arithmetic, unless a patch is in it."""
        if not isinstance(words, x.Text) or any(
            line.origin and line.origin.patch for line in inner.before
        ):
            return inner
        parts = [
            each if isinstance(each, str) else operand(self.phrase(each)) for each in words.parts
        ]
        gloss = "".join(each if isinstance(each, str) else each.text for each in parts)
        gloss = "; ".join(filter(None, (gloss, inner.gloss)))
        terms = (each for each in parts if isinstance(each, Phrase))
        return evolve(made_of(inner, f"{gloss}: {inner.shown}", Rank.SENTENCE, terms), gloss=gloss)


def state(term: Phrase) -> Reason:
    """`barrel is long`."""
    if isinstance(term.value, bool):
        return Reason(
            "", f"{term.name} {'applies' if term.value else 'does not apply'}", steps=term.steps
        )
    return Reason(term.name or "it", f"is {term.shown}", steps=term.steps, before=term.before)


def _as_part(term: Phrase, introduction: str) -> str:
    if term.row:
        return f"{term.shown} for {term.row}"
    return term.shown if term.name and term.name in introduction else term.text


def _words(expression: x.Expression) -> str:
    return expression.span.text.replace("_", " ").replace(".", " ")


def _converts(found: Type, wanted: Type | None) -> bool:
    if not (isinstance(found, types.Number) and isinstance(wanted, types.Number)):
        return False
    return units.factor(found.unit, wanted.unit) is not None


def _is_constant(expression: x.Expression) -> bool:
    match expression:
        case x.Unary(_, _, inner) | x.Group(_, inner):
            return _is_constant(inner)
        case x.Binary(_, left, _, right):
            return _is_constant(left) and _is_constant(right)
        case x.Text(_, parts):
            return all(isinstance(part, str) for part in parts)
    return isinstance(expression, x.Numeral | x.Constant)


def _in_unit(term: Phrase, result: Phrase) -> Phrase:
    return term if term.shown == result.shown else evolve(term, value=result.value)


def _extreme(result: Phrase, name: str, phrases: list[Phrase]) -> Phrase:
    """A limit shows only where it bites."""
    limit, comparative = _EXTREMES[name]
    figures = [each for each in phrases if not each.is_literal]
    winners = [each for each in figures if each.shown == result.shown]
    if len(figures) == 1 and not winners:
        bound = operand(next((each for each in phrases if each.shown == result.shown), result))
        return then(figures[0], result, f"but {limit} {bound.text}", bound)
    if len(figures) == 1:
        return figures[0]
    terms = [operand(each) for each in phrases]
    text = f"the {comparative} of {listing(each.text for each in terms)}: {result.shown}"
    return made_of(result, text, Rank.SENTENCE, terms)
