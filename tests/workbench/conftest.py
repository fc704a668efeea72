import shutil

import pytest
from browsing import launched, visiting
from serving import serving


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with serving(folder) as server:
        yield server, folder


@pytest.fixture
def visit(browser, served):
    """A first visit to an empty folder."""
    server, folder = served
    shutil.rmtree(folder)
    folder.mkdir()
    with visiting(browser, server, folder) as visit:
        yield visit
