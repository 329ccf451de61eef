"""The worst-case error of a sum of products, in any order. The manual's "The error bound" derives it.

A sum of K products takes at most 2K roundings. Each may go to either neighbour, or flush to zero.
Rounding toward zero reaches nearly half of the bound. Typical errors are far smaller.
"""

import numpy as np
from numpy.typing import ArrayLike

from opspec_check.numerics.rounding import Floats, format_named


@np.errstate(over="ignore")
def growth(terms: int, accumulator_type: str) -> float:
    """(1 + ε)^2K − 1, about 2Kε: the accumulator's error as a share of the sum of absolute products."""
    if terms < 1:
        raise ValueError(f"a sum needs at least one term, not {terms}")
    return float(np.expm1(2 * terms * np.log1p(format_named(accumulator_type).epsilon)))


@np.errstate(over="ignore", invalid="ignore")
def error_bound(
    terms: int,
    magnitude: ArrayLike,
    accumulator_type: str,
    output_type: str | None = None,
    exact: ArrayLike | None = None,
) -> Floats:
    """Return how far a sum of `terms` products may be from the exact one; infinite where it may overflow.

    `magnitude` is the sum of the products' absolute values. Without an `output_type`, the bound is on
    the accumulator's final value. Giving the `exact` sum tightens the bound where terms cancel.
    """
    accumulator, magnitude = format_named(accumulator_type), np.asarray(magnitude, np.float64)
    if (magnitude < 0).any():
        raise ValueError("magnitude is a sum of absolute values, and cannot be negative")
    error = growth(terms, accumulator_type) * (magnitude + accumulator.smallest_normal / accumulator.epsilon)
    in_range = magnitude + error <= accumulator.largest
    if output_type is not None:
        output = format_named(output_type)
        size = (magnitude if exact is None else np.abs(np.asarray(exact, np.float64))) + error
        error = error + output.epsilon * size + output.smallest_normal
        in_range = in_range & (size <= output.largest)
    return np.where(in_range, error, np.inf)
