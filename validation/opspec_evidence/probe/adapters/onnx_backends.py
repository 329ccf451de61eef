"""A runtime that reads ONNX, as a backend of the probes."""

from dataclasses import dataclass

from opspec_check.backends.interface import Identity, OnnxRequest
from opspec_check.backends.worker import Worker
from opspec_model import Model
from opspec_model.data_types import Array
from opspec_model.graph import Graph


@dataclass(frozen=True)
class OnnxBackend:
    model: Model
    worker: Worker

    def identity(self) -> Identity:
        return self.worker.identity()

    def run(self, graph: Graph) -> list[Array]:
        from opspec_evidence.probe.adapters.onnx_model import translate

        written = translate(graph)
        outputs = self.worker.run_onnx(OnnxRequest(written.content, written.feeds)).outputs
        return [outputs[name] for name in graph.expected]
