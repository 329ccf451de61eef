"""Seeded float16 calls of a given size, and the processor time of a function."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Evaluate = Callable[..., Any]
type Size = tuple[int, int, int]  # M, K, N

SIZE: Size = (512, 1024, 512)


@dataclass(frozen=True)
class Workload:
    op: str
    operands: list[NDArray[np.float16]]
    options: dict[str, Any] = field(default_factory=dict)

    def run(self, evaluate: Evaluate, accumulator: str) -> Any:
        return evaluate(self.op, *self.operands, accumulator=accumulator, **self.options)

    @property
    def shapes(self) -> list[list[int]]:
        return [list(operand.shape) for operand in self.operands]


def _normal(*shapes: tuple[int, ...]) -> list[NDArray[np.float16]]:
    random = np.random.default_rng(0)
    return [random.standard_normal(shape, np.float32).astype(np.float16) for shape in shapes]


def matmul(m: int, k: int, n: int) -> Workload:
    return Workload("matmul", _normal((m, k), (k, n)))


def conv2d(m: int, k: int, n: int) -> Workload:
    """Do as many multiply-adds as that matmul: 4×4 filters from K/16 channels to N/8, at 8M pixels."""
    height = math.gcd(8 * m, 64)
    return Workload("conv2d", _normal((1, k // 16, height + 3, 8 * m // height + 3), (n // 8, k // 16, 4, 4)))


def reduce_sum(rows: int, length: int) -> Workload:
    return Workload("reduceSum", _normal((rows, length)), {"axes": [1]})


def timed[T](function: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """Return the least processor time in seconds, over all threads, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = function()
        times.append(time.process_time() - start)
    return max(min(times), time.get_clock_info("process_time").resolution), result
