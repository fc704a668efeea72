"""What every format shares: the text block, the play aids, selection, units and the call."""

import itertools
import json
import re
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from printed import (
    AWKWARD_NAMES,
    CANNON,
    EXTREMES,
    FAMILY,
    LAUNCHER,
    RIFLE,
    SHOTGUN,
    designs,
    named,
)
from support import SPECS, gun

from vdesign.base.tables import Cell
from vdesign.render.formats import Options
from vdesign.render.handout import page_of
from vdesign.render.text import render_text
from vdesign.runtime.values import Damage, Dice
from vdesign.sheet.sheet import sheet_of

SIGNATURES = {
    "txt": "Ship's",
    "md": "# Armory",
    "html": "<!doctype",
    "pdf": "%PDF",
    "json": '{"format"',
    "csv": '\ufeff"Name"',
    "eqp": "{",
}


def entry(source, metric=False, **choice):
    design = designs(source, **choice)[0]
    return page_of(sheet_of(design, metric))


def names(done):
    return [design["name"] for design in json.loads(done.stdout)["designs"]]


@pytest.mark.parametrize("patches", [[], ["fourth-edition"]])
@pytest.mark.slow
def test_text_fits_100_columns_and_loses_nothing(patches):
    text = render_text(designs(EXTREMES, FAMILY, SPECS / "other-games", with_patches=patches))

    assert max(map(len, text.splitlines())) <= 100
    assert all(f"word{number}." in text for number in range(20))


def test_text_prints_shared_figures_once():
    text = render_text(designs(EXTREMES)[:1])

    assert text.count("1/10") == 1


def test_figures_that_vary_by_round_are_a_table_and_their_note_is_said_once():
    text = render_text(designs(SPECS / "armory" / "black-powder.wpn"))
    block = text[text.index("18-pounder") :].partition("\n\n")[0]
    rows = [line.split() for line in block[block.index("By ammo:") :].splitlines()]

    assert " ".join(rows[1]).startswith("Ammo Carried weight (lb) Carried cost MPS")
    assert rows[4][:3] == ["canister", "1,171", "$234"]
    assert block.count("control roll") == 1 and "under [a] needs" in block
    assert ("7,799" in rows[2], "5,199" in rows[4]) == (True, True)


def test_a_zero_that_does_not_apply_is_left_off_the_sheet_and_kept_in_json():
    (rifle,) = designs(RIFLE)

    assert not re.search("Power|Ldrs", render_text([rifle]))
    assert (rifle.lines[0]["power_draw"], rifle.lines[0]["loaders"]) == (0, 0)


@pytest.mark.parametrize(
    ("dollars", "text"),
    [(65.32, "$65.30"), (0.2, "$0.20"), (4.5, "$4.50"), (47.0, "$47"), (0.0083, "$0.0083")],
)
def test_prices_have_both_digits_of_their_cents(dollars, text):
    assert str(Cell(dollars, "$")) == text


def test_a_family_says_all_that_its_members_share():
    text = " ".join(render_text(designs(SPECS / "searches" / "families.wpn")).split())

    assert re.search(r"Autocannon .*? All have: TL6, 20 mm bore, rifled technology", text)


def test_text_keeps_names_and_disarms_escapes():
    lines = render_text(designs("".join(map(named, AWKWARD_NAMES)))).splitlines()
    (design,) = designs(CANNON)
    design.name = "a\x1b[2Jb"

    assert all(f"{name} (lloyd)" in lines for name in AWKWARD_NAMES)
    assert render_text([design]).startswith("a\\x1b[2Jb")


def test_a_family_is_one_table_with_its_varying_details():
    _, summary, _, header, *rows = render_text(designs(FAMILY)).splitlines()

    assert summary.startswith("A family of 4; 2 illegal members left out")
    assert header.split()[:3] == ["TL", "Bore", "Ammo"]
    assert [" ".join(row.split()[:3]) for row in rows[:4]] == [
        "7 20 mm",
        "7 25 mm",
        "8 20 mm",
        "8 25 mm",
    ]
    assert any("Weight (lb)" in line for line in (header, *rows))
    assert sum("control roll" in row for row in rows) == 1


def test_a_family_numbers_the_notes_of_only_some_members():
    text = render_text(designs(gun(bore="105 mm", ammo="solid or HEAT")))

    (row,) = (line for line in text.splitlines() if line.endswith("  1"))
    assert row.startswith("HEAT")
    assert "- [1] The listed damage needs a direct hit" in text


def test_the_damage_reference_applies_the_armor_divisor():
    """7d averages 24.5, and is at most 42."""
    assert entry(RIFLE).damage.rows == [
        ("solid", "24.5", "24", "42", "42"),
        ("AP", "24.5", "48", "42", "84"),
        ("HP", "24.5", "12", "42", "21"),
    ]


@pytest.mark.parametrize(
    ("source", "drs"),
    [
        (gun(tl=6, bore="88 mm", ammo="HE"), ("11", "14")),
        (gun(bore="18 mm", ammo="shotshell"), ("6", "6")),
    ],
)
def test_the_damage_reference_follows_the_rules_against_armor(source, drs):
    """Concussion squares DR, and each die of shot meets it separately."""
    (row,) = entry(source).damage.rows

    assert row[2::2] == drs


def test_no_dr_is_given_where_no_rule_is_known():
    damage = entry(gun(bore="105 mm", ammo="HESH")).damage

    assert [column.label for column in damage.columns] == ["Ammo", "Average", "Most"]


@given(st.integers(1, 3), st.integers(-8, 3))
def test_average_damage_is_the_mean_of_every_roll(dice, adds):
    (design,) = designs(CANNON)
    sheet = sheet_of(design)
    sheet.columns[2] = sheet.columns[2].with_cells([Cell(Damage(Dice(dice, adds)))])
    rolls = [max(0, sum(roll) + adds) for roll in itertools.product(range(1, 7), repeat=dice)]

    _, average, _, most, _ = page_of(sheet).damage.rows[0]

    assert float(average) == pytest.approx(mean(rolls), rel=0.005)
    assert int(most) == max(rolls)


@pytest.mark.parametrize("metric", [False, True])
@pytest.mark.parametrize("patches", [[], ["fourth-edition"]])
def test_the_chart_agrees_with_the_table(patches, metric):
    for design in designs(SPECS / "arsenal" / "missiles.wpn", CANNON, with_patches=patches):
        page = page_of(sheet_of(design, metric))
        if page.ranges:
            (bar,) = page.ranges.bars
            printed = "/".join(page.sheet.table.rows[0]).replace("*", "").split("/")
            assert set(bar.text.split(" / ")) <= set(printed)
            assert 0 <= bar.start <= bar.half <= bar.end <= 1
    assert page.ranges.bars[0].text == ("896 / 3,200" if metric else "980 / 3,500")


@pytest.mark.parametrize(
    ("shots", "label", "boxes"),
    [
        (1, "1 shot", 1),
        (100, "100 shots", 100),
        (253, "253 shots, 5 to a box and 3 in the last", 51),
    ],
)
def test_boxes_account_for_every_shot(shots, label, boxes):
    found = entry(RIFLE.replace("shots: 32", f"shots: {shots}")).shots

    assert (found.label, sum(found.groups)) == (label, boxes)


def test_metric_converts_columns_details_and_notes():
    """980 yd, 9,408 lb and 188.16 cf, at 0.9144 m, 0.45359237 kg and 28.316847 l."""
    text = render_text(designs(CANNON), Options(metric=True))

    assert "1/2D (m)" in text and " 896 " in text
    assert "Weight 4,267 kg; Volume 5,328 l" in text
    assert "N·s" in text and " lb" not in text


def test_metric_weighs_a_vehicle_in_kilograms():
    """A thrust of 979 lb is 4,355 N, and an MPS of 5,875 lb·s shakes a vehicle of 2,665 kg."""
    tank = gun(tl=7, bore="120 mm", technology="smoothbore", barrel="long", ammo="APFSDS")

    text = " ".join(render_text(designs(tank), Options(metric=True)).split())

    assert re.search(r"Thrust 4,35\d N", text)
    assert "one under 2,665 kg on ground" in text


def test_metric_converts_inputs_but_not_names():
    launcher, missile = designs(LAUNCHER)

    assert str(sheet_of(launcher, True).summary).endswith("firing 2 lb rocket")
    assert str(sheet_of(missile, True).summary).endswith("4.54 kg motor")
    assert "4.536 kg" in [str(each.cells[0]) for each in page_of(sheet_of(missile, True)).inputs]


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        (["--only", "shotgun"], ["Shotgun"]),
        (["--tag", "black-powder"], ["Ship's cannon"]),
        (["--only", "Rifle", "--tag", "infantry"], ["Shotgun", "Rifle"]),
        (["--only", "Light cannon (tl 8, bore 25 mm)"], ["Light cannon (tl 8, bore 25 mm)"]),
    ],
)
def test_selection(run, choice, expected):
    done = run("build", "-", "--format", "json", *choice, stdin=CANNON + SHOTGUN + RIFLE + FAMILY)

    assert names(done) == expected


def test_a_familys_name_selects_its_members(run):
    done = run("build", "-", "--format", "json", "--only", "light cannon", stdin=CANNON + FAMILY)

    assert len(names(done)) == 4


def test_selecting_an_illegal_design_reports_its_error(run):
    done = run("build", "-", "--only", "Test", stdin=gun(tl=99) + CANNON)

    assert done.returncode == 1 and "no design" not in done.stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (["--only", "Shotgn"], "did you mean `Shotgun`?"),
        (["--only", "Shotgun", "--tag", "cavalry"], 'no design has the tag "cavalry"'),
        (["--layout", "cards"], "it is for html, pdf"),
        (["--format", "json", "--metric"], "--metric does nothing for json"),
        (["-o", "guns.docx"], ".docx names no format"),
        (["-o", "other.wpn"], "will not be overwritten"),
        (["-o", "guns.eqp", "--edition", "3"], "4th edition only"),
        (["--template", "a.txt", "-o", "a.pdf"], "would be no PDF"),
        (["--template", "a.txt", "--format", "md"], "leave out --format"),
    ],
)
def test_a_wrong_call_is_explained_and_writes_nothing(run, tmp_path, call, message):
    done = run("build", "-", *call, stdin=SHOTGUN)

    assert done.returncode == 2 and message in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("suffix", "start"),
    SIGNATURES.items(),
)
def test_the_suffix_chooses_the_format_and_the_bytes_repeat(run, tmp_path, suffix, start):
    for seed, zone in (("1", "UTC"), ("2", "Asia/Tokyo")):
        env = {"PYTHONHASHSEED": seed, "TZ": zone}
        run("build", "-", "-o", f"{seed}.{suffix}", stdin=CANNON + RIFLE + FAMILY, env=env)

    first, second = ((tmp_path / f"{seed}.{suffix}").read_bytes() for seed in "12")
    assert first.startswith(start.encode()) and first == second


@pytest.mark.parametrize("format_", ["text", "md", "html", "csv"])
def test_the_fourth_edition_is_labelled(run, format_):
    done = run("build", "-", "--format", format_, "--edition", "4", stdin=CANNON)

    assert "6dx9 pi++" in done.stdout and "Unofficial 4e conversion" in done.stdout


@pytest.mark.parametrize("format_", ["text", "md", "html"])
def test_working_tells_only_what_differs_for_later_rounds(run, format_):
    text = run("build", "-", "--format", format_, "--working", stdin=RIFLE).stdout

    assert text.count("Max = 3,900 yd") == 1
    assert "Damage = 7d(2)" in text and "Damage = 7d(0.5)" in text


def test_a_cell_of_text_cannot_command_a_ci_log():
    knife = 'rulebook d100\nprofile "Knife" { class: melee; damage: 1d5 R; special: "##[error]" }'

    assert "##\\x5berror]" in render_text(designs(knife))
