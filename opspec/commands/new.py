"""Write a working, commented starting point for an op or a proposal.

No file is overwritten.
"""

import argparse
from pathlib import Path

from opspec import console
from opspec.project import Project
from opspec_gen import starters
from opspec_model.errors import InputError, Location
from opspec_model.project.proposal import find_proposals


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=["op", "proposal"], help="opdefs/NAME.yaml, or the folder spec/NAME")
    parser.add_argument("name", metavar="NAME", help="like rmsNormalization, or rms-normalization")
    parser.add_argument(
        "--proposal", metavar="NAME", help="the proposal that a new op joins (default: its name, hyphenated)"
    )


def run(args: argparse.Namespace, project: Project) -> int:
    root = project.own_root()
    files, advice = (_op if args.kind == "op" else _proposal)(args, project, root)
    for path in starters.create(files, if_absent=starters.schema_files(root, project.data_types)):
        print(console.printable(f"wrote {Location(path)}"))
    print(f"Next: {advice}")
    return 0


def _op(args: argparse.Namespace, project: Project, root: Path) -> tuple[starters.Files, str]:
    proposal = starters.proposal_name_for(args.name) if args.proposal is None else args.proposal
    files = starters.op_files(root, project.catalog.unchanged(), args.name, proposal)
    advice = f"edit it, and run: opspec check {args.name}"
    if proposal not in find_proposals(project.spec_folders):
        advice += f"\nThen: opspec new proposal {proposal}"
    return files, advice


def _proposal(args: argparse.Namespace, project: Project, root: Path) -> tuple[starters.Files, str]:
    if args.proposal is not None:
        raise InputError("--proposal has a meaning only for a new op")
    if folder := find_proposals(project.spec_folders).get(args.name):
        raise InputError("this proposal exists already; nothing was written", Location(folder))
    advice = f"opspec serve {args.name}"
    model = project.catalog.unchanged()
    if args.name not in model.proposals:
        advice = f"edit its changes.yaml, or add an op to it: opspec new op NAME --proposal {args.name}"
    return starters.proposal_files(root, model, args.name), advice
