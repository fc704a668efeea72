"""A beam search for the design with the least penalty and, among equals, the least cost.

Figures are applied cheapest first, each deciding the inputs that its rules read, and requirements
prune as soon as they can be evaluated. Numbers take more digits when that thins the table, and at
the end until the figures come out. Rows that would make the table large are set aside, and are
taken up only if the rest give no answer.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from math import inf, prod
from operator import and_
from typing import NamedTuple

import numpy as np
from attrs import evolve

from vdesign.design.evaluation import outcomes, scopes
from vdesign.design.settings import Setting
from vdesign.runtime.ir import Key
from vdesign.searching import columns
from vdesign.searching.candidates import DIGIT, Candidates, Verdict
from vdesign.searching.columns import ALWAYS, Array, Vector, either
from vdesign.searching.constraints import (
    ILLEGAL,
    MISSED,
    TELLING,
    Constraint,
    Figure,
    Requirement,
    corners,
)
from vdesign.searching.evaluator import Needs, Variable

_SMALL = 1_000  # Up to so many rows, an evaluation costs hardly more than for one.
_FINISHING = 3_000  # rows, once every figure has been applied
_NOMINEES = 20
_SELDOM = 4  # the most options that count in an estimate, of an input that does not always apply
_FAR_MORE = 100  # Rows that need this many times the usual number of branches are set aside.


class Solution(NamedTuple):
    penalty: int
    cost: float
    settings: Mapping[str, Setting]


class Effort(NamedTuple):
    width: int  # the most rows in a table
    work: int  # Once so many rows have been judged, those set aside are given up.
    slack: int = 0  # how far a row's penalty may exceed the least
    spare: int = 0  # how many of the best rows are kept, whatever their penalty


class Beam:
    """A wrong figure can lead a search astray, so it leaves forks that each count one as missed."""

    def __init__(self, table: Candidates, effort: Effort, best: Solution | None) -> None:
        self._table, self._puzzle = evolve(table), table.puzzle
        self._effort, self.best = effort, best
        self._set_aside = deque[Candidates]()  # The last is taken up first.
        self._work = 0
        self.forks: list[Candidates] = []

    def search(self) -> Beam:
        """Improve on `best`, until no figure is missed that the first table did not miss."""
        enough = self._table.settled.min() + MISSED
        self._run()
        forks = list(self.forks)
        while self._set_aside and self._work < self._effort.work:
            if self.best and self.best.cost < inf and self.best.penalty < enough:
                break
            self._table = self._set_aside.pop()
            self._run()
        self.forks = forks
        return self

    def _run(self) -> None:
        self._prune()
        self._decide()
        self._apply_figures()
        while len(table := self._table) and table.line + 1 < self._puzzle.lines:
            line, rounds = table.line + 1, self._puzzle.program.lines
            if rounds and self._puzzle.lines > 1:
                table.wanted = self._needs([rounds.value], line)
                self._decide()
            self._table.line = line
            self._judge(each for each in self._puzzle.constraints if each.line == line)
            self._apply_figures()
        self._give_first_digits()
        self._finish()

    # Judging

    def _needs(self, definitions: Iterable[Key], line: int) -> Needs:
        evaluator = self._table.evaluator
        _, needs = evaluator.traced(lambda: [evaluator.value(each, line) for each in definitions])
        return _by_row(needs)

    def _judge(self, constraints: Iterable[Constraint]) -> None:
        for each in list(constraints):
            if len(self._table):
                self._record(each)
            if isinstance(each, Figure) and len(self._table) > _SMALL:
                self._prune()
        self._prune()

    def _record(self, constraint: Constraint) -> Needs:
        """Charge the rows that can be judged by a constraint, and return what the others lack."""
        table = self._table
        self._work += len(table) + _SMALL
        bounds, needs = table.evaluator.traced(partial(constraint.penalties, table.evaluator))
        needs = _by_row(needs)
        is_judged = ~reduce(either, needs.values(), columns.NEVER)
        best, plainest, worst = (each * is_judged for each in bounds)
        is_settled = (best == worst).all()
        if isinstance(constraint, Figure):
            is_settled &= not needs
            if constraint.cell not in table.forked and best.max() >= MISSED:
                self._fork(constraint.cell)
        elif vague := [m for at, m in table.vague.items() if self._puzzle.reads(constraint, at)]:
            # A check may allow a narrow band, with both ends of an order of magnitude outside it.
            best, is_settled = best * ~reduce(either, vague), False
        table.wait(constraint, needs)
        table.verdicts = table.verdicts | {constraint: Verdict(best, plainest)}
        if is_settled:
            table.settled = table.settled + table.verdicts.pop(constraint).least
        return needs

    def _fork(self, cell: object) -> None:
        table = self._table
        table.forked |= {cell}
        own = [c for c in self._puzzle.constraints if isinstance(c, Figure) and c.cell == cell]
        verdicts = {each: v for each, v in table.verdicts.items() if each not in own}
        waiting = {each: v for each, v in table.waiting.items() if each not in own}
        missed = table.settled + MISSED
        self.forks.append(
            evolve(table, settled=missed, verdicts=verdicts, waiting=waiting, wanted={})
        )

    def _prune(self) -> None:
        table, best = self._table, self.best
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

    # Applying figures

    def _apply_figures(self) -> None:
        """Estimates go stale, so a figure decides inputs only if it is chosen twice running."""
        last = None
        while len(self._table):
            waiting = (each for each in self._table.waiting if isinstance(each, Figure))
            if not (growths := {each: self._growth(each) for each in waiting}):
                return
            # Of the figures that leave the table no larger, the one that is cheapest to try.
            figure = min(
                growths,
                key=lambda f: (max(growths[f] / f.selectivity, 1), growths[f], -f.selectivity),
            )
            if figure is last:
                if growths[figure] > 2 and len(self._table) * growths[figure] > 3 * _SMALL:
                    self._narrow()
                self._decide()
            if len(self._table):
                self._table.wanted, last = self._record(figure), figure
                self._prune()
                self._defer_costly(figure)
            if figure.selectivity >= TELLING and figure not in self._table.waiting:
                self._give_first_digits(partial(self._puzzle.reads, figure))

    def _breadth(self, variable: Variable) -> int:
        """About how many branches a row gets when it decides a variable."""
        domain = self._puzzle.domains[variable]
        if self._is_optional_measure(variable):
            return 1
        return min(len(domain.costs), _SELDOM) if domain.input.applies else len(domain.costs)

    def _growth(self, figure: Figure) -> float:
        """About how many rows each row must become, for a figure to be known."""
        table = self._table
        share = max((shares := table.waiting[figure]).values())
        lacking = {at: min(shares[at], table[at].unknown.mean()) / share for at in shares}
        return float(1 + share * (prod(self._breadth(at) ** n for at, n in lacking.items()) - 1))

    def _defer_costly(self, figure: Figure) -> None:
        """Set aside the rows that want far more than most, and estimate a figure by the rest."""
        table = self._table
        factors = (np.where(rows, self._breadth(at), 1.0) for at, rows in table.wanted.items())
        growths = reduce(np.multiply, factors, np.ones(table.cost.shape))
        if (growing := np.sort(growths[growths > 1])).size:
            self._defer(growths > _FAR_MORE * growing[growing.size // 4])
        if len(table := self._table):
            table.wait(figure, table.wanted)

    # Deciding inputs

    def _decide(self) -> None:
        """Branch on the wanted choices, or else on one wanted number.

        A number comes last and its branches stay apart, so rules that do not read it run once.
        """
        domains, wanted = self._puzzle.domains, self._table.wanted
        choices = {
            at: rows
            for at, rows in wanted.items()
            if domains[at].listed or self._is_optional_measure(at)
        }
        self._table.wanted = choices or dict(list(wanted.items())[:1])
        decided: set[Variable] = set()
        while (table := self._table).wanted and len(table):
            (variable, rows), *others = table.wanted.items()
            if not (rows := rows & table[variable].unknown).any():
                table.wanted = dict(others)
            elif premise := self._premise(variable, rows):
                other, readers = premise
                readers = readers | table.wanted.get(other, False)
                table.wanted = {other: readers} | table.wanted | {other: readers}
            else:
                self._branch(variable, rows)
                decided.add(variable)
                if not (others or choices):
                    return
                self._prune()
            if decided and (len(self._table) > _SMALL or not self._table.wanted):
                waiting = self._table.waiting.items()
                self._judge(c for c, n in waiting if isinstance(c, Requirement) and decided & {*n})
                decided.clear()

    def _is_optional_measure(self, variable: Variable) -> bool:
        """A measure with a default can explain almost any figure, so it is first left out."""
        input_ = self._puzzle.domains[variable].input
        is_optional = input_.form.sort == "number" and input_.default is not None
        return is_optional and variable not in self._table.given

    def _premise(self, variable: Variable, rows: Array) -> tuple[Variable, Array] | None:
        """Another variable that some rows must decide first, to tell which options they have."""
        domain = self._puzzle.domains[variable]
        input_ = domain.input
        if self._is_optional_measure(variable):
            return None
        premises = [input_.applies] if input_.applies else []
        if domain.listed and input_.form.sort not in ("list", "lines"):
            premises.append(input_.value)
        for other, readers in self._needs(premises, 0).items():
            if other != variable and (readers & rows).any():
                return other, readers & rows
        return None

    def _branch(self, variable: Variable, rows: Array) -> None:
        table, count = self._table, len(self._puzzle.domains[variable].costs)
        if self._is_optional_measure(variable):
            self._set_aside.appendleft(evolve(table.kept(rows), given=table.given | {variable}))
        allowed = np.broadcast_to(self._allowed(variable), (count, len(table)))
        branches = np.where(rows, allowed.sum(0), 1)
        fits = self._make_room(branches, self._effort.width)
        rows = np.broadcast_to(rows, table.cost.shape)[:, fits] if rows.size > 1 else rows
        self._table = self._compacted(self._table.branched(variable, rows, allowed[:, fits]))
        self._table.wanted = {at: m for at, m in self._table.wanted.items() if at != variable}

    def _compacted(self, table: Candidates) -> Candidates:
        """Branches stay apart, unless most of them do not exist."""
        return table if np.mean(table.cost < inf) >= 1 / 3 else table.kept(ALWAYS)

    def _allowed(self, variable: Variable) -> Array:
        """For each option of a variable, the rows that can take it. The default counts once."""
        evaluator = self._table.evaluator
        input_, _, costs, listed = self._puzzle.domains[variable]
        is_default = np.arange(len(costs))[:, None] == 0
        if self._is_optional_measure(variable):
            return is_default
        applies: Array = ALWAYS
        if input_.applies:
            applies = corners(columns.truth(evaluator.value(input_.applies, 0))).any(0)
        if variable in self._table.given:
            return applies & ~is_default
        if input_.default is None:
            return np.where(applies, ~is_default, is_default)
        if input_.form.sort == "list" or not listed:
            return is_default | applies

        def differs_from(column: Vector) -> Array:
            data, none, _ = columns.as_numbers(column)
            return corners(none | (np.array(listed, float)[:, None] != data)).any(0)

        if input_.form.sort == "lines" and self._puzzle.lines > 1:
            others = (evaluator.input(variable._replace(part=line)) for line in evaluator.lines)
            return reduce(and_, map(differs_from, others), ~is_default)
        return is_default | applies & differs_from(evaluator.value(input_.value, 0))

    # Adding digits

    def _split(self, variable: Variable, rows: Array) -> None:
        fits = self._make_room(np.where(rows, 10, 1), self._effort.width)
        rows = rows[:, fits] if rows.size > 1 else rows
        self._table = self._compacted(self._table.split(variable, rows))
        table = self._table
        doubting = sorted(self._doubting(variable), key=lambda each: -each.precision)
        slow = [c for c in doubting if isinstance(c, Figure) and c.selectivity < 1]
        table.waiting = {each: {variable: 1.0} for each in slow} | table.waiting
        woken = (each for each, lacks in table.waiting.items() if variable in lacks)
        self._judge(each for each in dict.fromkeys([*doubting, *woken]) if each not in slow)

    def _doubting(self, variable: Variable) -> list[Constraint]:
        return [each for each in self._table.verdicts if self._puzzle.reads(each, variable)]

    def _in_doubt(self, variable: Variable) -> Array:
        """The mask of the rows that another digit of a number might make better."""
        table = self._table
        verdicts = (table.verdicts[each] for each in self._doubting(variable))
        doubts = sum((v.plainest > v.least for v in verdicts), np.zeros(table.cost.shape, bool))
        return doubts & (table[variable].width > 0)

    def _give_first_digits(self, is_wanted: Callable[[Variable], bool] = bool) -> None:
        while len(self._table) and (at := next(filter(is_wanted, self._table.vague), None)):
            self._split(at, self._table.vague[at])

    def _narrow(self) -> None:
        """Add digits for as long as that makes the table smaller, which takes two figures."""
        for variable in list(self._table.wide):
            figures = sum(isinstance(each, Figure) for each in self._doubting(variable))
            while figures > self._table.futile.get(variable, 1) and len(self._table) > _SMALL / 10:
                whole = evolve(self._table)
                stride = len(whole) // _SMALL + 1
                sample = self._table = self._table.kept(np.arange(len(whole)) % stride == 0)
                self._split(variable, self._in_doubt(variable))
                share = len(self._table) / len(sample)
                if share >= 1 or stride > 1:
                    self._table = whole
                if share < 1 and stride > 1:
                    self._split(variable, self._in_doubt(variable))
                if share > 0.7:
                    self._table.futile = self._table.futile | {variable: figures}

    # Finishing

    def _finish(self) -> None:
        """Add digits until no row can do better than the best design found."""
        while len(self._table):
            self._apply_figures()
            self._make_room(1, _FINISHING)
            if not self._nominate() and self._make_legal():
                continue
            self._prune()
            table, best = self._table, self.best
            doubts = {at: self._in_doubt(at) for at in table.wide}
            hopeful = sum(doubts.values(), np.zeros(table.cost.shape, bool))
            if best:
                hopeful &= (table.cost + DIGIT < best.cost) | (table.penalty() < best.penalty)
            if not hopeful.any():
                return
            spreads = {
                at: np.sum(
                    each.width / each.low * np.ones_like(table.cost), where=doubts[at] & hopeful
                )
                for at, each in table.wide.items()
            }
            variable = max(spreads, key=spreads.__getitem__)
            self._table = table.kept(hopeful)
            self._split(variable, self._in_doubt(variable))

    def _nominate(self) -> bool:
        """Take the best row that the ordinary program allows. False if it refused a better one."""
        table, is_first = self._table, True
        penalties, costs = table.plainest()
        for row in np.lexsort([costs, penalties])[:_NOMINEES]:
            merit = int(penalties[row]), float(costs[row])
            if merit[0] >= ILLEGAL or (self.best and self.best[:2] <= merit):
                break
            if self._is_legal(settings := table.settings(row)):
                self.best = Solution(*merit, settings)
                break
            is_first = False
        return is_first

    def _is_legal(self, settings: Mapping[str, Setting]) -> bool:
        program = self._puzzle.program
        if outcomes(program, settings) is None:
            return False
        lines = scopes(program, settings)
        checks = (each for each in self._puzzle.constraints if isinstance(each, Requirement))
        return not any(program.evaluate(each.definition, lines[each.line]) for each in checks)

    def _make_legal(self) -> bool:
        """Decide an input for the rows that fail a check without it. False if no row does."""
        table = self._table
        for check in table.waiting:
            bounds, needs = table.evaluator.traced(partial(check.penalties, table.evaluator))
            for variable, rows in _by_row(needs).items():
                if (failing := rows & (bounds.worst > 0)).any():
                    table.wanted = {variable: failing}
                    self._decide()
                    self._judge([check])
                    self._give_first_digits()
                    return True
        return False


def _by_row(needs: Needs) -> Needs:
    return {variable: corners(rows).any(0) for variable, rows in needs.items()}
