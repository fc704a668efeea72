"""A beam search over partly decided designs, for the one with the least penalty that is plainest.

Figures are applied cheapest first, each deciding the inputs that its rules read, and the rules' own
checks prune as soon as they can be evaluated. Numbers take more digits when that thins the table,
and at the end until the figures come out. A table that grows too large keeps its plainest rows.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from math import inf, prod
from operator import and_
from typing import Any, NamedTuple

import numpy as np
from attrs import Factory, define, evolve, frozen

from vdesign.design.evaluation import outcomes, scopes
from vdesign.design.settings import Setting
from vdesign.runtime.program import Input
from vdesign.searching import columns
from vdesign.searching.candidates import (
    DIGIT,
    Candidates,
    Domain,
    Intervals,
    Needs,
    Variable,
    Verdict,
    corners,
    variables_of,
)
from vdesign.searching.columns import ALWAYS, Array, Column, either
from vdesign.searching.trials import ILLEGAL, MISSED, CheckTrial, FigureTrial, Trial

_FINISHING = 3_000  # rows, once every figure has been applied
_SMALL = 1_000  # Up to so many rows, an evaluation costs hardly more than for one.
_NOMINEES = 20
_TELLING = 15  # the selectivity from which a figure tells a number's first digit
_SELDOM = 4  # the most values that count in a plan, of an input that does not always apply


class Solution(NamedTuple):
    penalty: int
    cost: float
    values: Mapping[Variable, Any]


class Effort(NamedTuple):
    slack: int  # how far a row's penalty may exceed the least
    width: int  # the most rows
    rare: bool = False  # whether a rare measure may be given, where it has a default
    spare: int = 0  # how many of the best rows are kept, whatever their penalty


class _Estimate(NamedTuple):
    """What a figure lacked when it was last evaluated."""

    share: float  # of the rows
    variables: Iterable[Variable]


@frozen(slots=False)
class Puzzle:
    blank: Candidates  # the one row in which nothing is decided
    inputs: Mapping[Variable, Input]
    domains: Mapping[Variable, Domain]  # of those that are not fixed
    compulsory: Sequence[Variable]  # those that may not be left out
    checks: Sequence[CheckTrial]
    figures: Mapping[FigureTrial, Sequence[Variable]]  # and what each reads in most designs

    @cached_property
    def rare(self) -> set[Variable]:
        """Measures that seldom apply. They can explain almost any figure, at great expense."""
        usual = {at for needs in self.figures.values() for at in needs}
        measures = (at for at in self.domains if self.inputs[at].form.sort == "number")
        return {at for at in measures if self.inputs[at].default and at not in usual}

    def is_number(self, variable: Variable) -> bool:
        return isinstance(self.domains[variable].values, Intervals)

    def breadth(self, variable: Variable) -> int:
        """About how many rows each becomes when it decides a variable."""
        size = len(self.domains[variable].costs)
        return min(size, _SELDOM) if self.inputs[variable].applies else size

    def reads(self, trial: Trial, variable: Variable) -> bool:
        return variable.input in self.blank.rules[trial.definitions[0]].reads

    def settings(self, values: Mapping[Variable, Any]) -> dict[str, Setting]:
        settings = {}
        for input_ in self.blank.program.inputs:
            parts = [values.get(at) for at in variables_of(input_, self.blank.lines)]
            value = parts[0] if parts else None
            if input_.form.sort == "list":
                value = sum(bool(flag) << row for row, flag in enumerate(parts)) or None
            elif input_.form.sort == "lines" and value is not None:
                value = tuple(parts)
            if value is not None:
                settings[input_.name] = Setting(input_.name, input_, value)
        return settings

    def is_legal(self, values: Mapping[Variable, Any]) -> bool:
        program, settings = self.blank.program, self.settings(values)
        if outcomes(program, settings) is None:
            return False
        lines = scopes(program, settings)
        return not any(program.evaluate(each.fails, lines[each.line]) for each in self.checks)


@define(slots=False)
class Beam:
    """Keeps the rows within some slack of the least penalty, that may beat the best so far.

    A wrong figure can lead it astray, so before each it leaves a fork that counts that as missed.
    """

    _puzzle: Puzzle
    _effort: Effort
    _table: Candidates
    _pending: dict[FigureTrial, _Estimate] = Factory(dict)  # those that some rows are not judged by
    _waiting: dict[Trial, set[Variable]] = Factory(dict)  # checks, and the variables that they lack
    _futile: dict[Variable, int] = Factory(dict)  # with how many figures another digit did not help
    _line: int = -1
    _best: Solution | None = None
    has_overflowed: bool = False  # whether rows were dropped for want of room
    forks: dict[object, Beam | None] = Factory(dict)  # by cell; None for one before its own start

    @classmethod
    def start(cls, puzzle: Puzzle, effort: Effort) -> Beam:
        beam = cls(puzzle, effort, evolve(puzzle.blank, verdicts={}))
        for variable in puzzle.compulsory:
            beam._branch(variable, ALWAYS, ALWAYS)
            beam._prune()
        beam._judge(puzzle.checks)
        return beam

    def search(self, best: Solution | None) -> Solution | None:
        """`best`, unless it finds better."""
        self._best = best
        self._prune()
        self._apply_pending()
        while self._line + 1 < self._table.lines:
            self._start_line()
            self._apply_pending()
        self._give_first_digits(self._table.vague)
        self._apply_pending()
        self._make_legal()
        self._finish()
        return self._best

    def _start_line(self) -> None:
        self._line += 1
        rounds = self._table.program.lines
        if rounds and self._table.lines > 1 and len(self._table):
            self._decide(self._table.evaluator.needs([rounds.value], self._line))
        for figure in self._puzzle.figures:
            if figure.line == self._line:
                self._pending[figure] = _Estimate(1, self._puzzle.figures[figure])

    def _fork(self, cell: object) -> Beam:
        table = self._table
        return evolve(
            self,
            table=evolve(table, settled=table.settled + MISSED, verdicts=dict(table.verdicts)),
            pending={each: rest for each, rest in self._pending.items() if each.cell != cell},
            waiting=dict(self._waiting),
            futile=dict(self._futile),
            forks=dict.fromkeys([*self.forks, cell]),
        )

    # Applying figures

    def _apply_pending(self) -> None:
        while self._pending and len(self._table):
            undecided = {at: rows.mean() for at, rows in self._table.undecided.items()}
            growths = {each: self._growth(each, undecided) for each in self._pending}
            # Of the figures that leave the table no larger, the one that is cheapest to try.
            figure = min(
                growths,
                key=lambda f: (max(growths[f] / f.selectivity, 1), growths[f], -f.selectivity),
            )
            if growths[figure] > 2 and len(self._table) * growths[figure] > 3 * _SMALL:
                self._narrow()
            if figure.cell not in self.forks:
                self.forks[figure.cell] = self._fork(figure.cell)
            self._apply(figure, growths[figure])

    def _growth(self, figure: FigureTrial, undecided: Mapping[Variable, float]) -> float:
        """About how many rows each must become, for a figure to be known."""
        share, variables = self._pending[figure]
        shares = {at: undecided.get(at, at not in self._table.variables) for at in variables}
        breadths = (self._puzzle.breadth(at) ** min(n / share, 1) for at, n in shares.items())
        return float(1 + share * (prod(breadths) - 1))

    def _apply(self, figure: FigureTrial, growth: float) -> None:
        """Decide what a figure reads, and judge by it. Rows that need far more wait."""
        must_decide = True
        while len(self._table):
            needs = self._judged(figure)
            if not needs:
                break
            factors = (np.where(rows, self._puzzle.breadth(at), 1.0) for at, rows in needs.items())
            growths = reduce(np.multiply, factors)
            limit = max(10 * growth, 10 * _SMALL / len(self._table))
            if must_decide:
                limit = max(limit, growths[growths > 1].min())
            cheap = {at: rows & (growths <= limit) for at, rows in needs.items()}
            if not (cheap := {at: rows for at, rows in cheap.items() if rows.any()}):
                break
            self._decide(cheap)
            must_decide = len(self._pending) == 1
        if figure.selectivity >= _TELLING:
            self._give_first_digits(
                at for at in self._table.vague if self._puzzle.reads(figure, at)
            )

    def _judged(self, figure: FigureTrial) -> Needs:
        """Judge and prune by a figure, and tell what the rows that are left still lack."""
        table, needs = self._table, self._needs(figure)
        self._record(figure, needs)
        table.wanted = {
            at: np.broadcast_to(rows, table.cost.shape)
            if table.has_branched
            else np.broadcast_to(np.ravel(rows), len(table))
            for at, rows in needs.items()
        }
        self._prune()
        needs, self._table.wanted = self._table.wanted, {}
        return {at: rows for at, rows in needs.items() if rows.any()}

    def _needs(self, trial: Trial) -> Needs:
        return self._table.evaluator.needs(trial.definitions, trial.line)

    def _record(self, trial: Trial, needs: Needs) -> None:
        table = self._table
        penalties: Iterable[Array] = trial.penalties(table.evaluator)
        self._waiting.pop(trial, None)
        if isinstance(trial, FigureTrial):
            self._pending.pop(trial, None)
        if needs:
            lacking = reduce(either, needs.values())
            penalties = (each * ~lacking for each in penalties)
            if isinstance(trial, CheckTrial):
                self._waiting[trial] = set(needs)
            else:
                self._pending[trial] = _Estimate(float(np.mean(lacking)), list(needs))
        best, plainest, worst = penalties if table.has_branched else map(np.ravel, penalties)
        vague = [rows for at, rows in table.vague.items() if self._puzzle.reads(trial, at)]
        if vague and isinstance(trial, CheckTrial):
            # A check may allow a narrow band, with both ends of an order of magnitude outside it.
            table.verdicts[trial] = Verdict(best * ~reduce(either, vague), plainest)
        elif trial not in self._pending and (best == worst).all():
            table.settled = table.settled + best
            table.verdicts.pop(trial, None)
        else:
            table.verdicts[trial] = Verdict(best, plainest)

    def _judge(self, trials: Iterable[Trial]) -> None:
        """Judge the rows that have decided all that each trial reads."""
        for trial in trials:
            if not len(self._table):
                return
            self._record(trial, self._needs(trial))
            if isinstance(trial, FigureTrial) and len(self._table) > _SMALL:
                self._prune()
        self._prune()

    def _prune(self) -> None:
        table = self._table
        penalty = np.where(table.cost < inf, table.penalty(), ILLEGAL)
        mask = penalty <= penalty.min(initial=ILLEGAL) + self._effort.slack
        if np.count_nonzero(mask) < self._effort.spare:
            mask |= table.best(self._effort.spare)
        mask &= penalty < ILLEGAL
        if best := self._best:
            mask &= (penalty < best.penalty) | (penalty == best.penalty) & (table.cost < best.cost)
        self._table = table.kept(mask)

    # Deciding inputs

    def _decide(self, needs: Needs) -> None:
        """Branch on the choices among some needs, or else on one number.

        A number comes last and its branches stay apart, so rules that do not read it run once.
        """
        choices = {at: rows for at, rows in needs.items() if not self._puzzle.is_number(at)}
        self._table.wanted = choices or dict(list(needs.items())[:1])
        decided: set[Variable] = set()
        while (table := self._table).wanted and len(table):
            variable, rows = next(iter(table.wanted.items()))
            if premise := self._premise(variable, rows):
                other, readers = premise
                table.wanted = {other: readers | table.wanted.pop(other, False), **table.wanted}
                continue
            del table.wanted[variable]
            self._branch(variable, rows, self._allowed(variable))
            if self._puzzle.is_number(variable) and not self._table.wanted:
                return
            decided.add(variable)
            self._prune()
            if len(self._table) > _SMALL or not self._table.wanted:
                self._judge([each for each, lacks in self._waiting.items() if decided & lacks])
                decided.clear()

    def _premise(self, variable: Variable, rows: Array) -> tuple[Variable, Array] | None:
        """Another variable that some of the rows must decide first, to tell what this can be."""
        input_ = self._puzzle.inputs[variable]
        premises = [input_.applies] if input_.applies else []
        if input_.form.sort not in ("list", "lines") and not self._puzzle.is_number(variable):
            premises.append(input_.value)
        for other, readers in self._table.evaluator.needs(premises, 0).items():
            if other != variable and (readers & rows).any():
                return other, readers & rows
        return None

    def _allowed(self, variable: Variable) -> Array:
        """For each value of a variable, the rows that can take it. The default counts once."""
        puzzle, table = self._puzzle, self._table
        input_, (options, costs) = puzzle.inputs[variable], puzzle.domains[variable]
        is_default = np.arange(len(costs))[:, None] == 0
        applies: Array = ALWAYS
        if input_.applies:
            applies = corners(columns.truth(table.evaluator.value(input_.applies, 0))).any(0)
        if input_.default is None:
            return np.where(applies, ~is_default, is_default)
        if variable in puzzle.rare and not self._effort.rare:
            applies = applies & corners(columns.nones(table.evaluator.value(input_.value, 0))).any(
                0
            )
        if input_.form.sort == "list" or isinstance(options, Intervals):
            return is_default | applies
        values = np.array(options.values, float)[:, None]

        def differ_from(column: Column) -> Array:
            other = columns.as_numbers(column)
            return corners(other.none | (values != other.data)).any(0)

        if input_.form.sort == "lines" and table.lines > 1:
            others = (table.evaluator.input(input_.name, line) for line in range(table.lines))
            return reduce(and_, map(differ_from, others), ~is_default)
        return is_default | applies & differ_from(table.evaluator.value(input_.value, 0))

    def _branch(self, variable: Variable, rows: Array, allowed: Array) -> None:
        table, options = self._table, self._puzzle.domains[variable]
        rows = np.broadcast_to(np.ravel(rows), len(table))
        allowed = np.broadcast_to(allowed, (len(options.costs), len(table)))
        if allowed.size > 10 * self._effort.width:
            room = table.best(10 * self._effort.width // len(options.costs))
            table, rows, allowed = table.kept(room), rows[room], allowed[:, room]
        self._table = self._bounded(table.branched(variable, options, rows, allowed))

    def _bounded(self, table: Candidates) -> Candidates:
        """Branches stay apart, unless most of their rows do not exist or there are too many."""
        mask = table.best(self._effort.width)
        count = np.count_nonzero(mask)
        self.has_overflowed |= bool(count == self._effort.width)
        return table if len(table) / 3 <= count < self._effort.width else table.kept(mask)

    # Adding digits

    def _split(self, variable: Variable, rows: Array) -> None:
        self._table = self._bounded(self._table.split(variable, rows))
        trials = sorted(self._doubting(variable), key=_precision, reverse=True)
        woken = [t for t, lacks in self._waiting.items() if variable in lacks and t not in trials]
        self._judge(trials + woken)

    def _doubting(self, variable: Variable) -> list[Trial]:
        return [each for each in self._table.verdicts if self._puzzle.reads(each, variable)]

    def _in_doubt(self, variable: Variable) -> Array:
        """The mask of the rows that another digit of a number might make better."""
        table = self._table
        verdicts = (table.verdicts[each] for each in self._doubting(variable))
        doubts = sum((each.plainest > each.least for each in verdicts), np.zeros(len(table), bool))
        return doubts & (table.wide[variable].width > 0)

    def _give_first_digits(self, variables: Iterable[Variable]) -> None:
        for variable in list(variables):
            while variable in self._table.vague:
                self._split(variable, self._table.vague[variable])

    def _narrow(self) -> None:
        """Add digits for as long as that makes the table smaller, which takes two figures."""
        for variable in list(self._table.wide):
            figures = sum(isinstance(each, FigureTrial) for each in self._doubting(variable))
            if figures <= self._futile.get(variable, 1):
                continue
            while variable in self._table.wide and len(self._table) > _SMALL // 10:
                before = self._table, dict(self._waiting), dict(self._pending)
                stride = len(self._table) // _SMALL + 1
                trial = self._table = self._table.kept(np.arange(len(self._table)) % stride == 0)
                if variable in trial.wide:
                    self._split(variable, self._in_doubt(variable))
                share = len(self._table) / len(trial)
                if share >= 1 or stride > 1:
                    self._table, self._waiting, self._pending = before
                if share < 1 and stride > 1:
                    self._split(variable, self._in_doubt(variable))
                if share > 0.7:
                    self._futile[variable] = figures
                    break

    # Finishing

    def _make_legal(self) -> None:
        """Decide whatever else a check needs. All other inputs are left out."""
        self._table = self._table.kept(self._table.best(10 * _FINISHING))
        while len(self._table) and (found := self._failure_by_default()):
            check, needs = found
            self._decide(needs)
            self._judge([check])
            self._give_first_digits(self._table.vague)
            self._apply_pending()
            self._table = self._table.kept(self._table.best(10 * _FINISHING))

    def _failure_by_default(self) -> tuple[Trial, Needs] | None:
        for check in self._waiting:
            needs = self._needs(check)
            fails = check.penalties(self._table.evaluator).worst > 0
            for variable, rows in needs.items():
                if (rows & fails).any():
                    return check, {variable: rows & fails}
        return None

    def _finish(self) -> None:
        """Add digits until no row can do better than the best design found."""
        while len(self._table):
            self._nominate()
            self._prune()
            table = self._table = self._table.kept(self._table.best(_FINISHING))
            doubts = {at: self._in_doubt(at) for at in table.wide}
            hopeful = sum(doubts.values(), np.zeros(len(table), bool))
            if best := self._best:
                hopeful &= (table.cost + DIGIT < best.cost) | (table.penalty() < best.penalty)
            if not hopeful.any():
                return
            spreads = {
                at: (each.width / each.low)[doubts[at] & hopeful].sum()
                for at, each in table.wide.items()
            }
            variable = max(spreads, key=spreads.__getitem__)
            self._table = table.kept(hopeful)
            self._split(variable, doubts[variable][hopeful])
            self._apply_pending()

    def _nominate(self) -> None:
        """The arrays only nominate: a design is taken once the ordinary program allows it."""
        table = self._table
        penalty = np.broadcast_to(table.plainest_penalty(), len(table))
        for row in np.lexsort([table.cost, penalty])[:_NOMINEES]:
            nominee = Solution(int(penalty[row]), float(table.cost[row]), table.values(row))
            if nominee.penalty >= ILLEGAL or (self._best and self._best[:2] <= nominee[:2]):
                return
            if self._puzzle.is_legal(nominee.values):
                self._best = nominee
                return


def _precision(trial: Trial) -> float:
    """A figure with more digits rules out more of a number's next digits."""
    if isinstance(trial, CheckTrial):
        return -1
    target, margin = trial.condition.target, trial.condition.margin
    is_measured = isinstance(target, float) and trial.condition.subject.form.measure
    return abs(float(target or 0)) / (margin or inf) if is_measured else 0
