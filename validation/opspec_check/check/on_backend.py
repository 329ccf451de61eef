"""Runs a check's cases again on a real runtime, and measures the activations' snippets there.

The snippets are on trial, not the runtime: where its own op misses a case, that is only noted.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from opspec_check.cases.failures import case_notes
from opspec_check.cases.runner import Job
from opspec_check.cases.verdicts import Status, Verdict
from opspec_check.check import folding
from opspec_check.real_runtimes.activation_errors import FLOAT32_BOUND, activation_errors
from opspec_check.real_runtimes.backend_runner import BackendRunner
from opspec_check.real_runtimes.runtime_failures import LIST, cause_of, label_of
from opspec_model import Op
from opspec_model.errors import Diagnostic, Location
from opspec_model.values.graph import Case
from opspec_model.values.wording import plural
from opspec_model.workers.progress import Progress, silent

_ADVICE = "fix: avoid what this runtime computes poorly, or state the error in a bounded caveat"


@dataclass(frozen=True)
class BackendCheck:
    backend: dict[str, str]
    """Its name, version, device and driver."""
    verdicts: list[tuple[Case, Verdict]]
    activations: dict[str, float | str]
    """Each op has its worst float32 error over 1 + |true value|, or the reason why there is none."""
    diagnostics: list[Diagnostic]

    @property
    def statuses(self) -> list[Status]:
        """The statuses that count in the check's total: the decompositions', and the activations'."""
        of_cases = [verdict.status for _, verdict in self.verdicts if verdict.via == "decomposition"]
        return [*of_cases, *map(_status, self.activations.values())]

    def reasons(self) -> list[str]:
        found = Counter(
            ("skipped" if verdict.status == "skipped" else "expected to fail", verdict.reason)
            for _, verdict in self.verdicts
            if verdict.status in ("skipped", "expectedToFail")
        )
        name = self.backend["name"]
        return [f"{word} on {name} ({count:,}): {reason}" for (word, reason), count in found.most_common()]

    def activations_line(self) -> str:
        errors = (
            f"{op} {'skipped' if isinstance(error, str) else f'{error:.1e}'}"
            for op, error in self.activations.items()
        )
        return f"float32 error over 1 + |true value|, at most {FLOAT32_BOUND:g}: {', '.join(errors)}"


def check_on_backend(
    runner: BackendRunner, ops: Iterable[Op], jobs: Sequence[Job], progress: Progress = silent
) -> BackendCheck:
    jobs = [job for job in jobs if job[0].is_runnable and job[0].graph.needs_values and job[0].graph.expected]
    with progress(f"running {runner.name}", len(jobs)) as advance:
        results = runner.run_all(jobs, advance)
    judged = [
        (case, _judged(runner, case, verdict))
        for (case, _), result in zip(jobs, results, strict=True)
        for verdict in result.verdicts
    ]
    errors = activation_errors(runner, ops)
    diagnostics = [
        *(Diagnostic(caution, severity="note") for caution in runner.cautions()),
        *_native_misses(runner.name, judged),
        *_stale_entries(runner, judged),
        *folding.failures(pair for pair in judged if pair[1].via == "decomposition"),
        *(
            _too_far(runner, op, error)
            for op, error in errors.items()
            if not isinstance(error, str) and error > FLOAT32_BOUND
        ),
    ]
    if jobs and all(verdict.status == "skipped" for _, verdict in judged):
        diagnostics.append(Diagnostic(f"{runner.name} ran none of the cases", severity="warning"))
    return BackendCheck(runner.as_data(), judged, errors, diagnostics)


def _judged(runner: BackendRunner, case: Case, verdict: Verdict) -> Verdict:
    verdict = replace(verdict, outputs={})
    if verdict.status == "error":  # the snippet throws, which the check has reported
        return Verdict(verdict.via, "skipped", "it does not run in opspec either")
    if verdict.status != "failed":
        return verdict
    if cause := cause_of(runner.as_data(), verdict.via, label_of(case)):
        return replace(verdict, status="expectedToFail", reason=cause)
    culprit = " + ".join(case.ops)
    message = f"{culprit}: on {runner.name}, the decomposition {verdict.reason}"
    notes = (*case_notes(case), *filter(None, [verdict.detail]), _ADVICE)
    diagnostic = Diagnostic(message, case.locate(), notes)
    return replace(verdict, culprit=culprit, diagnostic=diagnostic)


def _native_misses(backend: str, judged: list[tuple[Case, Verdict]]) -> Iterator[Diagnostic]:
    misses = [pair for pair in judged if (pair[1].via, pair[1].status) == ("kernel", "failed")]
    for culprit, group in groupby(misses, lambda pair: pair[1].culprit):
        (case, verdict), *others = group
        message = f"{culprit}: {backend}'s own op misses {plural(1 + len(others), 'case')}"
        yield Diagnostic(message, case.locate(), (f'"{case.name}": {verdict.reason}',), "note")


def _stale_entries(runner: BackendRunner, judged: list[tuple[Case, Verdict]]) -> Iterator[Diagnostic]:
    """Another driver or release may do better, so this is no error."""
    for case, verdict in judged:
        passes = (verdict.via, verdict.status) == ("decomposition", "passed")
        if passes and cause_of(runner.as_data(), verdict.via, label_of(case)):
            message = f'"{label_of(case)}" is listed as failing on {runner.name}, but passes'
            yield Diagnostic(message, Location(LIST), severity="warning")


def _status(error: float | str) -> Status:
    return "skipped" if isinstance(error, str) else "passed" if error <= FLOAT32_BOUND else "failed"


def _too_far(runner: BackendRunner, op: str, error: float) -> Diagnostic:
    size = (
        f"is off by {error:.1e} × (1 + |true value|)"
        if math.isfinite(error)
        else "gives an infinity or a NaN"
    )
    message = f"{op}: in float32 on {runner.name}, the decomposition {size}"
    notes = (f"an activation may be off by {FLOAT32_BOUND:g} × (1 + |true value|)",)
    return Diagnostic(message, runner.model.op(op).node.at("decomposition"), notes)
