"""cuBLAS, through PyTorch's matrix products. Its other ops are not cuBLAS's, so they are left out."""

import statistics
import subprocess
from collections.abc import Callable
from importlib.metadata import distributions
from typing import Any

import torch

from opspec_check.backends.interface import Identity, Refused
from opspec_evidence.probe.backend import Translation
from opspec_model.errors import InputError
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Graph

_TIMED_SIZE, _ROUNDS, _WARM_UP_ROUNDS = 8192, 30, 5


class Cublas:
    float16_accumulation = False
    float16_reduction = True
    """Lets a kernel that splits a sum hold the parts in float16."""

    def __init__(self) -> None:
        if not (torch.version.cuda and torch.cuda.is_available()):
            raise InputError("cuBLAS needs an NVIDIA GPU and a CUDA build of PyTorch, and PyTorch finds none")

    def identity(self) -> Identity:
        wheels = [d.version for d in distributions() if d.name.startswith("nvidia-cublas")]
        library = f"cuBLAS {wheels[0]}" if wheels else f"CUDA {torch.version.cuda}"
        return Identity(f"{library}, PyTorch {torch.__version__}", torch.cuda.get_device_name(), _driver())

    def run(self, graph: Graph) -> list[Array]:
        call = Translation(graph)
        if call.op not in ("matmul", "gemm"):
            raise Refused("cuBLAS only multiplies matrices")
        call.finish()
        self._configure(self.float16_accumulation)
        a, b = (torch.tensor(call.tensors[name], device="cuda") for name in "ab")
        if call.casts:
            a, b = a.float(), b.float()
        # A gemm goes the way of a linear layer, which fuses its bias through cuBLASLt.
        product = a @ b if call.op == "matmul" else torch.addmm(a.new_zeros(b.shape[1]), a, b)
        return [product.half().cpu().numpy()]

    def timings(self) -> dict[str, Any]:
        torch.manual_seed(0)
        a, b = torch.randn(2, _TIMED_SIZE, _TIMED_SIZE, device="cuda", dtype=torch.float16)
        ways = {
            "float32": lambda: a @ b,
            "float16": lambda: a @ b,
            "casts": lambda: (a.float() @ b.float()).half(),
            "castsTf32": lambda: (a.float() @ b.float()).half(),
        }
        times: dict[str, list[float]] = {name: [] for name in ways}
        # In turns, so that a change of clock speed falls on all alike.
        for _ in range(_WARM_UP_ROUNDS + _ROUNDS):
            for name, multiply in ways.items():
                self._configure(name == "float16", tf32=name == "castsTf32")
                times[name].append(_milliseconds(multiply))
        medians = {
            name: round(statistics.median(taken[_WARM_UP_ROUNDS:]), 3) for name, taken in times.items()
        }
        return {"shape": "×".join([str(_TIMED_SIZE)] * 3), "milliseconds": medians}

    def _configure(self, float16_accumulation: bool, tf32: bool = False) -> None:
        settings = torch.backends.cuda.matmul
        settings.allow_tf32 = tf32
        settings.allow_fp16_accumulation = float16_accumulation
        settings.allow_fp16_reduced_precision_reduction = self.float16_reduction


class StrictCublas(Cublas):
    float16_reduction = False


class CublasInFloat16(Cublas):
    float16_accumulation = True


def _milliseconds(multiply: Callable[[], object]) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    multiply()  # keeps the GPU busy while the timed one is launched
    start.record()
    multiply()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def _driver() -> str:
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    try:
        return f"NVIDIA {subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()[0]}"
    except (OSError, subprocess.CalledProcessError, IndexError):
        return "unknown"
