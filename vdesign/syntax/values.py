"""Parse the value of one line of a design, by the start symbol that its input's type picks."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from lark import Token, UnexpectedInput

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, Hint, error_at, suggest
from vdesign.base.names import excerpt
from vdesign.base.source import Span
from vdesign.syntax.designs import start_of
from vdesign.syntax.parsers import parser, unquote

_ZEROS = str.maketrans("123456789", "0" * 9)
_STARTS = ("amount", "items", "rate", "condition", "alternatives")
_OPENERS = re.compile(r"\.\.|…|(?<![\w-])(?:or|any)(?![\w-])", re.IGNORECASE)
_NEAR_RANGE = re.compile(
    r"(\D{0,3}?([1-9][0-9,.]*+)[a-z ]*?) *(?:-|–|\bto\b) *(\D{0,3}?([1-9][0-9,.]*+)[a-z /]*)", re.I
)
_COUNT = re.compile(
    r"""(?P<number>[0-9]++(?:,[0-9]{3}(?![0-9]))*+(?:\.[0-9]++)?+) \s*+ (?:[x×*](?![^\W\d])\s*+)?
    (?P<name>["“][^"”]*+["”](?:\s++rounds?)? | (?!and\s)[^\W\d](?:(?!\sand\s)[^,+&:])*+)?
    \s*+ (?:,\s*+(?:and\s)? | and\s | [+&] | $) \s*+""",
    re.VERBOSE | re.IGNORECASE,
)
_ROUNDS = re.compile(r"(?:^|\s)rounds?$", re.IGNORECASE)
_SHORT = 50
_WORD = r"[a-z]+\.?"
_FREQUENCY = re.compile(
    rf"(?P<count>[0-9][0-9,. ]*?|one) ?(?:(?P<word>rp[ms]|spm)\.?|(?:{_WORD} ?)??"
    rf"(?:/|(?<![a-z])(?:per|an?|every|each|in) ) ?(?P<times>[0-9][0-9.,]*)? ?(?P<time>{_WORD}))",
    re.IGNORECASE,
)
_SECONDS = dict.fromkeys(("s", "sec", "secs", "second", "seconds", "turn", "turns", "rps"), 1)
_SECONDS |= dict.fromkeys(("min", "mins", "minute", "minutes", "rpm", "spm"), 60)
_INCH_MARKS = "\"”″'’"

PER_MINUTE = "rpm"
_THOUSANDS = re.compile(r"[1-9][0-9]*(?:,[0-9]{3})+(?:\.[0-9]+)?")
_FRACTION = re.compile(r"[/¼-¾⅐-⅞]")
_RELATIONS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!="}
_DECIMAL = re.compile(r"[0-9]*(?:[.,][0-9]+)?")
_QUOTED = re.compile(r"""["“”„].*["“”]""")
_SECOND_CONDITION = re.compile(r"\band\b[^<>=≤≥≠]{1,40}[<>=≤≥≠]")
_SECOND_FIELD = re.compile(r"[,\s][^\W\d]\w*\s*:")


class Amount(NamedTuple):
    number: float
    last_digit: float  # the place value of the last digit written
    unit: str  # as written before or after the number, or ""
    span: Span
    digits: str = ""  # the number as written, in the canonical notation

    @property
    def text(self) -> str:
        """The canonical spelling, in the author's digits and unit."""
        if self.unit == "$":
            return f"${self.digits}".replace("$-", "-$")
        if self.unit.upper() == "L" and self.span.text[0] in "Ll":
            return f"L/{self.digits}"
        return f"{self.digits}{' ' * (self.unit not in _INCH_MARKS)}{self.unit}"


class Item(NamedTuple):
    text: str
    span: Span


class Count(NamedTuple):
    number: float
    name: Item | None


class ParsedCondition(NamedTuple):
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
    """A quick test of whether `parse_alternatives` could find more than a plain value."""
    return _OPENERS.search(text) is not None


def parse_alternatives(value: Span) -> list[Alternative]:
    wanted = "values with `or` between them, or a range such as `10..50 by 5`"
    parts = _parse_list(value, "alternatives", wanted)
    triples = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [Alternative(first, last, step) for first, last, step in triples if first]


def parse_amount(value: Span, wanted: str) -> Amount:
    sign, prefix, numeral, *divisor, measure = _texts(value, "amount", wanted)
    if (measure and prefix) or "#" in value.text:  # The lexer would skip a comment.
        raise _malformed(value, wanted)
    number, last_digit, digits = _mixed(numeral, value) or _number(numeral, value)
    if divisor:
        under, _, below = _number(divisor[0], value)
        number, last_digit, digits = number / _divisor(under, value), 0, f"{digits}/{below}"
    if sign and sign != "+":
        number, digits = -number, f"-{digits}"
    unit = " ".join((prefix or measure).strip("-/").split())
    return Amount(number, last_digit, unit, value, digits)


def parse_frequency(value: Span) -> Amount | None:
    """`550 rpm`, `1200/min` or `1 shot per 2 seconds`, as so many a minute."""
    found = len(value.text) < _SHORT and _FREQUENCY.fullmatch(" ".join(value.text.split()))
    unit = (found["word"] or found["time"]).lower().strip(".") if found else ""
    if not (found and (seconds := _SECONDS.get(unit))):
        return None
    count = _number("1" if found["count"].isalpha() else found["count"], value)[0]
    time = _divisor(_number(found["times"] or "1", value)[0], value)
    return Amount(60 * count / (time * seconds), 0, PER_MINUTE, value)


def nearest_rate(per_minute: float) -> float:
    """Shots a second: a whole number, or 1/n."""
    rate = per_minute / 60
    if rate >= 1 or not rate:
        return float(int(rate + 0.5))
    return 1 / int(1 / rate + 0.5)


def parse_rate(value: Span) -> float:
    """Shots per second, from RoF as a sheet prints it."""
    if _QUOTED.fullmatch(value.text):
        value = value.within(1, len(value.text) - 1)
    if frequency := parse_frequency(value):
        return nearest_rate(frequency.number)
    count, sign, time, mark = _texts(value, "rate", "a rate of fire, such as `8`, `3~` or `1/6`")
    shots = 1 if sign == ":" else _number(count, value)[0]
    seconds = _divisor(_number(time, value)[0], value) if time else 1
    return 1 if mark and mark != "~" else shots / seconds


def parse_items(value: Span, wanted: str) -> list[Item]:
    return [_item(each) for each in _parse_list(value, "items", wanted) if each]


def parse_counts(value: Span) -> list[Count]:
    """`25 APFSDS, 12 HEAT`, or one number alone."""
    text, start, counts = value.text, 0, list[Count]()
    while start < len(text) and (found := _COUNT.match(text, start)):
        numeral, written = value.within(*found.span("number")), found["name"] or ""
        number = _number(numeral.text, numeral)[0]
        if number < 1 or "." in numeral.text:  # `2.000` may be two, or two thousand.
            message = f"a count must be a whole number from 1, not {excerpt(numeral.text)}"
            raise error_at("bad-value", message, numeral)
        start, name = found.end(), _ROUNDS.sub("", written.rstrip())
        if not name and (counts or start < len(text)):
            raise error_at("bad-value", "in a list, each number needs a name after it", numeral)
        span = value.within(found.start("name"), found.start("name") + len(name))
        counts.append(Count(number, Item(parse_text(span), span) if name else None))
    if start < len(text) or not counts:
        raise _malformed(value, "a number, or numbers with names, such as `25 AP, 12 HE`")
    return counts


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


def parse_condition(value: Span) -> ParsedCondition:
    wanted = "a stat, a comparison and a value, such as `weight < 150 lb`"
    value = value.within(0, len(value.text.removesuffix(",").rstrip()))
    subject, relation, operand, margin, line = _parse(value, "condition", wanted)
    assert subject and relation and operand
    sign = _RELATIONS.get(relation.text, relation.text)
    return ParsedCondition(subject, sign, operand, margin, line and _item(line))


def _parse(value: Span, start: str, wanted: str) -> list[Span | None]:
    """The tokens of a value, with None for each optional one that is absent."""
    if len(text := value.text) > limits.VALUE_LENGTH:
        raise error_at("limit", f"a value may have {limits.VALUE_LENGTH:,} characters", value)
    if (places := _places(text.translate(_ZEROS), start)) is None:
        raise _malformed(value, wanted)
    return [place and value.within(*place) for place in places]


@lru_cache(maxsize=1024)
def _places(shape: str, start: str) -> list[tuple[int, int] | None] | None:
    """The place of each token. Values that differ only in their digits parse alike."""
    try:
        tokens = parser(*_STARTS).parse(shape, start).children
    except UnexpectedInput:
        return None
    return [(start_of(t), start_of(t) + len(t)) if isinstance(t, Token) else None for t in tokens]


def _texts(value: Span, start: str, wanted: str) -> list[str]:
    return [each.text if each else "" for each in _parse(value, start, wanted)]


def _parse_list(value: Span, start: str, wanted: str) -> list[Span | None]:
    """A list's last item could swallow a second input on the same line."""
    if _SECOND_FIELD.search(value.text) and not _QUOTED.search(value.text):
        raise _malformed(value, wanted)
    return _parse(value, start, wanted)


def _malformed(value: Span, wanted: str) -> DiagnosticError:
    hint: Hint = None
    if _SECOND_FIELD.search(value.text):
        hint = "put each input on its own line, or a `;` between them"
    elif _SECOND_CONDITION.search(value.text):
        hint = "write a line for each condition"
    elif re.search(r"\sstep\s", value.text, re.IGNORECASE):
        hint = "a range's step is written with `by`"
    elif len(value.text) < _SHORT and (near := _NEAR_RANGE.fullmatch(value.text)):
        low, high = (digits.split(".")[0].replace(",", "") for digits in near.group(2, 4))
        if int(low) < int(high):
            hint = suggest(value, f"{near[1]}..{near[3]}", "a range is written `{}`")
    found = f"`{excerpt(value.text)}`" if value.text else "nothing"
    return error_at("bad-value", f"expected {wanted}, but found {found}", value, hint)


def _mixed(numeral: str, value: Span) -> tuple[float, float, str] | None:
    """As `_number`, for `1-1/2` or `¾`. None for a numeral with no fraction."""
    if not _FRACTION.search(numeral):
        return None
    spaced = re.sub(r"[¼-¾⅐-⅞]", r" \g<0>", numeral)
    *whole, top, bottom = re.findall("[0-9]+", unicodedata.normalize("NFKD", spaced))
    number = sum(map(int, whole)) + int(top) / _divisor(int(bottom), value)
    return number, 0, "-".join([*whole, f"{top}/{bottom}"])


def _divisor(number: float, value: Span) -> float:
    if not number:
        raise error_at("bad-value", f"`{excerpt(value.text)}` divides by zero", value)
    return number


def _number(numeral: str, value: Span) -> tuple[float, float, str]:
    """A numeral's value, the place value of its last digit, and its canonical spelling."""
    spelled = "".join(numeral.split())
    digits, _, exponent = spelled.lower().partition("e")
    if _THOUSANDS.fullmatch(digits):
        digits = digits.replace(",", "")
    elif _DECIMAL.fullmatch(digits):
        digits, spelled = digits.replace(",", "."), spelled.replace(",", ".")
    else:
        hint = "write it like 1,234.5"
        raise error_at("bad-value", f"`{excerpt(numeral)}` is not a clear number", value, hint)
    whole, _, decimals = digits.partition(".")
    number = float(f"{whole}.{decimals}e{exponent or 0}")
    if number > limits.MAGNITUDE or (number < 1 / limits.MAGNITUDE and digits.strip("0.")):
        message = f"`{excerpt(numeral)}` is too {'large' if number > 1 else 'small'}"
        raise error_at("limit", message, value, "numbers run from a trillionth to a trillion")
    return number, float(f"1e{exponent or 0}") * 0.1 ** len(decimals), spelled


def _item(token: Span) -> Item:
    return Item(unquote(token.text) if token.text[0] in '"“”„' else token.text, token)
