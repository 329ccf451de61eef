"""The one way to run and judge cases. A case is held to its own tolerance, or else to the definitions'."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.descriptors import DescriptorBuilder
from opspec_check.runtime.errors import (
    InvalidCall,
    KernelError,
    NotExecuted,
    OutputCountError,
    SnippetError,
    SnippetTooLarge,
    TooLarge,
)
from opspec_check.runtime.execution import Execution, Via, execute
from opspec_check.runtime.kernels.table import built_in_kernels
from opspec_check.verify import failures
from opspec_check.verify.agreement import disagreement
from opspec_check.verify.conditioning import ill_conditioning
from opspec_check.verify.gaps import Gap, largest_gap
from opspec_check.verify.tolerances import tolerance_of
from opspec_check.verify.verdicts import AFTER_STOP, CaseResult, ToleranceDifference, Verdict
from opspec_model import Model
from opspec_model.errors import Diagnostic, Location, did_you_mean
from opspec_model.graph import Case, ScriptOutcome, Tolerance
from opspec_model.schema import ExpectedFailure
from opspec_model.workers.pool import Stopped, isolated_map

type Job = tuple[Case, tuple[Via, ...]]

_PASSES = "is listed as an expected failure, but passes"


class Runner:
    """With `tests_definitions`, the definitions are on trial rather than the cases, which asks for more.

    A decomposition must then agree with the kernel, WPT's cases must meet the definitions' tolerance too,
    an expected failure must fail, and each failure is traced to its cause. Otherwise the outputs are kept.
    To run cases by steps, it needs `by_steps`, which makes a builder of them.
    """

    def __init__(
        self,
        model: Model,
        profile: Profile | None = None,
        tests_definitions: bool = False,
        by_steps: Callable[[], Builder] | None = None,
    ) -> None:
        self.model, self.profile, self.tests_definitions = model, profile, tests_definitions
        self.by_steps = by_steps
        self._stopped: set[str] = set()

    def run_all(
        self,
        jobs: Sequence[Job],
        advance: Callable[[], object] | None = None,
        meanwhile: Callable[[], object] | None = None,
    ) -> list[CaseResult]:
        """In worker processes. Cases that share snippets go to one, so that a hang is waited for once."""
        groups: dict[object, list[int]] = {}
        for index, (case, _) in enumerate(jobs):
            groups.setdefault(self.model.decomposed(case.ops) or index, []).append(index)
        indices = sorted(groups.values(), key=len, reverse=True)
        answers = isolated_map(lambda index: self.run(*jobs[index]), indices, advance, meanwhile)
        results = {
            index: self._after_stop(*jobs[index], answer) if isinstance(answer, Stopped) else answer
            for group, of_group in zip(indices, answers, strict=True)
            for index, answer in zip(group, of_group, strict=True)
        }
        return [results[index] for index in range(len(jobs))]

    def run(self, case: Case, vias: tuple[Via, ...] = ("kernel",)) -> CaseResult:
        """In this process. A snippet that went past a limit is not tried again."""
        if case.outcome:
            return CaseResult((self._of_script(case, case.outcome, vias[0]),))
        if not case.is_runnable:
            return CaseResult((Verdict(vias[0], "skipped", case.skip_reason or "the case is malformed"),))
        first = self._execute(case, "kernel" if self.tests_definitions else vias[0])
        warnings = tuple(self._ignored_options(case))
        if isinstance(first, Verdict) and case.graph.expected_error:
            return CaseResult(
                (replace(first, via=vias[0]),), warnings=warnings
            )  # no decomposition is reached
        if isinstance(first, Verdict):
            reason = first.reason if first.status == "skipped" else "it does not run by kernel"
            others = (Verdict(via, "skipped", reason) for via in vias[1:])
            return CaseResult((replace(first, via=vias[0]), *others), warnings=warnings)

        tolerances, difference = self._tolerances(case, first)
        verdicts = []
        for via in vias:
            is_done = via == ("kernel" if self.tests_definitions else vias[0])
            found = first if is_done else self._execute(case, via)
            verdicts.append(
                found if isinstance(found, Verdict) else self._judge(case, via, found, first, tolerances)
            )
        if self.tests_definitions and vias[0] == "kernel" and verdicts[0].status in ("passed", "ran"):
            verdicts[0] = disagreement(case, first) or verdicts[0]
        # WPT's cases have met real implementations, and a hung snippet is not waited for again.
        is_untried = case.origin != "wpt" and self._stopped.isdisjoint(case.ops)
        if is_untried and case.graph.expected and not isinstance(first.builder, DescriptorBuilder):
            warnings += tuple(filter(None, [ill_conditioning(first, tolerances[0])]))
        return CaseResult(tuple(verdicts), difference, warnings)

    def _execute(self, case: Case, via: Via) -> Execution | Verdict:
        stopped = [self.model.op(name) for name in self._stopped.intersection(case.ops)]
        if any(
            via == "decomposition" or not (built_in_kernels().of(op) or op.definition.reference)
            for op in stopped
        ):
            return Verdict(via, "skipped", AFTER_STOP)
        graph = case.graph
        if via == "steps":
            assert self.by_steps
            builder = self.by_steps()
        else:
            builder = (Builder if graph.needs_values else DescriptorBuilder)(self.model, self.profile)
        try:
            run = execute(builder, graph, "kernel" if graph.expected_error and via != "steps" else via)
        except (TooLarge, SnippetTooLarge) as error:
            return Verdict(via, "skipped", f"past a limit of opspec: {error}")
        except NotExecuted as error:
            return Verdict(via, "skipped", str(error))
        except SnippetError as error:
            verdict = failures.thrown(self.model, case, via, error)
            self._stopped.update(verdict.stopped)
            return verdict
        except KernelError as error:
            return failures.beyond_kernel(case, via, error)
        except (InvalidCall, UnsupportedAccumulator) as error:
            kind = "TypeError" if isinstance(error, InvalidCall) else "NotSupportedError"
            if kind == graph.expected_error and not isinstance(error, OutputCountError):
                return Verdict(via, "passed", detail=f"{kind}: {error}", check=getattr(error, "check", None))
            fits = not (self.tests_definitions and via == "decomposition")
            lead = (
                "the builder refuses it" if fits else "what the decomposition returns does not fit the graph"
            )
            return failures.refusal(case, via, f"{kind}: {error}", lead)
        return failures.accepted(case, via, run.tensors) if graph.expected_error else run

    def _of_script(self, case: Case, outcome: ScriptOutcome, via: Via) -> Verdict:
        known = self._known_failure(case, via)
        if outcome.failure is not None:
            verdict = failures.of_script(case, via, outcome)
            if known is None:
                return verdict
            return Verdict(via, "expectedToFail", " ".join(known[1].reason.split()), detail=verdict.reason)
        if known is None or not self.tests_definitions:
            return Verdict(via, "passed", detail=outcome.detail)
        diagnostic = Diagnostic(f'{known[0]}: "{case.name}" {_PASSES}', known[2], ("fix: remove the entry",))
        return Verdict(via, "failed", _PASSES, culprit=known[0], diagnostic=diagnostic)

    def _tolerances(self, case: Case, run: Execution) -> tuple[list[Tolerance], ToleranceDifference | None]:
        """Each that the case must meet."""
        stated = case.tolerance
        if isinstance(run.builder, DescriptorBuilder):
            return [Tolerance("ULP", 0)], None
        if stated and not self.tests_definitions:
            return [stated], None
        output = next(iter((case.graph.expected or run.tensors).values()))
        defined = tolerance_of(run.calls, output.data_type)
        # The definitions' tolerance allows for any accumulator, so it does not apply to a requested one.
        asks_for_more = any(call.requested_accumulator for call in run.calls)
        if stated is None or stated == defined or case.origin == "definition" or asks_for_more:
            return [stated or defined], None
        honoured = case.origin != "wpt"
        return [stated] if honoured else [defined, stated], ToleranceDifference(stated, defined, honoured)

    def _judge(
        self, case: Case, via: Via, run: Execution, kernel: Execution, tolerances: list[Tolerance]
    ) -> Verdict:
        references = [(case.graph.expected, tolerance) for tolerance in tolerances if case.graph.expected]
        if run is not kernel:
            references.append((kernel.tensors, tolerances[0]))
        gaps = [largest_gap(run.tensors, *reference) for reference in references]
        if gaps:
            verdict = self._verdict(case, via, next((gap for gap in gaps if not gap.passes), gaps[0]), kernel)
        else:
            verdict = Verdict(via, "ran", "the case expects no outputs")
        return verdict if self.tests_definitions else replace(verdict, outputs=run.tensors)

    def _verdict(self, case: Case, via: Via, gap: Gap, kernel: Execution) -> Verdict:
        known = self._known_failure(case, via)
        if gap.passes and not (known and self.tests_definitions):
            return Verdict(via, "passed", distance=gap.distance)
        if known is None and self.tests_definitions:
            failure = failures.Failure(self.model, case, gap)
            return failure.of_kernel(kernel) if via == "kernel" else failure.of_decomposition(kernel)
        verdict = Verdict(via, "failed", gap.headline, gap.distance, gap.detail)
        if known is None:
            return verdict

        op, entry, location = known
        if gap.passes:
            reason = _PASSES
            advice = f"fix: remove the entry{', or narrow its via' if entry.via == 'both' else ''}"
        elif self.tests_definitions and (gap.distance > entry.distance or gap.mismatch):
            recorded = Tolerance(gap.tolerance.metric, entry.distance)
            reason = f"is expected to fail by {recorded}, but is farther off: {gap.headline}"
            advice = "fix: find out what made it worse; if that is acceptable, record the new distance"
        else:
            detail = f"{gap.headline}: {gap.detail}"
            return Verdict(via, "expectedToFail", " ".join(entry.reason.split()), gap.distance, detail)
        notes = (f"the case is at {case.locate()}", gap.detail, advice)
        diagnostic = Diagnostic(f'{op}: by {via}, "{case.name}" {reason}', location, notes)
        return replace(verdict, reason=reason, culprit=op, diagnostic=diagnostic, advice=advice)

    def _known_failure(self, case: Case, via: Via) -> tuple[str, ExpectedFailure, Location] | None:
        for name in case.ops if case.origin != "definition" and via != "steps" else ():
            op = self.model.op(name)
            for index, entry in enumerate(op.definition.expected_failures):
                if entry.case == case.name and entry.via in (via, "both"):
                    return name, entry, op.node.at("expectedFailures", index)
        return None

    def _ignored_options(self, case: Case) -> Iterator[str]:
        """Web IDL drops an unknown member in silence, which would hide a slip in a case."""
        for call in case.graph.calls:
            known = self.model.op(call.op).options
            for name in call.options:
                if name not in known:
                    yield f"{call.op} has no option '{name}', and ignores it{did_you_mean(name, known)}"

    def _after_stop(self, case: Case, vias: tuple[Via, ...], stop: Stopped) -> CaseResult:
        if stop.skipped:
            return CaseResult(tuple(Verdict(via, "skipped", AFTER_STOP) for via in vias))
        others = (Verdict(via, "skipped", "its worker was stopped") for via in vias[:-1])
        return CaseResult((*others, failures.stopped_worker(self.model, case, vias[-1], stop.reason())))
