"""Check an expression's names, types and units, and lower it to the core.

This is the one place that says what each construct means. Building, explaining and searching all
run what it returns.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from attrs import Factory, evolve, frozen

from vdesign.base.diagnostics import DiagnosticError, error_at, respelling
from vdesign.base.figures import with_unit
from vdesign.base.names import excerpt, key
from vdesign.base.source import Origin
from vdesign.compiler import arithmetic, notation, types, units
from vdesign.compiler.library import find
from vdesign.compiler.signatures import Signatures, column_id, rule_id
from vdesign.compiler.types import DAMAGE, DIVISOR, FLAG, NOTHING, PLAIN, TEXT, Number, Type, Typed
from vdesign.runtime import ir, program
from vdesign.syntax import declarations as d
from vdesign.syntax import expressions as x

_ZERO = Typed(ir.Const(0.0), PLAIN)
_HIGHEST_POWER = 10

Arguments = Sequence[x.Expression]


class Function(NamedTuple):
    """A built-in function: how many arguments it takes, and how to lower a call."""

    least: int
    most: int
    lower: Callable[[Lowering, Arguments, Type | None], Typed]


@frozen
class Lowering:
    signatures: Signatures
    functions: Mapping[str, Function]
    bound: Mapping[str, Typed] = Factory(dict)  # parameters, by key

    def binding(self, bound: Mapping[str, Typed]) -> Lowering:
        return evolve(self, bound=bound)

    def expect(self, expression: x.Expression, wanted: Type) -> ir.Node:
        return self.convert(self.lower(expression, wanted), wanted, expression)

    def test(self, condition: x.Expression | None) -> ir.Node:
        return self.expect(condition, FLAG) if condition else ir.YES

    def number(
        self, expression: x.Expression, lowered: Typed | None = None
    ) -> tuple[ir.Node, units.Unit]:
        node, type_ = value = lowered or self.lower(expression)
        if type_ == DIVISOR:
            return self.convert(value, PLAIN, expression), units.ONE
        if not isinstance(type_, Number):
            raise mismatch(expression, type_, "a number")
        return node, type_.unit

    def convert(self, value: Typed, wanted: Type, expression: x.Expression) -> ir.Node:
        """The same value in the wanted type. `none` has every type, and zero every unit."""
        node, found = value
        if found in (wanted, NOTHING) or (value == _ZERO and isinstance(wanted, Number)):
            return node
        if not (isinstance(found, Number) and isinstance(wanted, Number)):
            if (converted := notation.convert(value, wanted)) is None:
                raise mismatch(expression, found, wanted)
            return converted
        if (factor := units.factor(found.unit, wanted.unit)) is None:
            raise mismatch(expression, found, wanted)
        if factor == 1:
            return node
        return arithmetic.unless_none(node, lambda v: ir.apply("*", v, ir.Const(factor)))

    def alike(
        self,
        expressions: Sequence[x.Expression],
        hint: Type | None = None,
        first: Typed | None = None,  # the first of them, if it is lowered already
    ) -> tuple[list[ir.Node], Type]:
        """Several values in one type: the hint if it is a unit of theirs, else the first's."""
        values: list[Typed] = []
        for expression in expressions:
            values.append(first if first and not values else self.lower(expression, hint))
            if hint is None and values[-1] != _ZERO and values[-1].type != NOTHING:
                hint = values[-1].type
        telling = [value.type for value in values if value != _ZERO and value.type != NOTHING]
        common = telling[0] if telling else PLAIN if _ZERO in values else NOTHING
        if isinstance(hint, Number) and isinstance(common, Number):
            common = hint if not telling or units.factor(common.unit, hint.unit) else common
        elif len(set(telling)) > 1 and set(telling) & {*notation.WORDS}:
            common = notation.common_type(telling, hint)
        pairs = zip(values, expressions, strict=True)
        return [self.convert(value, common, expression) for value, expression in pairs], common

    def words(self, expression: x.Expression) -> ir.Node:
        return self.spell(self.lower(expression))

    def spell(self, value: Typed) -> ir.Node:
        """Any value as text: a figure with its unit, a row by its name."""
        node, type_ = value
        match type_:
            case Number(unit):
                return notation.written("precise", node, unit)
            case types.Row(choice):
                return ir.select(node, map(ir.Const, self.signatures.row_names(choice)))
            case types.Rows(choice):
                names = enumerate(map(ir.Const, self.signatures.row_names(choice)))
                listed = (
                    ir.branch(ir.apply("&", node, ir.Const(1 << i)), name) for i, name in names
                )
                return ir.branch(node, ir.apply("join", ir.Const(", "), *listed))
            case types.Reference():
                return ir.apply("field", node, ir.Const(program.NAME))
            case types.Many(item):
                name = self.spell(Typed(ir.Local("#item"), item))
                return ir.apply("listed", ir.Each(node, "#item", name))
        return ir.branch(node, ir.Const("yes"), ir.Const("no")) if type_ == FLAG else node

    def lower(self, expression: x.Expression, hint: Type | None = None) -> Typed:
        """The hint, which need not be met, says which choice a bare name may be a row of."""
        match expression:
            case x.Numeral(_, number, "d"):
                return Typed(ir.apply("roll", ir.Const(number)), DAMAGE)
            case x.Numeral(span, _, "") if isinstance(hint, types.Row) and (
                row := self.signatures.row(hint.choice, span.text)
            ):
                return row
            case x.Numeral(span, number, unit):
                return Typed(ir.Const(number), Number(self.signatures.unit(unit, span)))
            case x.Constant(_, value):
                return Typed(ir.Const(value), NOTHING if value is None else FLAG)
            case x.Text(_, [str(name)]) if isinstance(hint, types.Row):
                return self.signatures.row(hint.choice, name) or self._unknown(
                    expression, name, hint
                )
            case x.Text(_, parts):
                nodes = [part if isinstance(part, str) else self.words(part) for part in parts]
                return Typed(notation.sentence(nodes), TEXT)
            case x.Name():
                return self._name(expression, hint)
            case x.IsGiven(_, name):
                given = ir.Given(self.input(name).name.text)
                return Typed(ir.negation(ir.is_none(given)), FLAG)
            case x.Lookup(_, x.Name(_, owner), name) if key(owner) == "input":
                return self.signatures.value_of(self.input(name))
            case x.Lookup(_, owner, name):
                return self._lookup(owner, name)
            case x.CallExpr():
                return self._call(expression, hint)
            case x.Group(_, inner):
                return self.lower(inner, hint)
            case x.Unary(_, "not", operand):
                return Typed(ir.negation(self.test(operand)), FLAG)
            case x.Unary(_, _, operand):
                node, unit_ = self.number(operand)
                return Typed(arithmetic.negative(node), Number(unit_))
            case x.Binary(_, left, _, x.InUnit(span, _, unit)):
                return Typed(self.expect(left, Number(self.signatures.unit(unit, span))), PLAIN)
            case x.Binary(_, left, operator, right):
                return self._binary(left, operator, right)
            case x.Membership(_, subject, negated, candidates):
                test = self._membership(subject, candidates)
                return Typed(ir.negation(test) if negated else test, FLAG)
            case x.Quantifier():
                return self._quantified(expression)
            case x.CasesExpr(_, arms, otherwise):
                tests = [self.test(test) for test, _ in arms]
                values, type_ = self.alike([*(value for _, value in arms), otherwise], hint)
                return Typed(ir.cases(zip(tests, values, strict=False), values[-1]), type_)
        raise AssertionError(f"cannot lower {expression}")

    def input(self, name: x.Name) -> d.InputDecl:
        return find(self.signatures.members.inputs, "input", name.text, name.span)

    def items(self, over: x.Name) -> tuple[ir.Node, Type]:
        """What `sum over NAME:` goes through, and the type that the name then has."""
        node, type_ = self._name(over, None)
        match type_:
            case types.Many(item):
                return node, item
            case types.Rows(choice):
                return ir.apply("rows", node), types.Row(choice)
            case types.Reference(_, "all"):
                return ir.apply("field", node, ir.Const(program.LINES)), type_
        raise mismatch(over, type_, "entries, a list or a design's lines")

    def _quantified(self, quantifier: x.Quantifier) -> Typed:
        members, over, body = self.signatures.members, quantifier.over, quantifier.body
        input_ = members.inputs.get(key(over.text))
        is_lines = key(over.text) == "line" or (input_ and key(input_.type.span.text) == "lines")
        if is_lines and quantifier.reducer == "any":
            return Typed(ir.AnyLine(self.test(body)), FLAG)
        if not (members.entries or members.parent):
            message = "in a kind with no entries, only `any` may be used, as in `any ammo:`"
            raise error_at("wrong-type", message, over.span)
        (items, item), local = self.items(over), f"#each {key(over.text)}"
        inner = self.binding({**self.bound, key(over.text): Typed(ir.Local(local), item)})
        value = inner.lower(body, FLAG if quantifier.reducer == "any" else None)
        match quantifier.reducer:
            case "any":
                primitive, value = "any", Typed(inner.convert(value, FLAG, body), FLAG)
            case "distinct":
                primitive, value = "distinct", Typed(inner.spell(value), PLAIN)
            case "sum" if value.type == TEXT:
                primitive = "paragraph"
            case reducer:
                node, unit = inner.number(body, value)
                primitive, value = (
                    "total" if reducer == "sum" else "maximum",
                    Typed(node, Number(unit)),
                )
        return Typed(ir.apply(primitive, ir.Each(items, local, value.node)), value.type)

    def _name(self, name: x.Name, hint: Type | None) -> Typed:
        signatures, members, wanted = self.signatures, self.signatures.members, key(name.text)
        if wanted in self.bound:
            return self.bound[wanted]
        if isinstance(hint, types.Row) and (row := signatures.row(hint.choice, name.text)):
            return row
        if rule := members.rules.get(wanted):
            return self._use(rule, name, ())
        if input_ := members.inputs.get(wanted):
            return signatures.value_of(input_)
        if wanted == "kind":
            return Typed(ir.Const((members.parent or members).kind.name.text), TEXT)
        found = signatures.context(name.text) or signatures.option(name.text)
        return found or self._unknown(name, name.text, hint)

    def _unknown(self, expression: x.Expression, name: str, hint: Type | None) -> Typed:
        known = [*self.bound, *self.signatures.names()]
        if isinstance(hint, types.Row):
            known = self.signatures.row_names(hint.choice)
        subtract = "to subtract, put spaces around the `-`" if "-" in name else None
        members, advice = self.signatures.members, respelling(expression.span, known, subtract)
        if hint == FLAG and any(key(name) in table.rows for table in members.tables.values()):
            advice = f"compare an input with it: `INPUT is {name}`, or `INPUT in (..., {name})`"
        message = f"a {members.kind.name.text} has nothing called `{excerpt(name)}`"
        raise error_at("unknown-name", message, expression.span, advice)

    def _use(self, rule: d.RuleDecl, name: x.Name, arguments: Sequence[x.Expression]) -> Typed:
        count_arguments(name, arguments, len(rule.parameters), len(rule.parameters))
        wanted = (self.signatures.resolve(type_) for _, type_ in rule.parameters)
        nodes = tuple(map(self.expect, arguments, wanted))
        return Typed(ir.Call(rule_id(rule), nodes), self.signatures.resolve(rule.type))

    def _call(self, call: x.CallExpr, hint: Type | None) -> Typed:
        rules, name = self.signatures.members.rules, call.function
        rule, function = rules.get(key(name.text)), self.functions.get(key(name.text))
        # A house rule may take the name of a function, but not from the shipped rules.
        shadows = rule and rule.parameters and Origin(call.span).is_house_rule
        if rule and (shadows or not function):
            return self._use(rule, name, call.arguments)
        if not function:
            known = [
                *self.functions,
                *(each.name.text for each in rules.values() if each.parameters),
            ]
            message = f"there is no function `{name.text}`"
            raise error_at("unknown-name", message, name.span, respelling(name.span, known))
        count_arguments(name, call.arguments, function.least, function.most)
        return function.lower(self, call.arguments, hint)

    def _lookup(self, owner: x.Expression, name: x.Name) -> Typed:
        node, type_ = self.lower(owner)
        if isinstance(type_, types.Reference):
            field, type_ = self.signatures.field(type_, name)
            return Typed(ir.apply("field", node, ir.Const(field)), type_)
        if fields := notation.FIELDS.get(DAMAGE if type_ == TEXT else type_):
            if not (field := next((each for each in fields if key(each) == key(name.text)), "")):
                message = f"{type_} has no `{name.text}`"
                raise error_at("unknown-name", message, name.span, respelling(name.span, fields))
            return Typed(ir.apply(field, node), fields[field])
        if not isinstance(type_, types.Row):
            raise mismatch(owner, type_, "a row or a design")
        table = self.signatures.members.tables[type_.choice]
        column = find(table.columns, "column", name.text, name.span)
        return Typed(
            ir.Call(column_id(table, column), (node,)), self.signatures.resolve(column.type)
        )

    def _binary(self, left: x.Expression, operator: str, right: x.Expression) -> Typed:
        lowered = self.lower(left) if operator in ("+", "-", "*", "/") else None
        if lowered and lowered.type == DAMAGE:
            return self._adjusted(lowered.node, left, operator, right)
        match operator:
            case "and":
                return Typed(ir.both(self.test(left), self.test(right)), FLAG)
            case "or":
                return Typed(ir.some([self.test(left), self.test(right)]), FLAG)
            case "=" | "!=":
                test = self._membership(left, [right])
                return Typed(test if operator == "=" else ir.negation(test), FLAG)
            case "*" | "/":
                (a, first), (b, second) = self.number(left, lowered), self.number(right)
                unit = first * second if operator == "*" else first / second
                return Typed(ir.apply(operator, a, b), Number(unit))
            case "^":
                return self._power(left, right)
        (a, b), type_ = self.alike([left, right], first=lowered)
        if type_ == DIVISOR or (type_ in notation.ORDERS and not lowered):
            measure = notation.ORDERS.get(type_, "greatest")
            a, b, type_ = ir.apply(measure, a), ir.apply(measure, b), PLAIN
        if isinstance(type_, Number) and operator in ("+", "-"):
            return Typed(ir.apply(operator, a, b), type_)
        if isinstance(type_, Number | types.Row) and operator not in ("+", "-"):
            return Typed(arithmetic.compare(operator, a, b), FLAG)
        raise mismatch(left, type_, "a number")

    def _adjusted(
        self, dice: ir.Node, left: x.Expression, operator: str, right: x.Expression
    ) -> Typed:
        if operator == "/" or not (
            node := notation.adjusted(dice, operator, self.expect(right, PLAIN))
        ):
            message = f"`{excerpt(left.span.text)}` is damage, which `{operator}` cannot change"
            hint = (
                "change the number of dice, as in `dice(damage_dice * 2)`, or read its `.average`"
            )
            raise error_at("wrong-type", message, left.span, hint)
        return Typed(node, DAMAGE)

    def _power(self, base: x.Expression, exponent: x.Expression) -> Typed:
        (node, unit), power = self.number(base), self.expect(exponent, PLAIN)
        match power:
            case ir.Const(float(times)) if not unit.dimensionless and abs(times) <= _HIGHEST_POWER:
                return Typed(ir.apply("power", node, power), Number(unit**times))
        plain = self.convert(Typed(node, Number(unit)), PLAIN, base)
        return Typed(ir.apply("power", plain, power), PLAIN)

    def _membership(self, subject: x.Expression, candidates: Sequence[x.Expression]) -> ir.Node:
        (value, *others), type_ = self.alike([subject, *candidates])
        members = self.signatures.members
        if key(subject.span.text) == "kind" and value == ir.Const(members.kind.name.text):
            # A kind is also the one that it is `like`.
            names = value, ir.Const(members.model)
            return ir.some(equal(name, each, type_) for name in names for each in others)
        rows = [other.value for other in others if isinstance(other, ir.Const)]
        if isinstance(type_, types.Row) and 1 < len(rows) == len(others):
            return ir.apply("in", value, ir.Const(frozenset(rows)))
        return arithmetic.reuse(value, lambda v: ir.some(equal(v, each, type_) for each in others))


def count_arguments(name: x.Name, arguments: Arguments, least: int, most: int) -> None:
    if not least <= len(arguments) <= most:
        wanted = (
            f"{least} value{'s' * (least != 1)}" if least == most else f"{least} to {most} values"
        )
        message = f"`{name.text}` takes {wanted}, not {len(arguments)}"
        raise error_at("wrong-arguments", message, name.span)


def equal(left: ir.Node, right: ir.Node, type_: Type) -> ir.Node:
    if right == ir.NONE:
        return ir.is_none(left)
    if isinstance(type_, Number):
        return ir.both(ir.negation(ir.is_none(left)), arithmetic.compare("=", left, right))
    return ir.apply("same_text" if type_ in notation.WORDS else "==", left, right)


def mismatch(expression: x.Expression, found: Type, wanted: Type | str) -> DiagnosticError:
    message = f"expected {wanted}, but `{excerpt(expression.span.text)}` is {found}"
    if not (isinstance(found, Number) and isinstance(wanted, Number)):
        declare = wanted == PLAIN and found in (*notation.WORDS, FLAG)
        hint = (
            "a rule is a number unless it says `: text`, `: flag` or the like" if declare else None
        )
        return error_at("wrong-type", message, expression.span, hint)
    if found == PLAIN:
        hint = f"give it a unit, or multiply it by {with_unit('1', units.symbol(wanted.unit))}"
    elif wanted == PLAIN:
        unit = "$" if found.unit.notation == "dollar" else found.unit.notation
        hint = f"say which unit the formula reads, as in `(...) in {unit}`; or give the rule a unit"
    else:
        hint = None
    return error_at("wrong-unit", message, expression.span, hint)
