"""Ops that take indices or give them."""

import numpy as np

from opspec_check.runtime.errors import require_size
from opspec_check.runtime.kernels.table import kernel
from opspec_model.values.data_types import Array


def _clamped(indices: Array, size: int) -> Array:
    """Clamp indices between −size and size − 1. Like WebNN, numpy counts a negative one from the end."""
    return np.clip(indices.astype(np.int64), -size, size - 1)


def _coordinates(x: Array, indices: Array) -> tuple[Array, ...]:
    return tuple(_clamped(indices[..., axis], x.shape[axis]) for axis in range(indices.shape[-1]))


@kernel(widen=False)
def gather(x: Array, indices: Array, *, axis: int) -> Array:
    require_size(x.shape[:axis] + indices.shape + x.shape[axis + 1 :])
    return np.take(x, _clamped(indices, x.shape[axis]), axis)


@kernel(widen=False)
def gather_elements(x: Array, indices: Array, *, axis: int) -> Array:
    return np.take_along_axis(x, _clamped(indices, x.shape[axis]), axis)


@kernel(widen=False)
def gather_nd(x: Array, indices: Array) -> Array:
    require_size(indices.shape[:-1] + x.shape[indices.shape[-1] :])
    return x[_coordinates(x, indices)]


@kernel(widen=False)
def scatter_elements(x: Array, indices: Array, updates: Array, *, axis: int) -> Array:
    output = x.copy()
    np.put_along_axis(output, _clamped(indices, x.shape[axis]), updates, axis)
    return output


@kernel(widen=False)
def scatter_nd(x: Array, indices: Array, updates: Array) -> Array:
    output = x.copy()
    output[_coordinates(x, indices)] = updates
    return output


@kernel
def arg_min(x: Array, axis: int, *, keep_dimensions: bool) -> Array:
    index = x.argmin(axis, keepdims=True)
    return index if keep_dimensions else index.squeeze(axis)


@kernel
def arg_max(x: Array, axis: int, *, keep_dimensions: bool) -> Array:
    index = x.argmax(axis, keepdims=True)
    return index if keep_dimensions else index.squeeze(axis)
