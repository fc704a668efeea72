"""Gather a kind's members by name, with those of all the parts that it uses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import TypeVar

from attrs import Factory, define, field

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Problems, error_at, suggest
from vdesign.base.names import key, listing
from vdesign.compiler.library import Library, declare, find
from vdesign.syntax import declarations as d
from vdesign.syntax.expressions import Name

T = TypeVar("T")

# Each mistake's hint is a search of all the names, so thousands would take minutes.
_MOST_PROBLEMS = 100
_MOST_MODIFIERS = 500
# The order in which modifiers apply. Those of one stage commute, so patches add them in any order.
_STAGES = {"*": 0, "/": 0, "+": 1, "-": 1, "at least": 2, "at most": 3}


@define(eq=False)
class ChoiceTable:
    """A choice. Rows that are off keep their place, so that rules may name them."""

    choice: d.ChoiceDecl
    columns: dict[str, d.ColumnDecl] = Factory(dict)
    rows: dict[str, d.RowDecl] = Factory(dict)
    off: dict[str, str] = Factory(dict)  # by row, why a design may not choose it
    removed: set[str] = Factory(set)  # the rows that are off because a patch removed them

    @property
    def indexes(self) -> dict[str, int]:
        """The index of the row that each name and synonym means."""
        rows = enumerate(self.rows.values())
        synonyms = {key(synonym): index for index, row in rows for synonym in row.synonyms}
        return synonyms | {name: index for index, name in enumerate(self.rows)}

    def add(self, body: Iterable[d.Member], problems: Problems) -> None:
        for member in body:
            with problems:
                if isinstance(member, d.ColumnDecl):
                    declare(self.columns, member)
                elif isinstance(member, d.RowDecl):
                    self._add_row(member)
                else:
                    raise misplaced(member, "a choice holds only columns and rows")

    def _add_row(self, row: d.RowDecl) -> None:
        """One patch, or the base, may give a row's cells in several places."""
        name = key(row.name.text)
        earlier = self.rows.get(name)
        if self.off.pop(name, None):
            self.rows[name] = row
            self.removed.discard(name)
        elif earlier and earlier.origin.patch == row.origin.patch:
            synonyms, cells = earlier.synonyms + row.synonyms, earlier.cells + row.cells
            by_name = earlier.only_by_name or row.only_by_name
            self.rows[name] = replace(earlier, synonyms=synonyms, cells=cells, only_by_name=by_name)
        else:
            declare(self.rows, row)


@define(eq=False)
class Members:
    library: Library
    kind: d.KindDecl
    model: str  # the name of the kind that it is `like`, at the end of any chain, or else its own
    parts: set[str] = Factory(set)
    inputs: dict[str, d.InputDecl] = Factory(dict)
    rules: dict[str, d.RuleDecl] = Factory(dict)
    checks: dict[str, d.CheckDecl] = Factory(dict)
    tables: dict[str, ChoiceTable] = Factory(dict)
    entries: dict[str, Members] = Factory(dict)
    parent: Members | None = field(default=None, repr=False)  # the kind that this is an entry of
    advice: dict[str, dict[str, str]] = Factory(dict)  # by the keys of a place and of a word
    layout: list[d.Columns] = Factory(list)
    purposes: list[d.PurposeDecl] = Factory(list)
    subtotals: d.Subtotals | None = None
    needs: list[tuple[d.Need, d.Use | None]] = Factory(list)  # each with the `use` that brings it
    off_inputs: dict[str, str] = Factory(dict)  # by input, why a design may not give it
    # Members that a patch replaced whole, each with its replacement. The two must agree in type.
    redeclared: list[tuple[d.RuleDecl | d.InputDecl, d.RuleDecl | d.InputDecl]] = Factory(list)
    problems: Problems = Factory(Problems)
    # Needs' defaults and the members that `like` brings, which a later namesake replaces.
    _provisional: set[tuple[type[d.Member], str]] = Factory(set)

    @property
    def path(self) -> str:
        return f"{self.parent.path}.{self.kind.name.text}" if self.parent else self.kind.name.text

    @property
    def targets(self) -> set[str]:
        """The names by which a patch can reach this kind or its entries."""
        return self.parts.union(*(entry.parts for entry in self.entries.values()))

    @property
    def stats(self) -> dict[str, d.RuleDecl]:
        return {name: rule for name, rule in self.rules.items() if rule.display}

    def stat(self, name: Name) -> d.RuleDecl:
        self.refuse_synonym(name, "unknown-stat")
        return find(self.stats, "stat", name.text, name.span)

    def refuse_synonym(self, name: Name, code: str) -> None:
        """Designs may call a stat by its heading or a synonym, but rules need its own name."""
        if key(name.text) in self.rules or key(name.text) in self.inputs:
            return
        for rule in self.rules.values():
            others = (rule.display.label, *rule.display.synonyms) if rule.display else ()
            if key(name.text) in map(key, others):
                message = f"in rules, `{name.text}` is called `{rule.name.text}`"
                raise error_at(code, message, name.span, suggest(name.span, rule.name.text))

    def table(self, name: str) -> ChoiceTable | None:
        """A choice, by its own name or by that of an input that picks from it."""
        if input_ := self.inputs.get(key(name)):
            name = (input_.type.of[0] if input_.type.of else input_.type.span).text
        return self.tables.get(key(name))

    def unmet_needs(self) -> Iterator[Diagnostic]:
        """One problem for each `use`, naming all that the kind lacks for that part."""
        lacking: dict[Name, list[d.Need]] = {}
        known = {*self.rules, *self.inputs}
        for need, use in self.needs:
            if key(need.name.text) not in known:
                known.add(key(need.name.text))
                lacking.setdefault((use or need).name, []).append(need)
        for blamed, needs in lacking.items():
            names = listing(f"`{need.name.text}`" for need in needs)
            message = f"a {self.kind.name.text} needs {names}"
            if blamed is not needs[0].name:
                message += f", as it uses {blamed.text}"
            inputs = listing(f"`input {need.name.text}: {need.type or 'number'}`" for need in needs)
            hint = f"add {inputs}; a rule of the same name will also do"
            related = tuple((need.name.span, need.about or "needed here") for need in needs)
            yield Diagnostic("unmet-need", message, blamed.span, hint, related=related)

    def set_modifiers(self, rule: d.RuleDecl, modifiers: tuple[d.Modifier, ...]) -> None:
        if len(modifiers) > _MOST_MODIFIERS:
            message = f"`{rule.name.text}` has more than {_MOST_MODIFIERS} modifiers"
            hint = "let one modifier read a table, or a `cases`"
            raise error_at("limit", message, modifiers[_MOST_MODIFIERS - 1].name.span, hint)
        ordered = sorted(modifiers, key=lambda modifier: _STAGES[modifier.operator])
        self.rules[key(rule.name.text)] = replace(rule, modifiers=tuple(ordered))

    def become(self, kind: d.KindDecl) -> None:
        """Turn into a kind that is `like` this one, whose own members replace their namesakes."""
        self.kind = kind
        self.parts.add(key(kind.name.text))
        inherited = *self.inputs.values(), *self.rules.values(), *self.checks.values(), *self.layout
        self._provisional |= {(type(member), key(member.name.text)) for member in inherited}
        self.add(kind.body)

    def add(self, body: Iterable[d.Member], uses: tuple[d.Use, ...] = ()) -> None:
        for member in until_error_limit(body, self.problems):
            with self.problems:
                self._add(member, key(member.name.text), uses)

    def _add(self, member: d.Member, name: str, uses: tuple[d.Use, ...]) -> None:
        match member:
            case d.RuleDecl():
                if self._displace(d.RuleDecl, name):
                    self.rules[name] = member
                declare(self.rules, member)
                if member.modifiers:
                    self.set_modifiers(member, member.modifiers)
            case d.InputDecl():
                for spelling in (member.name.text, *member.synonyms):
                    self.off_inputs.pop(key(spelling), None)
                if self._displace(d.InputDecl, name):
                    del self.inputs[name]
                elif self._displace(d.RuleDecl, name):
                    del self.rules[name]
                declare(self.inputs, member)
            case d.CheckDecl():
                if self._displace(d.CheckDecl, name):
                    del self.checks[name]
                declare(self.checks, member)
            case d.ChoiceDecl():
                self.tables.setdefault(name, ChoiceTable(member)).add(member.body, self.problems)
            case d.Use():
                part = find(self.library.parts, "part", member.name.text, member.name.span)
                if len(uses) >= limits.NESTING:
                    message = f"parts nest more than {limits.NESTING} deep"
                    raise error_at("limit", message, member.name.span)
                if name not in self.parts:
                    self.parts.add(name)
                    self.add(part.body, (*uses, member))
            case d.Need():
                self.needs.append((member, uses[0] if uses else None))
                if member.default and name not in self.rules and name not in self.inputs:
                    self.rules[name] = member.default
                    self._provisional.add((d.RuleDecl, name))
            case d.EntryDecl():
                if self.parent:
                    raise misplaced(member, "an entry cannot have entries of its own")
                declare({known: each.kind for known, each in self.entries.items()}, member)
                self.entries[name] = Members(self.library, member, member.name.text, parent=self)
                self.entries[name].add(member.body)
            case d.Extension():
                rule = find(self.rules, "rule", member.name.text, member.name.span)
                self.set_modifiers(rule, (*rule.modifiers, member.modifier))
            case d.Hide():
                stat = self.stat(member.name)
                hidden = stat.display and replace(stat.display, hidden=True)
                self.rules[name] = replace(stat, display=hidden)
            case d.Columns():
                if not member.neighbour and self._displace(d.Columns, name):
                    self.layout.clear()
                self.layout.append(member)
            case d.PurposeDecl():
                self.purposes.append(member)
            case d.Advice():
                hints = dict.fromkeys(map(key, member.words), member.hint)
                self.advice.setdefault(name, {}).update(hints)
            case d.Subtotals():
                self.subtotals = member
            case _:
                raise misplaced(member, "columns and rows go in a choice, as in `add gun.ammo {`")

    def _displace(self, sort: type[d.Member], name: str) -> bool:
        found = (sort, name) in self._provisional
        self._provisional.discard((sort, name))
        return found


def until_error_limit(work: Iterable[T], problems: Problems) -> Iterator[T]:
    """The items, until there are more mistakes than anyone would read."""
    return takewhile(lambda _: len(problems) < _MOST_PROBLEMS, work)


def misplaced(member: d.Member, hint: str) -> DiagnosticError:
    message = f"`{member.name.text}` does not belong here"
    return error_at("misplaced", message, member.name.span, hint)
