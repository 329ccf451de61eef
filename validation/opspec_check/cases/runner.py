"""The one way to run and judge cases. A case is held to its own tolerance, or else to the definitions'."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from opspec_check.analysis.gaps import Gap, largest_gap
from opspec_check.analysis.straying import CANNOT_RUN
from opspec_check.analysis.tolerances import tolerance_of
from opspec_check.cases import failures
from opspec_check.cases.conditioning import ill_conditioning
from opspec_check.cases.verdicts import AFTER_STOP, CaseResult, ToleranceDifference, Verdict
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.descriptors import DescriptorBuilder
from opspec_check.runtime.errors import (
    KernelError,
    NotExecuted,
    OutputCountError,
    SnippetError,
    SnippetTooLarge,
    TooLarge,
)
from opspec_check.runtime.execution import BY_STEPS, Execution, Via, execute
from opspec_check.runtime.kernels.table import built_in_kernels
from opspec_check.runtime.runnable_text import RunnableText
from opspec_model import Model
from opspec_model.definitions.schema import ExpectedFailure
from opspec_model.errors import Location, did_you_mean
from opspec_model.values.graph import Case, Graph, ScriptOutcome, Tolerance
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.workers.pool import Stopped, isolated_map

type Job = tuple[Case, tuple[Via, ...]]


class KnownFailure(NamedTuple):
    """An entry of an op's `expectedFailures`."""

    op: str
    entry: ExpectedFailure
    location: Location

    @property
    def reason(self) -> str:
        return " ".join(self.entry.reason.split())


def defined_tolerance(case: Case, run: Execution) -> Tolerance:
    """Return the tolerance that the definitions give to the calls of a run."""
    return tolerance_of(run.calls, next(iter((case.graph.expected or run.tensors).values())).data_type)


class Runner:
    """Puts cases on trial, and keeps their outputs. `text` answers those that run by steps or by text."""

    def __init__(
        self, model: Model, profile: Profile | None = None, text: RunnableText | None = None
    ) -> None:
        self.model, self.profile, self.text = model, profile, text
        self._stopped: set[str] = set()

    def run_all(
        self,
        jobs: Sequence[Job],
        advance: Callable[[], object] | None = None,
    ) -> list[CaseResult]:
        """Run cases in worker processes. Those that share snippets go to one, so a hang is awaited once."""
        groups: dict[object, list[int]] = {}
        for index, (case, _) in enumerate(jobs):
            groups.setdefault(self.model.decomposed(case.ops) or index, []).append(index)
        indices = sorted(groups.values(), key=len, reverse=True)
        answers = isolated_map(lambda index: self.run(*jobs[index]), indices, advance)
        results = {
            index: self._after_stop(*jobs[index], answer) if isinstance(answer, Stopped) else answer
            for group, of_group in zip(indices, answers, strict=True)
            for index, answer in zip(group, of_group, strict=True)
        }
        return [results[index] for index in range(len(jobs))]

    def run(self, case: Case, vias: tuple[Via, ...] = ("kernel",)) -> CaseResult:
        """Run a case in this process. A snippet that went past a limit is not tried again."""
        if case.outcome:
            return CaseResult((self._of_script(case, case.outcome, vias[0]),))
        if not case.is_runnable:
            return CaseResult((Verdict(vias[0], "skipped", case.skip_reason or "the case is malformed"),))
        leading = self._leading(vias)
        first = self._execute(case, leading)
        warnings = tuple(self._ignored_options(case))
        if isinstance(first, Verdict) and case.graph.expected_error:
            # A call that is refused reaches no decomposition.
            return CaseResult((replace(first, via=vias[0]),), warnings=warnings)
        if isinstance(first, Verdict):
            reason = first.reason if first.status == "skipped" else "it does not run by kernel"
            others = (Verdict(via, "skipped", reason) for via in vias[1:])
            return CaseResult((replace(first, via=vias[0]), *others), warnings=warnings)

        tolerances, difference = self._tolerances(case, first)
        verdicts = []
        for via in vias:
            found = first if via == leading else self._execute(case, via)
            verdicts.append(
                found if isinstance(found, Verdict) else self._judge(case, via, found, first, tolerances)
            )
        # WPT's cases have met real implementations, and a hung snippet is not waited for again.
        is_untried = case.origin != "wpt" and self._stopped.isdisjoint(case.ops)
        if is_untried and case.graph.expected and first.builder.computes:
            warnings += tuple(filter(None, [ill_conditioning(first, tolerances[0])]))
        return CaseResult(tuple(verdicts), difference, warnings)

    def _leading(self, vias: tuple[Via, ...]) -> Via:
        """Return the way to run a case first. The other ways are also held to its result."""
        return vias[0]

    def _execute(self, case: Case, via: Via) -> Execution | Verdict:
        stopped = [self.model.op(name) for name in self._stopped.intersection(case.ops)]
        if any(
            via == "decomposition" or not (built_in_kernels().of(op) or op.definition.reference)
            for op in stopped
        ):
            return Verdict(via, "skipped", AFTER_STOP)
        graph = case.graph
        try:
            run = execute(
                self._builder(graph, via),
                graph,
                "kernel" if graph.expected_error and via not in BY_STEPS else via,
            )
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
            return self._refused(case, via, f"{kind}: {error}")
        return failures.accepted(case, via, run.tensors) if graph.expected_error else run

    def _builder(self, graph: Graph, via: Via) -> Builder:
        if via in BY_STEPS:
            assert self.text
            return self.text.builder(self.profile, computes=via == "text" and graph.needs_values)
        return (Builder if graph.needs_values else DescriptorBuilder)(self.model, self.profile)

    def _refused(self, case: Case, via: Via, reason: str) -> Verdict:
        return failures.refusal(case, via, reason, "the builder refuses it")

    def _of_script(self, case: Case, outcome: ScriptOutcome, via: Via) -> Verdict:
        if outcome.failure is None:
            return Verdict(via, "passed", detail=outcome.detail)
        verdict = failures.of_script(case, via, outcome)
        if known := self._known_failure(case, via):
            return Verdict(via, "expectedToFail", known.reason, detail=verdict.reason)
        return verdict

    def _tolerances(self, case: Case, run: Execution) -> tuple[list[Tolerance], ToleranceDifference | None]:
        """Return every tolerance that the case must meet, and how its own differs from the definitions'."""
        if not run.builder.computes:
            return [Tolerance("ULP", 0)], None
        return [case.tolerance or defined_tolerance(case, run)], None

    def _judge(
        self, case: Case, via: Via, run: Execution, kernel: Execution, tolerances: list[Tolerance]
    ) -> Verdict:
        references = [(case.graph.expected, tolerance) for tolerance in tolerances if case.graph.expected]
        if run is not kernel:
            references.append((kernel.tensors, tolerances[0]))
        gaps = [largest_gap(run.tensors, *reference) for reference in references]
        if not gaps:
            return Verdict(via, "ran", "the case expects no outputs", outputs=run.tensors)
        gap = next((gap for gap in gaps if not gap.passes), gaps[0])
        verdict = replace(self._verdict(case, via, gap, kernel), outputs=run.tensors)
        # The diagnosis reruns the case with exact sums, so it cannot explain an emulated backend.
        is_emulated = self.profile is not None and self.profile.accumulator is not None
        if (verdict.status, via) == ("failed", "decomposition") and not (verdict.diagnostic or is_emulated):
            with suppress(*CANNOT_RUN):
                cause = failures.Failure(self.model, case, gap).cause()
                return replace(verdict, detail="; ".join(filter(None, (verdict.detail, cause))))
        return verdict

    def _verdict(self, case: Case, via: Via, gap: Gap, kernel: Execution) -> Verdict:
        if gap.passes:
            return Verdict(via, "passed", distance=gap.distance)
        if known := self._known_failure(case, via):
            return Verdict(via, "expectedToFail", known.reason, gap.distance, f"{gap.headline}: {gap.detail}")
        return Verdict(via, "failed", gap.headline, gap.distance, gap.detail)

    def _known_failure(self, case: Case, via: Via) -> KnownFailure | None:
        for name in case.ops if case.origin != "definition" and via != "steps" else ():
            op = self.model.op(name)
            for index, entry in enumerate(op.definition.expected_failures):
                if entry.case == case.name and entry.via in ("kernel" if via == "text" else via, "both"):
                    return KnownFailure(name, entry, op.node.at("expectedFailures", index))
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
