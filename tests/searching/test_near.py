"""`near`, percentage margins, and stats that are penalties."""

import json
from math import log
from unittest.mock import patch

import pytest
from support import problem

import vdesign
from vdesign.searching import blocks, solver

OPEN = "tl: 7; bore: 5..14 mm; technology: rifled; action: any; barrel: any; grip: stock"


def gun(*clauses, inputs=OPEN):
    return f'gun "G" {{ {inputs}\n' + "\n".join(clauses) + "\n}"


@pytest.mark.parametrize(("few", "block"), [(10**6, 2**19), (0, 2**19), (0, 200)])
def test_members_are_ranked_by_squared_log_ratios(few, block):
    def distance(design):
        line = design.lines[0]
        return round(log(line["weight"] / 9.5) ** 2 + log(line["half_damage"] / 700) ** 2, 10)

    family = vdesign.build(gun()).designs
    with patch.object(solver, "FEW", few), patch.object(blocks, "CANDIDATES", block):
        found = vdesign.search(gun("near weight = 9.5 lb", "near half_damage = 700 yd"), top=5)

    expected = sorted(family, key=distance)[:5]
    assert [each.inputs for each in found.result.designs] == [each.inputs for each in expected]


def test_damage_is_near_by_its_average():
    """A medium barrel does 0.75 dice a millimetre, and 6d×7 is 42 dice."""
    inputs = "tl: 7; bore: 20..80 mm by 8; technology: rifled; action: breechloader"

    (design,) = vdesign.build(gun("near damage = 6dx7", inputs=inputs)).designs

    assert (design.name, design.inputs["bore"]) == ("G", 60)


def test_a_target_may_be_for_one_round_and_an_objective_breaks_ties():
    inputs = "tl: 7; bore: 20..40 mm; technology: any; action: breechloader; ammo: solid, HE"
    source = gun("near wps = 1 lb for HE", "maximize cost", inputs=inputs)

    (design,) = vdesign.build(source).designs

    # 0.0000375 lb × 1.7 / 1.5 for each cubic millimetre is 1 lb at 28.7 mm.
    assert (design.inputs["bore"], design.inputs["technology"]) == (29, "rifled")
    assert [aim.ammo for aim in design.targets] == ["HE"]


def test_sheets_and_json_show_each_target_beside_its_result():
    inputs = "tl: 7; bore: 20 mm; technology: rifled; action: any"
    source = gun("near weight = 51 lb", "near malf = Crit.", inputs=inputs)

    text, _ = vdesign.export(source, format="text")
    data, _ = vdesign.export(source, format="json")

    assert ["Weight", "51", "lb", "50", "lb"] in map(str.split, text.decode().splitlines())
    assert json.loads(data)["designs"][0]["targets"] == [
        {"stat": "weight", "ammo": None, "target": 51, "result": 50},
        {"stat": "malf", "ammo": None, "target": "Crit.", "result": "Crit."},
    ]


@pytest.mark.parametrize(
    ("clauses", "words"),
    [
        ("near weight < 9 lb", "`=` and one value"),
        ("near weight = 9 lb +- 5%", "`=` and one value"),
        ("near weight = none", "nothing is nearly"),
        ("near type = Cr.", "no order"),
        ("near weight = 9 lb; near weight = 8 lb", "already has a target"),
        ("near weight = 9 lb; minimize cost; maximize acc", "at most one objective"),
        ("near burst_radius = 9 yd", "has a value for `burst_radius`"),
    ],
)
def test_a_mistaken_target_is_explained(clauses, words):
    assert words in problem(gun(clauses)).message


@pytest.mark.parametrize(("margin", "ok"), [("4%", False), ("5 %", True), ("4.8%", True)])
def test_a_margin_may_be_a_percentage_of_the_figure_written(margin, ok):
    inputs = "tl: 7; bore: 20 mm; technology: rifled; action: fast autoloader"  # 50 lb

    assert vdesign.build(gun(f"expect weight = 52.5 lb +- {margin}", inputs=inputs)).ok is ok


def test_a_score_is_near_by_difference():
    """By ratio, a point of Acc would count for almost nothing beside the weight."""
    family = vdesign.build(gun()).designs

    def distance(design):
        line = design.lines[0]
        return round(log(line["weight"] / 3) ** 2 + (line["acc"] - 14) ** 2, 10)

    (best,) = vdesign.build(gun("near weight = 3 lb", "near acc = 14")).designs
    assert best.inputs == min(family, key=distance).inputs


@pytest.mark.parametrize(
    ("clause", "meant"),
    [
        ("minimize rcl", "maximize rcl"),
        ("where rcl <= 2", "where rcl >= -2"),
        ("where Rcl < 3 for solid", "where Rcl > -3 for solid"),
        ("near rcl = 2", "near rcl = -2"),
    ],
)
def test_a_penalty_taken_as_positive_is_refused_with_the_right_spelling(clause, meant):
    (fix,) = problem(gun(clause)).fixes

    assert fix.apply() == gun(meant)
    assert min(each.lines[0]["rcl"] for each in vdesign.build(gun(meant)).designs) >= -2


def test_a_house_stat_may_be_a_penalty():
    house = "patch p { add gun { stat clumsiness = -bore / 5 mm ordered as penalty } }\nwith p\n"

    assert "is a penalty" in problem(house + gun("minimize clumsiness")).message
