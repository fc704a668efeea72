"""Read a figure as people write it: in any unit, as a cartridge's name, or in rounds a minute."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from vdesign.base import resources
from vdesign.base.diagnostics import DiagnosticError, Fix, Hint, Suggestion, error_at, suggest
from vdesign.base.figures import exact
from vdesign.base.names import closest, excerpt, key
from vdesign.base.source import Span
from vdesign.runtime.program import Form, Measure
from vdesign.syntax.values import PER_MINUTE, Amount, nearest_rate, parse_amount, parse_frequency

_CALIBERS = ("cal", "caliber", "calibre")
_GAUGES = ("gauge", "gage", "ga", "bore")
# A gauge is the number of lead balls of that bore in a pound. One ball is this many inches wide.
_ONE_GAUGE = 1.67
_FINEST_GAUGE = 100
# Cartridges are named in millimeters below this figure, and in hundredths of an inch from it.
_SMALLEST_CALIBER = 17
_MOST_BARRELS = 6  # `2x20mm` is a pair of guns.
_CARTRIDGE = re.compile(
    r"(?P<figure>[0-9]*[.,]?[0-9]+)"
    r"(?:(?P<case>\s?(?:mm\s?)?[x×]\s?[0-9]+(?:[.,][0-9]+)?\s?(?:mm)?\s?(?:[hs]?r|r?b)?\b)"
    r"|(?P<charge>(?:[-–/][0-9]{2,4})+)"
    r"|[\s-]?(?P<unit>mm|cm|inch|in|cal(?:iber|ibre)?|gauge|ga)\b\.?)?"
    r"(?:\s*+(?!(?:to|step|l/?[0-9]+)\b)(?P<name>[a-z][\w&.'’()\s-]*))?",
    re.IGNORECASE,
)
# Much of Europe writes two thousand so.
_POINTED_THOUSANDS = re.compile(r"(?<![0-9.,])([1-9][0-9]{0,2})\.([0-9]{3})(?![0-9.,]|e[-+0-9])")
_MILLI = re.compile(r"m[JWT]s?")


def is_numeric(form: Form) -> bool:
    return form.sort in ("number", "whole", "rate")


def wanted(form: Form) -> str:
    if form.measure:
        example = "$10" if form.unit == "$" else f"10 {form.unit}"
        return f"{form.measure.dimension}, such as `{example}`"
    sorts = {"whole": "a whole number", "rate": "a whole number or 1/n", "number": "a number"}
    return sorts.get(form.sort, "a name")


def read_amount(value: Span, form: Form, spellings: tuple[str, ...]) -> Amount:
    """An amount in a form's unit. It may carry its own name, as in `TL8` or `6 shots`."""
    return in_unit(any_amount(value, form), form, spellings)


def any_amount(value: Span, form: Form) -> Amount:
    """A figure and its unit as written, less quotes, a trailing comma and a sheet's marks."""
    if value.text[0] in '"“' or value.text[-1] in ",*†":
        text = value.text.rstrip(" ,*†")
        is_quoted = len(text) > 2 and text[0] in '"“' and text[-1] in '"”'
        value = value.within(is_quoted, len(text) - is_quoted)
    special = _cartridge(value, form.measure) if form.measure else parse_frequency(value)
    return special or parse_amount(value, wanted(form))


def written_amount(value: Span, form: Form) -> Amount:
    """As `any_amount`, but refusing `2.000`, which may mean two or two thousand."""
    amount = any_amount(value, form)
    found = form.unit != "mm" and _POINTED_THOUSANDS.search(value.text)
    if found and (form.sort != "number" or found[2].endswith("00")):
        place, readings = value.within(*found.span()), [f"{found[1]},{found[2]}"]
        if form.sort == "number" or found[2] == "000":
            readings.append(exact(float(found[0])))
        advice = "write " + " or ".join(f"`{each}`" for each in readings)
        hint = Suggestion(advice, tuple(Fix(place, each) for each in readings))
        message = f"`{found[0]}` is ambiguous: the point may separate thousands or decimals"
        raise error_at("bad-value", message, value, hint)
    return amount


def spelled(amount: Amount) -> str:
    """The canonical spelling of an amount. A cartridge or a frequency stays as written."""
    return amount.text if amount.digits else " ".join(amount.span.text.split())


def in_unit(amount: Amount, form: Form, spellings: tuple[str, ...]) -> Amount:
    unit = amount.unit and " ".join(amount.unit.lower().replace(".", " ").split())
    if not unit:
        return amount
    if form.measure is None:
        if unit == PER_MINUTE and (form.sort == "rate" or "rof" in spellings):
            return amount._replace(number=nearest_rate(amount.number), unit="")
        if _is_named(unit, spellings):
            return amount
        message = f"`{spellings[0]}` is a plain number, and `{excerpt(amount.span.text)}` is not"
        raise error_at("wrong-unit", message, amount.span)
    unit = unit.replace(" per ", "/").replace(" /", "/").replace("/ ", "/")
    factor = _factor(amount, unit, form.measure, spellings[0])
    if factor == 1:
        return amount
    # Twelve digits drop the noise of conversion: 0.3 in is 7.62 mm, not 7.619999999999999.
    number = float(f"{amount.number * factor:.12g}")
    return amount._replace(number=number, last_digit=amount.last_digit * factor)


def _is_named(word: str, spellings: Iterable[str]) -> bool:
    """Whether a word is one of some names or the last word of one, or its singular."""
    names = (key(part) for name in spellings for part in (name, name.rpartition("_")[2]))
    return not {key(word), key(word) + "s"}.isdisjoint(names)


def _cartridge(value: Span, measure: Measure) -> Amount | None:
    """`.30-06`, `9x19mm`, `5.56 NATO`, `8.8 cm KwK 36`: the first figure, as written."""
    found = measure.symbol == "mm" and len(value.text) < 60 and _CARTRIDGE.fullmatch(value.text)
    if not found or not any(found.group("case", "charge", "name")):
        return None
    figure, name = parse_amount(value.within(*found.span("figure")), ""), found["name"] or ""
    in_inches = figure.number < 1
    is_known = bool(name) and is_maker(name.split()[0])
    if name and not is_known:
        if not (name[0].isupper() and (in_inches or found["unit"] or found["case"])):
            return None
        if name.lower() in measure.meanings or closest(name, measure.factors):
            return None
    if found["case"] and figure.digits.isdigit() and figure.number <= _MOST_BARRELS:
        message = f"`{value.text}` could be a cartridge, or {figure.digits} barrels"
        raise error_at("bad-value", message, value, "give the bore alone, with its unit")
    if found["charge"] and not _is_charge(found["figure"], found["charge"], name):
        return None
    if found["unit"] or found["case"] or in_inches:
        unit = found["unit"] or ("in" if in_inches else "mm")
    elif figure.number < _SMALLEST_CALIBER:
        unit = "mm"
    else:
        hint = suggest(value, f".{value.text}") if figure.digits.isdigit() else None
        message = f"`{value.text}` does not say whether it is in inches or millimeters"
        raise error_at("missing-unit", message, value, hint)
    return Amount(figure.number, figure.last_digit, unit, value)


def is_maker(word: str) -> bool:
    return key(word) in _makers()


@cache
def _makers() -> frozenset[str]:
    lines = resources.texts("rulebooks", ".txt")["cartridges.txt"].splitlines()
    return frozenset(key(word) for line in lines for word in line.partition("#")[0].split())


def _is_charge(figure: str, charge: str, name: str) -> bool:
    """Whether `.45-70` or `30-06` names a cartridge, rather than a range or a fraction."""
    if not figure.isdigit():
        return re.fullmatch(r"0?[.,][0-9]{2,3}", figure) is not None
    could_be_range = charge[0] == "/" or float(re.split("[-–/]", charge)[1]) > int(figure)
    return int(figure) >= _SMALLEST_CALIBER and bool(name or not could_be_range)


def _factor(amount: Amount, unit: str, measure: Measure, name: str) -> float:
    number, inch, span = amount.number, measure.factors.get("in"), amount.span
    if inch and (
        (unit in _CALIBERS and number >= 1) or (unit in _GAUGES and number > _FINEST_GAUGE)
    ):
        is_caliber = number >= _SMALLEST_CALIBER and number.is_integer()
        meant = f".{exact(number)} cal" if is_caliber else f"{exact(number)} mm"
        message = f"`{excerpt(span.text)}` would be {exact(number)} inches"
        raise error_at("bad-value", message, span, suggest(span, meant))
    if inch and unit in _GAUGES:
        if number <= 0 or span.text.lstrip("0").startswith((".", ",")):
            return inch  # The `.410 bore` is named for its width.
        return float(_ONE_GAUGE * inch / number ** (1 / 3) / number)
    if factor := measure.factors.get(unit):
        if _MILLI.fullmatch(amount.unit):
            message = f"`{amount.unit}` is a billionth of `M{amount.unit[1:]}`"
            hint = f"the letter case matters here: M is mega, and m milli; or use {measure.symbol}"
            raise error_at("unknown-unit", message, span, hint)
        return factor
    raise _unknown_unit(amount, unit, measure, name)


def _unknown_unit(amount: Amount, unit: str, measure: Measure, name: str) -> DiagnosticError:
    written, span = excerpt(amount.unit), amount.span
    hint: Hint = f"write it in {measure.symbol} or a unit like it"
    if meaning := measure.meanings.get(amount.unit) or measure.meanings.get(unit):
        message = f"`{name}` is {measure.dimension}, but `{written}` measures {meaning}"
        return error_at("wrong-unit", message, span, hint)
    # A slip seldom changes the first letter, and a prefix does: `millijoule` is no `kilojoule`.
    alike = {each: factor for each, factor in measure.factors.items() if each[0] == unit[0]}
    singulars = (each for each in alike if f"{each}s" in alike or each[-1] != "s")
    completions = {factor for each, factor in alike.items() if each.startswith(unit)}
    if "//" in unit:
        hint = "a comment starts with #"
    elif len(completions) < 2 and (match := closest(unit, singulars)) and match not in _CALIBERS:
        hint = suggest(span, amount._replace(unit=match).text)
    return error_at("unknown-unit", f"there is no unit `{written}`", span, hint)
