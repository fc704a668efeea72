import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import is_hypothesis_test, settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Keep the tests' cache apart from the user's."""
    os.environ.setdefault("VDESIGN_CACHE", str(config.rootpath / ".pytest_cache" / "vdesign"))
    for name in ("FORCE_COLOR", "NO_COLOR"):
        os.environ.pop(name, None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The quick subset is every test that is not slow, starts no process and draws no cases."""
    for item in items:
        is_long = item.get_closest_marker("slow") or is_hypothesis_test(item.obj)
        if not (is_long or "run" in item.fixturenames):
            item.add_marker("quick")


@pytest.fixture(scope="module")
def firefox():
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("no `firefox` and `geckodriver` on PATH")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = program
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as opened:
        opened.implicitly_wait(30)
        opened.set_window_size(1280, 900)
        yield opened


@pytest.fixture
def write(tmp_path):
    """Put a file in the folder in which `run` runs."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def run(tmp_path):
    """Run the real command. Whatever the input, it must not end in a traceback."""

    def run(*arguments, stdin="", cwd=tmp_path, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "vdesign", *map(str, arguments)],
            input=stdin,
            cwd=cwd,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
