"""One hit against armor. Expected figures are worked examples, or every roll counted in turn."""

import csv
import json
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from support import SPECS, gun

import vdesign
from vdesign.api.ranking import target_of, versus_result

TANK, TWIN = "120mm tank gun", "Twin anti-tank launcher"
APHP = gun(tl=8, barrel="extremely short", action="fast autoloader", ammo="APHP")


@pytest.fixture(scope="module")
def armory():
    return vdesign.build(SPECS / "armory", SPECS / "arsenal", APHP)


def shot_of(result, name, ammo=None, dr=0, armor="normal", yards=0):
    shots = versus_result(result, target_of(dr, armor, yards)).results
    return next(each for each in shots if each.design.name == name and ammo in (None, each.ammo))


def only(source, **target):
    ranked = vdesign.versus(source, **target)
    assert ranked.diagnostics == []
    return ranked.results[-1]


@pytest.mark.parametrize(
    ("name", "ammo", "dr", "armor", "yards", "figures"),
    [
        ("Coaxial machine gun", "solid", 20, "normal", 100, (0.808299, 4.87498, 24, 42, 1.32735)),
        ("Coaxial machine gun", "solid", 12, "normal", 1000, (0.414205, 0.899263, 12, 21, 1.32735)),
        ("Service pistol", "HP", 4, "normal", 10, (0.625, 2.08333, 5, 9, 0.492075)),
        (TANK, "APFSDS", 1400, "laminate", 2000, (0.636896, 92.7564, 1512, 2592, 195.84)),
        (TANK, "HEAT", 700, "laminate", 4000, (0.546425, 15.5592, 735, 1260, 73.44)),
        ("Flak 88", "HE", 10, "normal", 2000, (0.546425, 11.1137, 11, 14, 7.24064)),
        ("Flak 88", "APEX", 450, "normal", 500, (0.546425, 62.4266, 462, 792, 27.1524)),
        ("Pump shotgun", "shotshell", 4, "normal", 10, (0.802469, 2, 6, 6, 0.954027)),
        ("Gauss needler", "needle", 3, "normal", 50, (0.416667, 0.972222, 3, 6, 0.01215)),
        ("Test", "APHP", 3, "normal", 10, (1, 5.375, 18, 34, 1.9683)),
        (TWIN, None, 1000, "laminate", 2000, (0.720615, 37.9415, 1155, 1980, 1624.28)),
        (TWIN, None, 1000, "laminate", 50, (0, 0, 0, 0, 1624.28)),
    ],
)
def test_the_worked_examples(armory, name, ammo, dr, armor, yards, figures):
    shot = shot_of(armory, name, ammo, dr, armor, yards)
    found = shot.chance, shot.mean_through, shot.dr_half, shot.dr_proof, shot.cost_per_second
    assert [*map(float, found)] == pytest.approx(figures, rel=5e-6)


def test_odds_are_exact(armory):
    assert shot_of(armory, "Flak 88", "HE", 10).chance == Fraction(25_494, 46_656)


@pytest.mark.parametrize(("bore", "mean"), [("1 mm", 2.667), ("0.2 mm", 1.167)])
def test_the_least_damage_is_one(bore, mean):
    """Rrangoon's published averages for 1d-1 and 1d-4."""
    (shot,) = vdesign.versus(gun(tl=8, bore=bore), dr=0).results
    assert float(shot.mean_through) == pytest.approx(mean, abs=5e-4)


def test_laminate_counts_double_against_shaped_charges_and_is_squared_like_any_dr():
    """Rrangoon's DR 100 laminate counts 200 against shaped charges, and 10,000 against blasts."""
    heat, blast = gun(bore="150 mm", ammo="HEAT"), gun(bore="400 mm", ammo="HE")
    assert only(heat, dr=100, armor="laminate").mean_through == only(heat, dr=200).mean_through
    assert only(blast, dr=100, armor="laminate").mean_through == only(blast, dr=100).mean_through
    assert only(blast, dr=0).mean_through - only(blast, dr=10).mean_through == 100


def test_the_edges_of_range_are_in_range_and_unhalved():
    line = vdesign.build(gun()).designs[0].lines[0]
    half, most = line["half_damage"], line["max_range"]
    proofs = [only(gun(), dr=1, range=yards).dr_proof for yards in (half, half + 1, most, most + 1)]
    assert proofs == [41, 20, 20, 0]  # 7d-1
    assert only(gun(), dr=1, range=most + 1).in_range is False


@pytest.mark.parametrize("seed", range(25))
def test_any_small_round_agrees_with_every_roll_counted(seed):
    random = Random(seed)
    ammo, divisor = random.choice([("solid", 1), ("AP", 2), ("HP", 0.5), ("shotshell", 0)])
    bore = random.uniform(10, 12) if ammo == "shotshell" else random.uniform(2.5, 9)
    source = gun(bore=f"{bore:.1f} mm", ammo=ammo, barrel="very short")
    dr, halved = random.randint(0, 5), random.random() < 0.5
    yards = vdesign.build(source).designs[0].lines[0]["half_damage"] + halved
    shot = only(source, dr=dr, range=yards)
    count, adds, _ = shot.attack.damage.dice

    def through(faces, dr):
        if divisor:
            return max(0, max(1, int(sum(faces) + adds) >> halved) - int(dr / divisor))
        dice = int(faces[0] + adds), *faces[1:]
        return sum(max(0, (max(0, die) >> halved) - dr) for die in dice)

    rolls = list(product(range(1, 7), repeat=int(count)))

    def chance(dr):
        return Fraction(sum(through(faces, dr) > 0 for faces in rolls), len(rolls))

    assert shot.chance == chance(dr)
    assert shot.mean_through == Fraction(sum(through(faces, dr) for faces in rolls), len(rolls))
    assert chance(shot.dr_half) <= 0.5 and (not shot.dr_half or chance(shot.dr_half - 1) > 0.5)
    assert chance(shot.dr_proof) == 0 < chance(shot.dr_proof - 1)


def beam(name, tl=16):
    return f'beam "B" {{ tl: {tl}; beam: {name}; output: 30,000 kJ }}'


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (gun(bore="90 mm", ammo="HESH"), "its own rule against armor is in no source"),
        (gun(bore="155 mm", ammo="ICM"), "submunitions attack separately"),
        (gun(tl=9, bore="155 mm", ammo="SATNUC"), "submunitions attack separately"),
        (gun(bore="40 mm", ammo="CHEM"), "it does not do hit points of damage"),
        (beam("stunner"), "it does not do hit points of damage"),
        (beam("type II nerve gun"), "it does not do hit points of damage"),
        (beam("neural blaster"), "it does not do hit points of damage"),
        (beam("disruptor"), "its rule against armor is in no source"),
        ('beam "B" { tl: 8; beam: tsunami cannon }', "its rule against armor is in no source"),
        (gun(bore="20 mm", ammo="dragon"), "its rule against armor is in no source"),
        ('projector "P" { tl: 7; projector: flamethrower; flow: 1 gal/s; range: 14 yd }',
         "its rule against armor is in no source"),
        ('launcher "L" { tl: 7; action: breechloader; diameter: 9 cm; max_load: 9 lb }',
         "it has no round"),
        ('thrower "T" { tl: 3; projectile: stone; mechanism: counterweight; strength: 90,000 }',
         "it rolls more than 2,000 dice"),
        ('kind toy { stat damage: dice = 2d }\ntoy "T" {}', "its kind has no rules against armor"),
        *((beam(name), None) for name in ("flamer", "fusion beam", "antiparticle beam", "laser")),
        (gun(tl=11, bore="20 mm", ammo="plasma lance"), None),
    ],
)  # fmt: skip
def test_what_is_not_computed_has_its_reason(source, reason):
    shot = vdesign.versus(source, dr=5).results[0]
    assert (shot.reason, shot.chance is None) == (reason, reason is not None)


def test_a_disintegrator_ignores_armor_only_by_lloyd():
    lloyd, book = (
        only(beam("disintegrator"), dr=10**6, rulebook=each) for each in ("lloyd", "ve2")
    )
    assert (lloyd.chance, lloyd.dr_half, lloyd.dr_proof, book.chance) == (1, None, None, 0)


def test_the_patch_for_aphp_moves_its_threshold():
    """DR 4 is over a third of 9, 10 and 11, but not over half of 8."""
    rolls = [sum(faces) - 1 for faces in product(range(1, 7), repeat=3)]
    mean = Fraction(sum(max(0, roll - (2 if roll < 8 else 8)) for roll in rolls), len(rolls))
    assert only(APHP, dr=4, with_patches=["aphp-half-damage"]).mean_through == mean


def test_a_follow_up_that_is_stopped_still_bursts():
    """The casing of a slow torpedo gets through nothing, but its charge does."""
    source = (
        'torpedo "T" { tl: 6; diameter: 500 mm; warhead: SAPHE; motor: 900 lb; speed: 20 yd/s }'
    )
    shot = only(source, dr=100)
    assert shot.attack.damage.dice.most < 200 and shot.chance == 1


REACTIVE = "with era\npatch era { add targets.armor { row reactive, ERA { shaped: 4 } } }\n"


def test_a_house_rule_adds_an_armor_type():
    heat = gun(bore="120 mm", ammo="HEAT")
    ranked = vdesign.versus(REACTIVE + heat, heat.replace("Test", "Plain"), dr=300, armor="era")
    assert ranked.target.armor == "reactive"
    assert ranked.results[0].mean_through == only(heat, dr=1200).mean_through
    assert ranked.results[1].reason == "its rules have no reactive armor"


def test_a_house_kind_joins_in_with_one_line():
    sling = 'kind sling { use targets; stat damage: damage = 1d + 1 }\nsling "S" {}'
    assert only(sling, dr=4).chance == Fraction(1, 2)


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ({"dr": -1}, "--dr must be a whole number from 0"),
        ({"dr": 1.5}, "--dr must be a whole number from 0"),
        ({"dr": 1, "range": "-5 yd"}, "--range must be 0 or more"),
        ({"dr": 1, "range": "5 lb"}, "measures a weight"),
        ({"dr": 1, "armor": "ablative"}, "no source gives a rule for `ablative` armor; use normal"),
        ({"dr": 1, "armor": "laminated"}, "did you mean `laminate`"),
        ({"dr": 1, "sort": "cost"}, "cost_per_second"),
    ],
)
def test_a_target_that_cannot_be_is_refused(target, words):
    with pytest.raises(vdesign.UsageError, match=words):
        vdesign.versus(gun(), **target)


def test_the_order(armory):
    shots = versus_result(armory, target_of(60, distance=500)).results
    computed = [(each.chance, each.mean_through) for each in shots if not each.reason]
    assert computed == sorted(computed, reverse=True)
    assert all(each.reason for each in shots[len(computed) :])
    costs = [
        each.cost_per_second
        for each in versus_result(armory, target_of(60), "Cost per second").results
    ]
    priced = [each for each in costs if each is not None]
    assert costs[: len(priced)] == sorted(priced)


def test_a_loadout_stands_for_its_weapons():
    tank = 'loadout "Tank" { tl: 7; weapon "Test" { count: 2 } }'
    ranked = vdesign.versus(gun() + tank, dr=5, only=["Tank"])
    assert [each.design.name for each in ranked.results] == ["Test"]


def test_secrets_are_left_out_without_gm(run):
    source = gun(gm_only="yes", gm_notes='"cursed"')
    for format_ in ("text", "json", "csv", "md", "html"):
        done = run("versus", "-", "--dr", "5", "--format", format_, stdin=source)
        assert "Test" not in done.stdout and "--gm" in done.stderr
    assert "Test (GM only)" in run("versus", "-", "--dr", "5", "--gm", stdin=source).stdout


def test_the_json_of_the_command(run):
    source = gun(bore="120 mm", technology="smoothbore", barrel="long", ammo="APFSDS, CHEM")
    arguments = "--dr", "1,400", "--armor", "laminate", "--range", "1828.8m", "--format", "json"
    report = json.loads(run("versus", "-", *arguments, stdin=source).stdout)
    assert (report["format"], report["diagnostics"]) == (1, [])
    assert report["target"] == {"dr": 1400, "armor": "laminate", "range": 2000}
    dart, chem = report["results"]
    assert (dart["design"], dart["ammo"], dart["in_range"]) == ("Test", "APFSDS", True)
    assert (round(dart["chance"], 6), dart["dr_half"], dart["reason"]) == (0.636896, 1512, None)
    figures = "in_range", "chance", "mean_through", "dr_half", "dr_proof", "cost_per_second"
    assert [chem[name] for name in figures] == [None] * 6 and chem["reason"]


def test_a_name_stays_text_in_every_format(run):
    source = gun().replace("Test", "=1+1 <b>*x*|")

    def printed(format_):
        return run("versus", "-", "--dr", "20", "--format", format_, stdin=source).stdout

    page = printed("html")
    assert "<b>*x*" not in page and "&lt;b&gt;" in page and "<svg" in page
    assert r"\*x\*\|" in printed("md")
    (row,) = csv.DictReader(printed("csv").lstrip("\ufeff").splitlines())
    assert not row["Design"].startswith("=") and 0 < float(row["Chance"]) < 1


def test_a_chance_is_never_rounded_to_certainty(run):
    """7d-1 fails against DR 6 only on seven ones, and beats DR 40 only on seven sixes."""
    assert ">99.9" in run("versus", "-", "--dr", "6", stdin=gun()).stdout
    assert "<0.1" in run("versus", "-", "--dr", "40", stdin=gun()).stdout


@pytest.mark.parametrize(("rof", "cost"), [("5", 10), ("1/4", 0.5), ("2:20", 0.1)])
def test_a_second_of_fire_follows_an_overridden_rate(rof, cost):
    source = gun(f"override rof = {rof}; override cps = $2")

    assert only(source, dr=1).cost_per_second == pytest.approx(cost)


def test_a_rate_that_is_overridden_with_a_word_leaves_the_odds():
    assert only(gun("override rof = Spcl."), dr=0).chance == 1
