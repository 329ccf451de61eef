"""The ways in which a call can fail."""

from collections.abc import Sequence
from typing import Literal

from opspec_model.errors import InputError, Location
from opspec_model.graph import dimension_fault, size_fault

type Aspect = Literal["type", "rank", "shape"]


class InvalidCall(TypeError):
    """WebNN's TypeError. It has its own class, so that a bug of ours is never taken for one."""

    def __init__(self, complaint: str, subject: str | None = None, check: int | None = None) -> None:
        super().__init__(complaint, subject, check)
        self.complaint, self.subject = complaint, subject
        """The argument or the option that the complaint is about."""
        self.check = check
        """The index of the definition's check that failed, if that is the cause."""
        self.operand: str | None = None
        self.aspect: Aspect | None = None
        """The row of limits that refused the call, and in what, if that is the cause."""
        self.method: str | None = None

    def by_row(self, operand: str, aspect: Aspect) -> "InvalidCall":
        self.operand, self.aspect = operand, aspect
        return self

    def worded(self, subject: str | None) -> str:
        return " ".join(filter(None, (self.method and f"{self.method}:", subject, self.complaint)))

    def __str__(self) -> str:
        return self.worded(self.subject)


class InvalidShape(InvalidCall):
    """An input or an output has a shape that no operand of any op may have."""


class OutputCountError(InvalidCall):
    """A graph names more or fewer outputs than its call gives. The call itself is valid."""


class TooLarge(MemoryError):
    """The work is past a limit of opspec, although WebNN allows it. So it is no TypeError."""

    method: str | None = None

    def __str__(self) -> str:
        return f"{self.method}: {self.args[0]}" if self.method else str(self.args[0])


class NotExecuted(Exception):
    """Nothing here can answer a call, which is no fault of the call's. Its case is skipped."""


class KernelError(InputError):
    """A definition allows a call that its op's kernel cannot compute."""


class ResultMismatch(KernelError):
    """A valid call's result does not have the shapes or the types that the definition declares."""


class ReferenceFault(KernelError):
    """An op's `reference` throws, does not end, or returns something other than its outputs' data."""


class CrashedSteps(KernelError):
    """Algorithm steps neither give a result nor throw a TypeError."""


class SnippetError(Exception):
    """A snippet does not parse, throws, or returns no operand."""

    def __init__(self, message: str, location: Location, refusal: InvalidCall | None = None) -> None:
        super().__init__(message, location)
        self.message, self.location = message, location
        self.refusal = refusal
        """The builder's, if that is what the snippet threw."""

    def __str__(self) -> str:
        return self.message


class SnippetPastLimit(SnippetError):
    """A snippet wanted more time, memory or operations than any may have."""


class SnippetTooLarge(SnippetPastLimit):
    """A snippet asked for a valid tensor that opspec cannot hold, which is no fault of the snippet's."""


class SnippetWithoutResult(SnippetError):
    """A snippet returned something other than its op does."""


def require(condition: object, complaint: str, subject: str | None = None) -> None:
    if not condition:
        raise InvalidCall(complaint, subject)


def require_dimensions(shape: Sequence[int], subject: str | None = None) -> None:
    if fault := dimension_fault(shape):
        raise InvalidShape(f"is invalid: {fault}" if subject else fault, subject)


def require_size(shape: Sequence[int]) -> None:
    """Call before allocating a tensor that may be larger than the op's inputs."""
    if fault := size_fault(shape):
        raise TooLarge(fault)
