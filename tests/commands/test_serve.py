"""Against servers that the tests start, on a free loopback port."""

import http.client
import os
import re
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from opspec.serve.server import Server, State

PATIENCE_MS = 180_000


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    for name in ("secret.txt", "out/.stage/secret.txt", "out/one/index.html", "out/webnn.idl"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"text of {name}")
    (folder / "out/link.txt").symlink_to(folder / "secret.txt")
    with Server(folder / "out", 0) as server:
        server.state = State(("one", "unbuilt"), building=False, failed=True, messages="<b>$version</b>")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def get(server, path, **headers):
    with closing(http.client.HTTPConnection(*server.server_address)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_it_is_for_this_machine_only(server):
    assert server.server_address[0] == "127.0.0.1"
    assert get(server, "/webnn.idl", Host="localhost:9") == (200, "text of out/webnn.idl")
    assert get(server, "/webnn.idl", Host="localhost.example")[0] == 403


@pytest.mark.parametrize(
    "path",
    ["/../secret.txt", "/one/%2e%2e/..%2fsecret.txt", "/link.txt", "/.stage/secret.txt", "/%00", "/two/"],
)
def test_it_serves_only_the_output(server, path):
    assert get(server, path)[0] == 404


@pytest.mark.parametrize("path", ["/", "/one/", "/unbuilt/index.html"])
def test_every_page_shows_the_failure_as_text(server, path):
    status, page = get(server, path)
    assert (status, "&lt;b&gt;$version&lt;/b&gt;" in page) == (200, True)


def test_a_busy_port_and_a_misspelt_name_are_refused(server, cli):
    assert "choose another with --port" in cli("serve", "--port", server.server_address[1]).err
    assert "did you mean 'accumulation-precision'" in cli("serve", "accumulation", "--port", 0).err


def test_a_page_follows_the_edits_of_a_new_project(tmp_path, cli, browser, monkeypatch):
    from playwright.sync_api import expect

    root, scratch = tmp_path / "my project", tmp_path / "scratch"
    scratch.mkdir()
    cli("init", root)
    monkeypatch.chdir(root)
    cli("new", "proposal", "leaky-abs")
    cli("new", "op", "leakyAbs")
    definition, prose = root / "opdefs/leakyAbs.yaml", root / "spec/leaky-abs/index.bs"
    good = {path: path.read_text("utf-8") for path in (definition, prose)}

    def save(path, old="", new=""):
        path.write_text(good[path].replace(old, new), "utf-8")

    def shows(selector, text):
        expect(page.locator(selector)).to_contain_text(text, timeout=PATIENCE_MS, use_inner_text=True)

    save(definition, "    formula:", "\tformula:")
    command = [sys.executable, "-m", "opspec", "serve", "--port", "0"]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            page = browser.new_page()
            page.goto(re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0])
            shows("#opspec-messages", re.compile(r"leakyAbs.yaml:\d+: error: a tab indents this line"))

            save(definition, "name: the magnitude", "name: <i>sign</i>")
            definition.write_text(definition.read_text("utf-8").replace("builder.abs(x)", "x"), "utf-8")
            shows("#opspec-messages", 'in the case "<i>sign</i>"')

            save(prose, "which models", "[=no such term=]")
            save(definition)
            shows("#opspec-messages", re.compile(r"index.bs:6: error: Bikeshed: .*no such term"))

            save(prose, "which models", "which networks")
            shows("main", "Say which networks need this")
            shows("main", "builder.abs(x)")
            expect(page.locator("#opspec-messages")).to_be_hidden()
            page.close()
        finally:
            process.terminate()
    assert (process.returncode, list(scratch.iterdir())) == (0, [])
