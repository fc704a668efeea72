"""A game master's notes and secret designs reach no output without --gm."""

import json
import random
from io import BytesIO
from zipfile import ZipFile

import pytest
from pypdf import PdfReader
from support import gun

import vdesign
from vdesign import api
from vdesign.api import site
from vdesign.api.printing import export, report
from vdesign.catalog.secrets import players_text, secret_drafts
from vdesign.render.diagnostics import render_diagnostics
from vdesign.render.formats import LAYOUTS, formats_of
from vdesign.site.runtime import Runtime

# Each secret has "Xyzzy" in its name, and each note has "plugh".
ROUND = "tl: 7; diameter: 70 mm; warhead: HE; speed: 500 yd/s; motor_weight: 9 lb"
ARMORY = f"""
gun "Rifle" {{
  tl: 7; bore: 7.62 mm; technology: rifled; action: light automatic; tags: issue
  gm_notes: "Jams on a plugh."  # Xyzzy agents carry it
}}
gun "Carbine" like "Rifle" {{ barrel: short; tags: surplus; description: "The GM only lends it." }}
gun "Xyzzy prototype" like "Rifle" {{ gm_only: yes; tags: plot; gm_notes: plugh again }}
gun "Xyzzy copy" like "Xyzzy prototype" {{ barrel: long }}
gun "Xyzzy family" like "Xyzzy copy" {{ bore: 5 mm or 6 mm }}
gun "Xyzzy search" like "Xyzzy copy" {{ bore: 5 mm or 6 mm; minimize cost }}
gun "Rifles" like "Rifle" {{ bore: 5 mm or 6 mm; gm_notes: "plugh, a family" }}
gun "Best" like "Rifle" {{ bore: 5 mm or 6 mm; minimize cost; gm_notes: "plugh, a search" }}
missile "Rocket" {{ {ROUND}; gm_notes: "plugh, a round"; tags: heavy }}
missile "Xyzzy rocket" like "Rocket" {{ gm_only: yes; motor_weight: 10 lb }}
missile "Xyzzy warned" like "Xyzzy rocket" {{ guidance: wire guided }}
launcher "Tube" {{ tl: 7; action: muzzleloader; missile: "Rocket" }}
launcher "Tubes" {{ tl: 7; action: muzzleloader; missile: any }}
launcher "Xyzzy tube" {{ tl: 7; action: muzzleloader; missile: "Xyzzy rocket"; gm_only: no }}
launcher "Xyzzy bare" {{ tl: 7; action: muzzleloader; missile: Rocket or Xyzzy rocket }}
launcher "Xyzzy either" {{ tl: 7; action: muzzleloader; missile: "Rocket" or "Xyzzy rocket" }}
loadout "Jeep" {{ tl: 7; gm_notes: "plugh, a vehicle"; weapon "Rifle" {{ count: 2 }} }}
loadout "Xyzzy jeep" {{ tl: 7; weapon "Xyzzy copy" {{ count: 2 }} }}
loadout "Xyzzy truck" {{ tl: 7; weapon "Xyzzy tube" {{ count: 2 }} }}
"""
PROFILES = """
rulebook d100
import "armory.wpn"
profile "Autogun" { design: "Rifle"; damage: 1d10+3 I; gm_notes: "plugh, a profile" }
profile "Xyzzy autogun" { design: "Xyzzy prototype"; damage: 1d10+3 }
"""
PUBLIC = {"Rifle", "Carbine", "Rifles", "Best", "Rocket", "Tube", "Tubes", "Jeep", "Autogun"}


@pytest.fixture
def folder(write, tmp_path):
    write("armory.wpn", ARMORY)
    write("profiles.wpn", PROFILES)
    return tmp_path


def leaks(data):
    if data.startswith(b"%PDF"):
        data = "".join(page.extract_text() for page in PdfReader(BytesIO(data)).pages).encode()
    return {word for word in ("xyzzy", "plugh") if word.encode() in data.lower()}


def documents():
    for format_ in formats_of("build"):
        marks = [pytest.mark.slow] * (format_ == "pdf")
        for layout in LAYOUTS if format_ in ("html", "pdf") else [None]:
            yield pytest.param(format_, {"layout": layout}, marks=marks, id=f"{format_}-{layout}")
    yield pytest.param("md", {"working": True}, marks=pytest.mark.slow, id="working")


@pytest.mark.parametrize(("format_", "options"), list(documents()))
@pytest.mark.slow
def test_a_document_has_secrets_only_for_the_game_master(folder, format_, options):
    players, result = export(folder, format=format_, **options)

    assert result.ok and {design.draft.name for design in result.designs} == PUBLIC
    assert not leaks(players) | leaks(render_diagnostics(result.diagnostics).encode())
    assert leaks(export(folder, format=format_, gm=True, **options).data) == {"xyzzy", "plugh"}


@pytest.mark.parametrize("format_", formats_of("search"))
def test_a_search_lists_no_secret(folder, format_):
    found = vdesign.search(folder / "armory.wpn")
    assert [each.name for each in found.rankings] == ["Rifles", "Best", "Tubes"]
    assert not leaks(report("search", format_, found))
    assert "xyzzy" in leaks(report("search", format_, vdesign.search(folder, gm=True)))


@pytest.mark.parametrize("format_", formats_of("versus"))
def test_versus_lists_no_secret(folder, format_):
    assert not leaks(report("versus", format_, vdesign.versus(folder, dr=5)))
    assert leaks(report("versus", format_, vdesign.versus(folder, dr=5, gm=True))) == {"xyzzy"}


@pytest.mark.slow
def test_a_site_has_no_secret(folder, write, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(site, "runtime", lambda announce: Runtime({}, {}, {}))  # less Pyodide
    write("xyzzy.wpn", gun("gm_only: yes"))
    write("copy.wpn", 'import "armory.wpn"\ngun "Issued" like "Xyzzy copy" { gm_only: no }')
    output = tmp_path_factory.mktemp("out") / "site"
    assert vdesign.lock(folder).ok

    assert site.publish(folder, output).ok

    contents = {str(path): path.read_bytes() for path in output.rglob("*") if path.is_file()}
    for path in output.rglob("*.zip"):
        with ZipFile(path) as archive:
            contents |= {name: archive.read(name) for name in archive.namelist()}
    assert all(name in contents[str(output / "index.html")] for name in (b"Carbine", b"Issued"))
    assert [name for name, data in contents.items() if leaks(name.encode() + data)] == []


@pytest.mark.slow
def test_the_commands(folder, run, write):
    template = write("all.jinja", "{{ designs }} {{ sheets }}")
    for command in (
        ("build", "."),
        ("search", "armory.wpn"),
        ("versus", ".", "--dr", 5),
        ("explain", "armory.wpn", "Rifle", "weight"),
        ("explain", "armory.wpn", "prototype"),
        ("explain", "armory.wpn", "Nothing"),
        ("build", ".", "--only", "Nothing"),
        ("build", ".", "--template", template),
    ):
        done = run(*command)
        assert not leaks((done.stdout + done.stderr).encode()), command
    assert run("build", ".").stderr == "Left out 12 gm_only designs, which --gm includes.\n"
    assert "GM only" in run("build", ".", "--gm", "--only", "Xyzzy copy").stdout
    assert "Xyzzy" in run("explain", "armory.wpn", "prototype", "weight", "--gm").stdout
    assert "Xyzzy" in run("search", "armory.wpn", "--gm").stdout


def test_checks_cover_every_design_and_quote_no_note(folder, write):
    assert vdesign.lock(folder).ok
    assert leaks((folder / "vdesign.lock").read_bytes()) == {"xyzzy"}
    write("armory.wpn", ARMORY.replace("gm_only: yes; tags", "gm_only: yes; bore: 9 mm; tags"))

    checked = vdesign.check(folder)

    assert "Xyzzy prototype" in {each.design for each in checked.diagnostics}
    for name, subject in ("check", checked), ("diff", vdesign.diff(folder)):
        for format_ in formats_of(name):
            assert leaks(report(name, format_, subject)) == {"xyzzy"}, format_


def test_like_inherits_gm_only_and_not_the_note(folder):
    designs = {each.name: each for each in vdesign.build(folder, gm=True).designs}
    assert (designs["Xyzzy copy"].gm_only, designs["Xyzzy copy"].gm_notes) == (True, "")
    assert (designs["Carbine"].gm_notes, designs["Rifle"].gm_notes) == ("", "Jams on a plugh.")
    released = vdesign.build(gun("gm_only: yes") + 'gun "Copy" like "Test" { gm_only: no }')
    assert [each.name for each in released.designs] == ["Copy"]


def test_any_picks_a_secret_only_for_a_secret_design(folder):
    def picked(text):
        members = vdesign.build(text, gm=True).designs
        return [each.inputs["missile"] for each in members if each.draft.name == "Tubes"]

    assert picked(ARMORY) == ["Rocket"]
    assert "Xyzzy rocket" in picked(ARMORY.replace("missile: any", "missile: any; gm_only: yes"))


MISTYPED_NOTES = [
    'gm_notes "a plugh"',
    "gm notes = a plugh",
    "gm_notes a plugh",
    'gm_note: "a plugh"',
    'GM: "a plugh"',
    "gm_notes: jams; a plugh did it",
    "gm_notes: jams } a plugh",
    'gm_notes: "jams,\n  and a plugh did it"',
    'gm_notes: "jams.\n  Plugh: he did it"',
    "gm_notes: jams,\n  and a plugh did it",
    "gm_notes:\n  a plugh",
    'gm_notes: "a plugh"; gm_notes: "another plugh"',
    'gm_notes: "a plugh"; barrel: lnog',
    'barrel: long, gm_notes: "a plugh"',
    "description: Old, gm_notes: a plugh",
    'description: "Old" gm_notes: "a plugh"',
    "tags: old, gm_notes: a plugh",
    'expect weight = 1 lb gm_notes: "a plugh"',
    "gm_notes: a plugh, gm_only: yes",
]


@pytest.mark.parametrize("typed", MISTYPED_NOTES)
def test_a_mistyped_note_is_an_error_that_quotes_none_of_it(typed):
    checked = vdesign.check(gun(typed))
    assert not checked.ok
    for format_ in formats_of("check"):
        assert not leaks(report("check", format_, checked)), format_
    assert not leaks(export(gun(typed), format="json").data)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.slow
def test_no_slip_of_the_hand_near_a_note_prints_it(seed):
    rng = random.Random(seed)
    for _ in range(40):
        text = gun('gm_notes: "Jams; see #4, {or} a plugh."; description: Old')
        start = text.index("gm_notes")
        place = rng.choice([*range(start - 12, start), *range(start + 8, start + 32)])
        text = text[:place] + rng.choice(["", '"', ";", "\n", "}", ",", " "]) + text[place + 1 :]
        data, result = export(text, format="json")
        assert not leaks(data + render_diagnostics(result.diagnostics).encode()), text


@pytest.mark.parametrize(
    "lines", ["gm_only: yes; tl: 99", "gm_only: yse", "gm_onyl: yes", "gm_only yes", "gm_only:"]
)
def test_an_error_in_a_secret_design_fails_the_build_and_names_nothing(lines):
    text = gun(lines).replace("Test", "Xyzzy") + 'gun "Xyzzy 2" like "Xyzzy" { bore: none }'
    data, result = export(text, format="json")
    assert (result.designs, result.ok, leaks(data)) == ([], False, set())
    assert [each["code"] for each in json.loads(data)["diagnostics"]] == ["gm-only-error"]


def test_no_hint_names_a_secret_design():
    text = gun("gm_only: yes").replace("Test", "Xyzzy gun") + 'gun "A" like "Xyzy gun" {}'
    assert [(d.code, d.hint) for d in vdesign.build(text).diagnostics] == [("unknown-design", None)]


def test_a_name_that_looks_like_a_note_is_still_quoted():
    (problem,) = vdesign.build(gun(tl=None).replace("Test", "GM notes")).diagnostics
    assert "`tl`" in problem.message


def test_without_tag_reaches_through_other_designs_and_refuses_a_slip(folder):
    def printed(*tags):
        return {each.draft.name for each in export(folder, without_tags=tags).result.designs}

    assert PUBLIC - printed("Surplus", "heavy") == {"Carbine", "Rocket", "Tube", "Tubes"}
    assert printed("plot") == PUBLIC
    assert "Jeep" not in printed("issue")
    with pytest.raises(vdesign.UsageError, match="did you mean `surplus`"):
        printed("surplas")


def test_published_source_has_no_secret_and_builds_the_same(folder):
    catalog = api.load([folder])
    before = [each.lines for each in catalog.build().designs]
    secret = secret_drafts(catalog.loader.modules.values(), as_text=True)

    for module in catalog.roots:
        text = players_text(module, secret)
        assert not leaks(text.encode())
        (folder / module.file.source.path).write_text(text, encoding="utf-8")

    assert [each.lines for each in vdesign.build(folder).designs] == before


def test_a_column_of_notes_hides_no_row_of_a_table_that_is_imported(write):
    table = write("a.csv", "Name,GM notes,TL,Bore,Action\nOld,Jams,7,9 mm,brechlodr??\n")

    problems = vdesign.import_designs(table, kind="gun").diagnostics

    assert "9 mm,brechlodr" in render_diagnostics(problems)


def test_a_mark_that_slips_outside_the_braces_still_hides_the_design():
    text = 'beam "Doom ray" { tl: 9; beam: laser; output: 900 kJ; rof: 4 }\ngm_only: yes\n'

    result = vdesign.build(text)

    assert (result.ok, result.designs) == (False, [])
    assert len(vdesign.build(text, gm=True).designs) == 1
