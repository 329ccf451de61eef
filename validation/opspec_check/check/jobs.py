"""Plans a check, and runs it in worker processes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from opspec_check.analysis.straying import sums_within
from opspec_check.calls.generation import BRIEF, USUAL
from opspec_check.cases.definition_runner import DefinitionRunner
from opspec_check.cases.runner import Job
from opspec_check.cases.syntax import compile_definitions
from opspec_check.cases.uncomputed import uncomputed
from opspec_check.cases.verdicts import VIAS
from opspec_check.check.plain_calls import plain_case
from opspec_check.check.printed_steps import check_steps
from opspec_check.check.report import CheckReport
from opspec_check.check.required_types import unrequired_types
from opspec_check.check.tight_tolerances import tight_tolerance
from opspec_check.formats.loaded import LoadedCases
from opspec_check.runtime.descriptors import describe
from opspec_check.runtime.errors import NotExecuted, SnippetError, TooLarge
from opspec_check.search.driver import search_ops
from opspec_check.search.report import SearchReport
from opspec_model import Model, Op
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.errors import Diagnostic, InputError, did_you_mean
from opspec_model.values.graph import Case
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.workers.pool import Stopped, isolated_map
from opspec_model.workers.progress import Progress, silent

_FEW_OPS = 4


def check(
    model: Model,
    names: Sequence[str] = (),
    files: LoadedCases | None = None,
    *,
    search: Literal["usual", "deep"] | None = "usual",
    seed: int = 0,
    progress: Progress = silent,
) -> CheckReport:
    """Check the named ops, or all, on their own cases and on those of `files` that use them.

    Their decompositions are then searched for failing inputs, unless `search` is None.
    Their printed steps are run, and held to the builder.
    Raises InputError for a bad definition.
    """
    ops = {name: model.op(name) for name in names} or model.ops | model.emulations
    files = files or LoadedCases()
    compile_definitions(model, ops.values())
    jobs = [job for op in ops.values() for job in _own_jobs(model, op)]
    selected = [case for case in files.cases if not names or not ops.keys().isdisjoint(case.ops)]
    for case in selected:
        decomposes = any(name in ops and ops[name].definition.decomposition for name in case.ops)
        jobs.append((_unless_undefined(model, case), VIAS if decomposes else VIAS[:1]))
    problems = [*files.problems, *(warning for op in ops.values() for warning in uncomputed(op))]
    if files.cases and not selected:
        problems.append(Diagnostic(f"no case in the files uses {' or '.join(ops)}", severity="warning"))
    with progress("checking cases", len(jobs)) as advance:
        found = DefinitionRunner(model).run_all(jobs, advance)
    results = [(case, result) for (case, _), result in zip(jobs, found, strict=True)]
    stopped = {name for _, result in results for verdict in result.verdicts for name in verdict.stopped}

    searches: dict[str, SearchReport | None] = {
        name: None
        for name, op in ops.items()
        if search and op.definition.decomposition and not op.definition.declared_only
    }
    subjects = [ops[name] for name in searches if name not in stopped]
    with progress("searching decompositions", len(subjects)) as advance:
        reports = search_ops(model, subjects, search == "deep", seed, advance)
    searches |= {report.name: report for report in reports}
    searches = {name: report for name, report in searches.items() if not report or report.is_executed}

    # A faulty snippet says nothing about a tolerance.
    faulty = stopped | {report.name for report in reports if not report.passed}
    summing = [[name] for name, op in ops.items() if search and name not in faulty and sums_within(op)]
    doubts = isolated_map(
        lambda name: (tight := tight_tolerance(model, ops[name])) and tight.diagnostic(), summing
    )
    for (name,), (doubt,) in zip(summing, doubts, strict=True):
        if isinstance(doubt, Stopped):
            message = f"{name}: its tolerance was not tried on a long sum, since {doubt.reason()}"
            problems.append(Diagnostic(message, ops[name].node.at("tolerance"), severity="warning"))
        elif isinstance(doubt, Diagnostic):
            problems.append(doubt)

    methods = [op for op in ops.values() if op.definition.method]
    effort = None if not search else USUAL if search == "deep" or len(methods) <= _FEW_OPS else BRIEF
    steps = check_steps(model, [op for op in methods if op.name not in stopped], effort, seed, progress)
    tried = (ops[name] for name in model.decomposed(ops) if name not in stopped)
    snippets = [op for op in tried if not op.definition.declared_only]
    return CheckReport(ops, results, searches, problems, steps, unrequired=unrequired_types(model, snippets))


def _unless_undefined(model: Model, case: Case) -> Case:
    """WPT may know an op that the definitions lack. That is a gap in them, and no fault of the file."""
    undefined = [name for name in case.ops if name not in model.ops and name not in model.emulations]
    if case.origin == "wpt" and case.fault and undefined:
        reason = f"there is no definition of '{undefined[0]}'{did_you_mean(undefined[0], model.ops)}"
        return replace(case, fault=None, skip_reason=reason)
    return case


def _unless_now_valid(model: Model, case: Case) -> Case:
    """Skip a call that had to throw before a change removed or loosened a rule."""
    assert case.graph.call
    try:
        describe(model, case.graph.call)
    except (InvalidCall, InputError, NotExecuted, SnippetError, TooLarge):
        return case
    return replace(case, skip_reason="a proposal makes this call valid")


def _own_jobs(model: Model, op: Op) -> list[Job]:
    written = zip(own_cases(op), op.definition.cases, strict=True)
    cases = [_unless_now_valid(model, case) if entry.may_be_valid else case for case, entry in written]
    decomposes = bool(op.definition.decomposition)
    jobs: list[Job] = [
        (case, VIAS if decomposes and not (case.graph.expected_error or entry.pin) else VIAS[:1])
        for case, entry in zip(cases, op.definition.cases, strict=True)
    ]
    plain = plain_case(model, op, cases)
    return [*jobs, (plain, ("decomposition",))] if plain else jobs
