"""A site's pages: the catalog, a sheet for each design, and the house rules in words."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby
from typing import NamedTuple

from vdesign.base.names import listing
from vdesign.base.tables import Block, Heading
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.results import Design
from vdesign.explain.phrases import label
from vdesign.render.formats import Options
from vdesign.render.html import as_html, render_html
from vdesign.site.publication import WORKBENCH, Files
from vdesign.syntax import declarations as d
from vdesign.syntax import expressions as x
from vdesign.syntax.unparse import symbol, unparse

_MENU = {"Catalog": "index.html", "House rules": "rules.html", "Design a weapon": f"{WORKBENCH}/"}
_CHECKS = {"error": "Not allowed", "warning": "A warning", "note": "A note on the sheet"}
_LONGEST_NAME = 60  # characters of a page's file name


class Navigation(NamedTuple):
    """The links that the templates add to a page of a site."""

    top: str  # the way from the page to the top of the site
    menu: Mapping[str, str]
    pages: Mapping[Design, str]  # by a family's first member


def pages(designs: Sequence[Design], rulebooks: Iterable[Rulebook], title: str) -> Files:
    runs = groupby(designs, lambda each: each.membership.family if each.membership else each)
    sheets = {members[0]: members for members in (list(run) for _, run in runs)}
    site, options = Navigation("", _MENU, _paths(sheets)), Options(title=title)
    rules = [block for each in rulebooks for block in _house_rules(each)] or ["The book's rules."]
    texts = {
        "index.html": render_html(designs, options._replace(layout="catalog"), site=site),
        "rules.html": as_html(rules, options._replace(title=f"{title}: house rules"), site=site),
    }
    for first, members in sheets.items():
        own = options._replace(title=_name(first))
        texts[site.pages[first]] = render_html(members, own, site=site._replace(top="../"))
    return {path: text.encode(errors="backslashreplace") for path, text in texts.items()}


def _name(design: Design) -> str:
    return design.membership.family.name if design.membership else design.name


def _paths(designs: Iterable[Design]) -> dict[Design, str]:
    """Each design's address. It outlasts a new publication, and suits every host and disk."""
    paths: dict[str, Design] = {}
    numbers: dict[str, Iterator[int]] = {}
    for design in designs:
        name = f"{design.kind} {_name(design)}".casefold()
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = "-".join(re.findall("[a-z0-9]+", plain))[:_LONGEST_NAME]
        candidates = (stem + f"-{n}" * (n > 1) for n in numbers.setdefault(stem, count(1)))
        paths[next(each for each in candidates if each not in paths)] = design
    return {design: f"weapons/{stem}.html" for stem, design in paths.items()}


def _house_rules(rulebook: Rulebook) -> Iterator[Block]:
    library = rulebook.shelf.library
    lineage = library.lineage(rulebook.name, None)
    own, base = lineage[-1], [book for book in lineage if not book.origin.is_house_rule][-1]
    usual = rulebook.shelf.rulebook(base.name.text).patches
    patches = {patch.name.text: patch for patch in library.patches.values()}
    yield Heading(own.about or rulebook.title)
    changed = set(usual) != set(rulebook.patches)
    yield f"{'These change' if changed else 'The rules are'} {base.name.text}: {base.about}."
    for patch in (patches[name] for name in rulebook.patches if name not in usual):
        yield Heading(patch.about or label(patch.name.text).capitalize(), 2)
        if patch.origin.is_house_rule:
            yield from dict.fromkeys(each for change in patch.changes for each in _changed(change))
    if unused := [patches[name] for name in usual if name not in rulebook.patches]:
        yield Heading("Left out", 2)
        yield from (f"{patch.about}." for patch in unused)


def _changed(change: d.Amendment) -> Iterator[str]:
    owner, *path = (label(name.text) for name in change.path)
    match change.content:
        case d.KindDecl(about=about):
            yield f"A new kind of weapon: {owner}." + f" {about}." * bool(about)
        case d.Formula(expression) if len(path) == 3:  # a cell of a table, often a multiplier
            table, row, column = path
            entry = f"{_words(expression)} in the {column} column"
            yield f"For {owner}, the {table} table now gives {row} {entry}."
        case d.Formula(expression):
            yield f"For {owner}, {' of '.join(reversed(path))} is {_words(expression)}."
        case d.Modifier(operator=operator, amount=amount, when=when):
            effect = f"{symbol(operator)} {_words(amount)}{_when(when)}"
            yield f"For {owner}, {path[0]} is {effect} ({path[-1]})."
        case None:
            yield f"Not available: {' '.join([*reversed(path), 'for']) * bool(path)} {owner}."
        case members:
            yield from _members(owner, "".join(path), members)


def _members(owner: str, choice: str, members: Sequence[d.Member]) -> Iterator[str]:
    if rows := [each.name.text for each in members if isinstance(each, d.RowDecl)]:
        yield f"For {owner}, {choice} may be {listing(rows, 'or')}."
    for member in members:
        match member:
            case d.CheckDecl(sort=sort, message=message):
                yield f"{_CHECKS[sort]}: {_words(message).rstrip('.')}."
            case d.InputDecl(about=about):
                words = ", ".join(filter(None, [label(member.name.text), about]))
                yield f"For {owner}, a new input: {words}."
            case d.RuleDecl(formula=formula):
                yield f"For {owner}, {label(member.name.text)} is {_words(formula.expression)}."
            case d.ChoiceDecl(body=body):
                yield from _members(owner, label(member.name.text), body)


def _when(condition: x.Expression | None) -> str:
    return f" when {_words(condition)}" if condition else ""


def _words(expression: x.Expression) -> str:
    if isinstance(expression, x.Text):
        return "".join(p if isinstance(p, str) else f"[{_words(p)}]" for p in expression.parts)
    return unparse(expression, lambda each: label(each.text) if isinstance(each, x.Name) else None)
