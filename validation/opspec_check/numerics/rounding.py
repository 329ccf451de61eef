"""Rounding to a float type."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from opspec_model.values.data_types import TYPES, DataType, is_float

Floats = NDArray[np.float64]
ROUNDINGS = ("nearest-even", "toward-zero")


def format_named(name: str) -> DataType:
    if not is_float(name):
        raise ValueError(f"unknown number format {name!r}; choose a float type of numpy or ml_dtypes")
    return TYPES[name]


def covers(wide: str, narrow: str) -> bool:
    """Whether `wide` is at least as precise as `narrow`, in range and in significand."""
    outer, inner = format_named(wide), format_named(narrow)
    return (
        outer.precision >= inner.precision
        and outer.largest >= inner.largest
        and outer.smallest_subnormal <= inner.smallest_subnormal
    )


def round_to(x: ArrayLike, format: str, rounding: str = "nearest-even", flush: bool = False) -> Floats:
    """Round float64 values once to `format`, and return them as float64.

    Toward zero, a finite value never overflows: it stops at the largest number, as in IEEE 754.
    With `flush`, a result that is subnormal becomes a zero of its sign.
    """
    target = format_named(format)
    if rounding not in ROUNDINGS:
        raise ValueError(f"unknown rounding {rounding!r}; choose from {', '.join(ROUNDINGS)}")
    with np.errstate(all="ignore"):
        x = np.asarray(x, dtype=np.float64)
        # Count in ULPs, round the count to an integer, and scale back. Both scalings are exact.
        ulp_exponent = np.maximum(np.frexp(x)[1], target.min_exponent + 1) - target.precision
        to_integer = np.rint if rounding == "nearest-even" else np.trunc
        rounded = np.ldexp(to_integer(np.ldexp(x, -ulp_exponent)), ulp_exponent)

        overflows = np.abs(rounded) > target.largest
        if overflows.any():
            limit = np.where(np.isfinite(x) & (rounding == "toward-zero"), target.largest, target.overflow)
            rounded = np.where(overflows, np.copysign(limit, x), rounded)
        if flush:
            rounded = np.where(np.abs(rounded) < target.smallest_normal, np.copysign(0.0, x), rounded)
        if not target.has_negative_zero:
            rounded = rounded + 0.0
    return np.asarray(rounded)
