"""How far a run's outputs are from the reference, and the words for it."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from opspec_evidence.figures import figure
from opspec_model.values.data_types import Array

NOTICEABLE = 2.0**-9
"""Two units in the last place of a float16. A smaller gain is no reason to widen a node."""
RUINED = 0.5


@dataclass(frozen=True)
class Deviation:
    error: float
    """Infinite if a value is not finite where the reference's is, or the shapes differ."""
    non_finite: int = 0
    has_other_shape: bool = False


@np.errstate(all="ignore")
def deviation(output: Array, reference: Array) -> Deviation:
    """Measure floats by relative L2 error where the reference is finite; others by the share that differs."""
    if output.shape != reference.shape:
        return Deviation(math.inf, has_other_shape=True)
    if reference.dtype.kind != "f":
        return Deviation(float(np.mean(output != reference)) if reference.size else 0.0)
    known = np.isfinite(reference)
    got, true = output[known].astype(np.float64), reference[known].astype(np.float64)
    if non_finite := int(np.count_nonzero(~np.isfinite(got))):
        return Deviation(math.inf, non_finite)
    # Against zeros, which have no scale, this is the root mean square.
    scale = float(np.linalg.norm(true)) or math.sqrt(true.size or 1)
    return Deviation(float(np.linalg.norm(got - true)) / scale)


def is_gain(before: float, after: float) -> bool:
    """Whether the error falls by a third and noticeably, to a result that is of some use."""
    return after < RUINED and after < before * 2 / 3 and before - after > NOTICEABLE


def goal_between(float16: float, float32_sums: float) -> float:
    """Aim for three quarters of the gain, and to be within one percentage point of the best."""
    return float32_sums + min(max((float16 - float32_sums) / 4, NOTICEABLE / 2), 0.01)


def percent(error: float | None) -> str:
    """Round the stored figure, so that a sentence and a table agree."""
    if error is None or (error := figure(error)) is None:
        return "not finite"
    return f"{error:,.0%}" if error >= 0.0995 else f"{100 * error:#.2g}%" if error >= 1e-6 else "<0.0001%"


def count_ops(ops: Iterable[str]) -> str:
    return ", ".join(f"{count:,} {op}" for op, count in Counter(ops).most_common())
