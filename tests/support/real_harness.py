"""Runs a kit's files under WPT's own harness, on the pinned Chromium's own WebNN."""

import json
import shutil

from opspec_check.backends.worker import Worker
from opspec_gen.patch.selection import CONFORMANCE


def results_in_chromium(files, wpt, scratch):
    """Each test's status, by its name."""
    for folder in ("resources", "webnn/resources"):
        (scratch / folder).mkdir(parents=True, exist_ok=True)
        for file in (wpt / folder).glob("*.js*"):
            shutil.copyfile(file, scratch / folder / file.name)
    results = {}
    with Worker("opspec_check.backends.testharness.Testharness", settings=("cpu",)) as worker:
        for file in files:
            folder = (
                scratch
                / "webnn"
                / ("conformance_tests" if file.parent.name == CONFORMANCE else "validation_tests")
            )
            folder.mkdir(exist_ok=True)
            tests = json.loads(worker.call("run_file", scratch, folder / shutil.copy(file, folder)))
            results |= {name: status for name, status, _ in tests}
    return results
