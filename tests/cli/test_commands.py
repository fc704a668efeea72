"""`build`, `explain` and `rules`, through the real command."""

import json

import pytest
from support import ROOT, gun

import vdesign

TANK_GUN = gun(bore="120 mm", technology="smoothbore", barrel="long", ammo="APFSDS")


def test_version(run):
    assert run("--version").stdout == f"vdesign {vdesign.__version__}\n"


def test_text_prints_figures_as_players_write_them(run):
    """The tank gun's and the machine gun's figures are the publisher's and Lloyd's."""
    machine_gun = gun(tl=6, bore="7.62 mm", barrel="long", action="heavy automatic")

    done = run("build", "-", stdin=TANK_GUN + machine_gun.replace("Test", "MG"))

    assert done.returncode == 0
    for figure in ("6d×36(2)", "$133,600", "$1,175", " 73.4 ", "0.000369", "(lloyd)"):
        assert figure in done.stdout


def test_text_names_the_patches_switched(run):
    done = run("build", "-", "--with", "gas-guns", "--without", "gatling-rof", stdin=gun())

    assert "lloyd with gas-guns; without gatling-rof" in done.stdout


def test_json_holds_designs_and_diagnostics(run, write):
    write("a.wpn", TANK_GUN + gun(bore="9").replace("Test", "Bad"))

    done = run("build", "a.wpn", "--format", "json")

    document = json.loads(done.stdout)
    (design,), (diagnostic,) = document["designs"], document["diagnostics"]
    assert (done.returncode, done.stderr, document["format"]) == (1, "", 1)
    assert (design["name"], design["kind"], design["file"], design["line"]) == (
        "Test",
        "gun",
        "a.wpn",
        1,
    )
    assert design["inputs"].items() >= {"bore": 120, "power": "normal", "options": []}.items()
    assert design["lines"][0].items() >= {"ammo": "APFSDS", "cps": 1175.04, "rcl": None}.items()
    assert {
        "id": "indirect-fire",
        "text": "Indirect fire reaches 2.5 × Max.",
        "ammo": None,
    } in design["notes"]
    assert (
        diagnostic.items()
        >= {"severity": "error", "design": "Bad", "line": 12, "column": 9}.items()
    )


def test_json_lists_estimates_that_sheets_do_not_show(run):
    (design,) = json.loads(run("build", "-", "--format", "json", stdin=gun(grip="stock")).stdout)[
        "designs"
    ]

    assert {"recoil", "rcl", "st"} <= set(design["estimates"])
    assert "weight" not in design["estimates"]


@pytest.mark.parametrize("format_", ["text", "json"])
@pytest.mark.parametrize("bad", [None, 3, 1100])
def test_two_cores_print_what_one_does(run, format_, bad):
    """Selecting by tag keeps a build on one core."""
    guns = (gun(bore="9" if n == bad else f"{n + 3} mm", tags="all") for n in range(1200))
    source = "".join(each.replace("Test", f"Größe {n}") for n, each in enumerate(guns))

    two, one = (
        run("build", "-", "--format", format_, *more, stdin=source)
        for more in ([], ["--tag", "all"])
    )

    assert (two.returncode, two.stdout, two.stderr) == (one.returncode, one.stdout, one.stderr)
    assert "Größe 1199" in (two.stdout if format_ == "text" else str(json.loads(two.stdout)))


def test_a_folder_means_its_files_in_order(run, write):
    for name in ("b.wpn", "a/z.wpn", "a/notes.txt", ".hidden/x.wpn"):
        write(f"armory/{name}", gun().replace("Test", name))

    done = run("build", "armory", "--format", "json")

    assert [each["name"] for each in json.loads(done.stdout)["designs"]] == ["a/z.wpn", "b.wpn"]


def test_output_is_not_written_after_an_error(run, write):
    write("a.wpn", gun(bore="9"))
    old = write("out.json", "old")

    assert run("build", "a.wpn", "-o", "out.json").returncode == 1
    assert old.read_text() == "old"


def test_output_never_overwrites_an_input(run, write):
    source = write("a.wpn", gun())

    assert run("build", "a.wpn", "--format", "text", "-o", "./a.wpn").returncode == 2
    assert source.read_text() == gun()


@pytest.mark.parametrize(
    "arguments",
    [
        ["build"],
        ["biuld", "-"],
        ["build", "-", "--format", "xml"],
        ["build", "-", "--rulebook", "loyd"],
        ["build", "-", "--with", "nothing"],
        ["explain", "-", "Nobody"],
        ["explain", "-", "Test", "wieght"],
        ["rules", "nothing"],
    ],
)
def test_a_wrong_call_exits_2(run, arguments):
    done = run(*arguments, stdin=gun())

    assert (done.returncode, done.stdout) == (2, "")


def test_explain_gives_arithmetic_page_and_grade(run):
    done = run("explain", "-", "tes", "cps", "--formulas", stdin=TANK_GUN)

    assert "CPS = $1,175.04  [p. VE108, checked]" in done.stdout
    assert "73.44 lb (WPS with a standard case) × $2/lb (price by the pound)" in done.stdout
    assert "rule shell_price = cased_wps × round_price × ammo.cps" in done.stdout
    assert "checked        The rule reproduces" in done.stdout


def test_explain_finds_a_secret_design_only_for_the_game_master(run):
    source = gun(gm_only="yes")

    assert "--gm" in run("explain", "-", "Test", stdin=source).stderr
    assert "Damage = " in run("explain", "-", "Test", "--gm", stdin=source).stdout


def test_explain_takes_names_as_players_write_them(run):
    done = run("explain", "-", "Test", "half", "damage", "--ammo", "ball", stdin=gun())

    assert "firing solid\n1/2D = " in done.stdout


def test_explain_reports_an_illegal_design(run):
    done = run("explain", "-", "Test", stdin=gun(bore="9"))

    assert done.returncode == 1
    assert "needs a unit" in done.stderr


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ([], "gatling-rof"),
        (["gun"], "The inside diameter of the barrel"),
        (["ammo"], "APFSDS"),
        (["gun.ammo.AP"], "divisor  2"),
        (["gun", "barrel"], "extremely long"),
        (["malf"], "Ver.(Crit.)"),
        (["load", "time"], "long-muzzleloaders"),
        (["missile-endurance"], "It is off in lloyd"),
        (["handheld"], "launcher"),
    ],
)
def test_rules(run, name, says):
    assert says in run("rules", *name).stdout


@pytest.mark.parametrize(("page", "topic"), [("reference", "kinds"), ("lloyd", "patches")])
def test_generated_pages_are_current(run, page, topic):
    written = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")

    assert written == run("rules", topic, "--format", "md").stdout, (
        f"run: vdesign rules {topic} --format md > docs/{page}.md"
    )


def test_the_cache_changes_nothing_but_speed(run, write, tmp_path):
    def build(folder):
        return run("build", "-", stdin=TANK_GUN, env={"VDESIGN_CACHE": str(tmp_path / folder)})

    cold = build("cache")
    warm = build("cache")
    entries = list((tmp_path / "cache").iterdir())
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:200])
    damaged = build("cache")
    unwritable = build(write("file", "") / "cache")

    assert entries
    assert "$133,600" in cold.stdout
    assert {(each.stdout, each.stderr) for each in (cold, warm, damaged, unwritable)} == {
        (cold.stdout, "")
    }
