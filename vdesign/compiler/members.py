"""A kind with its parts spread out: all that one kind of weapon is made of, by name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import TypeVar

from attrs import Factory, define, evolve, field

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at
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


@define
class ChoiceTable:
    """A choice. Rows that are off keep their place, so that rules may name them."""

    choice: d.ChoiceDecl
    columns: dict[str, d.ColumnDecl] = Factory(dict)
    rows: dict[str, d.RowDecl] = Factory(dict)
    off: dict[str, str] = Factory(dict)  # row -> why it may not be chosen
    removed: set[str] = Factory(set)  # those of them that a patch has banned

    def add(self, body: Iterable[d.Member]) -> list[Diagnostic]:
        problems = []
        for member in body:
            if isinstance(member, d.ColumnDecl):
                problems += declare(self.columns, member)
            elif isinstance(member, d.RowDecl):
                problems += self._add_row(member)
            else:
                problems.append(misplaced(member, "a choice holds only columns and rows"))
        return problems

    def _add_row(self, row: d.RowDecl) -> list[Diagnostic]:
        """One patch, or the base, may give a row's cells in several places."""
        name = key(row.name.text)
        earlier = self.rows.get(name)
        if self.off.pop(name, None):
            self.rows[name] = row
            self.removed.discard(name)
        elif earlier and earlier.origin.patch == row.origin.patch:
            synonyms, cells = earlier.synonyms + row.synonyms, earlier.cells + row.cells
            by_name = earlier.only_by_name or row.only_by_name
            self.rows[name] = evolve(earlier, synonyms=synonyms, cells=cells, only_by_name=by_name)
        else:
            return declare(self.rows, row)
        return []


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
    # What a later member of the same name replaces: a need's default, or what `like` brings.
    provisional: set[str] = Factory(set)
    off_inputs: dict[str, str] = Factory(dict)  # input -> why it may not be given
    # What was replaced whole, with what: the two must agree in type.
    redeclared: list[tuple[d.RuleDecl | d.InputDecl, d.RuleDecl | d.InputDecl]] = Factory(list)
    problems: list[Diagnostic] = Factory(list)

    def add(self, body: Iterable[d.Member], uses: tuple[d.Use, ...] = ()) -> None:
        for member in self.until_error_limit(body):
            try:
                self.problems += self._add(member, uses)
            except DiagnosticError as error:
                self.problems += error.diagnostics

    @property
    def path(self) -> str:
        return f"{self.parent.path}.{self.kind.name.text}" if self.parent else self.kind.name.text

    @property
    def columns(self) -> list[tuple[d.RuleDecl, bool]]:
        """The stats of the table in order, and whether each is left out when empty."""
        placed: list[tuple[d.RuleDecl, bool]] = []
        for line in sorted(self.layout, key=lambda line: line.neighbour is not None):
            new = [(self.stat(name), optional) for name, optional in line.headings]
            placed = [each for each in placed if all(each[0] is not stat for stat, _ in new)]
            place = len(placed)
            if line.neighbour:
                # By label, as another edition's column for the same figure has another name.
                labels = [_label(stat) for stat, _ in placed]
                if (label := _label(self.stat(line.neighbour))) in labels:
                    place = labels.index(label) + line.after
            placed[place:place] = new
        return placed

    def unmet_needs(self) -> Iterator[Diagnostic]:
        """One problem for each `use`, with all that it lacks."""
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

    def until_error_limit(self, work: Iterable[T]) -> Iterator[T]:
        """The items, until there are more mistakes than anyone would read."""
        return takewhile(lambda _: len(self.problems) < _MOST_PROBLEMS, work)

    def set_modifiers(self, rule: d.RuleDecl, modifiers: tuple[d.Modifier, ...]) -> None:
        if len(modifiers) > _MOST_MODIFIERS:
            message = f"`{rule.name.text}` has more than {_MOST_MODIFIERS} modifiers"
            hint = "let one modifier read a table, or a `cases`"
            raise error_at("limit", message, modifiers[_MOST_MODIFIERS - 1].name.span, hint)
        ordered = sorted(modifiers, key=lambda modifier: _STAGES[modifier.operator])
        self.rules[key(rule.name.text)] = evolve(rule, modifiers=tuple(ordered))

    def table(self, name: str) -> ChoiceTable | None:
        """A choice, by its own name or by that of an input that picks from it."""
        if input_ := self.inputs.get(key(name)):
            name = (input_.type.of[0] if input_.type.of else input_.type.span).text
        return self.tables.get(key(name))

    def stat(self, name: Name) -> d.RuleDecl:
        if (found := self.rules.get(key(name.text))) and found.display:
            return found
        stats = {each: rule for each, rule in self.rules.items() if rule.display}
        return find(stats, "stat", name.text, name.span)

    def _add(self, member: d.Member, uses: tuple[d.Use, ...]) -> list[Diagnostic]:
        name = key(member.name.text)
        match member:
            case d.Use():
                self._use((*uses, member))
                return []
            case d.Need():
                self.needs.append((member, uses[0] if uses else None))
                if member.default and name not in self.rules and name not in self.inputs:
                    self.rules[name] = member.default
                    self.provisional.add(f"rule {name}")
                return []
            case d.InputDecl():
                for spelling in (member.name.text, *member.synonyms):
                    self.off_inputs.pop(key(spelling), None)
                if self._displace(f"input {name}"):
                    del self.inputs[name]
                elif self._displace(f"rule {name}"):
                    del self.rules[name]
                return declare(self.inputs, member)
            case d.RuleDecl():
                if self._displace(f"rule {name}"):
                    self.rules[name] = member
                problems = declare(self.rules, member)
                if member.modifiers and not problems:
                    self.set_modifiers(member, member.modifiers)
                return problems
            case d.EntryDecl():
                return self._add_entry(member)
            case d.PurposeDecl():
                self.purposes.append(member)
                return []
            case d.Advice():
                hints = dict.fromkeys(map(key, member.words), member.hint)
                self.advice.setdefault(name, {}).update(hints)
                return []
            case d.Subtotals():
                self.subtotals = member
                return []
            case d.Extension():
                rule = find(self.rules, "rule", member.name.text, member.name.span)
                self.set_modifiers(rule, (*rule.modifiers, member.modifier))
                return []
            case d.Hide():
                stat = self.stat(member.name)
                hidden = stat.display and evolve(stat.display, hidden=True)
                self.rules[key(stat.name.text)] = evolve(stat, display=hidden)
                return []
            case d.CheckDecl():
                if self._displace(f"check {name}"):
                    del self.checks[name]
                return declare(self.checks, member)
            case d.ChoiceDecl():
                return self.tables.setdefault(name, ChoiceTable(member)).add(member.body)
            case d.Columns():
                if not member.neighbour and self._displace("columns"):
                    self.layout.clear()
                self.layout.append(member)
                return []
        return [misplaced(member, "columns and rows go in a choice, as in `add gun.ammo {`")]

    def become(self, kind: d.KindDecl) -> None:
        """Turn into a kind that is `like` this one, whose own members replace those here."""
        self.kind = kind
        self.parts.add(key(kind.name.text))
        sorts = {"input": [*self.inputs], "rule": [*self.rules], "check": [*self.checks]}
        self.provisional |= {f"{sort} {name}" for sort, names in sorts.items() for name in names}
        self.provisional.add("columns")

    def _displace(self, name: str) -> bool:
        found = name in self.provisional
        self.provisional.discard(name)
        return found

    def _add_entry(self, entry: d.EntryDecl) -> list[Diagnostic]:
        if self.parent:
            return [misplaced(entry, "an entry cannot have entries of its own")]
        kinds = {name: each.kind for name, each in self.entries.items()}
        if not (problems := declare(kinds, entry)):
            members = Members(self.library, entry, entry.name.text, parent=self)
            self.entries[key(entry.name.text)] = members
            members.add(entry.body)
        return problems

    def _use(self, uses: tuple[d.Use, ...]) -> None:
        use = uses[-1]
        part = find(self.library.parts, "part", use.name.text, use.name.span)
        if len(uses) > limits.NESTING:
            raise error_at("limit", f"parts nest more than {limits.NESTING} deep", use.name.span)
        if key(use.name.text) not in self.parts:
            self.parts.add(key(use.name.text))
            self.add(part.body, uses)


def _label(stat: d.RuleDecl) -> str | None:
    return stat.display.label if stat.display else None


def misplaced(member: d.Member, hint: str) -> Diagnostic:
    message = f"`{member.name.text}` does not belong here"
    return Diagnostic("misplaced", message, member.name.span, hint)
