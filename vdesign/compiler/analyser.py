"""Check and lower a whole kind: every input, rule, cell and requirement, used or not."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from attrs import evolve

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at, respelling
from vdesign.base.names import key
from vdesign.compiler import graph, lower_checks, lower_inputs, lower_rules, notation
from vdesign.compiler.analysis import Analysis
from vdesign.compiler.functions import FUNCTIONS
from vdesign.compiler.library import Layers, Library, find
from vdesign.compiler.lowering import Lowering
from vdesign.compiler.members import Members
from vdesign.compiler.patching import Kinds
from vdesign.compiler.signatures import Signatures
from vdesign.compiler.types import Typed
from vdesign.runtime import ir
from vdesign.runtime.program import PURPOSES, Purpose
from vdesign.syntax import declarations as d

T = TypeVar("T")


def analyse(library: Library, layers: Layers, kind: str) -> Analysis:
    kinds = Kinds(library, layers)
    return _analysed(kinds.members(kind), kinds)


def check_house_checks(members: Members, kinds: Kinds) -> None:
    """Check only the requirements, warnings and notes that house rules give a kind."""
    analysis = Analysis(Lowering(Signatures(members, kinds), FUNCTIONS))
    own = (check for check in members.checks.values() if check.origin.is_house_rule)
    _each(analysis, own, lower_checks.lower_check)
    if members.problems:
        raise DiagnosticError(*dict.fromkeys(members.problems))


def _analysed(members: Members, kinds: Kinds) -> Analysis:
    analysis = Analysis(Lowering(Signatures(members, kinds), FUNCTIONS))
    # What a part lacks would be missed by every rule that reads it.
    if unmet := list(members.unmet_needs()):
        raise DiagnosticError(*members.problems, *unmet)
    known = len(members.problems)
    _each(analysis, (need for need, _ in members.needs), _check_need)
    if members.problems[known:]:
        raise DiagnosticError(*dict.fromkeys(members.problems))
    _each(analysis, members.entries.values(), _add_entry)
    _each(analysis, filter(None, [members.subtotals]), _add_subtotals)
    _each(analysis, members.inputs.values(), lower_inputs.lower_input)
    lower_inputs.note_ignored(analysis)
    _each(analysis, members.rules.values(), lower_rules.lower_rule)
    _each(analysis, members.tables.values(), lower_rules.lower_table)
    _each(analysis, members.checks.values(), lower_checks.lower_check)
    _each(analysis, members.redeclared, _check_redeclaration)
    _each(analysis, members.layout, _check_layout)
    _each(analysis, members.purposes, _add_purpose)
    if members.problems:
        raise DiagnosticError(*dict.fromkeys(members.problems))
    for stat in analysis.stats:
        if stat.order == notation.average_id(stat.value):
            notation.define_average(analysis.definitions, stat.value)
    analysis.definitions = graph.in_order(analysis.definitions)
    # An input is judged after those that it depends on, so that one mistake gives one message.
    order = {name: place for place, name in enumerate(analysis.definitions)}
    analysis.checks.sort(
        key=lambda check: order[ir.Key("input", check.at or "")] if check.spoils else len(order)
    )
    return analysis


def _each(analysis: Analysis, members: Iterable[T], lower: Callable[[Analysis, T], None]) -> None:
    for member in analysis.members.until_error_limit(members):
        with analysis.collecting():
            lower(analysis, member)


def _check_redeclaration(
    analysis: Analysis, pair: tuple[d.RuleDecl | d.InputDecl, d.RuleDecl | d.InputDecl]
) -> None:
    old, new = (analysis.lowering.signatures.resolve(member.type) for member in pair)
    if old != new and not (old in notation.WORDS and new in notation.WORDS):
        name = pair[1].name
        message = f"`{name.text}` is {old}, and a patch may not make it {new}"
        first = ((pair[0].name.span, "first declared here"),)
        raise DiagnosticError(Diagnostic("changed-unit", message, name.span, related=first))


def _check_need(analysis: Analysis, need: d.Need) -> None:
    members, resolve = analysis.members, analysis.lowering.signatures.resolve
    own = members.rules.get(key(need.name.text)) or members.inputs[key(need.name.text)]
    try:
        analysis.lowering.convert(Typed(ir.NONE, resolve(own.type)), resolve(need.type), own.name)
    except DiagnosticError as error:
        needed = ((need.name.span, "needed here"),)
        raise DiagnosticError(*(evolve(e, related=needed) for e in error.diagnostics)) from None


def _check_layout(analysis: Analysis, line: d.Columns) -> None:
    for name in filter(None, (*(name for name, _ in line.headings), line.neighbour)):
        with analysis.collecting():
            analysis.members.stat(name)


def _add_purpose(analysis: Analysis, line: d.PurposeDecl) -> None:
    """A shipped line serves every kind, so it may name what this one lacks."""
    members, name = analysis.members, line.name
    if not (purpose := next((each for each in PURPOSES if key(each) == key(name.text)), None)):
        hint = respelling(name.span, PURPOSES, f"write one of {', '.join(PURPOSES)}")
        raise error_at("unknown-purpose", f"there is no purpose `{name.text}`", name.span, hint)
    stats = {each: rule for each, rule in members.rules.items() if rule.display}
    notes = {key(id_): d.Member(evolve(name, text=id_), line.origin) for id_ in analysis.notes}
    known: dict[str, d.Member] = {**members.inputs, **notes, **stats}
    names = tuple(
        find(known, "stat or note", each.text, each.span).name.text
        for each in line.names
        if line.origin.is_house_rule or key(each.text) in known
    )
    when = None
    if line.when and purpose == "hiding zero":
        raise error_at("misplaced", f"`for {purpose}` takes no `when`", line.when.span)
    if line.when:
        test = analysis.lowering.test(line.when)
        when = analysis.define(
            ir.Key("purpose", line.name.text, len(analysis.purposes)), line, test
        )
    if names:
        analysis.purposes.append(Purpose(purpose, names, when))


def _add_entry(analysis: Analysis, members: Members) -> None:
    entry = analysis.entries[key(members.kind.name.text)] = _analysed(
        members, analysis.lowering.signatures.kinds
    )
    if not entry.inputs or entry.inputs[0].form.sort not in ("design", "text"):
        message = "an entry's first input is its title, so it must be text or a design"
        raise error_at("wrong-type", message, members.kind.name.span)
    if lines := next((each for each in entry.inputs if each.form.sort == "lines"), None):
        raise error_at(
            "wrong-type",
            f"an entry has one line, so `{lines.name}` cannot be `lines`",
            members.kind.name.span,
        )


def _add_subtotals(analysis: Analysis, subtotals: d.Subtotals) -> None:
    entries, name = analysis.members.entries.values(), subtotals.name
    inputs = {spelling: each for entry in entries for spelling, each in entry.inputs.items()}
    analysis.subtotals = find(inputs, "input of an entry", name.text, name.span).name.text
