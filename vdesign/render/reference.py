"""The pages of `vdesign rules`: kinds, inputs, values and patches, read from the rulebook."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from vdesign.base.diagnostics import UsageError
from vdesign.base.figures import exact
from vdesign.base.names import did_you_mean, key, listing
from vdesign.base.tables import Block, Heading, Table, Verbatim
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
    yield Table.of_rows(("Rulebook", "Is"), [*books, *games])
    yield Heading("Kinds")
    abouts = ((kind, rulebook.members(kind).kind.about) for kind in rulebook.kinds)
    yield Table.of_rows(("Kind", "For"), abouts)
    yield from patches(rulebook)
    yield "For more, name a kind, input, value, rule or patch, as in: vdesign rules gun"


def game(kind: Kind) -> Iterator[Block]:
    """A game whose one kind no rule file defines."""
    yield Heading(f"{kind.topic}: {kind.about}")
    yield f'Start the file with "rulebook {kind.topic}". Each design in it is a {kind.name}.'
    rows = [
        (each.name, " | ".join(kind.examples(each)), each.default or "required", each.about)
        for each in kind.inputs
    ]
    yield Heading("Inputs", 2)
    yield Table.of_rows(("Input", "Write", "Default", "About"), rows)
    yield Heading("Figures", 2)
    yield Table.of_rows(
        ("Figure", "How it is worked out"), [(s.name, s.about or "as given") for s in kind.stats]
    )


def patches(rulebook: Rulebook) -> Iterator[Block]:
    """Every patch and erratum, in the order of the book's pages."""
    rows = []
    for patch in rulebook.shelf.library.patches.values():
        state = "" if patch.name.text in rulebook.patches else " (off)"
        rows.append((patch.origin.page or "", patch.name.text + state, patch.about + _needs(patch)))
    for remark in shipped():
        if isinstance(remark, d.Remark):
            status = "erratum, in ve2" if key(remark.name.text) == "erratum" else "editorial"
            rows.append((remark.origin.page or "", status, remark.text))
    rows.sort(key=lambda row: _page_order(row[0]))
    yield Heading("Patches and errata, by page")
    yield (
        f'A patch is on in {rulebook.title} unless it is marked off; switch it with "with" or '
        '"without". A page that ends in "a" is a section that MA Lloyd added.'
    )
    yield Table.of_rows(("Page", "Patch", "Effect"), rows)


def kinds(rulebook: Rulebook) -> Iterator[Block]:
    """Every kind with the values of its inputs, each table of values given once."""
    yield Heading("Kinds, inputs and values")
    yield f"Under {rulebook.title}. Every design may also have a description and tags."
    printed: dict[str, str] = {}
    for kind, program in _programs(rulebook).items():
        members = rulebook.members(kind)
        yield from _kind(program, members, level=2)
        for input_ in program.inputs:
            if (table := members.table(input_.name)) and not input_.ignored:
                title, values = f"{kind}.{input_.name}", _values(table)
                first = printed.setdefault(repr(values.rows), title)
                yield Heading(title, 3)
                yield values if first == title else f"As for {first}."


def lookup(rulebook: Rulebook, name: str) -> Iterable[Block]:
    """Everything with a name: `gun`, `ammo`, `gun.ammo.AP`, `base_range`, `gatling-rof`."""
    library, programs, wanted = rulebook.shelf.library, _programs(rulebook), key(name)
    if wanted in ("kinds", "patches"):
        return kinds(rulebook) if wanted == "kinds" else patches(rulebook)
    if paths := [path for path in programs if wanted in (key(path), key(path.partition(".")[0]))]:
        described = ((programs[path], rulebook.members(path)) for path in paths)
        return (b for of, members in described for b in (*_kind(of, members), *_targets(members)))
    if wanted in library.rulebooks:
        return patches(rulebook.shelf.rulebook(name))
    blocks = list(_patch(rulebook, patch)) if (patch := library.patches.get(wanted)) else []
    owners, rest = _owners(rulebook, list(programs), name)
    found: dict[tuple[str, tuple[str, ...]], tuple[list[Block], list[str]]] = {}
    for kind in owners:  # Kinds that share a member share its description.
        for title, body in _entries(programs[kind], rulebook.members(kind), rest):
            texts = tuple(str(each.rows if isinstance(each, Table) else each) for each in body)
            found.setdefault((title, texts), (body, []))[1].append(kind)
    for (title, _), (body, users) in found.items():
        blocks += [Heading(f"{title} ({', '.join(users)})"), *body]
    return blocks or _part(rulebook, list(programs), name)


def _owners(rulebook: Rulebook, paths: list[str], name: str) -> tuple[list[str], str]:
    """The kinds that a name starts by naming, or else all kinds; and the rest of the name."""
    head, _, rest = name.partition(".")
    if not rest and rulebook.kind(name.partition(" ")[0]):
        head, _, rest = name.partition(" ")
    if inner := [path for path in paths if "." in path and name.casefold().startswith(f"{path}.")]:
        return inner, rest.partition(".")[2]
    owners = [path for path in paths if rest and key(head) in rulebook.members(path).parts]
    return (owners, rest) if owners else (paths, name)


def _part(rulebook: Rulebook, paths: list[str], name: str) -> list[Block]:
    if not (users := [path for path in paths if key(name) in rulebook.members(path).parts]):
        known = _names(rulebook, paths)
        hint = did_you_mean(name.rpartition(".")[2], known, "leave it out to see the kinds")
        raise UsageError(f"{rulebook.name} has nothing called `{name}`; {hint}")
    part = rulebook.shelf.library.parts[key(name)]
    about = f"A part, shared by {listing(users)}. It holds: {_listed(part.body)}."
    return [Heading(f"{part.name.text}: {part.about}"), about]


def _names(rulebook: Rulebook, paths: list[str]) -> Iterator[str]:
    yield from rulebook.kinds
    yield from (patch.name.text for patch in rulebook.shelf.library.patches.values())
    for members in map(rulebook.members, paths):
        rows = (row for table in members.tables.values() for row in table.rows.values())
        yield from (m.name.text for m in (*members.inputs.values(), *members.rules.values(), *rows))


def _programs(rulebook: Rulebook) -> dict[str, Program]:
    """By path: each kind, followed by its kinds of entry."""
    programs = map(rulebook.program, rulebook.kinds)
    return {each.path: each for program in programs for each in (program, *program.entries)}


def _kind(program: Program, members: Members, level: int = 1) -> Iterator[Block]:
    inputs = [each for each in program.inputs if key(each.name) not in program.off_inputs]
    yield Heading(f"{program.path}: {program.about}", level)
    if members.parent:
        yield f'Written {program.kind} "..." {{ ... }}, with its {inputs[0].name} in the quotes.'
    yield _inputs(inputs, members)
    for name in _patched_inputs(members):
        if why := program.off_inputs.get(key(name)):
            yield f"The input {name} {why}."
    stats = (f"{s.name} ({s.form.unit})" if s.form.unit else s.name for s in program.stats)
    yield f"Stats: {', '.join(stats)}."


def _patched_inputs(members: Members) -> list[str]:
    """The names of the inputs that any patch adds, whether it is on or off."""
    changes = (change for patch in members.library.patches.values() for change in patch.changes)
    bodies = (change.content for change in changes if isinstance(change.content, tuple))
    added = (member for body in bodies for member in body if isinstance(member, d.InputDecl))
    return list(dict.fromkeys(member.name.text for member in added))


def _targets(members: Members) -> Iterator[Block]:
    """The members that a house rule may amend."""
    parts = (members.library.parts.get(name, members.kind) for name in sorted(members.parts))
    yield f"Parts: {_listed(part for part in parts if not isinstance(part, d.KindDecl))}."
    yield f"Rules: {_listed(rule for rule in members.rules.values() if not rule.display)}."
    yield f"Requirements and notes: {_listed(members.checks.values())}."


def _inputs(inputs: Iterable[Input], members: Members) -> Table:
    rows = []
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
    return Table.of_rows(("Input", "Default", "Meaning"), rows)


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


def _values(table: ChoiceTable) -> Table:
    rows = []
    for name, row in table.rows.items():
        cells = {
            key(column.text): unparse(cell.expression).strip('"') for column, cell in row.cells
        }
        about = cells.get("about") or ("suits" in cells and f"for {cells['suits']}") or ""
        patch = table.off.get(name) or row.origin.patch or ""
        rows.append((row.name.text, ", ".join(row.synonyms), cells.get("tl", ""), about, patch))
    return Table.of_rows(("Value", "Also", "TL", "Is", "Patch"), rows)


def _entries(program: Program, members: Members, name: str) -> Iterator[tuple[str, list[Block]]]:
    """A title and a description for each input, choice, rule, check and row with a name."""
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
        yield f"{check.sort} {check.name.text}", list(_check(check, members))
    owner, _, value = name.partition(".")
    within = members.table(owner) if value else None
    for table in [within] if within else members.tables.values():
        if (index := table.indexes.get(key(value if within else name))) is not None:
            row = list(table.rows.values())[index]
            yield f"{table.choice.name.text} {row.name.text}", list(_row(table, row))


def _check(check: d.CheckDecl, members: Members) -> Iterator[Block]:
    origin = check.origin
    if check.like:
        yield f"like {unparse(check.like)}" + (f" when {unparse(check.when)}" if check.when else "")
        check = members.checks[key(check.like.function.text)]
    if check.holds:
        yield f"requires {unparse(check.holds)}"
    if check.when:
        yield f"when {unparse(check.when)}"
    yield from (unparse(check.message), f"[{origin}]")


def _rule(rule: d.RuleDecl) -> Iterator[Block]:
    unit = f" (in {rule.type.span.text})" if rule.type and rule.type.span.text != "flag" else ""
    yield f"= {unparse(rule.formula.expression)}{unit}  [{rule.formula.origin}]"
    if rule.only_when:
        yield f"Only when {unparse(rule.only_when)}."
    rows = [
        (each.name.text, _effect(each), unparse(each.when) if each.when else "always", each.origin)
        for each in rule.modifiers
    ]
    if rows:
        yield Table.of_rows(("Modifier", "Effect", "When", "Source"), rows)


def _effect(modifier: d.Modifier) -> str:
    return f"{symbol(modifier.operator)} {unparse(modifier.amount)}"


def _row(table: ChoiceTable, row: d.RowDecl) -> Iterator[Block]:
    if why := table.off.get(key(row.name.text)):
        yield f"It {why}."
    if rows := [(column.text, unparse(c.expression), c.origin) for column, c in row.cells]:
        yield Table.of_rows(("Column", "Cell", "Source"), rows)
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
        case d.Modifier(when=when):
            return f": {_effect(change.content)}" + (f" when {unparse(when)}" if when else "")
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
