"""Findings that a spec has set aside, so that its CI fails on new ones only."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import Field

from opspec_check.verify.search.findings import Finding
from opspec_check.verify.search.judge import Kind
from opspec_model.errors import Diagnostic, Location
from opspec_model.files import write_text
from opspec_model.records import Record, validate
from opspec_model.schema import DataTypeName
from opspec_model.yaml_reader import read_yaml

UNREVIEWED = "not reviewed yet"
_HEADER = (
    "# Findings that opspec audit sets aside. Give each a reason, such as a scope that the text states.\n"
)


class BaselineEntry(Record):
    """A finding to set aside. It names no line, so it holds when the text moves."""

    function: str
    """The function's name in the spec."""
    kind: Kind
    """The finding's kind."""
    data_type: DataTypeName | None = None
    """Left out, any type."""
    cause: str | None = None
    """As the audit words it. Left out, any cause."""
    operation: str | None = None
    """The first operation to go wrong. Left out, any."""
    reason: Annotated[str, Field(min_length=1)]
    """Why it is set aside."""

    def covers(self, finding: Finding) -> bool:
        return (
            (self.function, self.kind) == (finding.function, finding.kind)
            and self.data_type in (None, finding.data_type)
            and self.cause in (None, finding.cause)
            and self.operation in (None, finding.operation)
        )


class BaselineFile(Record):
    """What `opspec audit --baseline` reads, and `--write-baseline` writes."""

    format: Literal[1]
    """The version of this format."""
    findings: list[BaselineEntry] = Field(default_factory=list)
    """Those that do not fail the audit."""


@dataclass(frozen=True)
class Baseline:
    entries: tuple[tuple[BaselineEntry, Location], ...] = ()

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        node = read_yaml(path)
        entries = validate(BaselineFile, node).findings
        return cls(tuple((entry, node.at("findings", index)) for index, entry in enumerate(entries)))

    def entry_for(self, finding: Finding) -> BaselineEntry | None:
        return next((entry for entry, _ in self.entries if entry.covers(finding)), None)

    def stale(self, findings: list[Finding]) -> list[Diagnostic]:
        hint = "remove the entry, or run again with --write-baseline"
        return [
            Diagnostic(
                f"{entry.function} no longer has this {entry.kind} finding", location, (hint,), "warning"
            )
            for entry, location in self.entries
            if not any(map(entry.covers, findings))
        ]

    def write(self, path: Path, findings: Iterable[Finding]) -> None:
        """A file with just these findings. Entries that still hold are kept, with their reasons."""
        entries = dict.fromkeys(self.entry_for(finding) or _entry(finding) for finding in findings)
        ordered = sorted(entries, key=lambda entry: entry.function)
        document = {
            "format": 1,
            "findings": [e.model_dump(by_alias=True, exclude_none=True) for e in ordered],
        }
        if path.suffix == ".json":
            write_text(path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")
        else:
            write_text(
                path, _HEADER + yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=200)
            )


def _entry(finding: Finding) -> BaselineEntry:
    # A fault of logic is the same fault in whichever type it happens to be shown.
    data_type = finding.data_type if finding.kind in ("overflow", "inaccurate") else None
    keys = {"function": finding.function, "kind": finding.kind, "dataType": data_type, "cause": finding.cause}
    # An overflow's cause is only its direction, so its operation tells it from a new one.
    keys["operation"] = finding.operation if finding.kind == "overflow" else None
    return BaselineEntry.model_validate(keys | {"reason": UNREVIEWED})
