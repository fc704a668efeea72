"""Lark trees to definitions. A member with no citation takes that of what encloses it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from attrs import evolve
from lark import Token, Tree

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at
from vdesign.base.source import GRADES, Origin, Span
from vdesign.syntax import declarations as d
from vdesign.syntax import expressions as x
from vdesign.syntax.files import File, Switch, phrase_span, switches_of
from vdesign.syntax.parsers import unquote
from vdesign.syntax.read_expressions import Branch, ExpressionReader, operator


def read_declarations(file: File) -> list[d.Member]:
    """The rulebooks, patches, kinds and parts of a file."""
    reader = _DefinitionReader(file)
    for tree in file.definitions:
        try:
            reader.definition(tree)
        except DiagnosticError as error:
            reader.problems += error.diagnostics
    if reader.problems:
        raise DiagnosticError(*reader.problems)
    return reader.definitions


class _Clauses:
    """The optional clauses that end a member, by the name of their rule in the grammar."""

    def __init__(self, branches: Iterable[Branch]) -> None:
        self._branches = [branch for branch in branches if branch is not None]
        self.citation = next((each for each in self._branches if isinstance(each, Token)), None)

    def all(self, name: str) -> list[list[Branch]]:
        trees = (each for each in self._branches if isinstance(each, Tree))
        return [tree.children for tree in trees if tree.data == name]

    def get(self, name: str, index: int = -1) -> Branch:
        found = self.all(name)
        return found[-1][index] if found else None


class _DefinitionReader(ExpressionReader):
    def __init__(self, file: File) -> None:
        super().__init__(file.source)
        self.definitions: list[d.Member] = []
        self.problems: list[Diagnostic] = []
        self._top = Origin(Span(file.source, 0, 0))

    def definition(self, tree: Tree[Token]) -> None:
        readers: dict[str, Callable[..., d.Member]] = {
            "rulebook": self._rulebook,
            "patch": self._patch,
            "remark": self._remark,
        }
        if tree.data in readers:
            self.definitions.append(readers[tree.data](*tree.children))
        else:
            self.definitions.append(self._part(tree, self._top))

    def _origin(self, span: Span, citation: str | None, outer: Origin) -> Origin:
        words = [word.strip() for word in (citation or "[]")[1:-1].split(",")]
        grade = next((word.lower() for word in words if word.lower() in GRADES), outer.grade)
        page = ", ".join(word for word in words if word and word.lower() not in GRADES)
        return Origin(span, page or outer.page, grade, outer.patch)

    def _head(self, name: Branch, citation: str | None, outer: Origin) -> tuple[x.Name, Origin]:
        read = self.name(name)
        return read, self._origin(read.span, citation, outer)

    def _remark(self, keyword: Branch, text: Branch, citation: Branch) -> d.Remark:
        return d.Remark(*self._head(keyword, citation, self._top), _words(text))

    def _rulebook(self, name: Branch, base: Branch, about: Branch, block: Branch) -> d.RulebookDecl:
        switches: list[Switch] = []
        for layer in block.children:
            if layer.data == "switch":
                switches += switches_of(self.source, layer)
            else:
                patch = self._patch(*layer.children)
                self.definitions.append(patch)
                switches.append(Switch(patch.name.text, True, patch.name.span))
        head = self._head(name, None, self._top)
        return d.RulebookDecl(*head, _words(about), base and self.name(base), tuple(switches))

    def _patch(self, name: Branch, about: Branch, citation: Branch, block: Branch) -> d.PatchDecl:
        title, origin = self._head(name, citation, self._top)
        origin = origin._replace(patch=title.text)
        lines = _Clauses(block.children)
        needs, excludes = (
            tuple(self.name(each) for [names] in lines.all(word) for each in names.children)
            for word in ("needs", "excludes")
        )
        changes: list[d.Amendment] = []
        for line in block.children:
            if line.data == "change":
                changes.append(self._change(origin, *line.children))
            elif line.data == "removal":
                verb, *paths = line.children
                changes += (self._change(origin, verb, path) for path in paths)
        return d.PatchDecl(title, origin, _words(about), needs, excludes, tuple(changes))

    def _change(
        self, outer: Origin, verb: Token, target: Branch, tree: Branch = None
    ) -> d.Amendment:
        if target.data == "kind":
            kind = self._part(target, outer)
            assert isinstance(kind, d.KindDecl)
            return d.Amendment(verb.lower(), (kind.name,), kind)
        path = tuple(map(self.name, target.children))
        if tree is None:
            return d.Amendment(verb.lower(), path, None)
        if tree.data == "body":
            return d.Amendment(verb.lower(), path, self._body(tree, outer))
        if tree.data == "effect":
            return d.Amendment(verb.lower(), path, self._modifier(path[-1], tree, outer))
        value, citation = tree.children
        origin = self._origin(path[-1].span, citation, outer)
        return d.Amendment(verb.lower(), path, d.Formula(self.expression(value), origin))

    def _part(self, tree: Branch, outer: Origin) -> d.PartDecl:
        name, *like, about, citation, body = tree.children
        title, origin = self._head(name, citation, outer)
        fields = title, origin, _words(about), self._body(body, origin)
        if tree.data == "kind":
            return d.KindDecl(*fields, like[0] and self.name(like[0]))
        return d.EntryDecl(*fields) if tree.data == "entry" else d.PartDecl(*fields)

    def _body(self, body: Branch, outer: Origin) -> tuple[d.Member, ...]:
        members: list[d.Member] = []
        header: list[list[x.Expression]] | None = None
        trees: list[Branch] = [*body.children[0].children, None]
        for tree, following in pairwise(trees):
            try:
                if tree.data != "table_line":
                    members += self._members(tree, outer)
                elif following and following.data == "table_rule":
                    header = self._table_cells(tree)
                else:
                    members.append(self._table_row(header, tree, outer))
            except DiagnosticError as error:
                self.problems += error.diagnostics
        return tuple(members)

    def _members(self, tree: Branch, outer: Origin) -> Iterator[d.Member]:
        match tree.data, tree.children:
            case "use" | "hide", [names]:
                make = d.Use if tree.data == "use" else d.Hide
                yield from (make(*self._head(name, None, outer)) for name in names.children)
            case "need", [name, written, about, value, citation]:
                title, origin = self._head(name, citation, outer)
                type_, formula = self._type(written), self._formula(value, origin)
                rule = (
                    d.RuleDecl(title, origin, (), type_, formula, None, (), None)
                    if formula
                    else None
                )
                yield d.Need(title, origin, type_, _words(about), rule)
            case "entry", _:
                yield self._part(tree, outer)
            case "columns", [*headings, side, neighbour]:
                stats = tuple((self.name(h.children[0]), bool(h.children[1])) for h in headings)
                span = phrase_span(self.source, tree)
                head = x.Name(span, "columns"), self._origin(span, None, outer)
                after = not side or side.type == "AFTER"
                yield d.Columns(*head, stats, neighbour and self.name(neighbour), after)
            case "purpose", [name, names, when]:
                listed = tuple(map(self.name, names.children))
                condition = self.expression(when) if when else None
                yield d.PurposeDecl(*self._head(name, None, outer), listed, condition)
            case "subtotals", [name]:
                yield d.Subtotals(*self._head(name, None, outer))
            case "advice", [name, *words, hint]:
                unknown = tuple(self.name(each).text for each in words)
                yield d.Advice(*self._head(name, None, outer), unknown, _words(hint))
            case "input", children:
                yield self._input(outer, *children)
            case "rule", children:
                yield self._rule(outer, *children)
            case "extension", [_, rule, name, effect]:
                modifier = self._modifier(self.name(name), effect, outer)
                yield d.Extension(self.name(rule), modifier.origin, modifier)
            case "require" | "require_like" | "warn" | "note", _:
                yield self._check(tree, outer)
            case "choice", [name, citation, body]:
                title, origin = self._head(name, citation, outer)
                yield d.ChoiceDecl(title, origin, self._body(body, origin))
            case "column", [names, written, value, shares, citation]:
                for name in names.children:
                    title, origin = self._head(name, citation, outer)
                    type_, formula = self._type(written), self._formula(value, origin)
                    yield d.ColumnDecl(title, origin, type_, formula, shares and self.name(shares))
            case "row", [name, *synonyms, by_name, citation, cells]:
                title, origin = self._head(name, citation, outer)
                pairs = [cell.children for cell in cells.children[0].children] if cells else []
                given = [(self.name(column), self.expression(value)) for column, value in pairs]
                row = _row([title, *map(self.name, synonyms)], given, origin)
                yield evolve(row, only_by_name=by_name is not None)
            case "numbered_rows", [first, last]:
                span = phrase_span(self.source, tree)
                if not (first.isdigit() and last.isdigit() and len(last) <= 3 >= len(first)):
                    raise error_at("syntax", "rows are numbered from 0 to 999", span)
                for number in range(int(first), int(last) + 1):
                    yield _row([x.Name(span, str(number))], [], self._origin(span, None, outer))

    def _input(
        self, outer: Origin, names: Branch, type_: Branch, about: Branch, *rest: Branch
    ) -> d.InputDecl:
        clauses = _Clauses(rest)
        name, *synonyms = names.children
        title, origin = self._head(name, clauses.citation, outer)
        declared = self._type(type_)
        assert declared
        return d.InputDecl(
            title,
            origin,
            synonyms=tuple(self.name(synonym).text for synonym in synonyms),
            type=declared,
            about=_words(about),
            default=self._formula(clauses.get("default"), origin),
            only_when=self.optional(clauses.get("only")),
            only_for=_words(clauses.get("only", 0)) or None,
            least=self.optional(clauses.get("least")),
            above=self.optional(clauses.get("above")),
            most=self.optional(clauses.get("most")),
            harmless=self.optional(clauses.get("except_")),
            ignored=bool(clauses.all("ignored")),
            conversions=tuple(
                d.Conversion(
                    tuple(map(self.name, each.children)), self._type(of), self.expression(value)
                )
                for each, of, value in clauses.all("also")
            ),
        )

    def _rule(self, outer: Origin, keyword: Token, names: Branch, *rest: Branch) -> d.RuleDecl:
        name, *synonyms = names.children
        parameters, type_, label, value, *ending, modifiers = rest
        clauses = _Clauses(ending)
        title, origin = self._head(name, clauses.citation, outer)
        display = self._display(title, label, clauses)
        display = evolve(display, synonyms=tuple(self.name(each).text for each in synonyms))
        if keyword.type == "STAT" and parameters:
            raise error_at("syntax", "a stat cannot have parameters", title.span)
        if keyword.type == "RULE" and display != self._display(title, label, _Clauses(())):
            hint = "write `stat` in place of `rule`"
            raise error_at("syntax", "only a stat appears on sheets", title.span, hint)
        pairs = [each.children for each in parameters.children] if parameters else []
        lines = [each.children for each in modifiers.children[0].children] if modifiers else []
        return d.RuleDecl(
            title,
            origin,
            parameters=tuple((self.name(each), self._type(of)) for each, of in pairs),
            type=self._type(type_),
            formula=d.Formula(self.expression(value), origin),
            only_when=self.optional(clauses.get("only")),
            modifiers=tuple(self._modifier(self.name(each), by, origin) for each, by in lines),
            display=display if keyword.type == "STAT" else None,
            label=_words(label),
        )

    def _display(self, name: x.Name, label: Branch, clauses: _Clauses) -> d.Display:
        always = x.Constant(name.span, True) if clauses.all("estimate") else None
        shown = clauses.all("shown")
        return d.Display(
            label=_words(label) or name.text.replace("_", " ").capitalize(),
            hidden=bool(clauses.all("hidden")),
            estimate=self.optional(clauses.get("estimate")) or always,
            shown=tuple((self.optional(when), self.expression(value)) for value, when in shown),
            ordered_by=self.optional(clauses.get("ordered")),
            scale=str(clauses.get("scale") or ""),
        )

    def _modifier(self, name: x.Name, effect: Branch, outer: Origin) -> d.Modifier:
        sign, amount, when, citation = effect.children
        origin = self._origin(name.span, citation, outer)
        return d.Modifier(
            name, origin, operator(sign), self.expression(amount), self.optional(when)
        )

    def _check(self, tree: Branch, outer: Origin) -> d.CheckDecl:
        each = holds = None
        if tree.data == "require_like":
            return self._check_like(outer, *tree.children)
        if tree.data == "require":
            name, each, holds, when, message, *ending = tree.children
        elif tree.data == "warn":
            name, each, message, when, *ending = tree.children
        else:
            name, message, when, *ending = tree.children
        clauses = _Clauses(ending)
        parameters = each.children if each and each.data == "parameters" else ()
        return d.CheckDecl(
            *self._head(name, clauses.citation, outer),
            sort="error" if holds else "warning" if tree.data == "warn" else "note",
            holds=self.optional(holds),
            when=self.optional(when),
            message=self.expression(message),
            each=self.name(each.children[0]) if each and not parameters else None,
            at=clauses.get("at") and self.name(clauses.get("at")),
            hint=self.optional(clauses.get("hint")),
            parameters=tuple(self.name(parameter.children[0]) for parameter in parameters),
        )

    def _check_like(
        self, outer: Origin, name: Branch, pattern: Branch, *rest: Branch
    ) -> d.CheckDecl:
        end = next(place for place, each in enumerate(rest) if each == ")")
        clauses, function = _Clauses(rest[end + 1 :]), self.name(pattern)
        call = x.CallExpr(function.span, function, tuple(map(self.expression, rest[:end])))
        at = clauses.get("at") and self.name(clauses.get("at"))
        head, hint = self._head(name, clauses.citation, outer), self.optional(clauses.get("hint"))
        return d.CheckDecl(*head, "error", None, None, call, at=at, hint=hint, like=call)

    def _type(self, tree: Branch) -> d.TypeName | None:
        if tree is None:
            return None
        word, *names = tree.children
        of = tuple(self.name(name) for each in names for name in each.children)
        return d.TypeName(phrase_span(self.source, word), of)

    def _formula(self, tree: Branch, origin: Origin) -> d.Formula | None:
        return None if tree is None else d.Formula(self.expression(tree), origin)

    def _table_cells(self, line: Branch) -> list[list[x.Expression]]:
        cells = [list(map(self.expression, cell.children[1:])) for cell in line.children]
        return cells if cells[-1] else cells[:-1]

    def _table_row(
        self, header: list[list[x.Expression]] | None, line: Branch, outer: Origin
    ) -> d.RowDecl:
        span, cells = phrase_span(self.source, line), self._table_cells(line)
        if header is None:
            hint = "start with the names of the columns, and a line of |---| under them"
            raise error_at("bad-table", "this table has no header", span, hint)
        if len(cells) != len(header):
            message = f"this row has {len(cells)} cells, but the header has {len(header)}"
            raise error_at("bad-table", message, span)
        if not cells or not cells[0] or any(len(cell) > 1 for cell in cells[1:]):
            raise error_at("bad-table", "a row has its names first, then one value a cell", span)
        names = list(map(_as_name, cells[0]))
        written = [
            (_as_name(column), value)
            for columns, values in zip(header[1:], cells[1:], strict=True)
            for column in columns
            for value in values
        ]
        return _row(names, written, self._origin(names[0].span, None, outer))


def _row(
    names: list[x.Name], cells: list[tuple[x.Name, x.Expression]], origin: Origin
) -> d.RowDecl:
    formulas = tuple((column, d.Formula(value, origin)) for column, value in cells)
    return d.RowDecl(names[0], origin, tuple(name.text for name in names[1:]), formulas)


def _as_name(cell: x.Expression) -> x.Name:
    if isinstance(cell, x.Text):
        return x.Name(cell.span, unquote(cell.span.text))
    if not isinstance(cell, x.Name):
        raise error_at("bad-table", "expected a name", cell.span, "put an unusual name in quotes")
    return cell


def _words(string: str | None) -> str:
    return unquote(string) if string else ""
