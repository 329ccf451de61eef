"""Functions of one float, element by element."""

import math
from collections.abc import Callable

import numpy as np

from opspec_check.runtime.kernels.table import kernel
from opspec_model.values.data_types import Array


def each(function: Callable[[float], float], x: Array) -> Array:
    """Apply a function that the C library has and numpy lacks."""
    return np.fromiter(map(function, x.flat), np.float64, x.size).reshape(x.shape)


@kernel(elementwise=True)
def ceil(x: Array) -> Array:
    return np.ceil(x)


@kernel(elementwise=True)
def floor(x: Array) -> Array:
    return np.floor(x)


@kernel(elementwise=True)
def round_even(x: Array) -> Array:
    return np.rint(x)


@kernel(elementwise=True)
def reciprocal(x: Array) -> Array:
    return 1 / x


@kernel(elementwise=True)
def sqrt(x: Array) -> Array:
    return np.sqrt(x)


@kernel(elementwise=True, scales=True)
def exp(x: Array) -> Array:
    return np.exp(x)


@kernel(elementwise=True)
def log(x: Array) -> Array:
    return np.log(x)


@kernel(elementwise=True)
def sin(x: Array) -> Array:
    return np.sin(x)


@kernel(elementwise=True)
def cos(x: Array) -> Array:
    return np.cos(x)


@kernel(elementwise=True)
def tan(x: Array) -> Array:
    return np.tan(x)


@kernel(elementwise=True)
def erf(x: Array) -> Array:
    return each(math.erf, x)
