"""Plans a check, and runs it in worker processes."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Literal

from opspec_check.cases.case import Case, CaseFiles
from opspec_check.cases.execute import Via
from opspec_check.check import explain
from opspec_check.check.own_cases import cases_of, lacks_plain_call, without_options
from opspec_check.check.report import Report
from opspec_check.check.syntax import compile_definitions
from opspec_check.check.trial import Judge
from opspec_check.check.verdict import AFTER_STOP, VIAS, Judgement, Verdict
from opspec_check.js.isolation import Stopped, isolated_map
from opspec_check.search import Report as SearchReport
from opspec_check.search import search_ops
from opspec_gen.errors import Diagnostic, did_you_mean
from opspec_gen.model import Model, Op

type Progress = Callable[[str, int], AbstractContextManager[Callable[[], None] | None]]


@dataclass(frozen=True)
class _Job:
    case: Case
    vias: tuple[Via, ...]
    stripped_from: list[Case] | None = None
    """Set for the call with options omitted, which a worker makes from one of these cases."""


def check(
    model: Model,
    names: Sequence[str] = (),
    files: CaseFiles | None = None,
    *,
    search: Literal["quick", "deep"] | None = "quick",
    seed: int = 0,
    progress: Progress = lambda *_: nullcontext(),
) -> Report:
    """Check the named ops, or all, on their own cases and on those of `files` that use them.

    Their decompositions are then searched for failing inputs, unless `search` is None.
    Raises InputError for a bad definition.
    """
    ops = {name: model.op(name) for name in names} or model.ops | model.emulations
    files = files or CaseFiles()
    compile_definitions(model, ops.values())
    jobs = [job for op in ops.values() for job in _own_jobs(op)]
    selected = [case for case in files.cases if not names or not ops.keys().isdisjoint(case.ops)]
    for case in selected:
        decomposes = any(name in ops and ops[name].definition.decomposition for name in case.ops)
        jobs.append(_Job(_unless_undefined(model, case), VIAS if decomposes else VIAS[:1]))
    problems = list(files.problems)
    if files.cases and not selected:
        problems.append(Diagnostic(f"no case in the files uses {' or '.join(ops)}", severity="warning"))
    with progress("checking cases", len(jobs)) as advance:
        results = _run(model, jobs, advance)

    searches: dict[str, SearchReport | None] = {
        name: None for name, op in ops.items() if search and op.definition.decomposition
    }
    stopped = {name for _, judgement in results for verdict in judgement.verdicts for name in verdict.stopped}
    subjects = [ops[name] for name in searches if name not in stopped]
    with progress("searching decompositions", len(subjects)) as advance:
        reports = search_ops(model, subjects, search == "deep", seed, advance)
    return Report(ops, results, searches | {report.name: report for report in reports}, problems)


def _unless_undefined(model: Model, case: Case) -> Case:
    """WPT may know an op that the definitions lack. That is a gap in them, and no fault of the file."""
    undefined = [name for name in case.ops if name not in model.ops and name not in model.emulations]
    if case.origin == "wpt" and case.fault and undefined:
        reason = f"there is no definition of '{undefined[0]}'{did_you_mean(undefined[0], model.ops)}"
        return replace(case, fault=None, skip_reason=reason)
    return case


def _own_jobs(op: Op) -> list[_Job]:
    cases = cases_of(op)
    jobs = [_Job(case, VIAS if op.definition.decomposition else VIAS[:1]) for case in cases]
    if lacks_plain_call(op, cases):
        jobs.append(_Job(replace(cases[0], name="with options omitted"), VIAS[1:], cases))
    return jobs


def _run(model: Model, jobs: list[_Job], advance: Callable[[], None] | None) -> list[tuple[Case, Judgement]]:
    judge = Judge(model)

    def work(index: int) -> Judgement:
        job = jobs[index]
        if job.stripped_from is None:
            return judge.judge(job.case, job.vias)
        if case := without_options(model, model.op(job.case.ops[0]), job.stripped_from):
            return judge.judge(case, job.vias)
        return Judgement(
            (Verdict("decomposition", "skipped", "no case is a valid call without its options"),)
        )

    # Cases that share snippets go to one worker: they are compiled once, and a hang is waited for once.
    groups: dict[tuple[str, ...], list[int]] = {}
    for index, job in enumerate(jobs):
        groups.setdefault(job.case.decomposed_ops(model) or job.case.ops[:1], []).append(index)
    indices = sorted(groups.values(), key=len, reverse=True)
    judgements = {
        index: _stopped(model, jobs[index], result) if isinstance(result, Stopped) else result
        for group, results in zip(indices, isolated_map(work, indices, advance), strict=True)
        for index, result in zip(group, results, strict=True)
    }
    return [(job.case, judgements[index]) for index, job in enumerate(jobs)]


def _stopped(model: Model, job: _Job, stop: Stopped) -> Judgement:
    if stop.skipped:
        return Judgement(tuple(Verdict(via, "skipped", AFTER_STOP) for via in job.vias))
    others = (Verdict(via, "skipped", "its worker was stopped") for via in job.vias[:-1])
    return Judgement((*others, explain.stopped_worker(model, job.case, job.vias[-1], stop.reason)))
