"""Which files a folder means, and which rules each of them gets."""

import os
from pathlib import Path

import pytest
from support import gun

import vdesign

posix = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")

BAN = 'patch bans { add gun { require small: bore < 20 mm else "too big" } }\n'
HOUSE = "rulebook campaign extends lloyd { patch dear { replace gun.ammo.AP.cps = 5 } }\n"
HEADER = 'import "rules.wpn"\nrulebook campaign\n'
CANNON = gun(bore="30 mm")
BROKEN = gun(tl=None)


def found(*inputs):
    return [(each.code, Path(each.file).name) for each in vdesign.build(*inputs).diagnostics]


@pytest.mark.parametrize("name", [".50 cal.wpn", "A.WPN", "._a.wpn", ".#a.wpn", "a.wpn/b.wpn"])
def test_every_wpn_file_is_read(write, tmp_path, name):
    write(name, BROKEN)

    assert found(tmp_path) == [("missing-input", Path(name).name)]


@pytest.mark.parametrize(
    "name",
    ["a.wpn.txt", "a.WPN.rtf", "a.wpn.bak", "a.wpn~", "a.wpn(1)", "a.wpn_old", ".old/deep/a.wpn"],
)
def test_what_is_passed_over_is_named(write, tmp_path, name):
    write("good.wpn", gun())
    write(name, BROKEN)

    assert found(tmp_path) == [("passed-over", name.split("/")[0])]


@posix
def test_the_files_of_tools_are_passed_over_in_silence(write, tmp_path):
    write("a.wpn", gun())
    write("a.wpn~", BROKEN)
    write("._a.wpn", b"\0\5\x16\7\0\2")
    (tmp_path / ".#a.wpn").symlink_to("me@desk.123")
    for name in (".a.wpn.swp", "#a.wpn#", "a.wpn.pdf", ".git/a.wpn", ".venv/site-packages/a.wpn"):
        write(name, BROKEN)

    assert found(tmp_path) == []


@posix
@pytest.mark.parametrize("target", ["top/.weapons", "elsewhere"])
def test_a_linked_folder_is_read_once(write, tmp_path, target):
    write(f"{target}/a.wpn", BROKEN)
    write("top/b.wpn", gun())
    for name in ("weapons", "again"):
        (tmp_path / "top" / name).symlink_to(tmp_path / target)
    (tmp_path / target / "loop").symlink_to(tmp_path / "top")

    assert found(tmp_path / "top") == [("missing-input", "a.wpn")]


@posix
def test_a_link_does_not_lead_the_search_upward(write, tmp_path):
    write("outside.wpn", BROKEN)
    write("top/a.wpn", gun())
    (tmp_path / "top/up").symlink_to("..")

    assert found(tmp_path / "top") == [("passed-over", "up")]


@pytest.mark.parametrize(
    "header",
    ['import "examples.wpn"', 'import "index.wpn"', 'import "index.wpn"\nwithout gatling-rof'],
)
@pytest.mark.slow
def test_a_file_that_names_no_rulebook_gets_that_of_its_imports(write, header):
    write("rules.wpn", HOUSE)
    write("examples.wpn", HEADER + gun(ammo="AP"))
    write("index.wpn", 'import "rules.wpn"\nimport "examples.wpn"\n')
    path = write("copy.wpn", f'{header}\ngun "Copy" like "Test" {{}}')

    result = vdesign.build(path, path.with_name("examples.wpn"))

    copy, model = result.designs
    assert (copy.rulebook, copy.lines, result.diagnostics) == ("campaign", model.lines, [])


@pytest.mark.parametrize(
    ("other", "mine"),
    [
        (HOUSE + "rulebook second extends ve2 {}", 'import "other.wpn"\n' + gun()),
        ("rulebook ve2\n" + gun(), 'import "other.wpn"\ngun "Copy" like "Test" {}'),
        (HOUSE + "rulebook campaign\n" + gun(), gun()),
    ],
    ids=["two on offer", "like another's", "unlike its neighbours"],
)
@pytest.mark.slow
def test_a_doubtful_default_is_reported(write, tmp_path, other, mine):
    write("other.wpn", other)
    write("mine.wpn", mine)

    assert found(tmp_path) == [("unchosen-rulebook", "mine.wpn")]


@pytest.mark.parametrize("own", ["", gun()])
def test_a_switch_beside_the_house_rulebook_holds_for_the_campaign(write, tmp_path, own):
    write("rules.wpn", f"with bans\n{HOUSE}{BAN}{own}")
    write("a.wpn", HEADER + CANNON)

    assert found(tmp_path) == [("small", "a.wpn")]


@pytest.mark.parametrize(
    "files",
    [
        {"rules.wpn": f'import "bans.wpn"\n{HOUSE}', "bans.wpn": f"with bans\n{BAN}"},
        {"rules.wpn": f"with bans\n{HOUSE}{BAN}rulebook second extends ve2 {{}}"},
    ],
)
def test_a_switch_that_reaches_no_design_is_an_error(write, files):
    for name, text in files.items():
        write(name, text)

    assert found(write("a.wpn", HEADER + CANNON)) == [("idle-switch", [*files][-1])]


@posix
@pytest.mark.parametrize(
    ("link", "target"), [("weapons/a.wpn", "../house/rules.wpn"), ("weapons/a", "../house")]
)
def test_an_import_starts_from_the_real_file(write, tmp_path, link, target):
    write("bans.wpn", BAN)
    write("house/rules.wpn", 'import "../bans.wpn"\nrulebook campaign extends lloyd { with bans }')
    for place in ("weapons", "weapons/deep"):
        write(f"{place}/bans.wpn", "patch bans {}")
    (tmp_path / link).symlink_to(target)
    path = "a.wpn" if link.endswith(".wpn") else "a/rules.wpn"

    mine = write("weapons/b.wpn", f'import "{path}"\nrulebook campaign\n{CANNON}')

    assert found(mine) == [("small", "b.wpn")]


def test_a_name_is_found_only_among_a_files_own_imports(write, tmp_path):
    for number in range(3, 11):
        write(f"model{number}.wpn", gun(tl=7, bore=f"{number} mm"))
    write("index.wpn", 'import "model3.wpn"\n')
    write("one.wpn", 'import "index.wpn"\ngun "Copy" like "Test" {}')
    write("two.wpn", 'import "index.wpn"\nimport "model4.wpn"\ngun "Copy" like "Test" {}')
    write("zero.wpn", 'gun "Copy" like "Test" {}')

    bores = [each.inputs["bore"] for each in vdesign.build(tmp_path).designs if each.name == "Copy"]

    assert bores == [3]
    assert found(tmp_path) == [("ambiguous-design", "two.wpn"), ("unknown-design", "zero.wpn")]


@pytest.mark.parametrize("other", ['"R (tl 7)"', '"r  (TL 7)"'])
@pytest.mark.parametrize("order", [1, -1])
def test_no_design_takes_the_name_of_a_familys_member(other, order):
    texts = gun(tl="6..7").replace('"Test"', '"R"'), gun().replace('"Test"', other)

    assert found("".join(texts[::order])) == [("repeated-name", "<text>")]


@pytest.mark.parametrize(
    "text",
    [
        gun().replace("Test", "NAME"),
        "rulebook NAME extends lloyd {}\n" + gun(),
        'with p\npatch p { add gun { stat a "NAME" = 1 } }\n' + gun(),
    ],
)
def test_a_name_has_a_limit(text):
    assert found(text.replace("NAME", "x" * 99_000)) == [("limit", "<text>")]
