"""The audit of one file, perhaps against an earlier version and a baseline."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from opspec_check.verify.audit.baseline import Baseline
from opspec_check.verify.audit.changes import Version, compare
from opspec_check.verify.audit.snippets import Function, Snippets, find_snippets
from opspec_check.verify.progress import Progress, silent
from opspec_check.verify.search.driver import search_subjects
from opspec_check.verify.search.findings import Finding
from opspec_check.verify.search.hunt import has_caveat
from opspec_check.verify.search.plan import AUDIT, Depth
from opspec_check.verify.search.report import SearchReport
from opspec_model import Model
from opspec_model.bikeshed.spec import Spec
from opspec_model.errors import Diagnostic
from opspec_model.wording import plural


@dataclass
class Comparison:
    fixed: list[Finding] = field(default_factory=list)
    broken: list[Finding] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    """The functions whose text, or whose helpers' text, is new."""
    removed: list[Function] = field(default_factory=list)


@dataclass
class Audit:
    snippets: Snippets
    reports: list[SearchReport]
    """One for each decomposition."""
    changes: Comparison | None = None
    baseline: Baseline = field(default_factory=Baseline)
    limits: list[Finding] = field(default_factory=list)
    """The float32 limits that caveats declare for our own snippets. They are not among the findings."""

    def set_limits_apart(self) -> None:
        regressions = self.changes.broken if self.changes else []
        for index, (function, report) in enumerate(
            zip(self.snippets.decompositions, self.reports, strict=True)
        ):
            if function.subject and function.is_ours:
                op = function.subject.op
                limits = [
                    f for f in report.findings if has_caveat(op, f.kind, f.data_type) and f not in regressions
                ]
                self.limits += limits
                self.reports[index] = replace(
                    report, findings=tuple(f for f in report.findings if f not in limits)
                )

    @property
    def findings(self) -> list[Finding]:
        return [finding for report in self.reports for finding in report.findings]

    @property
    def failures(self) -> list[Finding]:
        """Against an earlier version, only what broke; in any case, not what the baseline sets aside."""
        candidates = self.changes.broken if self.changes else self.findings
        return [finding for finding in candidates if not self.baseline.entry_for(finding)]

    def diagnostics(self) -> Iterator[Diagnostic]:
        if changes := self.changes:
            yield from (replace(f.diagnostic("fixed: "), severity="note") for f in changes.fixed)
            for function in changes.removed:
                yield Diagnostic(f"removed: {function.name}", function.location, severity="note")
            for f in self.findings:
                if (
                    f.function in changes.edited
                    and f not in changes.broken
                    and not self.baseline.entry_for(f)
                ):
                    yield replace(f.diagnostic("still faulty: "), severity="warning")
        yield from (replace(f.diagnostic("declared limit: "), severity="note") for f in self.limits)
        yield from (finding.diagnostic("newly broken: " if changes else "") for finding in self.failures)
        yield from self.warnings

    @property
    def warnings(self) -> list[Diagnostic]:
        searches = [warning for report in self.reports for warning in report.remarks]
        return [*self.snippets.warnings, *searches, *self.baseline.stale(self.findings)]

    def summary(self) -> str:
        faulty = sum(bool(report.findings) for report in self.reports)
        audited = plural(len(self.reports), "decomposition")
        parts = [f"{plural(len(self.findings), 'finding')} in {faulty} of {audited}"]
        if self.limits:
            parts.append(plural(len(self.limits), "declared limit"))
        if set_aside := sum(self.baseline.entry_for(finding) is not None for finding in self.findings):
            parts.append(f"{set_aside} set aside by the baseline")
        if self.changes:
            edited = plural(len(self.changes.edited), "function")
            parts.append(
                f"{edited} changed: {len(self.changes.fixed)} fixed, {len(self.changes.broken)} newly broken"
            )
        return "; ".join(parts)

    def as_json(self) -> dict[str, Any]:
        def described(finding: Finding) -> dict[str, Any]:
            entry = self.baseline.entry_for(finding)
            return finding.as_json() | ({"accepted": True, "reason": entry.reason} if entry else {})

        functions = [
            r.as_json() | {"role": "decomposition", "findings": list(map(described, r.findings))}
            for r in self.reports
        ]
        functions += [
            {"name": helper.name, "line": helper.location.line, "findings": [], "role": "helper"}
            for helper in self.snippets.helpers
        ]
        document: dict[str, Any] = {"functions": sorted(functions, key=lambda function: function["line"])}
        document["limits"] = [{"function": f.function} | f.as_json() for f in self.limits]
        if self.changes:
            document["fixed"] = [{"function": f.function} | f.as_json() for f in self.changes.fixed]
            document["broken"] = [{"function": f.function} | described(f) for f in self.changes.broken]
            document["removed"] = [function.name for function in self.changes.removed]
        return document | {"warnings": [f"{w.location}: {w.message}" for w in self.warnings]}


def audit(
    model: Model,
    path: Path,
    against: Path | None = None,
    depth: Depth = AUDIT,
    seed: int = 0,
    progress: Progress = silent,
) -> Audit:
    snippets = find_snippets(model, Spec.read(path))
    earlier = find_snippets(model, Spec.read(against)).decompositions if against else []
    pairs = _pair(snippets.decompositions, earlier)
    replaced = [old for new, old in pairs if old and _text(old) != _text(new)]
    functions = [*snippets.decompositions, *replaced]
    subjects = [function.subject for function in functions if function.subject]
    with progress("searching", len(subjects)) as advance:
        searched = iter(search_subjects(model, subjects, depth, seed, advance))
    reports = [
        SearchReport(f.name, f.location, 0, (f.syntax_error,)) if f.syntax_error else next(searched)
        for f in functions
    ]
    result = Audit(snippets, reports[: len(pairs)])
    if against:
        result.changes = Comparison(removed=[f for f in earlier if all(f is not old for _, old in pairs)])
        with progress("comparing", len(pairs)) as advance:
            _compare_all(
                result,
                pairs,
                iter(reports[len(pairs) :]),
                partial(compare, model, depth=depth, seed=seed),
                advance,
            )
    result.set_limits_apart()
    return result


def _compare_all(
    result: Audit,
    pairs: list[tuple[Function, Function | None]],
    old_reports: Iterator[SearchReport],
    compare: Callable[[Version, Version], tuple[list[Finding], list[Finding]]],
    advance: Callable[[], None],
) -> None:
    changes = result.changes
    assert changes
    for index, ((new, old), report) in enumerate(zip(pairs, result.reports, strict=True)):
        advance()
        if old and _text(old) == _text(new):
            continue
        fixed, broken = list[Finding](), list(report.findings)
        if old:
            versions = Version(old.subject, next(old_reports).findings), Version(new.subject, report.findings)
            fixed, broken = compare(*versions)
        changes.edited.append(new.name)
        changes.fixed += fixed
        changes.broken += broken
        # Of two examples of one fault, the one that used to work says more.
        merged = {finding.key: finding for finding in (*report.findings, *broken)}
        result.reports[index] = replace(report, findings=tuple(merged.values()))


def _pair(new: list[Function], old: list[Function]) -> list[tuple[Function, Function | None]]:
    """Each function with its earlier self. Those that share a name are paired in order."""
    unclaimed = list(old)
    pairs = []
    for function in new:
        match = next((other for other in unclaimed if other.name == function.name), None)
        unclaimed = [other for other in unclaimed if other is not match]
        pairs.append((function, match))
    return pairs


def _text(function: Function) -> str | None:
    return function.subject.source.text if function.subject else None
