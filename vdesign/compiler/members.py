"""A kind with its parts spread out: all that one kind of weapon is made of, by name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import TypeVar

from attrs import Factory, define, evolve

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at
from vdesign.base.names import key
from vdesign.compiler.library import Library, declare, find
from vdesign.syntax import definitions as d
from vdesign.syntax.expressions import Name

T = TypeVar("T")

# Each mistake's hint is a search of all the names, so thousands would take minutes.
_MOST_PROBLEMS = 100
_MOST_MODIFIERS = 500


@define
class Table:
    """A choice. Rows that are off keep their place, so that rules may name them."""

    choice: d.Choice
    columns: dict[str, d.Column] = Factory(dict)
    rows: dict[str, d.Row] = Factory(dict)
    off: dict[str, str] = Factory(dict)  # row -> why it may not be chosen
    removed: set[str] = Factory(set)  # those of them that a patch has banned

    def add(self, body: Iterable[d.Member]) -> list[Diagnostic]:
        problems = []
        for member in body:
            if isinstance(member, d.Column):
                problems += declare(self.columns, member)
            elif isinstance(member, d.Row):
                problems += self._add_row(member)
            else:
                problems.append(misplaced(member, "a choice holds only columns and rows"))
        return problems

    def _add_row(self, row: d.Row) -> list[Diagnostic]:
        """One patch, or the base, may give a row's cells in several places."""
        name = key(row.name.text)
        earlier = self.rows.get(name)
        if self.off.pop(name, None):
            self.rows[name] = row
            self.removed.discard(name)
        elif earlier and earlier.origin.patch == row.origin.patch:
            synonyms, cells = earlier.synonyms + row.synonyms, earlier.cells + row.cells
            self.rows[name] = evolve(earlier, synonyms=synonyms, cells=cells)
        else:
            return declare(self.rows, row)
        return []


@define
class Members:
    library: Library
    kind: d.Kind
    parts: set[str] = Factory(set)
    inputs: dict[str, d.Input] = Factory(dict)
    rules: dict[str, d.Rule] = Factory(dict)
    checks: dict[str, d.Check] = Factory(dict)
    tables: dict[str, Table] = Factory(dict)
    columns: d.Columns | None = None
    off_inputs: dict[str, str] = Factory(dict)  # input -> why it may not be given
    # What was replaced whole, with what: the two must agree in type.
    redeclared: list[tuple[d.Rule | d.Input, d.Rule | d.Input]] = Factory(list)
    problems: list[Diagnostic] = Factory(list)

    def add(self, body: Iterable[d.Member], depth: int = 0) -> None:
        for member in self.while_hopeful(body):
            try:
                self.problems += self._add(member, depth)
            except DiagnosticError as error:
                self.problems += error.diagnostics

    def while_hopeful(self, work: Iterable[T]) -> Iterator[T]:
        """The items, until there are more mistakes than anyone would read."""
        return takewhile(lambda _: len(self.problems) < _MOST_PROBLEMS, work)

    def set_modifiers(self, rule: d.Rule, modifiers: tuple[d.Modifier, ...]) -> None:
        if len(modifiers) > _MOST_MODIFIERS:
            message = f"`{rule.name.text}` has more than {_MOST_MODIFIERS} modifiers"
            hint = "let one modifier read a table, or a `cases`"
            raise error_at("limit", message, modifiers[_MOST_MODIFIERS - 1].name.span, hint)
        self.rules[key(rule.name.text)] = evolve(rule, modifiers=modifiers)

    def table(self, name: str) -> Table | None:
        """A choice, by its own name or by that of an input that picks from it."""
        if input_ := self.inputs.get(key(name)):
            name = (input_.type.of[0] if input_.type.of else input_.type.span).text
        return self.tables.get(key(name))

    def stat(self, name: Name) -> d.Rule:
        if (found := self.rules.get(key(name.text))) and found.display:
            return found
        stats = {each: rule for each, rule in self.rules.items() if rule.display}
        return find(stats, "stat", name.text, name.span)

    def _add(self, member: d.Member, depth: int) -> list[Diagnostic]:
        match member:
            case d.Use():
                self._use(member, depth)
                return []
            case d.Input():
                for name in (member.name.text, *member.synonyms):
                    self.off_inputs.pop(key(name), None)
                return declare(self.inputs, member)
            case d.Rule():
                return declare(self.rules, member)
            case d.Extension():
                rule = find(self.rules, "rule", member.name.text, member.name.span)
                self.set_modifiers(rule, (*rule.modifiers, member.modifier))
                return []
            case d.Hide():
                stat = self.stat(member.name)
                hidden = stat.display and evolve(stat.display, hidden=True)
                self.rules[key(stat.name.text)] = evolve(stat, display=hidden)
                return []
            case d.Check():
                return declare(self.checks, member)
            case d.Choice():
                return self.tables.setdefault(key(member.name.text), Table(member)).add(member.body)
            case d.Columns():
                earlier = self.columns.headings if self.columns else ()
                self.columns = evolve(member, headings=earlier + member.headings)
                return []
        return [misplaced(member, "columns and rows go in a choice, as in `add gun.ammo {`")]

    def _use(self, use: d.Use, depth: int) -> None:
        part = find(self.library.parts, "part", use.name.text, use.name.span)
        if depth > limits.NESTING:
            raise error_at("limit", f"parts nest more than {limits.NESTING} deep", use.name.span)
        if key(use.name.text) not in self.parts:
            self.parts.add(key(use.name.text))
            self.add(part.body, depth + 1)


def misplaced(member: d.Member, hint: str) -> Diagnostic:
    message = f"`{member.name.text}` does not belong here"
    return Diagnostic("misplaced", message, member.name.span, hint)
