"""Tests on earlier revisions of the specification. `make test-upstream UPSTREAM=CLONE` runs them."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def upstream():
    folder = Path(os.environ.get("UPSTREAM", ""))
    if not ((folder / "index.bs").exists() and (folder / ".git").exists()):
        pytest.fail("set UPSTREAM to a clone of webmachinelearning/webnn, with its history", pytrace=False)
    return folder.resolve()


@pytest.fixture(scope="session")
def spec_at(upstream, tmp_path_factory):
    """`spec_at("c515210")` is a fresh copy of that revision's index.bs."""

    def check_out(revision):
        path = tmp_path_factory.mktemp("spec") / "index.bs"
        path.write_bytes(subprocess.check_output(["git", "show", f"{revision}:index.bs"], cwd=upstream))
        return path

    return check_out
