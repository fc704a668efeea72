from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from profile_support import block, card, column, line, refused
from support import cases

import vdesign

MELEE = {"class_": "melee", "range": None, "rof": None}
THROWN = {"class_": "thrown", "range": "SBx3", "rof": None}


def d100(**inputs):
    return line("d100", **inputs)


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("case", cases("d100"), ids=lambda case: case["name"])
def test_real_profiles_as_typed(case, quote):
    spec = {field: quote + text + quote for field, text in case["spec"].items() if field != "name"}

    result = vdesign.build(f"rulebook d100\n{block(spec, case['name'])}")

    if "error" in case:
        (error,) = result.diagnostics
        assert error.message.startswith(f"`{case['error']}`")
        assert result.designs == []
    else:
        expected = case["read"] | case["derived"]
        assert {name: result.designs[0].lines[0][name] for name in expected} == expected


@pytest.mark.parametrize(
    ("field", "typed", "read"),
    [
        ("range", "17,5 metres", 17.5),
        ("range", "1,000M", 1000),
        ("range", "100", 100),
        ("rof", "S/3 /–", "S/3/-"),
        ("rof", "s//6", "S/-/6"),
        ("rof", "0/—/10†", "-/-/10"),
        ("damage", "1D10+3E", "1d10+3"),
        ("damage", "d10 R", "1d10"),
        ("damage", "1d10 − 2 (I)", "1d10-2"),
        ("damage", "2d10†+0 Explosive", "2d10"),
        ("damage", "0 I", "0"),
        ("damage", "By grenade", "special"),
        ("damage", "Varies", "special"),
        ("damage", "**", "special"),
        ("damage", "—", None),
        ("pen", "–", 0),
        ("pen", "D5+1", "1d5+1"),
        ("pen", "Special", "special"),
        ("clip", "1,000", 1000),
        ("clip", "†", None),
        ("reload", "1 full", 1),
        ("reload", "Special", "special"),
        ("weight", "1,5 kg", 1.5),
        ("weight", "0,500kg", 0.5),
        ("weight", "+2.5kg", 2.5),
        ("weight", "0", 0),
        ("weight", "Varies", None),
        ("cost", "0", 0),
        ("cost", "1,000,000 Thrones", 1_000_000),
        ("availability", "Very\u00a0 Rare†", "Very Rare"),
        ("special", "Felling(2), Proven  (3, 4),", ["felling (2)", "proven (3, 4)"]),
        ("special", "Twin–Linked*, Blast (1d5 (max))", ["twin-linked", "blast (1d5 (max))"]),
    ],
)
def test_spellings(field, typed, read):
    assert d100(**{field: typed})[field] == read


@pytest.mark.parametrize("typed", ["Melee, Thrown", "thrown/melee", "Thrown and Melee"])
def test_melee_and_thrown_in_either_order(typed):
    assert d100(class_=typed)["class"] == ["melee", "thrown"]


@pytest.mark.parametrize("typed", ["SB×3m", "SBx3", "sb x 3", "SB*3", "SB * 3 m*"])
def test_a_range_by_strength_bonus(typed):
    figures = d100(**THROWN | {"range": typed})
    assert (figures["range"], figures["range_per_sb"], figures["range_bands"]) == (None, 3, None)


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        *(("class", each) for each in ("Exotic", "pistol or melee", "melee, melee", "–")),
        *(("range", each) for each in ("1m", "100,001", "30 yd", "–", "SBx1", "10..20", "1,2,3")),
        *(("rof", each) for each in ("S/3", "2/-/-", "S/S/-", "0/0/0", "–/–/–", "S/-/1001", "S")),
        *(("damage", each) for each in ("1s10", "21d10 E", "1d1 E", "1d101 E", "1d10+101 E", "")),
        *(("damage", each) for each in ("101 I", "-1 I", "1d10 Q", "1d10+SB R", "E", "1d10+1d5")),
        *(("pen", each) for each in ("101", "-1", "1.5", "3 E")),
        *(("clip", each) for each in ("100,001", "2.5", "many", "9" * 5000)),
        *(("reload", each) for each in ("0Full", "101Full", "2", "2 Half", "Ful")),
        *(("special", each) for each in ("Blast (4", "Blast (4) Reliable")),
        ("weight", "-1 kg"),
        ("weight", "4 lb"),
        ("cost", "-5"),
        ("craftsmanship", "fine"),
        ("bracing", "wall"),
        ("sb", "0"),
        ("sb", "31"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_field_is_named_with_a_spelling(field, typed):
    assert "write " in refused("d100", field, **{field: typed}).message


@pytest.mark.parametrize("typed", ['"Low: 1d10 I; High: 1d10+4 E"', "1d10 I/2d10 E", "Low: 1d10 I"])
def test_several_damages_need_several_profiles(typed):
    assert "one profile for each setting" in refused("d100", "damage", damage=typed).message


@pytest.mark.parametrize(
    ("field", "inputs"),
    [
        ("rof", MELEE | {"rof": "S/-/-"}),
        ("clip", MELEE | {"clip": 5}),
        ("reload", MELEE | {"reload": "Full"}),
        ("range", MELEE | {"range": "SBx3"}),
        ("range", {"range": "SBx3"}),
        ("bracing", THROWN | {"bracing": "bipod"}),
        ("explosive", {"explosive": "false"}),
        ("rof", {"clip": 2}),
        ("range", {"range": None}),
        ("rof", {"rof": None}),
        ("damage", {"damage": None}),
        ("class", {"class_": None}),
        ("pool", {"pool": 3}),
    ],
)
def test_inputs_that_do_not_fit(field, inputs):
    refused("d100", field, **inputs)


def test_a_melee_row_of_a_table_has_dashes_and_perhaps_a_range():
    figures = d100(class_="melee", range="3m", rof="–/–/–", clip="0", reload="—")
    assert (figures["range"], figures["range_bands"], figures["rof"]) == (3, None, None)


@pytest.mark.parametrize(
    ("metres", "bands"),
    [
        (35, [[0, 3], [3, 17.5], [17.5, 70], [70, 105], [105, 140]]),
        (6, [[0, 3], [3, 12], [12, 18], [18, 24]]),
    ],
)
def test_range_bands(metres, bands):
    assert list(d100(range=metres)["range_bands"].values()) == bands


@pytest.mark.parametrize(
    ("special", "cells"),
    [
        ("Reliable", ["normal/unreliable", "reliable/normal", "reliable/normal"]),
        ("Tearing", ["unreliable/unreliable", "normal/unreliable", "reliable/normal"]),
        ("Reliable, Unreliable", ["unreliable/unreliable", "normal/unreliable", "reliable/normal"]),
        (
            "Unreliable (2)",
            ["jams on any miss/jams on any miss", "unreliable/unreliable", "normal/unreliable"],
        ),
    ],
)
def test_reliability(special, cells):
    grades = ("poor", "common", "good", "best")
    found = [d100(special=special, craftsmanship=grade)["reliability"] for grade in grades]
    assert ["/".join(each.values()) for each in found] == [*cells, "never jams/never jams"]


def test_a_poor_heavy_weapon_on_a_tripod():
    inputs = {"class_": "heavy", "rof": "–/–/10", "clip": 200, "damage": "1d10+4 I", "pen": 3}
    inputs |= {"craftsmanship": "poor", "bracing": "tripod"}

    figures = d100(**inputs)

    assert column(figures["fire_modes"], "attacks") == [20]
    assert figures["to_hit"] == {"braced": {"trained": 0, "untrained": -20}}
    assert figures["traverse"] == 180
    assert figures["armour_left"] == {"2": 0, "4": 1, "6": 3, "8": 5, "10": 7}
    assert figures["note_ids"] == ["heavy", "bracing", "pen", "own-craftsmanship"]
    assert "cannot fire unbraced" in card("d100", **inputs)


def test_a_heavy_weapon_with_no_bracing_shows_every_kind():
    assert "45° 45° 45° 45° (estimate) 90° 180° 360° none given" in card("d100", class_="heavy")


def test_craftsmanship_helps_a_knife_only_in_melee():
    knife = {"class_": "Melee or thrown", "range": "3m", "rof": None, "damage": "1d5 R"}

    figures = d100(**knife, craftsmanship="best", sb=3)

    assert figures["to_hit"] == {
        "melee": {"trained": 10, "untrained": -10},
        "thrown": {"trained": 0, "untrained": -20},
    }
    rolls = figures["damage_rolls"].values()
    assert [(roll["min"], roll["max"], roll["mean"]) for roll in rolls] == [(5, 9, 7), (4, 8, 6)]
    assert figures["note_ids"] == ["best-ranged", "own-craftsmanship"]
    assert "Melee 1 + SB 5 + SB 3 + SB" in card("d100", **knife)


@pytest.mark.parametrize(
    ("inputs", "least"),
    [
        ({"damage": "2d10 X"}, 2),
        ({"damage": "2d10 E", "special": "Blast (3)"}, 2),
        ({"damage": "2d10 E", "explosive": "true"}, 2),
        ({"damage": "2d10 X", "explosive": "false"}, 5),
        ({"damage": "2d10 E", "special": "Blasting"}, 5),
    ],
)
def test_a_thrown_explosive_adds_no_strength_bonus(inputs, least):
    figures = d100(**THROWN, sb=3, **inputs)
    assert figures["damage_rolls"]["thrown"]["min"] == least
    assert (figures["range"], figures["range_bands"]["short"]) == (9, [3, 4.5])
    assert figures["range_bands_by_sb"] is None


def test_warnings_come_in_order_with_a_card():
    figures = d100(
        class_="thrown", range=None, rof="S/3/3", damage=4, special="Unreliable,Reliable"
    )
    assert figures["warning_ids"] == [
        "no-damage-type",
        "no-range",
        "full-not-above-semi",
        "reliable-and-unreliable",
    ]


def test_a_pistol_with_scatter():
    notes = d100(class_="pistol", special="Scatter", bracing="sill")["note_ids"]
    assert notes == ["pistol-close-combat", "pistol-scatter", "bracing", "choose-mode"]


@given(st.integers(1, 4), st.integers(2, 10), st.integers(-15, 8), st.integers(0, 11))
def test_the_odds_agree_with_counting_every_roll(dice, sides, adds, pen):
    totals = Counter(map(sum, product(range(1, sides + 1), repeat=dice)))

    found = d100(damage=f"{dice}d{sides}{adds:+} I", pen=pen)["damage_rolls"]["fired"]

    for points in (2, 4, 6, 8, 10):
        wins = sum(ways for total, ways in totals.items() if total + adds > max(0, points - pen))
        assert found["beats_armour"][str(points)] == str(Fraction(wins, sides**dice))


def test_the_largest_roll_is_exact_and_never_printed_as_certain():
    """Only all ones fail to beat 2 points."""
    odds = d100(damage="20d100-18 X")["damage_rolls"]["fired"]["beats_armour"]
    assert odds["2"] == str(1 - Fraction(1, 100**20))
    assert ">99.9%" in card("d100", damage="20d100-18 X")
    assert "<0.1%" in card("d100", damage="10d10-97 X")


@pytest.mark.parametrize(
    ("typed", "actions"),
    [
        ("Full Action", 1),
        ("a Full Action", 1),
        ("1 Full Round", 1),
        ("3 Full Actions", 3),
        ("2 Full Rounds", 2),
        ("4 Rounds", 4),
        ("Half Action", 0.5),
        ("half-action", 0.5),
        ("1 Half Action", 0.5),
        ("½", 0.5),
        ("1/2 Action", 0.5),
        ("N/A", None),
    ],
)
def test_reload_as_fan_tables_have_it(typed, actions):
    assert line("d100", reload=typed)["reload"] == actions


def test_the_damage_type_may_have_a_column_of_its_own():
    assert line("d100", damage="1d10+3", type="Energy") == line("d100")
    assert "1d10+3 E" in card("d100", damage="1d10+3", type="Energy")
    refused("d100", "damage_type", type="Rending")
