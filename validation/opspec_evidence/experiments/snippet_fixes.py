"""Which functions of WebNN throw or are wrong before the edits of snippet-fixes, after, and without each."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from opspec_check.audit.snippets import find_snippets
from opspec_check.numerics.conversion import narrow
from opspec_check.search.driver import search_subjects
from opspec_check.search.findings import Finding
from opspec_check.search.plan import USUAL_DEPTH
from opspec_check.search.report import SearchReport
from opspec_evidence.mending import Mending
from opspec_model import Model
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.js_values import read_number
from opspec_model.values.wording import show_number

PROPOSAL = "snippet-fixes"

_KINDS = ("invalid", "wrong")


def run(model: Model, upstream: Path) -> dict[str, Any]:
    mending, today = Mending(model, PROPOSAL, upstream), model.with_proposals([])

    def search(spec: Spec, names: Collection[str] | None = None) -> list[SearchReport]:
        functions = find_snippets(today, spec).decompositions
        subjects = [
            function.subject
            for function in functions
            if function.subject and (names is None or function.name in names)
        ]
        return search_subjects(today, subjects, USUAL_DEPTH)

    examples = []
    for index, edit in enumerate(mending.edits):
        reports = search(mending.without(index), [anchor.name for anchor in edit.anchors])
        examples.append([_example(found[0]) for report in reports if (found := _grave(report))])
    before, after = (_summary(search(spec)) for spec in (mending.before, mending.after))
    return {"before": before, "after": after, **mending.evidence(examples)}


def _grave(report: SearchReport) -> list[Finding]:
    return sorted(
        (finding for finding in report.findings if finding.kind in _KINDS),
        key=lambda finding: len(finding.call),
    )


def _summary(reports: list[SearchReport]) -> dict[str, Any]:
    return {
        "executed": len(reports),
        "faulty": [report.name for report in reports if _grave(report)],
        "imprecise": [report.name for report in reports if report.findings and not _grave(report)],
    }


def _example(finding: Finding) -> dict[str, str]:
    outcome = finding.what
    if finding.error:
        numbers = (np.asarray(read_number(finding.error[key])) for key in ("actual", "expected"))
        outcome = "gives {}, not {}".format(
            *(show_number(narrow(number, "float32")[()]) for number in numbers)
        )
    row = {"op": finding.function, "kind": finding.kind, "call": finding.call, "outcome": outcome}
    return row | {"dataType": finding.data_type}
