"""Words and figures become designs, and all that vdesign prints comes back."""

import pytest
from support import SPECS, approximately, cases, gun

import vdesign
from vdesign import import_designs
from vdesign.base.source import Span
from vdesign.design.entries import rule_kind
from vdesign.design.results import public
from vdesign.importing.wording import Wording

HOUSE = """rulebook ours extends ve2 {
  patch slings { add kind sling {
    input tl: whole from 0 to 16
    input shot: oz above 0 oz
    choice cord { row short; row long }
    input cord: cord = short
    stat reach, throw: yd = if cord is long then 100 yd else 50 yd
    stat weight: lb = shot
  } }
}
"""


def only(*documents, **options):
    imported = import_designs(*documents, **options)
    assert [each.message for each in imported.diagnostics] == []
    (design,) = imported.designs
    return design


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "inputs"),
    [
        (
            "20mm 6-barrel rifled electric gatling, long barrel, TL8",
            {"tl": 8, "bore": 20, "barrels": 6, "action": "electric gatling", "barrel": "long"},
        ),
        (
            "- M1: TL 6 .30-06 rifled semi-automatic, 24 in barrel, stock, 8 shots, ball and AP",
            {"bore": 7.62, "barrel": "long", "shots": 8, "ammo": ["solid", "AP"]},
        ),
        ("7.62x51mm NATO rifled heavy automatic, 550 rpm, TL7", {"bore": 7.62, "rof": 9}),
        ("TL6 8.8 cm L/56 rifled breechloader cannon", {"bore": 88, "barrel": "medium"}),
        ("TL9 100 kJ laser, close range, 2 × rC cell", {"tl": 9, "output": 100, "cells": 2}),
    ],
)
def test_a_line_of_prose(line, inputs):
    assert inputs.items() <= only(line).inputs.items()


def test_a_word_that_is_not_understood_is_reported():
    imported = import_designs("TL7 9mm rifled revolver, nickel-plated")

    (warning,) = imported.diagnostics
    assert (warning.code, warning.span.text) == ("import-unknown-word", "nickel-plated")
    assert imported.ok


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("9mm rifled revolver", "missing-input"),
        ("TL7 rifled revolver", "missing-input"),
        ("TL7 90mm", "unknown-kind"),
        ("hello", "import-unread"),
    ],
)
def test_a_line_that_says_too_little_gives_no_design(line, code):
    imported = import_designs(line)

    assert ([each.code for each in imported.diagnostics], imported.text) == ([code], "")


def test_the_options_fill_in_only_what_a_row_leaves_out():
    imported = import_designs("9mm rifled revolver\nTL5 9mm rifled revolver", kind="gun", tl=7)

    assert [each.inputs["tl"] for each in imported.designs] == [7, 5]


def test_a_name_that_misleads_is_overruled_by_the_columns():
    table = "Name,TL,Bore,Technology,Action\n20mm gatling,7,9 mm,rifled,revolver"

    assert {"bore": 9, "action": "revolver"}.items() <= only(table).inputs.items()


def test_rows_of_one_name_are_told_apart():
    imported = import_designs("A: TL7 9mm rifled revolver\nA: TL6 9mm rifled revolver")

    assert [each.name for each in imported.designs] == ["A", "A (2)"]


@pytest.mark.parametrize("format_", ["csv", "md"])
def test_exported_profiles_come_back(format_):
    data, result = vdesign.export(SPECS / "other-games/d100.wpn", format=format_)

    back = import_designs((f"a.{format_}", data)).designs

    for design, copy in zip(result.designs, back, strict=True):
        # A card does not name the GURPS design that a profile borrows from.
        stated = {name: value for name, value in design.inputs.items() if name != "design"}
        assert stated == {name: copy.inputs.get(name) for name in stated}


def test_profiles():
    table = "Name|Class|Range|RoF|Dam|Pen|Clip|Rld|Special|Wt\n"
    table += "Lasgun|Basic|100m|S/3/-|1d10+3 E|0|60|Full Action|Reliable|4kg"

    assert only(table, rulebook="d100").inputs["clip"] == 60


@pytest.mark.slow
def test_every_summary_is_a_line_of_prose():
    designs = vdesign.build(SPECS / "armory", SPECS / "arsenal").designs
    wordings = {each.kind: Wording(rule_kind(each.rules, each.program)) for each in designs}
    for design in designs:
        wording = wordings[design.kind]

        statements, unknown, _ = wording.read(str(design.summary))

        assert unknown == [], design.summary
        for input_, (text,) in statements:
            value = public(input_.form, wording.kind.read(input_, Span.of(text)))
            stated = design.inputs[input_.name]
            if input_.form.sort == "list":
                assert set(value) <= set(stated)
            else:
                assert {"": value} == approximately({"": stated}, 1e-5), design.summary


@pytest.mark.slow
@pytest.mark.parametrize("format_", ["csv", "md"])
@pytest.mark.parametrize("path", ["armory/smallarms.wpn", "arsenal/beams.wpn"])
def test_an_export_comes_back_whole(path, format_):
    data, _ = vdesign.export(SPECS / path, format=format_)

    imported = import_designs((f"a.{format_}", data))

    assert [each.message for each in imported.diagnostics] == []
    again, _ = vdesign.export(imported.text, format=format_)
    assert again.decode().splitlines()[1:] == data.decode().splitlines()[1:]
    assert len(imported.designs) == len(vdesign.build(SPECS / path).designs)


@pytest.mark.parametrize("format_", ["csv", "md"])
@pytest.mark.slow
def test_an_export_keeps_its_rules_secrets_and_overrides(format_):
    lines = 'gm_only: yes; gm_notes: "It jams."; ammo: solid, AP; override weight = 9.5 lb'
    data, _ = vdesign.export(
        f"rulebook ve2\nwith gatling-rof\n{gun(lines)}", format=format_, gm=True
    )

    text = import_designs((f"a.{format_}", data)).text

    assert vdesign.export(text, format=format_, gm=True)[0] == data


@pytest.mark.slow
def test_a_published_stat_line_gives_its_design_and_names_the_figure_that_differs():
    case = next(each for each in cases("published") if each["name"].startswith("Devastator"))
    figures = case["published"]
    headings = {
        "Dam.": "damage",
        "SS": "ss",
        "Acc": "acc",
        "½D": "half_damage",
        "Max": "max_range",
        "RoF": "rof",
        "Wt.": "weight",
        "Cost": "cost",
        "WPS": "wps",
        "CPS": "cps",
    }
    rows = [["Name", "TL", *headings], [case["name"], 8, *map(figures.get, headings.values())]]

    imported = import_designs("\n".join("\t".join(map(str, row)) for row in rows), rulebook="ve2")

    (design,), (warning,) = imported.designs, imported.diagnostics
    assert {n: design.inputs[n] for n in ("bore", "barrels", "rof")} == {
        "bore": 20,
        "barrels": 4,
        "rof": 40,
    }
    assert (warning.code, warning.span.text) == ("import-mismatch", "7100")
    assert all(part in warning.message for part in ("Devastator", "max_range", "7100", "8,400"))
    pinned = vdesign.build(imported.text.replace("# override", "override"))
    assert pinned.designs[0].lines[0]["max_range"] == 7100


@pytest.mark.slow
def test_the_command_recovers_a_house_kind_and_overwrites_nothing(run, write, tmp_path):
    write("house/rules.wpn", HOUSE)
    arguments = "import", "-", "house/rules.wpn", "-o", "slings.wpn"

    done = run(*arguments, stdin="Name,TL,Shot,Throw\nDavid's,1,2 oz,100\n")

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    (design,) = vdesign.build(tmp_path / "slings.wpn").designs
    assert (design.rulebook, design.inputs["cord"]) == ("ours", "long")
    assert run("fmt", "--check", "slings.wpn").returncode == 0
    assert run(*arguments, stdin="TL7 9mm rifled revolver").returncode == 2


def test_a_missiles_two_seekers_are_read_from_one_cell():
    result = import_designs(
        ("a.csv", b"Name,TL,Guid.\nDart,11,B-ARH/ARM\nHawk,14,IIRH-PU\n"), kind="missile"
    )

    missile, hawk = result.designs
    assert hawk.lines[0]["guid"] == "IIRH-PU"
    assert (missile.inputs["guidance"], missile.inputs["terminal_guidance"]) == ("ARH", "ARM")


@pytest.mark.parametrize(
    ("line", "technology"),
    [
        ("TL7 9mm revolver", "rifled"),
        ("TL6 75 mm breechloader cannon", "rifled"),
        ("TL7 12 gauge pump action", "smoothbore"),
        ("TL4 13mm flintlock", "smoothbore"),
    ],
)
def test_a_gun_that_names_no_technology_gets_the_usual_one(line, technology):
    assert f"technology: {technology}  # assumed" in import_designs(line, kind="gun").text


@pytest.mark.slow
@pytest.mark.parametrize(
    "guidance", ["IRH", "RCG; terminal_guidance: ALH", "ARH; terminal_guidance: ARM"]
)
def test_a_missile_comes_back_with_the_guidance_and_skill_that_it_prints(guidance):
    inputs = "tl: 9; diameter: 150 mm; warhead: HE; motor_weight: 90 lb; speed: 300 yd/s"
    (design,) = vdesign.build(f'missile "M" {{ {inputs}; guidance: {guidance} }}').designs
    shown = dict(zip(design.program.shown_places, design.outcomes[0].shown, strict=True))
    stats = ["guid", "skill", "type", "damage", "speed", "endurance", "wps", "cps"]
    rows = [["Name", "TL", *stats], ["M", 9, *(shown[name] for name in stats)]]

    back = only("\n".join("\t".join(map(str, row)) for row in rows), kind="missile")

    for name in ("guidance", "terminal_guidance", "options", "diameter", "motor_weight"):
        assert back.inputs.get(name) == design.inputs.get(name)
