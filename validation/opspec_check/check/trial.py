"""Runs one case by kernel and by decomposition, and judges both."""

from dataclasses import replace

from opspec_check.cases.case import Case
from opspec_check.cases.execute import Execution, Via, execute
from opspec_check.cases.judge import Expected, Gap, as_expected, expected_of, ignored_options, largest_gap
from opspec_check.cases.tolerance import Tolerance, tolerance_of
from opspec_check.check import explain
from opspec_check.check.verdict import AFTER_STOP, Drift, Judgement, Verdict
from opspec_check.graph.builder import Builder
from opspec_check.graph.data_types import Array
from opspec_check.graph.errors import InvalidCall
from opspec_check.js.sandbox import SnippetError
from opspec_check.kernels.registry import has_kernel
from opspec_check.numerics.profile import UnsupportedAccumulator
from opspec_gen.errors import Diagnostic, Location
from opspec_gen.model import Model
from opspec_gen.model.schema import ExpectedFailure


class Judge:
    """Judges cases in turn. A snippet that went past a limit is not tried again."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._stopped: set[str] = set()

    def judge(self, case: Case, vias: tuple[Via, ...]) -> Judgement:
        if not case.is_runnable:
            return Judgement((Verdict(vias[0], "skipped", case.skip_reason or "the case is malformed"),))
        if any(not has_kernel(self.model.op(name)) for name in self._stopped.intersection(case.ops)):
            return Judgement(tuple(Verdict(via, "skipped", AFTER_STOP) for via in vias))
        try:
            kernel = execute(Builder(self.model), case.graph)
        except (InvalidCall, UnsupportedAccumulator, SnippetError) as error:
            return Judgement(self._without_kernel(case, vias, error))
        expected = expected_of(case.graph)
        output_type = next(iter((expected or as_expected(kernel.outputs)).values()))[1]
        tolerance, drift = self._tolerance(case, kernel, output_type)
        trial = _Trial(self.model, case, kernel, expected, tolerance)
        verdicts = tuple(trial.by_kernel() if via == "kernel" else self._decomposed(trial) for via in vias)
        return Judgement(verdicts, drift, tuple(ignored_options(case.graph, self.model)))

    def _without_kernel(self, case: Case, vias: tuple[Via, ...], error: Exception) -> tuple[Verdict, ...]:
        if isinstance(error, SnippetError):  # of an op that its decomposition defines
            first = self._thrown(case, vias[0], error)
        else:
            kind = "TypeError" if isinstance(error, InvalidCall) else "NotSupportedError"
            reason = f"the builder refuses it: {kind}: {error}"
            first = explain.refusal(case, vias[0], reason)
        return (first, *(Verdict(via, "skipped", "it does not run by kernel") for via in vias[1:]))

    def _tolerance(self, case: Case, kernel: Execution, output_type: str) -> tuple[Tolerance, Drift | None]:
        """WPT's cases are to prove the definitions' tolerance. Other cases may state their own instead."""
        defined = tolerance_of(kernel.calls, output_type)
        if case.tolerance is None or case.tolerance == defined:
            return defined, None
        if case.origin == "definition":
            return case.tolerance, None
        accumulation = self.model.accumulation
        # The definitions' tolerance allows for any accumulator, so it does not apply to a requested one.
        if accumulation and any(call.options.get(accumulation.option) for call in kernel.calls):
            return case.tolerance, None
        honoured = case.origin != "wpt"
        return case.tolerance if honoured else defined, Drift(case.tolerance, defined, honoured)

    def _decomposed(self, trial: "_Trial") -> Verdict:
        if self._stopped.intersection(trial.case.ops):
            return Verdict("decomposition", "skipped", AFTER_STOP)
        try:
            return trial.by_decomposition()
        except SnippetError as error:
            return self._thrown(trial.case, "decomposition", error)
        except (InvalidCall, UnsupportedAccumulator) as error:
            reason = f"what the decomposition returns does not fit the graph: {error}"
            return explain.refusal(trial.case, "decomposition", reason)

    def _thrown(self, case: Case, via: Via, error: SnippetError) -> Verdict:
        verdict = explain.thrown(self.model, case, via, error)
        self._stopped.update(verdict.stopped)
        return verdict


class _Trial:
    def __init__(self, model: Model, case: Case, kernel: Execution, expected: Expected, tolerance: Tolerance):
        self.model, self.case, self.kernel = model, case, kernel
        self.expected, self.tolerance = expected, tolerance

    def by_kernel(self) -> Verdict:
        if not self.expected:
            return Verdict("kernel", "skipped", "the case expects no outputs")
        return self._verdict("kernel", self._gap_to_expected(self.kernel.outputs), self.expected)

    def by_decomposition(self) -> Verdict:
        outputs = execute(Builder(self.model), self.case.graph, "decomposition").outputs
        to_expected = self._gap_to_expected(outputs) if self.expected else None
        if to_expected and not to_expected.passes:
            return self._verdict("decomposition", to_expected, self.expected)
        from_kernel = as_expected(self.kernel.outputs)
        to_kernel = largest_gap(outputs, from_kernel, self.tolerance)
        if to_expected and to_kernel.passes:
            return self._verdict("decomposition", to_expected, self.expected)
        return self._verdict("decomposition", to_kernel, from_kernel)

    def _gap_to_expected(self, outputs: dict[str, Array]) -> Gap:
        """Where WPT's tolerance has drifted from the definitions', a result must be within both."""
        gap, stated = largest_gap(outputs, self.expected, self.tolerance), self.case.tolerance
        if gap.passes and stated and stated != self.tolerance:
            as_stated = largest_gap(outputs, self.expected, stated)
            return gap if as_stated.passes else as_stated
        return gap

    def _verdict(self, via: Via, gap: Gap, reference: Expected) -> Verdict:
        known = self._known_failure(via)
        if known is None and gap.passes:
            return Verdict(via, "passed", distance=gap.distance)
        if known is None:
            failure = explain.Failure(self.model, self.case, gap, reference, reference is not self.expected)
            return failure.of_kernel() if via == "kernel" else failure.of_decomposition(self.kernel)
        op, entry, location = known
        verdict = Verdict(via, "expectedToFail", " ".join(entry.reason.split()), gap.distance)
        if gap.passes:
            reason = "is listed as an expected failure, but passes"
            advice = f"fix: remove the entry{', or narrow its via' if entry.via == 'both' else ''}"
        elif gap.distance > entry.distance or gap.mismatch:
            recorded = Tolerance(self.tolerance.metric, entry.distance)
            reason = f"is expected to fail by {recorded}, but is farther off: {gap.headline}"
            advice = "fix: find out what made it worse; if that is acceptable, record the new distance"
        else:
            return verdict
        notes = (f"the case is at {self.case.locate()}", gap.detail, advice)
        diagnostic = Diagnostic(f'{op}: by {via}, "{self.case.name}" {reason}', location, notes)
        return replace(verdict, status="failed", reason=reason, culprit=op, diagnostic=diagnostic)

    def _known_failure(self, via: Via) -> tuple[str, ExpectedFailure, Location] | None:
        for name in self.case.ops if self.case.origin != "definition" else ():
            op = self.model.op(name)
            for index, entry in enumerate(op.definition.expected_failures):
                if entry.case == self.case.name and entry.via in (via, "both"):
                    return name, entry, op.node.at("expectedFailures", index)
        return None
