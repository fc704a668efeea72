"""Generate Python from the core.

Each definition becomes a function of a scope, and a remembered one stores its value there. `run`
does the work of a whole line at once: what every design needs is worked out in order into local
variables, and the rest is left to those functions, on demand.

The generated text holds only generated names, operators and numbers. All else, and so all that a
user wrote, is handed over as constants.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import inf, isfinite

from vdesign.compiler import graph
from vdesign.compiler.lower_declarations import LoweredKind
from vdesign.runtime import ir
from vdesign.runtime.primitives import INFIX
from vdesign.runtime.program import CONTEXT, FILENAME, NoteRule, Program


def generate(kind: LoweredKind) -> Program:
    members, definitions, emitter = kind.members, kind.definitions, _Emitter(kind)
    # An input is judged after the inputs that it depends on, so one mistake gives one message.
    order = {name.name: place for place, name in enumerate(definitions) if name.role == "input"}
    checks = sorted(kind.checks.values(), key=lambda c: order[c.fails.name] if c.spoils else inf)
    shown = [stat.name for stat in kind.stats.values() if not stat.hidden]
    outputs = (  # as an Outcome holds them
        [stat.value for stat in kind.stats.values()],
        [ir.Key("shown", name) for name in shown],
        [ir.Key("estimate", name) for name in shown],
        list(kind.notes.values()),
        [ir.Key("estimate", name) for name in kind.stats if name not in shown],
    )
    for name in definitions:
        emitter.function(name)
    for text in filter(_may_not_compile, emitter.sources.values()):
        compile(text, FILENAME, "exec")  # So that it fails now, and not when a design calls it.
    emitter.run([check.fails for check in checks], outputs)
    read = graph.inputs_read(definitions)
    lines = {each.name for each in kind.inputs.values() if each.form.sort == "lines"}
    columns = ((stat.name.text, optional) for stat, optional in kind.columns)
    return Program(
        kind=members.kind.name.text,
        about=members.kind.about,
        inputs=tuple(kind.inputs.values()),
        off_inputs=members.off_inputs,
        stats=tuple(kind.stats.values()),
        columns=tuple(column for column in columns if column[0] in shown),
        checks=tuple(checks),
        notes=tuple(NoteRule(id_, bool(read[text] & lines)) for id_, text in kind.notes.items()),
        outputs=tuple(name for group in outputs for name in group),
        labels={emitter.functions[n]: (d.label, str(d.origin)) for n, d in definitions.items()},
        functions=emitter.functions,
        slots=emitter.slots,
        sources=emitter.sources,
        constants=emitter.constants,
        path=members.path,
        model=members.model,
        rules=kind.readable,
        entries=tuple(map(generate, kind.entries)),
        purposes=tuple(kind.purposes),
        subtotals=kind.subtotals,
        advice=members.advice,
    )


def _may_not_compile(text: str) -> bool:
    """Python's parser allows 200 brackets inside each other, and some hundreds of `else`."""
    return text.count("(") + text.count("[") >= 200 or text.count(" else ") >= 200


class _Emitter:
    def __init__(self, kind: LoweredKind) -> None:
        self._definitions = kind.definitions
        self._given = {each.name: each.slot for each in kind.inputs.values()}
        self._lines_slot = len(kind.inputs)
        self._given[CONTEXT] = self._lines_slot + 1
        remembered = (name for name, each in self._definitions.items() if each.remembered)
        self.slots = {name: slot for slot, name in enumerate(remembered, self._lines_slot + 2)}
        self.functions = {name: f"f{number}" for number, name in enumerate(self._definitions)}
        self.constants: dict[str, object] = {}
        self.sources: dict[str, str] = {}
        self._columns: dict[int, tuple[str, str | None]] = {}
        self._locals: dict[str, str] = {}
        self._held: set[int] = set()  # slots whose values are in local variables

    def function(self, name: ir.Key) -> None:
        definition = self._definitions[name]
        parameters = "".join(f", {self._local(each)}" for each in definition.parameters)
        body = self.expression(definition.body)
        if definition.remembered:
            body = f"v = s[{self.slots[name]}] = {body}; return v"
        else:
            body = f"return {body}"
        self.sources[self.functions[name]] = f"def {self.functions[name]}(s{parameters}): {body}"

    def run(self, checks: list[ir.Key], outputs: tuple[list[ir.Key], ...]) -> None:
        needed = {*checks, *(name for group in outputs for name in group)}
        for name, definition in reversed(self._definitions.items()):
            if name in needed:
                needed.update(graph.always_needed(definition.body))
        self._held, stats = set(self._given.values()), set(outputs[0])
        count = self._given[CONTEXT] + 1
        given = _tuple(f"v{slot}" for slot in range(count))
        lines = ["def run(s):", f"{given} = s[:{count}]"]
        for name, slot in self.slots.items():
            if name in needed:
                work = f"v{slot} = s[{slot}] = {self.expression(self._definitions[name].body)}"
                # A design may override a stat, which is then in its scope already.
                lines.append(f"if (v{slot} := s[{slot}]) is ...: {work}" if name in stats else work)
                self._held.add(slot)
        unsound = " or ".join(map(self._inline, checks)) or "False"
        groups = ", ".join(_tuple(map(self._inline, group)) for group in outputs)
        self._held = set()
        self.sources["run"] = "\n ".join([*lines, f"return not ({unsound}), {groups}"])

    def expression(self, node: ir.Node) -> str:
        emit = self.expression
        match node:
            case ir.Const(value):
                return self._constant(value)
            case ir.Given(name):
                slot = self._given[name]
                return f"v{slot}" if slot in self._held else f"s[{slot}]"
            case ir.Local(name):
                return self._local(name)
            case ir.Let(name, value, body):
                return f"(({self._local(name)} := {emit(value)}) is not ... and {emit(body)})"
            case ir.Call(name, arguments):
                return self._call(name, arguments)
            case ir.Apply("not", [operand]):
                return f"(not {emit(operand)})"
            case ir.Apply("is", [ir.Const(value), _]):
                return repr(value is None)
            case ir.Apply(operator, [left, right]) if operator in INFIX:
                return f"({emit(left)} {operator} {emit(right)})"
            case ir.Apply(primitive, arguments):
                return f"p_{primitive}({', '.join(map(emit, arguments))})"
            case ir.Cases(arms, otherwise):
                chain = "".join(f"{emit(value)} if {emit(test)} else " for test, value in arms)
                return f"({chain}{emit(otherwise)})"
            case ir.Select(row, cells):
                return self._select(row, cells)
            case ir.Each(items, name, body):
                return f"map(lambda {self._local(name)}: {emit(body)}, {emit(items)} or ())"
            case ir.AnyLine(test):
                return f"any(map({self._detached(test)}, s[{self._lines_slot}]))"

    def _inline(self, name: ir.Key) -> str:
        definition = self._definitions[name]
        return self.expression(ir.Call(name) if definition.remembered else definition.body)

    def _call(self, name: ir.Key, arguments: tuple[ir.Node, ...]) -> str:
        function, definition = self.functions[name], self._definitions[name]
        if (slot := self.slots.get(name)) in self._held:
            return f"v{slot}"
        if definition.remembered:
            return f"(t if (t := s[{slot}]) is not ... else {function}(s))"
        if isinstance(definition.body, ir.Select) and definition.parameters == (ir.ROW.name,):
            return self._select(arguments[0], definition.body.cells)
        return f"{function}({', '.join(['s', *map(self.expression, arguments)])})"

    def _select(self, row: ir.Node, cells: tuple[ir.Node, ...]) -> str:
        """Look a cell up among the constant ones, and failing that run its function."""
        if id(cells) not in self._columns:
            self._columns[id(cells)] = self._column(cells)
        values, formulas = self._columns[id(cells)]
        if not formulas:
            return f"{values}[{self.expression(row)}]"
        cell = f"{values}[r := {self.expression(row)}]"
        return f"(t if (t := {cell}) is not ... else functions[{formulas}[r]](s))"

    def _column(self, cells: tuple[ir.Node, ...]) -> tuple[str, str | None]:
        values: dict[int | None, object] = {None: None}
        formulas: dict[int, str] = {}
        made: dict[int, str] = {}  # by the cell's identity: rows share their column's default
        for row, cell in enumerate(cells):
            values[row] = cell.value if isinstance(cell, ir.Const) else ...
            if not isinstance(cell, ir.Const):
                formulas[row] = made[id(cell)] = made.get(id(cell)) or self._detached(cell)
        return self._constant(values), self._constant(formulas) if formulas else None

    def _detached(self, node: ir.Node) -> str:
        """A function of a scope that may not be the one whose values are in local variables."""
        held, self._held = self._held, set()
        body, self._held = self.expression(node), held
        name = f"k_part{len(self.sources)}"
        self.sources[name] = f"def {name}(s): return {body}"
        return name

    def _local(self, name: str) -> str:
        return self._locals.setdefault(name, f"a{len(self._locals)}")

    def _constant(self, value: object) -> str:
        if value is None or (isinstance(value, int | float) and isfinite(value)):
            return f"({value!r})"
        name = f"k{len(self.constants)}"
        self.constants[name] = value
        return name


def _tuple(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"
