"""Activation functions."""

from opspec_check.graph.data_types import Array
from opspec_check.kernels.registry import kernel


@kernel(elementwise=True)
def linear(x: Array, *, alpha: float, beta: float) -> Array:
    return alpha * x + beta
