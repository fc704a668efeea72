"""Random designs that range over all of a kind's choices, and the stat lines that they print."""

from __future__ import annotations

import re
from collections.abc import Iterator
from random import Random

from catalogs import Inputs, random_inputs

import vdesign
from vdesign.base.figures import figure
from vdesign.compiler.rulebook import Shelf
from vdesign.design.results import Design
from vdesign.runtime.program import Input, Program

_GUN = ("malf", "type", "damage", "ss", "acc", "half_damage", "max_range", "rof", "weight", "cost")
_BATCH = 200


def varied(kind: str, seed: int, header: str = "") -> Iterator[Design]:
    """Legal designs without end. `header` may choose the rules."""
    random, program = Random(f"{kind} {seed}"), Shelf(()).rulebook().program(kind)
    while True:
        bodies = (_varied(random, program).items() for _ in range(_BATCH))
        texts = ("".join(f"{name}: {value}\n" for name, value in body) for body in bodies)
        text = "".join(f'{kind} "No. {n}" {{\n{body}}}\n' for n, body in enumerate(texts))
        yield from vdesign.build(header + text).designs


def _varied(random: Random, program: Program) -> Inputs:
    inputs = random_inputs(program.kind, random)
    for each in program.inputs:
        is_usual = each.name in inputs or (each.default and not (each.applies or each.optional))
        chance = 0.6 if is_usual else 0.15
        if not each.ignored and random.random() < chance and (value := _value(random, each)):
            inputs[each.name] = value
    return inputs


def _value(random: Random, input_: Input) -> object:
    least, most = input_.bounds
    if input_.form.choice:
        return random.choice(input_.form.choice.available)
    if input_.form.sort == "whole" and most:
        return random.randint(int(least or 1), int(most))
    return None


def stat_line(design: Design, line: int = 0) -> dict[str, str]:
    """By stat, the cells of a table such as the book prints."""
    program = design.program
    names = [*_GUN, "wps", "cps"] if design.kind == "gun" else [n for n, _ in program.columns]
    names += ["weight", "cost"] * (design.kind in ("thrower", "projector"))
    shown = zip(program.visible, design.outcomes[line].shown, strict=True)
    cells = {stat.name: value for stat, value in shown if stat.name in names}
    return {
        name: "—" if value is None else figure(value) if type(value) is float else str(value)
        for name, value in cells.items()
    }


def altered(cells: dict[str, str], random: Random) -> tuple[str, dict[str, str]]:
    """A stat, and the same cells with the chief number in that one's changed."""
    numbers = {name: re.match(r"(6d×)?([\d,.]*\d)", text) for name, text in cells.items()}
    name = random.choice([n for n, m in numbers.items() if m and n != "malf" and m[2] != "0"])
    found = numbers[name]
    assert found
    number = float(found[2].replace(",", "")) * random.choice((0.63, 1.37, 1.9))
    is_whole = name in ("damage", "rof", "ss", "acc") or "." not in found[2]
    digits = figure(float(round(number) or 2) if is_whole else number)
    return name, cells | {name: f"{found[1] or ''}{digits}{cells[name][found.end() :]}"}
