"""The one accumulation path of every op that sums.

Operands are float arrays of any format. Results are float64 and hold the accumulator's final value,
not yet narrowed to the op's output type. An accumulator of None is wide: float64, in any order.
"""

import numpy as np
from numpy.typing import ArrayLike

from opspec_check.numerics import plain
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.formats import Floats


@np.errstate(all="ignore")
def dot(a: ArrayLike, b: ArrayLike, accumulator: Accumulator | None) -> Floats:
    """The matrix product [..., M, K] × [..., K, N], with broadcast batches."""
    a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
    if a.ndim < 2 or b.ndim < 2 or a.shape[-1] != b.shape[-2]:
        raise ValueError(f"cannot multiply shapes {list(a.shape)} and {list(b.shape)}")
    if accumulator is None or a.size == 0 or b.size == 0:
        return np.asarray(a @ b)
    return plain.dot(a, b, accumulator)


@np.errstate(all="ignore")
def total(x: ArrayLike, accumulator: Accumulator | None) -> Floats:
    """The sum over the last axis: the dot product with ones."""
    x = np.asarray(x, np.float64)
    if accumulator is None or x.size == 0:
        return np.asarray(x.sum(axis=-1))
    rows = x.reshape(-1, x.shape[-1])
    return dot(rows, np.ones((x.shape[-1], 1)), accumulator).reshape(x.shape[:-1])


@np.errstate(all="ignore")
def running_total(x: ArrayLike, accumulator: Accumulator | None) -> Floats:
    """Element k of the last axis becomes the `total` of elements 0 to k."""
    x = np.asarray(x, np.float64)
    if accumulator is None or x.size == 0:
        return np.cumsum(x, axis=-1)
    return plain.running_total(x, accumulator)
