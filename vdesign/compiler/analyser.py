"""Check and lower a whole kind: every input, rule, cell and requirement, used or not."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.names import key
from vdesign.compiler import graph, lower_checks, lower_inputs, lower_rules, notation
from vdesign.compiler.analysis import Analysis
from vdesign.compiler.library import Layers, Library, find
from vdesign.compiler.lowering import Lowering
from vdesign.compiler.members import Members
from vdesign.compiler.patching import kinds_of, patched
from vdesign.compiler.signatures import Signatures
from vdesign.syntax import definitions as d
from vdesign.syntax.expressions import Name

T = TypeVar("T")


def analyse(library: Library, layers: Layers, kind: str) -> Analysis:
    peer = _peers(library, layers)
    members = patched(library, layers, kinds_of(library, layers)[key(kind)])
    analysis = Analysis(Lowering(Signatures(members, peer)))
    _each(analysis, members.inputs.values(), lower_inputs.lower_input)
    _each(analysis, members.rules.values(), lower_rules.lower_rule)
    _each(analysis, members.tables.values(), lower_rules.lower_table)
    _each(analysis, members.checks.values(), lower_checks.lower_check)
    _each(analysis, members.redeclared, _check_redeclaration)
    _each(analysis, members.columns.headings if members.columns else (), _check_heading)
    if members.problems:
        raise DiagnosticError(*dict.fromkeys(members.problems))
    for stat in analysis.stats:
        if stat.order == notation.average_id(stat.value):
            notation.define_average(analysis.definitions, stat.value)
    analysis.definitions = graph.in_order(analysis.definitions)
    # An input is judged after those that it depends on, so that one mistake gives one message.
    order = {name: place for place, name in enumerate(analysis.definitions)}
    analysis.checks.sort(
        key=lambda check: order[f"input {check.at}"] if check.spoils else len(order)
    )
    return analysis


def _each(analysis: Analysis, members: Iterable[T], lower: Callable[[Analysis, T], None]) -> None:
    for member in analysis.members.while_hopeful(members):
        with analysis.collecting():
            lower(analysis, member)


def _peers(library: Library, layers: Layers) -> Callable[[Name], Members]:
    # A removed kind still has a shape, for the kinds that could refer to it.
    kinds = kinds_of(library, ()) | kinds_of(library, layers)
    found: dict[str, Members] = {}

    def peer(name: Name) -> Members:
        kind = find(kinds, "kind", name.text, name.span)
        if kind.name.text not in found:
            found[kind.name.text] = patched(library, layers, kind)
        return found[kind.name.text]

    return peer


def _check_redeclaration(
    analysis: Analysis, pair: tuple[d.Rule | d.Input, d.Rule | d.Input]
) -> None:
    old, new = (analysis.lowering.signatures.resolve(member.type) for member in pair)
    if old != new and not (old in notation.WORDS and new in notation.WORDS):
        name = pair[1].name
        message = f"`{name.text}` is {old}, and a patch may not make it {new}"
        first = ((pair[0].name.span, "first declared here"),)
        raise DiagnosticError(Diagnostic("changed-unit", message, name.span, related=first))


def _check_heading(analysis: Analysis, heading: tuple[Name, bool]) -> None:
    analysis.members.stat(heading[0])
