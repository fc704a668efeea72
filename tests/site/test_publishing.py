"""What `vdesign site` writes, and what it will not."""

import os
import re
from zipfile import ZipFile, is_zipfile

import pytest
from support import SPECS, gun

import vdesign

pytestmark = pytest.mark.slow

HOUSE = """\
# PLANTED in a comment on the rules
rulebook ours extends lloyd "Frontier rules" {
  patch dear "Guns are dear" { add gun.cost.tariff: x 2 }  # PLANTED after a patch
  patch tame "Nothing <b>above</b> TL8" {
    add weapon { require era: tl <= 8 else "TL{tl} is a rumor" }
    add loadout { require era: tl <= 8 else "TL{tl} is a rumor" }
    replace gun.ammo.AP.cps = 5
    remove gun.ammo.APDU
  }
  without gatling-rof
}
"""
HEAD = 'import "../house/rules.wpn"\nrulebook ours\n'


@pytest.fixture
def campaign(write, tmp_path):
    write("campaign/house/rules.wpn", HOUSE)
    write("campaign/weapons/open.wpn", HEAD + gun('gm_notes: "PLANTED note"  # PLANTED comment'))
    hidden = 'import "open.wpn"\ngun "PLANTED gun" like "Test" { gm_only: yes }\n'
    copies = 'gun "PLANTED copy" like "PLANTED gun" {}\n'
    copies += 'loadout "PLANTED car" { tl: 7; weapon "PLANTED gun" {} }\n'
    write("campaign/weapons/PLANTED.wpn", HEAD + hidden + copies)
    return tmp_path / "campaign"


def contents(folder):
    for path in filter(os.path.isfile, folder.rglob("*")):
        yield str(path.relative_to(folder)), path.read_bytes()
        if is_zipfile(path):
            with ZipFile(path) as archive:
                yield from ((name, archive.read(name)) for name in archive.namelist())


def test_it_has_the_pages_and_no_secret(pyodide, campaign, run, tmp_path):
    done = run("site", "campaign", "-o", "www")
    files = dict(contents(tmp_path / "www"))
    rules = files["rules.html"].decode()

    assert (done.returncode, "Left out 3 gm_only designs" in done.stderr) == (0, True)
    assert [name for name, data in files.items() if b"PLANTED" in name.encode() + data] == []
    assert [name for name, data in files.items() if str(campaign).encode() in data] == []
    assert b'gun "Test"' in files["weapons/open.wpn"]
    assert 'href="weapons/gun-test.html"' in files["index.html"].decode()
    for words in ("Frontier rules", "× 2 (tariff)", "[TL] is a rumor", "APDU", "&lt;b&gt;above"):
        assert words in rules
    assert rules.count("is a rumor") == 1 and "gives AP 5 in the CPS column" in rules
    for page in (name for name in files if name.endswith(".html") and "vdesign/" not in name):
        for link in re.findall(r'(?:href|src)="([^"#]+)"', files[page].decode()):
            assert link.startswith("data:") or ((tmp_path / "www" / page).parent / link).exists()


def test_it_replaces_its_own_folder_and_no_other(pyodide, campaign, tmp_path):
    www = tmp_path / "www"
    assert vdesign.publish(campaign, www).ok
    (campaign / "weapons/PLANTED.wpn").unlink()
    (campaign / "weapons/open.wpn").write_text(HEAD + gun().replace("Test", "Épée"), "utf-8")

    assert vdesign.publish(campaign, www).ok
    assert [each.name for each in (www / "weapons").iterdir()] == ["gun-epee.html"]

    (www / "weapons/mine.txt").write_text("mine")
    for taken in (www, campaign, www / "index.html"):
        with pytest.raises(vdesign.UsageError, match=r"did not write|not a folder"):
            vdesign.publish(campaign, taken)
    assert (www / "weapons/mine.txt").exists()


def test_a_design_that_evades_the_house_rules_stops_it(campaign, write, run, tmp_path):
    write("campaign/weapons/cheat.wpn", gun(tl=9))

    done = run("site", "campaign", "-o", "www")

    assert (done.returncode, "not-campaign-rules" in done.stderr) == (1, True)
    assert not (tmp_path / "www").exists()


def test_without_node_it_says_what_to_install_and_leaves_the_old_site(write, run, tmp_path):
    write("www/index.html", "old")
    write("www/.vdesign-site", "index.html\n")
    bare = {"PATH": str(tmp_path), "VDESIGN_CACHE": str(tmp_path / "cache")}

    done = run("site", SPECS / "other-games", "-o", "www", env=bare)

    assert (done.returncode, "install Node.js" in done.stderr) == (2, True)
    assert (tmp_path / "www/index.html").read_text() == "old"
