"""The main commands and the workbench's server under Windows Python. .ci/windows runs these."""

import json
import os
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
from support import ROOT, SPECS, gun

pytestmark = pytest.mark.skipif(os.name != "nt", reason="needs Windows Python: see .ci/windows")

ENFORCE = "--enforce", "house\\rules.wpn"


@pytest.fixture
def campaign(run, tmp_path):
    assert run("init").returncode == 0
    return tmp_path


def raw(*arguments, stdin=b"", cwd=ROOT):
    command = [sys.executable, "-P", "-m", "vdesign", *map(str, arguments)]
    return subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, check=True).stdout


@pytest.mark.parametrize("suffix", ["txt", "md", "html", "pdf", "json", "csv", "eqp"])
def test_every_format_is_written(run, tmp_path, suffix):
    if suffix == "pdf" and not Path(os.environ["WINDIR"], "system32/bcryptprimitives.dll").exists():
        pytest.skip("Typst needs bcryptprimitives.dll, which this Wine is too old to have")
    done = run("build", SPECS / "armory/smallarms.wpn", "-o", f"épée.{suffix}")

    assert done.returncode == 0, done.stderr
    assert (tmp_path / f"épée.{suffix}").stat().st_size > 1000


@pytest.mark.parametrize(
    "call",
    [
        ["explain", SPECS / "armory/machine-guns.wpn", "Browning", "damage"],
        ["search", SPECS / "searches/light-cannon.wpn"],
        ["versus", SPECS / "armory/cannon.wpn", "--dr", "100"],
        ["rules", "gun"],
    ],
    ids=lambda call: call[0],
)
def test_the_other_commands_run(run, call):
    done = run(*call)

    assert done.returncode == 0 and done.stdout, done.stderr


def test_figures_agree_with_a_lock_from_another_system(run):
    done = run("check", ROOT / "tests/campaign/format-1", "--locked", "--strict")

    assert done.returncode == 0, done.stdout


def test_a_campaign_is_guarded_and_its_paths_have_slashes(run, campaign):
    assert run("check", ".", *ENFORCE, "--strict", "--locked").returncode == 0
    rules = campaign / "house/rules.wpn"
    rules.write_text(rules.read_text().replace("cps = 5", "cps = 6"))

    found = json.loads(run("check", ".\\weapons", *ENFORCE, "--format", "json").stdout)

    assert {each["file"] for each in found["diagnostics"] + found["designs"]} == {
        "weapons/examples.wpn"
    }
    assert "scarce-tungsten" in run("diff", ".").stdout
    assert run("lock").returncode == run("fmt", "--check", ".").returncode == 0


@pytest.mark.parametrize(
    "call", ["check", "check --format sarif", "check --format github", "diff --exit-code"]
)
def test_the_campaign_may_be_on_another_drive(run, campaign, call):
    if campaign.drive == ROOT.drive:
        pytest.skip("the checkout and the temporary folder are on one drive")
    examples = campaign / "weapons/examples.wpn"
    examples.write_text(examples.read_text().replace("shots: 30", "shots: 20"))

    done = run(*call.split(), campaign, cwd=SPECS)

    assert done.returncode == 1 and "Service Rifle" in done.stdout


def test_output_has_unix_line_ends_and_powershells_text_is_read():
    assert raw("fmt", "-", stdin=gun().replace("\n", "\r\n").encode("utf-16")).count(b"\r") == 0


def test_only_paths_are_expanded(run, write):
    write("a.wpn", gun())
    write("b [old].wpn", gun().replace("Test", "Other"))

    done = run("build", "a*.wpn", "b [old].wpn", "--format", "md", "--title", "~ %OS% *")

    assert "%OS%" in done.stdout and str(Path.home()) not in done.stdout
    assert "Test" in done.stdout and "Other" in done.stdout


@pytest.mark.parametrize("name", ["ARMORY.WPN", "armory.wpn.", "Vdesign.Lock"])
def test_no_spelling_of_a_name_replaces_a_file(run, write, name):
    write("a.wpn", gun())
    mine = [write(each, "mine") for each in ("armory.wpn", "vdesign.lock")]

    assert run("build", "a.wpn", "--format", "text", "-o", name).returncode == 2
    assert [path.read_text() for path in mine] == ["mine", "mine"]


@pytest.fixture
def workbench(campaign):
    command = [sys.executable, "-P", "-m", "vdesign", "serve", "--port", "0", "--no-browser"]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, cwd=campaign, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, token = re.search(r"(http://\S+)\?token=(\S+)", process.stdout.readline()).groups()
            headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}

            def fetch(path, body=None):
                data = body and json.dumps(body).encode()
                with opener.open(urllib.request.Request(url + path, data, headers)) as response:
                    return response.headers.get_content_type(), response.read().decode()

            yield fetch
        finally:
            process.kill()


def test_the_workbench_serves_a_page_heeds_unsaved_rules_and_runs_jobs(workbench, campaign):
    script = re.search(r'<script[^>]* src="([^"]+)"', workbench("")[1])[1]
    path, rules = "weapons/examples.wpn", (campaign / "house/rules.wpn").read_text()
    saved = {"path": path, "copies": {path: {"base": None, "text": (campaign / path).read_text()}}}
    edit = {"base": rules, "text": rules.replace("tl <= 8", "tl <= 6")}
    unsaved = {"path": path, "copies": saved["copies"] | {"house/rules.wpn": edit}}

    assert workbench(script)[0] == "text/javascript"
    assert "nothing above TL8 exists" not in workbench("api/view", saved)[1]
    assert "nothing above TL8 exists" in workbench("api/view", unsaved)[1]
    job = workbench("api/jobs/download", saved | {"options": {"format": "gcs"}})[1]
    assert "result" in json.loads(job.splitlines()[-1])
