"""What the steps of WebNN get wrong before the edits of step-fixes, after them, and without each one."""

from pathlib import Path
from typing import Any

from opspec_check.step_trials.comparison import StepsText, compare_steps
from opspec_check.step_trials.findings import StepsFinding, StepsReport, brief_call
from opspec_evidence.mending import Mending
from opspec_model import Model
from opspec_model.sources.bikeshed.spec import Spec

PROPOSAL = "step-fixes"


def run(model: Model, upstream: Path) -> dict[str, Any]:
    mending, today = Mending(model, PROPOSAL, upstream), model.with_proposals([])
    mended = StepsText(mending.after).steps

    def differing(spec: Spec) -> list[str]:
        steps = StepsText(spec).steps
        return [op for op in mended.ops if steps.digest(op) != mended.digest(op)]

    before, changed = compare_steps(today, mending.before), differing(mending.before)
    after = [report for report in before if report.name not in changed] + compare_steps(
        today, mending.after, changed
    )
    examples = []
    for spec in map(mending.without, range(len(mending.edits))):
        reports = compare_steps(today, spec, differing(spec))
        examples.append([_example(report.findings) for report in reports if report.findings])
    return {"before": _summary(before), "after": _summary(after), **mending.evidence(examples)}


def _summary(reports: list[StepsReport]) -> dict[str, Any]:
    return {
        "executed": sum(report.is_executed for report in reports),
        "calls": sum(report.calls for report in reports),
        "findings": sum(len(report.findings) for report in reports),
        "faulty": [report.name for report in reports if report.findings],
    }


def _example(findings: tuple[StepsFinding, ...]) -> dict[str, str]:
    finding = min(
        (finding for finding in findings if finding.call),
        key=lambda finding: len(finding.example),
        default=findings[0],
    )
    call = brief_call(finding.call) if finding.call else ""
    return {"op": finding.op, "kind": finding.kind, "call": call, "outcome": finding.outcome or finding.what}
