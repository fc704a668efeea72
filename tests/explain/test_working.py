"""The working, read as a player would."""

import re

import pytest
from support import SPECS, design, gun

import vdesign
from vdesign.api.explaining import explain
from vdesign.explain.working import whole_working, workings
from vdesign.render.working import render_working, render_workings

pytestmark = pytest.mark.slow

TANK_GUN = gun(bore="120 mm", technology="smoothbore", barrel="long", ammo="APFSDS")
RIFLE = gun(bore="7.62 mm", barrel="long", ammo="AP")


def told(source, stat, **choice):
    """The working of a stat, on one line."""
    text = render_working(vdesign.working(design(source, **choice), stat))
    return " ".join(re.sub("[│├└─]", "", text).split())


def test_damage_reads_like_the_book():
    text = told(RIFLE, "damage")
    assert "7.62 mm (bore) × 0.9 (long barrel) = 6.858" in text
    assert "a fraction over 0.8 rounds up: 7d" in text
    assert "7d, with armor divisor (2) for AP ammo: 7d(2)" in text


def test_a_ballistas_damage_is_traced_to_its_strength():
    text = told('thrower "B" { tl: 3; projectile: bolt; strength: 30 }', "damage")
    assert "3 (ST 29 to 30) + 1 = 4" in text and "the row for 30 (strength)" in text


def test_a_rule_that_only_passes_a_value_on_is_no_step():
    step = vdesign.working(design(TANK_GUN), "weight")
    assert [line.text for line in step.lines] == [
        "120 mm (bore) squared × 0.75 (long barrel) × 0.6 (breechloader action) = 6,480 lb"
    ]
    assert (str(step.origin), step.children) == ("p. VE106, checked", ())


def test_a_modifier_shows_the_running_total():
    text = told(gun(quality="fine accurate", options="ruggedized"), "cost")
    assert "$553.75 (base cost) × 5 (fine accurate quality) = $2,768.75" in text
    assert "$2,768.75 × 1.5 (ruggedness) = $4,153.13" in text


def test_a_limit_shows_only_where_it_bites():
    light, heavy = (gun(bore=f"{mm} mm", action="heavy automatic") for mm in (8, 40))
    assert "400 mm ÷ 8 mm (bore) = 50, but at most 20" in told(light, "rof")
    assert "at most" not in told(heavy, "rof")


def test_a_patch_is_named_with_what_it_displaced():
    text = told(gun(tl=8, technology="electromag"), "cps")
    assert "slug price = $3/lb [p. VE108, patch electromag-cps, stated]" in text
    assert "in place of $8/lb [p. VE108, tool]" in text


def test_a_patch_that_makes_no_difference_is_not_cited():
    """54 mm does 40.5 dice, which round up to 7 sixes and down to 6; 48 mm does just 36."""
    assert "patch dice-round-down" in told(gun(bore="54 mm"), "damage")
    assert "patch" not in told(gun(bore="48 mm"), "damage")


def test_a_modifier_that_a_patch_spares_is_shown():
    text = told(gun(tl=8, technology="electromag", power="low"), "wps")
    assert "no change for power [p. VE108, patch electromag-wps, stated] in place of" in text


def test_a_stat_that_does_not_apply_says_why():
    assert "Rcl = none, since it has no grip" in told(gun(), "rcl")


def test_a_launcher_is_followed_into_its_round():
    rocket = 'missile "R" { tl: 7; diameter: 50 mm; warhead: HE; motor: 9 lb; speed: 200 yd/s }\n'
    text = told(rocket + 'launcher "L" { tl: 7; action: breechloader; missile: "R" }', "weight")
    assert "50 mm (diameter) cubed ÷ 125,000 = 1 lb" in text


def test_a_house_rule_may_give_its_own_words():
    rule = 'stat odds "Odds" = explained(weight / 1 lb * 2, "twice {weight}, as bookmakers say")'
    text = told(f"with p\npatch p {{ add gun {{ {rule} }} }}\n{TANK_GUN}", "odds")
    assert "twice 6,480 lb (weight), as bookmakers say: 12,960" in text


def test_a_displaced_formula_may_read_the_rule_that_displaced_it():
    patch = "replace gun.mounted_weight = 100 lb\nreplace gun.bare_weight = mounted_weight * 2"
    assert "100 lb" in told(f"with p\npatch p {{ {patch} }}\n{gun()}", "weight")


def added(members):
    return f"with p\npatch p {{ add gun {{\n{members}\n}} }}\n"


def test_a_part_of_damage_is_named_beside_its_figure():
    text = told(added("stat pen = damage.average * damage.divisor") + RIFLE, "pen")
    assert "24.5 (damage average) × 2 (damage divisor) = 49" in text


def test_a_house_rule_named_as_a_function_leaves_the_books_working_alone():
    assert told(added("rule sqrt(v) = v") + RIFLE, "half_damage") == told(RIFLE, "half_damage")


def test_a_rate_says_why_it_has_a_mark():
    text = told(gun(action="heavy automatic"), "rof_4e", with_patches=["fourth-edition"])
    assert "with full automatic fire only: 20!" in text


def test_reasons_about_one_subject_keep_their_verbs():
    rule = 'stat z = if reliable and kind is "gun" then 1 else 2'
    text = told(added(rule) + gun(options="reliable"), "z")
    assert "since it has the option reliable and is a gun" in text


def test_a_figure_that_copies_an_input_names_the_input():
    flamer = 'projector "F" { tl: 6; projector: flamethrower; flow: 0.5 gal/s; range: 7 yd }'
    assert "Acc = 6, the same as TL" in told(flamer, "acc")
    assert "Flow = 0.5 gal/s, as the design gives it" in told(flamer, "flow")
    assert "0.5 gal/s (flow) × 1 s = 0.5 gal" in told(flamer, "wps")


def test_a_negative_term_is_subtracted():
    text = told('thrower "B" { tl: 3; projectile: bolt; strength: 35 }', "damage")
    assert "5d − 1 (ST 35 to 36) = 5d-1" in text


def test_a_limit_from_a_table_shows_only_where_it_bites():
    assert "most Acc" not in told(gun(grip="stock"), "acc")
    laser = 'beam "L" { tl: 9; beam: laser; output: 100 kJ; rof: 1; cell: rC; grip: pistol }'
    assert "but at most 8 (most Acc of pistol grip)" in told(laser, "acc")


def test_whole_dice_have_no_fraction_to_drop():
    assert "fraction" not in told(gun(bore="8 mm"), "damage")


@pytest.mark.parametrize("name", ["Acc", "accuracy", "acc_4e"])
def test_a_heading_means_the_figure_on_the_sheet(name):
    source = gun(grip="stock")
    converted = design(source, with_patches=["fourth-edition"]).lines[0]
    ((_, _, [step]),) = explain(source, "Test", name, edition=4)
    assert float(step.value) == converted["acc_4e"] != converted["acc"]


def test_the_default_of_a_need_is_named_by_its_description():
    source = 'thrower "B" { tl: 3; projectile: bolt; strength: 35 }'
    assert "1 (shortest reload)" in told(source, "shots_4e", with_patches=["fourth-edition"])


def test_a_profiles_flags_read_yes_or_no():
    source = 'rulebook d100\nprofile "B" { class: basic; range: 90 m; rof: S/2/-; damage: 1d10 X }'
    assert "needs bracing = no" in told(source, "fire modes")


def test_a_working_too_deep_to_follow_is_refused():
    chain = (f"rule r{n + 1} = if tl > 0 then round(max(1, r{n} * 2)) else 0" for n in range(95))
    source = added("\n".join(["rule r0 = 0", *chain, "stat z = r95"])) + RIFLE
    with pytest.raises(vdesign.UsageError, match="too deep"):
        vdesign.working(design(source), "z")


def test_the_key_has_the_grades_that_are_cited():
    key = render_workings(workings(design(RIFLE), "damage")).rpartition("\n\n")[2]
    assert re.findall(r"^  (\w+)", key, re.MULTILINE) == ["checked", "tool"]


def test_formulas_give_the_names_that_a_house_rule_needs():
    text = render_working(vdesign.working(design(RIFLE), "damage"), formulas=True)
    assert "rule kinetic_damage = " in text and "barrel_damage" in text


_CODE = re.compile(
    r"""[a-z_]{2}\(|[{}_*]|\w ?\^ ?\w|\b(?:cases|else|then|either|input)\b|\bnone \("""
    r"|\+ -| 4e\b(?! TL)| on\)"
)
_NUMBER = r"-?\$?\d[\d,]*(?:\.\d+)?"
_ARITHMETIC = re.compile(rf"({_NUMBER}(?: [×÷+−] {_NUMBER})+) = ({_NUMBER})")
_LABELS_AND_UNITS = re.compile(r" \((?:[^()]|\([^()]*\))*\)|(?<=\d)(?: [a-zA-Z][\w·^/]*|/\w+)")


@pytest.mark.parametrize("rules", [{}, {"with_patches": ["fourth-edition"]}], ids=str)
def test_no_shipped_design_shows_code_an_empty_step_or_a_wrong_sum(rules):
    result = vdesign.build(SPECS / "armory", SPECS / "arsenal", SPECS / "vehicles", **rules)
    assert len({each.kind for each in result.designs}) >= 8
    sums = 0
    for each in result.designs:
        for line in range(len(each.rounds) or 1):
            for step in (step for top in whole_working(each, line) for step in top.walk()):
                texts = [sentence.text for sentence in step.lines]
                place = each.name, step.name, texts
                assert texts and all(texts) and step.value not in texts, place
                assert not _CODE.search(" ".join([step.name, *texts]).replace(step.value, "")), (
                    place
                )
                for text in texts:
                    if found := _ARITHMETIC.match(_LABELS_AND_UNITS.sub("", text)):
                        left, right = (_python(side) for side in found.groups())
                        assert eval(left) == pytest.approx(float(right), rel=1e-4, abs=1e-4), place
                        sums += 1
    assert sums > 1000


def _python(arithmetic):
    return arithmetic.translate(str.maketrans("×÷−", "*/-", "$,"))
