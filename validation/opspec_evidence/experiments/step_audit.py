"""Every finding in the steps of the WebNN spec, with its line in the commit that is checked out."""

import json
from pathlib import Path
from typing import Any

from opspec_check.core_trials.trial import CoreTrial
from opspec_check.formats.json_writer import spell_case
from opspec_check.step_trials.comparison import compare_steps
from opspec_check.step_trials.findings import StepsFinding, StepsReport, brief_call
from opspec_check.step_trials.text import StepsText
from opspec_gen.render.examples import script_of
from opspec_model import Model
from opspec_model.errors import InputError, Location
from opspec_model.files.git import Repository
from opspec_model.sources.bikeshed.spec import Spec, source_digest, source_in

PROPOSAL = "step-fixes"


def run(model: Model, upstream: Path) -> dict[str, Any]:
    path = source_in(upstream)
    spec, commit = Spec.read(path), _commit_of(path)
    reports = compare_steps(today := model.with_proposals([]), spec)
    return {
        "commit": commit,
        "specSha256": source_digest(spec.file.text),
        "executed": sum(report.is_executed for report in reports),
        "ops": _faulty(today, reports),
        "others": _faulty(today, CoreTrial(StepsText(spec), today).reports()),
    }


def _faulty(model: Model, reports: list[StepsReport]) -> list[dict[str, Any]]:
    return [
        {
            "name": report.name,
            "line": report.location.line,
            "findings": [_row(model, finding) for finding in report.findings],
        }
        for report in reports
        if report.findings
    ]


def _commit_of(path: Path) -> str:
    """The manual links each line to that commit, so the file must be as it was committed."""
    repository = Repository(path.parent, "this experiment")
    questions = (["ls-files", "--error-unmatch"], ["diff", "--quiet", "HEAD"])
    if not all(repository.succeeds(*question, "--", path.name) for question in questions):
        raise InputError("must be in a git clone, with no uncommitted change", Location(path))
    return repository.git("rev-parse", "HEAD")


def _row(model: Model, finding: StepsFinding) -> dict[str, Any]:
    """None of it quotes a step. The case is stored as text, which the manual offers as a file."""
    case = finding.case if finding.op in model.ops else None
    return {
        "kind": finding.kind,
        "line": finding.location.line,
        "what": finding.what,
        "call": brief_call(finding.call) if finding.call else finding.sequence or None,
        "outcome": finding.outcome,
        "behind": finding.behind,
        "script": case and script_of(model.op(finding.op), case),
        "case": case and json.dumps(spell_case(case)),
    }
