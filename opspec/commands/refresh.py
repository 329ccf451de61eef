"""Bring the generated parts of decision records up to date.

With no name, every proposal of the project, but none that it only inherits. Outside a project, that
takes in the pages of opspec's manual too.
"""

import argparse
from itertools import zip_longest

from opspec import console
from opspec.building import load_documents
from opspec.manual.written_pages import refreshed_pages
from opspec.project import Project
from opspec_gen.render.document import DECISION
from opspec_model.errors import Diagnostic, Location
from opspec_model.files.text import read_text, write_text
from opspec_model.project.proposal import find_proposals


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("proposals", nargs="*", metavar="PROPOSAL", help="folders under spec/, by name")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a part is stale")
    console.add_format_argument(parser)


def run(args: argparse.Namespace, project: Project) -> int:
    own = [project.root / "spec"] if project.root else project.spec_folders
    names = args.proposals or list(find_proposals(own))
    documents = load_documents(project, names) if names else []
    paths = {document.proposal.folder / DECISION: document for document in documents}
    records = {path: document.markdown(DECISION) for path, document in paths.items() if path.is_file()}
    if not records:
        print(f"No proposal has a {DECISION}.")
    if not (args.proposals or project.root):
        records |= refreshed_pages(project)
    status = 0
    for path, fresh in records.items():
        line = _first_difference(read_text(path), fresh)
        if line and args.check:
            hint = f"to mend it: opspec refresh {path.parent.name if path in paths else ''}".rstrip()
            console.show(Diagnostic("a generated part is stale", Location(path, line), (hint,)), args.format)
            status = 1
            continue
        if line:
            write_text(path, fresh)
        print(console.printable(f"{Location(path)}: {'refreshed' if line else 'up to date'}"))
    return status


def _first_difference(old: str, new: str) -> int | None:
    pairs = enumerate(zip_longest(old.split("\n"), new.split("\n")), 1)
    return next((number for number, (before, after) in pairs if before != after), None)
