"""The arithmetic of an op that sums, at its accumulator's precision."""

from dataclasses import dataclass

import numpy as np

from opspec_check.numerics import plain, sums
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.conversion import narrow, widen
from opspec_model.values.data_types import Array, is_float


@dataclass(frozen=True)
class WorkingPrecision:
    """Rounds each step to the accumulator's format; without an accumulator, every step is wide.

    A kernel holds its last step too, and never looks at its operands' type. That makes
    `accumulatorType: "float32"` on float16 the same, bit for bit, as casts around the op.
    """

    accumulator: Accumulator | None

    def hold(self, x: Array) -> Array:
        if (mode := self.accumulator) is not None:
            x = narrow(np.asarray(x), mode.format, mode.rounding, mode.flush)
        return widen(np.asarray(x))

    def add(self, x: Array, y: Array | float) -> Array:
        x, y = widen(x), widen(np.asarray(y))
        mode = self.accumulator
        return x + y if mode is None else plain.add(x, y, mode.format, mode)

    def multiply(self, x: Array, y: Array | float) -> Array:
        return self.hold(widen(x) * widen(np.asarray(y)))

    def dot(self, a: Array, b: Array) -> Array:
        return sums.dot(a, b, self.accumulator)

    def total(self, x: Array) -> Array:
        """The sum over the last axis, as are those below. Integers wrap."""
        if not is_float(x):
            return np.asarray(x.sum(axis=-1, dtype=x.dtype))
        return sums.total(x, self.accumulator)

    def mean(self, x: Array) -> Array:
        return self.hold(self.total(x) / x.shape[-1])

    def norm(self, x: Array) -> Array:
        return self.hold(np.sqrt(self.total(np.square(widen(x)))))
