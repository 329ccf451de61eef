"""Sums whose terms come in an order that depends on the terms, to show how far any order can take a sum."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.rounding import Floats

AS_GIVEN, WITHOUT_LAST = "from first to last", "without the last"
ORDERS: dict[str, Callable[[Floats], Floats]] = {
    AS_GIVEN: lambda terms: terms,
    "from last to first": lambda terms: terms[..., ::-1],
    "from lowest to highest": np.sort,
    "from highest to lowest": lambda terms: np.sort(terms)[..., ::-1],
    "from the largest magnitude down": lambda terms: np.take_along_axis(
        terms, np.argsort(-np.abs(terms), kind="stable"), -1
    ),
}
_ARRANGEMENTS = ORDERS | {WITHOUT_LAST: lambda terms: terms[..., : max(1, terms.shape[-1] - 1)]}
_TERMS_AT_ONCE = 2**20


@dataclass(frozen=True)
class ReorderedSum(Accumulator):
    """A sequential, unfused sum in a format of numpy's own. Only `WITHOUT_LAST` is not a correct one."""

    arrangement: str = AS_GIVEN

    def dot(self, a: Floats, b: Floats) -> Floats:
        columns, arrange = np.swapaxes(b, -1, -2)[..., None, :, :], _ARRANGEMENTS[self.arrangement]
        step = max(1, _TERMS_AT_ONCE // b.size)
        pieces = (a[..., start : start + step, None, :] * columns for start in range(0, a.shape[-2], step))
        return np.concatenate([self.running_total(arrange(terms))[..., -1] for terms in pieces], axis=-2)

    def running_total(self, x: Floats) -> Floats:
        return np.cumsum(x.astype(self.format), axis=-1, dtype=self.format).astype(np.float64)
