"""The check and its report, as several commands run and show them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TextIO

from opspec import console
from opspec_check.check.jobs import check
from opspec_check.check.report import CheckReport
from opspec_check.formats.case_files import load_cases
from opspec_model import Model
from opspec_model.errors import Diagnostic, Location


def run_check(
    model: Model,
    ops: Sequence[str] = (),
    wpt: Sequence[Path] = (),
    search: Literal["usual", "deep"] | None = "usual",
    seed: int = 0,
) -> CheckReport:
    """Check the ops, with progress on standard error. `report.status` is the exit status."""
    for name in ops:
        model.op(name)
    files = load_cases(wpt, model, ops=ops)
    explained = any(problem.severity == "error" for problem in files.problems)
    if wpt and not explained and all(case.skip_reason for case in files.cases):
        files.problems.append(Diagnostic("--wpt found no case to run", Location(wpt[0])))
    return check(model, ops, files, search=search, seed=seed, progress=console.progress)


def show_report(report: CheckReport, format: str = "text", stream: TextIO | None = None) -> None:
    for diagnostic in report.diagnostics:
        console.show(diagnostic, format, stream)
    *details, total = report.summary()
    for line in details:
        print(console.printable(line), file=stream)
    print(console.paint(total, "error" if report.status else "success", stream), file=stream)
