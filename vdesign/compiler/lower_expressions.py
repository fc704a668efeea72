"""Check an expression's names, types and units, and lower it to the core.

This is the one place that says what each construct and built-in function means. Building,
explaining and searching all run the nodes that it returns.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce

from attrs import Factory, frozen

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, error_at, respelling
from vdesign.base.figures import with_unit
from vdesign.base.names import did_you_mean, excerpt, key
from vdesign.base.source import Origin, Span
from vdesign.compiler import arithmetic, notation, types, units
from vdesign.compiler.library import find
from vdesign.compiler.symbols import Symbols
from vdesign.compiler.types import DAMAGE, DIVISOR, FLAG, NOTHING, PLAIN, ROF, TEXT, Number, Typed
from vdesign.runtime import ir, program
from vdesign.syntax import declarations as d
from vdesign.syntax import expressions as x

_ZERO = Typed(ir.ZERO, PLAIN)
_HIGHEST_POWER = 10
_ROUNDINGS = {"round": arithmetic.nearest, "floor": arithmetic.floor, "ceiling": arithmetic.ceiling}
# Functions that are the primitive of the same name: the result's type, then the parameters'.
_PRIMITIVES: dict[str, tuple[types.Type, ...]] = {
    **dict.fromkeys(("sqrt", "cbrt", "log10"), (PLAIN, PLAIN)),
    "roll": (DAMAGE, PLAIN),
    "attack": (DAMAGE, DAMAGE, DIVISOR, DAMAGE, DAMAGE, TEXT),
    "burst": (ROF, PLAIN, PLAIN, FLAG),
    "singly": (ROF, PLAIN),
    "against": (TEXT, TEXT, TEXT, PLAIN),
}
# The least and the most arguments of each built-in function.
FUNCTIONS = {
    **dict.fromkeys(("sqrt", "cbrt", "log10", "abs", "roll", "singly"), (1, 1)),
    **dict.fromkeys(("figure", "digits", "signed", "bare", "written"), (1, 1)),
    **dict.fromkeys(_ROUNDINGS, (1, 2)),
    **dict.fromkeys(("burst", "against"), (1, 3)),
    **dict.fromkeys(("step", "explained", "fixed", "volley"), (2, 2)),
    **dict.fromkeys(("min", "max", "either", "join"), (2, limits.NESTING)),
    "attack": (2, 5),
}

Arguments = Sequence[x.Expression]
Type = types.Type


@frozen
class Lowering:
    """Lowers expressions within one kind, and remembers each result."""

    symbols: Symbols
    bound: Mapping[str, Typed] = Factory(dict)  # parameters, by key
    _lowered: dict[tuple[x.Expression, Type | None], Typed] = Factory(dict)

    def binding(self, bound: Mapping[str, Typed]) -> Lowering:
        return Lowering(self.symbols, {**self.bound, **bound}) if bound else self

    def lower(self, expression: x.Expression, hint: Type | None = None) -> Typed:
        """The hint, which need not be met, says which choice a bare name may be a row of."""
        if (found := self._lowered.get((expression, hint))) is None:
            found = self._lowered[expression, hint] = self._lower(expression, hint)
        return found

    def expect(self, expression: x.Expression, wanted: Type) -> ir.Node:
        return self.convert(self.lower(expression, wanted), wanted, expression)

    def test(self, condition: x.Expression | None) -> ir.Node:
        return self.expect(condition, FLAG) if condition else ir.YES

    def number(self, expression: x.Expression) -> tuple[ir.Node, units.Unit]:
        node, type_ = value = self.lower(expression)
        if type_ == DIVISOR:
            return self.convert(value, PLAIN, expression), units.ONE
        if not isinstance(type_, Number):
            raise _mismatch(expression, type_, "a number")
        return node, type_.unit

    def words(self, expression: x.Expression) -> ir.Node:
        return self.spell(self.lower(expression))

    def input(self, name: x.Name) -> d.InputDecl:
        return find(self.symbols.members.inputs, "input", name.text, name.span)

    def convert(self, value: Typed, wanted: Type, expression: x.Expression) -> ir.Node:
        """The same value in the wanted type. `none` has every type, and zero every unit."""
        node, found = value
        if found in (wanted, NOTHING) or (value == _ZERO and isinstance(wanted, Number)):
            return node
        if not (isinstance(found, Number) and isinstance(wanted, Number)):
            if (converted := notation.convert(value, wanted)) is not None:
                return converted
        elif (factor := units.factor(found.unit, wanted.unit)) == 1:
            return node
        elif factor is not None:
            return arithmetic.unless_none(node, lambda v: ir.apply("*", v, ir.Const(factor)))
        raise _mismatch(expression, found, wanted)

    def spell(self, value: Typed) -> ir.Node:
        """Any value as text: a figure with its unit, a row by its name."""
        node, type_ = value
        match type_:
            case Number(unit):
                return notation.written("precise", node, unit)
            case types.Row(choice):
                return ir.select(node, map(ir.Const, self.symbols.choice(choice).names))
            case types.Rows(choice):
                names = enumerate(map(ir.Const, self.symbols.choice(choice).names))
                listed = (ir.branch(ir.apply("&", node, ir.Const(1 << i)), n) for i, n in names)
                return ir.branch(node, ir.apply("join", ir.Const(", "), *listed))
            case types.Reference():
                return ir.field(node, program.NAME)
            case types.Many(item):
                name = self.spell(Typed(ir.Local("#item"), item))
                return ir.apply("listed", ir.Each(node, "#item", name))
        return ir.branch(node, ir.Const("yes"), ir.Const("no")) if type_ == FLAG else node

    def items(self, over: x.Name) -> Typed:
        """The items that `sum over NAME:` goes through, and the type of each."""
        node, type_ = self.lower(over)
        match type_:
            case types.Many(item):
                return Typed(node, item)
            case types.Rows(choice):
                return Typed(ir.apply("rows", node), types.Row(choice))
            case types.Reference(_, "all"):
                return Typed(ir.field(node, program.LINES), type_)
        raise _mismatch(over, type_, "entries, a list or a design's lines")

    def rule_called(self, call: x.CallExpr) -> d.RuleDecl | None:
        """A house rule may take the name of a built-in function, but not from the shipped rules."""
        rule = self.symbols.members.rules.get(name := key(call.function.text))
        shadows = rule and rule.parameters and Origin(call.span).is_house_rule
        return rule if shadows or name not in FUNCTIONS else None

    def _lower(self, expression: x.Expression, hint: Type | None) -> Typed:
        match expression:
            case x.Name():
                return self._name(expression, hint)
            case x.NumberExpr(_, number, "d"):
                return Typed(ir.apply("roll", ir.Const(number)), DAMAGE)
            case x.NumberExpr(span, number, unit):
                row = self.symbols.row(hint, span.text) if not unit else None
                return row or Typed(ir.Const(number), _in_unit(unit, span))
            case x.Constant(_, value):
                return Typed(ir.Const(value), NOTHING if value is None else FLAG)
            case x.Text(_, [str(name)]) if isinstance(hint, types.Row):
                return self.symbols.row(hint, name) or self._unknown(expression, name, hint)
            case x.Text(_, parts):
                nodes = [part if isinstance(part, str) else self.words(part) for part in parts]
                return Typed(notation.sentence(nodes), TEXT)
            case x.IsGiven(_, name):
                return Typed(ir.is_some(ir.Given(self.input(name).name.text)), FLAG)
            case x.Lookup(_, x.Name(_, owner), name) if key(owner) == "input":
                return self.symbols.value_of(self.input(name))
            case x.Lookup(_, owner, name):
                return self._lookup(owner, name)
            case x.CallExpr(_, name, arguments):
                rule = self.rule_called(expression)
                return self._use(rule, name, arguments) if rule else self._call(expression, hint)
            case x.Group(_, inner):
                return self.lower(inner, hint)
            case x.Unary(_, "not", operand):
                return Typed(ir.negation(self.test(operand)), FLAG)
            case x.Unary(_, _, operand):
                node, unit_ = self.number(operand)
                return Typed(arithmetic.negative(node), Number(unit_))
            case x.Binary(_, left, _, x.InUnit(span, _, unit)):
                return Typed(self.expect(left, _in_unit(unit, span)), PLAIN)
            case x.Binary(_, left, "=" | "!=" as operator, right):
                return self._membership(left, [right], negated=operator == "!=")
            case x.Binary(_, left, operator, right):
                return self._binary(left, operator, right)
            case x.Membership(_, subject, negated, candidates):
                return self._membership(subject, candidates, negated)
            case x.Quantifier(_, over, body, reducer):
                return self._quantified(over, body, reducer)
            case x.CasesExpr(_, arms, otherwise):
                tests = [self.test(test) for test, _ in arms]
                values, type_ = self._alike([*(value for _, value in arms), otherwise], hint)
                return Typed(ir.cases(zip(tests, values, strict=False), values[-1]), type_)
        raise AssertionError(f"cannot lower {expression}")

    def _alike(self, arguments: Arguments, hint: Type | None = None) -> tuple[list[ir.Node], Type]:
        """Several values in one type: the hint if it is a unit of theirs, else the first's."""
        values, telling = list[Typed](), list[Type]()
        for expression in arguments:
            values.append(value := self.lower(expression, hint))
            if value != _ZERO and value.type != NOTHING:
                telling.append(value.type)
                hint = hint or value.type
        common = telling[0] if telling else PLAIN if _ZERO in values else NOTHING
        if isinstance(hint, Number) and isinstance(common, Number):
            common = hint if not telling or units.factor(common.unit, hint.unit) else common
        elif len(set(telling)) > 1 and set(telling) & {*notation.WORDS}:
            common = notation.common_type(telling, hint)
        pairs = zip(values, arguments, strict=True)
        return [self.convert(value, common, expression) for value, expression in pairs], common

    def _name(self, name: x.Name, hint: Type | None) -> Typed:
        symbols, members, wanted = self.symbols, self.symbols.members, key(name.text)
        if found := self.bound.get(wanted) or symbols.row(hint, name.text):
            return found
        if rule := members.rules.get(wanted):
            return self._use(rule, name, ())
        if input_ := members.inputs.get(wanted):
            return symbols.value_of(input_)
        if wanted == "kind":
            return Typed(ir.Const((members.parent or members).kind.name.text), TEXT)
        found = symbols.context.get(wanted) or symbols.option(name.text)
        return found or self._unknown(name, name.text, hint)

    def _unknown(self, expression: x.Expression, name: str, hint: Type | None) -> Typed:
        known = [*self.bound, *self.symbols.names()]
        if isinstance(hint, types.Row):
            known = list(self.symbols.choice(hint.choice).names)
        elif hint != FLAG:
            self.symbols.members.refuse_synonym(x.Name(expression.span, name), "unknown-name")
        subtract = "to subtract, put spaces around the `-`" if "-" in name else None
        members, advice = self.symbols.members, respelling(expression.span, known, subtract)
        if hint == FLAG and any(key(name) in table.rows for table in members.tables.values()):
            advice = f"compare an input with it: `INPUT is {name}`, or `INPUT in (..., {name})`"
        message = f"a {members.kind.name.text} has nothing called `{excerpt(name)}`"
        raise error_at("unknown-name", message, expression.span, advice)

    def _use(self, rule: d.RuleDecl, name: x.Name, arguments: Arguments) -> Typed:
        count_arguments(name, arguments, len(rule.parameters), len(rule.parameters))
        wanted = (self.symbols.resolve(type_) for _, type_ in rule.parameters)
        call = ir.Call(ir.Key("rule", rule.name.text), tuple(map(self.expect, arguments, wanted)))
        return Typed(call, self.symbols.resolve(rule.type))

    def _call(self, call: x.CallExpr, hint: Type | None) -> Typed:
        name, arguments, first = key(call.function.text), call.arguments, call.arguments[0]
        if name not in FUNCTIONS:
            rules = self.symbols.members.rules.values()
            known = [*FUNCTIONS, *(rule.name.text for rule in rules if rule.parameters)]
            message, span = f"there is no function `{call.function.text}`", call.function.span
            raise error_at("unknown-name", message, span, respelling(span, known))
        count_arguments(call.function, arguments, *FUNCTIONS[name])
        match name, arguments[1:]:
            case "abs", _:
                node, unit = self.number(first)
                return Typed(ir.apply("abs", node), Number(unit))
            case "round" | "floor" | "ceiling", []:
                return Typed(_ROUNDINGS[name](self.expect(first, PLAIN)), PLAIN)
            case "round" | "floor" | "ceiling", [size]:
                step, unit = self.number(size)
                node = self.expect(first, Number(unit))
                return Typed(arithmetic.in_steps(_ROUNDINGS[name], node, step), Number(unit))
            case "min" | "max" | "either", _:
                nodes, type_ = self._alike(arguments, hint)
                if name != "either" and not isinstance(type_, Number | types.Row):
                    message = f"expected a number, but this is {type_}"
                    raise error_at("wrong-type", message, first.span)
                pick = {"min": arithmetic.lesser, "max": arithmetic.greater}.get(name)
                return Typed(reduce(pick or arithmetic.either, nodes), type_)
            case "step", [steps]:
                node, type_ = self.lower(first, hint)
                if not isinstance(type_, types.Row):
                    raise error_at("wrong-type", f"expected a row, but this is {type_}", first.span)
                rows = ir.Const(len(self.symbols.choice(type_.choice).names))
                return Typed(ir.apply("step", node, self.expect(steps, PLAIN), rows), type_)
            case "explained", [words]:
                self.expect(words, TEXT)  # Only the working reads them.
                return self.lower(first, hint)
            case "join", _:
                return Typed(ir.apply("join", *map(self.words, arguments)), TEXT)
            case "figure" | "digits" | "signed", _:
                return Typed(notation.written(name, *self.number(first)), TEXT)
            case "bare", _:
                return Typed(notation.written("figure", *self.number(first), bare=True), TEXT)
            case "fixed", [places]:
                (node, unit), decimals = self.number(first), self.expect(places, PLAIN)
                return Typed(ir.apply("fixed", node, decimals, notation.unit_of(unit)), TEXT)
            case "written", _:
                if not isinstance(first, x.Name):
                    raise error_at("wrong-type", "`written` takes the name of an input", first.span)
                return Typed(ir.apply("written", ir.Given(self.input(first).name.text)), TEXT)
        result, *wanted = _PRIMITIVES.get(name) or (ROF, PLAIN, _in_unit("s", call.span))  # volley
        return Typed(ir.apply(name, *map(self.expect, arguments, wanted)), result)

    def _lookup(self, owner: x.Expression, name: x.Name) -> Typed:
        node, type_ = self.lower(owner)
        if isinstance(type_, types.Reference):
            field, type_ = self.symbols.field(type_, name)
            return Typed(ir.field(node, field), type_)
        if fields := notation.FIELDS.get(DAMAGE if type_ == TEXT else type_):
            if not (field := next((each for each in fields if key(each) == key(name.text)), "")):
                message = f"{type_} has no `{name.text}`"
                raise error_at("unknown-name", message, name.span, respelling(name.span, fields))
            return Typed(ir.apply(field, node), fields[field])
        if not isinstance(type_, types.Row):
            raise _mismatch(owner, type_, "a row or a design")
        table = self.symbols.members.tables[type_.choice]
        column = find(table.columns, "column", name.text, name.span)
        cell = ir.Call(ir.Key("column", table.choice.name.text, column.name.text), (node,))
        return Typed(cell, self.symbols.resolve(column.type))

    def _binary(self, left: x.Expression, operator: str, right: x.Expression) -> Typed:
        match operator:
            case "+" | "-" | "*" | "/" if self.lower(left).type == DAMAGE:
                return self._adjusted(left, operator, right)
            case "and":
                return Typed(ir.both(self.test(left), self.test(right)), FLAG)
            case "or":
                return Typed(ir.some([self.test(left), self.test(right)]), FLAG)
            case "*" | "/":
                (a, first), (b, second) = self.number(left), self.number(right)
                unit = first * second if operator == "*" else first / second
                return Typed(ir.apply(operator, a, b), Number(unit))
            case "^":
                (base, unit), power = self.number(left), self.expect(right, PLAIN)
                match power:
                    case ir.Const(float(times)) if unit.dimension and abs(times) <= _HIGHEST_POWER:
                        return Typed(ir.apply("power", base, power), Number(unit**times))
                plain = self.convert(Typed(base, Number(unit)), PLAIN, left)
                return Typed(ir.apply("power", plain, power), PLAIN)
        ((a, b), type_), is_sum = self._alike([left, right]), operator in ("+", "-")
        if type_ == DIVISOR or (type_ in notation.ORDERS and not is_sum):
            a, b, type_ = *(ir.apply(notation.ORDERS[type_], each) for each in (a, b)), PLAIN
        if isinstance(type_, Number) and is_sum:
            return Typed(ir.apply(operator, a, b), type_)
        if isinstance(type_, Number | types.Row) and not is_sum:
            return Typed(arithmetic.compare(operator, a, b), FLAG)
        raise _mismatch(left, type_, "a number")

    def _adjusted(self, dice: x.Expression, sign: str, amount: x.Expression) -> Typed:
        node = self.lower(dice).node
        if sign != "/" and (roll := notation.adjusted(node, sign, self.expect(amount, PLAIN))):
            return Typed(roll, DAMAGE)
        message = f"`{excerpt(dice.span.text)}` is damage, which `{sign}` cannot change"
        hint = "change the number of dice, as in `dice(damage_dice * 2)`, or read its `.average`"
        raise error_at("wrong-type", message, dice.span, hint)

    def _membership(self, subject: x.Expression, candidates: Arguments, negated: bool) -> Typed:
        (value, *others), type_ = self._alike([subject, *candidates])
        rows = [other.value for other in others if isinstance(other, ir.Const)]
        members = self.symbols.members
        if key(subject.span.text) == "kind" and value == ir.Const(members.kind.name.text):
            names = value, ir.Const(members.model)  # A kind is also the one that it is `like`.
            test = ir.some(equal(name, each, type_) for name in names for each in others)
        elif isinstance(type_, types.Row) and 1 < len(rows) == len(others):
            test = ir.apply("in", value, ir.Const(frozenset(rows)))
        else:
            test = arithmetic.reuse(value, lambda v: ir.some(equal(v, o, type_) for o in others))
        return Typed(ir.negation(test) if negated else test, FLAG)

    def _quantified(self, over: x.Name, body: x.Expression, reducer: str) -> Typed:
        members = self.symbols.members
        input_ = members.inputs.get(key(over.text))
        is_lines = key(over.text) == "line" or (input_ and input_.type.word == "lines")
        if is_lines and reducer == "any":
            return Typed(ir.AnyLine(self.test(body)), FLAG)
        if not (members.entries or members.parent):
            message = "in a kind with no entries, only `any` may be used, as in `any ammo:`"
            raise error_at("wrong-type", message, over.span)
        (items, item), local = self.items(over), f"#each {key(over.text)}"
        inner = self.binding({key(over.text): Typed(ir.Local(local), item)})
        if reducer == "any":
            primitive, value = "any", Typed(inner.test(body), FLAG)
        elif reducer == "distinct":
            primitive, value = "distinct", Typed(inner.words(body), PLAIN)
        elif reducer == "sum" and inner.lower(body).type == TEXT:
            primitive, value = "paragraph", inner.lower(body)
        else:
            node, unit = inner.number(body)
            primitive, value = "total" if reducer == "sum" else "maximum", Typed(node, Number(unit))
        return Typed(ir.apply(primitive, ir.Each(items, local, value.node)), value.type)


def count_arguments(name: x.Name, arguments: Arguments, least: int, most: int) -> None:
    if not least <= len(arguments) <= most:
        wanted = f"{least} to {most}" if least < most else str(least)
        message = f"`{name.text}` takes {wanted} value{'s' * (most != 1)}, not {len(arguments)}"
        raise error_at("wrong-arguments", message, name.span)


def equal(left: ir.Node, right: ir.Node, type_: Type) -> ir.Node:
    if right == ir.NONE:
        return ir.is_none(left)
    if isinstance(type_, Number):
        return ir.both(ir.is_some(left), arithmetic.compare("=", left, right))
    return ir.apply("same_text" if type_ in notation.WORDS else "==", left, right)


def _in_unit(written: str, span: Span) -> Number:
    if (unit := units.parse(written)) is None:
        hint = did_you_mean(written, units.SYMBOLS, "put spaces around `*` and `/`")
        raise error_at("unknown-unit", f"there is no unit `{written}`", span, hint)
    return Number(unit)


def _mismatch(expression: x.Expression, found: Type, wanted: Type | str) -> DiagnosticError:
    message = f"expected {wanted}, but `{excerpt(expression.span.text)}` is {found}"
    hint = None
    if not (isinstance(found, Number) and isinstance(wanted, Number)):
        if wanted == PLAIN and found in (*notation.WORDS, FLAG):
            hint = "a rule is a number unless it says `: text`, `: flag` or the like"
        elif (wanted, found) == (types.DAMAGE, PLAIN):
            hint = "write dice, such as `2d`; for points, use the damage's `.average`"
        return error_at("wrong-type", message, expression.span, hint)
    if found == PLAIN:
        hint = f"give it a unit, or multiply it by {with_unit('1', units.symbol(wanted.unit))}"
    elif wanted == PLAIN:
        unit = "$" if found.unit.notation == "dollar" else found.unit.notation
        hint = f"say which unit the formula reads, as in `(...) in {unit}`; or give the rule a unit"
    return error_at("wrong-unit", message, expression.span, hint)
