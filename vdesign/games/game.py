"""A game as a `Kind`, and the profiles that it builds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import starmap
from pathlib import PurePath
from typing import Any

import attrs
from attrs import define, evolve

from vdesign.base.diagnostics import Diagnostic, Hint, Severity, error_at, suggest
from vdesign.base.figures import figure
from vdesign.base.names import closest, excerpt, key
from vdesign.base.source import Span
from vdesign.base.tables import ESTIMATE, Cell, Column
from vdesign.compiler.rulebook import Rulebook, Shelf
from vdesign.design.binding import Binding, Kind, run_on_inputs
from vdesign.design.results import Card, Derivation, Design, Facts
from vdesign.games.borrowing import physical_facts
from vdesign.games.cards import Layout
from vdesign.games.evaluator import ALWAYS, DASH, Evaluator, Field, Figures, Inconsistency, Values
from vdesign.games.expectations import check_clauses, describe, flattened
from vdesign.games.notation import FireMode, Rating, plain
from vdesign.runtime.ir import Key
from vdesign.runtime.program import Form, Input, NoteRule, Outcome, Program, Purpose, Stat
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.files import Switch

_PROFILE, _DESIGN = "profile", "design"
# Stats that programs read, and that a working leaves out.
_BOOKKEEPING = {
    "note_ids": "the rules that the card reminds you of",
    "warning_ids": "what looks wrong in the profile, though it is legal",
    "from_design": "the inputs that `design` filled in",
}


class Game(Kind):
    """The `Kind` of one game's profiles."""

    def __init__(
        self, name: str, evaluator: type[Evaluator], layout: Callable[[Any, Figures], Layout]
    ) -> None:
        declared = sorted(attrs.fields(evaluator), key=lambda each: each.inherited)
        # The input `class` is the attribute `class_`.
        self.attributes: dict[str, str] = {e.name.rstrip("_"): e.name for e in declared}
        self.fields: dict[str, Field] = {e.name.rstrip("_"): e.metadata[Field] for e in declared}
        self.fields[_DESIGN] = evolve(self.fields[_DESIGN], kinds=evaluator.LENDERS)
        stats = {**evaluator.STATS, "weight": "in kilograms", **_BOOKKEEPING}
        program = Program(
            kind=_PROFILE,
            about=evaluator.ABOUT,
            inputs=tuple(field.input(name) for name, field in self.fields.items()),
            stats=tuple(starmap(_stat, stats.items())),
            notes=tuple(NoteRule(id_, per_line=False) for id_ in evaluator.REMINDERS),
            purposes=(
                Purpose("headline", ("damage",), None),
                Purpose("editors", ("damage", "weight", "cost"), None),
            ),
            path=_PROFILE,
            model=_PROFILE,
        )
        super().__init__(Rulebook(Shelf(()), name, (), (), (_PROFILE,)), program)
        self.topic, self.evaluator, self.layout = name, evaluator, layout

    def kind_of(self, draft: Draft) -> Game:
        if key(draft.kind) == self.name:
            return self
        hint: Hint = "a GURPS design goes in a file of its own; `import` it and name it in `design`"
        if closest(draft.kind, [self.name]):
            hint = suggest(draft.kind_span, self.name)
        message = f"the rulebook {self.topic} has no kind `{excerpt(draft.kind)}`"
        raise error_at("unknown-kind", f"{message}, only `{self.name}`", draft.kind_span, hint)

    def refused(self, switches: Iterable[Switch]) -> list[Diagnostic]:
        message = f"patches are for GURPS, and this file's rulebook is {self.topic}"
        return [
            Diagnostic("unavailable", message, each.span, "remove this line") for each in switches
        ]

    def read(self, input_: Input, value: Span) -> object:
        if input_.name != "notes" and (swallowed := run_on_inputs(self, value)):
            message = f"`{input_.name}` runs on into `{swallowed[0].name}`"
            hint = "put each input on its own line, or a `;` between them"
            raise error_at("bad-value", message, value, hint)
        return self.fields[input_.name].read(input_.name, value)

    def examples(self, input_: Input) -> Sequence[str]:
        return self.fields[input_.name].examples

    def applies(self, binding: Binding, input_: Input) -> bool:
        field = self.fields[input_.name]
        return field.only.by_value or field.only.holds(_stated(binding))

    def problems(self, binding: Binding) -> list[Diagnostic]:
        return self._evaluate(binding)[1]

    def build(self, binding: Binding) -> Profile | None:
        profile, problems = self._evaluate(binding)
        binding.problems += problems
        if binding.has_errors:
            profile = None
        if binding.draft.clauses:
            figures = profile.inputs | profile.figures if profile else {}
            binding.problems += check_clauses(binding, figures, profile.values if profile else {})
        return None if binding.has_errors else profile

    def _evaluate(self, binding: Binding) -> tuple[Profile | None, list[Diagnostic]]:
        draft, values = binding.draft, _stated(binding)
        problems, dropped = self._drop_inapplicable(binding, values)
        borrowed = {}
        if facts := values.get(_DESIGN):
            assert isinstance(facts, Facts)
            values[_DESIGN] = facts.design.name
            offered = self.evaluator.borrow(physical_facts(facts.design), values).items()
            # Even a dash is not an omission.
            borrowed = {name: value for name, value in offered if value and name not in values}
            values |= borrowed
        if _DESIGN not in binding.spoiled:
            problems += self._missing(binding, values, binding.spoiled | dropped)
        if problems or binding.spoiled:
            return None, problems
        given = {self.attributes[name]: each for name, each in values.items() if each is not None}
        evaluator, lines = self.evaluator(**given), binding.lines

        def placed(conflict: Inconsistency, severity: Severity) -> Diagnostic:
            line = lines.get(_DESIGN if conflict.field in borrowed else conflict.field)
            span = line.span if line and line in draft.fields else draft.title
            return Diagnostic(conflict.code, conflict.message, span, conflict.hint, severity)

        if errors := [placed(each, "error") for each in evaluator.errors()]:
            return None, errors
        estimates, warnings = sorted(borrowed), list(evaluator.warnings())
        design = draft.name, draft, binding.settings, self.rules, self.program
        outcome = self._outcome(evaluator, estimates, warnings)
        profile = Profile(*design, [outcome], self, evaluator, estimates, lines)
        return profile, [placed(each, "warning") for each in warnings]

    def _outcome(
        self, evaluator: Evaluator, borrowed: list[str], warnings: list[Inconsistency]
    ) -> Outcome:
        applies = evaluator.reminders()
        reminders = {id_: text for id_, text in evaluator.REMINDERS.items() if applies[id_]}
        given = {name: _public(getattr(evaluator, each)) for name, each in self.attributes.items()}
        bookkeeping = {
            "note_ids": list(reminders),
            "warning_ids": [warning.code for warning in warnings],
            "from_design": list(borrowed),
        }
        figures = given | evaluator.figures() | bookkeeping
        stats = tuple(map(figures.get, self.program.places))
        estimates = tuple(name in borrowed for name in self.program.places)
        notes = tuple(reminders.get(note.id) for note in self.program.notes)
        return Outcome(True, stats, stats, estimates, notes, ())

    def _drop_inapplicable(
        self, binding: Binding, values: dict[str, Any]
    ) -> tuple[list[Diagnostic], set[str]]:
        """An input that does not apply is an error, unless it was inherited."""
        problems, refused = [], set[str]()
        selectable = values.get(_DESIGN) or not self.fields[self.evaluator.SELECTOR].required
        if self.evaluator.SELECTOR in binding.spoiled or not (
            values.get(self.evaluator.SELECTOR) or selectable
        ):
            return [], refused
        stated = dict.fromkeys(binding.spoiled, ...) | values
        for name, field in self.fields.items():
            if field.only is ALWAYS or values.get(name) is None or field.only.holds(stated):
                continue
            del values[name]
            if not binding.is_inherited(name):
                refused.add(name)
                span = binding.lines[name].span
                message = (
                    f"`{excerpt(span.text)}` does not apply: `{name}` is for {field.only.words}"
                )
                problems.append(Diagnostic("not-applicable", message, span))
        return problems, refused

    def _missing(self, binding: Binding, values: Values, excused: set[str]) -> Iterator[Diagnostic]:
        for name, field in self.fields.items():
            if not (required := field.required) or values.get(name) is not None or name in excused:
                continue
            if required is ALWAYS or (
                values.get(self.evaluator.SELECTOR) and required.holds(values)
            ):
                span = binding.lines[name].span if name in values else binding.draft.title
                message = f"{required.words} needs `{name}`: {field.advice}"
                yield Diagnostic("missing-input", message, span)


def _stat(name: str, about: str) -> Stat:
    label = name.replace("_", " ").capitalize()
    return Stat(name, label, Form("data"), Key("rule", name), None, False, "", about=about)


def _stated(binding: Binding) -> dict[str, Any]:
    return {
        name: None if value is DASH else value
        for name, input_, value in binding.settings.values()
        if input_ and value is not None
    }


def _public(value: object) -> object:
    """An input as JSON gives it: a number, a list, or else the game's own notation."""
    if isinstance(value, Fraction):
        return plain(value)
    if isinstance(value, Rating) and not (value.letter or value.tag):
        return value.value
    if isinstance(value, FireMode):
        return value.printed
    if type(value) is tuple:
        return list(map(_public, value))
    return value if isinstance(value, int | None) else str(value)


def _derivation(name: str, value: Any, how: str) -> Derivation:
    """A table's cells are its parts, under the names by which `expect` knows them."""
    name = name.replace("_", " ")
    cells = {
        path.replace("_", " "): _in_words(each)
        for path, each in flattened(value, name)
        if each is not None
    }
    if name in cells:
        return Derivation(name, cells[name], how)
    return Derivation(name, "", how, tuple(Derivation(*cell) for cell in cells.items()))


def _in_words(value: Any) -> str:
    """A long fraction is given in decimals too."""
    if isinstance(value, list) and value:
        return ", ".join(map(_in_words, value))
    if isinstance(value, Fraction) and value.denominator > 10:
        return f"{figure(float(value))} ({value})"
    return describe(value)


@define(eq=False, slots=False)
class Profile(Design):
    game: Game
    evaluator: Evaluator
    from_design: list[str]
    places: Mapping[str, Line]  # the line that gives each input

    @cached_property
    def values(self) -> dict[str, Any]:
        """Each input that applies and has a value, be it stated, borrowed or the default."""
        fields = self.game.fields
        values = {
            name: getattr(self.evaluator, each) for name, each in self.game.attributes.items()
        }
        return {
            name: value
            for name, value in values.items()
            if value is not None and fields[name].only.holds(values)
        }

    @property
    def inputs(self) -> dict[str, Any]:
        return {name: _public(value) for name, value in self.values.items()}

    @property
    def figures(self) -> Figures:
        return dict(zip(self.program.places, self.outcomes[0].stats, strict=True))

    @property
    def references(self) -> dict[str, Design]:
        """Its `design` lends it a few facts, and is no part of it."""
        return {}

    @property
    def estimates(self) -> list[str]:
        return list(self.from_design)

    @property
    def gm_only(self) -> bool:
        tie = self.settings.get(_DESIGN)
        return super().gm_only or bool(
            tie and isinstance(tie.value, Facts) and tie.value.design.gm_only
        )

    @property
    def card(self) -> Card:
        evaluator = self.evaluator
        columns, details, tables, remarks, left_out = self.game.layout(evaluator, self.figures)
        if self.from_design:
            origin = f'from the GURPS design "{evaluator.design}"'
            remarks.append(
                f"Starred figures are taken {origin}; no source converts between the games."
            )
        remarks.append(f"Not in these rules, so not on this card: {evaluator.LEFT_OUT}.")
        reminders = {note.id: note.text for note in self.notes}
        remarks[:0] = [reminders.pop(id_) for id_ in left_out if id_ in reminders]
        notes = [*filter(None, [evaluator.notes]), *reminders.values()]
        return Card(
            list(self._columns(columns, left_out)),
            list(self._columns(details, left_out)),
            tables,
            notes,
            remarks,
        )

    def _columns(
        self, figures: Iterable[tuple[str, str, object]], left_out: Sequence[str]
    ) -> Iterator[Column]:
        for stat, label, value in figures:
            cell = value if isinstance(value, Cell) else Cell(value)
            if cell.value not in (None, ""):
                mark = ESTIMATE if stat in self.from_design else cell.mark
                marked = Cell(cell.value, cell.unit, mark)
                yield Column(stat, label, [marked], play=stat not in left_out)

    @property
    def derivations(self) -> list[Derivation]:
        card, inputs = self.card, self.inputs
        printed = {each.stat: str(each.cells[0]) for each in (*card.details, *card.columns)}
        rules = {stat.name: stat.about for stat in self.game.stats}
        found = []
        for name, value in (inputs | self.figures | printed).items():
            how = [rules.get(name, ""), self._origin(name) if name in inputs else ""]
            if value not in (None, []) and name not in _BOOKKEEPING:
                found.append(_derivation(name, value, "; ".join(filter(None, how))))
        return found

    def _origin(self, name: str) -> str:
        if name in self.from_design:
            return f'estimated from the GURPS design "{self.evaluator.design}"'
        if (line := self.places.get(name)) and self.settings[name].value not in (None, DASH):
            # Not the whole path, since a working may be printed for players.
            return f"set at {PurePath(line.source.path).name}:{line.span.line}"
        return "the default"
