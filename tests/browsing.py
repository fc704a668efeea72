"""Drive the workbench in Chromium, as a player does."""

import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from support import SPECS

CHROMIUM = shutil.which("chromium")
NEEDS = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="no `chromium` on PATH")]
PHONE = {"width": 360, "height": 640}

expect.set_options(timeout=60_000)


class Tab:
    def __init__(self, page):
        self.page = page
        self.source = page.locator("#source")

    def settle(self):
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()
            self.settle()

    def browse(self):
        self.settle()
        if not self.page.locator("#library").is_visible():
            self.button("New or open…").click()
        return self.page.locator("#library")

    def open(self, path, design=None):
        self.browse().get_by_role("button", name=path, exact=True).first.click()
        expect(self.page.locator("#path b")).to_have_text(path)
        self.settle()
        if design:
            self.pick(design)

    def start(self, kind):
        self.browse().get_by_role("button", name=re.compile(f"^{kind} ")).click()
        self.settle()

    def pick(self, design):
        self.page.locator("#design").select_option(label=design)
        self.settle()

    def add(self, kind):
        self.page.locator("#add").select_option(kind)
        self.settle()

    def show(self, tab):
        self.page.get_by_role("tab", name=tab).click()

    def write(self, text):
        self.show("Text")
        self.source.fill(text)
        self.settle()

    def field(self, label):
        return self.page.locator("#form").get_by_label(label, exact=True)

    def set(self, label, value):
        self.show("Form")
        field = self.field(label)
        is_menu = field.evaluate("each => each.tagName") == "SELECT"
        (field.select_option if is_menu else field.fill)(value)
        field.blur()
        self.settle()

    def figure(self, stat, line=0):
        return self.page.locator(f'#sheet [data-stat="{stat}"][data-line="{line}"] button').first

    def region(self, label):
        return self.page.get_by_label(label, exact=True)

    def download(self, label="The .wpn file", **choices):
        self.button("Download…").click()
        for name, choice in choices.items():
            self.page.locator(f"#{name}").select_option(choice)
        with self.page.expect_download() as started:
            self.button("Download" if choices else label).click()
        return started.value

    def save(self):
        with self.page.expect_response("**/api/save"):  # The page may say "Saved" already.
            self.page.keyboard.press("Control+s")
        expect(self.page.locator("#state")).to_have_text("Saved")
        self.settle()

    @property
    def text(self):
        return self.source.input_value()


class Visit:
    """One browser's tabs on a served folder."""

    def __init__(self, context, server, folder):
        self.context, self.server, self.folder = context, server, folder
        self.faults = []

    def tab(self, address=None):
        """It must throw nothing, and ask nothing of any other server."""
        page = self.context.new_page()
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("request", lambda to: self.server.url in to.url or self.faults.append(to.url))
        page.goto(address or self.server.address)
        return Tab(page)

    def put(self, path, content):
        """All at once, as a careful editor does."""
        place = self.folder / path
        place.parent.mkdir(parents=True, exist_ok=True)
        temporary = place.with_suffix(".tmp")
        temporary.write_bytes(content if isinstance(content, bytes) else content.encode())
        temporary.replace(place)

    def get(self, path):
        return (self.folder / path).read_bytes().decode()

    def change(self, path, old, new):
        assert old in self.get(path)
        self.put(path, self.get(path).replace(old, new, 1))

    def opened(self, content, path="a.wpn"):
        self.put(path, content)
        tab = self.tab()
        tab.open(path)
        return tab

    def shipped(self, path, design=None):
        """Serve the folder of specs/ that a path starts with, and open the rest of the path."""
        top, _, rest = path.partition("/")
        shutil.copytree(SPECS / top, self.folder, dirs_exist_ok=True)
        tab = self.tab()
        tab.open(rest, design)
        return tab


@contextmanager
def visiting(browser, server, folder):
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(60_000)
        yield (visit := Visit(context, server, folder))
    assert visit.faults == []


@contextmanager
def launched():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)
