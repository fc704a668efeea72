"""Two tabs and an outside editor at work on one file, against a model of who changed what."""

import random
import re
from itertools import count

import pytest
from browsing import NEEDS
from playwright.sync_api import expect

import vdesign

pytestmark = NEEDS

STEPS = 30
NAMES = ("A", "B")  # Their lines are alike, as are those of the designs added on disk.
LABELS = {"bore": "Bore", "description": "Description"}
START = {"bore": "9 mm", "description": "plain"}
SHEET_TEXT = """html => {
    const words = root => root.querySelector("article.sheet").textContent.split(/\\s+/).join(" ");
    return [words(document), words(new DOMParser().parseFromString(html, "text/html"))];
}"""


def text_of(order, values):
    def design(name):
        lines = (f"  {field}: {values.get((name, field), START[field])}\n" for field in START)
        rest = "  technology: rifled\n  action: revolver\n"
        return f'gun "{name}" {{\n  tl: 7\n{"".join(lines)}{rest}}}\n'

    return "\n".join(map(design, order))


class World:
    def __init__(self, visit, seed):
        self.visit, self.random, self.numbers = visit, random.Random(seed), count(10)
        self.order = list(NAMES)
        self.disk = {(name, field): START[field] for name in NAMES for field in START}
        self.page = dict(self.disk)
        # Playwright would have every tab believe that it is in front.
        visit.context.add_init_script("document.hasFocus = () => Boolean(window.isInFront)")
        self.tabs = [visit.opened(text_of(self.order, self.disk)), visit.tab()]
        self.stacks = {tab: {"Undo": [], "Redo": []} for tab in self.tabs}

    def change(self, keys=None):
        key = self.random.choice(keys or list(self.page))
        number = next(self.numbers)
        return key, f"{number} mm" if key[1] == "bore" else f"word{number}"

    def did(self, tab, key, value):
        self.stacks[tab]["Undo"].append((key, self.page[key], value))
        self.stacks[tab]["Redo"].clear()
        self.page[key] = value

    def write_disk(self):
        self.visit.put("a.wpn", text_of(self.order, self.disk))

    def edit_by_form(self, tab):
        (name, field), value = change = self.change()
        tab.pick(name)
        tab.set(LABELS[field], value)
        self.did(tab, *change)

    def type(self, tab):
        (name, field), value = change = self.change()
        tab.show("Text")
        span = re.search(f'"{name}" [^}}]*?{field}: (.*)', tab.text).span(1)
        tab.source.focus()
        tab.source.evaluate("(source, span) => source.setSelectionRange(...span)", list(span))
        tab.page.keyboard.insert_text(value)
        self.did(tab, *change)

    def undo(self, tab, button="Undo", other="Redo"):
        if not self.stacks[tab][button]:
            return expect(tab.button(button)).to_be_disabled()
        key, before, after = self.stacks[tab][button].pop()
        tab.press(button)
        if self.page[key] == after:
            self.page[key] = before
            self.stacks[tab][other].append((key, after, before))
        elif self.page[key] != before:
            expect(tab.page.locator("#notice")).to_contain_text("cannot be reversed")
        return None

    def redo(self, tab):
        self.undo(tab, "Redo", "Undo")

    def save(self, tab):
        tab.save()
        self.disk = dict(self.page)

    def reload(self, tab):
        tab.page.reload()

    def change_on_disk(self, tab):
        key, value = self.change()
        is_unsaved = self.page[key] != self.disk[key]
        self.disk[key] = value
        self.write_disk()
        if not is_unsaved:
            self.page[key] = value
            return
        sides = [f"{key[1]}: {each}" for each in (self.page[key], value)]
        expect(tab.region("Conflicts").locator("pre")).to_have_text(sides)
        tab.press(side := self.random.choice(["Keep mine", "Take the disk's"]))
        if side != "Keep mine":
            self.did(tab, key, value)

    def add_on_disk_while_editing(self, tab):
        (name, field), value = change = self.change()
        tab.pick(name)
        self.order.insert(self.order.index(name), f"New {next(self.numbers)}")
        self.write_disk()
        tab.set(LABELS[field], value)
        self.did(tab, *change)

    def check(self):
        assert self.visit.get("a.wpn") == text_of(self.order, self.disk)
        for tab in self.tabs:
            expect(tab.source).to_have_value(text_of(self.order, self.page))
            tab.settle()
            expect(tab.region("Conflicts")).to_be_hidden()
            state = "Saved" if self.page == self.disk else "Unsaved"
            expect(tab.page.locator("#state")).to_have_text(state)
            name = tab.page.locator("#name").input_value()
            built = vdesign.export(tab.text, format="html", only=[name]).data.decode()
            shown, expected = tab.page.evaluate(SHEET_TEXT, built)
            assert shown == expected


@pytest.mark.parametrize("seed", range(3))
def test_no_change_is_lost_or_misplaced_and_the_sheet_is_that_of_the_text(visit, seed):
    world = World(visit, seed)
    actions = [world.edit_by_form, world.type, world.undo, world.change_on_disk] * 2
    actions += [world.undo, world.redo, world.save, world.reload, world.add_on_disk_while_editing]
    world.check()
    for _ in range(STEPS):
        tab, action = world.random.choice(world.tabs), world.random.choice(actions)
        print(world.tabs.index(tab), action.__name__)
        for each in world.tabs:
            each.page.evaluate("is => window.isInFront = is", each is tab)
        action(tab)
        world.check()
