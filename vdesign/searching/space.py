"""The members of a design with open inputs, by number.

A member is the plain design that has one value in place of each open input, and it is read and
judged as any other. They are numbered as an odometer counts: the last open input turns fastest.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from math import prod
from typing import NamedTuple

from attrs import Factory, define, evolve

from vdesign.base import limits
from vdesign.base.diagnostics import error_at
from vdesign.base.names import key, listing
from vdesign.catalog.catalog import Catalog
from vdesign.design.binding import Binding
from vdesign.design.clauses import Pick
from vdesign.design.kinds import evaluate
from vdesign.design.reading import read_input
from vdesign.design.results import Facts
from vdesign.design.settings import Setting
from vdesign.runtime.program import Outcome
from vdesign.searching.axes import ANY_DESIGN, Axis, text_option
from vdesign.searching.ranges import Option
from vdesign.syntax.designs import Line


class Member(NamedTuple):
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
    catalog: Catalog
    binding: Binding
    axes: list[Axis]
    _picks: dict[tuple[str, int], _Picked] = Factory(dict)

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

    def title(self, member: Member) -> str:
        values = ", ".join(map(" ".join, zip(self.names, member.labels, strict=True)))
        return f"{self.binding.draft.name} ({values})" if values else self.binding.draft.name

    def announce(self, tried: int) -> None:
        if self.catalog.progress:
            self.catalog.progress(self.binding.draft.name, tried, self.size)

    def member(self, number: int) -> Member:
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
        return Member(number, tuple(labels), binding, outcomes)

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


def space_of(catalog: Catalog, binding: Binding) -> Space:
    axes = [
        evolve(axis, runs=[list(_designs(catalog, axis))]) if axis.input.form.kinds else axis
        for axis in binding.axes.values()
    ]
    space = Space(catalog, binding, axes)
    if space.size > limits.SEARCH_CANDIDATES:
        longest = max(axes, key=len)
        message = (
            f"this design has {space.size:,} candidates, "
            f"and a search may have {limits.SEARCH_CANDIDATES:,}"
        )
        hint = f"`{longest.input.name}` has {len(longest):,} values: try fewer, or larger steps"
        raise error_at("limit", message, binding.draft.title, hint)
    return space


def _designs(catalog: Catalog, axis: Axis) -> Iterator[Option]:
    """The options of an input such as `missile`, with the designs that they name built."""
    options: dict[object, Option] = {}
    for written in axis.runs[0]:
        for option in _visible(catalog, axis) if written is ANY_DESIGN else [written]:
            options.setdefault(option.value, option)
    for option in options.values():
        if option.value is None:
            yield option
        else:
            design = catalog.referenced(option.value, axis.span, axis.input.form.kinds)
            yield option._replace(label=design.name, value=Facts(design))


def _visible(catalog: Catalog, axis: Axis) -> list[Option]:
    """Each single, legal design that the input could name."""
    kinds, modules = axis.input.form.kinds, catalog.loader.modules[axis.span.source].visible
    drafts = (draft for module in modules for draft in module.file.drafts)
    fitting = (draft for draft in drafts if key(draft.kind) in map(key, kinds))
    designs = filter(None, map(catalog.design, filter(catalog.is_idle, fitting)))
    if options := [text_option(design.name) for design in designs if not design.membership]:
        return options
    message = f"there is no {listing(kinds, 'or')} for `any` to choose"
    raise error_at("unknown-design", message, axis.span, "define one here, or `import` its file")
