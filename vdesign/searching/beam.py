"""A beam search for the design with the least penalty and, among equals, the least cost.

Figures are applied cheapest first, each deciding the inputs that its rules read, and requirements
prune as soon as they can be evaluated. A number takes its first digit once a figure can tell it,
and more at the end, until the figures come out. Rows that would make the table large are set aside,
and are taken up only if the rest give no answer.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping
from functools import reduce
from math import inf
from typing import NamedTuple

import numpy as np
from attrs import evolve

from vdesign.design.evaluation import outcomes, scopes
from vdesign.design.settings import Setting
from vdesign.searching.candidates import DIGIT, Candidates, Verdict
from vdesign.searching.columns import NEVER, Array, either
from vdesign.searching.constraints import ILLEGAL, MISSED, Constraint, Figure, Requirement
from vdesign.searching.evaluator import Needs, Variable

_SMALL = 10_000  # Pruning fewer rows saves less than it costs to evaluate the rules afresh.
_OVERHEAD = 1_000  # the fixed cost of judging a table, in rows
_FINISHING = 3_000  # the most rows, once every figure has been applied
_NOMINEES = 20
_SURVIVING_DIGITS = 3  # of ten; the others are pruned at once, and need no room


class Solution(NamedTuple):
    penalty: int
    cost: float
    settings: Mapping[str, Setting]


class Effort(NamedTuple):
    width: int  # the most rows in a table
    work: int  # Once so many rows have been judged, those set aside are given up.
    far_more: float = inf  # Rows that need this many times the usual branches are set aside.
    slack: int = 0  # how far a row's penalty may exceed the least
    spare: int = 0  # how many of the best rows are kept, whatever their penalty


class Beam:
    """A wrong figure can lead a search astray, so it leaves forks that each count one as missed."""

    def __init__(self, table: Candidates, effort: Effort) -> None:
        self._table, self._puzzle = evolve(table), table.puzzle
        self._effort, self._work = effort, 0
        self._good_enough = table.settled.min() + MISSED
        self._best: Solution | None = None
        self._set_aside = deque[Candidates]()  # The last is taken up first.
        self.forks: list[Beam] = []

    def start(self, best: Solution | None) -> Solution | None:
        """Search the table, but for the rows that get set aside. Return `best` or a better one."""
        self._best = best
        self._run()
        return self._best

    def resume(self, best: Solution | None, patience: int = 1) -> Solution | None:
        """Take up what was set aside, until a design misses no figure that the table did not."""
        self._best, self._work, forks = best, 0, list(self.forks)
        while self._set_aside and self._work < patience * self._effort.work:
            if self._best and self._best.cost < inf and self._best.penalty < self._good_enough:
                break
            self._table = self._set_aside.pop()
            self._run()
        self.forks[:] = forks  # Those of the first run already cover these rows.
        return self._best

    def _run(self) -> None:
        """The table holds all the state, so rows that are set aside can go on from any step."""
        self._prune()
        last = None
        while len(table := self._table):
            figures = [each for each in table.waiting if isinstance(each, Figure)]
            is_finishing = not figures and table.line + 1 == self._puzzle.lines
            if vague := [at for at in table.vague if is_finishing or table.tells_digit(at)]:
                self._split(vague[0], table.vague[vague[0]])
            elif figures:
                # An estimate may be stale, so a figure decides inputs only if chosen twice running.
                if (figure := min(figures, key=table.price)) is last:
                    self._decide(table.wanted)
                self._apply(last := figure)
            elif is_finishing:
                self._finish()
            else:
                self._start_line(table.line + 1)

    def _start_line(self, line: int) -> None:
        if (rounds := self._puzzle.program.lines) and self._puzzle.lines > 1:
            self._decide(self._table.needs([rounds.value], line))
        self._table.line = line
        self._judge(each for each in self._puzzle.constraints if each.line == line)

    def _apply(self, figure: Figure) -> None:
        """Judge by a figure, and note the inputs that the remaining rows want for it."""
        self._table.wanted = self._record(figure)
        self._prune()
        table = self._table
        factors = (np.where(rows, table.breadth(at), 1.0) for at, rows in table.wanted.items())
        growths = reduce(np.multiply, factors, np.ones(table.cost.shape))
        if (growing := np.sort(growths[growths > 1])).sum() > _SMALL:
            self._defer(growths > self._effort.far_more * growing[growing.size // 4])
        self._table.wait(figure, self._table.wanted)

    # Judging and pruning

    def _judge(self, constraints: Iterable[Constraint]) -> None:
        for each in list(constraints):
            self._record(each)
            if isinstance(each, Figure) and len(self._table) > _SMALL:
                self._prune()
        self._prune()

    def _record(self, constraint: Constraint) -> Needs:
        """Charge the rows that can be judged by a constraint, and return what the others lack."""
        if not len(table := self._table):
            return {}
        self._work += len(table) + _OVERHEAD
        bounds, needs = table.judged(constraint)
        is_judged = ~reduce(either, needs.values(), NEVER)
        best, plainest, worst = (each * is_judged for each in bounds)
        is_settled = (best == worst).all()
        if isinstance(constraint, Figure):
            is_settled &= not needs
            if constraint.cell not in table.forked and best.max() >= MISSED:
                table.forked |= {constraint.cell}
                self.forks.append(fork := Beam(table.missing(constraint.cell), self._effort))
                fork._set_aside += (each.missing(constraint.cell) for each in self._set_aside)
        elif vague := [m for at, m in table.vague.items() if self._puzzle.reads(constraint, at)]:
            # A check may allow a narrow band, with both ends of an order of magnitude outside it.
            best, is_settled = best * ~reduce(either, vague), False
        table.wait(constraint, needs)
        table.verdicts = table.verdicts | {constraint: Verdict(best, plainest)}
        if is_settled:
            table.settled = table.settled + table.verdicts.pop(constraint).least
        return needs

    def _prune(self) -> None:
        table, best = self._table, self._best
        penalty = np.where(table.cost < inf, table.penalty(), ILLEGAL)
        mask = penalty <= penalty.min(initial=ILLEGAL) + self._effort.slack
        if np.count_nonzero(mask) < self._effort.spare:
            mask.flat[table.ranks()[: self._effort.spare]] = True
        mask &= penalty < ILLEGAL
        if best:
            mask &= (penalty < best.penalty) | (penalty == best.penalty) & (table.cost < best.cost)
        self._table = table.kept(mask)

    def _defer(self, rows: Array) -> None:
        if rows.any():
            self._set_aside.append(evolve(self._table.kept(rows)))
            self._table = self._table.kept(~rows)

    def _make_room(self, branches: Array, room: int) -> Array:
        """Keep the best rows whose branches fit, and return the mask of them."""
        table = self._table
        branches, fits = np.broadcast_to(branches, table.cost.shape), np.ones(len(table), bool)
        if branches.sum() > room:
            ranks = table.ranks()
            fits[ranks] = branches.take(ranks).cumsum() <= room
            self._defer(~fits[None])
        return fits

    # Deciding inputs

    def _decide(self, needs: Needs) -> None:
        """Branch on the choices among some needs, or else on one number.

        A number comes last and its branches stay apart, so rules that do not read it run once.
        """
        table, decided = self._table, set[Variable]()
        choices = {at: rows for at, rows in needs.items() if not table.takes_digits(at)}
        table.wanted = choices or dict(list(needs.items())[:1])
        while (table := self._table).wanted and len(table):
            (variable, rows), *others = table.wanted.items()
            if premise := table.premise(variable, rows):
                table.wanted = premise | table.wanted | premise
                continue
            table.wanted = dict(others)
            self._branch(variable, rows & table[variable].unknown)
            decided.add(variable)
            if not (others or choices):
                return
            self._prune()
            if len(self._table) > _SMALL or not others:
                waiting = self._table.waiting.items()
                self._judge(c for c, n in waiting if isinstance(c, Requirement) and decided & {*n})
                decided.clear()

    def _branch(self, variable: Variable, rows: Array) -> None:
        table = self._table
        if not (rows := np.broadcast_to(rows, table.cost.shape)).any():
            return
        if table.is_optional_measure(variable):
            self._set_aside.appendleft(evolve(table.kept(rows), given=table.given | {variable}))
        allowed = table.allowed(variable)
        fits = self._make_room(np.where(rows, allowed.sum(0), 1), self._effort.width)
        self._table = self._table.branched(variable, rows[:, fits], allowed[:, fits])

    def _split(self, variable: Variable, rows: Array) -> None:
        """Add a digit. A figure that is slow to judge waits for its turn again."""
        rows = np.broadcast_to(rows, self._table.cost.shape)
        fits = self._make_room(np.where(rows, _SURVIVING_DIGITS, 1), self._effort.width)
        table = self._table = self._table.split(variable, rows[:, fits])
        doubting = sorted(table.doubting(variable), key=lambda each: -each.selectivity)
        slow = [each for each in doubting if isinstance(each, Figure) and each.is_slow]
        table.waiting = {each: {variable: 1.0} for each in slow} | table.waiting
        woken = (each for each, lacks in table.waiting.items() if variable in lacks)
        self._judge(each for each in dict.fromkeys([*doubting, *woken]) if each not in slow)

    # Finishing

    def _finish(self) -> None:
        """Take the best design so far, and add a digit to the rows that could still beat it."""
        self._make_room(1, _FINISHING)
        if not self._nominate() and self._make_legal():
            return
        self._prune()
        table, best = self._table, self._best
        doubts = {at: table.in_doubt(at) for at in table.wide}
        hopeful = sum(doubts.values(), np.zeros(table.cost.shape, bool))
        if best:
            hopeful &= (table.cost + DIGIT < best.cost) | (table.penalty() < best.penalty)
        self._table = table.kept(hopeful)
        if hopeful.any():
            vaguest = max(doubts, key=lambda at: table[at].spread(doubts[at] & hopeful))
            self._split(vaguest, self._table.in_doubt(vaguest))

    def _nominate(self) -> bool:
        """Take the best row that the ordinary program allows. False if it refused a better one."""
        penalties, costs = self._table.plainest()
        for place, row in enumerate(np.lexsort([costs, penalties])[:_NOMINEES]):
            merit = int(penalties[row]), float(costs[row])
            if merit[0] >= ILLEGAL or (self._best and self._best[:2] <= merit):
                return not place
            if self._is_legal(settings := self._table.settings(row)):
                self._best = Solution(*merit, settings)
                return not place
        return False

    def _is_legal(self, settings: Mapping[str, Setting]) -> bool:
        program = self._puzzle.program
        if outcomes(program, settings) is None:
            return False
        lines = scopes(program, settings)
        checks = (each for each in self._puzzle.constraints if isinstance(each, Requirement))
        return not any(program.evaluate(each.definition, lines[each.line]) for each in checks)

    def _make_legal(self) -> bool:
        """Decide an input for the rows that fail a check without it. False if no row does."""
        for check in self._table.waiting:
            bounds, needs = self._table.judged(check)
            for variable, rows in needs.items():
                if (failing := rows & (bounds.worst > 0)).any():
                    self._decide({variable: failing})
                    self._judge([check])
                    return True
        return False
