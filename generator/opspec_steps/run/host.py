"""What the text leaves to an implementation. `HOST_OPERATIONS` names all that is not run from the text."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from opspec_model.values.data_types import find_type
from opspec_steps.run.outcomes import Misstep
from opspec_steps.run.platform import GRAPH, as_bytes
from opspec_steps.run.recording import Operator, RecordedGraph, described, recorded_graph
from opspec_steps.run.values import FAILURE, Struct, as_list, as_map, as_number, as_object, present

HOST_OPERATIONS = {
    "may use": "whether the document may use WebNN",
    "supports": "whether the user agent supports a type of context",
    "supports rank": "whether it supports tensors of a rank",
    "supports byte length": "whether it supports tensors of a size",
    "supports operators": "whether it can meet what some operators ask for",
    "message": "why a context was lost",
    "allocate": "make a tensor's memory",
    "copy": "copy bytes into that memory",
    "read": "copy bytes out of it",
    "release": "free the memory of a tensor or a graph",
    "compile": "check that the recorded graph is whole",
    "compute": "compute that graph",
}
"""Each is the method of `Host` that has its name, with underscores for the spaces."""

_MEMORY, _COMPILED = "memory", "compiled graph"
_UNSET_BYTE = b"\xcd"


@dataclass
class Host:
    """An implementation that computes nothing: each output is zero. A subclass overrides `evaluate`."""

    max_rank: float = math.inf
    max_bytes: float = math.inf
    failing: set[str] = field(default_factory=set)
    """These operations fail, or answer no, the next time that they are asked."""

    def evaluate(self, graph: RecordedGraph, inputs: dict[str, bytes]) -> dict[str, bytes]:
        return {name: bytes(_byte_length(operand)) for name, operand in graph.outputs.items()}

    def can_run(self, operator: Operator) -> bool:
        return True

    def may_use(self) -> bool:
        return not self._fails("may use")

    def supports(self, context_type: Any) -> bool:
        return not self._fails("supports")

    def supports_rank(self, rank: Any) -> bool:
        return bool(as_number(rank) <= self.max_rank)

    def supports_byte_length(self, length: Any) -> bool:
        return bool(as_number(length) <= self.max_bytes)

    def supports_operators(self, context: Any, operators: Any) -> bool:
        made = (Operator(item) for item in as_list(operators) if item.fields.get("given"))
        return not self._fails("supports operators") and all(map(self.can_run, made))

    def message(self) -> str:
        return "the context is lost"

    def allocate(self, descriptor: Any, is_zeroed: bool) -> Any:
        if self._fails("allocate") or (length := _byte_length(descriptor)) > min(self.max_bytes, 2**32):
            return FAILURE
        # Memory that no step has filled is not zero, so that a test can tell.
        return Struct(_MEMORY, {"bytes": bytes(length) if is_zeroed else _UNSET_BYTE * length})

    def copy(self, content: Any, memory: Any) -> Any:
        if len(as_bytes(content)) != len(_bytes_in(memory)):
            raise Misstep(f"{len(content):,} bytes are copied to memory for {len(_bytes_in(memory)):,}")
        if self._fails("copy"):
            return FAILURE
        memory.fields["bytes"] = content
        return True

    def read(self, memory: Any) -> Any:
        return FAILURE if self._fails("read") else _bytes_in(memory)

    def release(self, owner: Any) -> None:
        """A tensor may be destroyed before it has memory. Then there is nothing to release."""
        if type(owner) is Struct:
            owner.fields.get("[[implementation]]", owner).fields["is released"] = True

    def compile(self, graph: Any, operands: Any, operators: Any, inputs: Any, outputs: Any) -> Any:
        recorded = recorded_graph(
            as_object(GRAPH, graph), as_list(operands), as_list(operators), as_list(inputs), as_map(outputs)
        )
        constants = {
            operand: _bytes_in(present(value, "[[data]]")) if type(value) is Struct else value
            for operand, value in recorded.constants.items()
        }
        compiled = Struct(_COMPILED, {"graph": replace(recorded, constants=constants)})
        return FAILURE if self._fails("compile") else compiled

    def compute(self, compiled: Any, inputs: Any, outputs: Any) -> None:
        graph: RecordedGraph = _kept(_COMPILED, compiled).fields["graph"]
        for side, wanted, given in (("input", graph.inputs, inputs), ("output", graph.outputs, outputs)):
            for name, operand in wanted.items():
                if name not in as_map(given):
                    raise Misstep(f'the graph is given no tensor for its {side} "{name}"')
                if len(_bytes_in(present(given[name], "[[data]]"))) != _byte_length(operand):
                    raise Misstep(f'the tensor for the {side} "{name}" has another size than the graph needs')
        fed = {name: _bytes_in(present(inputs[name], "[[data]]")) for name in graph.inputs}
        for name, content in self.evaluate(graph, fed).items():
            present(outputs[name], "[[data]]").fields["bytes"] = content

    def _fails(self, operation: str) -> bool:
        fails = operation in self.failing
        self.failing.discard(operation)
        return fails


def _kept(kind: str, value: Any) -> Struct:
    if as_object(kind, value).fields.get("is released"):
        raise Misstep(
            f"this uses a destroyed {'tensor' if kind == _MEMORY else 'graph'}, whose memory is released"
        )
    return as_object(kind, value)


def _bytes_in(memory: Any) -> bytes:
    return as_bytes(_kept(_MEMORY, memory).fields["bytes"])


def _byte_length(value: Any) -> int:
    tensor = described(value)
    if (data_type := find_type(tensor.data_type)) is None:
        raise Misstep(f"opspec does not know the size of a {tensor.data_type}")
    return math.ceil(tensor.size * data_type.bits / 8)
