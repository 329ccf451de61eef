"""The runner that `opspec check` uses, which puts the definitions on trial rather than the cases."""

from dataclasses import replace

from opspec_check.analysis.gaps import Gap
from opspec_check.cases import failures
from opspec_check.cases.agreement import disagreement
from opspec_check.cases.runner import Runner, defined_tolerance
from opspec_check.cases.verdicts import ToleranceDifference, Verdict
from opspec_check.runtime.execution import Execution, Via
from opspec_model.errors import Diagnostic
from opspec_model.values.graph import Case, ScriptOutcome, Tolerance

_PASSES = "is listed as an expected failure, but passes"


class DefinitionRunner(Runner):
    """Asks more than `Runner` does, and traces each failure to its cause.

    A decomposition and a reference must agree with the kernel, WPT's cases must meet the definitions'
    tolerance too, and an expected failure must still fail, by no more than its entry says.
    """

    def _leading(self, vias: tuple[Via, ...]) -> Via:
        return "kernel"

    def _refused(self, case: Case, via: Via, reason: str) -> Verdict:
        if via != "decomposition":
            return super()._refused(case, via, reason)
        return failures.refusal(case, via, reason, "what the decomposition returns does not fit the graph")

    def _of_script(self, case: Case, outcome: ScriptOutcome, via: Via) -> Verdict:
        known = self._known_failure(case, via)
        if known is None or outcome.failure is not None:
            return super()._of_script(case, outcome, via)
        message = f'{known.op}: "{case.name}" {_PASSES}'
        diagnostic = Diagnostic(message, known.location, ("fix: remove the entry",))
        return Verdict(via, "failed", _PASSES, culprit=known.op, diagnostic=diagnostic)

    def _tolerances(self, case: Case, run: Execution) -> tuple[list[Tolerance], ToleranceDifference | None]:
        stated = case.tolerance
        # The definitions' tolerance allows for any accumulator, so it does not apply to a requested one.
        asks_for_more = any(call.requested_accumulator for call in run.calls)
        stands_alone = case.origin == "definition" or asks_for_more or not run.builder.computes
        if stated is None or stands_alone or stated == (defined := defined_tolerance(case, run)):
            return super()._tolerances(case, run)
        honoured = case.origin != "wpt"
        return [stated] if honoured else [defined, stated], ToleranceDifference(stated, defined, honoured)

    def _judge(
        self, case: Case, via: Via, run: Execution, kernel: Execution, tolerances: list[Tolerance]
    ) -> Verdict:
        # Nothing reads the outputs, and thousands of them would be slow to send back from a worker.
        verdict = replace(super()._judge(case, via, run, kernel, tolerances), outputs={})
        if via == "kernel" and verdict.status in ("passed", "ran"):
            return disagreement(case, run) or verdict
        return verdict

    def _verdict(self, case: Case, via: Via, gap: Gap, kernel: Execution) -> Verdict:
        known = self._known_failure(case, via)
        if known is None and not gap.passes:
            failure = failures.Failure(self.model, case, gap)
            return failure.of_kernel(kernel) if via == "kernel" else failure.of_decomposition(kernel)
        if known and gap.passes:
            reason = _PASSES
            advice = f"fix: remove the entry{', or narrow its via' if known.entry.via == 'both' else ''}"
        elif known and (gap.distance > known.entry.distance or gap.mismatch):
            recorded = Tolerance(gap.tolerance.metric, known.entry.distance)
            reason = f"is expected to fail by {recorded}, but is farther off: {gap.headline}"
            advice = "fix: find out what made it worse; if that is acceptable, record the new distance"
        else:
            return super()._verdict(case, via, gap, kernel)
        notes = (f"the case is at {case.locate()}", gap.detail, advice)
        diagnostic = Diagnostic(f'{known.op}: by {via}, "{case.name}" {reason}', known.location, notes)
        return Verdict(via, "failed", reason, gap.distance, gap.detail, known.op, diagnostic, advice)
