"""What the steps of WebNN get wrong before the edits of step-fixes, after them, and without each one."""

from pathlib import Path
from typing import Any

from opspec_check.core_trials.trial import CoreTrial, core_digest
from opspec_check.step_trials.comparison import compare_steps
from opspec_check.step_trials.findings import StepsFinding, StepsReport, brief_call
from opspec_check.step_trials.text import StepsText
from opspec_evidence.mending import Mending
from opspec_model import Model
from opspec_model.sources.bikeshed.spec import Spec

PROPOSAL = "step-fixes"


def run(model: Model, upstream: Path) -> dict[str, Any]:
    mending, today = Mending(model, PROPOSAL, upstream), model.with_proposals([])
    after_text = StepsText(mending.after)
    mended = after_text.steps

    def differing(spec: Spec) -> list[str]:
        steps = StepsText(spec).steps
        return [op for op in mended.ops if steps.digest(op) != mended.digest(op)]

    before, changed = compare_steps(today, mending.before), differing(mending.before)
    after = [report for report in before if report.name not in changed] + compare_steps(
        today, mending.after, changed
    )
    core_after = CoreTrial(after_text, today).reports()
    examples = []
    for spec in map(mending.without, range(len(mending.edits))):
        text, reports = StepsText(spec), compare_steps(today, spec, differing(spec))
        reports += [] if core_digest(text) == core_digest(after_text) else CoreTrial(text, today).reports()
        examples.append([_example(report.findings) for report in reports if report.findings])
    return {
        "before": _summary(before, CoreTrial(StepsText(mending.before), today).reports()),
        "after": _summary(after, core_after),
        **mending.evidence(examples),
    }


def _summary(reports: list[StepsReport], core: list[StepsReport]) -> dict[str, Any]:
    return {
        "executed": sum(report.is_executed for report in reports),
        "calls": sum(report.calls for report in reports),
        "findings": sum(len(report.findings) for report in (*reports, *core)),
        "faulty": [report.name for report in reports if report.findings],
        "otherFaulty": [report.name for report in core if report.findings],
    }


def _example(findings: tuple[StepsFinding, ...]) -> dict[str, str]:
    finding = min(
        (finding for finding in findings if finding.call),
        key=lambda finding: len(finding.example),
        default=findings[0],
    )
    call = brief_call(finding.call) if finding.call else ""
    is_told = finding.outcome and finding.kind != "wiring"
    return {
        "op": finding.op,
        "kind": finding.kind,
        "call": call if is_told else "",
        "outcome": finding.outcome if is_told else finding.what,
    }
