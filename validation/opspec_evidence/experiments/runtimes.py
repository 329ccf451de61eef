"""WPT's cases on real runtimes: by each runtime's own ops, and by the decompositions."""

from collections import Counter
from pathlib import Path
from typing import Any

from opspec_check.backends.registry import ONNX_BACKENDS, installed_entry
from opspec_check.formats.case_files import load_cases
from opspec_check.verify.activation_errors import activation_errors
from opspec_check.verify.backend_runner import runner_on
from opspec_check.verify.progress import Progress
from opspec_check.verify.runner import Job
from opspec_check.verify.verdicts import VIAS, Verdict
from opspec_model import Model
from opspec_model.errors import InputError, Location
from opspec_model.graph import Case

PROPOSAL = "stable-decompositions"


def run(
    model: Model, wpt: Path, progress: Progress, stored: Any, backend: str | None = None
) -> dict[str, Any]:
    """A run replaces the stored one of its backend and device. The others stay: a GPU may not be at hand."""
    titles = {name: installed_entry(name).title for name in ([backend] if backend else ONNX_BACKENDS)}
    cases = [case for case in load_cases([wpt], model).cases if case.is_runnable and case.graph.needs_values]
    if not cases:
        raise InputError("holds no case to run", Location(wpt))
    jobs: list[Job] = [(case, VIAS if model.decomposed(case.ops) else VIAS[:1]) for case in cases]
    runs = {(it["name"], it["device"]): it for it in stored.get("runs", [])}
    for name, title in titles.items():
        with runner_on(name, model) as runner, progress(f"running {name}", len(jobs)) as advance:
            results = zip(cases, runner.run_all(jobs, advance), strict=True)
            verdicts = [(case, verdict) for case, result in results for verdict in result.verdicts]
            errors = activation_errors(runner, model.ops.values())
        runs[name, runner.identity.device] = {
            **runner.as_data(),
            "title": title,
            **{via: _outcome([pair for pair in verdicts if pair[1].via == via]) for via in VIAS},
            "activations": {op: it if isinstance(it, str) else f"{it:.1e}" for op, it in errors.items()},
        }
    return {"runs": [runs[key] for key in sorted(runs)]}


def _outcome(verdicts: list[tuple[Case, Verdict]]) -> dict[str, Any]:
    """A case that is expected to fail has failed all the same."""
    skips = Counter(verdict.reason for _, verdict in verdicts if verdict.status == "skipped")
    failures = [
        {"case": case.name, "result": verdict.detail or verdict.reason}
        | ({"expected": verdict.reason} if verdict.status == "expectedToFail" else {})
        for case, verdict in verdicts
        if verdict.status not in ("passed", "skipped")
    ]
    passed = sum(verdict.status == "passed" for _, verdict in verdicts)
    counts = {"passed": passed, "failed": len(failures), "skipped": skips.total()}
    return counts | {"failures": failures, "skips": dict(skips.most_common())}
