"""Find the legal design that best fits an interpretation, and write it out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial

from attrs import Factory, define, evolve

from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.names import excerpt, key
from vdesign.base.source import Span
from vdesign.design.binding import Binder, Binding
from vdesign.design.clauses import Pick, written_at
from vdesign.design.conditions import Condition, read_condition
from vdesign.design.kinds import RuleKind
from vdesign.design.reading import find_row
from vdesign.design.results import Design, Facts
from vdesign.importing.interpreting import NOTHING, Claim, Interpretation, line_at
from vdesign.importing.records import NAME
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.parsers import quote

# The design that a name stands for, at some place, if it is of one of some kinds.
Lookup = Callable[[str, Span, tuple[str, ...]], Design]


@define
class Fit:
    """One attempt at a design, and what each figure of its source comes to."""

    source: Interpretation
    binding: Binding
    design: Design | None
    found: list[Line]  # the inputs that the source leaves out
    problems: list[Diagnostic]
    met: list[Line] = Factory(list)
    missed: list[tuple[Line, Diagnostic]] = Factory(list)
    unread: list[tuple[Claim, Diagnostic]] = Factory(list)

    @property
    def faults(self) -> tuple[bool, int]:
        return self.design is None, len(self.missed)

    @property
    def is_exact(self) -> bool:
        return not any(self.faults)

    def text(self, name: str) -> str:
        source, kind = self.source, self.binding.kind
        remarks = [*source.remarks]
        if not source.record.is_export:
            remarks += (
                f"{c.labelled.heading.text}: {c.labelled.entry.text}" for c, _ in self.unread
            )
        why = "  # from the figures" if any(source.figures) else "  # assumed"
        order = {each.name: place for place, each in enumerate(kind.inputs)}
        fields = sorted(self.binding.lines.items(), key=lambda pair: order.get(pair[0], -1))
        lines = [f"description: {quote('; '.join(remarks))}"] if remarks else []
        for input_, line in fields:
            hint = None if input_ in source.given else source.implied.get(input_)
            is_implied = hint is not None and hint.labelled.heading.key == NAME
            lines.append(
                line.text + (why if line in self.found else "  # from the name" * is_implied)
            )
        lines += (line.text for line in (*self.binding.draft.clauses, *self.met))
        if kind.has_rules:
            lines += (f"# override {line.value.text}" for line, _ in self.missed)
        body = "".join(f"  {line}\n" for line in lines)
        return f"{'-'.join(kind.name.split())} {quote(name)} {{\n{body}}}\n"

    def diagnostics(self, name: str) -> Iterator[Diagnostic]:
        """Each at the cell that causes it, or else at the design's name."""
        problems = [*self.source.problems, *self.problems]
        if self.binding.spoiled:  # What it leaves out was not looked for.
            problems = [each for each in problems if each.code != "missing-input"] or problems
        if self.design:
            problems += self._guesses()
            hint = "to keep the figure as typed, uncomment its `override` line"
            for _, problem in self.missed:
                message = f'"{excerpt(name)}": {problem.message} by the rules'
                advice = hint if self.binding.kind.has_rules else None
                problems.append(
                    Diagnostic("import-mismatch", message, problem.span, advice, "warning")
                )
            if not self.source.record.is_export:
                hint = "it is kept in the description"
                problems += (evolve(each, severity="warning", hint=hint) for _, each in self.unread)
        cells = {e.span: h.text for row in self.source.record.rows for h, e in row if h.text}
        for problem in problems:
            span = self._place(problem.span)
            column = f" (column {excerpt(cells[span])})" if span in cells else ""
            related = tuple((self._place(place), label) for place, label in problem.related)
            hint_ = problem.hint if problem.code != "missing-input" else _MISSING
            yield evolve(
                problem,
                message=problem.message + column,
                span=span,
                hint=hint_,
                related=related,
                design=name,
            )

    def _guesses(self) -> Iterator[Diagnostic]:
        """A comment is enough for an assumed choice, but a number could be anything."""
        for line in self.found if not any(self.source.figures) else ():
            if not self.binding.kind.input_named[key(line.name.text)].form.choice:
                message = (
                    f"nothing gives `{line.name.text}`, so it is taken to be {line.value.text}"
                )
                yield Diagnostic("import-assumed", message, line.span, severity="warning")

    def _place(self, span: Span | None) -> Span:
        name = self.source.record.name.span
        is_placed = span and (isinstance(span.source, Pick) or span.source is name.source)
        return written_at(span) if span and is_placed else name


_MISSING = "give it in the row, or give figures that it can be found from; --tl gives a TL"


@define
class Fitter:
    """Fits designs of one kind."""

    binder: Binder
    blank: Draft
    lookup: Lookup

    def fit(self, source: Interpretation) -> Fit:
        """A name's words are trusted only as far as they help; its measures, if they are legal."""
        measures = {n: c for n, c in source.implied.items() if not c.subject.form.choice}
        best = self._complete(source, source.implied | source.given)
        if not best.is_exact and len(measures) < len(source.implied):
            best = _better(best, self._complete(source, measures | source.given))
        if not best.design and measures:
            best = _better(best, self._complete(source, source.given))
        return best

    def _complete(self, source: Interpretation, known: Mapping[str, Claim]) -> Fit:
        """Build it as it stands, and only if that will not do, look for what it leaves out."""
        best = self._attempt(source, known, {})
        applies = partial(self.binder.kind.applies, best.binding)
        twofold = source.twofold.items()
        both = {n: c for n, c in twofold if applies(self.binder.kind.input_named[key(n)])} | {
            **known
        }
        if len(both) > len(known) and not best.is_exact:
            best = _better(best, self._attempt(source, both, {}))
        if best.is_exact or not self._is_recoverable(best):
            return best
        best = _better(best, self._recover(source, known))
        missed = {written_at(line.span) for line, _ in best.missed}
        if any(claim.labelled.entry.span in missed for claim in source.twofold.values()):
            best = _better(best, self._recover(source, both))
        return best

    def _is_recoverable(self, fit: Fit) -> bool:
        binding, kind = fit.binding, fit.binding.kind
        if not kind.has_rules or binding.spoiled:
            return False
        required = (each for each in kind.inputs if each.default is None and not each.applies)
        numbers = [each.name for each in required if not each.form.choice]
        # The TL must be given. With no figure to go by, so must the size, which follows it.
        needed = {"tl"} if any(fit.source.figures) else {"tl", *numbers[:2]}
        return needed.intersection(numbers) <= binding.lines.keys()

    def _recover(self, source: Interpretation, known: Mapping[str, Claim]) -> Fit | None:
        from vdesign.searching.recovery import StatLine, recover

        kind, binding = self.binder.kind, self._bind(source, known, [])
        assert isinstance(kind, RuleKind)
        lines = binding.program.lines
        values = {
            n: s.value for n, s in binding.settings.items() if s.input and s.input is not lines
        }
        for name, claim in known.items():
            if (choice := claim.subject.form.choice) and claim.values[1:]:
                values[name] = {choice.names.index(each) for each in claim.values}
        rows: list[int | None] = [None] * len(source.figures)
        if lines and lines.form.choice and (listed := binding.settings.get(lines.name)):
            assert isinstance(listed.value, tuple | None)
            named = [
                find_row(lines.form.choice, each, (lines.name, *lines.synonyms)) if each else None
                for each in source.rounds
            ]
            others = [row for row in listed.value or () if row not in named]
            rows = [*named, *others] if any(source.rounds) else [*others, *named[len(others) :]]
        figures = [*source.figures, *[{}] * len(rows)]
        wanted = [
            StatLine(list(self._conditions(each)), row)
            for each, row in zip(figures, rows, strict=False)
        ]
        recovery = recover(kind.rules, kind.name, values, wanted)
        if recovery is None:
            return None
        # Rounds that are all named keep their words: `smoke` says more than `CHEM`.
        named_lines = lines.name if lines and None not in rows else None
        found = {name: value for name, value in recovery.items() if name != named_lines}
        return self._attempt(source, known, found)

    def _conditions(self, figures: Mapping[str, Claim]) -> Iterator[Condition]:
        for claim in figures.values():
            with suppress(DiagnosticError):  # `_check` reports it.
                # Of a skill of `15/14`, the first figure is the stat.
                first = re.sub(r"^([0-9]{2})/[0-9]+$", r"\1", claim.values[0])
                clause = evolve(claim, values=(first,)).clause()
                yield read_condition(self.binder.kind.program, clause.value)

    def _bind(
        self, source: Interpretation, known: Mapping[str, Claim], found: list[Line]
    ) -> Binding:
        names = {line.name.text for line in found}
        settled = (c for name, c in known.items() if len(c.values) == 1 and name not in names)
        name, fields = source.record.name.text, [*source.fields(settled), *found]
        draft = evolve(self.blank, name=name, fields=fields, clauses=source.overrides())
        binding = self.binder.bind(draft)
        for input_ in binding.kind.references:
            if (setting := binding.settings.pop(input_.name, None)) and setting.value:
                try:
                    design = self.lookup(
                        str(setting.value), binding.lines[input_.name].value, input_.form.kinds
                    )
                    binding.settings[input_.name] = setting._replace(value=Facts(design))
                except DiagnosticError as error:
                    binding.add_mistake(error.diagnostics[0], {input_.name})
        return binding

    def _attempt(
        self, source: Interpretation, known: Mapping[str, Claim], recovered: Mapping[str, str]
    ) -> Fit:
        place = source.record.name.span
        found = [line_at(place, f"{name}: {value}") for name, value in recovered.items()]
        binding = self._bind(source, known, found)
        design = binding.kind.build(binding)
        stated = {name: claim.field().text for name, claim in known.items()}
        found = [line for line in found if line.text != stated.get(line.name.text)]
        is_vague = any(c.values[1:] and name not in recovered for name, c in known.items())
        if design and (is_vague or len(source.figures) > max(1, len(design.rounds))):
            design = None
            message = "no legal design has all that this row gives"
            binding.problems.append(Diagnostic("no-match", message, place))
        fit = Fit(source, binding, design, found, [*binding.problems])
        if design:
            self._check(fit, design)
        return fit

    def _check(self, fit: Fit, design: Design) -> None:
        """Try each figure as an `expect` line. One that all the rounds share needs no `for`."""
        source, rounds = fit.source, design.rounds
        claims = [claim for figures in source.figures for claim in figures.values()]
        shared = {(each.subject.name, each.values): each for each in reversed(claims)}
        general = {claim.clause(): claim for claim in reversed(shared.values())}
        problems = self._problems(fit.binding, list(general))
        clauses = {
            line: claim
            for line, claim in general.items()
            if len(rounds) < 2 or line.source not in problems
        }
        if len(clauses) < len(general):
            holding = {claim.condition for claim in clauses.values()}
            particular = {
                claim.clause(round_): claim
                for round_, figures in zip(_in_order(source, design), source.figures, strict=False)
                for claim in figures.values()
                if claim.condition not in holding
            }
            clauses |= particular
            problems |= self._problems(fit.binding, list(particular))
        for line, claim in clauses.items():
            if not (problem := problems.get(line.source)):
                fit.met.append(line)
            elif claim.values == (NOTHING,):
                continue  # A dash may mean only that nobody knew.
            elif problem.code == "expect-failed":
                fit.missed.append((line, problem))
            else:
                fit.unread.append((claim, problem))

    def _problems(self, binding: Binding, clauses: list[Line]) -> dict[object, Diagnostic]:
        """By the source of the clause at fault."""
        trial = evolve(
            binding,
            draft=evolve(binding.draft, clauses=[*binding.draft.clauses, *clauses]),
            problems=[],
        )
        if clauses:
            binding.kind.build(trial)
        return {each.span.source: each for each in trial.problems if each.span}


def _in_order(source: Interpretation, design: Design) -> list[str]:
    """The round that each row of figures is for."""
    return [named or built for named, built in zip(source.rounds, design.rounds, strict=False)]


def _better(first: Fit, second: Fit | None) -> Fit:
    return second if second and second.faults < first.faults else first
