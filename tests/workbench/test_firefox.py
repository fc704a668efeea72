"""From a new design to a saved file, in Firefox."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from serving import eventually, serving
from support import design

pytestmark = pytest.mark.slow


def test_a_new_design_is_edited_undone_saved_and_followed(firefox, tmp_path):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def shows(selector, words):
        eventually(lambda: words in find(selector).text)

    def control(*keys):
        ActionChains(firefox).key_down(Keys.CONTROL).send_keys(*keys).key_up(Keys.CONTROL).perform()

    def replace(selector, *keys):
        find(selector).click()
        control("a")
        ActionChains(firefox).send_keys(*keys).perform()

    saved = tmp_path / "weapons/mine.wpn"
    with serving(tmp_path) as server:
        firefox.get(server.address)
        find(".starters button").click()
        find("body[aria-busy=false]")
        replace("#name", "Fox gun", Keys.TAB)
        replace("#input-bore", "14")
        Select(find("#input-barrel")).select_by_value("short")
        shows("#sheet", "short barrel")
        find("#text-tab").click()
        find("#source").click()
        control(Keys.END)
        ActionChains(firefox).send_keys("# mine x").perform()
        shows("#marks .comment", "# mine x")
        control("z", "s")
        find("#save-dialog[open]")
        replace("#save-name", "weapons/mine", Keys.ENTER)
        shows("#state", "Saved")

        gun = design(saved)
        assert (gun.name, gun.inputs["bore"], gun.inputs["barrel"]) == ("Fox gun", 14, "short")
        assert "# mine" in saved.read_text() and "# mine x" not in saved.read_text()
        saved.write_text(saved.read_text().replace("14 mm", "15 mm"))
        shows("#sheet", "15 mm")
