"""Fits the emulator's model of a tensor core to a backend's matmul, and tries the fit on other data."""

from itertools import product
from typing import Any

import numpy as np

from opspec_check.numerics import sums
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.conversion import narrow
from opspec_check.numerics.rounding import ROUNDINGS
from opspec_evidence.probe.backend import Backend
from opspec_evidence.probe.graphs import Shape, graph_of, make_call
from opspec_evidence.probe.inference import identical, rounded_down
from opspec_model.data_types import Array

CANDIDATES = tuple(
    Accumulator(format, "aligned", rounding, block=block, aligned_bits=bits)
    for format, rounding, block, bits in product(
        ("float16", "float32"), ROUNDINGS, (4, 8, 16, 32), range(22, 28)
    )
)
_FITTED: Shape = (128, 128, 128)
# Large and square; few outputs with long sums, which a library splits; and one row.
_HELD_OUT: tuple[Shape, ...] = ((256, 1024, 256), (1024, 4096, 1024), (16, 4096, 16), (1, 1024, 1024))


def fit_block_model(
    backend: Backend,
    candidates: tuple[Accumulator, ...] = CANDIDATES,
    fitted: Shape = _FITTED,
    held_out: tuple[Shape, ...] = _HELD_OUT,
) -> dict[str, Any]:
    random = np.random.RandomState(0)
    trials = [_trial(backend, random, fitted, cancels) for cancels in (False, True)]
    shares = {
        mode: float(np.mean([identical(_emulate(a, b, mode), c) for a, b, c in trials]))
        for mode in candidates
    }
    best, second, *_ = sorted(shares, key=lambda mode: -shares[mode])
    results = []
    for shape, cancels in product(held_out, (False, True)):
        a, b, measured = _trial(backend, random, shape, cancels)
        modelled, exact = _emulate(a, b, best), sums.dot(a, b, None)
        results.append(
            {
                "shape": "×".join(map(str, shape)) + (", cancelling" if cancels else ""),
                "outputs": measured.size,
                "identical": rounded_down(float(identical(modelled, measured).mean())),
                "relativeError": None if cancels else _relative_error(measured, exact),
                "modelError": None if cancels else _relative_error(modelled, exact),
            }
        )
    runner_up = {"mode": second.name, "identical": rounded_down(shares[second])}
    return {"mode": best.name, "candidates": len(candidates), "runnerUp": runner_up, "shapes": results}


def _trial(
    backend: Backend, random: np.random.RandomState, shape: Shape, cancels: bool
) -> tuple[Array, Array, Array]:
    """Normal data. If it `cancels`, the exact product is 0, so the result is nothing but rounding error."""
    m, k, n = shape
    a, b = (random.standard_normal(size).astype(np.float16) for size in ((m, k), (k, n)))
    if cancels:
        order = random.permutation(k)
        # Scaled, so that float32's errors are not subnormal in float16.
        a = np.ascontiguousarray(np.tile(64 * a[:, : k // 2], 2)[:, order])
        b = np.concatenate([b[: k // 2], -b[: k // 2]])[order]
    [c] = backend.run(graph_of(make_call("matmul", {"a": a, "b": b}), [(m, n)]))
    return a, b, c.reshape(m, n)


def _emulate(a: Array, b: Array, mode: Accumulator) -> Array:
    """A tensor core may truncate, but the kernel around it narrows the finished sum to nearest."""
    return narrow(sums.dot(a, b, mode), "float16")


def _relative_error(result: Array, exact: Array) -> float | None:
    error = np.linalg.norm(result.astype(np.float64) - exact) / np.linalg.norm(exact)
    return float(f"{error:.3g}") if np.isfinite(error) else None
