"""The book's pounds, yards and cubic feet as kilograms, metres and litres."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from vdesign.base.figures import figure
from vdesign.compiler import units
from vdesign.runtime.program import Form

_METRIC = {
    "oz": "g",
    "lb": "kg",
    "ton": "tonne",
    "in": "mm",
    "ft": "m",
    "yd": "m",
    "mile": "km",
    "cf": "l",
    "gal": "l",
    "yd/s": "m/s",
    "gal/s": "l/s",
    "mph": "km/h",
    "lbf": "N",
    "lbf*s": "N*s",
}
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_FIGURES = re.compile(rf"{_NUMBER}(?:/{_NUMBER})*")
_QUANTITY = re.compile(
    rf"(?<![\w.,/])({_NUMBER}) (lb·s|yd/s|gal/s|lb|yd|cf|gal|mph|yard|gallon|mile)s?(?![\w/·])"
)
_WORDS = {"lb·s": "lbf*s", "yard": "yd", "gallon": "gal"}


class Conversion(NamedTuple):
    factor: float
    unit: str

    def apply(self, shown: float | str) -> float | str:
        """A number, or the text that a rule prints for one, such as `480/3,300`."""
        if not isinstance(shown, str):
            return shown * self.factor
        if _FIGURES.fullmatch(shown):
            return "/".join(map(self.figure, shown.split("/")))
        return convert_prose(shown)

    def figure(self, written: str) -> str:
        return figure(float(written.replace(",", "")) * self.factor)


def conversion_of(form: Form) -> Conversion | None:
    """How a stat or an input goes metric, unless it has no need to."""
    # Pounds of force print as plain pounds.
    is_force = form.measure and form.measure.dimension == "a force"
    return _conversion(f"{form.unit}f" if is_force else _WORDS.get(form.unit, form.unit))


def convert_prose(text: str, kept: Iterable[str] = ()) -> str:
    """Convert the quantities in a sentence, except within some phrases."""

    def convert(found: re.Match[str]) -> str:
        conversion = found[1] and _conversion(_WORDS.get(found[2], found[2]))
        return f"{conversion.figure(found[1])} {conversion.unit}" if conversion else found[0]

    phrases = (re.escape(phrase) for phrase in kept if _QUANTITY.search(phrase))
    return re.sub("|".join([*phrases, _QUANTITY.pattern]), convert, text)


@cache
def _conversion(unit: str) -> Conversion | None:
    if unit not in _METRIC:
        return None
    source, target = units.parse(unit), units.parse(_METRIC[unit])
    assert source is not None and target is not None
    factor = units.factor(source, target)
    assert factor
    return Conversion(factor, _METRIC[unit].replace("*", "·"))
