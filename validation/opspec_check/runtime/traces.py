"""The calls that a graph makes of a builder, with each snippet replaced by the calls that it makes."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

from opspec_check.runtime.builder import Builder, Result, as_list
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.descriptors import DescriptorBuilder
from opspec_check.runtime.errors import KernelError, NotExecuted, SnippetError, TooLarge, require_size
from opspec_check.runtime.execution import Via, execute
from opspec_check.runtime.sandbox import Script
from opspec_model import Model
from opspec_model.values.graph import Call, Graph, Reference, Tensor
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand, mapped_operands

UNTRACEABLE = (NotExecuted, InvalidCall, KernelError, SnippetError, TooLarge)

type TracedCall = tuple[BoundCall, list[Operand]]
"""A call and its results."""


@dataclass(frozen=True)
class GraphTrace:
    """An operand that is neither an input nor a result is a constant, and only those have values."""

    inputs: dict[Operand, tuple[str, Tensor]]
    calls: list[TracedCall]
    outputs: dict[str, Operand]

    def as_graph(self) -> Graph:
        """Return what a browser can build: no input is unused, and each output comes from a call of its own.

        It expects the outputs' descriptors, in order, but under names such as `y3`.
        """
        inputs: dict[str, Tensor] = {}
        names: dict[Operand, str] = {}
        numbers = count()

        def refer(operand: Operand) -> Reference:
            if operand not in names:
                is_fed = operand in self.inputs
                names[operand] = f"{'x' if is_fed else 'c'}{next(numbers)}"
                inputs[names[operand]] = (
                    self.inputs[operand][1] if is_fed else Tensor.of(operand.data, constant=True)
                )
            return Reference(names[operand])

        calls = []
        for call, results in self.calls:
            written = {name: value for name, value in call.options.items() if name in (call.written or ())}
            arguments, options = mapped_operands([call.arguments, written], refer)
            names |= {result: f"y{next(numbers)}" for result in results}
            named = tuple(names[result] for result in results)
            calls.append(
                Call(call.op.name, arguments, options, named if call.op.returns_sequence else named[0])
            )
        expected: dict[str, Tensor] = {}
        for operand in self.outputs.values():
            if (name := refer(operand).name) in inputs or name in expected:
                arguments = {"input": refer(operand), "newShape": list(operand.shape)}
                calls.append(Call("reshape", arguments, outputs=(name := f"y{next(numbers)}")))
            expected[name] = operand.descriptor
        return Graph(inputs, tuple(calls), expected)


def trace(
    model: Model, graph: Graph, via: Via = "kernel", functions: Mapping[str, Script] | None = None
) -> GraphTrace:
    """Build a graph from descriptors alone. The ops that a snippet calls are not decomposed in turn.

    `functions` are a specification's own, by op, which then serve as the snippets. Raises UNTRACEABLE.
    """
    builder = _Tracer(model, functions)
    run = execute(builder, graph, via)
    fed = [(name, tensor) for name, tensor in graph.inputs.items() if not _is_built_in(tensor)]
    outputs = {name: run.operands[name] for name in run.outputs}
    needed = _needed(builder.calls, set(outputs.values()))
    return GraphTrace(dict(zip(builder.inputs, fed, strict=True)), needed, outputs)


def limited_operands(call: BoundCall, results: list[Operand]) -> list[tuple[str, Tensor]]:
    """Return the descriptor of each operand and each result, under the name of its row of limits."""
    outputs = [(call.declared.row(index), result) for index, result in enumerate(results)]
    return [(row, operand.descriptor) for row, operand in (*call.operands, *outputs)]


def _is_built_in(tensor: Tensor) -> bool:
    return tensor.constant and tensor.data is not None


class _Tracer(DescriptorBuilder):
    def __init__(self, model: Model, functions: Mapping[str, Script] | None) -> None:
        super().__init__(model)
        self._functions = functions
        self.inputs: list[Operand] = []
        self.calls: list[TracedCall] = []

    def operand_for(self, tensor: Tensor) -> Operand:
        if _is_built_in(tensor):
            return Builder.operand_for(self, tensor)
        if tensor.data is not None:
            require_size(tensor.shape)
        self.inputs.append(operand := super().operand_for(tensor))
        return operand

    def apply(self, call: BoundCall) -> Result:
        self.calls.append((call, as_list(result := super().apply(call))))
        return result

    def decompose(self, call: BoundCall, *_: Any, **__: Any) -> Result:
        if self._functions is None:
            return super().decompose(call)
        if call.op.name in self._functions:
            return super().decompose(call, self._functions[call.op.name], with_defaults=True)
        return self.apply(call)


def _needed(calls: list[TracedCall], wanted: set[Operand]) -> list[TracedCall]:
    """As in WebNN, a call that no output depends on is no part of the graph."""
    kept = []
    for call, results in reversed(calls):
        if not wanted.isdisjoint(results):
            wanted.update(operand for _, operand in call.operands)
            kept.append((call, results))
    return kept[::-1]
