"""Test each op's cases, its decomposition (its snippet) and its steps.

With no OP, check them all. Each op's own cases always run; --wpt adds the cases that use it.
Each decomposition is then searched for inputs on which it goes wrong, and the steps that opspec prints
are run on generated calls and held to the builder.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from opspec import console
from opspec.checking import run_check, show_report
from opspec.outputs import OutputFile
from opspec.project import Project
from opspec_check.backends.registry import CASE_BACKENDS
from opspec_check.check.on_backend import check_on_backend
from opspec_check.check.report import CheckReport
from opspec_check.real_runtimes.runners import runner_on
from opspec_check.search.report import unaccepted_text
from opspec_model.files.outputs import write_generated_json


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
    parser.set_defaults(search="usual")
    parser.add_argument("--seed", type=_seed, default=0, metavar="N", help="of the search (default: 0)")
    parser.add_argument(
        "--save-cases", type=OutputFile, metavar="FILE", help="write what the search finds, for opspec run"
    )
    parser.add_argument(
        "--backend",
        metavar="NAME",
        help=f"also run the cases on a real runtime: {', '.join(CASE_BACKENDS)}",
    )
    parser.add_argument("--strict", action="store_true", help="fail on warnings too, such as tolerance drift")
    parser.add_argument("--json", action="store_true", help="print every verdict and the counts for each op")
    console.add_format_argument(parser)


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number, 0 or more")
    return int(text)


def run(args: argparse.Namespace, project: Project) -> int:
    if args.backend is None:
        report = run_check(project.model, args.ops, args.wpt, args.search, args.seed)
    else:
        report = _with_backend(args, project)
    # Such a snippet is still right, so the commands that build from it only warn.
    report = replace(report, unrequired=[replace(fault, severity="error") for fault in report.unrequired])
    if args.save_cases:
        write_generated_json(args.save_cases, unaccepted_text(report.search_reports))
    status = report.status or int(args.strict and report.has_warnings)
    if args.json:
        console.print_json(report.as_data() | {"status": status})
    show_report(report, args.format, sys.stderr if args.json else sys.stdout)
    return status


def _with_backend(args: argparse.Namespace, project: Project) -> CheckReport:
    # The backend starts first, so that a missing one costs no check.
    with runner_on(args.backend, project.model) as runner:
        report = run_check(project.model, args.ops, args.wpt, args.search, args.seed)
        jobs = [(case, tuple(verdict.via for verdict in result.verdicts)) for case, result in report.results]
        return replace(
            report, on_backend=check_on_backend(runner, report.ops.values(), jobs, console.progress)
        )
