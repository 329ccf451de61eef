"""List where a spec's IDL and limits tables differ from the definitions.

The definitions are taken as today's WebNN, with no proposal applied unless one is named.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from opspec import console
from opspec.project import Project
from opspec_gen.drift import Difference, Drift, find_drift
from opspec_gen.drift_baseline import DriftBaseline
from opspec_model.errors import Diagnostic, Location
from opspec_model.project.proposal import find_proposals, load_proposal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the spec's .bs, or its .idl")
    parser.add_argument(
        "--proposal", action="append", default=[], metavar="NAME", help="one that the spec has adopted"
    )
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="differences to set aside")
    parser.add_argument(
        "--write-baseline", action="store_true", help="put every difference in that file, keeping its reasons"
    )
    parser.add_argument("--json", action="store_true", help="print the differences as JSON")
    console.add_format_argument(parser)


def run(args: argparse.Namespace, project: Project) -> int:
    baseline = DriftBaseline.read(args.baseline, may_be_new=args.write_baseline)
    proposals = [load_proposal(name, project.spec_folders) for name in args.proposal]
    adopted = [name for proposal in proposals for name in (*proposal.builds_on, proposal.name)]
    drift = find_drift(project.today.with_proposals(adopted), args.file)
    if args.write_baseline:
        baseline.write(args.baseline, drift.differences)
        baseline = DriftBaseline.read(args.baseline)
    reasons = {
        difference: entry.reason
        for difference in drift.differences
        if (entry := baseline.entry_for(difference))
    }
    new = [difference for difference in drift.differences if difference not in reasons]

    stream = sys.stderr if args.json else sys.stdout
    for diagnostic in (
        *(difference.diagnostic() for difference in new if not args.json),
        *baseline.stale(drift.differences),
    ):
        console.show(diagnostic, args.format, stream)
    if (
        new
        and not args.json
        and (unnamed := [name for name in _own_proposals(project) if name not in adopted])
    ):
        advice = f"if the spec has adopted a proposal of this project, name it: --proposal {unnamed[0]}"
        others = (f"it also has {', '.join(unnamed[1:])}",) if unnamed[1:] else ()
        console.show(Diagnostic(advice, notes=others, severity="note"), args.format, stream)
    if args.write_baseline:
        written = f"{Location(args.baseline)}: written; give each new entry its reason"
        print(console.printable(written), file=stream)
    if args.json:
        document = {
            "compared": {"members": drift.members, "rows": drift.rows},
            "differences": [*map(_as_data, new)],
        }
        set_aside = [_as_data(difference) | {"reason": reason} for difference, reason in reasons.items()]
        console.print_json(document | ({"setAside": set_aside} if args.baseline else {}))
    else:
        print(console.printable(f"{Location(args.file)}: {_summary(drift, len(reasons))}"))
    return 1 if new else 0


def _own_proposals(project: Project) -> list[str]:
    return list(find_proposals([project.root / "spec"])) if project.root else []


def _summary(drift: Drift, set_aside: int) -> str:
    count = len(drift.differences) - set_aside
    rows = "" if drift.rows is None else f" and {drift.rows} rows of limits"
    found = f"{count or 'no'} {'new ' if set_aside else ''}difference{'s' if count > 1 else ''}"
    return f"{found} in {drift.members} IDL members{rows}" + (
        f"; the baseline sets {set_aside} aside" if set_aside else ""
    )


def _as_data(difference: Difference) -> dict[str, Any]:
    return {
        **{key: getattr(difference, key) for key in ("kind", "subject", "change", "spec", "definitions")},
        "line": difference.location.line,
        "definedAt": difference.defined_at and str(difference.defined_at),
    }
