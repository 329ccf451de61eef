"""What the operands allow: which registers give the right bits, and whether a sum could overflow."""

import math
from dataclasses import dataclass

import numpy as np

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.compiled.halves import as_float32
from opspec_check.numerics.compiled.processor import Processor
from opspec_model.values.data_types import TYPES, Array

# Rounding to nearest at most doubles a term, and blocks do so twice. The rest covers the norms' own error.
_GROWTH = 5
_LONGEST_TAME_SUM = 2**20


@dataclass(frozen=True)
class Operands:
    a: Array
    b: Array
    carrier: str  # the format of the registers
    tame: bool = False  # every product is exact in float32, and no step gives an infinity or NaN


def examine(a: Array, b: Array, mode: Accumulator, processor: Processor) -> Operands:
    """Prefer float32 registers, which hold twice as many sums, wherever they give the same bits."""
    stages = {mode.format, mode.term_format}
    left, right = _exactly_float32(a, processor), _exactly_float32(b, processor)
    if left is None or right is None:
        return Operands(a, b, "float64")
    if mode.order == "aligned" or "float64" in stages:
        return Operands(left, right, "float64")
    # The processor's own float32 steps are right for any float32 operands.
    is_native = stages == {"float32"} and mode.rounding == "nearest-even"
    if is_native and (not mode.fused or (processor.fuses and mode.order != "pairwise")):
        return Operands(left, right, "float32")
    if not all(x.dtype == np.float16 or _is_short(single) for x, single in ((a, left), (b, right))):
        return Operands(left, right, "float64")
    largest = min(TYPES[stage].largest for stage in stages)
    tame = a.shape[-1] <= _LONGEST_TAME_SUM and _GROWTH * _longest(left) * _longest(right.mT) < largest
    return Operands(left, right, "float32", tame)


def in_reach(mode: Accumulator, *operands: Array) -> bool:
    """Aligning scales by powers of two, which float64 operands of extreme size would overflow."""
    wide = (x for x in operands if x.itemsize > 4)
    return mode.order != "aligned" or all(_within(x, 2.0**-400, 2.0**400) for x in wide)


def pack(b: Array, columns: int, carrier: str) -> Array:
    """Pack [..., K, N] as [..., panels, K, columns], padded with zeros."""
    *batch, k, n = b.shape
    whole, rest = divmod(n, columns)
    packed = np.zeros((*batch, whole + (rest > 0), k, columns), carrier)
    panels = b[..., : n - rest].reshape(*batch, k, whole, columns).swapaxes(-2, -3)
    # Long rows are read a few at a time: going down all of them for each panel would thrash the cache.
    step = 16 if n >= 1024 and b.strides[-1] == b.itemsize else k
    for start in range(0, k, step):
        packed[..., :whole, start : start + step, :] = panels[..., start : start + step, :]
    if rest:
        packed[..., whole, :, :rest] = b[..., n - rest :]
    return packed


def _exactly_float32(x: Array, processor: Processor) -> Array | None:
    """Return the same values in float32, if it holds them."""
    single = as_float32(x, processor)
    if x.itemsize <= 4 or (x == single).all() or np.array_equal(x, single, equal_nan=True):
        return single
    return None


def _is_short(x: Array) -> bool:
    """Whether two such values have an exact float32 product, far from its overflow and underflow."""
    has_11_bits = not np.bitwise_or.reduce(x.view(np.uint32), axis=None) & 0x1FFF
    return has_11_bits and _within(x, 2.0**-50, 2.0**30)


def _within(x: Array, least: float, most: float) -> bool:
    """Whether every finite value but zero has a magnitude in this range."""
    size = np.abs(x)
    if size.max() <= most:  # false for NaN too
        return bool(np.count_nonzero(size < least) == np.count_nonzero(size == 0))
    return not (((size < least) & (size > 0)) | ((size > most) & (size < np.inf))).any()


def _longest(rows: Array) -> float:
    """The largest norm of a row. By Cauchy and Schwarz, two of these bound a sum of absolute products."""
    return math.sqrt(np.einsum("...k,...k->...", rows, rows).max())
