"""The three layouts as HTML, driven in Chromium."""

import io
import math
import re
import shutil

import pytest
from printed import (
    AWKWARD_NAMES,
    CANNON,
    CANNON_FIGURES,
    EXTREMES,
    FAMILY,
    LAUNCHER,
    LAYOUTS,
    ONE_CARD_EACH,
    RIFLE,
    SHOTGUN,
    WIDE_FAMILY,
    designs,
    named,
    pages,
    type_sizes,
)
from pypdf import PdfReader
from support import SPECS

from vdesign.render.formats import Options
from vdesign.render.html import render_fragment, render_html

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, write):
    """Open a document, which must ask for no other file and raise no error."""
    opened, requests, errors = [], [], []

    def show(built, layout="sheet", paper="letter", **settings):
        path = write("page.html", render_html(built, Options(layout, paper)))
        opened.append(page := browser.new_page(**settings))
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        return page

    yield show
    for page in opened:
        page.close()
    assert errors == []
    assert [url for url in requests if not url.endswith("/page.html")] == []


def order(page):
    listings = page.locator("tbody[data-design]:visible")
    return listings.evaluate_all("all => all.map(each => each.dataset.design)")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_figures_read_without_javascript(show, layout):
    page = show(designs("without gatling-rof\n" + CANNON), layout, java_script_enabled=False)

    shown = page.inner_text("body")
    for expected in [*CANNON_FIGURES[layout], "lloyd without gatling-rof"]:
        assert expected in shown
    assert page.locator("search:visible, button").count() == 0


@pytest.mark.parametrize("layout", LAYOUTS)
def test_names_stay_text(show, layout):
    page = show(designs("".join(map(named, AWKWARD_NAMES))), layout)

    headings = page.locator("article h2, .name th")
    names = headings.evaluate_all("all => all.map(each => each.firstChild.textContent.trim())")
    assert names == AWKWARD_NAMES
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_phone_never_scrolls_sideways(show, layout):
    everything = designs(EXTREMES, FAMILY, SPECS / "arsenal", SPECS / "other-games")

    page = show(everything, layout, viewport={"width": 360, "height": 700})

    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("width", [360, 800, 1920])
@pytest.mark.parametrize("layout", ["sheet", "catalog"])
def test_no_table_scrolls_sideways(show, layout, width):
    built = designs(RIFLE, WIDE_FAMILY, SPECS / "armory" / "cannon.wpn")

    page = show(built, layout, viewport={"width": width, "height": 900})

    excess = "all => Math.max(...all.map(each => each.scrollWidth - each.clientWidth))"
    assert page.locator(".scroll").evaluate_all(excess) <= 1


def test_on_a_phone_each_figure_has_its_own_heading(show):
    page = show(designs(WIDE_FAMILY), viewport={"width": 360, "height": 700})

    labels = (
        page.locator("tbody tr")
        .first.locator("> *")
        .evaluate_all("all => all.map(each => getComputedStyle(each, '::before').content)")
    )

    assert labels[:2] == ['"TL"', '"Bore"'] and '"Max (yd)"' in labels


@pytest.mark.parametrize(("paper", "size"), [("letter", (612, 792)), ("a4", (595, 842))])
@pytest.mark.parametrize(
    ("layout", "headings"),
    [("sheet", "Damage|Rules: "), ("cards", "Rules: "), ("catalog", "Malf|Notes to Guns")],
)
def test_every_printed_page_has_its_headings(show, layout, headings, paper, size):
    built = designs(SPECS / "armory" / "black-powder.wpn", SPECS / "armory" / "cannon.wpn")

    document = show(built, layout, paper).pdf(prefer_css_page_size=True)

    printed = pages(document)
    assert len(printed) > 1 and all(re.search(headings, page) for page in printed)
    for page in PdfReader(io.BytesIO(document)).pages:
        assert sorted(page.mediabox[2:]) == pytest.approx(size, abs=1.5)
    assert min(type_sizes(document)) > 6.45


@pytest.mark.parametrize("paper", ["letter", "a4"])
def test_every_shipped_design_prints_on_one_legible_card(show, paper):
    built = designs(*ONE_CARD_EACH)
    page = show(built, "cards", paper)
    page.emulate_media(media="print")

    heights = page.locator(".card").evaluate_all("all => all.map(each => each.offsetHeight)")
    document = page.pdf(prefer_css_page_size=True)

    assert heights == [240] * len(built)  # 2.5 in
    assert len(pages(document)) == math.ceil(len(built) / 8)
    assert min(type_sizes(document)) > 6.45


def test_a_wide_family_prints_on_its_side_and_shrinks_no_other_page(show):
    document = show(designs(CANNON + WIDE_FAMILY)).pdf(prefer_css_page_size=True)

    cannon, family, *_ = PdfReader(io.BytesIO(document)).pages
    assert (cannon.mediabox.width, family.mediabox.width) == (612, 792)
    assert max(type_sizes(document)) == pytest.approx(25, abs=0.1)  # a name, at its full size


@pytest.mark.parametrize(("layout", "count"), [("sheet", 9), ("cards", 2)])
def test_printing_gives_a_page_for_each_sheet_or_eight_cards(show, layout, count):
    page = show(designs("".join(named(f"Cannon {n}") for n in range(9))), layout, "a4")

    assert len(pages(page.pdf(prefer_css_page_size=True))) == count


def test_the_catalog_sorts_by_what_figures_mean(show):
    page = show(designs(RIFLE + CANNON + SHOTGUN), "catalog")

    def sort(label):
        page.get_by_role("button", name=f"Sort by {label}").click()
        return order(page)

    assert sort("Damage") == ["Shotgun", "Rifle", "Ship's cannon"]  # 4d, 7d, 6d×9
    assert sort("Damage") == ["Ship's cannon", "Rifle", "Shotgun"]
    assert sort("RoF") == ["Ship's cannon", "Shotgun", "Rifle"]  # 1/70, 3~, 20
    assert sort("Max") == ["Shotgun", "Ship's cannon", "Rifle"]  # 220, 3,500, 3,900
    assert page.locator("[aria-sort=ascending]").inner_text().startswith("Max")


def test_fourth_edition_ranges_sort_by_max(show):
    missiles = designs(SPECS / "arsenal" / "missiles.wpn", with_patches=["fourth-edition"])
    page = show(missiles, "catalog")
    farthest = {each.name: each.lines[0]["range_4e"] for each in missiles}

    page.get_by_role("button", name="Sort by Range").click()

    ranges = [farthest[name] for name in order(page) if farthest[name]]
    assert len(ranges) > 5 and ranges == sorted(ranges)


def test_the_catalog_filters_by_whole_words(show):
    page = show(designs(RIFLE + CANNON + SHOTGUN + LAUNCHER), "catalog")

    def found(words):
        page.get_by_role("searchbox").fill(words)
        return order(page)

    assert found("NAVAL") == ["Ship's cannon"]
    assert page.inner_text("output") == "1 of 5"
    assert page.locator("section:visible").count() == 1
    assert found("smoothbore shotshell") == ["Shotgun"]
    assert found("HE") == ["2 lb rocket"]  # and not "heavy" or "shotshell"
    assert found("TL7 gun") == ["Shotgun"]
    assert len(found("")) == 5


@pytest.mark.parametrize("patches", [[], ["fourth-edition"]])
def test_the_catalog_filters_by_kind_tl_and_tag(show, patches):
    built = designs(SPECS / "armory", SPECS / "arsenal" / "beams.wpn", with_patches=patches)
    page = show(built, "catalog")

    def at(level, kind=None):
        levels = {d.name: d.lines[0].get("tl_4e") or str(d.inputs["tl"]) for d in built}
        return [d.name for d in built if levels[d.name] == level and kind in (None, d.kind)]

    page.get_by_label("TL", exact=True).select_option("9")
    assert order(page) == at("9") != []
    page.get_by_label("Kind").select_option("gun")
    assert order(page) == at("9", "gun") != at("9")
    page.get_by_label("TL", exact=True).select_option("")
    page.get_by_label("Tag").select_option("rifle")
    assert order(page) == [d.name for d in built if "rifle" in d.tags and d.kind == "gun"]
    page.get_by_role("searchbox").fill("TL1")
    assert order(page) == []


def test_an_entry_opens_under_its_headings_and_back_keeps_the_filter(show, write):
    page = show(designs(SPECS / "armory"), "catalog", viewport={"width": 1280, "height": 900})
    page.get_by_role("link", name="Minigun").click()

    heading, entry = (page.locator(each).first.bounding_box() for each in ("thead th", ":target"))
    assert 0 < heading["y"] < heading["y"] + heading["height"] <= entry["y"] < 200

    page.get_by_role("searchbox").fill("gatling")
    shown = order(page)
    page.goto(write("other/page.html", "<link rel=icon href=data:,>").as_uri())
    page.go_back()
    page.wait_for_function("document.querySelector('tbody[hidden]')")
    assert order(page) == shown


def test_on_a_phone_the_filter_is_on_the_first_screen(show):
    page = show(designs(SPECS / "armory"), "catalog", viewport={"width": 360, "height": 700})

    assert page.get_by_role("searchbox").bounding_box()["y"] < 200


def test_a_launchers_row_has_its_missiles_damage_and_range(show):
    page = show(designs(LAUNCHER), "catalog")

    for stat in ("damage", "max_range"):
        pod, rocket = page.locator(f"td[data-stat={stat}]").all_inner_texts()
        assert pod == rocket != "—"


def test_a_dark_screen_gets_light_type_and_paper_does_not(show):
    page = show(designs(CANNON), color_scheme="dark")
    ink = "Number(getComputedStyle(document.body).color.match(/\\d+/))"

    assert page.evaluate(ink) > 200
    page.emulate_media(media="print")
    assert page.evaluate(ink) < 50


def test_a_hand_weapon_has_a_box_to_tick_for_each_shot_that_outlasts_a_reload(show):
    page = show(designs(RIFLE + CANNON))
    boxes = page.get_by_role("checkbox")

    boxes.first.click()
    page.reload()

    assert boxes.count() == 32
    assert boxes.first.is_checked() and not boxes.last.is_checked()


def test_the_chart_is_to_scale(show):
    page = show(designs(CANNON))

    near, far = (
        page.locator(f"rect.{each}").evaluate("r => r.getBBox().width") for each in ("near", "far")
    )

    assert near / far == pytest.approx(980 / 3500, rel=0.01)


def test_a_fragment_names_each_figure_and_has_no_style():
    fragment = render_fragment(designs(RIFLE))

    assert 'data-stat="damage" data-line="1">7d(2)<' in fragment
    assert "style" not in fragment and "<script" not in fragment


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_opens_in_firefox(firefox, write, layout):
    built = designs(RIFLE + CANNON + SHOTGUN + LAUNCHER)
    firefox.get(write("page.html", render_html(built, Options(layout))).as_uri())

    assert "6d×9" in firefox.find_element("tag name", "body").text
    root = "document.documentElement"
    assert firefox.execute_script(f"return {root}.scrollWidth <= {root}.clientWidth")
    if layout == "catalog":
        firefox.find_element("css selector", "search input").send_keys("naval")
        assert firefox.find_element("tag name", "output").text == "1 of 5"
    else:
        firefox.find_element("css selector", ".boxes input").click()
        firefox.refresh()
        assert firefox.find_element("css selector", ".boxes input").is_selected()
