"""How the shipped weapons' cards are laid out."""

import pytest
from support import SPECS

import vdesign
from vdesign.render.cards import faces_of
from vdesign.sheet.sheet import sheet_of


@pytest.mark.parametrize("folder", ["armory", "arsenal"])
def test_each_weapon_has_one_card_that_leads_with_its_damage(folder):
    for design in vdesign.build(SPECS / folder).designs:
        (face,) = faces_of(sheet_of(design))
        first = face.panels[0]

        assert first.damage is not None, design.name
        assert first.table.columns[first.damage].stat == "damage"
