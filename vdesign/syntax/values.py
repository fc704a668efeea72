"""Parse the value of one line of a design, by the start symbol that its input's type picks."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from lark import Token, Tree, UnexpectedInput

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, error_at
from vdesign.base.names import excerpt
from vdesign.base.source import Span
from vdesign.syntax.designs import start_of
from vdesign.syntax.parsers import parser, unquote

_STARTS = ("amount", "items", "rate", "condition")
_OPENERS = re.compile(r"\.\.|…|(?<![\w-])(?:or|any)(?![\w-])", re.IGNORECASE)
_NEAR_RANGE = re.compile(r"(.*?[0-9][^-–]*?)\s*(?:-|–|\bto\b)\s*(\$?\.?[0-9].*)")
_SHORT = 50
_THOUSANDS = re.compile(r"[1-9][0-9]*(?:,[0-9]{3})+(?:\.[0-9]+)?")
_DECIMAL = re.compile(r"[0-9]*(?:[.,][0-9]+)?")
_QUOTED = re.compile(r"""["“”„].*["“”]""")
_SECOND_CONDITION = re.compile(r"\band\b[^<>=≤≥≠]{1,40}[<>=≤≥≠]")
_CARTRIDGE = re.compile(r"([0-9.,]++) ?[x×] ?[0-9]++ ?(mm)?R?")
_SECOND_FIELD = re.compile(r"[,\s][^\W\d]\w*\s*:")


class Amount(NamedTuple):
    number: float
    last_digit: float  # the place value of the last digit written
    unit: str  # as written before or after the number, or ""
    span: Span


class Item(NamedTuple):
    text: str
    span: Span


class Condition(NamedTuple):
    subject: Span
    relation: str
    operand: Span
    margin: Span | None
    line: Item | None


class Alternative(NamedTuple):
    """One value, or a range if it has a `last`."""

    first: Span
    last: Span | None
    step: Span | None


def may_be_open(text: str) -> bool:
    """Whether `parse_alternatives` could find more than a plain value. Most lines are spared it."""
    return _OPENERS.search(text) is not None


def parse_alternatives(value: Span) -> list[Alternative]:
    wanted = "values with `or` between them, or a range such as `10..50 by 5`"
    if _SECOND_FIELD.search(value.text) and not _QUOTED.search(value.text):
        raise _malformed(value, wanted)
    parts: list[Any] = _tree(value, "alternatives", wanted, ("alternatives",)).children
    return [
        Alternative(_span(first, value), last and _span(last, value), step and _span(step, value))
        for first, last, step in (each.children for each in parts)
    ]


def parse_amount(value: Span, wanted: str) -> Amount:
    sign, prefix, numeral, divisor, measure = _parse(value, "amount", wanted)
    if measure and (prefix or _CARTRIDGE.fullmatch(value.text)):
        raise _malformed(value, wanted)
    assert numeral
    number, last_digit = _number(numeral, value)
    if divisor:
        denominator, _ = _number(divisor, value)
        if not denominator:
            raise error_at("bad-value", f"`{excerpt(value.text)}` divides by zero", value)
        number, last_digit = number / denominator, 0
    unit = str(prefix or measure or "").strip("-/")
    return Amount(-number if sign and sign != "+" else number, last_digit, unit, value)


def parse_rate(value: Span) -> float:
    """Shots per second, from RoF as a sheet prints it."""
    if _QUOTED.fullmatch(value.text):
        value = value.within(1, len(value.text) - 1)
    count, sign, time, mark = _parse(value, "rate", "a rate of fire, such as `8`, `3~` or `1/6`")
    shots = 1 if sign == ":" else _number(count or "", value)[0]
    seconds = _number(time, value)[0] if time else 1
    if not seconds:
        raise error_at("bad-value", f"`{excerpt(value.text)}` divides by zero", value)
    return 1 if mark and mark != "~" else shots / seconds


def parse_items(value: Span, wanted: str) -> list[Item]:
    if _SECOND_FIELD.search(value.text) and not _QUOTED.search(value.text):
        raise _malformed(value, wanted)
    return [_item(token, value) for token in _parse(value, "items", wanted) if token]


def parse_text(value: Span) -> str:
    """Text as typed, less the quotes if it is all in one pair of them."""
    if _QUOTED.fullmatch(value.text.removesuffix(",")):
        try:
            first, *others = parse_items(value, "text")
        except DiagnosticError:
            return value.text
        if not others:
            return first.text
    return value.text


def parse_condition(value: Span) -> Condition:
    wanted = "a stat, a comparison and a value, such as `weight < 150 lb`"
    value = value.within(0, len(value.text.removesuffix(",").rstrip()))
    subject, relation, operand, margin, line = _parse(value, "condition", wanted)
    assert subject and relation and operand
    return Condition(
        _span(subject, value),
        {"==": "=", "≤": "<=", "≥": ">=", "≠": "!="}.get(str(relation), str(relation)),
        _span(operand, value),
        _span(margin, value) if margin else None,
        _item(line, value) if line else None,
    )


def _parse(value: Span, start: str, wanted: str) -> list[Token | None]:
    children = _tree(value, start, wanted, _STARTS).children
    return [child if isinstance(child, Token) else None for child in children]


def _tree(value: Span, start: str, wanted: str, starts: tuple[str, ...]) -> Tree[Any]:
    if value.end - value.start > limits.VALUE_LENGTH:
        raise error_at("limit", f"a value may have {limits.VALUE_LENGTH:,} characters", value)
    try:
        return parser(*starts).parse(value.text, start)
    except UnexpectedInput:
        raise _malformed(value, wanted) from None


def _malformed(value: Span, wanted: str) -> DiagnosticError:
    hint = None
    if _SECOND_FIELD.search(value.text):
        hint = "put each input on its own line, or a `;` between them"
    elif _SECOND_CONDITION.search(value.text):
        hint = "write a line for each condition"
    elif re.search(r"\sstep\s", value.text, re.IGNORECASE):
        hint = "a range's step is written with `by`"
    elif cartridge := _CARTRIDGE.fullmatch(value.text):
        hint = f"leave out the length of the case: `{excerpt(cartridge[1])} {cartridge[2] or 'mm'}`"
    elif len(value.text) < _SHORT and (near := _NEAR_RANGE.fullmatch(value.text)):
        hint = f"an input's range is written `{near[1]}..{near[2]}`"
    found = f"`{excerpt(value.text)}`" if value.text else "nothing"
    return error_at("bad-value", f"expected {wanted}, but found {found}", value, hint)


def _number(numeral: str, value: Span) -> tuple[float, float]:
    """A numeral's value, and the place value of its last digit."""
    digits, _, exponent = "".join(numeral.lower().split()).partition("e")
    if _THOUSANDS.fullmatch(digits):
        digits = digits.replace(",", "")
    elif not _DECIMAL.fullmatch(digits):
        hint = "write it like 1,234.5"
        raise error_at("bad-value", f"`{excerpt(numeral)}` is not a clear number", value, hint)
    whole, _, decimals = digits.replace(",", ".").partition(".")
    number = float(f"{whole}.{decimals}e{exponent or 0}")
    if number > limits.MAGNITUDE or (number < 1 / limits.MAGNITUDE and digits.strip("0.,")):
        message = f"`{excerpt(numeral)}` is too {'large' if number > 1 else 'small'}"
        raise error_at("limit", message, value, "numbers run from a trillionth to a trillion")
    return number, float(f"1e{exponent or 0}") * 0.1 ** len(decimals)


def _span(token: Token, value: Span) -> Span:
    return value.within(start_of(token), start_of(token) + len(token))


def _item(token: Token, value: Span) -> Item:
    return Item(unquote(token) if token.type == "STRING" else str(token), _span(token, value))
