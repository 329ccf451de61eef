"""How WPT fares on the text of the specification, before the edits of step-fixes and after them."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from opspec_check.cases.runner import Runner
from opspec_check.cases.verdicts import Verdict
from opspec_check.formats.case_files import load_cases
from opspec_check.runtime.runnable_text import RunnableText
from opspec_evidence.mending import Mending
from opspec_model import Model
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.graph import Case

PROPOSAL = "step-fixes"
_PLACE = re.compile(r"\S*\.bs:(\d+)(: )?")
_OUTCOMES = {"error": "failed", "expectedToFail": "failed", "ran": "passed"}


def run(model: Model, upstream: Path, wpt: Path) -> dict[str, Any]:
    mending, today = Mending(model, PROPOSAL, upstream), model.with_proposals([])
    return {"before": _results(today, mending.before, wpt), "after": _results(today, mending.after, wpt)}


def _results(model: Model, spec: Spec, wpt: Path) -> dict[str, Any]:
    text = RunnableText(model, spec)
    cases = load_cases([wpt], model, text).cases
    results = Runner(model, text=text).run_all([(case, ("text",)) for case in cases])
    counts: dict[str, Counter[str]] = {"validation": Counter(), "conformance": Counter()}
    causes: dict[tuple[str, str], list[Case]] = {}
    for case, result in zip(cases, results, strict=True):
        verdict, location = result.verdicts[0], case.locate()
        outcome = _OUTCOMES.get(verdict.status, verdict.status)
        counts["validation" if location and "validation_tests" in location.path.parts else "conformance"][
            outcome
        ] += 1
        if outcome == "failed":
            causes.setdefault(
                (location.path.name.split(".")[0] if location else "", _cause(verdict)), []
            ).append(case)
    totals = {
        name: {key: count[key] for key in ("passed", "failed", "skipped")} for name, count in counts.items()
    }
    failures = [
        {"file": file, "cause": cause, "tests": len(failed), "first": failed[0].name}
        for (file, cause), failed in sorted(causes.items())
    ]
    return totals | {"failures": failures}


def _cause(verdict: Verdict) -> str:
    """Word a failure without the values of its case, so that equal faults come together."""
    if place := _PLACE.search(verdict.reason):
        crash = verdict.reason.partition("crashes: ")[2]
        if not crash:
            return f"the step on line {place[1]} refuses a call that the test needs, or gives another error"
        known = re.sub(r"«.*»|\w+ \[[\d, ]*\]|\b\d+\b", "…", crash)
        return f"line {place[1]}: {known}"
    if verdict.status == "expectedToFail":
        return "the test's expected values are wrong"
    if "TypeError" in verdict.reason:
        return "no step refuses a call that the test expects to throw"
    return (
        "a result is wrong"
        if verdict.distance not in (None, float("inf"))
        else "an output has another shape or type"
    )
