"""The equipment library for GCS and Foundry VTT."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from referencing import Registry, Resource
from support import ROOT, SPECS, build_case, cases, gun, source_of

import vdesign
from vdesign.render.gcs import render_gcs

pytestmark = pytest.mark.slow

PATCH = "fourth-edition"
SCHEMA = ROOT.parent / "shared/formats/gcs-eqp.schema.json"


@pytest.fixture(scope="module")
def validate():
    if not SCHEMA.exists():
        pytest.skip(f"there is no schema at {SCHEMA}")
    schema = json.loads(SCHEMA.read_text(encoding="utf-8"))
    registry = Registry().with_resource(schema["$id"], Resource.from_contents(schema))
    export = {"$ref": schema["$id"] + "#/$defs/export"}

    def validate(library):
        """The stricter entry point, `export`, knows only ranged modes."""
        Draft202012Validator(schema).validate(library)
        if ranged := [row for row in library["rows"] if "Melee Weapon" not in row["tags"]]:
            Draft202012Validator(export, registry=registry).validate(library | {"rows": ranged})

    return validate


def export(*inputs):
    result = vdesign.build(*inputs, with_patches=[PATCH])
    assert result.ok, result.diagnostics
    text, problems = render_gcs(result)
    return json.loads(text), problems


def items(*inputs):
    library, problems = export(*inputs)
    assert problems == []
    return library["rows"]


def named(name, **inputs):
    return gun(**inputs).replace('"Test"', json.dumps(name, ensure_ascii=False))


def ids(rows):
    return [each["id"] for item in rows for each in (item, *item["weapons"])]


def test_every_legal_design_fits_the_schema(validate):
    for case in cases("computed"):
        if "lines" in case:
            result = build_case(case | {"with": [*case.get("with", ()), PATCH]})
            text, problems = render_gcs(result)

            assert result.designs and problems == []
            validate(json.loads(text))


def test_the_shipped_designs_fit_the_schema_with_distinct_ids(validate):
    text, _ = render_gcs(vdesign.build(SPECS, with_patches=[PATCH]))
    library = json.loads(text)

    validate(library)
    assert len(set(ids(library["rows"]))) == len(ids(library["rows"]))


def test_the_example_of_the_format():
    figures = """
        with given-figures
        patch given-figures {
          replace gun.barrel_acc = 12
          replace gun.weight = 8.4 lb
          replace gun.wps = 0.037 lb
          replace gun.half_damage = 480 yd
          replace gun.max_range = 3,300 yd
          replace gun.cost = $900
        }
    """
    inputs = {"bore": "7.62 mm", "action": "light automatic", "rof": 10, "grip": "stock"}

    (item,) = items(figures + named("Marten Carbine", shots=30, ammo="solid, AP", **inputs))

    assert ids([item]) == ["ei1mQVMHiEtvZImqm", "WKY052jxhy1BYN7wg", "WBh7vwHy53HoDjU8B"]
    assert (item["tech_level"], item["legality_class"]) == ("7", "2")
    assert (item["base_value"], item["base_weight"]) == ("900", "9.51 lb")
    assert (item["calc"]["value"], item["calc"]["weight"]) == (900, "9.51 lb")
    assert item["notes"] == item["local_notes"]
    for words in (
        "Malf 17",
        "Reload weighs 1.11 lb",
        "Unofficial 4e conversion.",
        "Estimates: Acc",
    ):
        assert words in item["notes"]
    kindred = ["Light Machine Gun", "Musket", "Pistol", "Shotgun", "Submachine Gun"]
    assert item["weapons"][1] == {
        "id": "WBh7vwHy53HoDjU8B",
        "sv": 1,
        "usage": "AP",
        "damage": {"type": "pi-", "base": "6d-1", "armor_divisor": 2},
        "calc": {"damage": "6d-1(2) pi-"},
        "accuracy": "4",
        "range": "480/3300",
        "rate_of_fire": "10",
        "shots": "30(3)",
        "strength": "9†",
        "bulk": "-5",
        "recoil": "3",
        "defaults": [
            {"type": "dx", "modifier": -4},
            {"type": "skill", "name": "Guns", "specialization": "Rifle"},
            *(
                {"type": "skill", "name": "Guns", "specialization": each, "modifier": -2}
                for each in kindred
            ),
            {"type": "skill", "name": "Guns", "modifier": -4},
        ],
    }


def test_a_second_attack_is_a_mode_after_its_carrier():
    (item,) = items(gun(tl=9, bore="40 mm", ammo="SAPHE, HEAT, ripsaw"))
    carrier, followup, *_, ripsaw = item["weapons"]

    usages = [mode["usage"] for mode in item["weapons"]]
    assert usages == ["SAPHE", "SAPHE follow-up", "HEAT", "HEAT linked", "ripsaw"]
    assert (followup["range"], followup["defaults"]) == (carrier["range"], carrier["defaults"])
    assert ripsaw["damage"] == {
        "type": "cr ex",
        "base": "15d-1",
        "fragmentation": "1d",
        "fragmentation_type": "cut",
        "fragmentation_armor_divisor": 10,
    }


def test_a_mounted_weapon_has_its_st_in_the_notes():
    """The gun weighs 81 × 0.5 × 0.25 × 0.6 = 6.075 lb, and 5.2 × 6.075^0.31 is 9.1."""
    (item,) = items(gun())

    assert item["weapons"][0]["strength"] == "M"
    assert "ST 9M" in item["notes"]


def test_damage_without_dice_is_all_type():
    (item,) = items(source_of({"kind": "beam", "tl": 9, "beam": "stunner", "output": 1600}))

    assert item["weapons"][0]["damage"] == {"type": "HT-16 aff"}


def test_a_huge_multiplier_moves_to_the_count():
    """30,000,000 dice at (2) are 12,000,000 at (5), and GCS caps a figure at 999,999."""
    (item,) = items(source_of({"kind": "beam", "tl": 9, "beam": "bomb-pumped laser", "yield": 1e4}))

    assert item["weapons"][0]["damage"]["base"] == "60dx200000"
    assert item["weapons"][0]["calc"]["damage"] == "6dx2000000(5) burn sur"


@pytest.mark.parametrize(
    ("name", "description"),
    [
        ("<script>x</script>", "‹script>x‹/script>"),
        ("@a@", "(at)a(at)"),
        *((name, name) for name in ('#read("x")', "=1+1", "a|b", "{{7*7}}", "Пушка Größe")),
    ],
)
def test_names_stay_text(name, description):
    quoted = json.dumps(name, ensure_ascii=False)

    (item,) = items(named(name, description=quoted, tags=quoted))

    assert item["description"] == item["tags"][1] == description
    assert item["notes"].startswith(description)


@settings(max_examples=50)
@given(st.lists(st.sampled_from(["<script>", "@", "a", "/", " b", "é"]), min_size=1).map("".join))
def test_no_text_from_a_design_is_live(text):
    source = named(text, bore="40 mm", ammo="CHEM", filler=f'"{text}"', description=f'"{text}"')

    assert not {"<", "@"} & set(json.dumps(items(source)))


def test_ids_outlive_edits_and_neighbors():
    alone = items(named("A"))
    edited = items(named("B") + named("A", bore="10 mm", ammo="solid, AP"))

    assert ids(alone) == ids(edited[1:])[:2]


def test_namesakes_have_distinct_ids_whatever_the_order_or_folder(write):
    first, second = (write(f"here/{folder}/guns.wpn", gun()) for folder in "ab")
    moved = [write(f"there/{folder}/guns.wpn", gun()) for folder in "ab"]

    expected = ids(items(first, second))

    assert len(set(expected)) == 4
    assert ids(items(second, first)[::-1]) == ids(items(*moved)) == expected
    assert len(set(ids(items(gun(), gun())))) == 4


def test_what_gcs_cannot_hold_is_left_out_with_a_warning():
    house = (
        'kind sling "A sling" { input tl: whole; stat cost: $ = $20 }\nsling "Sling" { tl: 1 }\n'
    )

    library, problems = export(house + named("Vast", bore="9,000,000 mm") + gun())

    assert [item["description"] for item in library["rows"]] == ["Test"]
    assert [(each.severity, each.design) for each in problems] == [
        ("warning", "Sling"),
        ("warning", "Vast"),
    ]


def test_a_profile_of_another_game_is_left_out_with_a_warning():
    library, problems = export(SPECS / "other-games/d100.wpn", gun())

    assert [item["description"] for item in library["rows"]] == ["Test"]
    assert {each.message.partition(": ")[2] for each in problems} == {
        "this profile has no 4e figures"
    }


def test_each_member_of_a_family_is_an_item():
    rows = items(gun(tl="6..7"))

    assert [item["tech_level"] for item in rows] == ["6", "7"]
    assert len(set(ids(rows))) == 4


def test_the_command_gives_the_same_bytes_every_time(run, write, tmp_path):
    write("a.wpn", gun(ammo="solid, AP, HP", tags="b, a"))

    first = run("build", "a.wpn", "--format", "gcs", env={"PYTHONHASHSEED": "1"})
    run("build", tmp_path / "a.wpn", "-o", "a.eqp", env={"PYTHONHASHSEED": "2"})

    assert first.stdout == (tmp_path / "a.eqp").read_text(encoding="utf-8")
    assert len(json.loads(first.stdout)["rows"][0]["weapons"]) == 3


def test_an_empty_library_is_not_written(run, write, tmp_path):
    """Foundry's importer fails on one."""
    write("a.wpn", 'kind sling "A sling" { input tl: whole }\nsling "Sling" { tl: 1 }\n')

    done = run("build", "a.wpn", "-o", "a.eqp")

    assert done.returncode == 1
    assert "no GURPS weapon" in done.stderr
    assert not (tmp_path / "a.eqp").exists()


def test_a_weapon_of_contact_range_is_melee(validate):
    spec = {"kind": "beam", "tl": 9, "beam": "stunner", "output": 100, "grip": "pistol"}
    library, _ = export(source_of(spec | {"range": "contact"}))

    (item,) = library["rows"]
    (mode,) = item["weapons"]
    assert (mode["id"][0], mode["reach"], mode["parry"]) == ("w", "1", "0")
    assert "range" not in mode and item["tags"] == ["Melee Weapon"]
    assert {"type": "skill", "name": "Broadsword", "modifier": -2} in mode["defaults"]
    validate(library)


def test_a_price_is_that_of_the_4th_edition_in_cents():
    figures = "with price\npatch price { replace gun.cost = $19.59674 }\n"

    (item,) = items(figures + gun(tl=5))

    assert item["base_value"] == "195.97"
