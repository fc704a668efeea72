"""How the shipped weapons' figures are laid out."""

import pytest
from support import SPECS, gun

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


@pytest.mark.slow
def test_no_weapon_needs_a_second_card_in_the_fourth_edition():
    built = vdesign.build(SPECS / "armory", SPECS / "arsenal", with_patches=["fourth-edition"])

    assert {len(faces_of(sheet_of(design))) for design in built.designs} == {1}


def test_a_loadouts_card_leads_with_damage():
    loadouts = [each for each in vdesign.build(SPECS / "vehicles").designs if each.entries]
    cards = {each.name: faces_of(sheet_of(each)) for each in loadouts}

    for first in (faces[0].panels[0] for faces in cards.values()):
        assert first.table.columns[first.damage].stat == "damage"
    assert len(cards["Main battle tank"]) == 1


def test_a_card_shows_an_overridden_weight_beside_the_loaded_weight():
    source = gun("override weight = 3 lb", grip="pistol", action="semi-automatic", shots=8)

    assert "3 lb†" in vdesign.export(source, format="html", layout="cards").data.decode()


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
