"""Find what tests leave untested in a specification's steps, and write the missing tests.

With --wpt, WPT's tests are measured, and --out adds to them. Without it, opspec writes a whole suite and
measures that. A gap is no fault, so the exit status is 0.
"""

import argparse
from pathlib import Path

from opspec import console
from opspec.outputs import OutputFolder
from opspec.project import Project
from opspec.written_tests import published_tests, save_tests
from opspec_check.coverage.page import coverage_page
from opspec_check.coverage.result import measure
from opspec_model.errors import Location
from opspec_model.files.outputs import generated_folder
from opspec_model.files.text import write_text
from opspec_model.sources.bikeshed.spec import Spec


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.bs", help="the specification")
    parser.add_argument("--wpt", type=Path, metavar="PATH", help="a WPT checkout, or a folder of tests")
    parser.add_argument("--out", type=OutputFolder, metavar="DIR", help="write the missing tests here")
    parser.add_argument(
        "--page",
        type=OutputFolder,
        metavar="DIR",
        help="write the steps here as a page, coloured by coverage",
    )
    parser.add_argument(
        "--op", action="append", default=[], metavar="NAME", help="only this method; may be repeated"
    )
    parser.add_argument(
        "--json", action="store_true", help="print every step, side and limit as one document"
    )
    console.add_format_argument(parser)


def run(args: argparse.Namespace, project: Project) -> int:
    spec = Spec.read(args.file)
    files = published_tests(args.wpt, [name.rpartition(".")[2] for name in args.op]) if args.wpt else None
    result = measure(
        project.widest_model, spec, files, bool(args.out) or files is None, args.op, console.progress
    )
    summary = result.summary()
    if args.out:
        tests = {method.name: method.written for method in result.methods}
        summary.append(save_tests(args.out, "coverage", tests, args.wpt, removes_stale=not args.op))
    if args.page:
        with generated_folder(args.page, "coverage-page") as stage:
            write_text(stage / "coverage.html", coverage_page(result))
        summary.append(f"{Location(args.page / 'coverage.html')}: written")
    console.report(args, result.as_json, result.diagnostics(), summary, has_failed=False)
    return 2 if any(problem.severity == "error" for problem in result.problems) else 0
