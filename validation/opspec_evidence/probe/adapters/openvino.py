"""OpenVINO's CPU plugin, whose kernels are oneDNN's."""

import importlib
import sys

from opspec_evidence.probe.adapters import host
from opspec_evidence.probe.adapters.onnx_model import translate
from opspec_evidence.probe.backend import Identity, Refused
from opspec_model.data_types import Array
from opspec_model.graph import Graph


class OpenVino:
    def __init__(self) -> None:
        # The package imports its converter if it can, and the converter starts telemetry.
        sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
        self._library = importlib.import_module("openvino")
        self._core = self._library.Core()

    def identity(self) -> Identity:
        precision = self._core.get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()
        driver = f"{host.system()}, inference precision {precision}"
        return Identity(self._library.__version__.split("-")[0], host.processor(), driver)

    def run(self, graph: Graph) -> list[Array]:
        model = translate(graph)
        try:
            read = self._core.read_model(model.content)
            results = self._core.compile_model(read, "CPU", {"INFERENCE_NUM_THREADS": 1})(model.feeds)
        except (RuntimeError, self._library.frontend.OpConversionFailure) as error:
            # The first lines only say where in its source the error passed through.
            raise Refused(str(error).strip().split("\n")[-1]) from None
        return [results[name] for name in graph.expected]
