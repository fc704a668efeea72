"""The conversion to GURPS 4th edition. Expected figures are worked by hand from its rules."""

import json

import pytest
from support import SPECS, build_case, cases, design, gun, source_of

import vdesign
from vdesign.compiler.rulebook import Shelf
from vdesign.sheet.sheet import sheet_of
from vdesign.syntax.files import Switch

pytestmark = pytest.mark.slow

PATCH = "fourth-edition"
LEGAL = [case for case in cases("computed") if "lines" in case]


def converted(source, rulebook="lloyd"):
    return design(source, rulebook=rulebook, with_patches=[PATCH])


def line_of(kind, rulebook="lloyd", **inputs):
    (line,) = converted(source_of({"kind": kind, **inputs}), rulebook).lines
    return line


def gun_line(**inputs):
    return converted(gun(**inputs)).lines[0]


def table(weapon):
    """What the sheet prints, by heading, without the marks of estimates."""
    return {
        column.label: [text.removesuffix("*") for text in column.texts]
        for column in sheet_of(weapon).columns
    }


def given(kind, **figures):
    """A house rule that fixes some VE2 figures, so that the conversion is tested alone."""
    changes = "".join(f"replace {kind}.{name} = {value}\n" for name, value in figures.items())
    return f"rulebook fixed\nrulebook fixed extends ve2 {{ patch given-figures {{\n{changes}}} }}\n"


def worked(source):
    return design(source, with_patches=[PATCH])


def row(weapon, line=0):
    return " | ".join(cells[line] for label, cells in table(weapon).items() if label != "Cost")


def test_worked_carbine():
    figures = given(
        "gun",
        barrel_acc="12",  # less 1 for a light action
        weight="8.4 lb",
        wps="0.037 lb",
        half_damage="480 yd",
        max_range="3,300 yd",
    )
    carbine = worked(
        figures
        + gun(
            bore="7.62 mm",
            action="light automatic",
            grip="stock",
            shots=30,
            rof=10,
            ammo="solid, AP, HP",
        )
    )

    assert row(carbine) == "7 | 6d-1 pi | 4 | 480/3,300 | 9.51/1.11 | 10 | 30(3) | 9† | -5 | 3 | 2"
    assert table(carbine)["Damage"][1:] == ["6d-1(2) pi-", "6d-1(0.5) pi+"]
    assert (carbine.lines[0]["malf_4e"], carbine.lines[0]["skill_4e"]) == ("17", "Guns (Rifle)")


def test_worked_pistol():
    figures = given(
        "gun",
        kinetic_damage="2.7",
        barrel_acc="9",  # less 1 for a light action
        weight="1.9 lb",
        wps="0.024 lb",
        half_damage="150 yd",
        max_range="1,800 yd",
    )
    pistol = worked(figures + gun(action="fast autoloader", grip="pistol", shots=15))

    assert row(pistol) == "7 | 3d-1 pi | 2 | 150/1,800 | 2.26/0.36 | 3 | 15(3) | 9 | -2 | 3 | 3"
    assert (pistol.lines[0]["malf_4e"], pistol.lines[0]["skill_4e"]) == ("17", "Guns (Pistol)")


def test_worked_howitzer():
    figures = given(
        "gun",
        barrel_acc="15",
        weight="2,500 lb",
        wps="30 lb",
        load_time="6 s",
        max_range="7,000 yd",
    )
    howitzer = worked(figures + gun(tl=6, bore="105 mm", barrel="short", ammo="HE, HEAT"))
    shell, shaped = howitzer.lines

    assert row(howitzer) == (
        "6 | 6dx4 cr ex [5d cut] | — | 5 | 7,000 | 2,500/30 | 1 | 1(5) | 59M | -15 | 6 | 1"
    )
    assert shell["damage_dice_4e"] == pytest.approx(25.52, abs=0.005)
    assert (shell["malf_4e"], shell["skill_4e"]) == ("17", "Gunner (Cannon)")
    assert (shaped["damage_4e"], shaped["linked_4e"]) == ("6dx4(10) cr ex", "18d cr ex")


def test_worked_laser():
    figures = given(
        "beam",
        damage_dice="100",
        weight="1,000 lb",
        half_damage="20,000 yd",
        max_range="60,000 yd",
    )
    laser = worked(figures + source_of({"kind": "beam", "tl": 9, "beam": "laser", "output": 900}))

    assert (
        row(laser) == "10 | 6dx8(2) burn | 18 | 20,000/60,000 | 1,000 | 1 | — | 70M | -10 | 1 | 1"
    )
    assert (laser.lines[0]["malf_4e"], laser.lines[0]["skill_4e"]) == ("17", "Gunner (Beams)")
    assert "very-reliable" in [note.id for note in laser.notes]


@pytest.mark.parametrize(
    ("tl", "bore", "blast", "fragments"),
    [
        (7, 30, 1.7, 1),
        (7, 40, 4.0, 2),
        (6, 60, 10.1, 3),
        (7, 60, 12.7, 3),
        (6, 75, 15.4, 3),
        (6, 81, 17.3, 3),
        (6, 105, 25.5, 5),
        (6, 120, 31.2, 5),
        (6, 132, 36.0, 5),
    ],
)
def test_shells_match_the_table_of_fit(tl, bore, blast, fragments):
    line = gun_line(tl=tl, bore=f"{bore} mm", ammo="HE")

    assert line["damage_dice_4e"] == pytest.approx(blast, abs=0.05)
    assert line["damage_4e"].endswith(f" cr ex [{fragments}d cut]")


@pytest.mark.parametrize(
    ("bore", "barrel", "types"),
    [
        (4.9, "extremely long", ["pi-", "pi-", "pi"]),
        (5, "long", ["pi", "pi-", "pi+"]),
        (5, "medium", ["pi-", "pi-", "pi"]),
        (8, "extremely short", ["pi", "pi-", "pi+"]),
        (10, "medium", ["pi+", "pi", "pi++"]),
        (15, "medium", ["pi++", "pi+", "pi++"]),
    ],
)
def test_the_type_of_a_bullet_comes_from_its_bore(bore, barrel, types):
    weapon = converted(gun(bore=f"{bore} mm", barrel=barrel, ammo="solid, AP, HP"))

    assert [line["damage_4e"].split()[-1] for line in weapon.lines] == types


@pytest.mark.parametrize(
    ("tl", "bore", "ammo", "damage"),
    [
        (7, 20, "APC", "15d(2) pi++"),
        (7, 20, "API", "15d(2) pi++ inc"),
        (7, 12, "APS", "11d+2(2) pi"),
        (11, 12, "APHD", "12d(5) pi"),
        (8, 12, "APHP", "9d(0.5) pi++"),
        (8, 2, "needle", "1d pi-"),
        (7, 16, "drugged dart", "6d(0.5) pi-"),
        (7, 16, "plastic", "6d cr"),
        (7, 16, "strung buck", "9d cut"),
        (7, 16, "shotshell", "3d pi"),
        (7, 16, "flechette", "3d pi-"),
        (7, 40, "canister", "2d pi"),
        (7, 60, "beehive", "2d pi-"),
        (7, 120, "ICM", "2d cr ex [2d cut]"),
        (8, 120, "FASCAM", "12d(10) cr ex"),
        (8, 120, "SICM", "12d(5) cr ex"),
        (9, 120, "SATNUC", "6dx2000 cr ex"),
        (9, 40, "ripsaw", "15d-1 cr ex [1d(10) cut]"),
        (12, 40, "force", "6d cr dkb ex"),
        (11, 40, "plasma", "17d burn ex"),
        (11, 20, "plasma lance", "6dx200 burn"),
        (7, 18, "dragon", "4d burn"),
        (9, 40, "screamer", "6d cor"),
        (7, 40, "CHEM", "spec."),
        (7, 40, "pellets", "spec."),
    ],
)
def test_each_sort_of_round(tl, bore, ammo, damage):
    assert gun_line(tl=tl, bore=f"{bore} mm", ammo=ammo)["damage_4e"] == damage


def test_second_attacks():
    weapon = converted(gun(bore="40 mm", ammo="SAPHE, HEDP"))
    penetrator = gun_line(bore="40 mm", ammo="SAPHE", options="chem penetrator")

    assert table(weapon)["Damage"] == ["6dx5(0.5) pi++", "3d(5) cr ex"]
    assert table(weapon)["Follow-up"] == ["4d cr ex [2d cut]", "—"]
    assert table(weapon)["Linked"] == ["—", "2d cr ex [2d cut]"]
    assert [line["half_damage_4e"] for line in weapon.lines] == [
        weapon.lines[0]["half_damage"],
        None,
    ]
    assert penetrator["followup_4e"] == "spec."


@pytest.mark.parametrize(
    ("inputs", "rof", "shots"),
    [
        ({"action": "heavy automatic", "rof": 8}, "8!", None),
        ({"action": "heavy automatic", "rof": 3}, "3", None),
        ({"action": "revolver", "grip": "pistol"}, "3", "6(3i)"),
        ({"barrels": 2, "bore": "18 mm", "ammo": "shotshell", "grip": "stock"}, "1x9", "2(2i)"),
        ({"action": "manual repeater", "grip": "stock", "shots": 5}, "1", "5(5)"),
        ({"action": "manual repeater", "grip": "stock", "power": "low"}, "3", "10(3i)"),
        ({"action": "manual repeater", "grip": "stock", "options": "box magazine"}, "1", "10(3)"),
        ({"action": "light automatic", "grip": "bipod", "shots": 50}, "16", "50(3)"),
        ({"action": "light automatic", "grip": "bipod", "shots": 51}, "16", "51(5)"),
        ({"action": "light automatic", "grip": "tripod", "shots": 50}, "16", "50(5)"),
        ({"tl": 8, "technology": "electromag", "bore": "20 mm", "options": "one shot"}, "1", "1"),
    ],
)
def test_rate_of_fire_and_shots(inputs, rof, shots):
    line = gun_line(**inputs)

    assert (line["rof_4e"], line["shots_4e"]) == (rof, shots)


@pytest.mark.parametrize(
    ("inputs", "skill", "lc"),
    [
        ({"action": "light automatic"}, "Gunner (Machine Gun)", 1),
        ({"tl": 5}, "Gunner (Cannon)", 2),
        ({"grip": "stock", "bore": "60 mm", "options": "recoilless"}, "Light Anti-Armor", 1),
        ({"grip": "stock", "bore": "40 mm", "power": "extra low"}, "Grenade Launcher", 1),
        ({"grip": "stock", "action": "light automatic", "barrel": "short"}, "Submachine Gun", 2),
        ({"grip": "stock", "tl": 4, "technology": "smoothbore", "bore": "20 mm"}, "Musket", 2),
        ({"grip": "stock", "technology": "smoothbore"}, "Shotgun", 3),
        ({"grip": "bipod", "action": "light automatic"}, "Light Machine Gun", 1),
        ({"bore": "200 mm", "ammo": "solid, nuclear", "yield": "1 kT"}, "Cannon", 0),
    ],
)
def test_skill_and_legality(inputs, skill, lc):
    line = gun_line(**inputs)

    assert skill in line["skill_4e"]
    assert line["lc_4e"] == lc


@pytest.mark.parametrize(
    ("tl", "technology", "expected"),
    [
        (7, "rifled", "7"),
        (8, "rifled", "9"),
        (13, "rifled", "11"),
        (13, "gravitic", "11^"),
        (14, "rifled", "12"),
        (15, "gravitic", "12^"),
    ],
)
def test_tech_level(tl, technology, expected):
    assert gun_line(tl=tl, technology=technology)["tl_4e"] == expected


def test_quality_changes_acc_after_the_conversion():
    """A 9 mm long gun has Acc 12 on a mount, and 3/8 of that is 4.5."""
    qualities = ["cheap", "normal", "very fine accurate"]

    assert [gun_line(grip="stock", quality=each)["acc_4e"] for each in qualities] == [4, 5, 7]


@pytest.mark.parametrize("grip", [None, "tripod"])
def test_a_seeker_counts_in_acc(grip):
    """ARH at TL12 gives Acc 20, and 7/20 of that is 7."""
    line = gun_line(tl=12, bore="60 mm", power="extra low", guidance="ARH", grip=grip)

    assert line["acc_4e"] == 7


@pytest.mark.parametrize(
    ("tl", "beam", "damage", "acc", "era"),
    [
        (8, "laser", "10d(2) burn", 18, "9"),
        (9, "rainbow laser", "7d-1(3) burn", 18, "10"),
        (10, "x-ray laser", "8d(5) burn sur", 18, "11"),
        (14, "graser", "10d(10) burn sur", 18, "12"),
        (9, "charged particle beam", "13d-1(5) burn sur", 15, "10"),
        (12, "fusion beam", "6dx13(2) burn ex", 12, "11^"),
        (12, "gravity beam", "1d+2(100) cr nkb", 18, "11^"),
        (9, "stunner", "HT-16 aff", 9, "10"),
        (10, "type II nerve gun", "HT-14 aff", 18, "11^"),
        (8, "radiation projector", "spec.", 18, "9"),
    ],
)
def test_each_sort_of_beam(tl, beam, damage, acc, era):
    """At 1,600 kJ a beam's dice are 40 times its factor."""
    line = line_of("beam", tl=tl, beam=beam, output=1600)

    assert (line["damage_4e"], line["acc_4e"], line["tl_4e"]) == (damage, acc, era)
    assert line["linked_4e"] == ("1d tox" if "II" in beam else None)


def test_a_tiny_laser_doubles_its_dice_and_halves_its_acc():
    line = line_of("beam", tl=8, beam="laser", output=60, grip="pistol", options="compact")

    assert (line["damage_4e"], line["acc_4e"], line["bulk_4e"]) == ("2d-1(2) burn", 3, -1)


def test_a_stat_is_blank_if_ve2_has_none():
    jet = line_of("beam", tl=7, beam="reaction jet", thrust=1000)
    baton = line_of("beam", tl=9, beam="stunner", output=100, range="contact", grip="pistol")

    assert [jet[stat] for stat in ("weight_4e", "st_4e", "bulk_4e", "malf_4e")] == [None] * 4
    assert (baton["acc_4e"], baton["range_4e"], baton["skill_4e"]) == (None, None, "Shortsword")


def test_thrower():
    """A ST 10 crossbow weighs 12 lb with its stock, and RoF 1/16 leaves 15 seconds to reload."""
    crossbow = source_of(
        {"kind": "thrower", "tl": 3, "projectile": "bolt", "strength": 10, "grip": "stock"}
    )

    assert row(converted(crossbow, "ve2")) == (
        "3 | 1d+2 imp | 4 | 200/250 | 12.1/0.0625 | 1 | 1(15) | 8† | -5 | 1 | 2"
    )


@pytest.mark.parametrize(
    ("rulebook", "damage", "shots"), [("ve2", "4d cr", "20(5)"), ("lloyd", "spec.", None)]
)
def test_both_systems_of_projector(rulebook, damage, shots):
    inputs = {"tl": 7, "projector": "water cannon", "size": "light", "flow": 5, "range": 20}
    line = line_of("projector", rulebook, shots=20, **inputs)

    assert (line["damage_4e"], line["shots_4e"]) == (damage, shots)
    assert line["acc_4e"] == line["rof_4e"] == "Jet"


ROCKET = {"kind": "missile", "tl": 7, "diameter": 66, "warhead": "HEAT", "motor_weight": 2}


def launcher(missile, **inputs):
    spec = {"kind": "launcher", "tl": 7, "action": "disposable", "missile": missile, **inputs}
    result = vdesign.build(source_of(spec), with_patches=[PATCH])
    assert result.diagnostics == []
    return result.designs


def test_a_launcher_takes_its_figures_from_its_rocket():
    """The rocket flies 200 yd in 2 seconds, for Acc 10: 3.75 in the hand, and 3.5 on a mount."""
    tube, rocket = (each.lines[0] for each in launcher(ROCKET | {"speed": 100}, grip="stock"))

    for stat in ("damage_4e", "linked_4e", "range_4e", "malf_4e"):
        assert tube[stat] == rocket[stat] is not None
    assert (tube["acc_4e"], tube["shots_4e"]) == (4, "1")
    assert tube["skill_4e"] == "Guns (Light Anti-Armor Weapon)"
    assert rocket["skill_4e"] == "Gunner (Rockets)"


def test_a_guided_missile_has_its_speed_in_its_range():
    for weapon in launcher(ROCKET | {"speed": 100, "guidance": "IRH"}):
        assert table(weapon)["Range"][0].startswith("100/")
        assert table(weapon)["Acc"] == ["3"]
        assert weapon.lines[0]["skill_4e"] == "Artillery (Guided Missile)"
        assert "guided-range" in [note.id for note in weapon.notes]


def test_a_launcher_says_when_its_round_is_not_converted(write):
    write("round.wpn", source_of(ROCKET | {"speed": 100}, "Round"))
    tube = 'launcher "Tube" { tl: 7; action: disposable; missile: "Round" }\n'

    result = vdesign.build(write("tube.wpn", f'with {PATCH}\nimport "round.wpn"\n{tube}'))

    assert [problem.code for problem in result.diagnostics] == ["unconverted-round"]
    assert result.designs[0].lines[0]["damage_4e"] is None


@pytest.mark.parametrize("case", LEGAL, ids=lambda case: case["spec"]["kind"])
def test_every_legal_design_converts_and_keeps_its_ve2_figures(case):
    before = build_case(case)
    after = build_case(case | {"with": [*case.get("with", ()), PATCH]})

    assert [each.code for each in after.diagnostics] == [each.code for each in before.diagnostics]
    weapon = after.designs[0]
    for old, new in zip(before.designs[0].lines, weapon.lines, strict=True):
        assert {stat: new[stat] for stat in new if not stat.endswith("_4e")} == old
    assert "Unofficial 4e conversion." in sheet_of(weapon).sentences()
    assert "SS" not in table(weapon)


@pytest.mark.parametrize("first", [True, False], ids=["before", "after"])
def test_it_may_come_before_or_after_the_patches_that_it_converts(first):
    shelf = Shelf(())
    others = [each.name.text for each in shelf.library.patches.values()]
    others.remove(PATCH)
    order = [PATCH, *others] if first else [*others, PATCH]

    rulebook = shelf.rulebook("ve2", None, [Switch(patch, True) for patch in order])

    for kind in rulebook.kinds:
        program = rulebook.program(kind)
        assert program.entries or program.columns[0] == ("tl_4e", False)


HOUSE = """
patch extras {
  add gun.ammo {
    row frangible { tl: 7; kinetic: 1; divisor: "(0.25)" }
    row thermobaric { tl: 7; type: "Exp."; blast: 8,000 }
    row glitter { tl: 7; type: "Spcl." }
  }
  add beam.beam {
    row ion beam { tl: 9; divisor: "(3)"; damage: 0.5; range: 20; weight: 30 }
  }
}
patch extras-converted {
  needs extras, fourth-edition
  replace gun.ammo.frangible.treatment_4e = crushing
  replace beam.beam.ion beam.family_4e = particle
}
"""


@pytest.mark.parametrize(
    ("patches", "frangible", "ion"),
    [
        ([], "6dx5(0.25) pi++", "20d(3) burn"),
        (["extras-converted"], "6dx5(0.25) cr", "12d(5) burn sur"),
    ],
)
def test_house_rounds_and_beams_convert(patches, frangible, ion):
    beam = source_of({"kind": "beam", "tl": 9, "beam": "ion beam", "output": 1600}, "Ion")
    source = HOUSE + gun(bore="40 mm", ammo="frangible, thermobaric, glitter") + beam

    result = vdesign.build(source, with_patches=["extras", PATCH, *patches])

    assert result.diagnostics == []
    damages = [line["damage_4e"] for each in result.designs for line in each.lines]
    assert damages == [frangible, "8d cr ex", "spec.", ion]


def test_fitted_figures_are_marked_and_stated_ones_are_not():
    estimates = set(converted(gun(grip="stock")).estimates)

    assert {"acc_4e", "st_4e", "bulk_4e", "rcl_4e", "lc_4e"} <= estimates
    assert not {"tl_4e", "damage_4e", "range_4e", "weight_4e", "rof_4e"} & estimates


def test_the_command(run, write):
    write("a.wpn", gun(grip="stock", extra="expect lc_4e = 3; expect weight_4e < 20 lb"))

    done = run("build", "a.wpn", "--edition", "4", "--format", "json")

    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["designs"][0]["lines"][0]["damage_4e"] == "7d-1 pi"


@pytest.fixture(scope="module")
def shipped():
    result = vdesign.build(SPECS / "armory", SPECS / "arsenal", with_patches=[PATCH])
    return {each.name: each for each in result.designs}


@pytest.mark.parametrize(
    ("name", "times"), [("Brown Bess", 10), ("Tommy gun", 5), ("Bazooka", 5), ("Carbine", 1)]
)
def test_the_discount_for_early_weapons_is_left_out(shipped, name, times):
    line = shipped[name].lines[0]

    assert line["cost_4e"] == pytest.approx(times * line["cost"])
    assert ("cost_4e" in shipped[name].estimates) == (times > 1)


@pytest.mark.parametrize(
    ("name", "stat", "expected"),
    [
        ("81mm mortar", "skill_4e", "Artillery (Cannon)"),
        ("12-pounder Napoleon", "skill_4e", "Gunner (Cannon)"),
        ("Brown Bess", "shots_4e", "1(40)"),
        ("Bazooka", "shots_4e", "1(4)"),
        ("Neural baton", "reach_4e", 1),
        ("Neural baton", "rof_4e", None),
        ("Laser rifle", "defaults_4e", "DX-4, Beam Weapons-4, Guns (Rifle)-4"),
        (
            "Neural baton",
            "defaults_4e",
            "DX-5, Broadsword-2, Force Sword-4, Jitte/Sai-3, Knife-4, Saber-4, Smallsword-4, "
            "Tonfa-3",
        ),
        (
            "Horned sea mine",
            "defaults_4e",
            "IQ-5, Engineer (Combat)-3, Engineer (Mining)-3, "
            "Explosives (Underwater Demolition)-2, Explosives-4",
        ),
    ],
)
def test_shipped_designs_are_as_the_library_has_them(shipped, name, stat, expected):
    assert shipped[name].lines[0][stat] == expected


@pytest.mark.parametrize(
    ("bore", "ammo", "rof"),
    [(27, "canister", "1x100"), (100, "shrapnel", "1x400"), (27, "smallshot", "1x200")],
)
def test_small_shot_and_balls_give_many_hits(bore, ammo, rof):
    """27 mm is ten times a ball of 2.7 mm, and 100 mm twenty times one of 5 mm."""
    spec = {"tl": 7, "bore": bore, "technology": "smoothbore", "action": "breechloader"}

    line = line_of("gun", **spec, ammo=ammo)

    assert (line["rof_4e"], line["rcl_4e"]) == (rof, 1)


def test_notes_say_which_edition_and_which_unit():
    def printed(path, name):
        return vdesign.export(SPECS / path, only=[name], edition=4, metric=True).data.decode()

    assert "TL9 in Vehicles is TL10 in the 4th edition." in printed("arsenal", "Laser rifle")
    assert "the first figure is its speed, 549 m/s." in printed("arsenal", "Shoulder-fired SAM")
