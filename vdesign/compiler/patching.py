"""Apply patches to a kind.

Patches apply in the order listed and the library is never changed, so two rulebooks can be
compared in one process. A replaced entry remembers what it displaced, for `explain`. Names, units
and cycles are checked afterwards, since a patch may use a rule that a later one adds.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NoReturn

from attrs import evolve

from vdesign.base.diagnostics import (
    Diagnostic,
    DiagnosticError,
    error_at,
    respelling,
)
from vdesign.base.names import key
from vdesign.compiler.library import Layers, Library, declare, find
from vdesign.compiler.members import ChoiceTable, Members
from vdesign.syntax import declarations as d
from vdesign.syntax.expressions import Name

_MOST_CELLS = 1_000_000
_MOST_KINDS = 100


def _in_force(library: Library, layers: Layers) -> Iterator[tuple[int, d.PatchDecl, d.Amendment]]:
    for number, layer in enumerate(layers):
        for name in layer:
            patch = library.patches[key(name)]
            yield from ((number, patch, change) for change in patch.changes)


def kinds_of(library: Library, layers: Layers) -> dict[str, d.KindDecl]:
    """The kinds that exist once whole kinds have been added, replaced and removed."""
    kinds = {name: part for name, part in library.parts.items() if isinstance(part, d.KindDecl)}
    targets = dict(library.parts)
    problems: list[Diagnostic] = []
    for _, _, change in _in_force(library, layers):
        head, content = change.path[0], change.content
        try:
            if change.verb == "add" and isinstance(content, d.KindDecl):
                problems += declare(targets, content)
            else:
                find(targets, "kind or part", head.text, head.span)
            if isinstance(content, d.KindDecl):
                kinds[key(head.text)] = content
            elif content is None and len(change.path) == 1:
                find(kinds, "kind", head.text, head.span)
                del kinds[key(head.text)]
        except DiagnosticError as error:
            problems += error.diagnostics
    if problems:
        raise DiagnosticError(*problems)
    if len(kinds) > _MOST_KINDS:
        surplus = list(kinds.values())[_MOST_KINDS]
        raise error_at("limit", f"there are more than {_MOST_KINDS} kinds", surplus.name.span)
    return kinds


def lineage(kinds: Mapping[str, d.KindDecl], kind: d.KindDecl) -> list[d.KindDecl]:
    """A kind, the one that it is `like`, and so on."""
    found = [kind]
    while like := found[-1].like:
        model = find(kinds, "kind", like.text, like.span)
        if any(model is each for each in found):
            raise error_at("cycle", f"the kind {like.text} is like itself", like.span)
        found.append(model)
    return found


def patched(library: Library, layers: Layers, kind: d.KindDecl) -> Members:
    """A kind that is `like` another starts as that one ends, with its patches applied."""
    name, inherited = key(kind.name.text), set[str]()
    if kind.like:
        model = lineage(kinds_of(library, ()) | kinds_of(library, layers), kind)[1]
        members = patched(library, layers, model)
        inherited = parts_of(members)
        members.become(kind)
        members.add(kind.body)
    else:
        members = _spread(library, kind)
    changes = list(_in_force(library, layers))
    original = library.parts.get(name)
    if isinstance(original, d.KindDecl) and original is not kind:
        before = _spread(library, original).rules
        stats = (pair for pair in members.rules.items() if pair[1].display)
        members.redeclared += [(before[stat], rule) for stat, rule in stats if stat in before]
        # What earlier patches did to the old kind went with it.
        replaced = next(i for i, (_, _, change) in enumerate(changes) if change.content is kind)
        changes[:replaced] = [c for c in changes[:replaced] if key(c[2].path[0].text) != name]
    on = {patch for layer in layers for patch in layer}
    for patch in library.patches.values():
        if patch.name.text not in on:
            _declare_off(members, patch)
    patchers: dict[Members, _Patcher] = {}
    for layer, patch, change in members.until_error_limit(changes):
        if key(change.path[0].text) not in inherited and not isinstance(change.content, d.KindDecl):
            for target, path in _reached(members, change):
                patchers.setdefault(target, _Patcher(target)).apply(layer, patch, change, path)
    for each in (members, *members.entries.values()):
        _check_cells(each)
    return members


class Kinds:
    """The kinds of one rulebook, each patched when it is first wanted."""

    def __init__(self, library: Library, layers: Layers) -> None:
        self._library, self._layers = library, layers
        # A removed kind still has a shape, for the kinds that could refer to it.
        self._kinds = kinds_of(library, ()) | kinds_of(library, layers)
        self._patched: dict[str, Members] = {}

    def members(self, path: str) -> Members:
        name, _, entry = map(key, path.partition("."))
        if name not in self._patched:
            self._patched[name] = patched(self._library, self._layers, self._kinds[name])
        return self._patched[name].entries[entry] if entry else self._patched[name]

    def akin(self, name: Name) -> list[str]:
        """The kind of some name, and those that are `like` it."""
        kind = find(self._kinds, "kind", name.text, name.span)
        others = (each for each in self._kinds.values() if each.like)
        copies = (each for each in others if kind in lineage(self._kinds, each)[1:])
        return [each.name.text for each in (kind, *copies)]


def untouched_kinds(library: Library, layers: Layers) -> Iterator[str]:
    """The shipped kinds that come out the same without the house rules."""
    house = (patch for patch in library.patches.values() if patch.origin.is_house_rule)
    targets = {key(change.path[0].text) for patch in house for change in patch.changes}
    for kind in kinds_of(library, layers).values():
        if not kind.origin.is_house_rule:
            members = _spread(library, kind)
            types = (key(each.type.span.text) for each in members.inputs.values())
            reads_others = kind.like or members.entries or "design" in types
            if not (reads_others or targets & members.parts):
                yield kind.name.text


def parts_of(members: Members) -> set[str]:
    """The names by which a patch can reach a kind or its entries."""
    return members.parts.union(*(entry.parts for entry in members.entries.values()))


def _reached(members: Members, change: d.Amendment) -> Iterator[tuple[Members, list[Name]]]:
    """The kind or entries that a change is to, each with the rest of the path."""
    head, *rest = change.path
    if key(head.text) in members.parts:
        entry = members.entries.get(key(rest[0].text)) if rest else None
        is_inside = entry and (rest[1:] or change.verb != "remove")
        yield (entry, rest[1:]) if entry and is_inside else (members, rest)
    yield from ((each, rest) for each in members.entries.values() if key(head.text) in each.parts)


def _check_cells(members: Members) -> None:
    """A few lines of rows and of columns can make a vast table."""
    sizes = [(len(each.rows) * len(each.columns), each) for each in members.tables.values()]
    if sum(size for size, _ in sizes) > _MOST_CELLS:
        _, table = max(sizes, key=lambda pair: pair[0])
        newest = (*table.columns.values(), *table.rows.values())[-1]
        message = f"the choices of {members.kind.name.text} have more than {_MOST_CELLS:,} cells"
        raise error_at("limit", message, newest.name.span)


def _spread(library: Library, kind: d.KindDecl) -> Members:
    members = Members(library, kind, kind.name.text, {key(kind.name.text)})
    members.add(kind.body)
    return members


def _declare_off(members: Members, patch: d.PatchDecl) -> None:
    """Note the rows and inputs that a patch would add, to tell a design that uses one."""
    why = f"needs the patch {patch.name.text}, which is off"

    def declare_rows(table: ChoiceTable | None, body: Iterable[d.Member]) -> None:
        for row in body:
            if table and isinstance(row, d.RowDecl) and key(row.name.text) not in table.rows:
                table.rows[key(row.name.text)] = evolve(row, cells=())
                table.off[key(row.name.text)] = why

    for change in patch.changes:
        for target, path in _reached(members, change):
            if len(path) == 1:
                declare_rows(target.table(path[0].text), change.members)
            for member in change.members:
                if isinstance(member, d.ChoiceDecl):
                    declare_rows(target.tables.get(key(member.name.text)), member.body)
                elif isinstance(member, d.InputDecl) and key(member.name.text) not in target.inputs:
                    target.off_inputs |= {key(n): why for n in (member.name.text, *member.synonyms)}


class _Patcher:
    def __init__(self, members: Members) -> None:
        self._members = members
        self._claims: dict[tuple[str, ...], tuple[int, d.PatchDecl, Name]] = {}

    def apply(self, layer: int, patch: d.PatchDecl, change: d.Amendment, path: list[Name]) -> None:
        self._layer, self._patch, self._path = layer, patch, change.path
        try:
            self._apply(change.verb, path, change.content)
        except DiagnosticError as error:
            self._members.problems += error.diagnostics

    def _apply(self, verb: str, path: list[Name], content: object) -> None:
        members = self._members
        match verb, path, content:
            case "add", [], tuple():
                members.add(content)
            case "replace", [], tuple():
                for member in content:
                    self._replace_member(member)
            case "add", [choice], tuple():
                members.problems += self._table(choice).add(content)
            case "replace", [choice], tuple():
                for member in content:
                    self._replace_in_table(self._table(choice), member)
            case "replace", [name], d.Formula():
                self._replace_formula(name, content)
            case "replace", [choice, row, column], d.Formula():
                self._replace_cell(self._table(choice), row, column, content)
            case _, [rule, name], d.Modifier():
                self._change_modifier(verb, rule, name, content)
            case "remove", [name], None:
                self._remove_member(name)
            case "remove", [owner, name], None:
                self._remove_within(owner, name)
            case _:
                raise _bad_target(verb, self._path, content)

    def _claim(self, name: Name, *target: str) -> None:
        """Refuse a second change to one target, unless it is clear which is meant to win."""
        claim = self._layer, self._patch, name
        layer, patch, earlier = self._claims.get(target, claim)
        self._claims[target] = claim
        needed = self._members.library.needed_by(self._patch)
        if earlier is not name and layer == self._layer and key(patch.name.text) not in needed:
            other = patch.name.text
            message = f"`{name.text}` is changed by both {other} and {self._patch.name.text}"
            hint = f"if this one should win, give its patch the line `needs {other}`"
            if patch is self._patch:
                message, hint = f"`{name.text}` is changed twice by {other}", "keep one change"
            first = ((earlier.span, "first changed here"),)
            raise DiagnosticError(Diagnostic("conflict", message, name.span, hint, related=first))

    def _missing(self, what: str, name: Name, *namespaces: Iterable[d.Member]) -> NoReturn:
        known = [member.name.text for namespace in namespaces for member in namespace]
        hint = respelling(name.span, known, f"`vdesign rules {self._path[0].text}` lists them")
        owner = ".".join(each.text for each in self._path if each.span.start < name.span.start)
        raise error_at("missing-target", f"{owner} has no {what} `{name.text}`", name.span, hint)

    def _find(self, namespace: dict[str, Any], what: str, name: Name) -> Any:
        return namespace.get(key(name.text)) or self._missing(what, name, namespace.values())

    def _table(self, name: Name) -> ChoiceTable:
        members = self._members
        choices = (table.choice for table in members.tables.values())
        pickers = (each for each in members.inputs.values() if members.table(each.name.text))
        return members.table(name.text) or self._missing("choice", name, pickers, choices)

    def _replace_member(self, member: d.Member) -> None:
        members, name = self._members, key(member.name.text)
        match member:
            case d.RuleDecl():
                rule = self._find(members.rules, "rule", member.name)
                replacement = evolve(member, formula=_over(rule.formula, member.formula))
                members.set_modifiers(replacement, member.modifiers)
                members.redeclared.append((rule, member))
            case d.InputDecl():
                members.redeclared.append(
                    (self._find(members.inputs, "input", member.name), member)
                )
                members.inputs[name] = member
            case d.CheckDecl():
                self._find(members.checks, "requirement or note", member.name)
                members.checks[name] = member
            case d.Columns():
                # A shipped patch lays out only the book's columns, and leaves the house's be.
                house = [line for line in members.layout if line.origin.is_house_rule]
                members.layout = [member, *(() if member.origin.is_house_rule else house)]
            case _:
                hint = "for rows, name the choice: `replace gun.ammo {`"
                raise error_at("misplaced", "this cannot be replaced here", member.name.span, hint)
        self._claim(member.name, type(member).__name__, name)

    def _replace_in_table(self, table: ChoiceTable, member: d.Member) -> None:
        name = key(member.name.text)
        if isinstance(member, d.ColumnDecl):
            self._find(table.columns, "column", member.name)
            table.columns[name] = member
        elif isinstance(member, d.RowDecl):
            for column, formula in member.cells:
                self._replace_cell(table, member.name, column, formula)
            return
        else:
            raise error_at("misplaced", "a choice holds only columns and rows", member.name.span)
        self._claim(member.name, "Column", table.choice.name.text, name)

    def _replace_formula(self, name: Name, formula: d.Formula) -> None:
        members, target = self._members, key(name.text)
        if rule := members.rules.get(target):
            members.rules[target] = evolve(rule, formula=_over(rule.formula, formula))
        elif input_ := members.inputs.get(target):
            members.inputs[target] = evolve(input_, default=_over(input_.default, formula))
        else:
            self._missing("rule or input", name, members.rules.values(), members.inputs.values())
        self._claim(name, "RuleDecl" if rule else "InputDecl", target)

    def _replace_cell(
        self, table: ChoiceTable, name: Name, heading: Name, formula: d.Formula
    ) -> None:
        row = self._row(table, name)
        column: d.ColumnDecl = self._find(table.columns, "column", heading)
        row_key, column_key = key(row.name.text), key(heading.text)
        self._claim(heading, "Cell", table.choice.name.text, row_key, column_key)
        cells = {key(each.text): (each, value) for each, value in row.cells}
        old = cells[column_key][1] if column_key in cells else column.default
        cells[column_key] = heading, _over(old, formula)
        table.rows[row_key] = evolve(row, cells=tuple(cells.values()))

    def _row(self, table: ChoiceTable, name: Name) -> d.RowDecl:
        if key(name.text) in table.rows:
            return table.rows[key(name.text)]
        synonyms = {key(synonym): row for row in table.rows.values() for synonym in row.synonyms}
        row: d.RowDecl = self._find(synonyms | table.rows, "row", name)
        return row

    def _change_modifier(self, verb: str, owner: Name, name: Name, new: d.Modifier | None) -> None:
        rule: d.RuleDecl = self._find(self._members.rules, "rule", owner)
        modifiers = {key(modifier.name.text): modifier for modifier in rule.modifiers}
        if verb == "add" and new:
            self._members.problems += declare(modifiers, new)
        else:
            old = self._find(modifiers, "modifier", name)
            self._claim(name, "Modifier", key(owner.text), key(name.text))
            if new:
                modifiers[key(name.text)] = evolve(new, displaced=old)
            else:
                del modifiers[key(name.text)]
        self._members.set_modifiers(rule, tuple(modifiers.values()))

    def _remove_member(self, name: Name) -> None:
        """A removed input keeps its default for the rules that read it, but cannot be given."""
        members, target = self._members, key(name.text)
        if removed := members.checks.pop(target, None):
            self._claim(name, type(removed).__name__, target)
        elif input_ := members.inputs.get(target):
            spellings = (input_.name.text, *input_.synonyms)
            members.off_inputs |= dict.fromkeys(map(key, spellings), self._removed())
        elif members.rules.pop(target, None) or members.entries.pop(target, None):
            self._claim(name, "RuleDecl", target)
        else:
            namespaces = members.checks.values(), members.inputs.values(), members.rules.values()
            self._missing("rule, input, requirement or note", name, *namespaces)

    def _remove_within(self, owner: Name, name: Name) -> None:
        if table := self._members.table(owner.text):
            row = key(self._row(table, name).name.text)
            table.off[row] = self._removed()
            table.removed.add(row)
        else:
            self._change_modifier("remove", owner, name, None)

    def _removed(self) -> str:
        return f"is removed by the patch {self._patch.name.text}"


def _bad_target(verb: str, path: tuple[Name, ...], content: object) -> DiagnosticError:
    target = ".".join(name.text for name in path)
    match verb, content:
        case _, d.Modifier() if len(path) == 2:
            hint = f"give the modifier a name: `{verb} {target}.NAME: ...`"
        case _, d.Modifier():
            hint = f"a modifier is KIND.RULE.NAME; to set a value, write `replace {target} = ...`"
        case _, d.Formula():
            hint = "a formula is KIND.RULE, and a cell is KIND.CHOICE.ROW.COLUMN"
        case "remove", _:
            hint = "remove KIND.RULE, KIND.RULE.MODIFIER or KIND.CHOICE.ROW"
        case _:
            hint = f"a block follows KIND or KIND.CHOICE, as in `{verb} gun.ammo {{ row NAME ...`"
    return error_at("bad-target", f"cannot {verb} `{target}` in this way", path[-1].span, hint)


def _over(old: d.Formula | None, new: d.Formula) -> d.Formula:
    return evolve(new, displaced=old)
