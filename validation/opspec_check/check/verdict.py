"""What the check concludes about one case, run one way."""

from dataclasses import dataclass
from typing import Literal

from opspec_check.cases.execute import Via
from opspec_check.cases.tolerance import Tolerance
from opspec_gen.errors import Diagnostic

type Status = Literal["passed", "failed", "expectedToFail", "skipped"]

STATUSES: tuple[Status, ...] = ("passed", "failed", "expectedToFail", "skipped")
VIAS: tuple[Via, ...] = ("kernel", "decomposition")
AFTER_STOP = "its decomposition was stopped on an earlier case"


@dataclass(frozen=True)
class Verdict:
    via: Via
    status: Status
    reason: str = ""
    """In a few words, for every status but `passed`."""
    distance: float | None = None
    """In the metric of the tolerance, if the outputs were compared."""
    culprit: str | None = None
    """For a failure: the op that is at fault, or the ops of the graph if that cannot be told."""
    diagnostic: Diagnostic | None = None
    stopped: tuple[str, ...] = ()
    """The ops whose decompositions may have gone past a limit, and are not to be waited for again."""


@dataclass(frozen=True)
class Drift:
    """A case states another tolerance than the definitions give."""

    stated: Tolerance
    defined: Tolerance
    honoured: bool
    """Whether the stated one was used."""


@dataclass(frozen=True)
class Judgement:
    verdicts: tuple[Verdict, ...]
    drift: Drift | None = None
    warnings: tuple[str, ...] = ()
