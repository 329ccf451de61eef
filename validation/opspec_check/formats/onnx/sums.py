"""Matrix products, reductions and normalizations."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from opspec_check.formats.onnx.nodes import Nodes, OnnxCall, OnnxValue, Translator, filled

_REDUCTIONS = ("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Sum", "SumSquare")


def _matmul(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.add("MatMul", call["a"], call["b"])


def _gemm(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.add(
        "Gemm",
        *(call[name] for name in "abc"),
        alpha=float(call["alpha"]),
        beta=float(call["beta"]),
        transA=int(call["aTranspose"]),
        transB=int(call["bTranspose"]),
    )


def _reduction(kind: str, nodes: Nodes, call: OnnxCall) -> OnnxValue:
    x, keeps = call["input"], call["keepDimensions"]
    if axes := range(x.rank) if call["axes"] is None else call["axes"]:
        return nodes.add(kind, x, axes, keepdims=int(keeps))
    # With no axes, runtimes differ on whether the op's function is still applied to each element.
    return nodes.add(kind, nodes.reshape(x, [1, *x.shape]), [0], keepdims=0)


def _cumulative_sum(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    axis = np.array(call["axis"], np.int32)
    return nodes.add(
        "CumSum", call["input"], axis, exclusive=int(call["exclusive"]), reverse=int(call["reversed"])
    )


def _softmax(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.add("Softmax", call["input"], axis=call["axis"])


def _scale_and_bias(call: OnnxCall, shape: Sequence[int]) -> list[OnnxValue]:
    data_type = call["input"].data_type
    return [call["scale"] or filled(1, data_type, shape), call["bias"] or filled(0, data_type, shape)]


def _batch_normalization(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    x, axis = call["input"], call["axis"]
    channels = x.shape[axis]
    # ONNX's channels are axis 1.
    moved = x if axis == 1 else nodes.reshape(x, [math.prod(x.shape[:axis]), channels, -1])
    inputs = [moved, *_scale_and_bias(call, [channels]), call["mean"], call["variance"]]
    y = nodes.add("BatchNormalization", *inputs, epsilon=float(call["epsilon"]))
    return y if axis == 1 else nodes.reshape(y, x.shape)


def _instance_normalization(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    x, layout = call["input"], call["layout"]
    inputs = [nodes.arrange(x, layout, "nchw"), *_scale_and_bias(call, [x.shape[layout.index("c")]])]
    y = nodes.add("InstanceNormalization", *inputs, epsilon=float(call["epsilon"]))
    return nodes.arrange(y, "nchw", layout)


def _layer_normalization(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    """ONNX normalizes over the last axes, of which there must be one."""
    x = call["input"]
    axes = list(range(1, x.rank)) if call["axes"] is None else call["axes"]
    others = [axis for axis in range(x.rank) if axis not in axes]
    affine = _scale_and_bias(call, [x.shape[axis] for axis in axes])
    if axes:
        inputs = [nodes.transpose(x, others + axes), *affine]
    else:
        inputs = [nodes.reshape(x, [-1, 1]), *(nodes.reshape(operand, [1]) for operand in affine)]
    y = nodes.add(
        "LayerNormalization", *inputs, axis=len(others) if axes else 1, epsilon=float(call["epsilon"])
    )
    return nodes.transpose_back(y, others + axes) if axes else nodes.reshape(y, x.shape)


TRANSLATORS: dict[str, Translator] = {
    "matmul": _matmul,
    "gemm": _gemm,
    **{f"reduce{name}": partial(_reduction, f"Reduce{name}") for name in _REDUCTIONS},
    "reduceProduct": partial(_reduction, "ReduceProd"),
    "cumulativeSum": _cumulative_sum,
    "softmax": _softmax,
    "batchNormalization": _batch_normalization,
    "instanceNormalization": _instance_normalization,
    "layerNormalization": _layer_normalization,
}
