"""Makes a failing trial as small and as plain as it can be while it still fails in the same way."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from opspec_check.numerics.conversion import narrow, widen
from opspec_check.search.drafts import Drafter
from opspec_check.search.judge import Fault
from opspec_check.search.smaller import (
    FEW_ELEMENTS,
    pinpointed,
    with_fewer_axes,
    with_fewer_elements,
    with_length,
    with_shorter_axes,
    with_smaller_numbers,
)
from opspec_model.values.data_types import is_uniform
from opspec_model.values.graph import Call

# Shrinking stops short of the edge of the tolerance, where an example would convince nobody.
CLEAR_EXCESS = 30
_ROUND_NUMBERS = [float(f"{digit}e{power}") for power in range(-45, 39) for digit in range(1, 10)]


class Shrinker:
    def __init__(
        self, drafter: Drafter, faults_of: Callable[[Call], list[Fault] | None], trial: Call, fault: Fault
    ) -> None:
        self.drafter, self.faults_of, self.trial, self.fault = drafter, faults_of, trial, fault
        self.least_excess = min(fault.excess, CLEAR_EXCESS) / 2
        self.limit = 0.0
        self.tried = {_fingerprint(trial)}

    @np.errstate(all="ignore")
    def shrink(self, work: float) -> tuple[Call, Fault]:
        work *= max(1, len(self.trial.arrays) / 2)
        self.limit = self.drafter.lab.work + work
        before = None
        while before is not self.trial:
            before = self.trial
            self._drop_options()
            any(map(self._accepts, self._retyped()))
            while any(map(self._accepts, self._smaller())):
                pass
            self._fill_uniformly()
        self._shorten_long_axes()
        # The numbers are what a reader looks at, so they have a budget of their own.
        self.limit = self.drafter.lab.work + work
        self._plainer_numbers()
        return self.trial, self.fault

    def _accepts(self, candidate: Call) -> bool:
        if self.drafter.lab.work >= self.limit or _fingerprint(candidate) in self.tried:
            return False
        last_index = self.fault.miss.index[-1:] if self.fault.miss else ()
        fitted = self.drafter.fit(candidate, *last_index)
        is_new = fitted is not None and _fingerprint(fitted) not in self.tried
        self.tried |= {_fingerprint(trial) for trial in (candidate, fitted) if trial}
        if not (fitted and is_new and self.drafter.is_fair(fitted)):
            return False
        for fault in self.faults_of(fitted) or ():
            if _identity(fault) == _identity(self.fault) and fault.excess >= self.least_excess:
                self.trial, self.fault = fitted, fault
                return True
        return False

    def _drop_options(self) -> None:
        for name in self.trial.values:
            if name not in self.drafter.op.definition.arguments:
                self._accepts(self.trial.without(name))

    def _retyped(self) -> Iterator[Call]:
        """A fault of logic is shown in the op's first type, unless it needs another."""
        if self.fault.kind in ("invalid", "wrong"):
            now = {name: tensor.data_type for name, tensor in self.trial.tensors}
            for typing in self.drafter.typings:
                types = {name: self.drafter.type_of(name, typing) for name in now}
                if types == now:
                    return
                yield self.trial.with_arrays(
                    narrow(widen(x.array), types[name]) for name, x in self.trial.tensors
                )

    def _smaller(self) -> Iterator[Call]:
        trial = self.trial
        free = [i for i, (name, _) in enumerate(trial.tensors) if not self.drafter.is_derived(name)]
        counts = [
            name for name, parameter in self.drafter.parameters.items() if parameter.idl_type.holds_integers
        ]
        axes = self.drafter.draws.axes
        if self.fault.miss:
            yield from pinpointed(trial, self.fault.miss)
        yield from with_smaller_numbers(trial, counts, axes)
        yield from with_shorter_axes(trial, free, axes)
        yield from with_fewer_axes(trial, free, axes)
        yield from with_fewer_elements(trial)

    def _shorten_long_axes(self) -> None:
        """Bisects each length. That takes few trials, but large ones, so no budget cuts it short."""
        self.limit = math.inf
        free = [i for i, (name, _) in enumerate(self.trial.tensors) if not self.drafter.is_derived(name)]
        for position in free or [0]:
            for axis in range(self.trial.arrays[position].ndim):
                passes = 0
                while (size := self.trial.arrays[position].shape[axis]) > max(passes + 1, FEW_ELEMENTS):
                    middle = (passes + size) // 2
                    any(map(self._accepts, with_length(self.trial, (position, axis), middle)))
                    if self.trial.arrays[position].shape[axis] == size:
                        passes = middle

    def _fill_uniformly(self) -> None:
        for position, array in enumerate(self.trial.arrays):
            for fill in (0, 1, array.flat[np.argmax(np.abs(array))], array.flat[0]):
                is_so_already = is_uniform(array) and array.flat[0] == fill
                if is_so_already or self._accepts(self.trial.with_array(position, np.full_like(array, fill))):
                    break

    def _plainer_numbers(self) -> None:
        for name, value in self.trial.values.items():
            if self.drafter.parameters[name].idl_type.name in ("double", "float", "MLNumber"):
                self._simplify(value, partial(_with_value, self.trial, name))
        for position in range(len(self.trial.arrays)):
            array = self.trial.arrays[position]
            if array.size > 1 and is_uniform(array):
                self._simplify_elements(position, slice(None))
            for element in range(array.size if array.size <= FEW_ELEMENTS else 0):
                self._simplify_elements(position, slice(element, element + 1))

    def _simplify_elements(self, position: int, elements: slice) -> None:
        def replaced(number: float) -> Call:
            array = self.trial.arrays[position].copy()
            array.flat[elements] = narrow(np.asarray(float(number)), array.dtype.name)
            return self.trial.with_array(position, array)

        self._simplify(self.trial.arrays[position].flat[elements][0].item(), replaced)

    def _simplify(self, value: float, replaced: Callable[[float], Call]) -> None:
        """Try zero, one, the round number nearest to one that still fails, or at least fewer digits."""
        for number in (0, 1, -1):
            if value == number or self._accepts(replaced(number)):
                return
        if not math.isfinite(value):
            return
        size = abs(value)
        if value < 0 and self._accepts(replaced(size)):
            value = size
        ladder = [n for n in _ROUND_NUMBERS if min(size, 1) <= n <= max(size, 1)][:: 1 if size > 1 else -1]
        low, high = 1, len(ladder)
        while low < high:
            middle = (low + high) // 2
            candidate = replaced(math.copysign(ladder[middle], value))
            if _fingerprint(candidate) == _fingerprint(self.trial) or self._accepts(candidate):
                high = middle
            else:
                low = middle + 1
        if high == len(ladder):
            any(self._accepts(replaced(float(f"{value:.{digits}g}"))) for digits in (1, 2, 3))


def _identity(fault: Fault) -> tuple[object, ...]:
    """An example must not shrink its way into a caveat's bounds."""
    return fault.kind, fault.symptom, fault.caveat, fault.is_slight


def _with_value(trial: Call, name: str, value: float) -> Call:
    return trial.with_values({name: value})


def _fingerprint(trial: Call) -> str:
    return repr(trial.mapped(lambda _, x: (x.shape, x.data_type, hash(x.array.tobytes()))).values)
