import importlib.util
import json
import multiprocessing
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from real_spec import NO_SHARED

from opspec.cli import main
from opspec.project import BUNDLED, Project
from opspec_check.backends.browser import open_browser

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")

NO_GPU = "needs an NVIDIA GPU and PyTorch"
NO_HISTORY = "needs the project's git history"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything but these three, so any other skip there is a hole."""
    report = yield
    is_excused = any(reason in str(report.longrepr) for reason in (NO_GPU, NO_SHARED, NO_HISTORY))
    if os.environ.get("OPSPEC_FORBID_SKIPS") and report.skipped and not is_excused:
        report.outcome, report.longrepr = "failed", f"no test may skip here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def model():
    return Project().model


@pytest.fixture(scope="module")
def one_project():
    """Loading the definitions for each command would take most of the time."""
    project = Project()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Project, "find", lambda *_: project)
        yield


@pytest.fixture(scope="session")
def shared():
    folder = BUNDLED.parent / "shared"
    if not (folder / "wpt").is_dir():
        pytest.skip(NO_SHARED)
    return folder


@pytest.fixture(scope="session")
def needs():
    """`needs("onnxruntime")` skips the test unless those modules are installed."""

    def skip_without(*modules):
        for module in modules:
            if importlib.util.find_spec(module) is None:
                pytest.skip(f"needs the package {module}")

    return skip_without


@pytest.fixture(params=["fork", "spawn"])
def either_start(request, monkeypatch):
    """Runs a test with workers as Linux starts them, and as macOS and Windows do."""
    if request.param not in multiprocessing.get_all_start_methods():
        pytest.skip(f"needs a system that can {request.param}")
    monkeypatch.setenv("OPSPEC_START_METHOD", request.param)


@pytest.fixture(scope="session")
def gpu():
    if importlib.util.find_spec("torch") is None or not importlib.import_module("torch").cuda.is_available():
        pytest.skip(NO_GPU)


@pytest.fixture(scope="session")
def browser(needs):
    """Playwright's handle on a headless Chromium."""
    needs("playwright")
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def webnn_browser(needs):
    """The tests know the faults of one build of Chromium, so no other browser will do."""
    needs("playwright")
    if "chromium-158" not in os.environ.get("OPSPEC_CHROMIUM", ""):
        pytest.skip("needs the pinned Chromium: source .ci/backends.sh")
    with open_browser() as opened:
        yield opened


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """`cli("check", "relu")` runs a command in this process."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def opdefs(tmp_path):
    """A copy of the bundled definitions, to edit and pass to `--opdefs`."""
    return Path(shutil.copytree(BUNDLED / "opdefs", tmp_path / "opdefs"))


@pytest.fixture
def make_case():
    """`make_case("add", [1, 2], [3, 4], expect=[4, 6])`: a case of one op on vectors, in the JSON format."""

    def make(op, *inputs, expect=None, data_type="float32", options=None, **keys):
        def tensor(data):
            descriptor = {"shape": [len(data)] if isinstance(data, list) else [], "dataType": data_type}
            return data if isinstance(data, dict) else {"data": data, "descriptor": descriptor}

        tensors = {f"x{index}": tensor(data) for index, data in enumerate(inputs)}
        arguments = [{name: name} for name in tensors] + ([{"options": options}] if options else [])
        graph = {"inputs": tensors, "operators": [{"name": op, "arguments": arguments, "outputs": "y"}]}
        if expect is not None:
            graph["expectedOutputs"] = {"y": tensor(expect)}
        return {"name": f"a case of {op}", **keys, "graph": graph}

    return make


@pytest.fixture
def case_file(tmp_path):
    """`case_file(case, ...)` writes them to a JSON file, the first on line 2, and returns its path."""

    def write(*cases, name="cases.json"):
        path = tmp_path / name
        path.write_text('{"cases": [\n' + ",\n".join(map(json.dumps, cases)) + "\n]}", encoding="utf-8")
        return path

    return write
