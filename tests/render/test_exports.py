"""Markdown, CSV and users' own templates."""

import csv
import io
import json
import re
from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from printed import AWKWARD_NAMES, CANNON, FAMILY, LAUNCHER, RIFLE, SHOTGUN, designs, named
from support import ROOT, SPECS, gun

import vdesign
from vdesign.render.ci import render_sarif
from vdesign.render.csv import render_csv
from vdesign.render.data import Flattener
from vdesign.render.formats import LAYOUTS, Options
from vdesign.render.markdown import render_markdown

MANUAL = (ROOT / "docs" / "templates.md").read_text(encoding="utf-8")
NOISY = (
    st.text("ab1 .)-+=#*_`|<>[]()!&;~:\\\"'$@", min_size=1, max_size=12).map(str.strip).filter(bool)
)


def rendered(markdown):
    """The text of each heading, paragraph and cell, by tag, or None where it holds markup."""
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    found = {}
    for opening, token in pairwise(tokens):
        if token.type == "inline":
            plain = all(child.type == "text" for child in token.children)
            words = "".join(child.content for child in token.children)
            found.setdefault(opening.tag, []).append(words if plain else None)
    return found


def rows(text):
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


def displayed(cell):
    """The text of a cell, less its guard. None may be a formula of anything but text."""
    if literal := re.fullmatch(r'="([^"]*)"', cell):
        return literal[1]
    assert not cell.startswith(("=", "+", "-", "@"))
    return re.sub("^'(?=[-=+@])", "", cell)


def test_markdown_has_a_table_of_the_figures():
    found = rendered(render_markdown(designs(CANNON), Options()))

    row = dict(zip(found["th"], found["td"], strict=True))
    assert (row["Damage"], row["Max (yd)"], row["RoF"], row["CPS"]) == (
        "6d×9",
        "3,500",
        "1/70",
        "$6.59",
    )


def test_markdown_keeps_names_as_text():
    found = rendered(render_markdown(designs("".join(map(named, AWKWARD_NAMES))), Options()))

    assert found["h2"] == AWKWARD_NAMES


@given(NOISY)
@example("Mk::II ##[x]")
def test_any_words_survive_markdown_and_csv(words):
    built = designs(named(words).replace("tags:", f"description: {json.dumps(words)}\ntags:"))
    words = built[0].name

    found = rendered(render_markdown(built, Options()))
    (row,) = rows(render_csv(built))

    assert found["h2"] == [words] and found["p"][0] == built[0].description
    assert words in (row["Name"], displayed(row["Name"]))


def test_csv_has_bare_numbers_and_protected_text():
    cannon, shotgun = rows(render_csv(designs(CANNON + SHOTGUN)))

    assert (cannon["Cost ($)"], cannon["Weight (lb)"], cannon["Max (yd)"]) == (
        "19216",
        "9408",
        "3500",
    )
    assert (cannon["RoF"], shotgun["RoF"]) == ('="1/70"', "3~")


def test_csv_lists_estimates_apart_so_that_they_stay_numbers():
    solid, *_ = rows(render_csv(designs(RIFLE)))

    assert float(solid["Rcl"]) < 0
    assert "Rcl" in solid["Estimates"].split(", ")


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-1+cmd|x!A0", "@SUM(A1)", "＝1", '=";=1'])
def test_csv_never_starts_a_cell_with_a_users_formula(name):
    text = render_csv(designs(named(name)))

    assert rows(text)[0]["Name"] == f"'{name}"
    assert f"\n\"'{name[0]}" in text


@pytest.mark.parametrize(
    "name", ["007", "1e5", "May 5", "TRUE", "#N/A", "2:20", "-6/0", "+1", "-2 (long)"]
)
def test_csv_guards_what_a_spreadsheet_would_misread(name):
    (row,) = rows(render_csv(designs(named(name))))

    assert row["Name"].startswith('="') and displayed(row["Name"]) == name


@pytest.mark.parametrize(
    "name", ["Mark 1", "Пушка Größe", "a|b", "9mm", "Decimator 3", '#read("x")']
)
def test_csv_leaves_ordinary_text_alone(name):
    assert rows(render_csv(designs(named(name))))[0]["Name"] == name


def test_csv_has_a_row_for_each_round_member_and_missile():
    *others, launcher, _ = designs(RIFLE + FAMILY + LAUNCHER)

    found = rows(render_csv([*others, launcher]))

    assert [row["Ammo"] for row in found] == ["solid", "AP", "HP", *["APDS"] * 4, "", ""]
    assert found[-1]["Name"] == "2 lb rocket"


def test_profiles_keep_their_tables():
    built = designs(SPECS / "other-games" / "d100.wpn")

    assert "Single: Rounds = 1" in rows(render_csv(built))[0]["Fire modes"]
    assert "Single" in rendered(render_markdown(built, Options()))["td"]


@pytest.fixture
def template(run, write):
    def template(text, *arguments, name="mine.txt", source=CANNON):
        write(name, text)
        return run("build", "-", "--template", name, *arguments, stdin=source)

    return template


def test_the_manuals_template_prints_what_the_manual_shows(template):
    sample, shown = re.findall(r"```(?:jinja|text)\n(.*?)```", MANUAL, re.DOTALL)

    assert template(sample).stdout == shown


@pytest.mark.parametrize(
    ("name", "shown"), [("a.txt", "<b>{{7*7}}"), ("a.html.j2", "&lt;b&gt;{{7*7}}")]
)
def test_a_template_escapes_for_html_only(template, name, shown):
    assert template("{{ sheets[0].name }}", name=name, source=named("<b>{{7*7}}")).stdout == shown


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("{{ sheets[0].nmae }}", "nmae"),
        ("{% for %}", "Expected an expression"),
        ("{{ 1 / sheets[0].tables | length }}", "division by zero"),
        ("{{ title.__class__.__mro__ }}", "unsafe"),
        ("{% include 'mine.txt' %}", "cannot read other files"),
        ("{{ 9 ** (9 ** 9) }}", "too large"),
        ("{{ 'x' * 10 ** 10 }}", "too large"),
        ("{% macro a() %}{{ a() }}{% endmacro %}{{ a() }}", "recursion"),
    ],
)
def test_a_mistake_in_a_template_is_located_and_writes_nothing(
    template, tmp_path, mistake, message
):
    done = template(f"fine\n{mistake}\n", "-o", "out.txt")

    assert done.returncode == 1
    assert message in done.stderr and "mine.txt:2:1" in done.stderr
    assert not (tmp_path / "out.txt").exists()


def test_a_template_is_never_overwritten(template, tmp_path):
    assert template("{{ title }}", "-o", "mine.txt").returncode == 2
    assert (tmp_path / "mine.txt").read_text() == "{{ title }}"


@pytest.mark.parametrize(
    "arguments",
    ["--format gcs", "--format html --layout catalog", "--template notes.txt"],
)
def test_a_note_has_its_figures_where_no_table_gives_them(run, write, arguments):
    write("notes.txt", "{{ sheets[0].notes | join }}")
    source = """with loud
    patch loud { add gun { note loud: "It is heard at {if ammo is AP then 300 yd else 200 yd}." } }
    gun "Rifle" { tl: 7; bore: 10 mm; technology: rifled; action: breechloader; ammo: solid, AP }"""

    printed = run("build", "-", *arguments.split(), stdin=source).stdout

    assert "solid: It is heard at 200 yd." in printed and "AP: It is heard at 300 yd." in printed
    assert "under [" not in printed


def test_every_field_of_the_data_model_is_documented():
    fields = set()
    for layout in LAYOUTS:
        data = json.dumps(Flattener().handout(designs(RIFLE), Options(layout, working=True)))
        json.loads(data, object_hook=fields.update)

    assert [field for field in sorted(fields) if f"`{field}`" not in MANUAL] == []


def test_csv_spells_out_the_tables_of_a_profile():
    knife = 'rulebook d100\nprofile "Knife" { class: thrown; range: 10; damage: 1d5 R; pen: 3 }'

    printed = render_csv(designs(knife))

    assert "Left after Pen: 2 = 0, 4 = 1, 6 = 3" in printed
    assert "Point blank (+30) = 0-3, Short = 3-5" in printed


def test_csv_can_have_a_row_for_each_design():
    found = rows(vdesign.export(RIFLE + CANNON, format="csv", rows="designs").data.decode())

    assert [(row["Name"], row["Ammo"]) for row in found] == [
        ("Rifle", "solid"),
        ("Ship's cannon", "solid"),
    ]


@pytest.mark.parametrize(
    "call", [{"format": "docx"}, {"layout": "cards"}, {"format": "html", "paper": "a5"}]
)
def test_the_api_refuses_what_the_command_does(call):
    with pytest.raises(vdesign.UsageError):
        vdesign.export(CANNON, **call)


def test_sarif_doubles_braces():
    problems = vdesign.build('gun "{0}" { tl: 7').diagnostics

    (run,) = json.loads(render_sarif(problems))["runs"]

    text = "\n".join(each["message"]["text"] for each in run["results"])
    assert '"{{0}}" has no closing brace' in text and "add `}}`" in text


def test_csv_keeps_the_zeros_that_a_sheet_hides():
    text, table = (vdesign.export(gun(), format=each).data.decode() for each in ("text", "csv"))

    assert "Ldrs" not in text
    assert next(csv.DictReader(table.splitlines()))["Ldrs"] == "0"


def test_csv_gives_the_game_master_a_loadouts_secrets():
    ship = 'loadout "Q-ship" { tl: 7; gm_only: yes; gm_notes: "A trap."; weapon "Test" {} }'

    _, row = rows(vdesign.export(gun() + ship, format="csv", gm=True).data.decode())

    assert row["For the game master"] == "GM only A trap."
