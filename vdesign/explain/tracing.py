"""Follow one line of a design from a figure down to its inputs.

A rule that only passes another's value on, or that holds only a number, gets no step of its own.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from attrs import evolve

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key, listing
from vdesign.base.source import Origin
from vdesign.compiler import types
from vdesign.compiler.types import Type, Typed
from vdesign.design.results import Counted, Design, Facts
from vdesign.design.settings import OVERRIDES, Setting
from vdesign.explain.formulas import SIGNS, Formulas, state
from vdesign.explain.phrases import (
    Phrase,
    Rank,
    Reason,
    because,
    chain,
    made_of,
    named,
    operand,
    settled,
    spoken,
    with_grounds,
)
from vdesign.explain.pieces import interpreters, lowering_for
from vdesign.explain.steps import Step, StepLine
from vdesign.runtime import ir
from vdesign.runtime.primitives import FAULTS, INFIX
from vdesign.syntax import declarations as d
from vdesign.syntax import expressions as x
from vdesign.syntax.unparse import unparse

_ABBREVIATIONS = ("TL", "HT", "DX", "DR", "ST", "SS", "Acc", "RoF", "Malf", "WPS", "VPS", "CPS")
_SPELLINGS = {word.lower(): word for word in _ABBREVIATIONS}
_REDUCERS = {"max": "the greatest of", "distinct": "the number of different ones among"}
_NEUTRAL = {"*": 1, "+": 0}
_LIMITS = {"at least": max, "at most": min}


def label(name: str) -> str:
    """A name of the rules as a player would write it."""
    return " ".join(_SPELLINGS.get(word, word) for word in name.replace("_", " ").split())


class Tracer:
    def __init__(self, weapon: Design, line: int) -> None:
        self._weapon, self._line = weapon, line
        self._overridden = {each.stat.name: each for each in weapon.overridden[line]}
        self._lowering = lowering_for(weapon.rules, weapon.program.path)
        self._members = self._lowering.signatures.members
        self._resolve = self._lowering.signatures.resolve
        self._interpreter = interpreters(weapon)[line]
        self._top = Formulas(self, self._lowering, {})
        self._terms: dict[str, Phrase] = {}  # of rules and inputs, by identity

    def step(self, member: d.RuleDecl | d.InputDecl) -> Step:
        """The step of a figure that is asked for, even if it has little to say."""
        term = self._rule(member) if isinstance(member, d.RuleDecl) else self._input(member)
        name, origin = (
            _title(member),
            member.formula.origin if isinstance(member, d.RuleDecl) else None,
        )
        if origin and not term.name:  # a flag, which only its reasons tell
            step = _step(name, term, origin)
        elif term.steps and not term.source:
            step = evolve(term.steps[0], name=name)
        else:
            step = Step(
                name, term.shown, origin, (StepLine(term.source, is_remark=True),), term.steps
            )
        return self._as_printed(step, member) if isinstance(member, d.RuleDecl) else step

    def value(self, node: ir.Node) -> Any:
        """None for a fault, which can only be in a branch that the design does not take."""
        try:
            return self._interpreter.value(node, {})
        except FAULTS:
            return None

    def term(self, formula: Formulas, name: x.Expression) -> Phrase | None:
        members = self._members
        match name:
            case x.Name(_, text) if rule := members.rules.get(key(text)):
                return self._rule(rule)
            case x.Name(_, text) | x.Lookup(_, x.Name(_, "input"), x.Name(_, text)):
                input_ = members.inputs.get(key(text))
                return self._input(input_) if input_ else None
            case x.CallExpr(_, function, arguments) if self._is_rule(name):
                return self._call(formula, members.rules[key(function.text)], arguments)
            case x.Lookup(_, owner, _):
                type_ = formula.lowering.lower(owner).type
                if isinstance(type_, types.Row):
                    return self._cell(formula, name, type_)
                if isinstance(type_, types.Reference):
                    return self._field(formula, name)
        return None

    def grounds(self, formula: Formulas, flag: x.Name | x.Lookup | x.CallExpr) -> list[Reason]:
        term, holds = self.term(formula, flag), formula.holds(flag)
        if term is None:
            words = "has" if holds else "lacks"
            option = Reason("it", f"{words} the option {flag.span.text}", absence=not holds)
            return [option] * isinstance(flag, x.Name)
        if term.reasons or term.implied or not term.name:
            return [*term.implied, *term.reasons]
        return [state(term)]

    def total(self, formula: Formulas, total: x.Quantifier) -> Phrase:
        """A sum, or the like, over the entries of a design."""
        result, (node, type_) = formula.result(total), formula.lowering.items(total.over)
        name, terms = key(total.over.text), []
        for item in self.value(node) or ():
            bound = {**formula.lowering.bound, name: Typed(ir.Const(item), type_)}
            arguments = {**formula.arguments, name: formula.printed(item, type_)}
            terms.append(
                Formulas(self, formula.lowering.binding(bound), arguments).phrase(total.body)
            )
        terms = [each for each in terms if each.value is not None]
        if not terms:
            return because(result, [Reason("it", f"has no {label(total.over.text)}")])
        if total.reducer == "sum" and isinstance(result.value, int | float):
            return chain(result, Rank.SUM, [("+", each) for each in terms])
        terms = list(map(operand, terms))
        how = _REDUCERS.get(total.reducer, "from")
        text = f"{how} {listing(each.text for each in terms)}: {result.shown}"
        return made_of(result, text, Rank.SENTENCE, terms)

    def _is_rule(self, call: x.CallExpr) -> bool:
        rule = self._members.rules.get(key(call.function.text))
        return bool(rule and rule.parameters)

    def _input(self, input_: d.InputDecl) -> Phrase:
        typed = self._lowering.signatures.value_of(input_)
        result, name = (
            self._top.printed(self.value(typed.node), typed.type),
            label(input_.name.text),
        )
        term = named(result.value, result.shown, name, source="as the design gives it")
        is_counted = input_.type.span.text == "whole" and input_.least and input_.most
        if is_counted or isinstance(typed.type, types.Row):  # Its value says more than a bound.
            term = evolve(term, implied=(state(term),))
        if not input_.default or self.value(ir.Given(input_.name.text)) is not None:
            return term
        if result.value is None:
            return evolve(term, source="the design does not give it")
        body, origin = self._formula(self._top, input_.default, typed.type)
        if body.is_literal or isinstance(typed.type, types.Row):
            usual = "" if term.implied else ", by default"
            return evolve(term, text=f"{term.shown} ({name}{usual})", source="by default")
        if body.rank == Rank.TERM and body.name:
            return body
        step = _step(name, body, origin)
        step = evolve(step, lines=(*step.lines, StepLine("by default, as the design gives none")))
        return evolve(term, source="", steps=(step,))

    def _rule(self, rule: d.RuleDecl) -> Phrase:
        identity = key(rule.name.text)
        if identity not in self._terms:
            result, name = self._top.result(rule.name), _name(rule)
            # A displaced formula may read a rule that now reads it.
            term = self._terms[identity] = named(result.value, result.shown, name)
            if rule.name.text in self._overridden:
                self._terms[identity] = evolve(term, steps=(self._override(term, rule),))
            else:
                self._terms[identity] = self._figure(term, *self._body(self._top, rule), rule)
        return self._terms[identity]

    def _override(self, term: Phrase, rule: d.RuleDecl) -> Step:
        """The game master's figure, above the rule's own."""
        others = tuple(each for name, each in self._overridden.items() if name != rule.name.text)
        settings = {**self._weapon.settings, OVERRIDES: Setting(OVERRIDES, None, others)}
        own = Tracer(evolve(self._weapon, settings=settings), self._line).step(rule)
        line = StepLine(f"set by the game master, in place of {own.value}")
        return Step(term.name, term.shown, None, (line,), (evolve(own, name="by the rules"),))

    def _figure(self, term: Phrase, body: Phrase, origin: Origin, rule: d.RuleDecl) -> Phrase:
        """A term for a rule: with a step, or else that of what it passes on."""
        is_stat = bool(rule.display and not rule.display.hidden)
        if isinstance(term.value, bool) and not body.before and not is_stat:
            return body
        if body.is_literal and not body.reasons and not self._is_news(origin):
            return evolve(term, source="a fixed figure")
        if body.rank == Rank.TERM and body.name and not body.before and body.shown == term.shown:
            if not is_stat and (body.source or not body.row):
                return body
            if body.source:
                return evolve(term, source=body.source, steps=body.steps, implied=body.implied)
            if body.name not in self._stats:
                return evolve(term, steps=(evolve(body.steps[0], name=term.name),))
            return evolve(term, source=f"as for {body.name}", steps=body.steps)
        return evolve(term, steps=(self._with_formula(_step(term.name, body, origin), rule),))

    def _is_news(self, origin: Origin) -> bool:
        """Whether a patch adds to the kind, as against bringing all of it."""
        return origin.patch not in (None, self._members.kind.origin.patch)

    @cached_property
    def _stats(self) -> set[str]:
        rules = self._members.rules.values()
        return {_name(rule) for rule in rules if rule.display and not rule.display.hidden}

    def _call(
        self, caller: Formulas, rule: d.RuleDecl, arguments: Sequence[x.Expression]
    ) -> Phrase:
        """A rule with parameters adds its lines to the step that calls it."""
        phrases, bound = {}, {}
        for (name, of), argument in zip(rule.parameters, arguments, strict=True):
            type_ = self._resolve(of)
            phrase = caller.phrase(argument, type_)
            phrases[key(name.text)] = phrase if type_ == types.FLAG else operand(phrase)
            value = self.value(caller.lowering.expect(argument, type_))
            bound[key(name.text)] = Typed(ir.Const(value), type_)
        formulas = Formulas(self, self._lowering.binding(bound), phrases)
        body, origin = self._body(formulas, rule)
        if isinstance(body.value, bool) or (body.rank == Rank.TERM and not body.reasons):
            return body
        title = _name(rule) if rule.label or body.rank == Rank.TERM else ""
        return evolve(settled(body, origin, title), gloss=body.gloss)

    def _cell(self, formula: Formulas, lookup: x.Lookup, type_: types.Row) -> Phrase:
        owner, result = operand(formula.phrase(lookup.owner, type_)), formula.result(lookup)
        if owner.value is None:
            return evolve(result, implied=(Reason("it", f"has no {owner.name}", absence=True),))
        table = self._members.tables[type_.choice]
        row, column = list(table.rows.values())[owner.value], table.columns[key(lookup.name.text)]
        cells = (cell for name, cell in row.cells if key(name.text) == key(lookup.name.text))
        cell = next(cells, column.default)
        is_plain = not owner.source or key(owner.name) in key(owner.shown)
        whose = owner.shown if is_plain else f"{owner.shown} {owner.name}"
        if owner.steps and " " not in owner.shown:  # "long" alone would say little.
            whose = f"{owner.name}: {owner.shown}"
        name = f"{label(column.name.text)} of {whose}"
        term = named(result.value, result.shown, name, row=whose)
        term = evolve(term, implied=(state(owner),), steps=owner.steps, before=owner.before)
        if cell:
            body, origin = self._formula(self._top, cell, formula.lowering.lower(lookup).type)
            if isinstance(result.value, bool) and not body.before:
                return evolve(term, reasons=body.reasons)
            if body.rank == Rank.TERM and body.name and not body.before:
                return body
            is_news = self._is_news(origin) and origin.patch != table.choice.origin.patch
            if not body.is_literal or body.reasons or (is_news and term.value is not None):
                return evolve(term, steps=(_step(name, body, origin), *owner.steps))
        return evolve(term, source=f"from the table, for {whose}")

    def _field(self, formula: Formulas, lookup: x.Lookup) -> Phrase:
        """A figure of another design, with the working that it has there."""
        facts, result = formula.result(lookup.owner).value, formula.result(lookup)
        if not isinstance(facts, Facts):
            return result
        design, wanted, whose = facts.design, key(lookup.name.text), _whose(facts)
        name = f"{label(lookup.name.text)} of {whose}"
        term = named(result.value, result.shown, name, source=f"that of {whose}")
        if result.value is not None:
            tracer = Tracer(design, facts.line)
            if rule := tracer._members.rules.get(wanted):
                return evolve(term, source="", steps=(evolve(tracer.step(rule), name=name),))
        return term

    def _body(self, formulas: Formulas, rule: d.RuleDecl) -> tuple[Phrase, Origin]:
        type_ = self._resolve(rule.type)
        if rule.only_when and not formulas.holds(rule.only_when):
            nothing = Phrase("none", None, "none")
            return because(nothing, formulas.reasons(rule.only_when)), rule.formula.origin
        body, origin = self._formula(formulas, rule.formula, type_)
        if body.value is not None:
            for modifier in rule.modifiers:
                body = self._modified(formulas, body, origin, modifier, type_)
        return body, origin

    def _formula(
        self, formulas: Formulas, formula: d.Formula, type_: Type
    ) -> tuple[Phrase, Origin]:
        """A formula with any that it displaced, unless that made no difference to this design."""
        body, origin, old = formulas.phrase(formula.expression, type_), formula.origin, formula
        displaced: list[StepLine] = []
        while old.displaced:
            old = old.displaced
            with suppress(DiagnosticError):  # It may name a rule that has since been removed.
                former = formulas.phrase(old.expression, type_)
                if former.shown == body.shown and not displaced:
                    origin = old.origin if _wording(former) == _wording(body) else origin
                else:
                    words = former.shown if former.before else former.sentence
                    displaced.append(StepLine(f"in place of {words}", old.origin))
        if displaced:
            body = body if body.is_carried else settled(body, origin)
            body = evolve(body, before=(*body.before, *displaced))
        return body, origin

    def _modified(
        self, formulas: Formulas, base: Phrase, origin: Origin, modifier: d.Modifier, type_: Type
    ) -> Phrase:
        new, old, displaced = self._effect(formulas, base, origin, modifier, type_), modifier, []
        while old.displaced:
            old = old.displaced
            with suppress(DiagnosticError, *FAULTS):
                former = self._effect(formulas, base, origin, old, type_)
                if former and former.shown != (new or base).shown:
                    displaced.append(StepLine(f"in place of {former.sentence}", old.origin))
        if new:
            result = settled(new, modifier.origin)
        elif displaced:
            result = base if base.is_carried else settled(base, origin)
            spared = StepLine(f"no change for {label(modifier.name.text)}", modifier.origin)
            displaced.insert(0, spared)
        else:
            return base
        return evolve(result, before=(*result.before, *displaced))

    def _effect(
        self, formulas: Formulas, base: Phrase, origin: Origin, modifier: d.Modifier, type_: Type
    ) -> Phrase | None:
        """What a modifier does to a figure, or None if it does nothing."""
        if not formulas.holds(modifier.when):
            return None
        operator, name = modifier.operator, label(modifier.name.text)
        wanted = types.PLAIN if operator in ("*", "/") else type_
        amount = operand(formulas.phrase(modifier.amount, wanted))
        operate = _LIMITS.get(operator) or INFIX[operator]
        value = self.value(formulas.lowering.expect(modifier.amount, wanted))
        result = formulas.printed(operate(base.value, value), type_)
        if result.value == base.value and not (amount.is_patched and operator not in _LIMITS):
            return None
        reasons = formulas.reasons(modifier.when) if modifier.when else []
        # A modifier is mostly named for what it applies to.
        reasons = [r for r in reasons if not r.absence and key(name) not in key(r.predicate)]
        is_first = base.value == _NEUTRAL.get(operator) and not (base.is_patched or base.is_carried)
        is_bare = not (amount.name or amount.implied) and (is_first or " " in name or not reasons)
        words = f"{amount.shown} ({name})" if is_bare else amount.brief
        if is_first:
            return because(made_of(result, words, Rank.SENTENCE, [amount]), reasons)
        if base.reasons or base.rank != Rank.TERM:
            base = settled(base, origin)
        if operator in _LIMITS:
            text, rank = f"{base.text}, but {operator} {words}", Rank.SENTENCE
        else:
            text, rank = f"{base.text} {SIGNS[operator]} {words}", Rank.SUM
        return because(made_of(result, text, rank, (base, amount)), reasons)

    def _as_printed(self, step: Step, rule: d.RuleDecl) -> Step:
        """With what a sheet prints in its place."""
        arms = rule.display.shown if rule.display and rule.name.text not in self._overridden else ()
        shown = next((value for when, value in arms if self._top.holds(when)), None)
        if shown is None or (phrase := self._top.phrase(shown)).shown in (step.value, "none"):
            return step
        others = tuple(each for each in phrase.steps if each.name != _name(rule))
        line = StepLine(f"The sheet prints {phrase.shown}.")
        return evolve(step, lines=(*step.lines, line), children=step.children + others)

    def _with_formula(self, step: Step, rule: d.RuleDecl) -> Step:
        def chosen(expression: x.Expression) -> x.Expression | None:
            if not isinstance(expression, x.CasesExpr):
                return None
            taken = (value for test, value in expression.arms if self._top.holds(test))
            return next(taken, expression.otherwise)

        def valued(expression: x.Expression) -> x.Expression | str | None:
            if isinstance(expression, x.Name | x.Lookup):
                with suppress(
                    DiagnosticError
                ):  # The name of a row means something only in its place.
                    return self._top.result(expression).shown
            return chosen(expression)

        formula = f"{rule.name.text} = {unparse(rule.formula.expression, chosen)}"
        return evolve(step, formula=formula, figures=unparse(rule.formula.expression, valued))


def _whose(facts: Facts) -> str:
    """An entry has the name of its design, and a design has a line for each round."""
    design = facts.design
    if design.program.path != design.kind:
        return f"the {design.kind} entry {design.name}"
    is_round = isinstance(facts, Counted) or facts.line
    return " ".join([design.name, *design.rounds[facts.line : facts.line + bool(is_round)]])


def _wording(phrase: Phrase) -> list[str]:
    return [phrase.text, *(line.text for line in phrase.before)]


def _name(rule: d.RuleDecl) -> str:
    return rule.label or label(rule.name.text)


def _title(member: d.RuleDecl | d.InputDecl) -> str:
    return _name(member) if isinstance(member, d.RuleDecl) else label(member.name.text)


def _step(name: str, body: Phrase, origin: Origin) -> Step:
    if body.is_literal and body.reasons:
        body = with_grounds(body)
        lines = (*body.before, StepLine(f"since {spoken(body.reasons)}", is_remark=True))
    elif body.is_carried:
        lines = body.before
    else:
        body = settled(body)
        lines = body.before
    own = (
        line._replace(origin=None) if str(line.origin) == str(origin) else line
        for line in lines
        if line.text != body.shown
    )
    fixed = (StepLine("a fixed figure", is_remark=True),)
    return Step(name, body.shown, origin, tuple(own) or fixed, body.steps)
