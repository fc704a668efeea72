"""Apply a rulebook's patches to its kinds.

Patches apply in the order listed and the library is never changed, so two rulebooks can be
compared in one process. A replaced formula or modifier links to the one that it displaced, for
`explain`. Names, units and cycles are checked afterwards, since a patch may use a rule that a later
one adds.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, NoReturn, TypeVar

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Problems, error_at, respelling
from vdesign.base.names import key
from vdesign.compiler.library import Layers, Library, declare, find
from vdesign.compiler.members import ChoiceTable, Members, until_error_limit
from vdesign.syntax import declarations as d
from vdesign.syntax.expressions import Name

T = TypeVar("T", bound=d.Member)

_MOST_CELLS = 1_000_000
_MOST_KINDS = 100


class _ChangeInForce(NamedTuple):
    layer: int
    patch: d.PatchDecl
    change: d.Amendment

    @property
    def target(self) -> str:
        return key(self.change.path[0].text)

    @property
    def is_kind(self) -> bool:
        return isinstance(self.change.content, d.KindDecl)


# By the thing changed, the latest step to change it, and the name by which it did.
_Claims = dict[tuple[object, ...], tuple[_ChangeInForce, Name]]


class PatchedKinds:
    """The kinds of one rulebook, each patched when it is first wanted."""

    def __init__(self, library: Library, layers: Layers) -> None:
        self.library, self.layers = library, layers
        numbered = ((n, library.patches[key(p)]) for n, layer in enumerate(layers) for p in layer)
        self._steps = [
            _ChangeInForce(n, patch, each) for n, patch in numbered for each in patch.changes
        ]
        declared = {n: part for n, part in library.parts.items() if isinstance(part, d.KindDecl)}
        self.in_force = self._added_and_removed(dict(declared))
        # A removed kind keeps its shape, for the kinds that could refer to it.
        self._known = declared | self.in_force
        self._members: dict[str, Members] = {}

    def members(self, path: str) -> Members:
        """The members of a kind or, for a path such as `loadout.weapon`, of an entry."""
        name, _, entry = map(key, path.partition("."))
        if name not in self._members:
            self._members[name] = self._patched(self._known[name])
        return self._members[name].entries[entry] if entry else self._members[name]

    def akin(self, name: Name) -> list[str]:
        """The kind of some name, and the kinds that are `like` it."""
        kind = find(self._known, "kind", name.text, name.span)
        copies = (each for each in self._known.values() if kind in self._models(each))
        return [each.name.text for each in (kind, *copies)]

    def untouched(self) -> Iterator[str]:
        """The shipped kinds that come out the same without the house rules."""
        house = (patch for patch in self.library.patches.values() if patch.origin.is_house_rule)
        targets = {key(change.path[0].text) for patch in house for change in patch.changes}
        for kind in self.in_force.values():
            if not (kind.origin.is_house_rule or kind.like):
                members = self._unpatched(kind)
                refers = any(each.type.word == "design" for each in members.inputs.values())
                if not (refers or members.entries or targets & members.parts):
                    yield kind.name.text

    def _added_and_removed(self, kinds: dict[str, d.KindDecl]) -> dict[str, d.KindDecl]:
        targets, problems = dict(self.library.parts), Problems()
        for _, _, change in self._steps:
            head, content = change.path[0], change.content
            with problems:
                if change.verb == "add" and isinstance(content, d.KindDecl):
                    declare(targets, content)
                else:
                    find(targets, "kind or part", head.text, head.span)
                if isinstance(content, d.KindDecl):
                    kinds[key(head.text)] = content
                elif content is None and len(change.path) == 1:
                    find(kinds, "kind", head.text, head.span)
                    del kinds[key(head.text)]
        problems.raise_if_any()
        if len(kinds) > _MOST_KINDS:
            surplus = list(kinds.values())[_MOST_KINDS]
            raise error_at("limit", f"there are more than {_MOST_KINDS} kinds", surplus.name.span)
        return kinds

    def _models(self, kind: d.KindDecl) -> list[d.KindDecl]:
        """The kind that a kind is `like`, the one that that is like, and so on."""
        found = [kind]
        while like := found[-1].like:
            if (model := find(self._known, "kind", like.text, like.span)) in found:
                raise error_at("cycle", f"the kind {like.text} is like itself", like.span)
            found.append(model)
        return found[1:]

    def _unpatched(self, kind: d.KindDecl) -> Members:
        members = Members(self.library, kind, kind.name.text, {key(kind.name.text)})
        members.add(kind.body)
        return members

    def _patched(self, kind: d.KindDecl) -> Members:
        """A kind that is `like` another starts as that one ends, with its patches applied."""
        name, steps = key(kind.name.text), self._steps
        if kind.like:
            members = self._patched(self._models(kind)[0])
            inherited = members.targets
            steps = [step for step in steps if step.target not in inherited or step.is_kind]
            members.become(kind)
        else:
            members = self._unpatched(kind)
        if isinstance(original := self.library.parts.get(name), d.KindDecl) and original != kind:
            before, stats = self._unpatched(original).rules, members.stats
            members.redeclared += [(before[stat], stats[stat]) for stat in stats if stat in before]
            # Earlier patches to the replaced kind go with it.
            at = next(place for place, step in enumerate(steps) if step.change.content is kind)
            steps = [step for step in steps[:at] if step.target != name] + steps[at:]
        on = {patch for layer in self.layers for patch in layer}
        for patch in self.library.patches.values():
            if patch.name.text not in on:
                _declare_off(members, patch)
        claims: _Claims = {}
        for step in until_error_limit(steps, members.problems):
            for target, path in () if step.is_kind else _reached(members, step.change):
                with target.problems:
                    _Patcher(target, step, claims).apply(path)
        for each in (members, *members.entries.values()):
            _check_size(each)
        return members


def _reached(members: Members, change: d.Amendment) -> Iterator[tuple[Members, list[Name]]]:
    """The kind or entries that a change applies to, each with the rest of the change's path."""
    head, *rest = change.path
    if key(head.text) in members.parts:
        entry = members.entries.get(key(rest[0].text)) if rest else None
        is_inside = entry and (rest[1:] or change.verb != "remove")
        yield (entry, rest[1:]) if entry and is_inside else (members, rest)
    yield from ((each, rest) for each in members.entries.values() if key(head.text) in each.parts)


def _check_size(members: Members) -> None:
    """A few lines of rows and of columns can make a vast table."""
    sizes = {table: len(table.rows) * len(table.columns) for table in members.tables.values()}
    if sum(sizes.values()) > _MOST_CELLS:
        table = max(sizes, key=sizes.__getitem__)
        message = f"the choices of {members.kind.name.text} have more than {_MOST_CELLS:,} cells"
        raise error_at("limit", message, [*table.rows.values()][-1].name.span)


def _declare_off(members: Members, patch: d.PatchDecl) -> None:
    """Record the rows and inputs that a patch would add, so that messages can name the patch."""
    why = f"needs the patch {patch.name.text}, which is off"

    def declare_rows(table: ChoiceTable | None, body: Iterable[d.Member]) -> None:
        for row in body:
            if table and isinstance(row, d.RowDecl) and key(row.name.text) not in table.rows:
                table.rows[key(row.name.text)] = replace(row, cells=())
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
    """Applies one change to one kind or entry."""

    def __init__(self, members: Members, step: _ChangeInForce, claims: _Claims) -> None:
        self._members, self._step, self._claims = members, step, claims

    def apply(self, path: list[Name]) -> None:
        members, change = self._members, self._step.change
        removed = f"is removed by the patch {self._step.patch.name.text}"
        match change.verb, path, change.content:
            case "add", [], tuple(body):
                members.add(body)
            case "replace", [], tuple(body):
                for member in body:
                    self._replace_member(member)
            case "add", [choice], tuple(body):
                self._table(choice).add(body, members.problems)
            case "replace", [choice], tuple(body):
                for member in body:
                    self._replace_in_table(self._table(choice), member)
            case "replace", [name], d.Formula() as formula:
                self._replace_formula(name, formula)
            case "replace", [choice, row, column], d.Formula() as formula:
                self._replace_cell(self._table(choice), row, column, formula)
            case "remove", [name], None:
                self._remove_member(name, removed)
            case "remove", [owner, name], None if table := members.table(owner.text):
                table.off[self._row(table, name)] = removed
                table.removed.add(self._row(table, name))
            case _, [rule, name], (d.Modifier() | None) as modifier:
                self._change_modifier(rule, name, modifier)
            case _:
                raise _bad_target(change)

    def _claim(self, name: Name, *within: object) -> None:
        """Refuse a second change to one target, unless it is clear which is meant to win."""
        target, (layer, patch, _) = (self._members, *within, key(name.text)), self._step
        (earlier_layer, other, _), earlier = self._claims.get(target, (self._step, name))
        self._claims[target] = self._step, name
        is_needed = key(other.name.text) in self._members.library.needed_by(patch)
        if earlier is not name and earlier_layer == layer and not is_needed:
            message = f"`{name.text}` is changed by both {other.name.text} and {patch.name.text}"
            hint = f"if this one should win, give its patch the line `needs {other.name.text}`"
            if other is patch:
                message = f"`{name.text}` is changed twice by {patch.name.text}"
                hint = "keep one change"
            first = ((earlier.span, "first changed here"),)
            raise DiagnosticError(Diagnostic("conflict", message, name.span, hint, related=first))

    def _missing(self, what: str, name: Name, *namespaces: Iterable[d.Member]) -> NoReturn:
        path = self._step.change.path
        known = [member.name.text for namespace in namespaces for member in namespace]
        hint = respelling(name.span, known, f"`vdesign rules {path[0].text}` lists them")
        owner = ".".join(each.text for each in path if each.span.start < name.span.start)
        raise error_at("missing-target", f"{owner} has no {what} `{name.text}`", name.span, hint)

    def _find(self, namespace: dict[str, T], what: str, name: Name) -> T:
        return namespace.get(key(name.text)) or self._missing(what, name, namespace.values())

    def _table(self, name: Name) -> ChoiceTable:
        members = self._members
        choices = (table.choice for table in members.tables.values())
        pickers = (each for each in members.inputs.values() if members.table(each.name.text))
        return members.table(name.text) or self._missing("choice", name, pickers, choices)

    def _row(self, table: ChoiceTable, name: Name) -> str:
        """The key of the row that a name or synonym means."""
        if key(name.text) in table.rows:
            return key(name.text)
        synonyms = {key(synonym): row for row in table.rows.values() for synonym in row.synonyms}
        return key(self._find(synonyms | table.rows, "row", name).name.text)

    def _replace_member(self, member: d.Member) -> None:
        members, name = self._members, member.name
        match member:
            case d.RuleDecl():
                rule = self._find(members.rules, "rule", name)
                formula = replace(member.formula, displaced=rule.formula)
                members.set_modifiers(replace(member, formula=formula), member.modifiers)
                members.redeclared.append((rule, member))
            case d.InputDecl():
                members.redeclared.append((self._find(members.inputs, "input", name), member))
                members.inputs[key(name.text)] = member
            case d.CheckDecl():
                self._find(members.checks, "requirement or note", name)
                members.checks[key(name.text)] = member
            case d.Columns():
                # A shipped patch lays out only the book's columns, and keeps those of house rules.
                house = [line for line in members.layout if line.origin.is_house_rule]
                members.layout = [member, *(() if member.origin.is_house_rule else house)]
            case _:
                hint = "for rows, name the choice: `replace gun.ammo {`"
                raise error_at("misplaced", "this cannot be replaced here", name.span, hint)
        self._claim(name, type(member))

    def _replace_in_table(self, table: ChoiceTable, member: d.Member) -> None:
        if isinstance(member, d.ColumnDecl):
            self._find(table.columns, "column", member.name)
            table.columns[key(member.name.text)] = member
            self._claim(member.name, table)
        elif isinstance(member, d.RowDecl):
            for column, formula in member.cells:
                self._replace_cell(table, member.name, column, formula)
        else:
            raise error_at("misplaced", "a choice holds only columns and rows", member.name.span)

    def _replace_formula(self, name: Name, new: d.Formula) -> None:
        rules, inputs, target = self._members.rules, self._members.inputs, key(name.text)
        if rule := rules.get(target):
            rules[target] = replace(rule, formula=replace(new, displaced=rule.formula))
        elif input_ := inputs.get(target):
            inputs[target] = replace(input_, default=replace(new, displaced=input_.default))
        else:
            self._members.refuse_synonym(name, "missing-target")
            self._missing("rule or input", name, rules.values(), inputs.values())
        self._claim(name, d.RuleDecl if rule else d.InputDecl)

    def _replace_cell(self, table: ChoiceTable, name: Name, heading: Name, new: d.Formula) -> None:
        row, column = self._row(table, name), self._find(table.columns, "column", heading)
        self._claim(heading, table, row)
        cells = {key(each.text): (each, value) for each, value in table.rows[row].cells}
        _, old = cells.get(key(heading.text), (heading, column.default))
        cells[key(heading.text)] = heading, replace(new, displaced=old)
        table.rows[row] = replace(table.rows[row], cells=tuple(cells.values()))

    def _change_modifier(self, owner: Name, name: Name, new: d.Modifier | None) -> None:
        self._members.refuse_synonym(owner, "missing-target")
        rule = self._find(self._members.rules, "rule", owner)
        modifiers = {key(modifier.name.text): modifier for modifier in rule.modifiers}
        if self._step.change.verb == "add" and new:
            declare(modifiers, new)
        else:
            old = self._find(modifiers, "modifier", name)
            self._claim(name, d.Modifier, key(owner.text))
            if new:
                modifiers[key(name.text)] = replace(new, displaced=old)
            else:
                del modifiers[key(name.text)]
        self._members.set_modifiers(rule, tuple(modifiers.values()))

    def _remove_member(self, name: Name, why: str) -> None:
        """A removed input keeps its default for the rules that read it, but cannot be given."""
        members, target = self._members, key(name.text)
        if members.checks.pop(target, None):
            self._claim(name, d.CheckDecl)
        elif input_ := members.inputs.get(target):
            members.off_inputs |= {key(each): why for each in (input_.name.text, *input_.synonyms)}
        elif members.rules.pop(target, None) or members.entries.pop(target, None):
            self._claim(name, d.RuleDecl)
        else:
            namespaces = members.checks.values(), members.inputs.values(), members.rules.values()
            self._missing("rule, input, requirement or note", name, *namespaces)


def _bad_target(change: d.Amendment) -> DiagnosticError:
    verb, path, target = change.verb, change.path, ".".join(name.text for name in change.path)
    match verb, change.content:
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
