"""Match a design's lines with its kind's inputs, and read their values."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from attrs import Factory, define, evolve

from vdesign.base.diagnostics import (
    Diagnostic,
    DiagnosticError,
    Hint,
    error_at,
    suggest,
)
from vdesign.base.names import closest, excerpt, key
from vdesign.base.source import Span
from vdesign.design.reading import read_input
from vdesign.runtime.program import Input, Program
from vdesign.syntax.designs import Draft, Line
from vdesign.syntax.values import may_be_open, parse_items, parse_text

if TYPE_CHECKING:
    from vdesign.searching.axes import Axis

DESCRIPTION, TAGS, LIKE = "description", "tags", "like"
LIKE_HINT = '`like` goes before the brace, as in: gun "Copy" like "Model" {'


class Setting(NamedTuple):
    name: str
    input: Input | None  # None for what every design may have: a description and tags
    value: object


@define
class Binding:
    """A design's settings, by name, and the line that makes each."""

    draft: Draft
    program: Program
    settings: dict[str, Setting]
    lines: dict[str, Line]
    spoiled: set[str]  # inputs that were given wrongly, so that nothing can be said of them
    problems: list[Diagnostic]
    axes: dict[str, Axis] = Factory(dict)  # the open inputs, whose settings hold no value

    def is_inherited(self, name: str) -> bool:
        return self.lines[name] not in self.draft.fields


@define
class Binder:
    program: Program
    # Catalogs repeat the same lines over and over.
    read: dict[str, Setting] = Factory(dict)

    def bind(self, draft: Draft, base: Binding | None = None) -> Binding:
        binding = Binding(draft, self.program, {}, {}, set(), [])
        enter_lines(draft, binding, self.read, self._setting)
        if base:
            self._inherit(binding, base)
        for line in draft.strays:
            self._spoil_likeliest(stray_name(line), binding)
        return binding

    def _inherit(self, binding: Binding, base: Binding) -> None:
        """Read the base's lines again: its rulebook may not be ours."""
        binding.spoiled |= base.spoiled - binding.lines.keys()
        for name, line in base.lines.items():
            known = name == TAGS or key(name) in self.program.input_named
            if known and name not in binding.lines and key(name) not in self.program.off_inputs:
                setting = self.read.get(line.text) or self._setting(line, binding)
                if setting:
                    binding.settings[name], binding.lines[name] = setting, line
        if base.spoiled & binding.spoiled:
            binding.problems += base.problems

    def _setting(self, line: Line, binding: Binding) -> Setting | None:
        name, value = line.name, line.value
        input_ = self.program.input_named.get(key(name.text))
        try:
            if why := self.program.off_inputs.get(key(name.text)):
                raise error_at("unavailable", f"`{name.text}` {why}", name)
            if input_ and may_be_open(line.text) and (axis := _read_axis(input_, value)):
                binding.axes.setdefault(input_.name, axis)
                return Setting(input_.name, input_, None)
            if input_:
                setting = Setting(input_.name, input_, read_input(input_, value))
            elif common := read_common(line):
                setting = common
            else:
                raise self._unknown(name, binding)
        except DiagnosticError as error:
            binding.problems += error.diagnostics
            if input_:
                binding.spoiled.add(input_.name)
            return None
        self.read[line.text] = setting
        return setting

    def _unknown(self, name: Span, binding: Binding) -> DiagnosticError:
        kind, match = self.program.kind, self._spoil_likeliest(name.text, binding)
        hint = unknown_hint(name, match, key(name.text) in self.program.stat_named, kind)
        if not match and (owner := self._owner(name.text)):
            hint = f"that is a value, as in `{owner.name}: {name.text}`"
        return error_at(
            "unknown-input", f"a {kind} has no input `{excerpt(name.text)}`", name, hint
        )

    def _owner(self, value: str) -> Input | None:
        """The input that has a value of this name."""
        choices = ((each, each.form.choice) for each in self.program.inputs)
        return next((each for each, of in choices if of and key(value) in of.indexes), None)

    def _spoil_likeliest(self, written: str, binding: Binding) -> str | None:
        """Take a misspelled input as given wrongly rather than as missing too."""
        if key(written) == LIKE:  # The design that it names could have given any of them.
            binding.spoiled |= {each.name for each in self.program.inputs}
            return None
        if owner := self._owner(written):
            binding.spoiled.add(owner.name)
        spellings = [name for each in self.program.inputs for name in (each.name, *each.synonyms)]
        match = closest(written, [*spellings, DESCRIPTION, TAGS])
        if match and (input_ := self.program.input_named.get(key(match))):
            binding.spoiled.add(input_.name)
        return match


def _read_axis(input_: Input, value: Span) -> Axis | None:
    from vdesign.searching.axes import read_axis

    return read_axis(input_, value)


def read_common(line: Line) -> Setting | None:
    """The setting of a `description` or `tags` line."""
    name, value = key(line.name.text), line.value
    if name == DESCRIPTION:
        return Setting(DESCRIPTION, None, parse_text(value))
    if name != TAGS:
        return None
    items = [] if key(value.text) in ("", "none", "default") else parse_items(value, "tags")
    return Setting(TAGS, None, tuple(dict.fromkeys(item.text for item in items)))


class _Entered(Protocol):
    settings: dict[str, Setting]
    lines: dict[str, Line]
    problems: list[Diagnostic]


_E = TypeVar("_E", bound=_Entered)


def enter_lines(
    draft: Draft, into: _E, read: dict[str, Setting], read_new: Callable[[Line, _E], Setting | None]
) -> None:
    """Give each line its setting, in GURPS or any other game. `read` has those seen before."""
    settings, lines = into.settings, into.lines
    for line in draft.fields:
        setting = read.get(line.text) or read_new(line, into)
        if setting and setting.name in lines:
            into.problems.append(_repeated(line, lines[setting.name]))
        elif setting:
            settings[setting.name], lines[setting.name] = setting, line


def stray_name(line: Line) -> str:
    """The input that a line without a colon may have been meant for."""
    words = line.text.replace("=", " ").split()
    return words[0].rstrip("0123456789") if words else ""


def unknown_hint(name: Span, match: str | None, is_stat: bool, topic: str) -> Hint:
    if key(name.text) == LIKE:
        return LIKE_HINT
    if match:
        return suggest(name, match)
    if is_stat:
        return f"that is worked out for you; to check it, write `expect {name.text} = ...`"
    return f"`vdesign rules {topic}` lists its inputs"


def _repeated(line: Line, first: Line) -> Diagnostic:
    problem = Diagnostic("repeated-input", f"`{line.name.text}` is given twice", line.name)
    return evolve(problem, related=((first.span, "first given here"),))
