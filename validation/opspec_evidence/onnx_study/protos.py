"""Walking and editing ONNX's own data structures."""

import copy
import graphlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

FLOAT16, FLOAT32 = TensorProto.FLOAT16, TensorProto.FLOAT

type ElementTypes = Mapping[str, int]


def find_all(message: Any, kind: type) -> Iterator[Any]:
    """Yield every part of that class, wherever it is nested."""
    if isinstance(message, kind):
        yield message
    if isinstance(message, TensorProto):
        return  # listing its fields would copy its data
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from find_all(part, kind)


def subgraphs(node: NodeProto) -> list[GraphProto]:
    return [graph for each in node.attribute for graph in ([each.g] if each.HasField("g") else each.graphs)]


def scopes(graph: GraphProto, outer: ElementTypes | None = None) -> Iterator[tuple[GraphProto, ElementTypes]]:
    """Yield the graph and its subgraphs, innermost first, each with the types of the tensors that it sees."""
    values = (*graph.input, *graph.value_info, *graph.output)
    types = {**(outer or {}), **{value.name: value.type.tensor_type.elem_type for value in values}}
    types.update((tensor.name, tensor.data_type) for tensor in graph.initializer)
    for node in graph.node:
        for subgraph in subgraphs(node):
            yield from scopes(subgraph, types)
    yield graph, types


def main_types(model: ModelProto) -> ElementTypes:
    *_, (_, types) = scopes(model.graph)
    return types


def all_nodes(graph: GraphProto) -> Iterator[NodeProto]:
    for node in graph.node:
        yield node
        yield from inner_nodes(node)


def inner_nodes(node: NodeProto) -> list[NodeProto]:
    return [inner for subgraph in subgraphs(node) for inner in all_nodes(subgraph)]


def reads(node: NodeProto) -> list[str]:
    return [name for each in (node, *inner_nodes(node)) for name in each.input if name]


def defined_names(graph: GraphProto) -> list[str]:
    """Return the tensors that a graph itself takes, holds or computes, without those of its subgraphs."""
    given = (value.name for value in (*graph.input, *graph.initializer))
    return list(dict.fromkeys([*given, *(name for node in graph.node for name in node.output if name)]))


def rename_tensor(graph: GraphProto, old: str, new: str) -> None:
    for inner, _ in scopes(graph):
        for value in (*inner.input, *inner.output, *inner.value_info, *inner.initializer):
            value.name = new if value.name == old else value.name
        for names in (names for node in inner.node for names in (node.input, node.output)):
            names[:] = [new if name == old else name for name in names]


def rewritten(model: ModelProto, replace: Callable[[NodeProto, ElementTypes], list[NodeProto]]) -> ModelProto:
    """Return a copy, with what `replace` gives in place of each node. It may edit the node."""
    result = copy.deepcopy(model)
    for graph, types in scopes(result.graph):
        set_nodes(graph, [new for node in graph.node for new in replace(node, types)])
    return result


def set_nodes(graph: GraphProto, nodes: list[NodeProto]) -> None:
    del graph.node[:]
    graph.node.extend(nodes)


def sort_nodes(graph: GraphProto) -> None:
    """Put each node after those that it reads from, as ONNX requires."""
    nodes = list(graph.node)
    makers = {name: index for index, node in enumerate(nodes) for name in node.output}
    sources = {
        i: {makers[name] for name in reads(node) if name in makers} - {i} for i, node in enumerate(nodes)
    }
    if all(source < index for index in sources for source in sources[index]):
        return
    set_nodes(graph, [nodes[index] for index in graphlib.TopologicalSorter(sources).static_order()])


def add_outputs(model: ModelProto, names: Iterable[str]) -> None:
    model.graph.output.extend(ValueInfoProto(name=name) for name in names)


def opset_of(model: ModelProto) -> int:
    return max(
        (int(each.version) for each in model.opset_import if each.domain in ("", "ai.onnx")), default=0
    )


class NodeList(list[Any]):
    """Nodes to add to a graph. Their names start with `prefix`, which must be unique."""

    def __init__(self, prefix: str) -> None:
        self._prefix = f"opspec/{prefix}"

    def add(self, op: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        """Return the name of its output."""
        name = f"{self._prefix}/{len(self)}"
        self.append(helper.make_node(op, inputs, [output or name], name, **attributes))
        return output or name

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.array(value, dtype)))
