"""The working behind a figure, as an indented tree."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import wrap

from attrs import evolve

from vdesign.explain.working import Step
from vdesign.render.terminal import WIDTH, printable

_NARROWEST = 50


def render_working(step: Step, depth: int | None = None) -> str:
    """The tree, or only so many levels of it."""
    return "".join(f"{line.rstrip()}\n" for line in _tree(step, "", "", depth))


def _tree(step: Step, branch: str, trunk: str, depth: int | None) -> Iterator[str]:
    step = _folded(step)
    children = [] if depth == 1 else branches(step)
    source = f"  [{step.origin}]" if step.origin and str(step.origin) else ""
    inside = trunk + ("│ " if children else "  ")
    yield from _wrapped(f"{step.name} = {step.value}{source}", branch, inside + "  ")
    for line in arithmetic(step):
        yield from _wrapped(line, inside, inside + "  ")
    for number, child in enumerate(children, 1):
        twigs = ("└─ ", "   ") if number == len(children) else ("├─ ", "│  ")
        yield from _tree(child, trunk + twigs[0], trunk + twigs[1], depth and depth - 1)


def _folded(step: Step) -> Step:
    """A step that only passes on another's value shares its line: `weight = bare_weight = 9 lb`."""
    while len(step.children) == 1 and step.formula == (inner := step.children[0]).name:
        if step.modifiers or step.value != inner.value or step.is_patched:
            break
        when = "; ".join(filter(None, (step.when, inner.when)))
        step = evolve(inner, name=f"{step.name} = {inner.name}", when=when)
    return step


def branches(step: Step) -> list[Step]:
    """The steps that a step's formula and modifiers rest on."""
    return [*step.children, *(child for each in step.modifiers for child in each.children)]


def arithmetic(step: Step) -> Iterator[str]:
    """The lines that tell how a step comes by its value."""
    plain = () if step.modifiers else (step.value, f'"{step.value}"')
    for text in dict.fromkeys((step.formula, step.figures)):
        if text and text not in plain and not (text[0] == '"' and text != step.formula):
            yield f"= {text}"
    if step.when:
        yield f"since {step.when}"
    yield from _displaced(step)
    for modifier in step.modifiers:
        formula = f" ({modifier.formula})" if modifier.formula != modifier.figures else ""
        when = f", when {modifier.when}" if modifier.when else ""
        cited = str(modifier.origin) not in ("", str(step.origin))
        yield f"{modifier.value}{formula}: {modifier.name}{when}" + f"  [{modifier.origin}]" * cited
        yield from (f"  {line}" for line in _displaced(modifier))


def _displaced(step: Step) -> Iterator[str]:
    return (f"in place of {old.formula}  [{old.origin}]" for old in step.displaced)


def _wrapped(text: str, first: str, later: str) -> list[str]:
    width = max(WIDTH, len(later) + _NARROWEST)
    return wrap(
        printable(text),
        width,
        initial_indent=first,
        subsequent_indent=later,
        break_on_hyphens=False,
    )
