"""The working of a design's figures, whichever game it is for."""

from __future__ import annotations

from typing import NamedTuple

from vdesign.base.diagnostics import UsageError
from vdesign.base.names import closest, did_you_mean, key
from vdesign.design.results import SUMMARY, Derivation, Design
from vdesign.explain.steps import Step, StepLine, cut, told_once
from vdesign.explain.tracing import Tracer
from vdesign.syntax.declarations import InputDecl, RuleDecl

__all__ = ["Step", "Working", "whole_working", "working", "workings"]


class Working(NamedTuple):
    """The steps of some lines of a design that come out alike."""

    design: Design
    rounds: list[str]
    steps: list[Step]


def working(design: Design, name: str, line: int = 0) -> Step:
    """How a stat, or any rule or input, comes out on one of a design's lines."""
    if steps := list(map(_derived, design.derivations)):
        if step := next((each for each in steps if key(each.name) == key(name)), None):
            return step
        hint = did_you_mean(name, [each.name for each in steps], "leave it out to see them all")
        raise UsageError(f'"{design.name}" has no figure `{name}`; {hint}')
    program, members = design.program, design.rules.members(design.program.path)
    stat, input_ = program.stat_named.get(key(name)), program.input_named.get(key(name))
    rule = members.rules.get(key(stat.name if stat else name))
    if rule and not rule.parameters:
        return _traced(design, line, [rule])[0]
    if input_:
        return _traced(design, line, [members.inputs[key(input_.name)]])[0]
    known = [stat.name for stat in program.stats]
    hint = did_you_mean(name, known, f"`vdesign rules {program.kind}` lists them")
    raise UsageError(f"a {program.kind} has no stat `{name}`; {hint}")


def whole_working(design: Design, line: int = 0) -> list[Step]:
    """A step for each figure on a design's sheet, in its order, with no figure worked out twice."""
    if derivations := design.derivations:
        return list(map(_derived, derivations))
    program, rules = design.program, design.rules.members(design.program.path).rules
    shown = zip(program.visible, design.outcomes[line].shown, strict=True)
    present = {stat.name: None for stat, value in shown if value is not None}
    names = [*(name for name, _ in program.columns if name in present), *present]
    return _traced(design, line, [rules[key(n)] for n in dict.fromkeys(names) if n != SUMMARY])


def workings(
    design: Design, stat: str | None = None, ammo: str | None = None, depth: int | None = None
) -> list[Working]:
    """The working of one stat or of all, for one round or for each."""
    alike: dict[tuple[Step, ...], list[str]] = {}
    stat = stat and _as_on_sheet(design, stat)
    for line in [_line_of(design, ammo)] if ammo else range(len(design.rounds) or 1):
        steps = [working(design, stat, line)] if stat else whole_working(design, line)
        told = tuple(cut(step, depth) if depth else step for step in steps)
        alike.setdefault(told, []).extend(design.rounds[line : line + 1])
    return [Working(design, rounds, list(steps)) for steps, rounds in alike.items()]


def _as_on_sheet(design: Design, name: str) -> str:
    """The stat that the sheet prints under a name: in the 4th edition, `acc` means `acc_4e`."""
    if design.derivations:
        return name
    program = design.program
    if (named := program.stat_named.get(key(name))) in program.visible:
        return name
    heading = key(named.label if named else name)
    return next((stat.name for stat in program.visible if key(stat.label) == heading), name)


def _traced(design: Design, line: int, members: list[RuleDecl | InputDecl]) -> list[Step]:
    try:
        return told_once(map(Tracer(design, line).step, members))
    except RecursionError:
        message = f'the working of "{design.name}" is too deep to show'
        raise UsageError(f"{message}; ask for a rule nearer to the inputs") from None


def _line_of(design: Design, ammo: str) -> int:
    lines = design.program.lines
    if lines and (choice := lines.form.choice) and key(ammo) in choice.indexes:
        ammo = choice.names[choice.indexes[key(ammo)]]
    if ammo in design.rounds:
        return design.rounds.index(ammo)
    match = closest(ammo, design.rounds)
    hint = f"did you mean `{match}`?" if match else "leave out --ammo"
    raise UsageError(f'"{design.name}" does not fire `{ammo}`; {hint}')


def _derived(derivation: Derivation) -> Step:
    name, value, how, parts = derivation
    lines = (StepLine(how),) if how else ()
    return Step(name, value or "a table", None, lines, tuple(map(_derived, parts)))
