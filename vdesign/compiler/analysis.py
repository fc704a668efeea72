"""What checking and lowering a kind produces."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from attrs import Factory, define

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.names import key
from vdesign.compiler import types, units
from vdesign.compiler.lowering import Lowering
from vdesign.compiler.members import Members
from vdesign.compiler.signatures import row_indexes
from vdesign.runtime import ir, program
from vdesign.syntax import declarations as d

_WORDED: dict[types.Type, program.Sort] = {
    types.TEXT: "text",
    types.DIVISOR: "text",
    types.DAMAGE: "damage",
    types.ROF: "rof",
}


@define
class Analysis:
    """A kind in the core language, with the description of its inputs and outputs."""

    lowering: Lowering
    definitions: dict[ir.Key, ir.Definition] = Factory(
        dict
    )  # once analysed, each after all it reads
    inputs: list[program.Input] = Factory(list)
    stats: list[program.Stat] = Factory(list)
    checks: list[program.Check] = Factory(list)
    # The definitions of what an Outcome holds, besides the stats.
    shown: list[ir.Key] = Factory(list)
    estimates: list[ir.Key] = Factory(list)
    hidden_estimates: list[ir.Key] = Factory(list)
    notes: dict[str, ir.Key] = Factory(dict)
    readable: dict[str, ir.Key] = Factory(dict)  # the rules that other designs may read, by name
    entries: dict[str, Analysis] = Factory(dict)
    purposes: list[program.Purpose] = Factory(list)
    subtotals: str | None = None

    @property
    def members(self) -> Members:
        return self.lowering.signatures.members

    def define(
        self,
        name: ir.Key,
        member: d.Member,
        body: ir.Node,
        parameters: tuple[str, ...] = (),
        remembered: bool = False,
    ) -> ir.Key:
        label = member.name.text
        self.definitions[name] = ir.Definition(label, member.origin, body, parameters, remembered)
        return name

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Note a mistake in one member, and go on to the next."""
        try:
            yield
        except DiagnosticError as error:
            self.members.problems += error.diagnostics

    def form(self, name: d.TypeName | None) -> program.Form:
        type_, word = self.lowering.signatures.resolve(name), key(name.span.text) if name else ""
        match type_:
            case types.Row(choice) | types.Rows(choice):
                sort: program.Sort = "list" if isinstance(type_, types.Rows) else "choice"
                return program.Form(
                    "lines" if word == "lines" else sort, choice=self._choice(choice)
                )
            case types.Reference(kinds):
                return program.Form("design", kinds=kinds)
            case types.Many(item) if name and word == "counts":
                return program.Form("counts", kinds=(self.lowering.input(name.of[0]).name.text,))
            case types.Many(item):
                return program.Form("entries", kinds=(item.kinds[0].partition(".")[2],))
            case types.Number(unit) if type_ != types.PLAIN:
                return program.Form("number", units.measure(unit))
        if type_ in _WORDED:
            return program.Form(_WORDED[type_])
        sorts: tuple[program.Sort, ...] = ("whole", "rate", "flag")
        return program.Form(next((sort for sort in sorts if sort == word), "number"))

    def _choice(self, name: str) -> program.Choice:
        table = self.members.tables[name]
        off = {index: table.off[row] for index, row in enumerate(table.rows) if row in table.off}
        names = self.lowering.signatures.row_names(name)
        origins = enumerate(row.origin for row in table.rows.values())
        patched = {index: str(origin) for index, origin in origins if origin.patch}
        described = {
            key(cell.expression.span.text.strip('"')): index
            for index, row in enumerate(table.rows.values())
            for column, cell in row.cells
            if key(column.text) == "about"
        }
        by_name = frozenset(i for i, row in enumerate(table.rows.values()) if row.only_by_name)
        return program.Choice(tuple(names), row_indexes(table), off, patched, described, by_name)
