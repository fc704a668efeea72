"""The declared type of everything that a kind's rules can name."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from attrs import define

from vdesign.base.diagnostics import error_at, respelling
from vdesign.base.names import did_you_mean, key
from vdesign.base.source import Span
from vdesign.compiler import types, units
from vdesign.compiler.members import Members, Table
from vdesign.compiler.types import Type, Typed
from vdesign.runtime import ir
from vdesign.syntax import definitions as d
from vdesign.syntax.expressions import Name

_BUILT_IN: dict[str, Type] = {
    "number": types.PLAIN,
    "whole": types.PLAIN,
    "rate": types.PLAIN,
    "text": types.TEXT,
    "flag": types.FLAG,
    "dice": types.DAMAGE,
    "damage": types.DAMAGE,
    "divisor": types.DIVISOR,
    "rof": types.ROF,
}


def input_id(input_: d.Input) -> str:
    return f"input {input_.name.text}"


def rule_id(rule: d.Rule) -> str:
    return f"rule {rule.name.text}"


def column_id(table: Table, column: d.Column) -> str:
    return f"column {table.choice.name.text}.{column.name.text}"


@define(slots=False)
class Signatures:
    members: Members
    peer: Callable[[Name], Members]  # another kind of the same rulebook

    def resolve(self, name: d.TypeName | None) -> Type:
        if name is None:
            return types.PLAIN
        word = name.span.text
        if key(word) == "design" and name.of:
            return types.Reference(tuple(self.peer(kind).kind.name.text for kind in name.of))
        if name.of:
            choice = self._choice(name.of[0])
            return types.Rows(choice) if key(word) == "list" else types.Row(choice)
        if key(word) in self.members.tables:
            return types.Row(key(word))
        if key(word) in _BUILT_IN:
            return _BUILT_IN[key(word)]
        if (unit := units.parse(word)) is not None:
            return types.Number(unit)
        hint = respelling(name.span, [*_BUILT_IN, *units.symbols(), *self._choice_names()])
        raise error_at("unknown-unit", f"there is no unit or type `{word}`", name.span, hint)

    def value_of(self, input_: d.Input) -> Typed:
        return Typed(ir.Call(input_id(input_)), self.resolve(input_.type))

    def row(self, choice: str, name: str) -> Typed | None:
        index = self._row_indexes[choice].get(key(name))
        return None if index is None else Typed(ir.Const(index), types.Row(choice))

    def row_names(self, choice: str) -> list[str]:
        return [row.name.text for row in self.members.tables[choice].rows.values()]

    def listed(self, input_: d.Input, row: int) -> ir.Node:
        """Whether a row is in a list input."""
        bit = ir.Const(1 << row)
        return ir.apply("==", ir.apply("&", ir.Call(input_id(input_)), bit), bit)

    def option(self, name: str) -> Typed | None:
        """The name of a row of a list input is a flag: `when ruggedized`."""
        for input_, choice in self._lists:
            if (row := self._row_indexes[choice].get(key(name))) is not None:
                return Typed(self.listed(input_, row), types.FLAG)
        return None

    def field(self, reference: types.Reference, name: Name) -> tuple[str, Type]:
        """A stat or input of the designs that a reference may name."""
        known = []
        for kind in reference.kinds:
            peer = Signatures(self.peer(Name(name.span, kind)), self.peer)
            stats = {stat: rule for stat, rule in peer.members.rules.items() if rule.display}
            fields: dict[str, d.Rule | d.Input] = {**peer.members.inputs, **stats}
            if found := fields.get(key(name.text)):
                type_ = peer.resolve(found.type)
                is_kept = isinstance(type_, types.Number) or type_ in (types.DAMAGE, types.ROF)
                return found.name.text, type_ if is_kept else types.TEXT
            known += [each.name.text for each in fields.values()]
        hint = respelling(name.span, known)
        raise error_at("unknown-name", f"that design has no stat `{name.text}`", name.span, hint)

    def names(self) -> list[str]:
        members = [*self.members.rules.values(), *self.members.inputs.values()]
        options = [name for _, choice in self._lists for name in self.row_names(choice)]
        return [member.name.text for member in members] + options

    def unit(self, written: str, span: Span) -> units.Unit:
        if (unit := units.parse(written)) is None:
            hint = did_you_mean(written, units.symbols(), "put spaces around `*` and `/`")
            raise error_at("unknown-unit", f"there is no unit `{written}`", span, hint)
        return unit

    def _choice(self, name: Name) -> str:
        if key(name.text) not in self.members.tables:
            hint = respelling(name.span, self._choice_names())
            raise error_at("unknown-name", f"there is no choice `{name.text}`", name.span, hint)
        return key(name.text)

    def _choice_names(self) -> list[str]:
        return [table.choice.name.text for table in self.members.tables.values()]

    @cached_property
    def _lists(self) -> list[tuple[d.Input, str]]:
        inputs = self.members.inputs.values()
        lists = (each for each in inputs if each.type.of and key(each.type.span.text) == "list")
        return [(each, self._choice(each.type.of[0])) for each in lists]

    @cached_property
    def _row_indexes(self) -> dict[str, dict[str, int]]:
        return {choice: row_indexes(table) for choice, table in self.members.tables.items()}


def row_indexes(table: Table) -> dict[str, int]:
    """The index of the row that each name and synonym means."""
    rows = enumerate(table.rows.values())
    synonyms = {key(synonym): index for index, row in rows for synonym in row.synonyms}
    return synonyms | {name: index for index, name in enumerate(table.rows)}
