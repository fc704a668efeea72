"""The page and the disk, in Chromium."""

import json
import shutil
from hashlib import sha256

import pytest
from browsing import NEEDS, visiting
from playwright.sync_api import expect
from serving import serving
from support import SPECS, gun

import vdesign

pytestmark = NEEDS

OTHER = gun(bore="20 mm").replace("Test", "Other")


def cost(path):
    return f"${vdesign.build(path).designs[0].lines[0]['cost']:,.0f}"


def test_changes_in_the_page_and_on_disk_both_survive_a_reload(visit):
    tab = visit.opened(gun())
    tab.set("Bore", "10")
    expect(tab.page.locator("#state")).to_have_text("Unsaved")
    visit.change("a.wpn", "tl: 7", "tl: 8")
    tab.page.reload()

    expect(tab.source).to_have_value(gun(tl=8, bore="10 mm"))
    assert tab.download().path().read_text() == gun(tl=8, bore="10 mm")
    tab.save()
    assert visit.get("a.wpn") == gun(tl=8, bore="10 mm")


@pytest.mark.parametrize(("side", "bore"), [("Keep mine", 10), ("Take the disk's", 11)])
def test_changes_to_one_line_are_put_to_the_player(visit, side, bore):
    tab = visit.opened(gun())
    tab.set("Bore", "10")
    visit.put("a.wpn", gun(tl=8, bore="11 mm"))

    expect(tab.region("Conflicts").locator("pre")).to_have_text(["bore: 10 mm", "bore: 11 mm"])
    tab.press("Save")
    expect(tab.page.locator("#notice")).to_contain_text("Nothing was saved")
    assert visit.get("a.wpn") == gun(tl=8, bore="11 mm")

    tab.press(side)
    tab.save()
    assert visit.get("a.wpn") == gun(tl=8, bore=f"{bore} mm")


def test_an_unsaved_import_is_marked_and_can_be_discarded(visit):
    tab = visit.shipped("campaign/house/rules.wpn")
    militia = visit.folder / "weapons/militia.wpn"
    tab.write(tab.text.replace("x 1.25", "x 2.5"))
    visit.change("house/rules.wpn", "x 1.1 ", "x 1.5 ")
    tab.open("weapons/militia.wpn")

    expect(tab.page.locator("#imports")).to_contain_text("house/rules.wpn")
    expect(tab.figure("cost")).not_to_have_text(cost(militia))

    tab.page.once("dialog", lambda question: question.accept())
    tab.browse().get_by_label("Discard house/rules.wpn").click()

    expect(tab.figure("cost")).to_have_text(cost(militia))
    expect(tab.page.locator("#imports")).to_be_hidden()


def test_the_page_follows_the_file_and_its_imports(visit):
    tab = visit.shipped("campaign/weapons/militia.wpn")
    militia = visit.folder / "weapons/militia.wpn"

    for change in (militia, "20 mm", "25 mm"), ("house/rules.wpn", "x 1.25", "x 2.5"):
        before = cost(militia)
        visit.change(*change)
        assert cost(militia) != before
        expect(tab.figure("cost")).to_have_text(cost(militia))

    assert tab.download().path().read_text() == visit.get(militia)
    expect(tab.page.locator("#state")).to_have_text("Saved")


def test_an_edit_finds_its_design_when_another_is_added_above(visit):
    tab = visit.opened(gun())
    tab.page.route("**/api/stamps", lambda route: None)  # The page has not looked yet.
    visit.put("a.wpn", f"{OTHER}\n{gun()}")
    tab.set("Bore", "10")
    assert tab.text == f"{OTHER}\n{gun(bore='10 mm')}"

    tab.save()
    visit.put("a.wpn", OTHER.replace("Other", "Third") + "\n" + tab.text)
    tab.press("Delete")
    assert [each.name for each in vdesign.build(tab.text).designs] == ["Third", "Other"]


def test_typing_does_not_run_on_into_the_next_design(visit):
    tab = visit.opened(f"{gun()}\n{OTHER}")
    tab.field("Bore").click()
    visit.put("a.wpn", OTHER)
    expect(tab.field("Name")).to_have_value("Other")

    tab.page.keyboard.type("5")
    tab.settle()

    assert tab.text == OTHER


def test_a_file_that_cannot_be_read_leaves_the_last_one_open(visit):
    visit.put("bad.wpn", OTHER)
    tab = visit.opened(gun())
    library = tab.browse()
    # The list may drop the file before the click, so the test keeps hold of its button.
    button = library.get_by_role("button", name="bad.wpn").element_handle()
    (visit.folder / "bad.wpn").unlink()
    (visit.folder / "bad.wpn").mkdir()
    button.evaluate("button => button.click()")

    expect(tab.page.locator("#notice")).to_contain_text("Cannot open bad.wpn")
    tab.set("Bore", "10")
    tab.save()
    assert visit.get("a.wpn") == gun(bore="10 mm")


def test_an_error_banner_goes_with_its_file(visit):
    visit.put("b.wpn", OTHER)
    tab = visit.opened(gun())
    tab.set("Name", "")
    expect(tab.page.locator("#notice")).to_be_visible()

    tab.open("b.wpn")

    expect(tab.page.locator("#notice")).to_be_hidden()


def test_a_served_file_finds_its_campaign(browser, tmp_path):
    shutil.copytree(SPECS / "campaign", tmp_path, dirs_exist_ok=True)
    militia = tmp_path / "weapons/militia.wpn"

    with serving(militia) as server, visiting(browser, server, tmp_path) as visit:
        expect(visit.tab().figure("cost")).to_have_text(cost(militia))


@pytest.mark.parametrize(("more", "path"), [("", "militia.wpn"), ("# Mine\n", "militia-2.wpn")])
def test_a_file_from_the_computer_finds_its_campaign(visit, tmp_path, more, path):
    tab = visit.shipped("campaign/house/rules.wpn")
    (tmp_path / "militia.wpn").write_text(more + visit.get("weapons/militia.wpn"))

    tab.browse().locator("#upload").set_input_files(tmp_path / "militia.wpn")

    expect(tab.page.locator("#path b")).to_have_text(f"weapons/{path}")
    expect(tab.figure("cost")).to_have_text(cost(visit.folder / "weapons/militia.wpn"))


def test_a_pasted_line_is_imported_under_the_house_rules(visit):
    tab = visit.shipped("campaign/weapons/militia.wpn")
    tab.browse().get_by_role("button", name="Paste a line").click()
    tab.page.locator("#pasted").fill("20mm 6-barrel electric gatling, long barrel, TL8")

    tab.button("Import").click()

    expect(tab.field("Barrels")).to_have_value("6")
    expect(tab.page.locator("#path b")).to_have_text("imported.wpn")
    expect(tab.page.locator("#sheet")).to_contain_text("Rules: ashfall")


def test_a_dropped_spreadsheet_is_imported_less_its_bad_rows(visit):
    table = (
        "Name,TL,Bore,Technology,Action\nGood,7,9 mm,rifled,revolver\nBad,7,9 lb,rifled,revolver\n"
    )
    tab = visit.opened(gun())

    tab.page.evaluate(
        """table => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([table], "guns.csv"));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        table,
    )

    expect(tab.page.locator("#imported")).to_contain_text("Row 3")
    tab.press("Open 1 design")
    expect(tab.page.locator("#path b")).to_have_text("guns.wpn")
    expect(tab.page.locator("#sheet h2")).to_have_text("Good")


def test_a_crlf_file_changes_by_one_line(visit):
    tab = visit.opened(gun().replace("\n", "\r\n"))
    expected = gun(bore="10 mm").replace("\n", "\r\n")
    tab.set("Bore", "10")

    assert tab.download().path().read_bytes().decode() == expected
    tab.save()
    assert visit.get("a.wpn") == expected


def test_a_new_design_is_saved_in_the_campaign_under_its_rules(visit):
    tab = visit.shipped("campaign/house/rules.wpn")
    tab.start("gun")
    tab.field("Name").fill("Dome sweeper")
    tab.page.keyboard.press("Control+s")
    dialog = tab.page.get_by_role("dialog", name="Save as")

    dialog.get_by_label("File name").fill("weapons/militia")
    tab.page.keyboard.press("Enter")
    expect(dialog).to_contain_text("already exists")
    dialog.get_by_label("File name").fill("weapons/new")
    tab.page.keyboard.press("Enter")

    expect(tab.page.locator("#state")).to_have_text("Saved")
    (saved,) = vdesign.build(visit.folder / "weapons/new.wpn").designs
    assert (saved.name, saved.rulebook) == ("Dome sweeper", "ashfall")
    expect(tab.source).to_have_value(visit.get("weapons/new.wpn"))


def test_a_failed_save_says_so_and_keeps_the_draft(visit):
    tab = visit.opened(gun(), "weapons/a.wpn")
    tab.set("Bore", "10")
    shutil.rmtree(visit.folder / "weapons")
    visit.put("weapons", "a file where the folder was")

    tab.press("Save")

    expect(tab.page.locator("#notice")).to_contain_text("Nothing was saved")
    tab.page.reload()
    expect(tab.source).to_have_value(gun(bore="10 mm"))


def test_drafts_of_the_first_release_still_open(visit):
    visit.put("weapons/a.wpn", gun())
    drafts = {"": ("mine.wpn", OTHER), "weapons": ("a.wpn", gun(bore="10 mm"))}
    tab = visit.tab(visit.server.url + "styles/base.css")
    for place, (name, text) in drafts.items():
        folder = sha256(str(visit.folder / place).encode()).hexdigest()[:32]
        entry = [f"vdesign:{folder}:text:{name}", json.dumps(text)]
        tab.page.evaluate("entry => localStorage.setItem(...entry)", entry)
    tab.page.goto(visit.server.address)

    tab.open("mine.wpn")
    assert tab.text == OTHER
    tab.open("weapons/a.wpn")
    assert tab.text == gun(bore="10 mm")
    expect(tab.region("Conflicts")).to_contain_text("bore: 9 mm")


def test_tabs_keep_to_their_own_files(visit):
    visit.put("b.wpn", OTHER)
    first, second = visit.opened(gun()), visit.tab(visit.server.url)
    second.open("b.wpn")
    second.set("Bore", "21")

    first.page.reload()

    expect(first.field("Name")).to_have_value("Test")


def test_a_browser_without_the_secret_is_told_where_to_go(visit):
    tab = visit.tab(visit.server.url + "?token=wrong")

    expect(tab.page.locator("#connection")).to_contain_text("Open the address")


def test_work_done_while_the_server_is_stopped_lands_once_and_in_order(browser, tmp_path):
    third = OTHER.replace("Other", "Third")
    with serving(tmp_path) as server, visiting(browser, server, tmp_path) as visit:
        tab = visit.opened(f"{gun()}\n{OTHER}\n{third}")
        tab.pick("Other")
        server.stop()

        tab.field("TL").fill("8")
        expect(tab.page.locator("#connection")).to_contain_text(f"--port {server.port}")
        expect(tab.page.locator("#connection")).to_contain_text("One change is not in the text")
        tab.field("Bore").fill("21")
        questions = []
        tab.page.once("dialog", lambda each: (questions.append(each.message), each.dismiss()))
        tab.button("Download…").click()
        tab.button("The .wpn file").click()
        tab.show("Text")
        tab.source.fill(tab.text.replace("20 mm", "22 mm", 1))
        assert "not in the text" in questions[0]

        with serving(tmp_path, port=server.port) as again:
            visit.tab(again.address).settle()
            expected = f"{gun()}\n{gun(tl=8, bore='22 mm').replace('Test', 'Other')}\n{third}"
            expect(tab.source).to_have_value(expected)
            tab.settle()
            again.stop()

        for _ in range(3):
            tab.button("Delete").click()
        with serving(tmp_path, port=server.port) as again:
            tab.page.once("dialog", lambda leaving: leaving.accept())
            tab.page.goto(again.address)
            expect(tab.source).to_have_value(f"{gun()}\n{third}")
