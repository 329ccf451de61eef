"""What the check of the printed steps takes and gives. Unlike that check, these are quick to import."""

from collections.abc import Callable
from dataclasses import dataclass

from opspec_check.verify.steps.findings import StepsFinding
from opspec_check.verify.verdicts import Status
from opspec_model import Op
from opspec_model.errors import Diagnostic
from opspec_model.snippets import Source


@dataclass(frozen=True)
class PrintedSteps:
    """What the generator printed. The checker cannot import it, so a command hands this down."""

    source: Source
    excuses: Callable[[Op], list[Diagnostic]]
    """Why a part of an op's steps had to be printed as code or as prose, which cannot be run."""


@dataclass(frozen=True)
class StepsVerdict:
    name: str
    status: Status
    calls: int
    diagnostics: tuple[Diagnostic, ...]
    findings: tuple[StepsFinding, ...] = ()
