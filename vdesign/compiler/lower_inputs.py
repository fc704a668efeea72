"""Lower an input to the definition of its value, and to the checks that its declaration implies."""

from __future__ import annotations

from collections.abc import Iterator

from vdesign.base.diagnostics import error_at
from vdesign.base.names import key, listing
from vdesign.compiler import arithmetic, notation, types
from vdesign.compiler.lower_expressions import Lowering, equal
from vdesign.runtime import ir, program
from vdesign.syntax import declarations as d
from vdesign.syntax import expressions as x
from vdesign.syntax.files import spoken
from vdesign.syntax.unparse import unparse

_RESERVED = ("description", "tags")

# A diagnostic's code, whether the check fails, its message and its hint.
ImpliedCheck = tuple[str, ir.Node, ir.Node, str | None]


class LoweredInput:
    def __init__(self, lowering: Lowering, input_: d.InputDecl) -> None:
        self._lowering, self._input, self._members = lowering, input_, lowering.symbols.members
        self._name, self._raw = input_.name.text, ir.Given(input_.name.text)
        self._type = type_ = lowering.symbols.resolve(input_.type)
        self._form = lowering.symbols.form(input_.type)
        self._refuse_clashes()
        given: ir.Node = self._raw
        if self._form.sort in program.WORDED:  # A design types it as text.
            self._form, given = program.Form("text"), notation.read(given, type_)
        self._given = ir.cases(self._conversions(given), given)
        default, harmless = input_.default and input_.default.expression, input_.harmless
        self._default = lowering.expect(default, type_) if default else ir.NONE
        self._harmless = lowering.expect(harmless, type_) if harmless else ir.NONE
        if self._form.sort == "list":
            self._default = self._harmless = ir.Const(0)
        self._required = not input_.default and self._form.sort != "list"
        self._applies = ir.Call(ir.Key("applies", self._name)) if input_.only_when else ir.YES
        bounds = {"<": input_.least, "<=": input_.above, ">": input_.most}
        # By the relation to it that is out of range, each bound as written and as lowered.
        self._bounds = {r: (b, lowering.expect(b, type_)) for r, b in bounds.items() if b}

    def value(self) -> ir.Node:
        is_absent = ir.is_none(self._raw if self._input.conversions else self._given)
        fallback = ir.branch(self._applies, self._default, self._harmless)
        return ir.NONE if self._input.ignored else ir.branch(is_absent, fallback, self._given)

    def description(self) -> program.Input:
        input_, default, symbols = self._input, self._default, self._lowering.symbols
        always_there = isinstance(default, ir.Const) and default != ir.NONE and not input_.only_when
        constants = {
            relation: node.value
            for relation, (_, node) in self._bounds.items()
            if isinstance(node, ir.Const) and isinstance(node.value, float)
        }
        return program.Input(
            self._name,
            input_.synonyms,
            self._form,
            slot=list(self._members.inputs).index(key(self._name)),
            value=ir.Key("input", self._name),
            applies=ir.Key("applies", self._name) if input_.only_when else None,
            about=input_.about,
            default=None if self._required else _default_in_words(input_),
            optional=self._form.sort == "list" or not (self._required or always_there),
            bounds=(constants.get("<"), constants.get(">")),
            ignored=input_.ignored,
            origin=str(input_.origin),
            conversions=tuple(
                (tuple(word.text for word in each.names), symbols.form(each.type))
                for each in input_.conversions
            ),
            advice=self._members.advice.get(key(self._name)),
        )

    def checks(self) -> Iterator[ImpliedCheck]:
        input_, name, kind = self._input, self._name, self._members.kind.name.text
        is_given, is_left_out = ir.is_some(self._raw), ir.both(ir.is_none(self._raw), self._applies)
        if input_.only_when:
            allowed = ir.some([self._applies, equal(self._given, self._harmless, self._type)])
            message = ir.Const(f"`{name}` does not apply to this {kind}")
            scope = input_.only_for and f"for {input_.only_for}"
            hint = f"it is only {scope or f'when {unparse(input_.only_when)}'}"
            yield "irrelevant-input", ir.both(is_given, ir.negation(allowed)), message, hint
        if self._required and not input_.ignored:
            message = ir.Const(f"this {kind} needs `{name}`")
            yield "missing-input", is_left_out, message, self._how_to_give()
        # A removed row is banned even to the designs that would get it by default.
        if input_.default and (banned := list(self._removed_rows())):
            fails = ir.both(is_left_out, ir.some(test for test, _ in banned))
            yield "unavailable", fails, ir.cases(banned, ir.NONE), f"add a line `{name}: ...`"
        if self._bounds:
            bounds = self._bounds.items()
            outside = ir.some(arithmetic.compare(r, self._raw, node) for r, (_, node) in bounds)
            fails = ir.both(ir.both(is_given, self._applies), outside)
            yield "out-of-range", fails, self._range_message(), None

    def _refuse_clashes(self) -> None:
        input_, name, members = self._input, self._name, self._members
        if key(name) in _RESERVED:
            raise error_at("repeated-name", f"every design already has `{name}`", input_.name.span)
        if (rule := members.rules.get(key(name))) and not rule.display:
            newer = max(input_, rule, key=lambda member: member.origin.is_house_rule)
            message = f"`{name}` is the name of both an input and a rule"
            raise error_at("repeated-name", message, newer.name.span, "choose another name")
        lines = (each for each in members.inputs.values() if each.type.word == "lines")
        if self._form.sort == "lines" and input_ is not next(lines):
            raise error_at("wrong-type", "a kind may have one input of `lines`", input_.type.span)

    def _conversions(self, given: ir.Node) -> Iterator[tuple[ir.Node, ir.Node]]:
        """For each `also` clause: whether the design gives its figure, and the row picked."""
        for number, each in enumerate(self._input.conversions):
            type_ = self._lowering.symbols.resolve(each.type)
            if not (isinstance(self._type, types.Row) and isinstance(type_, types.Number)):
                raise error_at("wrong-type", "`also` picks a row by a figure", each.names[0].span)
            figure = ir.apply("converted", given, ir.Const(number))
            scope = self._lowering.binding({key(each.names[0].text): types.Typed(figure, type_)})
            yield ir.is_some(figure), scope.expect(each.formula, self._type)

    def _how_to_give(self) -> str:
        measure, choice, about = self._form.measure, self._form.choice, self._input.about
        hint = f"add a line `{self._name}: ...`" + (f" with {measure.dimension}" if measure else "")
        if choice and 0 < len(choice.available) <= 12:
            return f"{hint} with {listing(choice.available, 'or')}"
        return f"{hint}: {about}" if about else hint

    def _removed_rows(self) -> Iterator[tuple[ir.Node, ir.Node]]:
        """For each row that a patch removed: whether the input has it, and the message."""
        if isinstance(self._type, types.Row):
            table = self._members.tables[self._type.choice]
            value, off = ir.Call(ir.Key("input", self._name)), table.off
            for place, (name, row) in enumerate(table.rows.items()):
                if name in table.removed:
                    message = f"`{self._name}` defaults to `{row.name.text}`, which {off[name]}"
                    yield ir.apply("==", value, ir.Const(place)), ir.Const(message)

    def _range_message(self) -> ir.Node:
        input_, bounds, words = self._input, self._bounds, self._lowering.words
        if not isinstance(self._type, types.Number):
            first, _ = next(iter(bounds.values()))
            raise error_at("wrong-type", "only a number can have bounds", first.span)
        leads = {
            "<": " from " if input_.most else " at least ",
            "<=": " more than ",
            ">": " to " if input_.least else " and at most " if input_.above else " at most ",
        }
        pairs = ((ir.Const(leads[relation]), words(each)) for relation, (each, _) in bounds.items())
        allowed = notation.sentence([piece for pair in pairs for piece in pair])
        if input_.least and input_.most:
            only = notation.sentence([ir.Const(" "), words(input_.most)])
            allowed = ir.branch(equal(bounds["<"][1], bounds[">"][1], self._type), only, allowed)
        found = notation.written("digits", self._raw, self._type.unit)
        return notation.sentence([f"`{self._name}` must be", allowed, ", not ", found])


def _default_in_words(input_: d.InputDecl) -> str:
    expression = input_.default.expression if input_.default else None
    if isinstance(expression, x.CasesExpr | x.CallExpr | x.Binary):
        return "worked out"
    return spoken(expression.span).replace("_", " ") if expression else "none"
