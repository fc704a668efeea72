"""Follow one line of a design from a figure down to its inputs.

A rule that only passes on another's value, or that holds only a number, gets no step of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TypeVar

from attrs import evolve

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key
from vdesign.base.source import Origin
from vdesign.compiler import types
from vdesign.compiler.interpreter import Interpreter
from vdesign.compiler.types import Type, Typed
from vdesign.design.evaluation import scopes
from vdesign.design.results import Counted, Design, Facts
from vdesign.design.settings import OVERRIDES, Setting
from vdesign.explain import phrases as p
from vdesign.explain.formulas import NONE, SIGNS, Formulas
from vdesign.explain.phrases import Phrase, Rank, Reason, because, label, operand, settled
from vdesign.explain.steps import Step, StepLine
from vdesign.runtime import ir
from vdesign.runtime.primitives import FAULTS, INFIX
from vdesign.runtime.program import PENDING
from vdesign.syntax import declarations as d
from vdesign.syntax import expressions as x
from vdesign.syntax.unparse import unparse

T = TypeVar("T", d.Formula, d.Modifier)

_PREPOSITIONS = ("on", "in", "at")  # Inputs with these names, as in `on: hardpoint`, are no nouns.
_NEUTRAL = {"*": 1, "+": 0}
_LIMITS = {"at least": max, "at most": min}


class Tracer:
    def __init__(self, design: Design, line: int) -> None:
        self._design, self._line, program = design, line, design.program
        self._overridden = {each.stat.name: each for each in design.overridden[line]}
        self._kind = kind = design.rules.lowered(program.path)
        self._members, self._resolve = kind.members, kind.symbols.resolve
        lines: list[Interpreter] = []
        for scope in scopes(program, design.settings):
            given = {each.name: scope[each.slot] for each in (*program.inputs, program.context)}
            known = {n: scope[at] for n, at in program.slots.items() if scope[at] is not PENDING}
            lines.append(Interpreter(kind, given, lines, known))  # Only overrides are known yet.
        self._top = Formulas(lines[line], kind.lowering, self._term)
        self._terms: dict[d.RuleDecl, Phrase] = {}
        self._input = cache(self._traced_input)
        self._printed = {_name(rule) for rule in kind.members.rules.values() if _is_printed(rule)}

    def step(self, member: d.RuleDecl | d.InputDecl) -> Step:
        """The step of a figure that is asked for, even if it has little to say."""
        if isinstance(member, d.InputDecl):
            return _own_step(label(member.name.text), self._input(member), None)
        step = _own_step(_name(member), self._rule(member), member.formula.origin)
        is_ruled = member.display and member.name.text not in self._overridden
        arms = member.display.shown if member.display and is_ruled else ()
        shown = next((value for when, value in arms if self._top.holds(when)), None)
        phrase = self._top.phrase(shown) if shown else NONE
        if phrase.value is None or phrase.shown == step.value:
            return step
        others = tuple(each for each in phrase.steps if each.name != step.name)
        line = StepLine(f"The sheet prints {phrase.shown}.")
        return evolve(step, lines=(*step.lines, line), children=step.children + others)

    def _term(self, formulas: Formulas, expression: x.Expression) -> Phrase | None:
        match expression:
            case x.Name(_, text) if rule := self._members.rules.get(key(text)):
                return self._rule(rule)
            case x.Name(_, text) | x.Lookup(_, x.Name(_, "input"), x.Name(_, text)):
                input_ = self._members.inputs.get(key(text))
                return self._input(input_) if input_ else None
            case x.CallExpr() if rule := formulas.lowering.rule_called(expression):
                return self._call(formulas, rule, expression)
            case x.Lookup(_, owner, _):
                type_ = formulas.lowering.lower(owner).type
                if isinstance(type_, types.Row):
                    return self._cell(formulas, expression, type_)
                if isinstance(type_, types.Reference):
                    return _field(formulas, expression)
        return None

    def _traced_input(self, input_: d.InputDecl) -> Phrase:
        top, name = self._top, label(input_.name.text)
        node, type_ = self._kind.symbols.value_of(input_)
        term = p.named(top.printed(top.value(node), type_), name, source="as the design gives it")
        is_counted = input_.type.word == "whole" and input_.least and input_.most
        if is_counted or isinstance(type_, types.Row):  # `TL is 7` says more than `TL is over 5`.
            term = term._replace(implied=(p.state(term),))
        if not input_.default or top.value(ir.Given(input_.name.text)) is not None:
            return term
        if term.value is None:
            return term._replace(source="the design does not give it")
        body, origin = _formula(top, input_.default, type_)
        if body.is_literal or isinstance(type_, types.Row):
            usual = "" if term.implied else ", by default"
            return term._replace(text=f"{term.shown} ({name}{usual})", source="by default")
        if body.rank == Rank.TERM and body.name:
            return body
        step = _step(name, body, origin)
        step = evolve(step, lines=(*step.lines, StepLine("by default, as the design gives none")))
        return term._replace(source="", steps=(step,))

    def _rule(self, rule: d.RuleDecl) -> Phrase:
        if rule not in self._terms:
            # Recorded early, since a displaced formula may read a rule that now reads this one.
            term = self._terms[rule] = p.named(self._top.result(rule.name), _name(rule))
            is_overridden = rule.name.text in self._overridden
            self._terms[rule] = (self._override if is_overridden else self._figure)(term, rule)
        return self._terms[rule]

    def _override(self, term: Phrase, rule: d.RuleDecl) -> Phrase:
        """The game master's figure, above the working of the rule's own."""
        others = tuple(each for name, each in self._overridden.items() if name != rule.name.text)
        settings = {**self._design.settings, OVERRIDES: Setting(OVERRIDES, None, others)}
        own = Tracer(evolve(self._design, settings=settings), self._line).step(rule)
        line = StepLine(f"set by the game master, in place of {own.value}")
        step = Step(term.name, term.shown, None, (line,), (evolve(own, name="by the rules"),))
        return term._replace(steps=(step,))

    def _figure(self, term: Phrase, rule: d.RuleDecl) -> Phrase:
        """A rule's term with its step or, if the rule only passes a figure on, that figure's."""
        (body, origin), is_printed = self._body(self._top, rule), _is_printed(rule)
        if isinstance(term.value, bool) and not body.before and not is_printed:
            return body
        if body.is_literal and not body.reasons and not self._is_patched(origin):
            return term._replace(source="a fixed figure")
        if body.is_named and body.shown == term.shown:
            if not is_printed and (body.source or not body.row):
                return body
            if body.source:
                is_same = body.row or key(body.name) in (key(rule.name.text), key(term.name))
                source = body.source if is_same else f"the same as {body.name}"
                return term._replace(source=source, steps=body.steps, implied=body.implied)
            if body.name not in self._printed:
                return term._replace(steps=(evolve(body.steps[0], name=term.name),))
            return term._replace(source=f"as for {body.name}", steps=body.steps)
        return term._replace(steps=(self._with_formula(_step(term.name, body, origin), rule),))

    def _is_patched(self, origin: Origin) -> bool:
        """Whether a patch changes the kind here, as against bringing the whole kind."""
        return origin.patch not in (None, self._members.kind.origin.patch)

    def _call(self, caller: Formulas, rule: d.RuleDecl, call: x.CallExpr) -> Phrase:
        """A rule with parameters adds its lines to the step that calls it."""
        phrases, bound = {}, {}
        for (name, of), argument in zip(rule.parameters, call.arguments, strict=True):
            phrase = caller.phrase(argument, type_ := self._resolve(of))
            phrases[key(name.text)] = phrase if type_ == types.FLAG else operand(phrase)
            value = caller.value(caller.lowering.expect(argument, type_))
            bound[key(name.text)] = Typed(ir.Const(value), type_)
        body, origin = self._body(self._top.binding(bound, phrases), rule)
        if isinstance(body.value, bool) or (body.rank == Rank.TERM and not body.reasons):
            return body
        title = _name(rule) if rule.label or body.rank == Rank.TERM else ""
        return settled(body, origin, title)._replace(gloss=body.gloss)

    def _cell(self, formulas: Formulas, lookup: x.Lookup, type_: types.Row) -> Phrase:
        owner, result = operand(formulas.phrase(lookup.owner, type_)), formulas.result(lookup)
        if owner.value is None:
            return result._replace(implied=(Reason("it", "has", f"no {owner.name}", absence=True),))
        table = self._members.tables[type_.choice]
        column = table.columns[key(lookup.name.text)]
        # A row is followed by its noun, since "long" alone would say little.
        needs_noun = owner.source or (owner.steps and len(owner.shown.split()) == 1)
        is_plain = (
            not needs_noun or owner.name in _PREPOSITIONS or key(owner.name) in key(owner.shown)
        )
        row = owner.shown if is_plain else f"{owner.shown} {owner.name}"
        name = f"{label(column.name.text)} of {row}"
        term = p.named(result, name, row=row, steps=owner.steps, before=owner.before)
        term = term._replace(implied=(p.state(owner),))
        if cell := self._kind.cell(table, [*table.rows.values()][owner.value], column):
            body, origin = _formula(self._top, cell, self._resolve(column.type))
            if isinstance(result.value, bool) and not body.before:
                return term._replace(reasons=body.reasons)
            if body.is_named:
                return body
            is_patched = self._is_patched(origin) and origin.patch != table.choice.origin.patch
            if not body.is_literal or body.reasons or (is_patched and term.value is not None):
                step = _step(name, body, origin, "from the table")
                return term._replace(steps=(step, *owner.steps))
        return term._replace(source=f"from the table, for {row}")

    def _body(self, formulas: Formulas, rule: d.RuleDecl) -> tuple[Phrase, Origin]:
        type_ = self._resolve(rule.type)
        if rule.only_when and not formulas.holds(rule.only_when):
            return because(NONE, formulas.reasons(rule.only_when)), rule.formula.origin
        body, origin = _formula(formulas, rule.formula, type_)
        for modifier in rule.modifiers if body.value is not None else ():
            body = _modified(formulas, body, origin, modifier, type_)
        return body, origin

    def _with_formula(self, step: Step, rule: d.RuleDecl) -> Step:
        def chosen(expression: x.Expression) -> x.Expression | None:
            if not isinstance(expression, x.CasesExpr):
                return None
            taken = (value for test, value in expression.arms if self._top.holds(test))
            return next(taken, expression.otherwise)

        def valued(expression: x.Expression) -> x.Expression | str | None:
            if isinstance(expression, x.Name | x.Lookup):
                with suppress(DiagnosticError):  # A row's name has no meaning out of its place.
                    return self._top.result(expression).shown
            return chosen(expression)

        formula = f"{rule.name.text} = {unparse(rule.formula.expression, chosen)}"
        return evolve(step, formula=formula, figures=unparse(rule.formula.expression, valued))


def _field(formulas: Formulas, lookup: x.Lookup) -> Phrase:
    """A figure of another design, with the working that it has there."""
    facts, result = formulas.result(lookup.owner).value, formulas.result(lookup)
    if not isinstance(facts, Facts):
        return result
    design, line = facts.design, facts.line
    whose = design.name
    if design.program.path != design.kind:  # An entry has the name of the design that it holds.
        whose = f"the {design.kind} entry {whose}"
    elif line or isinstance(facts, Counted):
        whose = " ".join([whose, *design.rounds[line : line + 1]])
    rule = design.rules.members(design.program.path).rules.get(key(lookup.name.text))
    is_words = key(lookup.name.text).isalpha()  # `ammo weight` is, and `lc 4e` is not.
    name = f"{_name(rule) if rule and not is_words else label(lookup.name.text)} of {whose}"
    if result.value is None or not rule:
        return p.named(result, name, source=f"that of {whose}")
    return p.named(result, name, steps=(evolve(Tracer(design, line).step(rule), name=name),))


def _displaced(newest: T) -> Iterator[T]:
    while newest.displaced:
        yield (newest := newest.displaced)


def _formula(formulas: Formulas, formula: d.Formula, type_: Type) -> tuple[Phrase, Origin]:
    """A formula with any that it displaced, unless that made no difference to this design."""
    body, origin = formulas.phrase(formula.expression, type_), formula.origin
    displaced: list[StepLine] = []
    for old in _displaced(formula):
        with suppress(DiagnosticError):  # It may name a rule that has since been removed.
            former = formulas.phrase(old.expression, type_)
            if former.shown != body.shown or displaced:
                words = former.shown if former.before else former.sentence
                displaced.append(StepLine(f"in place of {words}", old.origin))
            elif _wording(former) == _wording(body):
                origin = old.origin
    return _followed_by(body, origin, displaced) if displaced else body, origin


def _modified(
    formulas: Formulas, base: Phrase, origin: Origin, modifier: d.Modifier, type_: Type
) -> Phrase:
    new, displaced = _effect(formulas, base, origin, modifier, type_), []
    for old in _displaced(modifier):
        with suppress(DiagnosticError, *FAULTS):
            former = _effect(formulas, base, origin, old, type_)
            if former and former.shown != (new or base).shown:
                displaced.append(StepLine(f"in place of {former.sentence}", old.origin))
    if new:
        return _followed_by(new, modifier.origin, displaced)
    spared = StepLine(f"no change for {label(modifier.name.text)}", modifier.origin)
    return _followed_by(base, origin, [spared, *displaced]) if displaced else base


def _effect(
    formulas: Formulas, base: Phrase, origin: Origin, modifier: d.Modifier, type_: Type
) -> Phrase | None:
    """A figure after a modifier, or None if the modifier does not change it."""
    if not formulas.holds(modifier.when):
        return None
    operator, name = modifier.operator, label(modifier.name.text)
    wanted = types.PLAIN if operator in ("*", "/") else type_
    amount = operand(worked := formulas.phrase(modifier.amount, wanted))
    value = formulas.value(formulas.lowering.expect(modifier.amount, wanted))
    result = formulas.printed((_LIMITS.get(operator) or INFIX[operator])(base.value, value), type_)
    if result.value == base.value and not (amount.is_patched and operator not in _LIMITS):
        return None
    reasons = formulas.reasons(modifier.when) if modifier.when else []
    reasons = [each for each in reasons if not (each.absence or each.is_implied_by(name))]
    # The first modifier of a rule that starts from 0 or 1 is the whole figure so far.
    is_first = base.value == _NEUTRAL.get(operator) and not (base.is_patched or base.is_carried)
    if is_first and worked.rank != Rank.TERM and worked.shown == result.shown:
        return because(worked, reasons)
    is_bare = not (amount.name or amount.implied) and (is_first or " " in name or not reasons)
    words = f"{amount.shown} ({name})" if is_bare else amount.brief
    if is_first:
        return because(p.made_of(result, words, Rank.SENTENCE, amount), reasons)
    if base.reasons or base.rank != Rank.TERM:
        base = settled(base, origin)
    if operator in _LIMITS:
        text, rank = f"{base.text}, but {operator} {words}", Rank.SENTENCE
    else:
        text, rank = f"{base.text} {SIGNS[operator]} {words}", Rank.SUM
    return because(p.made_of(result, text, rank, base, amount), reasons)


def _followed_by(phrase: Phrase, origin: Origin, lines: list[StepLine]) -> Phrase:
    term = phrase if phrase.is_carried else settled(phrase, origin)
    return term._replace(before=(*term.before, *lines))


def _wording(phrase: Phrase) -> list[str]:
    return [phrase.text, *(line.text for line in phrase.before)]


def _name(rule: d.RuleDecl) -> str:
    return rule.label or label(rule.name.text)


def _is_printed(rule: d.RuleDecl) -> bool:
    return bool(rule.display and not rule.display.hidden)


def _own_step(name: str, term: Phrase, origin: Origin | None) -> Step:
    if origin and not term.name:  # a flag, whose working is only its reasons
        return _step(name, term, origin)
    if term.steps and not term.source:
        return evolve(term.steps[0], name=name)
    return Step(name, term.shown, origin, (StepLine(term.source, is_remark=True),), term.steps)


def _step(name: str, body: Phrase, origin: Origin, otherwise: str = "a fixed figure") -> Step:
    """`otherwise` is the remark for a step that has no other line."""
    if body.is_literal and body.reasons:
        body = p.with_grounds(body)
        lines = (*body.before, StepLine(f"since {p.spoken(body.reasons)}", is_remark=True))
    else:
        body = body if body.is_carried else settled(body)
        lines = body.before
    own = tuple(
        line._replace(origin=None) if str(line.origin) == str(origin) else line
        for line in lines
        if line.text != body.shown
    )
    return Step(name, body.shown, origin, own or (StepLine(otherwise, is_remark=True),), body.steps)
