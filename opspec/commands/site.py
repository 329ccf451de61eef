"""Write the manual as HTML, with the proposals, the operator chapter and a page for each op.

It checks the definitions first, and needs the extra `site`. Nothing is written unless all of it succeeds.
"""

import argparse
import importlib.util
from pathlib import Path

from opspec import console
from opspec.building import load_documents
from opspec.checking import run_check, show_report
from opspec.outputs import OutputFolder
from opspec.project import Project
from opspec_gen.render.chapter import chapters_model
from opspec_model.errors import InputError, Location
from opspec_model.project.proposal import find_proposals

_NEEDS = ("sphinx", "myst_parser", "furo", "matplotlib")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=OutputFolder, default="build/site", metavar="DIR", help="default: build/site"
    )
    parser.add_argument(
        "--wpt", type=Path, action="append", metavar="PATH", help="count WPT's cases too; may be repeated"
    )
    parser.add_argument(
        "--upstream",
        type=Path,
        metavar="CHECKOUT",
        help="a clone of the spec, to quote each faulty line from",
    )
    console.add_format_argument(parser)


def run(args: argparse.Namespace, project: Project) -> int:
    if missing := [name for name in _NEEDS if importlib.util.find_spec(name) is None]:
        raise InputError(f'the site needs {", ".join(missing)}; in a clone of opspec: pip install ".[site]"')
    _require_output_folder(args.out)
    # Sphinx is optional, and only now known to be there.
    from opspec.manual.build import build_site
    from opspec.manual.finding_causes import audited_lines

    documents = load_documents(project)
    today, notes = chapters_model(project.today, find_proposals(project.spec_folders))
    lines = audited_lines(args.upstream) if args.upstream else None
    report = run_check(project.model, wpt=args.wpt or ())
    show_report(report, args.format)
    written, diagnostics = (
        (False, [])
        if report.status
        else build_site(project, documents, report, args.all_commands(), args.out, today, lines)
    )
    for diagnostic in (*notes, *diagnostics):
        console.show(diagnostic, args.format)
    if not written:
        print(console.printable(f"Nothing was written to {Location(args.out)}."))
        return report.status or 1
    print(console.printable(f"wrote {Location(args.out / 'index.html')}"))
    return 0


def _require_output_folder(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise InputError("is a file, but the output needs a folder", Location(out))
    # The site has a spec/NAME/index.bs of its own.
    if find_proposals([out / "spec"]):
        raise InputError("holds sources that the site would overwrite; choose another --out", Location(out))
