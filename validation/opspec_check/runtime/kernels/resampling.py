"""resample2d, one axis after the other."""

import math
from typing import Literal

import numpy as np

from opspec_check.runtime.errors import require_size
from opspec_check.runtime.kernels.table import kernel
from opspec_model.values.data_types import Array, is_float


@kernel
def resample2d(
    x: Array,
    *,
    mode: Literal["nearest-neighbor", "linear"],
    scales: list[float] | None,
    sizes: list[int] | None,
    axes: list[int] | None,
) -> Array:
    axes = axes or [2, 3]
    sizes = sizes or [math.floor(x.shape[a] * scale) for a, scale in zip(axes, scales or [1, 1], strict=True)]
    resized = dict(zip(axes, sizes, strict=True))
    require_size([resized.get(axis, size) for axis, size in enumerate(x.shape)])
    output = x
    # Shrinking first keeps the tensor in between no larger than the input or the output.
    for axis in sorted(axes, key=lambda axis: resized[axis] / x.shape[axis]):
        output = _resample_axis(output, axis, resized[axis], mode)
    return output if is_float(x) or mode != "linear" else np.rint(output)


def _resample_axis(x: Array, axis: int, size: int, mode: str) -> Array:
    # (i + ½) × length / size − ½, as a fraction of integers, so that a tie is exactly one.
    length, denominator = x.shape[axis], 2 * size
    numerator = np.clip((2 * np.arange(size) + 1) * length - size, 0, (length - 1) * denominator)
    below, remainder = np.divmod(numerator, denominator)
    if mode != "linear":
        return np.asarray(x.take(below + (remainder > size), axis))
    low, high = x.take(below, axis), x.take(below + (remainder > 0), axis)
    weight = (remainder / denominator).reshape(-1, *[1] * (x.ndim - 1 - axis))
    blend: Array = low * (1 - weight) + high * weight
    return np.where(weight == 0, low, blend)
