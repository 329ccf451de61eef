"""Tests on the real specification and on WPT's real files. `make test-upstream` runs them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

KNOWN_REVISION = "c515210"


def folder_from(variable, needed):
    folder = Path(os.environ.get(variable, ""))
    if not (os.environ.get(variable) and (folder / needed).exists()):
        pytest.fail(f"set {variable} to a checkout that has {needed}", pytrace=False)
    return folder.resolve()


@pytest.fixture(scope="session")
def upstream():
    """A clone of webmachinelearning/webnn, with its history."""
    return folder_from("UPSTREAM", "index.bs")


@pytest.fixture(scope="session")
def wpt():
    return folder_from("WPT", "webnn/conformance_tests")


@pytest.fixture(scope="session")
def spec_at(upstream, tmp_path_factory):
    """`spec_at("c515210")` is a fresh copy of that revision's index.bs."""

    def check_out(revision=KNOWN_REVISION):
        path = tmp_path_factory.mktemp("spec") / "index.bs"
        path.write_bytes(subprocess.check_output(["git", "show", f"{revision}:index.bs"], cwd=upstream))
        return path

    return check_out


@pytest.fixture(scope="session")
def complaints(upstream, tmp_path_factory):
    """What Bikeshed and then upstream's lint say of a source. The lint exits with 0 on some errors."""
    tools = Path(shutil.copytree(upstream / "tools", tmp_path_factory.mktemp("lint") / "tools"))
    subprocess.run(["npm", "install", "--silent", "--no-audit", "--ignore-scripts"], cwd=tools, check=True)

    def run(path):
        bikeshed = [sys.executable, "-m", "bikeshed", "--no-update", "--quiet", "--die-on=warning", "spec"]
        for command in ([*bikeshed, path.name, "index.html"], ["node", tools / "lint.mjs"]):
            done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True)
            said = (done.stdout + done.stderr).replace("Linting succeeded.", "").strip()
            if said or done.returncode:
                return said or f"it ended with status {done.returncode}"
        return ""

    return run
