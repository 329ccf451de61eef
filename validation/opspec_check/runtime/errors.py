"""The ways in which a call can fail."""

from collections.abc import Sequence

from opspec_model.errors import InputError, Location
from opspec_model.values.graph import dimension_fault, size_fault
from opspec_model.values.invalid_call import InvalidCall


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
