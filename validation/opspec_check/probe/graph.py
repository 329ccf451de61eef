"""One operation on float16 tensors: the unit that every backend runs."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from opspec_check.cases.tensors import read_tensor
from opspec_check.graph.data_types import Array

type Shape = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Graph:
    """A graph of the JSON case format with one operator. An operand is named after its argument or option."""

    op: str
    tensors: dict[str, Array]
    arguments: dict[str, Any] = field(default_factory=dict)
    """Those that are not operands. In every op that sums, they follow the operands."""
    options: dict[str, Any] = field(default_factory=dict)
    """An operand stands here as its name."""
    constants: tuple[str, ...] = ()
    output_shapes: tuple[Shape, ...] = ()
    casts: bool = False
    """Approach A: each operand is cast to float32, and each output back to float16."""

    @classmethod
    def from_case(cls, graph: dict[str, Any]) -> "Graph":
        [operator] = graph["operators"]
        arguments = {name: value for group in operator["arguments"] for name, value in group.items()}
        options, inputs = arguments.pop("options", {}), graph["inputs"]
        given = (arguments | options).items()
        operands = {
            name: inputs[value] for name, value in given if isinstance(value, str) and value in inputs
        }
        return cls(
            operator["name"],
            {name: read_tensor(tensor).copy() for name, tensor in operands.items()},
            {name: value for name, value in arguments.items() if name not in operands},
            {name: name if name in operands else value for name, value in options.items()},
            tuple(name for name, tensor in operands.items() if tensor.get("constant")),
            tuple(tuple(tensor["descriptor"]["shape"]) for tensor in graph["expectedOutputs"].values()),
        )

    @property
    def inputs(self) -> dict[str, Array]:
        """The tensors that are fed when it runs."""
        return {name: tensor for name, tensor in self.tensors.items() if name not in self.constants}

    @property
    def output_names(self) -> list[str]:
        return [f"output{index}" for index in range(len(self.output_shapes))]

    def operators(self) -> list[dict[str, Any]]:
        """As the JSON case format spells them."""
        suffix = "32" if self.casts else ""
        operands = {name: name + suffix for name in self.tensors}
        positional = {name: operands[name] for name in operands if name not in self.options} | self.arguments
        options = {name: operands.get(name, value) for name, value in self.options.items()}
        arguments = [{name: value} for name, value in positional.items()] + [{"options": options}]
        outputs = [name + suffix for name in self.output_names]
        operator = {"name": self.op, "arguments": arguments, "outputs": outputs}
        if not self.casts:
            return [operator]
        before = [_cast(name, "float32", wide) for name, wide in operands.items()]
        return [*before, operator, *(_cast(name + suffix, "float16", name) for name in self.output_names)]

    @cached_property
    def digest(self) -> str:
        """Equal for equal graphs, so that a saved result is never read as the answer to another question."""
        digest = hashlib.sha256(repr((self.operators(), self.constants)).encode())
        for tensor in self.tensors.values():
            digest.update(repr(tensor.shape).encode() + tensor.tobytes())
        return digest.hexdigest()[:16]


def _cast(source: str, data_type: str, output: str) -> dict[str, Any]:
    return {"name": "cast", "arguments": [{"input": source}, {"dataType": data_type}], "outputs": [output]}
