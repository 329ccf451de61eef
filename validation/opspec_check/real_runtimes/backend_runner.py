"""The runner of cases, with a real runtime's outputs in place of numpy's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace

import numpy as np

from opspec_check.analysis.gaps import largest_gap, tensors_of
from opspec_check.backends.interface import OnnxRequest, Refused
from opspec_check.backends.registry import installed_entry
from opspec_check.backends.worker import Worker
from opspec_check.cases.runner import Job, Runner
from opspec_check.cases.verdicts import CaseResult, Verdict
from opspec_check.numerics.distances import absolute_distances, ulp_distances
from opspec_check.runtime.errors import KernelError, NotExecuted, SnippetError, TooLarge
from opspec_check.runtime.execution import Execution, Via
from opspec_check.search.caveats import caveats_for, covered
from opspec_model import Model, Op
from opspec_model.definitions.caveats import bounds_prose
from opspec_model.definitions.schema import Caveat
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Call, Case, Tensor, Tolerance
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.workers.pool import Stopped, isolated_map

_SECONDS_A_CASE = 60
_NO_VALUES = "it tests validation, in which a runtime has no part"


class BackendRunner(Runner):
    """By kernel, the runtime runs its own form of each op; by decomposition, what the snippets build."""

    def __init__(self, model: Model, name: str, worker: Worker) -> None:
        super().__init__(model)
        self.name, self.identity, self._worker = name, worker.identity(), worker
        self._answers: dict[tuple[int, Via], dict[str, Array] | str] = {}
        """It maps a case's identity to its outputs, or to the reason why there are none."""

    def as_data(self) -> dict[str, str]:
        return {"name": self.name} | {key: value for key, value in asdict(self.identity).items() if value}

    def run_all(
        self,
        jobs: Sequence[Job],
        advance: Callable[[], object] | None = None,
    ) -> list[CaseResult]:
        """The forked workers that run snippets cannot share one runtime, so it answers before they judge."""
        # The onnx package is optional, and only a run on a backend needs it.
        from opspec_check.formats.onnx.writer import OnnxModel, write_onnx

        def write(task: tuple[Case, Via]) -> OnnxModel | str:
            try:
                return write_onnx(self.model, task[0].graph, task[1])
            except (NotExecuted, InvalidCall, KernelError, SnippetError, TooLarge) as error:
                return str(error)  # if it is a fault, the runner meets it too, and reports it

        tasks: dict[object, list[tuple[Case, Via]]] = {}
        for case, vias in jobs:
            for via in vias if case.is_runnable and case.graph.needs_values else ():
                tasks.setdefault((case.ops, via), []).append((case, via))
        found = isolated_map(write, list(tasks.values()))
        written = {
            (id(case), via): model.reason() if isinstance(model, Stopped) else model
            for group, models in zip(tasks.values(), found, strict=True)
            for (case, via), model in zip(group, models, strict=True)
        }

        def answer(model: OnnxModel | str) -> dict[str, Array] | str:
            if isinstance(model, str):
                return model
            try:
                request = OnnxRequest(model.content, model.feeds, as_written=True)
                return model.read(self._worker.run_onnx(request).outputs)
            except Refused as refusal:
                return str(refusal)

        self._answers = {}
        for case, vias in jobs:
            self._answers |= {
                key: answer(written[key]) for via in vias if (key := (id(case), via)) in written
            }
            if advance:
                advance()
        return super().run_all(jobs)

    def run(self, case: Case, vias: tuple[Via, ...] = ("kernel",)) -> CaseResult:
        if case.outcome or (case.is_runnable and not case.graph.needs_values):
            return CaseResult(tuple(Verdict(via, "skipped", _NO_VALUES) for via in vias))
        return super().run(case, vias)

    def _judge(
        self, case: Case, via: Via, run: Execution, kernel: Execution, tolerances: list[Tolerance]
    ) -> Verdict:
        answer = self._answers[id(case), via]
        if isinstance(answer, str):
            return Verdict(via, "skipped", answer)
        outputs = tensors_of(answer)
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
        for name, wanted in case.graph.expected.items():
            got = verdict.outputs[name].array
            misses = _distances(got, wanted, tolerance) > tolerance.value
            caveats = _covering(op, case.graph.call, wanted.array, got, misses)
            if caveats is None:
                return verdict
            bounds |= dict.fromkeys(bounds_prose(op, caveat) for caveat in caveats)
        reason = f"it is within a caveat of {op.name}. {' '.join(bounds)}"
        return replace(
            verdict, status="expectedToFail", reason=reason, detail=f"{verdict.reason}: {verdict.detail}"
        )


def _covering(op: Op, call: Call, truth: Array, got: Array, misses: Array) -> list[Caveat] | None:
    """The bounded caveats that between them account for each element that misses. None if they do not."""
    found = []
    for kind in ("inaccurate", "overflow"):
        for _, caveat in caveats_for(op, kind, call.data_type):
            inside = misses & covered(op, caveat, call, truth, absolute_distances(got, truth))
            if caveat.is_bounded and inside.any():
                found.append(caveat)
                misses = misses & ~inside
    return None if misses.any() else found


def _distances(got: Array, wanted: Tensor, tolerance: Tolerance) -> Array:
    if wanted.data is None:
        return np.zeros(got.shape)
    if tolerance.metric == "ULP":
        return ulp_distances(got, wanted.data, wanted.data_type)
    return absolute_distances(got, wanted.data)


@contextmanager
def runner_on(name: str, model: Model) -> Iterator[BackendRunner]:
    """Raises InputError if the backend is unknown, is not installed, or does not start."""
    with Worker(installed_entry(name).import_path, _SECONDS_A_CASE) as worker:
        yield BackendRunner(model, name, worker)
