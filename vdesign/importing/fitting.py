"""Find the legal design that best fits an interpretation, and write it out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from attrs import Factory, define, evolve

from vdesign.base.diagnostics import Diagnostic, DiagnosticError
from vdesign.base.names import excerpt, key
from vdesign.base.source import Span
from vdesign.design.binding import Binder, Binding
from vdesign.design.clauses import Pick, written_at
from vdesign.design.kinds import RuleKind
from vdesign.design.reading import find_row
from vdesign.design.results import Design, Facts
from vdesign.importing.documents import Snippet
from vdesign.importing.interpreting import Claim, Claims, Interpretation, line_at
from vdesign.importing.records import NAME, TL
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.parsers import quote

_MISSING = "give it in the row, or give figures that it can be found from; --tl gives a TL"
_OVERRIDE = "to keep the figure as typed, uncomment its `override` line"


@define
class Fit:
    """One attempt at a design, and how it fares against each figure of its source."""

    source: Interpretation
    binding: Binding
    design: Design | None
    found: list[Line]  # the inputs that the source leaves out
    met: list[Line] = Factory(list)  # `expect` lines
    missed: list[tuple[Line, Diagnostic]] = Factory(list)
    unread: list[tuple[Snippet, Diagnostic]] = Factory(list)  # cells that are no figure

    @property
    def faults(self) -> tuple[bool, int]:
        return self.design is None, len(self.missed)

    def or_better(self, other: Fit | None) -> Fit:
        return other if other and other.faults < self.faults else self

    def check(self, design: Design) -> None:
        """Try each figure as an `expect` line. One that all the rounds share needs no `for`."""
        source, general = self.source, dict[str, Claim]()
        for claim in (claim for figures in source.figures for claim in figures.values()):
            general.setdefault(claim.condition, claim)
        tried = self._try({claim.clause(): claim for claim in general.values()})
        if len(design.rounds) > 1:
            tried = [each for each in tried if not each[2]]
            holding = {claim.condition for _, claim, _ in tried}
            rows = zip(source.rounds, design.rounds, source.figures, strict=False)
            claims = ((c, named or built) for named, built, own in rows for c in own.values())
            tried += self._try({c.clause(to): c for c, to in claims if c.condition not in holding})
        for line, claim, problem in tried:
            if not problem:
                self.met.append(line)
            elif claim.is_hint:
                continue
            elif problem.code == "expect-failed":
                self.missed.append((line, problem))
            elif not source.record.is_export:
                self.unread.append((claim.cell, problem))

    def _try(self, clauses: dict[Line, Claim]) -> list[tuple[Line, Claim, Diagnostic | None]]:
        draft = evolve(self.binding.draft, clauses=[*self.binding.draft.clauses, *clauses])
        trial = evolve(self.binding, draft=draft, problems=[])
        if clauses:
            trial.kind.build(trial)
        problems = {each.span.source: each for each in trial.problems if each.span}
        return [(line, claim, problems.get(line.source)) for line, claim in clauses.items()]

    def text(self, name: str) -> str:
        source, kind = self.source, self.binding.kind
        remarks = [*source.remarks, *(f"{cell.heading}: {cell.text}" for cell, _ in self.unread)]
        lines = [f"description: {quote('; '.join(remarks))}"] if remarks else []
        order = {each.name: place for place, each in enumerate(kind.inputs)}
        for input_, line in sorted(self.binding.lines.items(), key=lambda p: order.get(p[0], -1)):
            claim = source.given.get(input_) or source.implied.get(input_)
            why = "  # from the name" if claim and claim.cell.key == NAME else ""
            if line in self.found:
                why = "  # from the figures" if any(source.figures) else "  # assumed"
            lines.append(line.text + why)
        lines += (line.text for line in (*self.binding.draft.clauses, *self.met))
        lines += (f"# override {line.value.text}" for line, _ in self.missed if kind.has_rules)
        body = "".join(f"  {line}\n" for line in lines)
        return f"{'-'.join(kind.name.split())} {quote(name)} {{\n{body}}}\n"

    def diagnostics(self, name: str) -> Iterator[Diagnostic]:
        """Each is placed at the cell that causes it, or else at the design's name."""
        problems = [*self.source.problems, *self.binding.problems]
        if self.binding.spoiled:  # Missing inputs were not looked for.
            problems = [each for each in problems if each.code != "missing-input"] or problems
        if self.design:
            problems += self._warnings(name)
        rows = self.source.record.rows
        headings = {cell.span: cell.heading for row in rows for cell in row if cell.heading}
        for problem in problems:
            span = self._place(problem.span)
            column = f" (column {excerpt(headings[span])})" if span in headings else ""
            related = tuple((self._place(place), label) for place, label in problem.related)
            hint = _MISSING if problem.code == "missing-input" else problem.hint
            placed = evolve(problem, span=span, related=related, design=name)
            yield evolve(placed, message=problem.message + column, hint=hint)

    def _warnings(self, name: str) -> Iterator[Diagnostic]:
        kind = self.binding.kind
        # A comment is enough for an assumed choice, but a number could be anything.
        for line in self.found if not any(self.source.figures) else ():
            if not kind.input_named[key(input_ := line.name.text)].form.choice:
                message = f"nothing gives `{input_}`, so it is taken to be {line.value.text}"
                yield Diagnostic("import-assumed", message, line.span, severity="warning")
        hint = _OVERRIDE if kind.has_rules else None
        for _, problem in self.missed:
            message = f'"{excerpt(name)}": {problem.message} by the rules'
            yield Diagnostic("import-mismatch", message, problem.span, hint, "warning")
        for _, problem in self.unread:
            yield evolve(problem, severity="warning", hint="it is kept in the description")

    def _place(self, span: Span | None) -> Span:
        name = self.source.record.name.span
        is_placed = span and (isinstance(span.source, Pick) or span.source is name.source)
        return written_at(span) if span and is_placed else name


class Fitter(NamedTuple):
    source: Interpretation
    binder: Binder
    blank: Draft  # of the kind
    lookup: Callable[[str, Span, tuple[str, ...]], Design]  # by a name, its place and the kinds

    def fit(self) -> Fit:
        """Choices that a name implies are kept if they help, and its measures if they are legal."""
        given, implied = self.source.given, self.source.implied
        measures = {name: each for name, each in implied.items() if not each.subject.form.choice}
        best = self._complete(implied | given)
        if any(best.faults) and len(measures) < len(implied):
            best = best.or_better(self._complete(measures | given))
        if not best.design and measures:
            best = best.or_better(self._complete(given))
        return best

    def _complete(self, known: Claims) -> Fit:
        """Build the design as it stands, and only if that will not do, recover what it lacks."""
        kind, twofold = self.binder.kind, self.source.twofold
        best = self._attempt(known, {})
        inputs = (each for each in kind.inputs if each.name in twofold)
        more = {e.name: twofold[e.name] for e in inputs if kind.applies(best.binding, e)} | known
        if len(more) > len(known) and any(best.faults):
            best = best.or_better(self._attempt(more, {}))
        if not (any(best.faults) and self._is_recoverable(best.binding)):
            return best
        best = best.or_better(self._recover(known))
        missed = {written_at(line.span) for line, _ in best.missed}
        if any(claim.cell.span in missed for claim in twofold.values()):
            best = best.or_better(self._recover(more))
        return best

    def _is_recoverable(self, binding: Binding) -> bool:
        """The TL must be given. With no figure to go by, so must the size, which follows it."""
        required = (e for e in binding.kind.inputs if e.default is None and not e.applies)
        numbers = [each.name for each in required if not each.form.choice]
        needed = {TL} if any(self.source.figures) else {TL, *numbers[:2]}
        has_enough = needed.intersection(numbers) <= binding.lines.keys()
        return has_enough and binding.kind.has_rules and not binding.spoiled

    def _recover(self, known: Claims) -> Fit | None:
        from vdesign.searching.recovery import StatLine, recover

        source, kind, binding = self.source, self.binder.kind, self._bind(known, [])
        assert isinstance(kind, RuleKind)
        values = {name: each.value for name, each in binding.settings.items() if each.input}
        for name, claim in known.items():
            if (choice := claim.subject.form.choice) and claim.values[1:]:
                values[name] = {choice.names.index(each) for each in claim.values}
        lines, rounds = kind.program.lines, list[int | None]([None] * len(source.figures))
        if lines and (choice := lines.form.choice) and lines.name in values:
            listed, nouns = values.pop(lines.name) or (), (lines.name, *lines.synonyms)
            assert isinstance(listed, tuple)
            named = [find_row(choice, each, nouns) if each else None for each in source.rounds]
            others = [row for row in listed if row not in named]
            rounds = [*named, *others] if any(source.rounds) else [*others, *named[len(others) :]]
        figures = [[claim.clause().value for claim in each.values()] for each in source.figures]
        wanted = list(map(StatLine, [*figures, *[[]] * len(rounds)], rounds))
        if (found := recover(kind.rules, kind.name, values, wanted)) is None:
            return None
        if lines and None not in rounds:  # Named rounds keep their words, such as `smoke`.
            found.pop(lines.name, None)
        return self._attempt(known, found)

    def _bind(self, known: Claims, found: list[Line]) -> Binding:
        source, names = self.source, {line.name.text for line in found}
        claimed = (c.field() for name, c in known.items() if not (c.values[1:] or name in names))
        fields, name = [*source.common.values(), *claimed, *found], source.record.name.text
        draft = evolve(self.blank, name=name, fields=fields, clauses=source.overrides())
        binding = self.binder.bind(draft)
        for input_ in binding.kind.references:
            if (setting := binding.settings.pop(input_.name, None)) and setting.value:
                try:
                    place = binding.lines[input_.name].value
                    design = self.lookup(str(setting.value), place, input_.form.kinds)
                    binding.settings[input_.name] = setting._replace(value=Facts(design))
                except DiagnosticError as error:
                    binding.add_mistake(error.diagnostics[0], {input_.name})
        return binding

    def _attempt(self, known: Claims, recovered: Mapping[str, str]) -> Fit:
        source, place = self.source, self.source.record.name.span
        found = [line_at(place, f"{name}: {value}") for name, value in recovered.items()]
        binding = self._bind(known, found)
        design = binding.kind.build(binding)
        is_vague = any(c.values[1:] and name not in recovered for name, c in known.items())
        if design and (is_vague or len(source.figures) > max(1, len(design.rounds))):
            design, message = None, "no legal design has all that this row gives"
            binding.problems.append(Diagnostic("no-match", message, place))
        stated = {claim.field().text for claim in known.values()}
        fit = Fit(source, binding, design, [line for line in found if line.text not in stated])
        if design:
            fit.check(design)
        return fit
