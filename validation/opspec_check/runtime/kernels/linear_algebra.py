"""Matrix products."""

import numpy as np

from opspec_check.runtime.errors import require_size
from opspec_check.runtime.kernels.table import Context, kernel
from opspec_check.runtime.kernels.working_precision import WorkingPrecision
from opspec_model.values.data_types import Array


@kernel(widen=False)
def matmul(a: Array, b: Array, *, context: Context) -> Array:
    require_size([*np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1]])
    return WorkingPrecision(context.accumulator).dot(a, b)


@kernel(widen=False)
def gemm(
    a: Array,
    b: Array,
    *,
    c: Array | None,
    alpha: float,
    beta: float,
    a_transpose: bool,
    b_transpose: bool,
    context: Context,
) -> Array:
    work = WorkingPrecision(context.accumulator)
    product = matmul(a.T if a_transpose else a, b.T if b_transpose else b, context=context)
    scaled = product if alpha == 1 else work.multiply(product, alpha)
    return scaled if c is None else work.add(scaled, work.multiply(c, beta))
