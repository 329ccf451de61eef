"""Comparisons, logic and selection, element by element."""

import numpy as np

from opspec_check.runtime.kernels.table import kernel
from opspec_model.values.data_types import Array


@kernel(elementwise=True)
def equal(a: Array, b: Array) -> Array:
    return np.equal(a, b)


@kernel(elementwise=True)
def not_equal(a: Array, b: Array) -> Array:
    return np.not_equal(a, b)


@kernel(elementwise=True)
def greater(a: Array, b: Array) -> Array:
    return a > b


@kernel(elementwise=True)
def greater_or_equal(a: Array, b: Array) -> Array:
    return a >= b


@kernel(elementwise=True)
def lesser(a: Array, b: Array) -> Array:
    return a < b


@kernel(elementwise=True)
def lesser_or_equal(a: Array, b: Array) -> Array:
    return a <= b


@kernel(elementwise=True)
def logical_not(a: Array) -> Array:
    return np.logical_not(a)


@kernel(elementwise=True)
def logical_and(a: Array, b: Array) -> Array:
    return np.logical_and(a, b)


@kernel(elementwise=True)
def logical_or(a: Array, b: Array) -> Array:
    return np.logical_or(a, b)


@kernel(elementwise=True)
def logical_xor(a: Array, b: Array) -> Array:
    return np.logical_xor(a, b)


@kernel(elementwise=True)
def is_nan(a: Array) -> Array:
    return np.isnan(a)


@kernel(elementwise=True)
def is_infinite(a: Array) -> Array:
    return np.isinf(a)


@kernel(elementwise=True, widen=False)
def where(condition: Array, true_value: Array, false_value: Array) -> Array:
    return np.where(condition, true_value, false_value)
