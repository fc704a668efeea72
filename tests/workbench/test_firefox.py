"""From a new design to a saved file, in Firefox."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select
from serving import eventually, serving
from support import design

FIREFOX, DRIVER = shutil.which("firefox"), shutil.which("geckodriver")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (FIREFOX and DRIVER), reason="no `firefox` and `geckodriver` on PATH"),
]


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = FIREFOX
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as driver:
        driver.implicitly_wait(30)
        driver.set_window_size(1280, 900)
        yield driver


def test_a_new_design_is_edited_undone_saved_and_followed(firefox, tmp_path):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def shows(selector, words):
        eventually(lambda: words in find(selector).text)

    def replace(selector, *keys):
        find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, *keys)

    saved = tmp_path / "weapons/mine.wpn"
    with serving(tmp_path) as server:
        firefox.get(server.address)
        find(".starters button").click()
        find("body[aria-busy=false]")
        replace("#name", "Fox gun", Keys.TAB)
        replace("#input-bore", "20")
        Select(find("#input-barrel")).select_by_value("short")
        shows("#sheet", "short barrel")
        find("#text-tab").click()
        find("#source").send_keys(Keys.CONTROL, Keys.END, Keys.NULL, "# mine x")
        shows("#marks .comment", "# mine x")
        find("#source").send_keys(Keys.CONTROL, "z", "s")
        find("#save-dialog[open]")
        replace("#save-name", "weapons/mine", Keys.ENTER)
        shows("#state", "Saved")

        gun = design(saved)
        assert (gun.name, gun.inputs["bore"], gun.inputs["barrel"]) == ("Fox gun", 20, "short")
        assert "# mine" in saved.read_text() and "# mine x" not in saved.read_text()
        saved.write_text(saved.read_text().replace("20 mm", "25 mm"))
        shows("#sheet", "25 mm")
