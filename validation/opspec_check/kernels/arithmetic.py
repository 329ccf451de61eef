"""Arithmetic, element by element."""

from opspec_check.graph.data_types import Array
from opspec_check.kernels.registry import kernel


@kernel(elementwise=True)
def add(a: Array, b: Array) -> Array:
    return a + b


@kernel(elementwise=True)
def mul(a: Array, b: Array) -> Array:
    return a * b
