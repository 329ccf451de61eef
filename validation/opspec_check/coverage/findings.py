"""What is known of the coverage of one method."""

from dataclasses import dataclass, field
from typing import Any, Literal

from opspec_gen.patch.validation import WrittenTest
from opspec_steps.conditions import Point

type Reach = Literal["reached", "not reached", "unreachable", "faulty", "implementation"]
"""Only faulty calls reach a `faulty` point. No test can force one that is left to the `implementation`."""


@dataclass
class PointCoverage:
    status: Reach
    words: str = ""
    """If the point is a side of a condition, that condition in words."""
    reason: str = ""
    """Why no test reaches it, if that is known."""
    tests: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    """The names of the existing tests that reach it, and of the new ones."""
    is_behind_gap: bool = False
    """Whether a step or a side on the way to it is untested for the same reason."""

    def add_existing(self, test: str) -> None:
        self.tests.append(test)
        self.status = "reached"

    def add_written(self, test: str, is_measured: bool) -> None:
        """A new test changes the status only if the written tests are the ones that are measured."""
        self.written.append(test)
        if is_measured:
            self.status = "reached"

    def as_json(self, point: Point) -> dict[str, Any]:
        side = {"condition": self.words, "number": point.part, "holds": point.holds} if point.part else {}
        counts = {"tests": len(self.tests), "writtenTests": len(self.written)}
        return {"line": point.line, **side, "status": self.status, "reason": self.reason or None, **counts}


@dataclass
class LimitCoverage:
    """A condition on a type, a rank or a bound. A side is tested if a test stands right at the limit."""

    point: Point
    tested: dict[bool, bool]
    """Whether each side that a call can take is tested. The key is whether the condition holds there."""

    @property
    def status(self) -> str:
        if all(self.tested.values()):
            return "both sides"
        return "one side" if any(self.tested.values()) else "no side"


@dataclass(frozen=True)
class Withholding:
    """Why no test may expect what the steps do with some call."""

    line: int
    cause: str


@dataclass
class MethodCoverage:
    name: str
    line: int
    points: dict[Point, PointCoverage] = field(default_factory=dict)
    limits: list[LimitCoverage] = field(default_factory=list)
    mutations: int = 0
    missed: list[tuple[int, str]] = field(default_factory=list)
    """The line of each mutation that the measured tests do not notice, and what it does."""
    missed_with_written: int = 0
    written: list[WrittenTest] = field(default_factory=list)
    faults: dict[Withholding, str] = field(default_factory=dict)
    """The faults of the text that kept a test from being written, each with a call that shows it."""
    repeated: list[int] = field(default_factory=list)
    """The lines of the rules that no call was found to break alone."""
    unread: int | None = None
    """The line of a step that keeps it from being run."""

    def as_json(self) -> dict[str, Any]:
        points = self.points.items()
        return {
            "algorithm": self.name,
            "line": self.line,
            "unreadLine": self.unread,
            "steps": [found.as_json(point) for point, found in points if not point.part],
            "sides": [found.as_json(point) for point, found in points if point.part],
            "limits": [
                {"line": x.point.line, "condition": self.points[x.point].words, "tested": x.status}
                for x in self.limits
            ],
            "mutations": {
                "count": self.mutations,
                "noticed": self.mutations - len(self.missed),
                "missed": [{"line": line, "mutation": what} for line, what in self.missed],
            },
            "writtenTests": [test.name for test in self.written],
            "faults": [{"line": x.line, "message": x.cause, "call": call} for x, call in self.faults.items()],
            "repeatedRules": self.repeated,
        }
