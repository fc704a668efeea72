"""Build the core's nodes for dice, damage, divisors, rates of fire and prose.

Text converts to any of these types and each converts to text, as `runtime.values` reads and prints.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from attrs import evolve

from vdesign.compiler import arithmetic, units
from vdesign.compiler.types import DAMAGE, DIVISOR, PLAIN, ROF, TEXT, Type, Typed
from vdesign.runtime import ir
from vdesign.runtime.ir import Const, Node, apply
from vdesign.runtime.values import FACES, Damage, Quantity

WORDS = (TEXT, DAMAGE, DIVISOR, ROF)
_READERS: dict[Type, str] = {DAMAGE: "as_damage", DIVISOR: "as_divisor", ROF: "as_rate"}
# What `damage.average` and the like give. Each is the primitive of that name.
FIELDS: dict[Type, dict[str, Type]] = {
    DAMAGE: {
        "average": PLAIN,
        "most": PLAIN,
        "divisor": PLAIN,
        "dice": DAMAGE,
        "followup": DAMAGE,
        "fragments": DAMAGE,
    },
    ROF: {"per_second": PLAIN},
}
# The primitive that gives the number by which each is compared.
ORDERS: dict[Type, str] = {DAMAGE: "average", ROF: "per_second", DIVISOR: "greatest"}

# The units that a sentence may spell out, each with the rules' own and its size in that.
_SPELLED = {
    **{unit: (unit, 1) for unit in ("lb", "oz", "ft", "yd", "mile", "cf", "gal", "mph")},
    "yd/s": ("yd/s", 1),
    "gal/s": ("gal/s", 1),
    "lb·s": ("lbf*s", 1),
    "feet": ("ft", 1),
    "yard": ("yd", 1),
    "gallon": ("gal", 1),
    "pound": ("lb", 1),
    "cubic yard": ("cf", 27),
}
_UNIT = rf" ({'|'.join(sorted(_SPELLED, key=len, reverse=True))})s?(?![\w/·])"
_QUANTITY = re.compile(rf"(?<![\w.,/])(\d{{1,12}}(?:,\d{{3}}){{0,4}}(?:\.\d+)?){_UNIT}")


def convert(value: Typed, wanted: Type) -> Node | None:
    """The value as another type, or None if there is no conversion."""
    node, found = value
    if wanted == TEXT and found in WORDS:
        return node
    if wanted in _READERS and (found == TEXT or (found, wanted) == (PLAIN, DIVISOR)):
        return read(node, wanted)
    return apply("greatest", node) if (found, wanted) == (DIVISOR, PLAIN) else None


def common_type(found: Sequence[Type], hint: Type | None) -> Type:
    """The type to which to convert values of several types, some of them words."""
    if hint == PLAIN and {*found} == {PLAIN, DIVISOR}:
        return PLAIN
    if hint == TEXT and PLAIN not in found:
        return TEXT
    return next((each for each in (hint, *found) if each and each in _READERS), found[0])


def read(text: Node, wanted: Type) -> Node:
    return apply(_READERS[wanted], text) if wanted in _READERS else text


def written(style: str, number: Node, unit: units.Unit, bare: bool = False) -> Node:
    """A figure as text that knows its number and unit."""
    return apply(style, number, Const("" if bare else units.symbol(unit)), unit_of(unit))


def unit_of(unit: units.Unit) -> Node:
    return Const("" if unit == units.ONE else unit.notation)


def adjusted(dice: Node, operator: str, amount: Node) -> Node | None:
    """`2d + 1` or `6d * 5`. The book has no notation for dice that are adjusted twice."""
    match dice:
        case Const(Damage((number, 0, 1), None, None, None, "", "")):
            count: Node = Const(number)
        case ir.Apply("roll", [count]):
            pass
        case _:
            return None
    if operator == "*":
        return apply("roll", count, ir.ZERO, amount)
    return apply("roll", count, amount if operator == "+" else arithmetic.negative(amount))


def sentence(parts: Sequence[str | Node]) -> Node:
    """Text with values in it. Figures with units, such as `10 yd` or `{n} yards`, stay figures."""
    nodes: list[Node] = []
    for part in parts:
        if not isinstance(part, str):
            nodes.append(part)
            continue
        if nodes and (unit := re.match(_UNIT, part)):
            nodes[-1] = apply("measured", nodes[-1], *map(Const, (unit[0], *_SPELLED[unit[1]])))
            part = part[unit.end() :]
        nodes += map(Const, _with_quantities(part))
    return nodes[0] if len(nodes) == 1 else apply("concatenate", *nodes)


def _with_quantities(text: str) -> Iterator[str | Quantity]:
    start = 0
    for found in _QUANTITY.finditer(text):
        unit, size = _SPELLED[found[2]]
        yield text[start : found.start()]
        yield Quantity(found[0], float(found[1].replace(",", "")) * size, unit)
        start = found.end()
    if text[start:]:
        yield text[start:]


def define_average(definitions: dict[ir.Key, ir.Definition], name: ir.Key) -> None:
    """From a definition of damage, derive a definition of its average that builds no `Damage`.

    That is plain arithmetic for all but unusual rolls, so a search can work it out over arrays.
    """
    pending, stat = [name], name

    def average(node: Node) -> Node:
        match node:
            case ir.Apply("roll", arguments):
                return _average_roll(*arguments)
            case ir.Apply("attack" | "as_damage", [first, *_]):
                return average(first)
            case ir.Cases(arms, otherwise):
                return ir.Cases(tuple((test, average(v)) for test, v in arms), average(otherwise))
            case ir.Select(row, cells):
                distinct = {id(cell): cell for cell in cells}
                averages = {identity: average(cell) for identity, cell in distinct.items()}
                return ir.Select(row, tuple(averages[id(cell)] for cell in cells))
            case ir.Let(local, value, body):
                return ir.Let(local, value, average(body))
            case ir.Call(called, arguments):
                pending.append(called)
                return ir.Call(ir.average_of(called), arguments)
        return apply("average", node)

    while pending:
        if ir.average_of(name := pending.pop()) not in definitions:
            definition = definitions[name]
            body = average(definition.body)
            # The stat's own average has a place in the scope, for an override to fill.
            definitions[ir.average_of(name)] = evolve(
                definition, body=body, remembered=name == stat
            )


def _average_roll(count: Node, adds: Node = ir.ZERO, multiplier: Node = ir.ONE) -> Node:
    def of(count: Node, adds: Node) -> Node:
        mean = apply("+", apply("*", count, Const((FACES + 1) / 2)), adds)
        never_negative = apply("<=", ir.ZERO, apply("+", count, adds))
        counted = apply("average", apply("roll", count, adds))
        return apply("*", ir.branch(never_negative, mean, counted), multiplier)

    return arithmetic.unless_none(count, lambda n: arithmetic.reuse(adds, partial(of, n)))
