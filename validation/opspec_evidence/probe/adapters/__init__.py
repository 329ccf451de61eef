"""One small adapter a backend. Each imports its runtime, so only a `Worker` imports one."""

from opspec_check.backends.browser import Browser
from opspec_check.backends.registry import BROWSER_BACKENDS, CASE_BACKENDS, ONNX_BACKENDS, BackendEntry
from opspec_check.backends.worker import Worker
from opspec_evidence.probe.adapters.browser import BrowserBackend
from opspec_evidence.probe.adapters.onnx_backends import OnnxBackend
from opspec_evidence.probe.backend import Backend
from opspec_model import Model


def _litert(setting: str, adapter: str) -> BackendEntry:
    return BackendEntry(f"LiteRT, {setting}", f"{__name__}.litert.{adapter}", "litert", ("ai_edge_litert",))


def _cublas(setting: str, adapter: str) -> BackendEntry:
    return BackendEntry(
        f"cuBLAS, {setting}", f"{__name__}.cublas.{adapter}", "cublas", ("torch",), has_tensor_cores=True
    )


BACKENDS = {
    **CASE_BACKENDS,
    "litert-cpu": _litert("CPU (XNNPACK)", "Cpu"),
    "litert-gpu": _litert("GPU", "Gpu"),
    "litert-gpu-float32": _litert("GPU, enforce_f32 on", "GpuInFloat32"),
    "cublas": _cublas("PyTorch's defaults", "Cublas"),
    "cublas-strict": _cublas("no float16 reduction", "StrictCublas"),
    "cublas-float16": _cublas("float16 accumulation", "CublasInFloat16"),
}


def backend_of(name: str, model: Model, worker: Worker) -> Backend:
    if name in BROWSER_BACKENDS:
        return BrowserBackend(model, Browser(name, worker))
    return OnnxBackend(model, worker) if name in ONNX_BACKENDS else worker
