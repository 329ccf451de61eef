"""Execute the steps and the decompositions of any Bikeshed source, and search them for faults.

Each function that has an op's name runs verbatim, and is compared with that op's kernel.
Each method's steps run on generated calls, and are compared with the op's definition.
"""

import argparse
from pathlib import Path

from opspec import console
from opspec.outputs import OutputFile
from opspec.project import Project
from opspec_check.audit.baseline import Baseline
from opspec_check.audit.result import audit
from opspec_check.calls.generation import THOROUGH, USUAL
from opspec_check.search.plan import AUDIT, DEEP
from opspec_model.errors import Location
from opspec_model.files.outputs import write_generated_json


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
    parser.add_argument("--json", action="store_true", help="print every function and op with its findings")
    console.add_format_argument(parser)


def run(args: argparse.Namespace, project: Project) -> int:
    baseline = Baseline.read(args.baseline, may_be_new=args.write_baseline)

    model = project.widest_model
    result = audit(
        model,
        args.file,
        args.against,
        DEEP if args.deep else AUDIT,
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
    return console.report(
        args, result.as_json, result.diagnostics(), [*written, *result.summary()], result.has_failed
    )
