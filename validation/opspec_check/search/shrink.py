"""Makes a failing trial as small and as plain as it can be while it still fails in the same way."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from opspec_check.graph.data_types import Array, narrow, widen
from opspec_check.search.drafts import Drafter
from opspec_check.search.judge import Fault
from opspec_check.search.trial import Trial, names_axes
from opspec_check.search.wording import is_uniform

# Shrinking stops short of the edge of the tolerance, where an example would convince nobody.
CLEAR_EXCESS = 30
_FEW_ELEMENTS = 40
_ROUND_NUMBERS = [float(f"{digit}e{power}") for power in range(-45, 39) for digit in range(1, 10)]


class Shrinker:
    def __init__(
        self, drafter: Drafter, faults_of: Callable[[Trial], list[Fault] | None], trial: Trial, fault: Fault
    ) -> None:
        self.drafter, self.faults_of, self.trial, self.fault = drafter, faults_of, trial, fault
        self.least_excess = min(fault.excess, CLEAR_EXCESS) * 0.7
        self.limit = 0.0

    @np.errstate(all="ignore")
    def shrink(self, work: float) -> tuple[Trial, Fault]:
        work *= max(1, len(self.trial.arrays) / 2)
        self.limit = self.drafter.lab.work + work
        steps = (self._pinpoint, self._fewer_options, self._retyped, self._smaller, self._uniform)
        before = None
        while before is not self.trial:
            before = self.trial
            for step in steps:
                while any(self._accepts(candidate) for candidate in self._affordable(step())):
                    pass
        # The numbers are what a reader looks at, so they have a budget of their own.
        self.limit = self.drafter.lab.work + work
        self._plainer_numbers()
        return self.trial, self.fault

    def _affordable(self, candidates: Iterator[Trial]) -> Iterator[Trial]:
        while self.drafter.lab.work < self.limit and (candidate := next(candidates, None)):
            yield candidate

    def _accepts(self, candidate: Trial) -> bool:
        fitted = self.drafter.fit(candidate) if self.drafter.lab.work < self.limit else None
        if fitted is None or _same(fitted, self.trial) or not self.drafter.is_fair(fitted):
            return False
        for fault in self.faults_of(fitted) or ():
            is_same = (fault.kind, fault.symptom) == (self.fault.kind, self.fault.symptom)
            if is_same and fault.excess >= self.least_excess:
                self.trial, self.fault = fitted, fault
                return True
        return False

    def _pinpoint(self) -> Iterator[Trial]:
        """Only the elements that stand where the fault does."""
        if (miss := self.fault.miss) and miss.truth.size > 1:

            def pick(array: Array) -> Array:
                sides = zip(array.shape[::-1], miss.truth.shape[::-1], miss.index[::-1], strict=False)
                cuts = [slice(at, at + 1) if size == whole else slice(None) for size, whole, at in sides]
                return array[(..., *cuts[::-1])]

            yield self.trial.with_arrays(map(pick, self.trial.arrays))

    def _fewer_options(self) -> Iterator[Trial]:
        options = [name for name in self.trial.values if name not in self.drafter.op.definition.arguments]
        if len(options) > 1:
            yield Trial({name: value for name, value in self.trial.values.items() if name not in options})
        yield from map(self.trial.without, options)

    def _retyped(self) -> Iterator[Trial]:
        """A fault of logic is shown in the op's first type, unless it needs another."""
        if self.fault.kind in ("invalid", "wrong"):
            now = {name: array.dtype.name for name, array in self.trial.tensors}
            for typing in self.drafter.typings:
                types = {name: self.drafter.type_of(name, typing) for name in now}
                if types == now:
                    return
                yield self.trial.with_arrays(narrow(widen(x), types[name]) for name, x in self.trial.tensors)

    def _smaller(self) -> Iterator[Trial]:
        trial = self.trial
        free = [i for i, (name, _) in enumerate(trial.tensors) if not self.drafter.is_derived(name)]
        for position in free:
            for axis, size in enumerate(trial.arrays[position].shape):
                for start, stop in _cuts(size):
                    yield from self._cut(position, axis, start, stop)
        for position in free:
            for axis in np.flatnonzero(np.equal(trial.arrays[position].shape, 1)):
                yield from self._squeezed(position, int(axis))
        for name, value in trial.values.items():
            if type(value) is int and value > 0 and self.drafter.parameters[name].type.count("long"):
                yield from (trial.with_value(name, n) for n in range(not names_axes(name), min(value, 4)))
            elif isinstance(value, list) and len(value) > 1:
                yield from (trial.with_value(name, value[:i] + value[i + 1 :]) for i in range(len(value)))

    def _cut(self, position: int, axis: int, start: int, stop: int) -> Iterator[Trial]:
        """A part of one axis: with the axes that broadcast with it, alone, or with whatever has its size."""
        trial, chosen = self.trial, self.trial.arrays[position]
        size = chosen.shape[axis]

        def cut(follows: Callable[[int, int], bool]) -> Trial:
            return trial.with_arrays(
                x[
                    (
                        ...,
                        *(
                            slice(start, stop) if n == size and follows(i, a) else slice(None)
                            for a, n in enumerate(x.shape)
                        ),
                    )
                ]
                for i, x in enumerate(trial.arrays)
            )

        def recount(trial: Trial) -> Trial:
            counts = [
                n for n, v in trial.values.items() if type(v) is int and v == size and not names_axes(n)
            ]
            return Trial(trial.values | dict.fromkeys(counts, stop - start))

        alone = cut(lambda i, a: (i, a) == (position, axis))
        candidates = [cut(lambda i, a: a - trial.arrays[i].ndim == axis - chosen.ndim), alone, recount(alone)]
        candidates.append(recount(cut(lambda i, a: True)))
        for other in range(position + 1, len(trial.arrays)):
            for its_axis in range(
                trial.arrays[other].ndim * (not self.drafter.is_derived(trial.tensors[other][0]))
            ):
                pair = {(position, axis), (other, its_axis)}
                candidates.append(cut(lambda i, a: (i, a) in pair))  # noqa: B023
        for index, candidate in enumerate(candidates):
            if not any(_same(candidate, earlier) for earlier in candidates[:index]):
                yield candidate

    def _squeezed(self, position: int, axis: int) -> Iterator[Trial]:
        trial, chosen = self.trial, self.trial.arrays[position]
        if chosen.ndim == 1:
            return

        def moved(value: Any) -> Any:
            return (
                [moved(a) for a in value if a != axis] if isinstance(value, list) else value - (value > axis)
            )

        axes = {name: moved(value) for name, value in trial.values.items() if names_axes(name)}
        together = (
            x.squeeze(axis) if x.ndim == chosen.ndim and x.shape[axis] == 1 else x for x in trial.arrays
        )
        for candidate in (trial.with_arrays(together), trial.with_array(position, chosen.squeeze(axis))):
            yield Trial(candidate.values | axes)

    def _uniform(self) -> Iterator[Trial]:
        for position, array in enumerate(self.trial.arrays):
            first = array.flat[0]
            is_plain = is_uniform(array)
            fills = [0, 1] if is_plain else [0, 1, array.flat[np.argmax(np.abs(array))], first]
            for fill in fills[: fills.index(first)] if is_plain and first in (0, 1) else fills:
                yield self.trial.with_array(position, np.full_like(array, fill))

    def _plainer_numbers(self) -> None:
        for name, value in self.trial.values.items():
            if self.drafter.parameters[name].idl_type.name in ("double", "float", "MLNumber"):
                self._simplify(value, lambda number, name=name: self.trial.with_value(name, number))  # type: ignore[misc]
        for position in range(len(self.trial.arrays)):
            array = self.trial.arrays[position]
            if array.size > 1 and is_uniform(array):
                self._simplify_elements(position, slice(None))
            for element in range(array.size if array.size <= _FEW_ELEMENTS else 0):
                self._simplify_elements(position, slice(element, element + 1))

    def _simplify_elements(self, position: int, elements: slice) -> None:
        def replaced(number: float) -> Trial:
            array = self.trial.arrays[position].copy()
            array.flat[elements] = narrow(np.asarray(float(number)), array.dtype.name)
            return self.trial.with_array(position, array)

        self._simplify(self.trial.arrays[position].flat[elements][0].item(), replaced)

    def _simplify(self, value: float, replaced: Callable[[float], Trial]) -> None:
        """Zero, one, the round number nearest to one that still fails, or at least fewer digits."""
        for number in (0, 1, -1):
            if value == number or self._accepts(replaced(number)):
                return
        if not math.isfinite(value):
            return
        size = abs(value)
        ladder = [n for n in _ROUND_NUMBERS if min(size, 1) <= n <= max(size, 1)][:: 1 if size > 1 else -1]
        low, high = 1, len(ladder)
        while low < high:
            middle = (low + high) // 2
            candidate = replaced(math.copysign(ladder[middle], value))
            if _same(candidate, self.trial) or self._accepts(candidate):
                high = middle
            else:
                low = middle + 1
        if high == len(ladder):
            any(self._accepts(replaced(float(f"{value:.{digits}g}"))) for digits in (1, 2, 3))


def _cuts(size: int) -> list[tuple[int, int]]:
    """Parts of an axis to keep, smallest first."""
    half = size // 2
    lengths = [size - (size >> shift) for shift in range(2, min(size.bit_length(), 5))]
    cuts = [(0, 1), (size - 1, size), (0, half), (half, size), *((0, n) for n in lengths)]
    cuts += [(0, size - 1), (1, size)] if size <= _FEW_ELEMENTS else []
    return [(start, stop) for start, stop in dict.fromkeys(cuts) if 0 < stop - start < size]


def _same_array(a: Array, b: Array) -> bool:
    return a.dtype == b.dtype and np.array_equal(a, b, equal_nan=a.dtype.kind == "f")


def _same(a: Trial, b: Trial) -> bool:
    plain = [trial.mapped(lambda _, array: array.shape) for trial in (a, b)]
    return plain[0] == plain[1] and all(map(_same_array, a.arrays, b.arrays))
