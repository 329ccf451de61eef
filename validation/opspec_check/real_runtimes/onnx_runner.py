"""Runs cases on a runtime that reads ONNX."""

from collections.abc import Iterable, Iterator

from opspec_check.analysis.gaps import tensors_of
from opspec_check.backends.interface import OnnxRequest, Refused
from opspec_check.backends.worker import Worker
from opspec_check.formats.onnx.writer import OnnxModel, write_onnx
from opspec_check.real_runtimes.backend_runner import BackendRunner, NamedOutputs, NoOutputs
from opspec_check.runtime.execution import Via
from opspec_model import Model
from opspec_model.values.graph import Case


class OnnxRunner(BackendRunner):
    def __init__(self, model: Model, name: str, worker: Worker) -> None:
        super().__init__(model, name, worker.identity())
        self._worker = worker

    def _request(self, case: Case, via: Via) -> OnnxModel:
        return write_onnx(self.model, case.graph, via)

    def _ask(self, requests: Iterable[OnnxModel]) -> Iterator[NamedOutputs | NoOutputs]:
        for model in requests:
            try:
                answer = self._worker.run_onnx(OnnxRequest(model.content, model.feeds, as_written=True))
                yield tensors_of(model.read(answer.outputs))
            except Refused as refusal:
                yield NoOutputs(str(refusal))
