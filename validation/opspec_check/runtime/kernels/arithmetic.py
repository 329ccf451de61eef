"""Arithmetic, element by element. Integers wrap."""

import numpy as np

from opspec_check.runtime.kernels.table import kernel
from opspec_model.values.data_types import Array, is_float


@kernel(elementwise=True)
def add(a: Array, b: Array) -> Array:
    return a + b


@kernel(elementwise=True)
def sub(a: Array, b: Array) -> Array:
    return a - b


@kernel(elementwise=True, scales=True)
def mul(a: Array, b: Array) -> Array:
    return a * b


@kernel(elementwise=True, scales=True)
def div(a: Array, b: Array) -> Array:
    if is_float(a):
        return a / b
    # `//` rounds down, so the remainder goes first. It gives 0 for a divisor of 0.
    return np.asarray((a - np.fmod(a, b)) // b)


@kernel(elementwise=True)
def max_(a: Array, b: Array) -> Array:
    return np.asarray(np.maximum(a, b))


@kernel(elementwise=True)
def min_(a: Array, b: Array) -> Array:
    return np.asarray(np.minimum(a, b))


@kernel(elementwise=True, scales=True)
def pow_(a: Array, b: Array) -> Array:
    if is_float(a):
        return np.asarray(np.power(a, b))
    # A negative power is truncated, which leaves something only of 1 and −1.
    return np.where(b < 0, np.where(abs(a) == 1, a ** (b & 1), 0), a ** np.maximum(b, 0))


@kernel(elementwise=True)
def abs_(x: Array) -> Array:
    return abs(x)


@kernel(elementwise=True)
def neg(x: Array) -> Array:
    return -x


@kernel(elementwise=True)
def sign(x: Array) -> Array:
    return np.where(x > 0, 1, np.where(x < 0, -1, 0))


@kernel(elementwise=True, widen=False)
def cast(x: Array, data_type: str) -> Array:
    """The builder converts every result to its output type, which is all that a cast does."""
    return x
