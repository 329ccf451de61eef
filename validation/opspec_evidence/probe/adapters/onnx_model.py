"""A graph as an ONNX model with one node that sums, for the runtimes that read ONNX."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from opspec_check.backends.interface import Refused
from opspec_evidence.probe.backend import Translation
from opspec_model.data_types import Array
from opspec_model.graph import Graph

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
    call = Translation(graph)
    node = _TRANSLATORS.get(call.op, _reduction)(call)
    call.finish()

    given = {name: tensor for name, tensor in node.inputs.items() if tensor is not None}
    feeds = {
        name: tensor
        for name, tensor in given.items()
        if name in graph.inputs and not graph.inputs[name].constant
    }
    wide = [name for name, tensor in given.items() if call.casts and tensor.dtype == np.float16]
    inputs = [f"{name}32" if name in wide else name if name in given else "" for name in node.inputs]
    while not inputs[-1]:  # some runtimes crash on an empty name at the end
        inputs.pop()
    results = [f"{name}32" if call.casts else name for name in call.output_names]
    unused = [f"unused{index}" for index in range(node.unused_outputs)]
    nodes = [helper.make_node("Cast", [name], [f"{name}32"], to=TensorProto.FLOAT) for name in wide]
    nodes.append(helper.make_node(node.kind, inputs, unused + results, **node.attributes))
    if call.casts:
        nodes += [
            helper.make_node("Cast", [f"{n}32"], [n], to=TensorProto.FLOAT16) for n in call.output_names
        ]
    body = helper.make_graph(
        nodes,
        call.op,
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT16, feed.shape)
            for name, feed in feeds.items()
        ],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT16, None) for name in call.output_names],
        [numpy_helper.from_array(tensor, name) for name, tensor in given.items() if name not in feeds],
    )
    model = helper.make_model(body, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)
    return OnnxModel(model.SerializeToString(), feeds)


def _operands(call: Translation, *names: str) -> dict[str, Array | None]:
    for name in names:
        call.take(name, None)
    return {name: call.tensors.get(name) for name in names}


def _matmul(call: Translation) -> _Node:
    return _Node("MatMul", _operands(call, "a", "b"))


def _gemm(call: Translation) -> _Node:
    scalars = {name: float(call.take(name, 1)) for name in ("alpha", "beta")}
    transposes = {f"trans{name.upper()}": int(call.take(f"{name}Transpose", False)) for name in "ab"}
    return _Node("Gemm", _operands(call, "a", "b", "c"), scalars | transposes)


def _window(call: Translation) -> dict[str, Any]:
    top, bottom, left, right = call.take("padding", [0, 0, 0, 0])
    return {"pads": [top, left, bottom, right], "strides": call.take("strides", [1, 1])}


def _convolution(call: Translation) -> _Node:
    attributes = {"group": call.take("groups", 1), "dilations": call.take("dilations", [1, 1])}
    kind = "Conv" if call.op == "conv2d" else "ConvTranspose"
    return _Node(kind, _operands(call, "input", "filter", "bias"), _window(call) | attributes)


def _pool(call: Translation) -> _Node:
    size = call.take("windowDimensions", list(call.tensors["input"].shape[2:]))
    kind = "AveragePool" if call.op == "averagePool2d" else "LpPool"
    return _Node(kind, _operands(call, "input"), _window(call) | {"kernel_shape": size})


def _reduction(call: Translation) -> _Node:
    if not call.op.startswith("reduce"):
        raise Refused(f"the adapter does not translate {call.op}")
    x = call.tensors["input"]
    axes = np.array(call.take("axes", list(range(x.ndim))), np.int64)
    keep = {"keepdims": int(call.take("keepDimensions", False))}
    return _Node(f"R{call.op[1:]}", {"input": x, "axes": axes}, keep)


def _cumulative_sum(call: Translation) -> _Node:
    inputs = {"input": call.tensors["input"], "axis": np.array(call.arguments["axis"], np.int32)}
    flags = {
        "exclusive": int(call.take("exclusive", False)),
        "reverse": int(call.take("reversed", False)),
    }
    return _Node("CumSum", {**inputs}, flags)


def _softmax(call: Translation) -> _Node:
    return _Node("Softmax", _operands(call, "input"), {"axis": call.arguments["axis"]})


def _normalization(call: Translation) -> _Node:
    inputs, shape = _operands(call, "input", "scale", "bias"), call.tensors["input"].shape
    attributes = {"epsilon": float(call.take("epsilon", 1e-5))}
    if call.op == "instanceNormalization":
        kind, scale_shape = "InstanceNormalization", shape[1:2]
    else:
        axes = call.take("axes", list(range(1, len(shape))))
        if not axes or axes != list(range(axes[0], len(shape))):
            raise Refused("ONNX normalizes over the last axes only")
        kind, scale_shape, attributes["axis"] = "LayerNormalization", shape[axes[0] :], axes[0]
    for name, neutral in (("scale", 1), ("bias", 0)):
        inputs[name] = call.tensors.get(name, np.full(scale_shape, neutral, np.float16))
    return _Node(kind, inputs, attributes)


def _recurrent(call: Translation) -> _Node:
    """The default layouts are ONNX's. A cell is a sequence of one step."""
    is_cell, is_gru = call.op.endswith("Cell"), call.op.startswith("gru")
    states = ("hiddenState", "cellState") if is_cell else ("initialHiddenState", "initialCellState")
    inputs = _operands(call, "input", "weight", "recurrentWeight")
    inputs |= {"biases": None, "lengths": None} | _operands(call, *states[: 1 if is_gru else 2])
    if is_cell:
        inputs = {name: None if tensor is None else tensor[None] for name, tensor in inputs.items()}
    biases = _operands(call, "bias", "recurrentBias")
    if given := [bias for bias in biases.values() if bias is not None]:
        halves = [np.zeros_like(given[0]) if bias is None else bias for bias in biases.values()]
        inputs["biases"] = np.atleast_2d(np.concatenate(halves, axis=-1))
    attributes = {"hidden_size": call.arguments["hiddenSize"]}
    if activations := call.take("activations", list[str]()):
        attributes["activations"] = [name.capitalize() for name in activations]
    if is_gru:
        attributes["linear_before_reset"] = int(call.take("resetAfter", True))
    return _Node("GRU" if is_gru else "LSTM", inputs, attributes, unused_outputs=1)


_TRANSLATORS: dict[str, Callable[[Translation], _Node]] = {
    "matmul": _matmul,
    "gemm": _gemm,
    "cumulativeSum": _cumulative_sum,
    "softmax": _softmax,
    **dict.fromkeys(["conv2d", "convTranspose2d"], _convolution),
    **dict.fromkeys(["averagePool2d", "l2Pool2d"], _pool),
    **dict.fromkeys(["instanceNormalization", "layerNormalization"], _normalization),
    **dict.fromkeys(["gru", "gruCell", "lstm", "lstmCell"], _recurrent),
}
