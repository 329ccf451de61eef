"""Runs the graph of a case on a builder."""

from dataclasses import dataclass
from typing import Any, Literal

from opspec_check.cases.tensors import read_number, read_tensor
from opspec_check.graph.builder import Builder, as_list
from opspec_check.graph.calls import Call
from opspec_check.graph.data_types import Array
from opspec_check.graph.errors import InvalidCall, require
from opspec_check.graph.operand import Operand, Special
from opspec_gen.errors import did_you_mean

type Via = Literal["kernel", "decomposition"]


@dataclass(frozen=True)
class Execution:
    outputs: dict[str, Array]
    """The expected outputs or, if the graph has none, those of its last operator."""
    calls: list[Call]
    operands: dict[str, Operand]
    """Inputs, intermediate values and outputs, by name."""


def execute(
    builder: Builder, graph: dict[str, Any], via: Via = "kernel", only: str | None = None
) -> Execution:
    """Raises InvalidCall, SnippetError or UnsupportedAccumulator.

    An op with no decomposition runs by its kernel either way, as does every op but `only`, if that is given.
    """
    operands = {
        name: builder.input(read_tensor(t), t["descriptor"]["dataType"])
        for name, t in graph["inputs"].items()
    }
    calls: list[Call] = []
    names: list[str] = []
    for operator in graph["operators"]:
        name = operator["name"]
        op = builder.model.ops.get(name) or builder.model.emulations.get(name)
        if op is None:
            raise InvalidCall(f"there is no op '{name}'{did_you_mean(name, builder.model.ops)}")
        values = arguments_of(operator, operands)
        call = builder.bind(op, values)
        decomposes = via == "decomposition" and op.definition.decomposition and only in (None, name)
        results = as_list(builder.decompose(call, values) if decomposes else builder.apply(call))
        names = operator["outputs"] if isinstance(operator["outputs"], list) else [operator["outputs"]]
        require(len(names) == len(results), f"{name} gives {len(results)} outputs, not {len(names)}")
        operands |= zip(names, results, strict=True)
        calls.append(call)
    wanted = graph.get("expectedOutputs") or names
    for name in wanted:
        require(name in operands, f"no operator has the output '{name}'")
    return Execution(builder.build({name: operands[name] for name in wanted}), calls, operands)


def arguments_of(operator: dict[str, Any], operands: dict[str, Operand]) -> list[Any]:
    """The positional arguments of an operator, with names replaced by operands."""

    def resolve(value: Any) -> Any:
        if isinstance(value, str) and value in operands:
            return operands[value]
        value = read_number(value)
        if isinstance(value, list):
            return [resolve(item) for item in value]
        if isinstance(value, dict):
            return {key: resolve(item) for key, item in value.items()}
        return Special.NULL if value is None else value

    return [resolve(value) for group in operator["arguments"] for value in group.values()]
