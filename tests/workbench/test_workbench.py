"""The workbench's server, over HTTP."""

import json
import socket
from base64 import b64decode

import pytest
from serving import LONG_SEARCH, eventually, question, serving
from support import SPECS, gun

import vdesign

HOUSE = """
patch bayonets "Guns may carry a bayonet" {
  add gun {
    input bayonet: flag "whether it has one" = no
  }
}
rulebook house extends lloyd "Our table" { with bayonets }
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "secret.wpn").write_text(gun().replace("Test", "Private"))
    folder = outside / "served"
    (folder / "rules").mkdir(parents=True)
    (folder / "rules/house.wpn").write_text(HOUSE)
    (folder / "rifle.wpn").write_bytes(gun().replace("\n", "\r\n").encode("utf-8-sig"))
    (folder / "notes.txt").write_text("Private")
    (folder / "link.wpn").symlink_to(outside / "secret.wpn")
    (folder / "notes.wpn").symlink_to(folder / "notes.txt")
    (folder / "up").symlink_to(outside)
    return folder


@pytest.fixture(scope="module")
def server(folder):
    def contents():
        return {path: path.read_bytes() for path in folder.parent.glob("served/*.*")}

    before = contents(), sorted(folder.rglob("*"))
    with serving(folder) as server:
        yield server
    assert (contents(), sorted(folder.rglob("*"))) == before


def fields(view):
    return {field["name"]: field for field in view["form"]["fields"]}


def last_message(response):
    return json.loads(response.text.splitlines()[-1])


def test_there_is_a_legal_starter_for_every_kind(server):
    starters = server.client.get("api/library").json()["starters"]
    results = {each["title"]: vdesign.build(each["text"]) for each in starters}

    assert [problem for each in results.values() for problem in each.diagnostics] == []
    for kind in server.view(gun())["kinds"]:
        assert results[kind].designs[0].kind == kind


def test_the_library_lists_only_what_may_be_read(server):
    assert server.client.get("api/library").json()["paths"] == ["rifle.wpn", "rules/house.wpn"]


def test_a_file_saved_on_windows_opens_unchanged(server):
    view = server.client.post("api/view", json={"path": "rifle.wpn"}).json()

    assert (view["text"], view["is_saved"], view["is_changed"]) == (gun(), True, False)


@pytest.mark.parametrize(
    "path", ["../secret.wpn", "link.wpn", "up/secret.wpn", "notes.txt", "notes.wpn", "ABSOLUTE"]
)
def test_nothing_else_can_be_opened_or_imported(server, folder, path):
    path = path.replace("ABSOLUTE", str(folder.parent / "secret.wpn"))

    opened = server.client.post("api/view", json={"path": path})
    imported = server.view(f'import "{path}"\ngun "Copy" like "Private" {{}}')

    assert opened.status_code == 422 and "Private" not in opened.text
    assert imported["sheet"] is None and imported["problems"][0]["line"] == 1


def test_a_refusal_does_not_tell_whether_an_outside_file_exists(server):
    there, missing = (server.view(f'import "../{name}.wpn"') for name in ("secret", "secrat"))

    assert json.dumps(there).replace("secret", "secrat") == json.dumps(missing)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "127.0.0.1.example.com"},
        {"Host": "localhost:80@example.com"},
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_foreign_headers_are_rejected(server, headers):
    assert server.client.get("", headers=headers).status_code == 403
    assert server.client.post("api/view", json=question(gun()), headers=headers).status_code == 403


def test_localhost_is_its_own_name(server):
    host = f"localhost:{server.port}"
    headers = {"Host": host, "Origin": f"http://{host}"}

    assert server.url.startswith("http://127.0.0.1:")
    assert server.client.post("api/view", json=question(gun()), headers=headers).status_code == 200


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        "{}",
        '{"path": "a.wpn", "design": "x"}',
        '{"path": "a\\u0000.wpn"}',
        '{"path": "rifle.wpn", "edits": [{"action": "explode"}]}',
        '{"path": "rifle.wpn", "edits": [{"action": "with", "name": "nothing"}]}',
    ],
)
def test_a_bad_request_is_refused(server, body):
    assert server.client.post("api/view", content=body).status_code in (400, 422)


def test_half_an_emoji_is_no_fault(server):
    body = json.dumps(question(gun("description: \ud83d")))

    assert server.client.post("api/view", content=body).status_code == 200


def test_a_busy_port_gets_a_clear_message(run):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        done = run("serve", "--port", port)

    assert done.returncode == 2
    assert f"port {port} is busy" in done.stderr and "--port" in done.stderr


def test_a_file_as_the_path_is_opened_first(folder):
    with serving(folder / "rifle.wpn") as server:
        assert server.client.get("api/library").json()["first"] == "rifle.wpn"


def test_the_form_shows_only_inputs_that_apply(server):
    assert "chambers" not in fields(server.view(gun()))
    assert fields(server.view(gun(action="revolver")))["chambers"]["fallback"] == "6"
    assert "does not apply" in fields(server.view(gun(chambers=5)))["chambers"]["problem"]


def test_the_form_tells_which_rounds_do_not_fit(server):
    unfit = server.post("unfit", gun(bore="15 mm")).json()["ammo"]

    assert "solid" not in unfit and "20 mm" in unfit["API"]


def test_the_form_spells_values_as_its_menus_do(server):
    form = fields(server.view(gun(barrel="Very-Long", ammo="SOLID, ap,")))

    assert (form["barrel"]["values"], form["ammo"]["values"]) == (["very long"], ["solid", "AP"])


def test_house_rules_reach_the_form_and_the_rules(server):
    view = server.view(f'import "rules/house.wpn"\nrulebook house\n{gun()}')

    assert fields(view)["bayonet"]["choices"] == ["yes", "no"]
    assert [book["name"] for book in view["rules"]["rulebooks"] if book["is_on"]] == ["house"]


def test_an_unsaved_house_rule_is_in_force(server):
    unsaved = {
        "a.wpn": f'import "rules/house.wpn"\nrulebook house\n{gun()}',
        "rules/house.wpn": HOUSE.replace("input bayonet", "input sling"),
    }
    view = server.client.post("api/view", json={"path": "a.wpn", "unsaved": unsaved}).json()

    assert "sling" in fields(view)


def test_a_profile_has_its_games_form(server):
    form = fields(server.view('rulebook d100\nprofile "Lasgun" { wt: 4 kg }'))

    assert form["weight"]["values"] == ["4 kg"] and "wt" not in form


def test_a_line_picks_its_design(server):
    text = gun() + gun().replace("Test", "Other")

    assert server.view(text, line=9)["form"]["name"] == "Other"


def test_what_is_typed_after_a_number_cannot_become_a_comment(server):
    view = server.view(gun(), {"action": "set", "name": "bore", "values": ["3 # x"]})

    assert 'bore: "3 # x' in view["text"]


def test_a_long_search_is_offered_and_not_run(server):
    view = server.view(LONG_SEARCH + 'gun "Heir" like "Long" {}\n' + gun(), design=1)

    assert view["search"] and not view["sheet"] and fields(view)["bore"]
    assert server.view(LONG_SEARCH + gun(), design=1)["sheet"]


def test_a_search_neither_blocks_edits_nor_outlives_its_reader(server):
    with server.client.stream("POST", "api/jobs/search", json=question(LONG_SEARCH)) as response:
        lines = response.iter_lines()
        assert json.loads(next(lines))["progress"] < 1
        assert server.view(gun())["sheet"]
        assert len(server.children()) == 1

    eventually(lambda: not server.children())


def test_the_gcs_download_is_the_commands(server, run, write):
    write("test.wpn", gun())

    result = last_message(server.post("jobs/gcs", gun()))["result"]

    assert b64decode(result["base64"]).decode() == run("build", "test.wpn", "--format=gcs").stdout


def test_another_game_has_no_gcs_download(server):
    text = (SPECS / "other-games/altwar.wpn").read_text(encoding="utf-8")
    rifle = (SPECS / "other-games/service-rifle.wpn").read_text(encoding="utf-8")
    asked = {"path": "a.wpn", "unsaved": {"a.wpn": text, "service-rifle.wpn": rifle}}

    assert (
        "no GURPS weapon" in last_message(server.client.post("api/jobs/gcs", json=asked))["refusal"]
    )


def test_a_file_with_an_error_downloads_nothing(server):
    refusal = last_message(server.post("jobs/pdf", gun(bore="9")))["refusal"]

    assert "needs a unit" in refusal
