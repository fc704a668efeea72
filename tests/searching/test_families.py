"""Open inputs: how they are written, and which members they make."""

import subprocess
import sys

import pytest
from support import design, gun, problem

import vdesign
from vdesign import api

BEAM = 'beam "B" {{ tl: 9; beam: laser; {} }}'
DART = (
    'missile "{}" {{ tl: 7; diameter: {}; warhead: HE; motor_weight: 5 lb; speed: 300 yd/s; {} }}\n'
)


def members(source):
    result = vdesign.build(source)
    assert [each.message for each in result.diagnostics] == []
    return [each for each in result.designs if each.membership]


def values(source, name):
    return [each.inputs.get(name) for each in members(source)]


@pytest.mark.parametrize(
    ("written", "bores"),
    [
        ("7 mm..9 mm", [7, 8, 9]),
        ("7..9mm", [7, 8, 9]),
        ("7mm .. 9", [7, 8, 9]),
        ("7…9 MM BY 2", [7, 9]),
        ("7 mm..7.3 mm by 0.1 mm", [7, 7.1, 7.2, 7.3]),
        ("7,1..7,3 mm by 0,1", [7.1, 7.2, 7.3]),
        ("7 mm..12 mm by 2 mm", [7, 9, 11]),
        ("1 in..3 in", [25.4, 50.8, 76.2]),
        ('1"..2"', [25.4, 50.8]),
        ('1" or 2"', [25.4, 50.8]),
        (".30 cal...50 cal by .1", [7.62, 10.16, 12.7]),
        ("1 cm..30 mm", [10, 20, 30]),
        ("1 in..76.2 mm by 1 in", [25.4, 50.8, 76.2]),
        ("1 in..3 in by 25.4 mm", [25.4, 50.8, 76.2]),
        ("1 in..2 in by 5 mm", [25.4, 30.4, 35.4, 40.4, 45.4, 50.4]),
        ("9 mm OR 5..6 mm or .50 cal,", [9, 5, 6, 12.7]),
        ("5..7 mm or 6..8 mm", [5, 6, 7, 8]),
        ("9 mm..9 mm", [9]),
    ],
)
def test_a_range_holds_the_values_that_a_player_would_count(written, bores):
    assert values(gun(bore=written), "bore") == pytest.approx(bores)


def test_gauges_step_by_gauge():
    singles = [design(gun(bore=f"{gauge} gauge")).inputs["bore"] for gauge in (12, 16, 20)]
    assert values(gun(bore="12..20 gauge by 4"), "bore") == singles


def test_a_range_of_rates_climbs_through_the_fractions():
    assert values(BEAM.format("output: 1 MJ; rof: 1/3..2"), "rof") == ["1/3", "1/2", 1, 2]


@pytest.mark.parametrize(
    ("name", "written", "expected"),
    [
        ("tl", "TL7..TL9", [7, 8, 9]),
        ("barrel", "short..long", ["short", "medium", "long"]),
        ("power", "Any", ["normal", "low", "extra low"]),
        ("power", "low or any", ["low", "normal", "extra low"]),
        ("ammo", "solid, AP or HP", [["solid", "AP"], ["HP"]]),
        ("options", "none or reliable, rugged", [[], ["ruggedized", "reliable"]]),
        ("grip", "none or pistol", [None, "pistol"]),
    ],
)
def test_any_sort_of_input_can_be_open(name, written, expected):
    assert values(gun(**{name: written}), name) == expected


def test_any_on_a_whole_number_goes_through_its_bounds():
    assert values(gun(action="revolver", chambers="any"), "chambers") == [3, 4, 5, 6, 7]


def test_or_stays_text_in_quotes_and_in_a_description():
    shell = design(gun("description: any or all", bore="80 mm", ammo="CHEM", filler='"ink or dye"'))
    assert (shell.description, shell.inputs["filler"]) == ("any or all", "ink or dye")


def test_members_are_named_and_ordered_as_an_odometer_counts():
    assert [each.name for each in members(gun(tl="7..8", bore="20mm or 1 in"))] == [
        "Test (tl 7, bore 20 mm)",
        "Test (tl 7, bore 1 in)",
        "Test (tl 8, bore 20 mm)",
        "Test (tl 8, bore 1 in)",
    ]


def test_an_input_that_does_not_apply_makes_a_member_illegal_and_default_lets_it_in():
    actions = "revolver or light automatic"
    strict, lenient = (members(gun(action=actions, rof=r)) for r in ("4 or 5", "default or 5"))
    assert [each.picks["action"] for each in strict] == ["light automatic"] * 2
    assert strict[0].membership.family.left_out == 2
    assert lenient[0].picks == {"action": "revolver", "rof": "default"}


def test_where_filters_a_family_however_many_candidates_it_has():
    family = members(gun("where bore <= 3.002 mm", bore="3..300 mm by 0.001"))
    assert [each.inputs["bore"] for each in family] == [3, 3.001, 3.002]
    assert family[0].membership.family.left_out == 297_001 - 3


@pytest.mark.parametrize("bores", ["9 mm", "9..20 mm by 0.01"])
def test_like_a_family_is_a_family_and_drops_what_does_not_apply(bores):
    source = gun(action="light automatic", rof="4..6") + (
        f'gun "Other" like "Test" {{ action: revolver or light automatic; bore: {bores}\n'
        "where bore <= 9 mm }"
    )
    others = members(source)[3:]
    assert [each.inputs.get("rof") for each in others] == [None, 4, 5, 6]


def test_like_a_search_copies_its_best_member():
    source = gun("maximize weight", bore="7..9 mm") + 'gun "Long" like "Test" { barrel: long }'
    long = design(source)
    assert (long.inputs["bore"], long.inputs["barrel"], long.membership) == (9, "long", None)


def test_a_problem_with_what_a_search_chose_points_at_the_users_file():
    source = gun("minimize bore", tl=8, bore="1..9 mm") + 'gun "Old" like "Test" { tl: 7 }'
    assert "1..9 mm" in [span.text for span, _ in problem(source).related]


def test_a_reference_to_a_search_means_its_best_and_to_a_family_is_an_error():
    launcher = 'launcher "L" { tl: 7; action: breechloader; missile: "M" }'
    best = design(DART.format("M", "60..62 mm", "maximize wps") + launcher)
    assert best.inputs["diameter"] == 62
    assert problem(DART.format("M", "60..62 mm", "") + launcher).code == "family-reference"


@pytest.mark.parametrize("written", ["any", '"This or that" or B'])
def test_a_launcher_can_try_several_missiles(written):
    rounds = DART.format("This or that", "60 mm", "") + DART.format("B", "70 mm", "")
    launcher = f'launcher "L" {{ tl: 7; action: breechloader; missile: {written} }}'
    assert values(rounds + launcher, "diameter") == [60, 70]


def test_a_family_with_no_legal_member_says_why_at_the_line_to_blame():
    found = problem(gun(tl="5..7", technology="electromag or gravitic"))
    assert (found.code, found.span.text) == ("no-legal-member", "electromag or gravitic")
    assert "needs TL8" in found.message


def test_expect_is_checked_on_every_member_and_fails_once():
    found = problem(gun("expect bore < 9 mm", bore="7..12 mm"))
    assert found.message.endswith("`bore` is 9 mm, in Test (bore 9 mm)")


@pytest.mark.parametrize(
    ("inputs", "code", "words"),
    [
        ({"bore": "9..7 mm"}, "bad-range", "`7 mm..9`"),
        ({"bore": "7...9 mm"}, "bad-range", "two dots"),
        ({"bore": "7..9"}, "missing-unit", "mm"),
        ({"bore": "7..9 lb"}, "wrong-unit", "weight"),
        ({"bore": "7..9 mm by 0"}, "bad-range", "more than 0"),
        ({"bore": "7..9 mm by -1"}, "bad-range", "more than 0"),
        ({"bore": "0.3..0.5 in"}, "bad-range", "by 0.02"),
        ({"bore": "12 gauge..30 mm"}, "bad-range", "throughout"),
        ({"bore": "7-9 mm"}, "bad-value", "`7..9 mm`"),
        ({"bore": "7 mm to 9 mm"}, "bad-value", "`7 mm..9 mm`"),
        ({"bore": "7 mm.."}, "bad-value", "range"),
        ({"bore": "7 mm or"}, "bad-value", "`or`"),
        ({"bore": "any"}, "bad-range", "write a range"),
        ({"tl": "7..8 by 0.5"}, "bad-range", "whole"),
        ({"tl": "7.5..9"}, "bad-value", "whole"),
        ({"barrel": "long..short"}, "bad-range", "short..long"),
        ({"barrel": "long or shrot"}, "unknown-value", "`short`"),
        ({"filler": "a..b"}, "bad-range", "no order"),
        ({"bore": "1..90000 mm or 5..99999 mm"}, "bad-range", "overlap"),
        ({"bore": "3..300 mm by 0.01"}, "limit", "10,000 rows"),
        ({"bore": "1..1e12 mm by 1e-12"}, "limit", "values"),
        ({"bore": "1..1e9 mm", "barrel": "any"}, "limit", "7,000,000,000 candidates"),
    ],
)
@pytest.mark.slow
def test_a_mistake_in_an_open_input_is_explained(inputs, code, words):
    found = problem(gun(**inputs))
    assert found.code == code
    assert words in f"{found.message} {found.hint}"


def test_a_line_that_is_only_an_equals_sign_is_a_syntax_error():
    assert problem(gun("=")).code == "syntax"


def test_an_impatient_catalog_passes_over_large_searches_and_those_that_rest_on_them():
    source = gun("minimize cost", bore="7..99 mm") + 'gun "Next" like "Test" { tl: 8 }'
    catalog = api.load([source])
    catalog.max_candidates = 10
    result = catalog.build()
    assert (result.designs, result.diagnostics) == ([], [])


def test_a_small_family_does_not_load_numpy():
    vdesign.build(gun())  # Compiling the rules loads pint, which does.
    script = f"""import sys, vdesign
print(len(vdesign.build({gun(bore="7..9 mm")!r}).designs), "numpy" in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "3 False\n"
