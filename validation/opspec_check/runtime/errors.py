"""The ways in which a call can fail."""

from collections.abc import Sequence

from opspec_model.errors import InputError, Location
from opspec_model.graph import size_fault


class InvalidCall(TypeError):
    """WebNN's TypeError. It has its own class, so that a bug of ours is never taken for one."""

    def __init__(self, complaint: str, subject: str | None = None) -> None:
        super().__init__(complaint, subject)
        self.complaint, self.subject = complaint, subject
        """The argument or the option that the complaint is about."""
        self.method: str | None = None

    def worded(self, subject: str | None) -> str:
        return " ".join(filter(None, (self.method and f"{self.method}:", subject, self.complaint)))

    def __str__(self) -> str:
        return self.worded(self.subject)


class TooLarge(InvalidCall):
    """A tensor is past our limit, although WebNN may allow it."""


class KernelError(InputError):
    """A definition allows a call that its op's kernel cannot compute."""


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


class SnippetWithoutResult(SnippetError):
    """A snippet returned something other than its op does."""


def require(condition: object, complaint: str, subject: str | None = None) -> None:
    if not condition:
        raise InvalidCall(complaint, subject)


def require_size(shape: Sequence[int]) -> None:
    """Call before allocating a tensor that may be larger than the op's inputs."""
    if fault := size_fault(shape):
        raise TooLarge(fault)
