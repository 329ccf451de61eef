"""Conversion of arrays and numbers to a data type."""

import math
from collections.abc import Callable

import numpy as np

from opspec_check.numerics.rounding import round_to
from opspec_model.values.data_types import TYPES, Array, DataType, compact, is_float, type_name

_DOUBLE = np.dtype(np.float64)


def _keeping_broadcast(convert: Callable[[Array], Array], array: Array) -> Array:
    small = compact(array)
    return convert(array) if small is array else np.broadcast_to(convert(small), array.shape)


def widen(array: Array) -> Array:
    """Return floats as float64. Integers stay as they are, so that they wrap and 64 bits stay exact.

    But those narrower than a byte, with which numpy can do little, become bytes.
    """
    if array.dtype is _DOUBLE:
        return array
    if array.dtype.kind == "V" and not is_float(array):
        byte = np.int8 if TYPES[type_name(array)].lowest else np.uint8
        return _keeping_broadcast(lambda values: values.astype(byte), array)
    if array.dtype == np.float64 or not (is_float(array) or array.dtype == np.bool_):
        return array
    return _keeping_broadcast(lambda values: values.astype(np.float64), array)


def narrow(array: Array, data_type: str, rounding: str = "nearest-even", flush: bool = False) -> Array:
    """Round once to a float type. To an integer type, floats are truncated and saturate; integers wrap."""
    target = TYPES[data_type]
    return array if array.dtype == target.dtype and not flush else _narrowed(array, target, rounding, flush)


@np.errstate(all="ignore")
def _narrowed(array: Array, target: DataType, rounding: str, flush: bool) -> Array:
    dtype = target.dtype

    def convert(values: Array) -> Array:
        values = values if is_float(values) or values.dtype in (dtype, np.bool_) else widen(values)
        if not target.is_float:
            return _saturate(widen(values), target) if is_float(values) else values.astype(dtype, copy=False)
        # ml_dtypes converts by way of float32, which would round twice.
        if rounding == "nearest-even" and not flush and issubclass(dtype.type, np.floating):
            return values.astype(dtype, copy=False)
        doubles = values if is_float(values) or values.dtype == np.bool_ else _as_doubles(values)
        return round_to(doubles, target.name, rounding, flush).astype(dtype)

    return _keeping_broadcast(convert, array)


def _as_doubles(integers: Array) -> Array:
    """Bits that a double cannot hold leave one sticky bit, so that the next rounding is the only one."""
    magnitude = np.where(integers < 0, -integers.astype(np.uint64), integers.astype(np.uint64))
    lost = np.where(magnitude >> 53, magnitude & 0x7FF, 0)
    return np.copysign(np.where(lost, (magnitude - lost) | 0x800, magnitude).astype(np.float64), integers)


def _saturate(values: Array, target: DataType) -> Array:
    # The largest 64-bit integers are not doubles, so the top of the range is set afterwards.
    too_high = values >= float(target.largest)
    inside = np.where(too_high | np.isnan(values), 0, np.maximum(values, target.lowest)).astype(target.dtype)
    return np.where(too_high, target.dtype.type(target.largest), inside)


def cast_number(number: float, data_type: str, exact: bool = False) -> Array:
    """WebNN's cast of an MLNumber: to the nearest value of the type, ties to even. `exact` keeps a float."""
    if is_float(data_type):
        value = np.asarray(_as_double(number))
        return value if exact else narrow(value, data_type)
    target = TYPES[data_type]
    nearest = 0 if number != number else round(min(max(number, target.lowest), target.largest))
    return np.asarray(nearest, target.dtype)


def _as_double(number: float) -> float:
    if not isinstance(number, int) or number.bit_length() <= 53:
        return float(number)
    if number.bit_length() > 1000:
        return math.inf if number > 0 else -math.inf
    # Rounding to odd keeps the lost bits in sight of the second rounding, to the data type.
    spare = number.bit_length() - 53
    kept, lost = divmod(abs(number), 1 << spare)
    return math.copysign(math.ldexp(kept | bool(lost), spare), number)
