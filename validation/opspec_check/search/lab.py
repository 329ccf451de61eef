"""Runs a call by its reference and by the function under test, and counts the work."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from opspec_check.numerics.conversion import widen
from opspec_check.runtime.builder import Builder, as_list, script_of
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.errors import ResultMismatch, SnippetPastLimit, TooLarge
from opspec_check.runtime.events import Event, Observer
from opspec_check.runtime.kernels.table import built_in_kernels
from opspec_check.runtime.recording import RecordedScript
from opspec_check.search.subject import Subject
from opspec_model import Model
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand

MAX_OPERATIONS = 5_000
# Work is counted, not timed, so that a seed gives the same search everywhere. A unit is one builder call.
_ELEMENTS_IN_A_UNIT = 3_000


def has_high_count(call: Call) -> bool:
    """Whether an argument such as `steps` is so high that a sound snippet may pass the limit on calls."""
    return any(type(value) is int and value > MAX_OPERATIONS / 16 for value in call.arguments.values())


class Lab:
    def __init__(self, model: Model, subject: Subject) -> None:
        self.model, self.subject, self.op = model, subject, subject.op
        self.work = 0.0
        self._script = RecordedScript(subject.script, with_defaults=subject.is_foreign)
        self._last: tuple[Call, BoundCall] | None = None

    @cached_property
    def _own_script(self) -> RecordedScript:
        """The op's own decomposition, which is the reference of an op that has no other."""
        script = script_of(self.model, self.op)
        is_subject = script.source == self.subject.source and not self.subject.is_foreign
        return self._script if is_subject else RecordedScript(script, with_defaults=False)

    def bind(self, call: Call) -> BoundCall:
        """Raises InvalidCall unless the definition allows the call."""
        self.work += 2
        return self._bound(call)

    def _bound(self, call: Call) -> BoundCall:
        """A trial is run several times in a row, and validated once."""
        if self._last is None or self._last[0] is not call:
            self._last = call, Builder(self.model).bind_written(call)
        return self._last[1]

    def allows(self, call: Call) -> bool:
        try:
            self.bind(call)
        except (InvalidCall, TooLarge):
            return False
        except ResultMismatch:
            pass  # the call is valid, and the judge will report its result
        return True

    def reference(self, call: Call, change: Callable[[str, Array], Array] | None = None) -> list[Array]:
        """The op's true outputs, floats as float64. `change` alters each operand, once it is float64 too."""
        builder = Builder(self.model, exact=True, observer=self._counting(None))

        def operand(name: str, tensor: Tensor) -> Operand:
            data = widen(tensor.array)
            return Operand(np.asarray(change(name, data)) if change else data, tensor.data_type, builder)

        if change:
            bound = builder.bind(self.op, call.mapped(operand).positional)
        else:
            bound = self._bound(call)
            bound = bound.rebound([builder.adopt(operand) for _, operand in bound.operands])
        if not builder.kernels.judges(bound, self.model) and self.op.definition.decomposition:
            return [output.data for output in as_list(self._own_script.decompose(builder, bound))]
        results: list[Array] = []
        builder.observer = lambda event: results.append(event.wide)
        builder.apply(bound)
        self.count_run(call)
        return list(map(widen, results))

    def count_run(self, call: Call) -> None:
        self.work += 2 + len(call.tensors) + call.size / _ELEMENTS_IN_A_UNIT

    def has_reference(self, call: BoundCall) -> bool:
        """Whether the true outputs come from something other than the subject."""
        return self.subject.is_foreign or built_in_kernels().judges(call, self.model)

    def run(self, call: Call, observer: Observer | None = None, locates: bool = False) -> list[Operand]:
        """The subject's outputs. With an observer, nothing is rounded unless by it. Raises SnippetError."""
        exact, bound = observer is not None, self._bound(call)
        builder = Builder(self.model, exact=exact, observer=self._counting(observer), locates=locates)
        self.work += 2
        held = [builder.adopt(operand) for _, operand in bound.operands]
        return as_list(self._script.decompose(builder, bound.rebound(held)))

    def _counting(self, observer: Observer | None) -> Observer:
        def count(event: Event) -> Array | None:
            if event.number > MAX_OPERATIONS:
                message = f"it calls the builder more than {MAX_OPERATIONS:,} times on a small input"
                raise SnippetPastLimit(message, self.subject.location)
            self.work += 1 + event.wide.size / _ELEMENTS_IN_A_UNIT
            return observer(event) if observer else None

        return count
