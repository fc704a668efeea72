import pytest
from profile_support import card, column, line, refused

RIFLE = {"modes": "SA/BF/FA", "shots": "38(c)", "max_range": "far", "pool": 11}
GRENADE = {"attack": "blast", "damage": "16P/12P/8P"}


def sixth(**inputs):
    return line("sixth-world", **inputs)


def test_every_fire_mode_of_a_rifle():
    figures = sixth(**RIFLE)

    names = ("mode", "rounds", "dice_left", "defence", "dv", "attacks", "mean_hits")
    assert [tuple(row[name] for name in names) for row in figures["fire_modes"]] == [
        ("SS", 1, [11], 0, 4, 38, ["11/3"]),
        ("SA", 2, [9], 0, 5, 19, ["3"]),
        ("BF narrow", 4, [7], -4, 6, 9, ["7/3"]),
        ("BF wide", 4, [4, 3], 0, 5, 9, ["4/3", "1"]),
        ("BF last 3", 3, [8], -3, 5, None, ["8/3"]),
        ("BF last 2", 2, [9], -2, 5, None, ["3"]),
        ("FA 2 m", 10, [5], -6, 4, 3, ["5/3"]),
        ("FA 4 m", 10, [3], -6, 4, 3, ["1"]),
        ("FA 6 m", 10, [1], -6, 4, 3, ["1/3"]),
        ("suppressive", 20, [11], None, 4, 1, ["11/3"]),
    ]
    assert figures["fire_modes"][3]["any_hit"] == ["65/81", "19/27"]
    assert figures["suppression_odds"]["1"] == "175099/177147"
    assert list(figures["range_bands"].values()) == [[0, 2], [3, 50], [51, 250], [251, 500]]
    assert figures["note_ids"] == ["one-attack", "burst", "full-auto", "suppressive"]


def test_the_card_prints_odds_and_what_they_assume():
    text = card("sixth-world", **RIFLE)
    assert "98.8% 92.5% 76.6% 52.7% 28.9% 12.2%" in text
    assert "80.2% and 70.4%" in text
    assert "5 or 6" in text
    assert "5 or 6" not in card("sixth-world")


def test_a_bare_profile_has_every_key():
    unknown = dict.fromkeys(("attacks", "dice_left", "usable", "mean_hits", "any_hit"))
    assert sixth() == {
        "attack": "direct",
        "modes": ["SS"],
        "damage": [4],
        "range_bands": {
            "close": [0, 2],
            "near": [3, 50],
            "medium": [51, 250],
            "far": [251, 500],
            "extreme": [501, None],
        },
        "fire_modes": [{"mode": "SS", "rounds": 1, "dice": 0, "defence": 0, "dv": 4} | unknown],
        **dict.fromkeys(
            (
                "shots",
                "max_range",
                "blast_radius",
                "suppression_odds",
                "blast",
                "attack_ratings",
                "availability",
                "cost",
            )
        ),
        "weight": None,
        **{name: [] for name in ("note_ids", "warning_ids", "from_design")},
    }


@pytest.mark.parametrize(("pool", "widest"), [(None, 8), (1, 2), (8, 2), (9, 4), (50, 44)])
def test_full_auto_widens_while_a_die_is_left(pool, widest):
    assert sixth(modes="FA", pool=pool)["fire_modes"][-2]["mode"] == f"FA {widest} m"


def test_a_row_that_leaves_any_roll_no_dice_is_unusable():
    wide = sixth(modes="BF", pool=5)["fire_modes"][2]
    assert (wide["dice_left"], wide["usable"], wide["any_hit"]) == ([1, 0], False, ["1/3", "0"])


@pytest.mark.parametrize(
    ("inputs", "rows", "warnings"),
    [
        ({"modes": "bf", "shots": 2}, ["SS", "BF last 2"], ["short-bursts-only"]),
        ({"modes": "BF, SS", "shots": 3}, ["SS", "BF last 3", "BF last 2"], ["short-bursts-only"]),
        ({"modes": "FA", "shots": 19, "pool": 7}, ["SS", "FA 2 m"], ["cannot-suppress"]),
        ({"modes": "FA", "shots": 20, "pool": 7}, ["SS", "FA 2 m", "suppressive"], []),
        ({"attack": "blast", "damage": "8/4/6"}, ["SS"], ["blast-rises"]),
    ],
)
def test_rows_need_their_rounds(inputs, rows, warnings):
    figures = sixth(**inputs)
    assert (column(figures["fire_modes"], "mode"), figures["warning_ids"]) == (rows, warnings)


def test_spray():
    figures = sixth(attack="spray", damage="2P", max_range="20m", modes="SS")
    assert column(figures["fire_modes"], "dv") == [2, 1, 0]
    assert column(figures["fire_modes"], "dice") == [0, 2, 4]
    assert figures["range_bands"] == {"close": [0, 2], "near": [3, 20]}
    assert figures["note_ids"] == ["wild-die"]


def test_blast():
    figures = sixth(**GRENADE, blast_radius=20)
    assert [tuple(zone.values()) for zone in figures["blast"]] == [
        ("ground zero", 0, 1, 16, 14),
        ("close", 1, 4, 12, 10),
        ("near", 4, 20, 8, 6),
    ]
    assert column(figures["fire_modes"], "dv") == [None]
    assert "Close (blast) 1-4" in card("sixth-world", **GRENADE)


@pytest.mark.parametrize(("radius", "ends"), [(None, [1, 4, 50]), (4, [1, 4]), (1, [1])])
def test_zones_end_at_the_radius(radius, ends):
    assert column(sixth(**GRENADE, blast_radius=radius)["blast"], "to") == ends


def test_letter_and_tag_are_only_printed():
    assert sixth(damage="6s(e)")["damage"] == [6]
    assert "6S(e)" in card("sixth-world", damage="6s(e)")


@pytest.mark.parametrize(
    ("field", "inputs"),
    [
        ("damage", {"damage": "100"}),
        ("damage", {"damage": "4X"}),
        ("damage", {"damage": "–"}),
        ("damage", {"damage": "4/3/2"}),
        ("damage", {"attack": "blast"}),
        ("attack", {"attack": "laser"}),
        ("modes", {"modes": "HV"}),
        ("modes", {"attack": "spray", "modes": "SA"}),
        ("modes", {"modes": "SA", "shots": 1}),
        ("shots", {"modes": "FA", "shots": 9}),
        ("shots", {"shots": 0}),
        ("max_range", {"max_range": "2.5 m"}),
        ("max_range", {"max_range": "long"}),
        ("blast_radius", {"blast_radius": 5}),
        ("blast_radius", GRENADE | {"blast_radius": 51}),
        ("pool", {"pool": 51}),
    ],
)
def test_refusals(field, inputs):
    refused("sixth-world", field, **inputs)


@pytest.mark.parametrize(("typed", "first"), [("50(c) or 100(belt)", 50), ("20(c)/60(d)", 20)])
def test_other_loads_are_kept_and_attacks_count_the_first(typed, first):
    figures = sixth(ammo=typed)
    assert (figures["shots"], figures["fire_modes"][0]["attacks"]) == (first, first)
    assert typed in card("sixth-world", shots=typed)


def test_any_load_that_is_large_enough_allows_a_mode():
    assert sixth(modes="FA", shots="6(m) or 100(belt)")["fire_modes"][-1]["mode"] == "suppressive"


@pytest.mark.parametrize(
    ("typed", "dvs"),
    [
        ("1P + special", [1, 2]),
        ("2S(e) + toxin", [2, 3]),
        ("Special", [None, None]),
        ("As missile", [None, None]),
        ("(STR/2)P", [None, None]),
    ],
)
def test_damage_in_words_is_kept_and_not_worked_out(typed, dvs):
    assert column(sixth(damage=typed, modes="SA")["fire_modes"], "dv") == dvs
    assert typed in card("sixth-world", damage=typed)


def test_a_blast_in_words_has_no_zones():
    assert sixth(attack="blast", damage="As grenade")["blast"] is None


def test_a_mode_keeps_its_tag():
    assert sixth(modes="SA/BF(short)")["modes"] == ["SS", "SA", "BF"]
    assert "SS/SA/BF(short)" in card("sixth-world", modes="SA/BF(short)")


@pytest.mark.parametrize(
    ("ratings", "bands", "reach"),
    [
        ("10/6/—/—/—", ["close", "near"], 50),
        ("—/8/11/14/12", ["near", "medium", "far", "extreme"], None),
    ],
)
def test_a_band_with_no_attack_rating_is_out_of_reach(ratings, bands, reach):
    figures = sixth(**{"attack ratings": ratings})
    assert (list(figures["range_bands"]), figures["max_range"]) == (bands, reach)


def test_the_ordinary_columns_of_a_table():
    row = {"ammo": "4(m)", "availability": "1", "cost": "1,340¥", "ar": "10/6/—/—/—"}
    figures = sixth(**row)
    assert [figures[name] for name in ("shots", "availability", "cost")] == [4, "1", 1340]
    assert "10/6/–/–/–" in card("sixth-world", **row)
    refused("sixth-world", "attack_ratings", ar="10/6")
    refused("sixth-world", "max_range", ar="–/–/8/6/–", max_range="near")
