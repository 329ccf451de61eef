"""What the runner concludes about one case, run one way."""

from dataclasses import dataclass, field
from typing import Literal

from opspec_check.runtime.execution import Via
from opspec_model.errors import Diagnostic
from opspec_model.values.graph import Tensor, Tolerance

type Status = Literal["passed", "failed", "error", "expectedToFail", "ran", "skipped"]
"""`error` is a case that gave no outputs, and `ran` one that expects none."""

VIAS: tuple[Via, ...] = ("kernel", "decomposition")
AFTER_STOP = "its decomposition was stopped on an earlier case"


@dataclass(frozen=True)
class Verdict:
    via: Via
    status: Status
    reason: str = ""
    """It is given, in a few words, for every status but `passed`."""
    distance: float | None = None
    """The distance is in the metric of the tolerance, and None if no outputs were compared."""
    detail: str = ""
    """Where the outputs are too far off, and how far."""
    culprit: str | None = None
    """A failure names the op that is at fault, or the ops of the graph if that cannot be told."""
    diagnostic: Diagnostic | None = None
    advice: str = ""
    """What to do about it. Failures at one place that call for the same have one cause."""
    stopped: tuple[str, ...] = ()
    """The ops whose decompositions may have gone past a limit, and are not to be waited for again."""
    outputs: dict[str, Tensor] = field(default_factory=dict)
    check: int | None = None
    """If a check of the definition rightly refused the call, this is its index."""


@dataclass(frozen=True)
class ToleranceDifference:
    """A case states another tolerance than the definitions give."""

    stated: Tolerance
    defined: Tolerance
    honoured: bool
    """Whether the stated one alone was used."""

    @property
    def is_stricter(self) -> bool:
        """A file may ask less error of its own cases than the op is allowed in general. That is no drift."""
        stated, defined = self.stated, self.defined
        return stated.value == 0 or (stated.metric == defined.metric and stated.value < defined.value)


@dataclass(frozen=True)
class CaseResult:
    verdicts: tuple[Verdict, ...]
    difference: ToleranceDifference | None = None
    warnings: tuple[str, ...] = ()
