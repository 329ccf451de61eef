"""ONNX Runtime, on its CPU provider and on its WebGPU plugin."""

import os
import re

# These are read when the library loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1")

import onnxruntime as ort

from opspec_evidence.probe.adapters import host, vulkan
from opspec_evidence.probe.adapters.onnx_model import translate
from opspec_evidence.probe.backend import Identity, Refused
from opspec_model.data_types import Array
from opspec_model.errors import InputError
from opspec_model.graph import Graph

ort.disable_telemetry_events()


class Cpu:
    def identity(self) -> Identity:
        return Identity(ort.__version__, host.processor(), host.system())

    def run(self, graph: Graph) -> list[Array]:
        model = translate(graph)
        try:
            return list(self._session(model.content).run(None, model.feeds))
        except Exception as error:  # its errors share no narrower base
            raise Refused(_reason(str(error))) from None

    def _session(self, model: bytes) -> ort.InferenceSession:
        options = ort.SessionOptions()
        options.intra_op_num_threads = 1  # so that the order of a sum does not depend on the core count
        return ort.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)


class WebGpu(Cpu):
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

    def _session(self, model: bytes) -> ort.InferenceSession:
        options = ort.SessionOptions()
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
        options.add_provider_for_devices([self._device], {})
        return ort.InferenceSession(model, options, enable_fallback=False)


def _reason(message: str) -> str:
    if "fallback to CPU EP has been explicitly disabled" in message:
        return "it would fall back to the CPU"
    return re.sub(r"^\[ONNXRuntimeError\] : \d+ : \w+ : ", "", message)
