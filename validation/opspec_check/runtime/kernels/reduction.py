"""Reductions, cumulativeSum and softmax."""

import math

import numpy as np

from opspec_check.numerics import sums
from opspec_check.numerics.conversion import widen
from opspec_check.runtime.kernels.table import Context, kernel
from opspec_check.runtime.kernels.working_precision import WorkingPrecision
from opspec_model.values.data_types import Array, is_float

type Axes = list[int] | None


def terms(x: Array, axes: Axes, keep_dimensions: bool) -> Array:
    """Return an array of the output's shape plus one last axis, which holds what each output reduces."""
    reduced = range(x.ndim) if axes is None else sorted(axes)
    kept = [axis for axis in range(x.ndim) if axis not in reduced]
    shape = [x.shape[axis] if axis in kept else 1 for axis in (range(x.ndim) if keep_dimensions else kept)]
    return x.transpose([*kept, *reduced]).reshape(*shape, math.prod(x.shape[axis] for axis in reduced))


@kernel(widen=False)
def reduce_sum(x: Array, *, axes: Axes, keep_dimensions: bool, context: Context) -> Array:
    return WorkingPrecision(context.accumulator).total(terms(x, axes, keep_dimensions))


@kernel(widen=False)
def reduce_l1(x: Array, *, axes: Axes, keep_dimensions: bool, context: Context) -> Array:
    return WorkingPrecision(context.accumulator).total(np.abs(terms(x, axes, keep_dimensions)))


@kernel(widen=False)
def reduce_sum_square(x: Array, *, axes: Axes, keep_dimensions: bool, context: Context) -> Array:
    return WorkingPrecision(context.accumulator).total(np.square(widen(terms(x, axes, keep_dimensions))))


@kernel(widen=False)
def reduce_l2(x: Array, *, axes: Axes, keep_dimensions: bool, context: Context) -> Array:
    return WorkingPrecision(context.accumulator).norm(terms(x, axes, keep_dimensions))


@kernel(widen=False)
def reduce_mean(x: Array, *, axes: Axes, keep_dimensions: bool, context: Context) -> Array:
    return WorkingPrecision(context.accumulator).mean(terms(x, axes, keep_dimensions))


@kernel(widen=False)
def reduce_log_sum(x: Array, *, axes: Axes, keep_dimensions: bool, context: Context) -> Array:
    work = WorkingPrecision(context.accumulator)
    return work.hold(np.log(work.total(terms(x, axes, keep_dimensions))))


@kernel
def reduce_log_sum_exp(x: Array, *, axes: Axes, keep_dimensions: bool, context: Context) -> Array:
    x = terms(x, axes, keep_dimensions)
    if context.accumulator is None:
        # Even in float64, a sum of exponentials would lose all of the result for [0, -40].
        return np.asarray(np.logaddexp.reduce(x, axis=-1))
    work = WorkingPrecision(context.accumulator)
    largest = x.max(axis=-1, keepdims=True)
    shift = np.where(np.isfinite(largest), largest, 0)
    total = work.total(work.hold(np.exp(x - shift)))
    return work.add(shift[..., 0], work.hold(np.log(total)))


@kernel
def reduce_max(x: Array, *, axes: Axes, keep_dimensions: bool) -> Array:
    return np.asarray(terms(x, axes, keep_dimensions).max(axis=-1))


@kernel
def reduce_min(x: Array, *, axes: Axes, keep_dimensions: bool) -> Array:
    return np.asarray(terms(x, axes, keep_dimensions).min(axis=-1))


@kernel(scales=True)
def reduce_product(x: Array, *, axes: Axes, keep_dimensions: bool) -> Array:
    x = terms(x, axes, keep_dimensions)
    if not is_float(x):
        return np.asarray(x.prod(axis=-1, dtype=x.dtype))
    # Nine float32 factors can overflow float64, so the exponents are kept apart.
    significands, exponents = np.frexp(x)
    exponent = exponents.sum(axis=-1, dtype=np.int64)
    while (count := significands.shape[-1]) > 1:
        significands, exponents = np.frexp(np.multiply.reduceat(significands, range(0, count, 512), axis=-1))
        exponent += exponents.sum(axis=-1)
    return np.asarray(np.ldexp(significands[..., 0], exponent))


@kernel(widen=False)
def cumulative_sum(x: Array, axis: int, *, exclusive: bool, reversed: bool, context: Context) -> Array:
    direction = -1 if reversed else 1
    x = np.moveaxis(x, axis, -1)[..., ::direction]
    if not is_float(x):
        totals = np.cumsum(x, axis=-1, dtype=x.dtype)
    else:
        totals = sums.running_total(x, context.accumulator)
    if exclusive:
        totals = np.concatenate([np.zeros_like(totals[..., :1]), totals[..., :-1]], axis=-1)
    return np.moveaxis(totals[..., ::direction], -1, axis)


@kernel(scales=True)
def softmax(x: Array, axis: int, *, context: Context) -> Array:
    work = WorkingPrecision(context.accumulator)
    x = np.moveaxis(x, axis, -1)
    exponentials = work.hold(np.exp(x - x.max(axis=-1, keepdims=True)))
    return np.moveaxis(work.hold(exponentials / work.total(exponentials)[..., None]), -1, axis)
