"""Pools. Padding is no part of a window, and a window with nothing else in it gives 0."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from opspec_check.numerics.conversion import widen
from opspec_check.runtime.errors import require_size
from opspec_check.runtime.kernels.table import Context, kernel
from opspec_check.runtime.kernels.windows import Layout, Sizes, arranged, pieces, slides, windows
from opspec_check.runtime.kernels.working_precision import WorkingPrecision
from opspec_model.values.data_types import Array, is_float


def _flattened(view: Array) -> Array:
    """Join the two axes of the taps. numpy is slow along short rows, so few taps lie outermost in memory."""
    if view.shape[4] * view.shape[5] >= view.shape[3]:
        return view.reshape(*view.shape[:4], -1)
    return np.moveaxis(np.moveaxis(view, (4, 5), (0, 1)).reshape(-1, *view.shape[:4]), 0, -1)


def _pool(name: str, reduce: Callable[[WorkingPrecision, Array], Array]) -> Callable[..., Array]:
    """Return the kernel that applies `reduce` to each window, laid along the last axis."""

    def pool(
        x: Array,
        *,
        window_dimensions: Sizes,
        padding: Sizes,
        strides: Sizes,
        dilations: Sizes,
        layout: Layout,
        output_shape_rounding: Literal["floor", "ceil"],
        output_sizes: Sizes,
        context: Context,
    ) -> Array:
        work = WorkingPrecision(context.accumulator)
        x = arranged(x, layout, "nchw")
        ways = slides(
            x.shape[2:] if window_dimensions is None else window_dimensions, padding, strides, dilations
        )
        sizes = output_sizes or [
            way.positions(size, output_shape_rounding) for way, size in zip(ways, x.shape[2:], strict=True)
        ]
        require_size(shape := [*x.shape[:2], *sizes])
        output = np.zeros(shape, np.float64 if is_float(x) else x.dtype)
        for region, _, view in windows(x, ways, sizes):
            for piece in pieces(view.shape[:4], view.shape[4] * view.shape[5]):
                output[..., *region][piece] = reduce(work, _flattened(view[piece]))
        return arranged(output, "nchw", layout)

    pool.__name__ = name
    return kernel(widen=False)(pool)


average_pool2d = _pool("averagePool2d", WorkingPrecision.mean)
l2_pool2d = _pool("l2Pool2d", WorkingPrecision.norm)
max_pool2d = _pool("maxPool2d", lambda _, window: widen(window).max(axis=-1))
