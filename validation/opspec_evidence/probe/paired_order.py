"""The order in which a float16 loop of multiply-adds sums in a WebGPU shader on an NVIDIA GPU.

The shaders' text adds one term at a time, and WGSL lets a driver regroup that. The order was found by a
search over the ways to bracket a few terms. Only matmul is fitted to it, so it is no mode of the emulator.
"""

from dataclasses import dataclass

import numpy as np

from opspec_check.numerics import plain
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.rounding import Floats
from opspec_model.values.data_types import Array

_FUSED = Accumulator("float16", fused=True)


@dataclass(frozen=True)
class PairedOrder:
    """Terms 0, 2, 4… of each `period` form a sum of their own, and terms 1, 3, 5… join the running sum.

    The two are added just before the period's last term. Products are exact, and each addition rounds.
    """

    period: int

    @property
    def name(self) -> str:
        return f"float16,paired={self.period}"

    @np.errstate(all="ignore")
    def dot(self, a: Array, b: Array) -> Floats:
        """[M, K] × [K, N]. A short last period is filled with zeros, as a shader fills its last tile."""
        missing = -len(b) % self.period
        left, right = (np.pad(x.astype(np.float64), ((0, missing), (0, 0))) for x in (a.T, b))
        products = (left[:, :, None] * right[:, None, :]).reshape(-1, self.period, len(a), b.shape[1])
        evens = np.zeros_like(products[:, 0])
        for place in range(0, self.period, 2):
            evens = _add(evens, products[:, place])
        total: Floats = np.zeros_like(evens[0])
        for terms, even in zip(products, evens, strict=True):
            for term in (*terms[1:-1:2], even, terms[-1]):
                total = _add(total, term)
        return total


PAIRED_ORDERS = tuple(PairedOrder(period) for period in (4, 8, 16, 32))


def _add(x: Floats, y: Floats) -> Floats:
    return plain.add(x, y, "float16", _FUSED)
