"""Lower requirements, warnings and notes to definitions."""

from __future__ import annotations

from attrs import evolve

from vdesign.base.diagnostics import error_at
from vdesign.base.names import key
from vdesign.compiler import arithmetic, notation, types
from vdesign.compiler.analysis import Analysis
from vdesign.compiler.library import find
from vdesign.compiler.lowering import Lowering, count_arguments
from vdesign.runtime import ir, program
from vdesign.syntax import declarations as d
from vdesign.syntax import expressions as x


def lower_check(analysis: Analysis, check: d.CheckDecl) -> None:
    lowering, name = analysis.lowering, check.name.text
    if check.parameters:
        return  # A pattern is checked where it is used.
    if check.like:
        _add_like(analysis, check, check.like)
    elif check.sort == "note":
        text = ir.branch(lowering.test(check.when), _sentence(lowering, check.message))
        analysis.notes[name] = analysis.define(ir.Key("note", name), check, text)
    elif check.each is None:
        _add(analysis, lowering, check, lowering.input(check.at) if check.at else None)
    else:
        input_ = lowering.input(check.each)
        type_ = lowering.signatures.resolve(input_.type)
        if not isinstance(type_, types.Rows):
            raise error_at(
                "wrong-type", "`for each` needs a list, such as `options`", check.each.span
            )
        for row in range(len(lowering.signatures.row_names(type_.choice))):
            bound = {key(check.each.text): types.Typed(ir.Const(row), types.Row(type_.choice))}
            _add(analysis, lowering.binding(bound), check, input_, row)


def _add_like(analysis: Analysis, check: d.CheckDecl, call: x.CallExpr) -> None:
    """It blames the first of its arguments that is an input, unless it says `at`."""
    lowering, members = analysis.lowering, analysis.members
    patterns = {name: each for name, each in members.checks.items() if each.parameters}
    pattern = find(patterns, "requirement with parameters", call.function.text, call.function.span)
    count_arguments(call.function, call.arguments, len(pattern.parameters), len(pattern.parameters))
    names = (key(parameter.text) for parameter in pattern.parameters)
    bound = dict(zip(names, map(lowering.lower, call.arguments), strict=True))
    inputs = (members.inputs.get(key(argument.span.text)) for argument in call.arguments)
    at = lowering.input(check.at) if check.at else next(filter(None, inputs), None)
    copy = evolve(pattern, name=check.name, origin=check.origin, hint=check.hint or pattern.hint)
    _add(analysis, lowering.binding(bound), copy, at)


def _add(
    analysis: Analysis,
    lowering: Lowering,
    check: d.CheckDecl,
    at: d.InputDecl | None,
    row: int | None = None,
) -> None:
    fails = ir.negation(lowering.test(check.holds)) if check.holds else ir.YES
    fails = ir.both(lowering.test(check.when), fails)
    if at and row is not None:
        fails = ir.both(lowering.signatures.listed(at, row), fails)
    name = check.name.text
    hint = _sentence(lowering, check.hint) if check.hint else None
    analysis.checks.append(
        program.Check(
            check.name.text,
            "error" if check.sort == "error" else "warning",
            analysis.define(ir.Key("fails", name, row), check, fails),
            analysis.define(
                ir.Key("message", name, row), check, _sentence(lowering, check.message)
            ),
            analysis.define(ir.Key("hint", name, row), check, hint) if hint else None,
            at=at.name.text if at else None,
            item=row,
            origin=str(check.origin),
        )
    )


def _sentence(lowering: Lowering, message: x.Expression) -> ir.Node:
    """Text that is still said if a figure in it is none."""
    if not isinstance(message, x.Text):
        return lowering.expect(message, types.TEXT)
    dash = ir.Const("—")
    return notation.sentence(
        [
            part if isinstance(part, str) else arithmetic.either(lowering.words(part), dash)
            for part in message.parts
        ]
    )
