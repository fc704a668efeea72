"""All that a sheet prints can be typed back."""

import pytest
from support import SPECS, gun

import vdesign
from vdesign.base.source import Span
from vdesign.design.entries import rule_kind
from vdesign.design.results import public
from vdesign.sheet.sheet import sheet_of

FILES = sorted([*SPECS.glob("armory/*.wpn"), *SPECS.glob("arsenal/*.wpn")])


@pytest.mark.slow
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_figure_holds_as_an_expect_line(path):
    copies = []
    for design in vdesign.build(path).designs:
        lines = [
            f"expect {column.label} = {cell}" + (f" for {round_}" if design.rounds[1:] else "")
            for column in sheet_of(design).figures
            for cell, round_ in zip(column.cells, design.rounds or [""], strict=False)
            if cell.value is not None and column.stat in design.program.places
        ]
        assert len(lines) > 3
        copies.append(
            f'{design.kind} "{design.name} 2" like "{design.name}" {{\n'
            + "\n".join(lines)
            + "\n}\n"
        )
    source = vdesign.Source(str(path), path.read_text("utf-8") + "".join(copies))

    assert [each.message for each in vdesign.build(source).diagnostics] == []


@pytest.mark.parametrize("kind", ["gun", "beam", "missile", "mine", "projector", "thrower"])
def test_every_value_reads_back_with_its_noun(kind):
    rules = vdesign.build(gun()).designs[0].rules
    reader = rule_kind(rules, rules.program(kind))
    for input_ in (each for each in reader.inputs if each.form.sort == "choice"):
        for name in input_.form.choice.available:
            for text in (name, f"{name} {input_.name.replace('_', ' ')}", name.upper()):
                assert public(input_.form, reader.read(input_, Span.of(text))) == name


def test_fmt_keeps_real_measures(run):
    typed = {"bore": "7.62x51mm  NATO", "barrel": "L/56", "rof": "550rpm", "ammo": "ball"}

    done = run("fmt", "-", stdin=gun("description: No. #4", action="heavy auto", **typed))

    assert done.stdout == gun(
        'description: "No. #4"',
        action="heavy automatic",
        **typed | {"bore": "7.62x51mm NATO", "ammo": "solid"},
    )
