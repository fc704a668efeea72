"""What hover says of a design or a rule, and the figures shown beside each design."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import fill

from vdesign.base.names import listing
from vdesign.catalog.modules import Module
from vdesign.design.results import Design
from vdesign.lsp.documents import Document
from vdesign.lsp.referents import Help, Referent
from vdesign.render.terminal import WIDTH
from vdesign.render.text import render_text
from vdesign.sheet.sheet import sheet_of
from vdesign.syntax import definitions as d
from vdesign.syntax.designs import Draft
from vdesign.syntax.unparse import symbol, unparse

# Damage, weight and cost. Ordnance is weighed and priced by the shot.
_HEADLINE = (("damage",), ("weight", "wps"), ("cost", "cps"))
_MOST_LISTED = 30


def description(document: Document, referent: Referent) -> str:
    """Plain text, to be shown in a fixed-width font."""
    target = referent.target
    if isinstance(target, Draft):
        return _stat_block(document.catalog.designs(target))
    if isinstance(target, Help):
        lines = _help(target)
    else:
        lines = _contents(target) if isinstance(target, Module) else _definition(target)
    return "\n".join(fill(line, WIDTH, subsequent_indent="    ") for line in lines if line)


def headline(designs: list[Design]) -> str:
    """`7d · 72.6 lb · $1,089`, of a design's first line; or the size of a family."""
    if designs[0].membership:
        return f"{len(designs):,} legal"
    firsts = ((each.stat, each.cells[0]) for each in sheet_of(designs[0]).figures)
    figures = {stat: str(cell) for stat, cell in firsts if cell.value is not None}
    found = (next(filter(None, map(figures.get, stats)), "") for stats in _HEADLINE)
    return " · ".join(filter(None, found))


def about(member: d.Member) -> str:
    """In a few words, for a list of completions."""
    match member:
        case d.Input() | d.Part() | d.Patch() | d.Rulebook():
            return member.about
        case d.Rule(display=d.Display(label)):
            return label
    return type(member).__name__.lower()


def _stat_block(designs: list[Design]) -> str:
    text = render_text(designs[:_MOST_LISTED]).strip()
    more = len(designs) - _MOST_LISTED
    return f"{text}\n... and {more:,} more members" if more > 0 else text


def _contents(module: Module) -> Iterator[str]:
    yield module.file.source.path
    if names := [f'"{draft.name}"' for draft in module.file.drafts[:_MOST_LISTED]]:
        more = len(module.file.drafts) - len(names)
        yield listing([*names, f"{more:,} more"] if more else names)


def _help(help_: Help) -> Iterator[str]:
    input_, examples = help_
    yield f"{input_.name}: {input_.about}"
    yield f"  default: {input_.default}" if input_.default else ""
    yield f"  such as {listing((f'`{each}`' for each in examples), 'or')}" if examples else ""


def _definition(member: d.Member) -> Iterator[str]:
    """The rule in force, after any patches, and its page."""
    name, origin = member.name.text, member.origin
    match member:
        case d.Rule():
            origin = member.formula.origin
            yield f"{name} = {unparse(member.formula.expression)}"
            yield from (f"  {_modifier(each)}" for each in member.modifiers)
            yield f"  only when {unparse(member.only_when)}" if member.only_when else ""
        case d.Modifier():
            yield _modifier(member)
        case d.Input():
            yield f"{name}: {member.about}" if member.about else name
            yield f"  default: {unparse(member.default.expression)}" if member.default else ""
            yield f"  only for {member.only_for}" if member.only_for else ""
        case d.Row():
            yield name
            yield from (
                f"  {column.text}: {unparse(cell.expression)}" for column, cell in member.cells
            )
        case d.Check():
            yield f"{name}: {unparse(member.holds or member.message)}"
            yield f"  when {unparse(member.when)}" if member.when else ""
        case _:
            yield f"{name}: {about(member)}".removesuffix(": ")
    yield f"[{origin}]" if str(origin) else ""


def _modifier(modifier: d.Modifier) -> str:
    when = f" when {unparse(modifier.when)}" if modifier.when else ""
    patch = f" [{modifier.origin}]" if modifier.origin.patch else ""
    return (
        f"{modifier.name.text}: {symbol(modifier.operator)} {unparse(modifier.amount)}{when}{patch}"
    )
