"""Run kernels and decompositions against their cases, and against each other.

With no OP, check them all. Each op's own cases always run; --wpt adds the cases that use it.
Each decomposition is then searched for inputs on which it goes wrong.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TextIO

from opspec import console
from opspec.project import Project
from opspec_gen.errors import Diagnostic, Location
from opspec_gen.files import write_text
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
    depth = parser.add_mutually_exclusive_group()
    depth.add_argument(
        "--deep", action="store_const", const="deep", dest="search", help="search longer for failing inputs"
    )
    depth.add_argument(
        "--no-search", action="store_const", const=None, dest="search", help="run the cases only"
    )
    parser.set_defaults(search="quick")
    parser.add_argument("--seed", type=_seed, default=0, metavar="N", help="of the search (default: 0)")
    parser.add_argument(
        "--save-cases", type=Path, metavar="FILE", help="write what the search finds, for opspec run"
    )
    parser.add_argument("--strict", action="store_true", help="fail on warnings too, such as tolerance drift")
    parser.add_argument("--json", action="store_true", help="print every verdict and the counts for each op")
    console.add_format_argument(parser)


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number, 0 or more")
    return int(text)


def run(args: argparse.Namespace, project: Project) -> int:
    report = run_check(project.model, args.ops, args.wpt, args.search, args.seed)
    if args.save_cases:
        from opspec_check.search import cases_text

        write_text(args.save_cases, cases_text(report.search_reports))
    status = report.status or int(args.strict and report.has_warnings)
    if args.json:
        console.print_json(report.as_data() | {"status": status})
    show_report(report, args.format, sys.stderr if args.json else sys.stdout)
    return status


def run_check(
    model: Model,
    ops: Sequence[str] = (),
    wpt: Sequence[Path] = (),
    search: Literal["quick", "deep"] | None = "quick",
    seed: int = 0,
) -> "Report":
    """Check, with progress on standard error. `report.status` is the exit status."""
    # There is a worker for each processor already, and numpy's idle threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from opspec_check.cases.files import load_cases
    from opspec_check.check import check

    for name in ops:
        model.op(name)
    files = load_cases(wpt, model)
    explained = any(problem.severity == "error" for problem in files.problems)
    if wpt and not explained and all(case.skip_reason for case in files.cases):
        files.problems.append(Diagnostic("--wpt found no case to run", Location(wpt[0])))
    return check(model, ops, files, search=search, seed=seed, progress=console.progress)


def show_report(report: "Report", format: str = "text", stream: TextIO | None = None) -> None:
    for diagnostic in report.diagnostics:
        console.show(diagnostic, format, stream)
    *details, total = report.summary()
    for line in details:
        print(console.printable(line), file=stream)
    print(console.paint(total, "error" if report.status else "success", stream), file=stream)
