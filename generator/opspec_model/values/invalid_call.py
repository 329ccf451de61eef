"""The error by which WebNN refuses a call."""

from typing import Literal

type RowAspect = Literal["type", "rank", "shape"]


class InvalidCall(TypeError):
    """WebNN's TypeError. It has its own class, so that a bug of ours is never taken for one."""

    def __init__(self, complaint: str, subject: str | None = None, check: int | None = None) -> None:
        super().__init__(complaint, subject, check)
        self.complaint, self.subject = complaint, subject
        """The argument or the option that the complaint is about."""
        self.check = check
        """The index of the definition's check that failed, if that is the cause."""
        self.operand: str | None = None
        self.aspect: RowAspect | None = None
        """The row of limits that refused the call, and in what, if that is the cause."""
        self.method: str | None = None

    def by_row(self, operand: str, aspect: RowAspect) -> "InvalidCall":
        self.operand, self.aspect = operand, aspect
        return self

    def worded(self, subject: str | None) -> str:
        return " ".join(filter(None, (self.method and f"{self.method}:", subject, self.complaint)))

    def __str__(self) -> str:
        return self.worded(self.subject)
