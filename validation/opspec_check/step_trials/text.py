"""A text whose steps are ready to run, and the faults that show without running them."""

import re
from functools import cached_property
from pathlib import Path

from opspec_check.step_trials.findings import StepsFinding, StepsReport, mark_of
from opspec_model.errors import Location
from opspec_model.sources.bikeshed.spec import Spec
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.solve.flaws import SPENT_BUILDER

_ASKS_IF_BUILT = re.compile(r"can ?not build|\[\[hasBuilt\]\]")


class StepsText:
    """A spec, ready to run."""

    def __init__(self, spec: Spec, fallback: Spec | None = None) -> None:
        self.spec, self.steps = spec, Interpreter(spec, fallback)
        self._lines = {text.file.path: text.text.split("\n") for text in (fallback, spec) if text}

    @cached_property
    def guards_building(self) -> bool:
        """Whether this revision has builders that are spent, as early ones do not."""
        return bool(_ASKS_IF_BUILT.search(self.spec.text))

    def at(self, line: int, path: Path | None = None) -> Location:
        return Location(path or self.spec.file.path, line)

    def sentence(self, location: Location) -> str:
        lines = self._lines.get(location.path, [])
        text = lines[location.line - 1] if location.line and location.line <= len(lines) else ""
        return re.sub(r"^(\d+\.|::?) ", "", " ".join(text.split()))


def unrun_report(text: StepsText, op: str) -> StepsReport:
    """Return what can be said of an op's steps without running them."""
    steps, findings = text.steps, []
    places: dict[str, list[Location]] = {}
    for fault in sorted(steps.faults(op), key=lambda fault: fault.line):
        places.setdefault(fault.cause, []).append(text.at(fault.line, fault.path))
    for cause, (first, *others) in places.items():
        what = cause + (
            f"; likewise on line {', '.join(str(other.line) for other in others)}" if others else ""
        )
        marks = frozenset(mark_of(f"{cause} {index}") for index in range(len(places[cause])))
        findings.append(
            StepsFinding(op, "crashes", cause, what, first, step=text.sentence(first), marks=marks)
        )
    location = text.at(steps.line_of(op))
    reached = [step.text for algorithm in steps.algorithms(op) for step in algorithm.walk()]
    if reached and op in steps.ops and text.guards_building and not any(map(_ASKS_IF_BUILT.search, reached)):
        cause = SPENT_BUILDER.cause
        findings.append(
            StepsFinding(op, "accepts", cause, cause, location, marks=frozenset([mark_of(cause)]))
        )
    return StepsReport(
        op, location, steps.unread(op), tuple(findings), digest=steps.digest(op), outlived=steps.outlived(op)
    )
