"""Runs a graph on a builder."""

from typing import Literal, Self

from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.errors import OutputCountError
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Graph, Tensor, output_names
from opspec_model.values.operand import Operand, Placeholder

type Via = Literal["kernel", "decomposition", "steps"]


class Execution:
    def __init__(self, builder: Builder, graph: Graph) -> None:
        self.builder, self.graph = builder, graph
        self.operands: dict[str, Operand] = {
            name: builder.operand_for(tensor) for name, tensor in graph.inputs.items()
        }
        """The inputs and, once it has run, every result, by name."""
        self.calls: list[BoundCall] = []
        self.outputs: dict[str, Array] = {}
        """The expected outputs or, if the graph has none, those of its last call."""

    @property
    def tensors(self) -> dict[str, Tensor]:
        """The outputs, with no data if the builder computes none."""
        operands = {name: self.operands[name] for name in self.outputs}
        return {
            name: operand.descriptor
            if isinstance(operand, Placeholder)
            else Tensor(operand.data_type, operand.shape, operand.data)
            for name, operand in operands.items()
        }

    def run(self, via: Via = "kernel", only: str | None = None) -> Self:
        """Raises InvalidCall, KernelError, SnippetError, TooLarge or UnsupportedAccumulator.

        An op with no decomposition runs by its kernel either way, as does every op but `only`, if given.
        By steps, the builder must be a StepsBuilder, and no call is bound to its definition.
        """
        builder, names = self.builder, tuple[str, ...]()
        for written in self.graph.calls:
            op = builder.model.op(written.op)
            values = written.mapped(lambda _, to: self.operands[to.name]).positional
            if via == "steps":
                result = builder.call(op.name, *values)
            else:
                self.calls.append(call := builder.bind(op, values))
                decomposes = (
                    via == "decomposition" and op.definition.decomposition and only in (None, op.name)
                )
                result = builder.decompose(call) if decomposes else builder.apply(call)
            results = as_list(result)
            usual = output_names(len(results) if results is result else None)
            names = written.output_names or ((usual,) if isinstance(usual, str) else usual)
            if len(names) != len(results):
                raise OutputCountError(f"{op.name} gives {len(results)} outputs, not {len(names)}")
            self.operands |= zip(names, results, strict=True)
        self.outputs = builder.build({name: self.operands[name] for name in self.graph.expected or names})
        return self


def execute(builder: Builder, graph: Graph, via: Via = "kernel", only: str | None = None) -> Execution:
    return Execution(builder, graph).run(via, only)
