"""What a lock holds, and the designs that it speaks for.

format-1/ is specs/ as release 0.1.0 had it, with the locks that that release wrote.
"""

import json
import os
import shutil
import unicodedata
from functools import partialmethod
from pathlib import Path

import pytest
from PIL import Image
from support import gun

import vdesign
from vdesign.design import pictures

posix = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")

MISSILES = """
missile "A" { tl: 7; diameter: 70 mm; motor_weight: 22 lb; speed: 600 yd/s; warhead: HE }
missile "B" like "A" { warhead: HEAT }
"""
LAUNCHER = 'import "../missiles.wpn"\nlauncher "L" { tl: 7; action: breechloader; missile: "A" }'
ORDNANCE = '"Test" { tl: 7; diameter: 100 mm; warhead: HE'
LOADOUT = 'loadout "Tank" { tl: 7; weapon "Test" { location: turret } }'
HOUSE = """rulebook campaign extends lloyd {
  patch dust { add gun { note dust: "Jams on a 16 within {bore * 2}." } }
}
"""


def codes(result):
    return [problem.code for problem in result.diagnostics]


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def drifted(folder):
    """The names of what has changed, on which `check` and `diff` must agree."""
    found = vdesign.diff(folder).designs
    assert codes(vdesign.check(folder)) == ["lock-drift"] * len(found)
    return {change.stat for design in found for change in design.changes}


@pytest.mark.parametrize(
    ("design", "old", "new", "name"),
    [
        (gun(), "tl: 7", "tl: 8", "tl"),
        (gun(ammo="solid, AP"), "solid, AP", "AP, solid", "ammo"),
        (gun("description: Old"), "Old", "New", "description"),
        (gun("tags: old"), "old", "new", "tags"),
        (gun(), "tl: 7", "tl: 7; description: New", "description"),
        (HOUSE + gun(), "a 16", "a 12", "note dust"),
        (HOUSE + gun(), "bore * 2", "bore * 3", "note dust"),
        (HOUSE + gun(), 'within {bore * 2}."', '" when tl = 1', "note dust"),
        (gun("gm_only: yes"), "yes", "no", "gm_only"),
        (f"mine {ORDNANCE}; trigger: pressure }}", "pressure", "command", "trigger"),
        (f"bomb {ORDNANCE}; style: iron }}", "iron", "retarded", "style"),
        (gun() + LOADOUT, "turret", "body", "weapon 1.location"),
        (gun() + LOADOUT, "{ tl: 7;", '{ tl: 7; weapon "Test" {};', "weapon 2"),
        (gun(bore="10 mm"), "tl: 7", "tl: 7; override weight = 7.5 lb", "weight"),
        (gun(bore="10 mm"), "tl: 7", "tl: 7; override damage_dice = 7.5", "damage_dice"),
        (LAUNCHER, '"A"', '"B"', "missile"),
        (gun("near weight = 5 lb", barrel="any"), "5 lb", "5.1 lb", "near weight"),
    ],
)
@pytest.mark.slow
def test_all_that_a_sheet_says_is_locked(write, design, old, new, name):
    write("missiles.wpn", MISSILES)
    path = write("armory/a.wpn", design)
    assert vdesign.lock(path.parent).ok

    edit(path, old, new)

    assert name in drifted(path.parent)


def test_a_launchers_missile_is_locked_wherever_it_is(write):
    missiles, path = write("missiles.wpn", MISSILES), write("armory/a.wpn", LAUNCHER)
    vdesign.lock(path.parent)

    edit(missiles, "600 yd/s", "500 yd/s")

    assert "missile.speed" in drifted(path.parent)


def test_a_loadouts_weapons_are_locked_wherever_they_are(write):
    guns, twice = write("guns.wpn", gun()), LOADOUT.replace("7;", '7; weapon "Test" {};')
    path = write("vehicles/a.wpn", f'import "../guns.wpn"\n{twice}')
    vdesign.lock(path.parent)

    edit(guns, "tl: 7", "tl: 7; override damage = 9d")

    assert drifted(path.parent) == {"weapon 1.design.damage"}


def test_a_picture_is_not_drift_where_libraries_encode_it_otherwise(write, tmp_path, monkeypatch):
    Image.effect_noise((40, 20), 50).save(tmp_path / "a.png")
    write("a.wpn", gun('image: "a.png"'))
    (before,) = vdesign.lock(tmp_path).designs

    pictures._prepared.cache_clear()
    monkeypatch.setattr(Image.Image, "save", partialmethod(Image.Image.save, compress_level=0))

    assert vdesign.build(tmp_path).designs[0].picture.data != before.picture.data
    assert drifted(tmp_path) == set()


def test_what_the_sheet_does_not_show_is_not_drift(write, tmp_path):
    write("a.wpn", gun())
    vdesign.lock(tmp_path)

    write(
        "a.wpn",
        "with nudge\npatch nudge { add gun.cost.nudge: x 1.0000001 }\n" + gun(barrel="medium"),
    )

    assert drifted(tmp_path) == set()


def test_a_secret_design_is_locked_and_its_note_is_not(write, tmp_path):
    path = write("a.wpn", gun("gm_only: yes; gm_notes: swordfish"))
    assert len(vdesign.lock(tmp_path).designs) == 1

    edit(path, "swordfish", "marlin")

    assert "swordfish" not in (tmp_path / "vdesign.lock").read_text(encoding="utf-8")
    assert drifted(tmp_path) == set()


def test_a_picture_is_locked(write, tmp_path):
    picture = write("a.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"></svg>')
    write("a.wpn", gun('image: "a.svg"'))
    vdesign.lock(tmp_path)

    edit(picture, "><", '><circle r="4"/><')

    assert drifted(tmp_path) == {"image"}


def test_figures_are_stored_as_values(write, tmp_path):
    """A 10 mm rifle of 7.5 lb costs $625, and twice that under this patch."""
    write("a.wpn", "with dear\npatch dear { add gun.cost.dear: x 2 }\n" + gun(bore="10 mm"))
    vdesign.lock(tmp_path)

    lock = json.loads((tmp_path / "vdesign.lock").read_bytes())

    stats = lock["files"]["a.wpn"]["Test"]["stats"]
    assert lock["format"] == 2
    assert stats["cost"] == {"value": 1250, "unit": "$"}
    assert stats["weight"] == {"value": 7.5, "unit": "lb"}


@pytest.mark.slow
def test_a_note_that_another_release_worded_otherwise_is_not_drift(write, tmp_path):
    path, lock = write("a.wpn", HOUSE + gun()), tmp_path / "vdesign.lock"
    vdesign.lock(tmp_path)
    edit(lock, "Indirect fire", "Plunging fire")
    assert drifted(tmp_path) == {"note indirect-fire"}

    edit(lock, '"release": "', '"release": "earlier')
    assert drifted(tmp_path) == set()

    edit(path, "a 16", "a 12")
    assert "note dust" in drifted(tmp_path)


@posix
def test_a_folder_behind_a_link_is_still_held_to_the_lock(write, tmp_path):
    write("weapons/a.wpn", gun())
    vdesign.lock(tmp_path)
    (tmp_path / "weapons").rename(tmp_path / ".weapons")
    (tmp_path / "weapons").symlink_to(".weapons")
    assert drifted(tmp_path) == set()

    write("weapons/a.wpn", gun(bore="10 mm"))

    assert "bore" in drifted(tmp_path)


@posix
def test_a_locked_design_that_was_not_checked_is_an_error(write, tmp_path):
    write("a.wpn", gun())
    write("b.wpn", gun())
    vdesign.lock(tmp_path)
    (tmp_path / "b.wpn").unlink()
    (tmp_path / "b.wpn").symlink_to("a.wpn")

    (problem,) = vdesign.check(tmp_path).diagnostics

    assert problem.code == "lock-missing" and "b.wpn was not checked" in problem.message
    assert vdesign.diff(tmp_path).differs


def test_a_lock_whose_files_are_all_gone_is_still_read(write, tmp_path):
    write("a.wpn", gun())
    vdesign.lock(write("inner/b.wpn", gun()).parent)
    (tmp_path / "inner/b.wpn").unlink()

    assert codes(vdesign.check(tmp_path)) == ["lock-missing"]


@pytest.mark.parametrize(("locked", "checked"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_files_name_is_the_same_composed_or_not(write, tmp_path, locked, checked):
    path = write(unicodedata.normalize(locked, "épée.wpn"), gun())
    vdesign.lock(tmp_path)

    path.rename(tmp_path / unicodedata.normalize(checked, "épée.wpn"))

    assert vdesign.check(tmp_path, locked=True).diagnostics == []


def test_locked_wants_every_design_in_a_lock(write, tmp_path):
    write("a.wpn", gun())
    assert codes(vdesign.check(tmp_path, locked=True)) == ["no-lock"]

    vdesign.lock(tmp_path)
    write("b.wpn", gun())

    assert vdesign.check(tmp_path).ok and not vdesign.check(tmp_path, locked=True).ok


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "old")


@pytest.mark.slow
def test_a_format_1_lock_passes_and_is_upgraded(old):
    result = vdesign.check(old, locked=True)
    assert (len(result.designs), result.diagnostics) == (161, [])
    assert not vdesign.diff(old).differs

    assert vdesign.lock(old).ok

    assert json.loads((old / "vdesign.lock").read_bytes())["format"] == 2
    assert vdesign.check(old, locked=True).diagnostics == []


@pytest.mark.parametrize(
    ("file", "was", "now", "change"),
    [
        ("armory/machine-guns.wpn", "rof: 8", "rof: 7", "rof 8 → 7"),
        ("armory/machine-guns.wpn", "12.7 mm", "13.7 mm", "damage (solid) 13d+1 →"),
        ("other-games/d100.wpn", "1d10+3 I", "1d10+3 E", "damage 1d10+3 I →"),
        ("other-games/service-rifle.wpn", "shots: 30", "shots: 20", "clip 30* → 20*"),
    ],
)
def test_a_format_1_lock_catches_a_change(old, file, was, now, change):
    edit(old / file, was, now)

    found = vdesign.check((old / file).parent).diagnostics

    assert {each.code for each in found} == {"lock-drift"}
    assert any(change in each.message for each in found), [each.message for each in found]
