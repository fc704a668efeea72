"""The workbench's answers, with no transport."""

import errno
import gc
import json
import os
import subprocess
import sys
from base64 import b64encode

import pytest
from serving import LONG_SEARCH, question
from support import SPECS, gun

import vdesign
from vdesign.api.workbench import Workbench
from vdesign.base.diagnostics import UsageError
from vdesign.base.host import Host
from vdesign.base.source import Source

HOUSE = """
patch bayonets "Guns may carry a bayonet" {
  add gun {
    input bayonet: flag "whether it has one" = no
  }
}
rulebook table extends lloyd "Our table" { with bayonets }
"""
HEADER = 'import "rules/house.wpn"\nrulebook table\n'
WINDOWS = gun().replace("\n", "\r\n").encode("utf-8-sig")
TEST = {"name": "Test"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "secret.wpn").write_text(gun().replace("Test", "Private"))
    folder = tmp_path / "served"
    (folder / "rules").mkdir(parents=True)
    (folder / "rules/house.wpn").write_text(HOUSE)
    (folder / "rifle.wpn").write_bytes(WINDOWS)
    (folder / "notes.txt").write_text("Private")
    (folder / "link.wpn").symlink_to(tmp_path / "secret.wpn")
    (folder / "broken.wpn").symlink_to(tmp_path / "nothing.wpn")
    (folder / "notes.wpn").symlink_to(folder / "notes.txt")
    (folder / "up").symlink_to(tmp_path)
    return folder


@pytest.fixture
def ask(folder):
    return Workbench(folder, can_save=True, is_local=True).answer


@pytest.fixture
def view(ask):
    return lambda text, **more: ask("view", question(text, **more))


def fields(view):
    return {field["name"]: field for field in view["form"]["fields"]}


def contents(folder):
    found = (f"{top}/{name}" for top, _, names in os.walk(folder) for name in names)
    return {path: Host().read_bytes(path) for path in found if not Host().is_link(path)}


@pytest.mark.slow
def test_the_answers_need_no_server_thread_or_process():
    script = "import sys, vdesign.workbench.worker; print(*sys.modules)"

    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert {"starlette", "asyncio", "subprocess", "numpy"}.isdisjoint(loaded)


@pytest.mark.parametrize("rulebook", ["lloyd", "ve2"])
def test_there_is_a_legal_starter_for_every_kind(ask, view, rulebook):
    starters = ask("library", {})["starters"]
    results = {each["title"]: vdesign.build(each["text"], rulebook=rulebook) for each in starters}

    assert [problem for each in results.values() for problem in each.diagnostics] == []
    for kind in view(gun())["kinds"]:
        assert results[kind].designs[0].kind == kind


def test_the_library_lists_only_what_may_be_read(ask):
    assert ask("library", {})["paths"] == ["rifle.wpn", "rules/house.wpn"]


OUTSIDE = ["../secret.wpn", "link.wpn", "up/secret.wpn", "notes.txt", "notes.wpn", "ABSOLUTE"]


@pytest.mark.parametrize("path", OUTSIDE)
def test_nothing_else_can_be_opened_or_imported(ask, view, folder, path):
    path = path.replace("ABSOLUTE", str(folder.parent / "secret.wpn"))

    imported = view(f'import "{path}"\ngun "Copy" like "Private" {{}}')

    assert imported["sheet"] is None and imported["problems"][0]["line"] == 1
    assert ask("stamps", {"paths": [path]}) == {path: None}
    with pytest.raises(UsageError, match="Cannot open"):
        ask("read", {"path": path})


@pytest.mark.parametrize("base", [None, "Private", gun().replace("Test", "Private")])
@pytest.mark.parametrize(
    "path",
    [*OUTSIDE, "../new.wpn", "up/new.wpn", "broken.wpn", "a.py", ".git/a.wpn", "a:b.wpn", ""],
)
def test_nothing_else_can_be_written(ask, folder, path, base):
    path = path.replace("ABSOLUTE", str(folder.parent / "secret.wpn"))
    before = contents(folder.parent)

    with pytest.raises(UsageError):
        ask("save", question("changed", path, base))

    assert contents(folder.parent) == before


def test_a_refusal_does_not_tell_whether_an_outside_file_exists(view):
    there, missing = (view(f'import "../{name}.wpn"') for name in ("secret", "secrat"))

    assert json.dumps(there).replace("secret.wpn", "secrat.wpn") == json.dumps(missing)


def test_a_save_keeps_line_ends_and_the_disks_changes(ask, folder):
    (folder / "rifle.wpn").write_bytes(WINDOWS.replace(b"tl: 7", b"tl: 8"))

    ask("save", question(gun(bore="10 mm"), "rifle.wpn", gun()))

    expected = WINDOWS.replace(b"tl: 7", b"tl: 8").replace(b"9 mm", b"10 mm")
    assert (folder / "rifle.wpn").read_bytes() == expected


@pytest.mark.parametrize(("base", "why"), [(None, "exists"), (gun(bore="8 mm"), "changed on disk")])
def test_a_save_never_erases_what_it_has_not_seen(ask, folder, base, why):
    with pytest.raises(UsageError, match=why):
        ask("save", question(gun(bore="10 mm"), "rifle.wpn", base))

    assert (folder / "rifle.wpn").read_bytes() == WINDOWS


@pytest.mark.parametrize(("call", "code"), [("fsync", errno.ENOSPC), ("replace", errno.EROFS)])
def test_a_full_or_read_only_disk_is_reported(ask, folder, monkeypatch, call, code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    before = contents(folder)
    monkeypatch.setattr(os, call, fail)

    with pytest.raises(UsageError, match=os.strerror(code)):
        ask("save", question(gun(bore="10 mm"), "rifle.wpn", gun()))

    assert contents(folder) == before


def test_a_file_is_served_with_its_campaign_and_its_imports(folder):
    (folder / "deep/er").mkdir(parents=True)
    alone, importing = folder / "deep/er/a.wpn", folder / "deep/er/b.wpn"
    alone.write_text(gun())
    importing.write_text('import "../../rules/house.wpn"\n')

    assert [Workbench.local(each, True).root for each in (alone, importing)] == [
        alone.parent,
        folder,
    ]
    (folder / "deep/vdesign.lock").write_text("")
    assert Workbench.local(alone, True).root == folder / "deep"


def test_the_form_shows_only_inputs_that_apply(view):
    assert "chambers" not in fields(view(gun()))
    assert fields(view(gun(action="revolver")))["chambers"]["fallback"] == "6"
    assert "does not apply" in fields(view(gun(chambers=5)))["chambers"]["problem"]


def test_the_form_tells_which_rounds_do_not_fit(ask):
    unfit = ask("unfit", question(gun(bore="15 mm")))["ammo"]

    assert "solid" not in unfit and "20 mm" in unfit["API"]


def test_the_form_spells_values_as_its_menus_do(view):
    form = fields(view(gun(barrel="Very-Long", ammo="SOLID, ap,")))

    assert (form["barrel"]["values"], form["ammo"]["values"]) == (["very long"], ["solid", "AP"])


@pytest.mark.slow
def test_house_rules_reach_the_form_and_the_rules(view):
    shown = view(HEADER + gun())

    assert fields(shown)["bayonet"]["choices"] == ["yes", "no"]
    assert [book["name"] for book in shown["rules"]["rulebooks"] if book["is_on"]] == ["table"]


@pytest.mark.parametrize("path", ["rules/house.wpn", "rules\\house.wpn", "alias/house.wpn"])
def test_an_unsaved_house_rule_is_in_force_however_its_path_is_spelled(ask, folder, path):
    (folder / "alias").symlink_to(folder / "rules")
    asked = question(HEADER.replace("rules/house.wpn", path) + gun())
    changed = HOUSE.replace("input bayonet", "input sling")
    asked["copies"]["rules/house.wpn"] = {"base": HOUSE, "text": changed}

    shown = ask("view", asked)

    assert "sling" in fields(shown) and shown["unsaved_imports"] == ["rules/house.wpn"]


def test_enforced_rules_start_each_file_and_bar_any_others(folder):
    ask = Workbench(folder, enforce="rules/house.wpn").answer
    library = ask("library", {})
    starter = library["starters"][0]["text"]

    assert starter.startswith(HEADER) and not any(library["can"].values())
    assert library["enforced"] == ["rules/house.wpn"]
    assert ask("view", question(starter))["sheet"]
    assert not ask("view", question(gun()))["sheet"]
    with pytest.raises(UsageError, match="must follow the rulebook table"):
        ask("download", question(gun(), options={"format": "html"}))


@pytest.mark.parametrize("changed", ["top.wpn", "rules/house.wpn"])
def test_enforced_rules_cannot_be_changed_in_the_page(folder, changed):
    (folder / "top.wpn").write_text('import "rules/house.wpn"\nrulebook top extends table {}\n')
    saved = (folder / changed).read_text()
    asked = question('import "top.wpn"\nrulebook top\n' + gun())
    asked["copies"][changed] = {
        "base": saved,
        "text": saved.replace("{ with bayonets }", "{}").replace("extends table", "extends ve2"),
    }

    assert "bayonet" not in fields(Workbench(folder).answer("view", asked))
    assert "bayonet" in fields(Workbench(folder, enforce="top.wpn").answer("view", asked))


def test_an_import_lets_a_site_hear_which_library_to_fetch(folder):
    script = """if True:
        import json, sys
        from vdesign.workbench.worker import start
        sys.modules["numpy"] = sys.modules["python_calamine"] = None
        request = json.dumps({"path": "a.txt", "text": sys.argv[2]})
        print(start(sys.argv[1])("imported", request, lambda part: None))
    """
    table = b64encode(b"name,kind,tl,damage\nCannon,gun,7,6dx10\n").decode()

    done = subprocess.run([sys.executable, "-c", script, folder, table], capture_output=True)

    assert json.loads(done.stdout) == {"missing": "numpy"}


def test_an_uploaded_file_is_put_where_its_imports_work(ask):
    data = ('import "house.wpn"\n' + gun()).encode("utf-16")

    answer = ask("upload", {"path": "mine.wpn", "text": b64encode(data).decode()})

    assert (answer["path"], answer["text"]) == ("rules/mine.wpn", data.decode("utf-16"))


def test_a_profile_has_its_games_form(view):
    form = fields(view('rulebook d100\nprofile "Lasgun" { wt: 4 kg }'))

    assert form["weight"]["values"] == ["4 kg"] and "wt" not in form


def test_a_line_picks_its_design(view):
    assert view(gun() + gun().replace("Test", "Other"), line=9)["form"]["name"] == "Other"


def test_what_is_typed_after_a_number_cannot_become_a_comment(view):
    edit = {"action": "set", "design": TEST, "name": "bore", "values": ["3 # x"]}

    assert 'bore: "3 # x' in view(gun(), edit=edit)["step"]["after"]


def test_a_long_search_is_offered_and_not_run(view):
    heir = view(LONG_SEARCH + 'gun "Heir" like "Long" {}\n', design={"name": "Heir"})

    assert heir["search"] and not heir["sheet"]
    assert view(LONG_SEARCH + gun(), design=TEST)["sheet"]


def test_a_winner_holds_until_its_search_changes(ask, view):
    text = gun("where weight > 9 lb; minimize cost", bore="5..20 mm by 0.1")
    found = ask("search", question(text))["found"]
    renamed = text.replace("Test", "New") + 'gun "Heir" like "New" {}'

    heir = view(renamed, found=found, design={"name": "Heir"})

    assert vdesign.build(text).designs[0].summary in heir["sheet"]["html"]
    assert view(text.replace("9 lb", "8 lb"), found=found)["search"]


def test_a_profile_may_take_the_name_of_its_design(view):
    text = 'rulebook d100\nimport "rifle.wpn"\nprofile "P" { design: "Test" }'
    edit = {"action": "rename", "design": {"name": "P"}, "value": "Test"}

    assert view(text, edit=edit)["step"]["after"] == text.replace('"P"', '"Test"')


def test_another_game_has_no_gcs_download():
    ask = Workbench((SPECS / "other-games").resolve()).answer

    with pytest.raises(UsageError, match="no GURPS weapon"):
        ask("download", {"path": "altwar.wpn", "options": {"format": "gcs"}})


def test_a_file_with_an_error_downloads_nothing(ask):
    with pytest.raises(UsageError, match="needs a unit"):
        ask("download", question(gun(bore="9"), options={"format": "html"}))


@pytest.mark.slow
def test_edits_leave_nothing_behind(ask):
    def objects_after(bores):
        for bore in bores:
            edit = {"action": "set", "design": TEST, "name": "bore", "values": [str(bore)]}
            text = ask("view", question(gun(), edit=edit))["step"]["after"]
            ask("working", question(text, figure={"stat": "weight"}))
        gc.collect()
        return sum(isinstance(each, Source) for each in gc.get_objects())

    assert objects_after(range(10, 15)) == objects_after(range(15, 40))
