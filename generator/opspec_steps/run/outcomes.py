"""How a run of steps can end, and what can be said of steps without running them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from opspec_model.errors import Location
from opspec_model.values.graph import Tensor

type FaultKind = Literal["undefined", "arguments", "table", "dictionary", "link", "infra"]


@dataclass(frozen=True)
class StepsResult:
    outputs: list[Tensor]
    """Descriptors without data. Their dimensions are integers, but need not be valid."""
    is_sequence: bool
    shape_lines: list[int]
    type_lines: list[int]
    """These are the lines of the steps that gave each output its shape, and its type."""


@dataclass(frozen=True)
class Unread:
    """A sentence that fits no pattern of the grammar, or that links to an algorithm which is not there."""

    line: int
    sentence: str
    path: Path


@dataclass(frozen=True)
class StepsFault:
    kind: FaultKind
    cause: str
    line: int
    path: Path


class StepsStop(Exception):
    """The steps gave no result."""

    def __init__(self, cause: str, line: int, path: Path) -> None:
        super().__init__(cause, line, path)
        self.cause, self.line, self.path = cause, line, path
        self.trail: tuple[int, ...] = ()
        self.callers: tuple[int, ...] = ()
        """The lines of the steps that invoked the algorithm, the nearest first."""

    @property
    def location(self) -> Location:
        return Location(self.path, self.line)

    def kept(self) -> Self:
        """Return it for storing. With its frames it would hold the whole run, until a slow collection."""
        self.__context__ = None
        return self.with_traceback(None)

    def __str__(self) -> str:
        return f"{self.location}: {self.cause}"


class StepsThrow(StepsStop):
    """The steps refuse the call. `trail` has the lines at which helpers returned false or failure to them."""

    by_idl = False
    """Whether Web IDL's conversion refused the call, before any step."""

    @property
    def error(self) -> str:
        return self.cause

    def __str__(self) -> str:
        return f"{self.location}: throws {self.error}"


class StepsCrash(StepsStop):
    """A step cannot be carried out as it is written."""


class StepsUnread(StepsCrash):
    """The method was not run, since one of its sentences cannot be read."""


class StepsLimit(StepsStop):
    """The run passed a limit of the interpreter, as a loop that never ends does."""


class Misstep(Exception):
    """Becomes a StepsCrash at the step that is running."""


class Overrun(Exception):
    """Becomes a StepsLimit at the step that is running."""
