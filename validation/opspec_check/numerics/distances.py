"""Distances between results, measured as WPT measures them."""

from dataclasses import dataclass

import numpy as np

from opspec_check.numerics.conversion import narrow, widen
from opspec_model.values.data_types import TYPES, Array, compact, is_float, type_name

_PIECE = 2**18


@np.errstate(all="ignore")
def ulp_distances(actual: Array, expected: Array, data_type: str) -> Array:
    """Steps of `data_type` between each pair, both rounded to it. NaN is infinitely far from a number."""
    if not is_float(data_type):
        actual, expected = widen(actual), widen(expected)
        larger, smaller = np.maximum(actual, expected), np.minimum(actual, expected)
        return np.asarray(larger.astype(np.uint64) - smaller.astype(np.uint64), np.float64)
    steps = np.abs(_ordinal(narrow(actual, data_type)) - _ordinal(narrow(expected, data_type)))
    actual_nan, expected_nan = np.isnan(actual), np.isnan(expected)
    return np.where(actual_nan | expected_nan, np.where(actual_nan & expected_nan, 0, np.inf), steps)


def _ordinal(values: Array) -> Array:
    sign = 1 << (TYPES[type_name(values)].bits - 1)
    bits = values.view(f"u{values.itemsize}").astype(np.int64)
    return np.where(bits >= sign, sign - bits, bits)


def stepped(values: Array, steps: Array) -> Array:
    """Move each number by so many steps of its type, but not out of the finite range."""
    held = TYPES[type_name(values)]
    if not held.is_float:
        return narrow(np.asarray(widen(values) + steps.astype(np.float64)), held.name)
    end = _ordinal(narrow(np.asarray(held.largest), held.name))
    moved = np.clip(_ordinal(values) + steps, -end, end)
    bits = np.where(moved < 0, (1 << (held.bits - 1)) - moved, moved).astype(f"u{values.itemsize}")
    return np.where(np.isfinite(values), bits.view(values.dtype), values)


@np.errstate(all="ignore")
def absolute_distances(actual: Array, expected: Array) -> Array:
    """Unlike WPT, which fails them all, this accepts a NaN or an infinity that is the expected one."""
    actual, expected = actual.astype(np.float64, copy=False), expected.astype(np.float64, copy=False)
    difference = np.abs(actual - expected)
    if not np.isnan(difference).any():
        return np.asarray(difference)
    same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    return np.where(same, 0, np.where(np.isnan(difference), np.inf, difference))


@dataclass(frozen=True)
class Farthest:
    """The element that is farthest from its expected value."""

    index: tuple[int, ...]
    actual: float
    expected: float
    distance: float


def farthest(actual: Array, expected: Array, data_type: str, metric: str) -> Farthest:
    """Find the farthest elements of two arrays of one shape. `expected` may be float64, as ATOL needs it."""
    actual, expected = compact(actual), compact(expected)
    if actual.shape != expected.shape:
        actual, expected = np.broadcast_arrays(actual, expected)
    position, distance = _largest_distance(actual, expected, data_type, metric)
    index = tuple(map(int, np.unravel_index(position, actual.shape))) if position else (0,) * actual.ndim
    return Farthest(index, actual.item(position), expected.item(position), distance)


def _largest_distance(actual: Array, expected: Array, data_type: str, metric: str) -> tuple[int, float]:
    """Return its flat position and size. It works in pieces: distances take many times a tensor's memory."""
    position, largest = 0, 0.0
    for start in range(0, actual.size, _PIECE):
        got, wanted = actual.flat[start : start + _PIECE], expected.flat[start : start + _PIECE]
        if metric == "ULP" and wanted.dtype != got.dtype and is_float(data_type):
            wanted = narrow(wanted, data_type)
        if got.dtype == wanted.dtype and got.tobytes() == wanted.tobytes():
            continue
        # For integers the two metrics are one, and only the count of steps is exact in 64 bits.
        in_steps = metric == "ULP" or not is_float(data_type)
        distances = ulp_distances(got, wanted, data_type) if in_steps else absolute_distances(got, wanted)
        if distances[worst := int(distances.argmax())] > largest:
            position, largest = start + worst, float(distances[worst])
    return position, largest
