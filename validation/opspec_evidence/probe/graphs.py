"""The graphs that every backend runs: one call on float16 tensors, perhaps between casts."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from opspec_model.values.data_types import Array
from opspec_model.values.graph import Call, Graph, Reference, Tensor

type Shape = tuple[int, ...]

WIDE = "32"
"""What the name of a tensor gains where it is cast to float32."""


def make_call(
    op: str,
    tensors: dict[str, Array],
    arguments: dict[str, Any] | None = None,
    options: dict[str, Any] | None = None,
    constants: Collection[str] = (),
) -> Call:
    """In every op that sums, the other arguments follow the operands."""
    operands = {name: Tensor.of(array, name in constants) for name, array in tensors.items()}
    return Call(op, operands | (arguments or {}), options or {})


def graph_of(call: Call, output_shapes: Iterable[Shape]) -> Graph:
    """Its tensors are copied, since runtimes take no broadcast arrays."""
    copied = call.mapped(lambda _, tensor: replace(tensor, data=tensor.array.copy()))
    return Graph.of(copied, [Tensor("float16", shape) for shape in output_shapes])


def between_casts(graph: Graph) -> Graph:
    """Approach A: each operand is cast to float32, and each output back to float16."""

    def cast(source: str, data_type: str, output: str) -> Call:
        return Call("cast", {"input": Reference(source), "dataType": data_type}, outputs=(output,))

    wide = graph.calls[0].mapped(lambda _, reference: Reference(reference.name + WIDE))
    calls = (
        *(cast(name, "float32", name + WIDE) for name in graph.inputs),
        replace(wide, outputs=tuple(name + WIDE for name in graph.expected)),
        *(cast(name + WIDE, "float16", name) for name in graph.expected),
    )
    return replace(graph, calls=calls)


def without_proposed_option(graph: Graph) -> Graph:
    """No runtime has that option. The cases that carry it show what the runtime does by default."""
    return replace(graph, calls=tuple(call.without("accumulatorType") for call in graph.calls))


def has_casts(graph: Graph) -> bool:
    return len(graph.calls) > 1


def summing_call(graph: Graph) -> Call:
    return next(call for call in graph.calls if call.op != "cast")


def digest_of(graph: Graph) -> str:
    """Equal graphs have one digest. Saved runs name their probes by it, so its form must not change."""
    operators = graph.layout(id)["operators"]
    for call, operator in zip(graph.calls, operators, strict=True):
        if call.op != "cast" and not call.options:
            operator["arguments"].append({"options": {}})
    constants = tuple(name for name, tensor in graph.inputs.items() if tensor.constant)
    digest = hashlib.sha256(repr((operators, constants)).encode())
    for tensor in graph.inputs.values():
        digest.update(repr(tensor.shape).encode() + tensor.array.tobytes())
    return digest.hexdigest()[:16]
