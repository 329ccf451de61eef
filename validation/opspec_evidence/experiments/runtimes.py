"""WPT's cases on real runtimes: by each runtime's own ops, and by the decompositions."""

from collections import Counter
from pathlib import Path
from typing import Any

from opspec_check.backends.registry import CASE_BACKENDS, PUBLISHED_BACKENDS, installed_entry
from opspec_check.cases.runner import Job
from opspec_check.cases.verdicts import VIAS, Verdict
from opspec_check.formats.case_files import load_cases
from opspec_check.real_runtimes.activation_errors import activation_errors
from opspec_check.real_runtimes.runners import runner_on
from opspec_model import Model
from opspec_model.errors import InputError, Location
from opspec_model.values.graph import Case
from opspec_model.workers.progress import Progress

PROPOSAL = "stable-decompositions"


def run(
    model: Model, wpt: Path, progress: Progress, stored: Any, backend: str | None = None
) -> dict[str, Any]:
    """A run replaces the stored one of its backend and device. The others stay: a GPU may not be at hand."""
    names = [backend] if backend else PUBLISHED_BACKENDS
    titles = {name: installed_entry(name, CASE_BACKENDS).title for name in names}
    cases = [case for case in load_cases([wpt], model).cases if case.is_runnable and case.graph.needs_values]
    if not cases:
        raise InputError("holds no case to run", Location(wpt))
    jobs: list[Job] = [(case, VIAS if model.decomposed(case.ops) else VIAS[:1]) for case in cases]
    runs = {(run["name"], device_name(run["device"])): run for run in stored.get("runs", [])}
    for name, title in titles.items():
        with runner_on(name, model) as runner, progress(f"running {name}", len(jobs)) as advance:
            results = zip(cases, runner.run_all(jobs, advance), strict=True)
            verdicts = [(case, verdict) for case, result in results for verdict in result.verdicts]
            errors = activation_errors(runner, model.ops.values())
        runs[name, device_name(runner.identity.device)] = {
            **runner.as_data(),
            "title": title,
            **{via: _outcome([pair for pair in verdicts if pair[1].via == via]) for via in VIAS},
            "activations": {
                op: error if isinstance(error, str) else f"{error:.1e}" for op, error in errors.items()
            },
        }
    return with_counts([runs[key] for key in sorted(runs)])


def device_name(device: str) -> str:
    """Leave out the features in brackets, which depend on what the runtime reports."""
    return device.partition(" (")[0]


def title_of(run: dict[str, Any]) -> str:
    return f"{run['title']}, on {device_name(run['device'])}"


def with_counts(runs: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the rows that the manual prints, and then the runs that they follow from."""
    counts = [
        {"runtime": title_of(run)}
        | {via: {key: run[via][key] for key in ("passed", "failed", "skipped")} for via in VIAS}
        for run in runs
    ]
    return {"counts": counts, "runs": runs}


def _outcome(verdicts: list[tuple[Case, Verdict]]) -> dict[str, Any]:
    """A case that is expected to fail has failed all the same."""
    skipped = [(case, verdict.reason) for case, verdict in verdicts if verdict.status == "skipped"]
    skips = Counter(reason for _, reason in skipped)
    failures = [
        {"case": case.name, "ops": list(case.ops), "result": verdict.detail or verdict.reason}
        | ({"expected": verdict.reason} if verdict.status == "expectedToFail" else {})
        for case, verdict in verdicts
        if verdict.status not in ("passed", "skipped")
    ]
    passed = sum(verdict.status == "passed" for _, verdict in verdicts)
    return {
        "passed": passed,
        "failed": len(failures),
        "skipped": skips.total(),
        "failures": failures,
        "skips": dict(skips.most_common()),
        "skippedOps": {
            reason: sorted({op for case, other in skipped if other == reason for op in case.ops})
            for reason, _ in skips.most_common()
        },
    }
