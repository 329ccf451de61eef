"""Runs a graph on a builder."""

from dataclasses import replace
from typing import Literal, Self

from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.errors import OutputCountError
from opspec_check.runtime.text_builder import TextBuilder
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Graph, Tensor, output_names
from opspec_model.values.operand import Operand

type Via = Literal["kernel", "decomposition", "steps", "text"]
BY_STEPS: tuple[Via, ...] = ("steps", "text")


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
        described = {name: self.operands[name].descriptor for name in self.outputs}
        if not self.builder.computes:
            return described
        return {name: replace(tensor, data=self.outputs[name]) for name, tensor in described.items()}

    def run(self, via: Via = "kernel", only: str | None = None) -> Self:
        """Raises InvalidCall, KernelError, SnippetError, TooLarge or UnsupportedAccumulator.

        An op with no decomposition runs by its kernel either way, as does every op but `only`, if given.
        By steps or by text, the builder must be one of a text, and no call is bound to its definition.
        """
        builder, names = self.builder, tuple[str, ...]()
        for written in self.graph.calls:
            op = builder.model.op(written.op)
            values = written.mapped(lambda _, to: self.operands[to.name]).positional
            if via in BY_STEPS:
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
        if isinstance(builder, TextBuilder):
            self.calls = builder.host.calls
        return self


def execute(builder: Builder, graph: Graph, via: Via = "kernel", only: str | None = None) -> Execution:
    return Execution(builder, graph).run(via, only)
