"""Run the real `vdesign serve` for a test."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic, sleep

import httpx
import pytest

# Nearly as many candidates as a search may have.
LONG_SEARCH = """gun "Long" {
  tl: 7..12
  bore: 5 mm..400 mm by 0.002 mm
  technology: any
  action: any
  barrel: any
  power: any
  where damage_dice >= 40
  minimize cost
}
"""


class Server:
    def __init__(self, process, address):
        self.process, self.address = process, address
        self.url, self.token = address.split("?token=")
        self.port = httpx.URL(self.url).port
        headers = {"Authorization": f"Bearer {self.token}"}
        self.client = httpx.Client(base_url=self.url, headers=headers, trust_env=False, timeout=120)

    def post(self, route, request=None, **more):
        return self.client.post(f"api/{route}", json=request or {}, **more)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(30) == 0

    def children(self):
        """The processes that it has started and that are still there."""
        lists = list(Path(f"/proc/{self.process.pid}/task").glob("*/children"))
        if not lists:
            pytest.skip("this system does not list a process's children in /proc")
        return [pid for each in lists for pid in each.read_text().split()]


def question(text, path="test.wpn", base=None, **more):
    return {"path": path, "copies": {path: {"base": base, "text": text}}} | more


@contextmanager
def serving(path, *options, port=0, **popen):
    """Ctrl+C must stop it cleanly, and it must have had nothing to complain of."""
    command = [sys.executable, "-m", "vdesign", "serve", str(path), "--port", str(port), *options]
    with (
        TemporaryFile("w+") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True, **popen
        ) as process,
    ):
        try:
            server = Server(process, re.search(r"http://\S+", process.stdout.readline())[0])
            with server.client:
                yield server
            server.stop()
        finally:
            process.kill()
            errors.seek(0)
            print(complaints := errors.read())
    assert complaints == ""


def eventually(condition):
    deadline = monotonic() + 30
    while not condition():
        assert monotonic() < deadline
        sleep(0.05)
