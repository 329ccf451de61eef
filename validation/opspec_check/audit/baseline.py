"""Findings that a spec has set aside, so that its CI fails on new ones only."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from opspec_check.search.findings import Finding
from opspec_check.search.judge import Kind
from opspec_check.step_trials.findings import MARK_LENGTH, StepsFinding, StepsKind, StepsReport, mark_of
from opspec_model.definitions.schema import DataTypeName
from opspec_model.errors import Diagnostic, Location
from opspec_model.sources.baselines import UNREVIEWED, BaselineFormat
from opspec_model.sources.records import Record

_HEADER = """\
# Findings that opspec audit sets aside. Give each entry a reason, such as a scope that the text states.
# The rest is written by --write-baseline, and tells the faults that were reviewed from new ones.
"""


class BaselineFault(Record):
    """One fault of an entry."""

    kind: Literal[Kind, StepsKind, "unread"] | None = None
    """The kind of fault. Left out, any kind."""
    data_type: DataTypeName | None = None
    """The data type of the call. Left out, any type."""
    cause: str | None = None
    """The cause, as the audit words it. Left out, any cause."""
    operation: str | None = None
    """The first operation to go wrong. Left out, any."""
    calls: str | None = None
    """The key, in `reviewed`, of the calls that showed a fault of steps."""

    def is_like(self, other: "BaselineFault") -> bool:
        keys = ("kind", "data_type", "cause", "operation")
        return all(getattr(self, key) in (None, getattr(other, key)) for key in keys)


class BaselineEntry(BaselineFault):
    """Findings of one function, set aside for one reason. It names no line, so the text may move."""

    function: str
    """The name of the function, or of the op."""
    part: Literal["decomposition", "steps"] = "decomposition"
    """Whether it speaks of the JavaScript function, or of the method's steps."""
    reason: Annotated[str, Field(min_length=1)]
    """Why they are set aside."""
    faults: list[BaselineFault] | None = None
    """The faults that were reviewed. Left out, the entry's own `kind` and `cause` say which it covers."""
    text: str | None = None
    """A digest of the steps that were reviewed."""


class BaselineFile(Record):
    """What `opspec audit --baseline` reads, and `--write-baseline` writes."""

    format: Literal[1, 2]
    """The version of this format."""
    findings: list[BaselineEntry] = Field(default_factory=list)
    """The findings that do not fail the audit."""
    reviewed: dict[str, str] = Field(default_factory=dict)
    """Each function's code as it was reviewed, and a digest of each call on which steps went wrong."""


def _subject(entry: Mapping[str, Any]) -> str:
    return f"{entry['function']} ({entry.get('part', 'decomposition')})"


_FORMAT = BaselineFormat(BaselineFile, "findings", _HEADER, _subject)


@dataclass(frozen=True)
class Listing:
    """Something that an audit found, in the terms of a baseline."""

    function: str
    part: Literal["decomposition", "steps"]
    fault: BaselineFault
    text: str | None = None
    marks: frozenset[str] = frozenset()

    @classmethod
    def of(cls, finding: Finding) -> "Listing":
        keys = {"dataType": finding.data_type or None, "operation": finding.operation}
        return cls(finding.function, "decomposition", _fault(finding.kind, finding.cause, **keys))

    @classmethod
    def of_steps(cls, report: StepsReport, finding: StepsFinding | None) -> "Listing":
        """None stands for the step that was not read."""
        if finding:
            kind, cause, marks = str(finding.kind), finding.cause, finding.marks
        else:
            assert report.unread
            kind, cause, marks = "unread", report.unread.sentence, frozenset([mark_of(report.digest)])
        key = f"{report.name} {mark_of(''.join(sorted(marks)))}"
        return cls(report.name, "steps", _fault(kind, cause, calls=key), report.digest[:12], marks)

    def written(self) -> dict[str, Any]:
        keys = self.fault.model_dump(by_alias=True, exclude_none=True)
        # A fault of logic is the same fault in whichever type it happens to be shown.
        if self.fault.kind not in ("overflow", "inaccurate"):
            keys.pop("dataType", None)
        # An overflow's cause is only its direction, so its operation tells it from a new one.
        if self.fault.kind != "overflow":
            keys.pop("operation", None)
        return keys


@dataclass(frozen=True)
class Baseline:
    entries: tuple[tuple[BaselineEntry, Location], ...] = ()
    reviewed: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path | None, may_be_new: bool = False) -> "Baseline":
        file, places = _FORMAT.read(path, may_be_new)
        return cls(tuple(zip(file.findings, places, strict=True)), file.reviewed) if file else cls()

    def entry_for(self, listing: Listing) -> BaselineEntry | None:
        return next((entry for entry, _ in self.entries if self.covers(entry, listing)), None)

    def covers(self, entry: BaselineEntry, listing: Listing) -> bool:
        return any(self._matches(entry, fault, listing) for fault in _faults_of(entry))

    def _matches(self, entry: BaselineEntry, fault: BaselineFault, listing: Listing) -> bool:
        """Once steps are edited, their fault is the reviewed one only if no further call shows it."""
        if (entry.function, entry.part) != (listing.function, listing.part):
            return False
        if fault.calls and entry.text != listing.text:
            marks = "".join(self.reviewed.get(fault.calls, "").split())
            return fault.kind == listing.fault.kind and listing.marks <= set(
                map("".join, batched(marks, MARK_LENGTH))
            )
        return fault.is_like(listing.fault)

    def stale(
        self, listings: list[Listing], functions: Iterable[str], ops: Iterable[str]
    ) -> list[Diagnostic]:
        """`functions` were not searched, and the steps of `ops` were not run."""
        hint = "remove it, or run again with --write-baseline"
        unknown = {(name, "decomposition") for name in functions} | {(op, "steps") for op in ops}
        return [
            Diagnostic(
                " ".join(filter(None, (entry.function, "no longer has this", fault.kind, "finding"))),
                location,
                (*filter(None, [fault.cause]), hint),
                "warning",
            )
            for entry, location in self.entries
            for fault in _faults_of(entry)
            if (entry.function, entry.part) not in unknown
            and not any(self._matches(entry, fault, listing) for listing in listings)
        ]


def write_baseline(
    path: Path, found: Iterable[tuple[Listing, BaselineEntry | None]], reviewed: Mapping[str, str]
) -> None:
    """Write an entry for each function and reason. A finding that none covers is marked as not reviewed."""
    entries: dict[tuple[str, str, str], dict[str, Any]] = {}
    reviewed = dict(reviewed)
    for listing, covering in found:
        if listing.fault.calls:
            reviewed[listing.fault.calls] = "".join(sorted(listing.marks))
        reason = covering.reason if covering else UNREVIEWED
        steps = {"part": listing.part, "text": listing.text} if listing.part == "steps" else {}
        new: dict[str, Any] = {"function": listing.function, **steps, "reason": reason, "faults": []}
        faults = entries.setdefault((listing.function, listing.part, reason), new)["faults"]
        faults += [listing.written()] if listing.written() not in faults else []
    document = {
        "format": 2,
        "findings": [entries[key] for key in sorted(entries)],
        "reviewed": reviewed,
    }
    _FORMAT.write(path, document)


def _fault(kind: str, cause: str | None, **keys: str | None) -> BaselineFault:
    return BaselineFault.model_validate({"kind": kind, "cause": cause, **keys})


def _faults_of(entry: BaselineEntry) -> list[BaselineFault]:
    return [entry] if entry.faults is None else entry.faults
