"""Fits the emulator's model of a tensor core to a backend's matmul, and tries the fit on other data."""

from itertools import product
from typing import Any

import numpy as np

from opspec_check.numerics import sums
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.rounding import ROUNDINGS
from opspec_evidence.probe.graphs import Shape
from opspec_evidence.probe.inference import rounded_down
from opspec_evidence.probe.trials import ProbeSource, mean_share, run_trials, shape_name
from opspec_model.values.data_types import Array

CANDIDATES = tuple(
    Accumulator(format, "aligned", rounding, block=block, aligned_bits=bits)
    for format, rounding, block, bits in product(
        ("float16", "float32"), ROUNDINGS, (4, 8, 16, 32), range(22, 28)
    )
)
_FITTED: Shape = (128, 128, 128)
# Large and square; few outputs with long sums, which a library splits; and one row.
_HELD_OUT: tuple[Shape, ...] = ((256, 1024, 256), (1024, 4096, 1024), (16, 4096, 16), (1, 1024, 1024))
_SIDE = 64


def fit_block_model(
    observer: ProbeSource,
    candidates: tuple[Accumulator, ...] = CANDIDATES,
    fitted: Shape = _FITTED,
    held_out: tuple[Shape, ...] = _HELD_OUT,
) -> dict[str, Any]:
    """Raises Refused if a product did not run."""
    random = np.random.RandomState(0)
    trials = run_trials(observer, random, fitted, _SIDE)
    shares = {mode: mean_share(trials, mode) for mode in candidates}
    best, second, *_ = sorted(shares, key=lambda mode: -shares[mode])
    results = []
    for shape in held_out:
        for cancels, trial in enumerate(run_trials(observer, random, shape, _SIDE)):
            exact = sums.dot(trial.rows, trial.columns, None)
            results.append(
                {
                    "shape": shape_name(shape) + (", cancelling" if cancels else ""),
                    "outputs": trial.measured.size,
                    "identical": rounded_down(trial.share(best)),
                    "relativeError": None if cancels else _relative_error(trial.measured, exact),
                    "modelError": None if cancels else _relative_error(trial.emulated(best), exact),
                }
            )
    runner_up = {"mode": second.name, "identical": rounded_down(shares[second])}
    return {"mode": best.name, "candidates": len(candidates), "runnerUp": runner_up, "shapes": results}


def _relative_error(result: Array, exact: Array) -> float | None:
    error = np.linalg.norm(result.astype(np.float64) - exact) / np.linalg.norm(exact)
    return float(f"{error:.3g}") if np.isfinite(error) else None
