"""The book's pounds, yards and cubic feet as kilograms, metres and litres."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from vdesign.base.figures import figure, with_unit
from vdesign.base.tables import Cell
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
_NOTATIONS = {"in": "inch", "lb·s": "lbf*s"}  # of the symbols that are not their own


class MetricUnit(NamedTuple):
    factor: float
    notation: str
    symbol: str

    def apply(self, quantity: Quantity) -> Quantity:
        number = quantity.number * self.factor
        text = with_unit(figure(number), "" if quantity.bare else self.symbol)
        return Quantity(text, number, self.notation, quantity.bare)


def metric_cell(cell: Cell, form: Form) -> Cell:
    if cell.unit and (conversion := conversion_of(form)):
        if isinstance(cell.value, int | float):
            return Cell(cell.value * conversion.factor, conversion.symbol, cell.mark)
        return Cell(converted(cell.value, conversion.apply), conversion.symbol, cell.mark)
    return cell._replace(value=metric_words(cell.value))


def metric_words(words: Words) -> Words:
    """The rules' words in metric units. The author's own, such as "500 lb bomb", are kept."""
    return converted(words, _metric_quantity)


def conversion_of(form: Form) -> MetricUnit | None:
    """How a stat or an input goes metric, unless it has no need to."""
    # Pounds of force print as plain pounds.
    is_force = form.measure and form.measure.dimension == "a force"
    return _conversion(f"{form.unit}f" if is_force else _NOTATIONS.get(form.unit, form.unit))


def _metric_quantity(quantity: Quantity) -> Quantity:
    conversion = None if quantity.bare else _conversion(quantity.unit)
    return conversion.apply(quantity) if conversion else quantity


@cache
def _conversion(notation: str) -> MetricUnit | None:
    if notation not in _METRIC:
        return None
    from vdesign.compiler import units

    source, target = units.parse(notation), units.parse(_METRIC[notation])
    assert source is not None and target is not None
    factor = units.factor(source, target)
    assert factor
    return MetricUnit(factor, _METRIC[notation], units.symbol(target))
