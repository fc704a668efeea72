"""Turn the Lark trees of a file's rules into declarations and expressions.

Children are read first, so each case below gets nodes, tokens or None, in the order of its rule in
rules.lark. Shorthand is spelled out, and each operator gets one spelling. A declaration with no
citation takes the citation of whatever encloses it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from lark import Token, Tree, UnexpectedInput
from lark.utils import TextSlice

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, Problems, error_at
from vdesign.base.source import GRADES, Origin, Source, Span
from vdesign.syntax import declarations as d
from vdesign.syntax import expressions as x
from vdesign.syntax.files import File, Switch, full_parser, phrase_span, spoken, switches_of
from vdesign.syntax.parsers import unescape, unquote
from vdesign.syntax.recovery import unexpected

# A child of a tree, whose type the grammar decides.
Branch = Any
# What optional clauses say, by the name of the declaration's field.
_Fields = dict[str, Any]

_EXPRESSIONS = {
    "name", "quantity", "money", "constant", "text", "given", "lookup", "call", "group", "measured",
    "unary", "binary", "identity", "membership", "quantifier", "conditional", "cases",
}  # fmt: skip
# These clauses hold one value, for the field of the same name.
_CLAUSES = {
    "default", "least", "most", "above", "harmless", "ordered_by", "modifiers", "each", "at",
    "hint", "needs", "excludes",
}  # fmt: skip
_MOST_BODIES = 10  # A choice in an entry in a kind is three, and no more make sense.
_OPERATORS = {"x": "*", "×": "*", "÷": "/", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "==": "="}
_CONSTANTS = {"NONE": None, "YES": True, "NO": False}
_PIECES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[^{}]+|.")
_LINE_BREAK = re.compile(r"(?<![^\S\n])[^\S\n]*+\n\s*")


def read_declarations(file: File) -> list[d.Member]:
    """The rulebooks, patches, kinds, parts and remarks of a file."""
    reader, found = _Reader(file.source), list[d.Member]()
    for tree in file.definitions:
        with reader.problems:
            found += _flat(reader.read(tree, Origin(Span(file.source, 0, 0))))
    reader.problems.raise_if_any()
    return found


def operator(token: str) -> str:
    spelling = " ".join(token.lower().split())
    return _OPERATORS.get(spelling, spelling)


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source, self.problems = source, Problems()
        self._bodies = 0  # how many enclose the member being read

    def read(self, tree: Branch, outer: Origin, depth: int = 0) -> Branch:
        """`depth` counts the enclosing expressions."""
        if not isinstance(tree, Tree):
            return tree
        if tree.data in _EXPRESSIONS:
            span = phrase_span(self.source, tree)
            if depth > limits.NESTING:
                message = f"this formula is nested more than {limits.NESTING} levels deep"
                raise error_at("limit", message, span, "split it into rules with names")
            children = [self.read(child, outer, depth + 1) for child in tree.children]
            return self._expression(tree, children, span, depth + 1)
        if tree.data == "body":
            return self._body(tree.children[0].children, outer)
        origin = self._cited(tree, outer)
        children = [self.read(child, origin, depth) for child in tree.children]
        return self._clause(tree, children, origin)

    def _cited(self, tree: Branch, origin: Origin) -> Origin:
        if tree.data == "patch":
            origin = origin._replace(patch=spoken(phrase_span(self.source, tree.children[0])))
        for child in tree.children:
            if isinstance(child, Token) and child.type == "CITATION":
                words = [word.strip() for word in child[1:-1].split(",")]
                grade = next((w.lower() for w in words if w.lower() in GRADES), origin.grade)
                page = ", ".join(word for word in words if word and word.lower() not in GRADES)
                return origin._replace(page=page or origin.page, grade=grade)
        return origin

    def _body(self, trees: list[Branch], origin: Origin) -> tuple[d.Member, ...]:
        members: list[d.Member] = []
        header = None
        if trees and self._bodies == _MOST_BODIES:
            message = f"blocks are nested more than {_MOST_BODIES} deep"
            raise error_at("limit", message, phrase_span(self.source, trees[0]))
        self._bodies += 1
        for tree, following in zip_longest(trees, trees[1:]):
            with self.problems:
                read = self.read(tree, origin)
                if following and (tree.data, following.data) == ("table_line", "table_rule"):
                    header = read
                elif tree.data == "table_line":
                    members.append(_table_row(header, read, phrase_span(self.source, tree), origin))
                elif tree.data != "table_rule":
                    members += _flat(read)
        self._bodies -= 1
        return tuple(members)

    def _clause(self, tree: Branch, children: list[Branch], origin: Origin) -> Branch:
        """A name, a list, or a part of a declaration; failing those, a declaration."""
        match form := tree.data, children:
            case "phrase" | "quoted", _:
                span = phrase_span(self.source, tree)
                return x.Name(span, unquote(span.text) if form == "quoted" else spoken(span))
            case "names" | "path" | "patches" | "block" | "parameter" | "cell" | "arm", _:
                return tuple(children)
            case "heading", [stat, optional]:
                return stat, bool(optional)
            case "table_cell", [_, *values]:
                return values
            case "table_line", cells:
                return cells if cells[-1] else cells[:-1]
            case "otherwise" | "band" | "values" | "table_rule", _:
                return Tree(form, [phrase_span(self.source, tree), *children])
            case "type", [word, *of]:
                return d.TypeName(phrase_span(self.source, word), *of)
            case _, [value] if form in _CLAUSES:
                return {str(form): value}
            case "ignored" | "hidden" | "only_by_name", _:
                return {str(form): True}
            case "parameters", _:
                return {"parameters": tuple(children)}
            case "only", [words, condition]:
                return {"only_for": _words(words), "only_when": condition}
            case "also", _:
                return {"conversions": (d.Conversion(*children),)}
            case "estimate", [word, when]:
                return {"estimate": when or x.Constant(phrase_span(self.source, word), True)}
            case "shown", [value, when]:
                return {"shown": ((when, value),)}
            case "scale", [word]:
                return {"scale": str(word)}
            case "switch", _:
                return switches_of(self.source, tree)
            case "change", [verb, d.KindDecl() as kind]:
                return _changes(verb, [(kind.name,)], kind)
            case "change", [verb, path, body]:
                return _changes(verb, [path], body)
            case "modifier_change", [verb, path, *effect]:
                return _changes(verb, [path], _modifier(path[-1], effect, origin))
            case "formula_change", [verb, path, value, _]:
                return _changes(verb, [path], _formula(value, path[-1], origin))
            case "removal", [verb, *paths]:
                return _changes(verb, paths, None)
        return self._declaration(tree, children, origin)

    def _declaration(self, tree: Branch, children: list[Branch], origin: Origin) -> Branch:
        """A member or, where one line declares several, a list of them."""

        def head(name: x.Name) -> tuple[x.Name, Origin]:
            return name, origin._replace(span=name.span)

        span = phrase_span(self.source, tree)
        match form := tree.data, children:
            case "remark", [keyword, text, _]:
                name = x.Name(phrase_span(self.source, keyword), str(keyword))
                return d.Remark(*head(name), _words(text))
            case "rulebook", [name, base, about, layers]:
                layers = [each for layer in layers for each in _flat(layer)]
                patches = [each for each in layers if isinstance(each, d.PatchDecl)]
                switches = tuple(map(_as_switch, layers))
                return [*patches, d.RulebookDecl(*head(name), _words(about), base, switches)]
            case "patch", [name, about, _, lines]:
                return d.PatchDecl(*head(name), _words(about), **_fields(lines))
            case "kind", [name, like, about, _, body]:
                return d.KindDecl(*head(name), _words(about), body, like)
            case "part" | "entry", [name, about, _, body]:
                part = d.PartDecl if form == "part" else d.EntryDecl
                return part(*head(name), _words(about), body)
            case "use" | "hide", [names]:
                return [(d.Use if form == "use" else d.Hide)(*head(name)) for name in names]
            case "need", [name, type_, about, value, _]:
                default = value and d.RuleDecl(
                    *head(name), type_, _formula(value, name, origin), label=_words(about)
                )
                return d.Need(*head(name), type_, _words(about), default)
            case "columns", [*headings, side, neighbour]:
                after = not side or side.type == "AFTER"
                return d.Columns(*head(x.Name(span, "columns")), tuple(headings), neighbour, after)
            case "purpose", [name, names, when]:
                return d.PurposeDecl(*head(name), names, when)
            case "subtotals", [name]:
                return d.Subtotals(*head(name))
            case "advice", [name, *words, hint]:
                return d.Advice(*head(name), _texts(words), _words(hint))
            case "input", [[name, *synonyms], type_, about, *clauses]:
                fields = _fields(clauses)
                if "default" in fields:
                    fields["default"] = _formula(fields["default"], name, origin)
                return d.InputDecl(*head(name), _texts(synonyms), type_, _words(about), **fields)
            case "rule", [keyword, [name, *synonyms], parameters, type_, label, value, *clauses]:
                rule = d.RuleDecl(*head(name), type_, _formula(value, name, origin))
                fields = _fields([parameters, *clauses])
                return _rule(rule, keyword.type == "STAT", _words(label), _texts(synonyms), fields)
            case "modifier", [name, *effect]:
                return _modifier(name, effect, origin)
            case "extension", [_, rule, name, *effect]:
                modifier = _modifier(name, effect, origin)
                return d.Extension(rule, modifier.origin, modifier)
            case "require", [name, scope, holds, when, message, *clauses]:
                fields = _fields([scope, *clauses])
                return d.CheckDecl(*head(name), "error", message, when, holds, **fields)
            case "require_like", [name, scope, call, when, *clauses]:
                fields = _fields([scope, *clauses])
                return d.CheckDecl(*head(name), "error", call, when, like=call, **fields)
            case "warn", [name, scope, message, when, *clauses]:
                fields = _fields([scope, *clauses])
                return d.CheckDecl(*head(name), "warning", message, when, **fields)
            case "note", [name, message, when, _]:
                return d.CheckDecl(*head(name), "note", message, when)
            case "choice", [name, _, body]:
                return d.ChoiceDecl(*head(name), body)
            case "column", [names, type_, value, shares, _]:
                defaults = ((name, value and _formula(value, name, origin)) for name in names)
                return [d.ColumnDecl(*head(name), type_, each, shares) for name, each in defaults]
            case "row", [*names, by_name, _, cells]:
                return replace(_row(names, cells or (), origin), **_fields([by_name]))
            case "numbered_rows", [first, last]:
                if not (first.isdigit() and last.isdigit() and len(last) <= 3 >= len(first)):
                    raise error_at("syntax", "rows are numbered from 0 to 999", span)
                numbers = range(int(first), int(last) + 1)
                return [d.RowDecl(*head(x.Name(span, str(number)))) for number in numbers]
        raise AssertionError(f"the grammar has no rule {form}")

    def _expression(
        self, tree: Branch, children: list[Branch], span: Span, depth: int
    ) -> x.Expression:
        match tree.data, children:
            case "name", [x.Name() as name]:
                return name
            case "quantity", [number, unit]:
                return x.NumberExpr(span, _number(number, span), str(unit or ""))
            case "money", [_, number, per]:
                return x.NumberExpr(span, _number(number, span), f"${per or ''}")
            case "constant", [word]:
                return x.Constant(span, _CONSTANTS[word.type])
            case "text", _:
                pieces = _PIECES.finditer(self.source.text, span.start + 1, span.end - 1)
                return x.Text(span, tuple(self._piece(piece, depth) for piece in pieces))
            case "given", [_, name]:
                return x.IsGiven(span, name)
            case "lookup", [owner, name]:
                return x.Lookup(span, owner, name)
            case "call", [name, *arguments, _]:
                return x.CallExpr(span, name, tuple(arguments))
            case "group", [_, inner, _]:
                return x.Group(span, inner)
            case "measured", [figure, unit]:
                one = x.InUnit(phrase_span(self.source, unit), 1.0, unit.split()[-1])
                return x.Binary(span, figure, "/", one)
            case "unary", ["+", x.Expression() as operand]:
                return replace(operand, span=span)
            case "unary", [sign, operand]:
                return x.Unary(span, operator(sign), operand)
            case "binary", [left, sign, right]:
                return x.Binary(span, left, operator(sign), right)
            case "identity", [subject, negated, candidate]:
                return x.Membership(span, subject, bool(negated), (candidate,))
            case "membership", [subject, negated, *candidates, _]:
                return x.Membership(span, subject, bool(negated), tuple(candidates))
            case "quantifier", [reducer, over, body]:
                return x.Quantifier(span, over, body, reducer.split()[0].lower())
            case "conditional", [_, condition, then, otherwise]:
                return x.CasesExpr(span, ((condition, then),), otherwise)
            case "cases", [keyword, subject, arms]:
                # Each case repeats the subject, so nesting here would grow exponentially.
                if subject and any(tree.children[1].find_data("cases")):
                    raise error_at("syntax", "give this subject a rule of its own", span)
                return _cases(phrase_span(self.source, keyword), subject, arms)
        raise AssertionError(f"the grammar has no expression {tree.data}")

    def _piece(self, piece: re.Match[str], depth: int) -> str | x.Expression:
        """A run of a text's words, a brace, or an expression between braces."""
        source, span = self.source, Span(self.source, *piece.span())
        if piece[0] in ("{", "}"):
            hint = "write `{{` or `}}` for the brace itself"
            raise error_at("syntax", "this brace has no partner", span, hint)
        if piece[0] in ("{{", "}}"):
            return piece[0][0]
        if piece[1] is None:
            return _LINE_BREAK.sub(" ", unescape(piece[0]))
        try:
            tree = full_parser().parse(TextSlice(source.text, *piece.span(1)), "expression")
        except UnexpectedInput as error:
            raise DiagnosticError(unexpected(source, source.text[: span.end], error)) from None
        expression: x.Expression = self.read(tree, Origin(span), depth)
        return expression


def _flat(read: Branch) -> list[Branch]:
    return read if isinstance(read, list) else [read]


def _fields(children: Iterable[Branch]) -> _Fields:
    """Merge the clauses among some children. Repeated lists add up; otherwise the last wins."""
    fields: _Fields = {}
    for clause in children:
        for name, value in clause.items() if isinstance(clause, dict) else ():
            fields[name] = fields.get(name, ()) + value if isinstance(value, tuple) else value
    return fields


def _changes(verb: str, paths: list[tuple[x.Name, ...]], content: Branch) -> _Fields:
    return {"changes": tuple(d.Amendment(verb.lower(), path, content) for path in paths)}


def _formula(value: x.Expression, name: x.Name, origin: Origin) -> d.Formula:
    return d.Formula(value, origin._replace(span=name.span))


def _modifier(name: x.Name, effect: list[Branch], origin: Origin) -> d.Modifier:
    sign, amount, when, _ = effect
    return d.Modifier(name, origin._replace(span=name.span), operator(sign), amount, when)


def _rule(
    rule: d.RuleDecl, is_stat: bool, label: str, synonyms: tuple[str, ...], fields: _Fields
) -> d.RuleDecl:
    """Share a rule's clauses between the rule itself and its display."""
    fields.pop("only_for", None)
    own = {n: fields.pop(n) for n in ("parameters", "only_when", "modifiers") if n in fields}
    if is_stat and "parameters" in own:
        raise error_at("syntax", "a stat cannot have parameters", rule.name.span)
    if not is_stat and (fields or synonyms):
        hint = "write `stat` in place of `rule`"
        raise error_at("syntax", "only a stat appears on sheets", rule.name.span, hint)
    display = d.Display(label or rule.name.text.replace("_", " ").capitalize(), synonyms, **fields)
    return replace(rule, label=label, display=display if is_stat else None, **own)


def _row(
    names: Sequence[x.Name], cells: Iterable[tuple[x.Name, x.Expression]], origin: Origin
) -> d.RowDecl:
    origin = origin._replace(span=names[0].span)
    formulas = tuple((column, d.Formula(value, origin)) for column, value in cells)
    return d.RowDecl(names[0], origin, _texts(names[1:]), formulas)


def _table_row(
    header: list[list[x.Expression]] | None, cells: Branch, span: Span, origin: Origin
) -> d.RowDecl:
    if header is None:
        hint = "start with the names of the columns, and a line of |---| under them"
        raise error_at("bad-table", "this table has no header", span, hint)
    if len(cells) != len(header):
        message = f"this row has {len(cells)} cells, but the header has {len(header)}"
        raise error_at("bad-table", message, span)
    if not cells or not cells[0] or any(len(cell) > 1 for cell in cells[1:]):
        raise error_at("bad-table", "a row has its names first, then one value a cell", span)
    written = (
        (_as_name(column), value)
        for columns, values in zip(header[1:], cells[1:], strict=True)
        for column in columns
        for value in values
    )
    return _row(list(map(_as_name, cells[0])), written, origin)


def _as_name(cell: x.Expression) -> x.Name:
    if isinstance(cell, x.Text):
        return x.Name(cell.span, unquote(cell.span.text))
    if not isinstance(cell, x.Name):
        raise error_at("bad-table", "expected a name", cell.span, "put an unusual name in quotes")
    return cell


def _as_switch(layer: Switch | d.PatchDecl) -> Switch:
    return layer if isinstance(layer, Switch) else Switch(layer.name.text, True, layer.name.span)


def _cases(span: Span, subject: x.Expression | None, arms: Branch) -> x.CasesExpr:
    if not arms or arms[-1][0].data != "otherwise":
        raise error_at("missing-else", "`cases` must end with an `else:` line", span)
    tests = tuple((_test(subject, test), value) for test, value in arms[:-1])
    return x.CasesExpr(span, tests, arms[-1][1])


def _test(subject: x.Expression | None, test: Branch) -> x.Expression:
    span, *children = test.children
    match test.data, children:
        case "otherwise", _:
            raise error_at("syntax", "`else:` must be the last of the cases", span)
        case "band", [keyword, bound] if subject:
            return x.Binary(span, subject, "<=" if keyword.type == "UP" else "<", bound)
        case "values", values if subject:
            return x.Membership(span, subject, False, tuple(values))
        case "values", [x.Expression() as condition]:
            return condition
    raise error_at("syntax", "this case needs a subject, as in `cases tl {`", span)


def _number(numeral: str, span: Span) -> float:
    number = float(numeral.replace(",", ""))
    if number > limits.MAGNITUDE:
        raise error_at("limit", "this number is too large", span, "the limit is a trillion")
    return number


def _texts(names: Iterable[x.Name]) -> tuple[str, ...]:
    return tuple(name.text for name in names)


def _words(string: str | None) -> str:
    return unquote(string) if string else ""
