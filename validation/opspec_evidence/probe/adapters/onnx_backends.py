"""A runtime that reads ONNX, as a backend of the probes."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from opspec_check.backends.interface import Identity, OnnxRequest, Refused
from opspec_check.backends.worker import Worker
from opspec_check.runtime.errors import NotExecuted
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
    """No runtime has the proposed option. The cases that carry it show what the runtime does by default."""
    from opspec_check.formats.onnx.writer import write_onnx

    calls = tuple(call.without("accumulatorType") for call in graph.calls)
    try:
        return write_onnx(model, replace(graph, calls=calls))
    except NotExecuted as error:
        raise Refused(str(error)) from None
