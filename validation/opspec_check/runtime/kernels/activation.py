"""Activation functions. Where a formula has no value at an infinity, the kernel gives its limit."""

import math

import numpy as np

from opspec_check.runtime.kernels.functions import each
from opspec_check.runtime.kernels.table import kernel
from opspec_model.values.data_types import Array


@kernel(elementwise=True)
def linear(x: Array, *, alpha: float, beta: float) -> Array:
    return alpha * x + beta


@kernel(elementwise=True)
def clamp(x: Array, *, min_value: Array | None, max_value: Array | None) -> Array:
    if min_value is not None:
        x = np.where(x < min_value, min_value, x)
    return x if max_value is None else np.where(x > max_value, max_value, x)


@kernel(elementwise=True)
def relu(x: Array) -> Array:
    return np.maximum(x, 0)


@kernel(elementwise=True)
def prelu(x: Array, slope: Array) -> Array:
    return np.asarray(np.maximum(x, 0) + slope * np.minimum(x, 0))


@kernel(elementwise=True)
def leaky_relu(x: Array, *, alpha: float) -> Array:
    return np.where(x < 0, alpha * x, x)


@kernel(elementwise=True)
def elu(x: Array, *, alpha: float) -> Array:
    return np.where(x < 0, alpha * np.expm1(x), x)


@kernel(elementwise=True)
def gelu(x: Array) -> Array:
    # erfc(−z) is 1 + erf(z) without the cancellation.
    return np.where(x == -np.inf, -0.0, x / 2 * each(math.erfc, np.asarray(-x / math.sqrt(2))))


@kernel(elementwise=True)
def hard_sigmoid(x: Array, *, alpha: float, beta: float) -> Array:
    return np.clip(alpha * x + beta, 0, 1)


@kernel(elementwise=True)
def hard_swish(x: Array) -> Array:
    return np.asarray(np.maximum(x, -3) * np.clip(x + 3, 0, 6) / 6)


@kernel(elementwise=True, scales=True)
def sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


@kernel(elementwise=True, scales=True)
def softplus(x: Array) -> Array:
    return np.logaddexp(0, x)


@kernel(elementwise=True)
def softsign(x: Array) -> Array:
    return np.where(np.isinf(x), np.sign(x), x / (1 + abs(x)))


@kernel(elementwise=True)
def tanh(x: Array) -> Array:
    return np.tanh(x)
