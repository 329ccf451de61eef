"""Places in input files, and the error that points at one."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Literal

type Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Location:
    path: Path
    line: int | None = None

    @property
    def file(self) -> str:
        """The path as a user would type it from the current folder."""
        return _seen_from(Path.cwd(), self.path)

    def below(self, lines: int) -> "Location":
        return Location(self.path, (self.line or 1) + lines)

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


@lru_cache(maxsize=256)
def _seen_from(here: Path, path: Path) -> str:
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


class InputError(Exception):
    """The call or an input file is at fault. Commands print it and exit with status 2."""

    def __init__(self, message: str, location: Location | None = None, notes: tuple[str, ...] = ()) -> None:
        super().__init__(message, location, notes)
        self.message, self.location, self.notes = message, location, notes

    @property
    def diagnostic(self) -> "Diagnostic":
        return Diagnostic(self.message, self.location, self.notes)

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """Return a suffix for a message about an unknown name; empty when nothing is close."""
    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    close = get_close_matches(name.lower(), by_lower_case, n=1)
    return f"; did you mean '{by_lower_case[close[0]]}'?" if close else ""


@dataclass(frozen=True)
class Diagnostic:
    """Something to tell the user, in the shape of a compiler's message. All of it is plain text."""

    message: str
    location: Location | None = None
    notes: tuple[str, ...] = ()
    severity: Severity = "error"
    label: str = ""
    """If it is given, this word stands in place of the severity."""
