"""The declared type of everything that a kind's rules can name."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from attrs import define

from vdesign.base.diagnostics import error_at, respelling
from vdesign.base.names import did_you_mean, key
from vdesign.base.source import Span
from vdesign.compiler import types, units
from vdesign.compiler.library import find
from vdesign.compiler.members import ChoiceTable, Members
from vdesign.compiler.patching import Kinds
from vdesign.compiler.types import Type, Typed
from vdesign.runtime import ir, program
from vdesign.syntax import declarations as d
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
_UNSEEN = {
    "inputs": "an entry can read only the inputs of the design that holds it",
    "nothing": "an entry can only count those that name it, as in `sum over link: 1`",
}


def input_id(input_: d.InputDecl) -> ir.Key:
    return ir.Key("input", input_.name.text)


def rule_id(rule: d.RuleDecl) -> ir.Key:
    return ir.Key("rule", rule.name.text)


def column_id(table: ChoiceTable, column: d.ColumnDecl) -> ir.Key:
    return ir.Key("column", table.choice.name.text, column.name.text)


@define(slots=False)
class Signatures:
    members: Members
    kinds: Kinds

    def resolve(self, name: d.TypeName | None) -> Type:
        if name is None:
            return types.PLAIN
        word = name.span.text
        if key(word) == "design" and name.of:
            return types.Reference(tuple(k for each in name.of for k in self.kinds.akin(each)))
        if key(word) == "counts" and name.of:
            return self._counts(name.of[0])
        if key(word) == "entries" and name.of:
            return types.Many(types.Reference((self._earlier_entry(name.of[0]).path,)))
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

    def value_of(self, input_: d.InputDecl) -> Typed:
        return Typed(ir.Call(input_id(input_)), self.resolve(input_.type))

    def row(self, choice: str, name: str) -> Typed | None:
        index = self._row_indexes[choice].get(key(name))
        return None if index is None else Typed(ir.Const(index), types.Row(choice))

    def row_names(self, choice: str) -> list[str]:
        return [row.name.text for row in self.members.tables[choice].rows.values()]

    def listed(self, input_: d.InputDecl, row: int) -> ir.Node:
        """Whether a row is in a list input."""
        bit = ir.Const(1 << row)
        return ir.apply("==", ir.apply("&", ir.Call(input_id(input_)), bit), bit)

    def option(self, name: str) -> Typed | None:
        """The name of a row of a list input is a flag: `when ruggedized`."""
        for input_, choice in self._lists:
            if (row := self._row_indexes[choice].get(key(name))) is not None:
                return Typed(self.listed(input_, row), types.FLAG)
        return None

    def context(self, name: str) -> Typed | None:
        """A design's entries of one kind; or an entry's design, or the entries that name it."""
        if not (found := self._context.get(key(name))):
            return None
        return Typed(ir.apply("field", ir.Given(program.CONTEXT), ir.Const(found[0])), found[1])

    def field(self, reference: types.Reference, name: Name) -> tuple[str, Type]:
        """A stat, input or rule of the designs that a reference may name."""
        if reference.shows == "all and a count" and key(name.text) == program.COUNT:
            return program.COUNT, types.PLAIN
        known = []
        for kind in reference.kinds if reference.shows != "nothing" else ():
            peer = Signatures(self.kinds.members(kind), self.kinds)
            for found in peer._fields(only_inputs=reference.shows == "inputs"):
                known.append(found.name.text)
                if key(found.name.text) == key(name.text) and (type_ := peer._seen_as(found)):
                    return found.name.text, type_
        if key(name.text) == program.KIND and reference.shows.startswith("all"):
            return program.KIND, types.TEXT
        hint = _UNSEEN.get(reference.shows) or respelling(name.span, known)
        raise error_at("unknown-name", f"that design has no stat `{name.text}`", name.span, hint)

    def _fields(self, only_inputs: bool) -> Iterator[d.RuleDecl | d.InputDecl]:
        members = self.members
        if not only_inputs:
            yield from (rule for rule in members.rules.values() if not rule.parameters)
        yield from members.inputs.values()
        # The design that is named follows its own file's rulebook, where other patches may be on.
        for patch in () if only_inputs else members.library.patches.values():
            for change in patch.changes:
                if key(change.path[0].text) in members.parts:
                    yield from (
                        e for e in change.members if isinstance(e, d.RuleDecl) and e.display
                    )

    def _seen_as(self, member: d.RuleDecl | d.InputDecl) -> Type | None:
        """Another kind sees a row as its name, and only in a stat or an input."""
        type_ = self.resolve(member.type)
        if isinstance(type_, types.Row | types.Rows):
            return types.TEXT if isinstance(member, d.InputDecl) or member.display else None
        return type_

    def names(self) -> list[str]:
        members = [*self.members.rules.values(), *self.members.inputs.values()]
        options = [name for _, choice in self._lists for name in self.row_names(choice)]
        return [member.name.text for member in members] + options + list(self._context)

    def unit(self, written: str, span: Span) -> units.Unit:
        if (unit := units.parse(written)) is None:
            hint = did_you_mean(written, units.symbols(), "put spaces around `*` and `/`")
            raise error_at("unknown-unit", f"there is no unit `{written}`", span, hint)
        return unit

    def _counts(self, name: Name) -> Type:
        design = find(self.members.inputs, "input", name.text, name.span)
        type_ = self.resolve(design.type) if key(design.type.span.text) == "design" else None
        if not (isinstance(type_, types.Reference) and self.members.parent):
            message = "`counts` are for an entry, and of the lines of a design that it names"
            raise error_at("wrong-type", message, name.span)
        return types.Many(types.Reference(type_.kinds, "all and a count"))

    def _earlier_entry(self, name: Name) -> Members:
        siblings = self.members.parent.entries if self.members.parent else {}
        for spelling, entry in takewhile(
            lambda pair: pair[1] is not self.members, siblings.items()
        ):
            if spelling == key(name.text):
                return entry
        message = f"no kind of entry called `{name.text}` is declared above this one"
        raise error_at("unknown-name", message, name.span)

    @cached_property
    def _context(self) -> dict[str, tuple[str, Type]]:
        parent, found = self.members.parent, dict[str, Type]()
        for entry in (parent or self.members).entries.values():
            item = types.Reference((entry.path,), "nothing" if parent else "all")
            found[entry.kind.name.text] = types.Many(item)
        if parent:
            found[parent.kind.name.text] = types.Reference((parent.path,), "inputs")
        elif found:
            every = tuple(entry.path for entry in self.members.entries.values())
            found[program.EVERY_ENTRY] = types.Many(types.Reference(every))
        return {key(name): (name, type_) for name, type_ in found.items()}

    def _choice(self, name: Name) -> str:
        if key(name.text) not in self.members.tables:
            hint = respelling(name.span, self._choice_names())
            raise error_at("unknown-name", f"there is no choice `{name.text}`", name.span, hint)
        return key(name.text)

    def _choice_names(self) -> list[str]:
        return [table.choice.name.text for table in self.members.tables.values()]

    @cached_property
    def _lists(self) -> list[tuple[d.InputDecl, str]]:
        inputs = self.members.inputs.values()
        lists = (each for each in inputs if each.type.of and key(each.type.span.text) == "list")
        return [(each, self._choice(each.type.of[0])) for each in lists]

    @cached_property
    def _row_indexes(self) -> dict[str, dict[str, int]]:
        return {choice: row_indexes(table) for choice, table in self.members.tables.items()}


def row_indexes(table: ChoiceTable) -> dict[str, int]:
    """The index of the row that each name and synonym means."""
    rows = enumerate(table.rows.values())
    synonyms = {key(synonym): index for index, row in rows for synonym in row.synonyms}
    return synonyms | {name: index for index, name in enumerate(table.rows)}
