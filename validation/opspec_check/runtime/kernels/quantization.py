"""Linear quantization, with a scale and a zero point for each block."""

import numpy as np

from opspec_check.runtime.kernels.table import Context, insist, kernel
from opspec_model.values.data_types import Array, is_float


def _spread(blocks: Array, shape: tuple[int, ...]) -> Array:
    """Repeat each element over its block. An axis of size 1 is left to broadcasting."""
    for axis, size in enumerate(shape):
        insist(size % blocks.shape[axis] == 0, "blocks that divide the input")
        if 1 < blocks.shape[axis] < size:
            blocks = blocks.repeat(size // blocks.shape[axis], axis)
    return blocks


@kernel
def quantize_linear(x: Array, scale: Array, zero_point: Array, *, context: Context) -> Array:
    """The builder converts to the output type. For an integer type that saturates, and a NaN is 0 steps."""
    steps = x / _spread(scale, x.shape)
    if not is_float(context.output_type):
        steps = np.nan_to_num(np.rint(steps))
    return steps + _spread(zero_point, x.shape)


@kernel
def dequantize_linear(x: Array, scale: Array, zero_point: Array) -> Array:
    return ((x if is_float(x) else x.astype(np.int64)) - _spread(zero_point, x.shape)) * _spread(
        scale, x.shape
    )
