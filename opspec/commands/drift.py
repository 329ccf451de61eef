"""List where a spec's IDL and limits tables differ from the definitions.

The definitions are taken as today's WebNN, with no proposal applied unless one is named.
"""

import argparse
from pathlib import Path
from typing import Any

from opspec import console
from opspec.project import Project
from opspec_gen.drift import Difference, Drift, find_drift
from opspec_model.errors import Location
from opspec_model.proposal import load_proposal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the spec's .bs, or its .idl")
    parser.add_argument(
        "--proposal", action="append", default=[], metavar="NAME", help="one that the spec has adopted"
    )
    parser.add_argument("--json", action="store_true", help="print the differences as JSON")
    console.add_format_argument(parser)


def run(args: argparse.Namespace, project: Project) -> int:
    proposals = [load_proposal(name, project.spec_folders) for name in args.proposal]
    adopted = [name for proposal in proposals for name in (*proposal.builds_on, proposal.name)]
    drift = find_drift(project.model.with_proposals(adopted), args.file)
    if args.json:
        compared = {"members": drift.members, "rows": drift.rows}
        console.print_json({"compared": compared, "differences": [_as_data(d) for d in drift.differences]})
    else:
        for difference in drift.differences:
            console.show(difference.diagnostic(), args.format)
        print(console.printable(f"{Location(args.file)}: {_summary(drift)}"))
    return 1 if drift.differences else 0


def _summary(drift: Drift) -> str:
    count = len(drift.differences)
    rows = "" if drift.rows is None else f" and {drift.rows} rows of limits"
    return f"{count or 'no'} difference{'s' * (count > 1)} in {drift.members} IDL members{rows}"


def _as_data(difference: Difference) -> dict[str, Any]:
    return {
        **{key: getattr(difference, key) for key in ("kind", "subject", "change", "spec", "definitions")},
        "line": difference.location.line,
        "definedAt": difference.defined_at and str(difference.defined_at),
    }
