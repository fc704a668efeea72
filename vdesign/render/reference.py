"""What can be written under a rulebook, generated from the rulebook itself."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from vdesign.base import tables
from vdesign.base.diagnostics import UsageError
from vdesign.base.figures import exact
from vdesign.base.names import did_you_mean, key, listing
from vdesign.base.source import Origin
from vdesign.base.tables import Block, Heading, Verbatim
from vdesign.compiler.library import shipped
from vdesign.compiler.members import ChoiceTable, Members
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.binding import Kind
from vdesign.runtime.program import Form, Input, Program
from vdesign.syntax import declarations as d
from vdesign.syntax.unparse import symbol, unparse

_SORTS = {"whole": "whole number", "rate": "whole number or 1/n", "flag": "yes or no"}
_MOST_INLINE = 10


def overview(rulebook: Rulebook, games: Iterable[tuple[str, str]]) -> Iterator[Block]:
    books = ((book.name.text, book.about) for book in rulebook.shelf.library.rulebooks.values())
    yield Heading("Rulebooks")
    yield tables.Table.of_rows(("Rulebook", "Is"), [*books, *games])
    yield Heading("Kinds")
    yield tables.Table.of_rows(
        ("Kind", "For"), [(k, _members(rulebook, k).kind.about) for k in rulebook.kinds]
    )
    yield from patches(rulebook)
    yield "For more, name a kind, input, value, rule or patch, as in: vdesign rules gun"


def game(kind: Kind) -> Iterator[Block]:
    """A game whose one kind no rule file defines."""
    yield Heading(f"{kind.topic}: {kind.about}")
    yield f'Start the file with "rulebook {kind.topic}". Each design in it is a {kind.name}.'
    rows: list[tuple[str, ...]] = [
        (each.name, " | ".join(kind.examples(each)), each.default or "required", each.about)
        for each in kind.inputs
    ]
    yield Heading("Inputs", 2)
    yield tables.Table.of_rows(("Input", "Write", "Default", "About"), rows)
    yield Heading("Figures", 2)
    yield tables.Table.of_rows(
        ("Figure", "How it is worked out"), [(s.name, s.about) for s in kind.stats]
    )


def patches(rulebook: Rulebook) -> Iterator[Block]:
    """Each item of the rules' sources, by page."""
    items: list[tuple[Origin, str, str]] = []
    for patch in rulebook.shelf.library.patches.values():
        state = "" if patch.name.text in rulebook.patches else " (off)"
        items.append((patch.origin, patch.name.text + state, patch.about + _needs(patch)))
    for remark in shipped():
        if isinstance(remark, d.Remark):
            status = "erratum, in ve2" if key(remark.name.text) == "erratum" else "editorial"
            items.append((remark.origin, status, remark.text))
    items.sort(key=lambda item: _page_order(item[0].page or ""))
    yield Heading("Patches and errata, by page")
    yield (
        f'A patch is on in {rulebook.title} unless it is marked off; switch it with "with" or '
        '"without". A page that ends in "a" is a section that MA Lloyd added.'
    )
    rows: list[tuple[str, ...]] = [(origin.page or "", *rest) for origin, *rest in items]
    yield tables.Table.of_rows(("Page", "Patch", "Effect"), rows)


def kinds(rulebook: Rulebook) -> Iterator[Block]:
    """Every kind with the values of its inputs, each table of values given once."""
    yield Heading("Kinds, inputs and values")
    yield f"Under {rulebook.title}. Every design may also have a description and tags."
    printed: dict[str, str] = {}
    for kind in _paths(rulebook):
        program, members = _program(rulebook, kind), _members(rulebook, kind)
        yield from _kind(program, members, level=2)
        for input_ in program.inputs:
            if (table := members.table(input_.name)) and not input_.ignored:
                title, values = f"{kind}.{input_.name}", _values(table)
                first = printed.setdefault(repr(values.rows), title)
                yield Heading(title, 3)
                yield values if first == title else f"As for {first}."


def lookup(rulebook: Rulebook, name: str) -> list[Block]:
    """All that goes by a name: `gun`, `ammo`, `gun.ammo.AP`, `base_range`, `gatling-rof`."""
    library, (head, _, rest) = rulebook.shelf.library, name.partition(".")
    if not rest and rulebook.kind(name.partition(" ")[0]):
        head, _, rest = name.partition(" ")
    topics = {"kinds": kinds, "patches": patches}
    if key(name) in topics:
        return list(topics[key(name)](rulebook))
    if paths := [p for p in _paths(rulebook) if key(name) in (key(p), key(p.partition(".")[0]))]:
        described = ((_program(rulebook, path), _members(rulebook, path)) for path in paths)
        return [
            block
            for of, members in described
            for block in (*_kind(of, members), *_targets(members))
        ]
    if key(name) in library.rulebooks:
        return list(patches(rulebook.shelf.rulebook(name)))
    blocks = list(_patch(rulebook, patch)) if (patch := library.patches.get(key(name))) else []
    owners = [k for k in _paths(rulebook) if rest and key(head) in _members(rulebook, k).parts]
    if inner := [p for p in _paths(rulebook) if "." in p and name.casefold().startswith(f"{p}.")]:
        owners, rest = inner, rest.partition(".")[2]
    found: dict[str, tuple[list[str], list[Block]]] = {}
    for kind in owners or _paths(rulebook):
        for title, body in _entries(rulebook, kind, rest if owners else name):
            found.setdefault(f"{title}\n{body}", ([], body))[0].append(kind)
    for identity, (users, body) in found.items():
        blocks += [Heading(f"{identity.splitlines()[0]} ({', '.join(users)})"), *body]
    return blocks or list(_part(rulebook, name))


def _part(rulebook: Rulebook, name: str) -> Iterator[Block]:
    users = [kind for kind in _paths(rulebook) if key(name) in _members(rulebook, kind).parts]
    if not users:
        hint = did_you_mean(
            name.rpartition(".")[2], _names(rulebook), "leave it out to see the kinds"
        )
        raise UsageError(f"{rulebook.name} has nothing called `{name}`; {hint}")
    part = rulebook.shelf.library.parts[key(name)]
    yield Heading(f"{part.name.text}: {part.about}")
    yield f"A part, shared by {listing(users)}. It holds: {_listed(part.body)}."


def _names(rulebook: Rulebook) -> Iterator[str]:
    yield from rulebook.kinds
    yield from (patch.name.text for patch in rulebook.shelf.library.patches.values())
    for members in (_members(rulebook, kind) for kind in _paths(rulebook)):
        rows = (row for table in members.tables.values() for row in table.rows.values())
        yield from (m.name.text for m in (*members.inputs.values(), *members.rules.values(), *rows))


def _paths(rulebook: Rulebook) -> Iterator[str]:
    """Each kind, followed by its kinds of entry."""
    for kind in rulebook.kinds:
        yield kind
        yield from (entry.path for entry in rulebook.program(kind).entries)


def _program(rulebook: Rulebook, path: str) -> Program:
    program = rulebook.program(path.partition(".")[0])
    return next((entry for entry in program.entries if entry.path == path), program)


def _members(rulebook: Rulebook, kind: str) -> Members:
    return rulebook.members(kind)


def _kind(program: Program, members: Members, level: int = 1) -> Iterator[Block]:
    inputs = [each for each in program.inputs if key(each.name) not in program.off_inputs]
    yield Heading(f"{program.path}: {program.about}", level)
    if members.parent:
        yield f'Written {program.kind} "..." {{ ... }}, with its {inputs[0].name} in the quotes.'
    yield _inputs(inputs, members)
    for name in _added_inputs(members):
        if why := program.off_inputs.get(key(name)):
            yield f"The input {name} {why}."
    stats = (f"{s.name} ({s.form.unit})" if s.form.unit else s.name for s in program.stats)
    yield f"Stats: {', '.join(stats)}."


def _added_inputs(members: Members) -> list[str]:
    changes = (change for patch in members.library.patches.values() for change in patch.changes)
    bodies = (change.content for change in changes if isinstance(change.content, tuple))
    added = (member for body in bodies for member in body if isinstance(member, d.InputDecl))
    return list(dict.fromkeys(member.name.text for member in added))


def _targets(members: Members) -> Iterator[Block]:
    """What a house rule may name."""
    parts = (members.library.parts.get(name, members.kind) for name in sorted(members.parts))
    yield f"Parts: {_listed(part for part in parts if not isinstance(part, d.KindDecl))}."
    yield f"Rules: {_listed(rule for rule in members.rules.values() if not rule.display)}."
    yield f"Requirements and notes: {_listed(members.checks.values())}."


def _inputs(inputs: Iterable[Input], members: Members) -> tables.Table:
    rows: list[tuple[str, ...]] = []
    for each in inputs:
        declared = members.inputs[key(each.name)]
        meaning = f"{each.about}: {_takes(each)}" if each.about else _takes(each)
        sentences = [meaning[:1].upper() + meaning[1:] if each.about else meaning]
        if declared.only_when:
            scope = declared.only_for and f"for {declared.only_for}"
            sentences.append(f"Only {scope or f'when {unparse(declared.only_when)}'}")
        if each.synonyms:
            sentences.append(f"Also written {listing(each.synonyms, 'or')}")
        default = "ignored" if each.ignored else each.default or "required"
        rows.append((each.name, default, ". ".join(sentences).replace("`", "") + "."))
    return tables.Table.of_rows(("Input", "Default", "Meaning"), rows)


def _takes(input_: Input) -> str:
    form, (least, most) = input_.form, input_.bounds
    bounds = "".join(
        f" {word} {exact(n)}" for word, n in (("from", least), ("up to", most)) if n is not None
    )
    return _sort(form, input_.name) + bounds


def _sort(form: Form, name: str) -> str:
    if form.choice:
        values = form.choice.available
        few = listing(values or ["nothing"], "or") if len(values) <= _MOST_INLINE else None
        return "a list of " * (form.sort != "choice") + (
            few or f"{len(values)} values (see {name})"
        )
    if form.sort == "counts":
        return f"a number, or numbers with the names of rounds of its {form.kinds[0]}"
    if form.sort == "entries":
        return f"a list of the names in {form.kinds[0]} entries"
    if form.kinds:
        return f"the name of a {listing(form.kinds, 'or')}"
    return form.unit or _SORTS.get(form.sort, form.sort)


def _values(table: ChoiceTable) -> tables.Table:
    rows: list[tuple[str, ...]] = []
    for name, row in table.rows.items():
        cells = {
            key(column.text): unparse(cell.expression).strip('"') for column, cell in row.cells
        }
        about = cells.get("about") or ("suits" in cells and f"for {cells['suits']}") or ""
        patch = table.off.get(name) or row.origin.patch or ""
        rows.append((row.name.text, ", ".join(row.synonyms), cells.get("tl", ""), about, patch))
    return tables.Table.of_rows(("Value", "Also", "TL", "Is", "Patch"), rows)


def _entries(rulebook: Rulebook, kind: str, name: str) -> Iterator[tuple[str, list[Block]]]:
    members, program = _members(rulebook, kind), _program(rulebook, kind)
    if input_ := program.input_named.get(key(name)):
        body: list[Block] = [_inputs([input_], members)]
        if table := members.table(input_.name):
            body += [_values(table), f"Columns: {_listed(table.columns.values())}."]
        yield f"input {input_.name}", body
    elif table := members.tables.get(key(name)):
        yield f"choice {table.choice.name.text}", [_values(table)]
    if rule := members.rules.get(key(name)):
        yield f"{'stat' if rule.display else 'rule'} {rule.name.text}", list(_rule(rule))
    if check := members.checks.get(key(name)):
        like = [f"like {unparse(check.like)}"] if check.like else []
        check = (
            replace(
                members.checks[key(check.like.function.text)], name=check.name, origin=check.origin
            )
            if check.like
            else check
        )
        conditions = (
            (word, e) for word, e in (("requires", check.holds), ("when", check.when)) if e
        )
        lines = [
            *like,
            *(f"{word} {unparse(each)}" for word, each in conditions),
            unparse(check.message),
        ]
        yield f"{check.sort} {check.name.text}", [*lines, f"[{check.origin}]"]
    owner, _, value = name.partition(".")
    within = members.table(owner) if value else None
    for table in [within] if within else members.tables.values():
        if (index := table.indexes.get(key(value if within else name))) is not None:
            row = list(table.rows.values())[index]
            yield f"{table.choice.name.text} {row.name.text}", list(_row(table, row))


def _rule(rule: d.RuleDecl) -> Iterator[Block]:
    unit = f" (in {rule.type.span.text})" if rule.type and rule.type.span.text != "flag" else ""
    yield f"= {unparse(rule.formula.expression)}{unit}  [{rule.formula.origin}]"
    if rule.only_when:
        yield f"Only when {unparse(rule.only_when)}."
    if rule.modifiers:
        rows: list[tuple[str, ...]] = [
            (
                each.name.text,
                f"{symbol(each.operator)} {unparse(each.amount)}",
                unparse(each.when) if each.when else "always",
                str(each.origin),
            )
            for each in rule.modifiers
        ]
        yield tables.Table.of_rows(("Modifier", "Effect", "When", "Source"), rows)


def _row(table: ChoiceTable, row: d.RowDecl) -> Iterator[Block]:
    if why := table.off.get(key(row.name.text)):
        yield f"It {why}."
    rows: list[tuple[str, ...]] = [
        (column.text, unparse(cell.expression), str(cell.origin)) for column, cell in row.cells
    ]
    if rows:
        yield tables.Table.of_rows(("Column", "Cell", "Source"), rows)
    else:
        yield f"One of the values of {table.choice.name.text}."


def _patch(rulebook: Rulebook, patch: d.PatchDecl) -> Iterator[Block]:
    state = "on" if patch.name.text in rulebook.patches else "off"
    yield Heading(f"patch {patch.name.text}")
    yield f"{patch.about or 'No description'}{_needs(patch)}. It is {state} in {rulebook.title}."
    yield f"[{patch.origin}]"
    changes = (
        f"{c.verb} {'.'.join(name.text for name in c.path)}{_added(c)}" for c in patch.changes
    )
    yield Verbatim("\n".join(changes))


def _added(change: d.Amendment) -> str:
    match change.content:
        case d.Formula(expression):
            return f" = {unparse(expression)}"
        case d.Modifier(operator=operator, amount=amount, when=when):
            return f": {symbol(operator)} {unparse(amount)}" + (
                f" when {unparse(when)}" if when else ""
            )
        case tuple(body):
            return f": {_listed(body)}"
    return ""


def _needs(patch: d.PatchDecl) -> str:
    return f" (needs {listing(name.text for name in patch.needs)})" if patch.needs else ""


def _listed(members: Iterable[d.Member]) -> str:
    return ", ".join(dict.fromkeys(member.name.text for member in members)) or "none"


def _page_order(page: str) -> tuple[bool, int, str]:
    number = re.match(r"VE(\d{1,4})", page)
    return not number, int(number[1]) if number else 0, page
