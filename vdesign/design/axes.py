"""Read an open input, such as `7..9`, `smoothbore or rifled` or `any`, as an axis of values.

The steps of a range are counted in exact decimals, so no end is lost to float noise.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import chain, pairwise
from math import ceil, floor, lcm
from typing import Any, NamedTuple

from attrs import frozen

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, Problems, error_at, suggest
from vdesign.base.figures import exact, with_unit
from vdesign.base.names import key
from vdesign.base.source import Span
from vdesign.design.measures import in_unit, is_numeric, spelled, written_amount
from vdesign.design.reading import number_for, read_input, read_row
from vdesign.runtime.primitives import Converted
from vdesign.runtime.program import Form, Input
from vdesign.syntax.parsers import quote
from vdesign.syntax.values import (
    PER_MINUTE,
    Alternative,
    Amount,
    Item,
    may_be_open,
    parse_alternatives,
    parse_text,
)

_PUNCTUATION = re.compile(r"""[,;#}"“”„]""")
_DIGITS = 12  # as many as `exact` writes
_SLACK = Fraction(1, 10**11)  # the error of converting an end to another unit


class Option(NamedTuple):
    text: str  # as a design would give it
    label: str  # as a member's name shows it
    value: Any  # as the rules see it


ANY_DESIGN = Option("any", "any", ...)  # stands for `any`, until a catalog lists the designs


@frozen
class Steps:
    """Evenly spaced numbers, counted in parts of the unit in which the range is written."""

    input: Input
    sample: Amount  # the range's start, for its unit and its place
    numerators: range
    denominator: int

    def as_ratios(self) -> tuple[range, int] | None:
        """Numerators and a denominator that give each value to the bit, if there are any."""
        form, steps = self.input.form, self.numerators
        factor = form.measure.factors.get(self.sample.unit.lower()) if form.measure else None
        if _is_own_unit(self.input, self.sample):
            factor = 1
        if form.sort == "rate" or not factor:
            return None
        part = (Decimal(repr(factor)) / self.denominator).normalize()
        places = max(0, -int(part.as_tuple().exponent))
        times = int(part.scaleb(places))
        if max(abs(steps.start), abs(steps.stop)) * times > 10**_DIGITS or places > _DIGITS:
            return None  # Reading such a value would round it.
        return range(steps.start * times, steps.stop * times, steps.step * times), 10**places

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, position: int) -> Option:
        return _amount_option(self.input, self._amount(position))

    def __iter__(self) -> Iterator[Option]:
        return map(self.__getitem__, range(len(self)))

    def value(self, position: int) -> float:
        return number_for(self.input, self._amount(position))

    def _amount(self, position: int) -> Amount:
        number = self.numerators[position] / self.denominator
        if self.input.form.sort == "rate" and number < 1:
            number = 1 / (2 - number)
        return self.sample._replace(number=number)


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
    """None if the value is a plain one after all, such as a name with `or` in it."""
    choice, text = input_.form.choice, value.text
    if not may_be_open(text) or (choice and ".." not in text and key(text) in choice.indexes):
        return None
    alternatives = parse_alternatives(value)
    if len(alternatives) == 1 and not (alternatives[0].last or _is_any(alternatives[0].first)):
        return None
    runs, problems = list[Run](), Problems()
    for alternative in alternatives:
        with problems:
            runs.append(_run(input_, alternative))
    problems.raise_if_any()
    return Axis(input_, value, _without_repeats(runs, value))


def _is_any(value: Span) -> bool:
    return key(value.text.rstrip(",")) == "any"


def _run(input_: Input, alternative: Alternative) -> Run:
    first, last, step = alternative
    if last is None:
        return _everything(input_, first) if _is_any(first) else [_option(input_, first)]
    if is_numeric(input_.form):
        return _number_range(input_, first, last, step)
    if not input_.form.choice:
        message = f"the values of `{input_.name}` have no order, so they make no range"
        raise error_at("bad-range", message, first, "put `or` between them, or quotes around text")
    return [_rows_option(input_, (row,)) for row in _row_range(input_, first, last, step)]


def _everything(input_: Input, span: Span) -> Run:
    form, (least, most) = input_.form, input_.bounds
    if form.choice:
        unpicked = {*form.choice.off, *form.choice.only_by_name}
        rows = (row for row in range(len(form.choice.names)) if row not in unpicked)
        if options := [_rows_option(input_, (row,)) for row in rows]:
            return options
    if form.sort == "flag":
        return [option_of(input_, False), option_of(input_, True)]
    if form.sort == "design":
        return [ANY_DESIGN]
    if form.sort == "whole" and least is not None and most is not None and least <= most:
        return Steps(input_, Amount(least, 1, "", span), range(ceil(least), floor(most) + 1), 1)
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
        if (amount := written_amount(span, input_.form)).digits:
            return _amount_option(input_, amount)
        return Option(spelled(amount), spelled(amount), number_for(input_, amount))
    if isinstance(value, Converted):
        return Option(value.text, value.text, value)
    if isinstance(value, tuple) and not input_.form.choice:  # Counts, or the names of entries.
        return Option(span.text, span.text, value)
    return option_of(input_, value)


def option_of(input_: Input, value: Any) -> Option:
    """A value that the rules work with, as a design would write it."""
    form = input_.form
    if is_numeric(form):
        text = _number_text(form, value, form.unit)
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
    by_sort = {"lines": rows, "list": sum(1 << row for row in rows), "choice": rows[0]}
    quoted = (quote(n) if may_be_open(n) or _PUNCTUATION.search(n) else n for n in names)
    return Option(", ".join(quoted), " + ".join(names), by_sort[input_.form.sort])


def _without_repeats(runs: list[Run], span: Span) -> list[Run]:
    """Keep the first of equal values, so that `solid or any` only changes the order."""
    if len(runs) == 1:
        return runs
    if sum(len(run) for run in runs if isinstance(run, Steps)) <= limits.FAMILY_ROWS:
        distinct: dict[object, Option] = {}
        for option in chain.from_iterable(runs):
            distinct.setdefault(option.value, option)
        return [list(distinct.values())]
    ends = ((run[0].value, run[len(run) - 1].value) for run in runs)
    extents = sorted(sorted(each) for each in ends if each[0] is not None)
    if any(after[0] <= before[1] for before, after in pairwise(extents)):
        raise error_at("bad-range", "these ranges overlap", span, "start each after the last ends")
    return runs


def _amount_option(input_: Input, amount: Amount) -> Option:
    unit = input_.form.unit if _is_own_unit(input_, amount) else amount.unit
    text = _number_text(input_.form, amount.number, unit)
    return Option(text, text, number_for(input_, amount))


def _number_text(form: Form, number: float, unit: str) -> str:
    if form.sort == "rate" and 0 < number < 1:
        return f"1/{round(1 / number)}"
    return with_unit(exact(number), unit)


def _is_own_unit(input_: Input, amount: Amount) -> bool:
    measure = input_.form.measure
    return not (measure and amount.unit) or measure.factors.get(amount.unit.lower()) == 1


def _number_range(input_: Input, first: Span, last: Span, step: Span | None) -> Steps:
    """A unit that is written on one end serves the other, and the step."""
    form, whole = input_.form, Span(first.source, first.start, (step or last).end)
    start, end = written_amount(first, form), written_amount(last, form)
    stride = written_amount(step, form) if step else Amount(1, 1, "", whole)
    unit = start.unit or end.unit or stride.unit
    start, end, stride = (each._replace(unit=each.unit or unit) for each in (start, end, stride))
    ends = [each._replace(number=number_for(input_, each), unit="") for each in (start, end)]
    if unit == PER_MINUTE:  # It steps through shots a second.
        (start, end), unit = ends, ""
        stride = stride._replace(number=number_for(input_, stride) if step else 1, unit="")
    low, high, size = (_counted(input_, each, start) for each in (start, end, stride))
    if size <= 0 or (form.sort != "number" and size.denominator != 1):
        wanted = "more than 0" if form.sort == "number" else "a whole number, from 1"
        raise error_at("bad-range", f"a step of `{input_.name}` must be {wanted}", stride.span)
    if form.sort == "rate":
        low, high = _rung(start), _rung(end)
    if high < low:
        raise _backwards(first, last)
    count = floor((high - low + abs(high) * _SLACK * (end.unit != unit)) / size) + 1
    if count == 1 and high > low and not step:
        message = f"this range steps by {with_unit('1', unit)}, so it holds only its first value"
        hint = f"add a step, such as `by {exact(float((high - low) / 10))}`"
        raise error_at("bad-range", message, whole, hint)
    if count > limits.SEARCH_CANDIDATES:
        message = f"this range has {count:,} values, and the most is {limits.SEARCH_CANDIDATES:,}"
        raise error_at("limit", message, whole, "take larger steps with `by`")
    if size * 10 ** (_DIGITS - 1) < max(abs(low), abs(high)):
        message = f"these steps are too fine: a value has at most {_DIGITS} digits"
        raise error_at("limit", message, stride.span)
    parts = lcm(low.denominator, size.denominator)
    numerators = range(int(low * parts), int((low + size * count) * parts), int(size * parts))
    return Steps(input_, start, numerators, parts)


def _counted(input_: Input, amount: Amount, start: Amount) -> Fraction:
    """An amount in the unit of the range's start."""
    number = amount.number
    if amount.unit.lower() != start.unit.lower():
        spellings = (input_.name, *input_.synonyms)
        half, quarter = (
            in_unit(start._replace(number=size), input_.form, spellings).number
            for size in (0.5, 0.25)
        )
        if half < quarter:
            message = f"a range that starts in {start.unit} must be in {start.unit} throughout"
            raise error_at("bad-range", message, amount.span)
        number = in_unit(amount, input_.form, spellings).number / (2 * half)
    return Fraction(exact(number))


def _rung(rate: Amount) -> Fraction:
    """Rates form a ladder, ... 1/3, 1/2, 1, 2, 3 ..., and a range climbs it."""
    if rate.number <= 0:
        raise error_at("bad-range", "a rate must be more than 0", rate.span)
    return Fraction(round(rate.number) if rate.number >= 1 else 2 - round(1 / rate.number))


def _row_range(input_: Input, first: Span, last: Span, step: Span | None) -> list[int]:
    """The rows from one to another, in the order of their table."""
    choice = input_.form.choice
    assert choice
    low, high = (read_row(input_.name, choice, Item(parse_text(e), e)) for e in (first, last))
    if high < low:
        raise _backwards(first, last)
    size = written_amount(step, Form("whole")) if step else Amount(1, 1, "", first)
    if size.unit or size.number < 1 or size.number % 1:
        message = f"a step of `{input_.name}` must be a whole number, from 1"
        raise error_at("bad-range", message, size.span)
    return [row for row in range(low, high + 1) if row not in choice.off][:: int(size.number)]


def _backwards(first: Span, last: Span) -> DiagnosticError:
    span = Span(first.source, first.start, last.end)
    hint = suggest(span, f"{last.text}..{first.text}", "write `{}`")
    if first.source.text[first.end : last.start + 1] == "...":
        hint = suggest(span, f"{first.text}..{last.text[1:]}", "a range has two dots: `{}`")
    return error_at("bad-range", "this range runs backwards", span, hint)
