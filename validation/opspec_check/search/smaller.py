"""Parts of a trial's data. They need not make valid calls, nor fail: the shrinker tries each."""

from collections.abc import Collection, Iterator

import numpy as np

from opspec_check.search.judge import Miss
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Call

FEW_ELEMENTS = 40

type Axis = tuple[int, int]
"""An operand's position in the trial, and one of its axes."""


def pinpointed(trial: Call, miss: Miss) -> Iterator[Call]:
    """Keep only what stands where the fault does: on all of the output's axes, then on one at a time."""
    shape = miss.truth.shape
    places = [
        (_aligned(trial, axis - len(shape), size), miss.index[axis])
        for axis, size in enumerate(shape)
        if size > 1
    ]
    narrowed = trial
    for axes, at in places:
        narrowed = _cut(narrowed, axes, at, at + 1)
    yield narrowed
    for axes, at in places if len(places) > 1 else ():
        yield _cut(trial, axes, at, at + 1)


def with_shorter_axes(trial: Call, free: list[int], axis_names: Collection[str]) -> Iterator[Call]:
    """A part of one axis: with the axes that broadcast with it, alone, with all of its size, or with one."""
    axes = {(i, a): size for i, array in enumerate(trial.arrays) for a, size in enumerate(array.shape)}
    for chosen, size in axes.items():
        position, axis = chosen
        if position not in free:
            continue
        alike = frozenset(other for other in axes if axes[other] == size)
        pairs = [
            frozenset({chosen, other})
            for other in sorted(alike)
            if other[0] in free[free.index(position) + 1 :]
        ]
        groups = [
            _aligned(trial, axis - trial.arrays[position].ndim, size),
            frozenset({chosen}),
            alike,
            *pairs,
        ]
        counts = [
            name
            for name, n in trial.values.items()
            if type(n) is int and n == size and name not in axis_names
        ]
        for start, stop in _parts(size):
            for group in dict.fromkeys(groups):
                shorter = _cut(trial, group, start, stop)
                yield shorter
                yield from (shorter.with_values({name: stop - start}) for name in counts)


def with_fewer_elements(trial: Call) -> Iterator[Call]:
    """Make a lone small operand a row, and keep its extremes or all but one: they may be far apart."""
    row = trial.arrays[0]
    if len(trial.arrays) == 1 and row.ndim > 1 and row.size <= FEW_ELEMENTS:
        yield trial.with_array(0, row.ravel())
    if len(trial.arrays) == 1 and row.ndim == 1 and 2 < row.size <= FEW_ELEMENTS:
        yield trial.with_array(0, row[sorted({int(row.argmin()), int(row.argmax())})])
        yield from (trial.with_array(0, np.delete(row, index)) for index in range(1, row.size - 1))


def _aligned(trial: Call, from_end: int, size: int) -> frozenset[Axis]:
    arrays = enumerate(trial.arrays)
    return frozenset(
        (i, x.ndim + from_end) for i, x in arrays if x.ndim >= -from_end and x.shape[from_end] == size
    )


def _cut(trial: Call, axes: frozenset[Axis], start: int, stop: int) -> Call:
    def cut(position: int, array: Array) -> Array:
        parts = (
            slice(start, stop) if (position, axis) in axes else slice(None) for axis in range(array.ndim)
        )
        return np.asarray(array[tuple(parts)])

    return trial.with_arrays(map(cut, range(len(trial.arrays)), trial.arrays))


def _parts(size: int) -> list[tuple[int, int]]:
    """Return parts of an axis to keep, smallest first."""
    half = size // 2
    parts = [(0, 1), (size - 1, size), (0, half), (half, size), (0, size - size // 4)]
    parts += [(0, size - 1), (1, size)] if size <= FEW_ELEMENTS else []
    return [(start, stop) for start, stop in dict.fromkeys(parts) if 0 < stop - start < size]
