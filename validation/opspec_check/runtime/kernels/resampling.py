"""resample2d, one axis after the other."""

import math
from typing import Literal

import numpy as np

from opspec_check.runtime.errors import require_size
from opspec_check.runtime.kernels.table import insist, kernel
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
    axes = [2, 3] if axes is None else axes
    if sizes is None:
        factors = zip(axes, [1, 1] if scales is None else scales, strict=True)
        sizes = [math.floor(x.shape[axis] * scale) for axis, scale in factors]
    resized = dict(zip(axes, sizes, strict=True))
    insist(len(resized) == len(axes) and all(sizes), "different axes, each with a positive size")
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
