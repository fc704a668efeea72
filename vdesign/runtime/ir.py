"""The core that every construct of the rule language is lowered to.

It has no units and no names of rows: numbers are floats, a row is its index and a list of rows is
a bit set. The constructors below fold constants, which is where unit conversions disappear.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

from attrs import frozen

from vdesign.base.source import Origin
from vdesign.runtime.primitives import FAULTS, PRIMITIVES

Role = Literal[
    "rule", "input", "column", "note", "purpose",
    "applies", "modifiers", "shown", "rounded", "estimate", "order", "average",
    "fails", "message", "hint",
]  # fmt: skip


class Key(NamedTuple):
    """The identity of a definition: what it works out, and for which member."""

    role: Role
    name: str
    part: str | int | Key | None = None  # such as the column of a choice, or one option of a check


def average_of(damage: Key) -> Key:
    return Key("average", damage.name, damage)


@frozen
class Const:
    value: object


@frozen
class Given:
    """An input as the design gives it, or None."""

    input: str


@frozen
class Local:
    name: str


@frozen
class Let:
    name: str
    value: Node
    body: Node


@frozen
class Call:
    """The value of a definition."""

    name: Key
    arguments: tuple[Node, ...] = ()


@frozen
class Apply:
    primitive: str
    arguments: tuple[Node, ...]


@frozen
class Cases:
    """The value of the first arm whose test is true. No other value is evaluated."""

    arms: tuple[tuple[Node, Node], ...]
    otherwise: Node


@frozen
class Select:
    """The cell at a row, or None for no row. No other cell is evaluated."""

    row: Node
    cells: tuple[Node, ...]


@frozen
class AnyLine:
    """Whether a test is true on any of the design's lines."""

    test: Node


@frozen
class Each:
    """The body's value for each of some items, such as a design's entries. None has no items."""

    items: Node
    name: str
    body: Node


Node = Const | Given | Local | Let | Call | Apply | Cases | Select | AnyLine | Each

NONE, YES, NO = Const(None), Const(True), Const(False)
ZERO, ONE = Const(0.0), Const(1.0)
ROW = Local("#row")  # the one parameter of a column


@frozen
class Definition:
    label: str  # how a message names it
    origin: Origin
    body: Node
    parameters: tuple[str, ...] = ()
    remembered: bool = False  # worked out at most once for each line


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Apply(_, arguments) | Call(_, arguments):
            return arguments
        case Cases(arms, otherwise):
            return (*(part for arm in arms for part in arm), otherwise)
        case Let(_, value, body) | Each(value, _, body):
            return value, body
        case Select(row, cells):
            return row, *{id(cell): cell for cell in cells}.values()  # Rows share a default.
        case AnyLine(test):
            return (test,)
    return ()


def apply(primitive: str, *arguments: Node) -> Node:
    values = [argument.value for argument in arguments if isinstance(argument, Const)]
    if len(values) == len(arguments):
        with suppress(*FAULTS):  # Left for a design to run into, if any does.
            return Const(PRIMITIVES[primitive](*values))
    if primitive in ("*", "/") and arguments[1] == ONE:
        return arguments[0]
    return Apply(primitive, arguments)


def cases(arms: Iterable[tuple[Node, Node]], otherwise: Node) -> Node:
    live = []
    for test, value in arms:
        if not isinstance(test, Const):
            live.append((test, value))
        elif test.value:
            otherwise = value
            break
    return Cases(tuple(live), otherwise) if live else otherwise


def select(row: Node, cells: Iterable[Node]) -> Node:
    options = tuple(cells)
    if isinstance(row, Const):
        return options[row.value] if isinstance(row.value, int) else NONE
    return Select(row, options)


def branch(test: Node, then: Node, otherwise: Node = NONE) -> Node:
    return cases([(test, then)], otherwise)


def both(first: Node, second: Node) -> Node:
    return branch(first, second, NO)


def some(tests: Iterable[Node]) -> Node:
    *others, last = tests
    return cases(((test, YES) for test in others), last)


def negation(test: Node) -> Node:
    return apply("not", test)


def is_none(value: Node) -> Node:
    return apply("is", value, NONE)


def is_some(value: Node) -> Node:
    return negation(is_none(value))


def field(design: Node, name: str) -> Node:
    return apply("field", design, Const(name))
