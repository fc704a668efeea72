import pytest
from profile_support import card, column, line, refused

DOT = {"attack": "dot", "damage": None}


def altwar(**inputs):
    return line("altwar", **inputs)


def test_the_frag_grenade():
    figures = altwar(soak=10)

    assert [tuple(ring.values()) for ring in figures["blast"]] == [
        (0, 2, 5, "41725/531441"),
        (2, 4, 4, "312371/1594323"),
        (4, 8, 2, "322289/531441"),
        (8, 16, 1, "3835385/4782969"),
    ]
    assert [tuple(row.values()) for row in figures["stacking"]] == [
        (1, 5, 16, None),
        (3, 6, 16, None),
        (9, 7, 32, None),
        (27, 8, 64, None),
    ]
    assert figures["staging"] == {
        "0": ["16/81", "32/81", "8/27", "8/81", "1/81"],
        "1": ["8/27", "4/9", "2/9", "1/27"],
        "2": ["4/9", "4/9", "1/9"],
        "3": ["2/3", "1/3"],
        "4": ["1"],
    }
    assert figures["note_ids"] == ["blast-roll", "blast-cover", "blast-armor"]


def test_falloff_follows_the_documents_table():
    rings = altwar(damage=13)["blast"]
    assert column(rings, "to") == [2, 4, 8, 16, 32, 64, 128, 256, 512]
    assert [13 - ring["damage"] for ring in rings] == [0, 1, 3, 4, 6, 7, 9, 10, 12]


def test_radius():
    radii = [altwar(damage=base)["blast_radius"] for base in range(1, 13)]
    assert radii == [2, 4, 4, 8, 16, 16, 32, 64, 64, 128, 256, 256]


def test_only_whole_triplings_stack():
    bonuses = [altwar(charges=n)["stack_bonus"] for n in (2, 3, 8, 9, 26, 27, 243, "1,000,000")]
    assert bonuses == [0, 1, 1, 2, 2, 3, 5, 12]


def test_a_shaped_charge_stacks_both_numbers():
    figures = altwar(attack="Shaped-Charge", damage="9/4", charges=3)
    assert (figures["direct_damage"], figures["blast"]) == (10, altwar()["blast"])
    assert column(figures["stacking"], "direct") == [9, 10, 11, 12]
    assert altwar(attack="shaped charge", damage="3P/4P")["warning_ids"] == ["direct-below-blast"]


@pytest.mark.parametrize(
    ("typed", "ap"), [(None, [0, 0]), ("−6", [-6, -6]), ("-6/0", [-6, 0]), ("+2 / –", [2, 0])]
)
def test_a_shaped_charges_ap(typed, ap):
    assert altwar(attack="shaped charge", damage="9/4", ap=typed)["ap"] == ap


@pytest.mark.parametrize("ranges", ["50/350/800", "50 m, 350 m, 800 m"])
def test_a_laser(ranges):
    figures = altwar(attack="laser", damage=4, modes="HV/SA", ranges=ranges)
    assert figures["fog"] == {"clear": [4, 4, 4, 4], "light": [4, 3, 2, 1], "heavy": [4, 2, 0, 0]}
    assert list(figures["range_bands"].values()) == [[0, 50], [50, 350], [350, 800], [800, None]]
    assert (figures["modes"], figures["note_ids"][1]) == (["SA", "HV"], "laser-sweep")


def test_a_laser_without_ranges_or_sweep():
    assert "laser-sweep" not in altwar(attack="laser")["note_ids"]
    assert "4 2 ineffective ineffective" in card("altwar", attack="laser", damage=4)


@pytest.mark.parametrize(("soak", "chance"), [(6, "2851/19683"), (0, "0"), (None, None)])
def test_a_shock(soak, chance):
    figures = altwar(attack="electrical", damage=3, soak=soak, willpower=3)
    assert (figures["second_soak"], figures["not_paralysed"]) == (5, chance)


def test_a_flame_burns_only_with_a_delay():
    assert [altwar(attack="flame")[name] for name in ("modes", "dot")] == [["FA"], None]
    assert altwar(attack="flame", delay=0)["note_ids"][-2:] == ["flame-ignites", "dot"]


def test_the_delay_table():
    rows = altwar(**DOT, delay=0)["dot"] + altwar(**DOT, delay=7)["dot"]
    assert ", ".join(column(rows, "interval")) == (
        "1 second, 1 round, 2 rounds, 5 rounds, 1 minute, 2 minutes, 5 minutes, 15 minutes, "
        "30 minutes, 1 hour, 2 hours, 4 hours, 8 hours, 16 hours"
    )
    assert altwar(**DOT, delay=17)["dot"][2] == {"hits": 2, "delay": 19, "interval": "1,024 hours"}


def test_what_does_not_apply_is_null():
    figures = altwar(**DOT, delay=1)
    assert len(figures) == 23
    assert {name for name, value in figures.items() if value is not None} == {
        *("attack", "modes", "dot", "note_ids", "warning_ids", "from_design")
    }


@pytest.mark.parametrize(
    ("field", "inputs"),
    [
        ("attack", {"attack": None}),
        ("attack", {"attack": "gun", "soak": 3}),
        ("damage", {"damage": None}),
        ("damage", {"damage": 0}),
        ("damage", {"damage": 41}),
        ("damage", {"damage": "5P(e)"}),
        ("damage", {"damage": "9/4"}),
        ("damage", {"attack": "shaped charge"}),
        ("damage", {"attack": "dot", "delay": 1}),
        ("ap", {"ap": "-6/0"}),
        ("ap", {"ap": "-100"}),
        ("ap", DOT | {"delay": 1, "ap": 0}),
        ("modes", {"attack": "flame", "modes": "SS/FA"}),
        ("max_range", {"attack": "laser", "max_range": 50}),
        ("max_range", {"max_range": "far"}),
        ("ranges", {"ranges": "1/2/3"}),
        ("ranges", {"attack": "laser", "ranges": "50,350,800"}),
        ("ranges", {"attack": "laser", "ranges": "50/50/800"}),
        ("ranges", {"attack": "laser", "ranges": "0/50/800"}),
        ("charges", {"attack": "laser", "charges": 1}),
        ("delay", DOT),
        ("delay", {"delay": 31, "duration": "an hour"}),
        ("duration", {"duration": "an hour"}),
        ("soak", {"attack": "flame", "soak": 0}),
        ("willpower", {"willpower": 3}),
    ],
)
def test_refusals(field, inputs):
    refused("altwar", field, **inputs)
