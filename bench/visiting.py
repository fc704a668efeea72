"""A player's first visit to a site, against starting bare Pyodide in the same browser.

Each run has a new browser profile, so nothing is cached. It needs Chromium, npm and playwright.
"""

from __future__ import annotations

import shutil
import threading
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from time import perf_counter

from harness import Bench, Failure, Row, Timing, vdesign, within

_BARE_PAGE = """<!doctype html><script>
const worker = new Worker("worker.js", { type: "module" });
worker.onmessage = () => document.documentElement.append(document.createElement("article"));
</script>"""
_BARE_WORKER = """import { loadPyodide } from "./pyodide.mjs";
postMessage((await loadPyodide()).runPython("1 + 1"));"""


def run(bench: Bench) -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        raise Failure("there is no `chromium` on PATH")
    bench.once(vdesign("init", "campaign"))
    bench.once(vdesign("site", "campaign", "-o", "www/site"))
    (pyodide,) = (bench.folder / ".cache").glob("site/*/node_modules/pyodide")
    shutil.copytree(pyodide, bench.folder / "www/bare")
    bench.write("www/bare/index.html", _BARE_PAGE)
    bench.write("www/bare/worker.js", _BARE_WORKER)
    sizes: list[int] = []

    class Host(SimpleHTTPRequestHandler):
        def log_request(self, *_: object) -> None:
            path = Path(self.translate_path(self.path))
            sizes.append(path.stat().st_size if path.is_file() else 0)

        log_error = log_request

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=bench.folder / "www"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server, sync_playwright() as playwright:

        def visit(path: str) -> tuple[float, float]:
            with playwright.chromium.launch(executable_path=chromium) as browser:
                page = browser.new_page()
                sizes.clear()
                start = perf_counter()
                page.goto(f"http://127.0.0.1:{server.server_port}/{path}", wait_until="commit")
                page.wait_for_selector("article", state="attached", timeout=300_000)
                return perf_counter() - start, sum(sizes) / 1e6

        rounds = [[visit("site/design/"), visit("bare/")] for _ in range(bench.runs)]
        server.shutdown()
    ours, bare = (
        Timing(median(seconds for seconds, _ in runs), 0, max(size for _, size in runs), "")
        for runs in zip(*rounds, strict=True)
    )
    yield within("The first sheet, under house rules, against bare Pyodide", ours, bare, goal=1.5)
    loaded = ours.megabytes
    yield Row("Loaded by then, uncompressed", None, None, f"{loaded:.1f} MB", "20 MB", loaded <= 20)
