"""The result of a check: as diagnostics, as a summary, and as data."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from opspec_check.cases.verdicts import AFTER_STOP, VIAS, CaseResult, Status, ToleranceDifference, Verdict
from opspec_check.check import folding
from opspec_check.check.on_backend import BackendCheck
from opspec_check.check.printed_steps import StepsVerdict
from opspec_check.search.report import SearchReport
from opspec_model import Op
from opspec_model.errors import Diagnostic
from opspec_model.values.graph import Case
from opspec_model.values.wording import plural

STATUSES: tuple[Status, ...] = ("passed", "failed", "expectedToFail", "skipped")
_COUNTED_AS: dict[Status, Status] = {"error": "failed", "ran": "skipped"}
_WORDS = {"expectedToFail": "expected to fail"}
_SEVERITIES = ("note", "warning", "error")


@dataclass(frozen=True)
class CheckReport:
    """Counts are of verdicts: a case has one by kernel and one by decomposition, and an op one by search.

    Those of the printed steps are counted apart, unless they are failures.
    """

    ops: dict[str, Op]
    results: list[tuple[Case, CaseResult]]
    searches: dict[str, SearchReport | None]
    """An op's report is None if its decomposition had to be stopped, and so was not searched."""
    file_problems: list[Diagnostic]
    steps: list[StepsVerdict] = field(default_factory=list)
    on_backend: BackendCheck | None = None
    unrequired: list[Diagnostic] = field(default_factory=list)
    """The snippets that use a type which browsers need not support. Only an error counts as a failure."""

    @cached_property
    def verdicts(self) -> list[tuple[Case, Verdict]]:
        return [
            (case, replace(verdict, status=_COUNTED_AS.get(verdict.status, verdict.status)))
            for case, result in self.results
            for verdict in result.verdicts
        ]

    @cached_property
    def counts(self) -> dict[str, int]:
        by_steps = [verdict.status for verdict in self.steps if verdict.status == "failed"]
        others = [
            *self._search_statuses.values(),
            *by_steps,
            *("failed" for _ in self._unrequired_errors),
            *(self.on_backend.statuses if self.on_backend else ()),
        ]
        return _count([*(verdict.status for _, verdict in self.verdicts), *others])

    @property
    def status(self) -> int:
        """The exit status: 2 for bad input, 1 for a failure, else 0."""
        if any(problem.severity == "error" for problem in self._input_problems):
            return 2
        return 1 if self.counts["failed"] else 0

    @property
    def has_warnings(self) -> bool:
        return any(diagnostic.severity == "warning" for diagnostic in self.diagnostics)

    @property
    def declared_only(self) -> list[str]:
        """The ops whose values the definitions do not know."""
        return [name for name, op in self.ops.items() if op.definition.declared_only]

    @property
    def search_reports(self) -> list[SearchReport]:
        return [report for report in self.searches.values() if report]

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """Errors come last, where a terminal leaves them in view."""
        found = [
            *self._input_problems,
            *folding.tolerance_differences(self.results, self.ops),
            *self._warnings(),
        ]
        found += [*folding.failures(self.verdicts), *self.unrequired]
        for report in self.search_reports:
            found += folding.search_findings(report.diagnostics())
        of_steps = [
            diagnostic
            for verdict in self.steps
            for diagnostic in folding.search_findings(list(verdict.diagnostics))
        ]
        found += folding.repeated_notes(of_steps)
        found += self.on_backend.diagnostics if self.on_backend else []
        return sorted(found, key=lambda diagnostic: _SEVERITIES.index(diagnostic.severity))

    def summary(self) -> list[str]:
        """The last line is the total."""
        lines = [
            f"{_WORDS.get(status, status)} ({count:,}): {reason}"
            for status in ("skipped", "expectedToFail")
            for reason, count in self._reasons(status).items()
        ]
        lines += self.on_backend.reasons() if self.on_backend else []
        for via in VIAS:
            lines.append(
                f"by {via + ':':14} {_tally(_count(v.status for _, v in self.verdicts if v.via == via))}"
            )
        if self.searches:
            calls = plural(sum(report.trials for report in self.search_reports), "call")
            accepted = sum(finding.accepted for report in self.search_reports for finding in report.findings)
            caveats = f", {plural(accepted, 'finding')} under caveats" if accepted else ""
            lines.append(
                f"by {'search:':14} {_tally(_count(self._search_statuses.values()))} ({calls}{caveats})"
            )
        if self.steps:
            calls = plural(sum(verdict.calls for verdict in self.steps), "call")
            lines.append(
                f"by {'steps:':14} {_tally(_count(verdict.status for verdict in self.steps))} ({calls})"
            )
        lines += (
            [f"by {'types:':14} {len(self._unrequired_errors):,} failed"] if self._unrequired_errors else []
        )
        lines += _backend_lines(self.on_backend) if self.on_backend else []
        if self.declared_only:
            names = ", ".join(self.declared_only)
            lines.append(f"declared but not executed ({len(self.declared_only):,}): {names}")
        subject = f"{plural(len(self.ops), 'op')}, {plural(len(self.results), 'case')}"
        return [*lines, f"{subject}: {_tally(self.counts)}"]

    def op_counts(self) -> dict[str, dict[str, dict[str, int]]]:
        """Count by op, then by way of running, then by status. A case counts for every op in it."""
        counts: dict[str, dict[str, dict[str, int]]] = {
            name: {via: _count(()) for via in (VIAS if op.definition.decomposition else VIAS[:1])}
            for name, op in self.ops.items()
        }
        for case, verdict in self.verdicts:
            for name in case.ops:
                if verdict.via in counts.get(name, ()):
                    counts[name][verdict.via][verdict.status] += 1
        return counts

    def as_data(self) -> dict[str, Any]:
        return {
            "format": 1,
            "status": self.status,
            "summary": self.counts,
            "reasons": {status: self._reasons(status) for status in ("expectedToFail", "skipped")},
            "ops": self.op_counts(),
            "declaredOnly": self.declared_only,
            "cases": [_verdict_data(case, verdict) for case, verdict in self.verdicts],
            "search": [{**report.as_json(), "passed": report.passed} for report in self.search_reports],
            "steps": [_steps_data(verdict) for verdict in self.steps],
            **({"backend": _backend_data(self.on_backend)} if self.on_backend else {}),
            "toleranceDifferences": [
                {"name": case.name, "ops": list(case.ops), **asdict(difference)}
                for case, difference in self._differences
            ],
            "diagnostics": [_diagnostic_data(diagnostic) for diagnostic in self.diagnostics],
        }

    @property
    def _unrequired_errors(self) -> list[Diagnostic]:
        return [fault for fault in self.unrequired if fault.severity == "error"]

    @property
    def _differences(self) -> list[tuple[Case, ToleranceDifference]]:
        return [(case, result.difference) for case, result in self.results if result.difference]

    @property
    def _search_statuses(self) -> dict[str, Status]:
        return {
            name: "skipped" if report is None else "passed" if report.passed else "failed"
            for name, report in self.searches.items()
        }

    def _reasons(self, status: str) -> dict[str, int]:
        reasons = Counter(
            f'"{case.name}": {verdict.reason}' if status == "expectedToFail" else verdict.reason
            for case, verdict in self.verdicts
            if verdict.status == status
        )
        reasons.update(AFTER_STOP for searched in self._search_statuses.values() if searched == status)
        return dict(reasons.most_common())

    @cached_property
    def _input_problems(self) -> list[Diagnostic]:
        problems = [*self.file_problems, *(case.fault for case, _ in self.results if case.fault)]
        ran_a_case = any(verdict.status != "skipped" for _, verdict in self.verdicts)
        is_declared = bool(self.ops) and all(op.definition.declared_only for op in self.ops.values())
        if not (ran_a_case or is_declared or any(report.trials for report in self.search_reports)):
            problems.append(
                Diagnostic("nothing was executed", notes=("fix: give the op cases, or pass --wpt",))
            )
        return problems

    def _warnings(self) -> Iterator[Diagnostic]:
        for case, result in self.results:
            for warning in result.warnings:
                yield Diagnostic(f'case "{case.name}": {warning}', case.locate(), severity="warning")
        tried = {name for case, verdict in self.verdicts if verdict.status != "skipped" for name in case.ops}
        for name, op in self.ops.items():
            if name not in tried and not op.definition.declared_only:
                yield Diagnostic(f"{name} has no case that runs", op.node.at(), severity="warning")


def _backend_lines(found: BackendCheck) -> list[str]:
    lines = ["on {name}: version {version}; {device}; {driver}".format(**found.backend)]
    for via, title in zip(VIAS, ("its own ops, not counted:", "by decomposition:"), strict=True):
        statuses = (verdict.status for _, verdict in found.verdicts if verdict.via == via)
        lines.append(f"  {title:25} {_tally(_count(statuses))}")
    return [*lines, f"  {found.activations_line()}"] if found.activations else lines


def _backend_data(found: BackendCheck) -> dict[str, Any]:
    errors = {op: "Infinity" if error == math.inf else error for op, error in found.activations.items()}
    return {
        **found.backend,
        "cases": [_verdict_data(*pair) for pair in found.verdicts],
        "activations": errors,
    }


def _diagnostic_data(diagnostic: Diagnostic) -> dict[str, Any]:
    location = diagnostic.location
    return {
        "severity": diagnostic.severity,
        "file": location and location.file,
        "line": location and location.line,
        "message": diagnostic.message,
        "notes": list(diagnostic.notes),
    }


def _steps_data(verdict: StepsVerdict) -> dict[str, Any]:
    findings = [
        {k: v for k, v in finding.as_json().items() if k in ("kind", "message", "case")}
        for finding in verdict.findings
    ]
    return {"name": verdict.name, "status": verdict.status, "calls": verdict.calls, "findings": findings}


def _verdict_data(case: Case, verdict: Verdict) -> dict[str, Any]:
    data = {"name": case.name, "origin": case.origin, "ops": list(case.ops), "via": verdict.via}
    distance = "Infinity" if verdict.distance == math.inf else verdict.distance
    return {**data, "status": verdict.status, "distance": distance, "reason": verdict.reason}


def _count(statuses: Iterable[str]) -> dict[str, int]:
    found = Counter(statuses)
    return {status: found[status] for status in STATUSES}


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {_WORDS.get(status, status)}" for status, count in counts.items())
