"""Put a formula into words for one design: the case that applies, and why it does.

This follows the formula as it is written, and takes the value of each piece from the same lowered
rules that make the sheet, so the two cannot disagree. It knows no kind and no rule.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import starmap
from typing import Any

from attrs import evolve, frozen

from vdesign.base.figures import precise, with_cents
from vdesign.base.names import key, listing
from vdesign.compiler import types, units
from vdesign.compiler.interpreter import Interpreter
from vdesign.compiler.lower_expressions import Arguments, Lowering
from vdesign.compiler.types import Type, Typed
from vdesign.explain import phrases as p
from vdesign.explain.phrases import Phrase, Rank, Reason, because, operand, then
from vdesign.runtime import ir
from vdesign.runtime.primitives import FAULTS
from vdesign.syntax import expressions as x

SIGNS = {"*": "×", "/": "÷", "+": "+", "-": "−"}
NONE = Phrase("none", None, "none")
_POWERS = {2: "squared", 3: "cubed"}
_PREFIXES = {"sqrt": "√", "cbrt": "the cube root of ", "log10": "the logarithm of "}
_ROUNDINGS = {"round": "rounded", "floor": "rounded down", "ceiling": "rounded up"}
_EXTREMES = {"min": ("at most", "lesser"), "max": ("at least", "greater")}
_WRITERS = ("figure", "digits", "signed", "fixed", "bare")
_REDUCERS = {"max": "the greatest of", "distinct": "the number of different ones among"}
# The words for each further argument of a function.
_PARTS = {
    "attack": ("armor divisor {}", "a follow-up of {}", "fragments of {}", "type {}"),
    "burst": ("{} projectiles", "full automatic fire only"),
}
_RELATIONS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least"}
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@frozen
class Formulas:
    """The formulas of one line of a design, with any parameters bound."""

    interpreter: Interpreter
    lowering: Lowering
    # The phrase for an input, a rule, a cell or another design's stat. None for anything else.
    term: Callable[[Formulas, x.Expression], Phrase | None]
    arguments: Mapping[str, Phrase] = {}  # by the key of each parameter

    def binding(self, bound: Mapping[str, Typed], arguments: Mapping[str, Phrase]) -> Formulas:
        lowering = self.lowering.binding(bound)
        return evolve(self, lowering=lowering, arguments={**self.arguments, **arguments})

    def value(self, node: ir.Node) -> Any:
        """None for a fault, which can only be in a branch that the design does not take."""
        try:
            return self.interpreter.value(node)
        except FAULTS:
            return None

    def holds(self, test: x.Expression | None) -> bool:
        return bool(self.value(self.lowering.test(test)))

    def result(self, expression: x.Expression, hint: Type | None = None) -> Phrase:
        """An expression's value alone, in the hint's type if it converts to that."""
        value = node, type_ = self.lowering.lower(expression, hint)
        wanted = next((each for each in (hint, types.PLAIN) if each and _fits(value, each)), type_)
        node = self.lowering.convert(value, wanted, expression)
        return self.printed(self.value(node), wanted)

    def printed(self, value: Any, type_: Type) -> Phrase:
        if value is None:
            return NONE
        if isinstance(type_, types.Number):
            unit = units.symbol(type_.unit).replace("^2", "²").replace("^3", "³")
            shown = with_cents(precise(value), unit[:1]) + unit[1:]  # `$` leads, as in $0.20/lb.
            return Phrase(shown, value, shown, unit)
        if isinstance(type_, types.Row):
            shown = self.lowering.symbols.choice(type_.choice).names[value]
        else:
            shown = str(self.value(self.lowering.spell(Typed(ir.Const(value), type_))) or "none")
        return Phrase(shown, value, shown)

    def phrase(self, expression: x.Expression, hint: Type | None = None) -> Phrase:
        match expression:
            case x.Group(_, inner):
                return self.phrase(inner, hint)
            case x.CasesExpr():
                return self._case(expression, hint)
            case x.Name(_, name) if key(name) in self.arguments:
                return self.arguments[key(name)]
        result = self.result(expression, hint)
        is_row = isinstance(expression, x.Name) and self._is_fixed(expression, hint)
        if is_row or _is_constant(expression):
            return result
        if term := self.term(self, expression):
            return term if term.shown == result.shown else term._replace(value=result.value)
        if isinstance(result.value, bool):
            return because(result, self.reasons(expression))
        match expression:
            case x.Binary(_, left, "^", right):
                base, times = operand(self.phrase(left)), operand(self.phrase(right))
                words = _POWERS.get(times.value) if times.is_literal else None
                text = f"{base.text} {words or f'to the power of {times.text}'}"
                return p.made_of(result, text, Rank.POWER, base, times)
            case x.Binary(operator="*" | "/"):
                return p.chain(result, Rank.PRODUCT, list(self._factors(expression)))
            case x.Binary():
                terms = [(sign, self.phrase(each, hint)) for sign, each in _flat(expression, "+-")]
                return p.chain(result, Rank.SUM, terms)
            case x.Unary(_, _, inner):
                return then(self.phrase(inner), result, f"as a penalty: {result.shown}")
            case x.Text(_, parts):
                return self._written(result, [each for each in parts if not isinstance(each, str)])
            case x.CallExpr(_, function, arguments):
                return self._builtin(result, key(function.text), arguments, hint)
            case x.Lookup(_, owner, part):
                whole = operand(self.phrase(owner))  # damage or a rate of fire
                term = p.named(result, f"{whole.name or whole.shown} {_words(part)}")
                source = f"{_words(part)} of {whole.text}"
                return term._replace(source=source, steps=whole.steps, before=whole.before)
            case x.Quantifier():
                return self._total(result, expression)
        return result

    def arm(self, cases: x.CasesExpr) -> tuple[x.Expression, list[Reason]]:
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
        """An absence, such as `it has no grip`, is a reason only where there is no other."""
        value, reasons = self.arm(cases)
        phrase, present = self.phrase(value, hint), [each for each in reasons if not each.absence]
        if phrase.is_literal:
            return because(phrase, present or reasons * (not phrase.reasons))
        if value is cases.otherwise:
            is_band = len({each.subject for each in reasons}) == 1 and reasons[0].measure
            return because(phrase, reasons) if is_band else phrase
        return because(phrase, present)

    def reasons(self, test: x.Expression) -> list[Reason]:
        """The facts that make a test hold, or that make it fail."""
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
                verb = "gives" if holds else "does not give"
                return [Reason("the design", verb, _words(name), absence=not holds)]
            case x.Quantifier(_, over, body):
                if not isinstance(self.lowering.test(test), ir.AnyLine):
                    return [Reason(f"{'some' if holds else 'no'} {_words(over)}", "calls for it")]
                is_own = self.holds(body) == holds
                return self.reasons(body) if is_own else [Reason("another line", "calls for it")]
            case x.CasesExpr():
                value, reasons = self.arm(test)
                return [*reasons, *self.reasons(value)]
            case x.Name(_, name) if key(name) in self.arguments:
                return list(self.arguments[key(name)].reasons)
            case _ if term := self.term(self, test):
                is_explained = term.reasons or term.implied or not term.name
                return [*term.implied, *term.reasons] if is_explained else [p.state(term)]
            case x.Name(_, name):
                verb = "has" if holds else "lacks"
                return [Reason("it", verb, f"the option {name}", absence=not holds)]
        return []

    def _identity(self, subject: x.Expression, others: Arguments) -> list[Reason]:
        if self.lowering.lower(subject).type == types.FLAG:
            return self.reasons(subject)
        if isinstance(subject, x.Name) and key(subject.text) == "kind":
            return [Reason("it", "is", f"a {self.result(subject).shown}")]
        term = operand(self.phrase(subject))
        if term.implied and isinstance(subject, x.Lookup):
            return list(term.implied)
        if term.value is None:
            return [Reason("it", "has", f"no {term.name or _words(subject)}", absence=True)]
        if all(isinstance(each, x.Constant) for each in others):
            return list(term.implied) or [Reason("it", "has", term.text, absence=True)]
        return [p.state(term)]

    def _comparison(self, left: x.Expression, relation: str, right: x.Expression) -> list[Reason]:
        type_ = self.lowering.lower(left).type
        subject, limit = operand(self.phrase(left)), operand(self.phrase(right, type_))
        is_counted = subject.implied and limit.is_literal and not subject.row
        if is_counted or isinstance(type_, types.Row):
            return list(subject.implied) or [p.state(subject)]
        bound = f"{_RELATIONS[relation]} {limit.shown if limit.row else limit.text}"
        steps, before = subject.steps + limit.steps, subject.before + limit.before
        return [Reason(subject.name, "is", bound, subject.shown, False, steps, before)]

    def _is_fixed(self, name: x.Name, hint: Type | None) -> bool:
        return isinstance(self.lowering.lower(name, hint).node, ir.Const)

    def _factors(self, product: x.Expression) -> Iterator[tuple[str, Phrase]]:
        factors = _flat(product, "*/")
        found = [self.lowering.lower(factor).type for _, factor in factors]
        for (sign, factor), type_ in zip(factors, found, strict=True):
            phrase = self.phrase(factor)
            # Dividing by one of a unit that no other factor has converts a figure, so it must show.
            # So does multiplying a figure that has a unit: `300 yd/s × 1 s`.
            changes_unit = sign == "÷" or (len(found) == 2 and types.PLAIN not in found)
            converts = changes_unit and type_ != types.PLAIN and found.count(type_) == 1
            yield sign, phrase._replace(value=None) if converts and phrase.is_literal else phrase

    def _total(self, result: Phrase, total: x.Quantifier) -> Phrase:
        """A sum, or the like, over the entries of a design."""
        (items, type_), name = self.lowering.items(total.over), key(total.over.text)
        scopes = (
            self.binding({name: Typed(ir.Const(item), type_)}, {name: self.printed(item, type_)})
            for item in self.value(items) or ()
        )
        terms = [term for each in scopes if (term := each.phrase(total.body)).value is not None]
        if not terms:
            return because(result, [Reason("it", "has", f"no {p.label(total.over.text)}")])
        if total.reducer == "sum" and isinstance(result.value, int | float):
            return p.chain(result, Rank.SUM, [("+", each) for each in terms])
        if total.reducer == "max" and len(terms) == 1 and terms[0].shown == result.shown:
            return terms[0]
        return _among(result, _REDUCERS.get(total.reducer, "from"), terms)

    def _written(self, result: Phrase, expressions: Arguments) -> Phrase:
        parts = [each for each in map(self.phrase, expressions) if each.value not in (None, "")]
        if len(parts) == 1 and parts[0].shown == result.shown:
            return parts[0]
        terms = [operand(each) for each in parts if each.reasons or not each.is_literal]
        if not terms or result.value is None:
            return result
        text = f"{listing(each.text for each in terms)}, written {result.shown}"
        return p.made_of(result, text, Rank.SENTENCE, *terms)

    def _builtin(self, result: Phrase, name: str, given: Arguments, hint: Type | None) -> Phrase:
        first, *others = given
        match name:
            case "either":
                present = (each for each in given if self.result(each, hint).value is not None)
                return self.phrase(next(present, given[-1]), hint)
            case "join":
                return self._written(result, others)
            case "explained":
                return self._explained(self.phrase(first, hint), others[0])
            case "min" | "max":
                return _extreme(result, name, [self.phrase(each, hint) for each in given])
            case "sqrt" | "cbrt" | "log10":
                inner = operand(self.phrase(first))
                return p.made_of(result, _PREFIXES[name] + inner.text, Rank.POWER, inner)
            case "roll":
                return then(self.phrase(first), result, f"as dice: {result.shown}")
            case "volley":
                count, time = (operand(self.phrase(each)) for each in given)
                loading = "never reloaded" if time.value is None else f"each loaded in {time.text}"
                return p.stated(result, f"{count.text} to fire, {loading}", count, time)
        inner = self.phrase(first, hint if name in (*_ROUNDINGS, "step", "abs") else None)
        if inner.shown == result.shown or result.value is None or name in _WRITERS:
            return inner
        if name in _ROUNDINGS:
            size = self.result(others[0]) if others else None
            multiple = "the nearest" if name == "round" else "a multiple of"
            multiple = f" to {multiple} {size.shown}:" if size and size.value != 1 else " to"
            return then(inner, result, f"{_ROUNDINGS[name]}{multiple} {result.shown}")
        if name == "step":
            steps = operand(self.phrase(others[0]))
            return then(inner, result, f"moved {steps.text} along its table: {result.shown}", steps)
        if name in _PARTS:
            phrases = zip(_PARTS[name], map(self.phrase, others), strict=False)
            parts = {how: operand(each) for how, each in phrases if _is_notable(each.value)}
            manner = f"with {listing(starmap(_as_part, parts.items()))}:" if parts else "written"
            return then(operand(inner), result, f"{manner} {result.shown}", *parts.values())
        manner = "as single shots:" if name == "singly" and inner.value > 1 else "written"
        return then(inner, result, f"{manner} {result.shown}")

    def _explained(self, inner: Phrase, words: x.Expression) -> Phrase:
        """A rule's own words for a value replace its arithmetic, unless a patch changes that."""
        is_patched = any(line.origin and line.origin.patch for line in inner.before)
        if is_patched or not isinstance(words, x.Text):
            return inner
        parts = [e if isinstance(e, str) else operand(self.phrase(e)) for e in words.parts]
        gloss = "".join(each if isinstance(each, str) else each.text for each in parts)
        gloss = "; ".join(filter(None, (gloss, inner.gloss)))
        terms = (each for each in parts if isinstance(each, Phrase))
        return p.stated(inner, gloss, *terms)._replace(gloss=gloss)


def _flat(chain: x.Expression, operators: str) -> list[tuple[str, x.Expression]]:
    """The operands of a sum or a product, each with its sign."""
    if isinstance(chain, x.Binary) and chain.operator in operators:
        return [*_flat(chain.left, operators), (SIGNS[chain.operator], chain.right)]
    return [(SIGNS[operators[0]], chain)]


def _is_notable(argument: object) -> bool:
    return argument is True or argument not in (None, 0, 1)


def _as_part(wording: str, term: Phrase) -> str:
    if term.row:
        return wording.format(f"{term.shown} for {term.row}")
    return wording.format(term.shown if term.name and term.name in wording else term.text)


def _words(expression: x.Expression) -> str:
    return expression.span.text.replace("_", " ").replace(".", " ")


def _fits(value: Typed, wanted: Type) -> bool:
    if isinstance(value.type, types.Number) and isinstance(wanted, types.Number):
        return value == (ir.ZERO, types.PLAIN) or bool(units.factor(value.type.unit, wanted.unit))
    return (value.type, wanted) == (types.PLAIN, types.DIVISOR)


def _is_constant(expression: x.Expression) -> bool:
    match expression:
        case x.Unary(_, _, inner) | x.Group(_, inner):
            return _is_constant(inner)
        case x.Binary(_, left, _, right):
            return _is_constant(left) and _is_constant(right)
        case x.Text(_, parts):
            return all(isinstance(part, str) for part in parts)
    return isinstance(expression, x.NumberExpr | x.Constant)


def _among(result: Phrase, words: str, phrases: Sequence[Phrase]) -> Phrase:
    terms = list(map(operand, phrases))
    return p.stated(result, f"{words} {listing(each.text for each in terms)}", *terms)


def _extreme(result: Phrase, name: str, phrases: list[Phrase]) -> Phrase:
    """A limit shows only where it changes the figure."""
    limit, comparative = _EXTREMES[name]
    figures = [each for each in phrases if not each.is_literal]
    figures = figures or [each for each in phrases if each.reasons]
    if len(figures) > 1:  # A table's cell is a limit too.
        figures = [each for each in figures if not (each.row and each.source)]
    if len(figures) != 1:
        return _among(result, f"the {comparative} of", phrases)
    if figures[0].shown == result.shown:
        return figures[0]
    bound = operand(next((each for each in phrases if each.shown == result.shown), result))
    return then(figures[0], result, f"but {limit} {bound.text}", bound)
