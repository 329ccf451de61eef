"""Ways to treat each float result of an unrounded run. Their differences tell kinds of fault apart."""

from collections.abc import Callable

import numpy as np

from opspec_check.numerics.distances import absolute_distances
from opspec_check.runtime.events import Event, Observer
from opspec_model import Model
from opspec_model.values.data_types import TYPES, Array, is_float

type Arithmetic = Callable[[Event], Array]

_SHAKE = 2.0**-48
_CERTAIN = 100


def on_floats(arithmetic: Arithmetic) -> Observer:
    return lambda event: arithmetic(event) if is_float(event.data_type) else None


def unrounded(event: Event) -> Array:
    return event.value


def without_overflow(event: Event) -> Array:
    overflows = np.isinf(event.rounded)
    return np.where(overflows, event.unbounded, event.rounded) if overflows.any() else event.rounded


def without_range(event: Event) -> Array:
    lost = np.isinf(event.rounded) | (event.rounded == 0)
    return np.where(lost, event.unbounded, event.rounded) if lost.any() else event.rounded


def without_subnormals(event: Event) -> Array:
    is_tiny = np.abs(event.rounded) < TYPES[event.data_type].smallest_normal
    return np.where(is_tiny, event.unbounded, event.rounded)


def shaken(model: Model, sign: int) -> Arithmetic:
    """Compute with larger errors than float64 and no limit of range, to show where float64 falls short."""

    def shake(event: Event) -> Array:
        op = model.ops.get(event.method)
        if op is None or op.definition.tolerance.for_type("float32") == "0":
            return event.value
        # Each result has its own factor, lest two errors cancel.
        return event.unbounded * (1 + sign * _SHAKE * (1 + event.number * 0.618 % 1))

    return shake


def outlasts_float64(differs: Array, exact: Array, truth: Array, run_shaken: Callable[[int], Array]) -> Array:
    """Of the elements that differ without rounding, return those where float64's own is not the cause."""
    # At a tie, only one of the two directions moves the result, so either may show that it is stable.
    doubtful = differs
    for sign in (1, -1):
        if doubtful.any():
            moved = run_shaken(sign)
            stays = _CERTAIN * absolute_distances(moved, exact) < absolute_distances(exact, truth)
            # Two 64-bit integers can differ by less than a double shows.
            doubtful = doubtful & ~(stays if is_float(exact) else stays | (moved == exact))
    return np.asarray(differs & ~doubtful)
