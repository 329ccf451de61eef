"""`opspec coverage` of WPT, and the writing of a whole suite, beside Bikeshed on the same file."""

import tempfile
from pathlib import Path
from typing import Any

from opspec_evidence.bench._commands import Timed, bikeshed_on, compared, report_of
from opspec_model.sources.bikeshed.spec import source_in


def run(upstream: Path | None = None, wpt: Path | None = None) -> dict[str, Any]:
    if upstream is None or wpt is None:
        return {}
    source = source_in(upstream)
    coverage = ("opspec", "coverage", source)
    of_wpt = (*coverage, "--wpt", wpt)
    with tempfile.TemporaryDirectory(prefix="opspec-") as name:
        missing, suite = (*of_wpt, "--out", Path(name, "missing")), (*coverage, "--out", Path(name, "suite"))
        commands = {
            "wpt": Timed("The coverage of WPT", of_wpt, 2),
            "oneOp": Timed("The coverage of conv2d by WPT", (*of_wpt, "--op", "conv2d")),
            "missing": Timed("Writing what WPT lacks", missing, is_long=True),
            "suite": Timed("Writing the whole suite", suite, 20, is_long=True),
        }
        return compared(bikeshed_on(source, Path(name)), commands)


def report(result: dict[str, Any]) -> str:
    return report_of(result, "--upstream, a clone of the specification, and --wpt")
