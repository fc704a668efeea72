"""The working of a figure: a tree of steps, each with a few lines of text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from attrs import evolve, frozen

from vdesign.base.source import Origin

GRADES = {
    "stated": "Lloyd, Pulver or the errata say so.",
    "checked": "The rule reproduces a published design.",
    "tool": "The licensed program GURPS Vehicle Designer does so.",
    "reconstructed": "An estimate: the rule is inferred, and may differ from the book.",
}


class StepLine(NamedTuple):
    text: str
    origin: Origin | None = None  # unless it is that of its step
    is_remark: bool = False  # whether it only says why, or from where, a step has its value


@frozen(cache_hash=True)
class Step:
    """The working of one figure. Every field but the origins is text, ready to print."""

    name: str
    value: str
    origin: Origin | None = None  # None for an input that the design gives
    lines: tuple[StepLine, ...] = ()
    children: tuple[Step, ...] = ()  # the figures that its lines name
    formula: str = ""  # the case that applies, as the rules write it: `cost = base_cost × 2`
    figures: str = ""  # its right side, with the values put in

    @property
    def origins(self) -> list[Origin]:
        return [each for each in (self.origin, *(line.origin for line in self.lines)) if each]

    @property
    def is_patched(self) -> bool:
        return any(origin.patch for origin in self.origins)

    def walk(self) -> Iterator[Step]:
        yield self
        for step in self.children:
            yield from step.walk()


def told_once(steps: Iterable[Step]) -> list[Step]:
    """The same steps, with each supporting figure kept only where it is first needed."""
    steps = list(steps)
    told = {(step.name, step.value) for step in steps}
    names = {(step.value, step.lines): step.name for step in reversed(steps)}

    def pruned(step: Step) -> Step:
        new = {(child.name, child.value): child for child in step.children}
        children = [child for identity, child in new.items() if identity not in told]
        told.update(new)
        return evolve(step, children=tuple(map(shortened, children)))

    def shortened(step: Step) -> Step:
        name = names.get((step.value, step.lines), step.name)
        if name == step.name or all(line.is_remark for line in step.lines):
            return pruned(step)
        return Step(step.name, step.value, None, (StepLine(f"as for {name}", is_remark=True),))

    return list(map(pruned, steps))


def cut(step: Step, depth: int) -> Step:
    """A step without its descendants below some depth."""
    children = () if depth <= 1 else tuple(cut(child, depth - 1) for child in step.children)
    return evolve(step, children=children)


def grades_in(steps: Iterable[Step]) -> dict[str, str]:
    """The meaning of each grade of evidence that some steps cite."""
    cited = {origin.grade for step in steps for each in step.walk() for origin in each.origins}
    return {grade: meaning for grade, meaning in GRADES.items() if grade in cited}
