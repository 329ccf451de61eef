"""Sums of ones and of random products in every mode, against K, beside the error bound.

Errors are those of the accumulator's final value, before it is narrowed to the output type.
"""

from typing import Any

import numpy as np

from opspec_check.numerics import sums
from opspec_check.numerics.accumulator import MODES, SUM_FORMATS, Accumulator
from opspec_check.numerics.bounds import growth
from opspec_check.numerics.rounding import Floats, round_to
from opspec_evidence.figures import figure
from opspec_model import Model

PROPOSAL = "accumulation-precision"

LENGTHS = [4**power for power in range(1, 9)]
_SIDE = 16  # each length is measured on a 16 × 16 result


def run(model: Model) -> dict[str, Any]:
    normal = np.random.default_rng(0).standard_normal((2, _SIDE, LENGTHS[-1]))
    # On this grid, float64 sums of the products are exact in any order.
    a, b = round_to(np.rint(normal * 2**14) / 2**14, "float16")
    data = {"normal": (a, b.T), "positive": (np.abs(a) / 2, np.abs(b).T / 2)}
    return {
        "lengths": LENGTHS,
        "outputs": _SIDE**2,
        "bound": {name: [figure(growth(k, name)) for k in LENGTHS] for name in SUM_FORMATS},
        "modes": [
            {
                "mode": mode.name,
                # The most precise format whose bound the mode must keep.
                "meets": next(
                    name for name in ("float64", "float32", "float16", "bfloat16") if mode.meets(name)
                ),
                "ones": [_total_of_ones(k, mode) for k in LENGTHS],
                **{name: _errors(*operands, mode) for name, operands in data.items()},
            }
            for mode in MODES
        ],
    }


def _total_of_ones(count: int, mode: Accumulator) -> int | None:
    total = sums.total(np.ones(count), mode).item()
    return int(total) if np.isfinite(total) else None


def _errors(a: Floats, b: Floats, mode: Accumulator) -> dict[str, list[float | None]]:
    """`worst` is a share of the sum of absolute products, as the bound is."""
    worst, relative = [], []
    for k in LENGTHS:
        exact = a[:, :k] @ b[:k]
        error = np.abs(sums.dot(a[:, :k], b[:k], mode) - exact)
        worst.append(figure((error / (np.abs(a[:, :k]) @ np.abs(b[:k]))).max()))
        relative.append(figure(float(np.linalg.norm(error) / np.linalg.norm(exact))))
    return {"worst": worst, "relativeL2": relative}
