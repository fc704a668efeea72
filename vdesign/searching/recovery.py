"""Run the compiler backwards: find the plainest legal design that prints some figures.

It works from the rules alone, so it serves every kind and any house rules. A search keeps only the
designs that miss fewest figures so far. Unless that explains them all, it is taken up again from
before each figure, with that one counted as missed: a limited discrepancy search.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

import numpy as np

from vdesign.compiler.rulebook import Rulebook
from vdesign.design.axes import option_of
from vdesign.design.conditions import Condition, as_printed, describe
from vdesign.design.evaluation import scopes
from vdesign.runtime.ir import Key
from vdesign.runtime.program import Program
from vdesign.searching.beam import Beam, Effort, Puzzle, Solution
from vdesign.searching.candidates import Candidates, Variable, domain, domain_among, variables_of
from vdesign.searching.evaluator import rules_of
from vdesign.searching.trials import MISSED, CheckTrial, trials_of

_EXACT = Effort(0, 30_000)
_WIDE = Effort(0, 400_000)
_ONLY_EXACT = Solution(0, inf, {})  # Only a design that prints every figure beats this.
_ROUGH = Effort(MISSED - 1, 60_000, spare=200)
_RARE = Effort(0, 100_000, rare=True)
_MOST_FORKINGS = 3
_USUALLY = 0.4
_RECOVERABLE = ("number", "whole", "rate", "flag")


class StatLine(NamedTuple):
    figures: Sequence[Condition]
    round: int | None = None  # the row of the input that makes lines, if it is known


class Mismatch(NamedTuple):
    line: int
    figure: Condition
    found: str  # the figure by the rules


class RecoveredDesign(NamedTuple):
    inputs: dict[str, str]  # those that were not known, as a design writes them
    rounds: list[str]  # the name of each line, if the kind has lines
    mismatches: list[Mismatch]


def recover(
    rules: Rulebook, kind: str, known: Mapping[str, object], lines: Sequence[StatLine]
) -> RecoveredDesign | None:
    """None if no legal design has the known inputs. A set among them is a choice of values."""
    lines = lines or [StatLine(())]
    with np.errstate(all="ignore"):
        puzzle = _puzzle(rules, rules.program(kind), known, lines)
        best = _solve(puzzle)
    if not best:
        return None
    program, settings = puzzle.blank.program, puzzle.settings(best.values)
    by_line = scopes(program, settings)
    inputs = {
        name: option_of(input_, value).text
        for name, input_, value in settings.values()
        if input_ and (name not in known or isinstance(known[name], set))
    }
    rows = program.lines
    rounds = [describe(rows.form, program.evaluate(rows.value, s)) for s in by_line if rows]
    mismatches = []
    for number, line in enumerate(lines):
        scope = by_line[min(number, len(by_line) - 1)]
        for figure in line.figures:
            if not any(figure.holds(program.evaluate(each, scope)) for each in figure.readings):
                found = program.evaluate(figure.subject.value, scope)
                mismatches.append(Mismatch(number, figure, as_printed(figure.subject.form, found)))
    return RecoveredDesign(inputs, rounds, mismatches)


def _solve(puzzle: Puzzle) -> Solution | None:
    beam = Beam.start(puzzle, _EXACT)
    best = beam.search(None)
    if beam.has_overflowed and (not best or best.penalty):
        found = Beam.start(puzzle, _WIDE).search(_ONLY_EXACT)
        best = best if found is _ONLY_EXACT else found
    if best and not best.penalty:
        return best
    beam = Beam.start(puzzle, _ROUGH)
    best = beam.search(best)
    if puzzle.rare and not (best and best.penalty < MISSED):
        best = Beam.start(puzzle, _RARE).search(best)
    if best and best.penalty < MISSED:
        return best
    for _ in range(_MOST_FORKINGS):
        leader = None
        for fork in filter(None, beam.forks.values()):
            if (found := fork.search(best)) is not best:
                best, leader = found, fork
        if not (leader and best) or best.penalty < 2 * MISSED:
            break
        beam = leader
    return best


def _puzzle(
    rules: Rulebook, program: Program, known: Mapping[str, object], lines: Sequence[StatLine]
) -> Puzzle:
    definitions, count = rules_of(rules, program.kind), len(lines) if program.lines else 1
    fixed = dict(_fixed(program, known, lines))
    inputs = {at: each for each in program.inputs for at in variables_of(each, count)}
    chosen = {Variable(name): each for name, each in known.items() if isinstance(each, set)}
    domains = {at: domain(each, at) for at, each in inputs.items() if at not in fixed}
    domains |= {at: domain_among(sorted(values)) for at, values in chosen.items()}
    checks = [
        CheckTrial(check.fails, line)
        for check in program.checks
        if check.severity == "error"
        for line in range(count)
        if not line or (program.lines and program.lines.name in definitions[check.fails].reads)
    ]
    trials = (
        trial
        for number, line in enumerate(lines)
        for figure in line.figures
        for trial in trials_of(figure, min(number, count - 1))
    )
    figures = {
        each: [at for at in _usual_needs(rules, program, each.definitions[-1]) if at in domains]
        for each in trials
    }
    blank = Candidates(program, definitions, count, fixed)
    return Puzzle(blank, inputs, domains, list(chosen), checks, figures)


@lru_cache(maxsize=256)
def _usual_needs(rules: Rulebook, program: Program, definition: Key) -> list[Variable]:
    """What a definition reads in most of a sample of designs."""
    fixed = dict(_fixed(program, {}, [StatLine(())]))
    inputs = {at: each for each in program.inputs for at in variables_of(each, 1)}
    domains = {at: domain(each, at) for at, each in inputs.items() if at not in fixed}
    sample = Candidates(program, rules_of(rules, program.kind), 1, fixed).sampled(domains)
    needs = sample.evaluator.needs([definition], 0)
    return [at for at, rows in needs.items() if rows.mean() > _USUALLY]


def _fixed(
    program: Program, known: Mapping[str, object], lines: Sequence[StatLine]
) -> Iterator[tuple[Variable, Any]]:
    """The variables that are known, and those that cannot be recovered and so are left out."""
    for input_ in program.inputs:
        form, value = input_.form, known.get(input_.name)
        is_known = input_.name in known and not isinstance(value, set)
        for at in variables_of(input_, len(lines)):
            if form.sort == "lines":
                if lines[at.part].round is not None:
                    yield at, lines[at.part].round
            elif form.sort == "list" and form.choice:
                if is_known or at.part in form.choice.off:
                    yield at, isinstance(value, int) and bool(value >> at.part & 1)
            elif is_known or input_.ignored or not (form.choice or form.sort in _RECOVERABLE):
                yield at, value if is_known else None
