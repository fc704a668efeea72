"""How the shipped weapons' figures are laid out."""

import pytest
from support import SPECS

import vdesign
from vdesign.base.tables import Cell, Column, Numeral
from vdesign.render.cards import faces_of
from vdesign.render.metrics import extent
from vdesign.sheet.sheet import sheet_of


@pytest.mark.parametrize("folder", ["armory", "arsenal"])
def test_each_weapon_has_one_card_that_leads_with_its_damage(folder):
    for design in vdesign.build(SPECS / folder).designs:
        (face,) = faces_of(sheet_of(design))
        first = face.panels[0]
        does_no_damage = design.name in ("Riot water cannon", "Crash tender hose")

        assert first.damage is not None, design.name
        assert first.table.columns[first.damage].stat == ("type" if does_no_damage else "damage")


def test_a_recoilless_gun_has_no_momentum_or_thrust_of_zero():
    designs = {each.name: each for each in vdesign.build(SPECS / "armory/cannon.wpn").designs}

    for name, has_recoil in ("Recoilless rifle", False), ("Flak 88", True):
        assert ("mps" in [each.stat for each in sheet_of(designs[name]).figures]) == has_recoil


def test_a_name_that_starts_with_a_digit_is_not_aligned_as_a_number():
    name = Column("name", "Name", (Cell("500-lb bomb"),), lead=True)

    assert not extent(name).right


def test_a_column_is_aligned_by_its_values_and_not_by_their_text():
    words, figures = (Column("", "AP", [Cell(sort("-2"))]) for sort in (str, Numeral))

    assert (extent(words).right, extent(figures).right) == (False, True)
