"""The results of a build: legal designs, and their values as JSON and other rules see them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, compress
from typing import Any, NamedTuple

from attrs import define, field, frozen

from vdesign.base.diagnostics import Diagnostic
from vdesign.base.figures import exact, figure, plain_number
from vdesign.base.names import key
from vdesign.base.tables import Column, Table
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.evaluation import overrides_on, scopes
from vdesign.design.settings import (
    DESCRIPTION,
    GM_NOTES,
    GM_ONLY,
    IMAGE,
    OVERRIDES,
    TAGS,
    Override,
    Picture,
    Setting,
)
from vdesign.runtime.primitives import FAULTS
from vdesign.runtime.program import (
    COUNT,
    EVERY_ENTRY,
    KIND,
    LINES,
    NAME,
    WORDED,
    Form,
    Input,
    Outcome,
    Program,
    Scope,
    Stat,
)
from vdesign.syntax.designs import Draft

SUMMARY = "summary"  # the stat that describes a weapon in a line


class Note(NamedTuple):
    id: str
    text: str
    ammo: str | None  # the round that it is about, unless it is about the weapon


class Card(NamedTuple):
    """A layout that a design supplies itself. Each column has one cell."""

    columns: list[Column]  # the stat line
    details: list[Column]
    tables: list[Table]
    notes: list[str]  # for play
    remarks: list[str]  # on how the figures were come by


class Derivation(NamedTuple):
    """How a figure is worked out, as a design tells it itself."""

    name: str
    value: str  # empty for a table, whose cells are its parts
    how: str = ""
    parts: tuple[Derivation, ...] = ()


@define(eq=False)
class Family:
    """A design with open inputs. Its legal members follow each other in a Result."""

    name: str
    open_inputs: tuple[str, ...]
    left_out: int  # how many members are illegal, or fail a `where`
    conditions: tuple[str, ...] = ()  # its `where` lines, as written


class FamilyMember(NamedTuple):
    family: Family
    values: tuple[str, ...]  # of the open inputs, as printed: "7", "20 mm"


class NearResult(NamedTuple):
    """A `near` line's target, and the figure that the search reached."""

    subject: Stat | Input
    ammo: str | None  # the round that it names
    target: Any
    result: Any


@define(eq=False)
class Design:
    """A legal design, of any game."""

    name: str
    draft: Draft
    settings: Mapping[str, Setting]
    rules: Rulebook
    program: Program
    outcomes: list[Outcome]  # one for each line
    # The small designs that it holds, such as a loadout's weapons. Those that name others are last.
    entries: Sequence[Design] = field(default=(), kw_only=True)
    membership: FamilyMember | None = field(default=None, kw_only=True)
    # In a family's member or a search's best, each open input's value as a design would give it.
    picks: Mapping[str, str] | None = field(default=None, kw_only=True)
    targets: Sequence[NearResult] = field(default=(), kw_only=True)

    @property
    def file(self) -> str:
        return self.draft.source.path

    @property
    def line(self) -> int:
        return self.draft.source.position(self.draft.start)[0]

    @property
    def description(self) -> str:
        return str(self.settings[DESCRIPTION].value) if DESCRIPTION in self.settings else ""

    @property
    def tags(self) -> tuple[str, ...]:
        tags = self.settings[TAGS].value if TAGS in self.settings else ()
        assert isinstance(tags, tuple)
        return tags

    @property
    def picture(self) -> Picture | None:
        image = self.settings.get(IMAGE)
        return image.value if image and isinstance(image.value, Picture) else None

    @property
    def gm_notes(self) -> str:
        """Empty unless it was built for the game master."""
        return str(self.settings[GM_NOTES].value) if GM_NOTES in self.settings else ""

    @property
    def gm_only(self) -> bool:
        """Whether the design is marked `gm_only`, or names a design that is."""
        if GM_ONLY in self.settings and self.settings[GM_ONLY].value:
            return True
        parts = self.entries or self.references.values()
        return bool(parts) and any(each.gm_only for each in parts)

    @cached_property
    def facts(self) -> list[Facts]:
        return [Facts(self, line) for line in range(len(self.outcomes))]

    @cached_property
    def scopes(self) -> list[Scope]:
        """A scope for each line, in which to evaluate rules that the outcome does not hold."""
        return scopes(self.program, self.settings)

    @property
    def kind(self) -> str:
        return self.program.kind

    @property
    def rulebook(self) -> str:
        return self.rules.name

    @property
    def patches(self) -> tuple[str, ...]:
        return self.rules.patches

    @property
    def rules_title(self) -> str:
        """The rulebook with any patches switched: `lloyd without gatling-rof`."""
        return self.rules.title

    @property
    def summary(self) -> str:
        place = self.program.places.get(SUMMARY)
        return "" if place is None else str(self.outcomes[0].stats[place] or "")

    @property
    def rounds(self) -> list[str]:
        """The name of each line, if the kind has lines."""
        program = self.program
        if not (program.lines and program.lines.form.choice):
            return []
        setting = self.settings.get(program.lines.name)
        rows = setting and setting.value
        if not isinstance(rows, tuple):
            rows = (program.evaluate(program.lines.value, scopes(program, self.settings)[0]),)
        return [program.lines.form.choice.names[row] for row in rows]

    @property
    def inputs(self) -> dict[str, Any]:
        """Every input that applies, defaults included, in canonical spelling."""
        program, inputs = self.program, {}
        scope = self.scopes[0]
        for each in program.inputs:
            if each.ignored or (each.applies and not program.evaluate(each.applies, scope)):
                continue
            if each is program.lines:
                inputs[each.name] = self.rounds
            elif (value := program.evaluate(each.value, scope)) is not None:
                inputs[each.name] = public(each.form, value)
        return inputs

    @property
    def lines(self) -> list[dict[str, Any]]:
        """The stats by name: once for each round of a gun, and once for anything else."""
        program, rounds = self.program, self.rounds
        lines = []
        for number, outcome in enumerate(self.outcomes):
            line: dict[str, Any] = {program.lines.name: rounds[number]} if program.lines else {}
            for stat, value in zip(program.stats, outcome.stats, strict=True):
                line[stat.name] = None if value is None else public(stat.form, value)
            line.pop(SUMMARY, None)
            lines.append(line)
        return lines

    @property
    def notes(self) -> list[Note]:
        rounds = self.rounds
        notes = (
            Note(note.id, str(text), rounds[number] if note.per_line else None)
            for number, outcome in enumerate(self.outcomes)
            for note, text in zip(self.program.notes, outcome.notes, strict=True)
            if text
        )
        noted = (each.notes for each in self.entries if any(each.outcomes[0].notes))
        return list(dict.fromkeys(chain(notes, *noted)))

    @property
    def estimates(self) -> list[str]:
        """The stats that rest on a reconstructed rule."""
        program = self.program
        marked = (
            stat.name
            for each in self.outcomes
            for stat in compress(program.visible_first, each.estimates + each.hidden_estimates)
            if each.stats[program.places[stat.name]] is not None
        )
        return list(dict.fromkeys(marked))

    @property
    def overrides(self) -> list[str]:
        """The stats whose figures the game master has set."""
        if OVERRIDES not in self.settings:
            return []
        return list(dict.fromkeys(each.stat.name for line in self.overridden for each in line))

    @property
    def overridden(self) -> list[list[Override]]:
        """For each line, the overrides in force on it."""
        program, settings = self.program, self.settings
        if OVERRIDES not in settings:
            return [[] for _ in self.outcomes]
        return [list(overrides_on(program, settings, each)) for each in scopes(program, settings)]

    @property
    def references(self) -> dict[str, Design]:
        """The designs that its inputs name, such as a launcher's `missile`."""
        if not self.program.references:
            return {}
        values = ((name, setting.value) for name, setting in self.settings.items())
        return {name: value.design for name, value in values if isinstance(value, Facts)}

    @property
    def groups(self) -> list[tuple[str, list[Design]]]:
        """Each value of the input that groups the entries, as first spelled, with its entries."""
        by, groups = self.program.subtotals, dict[str, tuple[str, list[Design]]]()
        for entry in self.entries:
            if by and (value := entry.facts[0][by]) is not None:
                groups.setdefault(key(str(value)), (str(value), []))[1].append(entry)
        return list(groups.values())

    @property
    def subtotals(self) -> list[tuple[str, dict[str, Any]]]:
        """For each group, the stats of the table as they would be with its entries alone."""
        program, found = self.program, []
        stats = [program.stats[program.places[name]] for name, _ in program.columns]
        for name, entries in self.groups:
            (scope, *_), figures = scopes(program, self.settings), dict[str, Any]()
            scope[program.context.slot] = entry_context(program, entries)
            for stat in stats:
                try:
                    figures[stat.name] = program.evaluate(stat.value, scope)
                except FAULTS:  # A ratio, say, that makes sense only for the whole.
                    figures[stat.name] = None
            found.append((name, figures))
        return found

    @property
    def card(self) -> Card | None:
        """The design's own layout, in place of its program's columns."""
        return None

    @property
    def derivations(self) -> list[Derivation]:
        """The design's own account of each figure, in place of a trace of its program."""
        return []


class Facts(dict[str, object]):
    """One line of a design as the rules of another see it. Each fact is found when first read."""

    __slots__ = ("design", "line")

    def __init__(self, design: Design, line: int = 0) -> None:
        self.design, self.line, self[NAME] = design, line, design.name

    def __missing__(self, name: str) -> object:
        """A stat, rule or input. It is None if the design lacks it, or if it does not apply."""
        design, program, value = self.design, self.design.program, None
        if (place := program.places.get(name)) is not None:
            value = as_fact(program.stats[place].form, design.outcomes[self.line].stats[place])
        elif name in (LINES, KIND):
            value = design.facts if name == LINES else program.model
        else:
            with suppress(*FAULTS):
                value = self._evaluate(name)
        self[name] = value
        return value

    def _evaluate(self, name: str) -> object:
        program, scope = self.design.program, self.design.scopes[self.line]
        if name in program.rules:
            return program.evaluate(program.rules[name], scope)
        input_ = program.input_named.get(key(name))
        if input_ and (not input_.applies or program.evaluate(input_.applies, scope)):
            return as_fact(input_.form, program.evaluate(input_.value, scope))
        return None


class Counted(Facts):
    """So many of one line of a design, as in `25 APFSDS`."""

    __slots__ = ()

    def __init__(self, design: Design, line: int, count: float) -> None:
        self.design, self.line, self[COUNT] = design, line, count
        self[NAME] = " ".join([figure(count), *design.rounds[line : line + 1]])

    def __missing__(self, name: str) -> object:
        return self.design.facts[self.line][name]


def entry_context(program: Program, entries: Sequence[Design]) -> dict[str, list[Facts]]:
    """Some entries, by kind, as the rules of the design that holds them read them."""
    context: dict[str, list[Facts]] = {each.kind: [] for each in program.entries}
    context[EVERY_ENTRY] = [entry.facts[0] for entry in entries]
    for facts in context[EVERY_ENTRY]:
        context[facts.design.kind].append(facts)
    return context


def public(form: Form, value: Any) -> Any:
    """A value as JSON and the API give it."""
    if isinstance(value, float):
        return (
            f"1/{exact(1 / value)}"
            if form.sort == "rate" and 0 < value < 1
            else plain_number(value)
        )
    if form.sort == "data":
        return _with_fractions_as_text(value)
    if form.sort in WORDED:
        return str(value)
    if form.sort == "entries":
        return list(dict.fromkeys(each[NAME] for each in value))
    if form.sort == "counts":
        return [_count(each) for each in value]
    if form.choice and form.sort == "list":
        return [name for row, name in enumerate(form.choice.names) if value >> row & 1]
    if form.choice:
        return form.choice.names[value]
    return value.design.name if isinstance(value, Facts) else value


def _with_fractions_as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_fractions_as_text(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_fractions_as_text, value))
    return value if isinstance(value, int | float | None) else str(value)


def _count(counted: Counted) -> dict[str, Any]:
    design, lines = counted.design, counted.design.program.lines
    named = {lines.name: design.rounds[counted.line]} if lines else {}
    return {COUNT: public(Form("whole"), counted[COUNT]), **named}


def as_fact(form: Form, value: Any) -> object:
    """A value as the rules of another kind read it: a row is its name."""
    if value is None or not form.choice:
        return float(plain_number(value)) if isinstance(value, float) else value
    names = public(form, value)
    return ", ".join(names) or None if form.sort == "list" else names


@frozen
class Result:
    designs: list[Design]  # the legal ones
    diagnostics: list[Diagnostic]
    files: list[str]  # every file that was read, imports included
    withheld: int = 0  # how many `gm_only` designs were left out
    withheld_tags: frozenset[str] = field(default=frozenset(), repr=False)  # and their tags

    @property
    def ok(self) -> bool:
        return all(diagnostic.severity != "error" for diagnostic in self.diagnostics)

    @property
    def withheld_note(self) -> str:
        if not self.withheld:
            return ""
        designs = "design" if self.withheld == 1 else "designs"
        return f"left out {self.withheld:,} {GM_ONLY} {designs}, which --gm includes"
