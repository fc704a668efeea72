"""Figures come from p. VE107: an electric gatling fires 16.67 shots a barrel, and Lloyd's 20."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SPECS, gun

import vdesign
from vdesign.campaign.bisect import Experiment
from vdesign.campaign.snapshot import Datum, Snapshot, changes
from vdesign.compiler.rulebook import Rulebook

pytestmark = pytest.mark.slow

GATLING = gun(bore="20 mm", action="electric gatling", barrels=6)
FAMILY = gun(bore="20 mm", action="electric gatling", barrels="3 or 6")
HEADER = 'import "rules.wpn"\nrulebook campaign\n'
RIFLE = gun(bore="10 mm")  # 7.5 lb, so $625


def rules(**patches):
    body = "".join(f"  patch {name} {{ {change} }}\n" for name, change in patches.items())
    return f"rulebook campaign extends lloyd {{\n{body}}}\n"


def codes(result):
    return [problem.code for problem in result.diagnostics]


def changed(diff, stat):
    return [
        (design.name, change.old, change.new, change.causes)
        for design in diff.designs
        for change in design.changes
        if change.stat == stat
    ]


@pytest.fixture
def locked(write, tmp_path):
    write("armory/heavy/a.wpn", GATLING)
    write("armory/b.wpn", RIFLE)
    assert vdesign.lock(tmp_path / "armory").ok
    return tmp_path / "armory"


@pytest.mark.parametrize(
    ("cwd", "path"), [(".", "armory"), ("armory/heavy", "a.wpn"), ("armory/heavy", "..")]
)
def test_drift_is_found_from_anywhere(run, write, locked, tmp_path, cwd, path):
    write("armory/heavy/a.wpn", "rulebook ve2\n" + GATLING)

    done = run("check", path, cwd=tmp_path / cwd)

    assert done.returncode == 1
    assert '"Test" has drifted from the lock: rof 120 → 100' in done.stdout
    assert vdesign.check(locked, lock=False).ok


def test_the_lock_does_not_depend_on_place_or_layout(run, write, locked):
    before = (locked / "vdesign.lock").read_bytes()
    write("armory/b.wpn", "# A comment\r\n" + RIFLE.replace("bore: 10 mm", "Caliber: 10mm"))

    assert run("lock", cwd=locked).returncode == 0
    assert (locked / "vdesign.lock").read_bytes() == before


def test_a_deleted_file_is_missed_only_where_it_was(locked):
    (locked / "b.wpn").unlink()

    assert codes(vdesign.check(locked)) == ["lock-missing"]
    assert codes(vdesign.check(locked / "heavy")) == []
    assert [each.status for each in vdesign.diff(locked).designs] == ["removed"]


def test_a_renamed_design_is_missing_and_new(write, locked):
    write("armory/b.wpn", RIFLE.replace("Test", "Other"))

    assert sorted(codes(vdesign.check(locked))) == ["lock-missing", "not-locked"]


def test_an_illegal_design_is_not_also_missing_and_is_not_locked(write, locked):
    before = (locked / "vdesign.lock").read_bytes()
    write("armory/b.wpn", gun(tl=None))

    assert codes(vdesign.check(locked)) == codes(vdesign.lock(locked)) == ["missing-input"]
    assert (locked / "vdesign.lock").read_bytes() == before


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "bad-lock"),
        (b"\xff\xfe", "bad-lock"),
        (b"{\n<<<<<<< HEAD\n", "bad-lock"),
        (b"[]", "bad-lock"),
        (b"[" * 100_000, "bad-lock"),
        (b'{"format": 1, "files": {"b.wpn": {"Test": {"stats": 1}}}}', "bad-lock"),
        (b'{"format": 2, "rulebooks": {}, "files": {"b.wpn": {"Test": []}}}', "bad-lock"),
        (b'{"format": 2, "rulebooks": {"x": 1e999}, "files": {}}', "bad-lock"),
        (b'{"format": "2"}', "bad-lock"),
        (b'{"format": 3}', "newer-lock"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_a_bad_lock_is_an_error_and_is_kept_until_forced(write, locked, content, code):
    path = write("armory/vdesign.lock", content)

    assert (
        codes(vdesign.check(locked))
        == codes(vdesign.diff(locked))
        == codes(vdesign.lock(locked))
        == [code]
    )
    assert path.read_bytes() == content
    assert vdesign.lock(locked, force=True).ok and vdesign.check(locked).ok


def test_a_lock_that_is_a_link_is_not_followed(write, tmp_path):
    write("armory/a.wpn", RIFLE)
    (tmp_path / "armory/vdesign.lock").symlink_to(other := write("diary.txt", "mine"))

    assert codes(vdesign.lock(tmp_path / "armory", force=True)) == ["bad-lock"]
    assert other.read_text() == "mine"


def test_a_familys_members_are_separate_designs(write, tmp_path):
    write("a.wpn", FAMILY)
    vdesign.lock(tmp_path)
    write("a.wpn", "without gatling-rof\n" + FAMILY)

    assert codes(vdesign.check(tmp_path)) == ["lock-drift", "lock-drift"]
    assert changed(vdesign.diff(tmp_path), "rof") == [
        ("Test (barrels 3)", "60", "50", ("gatling-rof",)),
        ("Test (barrels 6)", "120", "100", ("gatling-rof",)),
    ]


def test_profiles_are_locked_too(write, tmp_path):
    for path in (SPECS / "other-games").rglob("*.wpn"):
        write(path.relative_to(SPECS / "other-games"), path.read_bytes())
    designs = vdesign.lock(tmp_path).designs
    assert vdesign.check(tmp_path).diagnostics == []
    lock = json.loads((tmp_path / "vdesign.lock").read_bytes())
    for entries in lock["files"].values():
        for entry in entries.values():
            entry["stats"][min(entry["stats"])] = {"value": "other"}
    write("vdesign.lock", json.dumps(lock))

    assert "profile" in {design.kind for design in designs}
    assert codes(vdesign.check(tmp_path)) == ["lock-drift"] * len(designs)
    assert len(vdesign.diff(tmp_path).designs) == len(designs)


def test_only_the_patches_that_move_a_figure_are_blamed():
    house = rules(
        idle="replace gun.era_cost = 1",
        double="add gun.cost.a: x 2",
        elsewhere="add gun.cost.b: x 5 when tl = 9",
        triple="add gun.cost.c: x 3",
    )

    diff = vdesign.diff(house + RIFLE, before="lloyd", after="campaign")

    assert changed(diff, "cost") == [("Test", "$625", "$3,750", ("double", "triple"))]


def test_patches_that_work_only_together_share_the_blame():
    house = rules(user="add gun.cost.a: x markup", giver="add gun { rule markup = 2 }")

    diff = vdesign.diff(house + RIFLE, before="lloyd", after="campaign")

    assert changed(diff, "cost") == [("Test", "$625", "$1,250", ("user", "giver"))]


def test_a_ban_makes_a_design_illegal_and_lifting_it_legal():
    source = rules(ban='add gun { require small: bore < 5 mm else "too big" }') + RIFLE

    (banned,) = vdesign.diff(source, before="lloyd", after="campaign").designs
    (allowed,) = vdesign.diff(source, before="campaign", after="campaign without ban").designs

    assert (banned.status, allowed.status) == ("became illegal", "became legal")
    assert banned.causes == allowed.causes == ("ban",)
    assert banned.reasons == allowed.reasons == ("too big",)


def test_an_expect_line_hides_no_change():
    diff = vdesign.diff(GATLING.replace("}", "expect rof = 120 }"), after="without gatling-rof")

    assert changed(diff, "rof") == [("Test", "120", "100", ("gatling-rof",))]


def test_a_mistake_is_not_a_difference():
    diff = vdesign.diff(gun(tl=None), after="without gatling-rof")

    assert codes(diff) == ["missing-input"]
    assert not diff.differs


@pytest.mark.parametrize(
    ("patches", "design", "new", "causes"),
    [
        ({"a": "add gun.cost.a: x 4", "b": "add gun.carry.b: x 3"}, RIFLE, "$2,500", ("a",)),
        ({"b": "add gun.carry.b: x 2"}, RIFLE, "$625", ("a",)),
        ({"a": "add gun.cost.a: x 2", "c": "add gun.cost.c: x 2"}, RIFLE, "$2,500", ("c",)),
        (
            {"a": "add gun.cost.a:  x 2"},
            gun(bore="10 mm", quality="cheap"),
            "$625",
            ("(design edited)",),
        ),
    ],
    ids=["edited", "deleted", "added", "design"],
)
def test_against_the_lock_the_edit_is_blamed(write, tmp_path, patches, design, new, causes):
    write("rules.wpn", rules(a="add gun.cost.a: x 2", b="add gun.carry.b: x 2"))
    write("a.wpn", HEADER + RIFLE)
    vdesign.lock(tmp_path)
    write("rules.wpn", rules(**patches))
    write("a.wpn", HEADER + design)

    assert changed(vdesign.diff(tmp_path), "cost") == [("Test", "$1,250", new, causes)]


def test_an_older_copy_of_the_lock_shows_an_accepted_change(run, write, locked):
    write("base.lock", (locked / "vdesign.lock").read_bytes())
    write("armory/heavy/a.wpn", "without gatling-rof\n" + GATLING)
    vdesign.lock(locked)

    done = run("diff", "armory", "--lock", "base.lock", "--format", "json", "--exit-code")

    (design,) = json.loads(done.stdout)["designs"]
    rof = {"stat": "rof", "ammo": None, "old": "120", "new": "100", "causes": ["gatling-rof"]}
    assert rof in design["changes"]
    assert done.returncode == 1
    assert run("diff", "armory", "--exit-code").returncode == 0


def test_a_name_stays_text_in_markdown(run):
    source = GATLING.replace("Test", "<b>|[x](y)")

    done = run("diff", "-", "--without", "gatling-rof", "--format", "md", stdin=source)

    assert r"| \<b\>\|\[x\](y) | RoF | 120 | 100 | gatling-rof |" in done.stdout


FIGURES = st.dictionaries(st.sampled_from("xy"), st.sampled_from([Datum(1), Datum(2)]))
SNAPSHOTS = st.builds(
    lambda shared, a, b: Snapshot("gun", stats=shared, rounds={"a": a, "b": b}),
    FIGURES,
    FIGURES,
    FIGURES,
)


@given(SNAPSHOTS, SNAPSHOTS)
@settings(max_examples=200)
def test_the_changes_lead_from_the_old_figures_to_the_new(old, new):
    def spread(snapshot):
        found = {(stat, ammo): snapshot.figure(stat, ammo) for stat in "xy" for ammo in "ab"}
        return {place: each.text() if each else "—" for place, each in found.items()}

    figures = spread(old)
    for change in changes(old, new):
        for ammo in change.ammo or "ab":
            assert figures[change.stat, ammo] == change.old != change.new
            figures[change.stat, ammo] = change.new

    assert figures == spread(new)


def test_broken_rules_remove_no_design(write, tmp_path):
    write("rules.wpn", rules(a="add gun.cost.a: x 2"))
    write("a.wpn", HEADER + RIFLE)
    vdesign.lock(tmp_path)
    write("rules.wpn", rules(a="add gun.cots.a: x 2"))

    diff = vdesign.diff(tmp_path)

    assert codes(diff) == codes(vdesign.check(tmp_path)) == ["missing-target"]
    assert [design.status for design in diff.designs] == ["became illegal"]


def test_a_patch_reaches_a_launcher_through_its_missile():
    house = rules(heavy="add missile.wps.a: x 2")

    diff = vdesign.diff(house, SPECS / "arsenal/launchers.wpn", before="lloyd", after="campaign")

    assert {causes for *_, causes in changed(diff, "max_load")} == {("heavy",)}


def test_a_line_is_read_afresh_where_a_patch_changes_its_input():
    """The stops of a comparison share what they have read, but not across such a patch."""
    patches = rules(
        dear="add gun.cost.tax: x 2", ban="remove gun.ammo.AP", bare="remove gun.barrel"
    )
    designs = gun(ammo="AP") + gun(barrel="long").replace("Test", "Long")

    found = vdesign.diff(patches + designs, before="lloyd", after="campaign")

    assert [(each.status, each.causes) for each in found.designs] == [
        ("became illegal", ("ban",)),
        ("became illegal", ("bare",)),
    ]


def test_one_cause_is_found_among_a_thousand_patches():
    patches = {f"p{n}": "add gun {}" for n in range(1000)} | {"p77": "add gun.cost.tax: x 2"}

    found = vdesign.diff(rules(**patches) + RIFLE, before="lloyd", after="campaign")

    assert changed(found, "cost") == [("Test", "$625", "$1,250", ("p77",))]


def test_interpreting_finds_the_causes_that_whole_builds_do(monkeypatch):
    paths = [SPECS / "arsenal" / name for name in ("throwers.wpn", "launchers.wpn")]
    interpreted = vdesign.diff(*paths, before="ve2", after="lloyd")

    monkeypatch.setattr(Experiment, "_interpreted", lambda *_: ())

    assert interpreted.designs == vdesign.diff(*paths, before="ve2", after="lloyd").designs
    assert all(change.causes for design in interpreted.designs for change in design.changes)


def test_a_loadouts_changes_are_blamed_on_the_patches_of_its_weapons():
    """Only gatling-rof changes a gatling's RoF, and so the power that it draws."""
    loadout = GATLING + 'loadout "Jet" { tl: 7; weapon "Test" {} }'

    diff = vdesign.diff(loadout, before="ve2", after="ve2 with gatling-rof, enclosed-engines")

    causes = {change.stat: change.causes for change in diff.designs[1].changes}
    assert causes["weapon 1.design.rof"] == causes["power_draw"] == ("gatling-rof",)


def test_only_the_two_sides_are_compiled(monkeypatch):
    compiled, program = set(), Rulebook.program
    monkeypatch.setattr(
        Rulebook, "program", lambda self, kind: compiled.add(self.title) or program(self, kind)
    )

    diff = vdesign.diff(GATLING, before="ve2", after="lloyd")

    assert changed(diff, "rof") == [("Test", "100", "120", ("gatling-rof",))]
    assert compiled == {"ve2", "lloyd"}
