"""The form, the text and Undo, in Chromium."""

import re

import pytest
from browsing import NEEDS, PHONE
from playwright.sync_api import expect
from pypdf import PdfReader
from support import cases, design, gun

import vdesign

pytestmark = NEEDS

OTHER = gun(bore="20 mm").replace("Test", "Other")


def test_design_a_gun_mend_a_mistake_see_the_working_and_download(visit):
    """The figures are those of the first computed case."""
    (expected,) = cases("computed")[0]["lines"]
    tab = visit.tab()
    tab.start("gun")
    expect(tab.field("Name")).to_be_focused()
    tab.field("Name").fill("Siege gun")
    tab.field("TL").fill("9")
    tab.field("Action").select_option("slow autoloader")
    tab.field("Barrel").select_option("medium")
    tab.field("Mount").select_option("concealed")
    tab.field("Bore").fill("203 lb")

    expect(tab.region("Problems")).to_contain_text("bore is a length")
    expect(tab.field("Bore")).to_have_attribute("aria-invalid", "true")

    tab.field("Bore").fill("")
    tab.field("Bore").press_sequentially("203")
    tab.button("Remove AP from Ammo").click()
    tab.field("Ammo").select_option("ICM")

    expect(tab.figure("damage", line=1)).to_have_text(expected["damage"])
    expect(tab.figure("weight")).to_have_text(f"{expected['weight']:,.0f} lb")
    expect(tab.region("Problems")).to_be_hidden()
    expect(tab.field("Ammo").locator("optgroup option[value=AP]")).to_have_count(1)

    tab.figure("weight").click()

    expect(tab.region("Working")).to_contain_text(re.compile(r"9,272.*VE", re.DOTALL))

    pdf, wpn = tab.download(format="pdf", layout="cards"), tab.download()

    assert (pdf.suggested_filename, wpn.suggested_filename) == ("my-gun.pdf", "my-gun.wpn")
    printed = PdfReader(pdf.path()).pages[0].extract_text()
    assert "Siege gun" in printed and "9,272" in printed
    assert design(wpn.path().read_text()).inputs["bore"] == 203
    expect(tab.page.locator("#format [value=gcs]")).to_contain_text("4th edition")


def test_undo_takes_back_a_stray_letter_and_redo_returns_it(visit):
    tab = visit.opened("")
    tab.show("Text")
    two = 'gun "A" { tl: 7 }\ngun "B" { tl: 8 }'
    tab.source.press_sequentially(two + "x")

    tab.page.keyboard.press("Control+z")
    expect(tab.source).to_have_value(two)
    tab.press("Undo")
    assert tab.text == two[:-1]
    tab.page.keyboard.press("Control+Shift+z")
    tab.press("Redo")
    assert tab.text == two + "x"


def test_undo_touches_only_this_tabs_change(visit):
    first = visit.opened(gun())
    first.set("TL", "8")
    second = visit.tab()
    second.settle()
    second.set("Bore", "10")
    second.add("beam")
    expect(first.source).to_have_value(both := second.text)

    first.press("Undo")

    assert "Laser cannon" in both
    expect(second.source).to_have_value(both.replace("tl: 8", "tl: 7"))
    first.press("Redo")
    assert first.text == both


def test_undo_crosses_form_text_saves_and_revert(visit):
    tab = visit.opened(gun())
    tab.set("Bore", "10")
    tab.save()
    tab.write(gun("# mine", bore="10 mm"))
    tab.press("Revert")
    assert tab.text == gun(bore="10 mm")

    tab.press("Undo")
    assert "# mine" in tab.text
    tab.press("Undo", "Undo")
    assert tab.text == gun()


def test_a_deletion_is_single_and_can_be_undone_after_a_reload(visit):
    broken = OTHER.replace("20 mm", "20")
    tab = visit.opened(text := f"{gun()}\n{broken}")

    tab.button("Delete").dblclick(delay=200)
    tab.settle()

    assert tab.text == broken
    expect(tab.region("Sheet")).to_be_hidden()
    tab.page.reload()
    tab.settle()
    tab.press("Undo")
    assert tab.text == text
    expect(tab.field("Name")).to_have_value("Test")


def test_a_name_that_passes_through_another_captures_nothing(visit):
    tab = visit.shipped("arsenal/launchers.wpn")
    before = tab.text
    tab.add("missile")
    tab.field("Name").fill("")
    tab.field("Name").press_sequentially("Hydra II", delay=30)
    tab.page.keyboard.press("Tab")
    tab.page.keyboard.type("8")
    tab.settle()

    assert tab.text.startswith(before + '\nmissile "Hydra II" {\n  tl: 8\n')
    expect(tab.field("TL")).to_be_focused()


@pytest.mark.parametrize("name", ["Other", ""])
def test_a_name_that_is_taken_or_empty_leaves_the_old_one(visit, name):
    tab = visit.opened(text := f"{gun()}\n{OTHER}")
    tab.field("Name").click()
    for key in ["End", *["Backspace"] * 4, *name, "Tab"]:
        tab.page.keyboard.press(key)

    expect(tab.page.locator("#notice")).to_contain_text("keeps its name")
    expect(tab.field("Name")).to_have_value("Test")
    assert tab.text == text


def test_a_name_half_typed_survives_a_reload(visit):
    tab = visit.opened(gun())
    tab.field("Name").fill("Better")

    tab.page.reload()

    expect(tab.source).to_have_value(gun().replace("Test", "Better"))


def test_a_like_design_gets_what_is_picked(visit):
    tab = visit.opened(
        'gun "Heir" like "Test" { barrel: short }\n' + gun(barrel="long", grip="stock")
    )
    expect(tab.field("Barrel").locator("option").first).to_have_text("long (inherited)")

    tab.set("Barrel", "medium")
    tab.field("Grip").select_option(label="none (the default)")
    tab.settle()

    inputs = vdesign.build(tab.text).designs[0].inputs
    assert inputs == design(gun(barrel="medium")).inputs


def test_a_like_profile_shows_what_it_inherits(visit):
    tab = visit.opened('rulebook d100\nprofile "B" like "A" {}\nprofile "A" { weight: 4 kg }')

    expect(tab.field("Weight")).to_have_attribute("placeholder", "4 kg (inherited)")


def test_a_retyped_value_stays_by_its_comment(visit):
    tab = visit.opened(gun(bore="9 mm  # as issued"))

    tab.set("Bore", "")
    expect(tab.region("Problems")).to_contain_text("bore")
    tab.set("Bore", "10")

    assert tab.text == gun(bore="10 mm  # as issued")


def test_a_patch_ticked_and_unticked_changes_nothing(visit):
    tab = visit.opened(text := "rulebook ve2\n" + gun())
    tab.show("Rules")
    patch = tab.page.get_by_role("checkbox", name=re.compile("^bomb-pumped-lasers"))

    patch.check()
    tab.settle()
    assert "nuclear-weapons" in design(tab.text).patches
    patch.uncheck()
    tab.settle()

    assert tab.text == text


def test_a_bare_range_takes_the_unit_and_a_default_is_no_formula(visit):
    tab = visit.opened(gun(action="heavy automatic"))

    tab.set("Bore", "10..80")

    assert "bore: 10..80 mm" in tab.text
    expect(tab.region("Problems")).to_be_hidden()
    expect(tab.field("RoF")).to_have_attribute("placeholder", re.compile(r"^(automatic|\d+)$"))


def test_copies_are_numbered(visit):
    tab = visit.opened(gun())

    tab.press("Copy", "Copy", "Copy")

    expect(tab.page.locator("#design option")).to_have_text(["Test", "Test 2", "Test 3", "Test 4"])


def test_the_projector_starter_is_legal_under_the_book(visit):
    tab = visit.tab()
    tab.start("projector")
    tab.show("Rules")

    tab.page.get_by_role("radio", name="ve2").check()

    expect(tab.page.locator("#sheet")).to_contain_text("Rules: ve2")
    expect(tab.region("Problems")).to_be_hidden()


def test_the_text_is_colored_and_a_mistake_is_marked_with_its_fix(visit):
    tab = visit.opened(gun("# 😀 mine", technology="rifeld"))
    tab.show("Text")
    marks = tab.page.locator("#marks")

    expect(marks.locator(".comment")).to_have_text("# 😀 mine")
    expect(marks.locator("span.error")).to_have_text("rifeld")
    tab.region("Problems").get_by_role("button", name="line 4").click()
    tab.region("On this line").get_by_role("button", name="Use rifled").click()

    expect(tab.source).to_have_value(gun("# 😀 mine"))
    expect(marks.locator(".error")).to_have_count(0)


def test_a_problem_in_an_import_opens_at_its_line(visit):
    visit.put("house.wpn", "# Ours\n\npatch p { add gun.nothing.x: x 2 }\n")
    tab = visit.opened('import "house.wpn"\nwith p\n' + gun())

    tab.button("house.wpn:3").click()

    expect(tab.source).to_be_focused()
    assert tab.source.evaluate("e => e.value.slice(0, e.selectionStart)").count("\n") == 2


def test_a_loadout_is_built_by_form(visit):
    visit.put("guns/rifle.wpn", gun())
    tab = visit.opened('loadout "Car" {\n  tl: 7\n}\n')

    tab.set("Use the designs of another file", "guns/rifle.wpn")
    for _ in range(2):
        tab.set("Add weapon", "Test")
    first, second = tab.region("weapon Test").all()
    second.get_by_label("Count", exact=True).fill("3")
    second.get_by_label("Load", exact=True).fill("30 solid")
    first.get_by_role("button", name="Remove").click()
    tab.settle()
    tab.press("Add link")
    tab.set("Weapons", "Test")
    tab.save()

    assert tab.text == (
        'import "guns/rifle.wpn"\n\nloadout "Car" {\n  tl: 7\n'
        '  weapon "Test" { count: 3; load: 30 solid }\n  link "Link 1" { weapons: "Test" }\n}\n'
    )
    cost = design(visit.folder / "a.wpn").lines[0]["cost"]
    expect(tab.page.locator("#sheet")).to_contain_text(f"${cost:,.0f}")
    expect(tab.page.locator('#sheet [data-stat="cost"]')).to_have_count(1)


def test_a_box_that_is_emptied_and_filled_again_keeps_its_line_in_place(visit):
    text = 'gun "Test" {\n  bore: 9 mm\n  tl: 7\n}\n'
    tab = visit.opened(text)

    for typed in ("", "1", "10"):
        tab.field("Bore").fill(typed)
        tab.settle()

    assert tab.text == text.replace("9 mm", "10 mm")


def test_saving_takes_in_the_name_of_a_link_that_is_being_typed(visit):
    text = 'loadout "Car" {\n  tl: 7\n  link "Old" {}\n}\n'
    tab = visit.opened(text)
    tab.page.locator("#entries summary").click()
    tab.page.locator("#entries").get_by_label("Name").fill("New")

    tab.save()

    assert visit.get("a.wpn") == text.replace("Old", "New")


def test_secrets_show_only_when_asked_for(visit):
    tab = visit.opened(gun('gm_notes: "Jams"') + OTHER.replace("tl: 7", "tl: 7; gm_only: yes"))
    main, secrets = tab.page.locator("main"), tab.page.get_by_label("Secrets")

    assert "Jams" not in main.inner_text() and tab.field("GM notes").count() == 0
    public = tab.download(format="text").path().read_text()
    assert "Jams" not in public and "Other" not in public
    tab.pick("Other")
    expect(tab.region("Sheet")).to_be_hidden()

    secrets.check()
    expect(tab.page.locator("#sheet h2")).to_contain_text("Other")
    whole = tab.download(format="json").path().read_text()
    assert "Jams" in whole and "Other" in whole
    tab.press("Pin to compare")
    secrets.uncheck()
    expect(tab.region("Comparison")).to_be_hidden()
    expect(tab.region("Sheet")).to_be_hidden()


def test_only_changed_figures_flash(visit):
    tab = visit.opened(gun())
    tab.page.evaluate("""() => {
        window.flashed = [];
        Element.prototype.animate = function () { flashed.push(this.parentNode.dataset.stat) };
    }""")

    tab.set("Mount", "concealed")

    assert tab.page.evaluate("flashed") == ["volume"]


def test_a_name_stays_text(visit):
    name = "<img src=x> & <b>"
    tab = visit.opened(gun())
    tab.set("Name", name)
    expect(tab.page.locator("#sheet h2")).to_have_text(name)
    tab.press("Pin to compare")

    expect(tab.region("Comparison")).to_contain_text(name)
    expect(tab.page.locator("main img")).to_have_count(0)


def test_by_keyboard_at_phone_width(visit):
    visit.put("rifle.wpn", gun())
    tab = visit.tab()
    page = tab.page
    page.set_viewport_size(PHONE)

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(80):
            if target.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"the Tab key never reaches {target}")

    tab_to(tab.button("rifle.wpn"))
    page.keyboard.press("Enter")
    expect(tab.field("Name")).to_have_value("Test")
    tab_to(tab.field("Bore"))
    page.keyboard.type("11.5")
    expect(page.locator("#glance")).to_contain_text("11.5")
    tab_to(tab.figure("weight"))
    page.keyboard.press("Enter")

    expect(tab.region("Working")).to_contain_text(re.compile("weight", re.IGNORECASE))
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_browser_prints_the_sheet_alone(visit):
    tab = visit.opened(gun())

    tab.page.emulate_media(media="print")

    assert tab.page.inner_text("body").strip() == tab.page.inner_text("#sheet").strip() != ""
