"""What the three games share with each other and with GURPS."""

import csv
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from profile_support import BARE, block, card, source
from support import SPECS, design, gun, problem

import vdesign
from vdesign.base.diagnostics import UsageError
from vdesign.base.names import key
from vdesign.catalog.catalog import Catalog
from vdesign.explain.working import workings
from vdesign.games import GAMES
from vdesign.render import reference
from vdesign.render.json import render_json
from vdesign.render.text import as_text, render_text
from vdesign.render.working import render_working

RIFLE = gun(bore="5.56 mm", barrel="long", action="light automatic", grip="stock", shots=30)
PISTOL = gun(barrel="extremely short", action="fast autoloader", grip="pistol", shots=15)
HEAVY = gun(bore="12.7 mm", barrel="very long", action="heavy automatic", grip="tripod", shots=100)
GATLING = gun(bore="20 mm", action="electric gatling")
FLAMER = 'projector "Test" { tl: 7; projector: flamethrower; flow: 1 gal/s; range: 14 yd }'
BOMB = 'bomb "Test" { tl: 7; diameter: 200 mm; warhead: HE }'
ONLY_DAMAGE = {"class": None, "range": None, "rof": None}


@pytest.fixture
def tied(write):
    """Build a profile that is tied to a GURPS design of its own name."""

    def tied(gurps, game, **inputs):
        write("gurps.wpn", gurps)
        fields = BARE[game] | (ONLY_DAMAGE if game == "d100" else {}) | inputs
        text = f'rulebook {game}\nimport "gurps.wpn"\n{block(fields | {"design": "Test"})}'
        return vdesign.build(write("profile.wpn", text))

    return tied


def figures(result, *names):
    assert result.ok, [each.message for each in result.diagnostics]
    (profile,) = result.designs
    return tuple(profile.lines[0][name] for name in names)


@pytest.mark.parametrize(
    ("gurps", "d100", "sixth_world"),
    [
        (RIFLE, (["basic"], 100, "S/3/10", 30, 3.4), (["SS", "SA", "BF", "FA"], 402)),
        (PISTOL, (["pistol"], 40, "S/3/-", 15, 1.3), (["SS", "SA"], 155)),
        (HEAVY, (["heavy"], 275, "-/-/10", 100, 68.8), (["SS", "FA"], 1097)),
    ],
    ids=["rifle", "pistol", "heavy"],
)
def test_a_design_gives_its_physical_facts(tied, gurps, d100, sixth_world):
    assert figures(tied(gurps, "d100"), "class", "range", "rof", "clip", "weight") == d100
    assert figures(tied(gurps, "sixth-world"), "modes", "max_range") == sixth_world


def test_a_stated_input_wins_even_as_a_dash(tied):
    result = tied(RIFLE, "d100", clip="–", weight="Varies", range="90m")
    found = figures(result, "clip", "weight", "range", "from_design")
    assert found == (None, None, 90, ["class", "rof"])
    assert [word for word in render_text(result.designs).split() if "*" in word[1:]] == [
        "Basic*",
        "S/3/10*",
    ]
    assert "`range`" in tied(RIFLE, "d100", range="–").diagnostics[0].message


@pytest.mark.parametrize(
    ("gurps", "clip", "rof"),
    [(RIFLE, 1, "S/-/-"), (RIFLE, 3, "S/3/-"), (RIFLE, 6, "S/3/6"), (HEAVY, 1, "S/-/-")],
)
def test_bursts_fit_the_stated_clip(tied, gurps, clip, rof):
    assert figures(tied(gurps, "d100", clip=clip), "rof") == (rof,)


@pytest.mark.parametrize(
    ("gurps", "game", "inputs", "borrowed"),
    [
        (RIFLE, "d100", {"class": "melee"}, ["weight"]),
        (GATLING, "d100", {}, ["class", "range", "rof", "weight"]),
        (RIFLE, "sixth-world", {"attack": "spray"}, ["max_range", "shots", "weight"]),
        (RIFLE, "altwar", {"attack": "laser"}, ["modes", "shots", "weight"]),
        (RIFLE, "altwar", {"attack": "flame"}, ["max_range", "shots", "weight"]),
        (BOMB, "altwar", {}, ["modes", "weight"]),
    ],
    ids=["melee", "mounted", "spray", "laser", "flame", "bomb"],
)
def test_only_what_fits_is_borrowed(tied, gurps, game, inputs, borrowed):
    assert figures(tied(gurps, game, **inputs), "from_design") == (borrowed,)


def test_only_altwar_has_high_velocity(tied):
    assert figures(tied(GATLING, "altwar"), "modes") == (["SS", "FA", "HV"],)
    assert figures(tied(GATLING, "sixth-world"), "modes") == (["SS", "FA"],)


def test_a_projector_reaches_to_its_max_and_fires_once(tied):
    """Max is 28 yd."""
    assert figures(tied(FLAMER, "sixth-world"), "max_range", "modes") == (26, ["SS"])


def test_a_launcher_is_heavy_and_reaches_as_far_as_its_missile(tied):
    missile = (
        'missile "M" { tl: 7; diameter: 70 mm; warhead: HE; speed: 500 yd/s; motor_weight: 9 lb }'
    )
    launcher = f'launcher "Test" {{ tl: 7; action: muzzleloader; missile: "M" }}\n{missile}'
    stats = design(missile).lines[0]
    yards = stats["half_damage"] or stats["max_range"]
    assert figures(tied(launcher, "sixth-world"), "max_range") == (round(yards * 0.9144),)
    assert figures(tied(launcher, "d100"), "class") == (["heavy"],)


@pytest.mark.parametrize(
    ("gurps", "code"),
    [
        (BOMB, "wrong-kind"),
        (gun(tl=99), "illegal-reference"),
        (gun().replace("Test", "X"), "unknown-design"),
    ],
    ids=["bomb", "illegal", "absent"],
)
def test_a_bad_tie_is_one_error_at_the_design_line(tied, gurps, code):
    (error,) = [each for each in tied(gurps, "d100").diagnostics if "gurps.wpn" not in each.file]
    assert error.message.startswith("`design`")
    assert (error.code, error.line) == (code, 5)


def test_borrowed_inputs_are_checked_like_any(tied):
    (error,) = tied(PISTOL, "d100", rof="S/-/20").diagnostics
    assert error.code == "rof-above-clip"


def test_like_copies_inputs_resets_them_and_drops_those_that_no_longer_apply():
    base = source("d100", clip=60, bracing="bipod", cost=75, description="Old", tags="guard")
    child = design(base + 'profile "Club" like "Test" { class: melee; cost: default }')
    assert (child.description, child.tags) == ("", ("guard",))
    assert child.inputs == {
        "class": ["melee"],
        "range": 100,
        "damage": "1d10+3 E",
        "pen": 0,
        "special": [],
        "craftsmanship": "common",
    }


def test_a_long_chain_of_like_in_any_order():
    links = [f'profile "{n}" like "{n - 1 or "Test"}" {{}}\n' for n in range(1500, 0, -1)]
    result = vdesign.build(source("sixth-world") + "".join(links))
    assert (len(result.designs), result.designs[1].lines[0]["damage"]) == (1501, [4])


@pytest.mark.parametrize(
    ("text", "code", "hint"),
    [
        ('rulebook d100\nprofile "A" like "A" {}', "cycle", ""),
        (f"rulebook d100\n{gun()}", "unknown-kind", "file of its own"),
        (source("d100").replace("\n", "\nwith gatling-rof\n", 1), "unavailable", "remove"),
        (source("d100", damage=None, damge="1d10 E"), "unknown-input", "`damage`"),
        (source("d100", "range: 5"), "repeated-input", ""),
        (source("d100", "traverse: 90"), "unknown-input", "worked out"),
        (source("d100", "pen 3"), "syntax", "`pen: 3`"),
        (source("d100", rof=None, special="Reliable, rof: S/3/-"), "bad-value", "own line"),
        (source("d100", "minimize cost"), "bad-value", "expect"),
        (source("d100", class_="pistl"), "bad-value", "`pistol`"),
        (source("d100", design="Nothing"), "unknown-design", "import"),
    ],
)
def test_one_mistake_gets_one_message(text, code, hint):
    error = problem(text)
    assert (error.code, hint in (error.hint or "")) == (code, True)


@pytest.mark.parametrize(
    ("clause", "holds"),
    [
        ("range = 100 m", True),
        ("range < 100", False),
        ("weight = 1.5 kg", True),
        ("weight = 2 +- 0.25", False),
        ("rof = S/3/–", True),
        ("rof != s/3/-", False),
        ("damage = 1d10+3", True),
        ("damage = 1d10+3 E", True),
        ("damage = 1d10+3 I", False),
        ("reload = Half", True),
        ("reload = Full", False),
        ("class = basic", True),
        ("special = Reliable, Blast(4)", True),
        ("special = Reliable", False),
        ("cost = none", True),
        ("cost > 0", False),
        ("range bands short = 3-50", True),
        ("range bands short = 3-60", False),
        ("to hit one hand untrained = -40", True),
        ("fire modes semi attacks >= 21", False),
        ("fire modes semi needs bracing = no", True),
        ("damage rolls fired beats armour 6 = 7/10", True),
        ("damage rolls fired beats armour 6 > 75%", False),
        ("reliability untrained = normal", True),
    ],
)
def test_expect(clause, holds):
    inputs = {"clip": 60, "weight": "1,5kg", "reload": "half", "special": "Reliable, Blast (4)"}
    result = vdesign.build(source("d100", f"expect {clause}", **inputs))
    assert [each.code for each in result.diagnostics] == ([] if holds else ["expect-failed"])


@pytest.mark.parametrize(
    ("clause", "code"),
    [
        ("rnage = 1", "unknown-stat"),
        ("to_hit = 0", "unknown-stat"),
        ("range = 100 yd", "wrong-unit"),
        ("rof > 3", "bad-value"),
        ("range = 100 for AP", "bad-value"),
    ],
)
def test_a_bad_expect(clause, code):
    assert problem(source("d100", f"expect {clause}")).code == code


def test_odds_expected_in_percent_are_reported_in_percent():
    error = problem(source("altwar", "expect blast 0 unhurt > 10%", soak=10))
    assert error.message.endswith("41725/531441 (7.9%)")


def test_notes_are_printed_as_typed():
    assert "- Costs 5* – or #2; ask." in card("d100", notes='"Costs 5* – or #2; ask."')


@pytest.mark.parametrize("game", GAMES)
def test_every_key_is_described_and_every_example_reads(game):
    assert set(design(source(game)).lines[0]) == {stat.name for stat in GAMES[game].stats}
    page = as_text(reference.game(GAMES[game]))
    for name, field in GAMES[game].fields.items():
        assert f"\n{name} " in page
        for example in field.examples:
            problems = vdesign.build(source(game, **{name: example})).diagnostics
            assert not [each for each in problems if "cannot be" in each.message]


def test_explain_gives_origins_and_the_rule():
    profile = design(source("d100"))

    def told(name):
        return " ".join(render_working(vdesign.working(profile, name)).split())

    assert "Range = 100" in told("range") and "set at <text>:4" in told("range")
    assert "Pen = 0" in told("pen") and "the default" in told("pen")
    assert "Armour Points - Pen, at least 0 ├─ armour left 2 = 2" in told("Armour left")
    with pytest.raises(UsageError, match="did you mean `reliability`"):
        told("reliabilty")


def test_a_printed_working_names_no_folder(write):
    path = write("my-secret-plot/a.wpn", source("d100"))

    text = render_working(vdesign.working(vdesign.build(path).designs[0], "range"))

    assert "a.wpn:4" in text and "my-secret-plot" not in text


def test_the_working_gives_a_chance_in_decimals_and_no_ids():
    """With a pool of 3, at least one hit comes 1 - (2/3)³ of the time."""
    (shown,) = workings(design(source("sixth-world", pool="3")))
    text = "".join(map(render_working, shown.steps))

    assert "fire modes SS any hit = 0.704 (19/27)" in text
    assert "ids" not in text and "= none" not in text


_PIECES = [*"0123,./-–()†*×+ dDsSxXmeEP%", "10", "SB", "or", "FA", "kg", "full", "ı", "²", '"']


@settings(max_examples=400)
@given(st.data(), st.sampled_from(list(GAMES)), st.lists(st.sampled_from(_PIECES), max_size=8))
def test_any_value_gives_a_card_or_a_located_error(data, game, pieces):
    field, value = data.draw(st.sampled_from(GAMES[game].inputs)).name, "".join(pieces)
    for text in source(game, **{field: value}), source(game, f"expect {field} = {value}"):
        result = vdesign.build(text)

        assert bool(result.designs) == result.ok
        assert all(each.span for each in result.diagnostics)
        render_text(result.designs), render_json(result)


def test_a_folder_of_four_games_builds_in_one_run(run):
    done = run("build", SPECS / "other-games", "--format", "json", "--rulebook", "ve2")
    data = json.loads(done.stdout)
    assert {each["rulebook"] for each in data["designs"]} == {*GAMES, "ve2"}
    assert (done.returncode, data["diagnostics"]) == (0, [])


def test_a_spreadsheet_keeps_each_figure_apart_from_the_tables(run):
    done = run("build", SPECS / "other-games/d100.wpn", "--format", "csv")
    lasgun, *_, autogun = csv.DictReader(done.stdout.splitlines())
    assert (lasgun["Range (m)"], autogun["Range (m)"], autogun["Wt (kg)"]) == ("100", "100", "3.4")
    assert "Short = 3-50" in lasgun["Range bands (m)"]


def test_gurps_files_never_load_the_other_games(run, write):
    done = run("build", write("gun.wpn", gun()), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "vdesign.design" in done.stderr
    assert "vdesign.games" not in done.stderr


SHIPPED = vdesign.build(SPECS / "other-games").designs
AWKWARD = [
    design(source("d100", class_="thrown", range="SBx3", sb=3, rof=None, reload="3Full")),
    design(source("sixth-world", ammo="20(c)/60(d)", ar="9/6/-/-/-", cost="2,100¥", pool=1)),
    design(source("sixth-world", damage="1P + special", modes="BF(short)")),
    design(source("altwar", charges=1000, ap="+2")),
]
PROFILES = [each for each in SHIPPED + AWKWARD if each.card]


@pytest.mark.parametrize("profile", PROFILES, ids=lambda each: each.name)
def test_all_that_a_card_prints_reads_back(profile):
    """Under its own heading, each figure is an input, or a stat that is worked out again."""
    game, figures = GAMES[profile.rulebook], [*profile.card.columns, *profile.card.details]
    named = ((game.input_named.get(key(each.label)), each) for each in figures)
    typed = [(input_.name, f"{each.label}: {each.cells[0]}") for input_, each in named if input_]
    printed = {(each.label, str(each.cells[0]).rstrip("*")) for each in figures}
    # The sample target is not a figure of the weapon.
    rest = [f"{n}: {profile.inputs[n]}" for n in ("soak", "willpower") if n in profile.inputs]

    for lines in dict(typed).values(), dict(reversed(typed)).values():
        body = "\n".join([*lines, *rest])
        again = design(f'rulebook {profile.rulebook}\nprofile "Again" {{\n{body}\n}}').card
        assert {(c.label, str(c.cells[0])) for c in (*again.columns, *again.details)} == printed


def test_no_card_speaks_to_the_author():
    crafted = design(source("d100", craftsmanship="good"))
    for profile in (*PROFILES, crafted):
        assert not re.search(r"`|\([ADS]\d+\)", render_text([profile])), profile.name


def test_a_chain_with_a_missing_root_is_followed_once(monkeypatch):
    followed = []
    model = Catalog.model
    monkeypatch.setattr(Catalog, "model", lambda *a: followed.append(a) or model(*a))

    result = vdesign.build("".join(f'gun "{n}" like "{n - 1}" {{}}\n' for n in range(1, 301)))

    assert ([each.code for each in result.diagnostics], result.designs) == (["unknown-design"], [])
    assert len(followed) <= 2 * 300


def test_an_input_called_name_does_not_displace_the_designs_name():
    rules = """
        with tag
        patch tag "names" { add gun { input name: design of bomb "its namesake" = none } }
    """
    result = vdesign.build(rules + BOMB.replace("Test", "B") + "\n" + gun('name: "B"'))
    data = json.loads(render_json(result))["designs"][1]
    assert (data["name"], data["name_design"]["name"]) == ("Test", "B")
