"""The audit of a spec's decompositions, perhaps against an earlier version and the code that was reviewed."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from opspec_check.audit.changes import Comparison, Version, compare, regressions
from opspec_check.audit.snippets import Function, Snippets, find_snippets
from opspec_check.search.driver import search_subjects
from opspec_check.search.findings import Finding
from opspec_check.search.plan import Depth
from opspec_check.search.report import SearchReport
from opspec_model import Model
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Diagnostic
from opspec_model.sources import javascript
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.workers.progress import Progress


@dataclass
class FunctionChanges(Comparison):
    edited: list[str] = field(default_factory=list)
    """The functions whose text, or whose helpers' text, is new."""
    removed: list[Function] = field(default_factory=list)
    earlier: list[Finding] = field(default_factory=list)
    """The edited functions had these findings before."""


@dataclass
class FunctionsAudit:
    snippets: Snippets
    reports: list[SearchReport]
    changes: FunctionChanges | None = None
    limits: list[Finding] = field(default_factory=list)
    """The float32 limits that caveats declare for our own snippets. They are not among the findings."""
    unreviewed: list[Finding] = field(default_factory=list)
    """Findings on inputs where the code that a baseline holds did better."""
    skipped: list[str] = field(default_factory=list)
    """The decompositions that were not searched, since their text is as it was."""

    @property
    def findings(self) -> list[Finding]:
        return [finding for report in self.reports for finding in report.findings]

    @property
    def candidates(self) -> list[Finding]:
        """What fails the audit unless a baseline covers it."""
        return self.changes.broken if self.changes else self.findings

    @property
    def faulty_code(self) -> dict[str, str]:
        found = zip(
            _labels(self.snippets.decompositions), self.snippets.decompositions, self.reports, strict=True
        )
        return {
            label: "".join(line.rstrip() + "\n" for line in code.splitlines())
            for label, function, report in found
            if report.findings and function.subject and (code := function.code)
        }

    def notes(self) -> Iterator[Diagnostic]:
        changes = self.changes or FunctionChanges()
        for prefix, findings in {
            "fixed: ": changes.fixed,
            "partly fixed: ": changes.eased,
            "worse only where no backend has to support the call: ": changes.unrequired,
            "declared limit: ": self.limits,
        }.items():
            yield from (replace(finding.diagnostic(prefix), severity="note") for finding in findings)
        for function in changes.removed:
            yield Diagnostic(f"removed: {function.name}", function.location, severity="note")

    def merge(self, index: int, worse: list[Finding]) -> None:
        """Keep, of two examples of one fault, the one that used to work: it says more."""
        merged = {finding.key: finding for finding in (*self.reports[index].findings, *worse)}
        self.reports[index] = replace(self.reports[index], findings=tuple(merged.values()))

    def set_limits_apart(self) -> None:
        worse = self.changes.broken if self.changes else []
        for index, report in enumerate(self.reports):
            limits = [finding for finding in report.findings if finding.is_declared and finding not in worse]
            self.limits += limits
            self.reports[index] = replace(
                report, findings=tuple(f for f in report.findings if f not in limits)
            )


def audit_functions(
    model: Model,
    spec: Spec,
    old_spec: Spec | None,
    reviewed: Mapping[str, str],
    depth: Depth,
    seed: int,
    progress: Progress,
    runs_unchanged: bool = True,
) -> FunctionsAudit:
    snippets = find_snippets(model, spec)
    earlier = find_snippets(model, old_spec).decompositions if old_spec else []
    pairs = _pair(snippets.decompositions, earlier)
    kept = [new for new, old in pairs if old and new.subject and old.code == new.code]
    skipped = [] if runs_unchanged else kept
    replaced = [old for new, old in pairs if old and old.code != new.code]
    functions = [*snippets.decompositions, *replaced]
    subjects = [function.subject for function in functions if function.subject and function not in skipped]
    with progress("searching", len(subjects)) as advance:
        searched = iter(search_subjects(model, subjects, depth, seed, advance))
    reports = [
        next(searched)
        if function.subject and function not in skipped
        else SearchReport(
            function.name, function.location, 0, (function.obstacle,) if function.obstacle else ()
        )
        for function in functions
    ]
    result, old_reports = FunctionsAudit(snippets, reports[: len(pairs)]), iter(reports[len(pairs) :])
    changes = FunctionChanges(removed=[f for f in earlier if all(f is not old for _, old in pairs)])
    result.changes, result.skipped = changes if old_spec else None, [function.name for function in skipped]
    with progress("comparing", len(pairs)) as advance:
        for index, (label, (new, old)) in enumerate(
            zip(_labels(snippets.decompositions), pairs, strict=True)
        ):
            version = Version(new.subject, result.reports[index].findings)
            if old_spec and not (old and old.code == new.code):
                found = Comparison(
                    broken=[finding for finding in version.findings if not finding.is_declared]
                )
                if old:
                    before = Version(old.subject, next(old_reports).findings)
                    found = compare(model, before, version, depth, seed)
                    changes.earlier += before.findings
                changes.edited.append(new.name)
                for name, findings in vars(found).items():
                    getattr(changes, name).extend(findings)
                result.merge(index, found.broken + found.unrequired)
            if new not in skipped and (
                worse := _worse_than(model, reviewed.get(label), version, depth, seed)
            ):
                result.unreviewed += worse
                result.merge(
                    index, [finding for finding in worse if all(finding.key != f.key for f in changes.broken)]
                )
            advance()
    result.set_limits_apart()
    return result


def _worse_than(model: Model, code: str | None, new: Version, depth: Depth, seed: int) -> list[Finding]:
    if not (code and new.subject and new.runs) or javascript.same_code(code, new.subject.source.text):
        return []
    reviewed = replace(new.subject, source=Source.generated(code, new.subject.location), has_caveats=False)
    return regressions(model, Version(reviewed, new.findings), new, depth, seed).broken


def _pair(new: list[Function], old: list[Function]) -> list[tuple[Function, Function | None]]:
    """Pair each function with its earlier self. Those that share a name are paired in order."""
    earlier = dict(zip(_labels(old), old, strict=True))
    return [(function, earlier.get(label)) for label, function in zip(_labels(new), new, strict=True)]


def _labels(functions: list[Function]) -> Iterator[str]:
    """Yield the functions' names, numbered where they repeat."""
    seen = Counter[str]()
    for function in functions:
        seen[function.name] += 1
        yield function.name + (f" ({seen[function.name]})" if seen[function.name] > 1 else "")
