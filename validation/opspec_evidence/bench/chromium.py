"""WPT's conformance cases in a browser: by `opspec run`, and by WPT's own harness."""

import json
import time
from pathlib import Path
from typing import Any

from opspec_check.backends.registry import BROWSER_BACKENDS, installed_entry
from opspec_check.backends.worker import Worker
from opspec_check.formats.case_files import load_cases
from opspec_evidence.bench._commands import Timed
from opspec_model import Model
from opspec_model.errors import InputError

_TARGET = 0.5
_LABELS = {
    "harness": "WPT's harness, each file in a new tab",
    "oneTab": "WPT's harness, all files in one tab",
    "opspec": "opspec run --backend chromium",
}


def run(model: Model, wpt: Path | None = None) -> dict[str, Any]:
    if wpt is None or not (wpt / "resources/testharness.js").is_file():
        return {"notRun": "it needs --wpt, a checkout of WPT that has resources/testharness.js"}
    cases = load_cases([wpt / "webnn/conformance_tests"], model).cases
    files = sorted({location.path for case in cases if (location := case.locate())})
    try:
        runs = {key: _by_harness(wpt, files, key == "harness") for key in ("harness", "oneTab")}
    except InputError as error:
        return {"notRun": str(error)}
    # The browser fails some cases, so the command ends with status 1.
    command = Timed(_LABELS["opspec"], ("opspec", "run", *files, "--backend", "chromium"), worst_status=1)
    ours = min(command.measure().seconds for _ in range(3))
    seconds = {key: taken for key, (taken, _) in runs.items()} | {"opspec": ours}
    return {
        "files": len(files),
        "cases": len(cases),
        "harnessTests": runs["harness"][1],
        "labels": _LABELS,
        "seconds": seconds,
        "meetsTargets": seconds["opspec"] <= _TARGET * seconds["harness"],
    }


def _by_harness(wpt: Path, files: list[Path], in_new_tab: bool) -> tuple[float, int]:
    """Return the best of three times, with the browser's start, and the number of tests."""
    settings, times = installed_entry("chromium", BROWSER_BACKENDS).settings, []
    for _ in range(3):
        start = time.perf_counter()
        with Worker("opspec_check.backends.testharness.Testharness", settings=settings) as worker:
            tests = sum(len(json.loads(worker.call("run_file", wpt, file, in_new_tab))) for file in files)
        times.append(time.perf_counter() - start)
    return min(times), tests


def report(result: dict[str, Any]) -> str:
    if "notRun" in result:
        return f"Not run: {result['notRun']}."
    seconds = result["seconds"]
    lines = [
        f"{label:40}{seconds[key]:7.2f} s{seconds[key] / seconds['harness']:7.2f}"
        for key, label in _LABELS.items()
    ]
    return "\n".join(
        [*lines, f"Target: {_TARGET} of the first. {'It is met.' if result['meetsTargets'] else 'NOT MET.'}"]
    )
