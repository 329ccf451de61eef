"""What the patcher asks of whoever can run steps. The generator itself runs nothing."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Protocol

from opspec_model.sources.bikeshed.spec import Spec


@dataclass(frozen=True)
class Requirement:
    """A requirement is one thing that a definition asks of a call: a check, or an aspect of a row."""

    aspect: Literal["operand", "type", "rank", "check", "shape"]
    """`operand` is all that a new operand needs, less its shape."""
    operand: str = ""
    check: int = -1


@dataclass(frozen=True)
class Objection:
    """The steps and the changed definition disagree on a call, and that is not an old fault of the spec."""

    op: str
    kind: str
    """The kind is one of the audit's, or `unread`."""
    line: int
    unmet: Requirement | None = None
    """What the definition refuses the call for."""


class StepsJudge(Protocol):
    def can_run(self, op: str) -> bool:
        """Whether the op's steps could be read before any edit."""

    def objections(self, spec: Spec, op: str) -> list[Objection]: ...

    def lines_enforcing(self, spec: Spec, op: str, old_checks: Collection[int]) -> set[int]:
        """Return the steps that throw for calls which fail only those checks of the earlier model."""
