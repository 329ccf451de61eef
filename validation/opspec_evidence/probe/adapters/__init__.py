"""One small adapter a backend. Each imports its runtime, so only a `Worker` imports one."""

import importlib.util
from dataclasses import dataclass

from opspec_model.errors import InputError, did_you_mean


@dataclass(frozen=True)
class BackendEntry:
    title: str
    adapter: str
    """`MODULE.CLASS` in this package."""
    extra: str
    needs: tuple[str, ...]
    has_tensor_cores: bool = False
    """Then it is timed, and the block model is fitted to it."""

    @property
    def import_path(self) -> str:
        return f"{__name__}.{self.adapter}"


def _cublas(setting: str, adapter: str) -> BackendEntry:
    return BackendEntry(
        f"cuBLAS, {setting}", f"cublas.{adapter}", "cublas", ("torch",), has_tensor_cores=True
    )


_ORT, _LITERT = ("onnx", "onnxruntime"), ("ai_edge_litert",)

BACKENDS = {
    "onnxruntime-cpu": BackendEntry("ONNX Runtime, CPU", "onnxruntime.Cpu", "onnxruntime", _ORT),
    "onnxruntime-webgpu": BackendEntry(
        "ONNX Runtime, WebGPU", "onnxruntime.WebGpu", "onnxruntime-webgpu", (*_ORT, "onnxruntime_ep_webgpu")
    ),
    "litert-cpu": BackendEntry("LiteRT, CPU (XNNPACK)", "litert.Cpu", "litert", _LITERT),
    "litert-gpu": BackendEntry("LiteRT, GPU", "litert.Gpu", "litert", _LITERT),
    "litert-gpu-float32": BackendEntry(
        "LiteRT, GPU, enforce_f32 on", "litert.GpuInFloat32", "litert", _LITERT
    ),
    "openvino": BackendEntry("OpenVINO, CPU (oneDNN)", "openvino.OpenVino", "openvino", ("onnx", "openvino")),
    "cublas": _cublas("PyTorch's defaults", "Cublas"),
    "cublas-strict": _cublas("no float16 reduction", "StrictCublas"),
    "cublas-float16": _cublas("float16 accumulation", "CublasInFloat16"),
}


def missing_modules(modules: tuple[str, ...]) -> list[str]:
    return [module for module in modules if importlib.util.find_spec(module) is None]


def install_command(extra: str) -> str:
    return f'pip install ".[{extra}]"'


def require(user: str, modules: tuple[str, ...], extra: str) -> None:
    if missing := missing_modules(modules):
        raise InputError(
            f"{user} needs {', '.join(missing)}; in a clone of opspec, run: {install_command(extra)}"
        )


def installed_entry(name: str) -> BackendEntry:
    if name not in BACKENDS:
        hint = did_you_mean(name, BACKENDS) or f"; the backends are {', '.join(BACKENDS)}"
        raise InputError(f"there is no backend '{name}'{hint}")
    require(name, BACKENDS[name].needs, BACKENDS[name].extra)
    return BACKENDS[name]
