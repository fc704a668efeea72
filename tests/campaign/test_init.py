"""A new campaign, and the hooks and workflows that guard one."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT

WORKFLOW = ".github/workflows/weapons.yml"
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
DODGER = 'gun "Mine" { tl: 9; bore: 9 mm; technology: rifled; action: revolver }\n'


def needs(program):
    return pytest.mark.skipif(not shutil.which(program, path=PATH), reason=f"needs {program}")


@pytest.fixture
def shell(tmp_path, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("runner")

    def shell(script, **variables):
        places = {"PATH": PATH, "PRE_COMMIT_HOME": str(scratch), "RUNNER_TEMP": str(scratch)}
        return subprocess.run(
            ["bash", "-ec", script],
            cwd=tmp_path,
            env=os.environ | places | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    return shell


def test_a_new_campaign_passes_strictly(run):
    assert run("init", "new/campaign").returncode == 0

    done = run("check", "new", "--strict", "--enforce", "new/campaign/house/rules.wpn")

    assert (done.returncode, done.stderr) == (0, "")


def test_nothing_is_overwritten(run, write, tmp_path):
    mine = [write(name, "mine") for name in (".pre-commit-config.yaml", "vdesign.lock")]

    done = run("init")

    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert "kept    vdesign.lock" in done.stdout
    assert (tmp_path / WORKFLOW).exists()


@pytest.mark.parametrize(
    ("record", "source"),
    [
        (
            {"url": "https://example.com/v.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "git+https://example.com/v.git@abc",
        ),
        ({"url": "file:///home/me/vdesign", "dir_info": {}}, ""),
    ],
)
def test_the_workflow_installs_from_where_vdesign_came(run, write, tmp_path, record, source):
    write("site/vdesign-1.dist-info/direct_url.json", json.dumps(record))

    done = run("init", "new", env={"PYTHONPATH": str(tmp_path / "site")})

    workflow = yaml.safe_load((tmp_path / "new" / WORKFLOW).read_text())
    assert workflow["env"]["VDESIGN_SOURCE"] == source
    assert ("fill in" in done.stdout) == (not source)


@needs("git")
def test_the_workflows_steps_judge_a_pull_request(run, write, shell, tmp_path):
    run("init")
    steps = yaml.safe_load((tmp_path / WORKFLOW).read_text())["jobs"]["check"]["steps"]
    check, summarise = (step["run"] for step in steps[-2:])
    commit = "git add -A; git -c user.name=t -c user.email=t@example.com commit -qm change"
    rules = (tmp_path / "house/rules.wpn").read_text()
    shell(f"git init -q; {commit}")
    write("house/rules.wpn", rules.replace("cps = 5", "cps = 6"))

    assert "title=lock-drift" in shell(check).stdout
    assert shell(f"vdesign lock; {commit}; {check}").returncode == 0
    assert shell(summarise, GITHUB_STEP_SUMMARY="summary.md").returncode == 0
    assert "| scarce-tungsten |" in (tmp_path / "summary.md").read_text(encoding="utf-8")


@needs("git")
@needs("pre-commit")
def test_pre_commit_holds_a_new_campaign_to_its_rules(run, write, shell):
    run("init")
    hooks = "git init -q; git add -A; pre-commit run --all-files"

    assert (done := shell(hooks)).returncode == 0, done.stdout
    write("weapons/mine.wpn", DODGER)
    assert "[not-campaign-rules]" in shell(hooks).stdout


@needs("pre-commit")
def test_the_shipped_hooks_are_well_formed(shell):
    manifest = str(ROOT / ".pre-commit-hooks.yaml")

    assert shell('pre-commit validate-manifest "$FILE"', FILE=manifest).returncode == 0


def test_the_action_passes_its_inputs_on(run, write, shell):
    run("init", "my campaign")
    write("my campaign/mine.wpn", DODGER)
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]

    def status(enforce="", strict="false"):
        return shell(step, CATALOG="my campaign", ENFORCE=enforce, STRICT=strict).returncode

    assert status() == 0
    assert status(strict="true") == status(enforce="my campaign/house/rules.wpn") == 1


@needs("actionlint")
def test_the_workflows_pass_actionlint(run, shell):
    run("init")

    done = shell(f'actionlint {WORKFLOW} "$OURS"/*.yml', OURS=str(ROOT / ".github/workflows"))

    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    "design",
    [
        'gun "N" {tl: 8; bore: 8 in; tech: rifled; action: revolver; ammo: nuke; yield: 1 kT}',
        'bomb "N" { tl: 8; diameter: 400 mm; warhead: nuclear; yield: 1 kT }',
    ],
)
def test_a_new_campaign_bans_nukes(run, write, design):
    run("init")
    write("mine.wpn", f'import "house/rules.wpn"\nrulebook campaign\n{design}')

    assert "[no-nukes]" in run("check", "mine.wpn").stdout


@pytest.mark.slow
@needs("git")
@needs("pre-commit")
def test_deleting_the_lock_fails_the_workflow_and_the_hooks(run, shell, tmp_path):
    run("init")
    steps = yaml.safe_load((tmp_path / WORKFLOW).read_text())["jobs"]["check"]["steps"]
    (check,) = (step["run"] for step in steps if "vdesign check" in step.get("run", ""))
    (tmp_path / "vdesign.lock").unlink()

    for script in (check, "git init -q; git add -A; pre-commit run --all-files"):
        done = shell(script)
        assert done.returncode == 1 and "no-lock" in done.stdout


def test_a_new_campaign_is_tidy_as_git_checks_it_out_on_windows(run, tmp_path):
    run("init")
    for path in (*tmp_path.rglob("*.wpn"), tmp_path / "vdesign.lock"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))

    assert run("fmt", "--check", ".").returncode == 0
    assert run("check", ".", "--strict", "--locked").returncode == 0


def test_no_action_runs_on_a_deprecated_node(run, tmp_path):
    run("init")
    paths = [ROOT / "action.yml", *ROOT.glob(".github/workflows/*"), tmp_path / WORKFLOW]

    text = "".join(path.read_text(encoding="utf-8") for path in paths)

    assert "checkout@v" in text
    assert not re.search(r"checkout@v[1-4]\b|setup-python@v[1-5]\b", text)
