"""ONNX Runtime, on its CPU provider and on its WebGPU plugin."""

import os
import re

# These are read when the library loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1")

import onnxruntime as ort

from opspec_check.backends import host, vulkan
from opspec_check.backends.interface import FALLS_BACK, Identity, OnnxAnswer, OnnxRequest, Refused, timed
from opspec_model.errors import InputError

ort.disable_telemetry_events()

_CPU = "CPUExecutionProvider"


class OrtCpu:
    def identity(self) -> Identity:
        return Identity(ort.__version__, host.processor(), host.system())

    def run_onnx(self, request: OnnxRequest) -> OnnxAnswer:
        options = ort.SessionOptions()
        options.intra_op_num_threads = request.threads
        if request.as_written:
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        try:
            session = self._session(request, options)
            fell_back = self._fell_back(session)
            if fell_back and not request.allow_fallback:
                ops = ", ".join(dict.fromkeys(op for _, op in fell_back))
                raise Refused(f"{ops} {FALLS_BACK}")
            names = [output.name for output in session.get_outputs()]
            outputs = dict(zip(names, session.run(None, request.feeds), strict=True))
            seconds = timed(lambda: session.run(None, request.feeds), request.timed_runs)
        except Exception as error:  # its errors share no narrower base
            raise Refused(_reason(str(error))) from None
        return OnnxAnswer(outputs, seconds, fell_back)

    def _session(self, request: OnnxRequest, options: ort.SessionOptions) -> ort.InferenceSession:
        return ort.InferenceSession(request.model, options, [_CPU], enable_fallback=False)

    def _fell_back(self, session: ort.InferenceSession) -> tuple[tuple[str, str], ...]:
        return ()


class OrtWebGpu(OrtCpu):
    def __init__(self) -> None:
        import onnxruntime_ep_webgpu as plugin

        self._vulkan = vulkan.required_devices()
        ort.register_execution_provider_library("webgpu", plugin.get_library_path())
        devices = [device for device in ort.get_ep_devices() if device.ep_name == plugin.get_ep_name()]
        if not devices:
            raise InputError("ONNX Runtime finds no WebGPU adapter")
        self._device = devices[0]

    def identity(self) -> Identity:
        version = f"{ort.__version__}, plugin {self._device.ep_metadata.get('version', 'unknown')}"
        hardware = self._device.device
        return vulkan.identity(version, self._vulkan, hardware.metadata.get("Description", hardware.vendor))

    def _session(self, request: OnnxRequest, options: ort.SessionOptions) -> ort.InferenceSession:
        options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
        # Otherwise each session opens the device anew, and compiles its shaders again.
        options.add_provider_for_devices([self._device], {"preserveDevice": "1"})
        return ort.InferenceSession(request.model, options, enable_fallback=False)

    def _fell_back(self, session: ort.InferenceSession) -> tuple[tuple[str, str], ...]:
        parts = [part for part in session.get_provider_graph_assignment_info() if part.ep_name == _CPU]
        return tuple((node.name, node.op_type) for part in parts for node in part.get_nodes())


def _reason(message: str) -> str:
    if missing := re.search(r"(?:Could not find an implementation|Provider type) for (\w+)", message):
        return f"ONNX Runtime has no {missing[1]} for this data type"
    return re.sub(r"^\[ONNXRuntimeError\] : \d+ : \w+ : ", "", message)
