"""A graph as an ONNX model with one node that sums, for the runtimes that read ONNX."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from opspec_check.graph.data_types import Array
from opspec_check.probe.backend import Options, Refused
from opspec_check.probe.graph import Graph

_OPSET, _IR_VERSION = 21, 10


@dataclass(frozen=True)
class OnnxModel:
    content: bytes
    feeds: dict[str, Array]
    """The graph's inputs, in the shapes that the model takes. Its outputs may need reshaping too."""


@dataclass
class _Node:
    kind: str
    inputs: dict[str, Array | None]
    """In ONNX's order. Those that are not inputs of the graph become initializers; None is left out."""
    attributes: dict[str, Any] = field(default_factory=dict)
    unused_outputs: int = 0


def translate(graph: Graph) -> OnnxModel:
    options = Options(graph)
    node = _TRANSLATORS.get(graph.op, _reduction)(graph, options)
    options.finish()

    given = {name: tensor for name, tensor in node.inputs.items() if tensor is not None}
    feeds = {name: tensor for name, tensor in given.items() if name in graph.inputs}
    wide = [name for name, tensor in given.items() if graph.casts and tensor.dtype == np.float16]
    inputs = [f"{name}32" if name in wide else name if name in given else "" for name in node.inputs]
    while not inputs[-1]:  # some runtimes crash on an empty name at the end
        inputs.pop()
    results = [f"{name}32" if graph.casts else name for name in graph.output_names]
    unused = [f"unused{index}" for index in range(node.unused_outputs)]
    nodes = [helper.make_node("Cast", [name], [f"{name}32"], to=TensorProto.FLOAT) for name in wide]
    nodes.append(helper.make_node(node.kind, inputs, unused + results, **node.attributes))
    if graph.casts:
        nodes += [
            helper.make_node("Cast", [f"{n}32"], [n], to=TensorProto.FLOAT16) for n in graph.output_names
        ]
    body = helper.make_graph(
        nodes,
        graph.op,
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT16, feed.shape)
            for name, feed in feeds.items()
        ],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT16, None) for name in graph.output_names],
        [numpy_helper.from_array(tensor, name) for name, tensor in given.items() if name not in feeds],
    )
    model = helper.make_model(body, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)
    return OnnxModel(model.SerializeToString(), feeds)


def _operands(graph: Graph, options: Options, *names: str) -> dict[str, Array | None]:
    for name in names:
        options.take(name, None)
    return {name: graph.tensors.get(name) for name in names}


def _matmul(graph: Graph, options: Options) -> _Node:
    return _Node("MatMul", _operands(graph, options, "a", "b"))


def _gemm(graph: Graph, options: Options) -> _Node:
    scalars = {name: float(options.take(name, 1)) for name in ("alpha", "beta")}
    transposes = {f"trans{name.upper()}": int(options.take(f"{name}Transpose", False)) for name in "ab"}
    return _Node("Gemm", _operands(graph, options, "a", "b", "c"), scalars | transposes)


def _window(options: Options) -> dict[str, Any]:
    top, bottom, left, right = options.take("padding", [0, 0, 0, 0])
    return {"pads": [top, left, bottom, right], "strides": options.take("strides", [1, 1])}


def _convolution(graph: Graph, options: Options) -> _Node:
    attributes = {"group": options.take("groups", 1), "dilations": options.take("dilations", [1, 1])}
    kind = "Conv" if graph.op == "conv2d" else "ConvTranspose"
    return _Node(kind, _operands(graph, options, "input", "filter", "bias"), _window(options) | attributes)


def _pool(graph: Graph, options: Options) -> _Node:
    size = options.take("windowDimensions", list(graph.tensors["input"].shape[2:]))
    kind = "AveragePool" if graph.op == "averagePool2d" else "LpPool"
    return _Node(kind, _operands(graph, options, "input"), _window(options) | {"kernel_shape": size})


def _reduction(graph: Graph, options: Options) -> _Node:
    if not graph.op.startswith("reduce"):
        raise Refused(f"the adapter does not translate {graph.op}")
    x = graph.tensors["input"]
    axes = np.array(options.take("axes", list(range(x.ndim))), np.int64)
    keep = {"keepdims": int(options.take("keepDimensions", False))}
    return _Node(f"R{graph.op[1:]}", {"input": x, "axes": axes}, keep)


def _cumulative_sum(graph: Graph, options: Options) -> _Node:
    inputs = {"input": graph.tensors["input"], "axis": np.array(graph.arguments["axis"], np.int32)}
    flags = {
        "exclusive": int(options.take("exclusive", False)),
        "reverse": int(options.take("reversed", False)),
    }
    return _Node("CumSum", {**inputs}, flags)


def _softmax(graph: Graph, options: Options) -> _Node:
    return _Node("Softmax", _operands(graph, options, "input"), {"axis": graph.arguments["axis"]})


def _normalization(graph: Graph, options: Options) -> _Node:
    inputs, shape = _operands(graph, options, "input", "scale", "bias"), graph.tensors["input"].shape
    attributes = {"epsilon": float(options.take("epsilon", 1e-5))}
    if graph.op == "instanceNormalization":
        kind, scale_shape = "InstanceNormalization", shape[1:2]
    else:
        axes = options.take("axes", list(range(1, len(shape))))
        if not axes or axes != list(range(axes[0], len(shape))):
            raise Refused("ONNX normalizes over the last axes only")
        kind, scale_shape, attributes["axis"] = "LayerNormalization", shape[axes[0] :], axes[0]
    for name, neutral in (("scale", 1), ("bias", 0)):
        inputs[name] = graph.tensors.get(name, np.full(scale_shape, neutral, np.float16))
    return _Node(kind, inputs, attributes)


def _recurrent(graph: Graph, options: Options) -> _Node:
    """The default layouts are ONNX's. A cell is a sequence of one step."""
    is_cell, is_gru = graph.op.endswith("Cell"), graph.op.startswith("gru")
    states = ("hiddenState", "cellState") if is_cell else ("initialHiddenState", "initialCellState")
    inputs = _operands(graph, options, "input", "weight", "recurrentWeight")
    inputs |= {"biases": None, "lengths": None} | _operands(graph, options, *states[: 1 if is_gru else 2])
    if is_cell:
        inputs = {name: None if tensor is None else tensor[None] for name, tensor in inputs.items()}
    biases = _operands(graph, options, "bias", "recurrentBias")
    if given := [bias for bias in biases.values() if bias is not None]:
        halves = [np.zeros_like(given[0]) if bias is None else bias for bias in biases.values()]
        inputs["biases"] = np.atleast_2d(np.concatenate(halves, axis=-1))
    attributes = {"hidden_size": graph.arguments["hiddenSize"]}
    if activations := options.take("activations", list[str]()):
        attributes["activations"] = [name.capitalize() for name in activations]
    if is_gru:
        attributes["linear_before_reset"] = int(options.take("resetAfter", True))
    return _Node("GRU" if is_gru else "LSTM", inputs, attributes, unused_outputs=1)


_TRANSLATORS: dict[str, Callable[[Graph, Options], _Node]] = {
    "matmul": _matmul,
    "gemm": _gemm,
    "cumulativeSum": _cumulative_sum,
    "softmax": _softmax,
    **dict.fromkeys(["conv2d", "convTranspose2d"], _convolution),
    **dict.fromkeys(["averagePool2d", "l2Pool2d"], _pool),
    **dict.fromkeys(["instanceNormalization", "layerNormalization"], _normalization),
    **dict.fromkeys(["gru", "gruCell", "lstm", "lstmCell"], _recurrent),
}
