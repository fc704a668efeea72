"""The workbench as a player uses it, in Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader
from serving import LONG_SEARCH, eventually, serving
from support import cases, design, gun

import vdesign

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no `chromium` on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "rifle.wpn").write_text(gun())
    with serving(folder) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, server):
    """A first visit. The page must throw nothing, and ask nothing of any other server."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda each: server.url in each.url or faults.append(each.url))
        page.goto(server.url)
        yield page
    assert faults == []


def start(page, kind):
    page.get_by_role("dialog").get_by_role("button", name=re.compile(f"^{kind} ")).click()
    settle(page)


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def write(page, text):
    page.get_by_role("tab", name="Text").click()
    page.get_by_label("The file's text").fill(text)
    settle(page)


def field(page, label):
    return page.locator("#form").get_by_label(label, exact=True)


def figure(page, stat, line=0):
    return page.locator(f'#sheet [data-stat="{stat}"][data-line="{line}"] button').first


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label, exact=True).click()
    return started.value


def test_design_a_gun_mend_a_mistake_see_the_working_and_download(page):
    """The figures are those of the first computed case."""
    (expected,) = cases("computed")[0]["lines"]
    start(page, "gun")
    field(page, "Name").fill("Siege gun")
    field(page, "TL").fill("9")
    field(page, "Action").select_option("slow autoloader")
    field(page, "Barrel").select_option("medium")
    field(page, "Mount").select_option("concealed")
    field(page, "Bore").fill("203 lb")

    expect(page.get_by_label("Problems")).to_contain_text("bore is a length")
    expect(field(page, "Bore")).to_have_attribute("aria-invalid", "true")

    field(page, "Bore").fill("")
    field(page, "Bore").press_sequentially("203")
    page.get_by_role("button", name="Remove AP from Ammo").click()
    field(page, "Ammo").select_option("ICM")

    expect(figure(page, "damage", line=1)).to_have_text(expected["damage"])
    expect(figure(page, "weight")).to_have_text(f"{expected['weight']:,.0f} lb")
    expect(page.get_by_label("Problems")).to_be_hidden()
    expect(field(page, "Ammo").locator("optgroup option[value=AP]")).to_have_count(1)

    figure(page, "weight").click()

    expect(page.get_by_label("Working")).to_contain_text(re.compile(r"= 9,272.*p\. VE", re.DOTALL))

    pdf, wpn = download(page, "PDF"), download(page, ".wpn")

    assert (pdf.suggested_filename, wpn.suggested_filename) == ("my-gun.pdf", "my-gun.wpn")
    printed = PdfReader(pdf.path()).pages[0].extract_text()
    assert "Siege gun" in printed and "9,272" in printed
    assert design(wpn.path().read_text()).inputs["bore"] == 203


def test_the_text_and_the_form_keep_in_step_and_survive_a_reload(page):
    start(page, "gun")
    write(page, gun("# mine", bore="20 mm"))
    page.get_by_role("tab", name="Form").click()
    expect(field(page, "Bore")).to_have_value("20 mm")

    page.route("**/api/view", lambda route: route.abort())
    field(page, "Bore").fill("25")
    expect(page.get_by_role("alert")).to_contain_text("has stopped")
    page.goto("about:blank")
    page.unroute("**/api/view")
    page.go_back()

    expect(field(page, "Bore")).to_have_value("25 mm")
    expect(page.locator("#source")).to_have_value(gun("# mine", bore="25 mm"))


def test_only_changed_figures_flash(page):
    start(page, "gun")
    page.evaluate("""() => {
        window.flashed = [];
        Element.prototype.animate = function () { flashed.push(this.parentNode.dataset.stat) };
    }""")

    field(page, "Mount").select_option("concealed")
    settle(page)

    assert page.evaluate("flashed") == ["volume"]


def test_rules_are_switched_and_compared_side_by_side(page):
    """Lloyd raises a Gatling's rate for each barrel from 16.67 to 20 (p. VE107)."""
    start(page, "gun")
    write(page, gun(bore="20 mm", action="electric gatling", barrels=6))
    page.get_by_role("button", name="Pin to compare").click()
    page.get_by_role("tab", name="Rules").click()

    page.get_by_role("radio", name="ve2").check()
    row = page.get_by_label("Comparison").get_by_role("row", name=re.compile("^RoF"))
    expect(row.get_by_role("cell")).to_have_text(["120", "100"])

    page.get_by_role("checkbox", name="gatling-rof").check()
    expect(row.get_by_role("cell")).to_have_text(["120", "120"])


def test_a_search_is_run_explained_and_kept(page):
    start(page, "search")
    best = vdesign.build(page.locator("#source").input_value()).designs[0]

    page.get_by_role("button", name="Run the search").click()
    figure(page, "cost").click()
    expect(page.get_by_label("Working")).to_contain_text("cost = $")
    page.get_by_role("button", name="Keep this design").click()

    expect(field(page, "Bore")).to_have_value(f"{best.inputs['bore']} mm")
    expect(figure(page, "cost")).to_have_text(f"${best.lines[0]['cost']:,.0f}")


def test_editing_goes_on_during_a_search_until_it_is_cancelled(page, server):
    start(page, "gun")
    write(page, LONG_SEARCH)
    page.get_by_role("button", name="Run the search").click()
    eventually(server.children)

    write(page, gun())
    expect(page.locator("#sheet h2")).to_have_text("Test")
    page.get_by_role("button", name="Cancel").click()

    eventually(lambda: not server.children())


def test_by_keyboard_at_phone_width(page):
    page.set_viewport_size({"width": 360, "height": 640})

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(80):
            if target.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"the Tab key never reaches {target}")

    tab_to(page.get_by_role("button", name="rifle.wpn"))
    page.keyboard.press("Enter")
    expect(field(page, "Name")).to_have_value("Test")
    tab_to(field(page, "Bore"))
    page.keyboard.type("11.5")
    expect(page.locator("#glance")).to_contain_text("11.5")
    tab_to(figure(page, "weight"))
    page.keyboard.press("Enter")

    expect(page.get_by_label("Working")).to_contain_text("weight =")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_undo_and_revert_lose_nothing(page):
    page.get_by_role("button", name="rifle.wpn").click()
    expect(field(page, "Name")).to_have_value("Test")
    field(page, "Bore").fill("10")
    page.get_by_role("button", name="Revert").click()
    expect(field(page, "Bore")).to_have_value("9 mm")
    page.get_by_role("button", name="Undo").click()
    expect(field(page, "Bore")).to_have_value("10 mm")
    page.get_by_role("button", name="Delete").click()
    expect(page.locator("#form")).to_contain_text("no design")
    page.get_by_role("button", name="Undo").click()
    expect(field(page, "Bore")).to_have_value("10 mm")


def test_a_name_stays_text(page):
    name = "<img src=x> & <b>"
    start(page, "gun")
    field(page, "Name").fill(name)
    expect(page.locator("#sheet h2")).to_have_text(name)
    page.get_by_role("button", name="Pin to compare").click()

    expect(page.get_by_label("Comparison")).to_contain_text(name)
    expect(page.locator("main img")).to_have_count(0)


def test_a_search_ranks_its_best_and_any_of_them_can_be_kept(page):
    start(page, "search")
    (ranking,) = vdesign.search(page.locator("#source").input_value()).rankings
    page.get_by_role("button", name="Run the search").click()

    expect(page.get_by_label("Ranking").locator("tbody tr")).to_have_count(10)
    page.get_by_role("button", name="Keep no. 3").click()

    third = ranking.entries[2].design
    expect(field(page, "Name")).to_have_value(third.name)
    expect(figure(page, "cost")).to_have_text(f"${third.lines[0]['cost']:,.0f}")
    expect(page.get_by_label("Ranking")).to_be_hidden()


def test_two_goals_draw_a_frontier_as_you_type(page):
    """A wider bore always weighs more and does more damage, so all five are on it."""
    start(page, "gun")
    write(page, gun("minimize weight; maximize damage_dice", bore="20..60 mm by 10"))

    expect(page.get_by_label("Ranking").locator("circle")).to_have_count(5)
    expect(page.locator("#sheet .summary")).to_contain_text("20 mm")
