"""The definitions as a dependency graph: order them, and refuse what could not finish."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from vdesign.base import limits
from vdesign.base.diagnostics import DiagnosticError, error_at
from vdesign.runtime import ir

Definitions = Mapping[ir.Key, ir.Definition]

_MANY = 500  # the items assumed for a sum over entries, so that a nested sum passes the limit


def walk(node: ir.Node) -> Iterator[ir.Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += ir.children(node)


def in_order(definitions: Definitions) -> dict[ir.Key, ir.Definition]:
    """The same definitions, each after all that it reads."""
    calls = {
        name: [node.name for node in walk(definition.body) if isinstance(node, ir.Call)]
        for name, definition in definitions.items()
    }
    try:
        ordered = {name: definitions[name] for name in TopologicalSorter(calls).static_order()}
    except CycleError as error:
        raise _cycle([definitions[name] for name in error.args[1][:0:-1]]) from None
    depths: dict[ir.Key, int] = {}
    steps: dict[ir.Key, int] = {}
    for name, definition in ordered.items():
        depths[name] = 1 + max((depths[each] for each in calls[name]), default=0)
        if depths[name] > limits.NESTING:
            message = f"`{definition.label}` rests on a chain of more than {limits.NESTING} rules"
            raise error_at("limit", message, definition.origin.span)
        own = _steps(definition.body, steps)
        if own > limits.RULE_STEPS:
            message = f"`{definition.label}` may take more than {limits.RULE_STEPS:,} steps"
            raise error_at("limit", message, definition.origin.span, "call fewer rules from it")
        steps[name] = 1 if definition.remembered else own
    return ordered


def _steps(node: ir.Node, steps: Mapping[ir.Key, int]) -> int:
    """The most work that one evaluation can take."""
    costs = [_steps(child, steps) for child in ir.children(node)]
    match node:
        case ir.Call(name):
            return steps[name] + sum(costs)
        case ir.Select():
            return costs[0] + max(costs[1:], default=0)
        case ir.AnyLine():
            return limits.NESTING * costs[0]
        case ir.Each():
            return costs[0] + _MANY * costs[1]
    return 1 + sum(costs)


def _cycle(ring: list[ir.Definition]) -> DiagnosticError:
    """Blame the newest rule in the ring: the user's own, if there is one."""
    newest = max(ring, key=lambda each: (each.origin.is_house_rule, bool(each.origin.patch)))
    start = ring.index(newest)
    labels = [each.label for each in (*ring[start:], *ring[:start], newest)]
    hint = "to adjust a rule, add a modifier to it" if len(ring) == 1 else None
    message = f"`{newest.label}` depends on itself: {' → '.join(labels)}"
    return error_at("cycle", message, newest.origin.span, hint)


def inputs_read(definitions: Definitions) -> dict[ir.Key, frozenset[str]]:
    """The inputs that each definition may depend on. The definitions must be `in_order`."""
    read: dict[ir.Key, frozenset[str]] = {}
    for name, definition in definitions.items():
        nodes = list(walk(definition.body))
        given = frozenset(node.input for node in nodes if isinstance(node, ir.Given))
        read[name] = given.union(*(read[node.name] for node in nodes if isinstance(node, ir.Call)))
    return read


def always_needed(node: ir.Node) -> Iterator[ir.Key]:
    """The definitions that evaluating a node is sure to call."""
    match node:
        case ir.Cases(arms):
            sure: tuple[ir.Node, ...] = (arms[0][0],)
        case ir.Select(first) | ir.Each(first):
            sure = (first,)
        case ir.AnyLine():
            sure = ()
        case _:
            sure = ir.children(node)
    if isinstance(node, ir.Call):
        yield node.name
    for child in sure:
        yield from always_needed(child)
