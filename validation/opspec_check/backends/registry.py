"""The backends that can run any case, and the packages that each needs."""

import importlib.util
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass

from opspec_model.errors import InputError, did_you_mean


@dataclass(frozen=True)
class BackendEntry:
    title: str
    import_path: str
    extra: str
    needs: tuple[str, ...]
    has_tensor_cores: bool = False
    """The probe times a backend that has them, and fits the block model to it."""
    settings: tuple[str, ...] = ()
    """The arguments of its class."""


_HERE, _ORT = "opspec_check.backends", ("onnx", "onnxruntime")

ONNX_BACKENDS = {
    "onnxruntime-cpu": BackendEntry("ONNX Runtime, CPU", f"{_HERE}.onnxruntime.OrtCpu", "onnxruntime", _ORT),
    "onnxruntime-webgpu": BackendEntry(
        "ONNX Runtime, WebGPU",
        f"{_HERE}.onnxruntime.OrtWebGpu",
        "onnxruntime-webgpu",
        (*_ORT, "onnxruntime_ep_webgpu"),
    ),
    "openvino": BackendEntry(
        "OpenVINO, CPU (oneDNN)", f"{_HERE}.openvino.OpenVino", "openvino", ("onnx", "openvino")
    ),
}

BROWSER_BACKENDS = {
    name: BackendEntry(
        f"Chromium's WebNN, {device.upper()}",
        f"{_HERE}.chromium.Chromium",
        "chromium",
        ("playwright",),
        settings=(device,),
    )
    for name, device in {"chromium": "cpu", "chromium-gpu": "gpu", "chromium-npu": "npu"}.items()
}

CASE_BACKENDS = ChainMap(BROWSER_BACKENDS, ONNX_BACKENDS)
PUBLISHED_BACKENDS = (*ONNX_BACKENDS, "chromium")
"""The experiments run these, which need no special hardware."""


def missing_modules(modules: tuple[str, ...]) -> list[str]:
    return [module for module in modules if importlib.util.find_spec(module) is None]


def install_command(extra: str) -> str:
    return f'pip install ".[{extra}]"'


def require(user: str, modules: tuple[str, ...], extra: str) -> None:
    if missing := missing_modules(modules):
        raise InputError(
            f"{user} needs {', '.join(missing)}; in a clone of opspec, run: {install_command(extra)}"
        )


def installed_entry(name: str, backends: Mapping[str, BackendEntry] = ONNX_BACKENDS) -> BackendEntry:
    if name not in backends:
        hint = did_you_mean(name, backends) or f"; the backends are {', '.join(backends)}"
        raise InputError(f"there is no backend '{name}'{hint}")
    require(name, backends[name].needs, backends[name].extra)
    return backends[name]
