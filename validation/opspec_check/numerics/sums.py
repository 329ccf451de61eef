"""The one accumulation path of every op that sums.

Operands are float arrays of any format; passing them in their own type is quickest. Results are float64
and hold the accumulator's final value, not yet narrowed to the op's output type. An accumulator of None
is wide: float64, in any order.
"""

import importlib.util
import math
from collections import Counter
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from opspec_check.numerics import plain
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.reordered import ReorderedSum
from opspec_check.numerics.rounding import Floats
from opspec_model.values.data_types import is_float

# Rough costs, in units of one plain multiply-add: numpy's overhead for each term, and one compilation.
_TERM_COST = 1_000
_COMPILATION_COST = 500_000

_work_done: Counter[Accumulator] = Counter()


@np.errstate(all="ignore")
def dot(a: ArrayLike, b: ArrayLike, accumulator: Accumulator | None) -> Floats:
    """Return the matrix product [..., M, K] × [..., K, N], with broadcast batches."""
    a, b = _floats(a), _floats(b)
    if a.ndim < 2 or b.ndim < 2 or a.shape[-1] != b.shape[-2]:
        raise ValueError(f"cannot multiply shapes {list(a.shape)} and {list(b.shape)}")
    if accumulator is None or a.size == 0 or b.size == 0:
        return np.asarray(_wide(a) @ _wide(b))
    if isinstance(accumulator, ReorderedSum):
        return accumulator.dot(_wide(a), _wide(b))
    outputs = math.prod(np.broadcast_shapes(a.shape[:-2], b.shape[:-2])) * a.shape[-2] * b.shape[-1]
    if not _pays_to_compile(accumulator, a.shape[-1], outputs):
        return plain.dot(_wide(a), _wide(b), accumulator)
    from opspec_check.numerics.compiled import driver

    return driver.dot(a, b, accumulator)


@np.errstate(all="ignore")
def total(x: ArrayLike, accumulator: Accumulator | None) -> Floats:
    """Return the sum over the last axis: the dot product with ones."""
    x = _floats(x)
    if accumulator is None or x.size == 0:
        return np.asarray(_wide(x).sum(axis=-1))
    ones = np.ones((x.shape[-1], 1), np.float16)
    return dot(x.reshape(-1, x.shape[-1]), ones, accumulator).reshape(x.shape[:-1])


@np.errstate(all="ignore")
def running_total(x: ArrayLike, accumulator: Accumulator | None) -> Floats:
    """Element k of the last axis becomes the `total` of elements 0 to k."""
    x = _floats(x)
    if accumulator is None or x.size == 0:
        return np.cumsum(_wide(x), axis=-1)
    if isinstance(accumulator, ReorderedSum):
        return accumulator.running_total(_wide(x))
    # The plain path goes through a whole block, tree or set of lanes again for each total.
    repeats = max(accumulator.lanes, accumulator.block, 2)
    if not _pays_to_compile(accumulator, x.shape[-1] * repeats, x.size // x.shape[-1]):
        return plain.running_total(_wide(x), accumulator)
    from opspec_check.numerics.compiled import driver

    return driver.running_total(x, accumulator)


def _pays_to_compile(accumulator: Accumulator, terms: int, outputs: int) -> bool:
    """Both paths give the same bits, so compile once the plain one would have cost as much in all."""
    _work_done[accumulator] += terms * (_TERM_COST + outputs)
    return _work_done[accumulator] > _COMPILATION_COST and _can_compile()


@cache
def _can_compile() -> bool:
    """llvmlite has no wheel for some systems, such as macOS on Intel."""
    return importlib.util.find_spec("llvmlite") is not None


def _floats(x: ArrayLike) -> NDArray[Any]:
    x = np.asarray(x)
    return x if is_float(x) else _wide(x)


def _wide(x: NDArray[Any]) -> Floats:
    return x.astype(np.float64, copy=False)
