"""Rows of terms whose sums give an accumulator away, whatever its order.

Sums of ones prove little, since a tensor core (a GPU's matrix unit) adds 4,096 of them exactly in float16.

Each row has a role:
    control: any float16 or wider accumulator gets it right. A backend that does not is beyond our judgement.
    precision: float32 gets it right, and a stage with float16's significand may not.
    margin: float32 gets it right, but a miss is too small a sign of float16.
    range: float16's significand is enough for it, but its range is not.
    sample: any result will do. These tell one order from another.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from opspec_check.numerics.rounding import Floats

type Role = Literal["control", "precision", "margin", "range", "sample"]

_ULP = 2.0**-10  # of 1, in float16
_HUGE = 2.0**15  # two of these overflow float16


@dataclass(frozen=True)
class Row:
    role: Role
    terms: Floats
    relative: float = 1 / 8
    absolute: float = 0
    """The result is right if it is within both tolerances, added, of the exact one."""
    column: int = 0
    """The column of `weights` for which the role holds, in an op that multiplies."""


def generator(size: int) -> np.random.RandomState:
    """Return the legacy generator, because numpy keeps its stream the same in every release."""
    return np.random.RandomState(size)


def weights(size: int, columns: int) -> Floats:
    """Ones; then a column whose products need more precision and range than its factors; then noise."""
    matrix = generator(size + 1).standard_normal((size, columns))
    matrix[:, 0] = 1
    matrix[:, 1] = np.resize([4 + 2**-4, 4 + 2**-3], size)
    return matrix


def signed_rows(size: int) -> list[Row]:
    """Large terms cancel, and leave the small ones that survived. `size` is a power of 4, 64 to 4096."""
    random, quarter, half = generator(size), size // 4, size // 2
    few = min(half, 64)
    balance = np.repeat([2.0**-4, -(2.0**-4)], [few, few - 8])
    # Float16 keeps 1/4 beside 128, and bfloat16 does not.
    controls = [
        _placed(size, [0, 1, size - 1], [128, 0.25, -128]),
        _placed(size, [0, half, 1], [128, 0.25, -128]),
        _placed(size, random.permutation(size)[: len(balance)], balance),
    ]
    # Every partial sum of these has at most 23 bits.
    small = 2.0**-11
    periodic = np.resize([2, small, -2, 0], size)
    cancelling = [periodic, np.repeat([2, small, 0, -2], quarter), random.permutation(periodic)]
    overflowing = [
        np.repeat([_HUGE, -_HUGE], half),
        np.resize([_HUGE, -_HUGE], size),
        _placed(size, [0, 1, half, half + 1, size - 1], [_HUGE, _HUGE, _HUGE, -_HUGE, -_HUGE]),
        np.resize([32.0, -32.0], size),  # only the sum of squares overflows
    ]
    return [
        *(Row("control", terms) for terms in controls),
        *(Row("precision", terms) for terms in cancelling),
        Row("precision", np.resize([(1 + 2**-6) / 4, -1 / 4], size), column=1),
        *(Row("range", terms, absolute=1 / 8) for terms in overflowing),
        Row("range", np.resize([_HUGE, 0, -_HUGE, 0], size), absolute=1 / 8, column=1),
        *(Row("sample", random.standard_normal(size) / 32) for _ in range(8)),
        *(Row("sample", _rounding_noise(random, size)) for _ in range(3)),
    ]


def linear_rows(size: int) -> list[Row]:
    """More signed rows, for ops that only add. A variance or a tanh would fail on these in float32 too."""
    all_24_bits = np.full(size, 2.0**-8)
    all_24_bits[[0, -1]] = _HUGE, -_HUGE
    large_total = _placed(size, np.arange(min(size, 2048)), 1024)
    return [*signed_rows(size), Row("margin", all_24_bits), Row("range", large_total)]


def positive_rows(size: int) -> list[Row]:
    """Return nothing can cancel, so 1 is followed by terms of half its ULP, each of which float16 must round.

    Terms at the powers of 2 join the first one at a time, in a loop and in a tree alike. There is an even
    number of them, so that narrowing the finished sum changes nothing.
    """
    random = generator(size)
    ladder = 2 ** np.arange(size.bit_length() - 1)
    spread = np.arange(1, 33) * (size // 32) - 1

    def after_one(places: ArrayLike, term: float) -> Floats:
        return _placed(size, [0], 1) + _placed(size, places, term)

    return [
        Row("control", after_one(ladder, 4 * _ULP), 0, 4 * _ULP),
        Row("control", after_one([size - 1], 1), 0, 4 * _ULP),
        *(Row("precision", after_one(places, _ULP / 2), 0, 1.6 * _ULP) for places in (ladder, spread)),
        Row("margin", after_one([1, 2, 3, 8], _ULP / 2), 0, 0.6 * _ULP),
        *(Row("sample", random.uniform(0.01, 1, size)) for _ in range(12)),
    ]


def square_rows(size: int) -> list[Row]:
    """A root brings a sum past float16's range back into it."""
    large = [_placed(size, [0], 2.0**18), _placed(size, np.arange(64), 1024)]
    return positive_rows(size) + [Row("range", terms) for terms in large]


def _placed(size: int, places: ArrayLike, values: ArrayLike) -> Floats:
    terms = np.zeros(size)
    terms[np.asarray(places)] = values
    return terms


def _rounding_noise(random: np.random.RandomState, size: int) -> Floats:
    """The exact sum is 0, so even float32's rounding errors show in a float16 result."""
    terms = np.ldexp(random.standard_normal(size // 2), random.randint(-8, 7, size // 2))
    return random.permutation(np.concatenate([terms, -terms]))
