"""The definition of every accumulator, in plain numpy. The compiled path must match it bit for bit.

Values are float64 throughout. A product is taken in float64, which is exact for operands of float32
or narrower. Each sum below takes one term at a time for all outputs at once, and can give its value
after any term.
"""

from typing import Protocol

import numpy as np

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.rounding import Floats, round_to

_ZERO = np.zeros(())
_NO_EXPONENT = -(2**20)


def add(x: Floats, y: Floats, format: str, mode: Accumulator) -> Floats:
    """Return the exact x + y, rounded once to `format`."""
    nearest = x + y
    # Knuth's two-sum: x + y is exactly nearest + error.
    y_part = nearest - x
    error = (x - (nearest - y_part)) + (y - y_part)
    inexact = np.abs(error) > 0
    if format != "float64":
        # Rounding to odd keeps the lost bits in sight, so that rounding again is not rounding twice.
        step = inexact & (np.asarray(nearest).view(np.int64) & 1 == 0)
    elif mode.rounding == "toward-zero":
        overflowed = np.isinf(nearest) & np.isfinite(x) & np.isfinite(y)
        error = np.where(overflowed, -nearest, error)
        step = (inexact | overflowed) & (np.signbit(error) != np.signbit(nearest))
    else:
        step = np.False_
    if step.any():
        nearest = np.where(step, np.nextafter(nearest, np.copysign(np.inf, error)), nearest)
    return round_to(nearest, format, mode.rounding, mode.flush)


def product(a: Floats, b: Floats, mode: Accumulator) -> Floats:
    return a * b if mode.fused else round_to(a * b, mode.term_format, mode.rounding, mode.flush)


class Sum(Protocol):
    def __init__(self, mode: Accumulator) -> None: ...

    def include(self, a: Floats, b: Floats) -> None:
        """Take the next term, a × b."""

    def value(self) -> Floats:
        """Return the result, if no more terms were to come."""


class Sequential:
    def __init__(self, mode: Accumulator) -> None:
        self.mode, self.sum = mode, _ZERO

    def include(self, a: Floats, b: Floats) -> None:
        self.sum = add(self.sum, product(a, b, self.mode), self.mode.term_format, self.mode)

    def value(self) -> Floats:
        return self.sum


class Pairwise:
    def __init__(self, mode: Accumulator) -> None:
        self.mode = mode
        self.subtrees: list[tuple[int, Floats]] = []  # (number of leaves, sum), largest first

    def include(self, a: Floats, b: Floats) -> None:
        self.include_leaf(product(a, b, self.mode))

    def include_leaf(self, sum: Floats) -> None:
        leaves = 1
        while self.subtrees and self.subtrees[-1][0] == leaves:
            leaves, sum = 2 * leaves, add(self.subtrees.pop()[1], sum, self.mode.format, self.mode)
        self.subtrees.append((leaves, sum))

    def value(self) -> Floats:
        sum = _ZERO
        for _, subtree in reversed(self.subtrees):
            sum = add(subtree, sum, self.mode.format, self.mode)
        return sum


class Lanes:
    def __init__(self, mode: Accumulator) -> None:
        self.mode, self.count = mode, 0
        self.lanes = [Sequential(mode) for _ in range(mode.lanes)]

    def include(self, a: Floats, b: Floats) -> None:
        self.lanes[self.count % len(self.lanes)].include(a, b)
        self.count += 1

    def value(self) -> Floats:
        tree = Pairwise(self.mode)
        for lane in self.lanes:
            tree.include_leaf(lane.value())
        return tree.value()


class Blocks:
    def __init__(self, mode: Accumulator) -> None:
        self.mode, self.count, self.sum, self.block = mode, 0, _ZERO, Sequential(mode)

    def include(self, a: Floats, b: Floats) -> None:
        if self.count == self.mode.block:
            self.count, self.sum, self.block = 0, self.value(), Sequential(self.mode)
        self.block.include(a, b)
        self.count += 1

    def value(self) -> Floats:
        return add(self.sum, self.block.value(), self.mode.format, self.mode)


class Aligned:
    def __init__(self, mode: Accumulator) -> None:
        self.mode, self.sum = mode, _ZERO
        self.block: list[tuple[Floats, Floats]] = []

    def include(self, a: Floats, b: Floats) -> None:
        if len(self.block) == self.mode.block:
            self.sum, self.block = self.value(), []
        self.block.append((a, b))

    def value(self) -> Floats:
        # A multiplier adds exponents and does not normalize: a product's significand is in [1, 4).
        largest = _exponent(self.sum)
        for a, b in self.block:
            largest = np.maximum(largest, _exponent(a) + _exponent(b))
        last_place = largest - self.mode.aligned_bits
        units = _ZERO + np.trunc(np.ldexp(self.sum, -last_place))
        for a, b in self.block:
            units = units + np.trunc(np.ldexp(a * b, -last_place))
        return round_to(np.ldexp(units, last_place), self.mode.format, self.mode.rounding, self.mode.flush)


def _exponent(x: Floats) -> Floats:
    return np.where(x == 0, _NO_EXPONENT, np.frexp(x)[1] - 1)


_SUMS: dict[str, type[Sum]] = {
    "sequential": Sequential,
    "pairwise": Pairwise,
    "lanes": Lanes,
    "blocks": Blocks,
    "aligned": Aligned,
}


@np.errstate(all="ignore")
def dot(a: Floats, b: Floats, mode: Accumulator) -> Floats:
    """Multiply [..., M, K] × [..., K, N], where K is at least 1."""
    sum = _SUMS[mode.order](mode)
    for k in range(a.shape[-1]):
        sum.include(a[..., :, k, None], b[..., None, k, :])
    return sum.value()


@np.errstate(all="ignore")
def running_total(x: Floats, mode: Accumulator) -> Floats:
    """Element k of the last axis becomes the total of elements 0 to k."""
    sum, totals = _SUMS[mode.order](mode), np.empty(x.shape)
    for k in range(x.shape[-1]):
        sum.include(x[..., k], np.ones(()))
        totals[..., k] = sum.value()
    return totals
