"""Pools. Padding is no part of a window, and a window with nothing else in it gives 0."""

from collections.abc import Callable

import numpy as np

from opspec_check.graph.data_types import Array, widen
from opspec_check.graph.errors import require_size
from opspec_check.kernels.registry import Context, kernel
from opspec_check.kernels.windows import Sizes, arranged, pieces, slides, windows
from opspec_check.kernels.working_precision import WorkingPrecision


def _pool(name: str, reduce: Callable[[WorkingPrecision, Array], Array]) -> None:
    """Register the kernel that applies `reduce` to each window, laid along the last axis."""

    def pool(
        x: Array,
        *,
        window_dimensions: Sizes,
        padding: Sizes,
        strides: Sizes,
        dilations: Sizes,
        layout: str,
        output_shape_rounding: str,
        output_sizes: Sizes,
        context: Context,
    ) -> Array:
        work = WorkingPrecision(context.accumulator)
        x = arranged(x, layout, "nchw")
        ways = slides(window_dimensions or x.shape[2:], padding, strides, dilations)
        sizes = output_sizes or [
            way.positions(size, output_shape_rounding) for way, size in zip(ways, x.shape[2:], strict=True)
        ]
        require_size(shape := [*x.shape[:2], *sizes])
        output = np.zeros(shape, x.dtype if x.dtype.kind in "iu" else np.float64)
        for region, _, view in windows(x, ways, sizes):
            for piece in pieces(view.shape[:4], view.shape[4] * view.shape[5]):
                part = view[piece]
                output[..., *region][piece] = reduce(work, part.reshape(*part.shape[:4], -1))
        return arranged(output, "nchw", layout)

    pool.__name__ = name
    kernel(widen=False)(pool)


_pool("averagePool2d", WorkingPrecision.mean)
_pool("l2Pool2d", WorkingPrecision.norm)
_pool("maxPool2d", lambda _, window: widen(window).max(axis=-1))
