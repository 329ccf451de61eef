"""The audit of a spec's steps, op by op, perhaps against an earlier version."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from opspec_check.audit.proofs import prove
from opspec_check.calls.generation import USUAL, Effort
from opspec_check.calls.oracle import Oracle, validation_of
from opspec_check.core_trials.trial import CoreTrial, core_digest, title_of
from opspec_check.step_trials.comparison import Trial
from opspec_check.step_trials.findings import StepsFinding, StepsReport, abridged, mark_of
from opspec_check.step_trials.parallel import for_each_op
from opspec_check.step_trials.text import StepsText, unrun_report
from opspec_check.step_trials.versions import StepsChange, compare_versions
from opspec_model import Model, Op
from opspec_model.errors import Diagnostic, InputError, did_you_mean
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_model.workers.progress import Progress
from opspec_steps.read.algorithms import algorithms_in
from opspec_steps.run.agent import is_whole

_CORE = "the methods that are no ops"


@dataclass
class StepsAudit:
    reports: list[StepsReport] = field(default_factory=list)
    """There is a report for each op. There are none if the spec has no steps."""
    changes: list[StepsChange] | None = None
    """Against an earlier version, there is a change for each op whose steps reach new text."""
    skipped: list[str] = field(default_factory=list)
    """The ops that were not run, since their text is as it was."""
    removed: list[str] = field(default_factory=list)
    core: set[str] = field(default_factory=set)
    """The names of the reports that are no op's, such as `dispatch`."""
    algorithms: dict[int, str] = field(default_factory=dict)
    """The name of each algorithm of the text, by its line."""
    unreached: list[Diagnostic] = field(default_factory=list)
    """A warning for each step that no sequence reaches, unless the earlier version had that step too."""

    core_skipped: list[str] = field(default_factory=list)
    """The other methods, if they were not run since their text is as it was."""

    @property
    def of_ops(self) -> list[StepsReport]:
        return [report for report in self.reports if report.name not in self.core]

    @property
    def not_run(self) -> list[str]:
        run = {line for report in self.reports for line in report.algorithms_run}
        return [name for line, name in self.algorithms.items() if line not in run]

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

    has_core = is_whole(new.steps) and (runs_unchanged or not (old and core_digest(old) == core_digest(new)))

    def work(op: str) -> list[tuple[StepsReport, StepsChange | None]]:
        if op == _CORE:
            return audit_core(model, new, old, seed)
        return [audit_op(models, new, None if op in kept else old, op, effort, seed)]

    wanted = [op for op in ops if op not in skipped]
    with progress("running steps", len(wanted) + has_core) as advance:
        found = for_each_op(work, model, [_CORE, *wanted] if has_core else wanted, advance)
    core = found.pop(0) if has_core else []
    results = [*(result for (result,) in found), *core]
    return StepsAudit(
        [report for report, _ in results],
        [change for _, change in results if change] if old else None,
        skipped,
        [op for op in earlier if op not in ops],
        {report.name for report, _ in core},
        {algorithm.line: algorithm.names[0] for algorithm in algorithms_in(new.spec)},
        [
            Diagnostic(
                f"{report.name}: no sequence of calls reaches this step",
                new.at(line),
                (f"| {abridged(step)}",),
                "warning",
            )
            for report, change in core
            for line in (report.unreached if change or not old else ())
            if (step := new.sentence(new.at(line))) not in (change.unreached_before if change else ())
        ],
        [] if has_core else [title_of(new.steps, name) for name in new.steps.library.core],
    )


def audit_core(
    model: Model, new: StepsText, old: StepsText | None, seed: int = 0
) -> list[tuple[StepsReport, StepsChange | None]]:
    """Return a report for each method that is no op, and what an edit has fixed or broken in it."""
    reports = CoreTrial(new, model, seed).reports()
    if old is None:
        return [(report, None) for report in reports]
    before = (
        {report.name: report for report in CoreTrial(old, model, seed).reports()}
        if is_whole(old.steps)
        else {}
    )
    return [(report, _core_change(report, before.get(report.name), old)) for report in reports]


def _core_change(report: StepsReport, earlier: StepsReport | None, old: StepsText) -> StepsChange | None:
    then = earlier.findings if earlier else ()
    change = StepsChange(report.name, _lacking(then, report.findings), broken=_lacking(report.findings, then))
    change.unreached_before = {old.sentence(old.at(line)) for line in (earlier.unreached if earlier else ())}
    is_same = earlier and (earlier.digest, len(earlier.unreached)) == (report.digest, len(report.unreached))
    return None if is_same and not (change.fixed or change.broken) else change


def _lacking(findings: Sequence[StepsFinding], others: Sequence[StepsFinding]) -> list[StepsFinding]:
    """Compare faults by what goes wrong, since a step may be reworded, or may gain a second fault."""
    known = {(other.kind, other.marks or other.key) for other in others}
    return [finding for finding in findings if (finding.kind, finding.marks or finding.key) not in known]


def audit_op(
    models: list[Model], new: StepsText, old: StepsText | None, op: str, effort: Effort = USUAL, seed: int = 0
) -> tuple[StepsReport, StepsChange | None]:
    earlier = old if old and op in _ops_of(old) and old.steps.algorithms(op) else None
    adopted = _adopted(models, earlier, op, seed) if earlier else frozenset[str]()
    report, trial = _best_report(models, new, op, effort, seed, adopted)
    if old is None:
        return report, None
    change = compare_versions(report, trial, earlier)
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


def _nearest(models: list[Model], text: StepsText, name: str) -> list[Model]:
    """Return the models that differ in how they define an op, and that are nearest to the spec's IDL."""
    distinct: dict[str, Model] = {}
    for model in models:
        if name in model.ops:
            distinct.setdefault(validation_of(model, model.ops[name]), model)
    distance = partial(_idl_distance, text.spec, name)
    nearest = min(map(distance, distinct.values()), default=0)
    return [model for model in distinct.values() if distance(model) == nearest]


def _adopted(models: list[Model], text: StepsText, name: str, seed: int) -> frozenset[str]:
    """Return the proposals that an op's steps follow. They bind the next version too."""
    if len(nearest := _nearest(models, text, name)) > 1:
        return frozenset(_best_report(models, text, name, USUAL, seed)[0].proposals)
    return frozenset(nearest[0].proposals if nearest else ())


def _best_report(
    models: list[Model],
    text: StepsText,
    name: str,
    effort: Effort,
    seed: int,
    adopted: Set[str] = frozenset(),
) -> tuple[StepsReport, Trial | None]:
    """Judge by the definition that is nearest to the spec's IDL; of several, by that nearest to its steps."""
    if not (nearest := _nearest([model for model in models if adopted <= model.proposals], text, name)):
        report = unrun_report(text, name)
        cause = "its steps cannot be audited, since no op has its name"
        advice = did_you_mean(name, models[0].ops) or "; define the op in YAML"
        unknown = StepsFinding(
            name, "crashes", cause, cause + advice, report.location, marks=frozenset([mark_of(report.digest)])
        )
        return replace(report, findings=(*report.findings, unknown)), None
    results = []
    for model in nearest:
        options, today = _options_in(text.spec, name), models[0].ops.get(name)
        trial = Trial.of(text, Oracle(model, model.ops[name], options, text.spec.enums, today), effort, seed)
        proof = prove(trial) if effort.is_proving else None
        results.append(
            (replace(trial.report(), proposals=tuple(sorted(model.proposals)), proof=proof), trial)
        )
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
