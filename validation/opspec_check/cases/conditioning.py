"""Finds the cases that a conforming implementation could fail, because their result cancels."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from opspec_check.analysis.gaps import largest_gap, tensors_of
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.conversion import cast_number, narrow, widen
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.errors import KernelError, NotExecuted, SnippetError, TooLarge
from opspec_check.runtime.execution import Execution, Via
from opspec_model import Model
from opspec_model.values.data_types import TYPES, Array, is_float
from opspec_model.values.graph import Call, Graph, Tolerance
from opspec_model.values.invalid_call import InvalidCall

MAX_ELEMENTS = 2**14
_NUDGES = 4
_FAR_ULP = 4

type Outputs = dict[str, Array]


@np.errstate(all="ignore")
def ill_conditioning(run: Execution, tolerance: Tolerance) -> str | None:
    """Return a warning about a graph that has run, if two things hold.

    A change of half an ULP in the inputs moves the result far, so the case is to blame and not one way of
    computing it. And some rounding that WebNN allows does move the result past its tolerance.
    """
    graph, model = run.graph, run.builder.model
    data_type = next(
        (tensor.data_type for tensor in graph.inputs.values() if is_float(tensor.data_type)), None
    )
    is_small = sum(operand.data.size for operand in run.operands.values()) <= MAX_ELEMENTS
    has_steps = len(run.calls) > 1 or model.decomposed(graph.ops) or run.calls[0].op.definition.accumulates
    if not (data_type and is_small and has_steps and all(map(is_float, run.outputs.values()))):
        return None
    far = max(tolerance.value, _FAR_ULP if tolerance.metric == "ULP" else 0)
    try:
        truth = tensors_of(_outputs(Builder(model, exact=True), graph))
        if not any(
            far < largest_gap(outputs, truth, tolerance).distance for outputs in _nudged(run, data_type)
        ):
            return None
        for what, outputs in _roundings(model, graph, data_type):
            if tolerance.value < (distance := largest_gap(outputs, truth, tolerance).distance) < np.inf:
                return (
                    "the case is ill-conditioned, so a conforming implementation could fail it: "
                    f"rounding {what} to {data_type} moves the result by "
                    f"{Tolerance(tolerance.metric, distance)}, and the tolerance is {tolerance}"
                )
    except (InvalidCall, KernelError, NotExecuted, SnippetError, TooLarge, UnsupportedAccumulator):
        pass  # it is reported where the case runs
    return None


def _outputs(
    builder: Builder, graph: Graph, via: Via = "kernel", change: Callable[[Array], Array] | None = None
) -> Outputs:
    run = Execution(builder, graph)
    for name, operand in run.operands.items():
        if change and is_float(operand.data_type):
            run.operands[name] = replace(operand, data=np.asarray(change(operand.data)))
    return {name: narrow(tensor.array, tensor.data_type) for name, tensor in run.run(via).tensors.items()}


def _numbers(model: Model, call: Call) -> dict[str, float]:
    """The arguments and options that are doubles, which an implementation may cast to the operands' type."""
    parameters = model.op(call.op).parameters
    return {
        name: value
        for name, value in call.values.items()
        if name in parameters and parameters[name].idl_type.name in ("double", "float")
        if isinstance(value, int | float)
    }


def _with_numbers(model: Model, graph: Graph, change: Callable[[float], float]) -> Graph:
    def changed(call: Call) -> Call:
        return call.with_values({name: change(number) for name, number in _numbers(model, call).items()})

    return replace(graph, calls=tuple(map(changed, graph.calls)))


def _roundings(model: Model, graph: Graph, data_type: str) -> Iterator[tuple[str, Outputs]]:
    def cast(number: float) -> float:
        return float(widen(cast_number(number, data_type)))

    inexact = [
        name
        for call in graph.calls
        for name, number in _numbers(model, call).items()
        if cast(number) != number
    ]
    if inexact:
        outputs = _outputs(Builder(model, exact=True), _with_numbers(model, graph, cast))
        yield " and ".join(f"`{name}`" for name in dict.fromkeys(inexact)), outputs
    if len(graph.calls) > 1:
        yield "the result of each op", _outputs(Builder(model), graph)
    if model.decomposed(graph.ops):
        yield "each intermediate value", _outputs(Builder(model), graph, "decomposition")
    if data_type == "float32" and any(model.op(name).definition.accumulates for name in graph.ops):
        yield "each partial sum", _outputs(Builder(model, Profile(Accumulator.parse(data_type))), graph)


def _nudged(run: Execution, data_type: str) -> Iterator[Outputs]:
    """The lone operand of an op that does not sum stays as it is: there is nothing to cancel with."""
    model, first = run.builder.model, run.calls[0]
    is_unary = len(run.calls) == 1 == len(first.operands) and not first.op.definition.accumulates
    random, reach = np.random.default_rng(0), TYPES[data_type].epsilon / 2

    def nudge(values: Array) -> Array:
        return np.asarray(values * (1 + random.uniform(-reach, reach, values.shape)))

    for _ in range(_NUDGES):
        graph = _with_numbers(model, run.graph, lambda number: float(nudge(np.asarray(float(number)))))
        yield _outputs(Builder(model, exact=True), graph, change=None if is_unary else nudge)
