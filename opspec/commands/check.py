"""Run kernels and decompositions against their cases, and against each other.

With no OP, check them all. Each op's own cases always run; --wpt adds the cases that use it.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from opspec import console
from opspec.project import Project
from opspec_gen.errors import Diagnostic, Location
from opspec_gen.model import Model

if TYPE_CHECKING:
    from opspec_check.check import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ops", nargs="*", metavar="OP", help="ops to check")
    parser.add_argument(
        "--wpt",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="more cases: a JSON or .any.js file, a folder of them, or a WPT checkout; may be repeated",
    )
    parser.add_argument("--strict", action="store_true", help="fail on warnings too, such as tolerance drift")
    parser.add_argument("--json", action="store_true", help="print every verdict and the counts for each op")
    console.add_format_argument(parser)


def run(args: argparse.Namespace, project: Project) -> int:
    report = run_check(project.model, args.ops, args.wpt)
    status = report.status or int(args.strict and report.has_warnings)
    if args.json:
        console.print_json(report.as_data() | {"status": status})
    show_report(report, args.format, sys.stderr if args.json else sys.stdout)
    return status


def run_check(model: Model, ops: Sequence[str] = (), wpt: Sequence[Path] = ()) -> "Report":
    """Check, with progress on standard error. `report.status` is the exit status."""
    from opspec_check.cases.files import load_cases
    from opspec_check.check import check

    for name in ops:
        model.op(name)
    files = load_cases(wpt, model)
    if wpt and not files.cases:
        files.problems.append(Diagnostic("--wpt found no case to run", Location(wpt[0])))
    return check(model, ops, files, progress=console.progress)


def show_report(report: "Report", format: str = "text", stream: TextIO | None = None) -> None:
    for diagnostic in report.diagnostics:
        console.show(diagnostic, format, stream)
    *details, total = report.summary()
    for line in details:
        print(console.printable(line), file=stream)
    print(console.paint(total, "error" if report.status else "success", stream), file=stream)
