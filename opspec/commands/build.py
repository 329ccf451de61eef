"""Check the decompositions, then write the proposals and the operator chapter as HTML.

With no name, every proposal and the chapter. The chapter has every op of today's WebNN, with no proposal
applied, and its name is `operators`. Nothing is written unless all of it succeeds.
In a project of your own, a build of named proposals checks only the ops that your files bear on.
"""

import argparse
from pathlib import Path

from opspec import console
from opspec.building import build_proposals, load_documents, ops_to_check
from opspec.checking import run_check, show_report
from opspec.outputs import OutputFolder
from opspec.project import Project
from opspec_gen.render import output
from opspec_gen.render.chapter import CHAPTER, chapters_model
from opspec_model import Model
from opspec_model.errors import Location
from opspec_model.project.proposal import find_proposals


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "proposals", nargs="*", metavar="PROPOSAL", help=f"folders under spec/, by name, or {CHAPTER}"
    )
    parser.add_argument("--out", type=OutputFolder, default="build", metavar="DIR", help="default: build")
    parser.add_argument("--wpt", type=Path, action="append", metavar="PATH", help="check WPT's cases too")
    console.add_format_argument(parser)


def run(args: argparse.Namespace, project: Project) -> int:
    today = _chapters_model(args, project)
    names = [name for name in args.proposals if not (today and name == CHAPTER)]
    project = project.only(names)
    only_chapter = today if args.proposals and not names else None
    # A misspelt name is reported before the check takes its time.
    documents = [] if only_chapter else load_documents(project, names)
    # The bundled ops were checked when opspec was released, so a project need not wait for them all.
    is_partial = project.root and names and not (today or args.wpt or args.opdefs)
    ops = ops_to_check(project, documents) if is_partial else []
    report = run_check(only_chapter or project.model, ops, args.wpt or ())
    show_report(report, args.format)
    built = None
    if not report.status and only_chapter:
        built = output.build(only_chapter, [], args.out, today)
    elif not report.status:
        built = build_proposals(project, names, args.out, today)
    for diagnostic in built.diagnostics if built else ():
        console.show(diagnostic, args.format)
    if not (built and built.ok):
        print(console.printable(f"Nothing was written to {Location(args.out)}."))
        return report.status or 1
    for path in (*built.pages.values(), *built.files):
        print(console.printable(f"wrote {Location(path)}"))
    return 0


def _chapters_model(args: argparse.Namespace, project: Project) -> Model | None:
    """Return today's WebNN, if the chapter is to be built."""
    if args.proposals and CHAPTER not in args.proposals:
        return None
    today, notes = chapters_model(project.today, find_proposals(project.spec_folders), bool(args.proposals))
    for note in notes:
        console.show(note, args.format)
    return today
