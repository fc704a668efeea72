"""The canonical spelling of the values on a design's lines, in the author's own units.

Each function gives None for a value that it cannot read, which then stays as written.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from vdesign.designs.binding import Setting
from vdesign.designs.conditions import find_subject, read_condition
from vdesign.designs.reading import _unwrapped, read_flag, read_input, read_row
from vdesign.diagnostics import Refusal
from vdesign.names import key
from vdesign.rules.program import Choice, Form, Input, Program
from vdesign.source import Source, Span
from vdesign.syntax.parsers import parser, quote
from vdesign.syntax.values import Item, parse_amount, parse_condition, parse_items, parse_text

_PLAIN_NAME = re.compile(r"\w[\w .()/+-]*")
_MARKS = "\"”″'’"  # of inches and feet, which touch their number


def spelled_input(input_: Input, value: Span) -> str | None:
    return _checked(value, lambda: _input(input_, value), lambda span: read_input(input_, span))


def spelled_clause(program: Program, value: Span) -> str | None:
    def meaning(span: Span) -> object:
        return read_condition(program, span)._replace(span=value)

    return _checked(value, lambda: _condition(program, value), meaning)


def spelled_common(setting: Setting, value: Span) -> str | None:
    """A description, or tags."""
    if isinstance(setting.value, str):
        return _checked(value, lambda: quote(parse_text(value)), parse_text)
    return ", ".join(map(_item, parse_items(value, "tags"))) if setting.value else None


def _checked(value: Span, spell: Callable[[], str], read: Callable[[Span], object]) -> str | None:
    """A new spelling, if it reads back the same: a house rule may call a round `default`."""
    try:
        meaning, text = read(value), spell()
        return text if read(_span(text)) == meaning else None
    except Refusal:
        return None


def _input(input_: Input, value: Span) -> str:
    form = input_.form
    if read_input(input_, value) is None:
        word = key(value.text.rstrip(","))
        return word if word.isalpha() else value.text
    if form.choice:
        return ", ".join(_row(form.choice, item) for item in parse_items(value, ""))
    return _single(form, value)


def _condition(program: Program, value: Span) -> str:
    name, relation, operand, margin, line = parse_condition(value)
    subject = find_subject(program, name)
    if read_condition(program, value).target is None:
        target = "none"
    elif choice := subject.form.choice:
        item = Item(parse_text(operand), operand)
        target = _row(choice._replace(off={}), item)
        target = target if item.text == operand.text else quote(parse_text(_span(target)))
    elif subject.form.sort == "text":
        target = _item(Item(parse_text(operand), operand))
    else:
        target = _single(subject.form, operand)
    text = f"{subject.name} {relation} {target}"
    if margin:
        text += f" +- {_single(subject.form, margin)}"
    if line and program.lines and program.lines.form.choice:
        text += f" for {_row(program.lines.form.choice, line)}"
    return text


def _single(form: Form, value: Span) -> str:
    if form.sort == "flag":
        return "yes" if read_flag("", value) else "no"
    if form.sort in ("text", "design"):
        return quote(parse_text(value))
    return _amount(form, _unwrapped(value))


def _amount(form: Form, value: Span) -> str:
    """The digits are the author's: in an `expect` line, they set the tolerance."""
    sign, _, numeral, divisor, _ = parser("amount").parse(value.text).children
    number = "/".join(_numeral(str(each)) for each in (numeral, divisor) if each)
    minus = "-" if sign and sign != "+" else ""
    unit = " ".join(parse_amount(value, "").unit.split()) if form.measure else ""
    if unit == "$":
        return f"{minus}${number}"
    return f"{minus}{number}{'' if unit in _MARKS else ' '}{unit}"


def _numeral(text: str) -> str:
    """With a decimal point for a decimal comma."""
    digits = "".join(text.split())
    number = parse_amount(_span(text), "").number
    return digits if float(digits.replace(",", "")) == number else digits.replace(",", ".")


def _row(choice: Choice, item: Item) -> str:
    name = choice.names[read_row("", choice, item)]
    return name if _PLAIN_NAME.fullmatch(name) else quote(name)


def _item(item: Item) -> str:
    return item.text if item.text == item.span.text else quote(item.text)


def _span(text: str) -> Span:
    return Span(Source("", text), 0, len(text))
