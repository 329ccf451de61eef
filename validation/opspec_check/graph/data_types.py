"""WebNN's data types in numpy, and conversion to them."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opspec_check.numerics.formats import FORMATS, round_to
from opspec_gen.model import DATA_TYPES

type Array = NDArray[Any]

LOW_PRECISION_TYPES = tuple(name for name in FORMATS if name not in (*DATA_TYPES, "float64"))


def is_float(data_type: str) -> bool:
    return data_type in FORMATS


@cache
def dtype_of(data_type: str) -> np.dtype[Any]:
    if data_type in LOW_PRECISION_TYPES:
        import ml_dtypes

        scalar: type[np.generic] = getattr(ml_dtypes, data_type)
        return np.dtype(scalar)
    return np.dtype(data_type)


def compact(array: Array) -> Array:
    """The array with each broadcast axis cut to length 1, so that a scalar fill stays one number."""
    if 0 not in array.strides:
        return array
    return array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]


def _keeping_broadcast(convert: Callable[[Array], Array], array: Array) -> Array:
    small = compact(array)
    return convert(array) if small is array else np.broadcast_to(convert(small), array.shape)


def widen(array: Array) -> Array:
    """Floats as float64. Integers stay as they are, so that they wrap and 64 bits stay exact."""
    if array.dtype.kind in "iu" or array.dtype == np.float64:
        return array
    return _keeping_broadcast(lambda values: values.astype(np.float64), array)


@np.errstate(all="ignore")
def narrow(array: Array, data_type: str, rounding: str = "nearest-even", flush: bool = False) -> Array:
    """Round once to a float type. To an integer type, floats are truncated and saturate; integers wrap."""
    dtype = dtype_of(data_type)

    def convert(values: Array) -> Array:
        if not is_float(data_type):
            from_integers = values.dtype.kind in "iub"
            return values.astype(dtype, copy=False) if from_integers else _saturate(widen(values), dtype)
        if rounding == "nearest-even" and not flush and data_type in DATA_TYPES:
            return values.astype(dtype, copy=False)
        doubles = _as_doubles(values) if values.dtype.kind in "iu" else values
        return round_to(doubles, data_type, rounding, flush).astype(dtype)

    return _keeping_broadcast(convert, array)


def _as_doubles(integers: Array) -> Array:
    """Bits that a double cannot hold leave one sticky bit, so that the next rounding is the only one."""
    magnitude = np.where(integers < 0, -integers.astype(np.uint64), integers.astype(np.uint64))
    lost = np.where(magnitude >> 53, magnitude & 0x7FF, 0)
    return np.copysign(np.where(lost, (magnitude - lost) | 0x800, magnitude).astype(np.float64), integers)


def _saturate(values: Array, dtype: np.dtype[Any]) -> Array:
    limits = np.iinfo(dtype)
    # The largest 64-bit integers are not doubles, so the top of the range is set afterwards.
    too_high = values >= float(limits.max)
    inside = np.where(too_high | np.isnan(values), 0, np.maximum(values, limits.min)).astype(dtype)
    return np.where(too_high, dtype.type(limits.max), inside)


def cast_number(number: float, data_type: str, exact: bool = False) -> Array:
    """WebNN's cast of an MLNumber: to the nearest value of the type, ties to even. `exact` keeps a float."""
    if is_float(data_type):
        value = np.asarray(_as_double(number))
        return value if exact else narrow(value, data_type)
    limits = np.iinfo(dtype_of(data_type))
    nearest = 0 if number != number else round(min(max(number, limits.min), limits.max))
    return np.asarray(nearest, dtype_of(data_type))


def _as_double(number: float) -> float:
    if not isinstance(number, int) or number.bit_length() <= 53:
        return float(number)
    if number.bit_length() > 1000:
        return math.inf if number > 0 else -math.inf
    # Rounding to odd keeps the lost bits in sight of the second rounding, to the data type.
    spare = number.bit_length() - 53
    kept, lost = divmod(abs(number), 1 << spare)
    return math.copysign(math.ldexp(kept | bool(lost), spare), number)
