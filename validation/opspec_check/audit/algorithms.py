"""The audit of a spec's steps, op by op, perhaps against an earlier version."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from opspec_check.step_trials.calls import USUAL, Effort
from opspec_check.step_trials.comparison import StepsText, Trial, for_each_op, unrun_report
from opspec_check.step_trials.findings import StepsFinding, StepsReport, mark_of
from opspec_check.step_trials.oracle import Oracle, validation_of
from opspec_check.step_trials.versions import StepsChange, compare_versions
from opspec_model import Model, Op
from opspec_model.errors import Diagnostic, InputError, did_you_mean
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_model.workers.progress import Progress
from opspec_steps.read.algorithms import algorithms_in


@dataclass
class StepsAudit:
    reports: list[StepsReport] = field(default_factory=list)
    """There is a report for each op. There are none if the spec has no steps."""
    changes: list[StepsChange] | None = None
    """Against an earlier version, there is a change for each op whose steps reach new text."""
    skipped: list[str] = field(default_factory=list)
    """The ops that were not run, since their text is as it was."""
    removed: list[str] = field(default_factory=list)

    @property
    def found(self) -> list[tuple[StepsReport, StepsFinding | None]]:
        """Each finding with its report. None stands for a step that was not read."""
        return [
            (report, finding)
            for report in self.reports
            for finding in (*([None] if report.unread else []), *report.findings)
        ]

    @property
    def candidates(self) -> list[tuple[StepsReport, StepsFinding | None]]:
        """What fails the audit unless a baseline covers it."""
        if self.changes is None:
            return self.found
        reports = {report.name: report for report in self.reports}
        return [
            (reports[change.op], finding)
            for change in self.changes
            for finding in (*([None] if reports[change.op].unread else []), *change.broken)
        ]

    def notes(self) -> Iterator[Diagnostic]:
        for change in self.changes or ():
            yield from (replace(finding.diagnostic("fixed: "), severity="note") for finding in change.fixed)
            yield from (
                replace(finding.diagnostic("partly fixed: "), severity="note") for finding in change.eased
            )
            yield from (difference.diagnostic() for difference in change.differences)

    def changes_as_json(self) -> list[dict[str, Any]]:
        return [difference.as_json() for change in self.changes or () for difference in change.differences]


def has_steps(spec: Spec) -> bool:
    """It is asked first, so that the IDL of a file with snippets alone is never read."""
    return any(algorithm.method for algorithm in algorithms_in(spec))


def _ops_of(text: StepsText | None) -> list[str]:
    ops = text.steps.ops if text and has_steps(text.spec) else []
    return ops if text and any(map(text.steps.algorithms, ops)) else []


def audit_steps(
    model: Model,
    new: StepsText,
    old: StepsText | None,
    effort: Effort,
    seed: int,
    progress: Progress,
    runs_unchanged: bool = True,
) -> StepsAudit:
    ops, earlier = _ops_of(new), _ops_of(old)
    if earlier and not ops:
        # A method that is still declared has lost its steps, which is not the removal of an op.
        ops = new.steps.ops
    if not ops:
        return StepsAudit(changes=[] if old else None, removed=list(earlier))
    kept = [op for op in ops if old and op in earlier and old.steps.digest(op) == new.steps.digest(op)]
    skipped = [] if runs_unchanged else kept
    models = _models(model)

    def work(op: str) -> tuple[StepsReport, StepsChange | None]:
        return audit_op(models, new, None if op in kept else old, op, effort, seed)

    wanted = [op for op in ops if op not in skipped]
    with progress("running steps", len(wanted)) as advance:
        results = for_each_op(work, model, wanted, advance)
    changes = [change for _, change in results if change] if old else None
    return StepsAudit(
        [report for report, _ in results], changes, skipped, [op for op in earlier if op not in ops]
    )


def audit_op(
    models: list[Model], new: StepsText, old: StepsText | None, op: str, effort: Effort = USUAL, seed: int = 0
) -> tuple[StepsReport, StepsChange | None]:
    report, trial = _best_report(models, new, op, effort, seed)
    if old is None:
        return report, None
    change = compare_versions(report, trial, old if op in _ops_of(old) and old.steps.algorithms(op) else None)
    merged = {finding.key: finding for finding in (*report.findings, *change.broken)}
    return replace(report, findings=tuple(merged.values())), change


def _models(model: Model) -> list[Model]:
    """Return today's WebNN, then with each proposal, then with all: a spec may have adopted any."""
    models = [model.with_proposals([])]
    for names in (*([name] for name in sorted(model.proposals)), model.proposals):
        try:
            models.append(model.with_proposals(names))
        except InputError:
            continue  # These proposals exclude each other.
    return models


def _best_report(
    models: list[Model], text: StepsText, name: str, effort: Effort, seed: int
) -> tuple[StepsReport, Trial | None]:
    """Judge by the definition that is nearest to the spec's IDL; of several, by that nearest to its steps."""
    distinct: dict[str, Model] = {}
    for model in models:
        if name in model.ops:
            distinct.setdefault(validation_of(model, model.ops[name]), model)
    if not distinct:
        report = unrun_report(text, name)
        cause = "its steps cannot be audited, since no op has its name"
        advice = did_you_mean(name, models[0].ops) or "; define the op in YAML"
        unknown = StepsFinding(
            name, "crashes", cause, cause + advice, report.location, marks=frozenset([mark_of(report.digest)])
        )
        return replace(report, findings=(*report.findings, unknown)), None
    distance = partial(_idl_distance, text.spec, name)
    nearest = min(map(distance, distinct.values()))
    results = []
    for model in (model for model in distinct.values() if distance(model) == nearest):
        oracle = Oracle(model, model.ops[name], _options_in(text.spec, name), text.spec.enums)
        trial = Trial.of(text, oracle, effort, seed)
        results.append((replace(trial.report(), proposals=tuple(sorted(model.proposals))), trial))
        if not results[-1][0].findings:
            break
    return min(results, key=lambda result: len(result[0].findings))


def _options_in(spec: Spec, op: str) -> set[str] | None:
    """Return the op's options, or None if the spec leaves a part of its dictionary to another file."""
    ancestry = spec.ancestry(spec.methods[op].options) if op in spec.methods else []
    if not ancestry or spec.dictionaries[ancestry[-1]].inherits not in (None, "MLOperatorOptions"):
        return None
    return {member for dictionary in ancestry for member in spec.own_members(dictionary)}


def _idl_distance(spec: Spec, name: str, model: Model) -> int:
    op: Op = model.ops[name]
    options = _options_in(spec, name)
    leaves = {DATA_TYPE_ENUM}.union(*(parameter.idl_type.leaves() for parameter in op.parameters.values()))
    enums = sum(
        len({*model.enums[enum]} ^ {*spec.enums[enum]})
        for enum in leaves & model.enums.keys() & spec.enums.keys()
    )
    return enums + (0 if options is None else len((options ^ op.options.keys()) - {"label"}))
