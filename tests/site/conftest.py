import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vdesign.base.diagnostics import UsageError
from vdesign.site.runtime import runtime


@pytest.fixture(scope="session")
def pyodide():
    """Fetched and compiled once. CI must have it."""
    if not shutil.which("npm"):
        pytest.skip("needs Node.js and npm")
    try:
        runtime(print)
    except UsageError as reason:
        if "cannot fetch" not in str(reason):
            raise
        pytest.skip(str(reason))


class Host(SimpleHTTPRequestHandler):
    """As poor a host as there is: it knows only the oldest types, and allows no caching."""

    def guess_type(self, path):
        known = {
            "html": "text/html",
            "js": "text/javascript",
            "css": "text/css",
            "svg": "image/svg+xml",
        }
        return known.get(path.rpartition(".")[2], "text/plain")

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_request(self, *_):
        self.server.asked.append(self.path)

    def handle(self):
        if self.server.is_up:
            super().handle()


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """Serves a folder on this machine. Sites go in folders under it."""
    folder = tmp_path_factory.mktemp("www")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=folder)) as server:
        server.folder, server.asked, server.is_up = folder, [], True
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
