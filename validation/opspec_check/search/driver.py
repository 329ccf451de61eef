"""Searches several functions, each in a worker process that may hang or die."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from opspec_check.analysis.diagnosis import Blame
from opspec_check.runtime.errors import KernelError, NotExecuted
from opspec_check.search.branches import users_of
from opspec_check.search.findings import Finding, make_finding
from opspec_check.search.hunt import Hunt, Judge
from opspec_check.search.judge import PAST_LIMIT, Fault, judge
from opspec_check.search.lab import Lab
from opspec_check.search.plan import DEEP, USUAL_DEPTH, Depth
from opspec_check.search.remarks import idle_branches, with_remarks
from opspec_check.search.report import SearchReport
from opspec_check.search.subject import Subject
from opspec_model import Model, Op
from opspec_model.errors import Diagnostic
from opspec_model.values.graph import Call
from opspec_model.workers.pool import Stopped, isolated_map
from opspec_model.workers.process import NOTE_BYTES, leave_note

_FEW_TRIALS = 3


def search_ops(
    model: Model,
    ops: Iterable[Op],
    deep: bool = False,
    seed: int = 0,
    on_result: Callable[[], object] | None = None,
) -> list[SearchReport]:
    """Search the decomposition of each op that has one."""
    subjects = [Subject.of(model, op) for op in ops if op.definition.decomposition]
    depth = DEEP if deep else USUAL_DEPTH
    reports = search_subjects(model, subjects, depth, seed, on_result)
    # Each op has left a shared helper's rare branches to the others, so look again at those that all missed.
    doubted = {
        name
        for report in reports
        for branch in idle_branches(model, report, reports)
        if len(users := users_of(model, branch.function)) > 1
        for name in users
    }
    if again := [subject for subject in subjects if subject.op.name in doubted]:
        repeated = iter(search_subjects(model, again, replace(depth, seeks_shared_code=True), seed))
        reports = [next(repeated) if report.name in doubted else report for report in reports]
    return with_remarks(model, [subject.op for subject in subjects], reports, deep)


def search_subjects(
    model: Model,
    subjects: Sequence[Subject],
    depth: Depth,
    seed: int = 0,
    on_result: Callable[[], object] | None = None,
    make_judge: Callable[[Lab], Judge] = lambda lab: partial(judge, lab),
) -> list[SearchReport]:
    def search(subject: Subject) -> SearchReport:
        lab = Lab(model, subject)
        faults_of = make_judge(lab)

        def noted(trial: Call) -> list[Fault] | None:
            # So that a hang can be reported with its input.
            leave_note(trial if trial.size < NOTE_BYTES else None)
            return faults_of(trial)

        hunt, name = Hunt(lab, noted, depth, seed), subject.op.name
        try:
            findings = tuple(hunt.run())
        except NotExecuted as error:
            note = Diagnostic(f"{name} is not searched: {error}", subject.location, severity="note")
            return SearchReport(name, subject.location, 0, (), (note,), is_executed=False)
        except KernelError as error:
            # Another spec's function is not to blame for our definitions.
            if subject.is_foreign:
                raise
            return SearchReport(name, subject.location, hunt.trials, (), (error.diagnostic,))
        remarks, confirmed = _too_few(lab, hunt, findings), frozenset(hunt.confirmed)
        return SearchReport(name, subject.location, hunt.trials, findings, remarks, confirmed, hunt.missed)

    # The longest come first, so that no processor waits for one of them at the end.
    order = sorted(range(len(subjects)), key=lambda index: -len(subjects[index].source.text))
    results = isolated_map(search, [[subjects[index]] for index in order], on_result)
    found = {index: result for index, (result,) in zip(order, results, strict=True)}
    return [
        _stopped(Lab(model, subject), result) if isinstance(result := found[index], Stopped) else result
        for index, subject in enumerate(subjects)
    ]


def _stopped(lab: Lab, stopped: Stopped) -> SearchReport:
    name, location = lab.op.name, lab.subject.location
    finding = Finding(name, "invalid", "", PAST_LIMIT, stopped.reason(), location)
    if stopped.note:
        fault = Fault("invalid", PAST_LIMIT, stopped.reason())
        finding = make_finding(lab, stopped.note, fault, PAST_LIMIT, Blame(stopped.reason()))
    return SearchReport(name, location, 1, (finding,))


def _too_few(lab: Lab, hunt: Hunt, findings: tuple[Finding, ...]) -> tuple[Diagnostic, ...]:
    if findings or hunt.trials >= len(hunt.scope.cases) + _FEW_TRIALS:
        return ()
    message = f"{lab.op.name}: the search could make up almost no valid call, so it proves little"
    hint = "give each operand whose shape follows from the others a 'shape' expression, and add a case"
    return (Diagnostic(message, lab.op.node.at("operands"), (hint,), "warning"),)
