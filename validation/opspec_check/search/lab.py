"""Runs a trial in several arithmetics, whose disagreements tell one kind of fault from another."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opspec_check.graph.builder import Builder, Result, as_list
from opspec_check.graph.calls import Call
from opspec_check.graph.data_types import Array, is_float, narrow, widen
from opspec_check.graph.errors import InvalidCall, TooLarge
from opspec_check.graph.operand import Operand
from opspec_check.graph.trace import Step
from opspec_check.kernels.registry import kernel_for
from opspec_check.search.trial import Subject, Trial, positional
from opspec_gen.errors import Location
from opspec_gen.model import Model

MAX_OPERATIONS = 5_000
# Work is counted, not timed, so that a seed gives the same search everywhere. A unit is one builder call.
_ELEMENTS_IN_A_UNIT = 3_000
_FAR = 1e250
_SHAKE = 2.0**-48
# From finite inputs other than zero, these give zero or an infinity only by leaving the range.
_SCALING = frozenset({"exp", "pow", "mul", "div", "reduceProduct", "sigmoid", "softplus", "softmax"})


@dataclass(frozen=True)
class Event:
    """One result of one builder call, before any rounding."""

    number: int
    method: str
    inputs: list[Array]
    value: Array
    data_type: str
    location: Location | None

    @property
    def rounded(self) -> Array:
        return widen(narrow(self.value, self.data_type))

    @property
    def unbounded(self) -> Array:
        """The value, with whatever is beyond even float64 replaced by a very large or small number."""
        size = np.abs(self.value)
        is_far = (size > _FAR) | (size < 1 / _FAR)
        if not is_far.any():
            return self.value
        is_lost = np.bool_(self.method in _SCALING)
        for array in self.inputs if is_lost else ():
            ordinary = np.isfinite(array) & (array != 0)
            is_lost = is_lost & (ordinary.all() if self.method.startswith("reduce") else ordinary)
        moves = is_far & (is_lost | (np.isfinite(size) & (size != 0)))
        return np.where(moves, np.copysign(np.clip(size, 1 / _FAR, _FAR), self.value), self.value)


type Arithmetic = Callable[[Event], Array]


def unrounded(event: Event) -> Array:
    return event.value


def without_overflow(event: Event) -> Array:
    rounded = event.rounded
    overflows = np.isinf(rounded)
    return np.where(overflows, event.unbounded, rounded) if overflows.any() else rounded


def without_range(event: Event) -> Array:
    rounded = event.rounded
    lost = np.isinf(rounded) | (rounded == 0)
    return np.where(lost, event.unbounded, rounded) if lost.any() else rounded


def shaken(model: Model, sign: int) -> Arithmetic:
    """Float64 with larger errors and no limit to its range: it shows where float64 is not exact enough."""

    def shake(event: Event) -> Array:
        op = model.ops.get(event.method)
        if op is None or op.definition.tolerance.for_type("float32") == "0":
            return event.value
        # Each step has its own factor, lest two errors cancel.
        return event.unbounded * (1 + sign * _SHAKE * (1 + event.number * 0.618 % 1))

    return shake


class _Instrumented(Builder):
    """Rounds as WebNN does or, given an arithmetic, computes in float64 and lets that have each result."""

    def __init__(self, lab: "Lab", arithmetic: Arithmetic | None, located: bool = False) -> None:
        super().__init__(lab.model, exact=arithmetic is not None, trace=[] if located else None)
        self.lab, self.arithmetic = lab, arithmetic
        self.calls = self.events = 0

    def call(self, name: str, *values: Any) -> Result:
        self.calls += 1
        if self.calls > MAX_OPERATIONS:
            raise TooLarge(f"it calls the builder more than {MAX_OPERATIONS:,} times on a small input")
        result = super().call(name, *values)
        outputs = [self._passed_on(name, values, operand) for operand in as_list(result)]
        return outputs if isinstance(result, list) else outputs[0]

    def _passed_on(self, name: str, values: tuple[Any, ...], operand: Operand) -> Operand:
        self.lab.work += 1 + operand.data.size / _ELEMENTS_IN_A_UNIT
        if self.arithmetic is None or not is_float(operand.data_type):
            return operand
        self.events += 1
        inputs = [value.data for value in values if isinstance(value, Operand)]
        event = Event(self.events, name, inputs, operand.data, operand.data_type, self.location)
        return replace(operand, data=np.asarray(self.arithmetic(event)))


class Lab:
    """The reference and the subject, and the work spent on them."""

    def __init__(self, model: Model, subject: Subject) -> None:
        self.model, self.subject, self.op = model, subject, subject.op
        self.work = 0.0
        self._definition = Subject.of(model, self.op) if self.op.definition.decomposition else subject

    def bind(self, trial: Trial) -> Call:
        """Raises InvalidCall unless the definition allows the call."""
        builder = Builder(self.model)
        self.work += 2
        return builder.bind(self.op, positional(self.op, trial.mapped(lambda _, x: builder.input(x))))

    def reference(self, trial: Trial, change: Callable[[str, Array], Array] | None = None) -> list[Array]:
        """The op's true outputs, floats as float64. `change` alters each operand, once it is float64 too."""
        builder = _Instrumented(self, unrounded)

        def operand(name: str, array: Array) -> Operand:
            data = np.asarray(change(name, widen(array))) if change else widen(array)
            return Operand(data, array.dtype.name, builder)

        values = positional(self.op, trial.mapped(operand))
        call = builder.bind(self.op, values)
        if kernel_for(call, self.model) is None:
            result = self._definition.script.run(self.op.name, builder, values, self.op.returns_sequence)
            return [operand.data for operand in as_list(result)]
        builder.trace = []
        builder.apply(call)
        self.work += 2 + len(trial.tensors) + trial.size / _ELEMENTS_IN_A_UNIT
        return [widen(array) for array in builder.trace[0].wide]

    def has_reference(self, call: Call) -> bool:
        """Whether the true outputs come from something other than the subject."""
        return self.subject.is_foreign or kernel_for(call, self.model) is not None

    def run(self, trial: Trial, arithmetic: Arithmetic | None = None, located: bool = False) -> list[Operand]:
        """The subject's outputs. Raises SnippetError."""
        return self._run(trial, _Instrumented(self, arithmetic, located))

    def trace(self, trial: Trial) -> list[Step]:
        builder = _Instrumented(self, None, located=True)
        self._run(trial, builder)
        return builder.trace or []

    def _run(self, trial: Trial, builder: Builder) -> list[Operand]:
        values = positional(self.op, trial.mapped(lambda _, array: builder.input(array)))
        if self.subject.is_foreign:
            call = builder.bind(self.op, values)
            values = [*call.arguments.values(), call.given_options]
        self.work += 2
        return as_list(self.subject.script.run(self.op.name, builder, values, self.op.returns_sequence))

    def allows(self, trial: Trial) -> bool:
        try:
            self.bind(trial)
        except InvalidCall:
            return False
        return True
