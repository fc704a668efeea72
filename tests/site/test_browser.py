"""A published site as a player uses it: under a sub-path, with every other host blocked."""

import json
import shutil
from contextlib import contextmanager

import pytest
from browsing import CHROMIUM, NEEDS, PHONE, Tab
from playwright.sync_api import expect, sync_playwright
from serving import LONG_SEARCH
from support import SPECS, approximately, gun

import vdesign
from vdesign.api.printing import export

pytestmark = NEEDS

PATIENCE = 180_000  # ms, for Python to start on a busy machine
HEAD = 'import "house/rules.wpn"\nrulebook campaign\n'
ASK = """async ([name, request]) => {
  const { job } = await import("./scripts/transport.js");
  return new TextDecoder().decode((await job(name, request)).content);
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        only_this_machine = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[only_this_machine])


@pytest.fixture(scope="module")
def campaign(pyodide, host, tmp_path_factory):
    folder = tmp_path_factory.mktemp("campaign")
    from vdesign.api.campaign import init
    from vdesign.base.host import Host

    init(folder, "", Host())
    assert vdesign.publish(folder, host.folder / "games/frontier").ok
    return folder


@contextmanager
def visit(browser, host, path, **options):
    faults = []
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("request", lambda to: host.url in to.url or faults.append(to.url))
        page = context.new_page()
        page.goto(host.url + path)
        yield page
    assert faults == []


def workbench(page):
    page.wait_for_selector("#sheet article, #notice:not([hidden])", state="attached")
    expect(page.locator("#sheet article").first).to_be_attached()
    if page.locator("#library").is_visible():
        page.keyboard.press("Escape")
    return Tab(page)


def test_the_catalog_needs_no_script(browser, host, campaign):
    with visit(browser, host, "games/frontier/", java_script_enabled=False) as page:
        page.locator("tbody").get_by_role("link", name="Service Rifle").click()
        expect(page.locator("article")).to_contain_text("5.56 mm")
        page.get_by_role("link", name="House rules").click()
        expect(page.locator("main")).to_contain_text("Nothing above TL8")


def test_a_player_designs_searches_and_sends_a_link(browser, host, campaign):
    host.asked.clear()
    with visit(browser, host, "games/frontier/index.html", viewport=PHONE) as page:
        page.get_by_role("link", name="Design a weapon").click()
        expect(page.locator("#loading")).to_be_visible()
        tab = workbench(page)
        fetched = [host.folder / path[1:] for path in host.asked if "/runtime/" in path]
        assert sum(path.stat().st_size for path in fetched) < 20e6
        assert not {"numpy.zip", "extras.zip"} & {path.name for path in fetched}

        tab.open("house/rules.wpn")
        tab.write(tab.text.replace("tl <= 8", "tl <= 12"))
        tab.start("gun")
        for text, problem in (HEAD + gun(tl=9), "above TL8"), (gun(tl=9), "must follow"):
            tab.write(text)
            expect(page.locator("#problems")).to_contain_text(problem)

        search = HEAD + gun(
            "where damage >= 40d; minimize weight", bore="20 mm..120 mm by 0.01 mm", barrel="any"
        )
        tab.write(search)
        found = page.evaluate(
            ASK,
            [
                "download",
                {
                    "path": "a.wpn",
                    "copies": {"a.wpn": {"base": None, "text": search}},
                    "options": {"format": "json"},
                },
            ],
        )
        best = vdesign.build(vdesign.Source(str(campaign / "a.wpn"), search)).designs[0]
        assert json.loads(found)["designs"][0]["inputs"] == best.inputs

        risky = HEAD + gun('description: "<img src=x onerror=alert(1)> é"')
        tab.write(risky)
        tab.press("Share…")
        expect(page.locator("#share-dialog")).to_be_visible()
        link = page.locator("#link").input_value()

    with visit(browser, host, link.removeprefix(host.url)) as page:
        expect(page.locator("#sheet")).to_contain_text("<img src=x", timeout=PATIENCE)
        assert (Tab(page).text, page.locator("#sheet img").count()) == (risky, 0)
        page.goto(link[:-9])
        expect(page.locator("#notice")).to_contain_text("damaged")


def test_a_long_search_runs_beside_the_editor(browser, host, campaign):
    with visit(browser, host, "games/frontier/design/") as page:
        tab = workbench(page)
        wide = gun(
            "where damage >= 40d; minimize weight", bore="20 mm..120 mm by 0.01 mm", barrel="any"
        )
        tab.write(HEAD + wide)
        tab.button("Run the search").click()
        best = vdesign.build(vdesign.Source(str(campaign / "a.wpn"), HEAD + wide)).designs[0]
        expect(page.locator("#results")).to_contain_text(
            f"{best.inputs['bore']} mm", timeout=PATIENCE
        )


def test_an_import_and_a_cancelled_download_leave_a_search_running(browser, host, campaign):
    with visit(browser, host, "games/frontier/design/") as page:
        tab = workbench(page)
        tab.write(HEAD + LONG_SEARCH)
        tab.button("Run the search").click()
        tab.button("Download…").click()
        page.locator("#render").click()
        page.locator("#render", has_text="Cancel").click()
        expect(page.locator("#render")).to_have_text("Download")
        page.keyboard.press("Escape")
        tab.browse().get_by_role("button", name="Paste a line").click()
        page.locator("#pasted").fill("20mm 6-barrel electric gatling, long barrel, TL8")
        tab.button("Import").click()

        expect(page.locator("#sheet")).to_contain_text("20 mm", timeout=PATIENCE)
        page.locator("#search").get_by_role("button", name="Cancel").click()
        expect(page.locator("#notice")).to_be_hidden()


def test_it_works_offline_and_a_new_site_replaces_the_old(browser, host, campaign, tmp_path):
    shutil.copytree(host.folder / "games/frontier", host.folder / "later")
    kept = """async (part) => {
      const stores = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
      return (await stores[0].keys()).some((request) => request.url.includes(part));
    }"""

    def offline_sheet(page, name):
        host.is_up = False
        try:
            page.goto(f"{host.url}later/")
            page.locator("tbody").get_by_role("link", name=name).click()
            page.get_by_role("link", name="Design a weapon").click()
            workbench(page).open("weapons/examples.wpn")
            expect(page.locator("#sheet")).to_contain_text(name)
        finally:
            host.is_up = True

    with visit(browser, host, "later/design/") as page:
        workbench(page)
        page.evaluate("navigator.serviceWorker.ready")
        offline_sheet(page, "Service Rifle")

        examples = shutil.copytree(campaign, tmp_path / "next") / "weapons/examples.wpn"
        examples.write_text(examples.read_text().replace("Service Rifle", "Militia Rifle"))
        assert vdesign.publish(tmp_path / "next", host.folder / "later").ok
        page.goto(f"{host.url}later/")
        expect(page.locator("main")).to_contain_text("Militia Rifle")
        page.evaluate("navigator.serviceWorker.ready.then((each) => each.update())")
        for _ in range(300):
            if not page.evaluate(kept, "service-rifle"):
                break
            page.wait_for_timeout(200)
        offline_sheet(page, "Militia Rifle")


def test_every_shipped_design_has_the_commands_figures(browser, host, pyodide):
    assert vdesign.publish(SPECS, host.folder / "demo").ok

    with visit(browser, host, "demo/design/") as page:
        workbench(page)
        for path in sorted(SPECS.rglob("*.wpn")):
            ours = json.loads(export(path, format="json").data)["designs"]
            if ours:
                request = {
                    "path": path.relative_to(SPECS).as_posix(),
                    "options": {"format": "json"},
                }
                theirs = json.loads(page.evaluate(ASK, ["download", request]))["designs"]
                assert [(each["name"], each["lines"]) for each in theirs] == [
                    (each["name"], [approximately(line, 1e-12) for line in each["lines"]])
                    for each in ours
                ]
