"""Ops that rearrange elements and compute nothing."""

import math
from typing import Literal

import numpy as np

from opspec_check.runtime.errors import require_size
from opspec_check.runtime.kernels.table import insist, kernel
from opspec_model.values.data_types import Array


@kernel(widen=False)
def identity(x: Array) -> Array:
    return x


@kernel(widen=False)
def reshape(x: Array, new_shape: list[int]) -> Array:
    require_size(new_shape)
    return x.reshape(new_shape)


@kernel(widen=False)
def squeeze(x: Array, axes: list[int]) -> Array:
    return x.squeeze(tuple(axis for axis in axes or range(x.ndim) if x.shape[axis] == 1))


@kernel(widen=False)
def unsqueeze(x: Array, axes: list[int]) -> Array:
    require_size([*x.shape, *(1 for _ in axes)])
    return np.expand_dims(x, tuple(axes))


@kernel(widen=False)
def flatten(x: Array, axis: int) -> Array:
    return x.reshape(math.prod(x.shape[:axis]), -1)


@kernel(widen=False)
def expand(x: Array, new_shape: list[int]) -> Array:
    require_size(new_shape)
    return np.broadcast_to(x, new_shape)


@kernel(widen=False)
def transpose(x: Array, *, permutation: list[int] | None) -> Array:
    return x.transpose(permutation)


@kernel(widen=False)
def reverse(x: Array, *, axes: list[int] | None) -> Array:
    return np.flip(x, None if axes is None else tuple(axes))


@kernel(widen=False)
def concat(inputs: list[Array], axis: int) -> Array:
    shape = list(inputs[0].shape)
    shape[axis] = sum(x.shape[axis] for x in inputs)
    require_size(shape)
    return np.concatenate(inputs, axis)


@kernel(widen=False)
def split(x: Array, splits: int | list[int], *, axis: int) -> list[Array]:
    insist(isinstance(splits, int) or sum(splits) == x.shape[axis], "parts that add up to the axis")
    return np.split(x, splits if isinstance(splits, int) else np.cumsum(splits[:-1], dtype=int), axis)


@kernel(widen=False)
def slice_(x: Array, starts: list[int], sizes: list[int], *, strides: list[int] | None) -> Array:
    box = list(zip(starts, sizes, [1] * x.ndim if strides is None else strides, x.shape, strict=True))
    insist(all(start < start + size <= end for start, size, _, end in box), "a box within the input")
    return x[tuple(slice(start, start + size, stride) for start, size, stride, _ in box)]


@kernel(widen=False)
def pad(
    x: Array,
    beginning: list[int],
    ending: list[int],
    *,
    mode: Literal["constant", "edge", "reflection"],
    value: Array,
) -> Array:
    widths = list(zip(beginning, ending, strict=True))
    require_size([size + sum(width) for size, width in zip(x.shape, widths, strict=True)])
    if not widths:
        return x
    if mode == "constant":
        return np.pad(x, widths, constant_values=value)
    numpy_mode: Literal["edge", "reflect"] = "edge" if mode == "edge" else "reflect"
    return np.pad(x, widths, numpy_mode)


@kernel(widen=False)
def tile(x: Array, repetitions: list[int]) -> Array:
    require_size([size * count for size, count in zip(x.shape, repetitions, strict=True)])
    return np.tile(x, repetitions)


@kernel(widen=False)
def triangular(x: Array, *, upper: bool, diagonal: int) -> Array:
    row, column = np.ogrid[: x.shape[-2], : x.shape[-1]]
    kept = column >= row + diagonal if upper else column <= row + diagonal
    return np.where(kept, x, np.zeros((), x.dtype))
