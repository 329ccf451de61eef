"""Holds the steps that opspec prints to the builder, and finds the checks that do nothing or refuse all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched

from opspec_check.calls.generation import USUAL, Effort, generate
from opspec_check.calls.oracle import Oracle, Refusal
from opspec_check.calls.palette import written_calls
from opspec_check.calls.shrink import shrink
from opspec_check.calls.slots import Values
from opspec_check.cases.verdicts import Status
from opspec_check.check.kernel_calls import uncomputable
from opspec_check.check.pins import Pins
from opspec_check.step_trials.comparison import Trial
from opspec_check.step_trials.findings import StepsFinding, StepsReport, abridged, brief_call
from opspec_check.step_trials.parallel import for_each_op
from opspec_check.step_trials.text import StepsText
from opspec_gen.render.executable import executable_text, printed_spec
from opspec_model import Model, Op
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Diagnostic
from opspec_model.workers.pool import Stopped
from opspec_model.workers.progress import Progress
from opspec_steps.print.expressions.definition import unprintable

OPS_PRINTED_TOGETHER = 200
"""The text of this many ops stays within the limits of one Bikeshed file."""


@dataclass(frozen=True)
class StepsVerdict:
    name: str
    status: Status
    calls: int
    diagnostics: tuple[Diagnostic, ...]
    findings: tuple[StepsFinding, ...] = ()


def check_steps(
    model: Model, ops: Sequence[Op], effort: Effort | None, seed: int, progress: Progress
) -> list[StepsVerdict]:
    """Print the steps of some ops, and run them. With no effort, only the calls of their cases are tried."""
    batches = batched(ops, OPS_PRINTED_TOGETHER)
    return [verdict for batch in batches for verdict in _check_together(model, batch, effort, seed, progress)]


def _check_together(
    model: Model, ops: Sequence[Op], effort: Effort | None, seed: int, progress: Progress
) -> list[StepsVerdict]:
    printed = executable_text(model, ops)
    text = StepsText(printed_spec(printed))
    names = [name for name in text.steps.ops if any(op.name == name for op in ops)]

    def check_op(name: str) -> StepsVerdict:
        oracle = Oracle(model, model.ops[name])
        calls = [call.values for call in generate(oracle, effort, seed)] if effort else written_calls(oracle)
        report = Trial(text, oracle, [] if text.steps.unread(name) else calls).report()
        idle = list(_idle_checks(oracle, calls, effort, seed)) if effort else []
        faults = [*_faults(oracle.op, report, printed), *_undefined_results(oracle)]
        faults += uncomputable(oracle, calls) if effort else ()
        faults += Pins(oracle, text.steps, printed, calls).diagnostics() if effort else ()
        has_failed = any(fault.severity == "error" for fault in faults)
        status: Status = "failed" if has_failed else "passed" if report.is_executed else "skipped"
        return StepsVerdict(name, status, report.calls, (*idle, *faults), report.findings)

    def unfinished(name: str, stopped: Stopped) -> StepsVerdict:
        message = f"{name}: its steps could not be checked, since {stopped.reason()}"
        return StepsVerdict(name, "failed", 0, (Diagnostic(message, model.ops[name].node.at()),))

    with progress("running the printed steps", len(names)) as advance:
        return for_each_op(check_op, model, names, advance, unfinished)


def _faults(op: Op, report: StepsReport, printed: Source) -> Iterator[Diagnostic]:
    if report.unread and (excuses := _excuses(op)):
        yield from excuses
    elif report.unread:
        message = f"{report.name}: a printed step cannot be read back, so the steps were not run"
        notes = (f"| {abridged(report.unread.sentence)}", "write the expression in a plainer way")
        yield Diagnostic(message, printed.origin(report.unread.line), notes)
    for finding in report.findings:
        diagnostic = finding.diagnostic("the printed steps differ from the definition: ")
        advice = "write the expression in a plainer way, or guard it with an earlier check"
        location = printed.origin(finding.location.line) if finding.step else op.node.at()
        yield replace(diagnostic, location=location, notes=(*diagnostic.notes, advice))


def _excuses(op: Op) -> list[Diagnostic]:
    """Say why a part of an op's steps had to be printed as code or as prose, which cannot be run."""
    found = unprintable(op.model, [op])
    if not all(row.shape for row in op.outputs.values()):
        message = f"{op.name} states no shape for its output, so its printed steps cannot be run"
        found.append(Diagnostic(message, op.node.at("operands"), ("give the row a 'shape'",), "note"))
    return found


def _undefined_results(oracle: Oracle) -> Iterator[Diagnostic]:
    """Yield a call that passes the checks, and on which an expression throws or gives no shape."""
    if oracle.failure:
        error, values = oracle.failure

        def fails_alike(smaller: Values) -> bool:
            other = oracle.error_on(smaller)
            return other is not None and other.location == error.location

        values = shrink(oracle, values, fails_alike)
        error = oracle.error_on(values) or error
        notes = (f"smallest call: {brief_call(oracle.call(values))}", "add a check that refuses it sooner")
        yield Diagnostic(error.message, error.location, notes)


def _idle_checks(oracle: Oracle, calls: list[Values], effort: Effort, seed: int) -> Iterator[Diagnostic]:
    op, checks = oracle.op, range(len(oracle.op.definition.checks))
    answers = [oracle.answer(values) for values in calls]
    failed = {answer.check for answer in answers if isinstance(answer, Refusal) and answer.check is not None}
    has_valid_call = any(isinstance(answer, list) for answer in answers)
    if not effort.is_exhaustive and not (has_valid_call and failed.issuperset(checks)):
        yield from _idle_checks(
            oracle, calls + [call.values for call in generate(oracle, USUAL, seed)], USUAL, seed
        )
    elif not has_valid_call and failed:
        note = "no call that the checks before it allow gets past it"
        location = op.node.at("checks", max(failed))
        yield Diagnostic(f"{op.name}: this check refuses every call", location, (note,), "warning")
    elif has_valid_call:
        for index in (index for index in checks if index not in failed):
            notes = (
                f"| {abridged(' '.join(op.definition.checks[index].require.split()))}",
                "remove it if the limits or an earlier check imply it; otherwise add a case with 'throws'",
            )
            message = f"{op.name}: no call fails this check, of {len(calls):,} tried"
            yield Diagnostic(message, op.node.at("checks", index), notes, "warning")
