"""What a change to an op's steps fixed, what it broke, and which calls now behave otherwise."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from opspec_check.calls.shrink import cost, shrink
from opspec_check.calls.slots import Values
from opspec_check.step_trials.comparison import Trial
from opspec_check.step_trials.findings import StepsFinding, StepsReport, brief_call
from opspec_check.step_trials.text import StepsText, unrun_report
from opspec_check.step_trials.verdicts import Conduct, essence, show_conduct
from opspec_model.errors import Diagnostic, Location
from opspec_model.values.wording import plural
from opspec_steps.run.outcomes import StepsResult
from opspec_steps.solve.inputs import parameters_by_place


@dataclass(frozen=True)
class ChangedCalls:
    """Calls that one step now treats otherwise, whether for better or for worse."""

    op: str
    location: Location
    count: int
    call: str
    before: str
    after: str

    def diagnostic(self) -> Diagnostic:
        message = f"changed: {self.op}: the steps now treat {plural(self.count, 'generated call')} otherwise"
        notes = (f"smallest call: {self.call}", f"before: it {self.before}", f"now:    it {self.after}")
        return Diagnostic(message, self.location, notes, "note")

    def as_json(self) -> dict[str, Any]:
        keys = {"call": self.call, "before": self.before, "after": self.after, "calls": self.count}
        return {"function": self.op, "line": self.location.line, **keys}


@dataclass
class StepsChange:
    op: str
    fixed: list[StepsFinding] = field(default_factory=list)
    """The faults that are gone. Their lines are those of the earlier version."""
    eased: list[StepsFinding] = field(default_factory=list)
    """Faults that remain, each with a call that no longer shows it."""
    broken: list[StepsFinding] = field(default_factory=list)
    differences: list[ChangedCalls] = field(default_factory=list)
    unreached_before: set[str] = field(default_factory=set)
    """The sentences of the earlier version that no sequence reached."""


def compare_versions(report: StepsReport, new: Trial | None, earlier: StepsText | None) -> StepsChange:
    """A call is broken if the earlier steps were right about it. If they cannot run, every fault is new."""
    change = StepsChange(report.name)
    before = unrun_report(earlier, report.name) if earlier else None
    static_before = before.findings if before else ()
    static_now = unrun_report(new.text, report.name).findings if new else report.findings
    change.fixed += [
        finding for finding in static_before if all(finding.key != other.key for other in static_now)
    ]
    known = {finding.key for finding in static_before}
    if new is None or earlier is None or before is None or before.unread or report.unread:
        change.broken += [finding for finding in report.findings if finding.key not in known]
        return change

    known_options = parameters_by_place(earlier.steps, report.name).keys()
    added = [name for name in new.oracle.options if name not in known_options]
    # The earlier steps were neither right nor wrong about an option that their IDL did not have.
    old = Trial(earlier, new.oracle, [values for values in new.calls if values.keys().isdisjoint(added)])
    for pair in [
        (old, new),
        *([(old.mended, new.mended)] if old.mended is not old or new.mended is not new else []),
    ]:
        _add_broken(change, report, *pair, added)
        _add_fixed(change, *pair)
    lax_before, lax_now = (list(trial.mended.of_structure()) for trial in (old, new))
    change.broken += [finding for finding in lax_now if all(finding.key != other.key for other in lax_before)]
    change.fixed += [finding for finding in lax_before if all(finding.key != other.key for other in lax_now)]
    shown = {finding.location for finding in change.broken if finding.kind == "crashes"}
    change.broken += [
        finding for finding in static_now if finding.key not in known and finding.location not in shown
    ]

    ways: dict[Hashable, list[Values]] = {}
    for values in new.calls:
        if way := _way(old, new, values):
            ways.setdefault(way, []).append(values)
    change.differences += [_difference(old, new, way, calls) for way, calls in ways.items()]
    return change


def _add_broken(change: StepsChange, report: StepsReport, old: Trial, new: Trial, added: list[str]) -> None:
    def was_right(values: Values) -> bool:
        return _is_right(old, {name: value for name, value in values.items() if name not in added})

    for found, calls in new.faults(filter(was_right, new.calls)).items():
        finding = new.finding(found, calls, was_right)
        # A baseline knows a fault by all the calls that show it.
        whole = next((other for other in report.findings if other.key == finding.key), finding)
        if all(other.key != finding.key for other in change.broken):
            change.broken.append(replace(finding, marks=whole.marks))


def _add_fixed(change: StepsChange, old: Trial, new: Trial) -> None:
    """A fault is gone if each of its calls is now right, or gets as far as a fault of another kind."""
    for found, calls in old.faults().items():
        mended = [values for values in calls if _is_right(new, values)]
        remains = any(_kind(new, values) == found.kind for values in calls)
        if remains and not mended:
            continue
        finding = old.finding(found, mended, partial(_is_right, new)) if mended else old.finding(found, calls)
        change.fixed = [other for other in change.fixed if other.call or other.location != finding.location]
        is_traded = not mended and found.kind != "crashes"
        if not is_traded and all(other.key != finding.key for other in change.fixed + change.eased):
            (change.eased if remains else change.fixed).append(finding)


def _is_right(trial: Trial, values: Values) -> bool:
    return trial.examiner.can_judge(values) and trial.examiner.judge(values) is None


def _kind(trial: Trial, values: Values) -> str | None:
    found = trial.examiner.judge(values)
    return found.kind if found else None


def _way(old: Trial, new: Trial, values: Values) -> Hashable | None:
    """Return the way in which a call's result has changed, if it has."""
    if not (old.examiner.can_judge(values) and new.examiner.can_judge(values)):
        return None
    before, after = old.examiner.conduct(values), new.examiner.conduct(values)
    if essence(before) == essence(after):
        return None
    return new.oracle.allows(values), type(before).__name__, _line(before), type(after).__name__, _line(after)


def _line(conduct: Conduct) -> int | None:
    return next(iter(conduct.shape_lines), None) if isinstance(conduct, StepsResult) else conduct.line


def _difference(old: Trial, new: Trial, way: Hashable, calls: list[Values]) -> ChangedCalls:
    oracle, old, new = new.oracle, old.rested(), new.rested()
    values = shrink(
        oracle, min(calls, key=partial(cost, oracle)), lambda smaller: _way(old, new, smaller) == way
    )
    before, after = old.examiner.conduct(values), new.examiner.conduct(values)
    is_lifted = isinstance(after, StepsResult) and not isinstance(before, StepsResult)
    line = None if is_lifted else _line(after)
    location = new.text.at(line or new.text.steps.line_of(new.name), getattr(after, "path", None))
    call = brief_call(oracle.call(values))
    return ChangedCalls(new.name, location, len(calls), call, show_conduct(before), show_conduct(after))
