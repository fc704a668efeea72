"""Units, in a pint registry of our own.

In pint's stock registry `kT` is a kilotesla and `G` a gauss, `cf` and `kWs` are missing, and
loading it takes longer than a whole build. So does importing pint, so its answers are cached as
plain data, and only a unit that no rule has yet used needs it.
"""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, cast

from attrs import frozen

from vdesign.base.cache import cached
from vdesign.runtime.program import Measure

if TYPE_CHECKING:
    import pint


@frozen
class Unit:
    notation: str  # pint's, which is the same for equal units
    scale: float  # its size in the base units
    dimension: str

    @property
    def dimensionless(self) -> bool:
        return not self.dimension

    def __mul__(self, other: Unit) -> Unit:
        return _named(f"({self.notation})*({other.notation})")

    def __truediv__(self, other: Unit) -> Unit:
        return _named(f"({self.notation})/({other.notation})")

    def __pow__(self, power: float) -> Unit:
        return _named(f"({self.notation})**({power:g})")


ONE = Unit("dimensionless", 1.0, "")


class _Definition(NamedTuple):
    symbol: str  # as rules write it, and as sheets print it
    meaning: str  # in pint's notation
    spellings: str  # what else players write; a plural `s` is always allowed


_DEFINITIONS = (
    _Definition("mm", "[length]", "millimeter, millimetre"),
    _Definition("cm", "10 * mm", "centimeter, centimetre"),
    _Definition("m", "1000 * mm", "meter, metre"),
    _Definition("km", "1000 * m", "kilometer, kilometre"),
    _Definition("inch", "25.4 * mm", 'in, inches, ", ”, ″, cal, caliber, calibre'),
    _Definition("ft", "12 * inch", "foot, feet, ', ’"),
    _Definition("yd", "3 * ft", "yard, hex, hexes"),
    _Definition("mile", "1760 * yd", "mi"),
    _Definition("lb", "[weight]", "pound"),
    _Definition("oz", "lb / 16", "ounce"),
    _Definition("grain", "lb / 7000", "gr"),
    _Definition("ton", "2000 * lb", "short ton"),
    _Definition("kg", "lb / 0.45359237", "kilogram, kilo"),
    _Definition("g", "kg / 1000", "gram"),
    _Definition("tonne", "1000 * kg", "t, metric ton"),
    _Definition("lbf", "[force]", "lb, pound"),
    _Definition("kgf", "lbf / 0.45359237", "kg"),
    _Definition("N", "kgf / 9.80665", "newton"),
    _Definition("kN", "1000 * N", "kilonewton"),
    _Definition("cf", "ft ** 3", "cu ft, ft3, ft³, ft^3, cubic foot, cubic feet"),
    _Definition("gal", "231 * inch ** 3", "gallon"),
    _Definition("litre", "1000 * cm ** 3", "l, liter"),
    _Definition("ml", "cm ** 3", "cc"),
    _Definition("m3", "m ** 3", "m³, m^3, cubic meter, cubic metre"),
    _Definition("s", "[time]", "sec, second"),
    _Definition("minute", "60 * s", "min"),
    _Definition("h", "60 * minute", "hr, hour"),
    _Definition("mph", "mile / h", ""),
    _Definition("kph", "km / h", "kmh"),
    _Definition("knot", "1852 * m / h", "kn, kt"),
    _Definition("fps", "ft / s", ""),
    _Definition("yps", "yd / s", ""),
    _Definition("gps", "gal / s", ""),
    _Definition("gpm", "gal / minute", ""),
    _Definition("G", "9.80665 * m / s ** 2", "gee, gravity, gravities"),
    _Definition("kJ", "[energy]", "kilojoule"),
    _Definition("J", "kJ / 1000", "joule"),
    _Definition("MJ", "1000 * kJ", "megajoule"),
    _Definition("GJ", "1000 * MJ", "gigajoule"),
    _Definition("TJ", "1000 * GJ", "terajoule"),
    _Definition("kWs", "kJ", ""),
    _Definition("kWh", "3600 * kJ", ""),
    _Definition("kW", "kJ / s", "kilowatt"),
    _Definition("W", "kW / 1000", "watt"),
    _Definition("MW", "1000 * kW", "megawatt"),
    _Definition("GW", "1000 * MW", "gigawatt"),
    _Definition("hp", "0.74569987158227 * kW", "horsepower"),
    _Definition("kT", "[explosive_yield]", "kiloton, kilotonne"),
    _Definition("MT", "1000 * kT", "megaton, megatonne"),
    _Definition("tnt", "kT / 1000", "t, ton, tonne"),
    _Definition("light_second", "299792.458 * km", "ls, light second"),
    _Definition("dollar", "[money]", "$, usd"),
)
_PRINTED = {"dollar": "$", "inch": "in", "lbf": "lb", "light_second": "light-seconds", "litre": "l"}
_DIMENSIONS = {
    "a length": "mm",
    "a weight": "lb",
    "a force": "lbf",
    "a volume": "cf",
    "a time": "s",
    "a speed": "yps",
    "a flow": "gps",
    "an acceleration": "G",
    "an energy": "kJ",
    "a power": "kW",
    "a yield": "kT",
    "a price": "dollar",
}
_WORD = re.compile(r"[^*/]+")


@cache
def _registry() -> pint.UnitRegistry[float]:
    import pint

    units: pint.UnitRegistry[float] = pint.UnitRegistry(None)
    for definition in _DEFINITIONS:
        units.define(f"{definition.symbol} = {definition.meaning}")
    return units


def _ask_pint(notation: str) -> Unit:
    unit = _registry().parse_units(notation)
    scale, _ = _registry().get_root_units(unit)
    dimension = " ".join(f"{name}{power:g}" for name, power in sorted(unit.dimensionality.items()))
    return Unit(f"{unit:C}" or ONE.notation, float(cast(float, scale)), dimension)


@cache
def _simple_units() -> dict[str, Unit]:
    return cached(lambda: {each: _ask_pint(each) for each in symbols()}, "units")


@cache
def _named(notation: str) -> Unit:
    return _simple_units().get(notation) or cached(lambda: _ask_pint(notation), "unit", notation)


@cache
def _spellings() -> list[tuple[str, str]]:
    """Each spelling in lower case, with the symbol that it means. Earlier ones win a clash."""
    pairs = [(each.symbol.lower(), each.symbol) for each in _DEFINITIONS]
    for each in _DEFINITIONS:
        pairs += [(word, each.symbol) for word in each.spellings.split(", ") if word]
    return pairs + [(f"{word}s", symbol) for word, symbol in pairs if len(word) > 1]


def symbols() -> list[str]:
    return [definition.symbol for definition in _DEFINITIONS]


@cache
def parse(written: str) -> Unit | None:
    """A unit as a rule writes it: `yd`, `$`, `lb/cf`, `lbf*s`, or "" for a plain number."""
    known = dict(reversed(_spellings())) | {symbol: symbol for symbol in symbols()}
    try:
        spelled = _WORD.sub(lambda word: known.get(word[0]) or known[word[0].lower()], written)
    except KeyError:
        return None
    return _named(spelled) if spelled else ONE


def factor(source: Unit, target: Unit) -> float | None:
    """What turns a figure in one unit into the other, or None if they measure different things."""
    if source.dimension != target.dimension:
        return None
    return _without_noise(source.scale / target.scale)


def _without_noise(number: float) -> float:
    return float(f"{number:.15g}")


@cache
def symbol(unit: Unit) -> str:
    """The unit as sheets and messages print it."""
    compact = unit.notation.replace("**", "^").replace("*", "·").replace("dimensionless", "")
    return re.sub(r"[^\W\d]\w*", lambda word: _PRINTED.get(word[0], word[0]), compact)


@cache
def _dimension(unit: Unit) -> str | None:
    return next((name for name, of in _DIMENSIONS.items() if factor(_named(of), unit)), None)


@cache
def _meanings() -> dict[str, str]:
    cased = [(symbol, symbol) for symbol in symbols() if not symbol.islower()]  # `G` is not `g`.
    pairs = [*reversed(_spellings()), *cased]
    return {word: _dimension(_named(symbol)) or "" for word, symbol in pairs}


@cache
def measure(unit: Unit) -> Measure:
    """All that reading a figure in this unit takes."""
    factors = {symbol(unit).lower(): 1.0, symbol(unit).lower().replace("·", "*"): 1.0}
    times = [(word, of) for word, of in _spellings() if _dimension(_named(of)) == "a time"]
    in_a_second = unit * _named("s")
    for word, of in _spellings():
        if simple := factor(_named(of), unit):
            factors.setdefault(word, simple)
        elif _named(of).dimension == in_a_second.dimension:
            for per, time in times:
                rate = _named(of).scale / _named(time).scale / unit.scale
                factors.setdefault(f"{word}/{per}", _without_noise(rate))
    return Measure(symbol(unit), _dimension(unit) or f"in {symbol(unit)}", factors, _meanings())
