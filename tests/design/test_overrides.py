"""`override`: the game master's figure, which the rules that read it follow."""

import json

import pytest
from support import design, gun, problem

import vdesign
from vdesign import api
from vdesign.api.printing import export

WEIGHT = "override weight = 9.5 lb"


def rifle(extra, **inputs):
    usual = {"bore": "7.62 mm", "barrel": "long", "action": "slow autoloader", "grip": "stock"}
    return gun(extra, shots=8, **usual | inputs)


def test_rules_that_read_the_stat_follow_it():
    (plain,), (line,) = design(rifle("")).lines, design(rifle(WEIGHT)).lines

    assert line["weight"] == 9.5 != plain["weight"]
    assert line["loaded_weight"] == pytest.approx(9.5 + plain["ammo_weight"])
    assert line["cost"] == plain["cost"]


@pytest.mark.parametrize(
    ("clause", "stat", "value"),
    [
        ("weight = 2 kg", "weight", pytest.approx(4.40924524)),
        ("damage = 6dx7 (2)", "damage", "6d×7(2)"),
        ("damage = Spcl.", "damage", "Spcl."),
        ("malf = ver", "malf", "Ver."),
        ("rof = 3~", "rof", "3~"),
        ("1/2D = 900", "half_damage", 900),
        ("rcl = none", "rcl", None),
    ],
)
def test_any_sort_of_figure(clause, stat, value):
    built = design(rifle(f"override {clause}"))

    assert (built.lines[0][stat], built.overrides) == (value, [stat])
    assert stat not in built.estimates


def test_expect_sees_the_override():
    lines = "override damage = 9d; expect damage > 8d; override rof = 12; expect rof >= 12"

    assert design(rifle(lines)).overrides == ["damage", "rof"]


def test_one_round_may_have_its_own():
    built = design(rifle("override damage = 9d(2) for AP", ammo="solid, AP"))

    assert [line["damage"] for line in built.lines] == ["7d", "9d(2)"]


@pytest.mark.parametrize(
    ("clause", "words"),
    [
        ("override damage = 9d", "differs from round to round"),
        ("override damage = 9d for HP", "no line for HP"),
        ("override weight < 9 lb", "one exact figure"),
        ("override weight = -9 lb", "negative"),
        ("override weight = 9 yd", "measures a length"),
        ("override bore = 9 mm", "is an input"),
        ("override wieght = 9 lb", "has no stat"),
        (f"{WEIGHT}; override weight = 8 lb", "twice"),
    ],
)
def test_mistakes(clause, words):
    assert words in problem(rifle(clause, ammo="solid, AP")).message


def test_a_copy_inherits_it_and_may_change_it_or_take_it_back():
    copies = {"": 9.5, "override weight = 8 lb": 8, "override weight = default": None}

    for body, weight in copies.items():
        copy = design(f'{rifle(WEIGHT)}gun "Copy" like "Test" {{ {body} }}')
        assert copy.lines[0]["weight"] == (weight or design(rifle("")).lines[0]["weight"])
        assert copy.overrides == ["weight"] * bool(weight)


def test_a_search_goes_by_the_rules_and_its_winner_is_then_overridden():
    text = rifle(f"maximize weight; {WEIGHT}; expect weight = 9.5 lb", barrel="short or long")

    for built in design(text), design(f'{text}gun "Copy" like "Test" {{}}'):
        assert (built.inputs["barrel"], built.lines[0]["weight"]) == ("long", 9.5)


def test_a_loadout_counts_the_figure_given():
    loadout = design(f'{rifle(WEIGHT)}loadout "Car" {{ tl: 7; weapon "Test" {{ count: 2 }} }}')

    assert loadout.lines[0]["weight"] == 19


@pytest.mark.parametrize(
    "options",
    [{"format": "text"}, {"format": "md"}]
    + [{"format": "html", "layout": each} for each in ("sheet", "cards", "catalog")],
)
def test_it_is_marked(options):
    printed = export(rifle("override acc = 3"), **options).data.decode()

    assert "3†" in printed
    assert "† " in printed.partition("3†")[2]


def test_programs_are_told():
    assert json.loads(export(rifle(WEIGHT), format="json").data)["designs"][0]["overrides"] == [
        "weight"
    ]
    assert "Overrides" in export(rifle(WEIGHT), format="csv").data.decode()


@pytest.mark.parametrize("options", [{"edition": 4}, {"format": "gcs"}])
def test_a_conversion_says_what_was_set(options):
    assert "Weight to 9.5 lb" in export(rifle(WEIGHT), **options).data.decode()


def test_the_working_has_the_rules_own_figure_too():
    step = vdesign.working(design(rifle(WEIGHT)), "weight")

    assert step.value == "9.5 lb"
    assert step.children[0].value == vdesign.working(design(rifle("")), "weight").value


@pytest.mark.parametrize(
    ("switch", "codes"), [("", ["not-campaign-rules"]), ("with allow-overrides", [])]
)
def test_a_campaign_must_allow_it(write, switch, codes):
    rules = write("rules.wpn", f"rulebook ours extends lloyd {{ {switch} }}")
    weapons = write("a.wpn", f'import "rules.wpn"\nrulebook ours\n{rifle(WEIGHT)}')

    assert [each.code for each in vdesign.check(weapons, enforce=rules).diagnostics] == codes


def test_the_lock_tells_an_override_from_the_same_figure_by_rule(write, tmp_path):
    write("a.wpn", rifle(""))
    assert vdesign.lock(tmp_path).ok
    write("a.wpn", rifle("override damage = 7d"))

    assert [each.code for each in vdesign.check(tmp_path).diagnostics] == ["lock-drift"]


def test_a_long_chain_hands_on_only_the_overrides_in_force():
    links = ["weight = 1 lb; override cost = $5", *(f"weight = {n} lb" for n in range(2, 30))]
    text = gun().replace("Test", "0") + "".join(
        f'gun "{n + 1}" like "{n}" {{ override {line} }}\n' for n, line in enumerate(links)
    )
    catalog = api.load([text])

    last = catalog.build().designs[-1]

    assert (last.lines[0]["weight"], last.lines[0]["cost"]) == (29, 5)
    assert len(catalog.bind(last.draft).overrides) == 3


def test_a_mounted_weapons_volume_follows_its_weight():
    (line,) = design(gun("override weight = 100 lb")).lines

    assert line["volume"] == 100 / 50
