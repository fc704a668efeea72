"""What `vdesign serve` adds to the answers: its secret, its guards, and its processes."""

import json
import os
import pty
import re
import resource
import signal
import socket
import subprocess
import sys
from base64 import b64decode

import httpx
import pytest
from serving import LONG_SEARCH, eventually, question, serving
from support import gun

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "rifle.wpn").write_text(gun())
    return folder


@pytest.fixture(scope="module")
def server(folder):
    """No test of this server may write anything."""
    with serving(folder) as server:
        yield server
    assert {each.name: each.read_text() for each in folder.iterdir()} == {"rifle.wpn": gun()}


def last_message(response):
    return json.loads(response.text.splitlines()[-1])


@pytest.mark.parametrize("route", ["save", "view", "read", "library", "jobs/download"])
@pytest.mark.parametrize("secret", ["", "Bearer ", "Bearer wrong", b"Bearer \xe9"])
def test_nothing_is_answered_without_the_secret(server, route, secret):
    asked = question("changed", "rifle.wpn", gun())

    response = server.post(route, asked, headers={"Authorization": secret.strip()})

    assert response.status_code == 401 and "Test" not in response.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "127.0.0.1.example.com"},
        {"Host": "localhost:80@example.com"},
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_foreign_headers_are_rejected(server, headers):
    assert server.client.get("", headers=headers).status_code == 403
    assert server.post("save", question(gun()), headers=headers).status_code == 403


def test_localhost_is_its_own_name(server):
    host = f"localhost:{server.port}"
    headers = {"Host": host, "Origin": f"http://{host}"}

    assert server.url.startswith("http://127.0.0.1:")
    assert server.post("view", question(gun()), headers=headers).status_code == 200


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        "{}",
        '{"path": "a.wpn", "design": "x"}',
        '{"path": "a\\u0000.wpn"}',
        '{"path": "\\ud83d.wpn"}',
        '{"path": "rifle.wpn", "edit": {"action": "explode"}}',
        '{"path": "rifle.wpn", "edit": {"action": "with", "name": "nothing"}}',
    ],
)
@pytest.mark.parametrize("route", ["view", "working"])
def test_a_bad_request_is_refused(server, route, body):
    assert server.client.post(f"api/{route}", content=body).status_code in (400, 422)


def test_half_an_emoji_is_no_fault(server):
    body = json.dumps(question(gun("description: \ud83d")))

    assert server.client.post("api/view", content=body).status_code == 200


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(tmp_path):
    """Python takes this mapping from the Windows registry."""
    mapping = 'import mimetypes; mimetypes.add_type("text/plain", ".js")'
    (tmp_path / "sitecustomize.py").write_text(mapping)

    with serving(tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}) as server:
        script = server.client.get("scripts/main.js")

    assert script.headers["content-type"].startswith("text/javascript")


def test_a_busy_port_gets_a_clear_message(run):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        done = run("serve", "--port", port)

    assert done.returncode == 2
    assert f"port {port} is busy" in done.stderr and "--port" in done.stderr


def test_read_only_saves_nothing(folder):
    with serving(folder, "--read-only") as server:
        assert not server.post("library").json()["can"]["save"]
        assert "read-only" in server.post("save", question("", "rifle.wpn", gun())).text


def test_a_save_that_runs_out_of_room_leaves_the_file_whole(folder):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    with serving(folder, preexec_fn=limit_files) as server:
        refusal = server.post("save", question(gun("#" * 5000), "rifle.wpn", gun()))

    assert refusal.status_code == 422 and "cannot write" in refusal.text
    assert [each.read_text() for each in folder.iterdir()] == [gun()]


def test_a_terminal_opens_the_browser_with_a_code_that_works_once(tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o700)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "vdesign", "serve", tmp_path, "--port", "0"]

    with subprocess.Popen(
        command, stdout=theirs, env=os.environ | {"BROWSER": str(browser)}
    ) as run:
        try:
            eventually(lambda: opened.exists() and opened.read_text())
            token = re.search(r"token=(\S+)", os.read(ours, 1000).decode())[1]
            start = opened.read_text().strip()
            places = [httpx.get(start, trust_env=False).headers["location"] for _ in range(2)]
        finally:
            run.send_signal(signal.SIGINT)

    assert token not in start and places == [f"/?token={token}", "/"]


def test_a_search_neither_blocks_edits_nor_outlives_its_reader(server):
    with server.client.stream("POST", "api/jobs/search", json=question(LONG_SEARCH)) as response:
        lines = response.iter_lines()
        assert json.loads(next(lines))["progress"] < 1
        assert server.post("view", question(gun())).json()["sheet"]
        assert len(server.children()) == 1

    eventually(lambda: not server.children())


def test_the_gcs_download_is_the_commands(server, run, write):
    write("test.wpn", gun())

    message = last_message(server.post("jobs/download", question(gun(), options={"format": "gcs"})))

    printed = run("build", "test.wpn", "--format=gcs").stdout
    assert b64decode(message["result"]["content"]).decode() == printed
