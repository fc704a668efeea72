"""The symbol table of a kind: the declared type of everything that its rules can name."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from attrs import Factory, define

from vdesign.base.diagnostics import error_at, respelling
from vdesign.base.names import key
from vdesign.compiler import types, units
from vdesign.compiler.library import find
from vdesign.compiler.members import Members
from vdesign.compiler.patching import PatchedKinds
from vdesign.compiler.types import Type, Typed
from vdesign.runtime import ir, program
from vdesign.syntax import declarations as d
from vdesign.syntax.expressions import Name

_BUILT_IN: dict[str, tuple[Type, program.Sort]] = {
    "number": (types.PLAIN, "number"),
    "whole": (types.PLAIN, "whole"),
    "rate": (types.PLAIN, "rate"),
    "text": (types.TEXT, "text"),
    "flag": (types.FLAG, "flag"),
    "dice": (types.DAMAGE, "damage"),
    "damage": (types.DAMAGE, "damage"),
    "divisor": (types.DIVISOR, "text"),
    "rof": (types.ROF, "rof"),
}
_MISPLACED_COUNTS = "`counts` are for an entry, and of the lines of a design that it names"
_UNSEEN = {
    "inputs": "an entry can read only the inputs of the design that holds it",
    "nothing": "an entry can only count those that name it, as in `sum over link: 1`",
}


@define(slots=False)
class Symbols:
    members: Members
    kinds: PatchedKinds
    _types: dict[d.TypeName, Type] = Factory(dict)
    _choices: dict[str, program.Choice] = Factory(dict)

    def resolve(self, name: d.TypeName | None) -> Type:
        if name and name not in self._types:
            self._types[name] = self._resolve(name)
        return self._types[name] if name else types.PLAIN

    def _resolve(self, name: d.TypeName) -> Type:
        members, choices = self.members, self.members.tables
        match name.word, name.of:
            case "design", [_, *_]:
                return types.Reference(tuple(k for each in name.of for k in self.kinds.akin(each)))
            case "counts", [of, *_]:
                design = find(members.inputs, "input", of.text, of.span).type
                type_ = design.word == "design" and self.resolve(design)
                if not (isinstance(type_, types.Reference) and members.parent):
                    raise error_at("wrong-type", _MISPLACED_COUNTS, of.span)
                return types.Many(types.Reference(type_.kinds, "all and a count"))
            case "entries", [of, *_]:
                return types.Many(types.Reference((self._earlier_entry(of).path,)))
            case word, [of, *_]:
                if key(of.text) not in choices:
                    hint = respelling(of.span, self._choice_names())
                    raise error_at("unknown-name", f"there is no choice `{of.text}`", of.span, hint)
                return (types.Rows if word == "list" else types.Row)(key(of.text))
        if name.word in choices:
            return types.Row(name.word)
        if name.word in _BUILT_IN:
            return _BUILT_IN[name.word][0]
        if (unit := units.parse(name.span.text)) is not None:
            return types.Number(unit)
        hint = respelling(name.span, [*_BUILT_IN, *units.SYMBOLS, *self._choice_names()])
        message = f"there is no unit or type `{name.span.text}`"
        raise error_at("unknown-unit", message, name.span, hint)

    def form(self, name: d.TypeName | None) -> program.Form:
        """A declared type, as the rest of the program sees it."""
        word, of = (name.word, name.of) if name else ("", ())
        match self.resolve(name):
            case types.Row(choice):
                return program.Form("lines" if of else "choice", choice=self.choice(choice))
            case types.Rows(choice):
                return program.Form("list", choice=self.choice(choice))
            case types.Reference(kinds):
                return program.Form("design", kinds=kinds)
            case types.Many() if word == "counts":
                design = self.members.inputs[key(of[0].text)]
                return program.Form("counts", kinds=(design.name.text,))
            case types.Many():
                return program.Form("entries", kinds=(self._earlier_entry(of[0]).kind.name.text,))
            case types.Number(unit) if unit != units.ONE:
                return program.Form("number", units.measure(unit))
        return program.Form(_BUILT_IN[word][1] if word in _BUILT_IN else "number")

    def choice(self, name: str) -> program.Choice:
        if name not in self._choices:
            table = self.members.tables[name]
            rows = dict(enumerate(table.rows.values()))
            cells = ((i, column, cell) for i, row in rows.items() for column, cell in row.cells)
            self._choices[name] = program.Choice(
                names=tuple(row.name.text for row in rows.values()),
                indexes=table.indexes,
                off={i: table.off[row] for i, row in enumerate(table.rows) if row in table.off},
                patched={i: str(row.origin) for i, row in rows.items() if row.origin.patch},
                described={
                    key(cell.expression.span.text.strip('"')): i
                    for i, column, cell in cells
                    if key(column.text) == "about"
                },
                only_by_name=frozenset(i for i, row in rows.items() if row.only_by_name),
            )
        return self._choices[name]

    def value_of(self, input_: d.InputDecl) -> Typed:
        return Typed(ir.Call(ir.Key("input", input_.name.text)), self.resolve(input_.type))

    def row(self, type_: Type | None, name: str) -> Typed | None:
        """The row of some name, if the type is a choice and has one."""
        if not isinstance(type_, types.Row):
            return None
        index = self.choice(type_.choice).indexes.get(key(name))
        return None if index is None else Typed(ir.Const(index), type_)

    def listed(self, input_: d.InputDecl, row: int) -> ir.Node:
        """Whether a row is in a list input."""
        bit = ir.Const(1 << row)
        return ir.apply("==", ir.apply("&", self.value_of(input_).node, bit), bit)

    def option(self, name: str) -> Typed | None:
        """The name of a row of a list input is a flag: `when ruggedized`."""
        for input_, choice in self._lists:
            if (row := choice.indexes.get(key(name))) is not None:
                return Typed(self.listed(input_, row), types.FLAG)
        return None

    @cached_property
    def context(self) -> dict[str, Typed]:
        """By key: a design's entries of each kind; or an entry's design, and its fellow entries."""
        parent, found = self.members.parent, dict[str, Type]()
        for entry in (parent or self.members).entries.values():
            item = types.Reference((entry.path,), "nothing" if parent else "all")
            found[entry.kind.name.text] = types.Many(item)
        if parent:
            found[parent.kind.name.text] = types.Reference((parent.path,), "inputs")
        elif found:
            every = tuple(entry.path for entry in self.members.entries.values())
            found[program.EVERY_ENTRY] = types.Many(types.Reference(every))
        context = ir.Given(program.CONTEXT)
        return {key(name): Typed(ir.field(context, name), type_) for name, type_ in found.items()}

    def names(self) -> list[str]:
        members = [*self.members.rules.values(), *self.members.inputs.values()]
        options = [name for _, choice in self._lists for name in choice.names]
        return [member.name.text for member in members] + options + list(self.context)

    def field(self, reference: types.Reference, name: Name) -> tuple[str, Type]:
        """A stat, input or rule of the designs that a reference may name."""
        if reference.shows == "all and a count" and key(name.text) == program.COUNT:
            return program.COUNT, types.PLAIN
        known = []
        for kind in reference.kinds if reference.shows != "nothing" else ():
            peer = Symbols(self.kinds.members(kind), self.kinds)
            for found in peer._fields(only_inputs=reference.shows == "inputs"):
                known.append(found.name.text)
                if key(found.name.text) != key(name.text):
                    continue
                if not isinstance(type_ := peer.resolve(found.type), types.Row | types.Rows):
                    return found.name.text, type_
                # Another kind sees a row as its name, and only in a stat or an input.
                if isinstance(found, d.InputDecl) or found.display:
                    return found.name.text, types.TEXT
        if key(name.text) == program.KIND and reference.shows not in _UNSEEN:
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
            changes = (each for each in patch.changes if key(each.path[0].text) in members.parts)
            added = (member for change in changes for member in change.members)
            yield from (each for each in added if isinstance(each, d.RuleDecl) and each.display)

    def _earlier_entry(self, name: Name) -> Members:
        for entry in self.members.parent.entries.values() if self.members.parent else ():
            if entry is self.members:
                break
            if key(entry.kind.name.text) == key(name.text):
                return entry
        message = f"no kind of entry called `{name.text}` is declared above this one"
        raise error_at("unknown-name", message, name.span)

    def _choice_names(self) -> list[str]:
        return [table.choice.name.text for table in self.members.tables.values()]

    @cached_property
    def _lists(self) -> list[tuple[d.InputDecl, program.Choice]]:
        inputs = (each for each in self.members.inputs.values() if each.type.word == "list")
        return [(each, choice) for each in inputs if (choice := self.form(each.type).choice)]
