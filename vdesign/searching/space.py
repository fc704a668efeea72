"""The members of a design with open inputs, by number.

A member is the plain design that has one value in place of each open input, and it is read and
judged like any other. Members are numbered as an odometer counts, the last open input fastest.
"""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from attrs import evolve

from vdesign.base import limits
from vdesign.base.diagnostics import error_at
from vdesign.compiler.rulebook import Rulebook
from vdesign.design.axes import Axis
from vdesign.design.binding import Binding
from vdesign.design.clauses import Pick
from vdesign.design.kinds import evaluate
from vdesign.design.reading import read_input
from vdesign.design.results import Facts
from vdesign.design.settings import Setting
from vdesign.runtime.program import Outcome
from vdesign.syntax.designs import Line


class SpaceMember(NamedTuple):
    number: int
    labels: tuple[str, ...]
    binding: Binding  # with its problems, if it has any
    outcomes: list[Outcome] | None  # None if it is illegal


class Space:
    def __init__(
        self,
        rules: Rulebook,
        binding: Binding,
        axes: list[Axis],  # with the designs that they name built
        progress: Callable[[str, int, int], None] | None = None,
    ) -> None:
        self.rules, self.binding, self.axes, self._progress = rules, binding, axes, progress
        self.names = tuple(axis.input.name for axis in axes)
        self.shape = [len(axis) for axis in axes]
        self.strides = [prod(self.shape[place + 1 :]) for place in range(len(axes))]
        self.size = prod(self.shape)
        self._picks: dict[tuple[str, int], tuple[str, Setting, Line]] = {}
        if self.size > (most := limits.SEARCH_CANDIDATES):
            longest = max(axes, key=len)
            message = f"this design has {self.size:,} candidates, and a search may have {most:,}"
            hint = f"`{longest.input.name}` has {len(longest):,} values: try fewer, or larger steps"
            raise error_at("limit", message, binding.draft.title, hint)

    def title(self, member: SpaceMember) -> str:
        values = ", ".join(map(" ".join, zip(self.names, member.labels, strict=True)))
        return f"{self.binding.draft.name} ({values})" if values else self.binding.draft.name

    def announce(self, tried: int) -> None:
        if self._progress:
            self._progress(self.binding.draft.name, tried, self.size)

    def member(self, number: int) -> SpaceMember:
        whole, labels = self.binding, []
        settings, lines, fields = dict(whole.settings), dict(whole.lines), list(whole.draft.fields)
        positions = [number // s % n for s, n in zip(self.strides, self.shape, strict=True)]
        for label, setting, line in map(self._pick, self.axes, positions):
            settings[setting.name], lines[setting.name] = setting, line
            labels.append(label)
            if not whole.is_inherited(setting.name):
                fields.append(line)
        binding = Binding(
            evolve(whole.draft, fields=fields), whole.kind, settings, lines, set(), []
        )
        outcomes = evaluate(binding)
        for place, name in enumerate(self.names):
            # An inherited input that does not apply is dropped, which makes all its values alike.
            if name not in settings:
                labels[place], outcomes = "default", None if positions[place] else outcomes
        return SpaceMember(number, tuple(labels), binding, outcomes)

    def _pick(self, axis: Axis, position: int) -> tuple[str, Setting, Line]:
        """An option's label, and the setting and line that a design would have for it."""
        input_, name = axis.input, axis.input.name
        if (name, position) not in self._picks:
            text, label, value = axis[position]
            source = Pick(axis.span.source.path, f"{name}: {text}", axis.span)
            line = Line(source, 0, source.text)
            value = value if isinstance(value, Facts) else read_input(input_, line.value)
            self._picks[name, position] = label, Setting(name, input_, value), line
        return self._picks[name, position]
