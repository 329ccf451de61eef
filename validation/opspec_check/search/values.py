"""The numbers that operands are filled with. All of them follow from the data type."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from opspec_check.numerics.conversion import narrow
from opspec_model.values.data_types import TYPES, Array, DataType, is_float
from opspec_model.values.graph import Tensor

type Random = np.random.Generator
type Regime = Callable[[Random, DataType, int], Array]

BESIDE_COUNT = 16


@dataclass(frozen=True)
class _Literal:
    """A regime whose numbers go into an integer operand as they are. The others pick a kind of integer."""

    draw: Regime

    def __call__(self, random: Random, format: DataType, count: int) -> Array:
        return self.draw(random, format, count)


def ordinary(random: Random, _: DataType, count: int) -> Array:
    return random.normal(0, 1.5, count)


def tame(random: Random, _: DataType, count: int) -> Array:
    """Draw numbers for a trial of sizes. Larger ones would make a long recurrence chaotic."""
    return random.uniform(-0.25, 0.25, count)


def _around(size: Callable[[DataType], float], signs: tuple[int, ...] = (-1, 1)) -> Regime:
    def draw(random: Random, format: DataType, count: int) -> Array:
        return np.asarray(size(format) * random.uniform(0.5, 1, count) * random.choice(signs, count))

    return draw


def _among(numbers: Callable[[DataType], list[float]], share: float = 1) -> Regime:
    def draw(random: Random, format: DataType, count: int) -> Array:
        chosen = random.random(count) < share
        chosen[random.integers(count)] = True
        return np.where(chosen, random.choice(numbers(format), count), ordinary(random, format, count))

    return draw


def _extremes(format: DataType) -> list[float]:
    sizes = (0.0, format.smallest_subnormal, format.smallest_normal, 1.0, format.largest)
    return [sign * size for size in sizes for sign in (1, -1)]


def _far_from_zero(random: Random, format: DataType, count: int) -> Array:
    return random.normal(random.choice((-0.1, 0.02, 0.1)) / format.epsilon**0.8, 1, count)


def constant(random: Random, _: DataType, count: int) -> Array:
    return np.full(count, random.choice((1.0, -1.0, 3.0, 100.0)))


def every_size(random: Random, format: DataType, count: int) -> Array:
    exponents = random.uniform(math.log2(format.smallest_subnormal), math.log2(format.largest), count)
    return np.asarray(np.exp2(exponents) * random.choice((-1, 1), count))


def moderate(random: Random, _: DataType, count: int) -> Array:
    return np.asarray(np.exp2(random.uniform(-12, 8, count)) * random.choice((-1, 1), count))


def _one_stands_out(random: Random, format: DataType, count: int) -> Array:
    """Draw numbers like logarithms of probabilities, where one is almost certain."""
    numbers = math.log(format.epsilon) * random.uniform(1.1, 1.7, count)
    numbers[random.integers(count)] = 0
    return numbers


def halves(random: Random, _: DataType, count: int) -> Array:
    return random.integers(-6, 7, count) / 2


def _up_to_largest(random: Random, format: DataType, count: int) -> Array:
    numbers = format.largest * random.uniform(0.5, 1, count)
    numbers[random.integers(count)] = format.largest
    return numbers


def powers_of_two(random: Random, _: DataType, count: int) -> Array:
    return np.exp2(random.integers(-1, 2, count))


def whole_range(random: Random, _: DataType, count: int) -> Array:
    """Over 2⁻¹⁶, these are spread over the range of every integer of up to 32 bits."""
    return np.asarray(np.exp2(random.choice((-9, -8, 10, 14, 15, 16), count)) * random.uniform(-1, 1, count))


def _neighbours(random: Random, format: DataType, count: int) -> Array:
    """Draw numbers that differ only in their last digit, so that a mean takes all the others away."""
    return np.asarray(
        random.uniform(1, 2) * (1 + format.epsilon * random.integers(0, 2, count)) / format.epsilon
    )


def beside(number: float) -> Regime:
    """Return a regime at and near a number, and where a square or an exponential reaches it."""

    def draw(random: Random, format: DataType, count: int) -> Array:
        if format.is_float:
            near = [number * (1 + steps * format.epsilon) for steps in (0, 1, -1)]
            near += [
                number * 1.05,
                number / 1.05,
                number * 3,
                math.sqrt(number) * 1.05,
                math.log(number) + 0.1,
            ]
        else:
            near = [number, number + 1, number - 1, 2 * number + 1]
        return np.resize(random.permutation([*near, *(-n for n in near)]), count)

    return _Literal(draw)


def past_exact(data_type: str) -> list[Regime]:
    """Return regimes of odd integers that a float rounds: as they are, or once two are multiplied."""

    def odd(bits: int) -> Regime:
        return _Literal(lambda random, _, count: random.integers(2**bits, 3 * 2 ** (bits - 1), count) | 1)

    return [odd(bits) for bits in (6, 12, 24, 27, 53) if 2 ** (bits + 1) <= TYPES[data_type].largest + 1]


def around(size: float) -> Regime:
    return _around(lambda _: size)


extremes = _among(_extremes)
with_nan = _among(lambda _: [math.nan], share=0.1)
_largest = _around(lambda format: format.largest)
_past_root = _around(lambda format: 4 * math.sqrt(format.largest))
_subnormal = _around(lambda format: format.smallest_normal / 8)
_small = _around(lambda _: 0.001)

RANGE_REGIMES: tuple[Regime, ...] = (
    _past_root,
    _up_to_largest,
    _far_from_zero,
    _neighbours,
    _around(lambda format: math.sqrt(format.smallest_subnormal) / 4),
)
"""What they break depends on the type."""
OTHER_REGIMES: tuple[Regime, ...] = (
    _around(lambda format: 4 * math.log(format.largest), (-1,)),
    _among(lambda _: [-math.inf]),
    _among(lambda _: [math.inf], share=0.2),
    _among(lambda _: [0.0, -0.0]),
    _largest,
    halves,
    _one_stands_out,
    extremes,
    with_nan,
    _among(lambda _: [-math.inf], share=0.3),
    constant,
    _subnormal,
    _around(lambda format: math.log(format.largest)),
    moderate,
    every_size,
    _among(lambda format: [*_extremes(format), math.inf, -math.inf, math.nan]),
)
REGIMES = RANGE_REGIMES + OTHER_REGIMES
BRANCH_REGIMES = (
    *RANGE_REGIMES,
    powers_of_two,
    moderate,
    extremes,
    _among(lambda _: [math.inf, -math.inf], share=0.2),
)
"""A call that is the first to reach a part of a snippet is repeated with these."""
FOR_EACH_OPERAND: tuple[Regime, ...] = (
    _among(lambda _: [0.0, -0.0], share=0.5),
    _among(lambda _: [math.inf, -math.inf], share=0.1),
    _past_root,
    moderate,
    extremes,
)
# Each draws from the whole range, so that one trial pairs many sizes.
WIDE_REGIMES: tuple[Regime, ...] = (every_size, _among(_extremes, share=0.7))
# For the first operand, the second and the rest: a result in range, by way of a step that may not be.
UNEVEN_REGIMES: tuple[tuple[Regime, ...], ...] = (
    (_largest, _small, _small),
    (_past_root, _past_root, _small),
    (_largest, _largest, _past_root),
    (_subnormal, _past_root, _subnormal),
)


def fill(random: Random, like: Tensor, regime: Regime, domain: str | None) -> Array:
    """Return an array of the shape and type of `like`."""
    data_type = like.data_type
    if is_float(data_type) or isinstance(regime, _Literal):
        numbers = narrow(regime(random, TYPES[data_type], like.size), data_type)
    else:
        numbers = _integers(random, data_type, like.size, regime)
    return within(numbers, domain).reshape(like.shape)


def _integers(random: Random, data_type: str, count: int, regime: Regime) -> Array:
    dtype, low, high = TYPES[data_type].dtype, int(TYPES[data_type].lowest), int(TYPES[data_type].largest)
    if regime in (ordinary, tame, constant, halves, powers_of_two):
        return random.integers(max(low, -3), min(high, 3) + 1, count).astype(dtype)
    # numpy draws and shifts only its own types, which int4 is not.
    wide = np.int64 if low < 0 else np.uint64
    edges = np.array([low, low, low + 1, 0, 1, high // 2 + 1, high - 1, high, high], wide)
    anywhere = random.integers(low, high, count, wide, endpoint=True)
    anywhere >>= random.integers(0, (high - low).bit_length(), count).astype(wide)
    is_edge = random.random(count) < (1 if regime is extremes else 0.4)
    return np.where(is_edge, random.choice(edges, count), anywhere).astype(dtype)


def within(numbers: Array, domain: str | None) -> Array:
    """Return the numbers, with those outside a parameter's domain moved into it."""
    if domain is None:
        return numbers
    sized = numbers if domain == "finite" else np.abs(numbers)
    allowed = np.isfinite(sized) & {"finite": True, "non-negative": sized >= 0, "positive": sized > 0}[domain]
    return np.where(allowed, sized, 1).astype(numbers.dtype)


@cache
def every_number(data_type: str) -> Array:
    dtype = TYPES[data_type].dtype
    return np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype)


def sample(random: Random, data_type: str, count: int) -> Array:
    """Draw about `count` values from all over a type, with its extremes and special values."""
    if not is_float(data_type):
        return _integers(random, data_type, min(count, 1000), every_size)
    format = TYPES[data_type]
    landmarks = [*_extremes(format), math.inf, -math.inf, math.nan, *np.arange(-8, 8.5, 0.5)]
    reach = 1.3 * math.log(format.largest)
    parts = [regime(random, format, count // 4) for regime in (every_size, moderate, ordinary)]
    return narrow(np.concatenate([landmarks, *parts, random.uniform(-reach, reach, count // 4)]), data_type)
