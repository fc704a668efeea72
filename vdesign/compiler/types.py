"""The types of the rule language. `none` belongs to every one."""

from __future__ import annotations

from typing import Literal, NamedTuple

from attrs import frozen

from vdesign.compiler import units
from vdesign.runtime.ir import Node


@frozen
class Number:
    unit: units.Unit

    def __str__(self) -> str:
        symbol = units.symbol(self.unit)
        return f"a figure in {symbol}" if symbol else "a plain number"


@frozen
class Row:
    choice: str

    def __str__(self) -> str:
        return f"a row of `{self.choice}`"


@frozen
class Rows:
    choice: str

    def __str__(self) -> str:
        return f"a list of `{self.choice}`"


@frozen
class Reference:
    """Another design or an entry, of one of some kinds."""

    kinds: tuple[str, ...]
    # Which fields rules may read. An entry is built before its design and later kinds of entry.
    shows: Literal["all", "all and a count", "inputs", "nothing"] = "all"

    def __str__(self) -> str:
        return "a design"


@frozen
class Many:
    item: Reference

    def __str__(self) -> str:
        return "a list, which `sum over` or `any` can go through"


@frozen
class Simple:
    description: str

    def __str__(self) -> str:
        return self.description


Type = Number | Row | Rows | Reference | Many | Simple

PLAIN = Number(units.ONE)
TEXT = Simple("text")
DAMAGE = Simple("damage")  # Dice alone are damage too.
DIVISOR = Simple("an armor divisor")
ROF = Simple("a rate of fire")
FLAG = Simple("a flag (yes or no)")
NOTHING = Simple("none")


class Typed(NamedTuple):
    node: Node
    type: Type
