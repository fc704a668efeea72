"""The interpreter that `diff` uses must agree with the generated code."""

import pytest
from support import SPECS

import vdesign
from vdesign.base.names import key
from vdesign.compiler.interpreter import lines_under


@pytest.mark.slow
@pytest.mark.parametrize(("rulebook", "patches"), [("ve2", []), ("lloyd", ["fourth-edition"])])
def test_every_shipped_figure_and_note_agrees(rulebook, patches):
    paths = SPECS / "armory", SPECS / "arsenal"
    weapons = vdesign.build(*paths, rulebook=rulebook, with_patches=patches).designs
    kinds = {}
    for weapon in weapons:
        program, rules = weapon.program, weapon.rules
        if program.entries or any(name == "override" for name in weapon.settings):
            continue
        kinds[weapon.kind] = kind = rules.lowered(weapon.kind)
        settings = [(each.input, each.value) for each in weapon.settings.values() if each.input]

        for line, outcome in zip(lines_under(kind, settings), weapon.outcomes, strict=True):
            marked = zip(outcome.shown, outcome.estimates, strict=True)
            expected = [None if shown is None else (shown, mark) for shown, mark in marked]
            assert [line.shown(stat.name) for stat in program.visible] == expected
            for note, words in zip(program.notes, outcome.notes, strict=True):
                if key(note.id) in kind.members.checks:  # The compiler adds others.
                    assert line.note(note.id) == words
            assert line.is_legal()
    assert len(kinds) >= 9
