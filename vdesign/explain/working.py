"""The working behind a figure, as a tree.

Nothing here knows a kind or a rule. It follows the formulas as they are written, and asks the
compiled program for the value of each piece, so the working cannot disagree with the sheet.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from attrs import Factory, define, evolve

from vdesign.base.diagnostics import DiagnosticError, UsageError
from vdesign.base.names import did_you_mean, key
from vdesign.compiler import codegen, graph, types
from vdesign.compiler.lowering import Lowering
from vdesign.compiler.signatures import rule_id
from vdesign.compiler.types import Type, Typed
from vdesign.design.evaluation import scopes
from vdesign.design.results import SUMMARY, Derivation, Design, Weapon
from vdesign.runtime import ir
from vdesign.runtime.primitives import FAULTS
from vdesign.syntax import definitions as d
from vdesign.syntax import expressions as x
from vdesign.syntax.unparse import symbol, unparse

_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_NEUTRAL = {"*": 1, "/": 1, "+": 0, "-": 0}


@define
class Displaced:
    """What a patch replaced."""

    formula: str
    origin: d.Origin


@define
class Step:
    """One rule, cell, default or modifier. All but `origin` is text, ready to print."""

    name: str
    value: str
    origin: d.Origin | None = None  # None for an input that the design gives
    formula: str = ""  # the case that applies, as the rules write it
    figures: str = ""  # the same with its values put in
    when: str = ""  # why that case, or that modifier, applies
    displaced: list[Displaced] = Factory(list)
    modifiers: list[Step] = Factory(list)
    children: list[Step] = Factory(list)

    @property
    def is_patched(self) -> bool:
        return bool(self.origin and self.origin.patch)

    def walk(self) -> Iterator[Step]:
        yield self
        for step in (*self.modifiers, *self.children):
            yield from step.walk()


def working(design: Design, name: str, line: int = 0) -> Step:
    """How a stat, or any rule or input, comes out on one of a design's lines."""
    if isinstance(design, Weapon):
        return _Tracer(design, line).named(name)
    steps = whole_working(design, line)
    if step := next((each for each in steps if key(each.name) == key(name)), None):
        return step
    hint = did_you_mean(name, [each.name for each in steps], "leave it out to see them all")
    raise UsageError(f'"{design.name}" has no figure `{name}`; {hint}')


def whole_working(design: Design, line: int = 0) -> list[Step]:
    """A step for each stat that applies, with no rule told twice."""
    if isinstance(design, Weapon):
        return _Tracer(design, line).every_stat()
    return list(map(_derived, design.derivations))


def _derived(derivation: Derivation) -> Step:
    name, value, how, parts = derivation
    return Step(name, value or "a table", formula=how, children=list(map(_derived, parts)))


class _Tracer:
    def __init__(self, weapon: Weapon, line: int) -> None:
        self._weapon, self._line = weapon, line
        self._analysis = weapon.rules.analysis(weapon.kind)
        self._members = self._analysis.members
        self._scope = scopes(weapon.program, weapon.settings)[line]
        # Each rule is told once, which keeps the tree short.
        self._told: set[tuple[str, tuple[ir.Node, ...]]] = set()
        # A figure is told by the figures that it rests on, and the lack of one by those lacking.
        self._absent = False

    def every_stat(self) -> list[Step]:
        values = zip(
            self._weapon.program.stats, self._weapon.outcomes[self._line].stats, strict=True
        )
        stats = [stat for stat, value in values if value is not None and stat.name != SUMMARY]
        self._told |= {(stat.value, ()) for stat in stats}
        return [self.named(stat.name) for stat in stats]

    def named(self, name: str) -> Step:
        program, members = self._weapon.program, self._members
        stat, input_ = program.stat_named.get(key(name)), program.input_named.get(key(name))
        if rule := members.rules.get(key(stat.name if stat else name)):
            if not rule.parameters:
                self._absent = self._value(ir.Call(rule_id(rule), ())) is None
                return self._rule(rule, ())
        elif input_:
            return self._input(members.inputs[key(input_.name)])
        known = [stat.name for stat in program.stats]
        hint = did_you_mean(name, known, f"`vdesign rules {program.kind}` lists them")
        raise UsageError(f"a {program.kind} has no stat `{name}`; {hint}")

    def _rule(self, rule: d.Rule, arguments: tuple[ir.Node, ...]) -> Step:
        resolve = self._analysis.lowering.signatures.resolve
        pairs = zip(rule.parameters, arguments, strict=True)
        bound = {key(name.text): Typed(node, resolve(of)) for (name, of), node in pairs}
        lowering, type_ = self._analysis.lowering.binding(bound), resolve(rule.type)
        given = f"({', '.join(map(self._words, bound.values()))})" if bound else ""
        value = self._words(Typed(ir.Call(rule_id(rule), arguments), type_))
        step = Step(rule.name.text + given, value, rule.formula.origin)
        if rule.only_when and not self._holds(lowering, rule.only_when):
            step.formula = f"only when {unparse(rule.only_when)}"
            return step
        self._tell(step, lowering, rule.formula, type_)
        for modifier in rule.modifiers:
            step.modifiers += self._modifier(lowering, modifier)
        return step

    def _modifier(self, lowering: Lowering, modifier: d.Modifier) -> Iterator[Step]:
        step = Step(modifier.name.text, "does not apply", modifier.origin)
        old = modifier.displaced
        if self._holds(lowering, modifier.when):
            if not modifier.origin.patch and self._is_idle(lowering, modifier):
                return
            self._tell(step, lowering, d.Formula(modifier.amount, modifier.origin), None)
            step.value = f"{symbol(modifier.operator)} {self._figure(lowering, modifier.amount)}"
        elif not (old and self._holds(lowering, old.when)):
            return
        if modifier.when:
            step.when = unparse(modifier.when)
            step.children += self._reasons(lowering, modifier.when)
        while old:
            condition = f" when {unparse(old.when)}" if old.when else ""
            text = f"{symbol(old.operator)} {unparse(old.amount)}{condition}"
            step.displaced.append(Displaced(text, old.origin))
            old = old.displaced
        yield step

    def _is_idle(self, lowering: Lowering, modifier: d.Modifier) -> bool:
        amount = self._value(self._lowered(lowering, modifier.amount, None).node)
        neutral = modifier.operator in _NEUTRAL and amount == _NEUTRAL[modifier.operator]
        return neutral and not self._is_patched(lowering, modifier.amount)

    def _is_patched(self, lowering: Lowering, expression: x.Expression) -> bool:
        """Whether a patch has a hand in an expression. Finding out tells no rule."""
        probe, told = Step("", ""), set(self._told)
        self._tell(probe, lowering, d.Formula(expression, self._members.kind.origin), None)
        self._told = told
        return any(step.is_patched for step in probe.walk())

    def _input(self, input_: d.Input) -> Step:
        value = self._analysis.lowering.signatures.value_of(input_)
        step = Step(input_.name.text, self._words(value))
        if input_.default and not self._is_given(input_) and self._value(value.node) is not None:
            step.origin, step.when = input_.default.origin, "it is not given"
            self._tell(step, self._analysis.lowering, input_.default, value.type)
        return step

    def _cell(self, lowering: Lowering, lookup: x.Lookup) -> Iterator[Step]:
        node, type_ = lowering.lower(lookup.owner)
        if not isinstance(type_, types.Row) or (index := self._value(node)) is None:
            return
        table = self._members.tables[type_.choice]
        row, column = list(table.rows.values())[index], table.columns[key(lookup.name.text)]
        cells = (cell for name, cell in row.cells if key(name.text) == key(lookup.name.text))
        formula = next(cells, column.default)
        name = f"{column.name.text} of {row.name.text}"
        if formula and _is_telling(formula) and (name, ()) not in self._told:
            self._told.add((name, ()))
            cell = lowering.lower(lookup)
            step = Step(name, self._words(cell), formula.origin)
            self._tell(step, self._analysis.lowering, formula, cell.type)
            yield step

    def _tell(self, step: Step, lowering: Lowering, formula: d.Formula, type_: Type | None) -> None:
        """Fill in a step from the case of a formula that applies."""
        tests: list[tuple[x.Expression, bool]] = []
        parts: list[x.Expression] = []
        calls: list[x.Expression] = []

        def named(expression: x.Expression) -> x.Expression | str | None:
            return self._chosen(lowering, expression, tests)

        def valued(expression: x.Expression) -> x.Expression | str | None:
            if isinstance(expression, x.Name | x.Lookup):
                parts.append(expression)
                return self._figure(lowering, expression, type_)
            if isinstance(expression, x.Binary) and _strips_a_unit(expression):
                parts.append(expression.left)
                return self._figure(lowering, expression)
            chosen = self._chosen(lowering, expression, [])
            if isinstance(expression, x.Call) and chosen is None:
                calls.append(expression)
            return chosen

        step.formula = unparse(formula.expression, named)
        step.figures = unparse(formula.expression, valued)
        reasons = [unparse(test) for test, held in tests if held]
        if len(tests) == 1 and not reasons:
            reasons = [unparse(_opposite(tests[0][0]))]
        step.when = " and ".join(filter(None, [step.when, *reasons]))
        old = formula.displaced
        while old:
            text = unparse(old.expression, lambda each: self._chosen(lowering, each, []))
            if text == step.formula and not step.displaced and not _is_literal(old.expression):
                step.origin = old.origin  # The patch makes no difference to this design.
            else:
                step.displaced.append(Displaced(text, old.origin))
            old = old.displaced
        for part in (*parts, *reversed(calls)):
            step.children += self._steps(lowering, part)
        for test, _ in tests:
            step.children += self._reasons(lowering, test)

    def _chosen(
        self, lowering: Lowering, expression: x.Expression, tests: list[tuple[x.Expression, bool]]
    ) -> x.Expression | None:
        """The branch that a choice takes, if the expression is one. Its tests go into `tests`."""
        try:
            match expression:
                case x.Cases(_, arms, otherwise):
                    for test, value in arms:
                        tests.append((test, self._holds(lowering, test)))
                        if tests[-1][1]:
                            return value
                    return otherwise
                case x.Call(_, x.Name(_, name), [*options, last]) if key(name) == "either":
                    values = (o for o in options if self._value(lowering.lower(o).node) is not None)
                    return next(values, last)
                case x.Call(_, x.Name(_, name), [joint, *items]) if key(name) == "join":
                    kept = [o for o in items if self._value(lowering.lower(o).node) is not None]
                    if len(kept) == 1:
                        return kept[0]
                    if len(kept) < len(items):
                        return evolve(expression, arguments=(joint, *kept))
        except DiagnosticError:
            pass  # A displaced formula may name a rule that has since been removed.
        return None

    def _steps(self, lowering: Lowering, part: x.Expression) -> Iterator[Step]:
        """The steps behind a name, a cell or a call."""
        if isinstance(part, x.Lookup) and key(part.owner.span.text) != "input":
            yield from self._cell(lowering, part)
        elif isinstance(part, x.Call) and key(part.function.text) not in self._members.rules:
            return
        elif isinstance(node := self._lowered(lowering, part, None).node, ir.Call):
            yield from self._definition(node)

    def _definition(self, call: ir.Call) -> Iterator[Step]:
        sort, _, name = call.name.partition(" ")
        arguments = tuple(ir.Const(self._value(argument)) for argument in call.arguments)
        if (call.name, arguments) in self._told or (self._value(call) is None) != self._absent:
            return
        self._told.add((call.name, arguments))
        if sort == "input":
            input_ = self._members.inputs[key(name)]
            if input_.default and _is_telling(input_.default) and not self._is_given(input_):
                yield self._input(input_)
        elif sort == "rule":
            rule = self._members.rules[key(name)]
            step = self._rule(rule, arguments)
            renames = isinstance(rule.formula.expression, x.Name | x.Lookup) or step.formula in (
                "0",
                "1",
            )
            if step.children or step.modifiers or step.is_patched or not renames:
                yield step

    def _reasons(self, lowering: Lowering, test: x.Expression) -> Iterator[Step]:
        """The figures that a test compares, and any of its flags that a patch decides."""
        for node in graph.walk(lowering.test(test)):
            if isinstance(node, ir.Call) and not node.arguments and node.name.startswith("rule "):
                rule = self._members.rules[key(node.name.removeprefix("rule "))]
                is_flag = lowering.signatures.resolve(rule.type) == types.FLAG
                if not is_flag or (rule.formula.origin.patch and self._value(node)):
                    yield from self._definition(node)

    def _is_given(self, input_: d.Input) -> bool:
        return self._value(ir.Given(input_.name.text)) is not None

    def _holds(self, lowering: Lowering, test: x.Expression | None) -> bool:
        return bool(self._value(lowering.test(test)))

    def _lowered(self, lowering: Lowering, expression: x.Expression, hint: Type | None) -> Typed:
        try:
            return lowering.lower(expression, hint)
        except DiagnosticError:  # The name of a row, which means something only in its place.
            return Typed(ir.Const(expression.span.text), types.TEXT)

    def _figure(self, lowering: Lowering, part: x.Expression, hint: Type | None = None) -> str:
        return self._words(self._lowered(lowering, part, hint))

    def _words(self, value: Typed) -> str:
        constant = value._replace(node=ir.Const(self._value(value.node)))
        if constant.node == ir.NONE:
            return "none"
        return str(self._value(self._analysis.lowering.spell(constant))).strip() or "none"

    def _value(self, node: ir.Node) -> Any:
        try:
            return codegen.evaluate(self._analysis, self._weapon.program, node, self._scope)
        except FAULTS:  # A branch that the design does not take.
            return None


def _is_literal(expression: x.Expression) -> bool:
    if isinstance(expression, x.Unary | x.Binary):
        parts = (getattr(expression, side, None) for side in ("operand", "left", "right"))
        return all(_is_literal(part) for part in parts if part)
    if isinstance(expression, x.Text):
        return all(isinstance(part, str) for part in expression.parts)
    return isinstance(expression, x.Quantity | x.Constant)


def _strips_a_unit(expression: x.Binary) -> bool:
    """As `bore / 1 mm` does, which the book writes as a bare number."""
    left, right = expression.left, expression.right
    is_unit = isinstance(right, x.Quantity) and right.number == 1 and bool(right.unit)
    return expression.operator == "/" and is_unit and isinstance(left, x.Name | x.Lookup)


def _is_telling(formula: d.Formula) -> bool:
    """Whether there is more to say of a cell or a default than its value."""
    return bool(formula.origin.patch) or not _is_literal(formula.expression)


def _opposite(test: x.Expression) -> x.Expression:
    match test:
        case x.Unary(_, "not", operand):
            return operand
        case x.Membership(negated=negated):
            return evolve(test, negated=not negated)
        case x.Binary(operator=relation) if relation in _OPPOSITES:
            return evolve(test, operator=_OPPOSITES[relation])
    return x.Unary(test.span, "not", x.Group(test.span, test))
