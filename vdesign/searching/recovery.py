"""Run the compiler backwards: find the plainest legal design that prints some figures.

It works from the rules alone, so it serves every kind and any house rules. It first looks for a
design that prints every figure. Failing that, it keeps the designs that miss fewest, and then tries
again without each figure in turn: a limited discrepancy search.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import inf
from typing import NamedTuple

import numpy as np

from vdesign.base.diagnostics import DiagnosticError
from vdesign.base.source import Span
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.axes import option_of
from vdesign.design.conditions import Condition, find_subject, read_condition
from vdesign.runtime import ir
from vdesign.runtime.ir import Key
from vdesign.runtime.program import Program, Stat
from vdesign.searching.beam import Beam, Effort, Solution
from vdesign.searching.candidates import Candidates, Domain, Puzzle
from vdesign.searching.columns import ALWAYS
from vdesign.searching.constraints import MISSED, Constraint, Requirement, figures_of
from vdesign.searching.evaluator import LoweredRule, Variable, rules_of
from vdesign.syntax.values import parse_condition, parse_text

_EXACT = Effort(width=30_000, work=3_000_000, far_more=100)
_ROUGH = Effort(width=60_000, work=500_000, slack=MISSED - 1, spare=200)
_ANY_EXACT = Solution(0, inf, {})  # Only a design that prints every figure beats this.
_MOST_MISSED = 3  # figures that are given up one after another
_RECOVERABLE = ("number", "whole", "rate", "flag")


class StatLine(NamedTuple):
    figures: Sequence[Span]  # each as `STAT = VALUE`; one that cannot be read is passed over
    round: int | None = None  # the row of the input that makes lines, if it is known


def recover(
    rules: Rulebook, kind: str, known: Mapping[str, object], lines: Sequence[StatLine]
) -> dict[str, str] | None:
    """The inputs that are not known, as a design writes them. None if no legal design is found.

    A set among the known inputs is a choice of values.
    """
    program, lowered = rules.program(kind), rules_of(rules, kind)
    count = len(lines) if program.lines else 1
    constraints: list[Constraint] = [
        Requirement(check.fails, line)
        for check in program.checks
        if check.severity == "error"
        for line in range(count)
        if not line or (program.lines and program.lines.name in lowered[check.fails].reads)
    ]
    for number, line in enumerate(lines):
        for text in line.figures:
            with suppress(DiagnosticError):
                constraints += figures_of(_read(program, lowered, text), min(number, count - 1))
    domains = dict(_domains(program, known, lines))
    guesses = (each for each in program.purposes if each.name == "guessing")
    preferences = [each.when for each in guesses if each.when and not known.keys() >= {*each.names}]
    table = Candidates(Puzzle(program, lowered, count, domains, constraints, preferences))
    choices = [name for name, value in known.items() if isinstance(value, set)]
    for name in choices:
        table = table.branched(Variable(name), ALWAYS, ALWAYS).kept(ALWAYS)
    with np.errstate(all="ignore"):
        best = _solve(table)
    return best and {
        name: option_of(input_, value).text
        for name, input_, value in best.settings.values()
        if input_ and (name not in known or name in choices)
    }


def _read(program: Program, rules: Mapping[Key, LoweredRule], text: Span) -> Condition:
    """A stat that sheets join with others, as in a skill of `15/14`, is matched as printed."""
    name, _, operand, margin, _ = parse_condition(text)
    stat, typed = find_subject(program, name), parse_text(operand)
    shown = Key("shown", stat.value.name)
    match rules.get(shown):
        case LoweredRule(ir.Apply("join")) if (
            isinstance(stat, Stat) and typed[:1].isdigit() and not margin
        ):
            return Condition(text, stat._replace(rounded=None), shown, "=", typed, 0, None)
    return read_condition(program, text)


def _solve(table: Candidates) -> Solution | None:
    exact = Beam(table, _EXACT)
    if (best := exact.resume(exact.start(_ANY_EXACT))) is not _ANY_EXACT:
        return best
    leader = Beam(table, _ROUGH)
    best, unfinished = leader.start(None), [leader]
    for missed in range(1, _MOST_MISSED + 1):
        if not leader.forks or (best and best.penalty < missed * MISSED):
            break
        forks, leader.forks = leader.forks, []
        # What was set aside comes last, when the best so far prunes most of it.
        for search, beams in (Beam.start, forks), (Beam.resume, unfinished + forks):
            for beam in beams:
                if (found := search(beam, best)) is not best:
                    best, leader = found, beam
        if best and best.penalty >= (missed + 1) * MISSED:
            best = leader.resume(best, patience=5)  # It has come closest, so it earns more work.
        unfinished = []
    return best


def _domains(
    program: Program, known: Mapping[str, object], lines: Sequence[StatLine]
) -> Iterator[tuple[Variable, Domain]]:
    """A known input has one option, and so has one that cannot be recovered, such as text."""
    for input_ in program.inputs:
        (sort, _, choice, _), name = input_.form, input_.name
        value = known.get(name)
        options: list[list[object] | None] = [None]
        if sort == "lines":
            options = [None if each.round is None else [each.round] for each in lines]
        elif sort == "list" and choice:
            bits, rows = value if isinstance(value, int) else 0, range(len(choice.names))
            options = [
                [bool(bits >> n & 1)] if name in known or n in choice.off else None for n in rows
            ]
        elif isinstance(value, set):
            options = [sorted(value)]
        elif name in known or input_.ignored or not (choice or sort in _RECOVERABLE):
            options = [[value]]
        for part, own in enumerate(options):
            yield (
                Variable(name, part),
                Domain.among(input_, own) if own else Domain.of(input_, part),
            )
