"""Lower an input to the definition of its value, and to the checks that its declaration implies."""

from __future__ import annotations

from vdesign.base.diagnostics import error_at
from vdesign.base.names import key, listing
from vdesign.compiler import arithmetic, notation, types
from vdesign.compiler.analysis import Analysis
from vdesign.compiler.lowering import equal
from vdesign.compiler.members import ChoiceTable
from vdesign.compiler.signatures import input_id
from vdesign.runtime import ir, program
from vdesign.syntax import declarations as d
from vdesign.syntax import expressions as x
from vdesign.syntax.files import spoken
from vdesign.syntax.unparse import unparse

_RESERVED = ("description", "tags")


def lower_input(analysis: Analysis, input_: d.InputDecl) -> None:
    lowering, name = analysis.lowering, input_.name.text
    type_, form = lowering.signatures.resolve(input_.type), analysis.form(input_.type)
    if key(name) in _RESERVED:
        raise error_at("repeated-name", f"every design already has `{name}`", input_.name.span)
    if (rule := analysis.members.rules.get(key(name))) and not rule.display:
        newer = max(input_, rule, key=lambda member: member.origin.is_house_rule)
        message = f"`{name}` is the name of both an input and a rule"
        raise error_at("repeated-name", message, newer.name.span, "choose another name")
    if form.sort == "lines" and any(each.form.sort == "lines" for each in analysis.inputs):
        raise error_at("wrong-type", "a kind may have one input of `lines`", input_.type.span)
    given: ir.Node = ir.Given(name)
    if form.sort in program.WORDED:  # A design types it as text.
        form, given = program.Form("text"), notation.read(given, type_)
    given = _converted(analysis, input_, type_, given)
    default = lowering.expect(input_.default.expression, type_) if input_.default else ir.NONE
    harmless = lowering.expect(input_.harmless, type_) if input_.harmless else ir.NONE
    if form.sort == "list":
        default = harmless = ir.Const(0)
    applies: ir.Node = ir.YES
    if input_.only_when:
        test = lowering.test(input_.only_when)
        applies = ir.Call(analysis.define(ir.Key("applies", name), input_, test, remembered=True))
    value = ir.branch(
        ir.is_none(ir.Given(name) if input_.conversions else given),
        ir.branch(applies, default, harmless),
        given,
    )
    analysis.define(input_id(input_), input_, ir.NONE if input_.ignored else value, remembered=True)

    required = not input_.default and form.sort != "list"
    always_there = isinstance(default, ir.Const) and default != ir.NONE and not input_.only_when
    if input_.only_when:
        _check_applies(analysis, input_, applies, equal(given, harmless, type_))
    if required and not input_.ignored:
        _check_given(analysis, input_, applies, form)
    if input_.default and isinstance(type_, types.Row):
        _check_default(analysis, input_, analysis.members.tables[type_.choice], applies)
    analysis.inputs.append(
        program.Input(
            name,
            input_.synonyms,
            form,
            slot=len(analysis.inputs),
            value=input_id(input_),
            applies=applies.name if isinstance(applies, ir.Call) else None,
            about=input_.about,
            default=None if required else _default(input_),
            optional=form.sort == "list" or not (required or always_there),
            bounds=_check_bounds(analysis, input_, type_, ir.both(_is_given(input_), applies)),
            ignored=input_.ignored,
            origin=str(input_.origin),
            conversions=tuple(
                (tuple(word.text for word in each.names), analysis.form(each.type))
                for each in input_.conversions
            ),
            advice=analysis.members.advice.get(key(name)),
        )
    )


def _converted(
    analysis: Analysis, input_: d.InputDecl, wanted: types.Type, given: ir.Node
) -> ir.Node:
    """The value given, or else what one of the input's `also` formulas makes of a figure."""
    lowering, arms = analysis.lowering, []
    for number, each in enumerate(input_.conversions):
        type_ = lowering.signatures.resolve(each.type)
        if not (isinstance(wanted, types.Row) and isinstance(type_, types.Number)):
            raise error_at("wrong-type", "`also` picks a row by a figure", each.names[0].span)
        figure = ir.apply("converted", given, ir.Const(number))
        scope = lowering.binding({key(each.names[0].text): types.Typed(figure, type_)})
        arms.append((ir.negation(ir.is_none(figure)), scope.expect(each.formula, wanted)))
    return ir.cases(arms, given) if arms else given


def note_ignored(analysis: Analysis) -> None:
    """A sheet says which of a design's inputs its rules pass over."""
    if ignored := [each for each in analysis.members.inputs.values() if each.ignored]:
        names = (ir.branch(_is_given(each), ir.Const(each.name.text)) for each in ignored)
        listed = ir.apply("join", ir.Const(", "), *names)
        text = notation.sentence(["Given, but not used by these rules: ", listed, "."])
        analysis.notes["unused-inputs"] = analysis.define(
            ir.Key("note", "unused-inputs"), ignored[0], text
        )


def _default(input_: d.InputDecl) -> str:
    expression = input_.default.expression if input_.default else None
    if isinstance(expression, x.CasesExpr | x.CallExpr | x.Binary):
        return "worked out"
    return spoken(expression.span).replace("_", " ") if expression else "none"


def _is_given(input_: d.InputDecl) -> ir.Node:
    return ir.negation(ir.is_none(ir.Given(input_.name.text)))


def _check_applies(
    analysis: Analysis, input_: d.InputDecl, applies: ir.Node, excused: ir.Node
) -> None:
    only_when = input_.only_when
    assert only_when
    fails = ir.both(_is_given(input_), ir.negation(ir.some([applies, excused])))
    scope = f"for {input_.only_for}" if input_.only_for else f"when {unparse(only_when)}"
    message = f"`{input_.name.text}` does not apply to this {analysis.members.kind.name.text}"
    _add(analysis, input_, "irrelevant-input", fails, ir.Const(message), f"it is only {scope}")


def _check_given(
    analysis: Analysis, input_: d.InputDecl, applies: ir.Node, form: program.Form
) -> None:
    name = input_.name.text
    hint = f"add a line `{name}: ...`" + (f" with {form.measure.dimension}" if form.measure else "")
    if form.choice and 0 < len(form.choice.available) <= 12:
        hint += f" with {listing(form.choice.available, 'or')}"
    elif input_.about:
        hint += f": {input_.about}"
    message = ir.Const(f"this {analysis.members.kind.name.text} needs `{name}`")
    fails = ir.both(ir.is_none(ir.Given(name)), applies)
    _add(analysis, input_, "missing-input", fails, message, hint)


def _check_default(
    analysis: Analysis, input_: d.InputDecl, table: ChoiceTable, applies: ir.Node
) -> None:
    """A removed row is banned to those who leave the input out, too."""
    name, value = input_.name.text, ir.Call(input_id(input_))
    reasons = [
        (
            ir.apply("==", value, ir.Const(place)),
            ir.Const(f"`{name}` defaults to `{row.name.text}`, which {table.off[each]}"),
        )
        for place, (each, row) in enumerate(table.rows.items())
        if each in table.removed
    ]
    if reasons:
        defaulted = ir.both(ir.negation(_is_given(input_)), applies)
        fails = ir.both(defaulted, ir.some(test for test, _ in reasons))
        hint = f"add a line `{name}: ...`"
        _add(analysis, input_, "unavailable", fails, ir.cases(reasons, ir.NONE), hint)


def _check_bounds(
    analysis: Analysis, input_: d.InputDecl, type_: types.Type, relevant: ir.Node
) -> tuple[float | None, float | None]:
    lowering, given = analysis.lowering, ir.Given(input_.name.text)
    bounds = [
        (words, relation, bound, lowering.expect(bound, type_))
        for words, relation, bound in (
            ("from " if input_.most else "at least ", "<", input_.least),
            ("more than ", "<=", input_.above),
            ("to " if input_.least else "at most ", ">", input_.most),
        )
        if bound
    ]
    if not bounds:
        return None, None
    if not isinstance(type_, types.Number):
        raise error_at("wrong-type", "only a number can have bounds", bounds[0][2].span)
    pieces: list[ir.Node] = []
    for words, _, bound, _ in bounds:
        joint = " and " if words == "at most " and input_.above else " "
        pieces += [ir.Const(joint + words), lowering.words(bound)]
    allowed = notation.sentence(pieces)
    if input_.least and input_.most:
        only = notation.sentence([ir.Const(" "), lowering.words(input_.most)])
        allowed = ir.branch(equal(bounds[0][3], bounds[-1][3], type_), only, allowed)
    found = notation.written("digits", given, type_.unit)
    message = [ir.Const(f"`{input_.name.text}` must be"), allowed, ir.Const(", not "), found]
    outside = ir.some(arithmetic.compare(relation, given, node) for _, relation, _, node in bounds)
    _add(analysis, input_, "out-of-range", ir.both(relevant, outside), notation.sentence(message))
    constants = {
        relation: node.value
        for _, relation, _, node in bounds
        if isinstance(node, ir.Const) and isinstance(node.value, float)
    }
    return constants.get("<"), constants.get(">")


def _add(
    analysis: Analysis,
    input_: d.InputDecl,
    code: str,
    fails: ir.Node,
    message: ir.Node,
    hint: str | None = None,
) -> None:
    name = input_.name.text
    analysis.checks.append(
        program.Check(
            code,
            "error",
            analysis.define(ir.Key("fails", name, code), input_, fails),
            analysis.define(ir.Key("message", name, code), input_, message),
            analysis.define(ir.Key("hint", name, code), input_, ir.Const(hint)) if hint else None,
            at=input_.name.text,
            item=None,
            origin=str(input_.origin),
            spoils=True,
        )
    )
