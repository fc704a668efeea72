"""The three layouts as HTML, driven in Chromium."""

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
    RIFLE,
    SHOTGUN,
    designs,
    named,
    pages,
)
from support import SPECS

from vdesign.render.formats import Options
from vdesign.render.html import render_fragment, render_html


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
    listings = page.locator("tbody[data-design]:visible").all()
    return [each.get_attribute("data-design") for each in listings]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_figures_read_without_javascript(show, layout):
    page = show(designs("without gatling-rof\n" + CANNON), layout, java_script_enabled=False)

    shown = page.inner_text("body")
    for expected in [*CANNON_FIGURES, "lloyd without gatling-rof", "* Estimate"]:
        assert expected in shown
    assert page.locator("search:visible, button").count() == 0


@pytest.mark.parametrize("layout", LAYOUTS)
def test_names_stay_text(show, layout):
    page = show(designs("".join(map(named, AWKWARD_NAMES))), layout)

    headings = page.locator("article h2, .name th div").all_inner_texts()
    assert [each.removesuffix(" naval, Black Powder") for each in headings] == AWKWARD_NAMES
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_phone_never_scrolls_sideways(show, layout):
    everything = designs(EXTREMES, FAMILY, SPECS / "arsenal", SPECS / "other-games")

    page = show(everything, layout, viewport={"width": 360, "height": 700})

    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("layout", LAYOUTS)
def test_printed_tables_stay_inside_their_place(show, layout):
    """A4 less its margins is 672 pixels wide."""
    page = show(designs(EXTREMES, FAMILY), layout, viewport={"width": 672, "height": 900})
    page.emulate_media(media="print")

    excess = "all => Math.max(...all.map(each => each.scrollWidth - each.clientWidth))"
    assert page.locator(".scroll").evaluate_all(excess) <= 1


@pytest.mark.parametrize(("layout", "count"), [("sheet", 9), ("cards", 2)])
def test_printing_gives_a_page_for_each_sheet_or_eight_cards(show, layout, count):
    page = show(designs("".join(named(f"Cannon {n}") for n in range(9))), layout, "a4")

    assert len(pages(page.pdf(prefer_css_page_size=True))) == count


def test_the_catalog_sorts_by_what_figures_mean(show):
    page = show(designs(RIFLE + CANNON + SHOTGUN), "catalog")

    def sort(label):
        page.get_by_role("button", name=label).click()
        return order(page)

    assert sort("Damage") == ["Shotgun", "Rifle", "Ship's cannon"]  # 4d, 7d, 6d×9
    assert sort("Damage") == ["Ship's cannon", "Rifle", "Shotgun"]
    assert sort("RoF") == ["Ship's cannon", "Shotgun", "Rifle"]  # 1/70, 3~, 20
    assert sort("Max") == ["Shotgun", "Ship's cannon", "Rifle"]  # 220, 3,500, 3,900
    assert page.locator("[aria-sort=ascending]").inner_text().startswith("Max")


def test_the_catalog_filters_by_name_tag_and_round(show):
    page = show(designs(RIFLE + CANNON + SHOTGUN + LAUNCHER), "catalog")

    def found(words):
        page.get_by_role("searchbox").fill(words)
        return order(page)

    assert found("NAVAL") == ["Ship's cannon"]
    assert page.inner_text("output") == "1 of 5"
    assert page.locator("section:visible").count() == 1
    assert found("smoothbore shotshell") == ["Shotgun"]
    assert len(found("")) == 5


def test_a_hand_weapon_has_a_box_to_tick_for_each_shot(show):
    boxes = show(designs(RIFLE + CANNON)).get_by_role("checkbox")

    boxes.first.click()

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
