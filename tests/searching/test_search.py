"""`where`, `minimize` and `maximize`, and the `search` command."""

import csv
import json
import os
import re
import select
import signal
import subprocess
import sys
from itertools import pairwise

import pytest
from support import SPECS, design, gun, problem

import vdesign
from vdesign.api.ranking import search
from vdesign.render.chart import charts_of

SEARCHES = SPECS / "searches"
SMALL, LARGE = "10..30 mm", "10..30 mm by 0.01"  # One is built member by member, and one swept.
both_ways = pytest.mark.parametrize("bores", [SMALL, LARGE])


def picks(source, **options):
    findings = search(source, **options)
    assert [each.message for each in findings.result.diagnostics] == []
    return [tuple(each.picks.values()) for each in findings.result.designs]


@both_ways
def test_build_gives_the_best_member_under_the_searchs_own_name(bores):
    """A medium barrel does 0.75 dice for each mm (p. VE104), so 15 dice need 20 mm."""
    best = design(gun("where damage_dice >= 15; Minimise: weight", bore=bores))
    assert (best.name, best.picks, best.membership) == ("Test", {"bore": "20 mm"}, None)


@both_ways
def test_ties_go_to_the_earliest_member(bores):
    source = gun("minimize tl; where bore = 12.000 mm", tl="8 or 7", bore=bores, mount="any")
    assert picks(source, top=3) == [
        ("7", "12 mm", "normal"),
        ("7", "12 mm", "concealed"),
        ("8", "12 mm", "normal"),
    ]


@both_ways
@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("maximize rof", "light automatic"),
        ('where rof = "3~"; minimize cost', "revolver"),
        ("where action != breechloader; where malf >= Crit.; minimize action", "revolver"),
    ],
)
@pytest.mark.slow
def test_text_and_rows_can_be_conditions_and_objectives(bores, clause, expected):
    source = gun(clause, bore=bores, action="breechloader or revolver or light automatic")
    assert design(source).picks["action"] == expected


@both_ways
def test_a_condition_for_one_round_needs_that_round(bores):
    source = gun("where wps > 0 lb for AP; minimize bore", bore=bores, ammo="solid or HP, AP")
    assert design(source).rounds == ["HP", "AP"]


@both_ways
def test_members_with_no_value_for_the_objective_are_passed_over(bores):
    assert design(gun("minimize st", bore=bores, grip="none or pistol")).picks["grip"] == "pistol"
    assert "has a value for `st`" in problem(gun("minimize st", bore=bores)).message


@both_ways
def test_if_nothing_fits_only_the_conflicting_conditions_are_named(bores):
    clauses = "where bore >= 21 mm\nwhere tl = 7\nwhere damage_dice <= 15\nminimize cost"
    found = problem(gun(clauses, bore=bores))
    assert found.code == "no-match"
    assert "meets `bore >= 21 mm` and `damage_dice <= 15` together" in found.message
    assert "the nearest miss is Test (bore 2" in found.message


@both_ways
def test_the_nearest_miss_comes_closest(bores):
    found = problem(gun("where damage_dice >= 40; minimize cost", bore=bores))
    assert found.message.endswith("Test (bore 30 mm), where `damage_dice` is 22.5")


@both_ways
@pytest.mark.parametrize(
    "members",
    [
        'stat luck: text = "{sqrt(bore / 1 mm - 15)}"',
        'warn luck: "{sqrt(bore / 1 mm - 99)}" when bore < 15 mm',
    ],
)
@pytest.mark.slow
def test_a_member_whose_printed_text_breaks_down_is_not_the_answer(bores, members):
    house = f"patch p {{ add gun {{ {members} }} }}\nwith p\n"
    assert design(house + gun("minimize weight", bore=bores)).inputs["bore"] == 15


@both_ways
@pytest.mark.slow
def test_a_warning_is_given_once_and_rules_nothing_out(bores):
    house = 'patch p { add gun { warn small: "puny" when bore < 99 mm } }\nwith p\n'
    result = search(house + gun("minimize weight", bore=bores)).result
    assert [each.message for each in result.diagnostics] == ["puny, in Test (bore 10 mm)"]
    assert len(result.designs) == 10


@both_ways
def test_a_condition_can_ask_for_a_stat_to_be_there_or_not(bores):
    source = gun("where st = none; minimize bore", bore=bores, grip="pistol or none")
    assert design(source).picks == {"bore": "10 mm", "grip": "none"}
    assert problem(gun("where weight = none", bore=bores)).code == "no-match"


@pytest.mark.slow
def test_an_order_that_breaks_down_is_a_problem_for_expect_and_a_miss_for_where():
    house = 'patch p { add gun { stat luck: text = "x" ordered by 1 / (tl - 7) } }\nwith p\n'
    assert problem(house + gun("expect luck > 0")).code == "formula-fault"
    assert picks(house + gun("where luck > 0", tl="7..8")) == [("8",)]


@pytest.mark.slow
def test_a_sweep_never_has_the_last_word():
    """Each figure is finite, so the sweep sees no fault; a build refuses their sum."""
    huge = "if bore < 10.02 mm then 10 ^ 308 else 0"
    house = f"patch p {{ add gun {{ stat a = {huge}; stat b = {huge} }} }}\nwith p\n"
    source = house + gun("minimize weight", bore=LARGE)
    plain = vdesign.build(house + gun(bore="10 mm")).designs
    assert design(source).inputs["bore"] == (10 if plain else 10.02)


@pytest.mark.slow
def test_the_longest_chain_of_house_rules_can_be_swept():
    links = "\n".join(
        f"rule r{n + 1} = max(1, if bore > {n} mm then min(r{n} + 1, 999) else r{n})"
        for n in range(90)
    )
    house = f"patch p {{ add gun {{ rule r0 = 1\n{links}\nstat luck = r90 }} }}\nwith p\n"
    assert design(house + gun("maximize luck", bore=LARGE)).inputs["bore"] == 29.01


def test_where_on_a_plain_design_is_a_search_of_one():
    assert design(gun("where weight < 99 lb; minimize cost")).name == "Test"
    assert problem(gun("where weight > 99 lb")).code == "no-match"


def test_expect_is_about_the_best_member_only():
    source = gun("minimize weight; expect bore = 10 mm", bore=SMALL)
    assert len(picks(source)) == 10
    assert problem(source.replace("minimize", "maximize")).code == "expect-failed"


@pytest.mark.parametrize(
    ("clauses", "words"),
    [
        ("minimize wieght", "`weight`"),
        ("minimize", "one stat"),
        ("minimize cost, weight", "one on each line"),
        ("minimize cost < $5", "`where`"),
        ("maximize type", "no order"),
        ("minimize cost; maximize cost", "already"),
        ("minimize cost; minimize weight; maximize acc", "one objective or two"),
        ("where weight", "a comparison"),
        ("where weight < 5 mm", "a weight"),
    ],
)
def test_a_mistake_in_a_clause_is_explained(clauses, words):
    found = problem(gun(clauses, bore=SMALL))
    assert words in f"{found.message} {found.hint}"


def test_progress_is_reported_and_can_end_the_search():
    reports = []

    def progress(name, tried, total):
        reports.append((name, total))
        if tried:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        search(gun("minimize cost", bore="1..1e9 mm"), progress=progress)
    assert set(reports) == {("Test", 10**9)}


def test_json_has_the_shape_of_a_build_with_the_best_first(run):
    path = SEARCHES / "light-cannon.wpn"
    found = json.loads(run("search", path, "--top", 4, "--format", "json").stdout)
    built = json.loads(run("build", path, "--format", "json").stdout)
    costs = [each["lines"][0]["cost"] for each in found["designs"]]
    assert (len(costs), costs) == (4, sorted(costs))
    assert found | {"designs": [found["designs"][0] | {"name": "Light cannon"}]} == built


@pytest.mark.parametrize("named", ["in/a.wpn", "-"])
def test_wpn_builds_to_the_same_designs_under_the_same_rules(run, write, tmp_path, named):
    house = "rulebook ve2\npatch dear { add launcher.cost.tax: x 2 }\nwith dear\n"
    path = write("in/a.wpn", house + (SEARCHES / "anti-tank.wpn").read_text())
    done = run("search", named, "--top", 2, "-o", "best.wpn", stdin=path.read_text())
    assert done.returncode == 0
    pasted, found = vdesign.build(tmp_path / "best.wpn"), search(path, top=2).result
    assert pasted.ok
    assert [(each.name, each.lines) for each in pasted.designs[-4:]] == [
        (each.name, each.lines) for each in found.designs
    ]


def test_csv_has_a_row_for_each_design(run):
    done = run("search", "-", "--top", 3, "--format", "csv", stdin=gun("minimize cost", bore=SMALL))
    names = [row[0] for row in csv.reader(done.stdout.splitlines())][1:]
    assert names == [f"Test (bore {bore} mm)" for bore in (10, 11, 12)]


def test_html_charts_each_point_of_a_frontier_and_keeps_names_as_text(run):
    source = gun("minimize weight; maximize damage_dice", bore=SMALL).replace("Test", "<b>&")
    page = run("search", "-", "--format", "html", stdin=source).stdout
    assert len(set(re.findall(r"<circle.*?<title>(.*?)</title>", page))) == 21
    assert "<b>&" not in page


def test_a_file_with_nothing_to_search_says_so(run):
    done = run("search", "-", stdin=gun())
    assert (done.returncode, done.stdout) == (1, "")
    assert "nothing to search for" in done.stderr


def test_the_output_never_replaces_the_search(run, write):
    path = write("a.wpn", text := gun("minimize cost", bore=SMALL))
    assert run("search", "a.wpn", "-o", "a.wpn").returncode == 2
    assert path.read_text() == text


def test_a_long_search_shows_a_bar_and_stops_cleanly_on_ctrl_c(write, tmp_path):
    pty = pytest.importorskip("pty")
    path = write("a.wpn", gun("maximize weight", bore="1..1e9 mm"))
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "vdesign", "search", path, "-o", tmp_path / "best.txt"]
    with subprocess.Popen(
        command,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:

        def read_until(words):
            shown = b""
            while words not in shown and select.select([screen], [], [], 60)[0]:
                shown += os.read(screen, 4096)
            return shown

        bar = read_until(b"candidates")
        process.send_signal(signal.SIGINT)
        ending = read_until(b"stopped")
    os.close(screen), os.close(terminal)
    assert b"1,000,000,000 candidates" in bar
    assert b"\x1b[?25h" in ending  # The cursor is back.
    assert (process.returncode, (tmp_path / "best.txt").exists()) == (130, False)


def test_every_point_of_a_frontier_has_its_number_with_room_around_it():
    (ranking,) = search(
        gun("minimize weight; maximize damage_dice", bore="10 mm..12.9 mm by 0.1 mm")
    ).rankings

    _, *close_ups = charts_of(ranking)

    assert [point.rank for chart in close_ups for point in chart.points] == list(range(1, 31))
    for chart in close_ups:
        labels = sorted(point.label for point in chart.points)
        assert min(after - before for before, after in pairwise(labels)) > 8
