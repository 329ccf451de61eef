"""A runtime that reads ONNX, as a backend of the probes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from opspec_check.backends.interface import Identity, OnnxRequest, Refused
from opspec_check.backends.worker import Worker
from opspec_check.runtime.errors import NotExecuted
from opspec_evidence.probe.graphs import without_proposed_option
from opspec_model import Model
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Graph

if TYPE_CHECKING:
    from opspec_check.formats.onnx.writer import OnnxModel


@dataclass(frozen=True)
class OnnxBackend:
    model: Model
    worker: Worker

    def identity(self) -> Identity:
        return self.worker.identity()

    def run(self, graph: Graph) -> list[Array]:
        written = translate(self.model, graph)
        answer = self.worker.run_onnx(OnnxRequest(written.content, written.feeds))
        return list(written.read(answer.outputs).values())


def translate(model: Model, graph: Graph) -> "OnnxModel":
    from opspec_check.formats.onnx.writer import write_onnx

    try:
        return write_onnx(model, without_proposed_option(graph))
    except NotExecuted as error:
        raise Refused(str(error)) from None
