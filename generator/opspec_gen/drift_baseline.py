"""Differences that a spec has set aside, so that its CI fails on new ones only."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from opspec_gen.drift import Difference
from opspec_model.definitions.schema import Expression
from opspec_model.errors import Diagnostic, Location
from opspec_model.sources.baselines import UNREVIEWED, BaselineFormat
from opspec_model.sources.records import Record

_HEADER = "# Differences that opspec drift sets aside. Give each a reason, such as its pull request.\n"


class DriftEntry(Record):
    """A difference to set aside. It names no line, so it holds when the text moves."""

    subject: str
    """The subject as drift names it, such as `MLGemmOptions.alpha` or `gemm.c: allowed ranks`."""
    change: Literal["added", "removed", "changed"] | None = None
    """What the spec did. Left out, anything."""
    spec: Expression | None = None
    """What the spec says, so that a further change is a new difference. Left out, anything."""
    reason: Annotated[str, Field(min_length=1)]
    """Why it is set aside."""

    def covers(self, difference: Difference) -> bool:
        return (
            self.subject == difference.subject
            and self.change in (None, difference.change)
            and self.spec in (None, difference.spec)
        )


class DriftBaselineFile(Record):
    """What `opspec drift --baseline` reads, and `--write-baseline` writes."""

    format: Literal[1]
    """The version of this format."""
    differences: list[DriftEntry] = Field(default_factory=list)
    """The differences that do not fail the comparison."""


_FORMAT = BaselineFormat(DriftBaselineFile, "differences", _HEADER, itemgetter("subject"))


@dataclass(frozen=True)
class DriftBaseline:
    entries: tuple[tuple[DriftEntry, Location], ...] = ()

    @classmethod
    def read(cls, path: Path | None, may_be_new: bool = False) -> "DriftBaseline":
        file, places = _FORMAT.read(path, may_be_new)
        return cls(tuple(zip(file.differences, places, strict=True)) if file else ())

    def entry_for(self, difference: Difference) -> DriftEntry | None:
        return next((entry for entry, _ in self.entries if entry.covers(difference)), None)

    def stale(self, differences: list[Difference]) -> list[Diagnostic]:
        hint = "remove the entry, or run again with --write-baseline"
        return [
            Diagnostic(f"{entry.subject} no longer has this difference", location, (hint,), "warning")
            for entry, location in self.entries
            if not any(map(entry.covers, differences))
        ]

    def write(self, path: Path, differences: Iterable[Difference]) -> None:
        """Return a file with just these differences. Entries that still hold are kept, with their reasons."""
        entries = dict.fromkeys(
            self.entry_for(difference)
            or DriftEntry(
                subject=difference.subject, change=difference.change, spec=difference.spec, reason=UNREVIEWED
            )
            for difference in differences
        )
        document = {"format": 1, "differences": [entry.model_dump(exclude_none=True) for entry in entries]}
        _FORMAT.write(path, document)
