"""Runs a case twice, with rounding and without, and sets the two side by side, step by step."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from opspec_check.analysis.gaps import Gap, largest_gap, tensors_of
from opspec_check.analysis.tolerances import tolerance_of
from opspec_check.numerics.conversion import widen
from opspec_check.numerics.distances import Farthest, farthest
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.errors import NotExecuted, SnippetError, TooLarge
from opspec_check.runtime.events import Event
from opspec_check.runtime.execution import Execution, execute
from opspec_model import Model, Op
from opspec_model.definitions.snippets import snippet_of
from opspec_model.errors import Diagnostic, InputError, Location
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Case, Reference
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand
from opspec_model.values.wording import show_call, show_number
from opspec_model.workers.pool import Stopped, isolated

KEPT_ELEMENTS = 256


@dataclass(frozen=True)
class Value:
    name: str
    data_type: str
    shape: tuple[int, ...]
    first: list[float]
    """Up to KEPT_ELEMENTS of its elements."""
    unrounded: list[float] | None = None
    """The same elements of the run without rounding."""
    worst: Farthest | None = None
    """The element that is the most ULP from that run's."""


@dataclass(frozen=True)
class Stage:
    """One call of the builder."""

    op: str
    call: str
    location: Location | None
    code: str
    values: list[Value]
    overflowed: bool
    underflowed: bool


@dataclass
class Walk:
    case: str
    inputs: list[Value] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)
    gaps: dict[str, Gap] = field(default_factory=dict)
    """These are the gaps between the outputs and the `kernel`'s (or the `unrounded`), and the `expected`."""
    failure: Diagnostic | None = None
    """Why the snippet did not finish."""

    @property
    def first_overflow(self) -> Stage | None:
        return next((stage for stage in self.stages if stage.overflowed), None)


def walk_through(model: Model, op: Op, case: Case, profile: Profile) -> Walk:
    """Only `op` is decomposed. Raises InputError for a call that the builder refuses."""
    walk = isolated(lambda: _walk(model, op, case, profile))
    if isinstance(walk, Stopped):
        return Walk(case.name, failure=Diagnostic(f"{op.name}: {walk.reason()}", op.node.at("decomposition")))
    return walk


@np.errstate(all="ignore")
def _walk(model: Model, op: Op, case: Case, profile: Profile) -> Walk:
    walk, events, twins = Walk(case.name), list[Event](), list[Event]()
    try:
        rounded = Execution(Builder(model, profile, observer=events.append, locates=True), case.graph)
        names = {operand: name for name, operand in rounded.operands.items()}
        walk.inputs = [_value(name, operand) for operand, name in names.items()]
        rounded.run("decomposition", op.name)
        exact = execute(
            Builder(model, exact=True, observer=twins.append), case.graph, "decomposition", op.name
        )
        walk.gaps = _gaps(model, case, rounded)
        walk.outputs = [
            _value(name, rounded.operands[name], exact.operands[name]) for name in rounded.outputs
        ]
    except (InvalidCall, NotExecuted, TooLarge, UnsupportedAccumulator) as error:
        raise InputError(str(error), case.locate()) from None
    except SnippetError as error:
        walk.failure = Diagnostic(f"{op.name}: {error}", error.location)
    walk.stages = list(_stages(model, op, events, {twin.number: twin.output for twin in twins}, names))
    return walk


def _gaps(model: Model, case: Case, rounded: Execution) -> dict[str, Gap]:
    kernel = tensors_of(execute(Builder(model), case.graph).outputs)
    tolerance = case.tolerance or tolerance_of(rounded.calls, next(iter(kernel.values())).data_type)
    has_kernels = all(rounded.builder.kernels.judges(call, model) for call in rounded.calls)
    references = {"kernel" if has_kernels else "unrounded": kernel, "expected": case.graph.expected}
    return {
        name: largest_gap(rounded.outputs, wanted, tolerance) for name, wanted in references.items() if wanted
    }


def _stages(
    model: Model, op: Op, events: list[Event], twins: dict[int, Operand], names: dict[Operand, str]
) -> Iterator[Stage]:
    """A snippet sees types and shapes but no values, so both runs make the same calls."""
    source = snippet_of(model, op).source if op.definition.decomposition else None
    by_call = (list(group) for _, group in groupby(events, key=lambda event: id(event.call)))
    for number, results in enumerate((group for group in by_call if group[0].call), 1):
        call, location = results[0].call, results[0].location
        assert call
        options = {name: v for name, v in call.given_options.items() if v != call.op.options[name].default}
        shown = show_call(call.op.call({k: _named(v, names) for k, v in (call.arguments | options).items()}))
        for position, event in enumerate(results):
            names[event.output] = f"#{number}" + (f"[{position}]" if call.op.returns_sequence else "")
        values = [_value(names[event.output], event.output, twins.get(event.number)) for event in results]
        overflowed = any(event.overflows.any() for event in results)
        underflowed = any(event.underflows.any() for event in results)
        code = source.line_at(location) if source else ""
        yield Stage(call.op.name, shown, location, code, values, overflowed, underflowed)


def _named(value: Any, names: dict[Operand, str]) -> Any:
    if isinstance(value, list):
        return [_named(item, names) for item in value]
    if not isinstance(value, Operand):
        return value
    scalar = show_number(_first(value.data)[0], value.data_type)
    return Reference(names.get(value) or (f"a constant {list(value.shape)}" if value.shape else scalar))


def _value(name: str, operand: Operand, twin: Operand | None = None) -> Value:
    value = (name, operand.data_type, operand.shape, _first(operand.data))
    if twin is None or (twin.shape, twin.data_type) != (operand.shape, operand.data_type):
        return Value(*value)
    return Value(*value, _first(twin.data), farthest(operand.data, twin.data, operand.data_type, "ULP"))


def _first(array: Array) -> list[float]:
    numbers: list[float] = widen(np.asarray(array.flat[:KEPT_ELEMENTS])).tolist()
    return numbers
