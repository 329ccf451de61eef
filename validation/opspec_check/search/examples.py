"""Makes a failing trial into an example: small, with plain numbers, and failing in the same way."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from opspec_check.calls.shrink import Shrinker, cost
from opspec_check.calls.slots import Values, without
from opspec_check.numerics.conversion import narrow
from opspec_check.search.judge import Fault
from opspec_check.search.scope import SearchScope
from opspec_check.search.smaller import FEW_ELEMENTS, pinpointed, with_fewer_elements, with_shorter_axes
from opspec_model.values.data_types import is_uniform
from opspec_model.values.graph import Call

# Shrinking stops short of the edge of the tolerance, where an example would convince nobody.
CLEAR_EXCESS = 30
_ROUND_NUMBERS = [float(f"{digit}e{power}") for power in range(-45, 39) for digit in range(1, 10)]


class ExampleShrinker(Shrinker):
    """It adds the moves that need data, and has the search's budget of work."""

    def __init__(
        self, scope: SearchScope, faults_of: Callable[[Call], list[Fault] | None], trial: Call, fault: Fault
    ) -> None:
        super().__init__(scope.oracle, trial.values, self._fails_alike)
        self.scope, self.faults_of, self.trial, self.fault = scope, faults_of, trial, fault
        self.least_excess = min(fault.excess, CLEAR_EXCESS) / 2
        self.limit = 0.0
        self.tried = {_fingerprint(trial)}

    @np.errstate(all="ignore")
    def example(self, work: float) -> tuple[Call, Fault]:
        work *= max(1, len(self.trial.arrays) / 2)
        self.limit = self.scope.lab.work + work
        before = None
        while before is not self.trial:
            before = self.trial
            self.shrink()
            self._fill_uniformly()
        if self.trial.size > FEW_ELEMENTS:
            # To bisect a long axis takes few trials, but large ones, so no budget cuts that short.
            self.limit = math.inf
            self.lower_numbers()
        # The numbers are what a reader looks at, so they have a budget of their own.
        self.limit = self.scope.lab.work + work
        self._plainer_numbers()
        return self.trial, self.fault

    def simpler(self) -> Iterator[Values]:
        trial, free = (
            self.trial,
            [at for at, (name, _) in enumerate(self.trial.tensors) if not self.scope.is_derived(name)],
        )
        yield from (without(self.values, name) for name in trial.options)
        yield from (call.values for call in (pinpointed(trial, self.fault.miss) if self.fault.miss else ()))
        yield from (call.values for call in with_fewer_elements(trial))
        yield from (call.values for call in with_shorter_axes(trial, free, self.scope.palette.axes))
        yield from super().simpler()

    def is_spent(self) -> bool:
        return self.scope.lab.work >= self.limit

    def fitted(self, candidate: Values) -> Values:
        return self.oracle.fit(candidate, (), *(self.fault.miss.index[-1:] if self.fault.miss else ()))

    def _fails_alike(self, values: Values) -> bool:
        trial, scope = self.scope.op.call(values), self.scope
        if not self._is_presentable(trial) or (fingerprint := _fingerprint(trial)) in self.tried:
            return False
        self.tried.add(fingerprint)
        scope.lab.work += 2
        if not (self.oracle.allows(values) and scope.lab.allows(trial) and scope.is_fair(trial)):
            return False
        for fault in self.faults_of(trial) or ():
            if _identity(fault) == _identity(self.fault) and fault.excess >= self.least_excess:
                self.trial, self.fault = trial, fault
                return True
        return False

    def _is_presentable(self, trial: Call) -> bool:
        """A row does not become a scalar, and a fault of precision stays in its type."""
        if not trial.tensors or any(tensor.data is None for _, tensor in trial.tensors):
            return False
        ranks = {name: len(tensor.shape) for name, tensor in self.trial.tensors}
        is_typed = self.fault.kind in ("invalid", "wrong") or trial.data_type == self.trial.data_type
        return is_typed and all(tensor.shape or not ranks[name] for name, tensor in trial.tensors)

    def _accepts(self, candidate: Call) -> bool:
        """Take other numbers in a call of the same size."""
        if is_accepted := not self.is_spent() and self._fails_alike(candidate.values):
            self.values, self.cost = candidate.values, cost(self.oracle, candidate.values)
        return is_accepted

    def _fill_uniformly(self) -> None:
        for position, array in enumerate(self.trial.arrays):
            for fill in (0, 1, array.flat[np.argmax(np.abs(array))], array.flat[0]):
                is_so_already = is_uniform(array) and array.flat[0] == fill
                if is_so_already or self._accepts(self.trial.with_array(position, np.full_like(array, fill))):
                    break

    def _plainer_numbers(self) -> None:
        for name, value in self.trial.values.items():
            if self.scope.parameters[name].idl_type.name in ("double", "float", "MLNumber"):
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
