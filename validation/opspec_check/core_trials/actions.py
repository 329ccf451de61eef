"""One statement of a script that uses WebNN, with what it must do."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from opspec_model.values.graph import Reference
from opspec_model.values.js_values import PlatformObject, js_literal
from opspec_model.values.operand import Buffer, mapped_operands

NEW, USER_AGENT = "new", "the user agent"
"""These stand in place of a receiver: for a constructor, and for an algorithm that is no method."""


@dataclass(frozen=True, eq=False)
class Action:
    receiver: str
    method: str
    values: tuple[Any, ...] = ()
    gives: str = ""
    """The name of the variable for its result."""
    expected: Any = None
    """The result that the call must give, or None for any. A buffer is compared by its bytes."""
    error: str = ""
    """The name of the error that the call must throw, or reject its promise with."""
    why: str = ""
    """The reason for that error, as it completes "although …"."""
    failing: str = ""
    """This operation of the implementation fails meanwhile."""
    relies_on: tuple[str, ...] = ()
    """These tensors must not be destroyed yet, although they are no arguments."""
    is_getter: bool = False
    is_interrupted: bool = False
    """Whether the next action comes before its promise can settle."""

    @property
    def names(self) -> list[str]:
        """The variables that it reads."""
        return [*([] if self.receiver in (NEW, USER_AGENT) else [self.receiver]), *_references(self.values)]

    def __str__(self) -> str:
        listed = (
            "" if self.is_getter else f"({', '.join(js_literal(value, _shown) for value in self.values)})"
        )
        head = {NEW: "new ", USER_AGENT: f"{USER_AGENT} runs "}.get(self.receiver, f"{self.receiver}.")
        named, failing = (
            f"{self.gives} = " if self.gives else "",
            f" (where “{self.failing}” fails)" if self.failing else "",
        )
        return f"{named}{head}{self.method}{listed}{failing}{' (not awaited)' if self.is_interrupted else ''}"


def _references(values: tuple[Any, ...]) -> Iterator[str]:
    found: list[Reference] = []
    mapped_operands(list(values), found.append, Reference)
    return (reference.name for reference in found)


def _shown(value: Any) -> str | None:
    if isinstance(value, Buffer):
        return f"a {len(value.content)}-byte {value.kind}"
    if isinstance(value, PlatformObject):
        return f"a {value.kind}"
    return value.name if isinstance(value, Reference) else None
