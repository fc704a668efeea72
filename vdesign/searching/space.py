"""The members of a design with open inputs, by number.

A member is the plain design that has one value in place of each open input, and it is read and
judged as any other. They are numbered as an odometer counts: the last open input turns fastest.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from math import prod
from typing import NamedTuple

from attrs import Factory, define, evolve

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


class _Picked(NamedTuple):
    label: str
    setting: Setting
    line: Line


@define(slots=False)
class Space:
    rules: Rulebook
    binding: Binding
    axes: list[Axis]  # with the designs that they name built
    progress: Callable[[str, int, int], None] | None = None
    _picks: dict[tuple[str, int], _Picked] = Factory(dict)

    def __attrs_post_init__(self) -> None:
        if self.size > limits.SEARCH_CANDIDATES:
            longest = max(self.axes, key=len)
            message = (
                f"this design has {self.size:,} candidates, "
                f"and a search may have {limits.SEARCH_CANDIDATES:,}"
            )
            hint = f"`{longest.input.name}` has {len(longest):,} values: try fewer, or larger steps"
            raise error_at("limit", message, self.binding.draft.title, hint)

    @cached_property
    def shape(self) -> list[int]:
        return [len(axis) for axis in self.axes]

    @cached_property
    def strides(self) -> list[int]:
        return [prod(self.shape[place + 1 :]) for place in range(len(self.axes))]

    @cached_property
    def size(self) -> int:
        return prod(self.shape)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(axis.input.name for axis in self.axes)

    def title(self, member: SpaceMember) -> str:
        values = ", ".join(map(" ".join, zip(self.names, member.labels, strict=True)))
        return f"{self.binding.draft.name} ({values})" if values else self.binding.draft.name

    def announce(self, tried: int) -> None:
        if self.progress:
            self.progress(self.binding.draft.name, tried, self.size)

    def member(self, number: int) -> SpaceMember:
        whole = self.binding
        settings, lines, fields = dict(whole.settings), dict(whole.lines), list(whole.draft.fields)
        positions = [number // s % n for s, n in zip(self.strides, self.shape, strict=True)]
        picks = list(map(self._pick, self.axes, positions))
        for name, picked in zip(self.names, picks, strict=True):
            settings[name], lines[name] = picked.setting, picked.line
            if not whole.is_inherited(name):
                fields.append(picked.line)
        draft = evolve(whole.draft, fields=fields)
        binding = Binding(draft, whole.kind, settings, lines, set(), [])
        outcomes = evaluate(binding)
        labels = [picked.label for picked in picks]
        for place, name in enumerate(self.names):
            # An inherited input that does not apply is dropped, which makes all its values alike.
            if name not in settings:
                labels[place], outcomes = "default", None if positions[place] else outcomes
        return SpaceMember(number, tuple(labels), binding, outcomes)

    def _pick(self, axis: Axis, position: int) -> _Picked:
        input_ = axis.input
        if (input_.name, position) not in self._picks:
            option = axis[position]
            source = Pick(axis.span.source.path, f"{input_.name}: {option.text}", axis.span)
            line = Line(source, 0, source.text)
            is_design = isinstance(option.value, Facts)
            value = option.value if is_design else read_input(input_, line.value)
            setting = Setting(input_.name, input_, value)
            self._picks[input_.name, position] = _Picked(option.label, setting, line)
        return self._picks[input_.name, position]
