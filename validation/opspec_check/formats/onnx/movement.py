"""Ops that move elements, and those that take or give indices."""

from functools import partial

import numpy as np

from opspec_check.formats.onnx.elementwise import capitalized
from opspec_check.formats.onnx.nodes import Nodes, OnnxCall, OnnxValue, Translator, constant, filled


def _to_output_shape(kind: str, nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.add(kind, call["input"], call.output.shape)


def _transpose(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    x = call["input"]
    return nodes.transpose(x, call["permutation"] or range(x.rank)[::-1])


def _reverse(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    x: OnnxValue = call["input"]
    if not (axes := range(x.rank) if call["axes"] is None else call["axes"]):
        return x
    backwards = [-1] * len(axes)
    return nodes.add("Slice", x, backwards, [-x.shape[axis] - 1 for axis in axes], axes, backwards)


def _slice(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    x: OnnxValue = call["input"]
    starts, strides = call["starts"], call["strides"] or [1] * x.rank
    ends = [start + size for start, size in zip(starts, call["sizes"], strict=True)]
    return nodes.add("Slice", x, starts, ends, range(x.rank), strides) if x.rank else x


def _concat(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.add("Concat", *call["inputs"], axis=call["axis"])


def _split(nodes: Nodes, call: OnnxCall) -> list[OnnxValue]:
    sizes = [output.shape[call["axis"]] for output in call.outputs]
    return nodes.add_with_outputs("Split", len(sizes), call["input"], sizes, axis=call["axis"])


def _pad(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    x: OnnxValue = call["input"]
    mode = call.choice("mode", {"constant": "constant", "edge": "edge", "reflection": "reflect"})
    widths, value = call["beginningPadding"] + call["endingPadding"], filled(call["value"], x.data_type)
    return nodes.add("Pad", x, widths, value if mode == "constant" else None, mode=mode) if x.rank else x


def _tile(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    x: OnnxValue = call["input"]
    return nodes.add("Tile", x, call["repetitions"]) if x.rank else x


def _triangular(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.add("Trilu", call["input"], np.array(call["diagonal"], np.int64), upper=int(call["upper"]))


def _indexing(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    x, indices = call["input"], call["indices"]
    if call.op.endswith("ND"):
        attributes, sizes, data_type = {}, np.array(x.shape[: indices.shape[-1]]), "int64"
    else:
        attributes, sizes = {"axis": call["axis"]}, np.array(x.shape[call["axis"]])
        data_type = "int32" if indices.data_type == "int32" else "int64"
    # WebNN clamps an index that is out of range, where ONNX fails.
    low, high = (np.asarray(bound, data_type) for bound in (-sizes, sizes - 1))
    if indices.constant is None:
        clamped = nodes.add("Min", nodes.add("Max", nodes.cast(indices, data_type), low), high)
    else:
        clamped = constant(np.asarray(np.clip(indices.constant.astype(data_type), low, high)))
    updates = call["updates"] if call.op.startswith("scatter") else None
    return nodes.add(capitalized(call.op), x, clamped, updates, **attributes)


def _position(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    attributes = {"axis": call["axis"], "keepdims": int(call["keepDimensions"])}
    found = nodes.add(capitalized(call.op), call["input"], gives="int64", **attributes)
    return nodes.cast(found, call["outputDataType"])


TRANSLATORS: dict[str, Translator] = {
    **dict.fromkeys(["reshape", "squeeze", "unsqueeze", "flatten"], partial(_to_output_shape, "Reshape")),
    "expand": partial(_to_output_shape, "Expand"),
    "transpose": _transpose,
    "reverse": _reverse,
    "slice": _slice,
    "concat": _concat,
    "split": _split,
    "pad": _pad,
    "tile": _tile,
    "triangular": _triangular,
    **dict.fromkeys(["gather", "gatherElements", "gatherND", "scatterElements", "scatterND"], _indexing),
    **dict.fromkeys(["argMin", "argMax"], _position),
}
