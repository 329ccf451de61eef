"""The audit of one file: its decompositions and its steps, less what a baseline sets aside."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from opspec_check.audit.algorithms import StepsAudit, audit_steps, has_steps
from opspec_check.audit.baseline import Baseline, BaselineEntry, Listing, write_baseline
from opspec_check.audit.functions import FunctionsAudit, audit_functions
from opspec_check.calls.generation import USUAL, Effort
from opspec_check.formats.json_writer import cases_text
from opspec_check.search.findings import Finding
from opspec_check.search.plan import USUAL_DEPTH, Depth
from opspec_check.step_trials.findings import StepsFinding, StepsReport
from opspec_check.step_trials.text import StepsText
from opspec_gen.render.executable import rest_of_webnn
from opspec_model import Model
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.wording import plural
from opspec_model.workers.progress import Progress, silent
from opspec_steps.solve.path import BOUNDS

type AnyFinding = Finding | StepsFinding


@dataclass
class Audit:
    path: Path
    functions: FunctionsAudit
    steps: StepsAudit
    baseline: Baseline = field(default_factory=Baseline)

    def entry_for(self, finding: Finding) -> BaselineEntry | None:
        """An entry covers a fault as it was reviewed, and not an input that has got worse since."""
        entry, changes = self.baseline.entry_for(Listing.of(finding)), self.functions.changes
        if any(
            (other.function, other.key) == (finding.function, finding.key)
            for other in self.functions.unreviewed
        ):
            return None
        if entry and changes and finding in changes.broken and finding.function not in self.baseline.reviewed:
            return (
                None
                if any(self.baseline.covers(entry, Listing.of(earlier)) for earlier in changes.earlier)
                else entry
            )
        return entry

    def steps_entry_for(self, report: StepsReport, finding: StepsFinding | None) -> BaselineEntry | None:
        return self.baseline.entry_for(Listing.of_steps(report, finding))

    @property
    def listings(self) -> list[tuple[Listing, BaselineEntry | None]]:
        return [(Listing.of(finding), self.entry_for(finding)) for finding in self.functions.findings] + [
            (Listing.of_steps(*pair), self.steps_entry_for(*pair)) for pair in self.steps.found
        ]

    def write_baseline(self, path: Path) -> None:
        write_baseline(path, self.listings, self.functions.faulty_code)
        self.baseline, self.functions.unreviewed = Baseline.read(path), []

    @property
    def has_failed(self) -> bool:
        return bool(self._failures or self._steps_failures)

    def cases_text(self) -> str:
        """Return a file for `opspec run`, with a case for each finding that fails the audit."""
        cases = [failure.case for failure in self._failures] + [
            finding.case for _, finding in self._steps_failures if finding
        ]
        return cases_text(filter(None, cases), "found by opspec")

    @property
    def _failures(self) -> list[Finding]:
        return [finding for finding in self.functions.candidates if not self.entry_for(finding)]

    @property
    def _steps_failures(self) -> list[tuple[StepsReport, StepsFinding | None]]:
        return [found for found in self.steps.candidates if not self.steps_entry_for(*found)]

    def diagnostics(self) -> Iterator[Diagnostic]:
        yield from self.functions.notes()
        yield from self.steps.notes()
        yield from self._note_on_scope()
        for op in self.steps.removed:
            yield Diagnostic(f"removed: the steps of {op}", Location(self.path), severity="note")
        yield from (
            replace(finding.diagnostic("still faulty: "), severity="warning") for finding in self._remaining()
        )
        prefix = "newly broken: " if self.functions.changes else ""
        for finding in self._failures:
            is_worse = not prefix and finding in self.functions.unreviewed
            yield finding.diagnostic("worse than the code in the baseline: " if is_worse else prefix)
        for report, found in self._steps_failures:
            yield found.diagnostic(prefix) if found else report.unread_diagnostic()
        yield from self.warnings

    @property
    def _outlived(self) -> list[int]:
        return sorted({line for report in self.steps.reports for line in report.outlived})

    def _note_on_scope(self) -> Iterator[Diagnostic]:
        """Nearly every method of WebNN breaks this rule in the same harmless way, so it is said once."""
        if self._outlived and self.steps.changes is None:
            steps = plural(len(self._outlived), "step")
            message = f"in {steps}, a variable is used after the block that declares it has ended"
            excuse = "Infra does not allow that, but every path to these steps declares the variable"
            yield Diagnostic(message, Location(self.path, self._outlived[0]), (excuse,), "note")

    def _remaining(self) -> Iterator[AnyFinding]:
        """Yield the faults of edited text that the edit did not cause."""
        if changes := self.functions.changes:
            worse = changes.broken + changes.unrequired
            edited = (finding for finding in self.functions.findings if finding.function in changes.edited)
            yield from (finding for finding in edited if finding not in worse and not self.entry_for(finding))
        # An edit to a shared algorithm reaches every op, so only those whose results changed are listed.
        broken = {
            change.op: change.broken
            for change in self.steps.changes or ()
            if change.differences or change.fixed
        }
        for report, finding in self.steps.found:
            is_old = finding and report.name in broken and finding not in broken[report.name]
            yield from [finding] if finding and is_old and not self.steps_entry_for(report, finding) else ()

    @property
    def warnings(self) -> list[Diagnostic]:
        reports = self.steps.reports
        found = [remark for report in self.functions.reports for remark in report.remarks]
        remarks = (remark for report in reports for remark in report.remarks)
        found += [remark for remark in remarks if remark.severity != "note" or self.steps.changes is None]
        found += self.steps.unreached
        listings = [listing for listing, _ in self.listings]
        return found + self.baseline.stale(
            listings, self.functions.skipped, [*self.steps.skipped, *self.steps.core_skipped]
        )

    def summary(self) -> list[str]:
        """Return a line for the decompositions and, if there are steps, for the other methods and the ops."""
        has_steps = bool(self.steps.reports or self.steps.skipped)
        lines = [self._functions_summary()] if self.functions.reports or not has_steps else []
        lines += self._core_summary() if self.steps.core else []
        return lines + ([self._steps_summary()] if has_steps else [])

    def _core_summary(self) -> list[str]:
        steps, total = self.steps, len(self.steps.algorithms)
        core = [report for report in steps.reports if report.name in steps.core]
        findings = plural(sum(len(report.findings) for report in core), "finding")
        calls = plural(sum(report.calls for report in core), "call")
        unread = sum(report.unread is not None for report in core)
        line = f"{findings} in the steps of contexts, tensors and graphs ({calls})"
        ran = f"ran {total - len(steps.not_run)} of {plural(total, 'algorithm')}"
        others = "unchanged ops were not run" if steps.skipped else f"not run: {', '.join(steps.not_run)}"
        return [f"{ran}; {others}" if steps.not_run else ran, f"{line}; {unread} unread" if unread else line]

    def _functions_summary(self) -> str:
        functions = self.functions
        faulty = sum(bool(report.findings) for report in functions.reports)
        audited = plural(len(functions.reports) - len(functions.skipped), "decomposition")
        parts = [f"{plural(len(functions.findings), 'finding')} in {faulty} of {audited}"]
        if functions.skipped:
            parts.append(f"{len(functions.skipped)} unchanged and not run")
        if functions.limits:
            parts.append(plural(len(functions.limits), "declared limit"))
        if set_aside := sum(self.entry_for(finding) is not None for finding in functions.findings):
            parts.append(f"{set_aside} set aside by the baseline")
        if changes := functions.changes:
            tally = _tally(len(changes.fixed), len(changes.eased), len(changes.broken))
            parts.append(f"{plural(len(changes.edited), 'function')} changed: {tally}")
        return "; ".join(parts)

    def _steps_summary(self) -> str:
        steps, reports = self.steps, self.steps.of_ops
        count, faulty = (
            sum(len(report.findings) for report in reports),
            sum(bool(report.findings) for report in reports),
        )
        calls = plural(sum(report.calls for report in reports), "call")
        parts = [
            f"{plural(count, 'finding')} in the steps of {faulty} of {plural(len(reports), 'op')} ({calls})"
        ]
        if unread := sum(not report.is_executed for report in reports):
            parts.append(f"{unread} unread")
        if any(report.proof for report in reports):
            proved = sum(report.proof == "same" for report in reports)
            parts.append(f"{proved} proved equal to the printed steps {BOUNDS}")
        if steps.skipped:
            parts.append(f"{len(steps.skipped)} unchanged and not run")
        if set_aside := sum(self.steps_entry_for(*found) is not None for found in steps.found):
            parts.append(f"{set_aside} set aside by the baseline")
        if steps.changes is not None:
            counts = (
                sum(len(getattr(change, key)) for change in steps.changes)
                for key in ("fixed", "eased", "broken")
            )
            others = sum(change.op in steps.core for change in steps.changes)
            changed = plural(len(steps.changes) - others, "op") + (
                f" and {plural(others, 'other method')}" if others else ""
            )
            parts.append(f"{changed} changed: {_tally(*counts)}")
        return "; ".join(parts)

    def as_json(self) -> dict[str, Any]:
        functions, reports = self.functions, {report.name: report for report in self.steps.reports}

        def described(finding: AnyFinding) -> dict[str, Any]:
            if isinstance(finding, Finding):
                return finding.as_json() | _acceptance(self.entry_for(finding))
            return finding.as_json() | _acceptance(self.steps_entry_for(reports[finding.op], finding))

        listed = [
            report.as_json() | {"role": "decomposition", "findings": list(map(described, report.findings))}
            for report in functions.reports
        ]
        listed += [
            {"name": helper.name, "line": helper.location.line, "findings": [], "role": "helper"}
            for helper in functions.snippets.helpers
        ]
        document: dict[str, Any] = {
            "functions": sorted(listed, key=lambda function: function["line"]),
            "algorithms": [
                report.as_json() | {"findings": list(map(described, report.findings))}
                for report in reports.values()
            ],
            "limits": [{"function": limit.function} | limit.as_json() for limit in functions.limits],
            "outlivedVariables": self._outlived,
            "algorithmsRun": len(self.steps.algorithms) - len(self.steps.not_run),
            "notRun": self.steps.not_run,
        }
        if changes := functions.changes:
            steps = self.steps.changes or []
            fixed: list[AnyFinding] = [
                *changes.fixed,
                *(finding for change in steps for finding in change.fixed),
            ]
            eased: list[AnyFinding] = [
                *changes.eased,
                *(finding for change in steps for finding in change.eased),
            ]
            broken: list[AnyFinding] = [
                *changes.broken,
                *(finding for change in steps for finding in change.broken),
            ]
            document["fixed"] = [
                _owner(finding) | finding.as_json() | {"partly": finding in eased}
                for finding in fixed + eased
            ]
            document["broken"] = [_owner(finding) | described(finding) for finding in broken]
            document["unrequired"] = [_owner(finding) | finding.as_json() for finding in changes.unrequired]
            document["changed"] = self.steps.changes_as_json()
            document["removed"] = list(
                dict.fromkeys([*(function.name for function in changes.removed), *self.steps.removed])
            )
        return document | {
            "warnings": [f"{warning.location}: {warning.message}" for warning in self.warnings]
        }


def audit(
    model: Model,
    path: Path,
    against: Path | None = None,
    depth: Depth = USUAL_DEPTH,
    seed: int = 0,
    progress: Progress = silent,
    *,
    baseline: Baseline | None = None,
    effort: Effort = USUAL,
    runs_unchanged: bool = True,
) -> Audit:
    spec, old, baseline = Spec.read(path), Spec.read(against) if against else None, baseline or Baseline()
    # Reading the steps comes first, so that a malformed file is refused before the search takes its time.
    texts = [
        StepsText(read, rest_of_webnn(model, read) if has_steps(read) else None)
        for read in (spec, old)
        if read
    ]
    functions = audit_functions(model, spec, old, baseline.reviewed, depth, seed, progress, runs_unchanged)
    new_text, old_text = texts[0], texts[1] if old else None
    steps = audit_steps(model, new_text, old_text, effort, seed, progress, runs_unchanged)
    if not (functions.reports or steps.reports or steps.skipped):
        hint = "a decomposition is a function that has an op's name and takes the builder first"
        raise InputError(
            "there is no decomposition to audit, and no method has steps", Location(path), (hint,)
        )
    return Audit(path, functions, steps, baseline)


def _owner(finding: AnyFinding) -> dict[str, Any]:
    if isinstance(finding, Finding):
        return {"function": finding.function, "part": "decomposition"}
    return {"function": finding.op, "name": finding.op, "part": "steps"}


def _acceptance(entry: BaselineEntry | None) -> dict[str, Any]:
    return {"accepted": True, "reason": entry.reason} if entry else {}


def _tally(fixed: int, eased: int, broken: int) -> str:
    return f"{fixed + eased} fixed{f' ({eased} in part)' if eased else ''}, {broken} newly broken"
