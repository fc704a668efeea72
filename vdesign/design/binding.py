"""Match a design's lines with its kind's inputs, and read their values."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from attrs import Factory, define

from vdesign.base.diagnostics import Diagnostic, DiagnosticError, Hint, error_at, suggest
from vdesign.base.names import closest, excerpt, key
from vdesign.base.source import Span
from vdesign.design.results import Design
from vdesign.design.settings import COMMON, INHERITED, Setting, read_common
from vdesign.runtime.program import Input, Program, Stat
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.values import may_be_open, parse_text

if TYPE_CHECKING:
    from vdesign.design.axes import Axis

LIKE = "like"
LIKE_HINT = '`like` goes before the brace, as in: gun "Copy" like "Model" {'

_MOST_BINDERS = 32
_MOST_LINES = 20_000  # Every half-typed value is a line that a binder remembers.
_LATER_NAME = re.compile(r"[,\s](\w+)\s*:")


class Kind(Protocol):
    """A sort of design: a kind of the rule language, or the profile of another game."""

    name: str
    about: str
    topic: str  # what `vdesign rules` lists its inputs under
    inputs: tuple[Input, ...]
    input_named: Mapping[str, Input]  # by the key of a name or synonym
    off_inputs: Mapping[str, str]  # by key, why an input may not be given
    references: Sequence[Input]  # the inputs that name other designs
    stats: tuple[Stat, ...]
    stat_named: Mapping[str, Stat]  # by the key of a name or label
    program: Program | None  # Only a kind that has one takes open inputs and `where`.

    def read(self, input_: Input, value: Span) -> object:
        """The value that a line gives an input, or None for the default."""

    def examples(self, input_: Input) -> Sequence[str]:
        """Values to offer for an input, as they are typed."""

    def applies(self, binding: Binding, input_: Input) -> bool:
        """False if the design's other choices make an input irrelevant."""

    def problems(self, binding: Binding) -> list[Diagnostic]:
        """The rules that a design breaks, besides the problems that its binding has."""

    def build(self, binding: Binding) -> Design | None:
        """The design, if it is legal. All that is wrong is added to the binding's problems."""


@define
class Binding:
    """A design's settings, by name, and the line that makes each."""

    draft: Draft
    kind: Kind
    settings: dict[str, Setting]
    lines: dict[str, Line]
    spoiled: set[str]  # inputs that were given wrongly, so that nothing can be said of them
    problems: list[Diagnostic]
    axes: dict[str, Axis] = Factory(dict)  # the open inputs, whose settings hold no value

    @property
    def program(self) -> Program:
        assert self.kind.program, "only kinds of the rule language have one"
        return self.kind.program

    @property
    def has_errors(self) -> bool:
        return any(each.severity == "error" for each in self.problems)

    def is_inherited(self, name: str) -> bool:
        return self.lines[name] not in self.draft.fields


@define
class Binder:
    kind: Kind
    # Catalogs repeat the same lines over and over.
    read: dict[str, Setting] = Factory(dict)

    def bind(self, draft: Draft, base: Binding | None = None) -> Binding:
        binding = Binding(draft, self.kind, {}, {}, set(), [])
        settings, lines, read = binding.settings, binding.lines, self.read
        for line in draft.fields:
            setting = read.get(line.text) or self._setting(line, binding)
            if setting and setting.name in lines:
                binding.problems.append(_repeated(line, lines[setting.name]))
            elif setting:
                settings[setting.name], lines[setting.name] = setting, line
        if base:
            self._inherit(binding, base)
        for line in draft.strays:
            self._spoil_likeliest(_stray_name(line), binding)
        return binding

    def _inherit(self, binding: Binding, base: Binding) -> None:
        """Read the base's lines again: its rulebook may not be ours."""
        binding.spoiled |= base.spoiled - binding.lines.keys()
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
            if why := kind.off_inputs.get(key(name.text)):
                raise error_at("unavailable", f"`{name.text}` {why}", name)
            if not input_:
                setting = read_common(line) or self._refuse_unknown(name, binding)
            elif kind.program and may_be_open(line.text) and (axis := _read_axis(input_, value)):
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

    def _refuse_unknown(self, name: Span, binding: Binding) -> Setting:
        kind, written = self.kind, key(name.text)
        hint: Hint
        if written == "name":
            hint = f'the name goes in the heading: {kind.name} "Name" {{'
        elif written in kind.stat_named:
            hint = f"that is worked out for you; to check it, write `expect {name.text} = ...`"
        elif match := self._spoil_likeliest(name.text, binding):
            hint = suggest(name, match)
        elif written == LIKE:
            hint = LIKE_HINT
        elif owner := self._owner(name.text):
            hint = f"that is a value, as in `{owner.name}: {name.text}`"
        else:
            hint = f"`vdesign rules {kind.topic}` lists its inputs"
        message = f"a {kind.name} has no input `{excerpt(name.text)}`"
        raise error_at("unknown-input", message, name, hint)

    def _owner(self, value: str) -> Input | None:
        """The input that has a value of this name."""
        choices = ((each, each.form.choice) for each in self.kind.inputs)
        return next((each for each, of in choices if of and key(value) in of.indexes), None)

    def _spoil_likeliest(self, written: str, binding: Binding) -> str | None:
        """Take a misspelled input as given wrongly rather than as missing too."""
        if key(written) == LIKE:  # The design that it names could have given any of them.
            binding.spoiled |= {each.name for each in self.kind.inputs}
            return None
        if owner := self._owner(written):
            binding.spoiled.add(owner.name)
        spellings = [name for each in self.kind.inputs for name in (each.name, *each.synonyms)]
        match = closest(written, [*spellings, *COMMON])
        if match and (input_ := self.kind.input_named.get(key(match))):
            binding.spoiled.add(input_.name)
        return match


@define
class Binders:
    """Binders by their rules, kept while the same text is built again, edited or under patches."""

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
        """Few patches touch an input, so most lines mean what they did under other rules."""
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


def _read_axis(input_: Input, value: Span) -> Axis | None:
    from vdesign.design.axes import read_axis

    return read_axis(input_, value)


def _stray_name(line: Line) -> str:
    """The input that a line without a colon may have been meant for."""
    words = line.text.replace("=", " ").split()
    return words[0].rstrip("0123456789") if words else ""


def _repeated(line: Line, first: Line) -> Diagnostic:
    message, related = f"`{line.name.text}` is given twice", ((first.span, "first given here"),)
    return Diagnostic("repeated-input", message, line.name, related=related)
