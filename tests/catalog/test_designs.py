"""`like`, `import`, `expect`, references and the choice of rulebook."""

import pytest
from support import design, gun, problem

import vdesign

GATLING = gun(bore="20 mm", action="electric gatling")
ROCKET = (
    'missile "R" { tl: 6; diameter: 70 mm; warhead: SAPHE; motor_weight: 15 lb; speed: 500 yd/s }\n'
)


@pytest.mark.parametrize(
    ("header", "choice", "rof"),
    [
        ("", {}, "120"),
        ("rulebook ve2", {}, "100"),
        ("rulebook ve2\nwith gatling rof", {}, "120"),
        ("without Gatling_RoF", {}, "100"),
        ("rulebook ve2", {"rulebook": "lloyd"}, "120"),
        ("without gatling-rof", {"with_patches": ["gatling-rof"]}, "120"),
    ],
)
def test_gatling_rof_follows_the_rulebook(header, choice, rof):
    """Lloyd raises the rate per barrel from 16.67 to 20 (p. VE107)."""
    assert design(f"{header}\n{GATLING}", **choice).lines[0]["rof"] == rof


@pytest.mark.parametrize(
    ("name", "written", "value"),
    [
        ("bore", ".410 bore", 10.414),
        ("bore", ".410 gauge", 10.414),
        ("tl", "TL-8", 8),
        ("tl", "TL/8", 8),
        ("action", "semi-auto", "fast autoloader"),
    ],
)
def test_as_players_write_it(name, written, value):
    assert design(gun(**{name: written})).inputs[name] == value


def test_an_expectation_may_end_in_a_comma_and_name_power_as_sheets_do():
    assert design(gun("expect malf = Crit.,; expect power = 0 kW; expect power = normal"))


def test_a_patch_needs_what_it_needs():
    assert problem("rulebook ve2\nwith cinematic-explosives\n" + gun()).code == "patch-needs"


def test_switching_a_patch_off_takes_those_that_need_it():
    assert "bomb-pumped-lasers" not in design("without nuclear-weapons\n" + gun()).patches


def test_an_unknown_override_is_the_callers_mistake():
    with pytest.raises(vdesign.UsageError, match="did you mean `lloyd`"):
        vdesign.build(gun(), rulebook="loyd")


def test_like_copies_inputs_but_not_expectations_or_the_description():
    base = gun(
        'description: "first"; expect rof = 8', action="heavy automatic", rof=8, ammo="AP, HP"
    )

    copy = design(base + 'gun "Copy" like "test" { rof: 10; ammo: solid }')

    assert (copy.inputs["bore"], copy.inputs["rof"], copy.inputs["ammo"]) == (9, 10, ["solid"])
    assert copy.description == ""


def test_like_resets_a_default_and_drops_what_no_longer_applies():
    base = gun(action="heavy automatic", rof=8, barrel="long", grip="stock", shots=30)

    copy = design(base + 'gun "Copy" like "Test" { action: revolver; barrel: default; grip: none }')

    assert copy.inputs["barrel"] == "medium"
    assert not {"rof", "shots", "grip"} & copy.inputs.keys()


def test_a_long_chain_of_likes_in_any_order():
    chain = "".join(f'gun "{n}" like "{n + 1}" {{}}\n' for n in range(1500))

    result = vdesign.build(chain + gun().replace("Test", "1500"))

    assert (len(result.designs), result.diagnostics) == (1501, [])


def test_a_mistake_that_is_inherited_is_reported_once():
    assert problem(gun(bore="9 kg") + 'gun "Copy" like "Test" {}').code == "wrong-unit"


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ('gun "A" like "A" {}', "cycle"),
        ('gun "A" like "Tset" {}', "unknown-design"),
        ('beam "A" like "Test" {}', "wrong-kind"),
        ('gun "TEST" like "Test" {}', "repeated-name"),
        ('launcher "A" { tl: 7; action: disposable; missile: "Nothing" }', "unknown-design"),
        ('launcher "A" { tl: 7; action: disposable; missile: "Test" }', "wrong-kind"),
        ('launcher "A" { tl: 7; action: disposable; missile: "A" }', "wrong-kind"),
        (
            'launcher "A" { tl: 7; action: disposable; missile: R; diameter: 3 in }',
            "round-diameter",
        ),
        (
            'launcher "A" { tl: 7; action: disposable; missile: R; max_load: 17 lb }',
            "round-too-heavy",
        ),
    ],
)
def test_bad_references(source, code):
    assert problem(gun() + ROCKET + source).code == code


def test_an_import_brings_names_and_keeps_its_own_rulebook(write):
    """The rocket does 35 dice: 6d×6 by the book, and 6d×5 if rounded down."""
    write("lib/rockets.wpn", "rulebook ve2\n" + ROCKET)
    main = write(
        "pod.wpn",
        'import "lib/rockets.wpn"\nlauncher "Pod" { tl: 7; action: muzzleloader; missile: "R" }',
    )

    (pod,) = vdesign.build(main).designs

    assert pod.rulebook == "lloyd"
    assert pod.references["missile"].lines[0]["damage"] == "6d×6(0.5) + 6d×5 [6d]"


def test_carried_totals_the_load():
    """The rocket weighs 17.744 lb and costs $43.72."""
    pod = design(ROCKET + 'launcher "P" { tl: 7; action: muzzleloader; missile: R; carried: 200 }')

    totals = [pod.lines[0][f"carried_{stat}"] for stat in ("weight", "volume", "cost")]

    assert totals == pytest.approx([3548.8, 70.976, 8744])


TANK_GUN = {"bore": "120 mm", "technology": "smoothbore", "barrel": "long", "ammo": "APFSDS, HE"}


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("cps = $1,175 for APFSDS", True),
        ("cps = $1,175.0 for APFSDS", True),
        ("cps = $1,175.00 for APFSDS", False),
        ("cps = $1,170 +- $6 for APFSDS", True),
        ("cps = $1,170 ± $5 for APFSDS", False),
        ("cps = $1,175", False),
        ("cps != $1,175 for HE", True),
        ("weight = 2,939 kg", True),
        ("weight < 6,480 lb", False),
        ("weight <= 6,480 lbs.", True),
        ("1/2D = 4,600 for APFSDS", True),
        ('damage = "6d×36(2)" for APFSDS', True),
        ("damage = 6dx36 (2) for apfsds", True),
        ("malf = crit", True),
        ("malf > 16", True),
        ('malf >= "Ver."', False),
        ("rof = 1/6", True),
        ("rof > 1/7", True),
        ("rof >= 3~", False),
        ("rcl = none", True),
        ("rcl < 0", False),
        ("barrel > medium", True),
    ],
)
def test_expect(condition, holds):
    """The TL7 tank gun weighs 6,480 lb, and its APFSDS round costs $1,175.04."""
    result = vdesign.build(gun(f"expect {condition}", **TANK_GUN))

    assert [each.code for each in result.diagnostics] == ([] if holds else ["expect-failed"])
    assert bool(result.designs) == holds


@pytest.mark.parametrize(
    "condition",
    ["wieght < 5 lb", "weight < 5 yd", "weight", "damage > lots", "acc = 3 for AP", "malf = good"],
)
def test_a_malformed_expectation(condition):
    assert problem(gun(f"expect {condition}")).code != "expect-failed"
