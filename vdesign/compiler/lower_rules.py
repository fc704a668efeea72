"""Lower rules, stats and the columns of choices to definitions."""

from __future__ import annotations

from functools import partial, reduce

from vdesign.base.diagnostics import Diagnostic, error_at
from vdesign.base.names import key
from vdesign.compiler import arithmetic, notation, types
from vdesign.compiler.analysis import Analysis
from vdesign.compiler.library import declare, find
from vdesign.compiler.lowering import Lowering
from vdesign.compiler.members import ChoiceTable
from vdesign.compiler.signatures import column_id, rule_id
from vdesign.compiler.types import Type, Typed
from vdesign.runtime import ir, program
from vdesign.syntax import declarations as d
from vdesign.syntax.expressions import Name

_LIMITS = {"at least": arithmetic.greater, "at most": arithmetic.lesser}
# Each modifier nests the generated code deeper, so a long run of them is cut into stages.
_MOST_INLINE = 25


def lower_rule(analysis: Analysis, rule: d.RuleDecl) -> None:
    resolve = analysis.lowering.signatures.resolve
    bound = {key(n.text): Typed(ir.Local(key(n.text)), resolve(of)) for n, of in rule.parameters}
    if len(bound) < len(rule.parameters):
        raise error_at("repeated-name", "two parameters have the same name", rule.name.span)
    lowering, type_ = analysis.lowering.binding(bound), resolve(rule.type)
    body: ir.Node = ir.NONE
    with analysis.collecting():
        body = lowering.expect(rule.formula.expression, type_)
    if rule.modifiers:
        body = _modified(analysis, lowering, rule, body)
    body = ir.branch(lowering.test(rule.only_when), body)
    analysis.definitions[rule_id(rule)] = ir.Definition(
        rule.name.text, rule.formula.origin, body, tuple(bound), remembered=not bound
    )
    if rule.display:
        _lower_stat(analysis, rule, rule.display, type_)
    elif not bound and not isinstance(type_, types.Row | types.Rows):
        analysis.readable[rule.name.text] = rule_id(rule)


def _modified(analysis: Analysis, lowering: Lowering, rule: d.RuleDecl, base: ir.Node) -> ir.Node:
    """Apply the modifiers in turn. A stat that does not apply stays none."""
    type_ = lowering.signatures.resolve(rule.type)
    if not isinstance(type_, types.Number):
        message = f"only a number can have modifiers, and `{rule.name.text}` is {type_}"
        raise error_at("wrong-type", message, rule.modifiers[0].name.span)
    steps: list[tuple[str, ir.Node, ir.Node]] = []
    named: dict[str, d.Modifier] = {}
    for modifier in rule.modifiers:
        analysis.members.problems += declare(named, modifier)
        with analysis.collecting():
            wanted = types.PLAIN if modifier.operator in ("*", "/") else type_
            amount = lowering.expect(modifier.amount, wanted)
            steps.append((modifier.operator, amount, lowering.test(modifier.when)))

    def apply(value: ir.Node, step: tuple[str, ir.Node, ir.Node]) -> ir.Node:
        operator, amount, when = step
        operate = _LIMITS.get(operator, partial(ir.apply, operator))
        if when == ir.YES:
            return operate(value, amount)
        return arithmetic.reuse(value, lambda v: ir.branch(when, operate(v, amount), v))

    def apply_many(value: ir.Node, start: int) -> ir.Node:
        names = ("#value", *(key(name.text) for name, _ in rule.parameters))
        reading: list[ir.Node] = list(map(ir.Local, names))
        body = reduce(apply, steps[start : start + _MOST_INLINE], reading[0])
        stage = analysis.define(ir.Key("modifiers", rule.name.text, start), rule, body, names)
        return ir.Call(stage, (value, *reading[1:]))

    if len(steps) <= _MOST_INLINE:
        return arithmetic.unless_none(base, lambda value: reduce(apply, steps, value))
    starts = range(0, len(steps), _MOST_INLINE)
    return arithmetic.unless_none(base, lambda value: reduce(apply_many, starts, value))


def _lower_stat(analysis: Analysis, rule: d.RuleDecl, display: d.Display, type_: Type) -> None:
    lowering, name, value = analysis.lowering, rule.name.text, ir.Call(rule_id(rule))
    if isinstance(type_, types.Rows | types.Reference | types.Many):
        raise error_at("wrong-type", f"a stat cannot be {type_}", rule.name.span)
    order = None
    if display.ordered_by:
        number, _ = lowering.number(display.ordered_by)
        order = analysis.define(ir.Key("order", name), rule, number, remembered=True)
    elif type_ == types.DAMAGE:
        order = notation.average_id(rule_id(rule))
    elif type_ == types.ROF:
        order = analysis.define(
            ir.Key("order", name), rule, ir.apply(notation.ORDERS[type_], value)
        )
    form, origin = analysis.form(rule.type), str(rule.origin)
    stat = program.Stat(name, display.label, form, rule_id(rule), order, display.hidden, origin)
    analysis.stats.append(stat._replace(synonyms=display.synonyms, scale=display.scale))
    estimate = lowering.test(display.estimate) if display.estimate else ir.NO
    estimates = analysis.hidden_estimates if display.hidden else analysis.estimates
    estimates.append(analysis.define(ir.Key("estimate", name), rule, estimate))
    if display.hidden:
        return
    arms, numbers = [], []
    for when, expression in display.shown:
        shown = lowering.lower(expression)
        wanted = type_ if isinstance(shown.type, types.Number) else types.TEXT
        arms.append((lowering.test(when), lowering.convert(shown, wanted, expression)))
        is_number = wanted == type_ or shown.node == ir.NONE
        numbers.append(arms[-1] if is_number else (arms[-1][0], value))
    if arms and isinstance(type_, types.Number):
        rounded = analysis.define(ir.Key("rounded", name), rule, ir.cases(numbers, value))
        analysis.stats[-1] = analysis.stats[-1]._replace(rounded=rounded)
    plain = value if isinstance(type_, types.Number) else lowering.words(rule.name)
    if type_ == types.FLAG:
        plain = ir.branch(ir.is_none(value), ir.NONE, plain)
    analysis.shown.append(analysis.define(ir.Key("shown", name), rule, ir.cases(arms, plain)))


def lower_table(analysis: Analysis, table: ChoiceTable) -> None:
    """Each column becomes a function of a row."""
    rows = [_cells(analysis, table, row) for row in table.rows.values()]
    for name, column in table.columns.items():
        with analysis.collecting():
            type_ = analysis.lowering.signatures.resolve(column.type)
            default = _cell(analysis, column.default, type_)
            cells = [_cell(analysis, row[name], type_) if name in row else default for row in rows]
            body = ir.Select(ir.ROW, tuple(cells))
            analysis.define(column_id(table, column), column, body, (ir.ROW.name,))


def lower_cell(analysis: Analysis, table: ChoiceTable, column: d.ColumnDecl, row: int) -> ir.Node:
    cells = _cells(analysis, table, list(table.rows.values())[row])
    type_ = analysis.lowering.signatures.resolve(column.type)
    return _cell(analysis, cells.get(key(column.name.text), column.default), type_)


def _cell(analysis: Analysis, formula: d.Formula | None, type_: Type) -> ir.Node:
    with analysis.collecting():
        if formula:
            return analysis.lowering.expect(formula.expression, type_)
    return ir.NONE


def _column_for(
    analysis: Analysis, table: ChoiceTable, name: Name, cell: d.Formula
) -> d.ColumnDecl:
    """The column of this name or, for a figure, one that takes its figures."""
    column, lowering = find(table.columns, "column", name.text, name.span), analysis.lowering
    for other in table.columns.values():
        if other.shares and key(other.shares.text) == key(name.text):
            value = lowering.lower(cell.expression, lowering.signatures.resolve(column.type))
            return other if isinstance(value.type, types.Number) else column
    return column


def _cells(analysis: Analysis, table: ChoiceTable, row: d.RowDecl) -> dict[str, d.Formula]:
    cells: dict[str, d.Formula] = {}
    problems = analysis.members.problems
    known = len(problems)
    for name, formula in row.cells:
        with analysis.collecting():
            column = _column_for(analysis, table, name, formula)
            if cells.setdefault(key(column.name.text), formula) is not formula:
                message = f"`{row.name.text}` already has a `{name.text}`"
                raise error_at("repeated-name", message, formula.expression.span)
    missing = [c.name.text for n, c in table.columns.items() if not c.default and n not in cells]
    if missing and len(problems) == known and key(row.name.text) not in table.off:
        message = f"the row `{row.name.text}` needs a cell for {', '.join(missing)}"
        problems.append(Diagnostic("missing-cell", message, row.name.span))
    return cells
