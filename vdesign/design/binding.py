"""Bind a design: match its lines with its kind's inputs, and read their values.

Binding never stops at a bad line. It records the problem and marks the input as spoiled, so that
later stages say nothing more about it. A fix is offered only if the fixed line would read.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from attrs import Factory, define

from vdesign.base import limits
from vdesign.base.diagnostics import (
    Diagnostic,
    DiagnosticError,
    Fix,
    Hint,
    Suggestion,
    error_at,
    respelling,
    suggest,
)
from vdesign.base.names import closest, excerpt, key, title_key
from vdesign.base.source import Span
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.measures import is_numeric, read_amount
from vdesign.design.reading import find_row
from vdesign.design.results import Design
from vdesign.design.settings import (
    COMMON,
    INHERITED,
    OVERRIDE,
    Setting,
    read_common,
    refuse_swallowed_secret,
)
from vdesign.runtime.program import Input, Program, Stat
from vdesign.syntax.designs import Draft, EntryHeading, Line
from vdesign.syntax.parsers import quote
from vdesign.syntax.values import may_be_open, parse_condition, parse_text

if TYPE_CHECKING:
    from vdesign.design.axes import Axis

_MOST_BINDERS = 32
_MOST_LINES = 20_000  # Every half-typed value is a line that a binder remembers.
_BARE_ENTRY = re.compile(r"([\w-]+)[\s:]+(.+)")
_LATER_NAME = re.compile(r"[,\s](\w+)\s*:")
_LIKE = "like"
_LIKE_HINT = '`like` goes before the brace, as in: gun "Copy" like "Model" {'
_CLAUSES = ("expect", "where", "minimize", "maximize", "near", "override")
_GAP = re.compile(r"[\s=]+|(?<=[^\W\d])(?=[0-9])")
_LONGEST_GUESSED = 100


class Kind(ABC):
    """A sort of design: a kind of the rule language, or the profile of another game."""

    def __init__(self, rules: Rulebook, program: Program) -> None:
        self.rules, self.program, self.name = rules, program, program.kind
        self.has_rules = program.has_rules
        self.topic = program.kind  # what `vdesign rules` lists its inputs under
        self.entries: Mapping[str, Kind] = {}  # the kinds that its designs may hold, by key
        self.about, self.inputs, self.stats = program.about, program.inputs, program.stats
        self.input_named, self.off_inputs = program.input_named, program.off_inputs
        self.references, self.stat_named = program.references, program.stat_named

    @abstractmethod
    def read(self, input_: Input, value: Span) -> object:
        """The value that a line gives an input, or None for the default."""

    @abstractmethod
    def examples(self, input_: Input) -> Sequence[str]:
        """Values to offer for an input, as they are typed."""

    @abstractmethod
    def applies(self, binding: Binding, input_: Input) -> bool:
        """False if the design's other choices make an input irrelevant."""

    @abstractmethod
    def problems(self, binding: Binding) -> list[Diagnostic]:
        """The rules that a design breaks, besides the problems that its binding has."""

    @abstractmethod
    def build(self, binding: Binding) -> Design | None:
        """The design, if it is legal. All that is wrong is added to the binding's problems."""


@define
class Binding:
    """A design's settings, by name, and the line that makes each."""

    draft: Draft
    kind: Kind
    settings: dict[str, Setting]
    lines: dict[str, Line]
    spoiled: set[str]  # inputs that were given wrongly, which later checks skip
    problems: list[Diagnostic]
    axes: dict[str, Axis] = Factory(dict)  # the open inputs, whose settings hold no value
    entries: Sequence[Binding] = ()
    overrides: Sequence[Line] = ()  # inherited `override` lines, then its own

    @property
    def program(self) -> Program:
        return self.kind.program

    @cached_property
    def given(self) -> set[str]:
        """The inputs that the design's own lines name, whether or not their values read."""
        names = (key(line.name.text) for line in self.draft.fields)
        return {each.name if (each := self.kind.input_named.get(name)) else name for name in names}

    @property
    def has_errors(self) -> bool:
        return any(each.severity == "error" for each in self.problems)

    def add_mistake(self, problem: Diagnostic, meant: set[str]) -> None:
        self.problems.append(problem)
        self.spoiled |= meant

    def is_inherited(self, name: str) -> bool:
        line = self.lines[name]
        return line not in self.draft.fields and not isinstance(line, EntryHeading)


@define
class Binder:
    kind: Kind
    # Catalogs repeat the same lines over and over.
    read: dict[str, Setting] = Factory(dict)
    _of_entries: dict[str, Binder] = Factory(dict)

    def bind(self, draft: Draft, base: Binding | None = None, is_entry: bool = False) -> Binding:
        binding = Binding(draft, self.kind, {}, {}, set(), [])
        if is_entry:
            self._read_heading(binding)
        settings, lines, read = binding.settings, binding.lines, self.read
        for line in draft.fields:
            setting = read.get(line.text) or self._setting(line, binding)
            if setting and setting.name in lines:
                binding.problems.append(_repeated(line, lines[setting.name]))
            elif setting:
                settings[setting.name], lines[setting.name] = setting, line
        if draft.clauses:
            binding.overrides = [each for each in draft.clauses if key(each.name.text) == OVERRIDE]
        if base:
            self._inherit(binding, base)
        if draft.strays and draft.end is not None:
            for line in draft.strays:
                if problem := _bare_entry(self.kind, line):
                    binding.problems.append(problem)
                else:
                    binding.add_mistake(*stray(line, self.kind, binding.given))
        if (draft.entries and draft.end is not None) or (base and base.entries):
            self._bind_entries(binding, base)
        return binding

    def _read_heading(self, entry: Binding) -> None:
        draft, first = entry.draft, self.kind.inputs[0]
        entry.lines[first.name] = draft.heading
        entry.settings[first.name] = Setting(first.name, first, draft.name or None)
        if draft.like:
            entry.problems.append(Diagnostic("syntax", "an entry takes no `like`", draft.like))

    def _bind_entries(self, binding: Binding, base: Binding | None) -> None:
        """A design's own entry replaces any inherited ones with the same heading."""
        drafts = binding.draft.entries
        if base:
            drafts = _overlaid([each.draft for each in base.entries], drafts)
        if len(drafts) > limits.ENTRIES:
            message = f"a design may have {limits.ENTRIES:,} entries"
            raise error_at("limit", message, binding.draft.title)
        binding.entries = entries = []
        for draft in drafts:
            if not (kind := self.kind.entries.get(key(draft.kind))):
                binding.problems.append(_unknown_entry(binding, draft))
                continue
            binder = self._of_entries.get(kind.name)
            if not binder or len(binder.read) > _MOST_LINES:
                binder = self._of_entries[kind.name] = Binder(kind)
            entries.append(binder.bind(draft, is_entry=True))

    def _inherit(self, binding: Binding, base: Binding) -> None:
        """Read the base's lines again: its rulebook may not be ours."""
        binding.spoiled |= base.spoiled - binding.lines.keys()
        if base.overrides:
            binding.overrides = [*_latest(base.overrides), *binding.overrides]
        for name, line in base.lines.items():
            known = name in INHERITED or key(name) in self.kind.input_named
            if known and name not in binding.lines and key(name) not in self.kind.off_inputs:
                setting = self.read.get(line.text) or self._setting(line, binding)
                if setting:
                    binding.settings[name], binding.lines[name] = setting, line
        # One reason to fail is enough, and keeps a long chain from piling them up.
        if base.spoiled & binding.spoiled and not binding.has_errors:
            binding.problems += base.problems

    def _setting(self, line: Line, binding: Binding) -> Setting | None:
        kind, name, value = self.kind, line.name, line.value
        input_ = kind.input_named.get(key(name.text))
        try:
            refuse_swallowed_secret(value)
            if why := kind.off_inputs.get(key(name.text)):
                raise error_at("unavailable", f"`{name.text}` {why}", name)
            if not input_:
                if problem := _bare_entry(kind, line):
                    raise DiagnosticError(problem)
                if not (setting := read_common(line)):
                    binding.add_mistake(*_unknown_input(kind, line, binding.given))
                    return None
            elif kind.has_rules and may_be_open(line.text) and (axis := _read_axis(input_, value)):
                binding.axes.setdefault(input_.name, axis)
                return Setting(input_.name, input_, None)
            else:
                setting = Setting(input_.name, input_, kind.read(input_, value))
        except DiagnosticError as error:
            binding.problems += error.diagnostics
            if input_:
                binding.spoiled.update(each.name for each in (input_, *run_on_inputs(kind, value)))
            return None
        self.read[line.text] = setting
        return setting


@define
class Binders:
    """A cache of binders, for builds of the same text after an edit or under other patches."""

    _kept: dict[object, Binder] = Factory(dict)  # least recently used first

    def get(self, rules: object, kind: Callable[[], Kind]) -> Binder:
        binder = self._kept.pop(rules, None) or self._primed(kind())
        if len(binder.read) > _MOST_LINES:
            binder.read.clear()
        self._kept[rules] = binder
        if len(self._kept) > _MOST_BINDERS:
            del self._kept[next(iter(self._kept))]
        return binder

    def _primed(self, kind: Kind) -> Binder:
        """A new binder that reuses another's readings of the inputs that their rules share."""
        akin = (each for each in self._kept.values() if each.kind.topic == kind.topic)
        if not (other := max(akin, key=lambda each: len(each.read), default=None)):
            return Binder(kind)
        alike = {
            each.name
            for each in other.kind.inputs
            if each in kind.inputs and key(each.name) not in kind.off_inputs
        }
        return Binder(kind, {text: each for text, each in other.read.items() if each.name in alike})


def run_on_inputs(kind: Kind, value: Span) -> list[Input]:
    """The inputs that an unquoted value swallows, as `clip` in `special: Reliable, clip: 60`."""
    names = _LATER_NAME.findall(value.text) if parse_text(value) == value.text else []
    return [kind.input_named[key(name)] for name in names if key(name) in kind.input_named]


def _overlaid(inherited: Sequence[Draft], own: Sequence[Draft]) -> list[Draft]:
    def heading(draft: Draft) -> tuple[str, str]:
        return key(draft.kind), title_key(draft.name)

    pending: dict[tuple[str, str], list[Draft]] = {}
    for draft in own:
        pending.setdefault(heading(draft), []).append(draft)
    replaced, drafts = set(pending), list[Draft]()
    for draft in inherited:
        drafts += pending.pop(heading(draft), ()) if heading(draft) in replaced else [draft]
    return drafts + [draft for draft in own if heading(draft) in pending]


def _unknown_entry(outer: Binding, draft: Draft) -> Diagnostic:
    names, closing = [each.name for each in outer.kind.entries.values()], "add a `}` before it"
    hint = respelling(draft.kind_span, names) if names else closing
    message = f"a {outer.kind.name} cannot hold a `{excerpt(draft.kind)}`"
    return Diagnostic("unknown-entry", message, draft.kind_span, hint)


def _bare_entry(kind: Kind, line: Line) -> Diagnostic | None:
    """Diagnose an entry that lacks its braces: `weapon "Vulcan"` or `weapon: Vulcan`."""
    found = _BARE_ENTRY.fullmatch(line.span.text) if kind.entries else None
    if not (found and (entry := kind.entries.get(key(found[1])))):
        return None
    proper = f"{entry.name} {quote(parse_text(line.span.within(*found.span(2))))} {{}}"
    hint = f'write it like this: {entry.name} "Name" {{ ... }}'
    advice = hint if "{" in found[2] else suggest(line.span, proper)
    return Diagnostic("syntax", "an entry has a name in quotes, and braces", line.span, advice)


def _read_axis(input_: Input, value: Span) -> Axis | None:
    from vdesign.design.axes import read_axis

    return read_axis(input_, value)


def _repeated(line: Line, first: Line) -> Diagnostic:
    message, related = f"`{line.name.text}` is given twice", ((first.span, "first given here"),)
    return Diagnostic("repeated-input", message, line.name, related=related)


def _latest(overrides: Sequence[Line]) -> Iterator[Line]:
    """The last override of each figure, so that a long chain of `like` hands on only a few."""
    kept: dict[object, Line] = {}
    for line in reversed(overrides):
        try:
            stat, _, value, _, ammo = parse_condition(line.value)
            figure = key(stat.text), ammo and key(ammo.text), key(value.text) == "default"
            kept.setdefault(figure, line)
        except DiagnosticError:
            kept.setdefault(None, line)
    return reversed(kept.values())


def _unknown_input(kind: Kind, line: Line, given: Container[str]) -> tuple[Diagnostic, set[str]]:
    """The problem, and the inputs that the line probably meant, which are then not missing."""
    name, written = line.name, key(line.name.text)
    spellings = [word for each in kind.inputs for word in (each.name, *each.synonyms)]
    match = closest(name.text, [*spellings, *COMMON])
    input_ = kind.input_named.get(key(match or ""))
    meant: set[str] = set()
    hint: Hint = f"`vdesign rules {kind.topic}` lists its inputs"
    if written == "name":
        hint = f'the name goes in the heading: {kind.name} "Name" {{'
    elif written == _LIKE:  # The design that it names could have given any of them.
        hint, meant = _LIKE_HINT, {each.name for each in kind.inputs}
    elif stat := kind.stat_named.get(written):
        hint = _as_clauses(kind, stat, line)
    elif advice := kind.program.advice.get("input", {}).get(written):
        hint = advice
    elif owner := next(_owners(kind, name.text), None):
        hint, meant = f"that is a value, as in `{owner.name}: {name.text}`", {owner.name}
    elif match and (input_.name if input_ else match) not in given:
        hint, meant = suggest(name, match), {input_.name} if input_ else set()
    message = f"a {kind.name} has no input `{excerpt(name.text)}`"
    return Diagnostic("unknown-input", message, name, hint), meant


def stray(
    line: Line, kind: Kind | None = None, given: Container[str] = ()
) -> tuple[Diagnostic, set[str]]:
    """As `_unknown_input`, for a line with no colon."""
    span, text = line.span, line.span.text
    first = _GAP.split(text, maxsplit=1)[0]
    meant: set[str] = set()
    hint: Hint = "write `input: value`, and keep a list on one line with commas between"
    if text.startswith(("//", "/*", "--")):
        hint = "a comment starts with #"
    elif key(first) == _LIKE:
        hint, meant = _LIKE_HINT, {each.name for each in kind.inputs} if kind else set()
    elif kind and (
        found := next((f for f in _readings(kind, span) if f[0].name not in given), None)
    ):
        hint, meant = suggest(span, f"{found[0].name}: {found[1]}"), {found[0].name}
    elif first != text and (keyword := closest(first, _CLAUSES)) and key(first) != keyword:
        hint = suggest(span.within(0, len(first)), keyword)
    elif kind and (match := closest(first, kind.input_named)):
        meant = {kind.input_named[match].name}
    message = f"expected `input: value`, but found `{excerpt(text)}`"
    return Diagnostic("syntax", message, span, hint), meant


def _as_clauses(kind: Kind, stat: Stat, line: Line) -> Hint:
    """The rules work a stat out, so a design can only aim at it, check it or pin it."""
    if is_numeric(stat.form) and line.value.text:
        try:
            read_amount(line.value, stat.form, (stat.name,))
        except DiagnosticError:
            return "that is worked out for you, so leave this line out"
    condition = f"{stat.name} = {line.value.text}"
    purposes = {"expect": "checks it"}
    if kind.has_rules:
        purposes = {"near": "finds the closest design", **purposes, "override": "pins it"}
    shown = (f"`{word} {excerpt(condition)}` {purpose}" for word, purpose in purposes.items())
    fixes = tuple(Fix(line.span, f"{word} {condition}") for word in purposes if line.value.text)
    return Suggestion(f"that is worked out for you: {', '.join(shown)}", fixes)


def _owners(kind: Kind, value: str) -> Iterator[Input]:
    """The inputs that have a value of this name."""
    for each in kind.inputs:
        if each.form.choice and find_row(each.form.choice, value, ()) is not None:
            yield each


def _readings(kind: Kind, span: Span) -> Iterator[tuple[Input, str]]:
    """`tl 7`, `long barrel` or `revolver`, as an input and a value that it takes."""
    text = span.text
    if len(text) > _LONGEST_GUESSED:
        return
    halves = [
        (span.within(0, g.start()), span.within(g.end(), len(text))) for g in _GAP.finditer(text)
    ]
    named = [
        (kind.input_named.get(key(noun.text)), value)
        for pair in halves
        for noun, value in (pair, pair[::-1])
    ]
    owners = list(_owners(kind, text))
    for input_, value in [*named, *((each, span) for each in owners if len(owners) == 1)]:
        if input_ and value.text and key(input_.name) not in kind.off_inputs:
            with suppress(DiagnosticError):
                kind.read(input_, value)
                yield input_, value.text
