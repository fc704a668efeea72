"""The working behind figures: an indented tree for a terminal, or data for a page to fold."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import wrap
from typing import Any

from vdesign.base.names import listing
from vdesign.base.source import Origin
from vdesign.design.results import Design
from vdesign.explain.steps import Step, grades_in
from vdesign.explain.working import Working, whole_working
from vdesign.render.formats import PLAIN, Options
from vdesign.render.terminal import WIDTH, one_line, printable

_NARROWEST = 50
_NO_BREAK = "\N{NO-BREAK SPACE}"
# As in typesetting, a line never breaks before a unit, or after an operator or "p.".
_UNBROKEN = re.compile(r"(?<=\d) (?=[a-zA-Z]{1,3}\b)|(?<=[=×÷]) |(?<=p\.) ")


def render_workings(workings: Sequence[Working], options: Options = PLAIN) -> str:
    texts, formulas = [], options.formulas
    for design, rounds, steps in workings:
        firing = f", firing {listing(rounds)}" if rounds else ""
        title = printable(f"{design.name} ({design.rules_title}){firing}")
        texts.append("".join([f"{title}\n", *(render_working(step, formulas) for step in steps)]))
    key = _key(grades_in(step for each in workings for step in each.steps))
    return "\n".join(filter(None, [*texts, key]))


def render_working(step: Step, formulas: bool = False) -> str:
    """With `formulas`, each step also gives its rule as it is written."""
    return "".join(f"{line.rstrip()}\n" for line in _tree(step, "", "", formulas))


def derivations(designs: Iterable[Design]) -> list[tuple[str, list[str]]]:
    """For each line of each design, a title and the tree of each stat. A key ends the last.

    A design's first line is given in full, and its others only where they differ.
    """
    found: list[tuple[str, list[str]]] = []
    grades: dict[str, str] = {}
    for design in designs:
        first: list[str] = []
        for line, name in enumerate(design.rounds or [""]):
            title = f"{design.name}, firing {name}" if name else design.name
            steps = whole_working(design, line)
            trees = [render_working(step) for step in steps]
            new = [tree for tree in trees if tree not in first]
            found.append((one_line(title + " (where it differs)" * bool(line)), new))
            first, grades = first or trees, grades | grades_in(steps)
    if grades:
        found[-1][1].append(f"\n{_key(grades)}")
    return found


def _key(grades: Mapping[str, str]) -> str:
    lines = "".join(f"  {grade:<15}{meaning}\n" for grade, meaning in grades.items())
    return lines and f"In brackets are each rule's page and how we know it:\n{lines}"


def working_data(step: Step) -> dict[str, Any]:
    """`step` is the tree, and `grades` its key."""
    return {"step": _data(step), "grades": grades_in([step])}


def _data(step: Step) -> dict[str, Any]:
    return {
        "name": step.name,
        "value": step.value,
        "origin": str(step.origin or ""),
        "lines": [{"text": text, "origin": str(origin or "")} for text, origin, _ in step.lines],
        "steps": list(map(_data, step.children)),
    }


def _tree(step: Step, branch: str, trunk: str, formulas: bool) -> Iterator[str]:
    name = step.name if branch else step.name[:1].upper() + step.name[1:]
    head = f"{name} = {step.value}"
    lines = [text + _cited(origin) for text, origin, _ in step.lines]
    if len(lines) == 1 and step.lines[0].is_remark:
        head, lines = f"{head}, {lines[0]}", []
    if formulas and step.formula:
        lines.append(f"rule {step.formula}")
    inside = trunk + ("│ " if step.children else "  ")
    yield from _wrapped(head + _cited(step.origin), branch, inside + "    ")
    for line in lines:
        yield from _wrapped(line, inside, inside + "    ")
    for number, child in enumerate(step.children, 1):
        twigs = ("└─ ", "   ") if number == len(step.children) else ("├─ ", "│  ")
        yield from _tree(child, trunk + twigs[0], trunk + twigs[1], formulas)


def _cited(origin: Origin | None) -> str:
    return f"  [{origin}]" if origin and str(origin) else ""


def _wrapped(text: str, first: str, later: str) -> list[str]:
    width = max(WIDTH, len(later) + _NARROWEST)
    lines = wrap(
        _UNBROKEN.sub(_NO_BREAK, printable(text)),
        width,
        initial_indent=first,
        subsequent_indent=later,
        break_on_hyphens=False,
    )
    return [line.replace(_NO_BREAK, " ") for line in lines]
