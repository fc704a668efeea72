"""Check a kind's members, and lower them to definitions in the core language.

A build needs the whole kind, and `check` lowers every member, whether a design uses it or not.
`explain` and `diff` ask about a few figures, so `definition` lowers a member when it is first read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial, reduce
from typing import TypeVar

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Problems, error_at, respelling
from vdesign.base.names import key
from vdesign.compiler import arithmetic, graph, notation, types
from vdesign.compiler.library import declare, find
from vdesign.compiler.lower_expressions import Lowering, count_arguments
from vdesign.compiler.lower_inputs import LoweredInput
from vdesign.compiler.members import ChoiceTable, Members, until_error_limit
from vdesign.compiler.patching import PatchedKinds
from vdesign.compiler.symbols import Symbols
from vdesign.compiler.types import Type, Typed
from vdesign.runtime import ir, program
from vdesign.runtime.ir import Key
from vdesign.syntax import declarations as d
from vdesign.syntax import expressions as x

T = TypeVar("T")

_LIMITS = {"at least": arithmetic.greater, "at most": arithmetic.lesser}
# Each modifier nests the generated code deeper, so a long run of them is cut into stages.
_MOST_INLINE = 25
_UNUSED = "unused-inputs"


class LoweredKind:
    """A kind in the core language, with the descriptions of its inputs and outputs."""

    def __init__(self, kinds: PatchedKinds, path: str) -> None:
        self.members = members = kinds.members(path)
        self.symbols = Symbols(members, kinds)
        self.lowering = Lowering(self.symbols)
        self.definitions: dict[Key, ir.Definition] = {}  # once checked, each after all it reads
        self.inputs: dict[str, program.Input] = {}
        self.stats: dict[str, program.Stat] = {}
        self.checks: dict[Key, program.Check] = {}
        self.notes: dict[str, Key] = {}
        self.readable: dict[str, Key] = {}  # the rules that other designs may read
        self.entries: list[LoweredKind] = []
        self.columns: list[tuple[d.RuleDecl, bool]] = []  # each stat, and whether it is optional
        self.purposes: list[program.Purpose] = []
        self.subtotals: str | None = None
        self._problems = Problems(members.problems)
        self._cells: dict[d.RowDecl, dict[str, d.Formula]] = {}

    def check(self) -> LoweredKind:
        """Lower every member, and raise all the mistakes."""
        members, problems = self.members, self._problems
        # A need that is not met would be reported again by every rule that reads it.
        known = len(problems)
        problems += members.unmet_needs()
        if len(problems) == known:
            self._each(self._check_need, (need for need, _ in members.needs))
        if len(problems) > known:
            problems.raise_if_any()
        self._each(self._entry, members.entries.values())
        self._each(self._subtotals, filter(None, [members.subtotals]))
        self._each(self._input, members.inputs.values())
        self._note_ignored()
        self._each(self._rule, members.rules.values())
        self._each(self._table, members.tables.values())
        self._each(self._check, members.checks.values())
        self._each(self._check_redeclaration, members.redeclared)
        self._each(self._lay_out, sorted(members.layout, key=lambda line: bool(line.neighbour)))
        self._each(self._purpose, members.purposes)
        problems.raise_if_any()
        for stat in self.stats.values():
            if stat.order == ir.average_of(stat.value):
                notation.define_average(self.definitions, stat.value)
        self.definitions = graph.in_order(self.definitions)
        return self

    def lower_checks(self, checks: Iterable[d.CheckDecl]) -> None:
        self._each(self._check, checks)
        self._problems.raise_if_any()

    def definition(self, name: Key) -> ir.Definition | None:
        """A definition from a rule, input or note, lowered if need be. Cycles are not caught."""
        if name not in self.definitions:
            members, owner = self.members, key(name.name)
            if name.role == "input":
                self._input(members.inputs[owner])
            elif name.role == "note" and owner in members.checks:
                self._check(members.checks[owner])
            elif name.role != "note" and owner in members.rules:
                self._rule(members.rules[owner])
            self._problems.raise_if_any()
        return self.definitions.get(name)

    def cell(self, table: ChoiceTable, row: d.RowDecl, column: d.ColumnDecl) -> d.Formula | None:
        if row not in self._cells:
            self._cells[row] = self._row(table, row)
            self._problems.raise_if_any()
        return self._cells[row].get(key(column.name.text), column.default)

    @cached_property
    def requirements(self) -> list[Key]:
        """The definitions that are true when a design is illegal."""
        self._each(self._input, self.members.inputs.values())
        self.lower_checks(each for each in self.members.checks.values() if each.sort == "error")
        return [fails for fails, check in self.checks.items() if check.severity == "error"]

    def _each(self, lower: Callable[[T], object], members: Iterable[T]) -> None:
        for member in until_error_limit(members, self._problems):
            with self._problems:
                lower(member)

    def _define(
        self, name: Key, member: d.Member, body: ir.Node, *parameters: str, remembered: bool = False
    ) -> Key:
        label, origin = member.name.text, member.origin
        self.definitions[name] = ir.Definition(label, origin, body, parameters, remembered)
        return name

    def _input(self, input_: d.InputDecl) -> None:
        name, lowered = input_.name.text, LoweredInput(self.lowering, input_)
        if input_.only_when:
            test = self.lowering.test(input_.only_when)
            self._define(Key("applies", name), input_, test, remembered=True)
        self._define(Key("input", name), input_, lowered.value(), remembered=True)
        for code, fails, message, hint in lowered.checks():
            self._add_check(
                input_, code, (fails, message, ir.Const(hint) if hint else None), input_
            )
        self.inputs[name] = lowered.description()

    def _note_ignored(self) -> None:
        """A sheet says which of a design's inputs its rules do not use."""
        if ignored := [each for each in self.members.inputs.values() if each.ignored]:
            names = [each.name.text for each in ignored]
            given = (ir.branch(ir.is_some(ir.Given(name)), ir.Const(name)) for name in names)
            listed = ir.apply("join", ir.Const(", "), *given)
            text = notation.sentence(["Given, but not used by these rules: ", listed, "."])
            self.notes[_UNUSED] = self._define(Key("note", _UNUSED), ignored[0], text)

    def _rule(self, rule: d.RuleDecl) -> None:
        resolve, name = self.symbols.resolve, rule.name.text
        bound = {key(n.text): Typed(ir.Local(key(n.text)), resolve(t)) for n, t in rule.parameters}
        if len(bound) < len(rule.parameters):
            raise error_at("repeated-name", "two parameters have the same name", rule.name.span)
        lowering, type_ = self.lowering.binding(bound), resolve(rule.type)
        body = self._formula(rule.formula, type_, lowering)
        if rule.modifiers:
            body = self._modified(lowering, rule, body)
        body = ir.branch(lowering.test(rule.only_when), body)
        cited = d.Member(rule.name, rule.formula.origin)
        self._define(Key("rule", name), cited, body, *bound, remembered=not bound)
        if rule.display:
            self._stat(rule, rule.display, type_)
        elif not bound and not isinstance(type_, types.Row | types.Rows):
            self.readable[name] = Key("rule", name)

    def _formula(self, formula: d.Formula | None, type_: Type, lowering: Lowering) -> ir.Node:
        with self._problems:
            if formula:
                return lowering.expect(formula.expression, type_)
        return ir.NONE

    def _modified(self, lowering: Lowering, rule: d.RuleDecl, value: ir.Node) -> ir.Node:
        """Apply the modifiers in turn. A stat that does not apply stays none."""
        if not isinstance(type_ := self.symbols.resolve(rule.type), types.Number):
            message = f"only a number can have modifiers, and `{rule.name.text}` is {type_}"
            command = f"vdesign explain FILE DESIGN {rule.name.text} --formulas"
            hint = f"modify a number that it is worked out from; `{command}` names them"
            raise error_at("wrong-type", message, rule.modifiers[0].name.span, hint)
        steps: list[tuple[str, ir.Node, ir.Node]] = []
        named: dict[str, d.Modifier] = {}
        for each in rule.modifiers:
            with self._problems:
                declare(named, each)
                wanted = types.PLAIN if each.operator in ("*", "/") else type_
                amount = lowering.expect(each.amount, wanted)
                steps.append((each.operator, amount, lowering.test(each.when)))
        for start in range(0, len(steps), _MOST_INLINE):
            if start:
                stage, bound = Key("modifiers", rule.name.text, start), lowering.bound
                self._define(stage, rule, value, *bound, remembered=not bound)
                value = ir.Call(stage, tuple(map(ir.Local, bound)))
            run = steps[start : start + _MOST_INLINE]
            value = arithmetic.unless_none(value, partial(reduce, _modify, run))
        return value

    def _stat(self, rule: d.RuleDecl, display: d.Display, type_: Type) -> None:
        lowering, name, value = self.lowering, rule.name.text, ir.Call(Key("rule", rule.name.text))
        if isinstance(type_, types.Rows | types.Reference | types.Many):
            raise error_at("wrong-type", f"a stat cannot be {type_}", rule.name.span)
        order = rounded = None
        if display.ordered_by:
            number, _ = lowering.number(display.ordered_by)
            order = self._define(Key("order", name), rule, number, remembered=True)
        elif type_ == types.DAMAGE:
            order = ir.average_of(value.name)
        elif type_ == types.ROF:
            order = self._define(Key("order", name), rule, ir.apply(notation.ORDERS[type_], value))
        estimate = lowering.test(display.estimate) if display.estimate else ir.NO
        self._define(Key("estimate", name), rule, estimate)
        if not display.hidden:
            arms, numbers = [], []
            for when, expression in display.shown:
                shown = lowering.lower(expression)
                wanted = type_ if isinstance(shown.type, types.Number) else types.TEXT
                arms.append((lowering.test(when), lowering.convert(shown, wanted, expression)))
                is_number = wanted == type_ or shown.node == ir.NONE
                numbers.append(arms[-1] if is_number else (arms[-1][0], value))
            if arms and isinstance(type_, types.Number):
                rounded = self._define(Key("rounded", name), rule, ir.cases(numbers, value))
            plain = value if isinstance(type_, types.Number) else lowering.words(rule.name)
            if type_ == types.FLAG:
                plain = ir.branch(ir.is_none(value), ir.NONE, plain)
            self._define(Key("shown", name), rule, ir.cases(arms, plain))
        form, origin = self.symbols.form(rule.type), str(rule.origin)
        stat = program.Stat(name, display.label, form, value.name, order, display.hidden, origin)
        self.stats[name] = stat._replace(
            synonyms=display.synonyms, scale=display.scale, rounded=rounded
        )

    def _table(self, table: ChoiceTable) -> None:
        """Each column becomes a function of a row."""
        self._cells |= {row: self._row(table, row) for row in table.rows.values()}
        rows = [self._cells[row] for row in table.rows.values()]
        for name, column in table.columns.items():
            with self._problems:
                type_ = self.symbols.resolve(column.type)
                lower = partial(self._formula, type_=type_, lowering=self.lowering)
                default = lower(column.default)
                cells = tuple(lower(row[name]) if name in row else default for row in rows)
                identity = Key("column", table.choice.name.text, column.name.text)
                self._define(identity, column, ir.Select(ir.ROW, cells), ir.ROW.name)

    def _row(self, table: ChoiceTable, row: d.RowDecl) -> dict[str, d.Formula]:
        """A row's own cells, by the key of their column."""
        cells: dict[str, d.Formula] = {}
        known = len(self._problems)
        for name, formula in row.cells:
            with self._problems:
                if cells.setdefault(self._column_for(table, name, formula), formula) is not formula:
                    message = f"`{row.name.text}` already has a `{name.text}`"
                    raise error_at("repeated-name", message, formula.expression.span)
        missing = [c.name.text for n, c in table.columns.items() if not (c.default or n in cells)]
        if missing and len(self._problems) == known and key(row.name.text) not in table.off:
            message = f"the row `{row.name.text}` needs a cell for {', '.join(missing)}"
            self._problems.append(Diagnostic("missing-cell", message, row.name.span))
        return cells

    def _column_for(self, table: ChoiceTable, name: x.Name, cell: d.Formula) -> str:
        """The column of this name or, for a figure, a column that takes that one's figures."""
        column = find(table.columns, "column", name.text, name.span)
        for other, each in table.columns.items():
            if each.shares and key(each.shares.text) == key(name.text):
                value = self.lowering.lower(cell.expression, self.symbols.resolve(column.type))
                return other if isinstance(value.type, types.Number) else key(name.text)
        return key(name.text)

    def _check(self, check: d.CheckDecl) -> None:
        lowering, name = self.lowering, check.name.text
        if check.parameters:
            return  # A pattern is checked where it is used.
        if check.sort == "note":
            text = ir.branch(lowering.test(check.when), _sentence(lowering, check.message))
            self.notes[name] = self._define(Key("note", name), check, text)
        elif not check.each:
            self._requirement(lowering, check, lowering.input(check.at) if check.at else None)
        elif isinstance(type_ := self.symbols.resolve(lowering.input(check.each).type), types.Rows):
            for row in range(len(self.symbols.choice(type_.choice).names)):
                item = {key(check.each.text): Typed(ir.Const(row), types.Row(type_.choice))}
                self._requirement(lowering.binding(item), check, lowering.input(check.each), row)
        else:
            message = "`for each` needs a list, such as `options`"
            raise error_at("wrong-type", message, check.each.span)

    def _requirement(
        self, lowering: Lowering, check: d.CheckDecl, at: d.InputDecl | None, row: int | None = None
    ) -> None:
        """A `require` or a `warn`; with `for each`, for one row of the list input `at`."""
        tests, pattern = [lowering.test(check.when)], check
        if at and row is not None:
            tests.insert(0, self.symbols.listed(at, row))
        if check.like:
            name, arguments = check.like.function, check.like.arguments
            patterns = {n: each for n, each in self.members.checks.items() if each.parameters}
            pattern = find(patterns, "requirement with parameters", name.text, name.span)
            count_arguments(name, arguments, len(pattern.parameters), len(pattern.parameters))
            pairs = zip(pattern.parameters, arguments, strict=True)
            lowering = lowering.binding({key(n.text): lowering.lower(a) for (n, _), a in pairs})
            tests.append(lowering.test(pattern.when))
            # Unless it says `at`, it blames the first of its arguments that is an input.
            inputs = (self.members.inputs.get(key(each.span.text)) for each in arguments)
            at = at or next(filter(None, inputs), None)
        broken = ir.negation(lowering.test(pattern.holds)) if pattern.holds else ir.YES
        fails = reduce(lambda rest, test: ir.both(test, rest), reversed(tests), broken)
        message, hint = _sentence(lowering, pattern.message), check.hint or pattern.hint
        advice = _sentence(lowering, hint) if hint else None
        self._add_check(check, row, (fails, message, advice), at)

    def _add_check(
        self,
        member: d.CheckDecl | d.InputDecl,
        part: str | int | None,  # the code of an input's check, or the row of a `for each`
        bodies: tuple[ir.Node | None, ...],
        at: d.InputDecl | None,
    ) -> None:
        fails, message, hint = (
            Key(role, member.name.text, part) for role in ("fails", "message", "hint")
        )
        for name, body in zip((fails, message, hint), bodies, strict=True):
            if body:
                self._define(name, member, body)
        is_warning = isinstance(member, d.CheckDecl) and member.sort == "warning"
        self.checks[fails] = program.Check(
            part if isinstance(part, str) else member.name.text,
            "warning" if is_warning else "error",
            fails,
            message,
            hint if hint in self.definitions else None,
            at=at.name.text if at else None,
            item=part if isinstance(part, int) else None,
            origin=str(member.origin),
            spoils=member is at,
        )

    def _check_need(self, need: d.Need) -> None:
        members, resolve = self.members, self.symbols.resolve
        own = members.rules.get(key(need.name.text)) or members.inputs[key(need.name.text)]
        try:
            self.lowering.convert(Typed(ir.NONE, resolve(own.type)), resolve(need.type), own.name)
        except DiagnosticError as error:
            needed = ((need.name.span, "needed here"),)
            raise DiagnosticError(*(evolve(e, related=needed) for e in error.diagnostics)) from None

    def _check_redeclaration(self, pair: tuple[d.RuleDecl | d.InputDecl, ...]) -> None:
        old, new = (self.symbols.resolve(member.type) for member in pair)
        if old != new and not (old in notation.WORDS and new in notation.WORDS):
            name, first = pair[1].name, ((pair[0].name.span, "first declared here"),)
            message = f"`{name.text}` is {old}, and a patch may not make it {new}"
            raise DiagnosticError(Diagnostic("changed-unit", message, name.span, related=first))

    def _lay_out(self, line: d.Columns) -> None:
        new = {}
        for name, optional in line.headings:
            with self._problems:
                new[self.members.stat(name)] = optional
        kept = [(stat, optional) for stat, optional in self.columns if stat not in new]
        # By label, as another edition's column for the same figure has another name.
        labels, place = [_label(stat) for stat, _ in kept], len(kept)
        if line.neighbour and (label := _label(self.members.stat(line.neighbour))) in labels:
            place = labels.index(label) + line.after
        self.columns = [*kept[:place], *new.items(), *kept[place:]]

    def _purpose(self, line: d.PurposeDecl) -> None:
        """A shipped line serves every kind, so it may name stats and notes that this one lacks."""
        name, purposes = line.name, {key(each): each for each in program.PURPOSES}
        if not (purpose := purposes.get(key(name.text))):
            listed = f"write one of {', '.join(program.PURPOSES)}"
            hint = respelling(name.span, program.PURPOSES, listed)
            raise error_at("unknown-purpose", f"there is no purpose `{name.text}`", name.span, hint)
        notes = {key(id_): d.Member(x.Name(name.span, id_), line.origin) for id_ in self.notes}
        known: dict[str, d.Member] = {**self.members.inputs, **notes, **self.members.stats}
        names = tuple(
            find(known, "stat or note", each.text, each.span).name.text
            for each in line.names
            if line.origin.is_house_rule or key(each.text) in known
        )
        when = None
        if line.when and purpose == "hiding zero":
            raise error_at("misplaced", f"`for {purpose}` takes no `when`", line.when.span)
        if line.when:
            identity = Key("purpose", name.text, len(self.purposes))
            when = self._define(identity, line, self.lowering.test(line.when))
        if names:
            self.purposes.append(program.Purpose(purpose, names, when))

    def _entry(self, members: Members) -> None:
        self.entries.append(entry := LoweredKind(self.symbols.kinds, members.path).check())
        inputs, span = list(entry.inputs.values()), members.kind.name.span
        if not inputs or inputs[0].form.sort not in ("design", "text"):
            message = "an entry's first input is its title, so it must be text or a design"
            raise error_at("wrong-type", message, span)
        if lines := next((each for each in inputs if each.form.sort == "lines"), None):
            message = f"an entry has one line, so `{lines.name}` cannot be `lines`"
            raise error_at("wrong-type", message, span)

    def _subtotals(self, subtotals: d.Subtotals) -> None:
        entries, name = self.members.entries.values(), subtotals.name
        inputs = {spelling: each for entry in entries for spelling, each in entry.inputs.items()}
        self.subtotals = find(inputs, "input of an entry", name.text, name.span).name.text


def _modify(value: ir.Node, step: tuple[str, ir.Node, ir.Node]) -> ir.Node:
    operator, amount, when = step
    operate = _LIMITS.get(operator, partial(ir.apply, operator))
    if when == ir.YES:
        return operate(value, amount)
    return arithmetic.reuse(value, lambda v: ir.branch(when, operate(v, amount), v))


def _sentence(lowering: Lowering, message: x.Expression) -> ir.Node:
    """Unlike other text, a message survives a figure that is none, and prints a dash for it."""
    if not isinstance(message, x.Text):
        return lowering.expect(message, types.TEXT)
    dash, parts = ir.Const("—"), message.parts
    return notation.sentence(
        [p if isinstance(p, str) else arithmetic.either(lowering.words(p), dash) for p in parts]
    )


def _label(stat: d.RuleDecl) -> str | None:
    return stat.display.label if stat.display else None
