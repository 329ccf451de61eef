"""The specification's functions, with the edits of snippet-fixes, on WPT's cases in a browser."""

from pathlib import Path
from typing import Any

from opspec_check.audit.snippets import find_snippets
from opspec_check.backends.browser import open_browser
from opspec_check.check.required_types import unrequired_types
from opspec_check.formats.case_files import load_cases
from opspec_check.real_runtimes.browser_runner import BrowserRunner
from opspec_evidence.mending import Mending
from opspec_model import Model

PROPOSAL = "snippet-fixes"


def run(model: Model, upstream: Path, wpt: Path, backend: str | None = None) -> dict[str, Any]:
    today, name = model.with_proposals([]), backend or "chromium"
    found = find_snippets(today, Mending(model, PROPOSAL, upstream).after).decompositions
    functions = {function.name: function.subject.script for function in found if function.subject}
    cases = [case for case in load_cases([wpt], today).cases if case.is_runnable and case.graph.needs_values]
    cases = [case for case in cases if not functions.keys().isdisjoint(case.ops)]
    with open_browser(name) as browser:
        runner = BrowserRunner(today, browser, functions)
        verdicts = [
            result.verdicts[0] for result in runner.run_all([(it, ("decomposition",)) for it in cases])
        ]
    missed = [
        (case, verdict) for case, verdict in zip(cases, verdicts, strict=True) if verdict.status != "passed"
    ]
    skips = [verdict.reason for _, verdict in missed if verdict.status == "skipped"]
    unrequired = unrequired_types(today, [today.op(op) for op in functions], functions)
    return {
        "backend": runner.as_data(),
        "cases": len(cases),
        "passed": len(cases) - len(missed),
        "skipped": len(skips),
        "whySkipped": sorted(set(skips)),
        "failed": [case.name for case, verdict in missed if verdict.status != "skipped"],
        "unrequiredTypes": [fault.message for fault in unrequired],
    }
