"""Reading and writing the user's files."""

import codecs
import os
import subprocess
import sys

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import ROOT, gun

import vdesign
from vdesign.base.diagnostics import UsageError
from vdesign.base.host import Host, decode

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX devices and links")
WESTERN = st.text('ab \n"#{é×½’“”£µ€ßÉ')


def shell(script, cwd):
    command = f'vdesign() {{ "{sys.executable}" -m vdesign "$@"; }}; {script}'
    return subprocess.run(["sh", "-c", command], cwd=cwd, capture_output=True, text=True)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff\0")) | WESTERN)
def test_unicode_is_read_exactly(text):
    saved = [text.encode(), text.encode("utf-8-sig"), text.encode("utf-16")]
    saved.append(codecs.BOM_UTF16_BE + text.encode("utf-16-be"))

    assert [decode("a.wpn", data).text for data in saved] == [text] * 4


@given(WESTERN)
def test_windows_1252_is_read_exactly(text):
    data = text.encode("cp1252")
    assume(data.decode(errors="ignore").encode() != data)  # It would be UTF-8 as well.

    assert decode("a.wpn", data).text == text


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_file_saved_on_windows_builds_as_its_twin(write, encoding):
    text = gun("description: “Épée” – 2× the price").replace("Test", "Müller’s ½")
    path = write("a.wpn", text.replace("\n", "\r\n").encode(encoding))

    (found,), (twin,) = vdesign.build(path).designs, vdesign.build(text).designs

    assert (found.name, found.description, found.lines) == (twin.name, twin.description, twin.lines)


@pytest.mark.parametrize(
    "call",
    [
        "search s.wpn -o armory.wpn",
        "build s.wpn --format text -o armory.wpn",
        "build s.wpn --format json -o vdesign.lock",
    ],
)
def test_no_output_replaces_a_design_or_a_lock(run, write, call):
    write("s.wpn", gun("minimize cost", bore="9 mm or 10 mm"))
    mine = [write(name, "mine") for name in ("armory.wpn", "vdesign.lock")]

    assert run(*call.split()).returncode == 2
    assert [path.read_text() for path in mine] == ["mine", "mine"]


@posix
@pytest.mark.parametrize("name", ["ARMORY.WPN", "base.lock", "link.txt", "notes.txt", "hard.txt"])
def test_nor_does_it_under_another_name(write, tmp_path, name):
    mine = [write(each, "mine") for each in ("ARMORY.WPN", "base.lock", "notes.txt")]
    (tmp_path / "link.txt").symlink_to("ARMORY.WPN")
    (tmp_path / "hard.txt").hardlink_to(mine[-1])

    with pytest.raises(UsageError, match="will not be overwritten"):
        Host().write(tmp_path / name, b"output", inputs=[str(mine[-1])])
    assert {path.read_text() for path in mine} == {"mine"}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = write("sheet.html", "old")
    monkeypatch.setattr(os, "fsync", full)

    with pytest.raises(UsageError, match="No space left"):
        Host().write(path, b"new")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@posix
@pytest.mark.parametrize("output", ["/dev/stdout >>", "/dev/fd/3 3>>", "- >>"])
def test_a_log_is_appended_to(write, tmp_path, output):
    write("a.wpn", gun())
    log = write("log", "earlier\n")

    assert shell(f"vdesign build a.wpn -o {output} log", tmp_path).returncode == 0
    assert log.read_text().startswith("earlier\nTest")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
@pytest.mark.parametrize("call", ["build a.wpn", "check a.wpn", "rules gun", "--help"])
@pytest.mark.slow
def test_a_full_disk_gets_a_message(write, tmp_path, call):
    write("a.wpn", gun())

    done = shell(f"vdesign {call} > /dev/full", tmp_path)

    assert done.returncode == 1
    assert done.stderr == "error: the output cannot be written: No space left on device\n"


@pytest.mark.slow
@pytest.mark.parametrize("way", [["-m", "vdesign"], [ROOT / "run.py"]], ids=["module", "run.py"])
def test_none_of_a_catalogs_code_runs(write, tmp_path, way):
    if way == [ROOT / "run.py"] and not list(ROOT.glob(".venv/installed*")):
        pytest.skip("run.py has not set itself up here")
    write("a.wpn", gun())
    for name in ("click", "lark", "attrs", "pip", "json"):
        write(f"{name}.py", "open('ran', 'w')")

    done = subprocess.run([sys.executable, *way, "check", "."], cwd=tmp_path, capture_output=True)

    assert (done.returncode, (tmp_path / "ran").exists()) == (0, False)
