"""Write a working, commented starting point for an op, an option or a proposal.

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
    parser.add_argument(
        "kind",
        choices=["op", "option", "proposal"],
        help="an op is the file opdefs/NAME.yaml; the others are a folder under spec/",
    )
    parser.add_argument("name", metavar="NAME", help="like rmsNormalization, maxValue or rms-normalization")
    parser.add_argument("--op", metavar="OP", help="the existing op that gains a new option")
    parser.add_argument(
        "--proposal", metavar="NAME", help="the proposal of a new op or option (default: named after it)"
    )


def run(args: argparse.Namespace, project: Project) -> int:
    root = project.own_root()
    if args.op is not None and args.kind != "option":
        raise InputError("--op has a meaning only for a new option")
    files, advice = {"op": _op, "option": _option, "proposal": _proposal}[args.kind](args, project, root)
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


def _option(args: argparse.Namespace, project: Project, root: Path) -> tuple[starters.Files, str]:
    if args.op is None:
        raise InputError(f"say which op gains the option: opspec new option {args.name} --op OP")
    name = starters.proposal_name_for(f"{args.op} {args.name}") if args.proposal is None else args.proposal
    _refuse_existing(project, name)
    files = starters.option_files(root, project.today, args.op, args.name, name)
    return files, f"edit its changes.yaml, and run: opspec check {args.op}"


def _refuse_existing(project: Project, proposal: str) -> None:
    if folder := find_proposals(project.spec_folders).get(proposal):
        raise InputError("this proposal exists already; nothing was written", Location(folder))


def _proposal(args: argparse.Namespace, project: Project, root: Path) -> tuple[starters.Files, str]:
    if args.proposal is not None:
        raise InputError("--proposal has a meaning only for a new op or option")
    _refuse_existing(project, args.name)
    advice = f"opspec serve {args.name}"
    model = project.catalog.unchanged()
    if args.name not in model.proposals:
        advice = f"edit its changes.yaml, or add an op to it: opspec new op NAME --proposal {args.name}"
    return starters.proposal_files(root, model, args.name), advice
