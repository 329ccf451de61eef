"""OpenVINO's CPU plugin, whose kernels are oneDNN's."""

import importlib
import sys

from opspec_check.backends import host
from opspec_check.backends.interface import Identity, OnnxAnswer, OnnxRequest, Refused, timed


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

    def run_onnx(self, request: OnnxRequest) -> OnnxAnswer:
        # By default it computes float32 in bfloat16, on a processor that has it.
        mode = {"EXECUTION_MODE_HINT": "ACCURACY"} if request.as_written else {}
        try:
            read = self._core.read_model(request.model)
            compiled = self._core.compile_model(
                read, "CPU", {"INFERENCE_NUM_THREADS": request.threads} | mode
            )
            results = compiled(request.feeds)
            seconds = timed(lambda: compiled(request.feeds), request.timed_runs)
        except (RuntimeError, self._library.frontend.OpConversionFailure) as error:
            # The first lines only say where in its source the error passed through.
            raise Refused(str(error).strip().split("\n")[-1]) from None
        return OnnxAnswer({name: results[port] for port in compiled.outputs for name in port.names}, seconds)
