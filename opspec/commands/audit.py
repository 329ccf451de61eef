"""Execute the steps and the decompositions of any Bikeshed source, and search them for faults.

Each function that has an op's name runs verbatim, and is compared with that op's kernel.
Each method's steps run on generated calls, and are compared with the op's definition.
With --backend, a browser gets the calls that cover the steps, and computes generated graphs.
"""

import argparse
from pathlib import Path
from typing import Any

from opspec import console
from opspec.outputs import OutputFile, OutputFolder
from opspec.project import Project
from opspec_check.audit.baseline import Baseline
from opspec_check.audit.call_reports import CallAudit, audit_calls
from opspec_check.audit.in_browser import (
    DEEP_GRAPHS,
    USUAL_GRAPHS,
    BrowserAudit,
    audit_in_browser,
    write_reports,
)
from opspec_check.audit.result import audit
from opspec_check.backends.browser import open_browser
from opspec_check.backends.registry import BROWSER_BACKENDS
from opspec_check.calls.generation import THOROUGH, USUAL
from opspec_check.formats.case_files import case_files
from opspec_check.search.plan import DEEP, USUAL_DEPTH
from opspec_model import Model
from opspec_model.errors import InputError, Location
from opspec_model.files.outputs import write_generated_json
from opspec_model.sources.bikeshed.spec import Spec


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.bs", help="the spec")
    parser.add_argument(
        "--against", type=Path, metavar="OLD.bs", help="say what was fixed; fail only on what broke"
    )
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="findings to set aside")
    parser.add_argument(
        "--write-baseline", action="store_true", help="put every finding in that file, keeping its reasons"
    )
    parser.add_argument("--deep", action="store_true", help="search longer, and give the steps to a solver")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the search (default: 0)")
    parser.add_argument(
        "--save-cases", type=OutputFile, metavar="FILE", help="write the findings, for opspec run"
    )
    parser.add_argument(
        "--backend", metavar="NAME", help=f"also test a browser: {', '.join(BROWSER_BACKENDS)}"
    )
    parser.add_argument(
        "--out", type=OutputFolder, metavar="DIR", help="with --backend: write a report of each disagreement"
    )
    parser.add_argument(
        "--wpt", type=Path, metavar="PATH", help="with --backend: say whether WPT tests each disagreement"
    )
    parser.add_argument("--json", action="store_true", help="print every function and op with its findings")
    console.add_format_argument(parser)


def run(args: argparse.Namespace, project: Project) -> int:
    baseline = Baseline.read(args.baseline, may_be_new=args.write_baseline)

    if args.out and args.backend is None:
        raise InputError("--out holds the reports on a browser, so it needs --backend")
    if args.wpt and args.backend is None:
        raise InputError("--wpt is for the disagreements with a browser, so it needs --backend")
    model = project.widest_model
    # The browser comes first, so that a missing one costs no audit.
    in_browser = () if args.backend is None else _in_browser(args, model)
    result = audit(
        model,
        args.file,
        args.against,
        DEEP if args.deep else USUAL_DEPTH,
        args.seed,
        console.progress,
        baseline=baseline,
        effort=THOROUGH if args.deep else USUAL,
        runs_unchanged=args.json or args.write_baseline,
    )
    if args.write_baseline:
        result.write_baseline(args.baseline)
    if args.save_cases:
        write_generated_json(args.save_cases, result.cases_text())

    written = (
        [f"{Location(args.baseline)}: written; give each new entry its reason"] if args.write_baseline else []
    )
    found = [diagnostic for part in (*in_browser, result) for diagnostic in part.diagnostics()]
    summary = [*written, *result.summary(), *(part.summary() for part in in_browser)]
    more: dict[str, Any] = {}
    for part in (part.as_json() for part in in_browser):
        more |= part | {"disagreements": [*more.get("disagreements", ()), *part["disagreements"]]}
    return console.report(args, lambda: result.as_json() | more, found, summary, result.has_failed)


def _in_browser(args: argparse.Namespace, model: Model) -> tuple[CallAudit, BrowserAudit]:
    spec, count = Spec.read(args.file), DEEP_GRAPHS if args.deep else USUAL_GRAPHS
    wpt = case_files(args.wpt) if args.wpt else None
    with open_browser(args.backend) as browser:
        calls = audit_calls(model, spec, browser, wpt, args.seed, console.progress)
        graphs = audit_in_browser(model, spec, browser, count, args.seed, console.progress)
    if args.out:
        write_reports(args.out, [*graphs.disagreements, *(x.page for x in calls.reports if x.page)])
    return calls, graphs
