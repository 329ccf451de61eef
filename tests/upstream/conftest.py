"""Tests on the real specification, at commit c515210, and on WPT's real files. `.ci/run` runs them."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from real_spec import folder_of


@pytest.fixture(scope="session")
def upstream():
    return folder_of("UPSTREAM", "webnn", "index.bs")


@pytest.fixture(scope="session")
def wpt():
    return folder_of("WPT", "wpt", "webnn/conformance_tests")


@pytest.fixture(scope="session")
def spec_copy(upstream, tmp_path_factory):
    """`spec_copy()` is a fresh copy of index.bs, in a folder of its own."""
    return lambda: Path(shutil.copyfile(upstream / "index.bs", tmp_path_factory.mktemp("spec") / "index.bs"))


@pytest.fixture(scope="session")
def complaints(upstream, tmp_path_factory):
    """What Bikeshed and then upstream's lint say of a source. The lint exits with 0 on some errors."""
    tools = tmp_path_factory.mktemp("lint")
    for name in ("lint.mjs", "package.json"):
        shutil.copyfile(upstream / "tools" / name, tools / name)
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
