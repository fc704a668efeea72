"""The book's pounds, yards and cubic feet as kilograms, metres and litres."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from vdesign.base.figures import figure, with_unit
from vdesign.runtime.program import Form
from vdesign.runtime.values import Quantity, Words, converted

# In the notation of `compiler.units`.
_METRIC = {
    "oz": "g",
    "lb": "kg",
    "ton": "tonne",
    "inch": "mm",
    "ft": "m",
    "yd": "m",
    "mile": "km",
    "cf": "litre",
    "gal": "litre",
    "yd/s": "m/s",
    "gal/s": "litre/s",
    "mph": "km/h",
    "lbf": "N",
    "lbf*s": "N*s",
}
_NOTATIONS = {"in": "inch", "lb·s": "lbf*s"}  # for the symbols that differ from their notation


class PrintedUnit(NamedTuple):
    symbol: str
    factor: float = 1  # from the rules' unit
    notation: str = ""  # empty if it is the rules' own unit

    def convert(self, words: Words) -> Words:
        """Convert text whose quantities are all in the rules' unit."""
        return converted(words, self.quantity) if self.notation else words

    def quantity(self, quantity: Quantity) -> Quantity:
        number = quantity.number * self.factor
        text = with_unit(figure(number), "" if quantity.bare else self.symbol)
        return Quantity(text, number, self.notation, quantity.bare)


def printed_unit(form: Form, metric: bool) -> PrintedUnit:
    """The unit in which a stat or an input is printed."""
    unit = form.unit
    if not (metric and form.measure):
        return _own_unit(unit)
    # Pounds of force print as plain pounds.
    notation = f"{unit}f" if form.measure.dimension == "a force" else _NOTATIONS.get(unit, unit)
    return _metric_unit(notation) if notation in _METRIC else _own_unit(unit)


def metric_words(words: Words) -> Words:
    """Convert the quantities in a rule's text. An author's own, such as "500 lb bomb", are kept."""
    return converted(words, _metric_quantity)


def _metric_quantity(quantity: Quantity) -> Quantity:
    if quantity.bare or quantity.unit not in _METRIC:
        return quantity
    return _metric_unit(quantity.unit).quantity(quantity)


_own_unit = cache(PrintedUnit)


@cache
def _metric_unit(notation: str) -> PrintedUnit:
    from vdesign.compiler import units

    source, target = units.parse(notation), units.parse(_METRIC[notation])
    assert source is not None and target is not None
    factor = units.factor(source, target)
    assert factor
    return PrintedUnit(units.symbol(target), factor, _METRIC[notation])
