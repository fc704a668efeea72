"""`check` as CI runs it."""

import ast
import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, SPECS, gun

import vdesign
from vdesign.base.diagnostics import Diagnostic
from vdesign.base.source import Source, Span
from vdesign.render.ci import render_github, render_sarif
from vdesign.render.diagnostics import render_diagnostics

SARIF_SCHEMA = ROOT.parent / "shared/formats/sarif-2.1.0.schema.json"
HOUSE = """rulebook campaign extends lloyd {
  patch small-arms {
    add gun { require small: bore < 20 mm else "too big" }
  }
}
"""
STRICTER = "rulebook stricter extends campaign {}\n"
HEADER = 'import "rules.wpn"\nrulebook campaign\n'
CANNON = gun(bore="30 mm")
WARNED = 'with w\npatch w { add gun { warn odd: "odd" when tl = 7 } }\n' + gun()


def codes(result):
    return [problem.code for problem in result.diagnostics]


def test_an_annotation_has_its_place_and_the_count_follows(run, write):
    write("a,b/100%.wpn", gun(bore="9 parsecs"))

    done = run("check", ".", "--format", "github")

    annotation, count = done.stdout.splitlines()
    assert annotation.startswith("::error file=a%2Cb/100%25.wpn,line=3,endLine=3,col=9,")
    assert ",title=unknown-unit::" in annotation
    assert count == "Checked 1 file: 0 designs passed, 1 error, 0 warnings."
    assert done.returncode == 1


def test_paths_are_from_the_top_of_the_repository(run, write, tmp_path):
    write("deep/a.wpn", gun(tl=None))

    workspace = {"GITHUB_WORKSPACE": str(tmp_path)}
    done = run("check", "a.wpn", "--format=github", cwd=tmp_path / "deep", env=workspace)

    assert done.stdout.startswith("::error file=deep/a.wpn,")


def test_sarif_has_a_rule_and_a_place_for_each_result(run, write):
    write("my guns/a.wpn", gun(bore="9 parsecs"))

    (log,) = json.loads(run("check", ".", "--format", "sarif").stdout)["runs"]

    (result,) = log["results"]
    place = result["locations"][0]["physicalLocation"]
    assert [rule["id"] for rule in log["tool"]["driver"]["rules"]] == [result["ruleId"]]
    assert place["artifactLocation"]["uri"] == "my%20guns/a.wpn"
    assert place["region"] == {"startLine": 3, "startColumn": 9, "endLine": 3, "endColumn": 18}


@pytest.mark.skipif(not SARIF_SCHEMA.exists(), reason="the OASIS schema is not here")
@pytest.mark.parametrize("inputs", [[gun()], [WARNED, gun(tl=None), "}", Path("absent.wpn")]])
def test_sarif_is_valid(inputs):
    from jsonschema import Draft4Validator

    log = json.loads(render_sarif(vdesign.check(*inputs).diagnostics))

    Draft4Validator(json.loads(SARIF_SCHEMA.read_text(encoding="utf-8"))).validate(log)
    assert len(log["runs"][0]["results"]) == (0 if len(inputs) == 1 else 4)


def test_only_strict_fails_on_a_warning(run):
    assert run("check", "-", stdin=WARNED).returncode == 0
    assert run("check", "-", "--strict", stdin=WARNED).returncode == 1


@pytest.mark.parametrize("command", ["check", "lock", "diff"])
@pytest.mark.parametrize("path", ["absent", "empty"])
def test_a_mistyped_path_cannot_pass(run, write, command, path):
    write("empty/notes.txt", "")

    done = run(command, path)

    assert done.returncode == 1
    assert "[no-file]" in done.stdout + done.stderr


@pytest.mark.parametrize(
    "call",
    [
        "check",
        "check . --format yaml",
        "check . --rulebook loyd",
        "lock a.wpn",
        "diff . --to loyd",
        "diff . --to ve2 --rulebook ve2",
        "diff . --to ve2 --lock old.lock",
        "init a.wpn",
    ],
)
def test_a_wrong_call_exits_with_2(run, write, call):
    write("a.wpn", gun())

    assert run(*call.split()).returncode == 2


def test_a_problem_that_many_import_is_reported_once(write, tmp_path):
    write("rules.wpn", HOUSE.replace("bore <", "boar <"))
    for name in "abc":
        write(f"{name}.wpn", HEADER + gun())

    (problem,) = vdesign.check(tmp_path).diagnostics

    assert (Path(problem.file).name, problem.line) == ("rules.wpn", 3)


@pytest.mark.parametrize(
    "header",
    [
        "",
        "rulebook lloyd\n",
        HEADER + "without small-arms\n",
        HEADER + "with mine\npatch mine { remove gun.small }\n",
        'import "rules.wpn"\nrulebook my\nrulebook my extends campaign { without small-arms }\n',
        "rulebook campaign\nrulebook campaign extends lloyd {}\n",
        'import ".hidden/rules.wpn"\nrulebook campaign\n',
    ],
)
@pytest.mark.slow
def test_enforce_stops_a_dodge(write, tmp_path, header):
    rules = write("rules.wpn", HOUSE)
    write(".hidden/rules.wpn", "rulebook campaign extends lloyd {}\n")
    write("player.wpn", header + CANNON)

    assert vdesign.check(tmp_path).ok
    found = set(codes(vdesign.check(tmp_path, enforce=rules)))
    assert found == {"not-campaign-rules", "passed-over"}


def test_enforce_reaches_imported_designs(write):
    rules = write("rules.wpn", HOUSE)
    write(".hidden/cannon.wpn", CANNON)
    player = write("player.wpn", HEADER + 'import ".hidden/cannon.wpn"\n')

    (problem,) = vdesign.check(player, enforce=rules).diagnostics

    assert (problem.code, Path(problem.file).name) == ("not-campaign-rules", "cannon.wpn")


def test_enforce_needs_a_file_that_defines_a_rulebook(write, tmp_path):
    player = write("player.wpn", gun())

    assert codes(vdesign.check(player, enforce=player)) == ["unknown-rulebook"]
    assert codes(vdesign.check(player, enforce=tmp_path / "absent.wpn")) == ["no-file"]


def test_the_sample_campaign_keeps_its_rules_and_its_lock():
    result = vdesign.check(SPECS / "campaign", enforce=SPECS / "campaign/house/rules.wpn")

    assert (SPECS / "campaign/vdesign.lock").exists()
    assert result.designs and not result.diagnostics


@pytest.mark.parametrize("path", ["link.wpn", "importer.wpn"])
def test_a_link_does_not_leak_another_file(run, write, tmp_path, path):
    (tmp_path / "link.wpn").symlink_to(write("private.txt", "swordfish"))
    write("importer.wpn", 'import "link.wpn"\n')

    done = run("check", path)

    assert done.returncode == 1
    assert "swordfish" not in done.stdout


def test_an_import_cycle_is_one_diagnostic(write, tmp_path):
    write("a.wpn", 'import "b.wpn"\n')
    write("b.wpn", 'import "a.wpn"\n')

    assert codes(vdesign.check(tmp_path)) == ["cycle"]


FORGERIES = st.lists(
    st.sampled_from(["::error::", "::", "##[error]", "#", "\n", "\r", "\x1b[2J", "%0A", "a", " "])
).map("".join)


@given(FORGERIES)
def test_no_text_forges_a_command(text):
    span = Span(Source(f"a{text}.wpn", f"x{text}"), 0, 1)
    problems = [Diagnostic(text, text, span, text, design=text)]

    annotation, text_report = render_github(problems), render_diagnostics(problems)

    assert len(annotation.splitlines()) == 1
    assert not re.search(r"^\s*::\w", text_report, re.MULTILINE)
    assert not re.search(r"##\[|[\x1b\r]", annotation + text_report + render_sarif(problems))


@pytest.mark.slow
def test_every_code_is_in_the_manual():
    positions = {"Diagnostic": 0, "refusal": 0, "file_error": 1}
    calls = (
        node
        for path in (ROOT / "vdesign").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) in positions
    )
    arguments = (call.args[positions[call.func.id]] for call in calls if call.args)
    used = {argument.value for argument in arguments if isinstance(argument, ast.Constant)}
    manual = (ROOT / "docs/diagnostics.md").read_text(encoding="utf-8")

    assert "syntax" in used
    assert sorted(code for code in used if f"`{code}`" not in manual) == []


def test_files_that_start_alike_each_get_their_own_header(write, tmp_path):
    for name, tail in {"a": "", "b": "", "c": "rulebook lloyd\n", "d": "}\n"}.items():
        write(f"{name}.wpn", f'import "gone.wpn"\nrulebook ve2\n{gun()}{tail}')

    found = vdesign.check(tmp_path).diagnostics

    assert [(each.file[-5], each.line, each.code) for each in found] == [
        ("a", 1, "no-file"),
        ("b", 1, "no-file"),
        ("c", 1, "no-file"),
        ("c", 10, "repeated-rulebook"),
        ("d", 1, "no-file"),
        ("d", 10, "syntax"),
    ]


PROFILE = 'rulebook d100\nprofile "P" { class: basic; range: 100 m; rof: S/-/-; damage: 1d10 I }\n'


@pytest.mark.parametrize(
    ("house", "allowed"),
    [
        (HOUSE, False),
        (f"rulebook altwar\n{HOUSE}", False),
        (f"rulebook altwar\nrulebook d100\n{HOUSE}", True),
        (f'import "own.wpn"\n{HOUSE}', True),
        ("rulebook d100\n", True),
    ],
)
def test_enforce_accepts_the_games_that_a_campaign_names(write, house, allowed):
    write("own.wpn", PROFILE)
    rules, player = write("rules.wpn", house), write("player.wpn", PROFILE)

    found = vdesign.check(player, enforce=rules)

    assert codes(found) == ([] if allowed else ["not-campaign-rules"])


def test_a_campaign_that_names_a_game_still_holds_its_guns(write, tmp_path):
    rules = write("rules.wpn", f"rulebook d100\n{HOUSE}")
    write("a.wpn", HEADER + CANNON)
    write("b.wpn", 'import "rules.wpn"\n' + CANNON)

    assert codes(vdesign.check(tmp_path, enforce=rules)) == ["small", "small"]


@pytest.mark.parametrize("enforce", [False, True])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"rules.wpn": HOUSE + "patch bans {}"}, ["no-effect"]),
        ({"rules.wpn": HOUSE + "part bans {}"}, ["no-effect"]),
        ({"rules.wpn": f'import "b.wpn"\n{HOUSE}', "b.wpn": "patch bans {}"}, ["no-effect"]),
        ({"rules.wpn": f"without bans\n{HOUSE}patch bans {{}}"}, []),
        ({"rules.wpn": HOUSE + STRICTER}, ["no-effect"]),
        ({"rules.wpn": f"rulebook stricter\n{HOUSE}{STRICTER}"}, []),
        (
            {
                "rules.wpn": HOUSE + STRICTER,
                "b.wpn": HEADER.replace("campaign", "stricter") + gun(),
            },
            [],
        ),
        (
            {"rules.wpn": f'import "b.wpn"\n{HOUSE}', "b.wpn": "rulebook b extends ve2 {}"},
            ["no-effect"],
        ),
    ],
)
@pytest.mark.slow
def test_rules_that_nothing_uses_are_reported(write, tmp_path, files, expected, enforce):
    for name, text in {**files, "a.wpn": HEADER + gun()}.items():
        write(name, text)

    found = vdesign.check(tmp_path, enforce=tmp_path / "rules.wpn" if enforce else None)

    assert codes(found) == expected


def test_rules_that_no_design_imports_are_reported(write, tmp_path):
    rules = write("house/rules.wpn", HOUSE)
    write("a.wpn", CANNON)

    assert codes(vdesign.check(tmp_path)) == ["no-effect"]
    assert codes(vdesign.check(rules.parent)) == []


def test_a_shipped_rulebook_named_beside_the_campaigns_lifts_no_ban(write, tmp_path):
    rules = write("rules.wpn", f"rulebook lloyd\n{HOUSE}")
    player = write("a.wpn", "rulebook lloyd\n" + CANNON)

    assert codes(vdesign.check(player, enforce=rules)) == ["not-campaign-rules"]
