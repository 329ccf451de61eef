"""What the search of one function found."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from opspec_check.formats.json_writer import cases_text
from opspec_check.search.branches import Branch
from opspec_check.search.findings import Finding
from opspec_model.errors import Diagnostic, Location


@dataclass(frozen=True)
class SearchReport:
    name: str
    location: Location
    trials: int
    """How many valid calls were tried."""
    findings: tuple[Finding, ...]
    remarks: tuple[Diagnostic, ...] = ()
    """Warnings about the search or, as an error, why it could not go on."""
    confirmed: frozenset[int] = frozenset()
    """The caveats that covered a fault, by index."""
    missed: tuple[Branch, ...] = ()
    """The branches that no call reached."""
    is_executed: bool = True
    """False if its op, or one that it calls, is only declared."""

    @property
    def is_cut_short(self) -> bool:
        return any(remark.severity == "error" for remark in self.remarks)

    @property
    def passed(self) -> bool:
        return not self.is_cut_short and all(finding.accepted for finding in self.findings)

    def diagnostics(self) -> list[Diagnostic]:
        errors = [finding.diagnostic(advise=True) for finding in self.findings if not finding.accepted]
        return [*errors, *self.remarks]

    def as_json(self) -> dict[str, Any]:
        findings = [finding.as_json() for finding in self.findings]
        return {"name": self.name, "line": self.location.line, "trials": self.trials, "findings": findings}


def unaccepted_text(reports: Iterable[SearchReport]) -> str:
    """Return a file for `opspec run`, with a case for each finding that nothing accounts for."""
    return findings_text(f for report in reports for f in report.findings if not f.accepted)


def findings_text(findings: Iterable[Finding]) -> str:
    return cases_text((finding.case for finding in findings if finding.case), "found by opspec")
