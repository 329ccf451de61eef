"""Binary floating-point formats by name, and rounding to them."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

ROUNDINGS = ("nearest-even", "toward-zero")


@dataclass(frozen=True)
class Format:
    """The values of one format."""

    precision: int  # bits of the significand, the leading one included
    min_exponent: int  # of the smallest normal number
    largest: float
    # "fn" formats have no infinity and overflow to NaN; "fnuz" ones also lack -0.
    specials: Literal["ieee", "fn", "fnuz"] = "ieee"

    @property
    def epsilon(self) -> float:
        """One ULP of 1: the largest relative error of a step to either neighbour."""
        return math.ldexp(1, 1 - self.precision)

    @property
    def smallest_normal(self) -> float:
        return math.ldexp(1, self.min_exponent)

    @property
    def smallest_subnormal(self) -> float:
        return self.smallest_normal * self.epsilon


FORMATS = {
    "float16": Format(11, -14, 65504.0),
    "bfloat16": Format(8, -126, math.ldexp(2 - 2**-7, 127)),
    "float32": Format(24, -126, math.ldexp(2 - 2**-23, 127)),
    "float64": Format(53, -1022, math.ldexp(2 - 2**-52, 1023)),
    "float8_e3m4": Format(5, -2, 15.5),
    "float8_e4m3": Format(4, -6, 240.0),
    "float8_e4m3fn": Format(4, -6, 448.0, "fn"),
    "float8_e4m3fnuz": Format(4, -7, 240.0, "fnuz"),
    "float8_e4m3b11fnuz": Format(4, -10, 30.0, "fnuz"),
    "float8_e5m2": Format(3, -14, 57344.0),
    "float8_e5m2fnuz": Format(3, -15, 57344.0, "fnuz"),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise ValueError(f"unknown number format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name]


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
            beyond = np.inf if target.specials == "ieee" else np.nan
            limit = np.where(np.isfinite(x) & (rounding == "toward-zero"), target.largest, beyond)
            rounded = np.where(overflows, np.copysign(limit, x), rounded)
        if flush:
            rounded = np.where(np.abs(rounded) < target.smallest_normal, np.copysign(0.0, x), rounded)
        if target.specials == "fnuz":
            rounded = rounded + 0.0
    return np.asarray(rounded)
