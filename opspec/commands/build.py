"""Check the decompositions, then write the proposals as HTML.

With no name, every proposal. Nothing is written unless all of it succeeds.
"""

import argparse
from pathlib import Path

from opspec import console
from opspec.jobs import build_proposals, load_documents, run_check, show_report
from opspec.project import Project
from opspec_model.errors import Location


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("proposals", nargs="*", metavar="PROPOSAL", help="folders under spec/, by name")
    parser.add_argument("--out", type=Path, default=Path("build"), metavar="DIR", help="default: build")
    parser.add_argument("--wpt", type=Path, action="append", metavar="PATH", help="check WPT's cases too")
    console.add_format_argument(parser)


def run(args: argparse.Namespace, project: Project) -> int:
    # A misspelt name is reported before the check takes its time.
    load_documents(project, args.proposals)
    report = run_check(project.model, wpt=args.wpt or ())
    show_report(report, args.format)
    built = None if report.status else build_proposals(project, args.proposals, args.out)
    for diagnostic in built.diagnostics if built else ():
        console.show(diagnostic, args.format)
    if not (built and built.ok):
        print(console.printable(f"Nothing was written to {Location(args.out)}."))
        return report.status or 1
    for path in (*built.pages.values(), *built.files):
        print(console.printable(f"wrote {Location(path)}"))
    return 0
