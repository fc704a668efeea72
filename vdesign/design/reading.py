"""Turn what a player typed into the value that the rules work with."""

from __future__ import annotations

import re
from collections.abc import Iterable

from vdesign.base.diagnostics import (
    DiagnosticError,
    Fix,
    Hint,
    Problems,
    Suggestion,
    error_at,
    suggest,
)
from vdesign.base.figures import NOISE, with_unit
from vdesign.base.names import closest, did_you_mean, excerpt, key, listing, title_key
from vdesign.base.source import Span
from vdesign.design.measures import in_unit, spelled, wanted, written_amount
from vdesign.runtime.primitives import Converted, Written
from vdesign.runtime.program import Choice, Form, Input
from vdesign.syntax.values import PER_MINUTE, Amount, Item, parse_counts, parse_items, parse_text

_FLAGS = {"yes": True, "true": True, "no": False, "false": False}
_NOT_COMMAS = re.compile(r"\band\b|[\s/&+]+", re.IGNORECASE)
_MOST_SUGGESTED = 5
_DIGIT = re.compile("[0-9]")
_BRACKETED = re.compile(r"([^()]+)\(([^()]+)\)")
_PUNCTUATION = re.compile(r"[(),]")


def read_input(input_: Input, value: Span) -> object:
    """A number in the input's unit, a row's index, text, or the like. None means the default."""
    form, word = input_.form, key(value.text.rstrip(","))
    if not word:
        raise error_at("bad-value", f"`{input_.name}` has no value", value, allowed(input_))
    if word == "default" or (word == "none" and input_.optional):
        return None
    match form.sort:
        case "number" | "whole" | "rate":
            return _keeping_spelling(input_, written_amount(value, form))
        case "text" | "design":
            return parse_text(value).strip() or None
        case "flag":
            return read_flag(input_.name, value)
        case "counts":
            return tuple((number, name and name.text) for number, name in parse_counts(value))
        case "entries":
            return _read_titles(value)
    if input_.conversions and (figure := _converted(input_, value)):
        return figure
    rows = _read_rows(input_, value)
    if form.sort == "lines":
        return rows
    return sum(1 << row for row in rows) if form.sort == "list" else rows[0]


def _read_titles(value: Span) -> tuple[str, ...]:
    titles: dict[str, str] = {}
    for text, span in parse_items(value, "names with commas between them"):
        if title_key(text) in titles:
            raise error_at("repeated-value", f'"{excerpt(text)}" is listed twice', span)
        titles[title_key(text)] = text
    return tuple(titles.values())


def read_flag(name: str, value: Span) -> bool:
    if (flag := _FLAGS.get(key(parse_text(value)))) is None:
        raise error_at("bad-value", f"`{name}` is `yes` or `no`", value)
    return flag


def allowed(input_: Input) -> str:
    """A hint at what an input takes."""
    if input_.form.choice:
        return _all_of(input_.name, input_.form.choice)
    return f"give it {wanted(input_.form)}"


def number_for(input_: Input, written: Amount) -> float:
    """An amount in an input's unit, if the input can take it."""
    form, value = input_.form, written.span
    counted = (word for word in input_.about.split() if written.unit and word.endswith("s"))
    amount = in_unit(written, form, (input_.name, *input_.synonyms, *counted))
    if form.measure and not amount.unit and input_.name.lower() not in form.measure.factors:
        unit = "cal" if form.unit == "mm" and value.text.lstrip("0")[:1] == "." else form.unit
        hint = suggest(value, with_unit(value.text, unit), "write `{}`, or use another unit")
        raise error_at("missing-unit", f"`{input_.name}` needs a unit", value, hint)
    number = amount.number
    is_rate = form.sort == "rate" or written.unit == PER_MINUTE
    whole = 1 / number if is_rate and 0 < number < 1 else number
    if form.sort != "number" and abs(whole - round(whole)) > NOISE:
        message = f"`{input_.name}` must be {wanted(form)}, not {excerpt(value.text)}"
        raise error_at("bad-value", message, value)
    return number


def _keeping_spelling(input_: Input, amount: Amount) -> float:
    """The number, which keeps its author's spelling if that is not in the input's own unit."""
    number, unit = number_for(input_, amount), input_.form.unit
    if not unit or (amount.digits and number == amount.number):
        return number
    written = Written(number)
    written.text = spelled(amount)
    return written


def _converted(input_: Input, value: Span) -> Converted | None:
    """A choice that is given by a figure, such as `barrel: 24 in`."""
    assert input_.form.choice
    if not _DIGIT.search(value.text) or find_row(input_.form.choice, value.text, ()) is not None:
        return None
    amount, refusal = written_amount(value, Form("number")), None
    for clause, (names, form) in enumerate(input_.conversions if amount.unit else ()):
        try:
            number = in_unit(amount, form, names).number
        except DiagnosticError as error:
            refusal = error
            continue
        if number <= 0:
            raise error_at("out-of-range", f"`{input_.name}` must be more than 0", value)
        return Converted(clause, number, spelled(amount))
    units = listing((form.unit or names[0] for names, form in input_.conversions), "or")
    raise refusal or error_at(
        "missing-unit", f"`{input_.name}` needs a unit, such as {units}", value
    )


def _read_rows(input_: Input, value: Span) -> tuple[int, ...]:
    assert input_.form.choice
    items = read_items(input_, value)
    if input_.form.sort == "choice" and len(items) > 1:
        hint = "for a family with each of them, put `or` between them"
        raise error_at("bad-value", f"`{input_.name}` takes one value, not a list", value, hint)
    if value.text[0] + value.text[-1] in ("[]", "()"):
        raise error_at("bad-value", "a list takes no brackets", value, "leave them out")
    rows: list[int] = []
    problems = Problems()
    for item in items:
        with problems:
            advice = input_.advice and input_.advice.get(key(item.text))
            if advice and key(item.text) not in input_.form.choice.indexes:
                raise error_at("unknown-value", _cannot_be(input_.name, item), item.span, advice)
            row = read_row(input_.name, input_.form.choice, item, input_.synonyms)
            if row in rows:
                raise error_at("repeated-value", f"`{item.text}` is listed twice", item.span)
            rows.append(row)
    problems.raise_if_any()
    return tuple(rows)


def read_items(input_: Input, value: Span) -> list[Item]:
    """The names in a list. The one name of a plain choice may have a comma in it."""
    items, choice = parse_items(value, f"a name for `{input_.name}`"), input_.form.choice
    is_one = choice and input_.form.sort == "choice" and len(items) > 1
    if choice and is_one and find_row(choice, value.text, ()) is not None:
        return [Item(value.text, value)]
    return items


def find_row(choice: Choice, text: str, nouns: Iterable[str]) -> int | None:
    """The row with this name or description, even as a sheet words it: `long barrel`."""
    if (row := choice.indexes.get(key(text))) is not None:
        return row
    nouns = [key(word) for noun in nouns for word in (noun, noun.split("_")[0])]
    plain = key(_PUNCTUATION.sub("", text))
    stems = (plain.removesuffix(each) for noun in nouns for each in (noun, noun.removesuffix("s")))
    for stem in (plain, *stems):
        if (row := choice.indexes.get(stem, choice.described.get(stem))) is not None:
            return row
    if pair := _BRACKETED.fullmatch(text):
        rows = {find_row(choice, half, nouns) for half in pair.groups()}
        if key(pair[2]) == "".join(key(word)[:1] for word in re.split(r"[\s-]", pair[1])):
            rows.discard(None)
        return rows.pop() if len(rows) == 1 else None
    return choice.described.get(key(text))


def read_row(name: str, choice: Choice, item: Item, synonyms: Iterable[str] = ()) -> int:
    row = find_row(choice, item.text, (name, *synonyms))
    if row is None:
        hint = _suggestion(name, choice, item)
        raise error_at("unknown-value", _cannot_be(name, item), item.span, hint)
    if why := choice.off.get(row):
        raise error_at("unavailable", f"`{choice.names[row]}` {why}", item.span)
    return row


def _cannot_be(name: str, item: Item) -> str:
    return f"`{name}` cannot be `{excerpt(item.text)}`"


def _suggestion(name: str, choice: Choice, item: Item) -> Hint:
    """A hint for an unknown value: the likely rows, or else a list of them all."""
    written = item.text
    known = {**choice.described, **choice.indexes}
    spellings = {each: choice.names[row] for each, row in known.items() if row not in choice.off}
    words = [key(word) for word in _NOT_COMMAS.split(written) if word]
    if len(words) > 1 and all(word in spellings for word in words):
        return suggest(item.span, ", ".join(spellings[word] for word in words))
    stem = key(written).removesuffix(key(name))
    longer = (row for each, row in spellings.items() if len(stem) > 2 and stem in each)
    likely = list(dict.fromkeys(longer))
    if not 0 < len(likely) <= _MOST_SUGGESTED:
        likely = [spellings[match]] if (match := closest(stem, spellings)) else []
    if len(likely) == 1:
        return suggest(item.span, likely[0])
    if likely:
        fixes = tuple(Fix(item.span, each) for each in likely)
        return Suggestion(f"it could be {listing(likely, 'or')}", fixes)
    return _all_of(name, choice)


def _all_of(name: str, choice: Choice) -> str:
    return did_you_mean("", choice.available) or f"`vdesign rules {name}` lists them all"
