"""Turn what a player typed into the value that the rules work with."""

from __future__ import annotations

import re

from vdesign.base.diagnostics import (
    Diagnostic,
    DiagnosticError,
    Fix,
    Hint,
    Suggestion,
    error_at,
    suggest,
)
from vdesign.base.figures import NOISE, exact, with_unit
from vdesign.base.names import closest, did_you_mean, excerpt, key, listing
from vdesign.base.source import Span
from vdesign.runtime.program import Choice, Form, Input, Measure
from vdesign.syntax.values import Amount, Item, parse_amount, parse_items, parse_text

_FLAGS = {"yes": True, "true": True, "no": False, "false": False}
_CALIBERS = ("cal", "caliber", "calibre")
_GAUGES = ("gauge", "gage", "ga", "bore")
# A gauge is the number of lead balls of that bore in a pound. One ball is this many inches wide.
_ONE_GAUGE = 1.67
_FINEST_GAUGE = 100
_NOT_COMMAS = re.compile(r"\band\b|[\s/&+]+", re.IGNORECASE)
_MOST_SUGGESTED = 5


def read_input(input_: Input, value: Span) -> object:
    """A number in the input's unit, a row's index, text, or the like. None means the default."""
    form, word = input_.form, key(value.text.rstrip(","))
    if not word:
        raise error_at("bad-value", f"`{input_.name}` has no value", value, allowed(input_))
    if word == "default" or (word == "none" and input_.optional):
        return None
    match form.sort:
        case "number" | "whole" | "rate":
            return number_for(input_, written_amount(value, form))
        case "text" | "design":
            return parse_text(value).strip() or None
        case "flag":
            return read_flag(input_.name, value)
    rows = _read_rows(input_, value)
    if form.sort == "lines":
        return rows
    return sum(1 << row for row in rows) if form.sort == "list" else rows[0]


def is_numeric(form: Form) -> bool:
    return form.sort in ("number", "whole", "rate")


def read_flag(name: str, value: Span) -> bool:
    if (flag := _FLAGS.get(key(parse_text(value)))) is None:
        raise error_at("bad-value", f"`{name}` is `yes` or `no`", value)
    return flag


def allowed(input_: Input) -> str:
    """A hint at what an input takes."""
    if input_.form.choice:
        return _all_of(input_.name, input_.form.choice)
    return f"give it {wanted(input_.form)}"


def wanted(form: Form) -> str:
    if form.measure:
        return f"{form.measure.dimension}, such as `{with_unit('10', form.unit)}`"
    sorts = {"whole": "a whole number", "rate": "a whole number or 1/n", "number": "a number"}
    return sorts.get(form.sort, "a name")


def number_for(input_: Input, written: Amount) -> float:
    """An amount in an input's unit, if the input can take it."""
    form, value = input_.form, written.span
    amount = in_unit(written, form, (input_.name, *input_.synonyms))
    if form.measure and not amount.unit and input_.name.lower() not in form.measure.factors:
        unit = "cal" if form.unit == "mm" and value.text.startswith(".") else form.unit
        hint = suggest(value, with_unit(value.text, unit), "write `{}`, or use another unit")
        raise error_at("missing-unit", f"`{input_.name}` needs a unit", value, hint)
    number = amount.number
    whole = 1 / number if form.sort == "rate" and 0 < number < 1 else number
    if form.sort != "number" and abs(whole - round(whole)) > NOISE:
        message = f"`{input_.name}` must be {wanted(form)}, not {excerpt(value.text)}"
        raise error_at("bad-value", message, value)
    return number


def read_amount(value: Span, form: Form, spellings: tuple[str, ...]) -> Amount:
    """An amount in a form's unit. It may carry its own name, as in `TL8` or `6 shots`."""
    return in_unit(written_amount(value, form), form, spellings)


def written_amount(value: Span, form: Form) -> Amount:
    if value.text[0] in '"“' or value.text.endswith(","):
        value = _unwrapped(value)
    return parse_amount(value, wanted(form))


def in_unit(amount: Amount, form: Form, spellings: tuple[str, ...]) -> Amount:
    value = amount.span
    unit = amount.unit and " ".join(amount.unit.lower().replace(".", " ").split())
    if not unit:
        return amount
    if form.measure is None:
        if {key(unit), key(unit) + "s"} & set(map(key, spellings)):
            return amount
        message = f"`{spellings[0]}` is a plain number, and takes no unit"
        raise error_at("wrong-unit", message, value, f"leave out `{excerpt(amount.unit)}`")
    factor = _factor(
        amount, unit.replace(" per ", "/").replace(" /", "/"), form.measure, spellings[0]
    )
    if factor == 1:
        return amount
    # Twelve digits drop the noise of conversion: 0.3 in is 7.62 mm, not 7.619999999999999.
    number = float(f"{amount.number * factor:.12g}")
    return amount._replace(number=number, last_digit=amount.last_digit * factor)


def _unwrapped(value: Span) -> Span:
    """Less a trailing comma, and quotes."""
    text = value.text.removesuffix(",").rstrip()
    quoted = len(text) > 2 and text[0] in '"“' and text[-1] in '"”'
    return value.within(quoted, len(text) - quoted)


def _factor(amount: Amount, unit: str, measure: Measure, name: str) -> float:
    number, inch = amount.number, measure.factors.get("in")
    if inch and (
        (unit in _CALIBERS and number >= 1) or (unit in _GAUGES and number > _FINEST_GAUGE)
    ):
        hint: Hint = suggest(amount.span, f".{exact(number).replace('.', '')} cal")
        message = f"`{excerpt(amount.span.text)}` would be {exact(number)} inches"
        raise error_at("bad-value", message, amount.span, hint)
    if inch and unit in _GAUGES:
        if number <= 0 or amount.span.text.lstrip("0").startswith((".", ",")):
            return inch  # The `.410 bore` is named for its width.
        return float(_ONE_GAUGE * inch / number ** (1 / 3) / number)
    if factor := measure.factors.get(unit.replace("/ ", "/")):
        return factor
    written = excerpt(amount.unit)
    hint = f"write it in {measure.symbol} or a unit like it"
    if meaning := measure.meanings.get(amount.unit) or measure.meanings.get(unit):
        message = f"`{name}` is {measure.dimension}, but `{written}` measures {meaning}"
        raise error_at("wrong-unit", message, amount.span, hint)
    singulars = (
        each for each in measure.factors if f"{each}s" in measure.factors or each[-1] != "s"
    )
    if "//" in unit:
        hint = "a comment starts with #"
    elif match := closest(unit, singulars):
        hint = suggest(amount.span, amount.span.text.replace(amount.unit, match))
    raise error_at("unknown-unit", f"there is no unit `{written}`", amount.span, hint)


def _read_rows(input_: Input, value: Span) -> tuple[int, ...]:
    assert input_.form.choice
    items = parse_items(value, f"a name for `{input_.name}`")
    if input_.form.sort == "choice" and len(items) > 1:
        hint = "for a family with each of them, put `or` between them"
        raise error_at("bad-value", f"`{input_.name}` takes one value, not a list", value, hint)
    if value.text[0] + value.text[-1] in ("[]", "()"):
        raise error_at("bad-value", "a list takes no brackets", value, "leave them out")
    rows: list[int] = []
    problems: list[Diagnostic] = []
    for item in items:
        try:
            row = read_row(input_.name, input_.form.choice, item)
            if row in rows:
                raise error_at("repeated-value", f"`{item.text}` is listed twice", item.span)
            rows.append(row)
        except DiagnosticError as error:
            problems += error.diagnostics
    if problems:
        raise DiagnosticError(*problems)
    return tuple(rows)


def read_row(name: str, choice: Choice, item: Item) -> int:
    row = choice.indexes.get(key(item.text))
    if row is None:
        message = f"`{name}` cannot be `{excerpt(item.text)}`"
        raise error_at("unknown-value", message, item.span, _suggestion(name, choice, item))
    if why := choice.off.get(row):
        raise error_at("unavailable", f"`{choice.names[row]}` {why}", item.span)
    return row


def _suggestion(name: str, choice: Choice, item: Item) -> Hint:
    """The rows that some unknown words may mean, or else all that they could have been."""
    written = item.text
    known = {**choice.described, **choice.indexes}
    spellings = {each: choice.names[row] for each, row in known.items() if row not in choice.off}
    words = [key(word) for word in _NOT_COMMAS.split(written) if word]
    if len(words) > 1 and all(word in spellings for word in words):
        return suggest(item.span, ", ".join(spellings[word] for word in words))
    wanted = key(written).removesuffix(key(name))  # as in `barrel: long barrel`
    longer = [row for each, row in spellings.items() if len(wanted) > 2 and wanted in each]
    likely = [spellings[wanted]] if wanted in spellings else list(dict.fromkeys(longer))
    if not 0 < len(likely) <= _MOST_SUGGESTED:
        likely = [spellings[match]] if (match := closest(wanted, spellings)) else []
    if len(likely) == 1:
        return suggest(item.span, likely[0])
    if likely:
        fixes = tuple(Fix(item.span, each) for each in likely)
        return Suggestion(f"it could be {listing(likely, 'or')}", fixes)
    return _all_of(name, choice)


def _all_of(name: str, choice: Choice) -> str:
    return did_you_mean("", choice.available) or f"`vdesign rules {name}` lists them all"
