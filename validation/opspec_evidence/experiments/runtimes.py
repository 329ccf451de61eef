"""WPT's cases on real runtimes: by each runtime's own ops, and by the decompositions."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from opspec_check.backends.interface import FALLS_BACK, OUTSIDE_LIMITS
from opspec_check.backends.registry import CASE_BACKENDS, PUBLISHED_BACKENDS, installed_entry
from opspec_check.cases.runner import Job
from opspec_check.cases.verdicts import VIAS, Verdict
from opspec_check.formats.case_files import load_cases
from opspec_check.real_runtimes.activation_errors import activation_errors
from opspec_check.real_runtimes.runners import runner_on
from opspec_check.real_runtimes.runtime_failures import cause_of
from opspec_check.runtime.execution import Via
from opspec_model import Model
from opspec_model.errors import InputError, Location
from opspec_model.values.graph import Case
from opspec_model.workers.progress import Progress

PROPOSAL = "stable-decompositions"

UNEXPLAINED = "Not explained."
_SUBJECTS = {FALLS_BACK: "A node", OUTSIDE_LIMITS: "An operand"}
_WAYS = dict(zip(VIAS, ("natively", "by decomposition"), strict=True))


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
    runs = {(run["name"], _short(run["device"])): run for run in stored.get("runs", [])}
    for name, title in titles.items():
        with runner_on(name, model) as runner, progress(f"running {name}", len(jobs)) as advance:
            results = zip(cases, runner.run_all(jobs, advance), strict=True)
            verdicts = [(case, verdict) for case, result in results for verdict in result.verdicts]
            errors = activation_errors(runner, model.ops.values())
        runs[name, _short(runner.identity.device)] = {
            **runner.as_data(),
            "title": title,
            **{via: _outcome([pair for pair in verdicts if pair[1].via == via]) for via in VIAS},
            "activations": {
                op: error if isinstance(error, str) else f"{error:.1e}" for op, error in errors.items()
            },
        }
    return with_tables([runs[key] for key in sorted(runs)])


def _short(device: str) -> str:
    return device.partition(" (")[0]


def with_tables(runs: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the rows that the manual prints, and then the runs that they follow from."""
    named = {f"{run['title']}, on {_short(run['device'])}": run for run in runs}
    counts = [
        {"runtime": name, "way": way, **{key: run[via][key] for key in ("passed", "failed", "skipped")}}
        for name, run in named.items()
        for via, way in _WAYS.items()
    ]
    return {
        "counts": counts,
        "causes": _rows(named, _causes),
        "skips": _rows(named, _skips),
        "activations": {
            "head": ["Snippet", *named],
            "rows": [
                [op, *(run["activations"].get(op, "—") for run in runs)] for op in runs[0]["activations"]
            ],
        },
        "runs": runs,
    }


def _rows(runs: dict[str, Any], count: Callable[[Any, Via], Counter[str]]) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for name, run in runs.items():
        found = {via: count(run, via) for via in VIAS}
        for cause, _ in sum(found.values(), Counter()).most_common():
            rows.append({"runtime": name, "cause": cause, **{str(via): found[via][cause] for via in VIAS}})
    return rows


def _causes(run: Any, via: Via) -> Counter[str]:
    failures = run[via]["failures"]
    return Counter(
        failure.get("expected") or cause_of(run, via, failure["case"]) or UNEXPLAINED for failure in failures
    )


def _skips(run: Any, via: Via) -> Counter[str]:
    """One row stands for all the nodes that would fall back, and one for all operands past the limits."""
    found = Counter[str]()
    for reason, count in run[via]["skips"].items():
        found[next((f"{_SUBJECTS[end]} {end}" for end in _SUBJECTS if reason.endswith(end)), reason)] += count
    return found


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
