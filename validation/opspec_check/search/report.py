"""What the search of one function found."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from opspec_check.search.findings import Finding
from opspec_gen.errors import Diagnostic, Location


@dataclass(frozen=True)
class Report:
    name: str
    location: Location
    trials: int
    """How many valid calls were tried."""
    findings: tuple[Finding, ...]
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def passed(self) -> bool:
        return all(finding.accepted for finding in self.findings)

    def diagnostics(self) -> list[Diagnostic]:
        errors = [finding.diagnostic(advise=True) for finding in self.findings if not finding.accepted]
        return [*errors, *self.warnings]

    def as_json(self) -> dict[str, Any]:
        findings = [finding.as_json() for finding in self.findings]
        return {"name": self.name, "line": self.location.line, "trials": self.trials, "findings": findings}


def cases_text(reports: Iterable[Report]) -> str:
    """A file for `opspec run`, with a case for each finding that nothing accounts for."""
    return findings_text(f for report in reports for f in report.findings if not f.accepted)


def findings_text(findings: Iterable[Finding]) -> str:
    lines = ",\n".join(json.dumps(finding.case, allow_nan=False) for finding in findings if finding.case)
    return f'{{"source": "found by opspec", "cases": [\n{lines}\n]}}\n'
