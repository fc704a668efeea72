"""Units, in a pint registry of our own.

In pint's stock registry `kT` is a kilotesla and `G` a gauss, `cf` and `kWs` are missing, and
loading it takes longer than a whole build. So does importing pint, so its answers are cached as
plain data, and only a unit that no rule has yet used needs it.
"""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, cast

from attrs import frozen

from vdesign.base.cache import cached
from vdesign.runtime.program import Measure

if TYPE_CHECKING:
    import pint


@frozen
class Unit:
    notation: str  # pint's, which is the same for equal units
    scale: float  # its size in the base units
    dimension: str  # empty for a plain number

    def __mul__(self, other: Unit) -> Unit:
        return _named(f"({self.notation})*({other.notation})")

    def __truediv__(self, other: Unit) -> Unit:
        return _named(f"({self.notation})/({other.notation})")

    def __pow__(self, power: float) -> Unit:
        return _named(f"({self.notation})**({power:g})")


ONE = Unit("dimensionless", 1.0, "")

# By the symbol that rules write: its meaning in pint's notation, and what else players write for
# it. A plural `s` is always allowed.
SYMBOLS = {
    "mm": ("[length]", "millimeter, millimetre"),
    "cm": ("10 * mm", "centimeter, centimetre"),
    "m": ("1000 * mm", "meter, metre"),
    "km": ("1000 * m", "kilometer, kilometre"),
    "inch": ("25.4 * mm", 'in, inches, ", ”, ″, cal, caliber, calibre'),
    "ft": ("12 * inch", "foot, feet, ', ’"),
    "yd": ("3 * ft", "yard, hex, hexes"),
    "mile": ("1760 * yd", "mi"),
    "lb": ("[weight]", "pound"),
    "oz": ("lb / 16", "ounce"),
    "grain": ("lb / 7000", "gr"),
    "ton": ("2000 * lb", "short ton"),
    "kg": ("lb / 0.45359237", "kilogram, kilo"),
    "g": ("kg / 1000", "gram"),
    "tonne": ("1000 * kg", "t, metric ton"),
    "lbf": ("[force]", "lb, pound"),
    "kgf": ("lbf / 0.45359237", "kg"),
    "N": ("kgf / 9.80665", "newton"),
    "kN": ("1000 * N", "kilonewton"),
    "cf": ("ft ** 3", "cu ft, ft3, ft³, ft^3, cubic foot, cubic feet"),
    "gal": ("231 * inch ** 3", "gallon"),
    "litre": ("1000 * cm ** 3", "l, liter"),
    "ml": ("cm ** 3", "cc"),
    "m3": ("m ** 3", "m³, m^3, cubic meter, cubic metre"),
    "s": ("[time]", "sec, second"),
    "minute": ("60 * s", "min"),
    "h": ("60 * minute", "hr, hour"),
    "mph": ("mile / h", ""),
    "kph": ("km / h", "kmh"),
    "knot": ("1852 * m / h", "kn, kt"),
    "fps": ("ft / s", ""),
    "yps": ("yd / s", ""),
    "gps": ("gal / s", ""),
    "gpm": ("gal / minute", ""),
    "G": ("9.80665 * m / s ** 2", "gee, gravity, gravities"),
    "kJ": ("[energy]", "kilojoule"),
    "J": ("kJ / 1000", "joule"),
    "MJ": ("1000 * kJ", "megajoule"),
    "GJ": ("1000 * MJ", "gigajoule"),
    "TJ": ("1000 * GJ", "terajoule"),
    "kWs": ("kJ", ""),
    "kWh": ("3600 * kJ", ""),
    "kW": ("kJ / s", "kilowatt"),
    "W": ("kW / 1000", "watt"),
    "MW": ("1000 * kW", "megawatt"),
    "GW": ("1000 * MW", "gigawatt"),
    "hp": ("0.74569987158227 * kW", "horsepower"),
    "kT": ("[explosive_yield]", "kiloton, kilotonne"),
    "MT": ("1000 * kT", "megaton, megatonne"),
    "tnt": ("kT / 1000", "t, ton, tonne"),
    "light_second": ("299792.458 * km", "ls, light second"),
    "dollar": ("[money]", "$, usd"),
}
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
    for name, (meaning, _) in SYMBOLS.items():
        units.define(f"{name} = {meaning}")
    return units


def _ask_pint(notation: str) -> Unit:
    unit = _registry().parse_units(notation)
    scale, _ = _registry().get_root_units(unit)
    dimension = " ".join(f"{name}{power:g}" for name, power in sorted(unit.dimensionality.items()))
    return Unit(f"{unit:C}" or ONE.notation, float(cast(float, scale)), dimension)


@cache
def _simple_units() -> dict[str, Unit]:
    return cached(lambda: {each: _ask_pint(each) for each in SYMBOLS}, "units")


@cache
def _named(notation: str) -> Unit:
    return _simple_units().get(notation) or cached(lambda: _ask_pint(notation), "unit", notation)


@cache
def _spellings() -> list[tuple[str, str]]:
    """Each spelling in lower case, with the symbol that it means. Earlier ones win a clash."""
    pairs = [(symbol.lower(), symbol) for symbol in SYMBOLS]
    for symbol, (_, spellings) in SYMBOLS.items():
        pairs += [(word, symbol) for word in spellings.split(", ") if word]
    return pairs + [(f"{word}s", symbol) for word, symbol in pairs if len(word) > 1]


@cache
def parse(written: str) -> Unit | None:
    """A unit as a rule writes it: `yd`, `$`, `lb/cf`, `lbf*s`, or "" for a plain number."""
    known = dict(reversed(_spellings())) | {symbol: symbol for symbol in SYMBOLS}
    try:
        spelled = _WORD.sub(lambda word: known.get(word[0]) or known[word[0].lower()], written)
    except KeyError:
        return None
    return _named(spelled) if spelled else ONE


def factor(source: Unit, target: Unit) -> float | None:
    """The multiplier from one unit to another, or None if their dimensions differ."""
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
    cased = [(symbol, symbol) for symbol in SYMBOLS if not symbol.islower()]  # `G` is not `g`.
    pairs = [*reversed(_spellings()), *cased]
    return {word: _dimension(_named(symbol)) or "" for word, symbol in pairs}


@cache
def measure(unit: Unit) -> Measure:
    """The plain data with which a design's figure is read in this unit."""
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
