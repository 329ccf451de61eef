"""Batch, instance and layer normalization."""

from collections.abc import Sequence

import numpy as np

from opspec_check.runtime.kernels.reduction import terms
from opspec_check.runtime.kernels.table import Context, kernel
from opspec_check.runtime.kernels.windows import Layout
from opspec_check.runtime.kernels.working_precision import WorkingPrecision
from opspec_model.values.data_types import Array


@kernel
def batch_normalization(
    x: Array,
    mean: Array,
    variance: Array,
    *,
    scale: Array | None,
    bias: Array | None,
    axis: int,
    epsilon: float,
) -> Array:
    mean, variance = _along(mean, [axis], x.ndim), _along(variance, [axis], x.ndim)
    return _scaled((x - mean) / np.sqrt(variance + epsilon), scale, bias, [axis], WorkingPrecision(None))


@kernel
def instance_normalization(
    x: Array, *, scale: Array | None, bias: Array | None, epsilon: float, layout: Layout, context: Context
) -> Array:
    work = WorkingPrecision(context.accumulator)
    standard = _standardized(x, [layout.index("h"), layout.index("w")], epsilon, work)
    return _scaled(standard, scale, bias, [layout.index("c")], work)


@kernel
def layer_normalization(
    x: Array,
    *,
    scale: Array | None,
    bias: Array | None,
    axes: list[int] | None,
    epsilon: float,
    context: Context,
) -> Array:
    work = WorkingPrecision(context.accumulator)
    axes = list(range(1, x.ndim)) if axes is None else axes
    return _scaled(_standardized(x, axes, epsilon, work), scale, bias, axes, work)


def _standardized(x: Array, axes: list[int], epsilon: float, work: WorkingPrecision) -> Array:
    centred = work.add(x, -work.mean(terms(x, axes, keep_dimensions=True)))
    variance = work.mean(np.square(terms(centred, axes, keep_dimensions=True)))
    return work.hold(centred / work.hold(np.sqrt(work.add(variance, epsilon))))


def _scaled(
    x: Array, scale: Array | None, bias: Array | None, axes: list[int], work: WorkingPrecision
) -> Array:
    if scale is not None:
        x = work.multiply(x, _along(scale, axes, x.ndim))
    return x if bias is None else work.add(x, _along(bias, axes, x.ndim))


def _along(values: Array, axes: Sequence[int], rank: int) -> Array:
    """Move dimension i of `values` to axes[i], with dimensions of 1 elsewhere."""
    padded = values.reshape(values.shape + (1,) * (rank - values.ndim))
    return np.moveaxis(padded, range(len(axes)), axes)
