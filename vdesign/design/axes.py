"""Read an open input: `7..9`, `smoothbore or rifled`, `any`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

from attrs import frozen

from vdesign.base import limits
from vdesign.base.diagnostics import Diagnostic, DiagnosticError, error_at
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.design.measures import is_numeric
from vdesign.design.ranges import Option, Steps, amount_option, number_range, number_text, row_range
from vdesign.design.reading import read_input
from vdesign.runtime.primitives import Converted
from vdesign.runtime.program import Input
from vdesign.syntax.parsers import quote
from vdesign.syntax.values import Alternative, may_be_open, parse_alternatives

# What `any` stands for among designs, until a catalog says which there are.
ANY_DESIGN = Option("any", "any", ...)

_PUNCTUATION = re.compile(r"""[,;#}"“”„]""")

Run = list[Option] | Steps


@frozen
class Axis:
    """The values of an open input, in order. A long range is never spelled out."""

    input: Input
    span: Span
    runs: Sequence[Run]

    def __len__(self) -> int:
        return sum(map(len, self.runs))

    def __getitem__(self, position: int) -> Option:
        for run in self.runs:
            if position < len(run):
                return run[position]
            position -= len(run)
        raise IndexError(position)


def read_axis(input_: Input, value: Span) -> Axis | None:
    """None if it is a plain value after all, such as a name with `or` in it."""
    if not may_be_open(value.text) or _is_row(input_, value):
        return None
    alternatives = parse_alternatives(value)
    if len(alternatives) == 1 and not (alternatives[0].last or _is_any(alternatives[0].first)):
        return None
    runs: list[Run] = []
    problems: list[Diagnostic] = []
    for alternative in alternatives:
        try:
            runs.append(_run(input_, alternative))
        except DiagnosticError as error:
            problems += error.diagnostics
    if problems:
        raise DiagnosticError(*problems)
    return Axis(input_, value, _without_repeats(runs, value))


def _is_row(input_: Input, value: Span) -> bool:
    choice = input_.form.choice
    return bool(choice and ".." not in value.text and key(value.text) in choice.indexes)


def _is_any(value: Span) -> bool:
    return key(value.text.rstrip(",")) == "any"


def _run(input_: Input, alternative: Alternative) -> Run:
    first, last, step = alternative
    if last is None:
        return _everything(input_, first) if _is_any(first) else [_option(input_, first)]
    if is_numeric(input_.form):
        return number_range(input_, first, last, step)
    if not input_.form.choice:
        message = f"the values of `{input_.name}` have no order, so they make no range"
        raise error_at("bad-range", message, first, "put `or` between them, or quotes around text")
    return [_rows_option(input_, (row,)) for row in row_range(input_, first, last, step)]


def _everything(input_: Input, span: Span) -> Run:
    form, (least, most) = input_.form, input_.bounds
    if form.choice:
        unpicked = {*form.choice.off, *form.choice.only_by_name}
        rows = (row for row in range(len(form.choice.names)) if row not in unpicked)
        if options := [_rows_option(input_, (row,)) for row in rows]:
            return options
    if form.sort == "flag":
        return [Option("no", "no", False), Option("yes", "yes", True)]
    if form.sort == "design":
        return [ANY_DESIGN]
    if form.sort == "whole" and least is not None and most is not None and least <= most:
        return Steps.whole(input_, span, least, most)
    hint = "write a range, such as `1..10`" if is_numeric(form) else "put `or` between values"
    if form.measure:
        hint = f"write a range, such as `10..50 {form.unit} by 5`"
    raise error_at("bad-range", f"`{input_.name}` has no list of values for `any`", span, hint)


def _option(input_: Input, span: Span) -> Option:
    value: Any = read_input(input_, span)
    if value is None:
        word = "none" if key(span.text.rstrip(",")) == "none" else "default"
        return Option(word, word, None)
    if is_numeric(input_.form):
        return amount_option(input_, span)
    if isinstance(value, Converted):
        return Option(value.text, value.text, value)
    return option_of(input_, value)


def option_of(input_: Input, value: Any) -> Option:
    """A value that the rules work with, as a design would write it."""
    form = input_.form
    if is_numeric(form):
        text = number_text(form, value, form.unit)
        return Option(text, text, value)
    if form.sort == "flag":
        return Option("yes", "yes", True) if value else Option("no", "no", False)
    if form.sort == "list":
        return _rows_option(input_, tuple(r for r in range(value.bit_length()) if value >> r & 1))
    if form.choice:
        return _rows_option(input_, value if form.sort == "lines" else (value,))
    return text_option(value)


def text_option(text: str) -> Option:
    return Option(quote(text), text, text)


def _rows_option(input_: Input, rows: tuple[int, ...]) -> Option:
    assert input_.form.choice
    names = [input_.form.choice.names[row] for row in rows]
    values = {"lines": rows, "list": sum(1 << row for row in rows), "choice": rows[0]}
    spelled = (quote(n) if may_be_open(n) or _PUNCTUATION.search(n) else n for n in names)
    return Option(", ".join(spelled), " + ".join(names), values[input_.form.sort])


def _without_repeats(runs: list[Run], span: Span) -> list[Run]:
    """Keep the first of equal values, so that `solid or any` only changes the order."""
    if len(runs) == 1:
        return runs
    if sum(len(run) for run in runs if isinstance(run, Steps)) <= limits.FAMILY_ROWS:
        distinct: dict[object, Option] = {}
        for option in chain.from_iterable(runs):
            distinct.setdefault(option.value, option)
        return [list(distinct.values())]
    extents = sorted(_extents(runs))
    if any(after[0] <= before[1] for before, after in pairwise(extents)):
        raise error_at("bad-range", "these ranges overlap", span, "start each after the last ends")
    return runs


def _extents(runs: list[Run]) -> Iterator[list[float]]:
    for run in runs:
        if run[0].value is not None:
            yield sorted((run[0].value, run[len(run) - 1].value))
