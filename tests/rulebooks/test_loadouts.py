"""A vehicle's armament. Expected figures are from worked examples and published vehicles."""

# ruff: noqa: E501

import json
import random

import pytest
from support import SPECS

import vdesign

TOTALS = (
    "weight",
    "volume",
    "cost",
    "power_draw",
    "ammo_weight",
    "ammo_volume",
    "ammo_cost",
    "loaded_weight",
)
PATCHES = ("enclosed-engines", "roomy-bays", "shared-links", "universal-cyberslave")
VEHICLES = SPECS / "vehicles" / "vehicles.wpn"
IMPORTS = "".join(
    f'import "{path.as_posix()}"\n'
    for folder in ("armory", "arsenal")
    for path in sorted((SPECS / folder).glob("*.wpn"))
)
FIRST_LINE = IMPORTS.count("\n") + 1


def source(entries, tl=7, before=""):
    return f'{IMPORTS}loadout "Test" {{ tl: {tl}\n{entries}\n}}\n{before}'


def loadout(entries, tl=7, before="", **rules):
    result = vdesign.build(source(entries, tl, before), **rules)
    assert [each.message for each in result.diagnostics] == []
    return result.designs[0]


def totals(*arguments, **rules):
    return loadout(*arguments, **rules).lines[0]


def named(result, name):
    return next(each for each in result.designs if each.name == name)


def stats(name):
    return named(vdesign.build(SPECS / "armory", SPECS / "arsenal"), name).lines[0]


def figures(line):
    return [line[stat] for stat in TOTALS]


def near(*expected):
    return pytest.approx(expected if len(expected) > 1 else expected[0], abs=0.006)


@pytest.mark.parametrize(
    ("name", "off", "expected"),
    [
        ("Main battle tank", (), (7856.31, 171.45, 207825.45, 0, 2827.89, 27.91, 34884.91, 10684.20)),
        ("Strike aircraft", (), (398.43, 106.22, 16284.35, 5.1, 3723.52, 71.07, 54289.47, 4121.95)),
        ("Strike aircraft", PATCHES, (398.43, 66.21, 16284.35, 5.1, 3723.52, 71.07, 54289.47, 4121.95)),
        ("Patrol car", (), (331.44, 8.66, 19429.33, 25600, 108.98, 2.18, 29019.52, 440.42)),
    ],
)  # fmt: skip
@pytest.mark.slow
def test_worked_examples(name, off, expected):
    design = named(vdesign.build(VEHICLES, without_patches=off), name)

    assert figures(design.lines[0]) == near(*expected)


def test_without_shared_links_a_weapon_pays_for_each_link():
    entries = """
        weapon "Point-defense laser" { count: 2; location: turret; stabilization: full; options: cyberslave }
        weapon "Laser rifle" { mounting: door }
        weapon "SAM tube" { load: 4 }
        link "A" { weapons: "Point-defense laser" }
        link "B" { weapons: "Point-defense laser", "Laser rifle" }
    """

    assert totals(entries, 9, without_patches=["shared-links"])["cost"] == near(19529.33)


def test_json_has_items_and_locations_that_add_up(run):
    done = run("build", VEHICLES, "--format", "json")
    designs = {each["name"]: each for each in json.loads(done.stdout)["designs"]}
    tank = designs["Main battle tank"]

    assert tank["kind"] == "loadout"
    assert [each["location"] for each in tank["locations"]] == ["turret", "cupola"]
    assert figures(tank["locations"][1]) == near(
        48.99, 1.72, 2582.25, 0, 110.61, 0.74, 221.23, 159.6
    )
    assert [each["entry"] for each in tank["items"]] == ["weapon", "weapon", "link"]
    assert tank["items"][0]["inputs"]["load"] == [
        {"count": 25, "ammo": "APFSDS"},
        {"count": 12, "ammo": "HEAT"},
    ]
    for design in designs.values():
        for rows in (design["items"], design["locations"]):
            sums = [sum(row.get(stat, 0) for row in rows) for stat in TOTALS]
            assert sums == pytest.approx(figures(design["lines"][0]))


def test_the_weaponry_paragraph():
    entries = """
        link "Coaxial" { weapons: "120mm tank gun", "Coaxial machine gun" }
        weapon "120mm tank gun" { location: turret; stabilization: full; load: 25 APFSDS, 12 HEAT; magazine: anti-blast }
        weapon "Coaxial machine gun" { count: 2; location: cupola; facing: front; mounting: universal; load: 2,000 solid }
        stores "500-lb bomb" { count: 4; on: hardpoint; location: wings }
    """

    assert totals(entries)["weaponry"] == (
        "120mm tank gun (turret; full stabilization; 25 APFSDS and 12 HEAT rounds in an anti-blast "
        "magazine). 2 × Coaxial machine gun (cupola, front; universal mount; 2,000 solid rounds). "
        '4 × 500-lb bomb (wings; on hardpoints). Link "Coaxial": 120mm tank gun and Coaxial '
        "machine gun."
    )


def test_henles_sixteen_xasers():
    """Published as 153,582.40 lb, 3,071.65 cf and $5,285,358.56."""
    henle = SPECS / "published" / "henle.wpn"
    beam = next(each for each in vdesign.build(henle).designs if each.kind == "beam")
    entry = f'weapon "{beam.name}" {{ count: 16; mounting: universal; options: cyberslave }}'

    line = totals(entry, 16, f'import "{henle.as_posix()}"')

    assert figures(line)[:3] == pytest.approx([153582.40, 3071.65, 5285358.56], rel=1e-5)


def fixed(kind, stat, value):
    """House rules that fix one figure, to match a published weapon."""
    return f"with fixed\npatch fixed {{ replace {kind}.{stat} = {value} }}\n"


OWN_GUN = 'gun "G" { tl: 7; bore: 20 mm; technology: rifled; action: breechloader }\n'


@pytest.mark.parametrize(
    ("weight", "fitting", "expected"),
    [(27.78, "stabilization: full", (2.78, 277.80)), (4.62, "options: cyberslave", (4.62, 231))],
)
@pytest.mark.slow
def test_the_fittings_of_burnss_vanguard(weight, fitting, expected):
    rules = fixed("gun", "weight", f"{weight} lb") + OWN_GUN
    bare, fitted = (totals(f'weapon "G" {{ {each} }}', 9, rules) for each in ("", fitting))

    assert [fitted[stat] - bare[stat] for stat in ("weight", "cost")] == near(*expected)


def test_josephs_hardpoint():
    rules = fixed("bomb", "wps", "500 lb") + 'bomb "B" { tl: 7; diameter: 300 mm; warhead: HE }'

    assert figures(totals('stores "B" {}', 7, rules))[:3] == [25, 0, 50]


@pytest.mark.slow
def test_denniss_magazine_takes_no_room_of_its_own():
    rules = "without round-volume\n" + fixed("gun", "vps", "10 cf") + OWN_GUN
    plain, safe = (
        totals(f'weapon "G" {{ load: 50; magazine: {each} }}', 7, rules)
        for each in ("normal", "anti-blast")
    )

    assert (safe["ammo_volume"], safe["volume"]) == (500, plain["volume"])
    assert [safe[stat] - plain[stat] for stat in ("weight", "cost")] == near(12_500, 125_000)


def test_a_projector_comes_with_a_full_tank_for_each():
    one, line = stats("Flame tank"), totals('weapon "Flame tank" { count: 2 }')

    assert line["weight"] == near(2 * (one["weight"] + one["tank_weight"]))
    assert line["cost"] == near(2 * (one["cost"] + one["tank_cost"]))
    assert line["volume"] == near(2 * (one["volume"] + one["tank_volume"]))
    assert line["ammo_weight"] == near(2 * one["liquid_weight"])


def test_each_design_keeps_its_own_rulebook(write):
    old = 'rulebook ve2\nprojector "Old" { tl: 7; projector: flamethrower; size: light; shots: 8 }'
    imported = f'import "{write("old.wpn", old).as_posix()}"'

    assert totals('weapon "Old" {}', 7, imported)["ammo_weight"] == 8 * 3
    assert totals('weapon "Flame tank" {}', 7, "rulebook ve2")["ammo_weight"] == 400 * 6


def test_an_enclosed_engine_takes_its_weight_in_cubic_feet():
    thrower = 'thrower "T" { tl: 3; projectile: bolt; strength: 40; mount: concealed }'
    entry = 'weapon "T" { stabilization: full }'

    assert totals(entry, 7, thrower)["volume"] == near(160 + 0.8)
    assert totals(entry, 7, thrower, without_patches=PATCHES)["volume"] == near(8 + 0.8)


@pytest.mark.slow
def test_every_shipped_design_is_carried_or_refused_by_a_rule():
    for design in vdesign.build(SPECS / "armory", SPECS / "arsenal").designs:
        entry = "weapon" if "ss" in design.lines[0] else "stores"
        codes = [
            d.code for d in vdesign.build(source(f'{entry} "{design.name}" {{}}', 16)).diagnostics
        ]
        assert codes == (["self-destruct"] if design.name == "Scuttling charge" else [])


JET = 'beam "Jet" { tl: 8; beam: reaction jet; thrust: 1,000 lb; jet_power: 100 kW }'
TUBE = 'launcher "Tube" { tl: 7; action: breechloader; diameter: 70 mm; max_load: 20 lb }'
AUTO = 'launcher "Auto" { tl: 7; action: fast autoloader; missile: "Hydra" }'
BAD = 'gun "Bad" { tl: 7 }'


@pytest.mark.parametrize(
    ("entries", "tl", "code", "at"),
    [
        ('weapon "Vulkan" {}', 7, "unknown-design", '"Vulkan"'),
        ('weapon "Vulkan" { count: 2; load: 5 API }; link "L" { weapons: "Vulcan" }', 7, "unknown-design", '"Vulkan"'),
        ('weapon "Hydra" {}', 7, "wrong-kind", '"Hydra"'),
        ('stores "Vulcan" {}', 7, "wrong-kind", '"Vulcan"'),
        ('weapon "Vulcan" { load: 5 API, 5 HEAT }', 7, "unknown-value", "HEAT"),
        ('weapon "Vulcan" { load: 5 API, 5 api }', 7, "repeated-value", "api"),
        ('weapon "Vulcan" { load: 5 API, 5 }', 7, "bad-value", "5"),
        ('weapon "Vulcan" { load: 0 }', 7, "bad-value", "0"),
        ('weapon "Vulcan" { load: 2.5 API }', 7, "bad-value", "2.5"),
        ('weapon "Vulcan" { load: API }', 7, "bad-value", "API"),
        ('weapon "Vulcan" { count: 0 }', 7, "out-of-range", "0"),
        ('weapon "Vulcan" { count: 1..4 }', 7, "bad-value", "1..4"),
        ('weapon "Vulcan" { cuont: 2 }', 7, "unknown-input", "cuont"),
        ('weapon "Vulcan" { options: cyberslave }', 7, "option-tl", "cyberslave"),
        ('weapon "Vulcan" { magazine: anti-blast }', 7, "magazine-load", "anti-blast"),
        ('weapon "M2 Browning" { stabilization: full }', 6, "stabilization-tl", "full"),
        ('weapon "M2 Browning" { load: 5; magazine: anti-blast }', 6, "magazine-tl", "anti-blast"),
        ('weapon "Swivel gun" { mounting: door }', 4, "mounting-tl", "door"),
        ('weapon "Onager" { mounting: universal }', 7, "mounting-misfit", "universal"),
        ('weapon "Onager" { options: cyberslave }', 8, "option-misfit", "cyberslave"),
        ('weapon "Onager" { load: 5; magazine: anti-blast }', 7, "magazine-misfit", "anti-blast"),
        ('weapon "Onager" { load: 5 stones }', 7, "unknown-value", "stones"),
        ('weapon "Laser rifle" { load: 5 }', 9, "load-misfit", "5"),
        ('weapon "Tube" { load: 5 }', 7, "load-missile", "5"),
        ('stores "Fire pot" {}', 5, "stores-tl", '"Fire pot"'),
        ('stores "Scuttling charge" {}', 9, "self-destruct", '"Scuttling charge"'),
        ('stores "Tube" {}', 7, "pod-rounds", '"Tube"'),
        ('stores "Auto" {}', 7, "pod-rounds", '"Auto"'),
        ('weapon "Onager" { count: 2 }; link "L" { weapons: "Onager" }', 2, "link-tl", '"L"'),
        ('weapon "Vulcan" {}; link "L" { weapons: "Vulcan" }', 7, "link-too-small", '"Vulcan"'),
        ('weapon "Vulcan" {}; link "L" { weapons: "Vulcan", "Minigun" }', 7, "unknown-entry", '"Minigun"'),
        ('weapon "Vulcan" {}; link "L" { weapons: "Vulcan", "vulcan" }', 7, "repeated-value", '"vulcan"'),
        ('weapon "Vulcan" {}; link "L" {}', 7, "missing-input", '"L"'),
        ('weapon "Vulcan" {}; weapon "Tube" {}; link "L" { weapons: Vulcan, Tube }', 7, "link-mixed", "Vulcan, Tube"),
        ('weapon "Vulcan" { count: 2 }; link "L" { weapons: Vulcan }; link "l" { weapons: Vulcan }', 7, "repeated-name", '"l"'),
        ('weapon "Vulcan" { stabilization: full }', 17, "out-of-range", "17"),
        ('weapon "Vulcan" { stabilization: full }', "7..9", "bad-value", "7..9"),
        ('weapon "Vulcan" {}; minimize weight', 7, "bad-value", "minimize"),
        ('weapon "Vulcan" { override weight = 1 lb }', 7, "bad-value", "override"),
        ('weapon "Vulcan" { tags: big }', 7, "unknown-input", "tags"),
        ('weapon "Vulkan" { load: 5; magazine: anti-blast }', 7, "unknown-design", '"Vulkan"'),
        ('weapon "Vulcan" { load: lots; magazine: anti-blast }', 7, "bad-value", "lots"),
        ('wepon "Vulcan" {}', 7, "unknown-entry", "wepon"),
        ('weapon "Vulcan"', 7, "syntax", 'weapon "Vulcan"'),
        ('weapon "Vulcan" like "Minigun" {}', 7, "syntax", '"Minigun"'),
        ('weapon "Vulcan" { weapon "Minigun" {} }', 7, "unknown-entry", "weapon"),
        ('weapon "Vulcan" { expect weight < 1 lb }', 7, "expect-failed", "weight < 1 lb"),
        ('weapon "Vulcan" {}; expect cost < $1', 7, "expect-failed", "cost < $1"),
        ("", 7, "unarmed", '"Test"'),
    ],
)  # fmt: skip
def test_one_mistake_gets_one_located_error(entries, tl, code, at):
    (found,) = vdesign.build(source(entries, tl, TUBE + AUTO)).diagnostics

    assert (found.code, found.severity, found.span.text) == (code, "error", at)
    assert found.line in (FIRST_LINE, FIRST_LINE + 1)


def test_an_illegal_design_is_an_error_at_its_entry():
    found = vdesign.build(
        source('weapon "Bad" {}', before=OWN_GUN.replace('"G" { tl: 7', '"Bad" { tl: 2'))
    )

    assert [each.code for each in found.diagnostics] == ["illegal-reference", "out-of-range"]


def test_a_reaction_jet_is_no_weapon():
    (found,) = vdesign.build(source('weapon "Jet" {}', 9, JET)).diagnostics

    assert found.code == "weightless"


@pytest.mark.parametrize(
    ("entries", "code"),
    [
        ('weapon "Laser rifle" {}', "design-tl"),
        (
            'weapon "Vulcan" { facing: front }; weapon "Vulcan" { facing: rear }\n'
            'link "L" { weapons: "Vulcan" }',
            "link-facing",
        ),
    ],
)
def test_a_doubtful_loadout_builds_with_a_warning(entries, code):
    result = vdesign.build(source(entries))

    assert [(each.code, each.severity) for each in result.diagnostics] == [(code, "warning")]
    assert result.designs[0].kind == "loadout"


def test_places_are_compared_as_names_are():
    entries = """
        weapon "Vulcan" { location: Left Wing; facing: Front }
        weapon "Minigun" { location: left-wing; facing: front }
        weapon "M2 Browning" {}
        link "L" { weapons: Vulcan, Minigun, M2 Browning }
    """

    assert [place for place, _ in loadout(entries).subtotals] == ["Left Wing", "body"]


@pytest.mark.parametrize(
    "load", ["2,000 API, 12 SAPHE", "2000 api and 12 SAPHE rounds", "2,000 × API + 12x SAPHE,"]
)
def test_a_load_as_people_write_it(load):
    (entry,) = loadout(f'weapon "Vulcan" {{ load: {load} }}').entries

    assert entry.summary == "Vulcan (2,000 API and 12 SAPHE rounds)."


def test_like_replaces_the_entries_of_one_name_and_adds_the_others():
    copy = 'loadout "Copy" like "Test" { weapon "Minigun" {}; weapon "Vulcan" { count: 3 } }'
    result = vdesign.build(source('weapon "Vulcan" { load: 5 }; weapon "Bushmaster" {}', 7, copy))

    assert result.designs[1].lines[0]["weaponry"] == "3 × Vulcan. Bushmaster. Minigun."


def test_an_inherited_entry_that_no_longer_fits_is_the_copys_error():
    copy = 'loadout "Copy" like "Test" { tl: 6 }'
    (found,) = vdesign.build(
        source('weapon "M2 Browning" { stabilization: full }', 7, copy)
    ).diagnostics

    assert (found.code, found.span.text) == ("stabilization-tl", '"Copy"')


def test_house_rules_add_a_fitting_and_cap_a_total():
    rules = """
        with house
        patch house {
          add loadout.weapon.options { row gun shield { tl: 5; share: 0.2; rate: $2/lb } }
          add loadout { require light: loaded_weight <= 300 lb else "too heavy" }
        }
    """
    entry = 'weapon "Vulcan" { options: gun shield; count: %d }'

    assert figures(totals(entry % 1, 7, rules))[:3] == near(270, 5.4, 15937.5 + 450)
    assert [each.code for each in vdesign.build(source(entry % 2, 7, rules)).diagnostics] == [
        "light"
    ]


def test_a_house_entry_counts_in_the_totals():
    rules = """
        with house
        patch house {
          add loadout { entry cargo { input name: text; input mass: lb; stat weight: lb = mass } }
        }
    """

    assert totals('weapon "Vulcan" {}; cargo "Spares" { mass: 25 lb }', 7, rules)["weight"] == 250


def test_explain_follows_a_total_into_its_weapons(run):
    done = run("explain", VEHICLES, "Main battle tank", "weight")

    assert "120mm tank gun" in done.stdout
    assert "Coaxial machine gun" in done.stdout
    assert "679.32 lb" in done.stdout  # the magazine
    assert "6,480 lb" in done.stdout and "120 mm" in done.stdout  # the gun, down to its bore


def test_the_order_of_entries_changes_no_total():
    lines = VEHICLES.read_text(encoding="utf-8").splitlines()
    entries = [line for line in lines if line.startswith(("  weapon", "  stores", "  link"))]
    entries = [line for line in entries if "facing" not in line and "link" not in line]
    expected = figures(totals("\n".join(entries), 12))
    for seed in range(3):
        random.Random(seed).shuffle(entries)
        assert figures(totals("\n".join(entries), 12)) == pytest.approx(expected)


def by_hand(design, count, stabilization, mounting, slaved, rounds):
    """One `weapon` entry's first seven totals, straight from the table of fittings."""
    inputs, line = design.inputs, {stat: value or 0 for stat, value in design.lines[0].items()}
    cell_weights = {"B": 0.05, "C": 0.5, "D": 5, "E": 20}
    cells = inputs["cells"] * cell_weights[inputs["cell"][-1]] if "cell" in inputs else 0
    weight = line["weight"] + cells * ("grip" in inputs)
    share = (
        {"none": 0, "partial": 0.05, "full": 0.1}[stabilization]
        + 0.5 * (mounting != "normal")
        + slaved
    )
    rate = (
        {"none": 0, "partial": 5, "full": 10}[stabilization] + (mounting != "normal") + 50 * slaved
    )
    shot = design.references["missile"].lines[0] if design.references else line
    ammo = [
        rounds * shot.get(each, 0) + count * line.get(tank, 0)
        for each, tank in (("wps", "liquid_weight"), ("vps", "tank_volume"), ("cps", "liquid_cost"))
    ]
    power = max(each.get("power_draw") or 0 for each in design.lines) * (not cells)
    return [
        count * (weight * (1 + share) + line.get("tank_weight", 0)),
        count * line["volume"] * (1 + share) + ammo[1],
        count
        * (line["cost"] + line.get("cell_cost", 0) + rate * weight + line.get("tank_cost", 0)),
        count * power,
        *ammo,
    ]


def test_random_loadouts_agree_with_the_table_of_fittings():
    shipped = vdesign.build(SPECS / "armory", SPECS / "arsenal").designs
    weapons, choose = [each for each in shipped if "ss" in each.lines[0]], random.Random(1).choice
    texts, expected = [], []
    for number in range(100):
        entries, rows = [], []
        for design in (choose(weapons) for _ in range(3)):
            aimed, count = design.kind != "thrower", choose([1, 2, 7])
            stabilization = choose(["none", "partial", "full"])
            mounting = choose(["normal", "universal", "casemate", "door"]) if aimed else "normal"
            slaved, rounds = (
                aimed and choose([True, False]),
                choose([0, 9]) * (design.kind != "beam"),
            )
            rows.append(by_hand(design, count, stabilization, mounting, slaved, rounds))
            entries.append(
                f'weapon "{design.name}" {{ count: {count}; stabilization: {stabilization}; '
                f"mounting: {mounting}; options: {'cyberslave' if slaved else 'none'}; "
                f"load: {rounds or 'none'} }}"
            )
        texts.append(f'loadout "{number}" {{ tl: 16; {"; ".join(entries)} }}')
        expected.append(pytest.approx([sum(column) for column in zip(*rows, strict=True)]))

    built = vdesign.build(IMPORTS + "\n".join(texts)).designs

    assert [figures(each.lines[0])[:7] for each in built] == expected


@pytest.mark.slow
def test_a_mangled_loadout_gets_figures_or_a_located_diagnostic():
    text = VEHICLES.read_text(encoding="utf-8")
    loadouts, dice = text[text.index("loadout ") :].split("\n\n"), random.Random(2)
    scraps = ["{", "}", '"', ";", ",", ":", "0", "1e12", "none", "any", "\n", " like ", "link ", ""]
    for _ in range(25):
        mangled = []
        for each in loadouts:
            start = dice.randrange(len(each))
            mangled.append(each[:start] + dice.choice(scraps) + each[start + dice.randrange(9) :])
        result = vdesign.build(IMPORTS + "\n".join(mangled))

        assert all(each.span and each.code != "formula-fault" for each in result.diagnostics)
        assert result.diagnostics or len(result.designs) == len(loadouts)
        assert all(each.lines[0]["loaded_weight"] > 0 for each in result.designs)


def test_a_mounting_reads_back_as_the_paragraph_prints_it():
    source = """
        gun "G" { tl: 7; bore: 20 mm; technology: rifled; action: revolver }
        loadout "L" { tl: 7; weapon "G" { mount: universal }; weapon "G" { mounting: door mount } }
    """

    result = vdesign.build(source)

    assert result.designs[-1].lines[0]["weaponry"] == "G (universal mount). G (door mount)."


@pytest.mark.parametrize(
    "entries",
    [
        'weapon "120mm tank gun" { load: 25 APFSDS or 12 HEAT }',
        'weapon "120mm tank gun" {}; link "L" { weapons: "120mm tank gun" or "Other" }',
    ],
)
def test_a_list_in_an_entry_cannot_have_alternatives(entries):
    found = vdesign.build(source(entries)).diagnostics

    assert any("must have one value" in each.message for each in found)
