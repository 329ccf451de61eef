"""The runner of cases, with a real runtime's outputs in place of numpy's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opspec_check.analysis.gaps import largest_gap
from opspec_check.backends.interface import Identity
from opspec_check.cases.runner import Job, Runner
from opspec_check.cases.verdicts import CaseResult, Status, Verdict
from opspec_check.numerics.distances import absolute_distances, ulp_distances
from opspec_check.runtime.execution import Execution, Via
from opspec_check.runtime.traces import UNTRACEABLE
from opspec_check.search.caveats import caveats_for, covered, leaves_range
from opspec_model import Model, Op
from opspec_model.definitions.caveats import bounds_prose
from opspec_model.definitions.schema import Caveat
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Call, Case, Graph, Tensor, Tolerance
from opspec_model.workers.pool import Stopped, isolated_map

type NamedOutputs = dict[str, Tensor]


@dataclass(frozen=True)
class NoOutputs:
    """Why a runtime gave none, and what that means for the case."""

    reason: str
    status: Status = "skipped"


class BackendRunner(Runner, ABC):
    """By kernel, the runtime runs its own form of each op; by decomposition, what the snippets build."""

    why_not_taken = "it tests validation, in which a runtime has no part"

    def __init__(self, model: Model, name: str, identity: Identity) -> None:
        super().__init__(model)
        self.name, self.identity = name, identity
        self._answers: dict[tuple[Graph, Via], NamedOutputs | NoOutputs] = {}

    def as_data(self) -> dict[str, str]:
        return self.identity.as_data(self.name)

    def cautions(self) -> list[str]:
        """Return what a report must say of the runs so far, though it belongs to no case."""
        return []

    def takes(self, case: Case) -> bool:
        return case.is_runnable and case.graph.needs_values

    @abstractmethod
    def _request(self, case: Case, via: Via) -> Any:
        """Return the case in the form that the runtime takes. Raises UNTRACEABLE."""

    @abstractmethod
    def _ask(self, requests: Iterable[Any]) -> Iterable[NamedOutputs | NoOutputs]: ...

    def run_all(
        self,
        jobs: Sequence[Job],
        advance: Callable[[], object] | None = None,
    ) -> list[CaseResult]:
        """The forked workers that run snippets cannot share one runtime, so it answers before they judge."""
        written = self._requests(jobs)
        asked: list[tuple[Graph, Via]] = []

        def requests() -> Iterator[Any]:
            for case, vias in jobs:
                for key in ((case.graph, via) for via in vias):
                    if key in written and not isinstance(request := written[key], NoOutputs):
                        asked.append(key)
                        yield request
                if advance:
                    advance()

        answers = list(self._ask(requests()))
        self._answers = {key: miss for key, miss in written.items() if isinstance(miss, NoOutputs)}
        self._answers |= zip(asked, answers, strict=True)
        return super().run_all(jobs)

    def _requests(self, jobs: Sequence[Job]) -> dict[tuple[Graph, Via], Any]:
        def write(task: tuple[Case, Via]) -> Any:
            try:
                return self._request(*task)
            except UNTRACEABLE as error:
                return NoOutputs(str(error))  # if it is a fault, the runner meets it too, and reports it

        tasks: dict[object, list[tuple[Case, Via]]] = {}
        for case, vias in jobs:
            for via in vias if self.takes(case) else ():
                tasks.setdefault((case.ops, via), []).append((case, via))
        found = isolated_map(write, list(tasks.values()))
        return {
            (case.graph, via): NoOutputs(request.reason()) if isinstance(request, Stopped) else request
            for group, requests in zip(tasks.values(), found, strict=True)
            for (case, via), request in zip(group, requests, strict=True)
        }

    def run(self, case: Case, vias: tuple[Via, ...] = ("kernel",)) -> CaseResult:
        if case.outcome or (case.is_runnable and not self.takes(case)):
            return CaseResult(tuple(Verdict(via, "skipped", self.why_not_taken) for via in vias))
        return super().run(case, vias)

    def _judge(
        self, case: Case, via: Via, run: Execution, kernel: Execution, tolerances: list[Tolerance]
    ) -> Verdict:
        outputs = self._answers[case.graph, via]
        if isinstance(outputs, NoOutputs):
            return Verdict(via, outputs.status, outputs.reason)
        if not case.graph.expected:
            return Verdict(via, "ran", "the case expects no outputs", outputs=outputs)
        gap = largest_gap(outputs, case.graph.expected, tolerances[0])
        verdict = replace(self._verdict(case, via, gap, kernel), outputs=outputs)
        if verdict.status == "failed" and via == "decomposition" and not gap.mismatch:
            return self._under_caveat(case, verdict, gap.tolerance)
        return verdict

    def _under_caveat(self, case: Case, verdict: Verdict, tolerance: Tolerance) -> Verdict:
        """A miss that a caveat bounds is no pass, but it is what the snippet's reader was told."""
        if len(case.graph.calls) > 1:
            return verdict
        op, bounds = self.model.op(case.ops[0]), dict[str, None]()
        for output, (name, wanted) in enumerate(case.graph.expected.items()):
            got = verdict.outputs[name].array
            misses = _distances(got, wanted, tolerance) > tolerance.value
            caveats = _covering(op, case.graph.call, output, wanted.array, got, misses)
            if caveats is None:
                return verdict
            bounds |= dict.fromkeys(bounds_prose(op, caveat) for caveat in caveats)
        reason = f"The definition of {op.name} lists this error as a known limit. {' '.join(bounds)}"
        return replace(
            verdict, status="expectedToFail", reason=reason, detail=f"{verdict.reason}: {verdict.detail}"
        )


@np.errstate(invalid="ignore")
def _covering(
    op: Op, call: Call, output: int, truth: Array, got: Array, misses: Array
) -> list[Caveat] | None:
    """Return the caveats that between them account for each element that misses. None if they do not."""
    found = []
    for kind in ("inaccurate", "overflow") if leaves_range(op, call) else ("inaccurate",):
        for _, caveat in caveats_for(op, kind, call.data_type):
            inside = misses & covered(op, caveat, call, output, truth, absolute_distances(got, truth))
            if inside.any():
                found.append(caveat)
                misses = misses & ~inside
    return None if misses.any() else found


def _distances(got: Array, wanted: Tensor, tolerance: Tolerance) -> Array:
    if wanted.data is None:
        return np.zeros(got.shape)
    if tolerance.metric == "ULP":
        return ulp_distances(got, wanted.data, wanted.data_type)
    return absolute_distances(got, wanted.data)
