"""Convolutions, pools and resampling. ONNX has them with the channels first only."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from opspec_check.formats.onnx.nodes import Nodes, OnnxCall, OnnxValue, Translator, filled
from opspec_check.runtime.kernels.windows import Slide
from opspec_model.values.data_types import Array


def _sizes(shape: tuple[int, ...], layout: str, axes: str) -> list[int]:
    return [shape[layout.index(letter)] for letter in axes]


def _slides(call: OnnxCall, taps: list[int]) -> list[Slide]:
    ones = [1] * len(taps)
    padding = call["padding"] or [0, 0] * len(taps)
    return list(
        map(Slide, taps, call["strides"] or ones, call["dilations"] or ones, padding[::2], padding[1::2])
    )


def _attributes(ways: list[Slide]) -> dict[str, Any]:
    return {
        "kernel_shape": [way.taps for way in ways],
        "strides": [way.stride for way in ways],
        "dilations": [way.dilation for way in ways],
        "pads": [way.before for way in ways] + [way.after for way in ways],
    }


def _convolution(kind: str, image: str, taps: str, nodes: Nodes, call: OnnxCall) -> OnnxValue:
    layout, axes = call["inputLayout"], image[2:]
    x = nodes.arrange(call["input"], layout, image)
    filter = nodes.arrange(call["filter"], call["filterLayout"], taps)
    ways = _slides(call, _sizes(call["filter"].shape, call["filterLayout"], axes))
    attributes = _attributes(ways) | {"group": call["groups"]}
    if kind == "ConvTranspose":
        call.read |= {"outputPadding", "outputSizes"}  # the output's shape says it all
        sizes = zip(
            ways,
            *(_sizes(operand.shape, layout, axes) for operand in (call["input"], call.output)),
            strict=True,
        )
        attributes["output_padding"] = [
            wanted - ((size - 1) * way.stride + way.span - way.before - way.after)
            for way, size, wanted in sizes
        ]
    return nodes.arrange(nodes.add(kind, x, filter, call["bias"], **attributes), image, layout)


def _pool(kind: str, nodes: Nodes, call: OnnxCall) -> OnnxValue:
    call.read |= {"outputShapeRounding", "outputSizes"}  # the output's shape says it all
    layout = call["layout"]
    x = nodes.arrange(call["input"], layout, "nchw")
    sizes, wanted = (_sizes(operand.shape, layout, "hw") for operand in (call["input"], call.output))
    ways = _slides(call, call["windowDimensions"] or sizes)

    # Runtimes differ on a last window that starts past the input, so they are given room for none.
    kept = list(map(_starting_before_end, ways, sizes, wanted))
    ends = [(count - 1) * way.stride + way.span - way.before for way, count in zip(ways, kept, strict=True)]
    excess = [end - size for end, size in zip(ends, sizes, strict=True)]
    rounds_up = any(more > way.after for way, more in zip(ways, excess, strict=True))
    if rounds_up and min(excess) < 0:
        x = nodes.add("Slice", x, [0, 0], ends, [2, 3])
    trimmed = [
        replace(way, after=min(way.after, max(more, 0))) for way, more in zip(ways, excess, strict=True)
    ]
    y = nodes.add(kind, x, ceil_mode=int(rounds_up), **_attributes(trimmed))

    # In WebNN, a window that holds only padding gives 0.
    rows, columns = map(_reaches_input, ways, sizes, kept)
    if not (rows.all() and columns.all()):
        y = nodes.add("Where", np.outer(rows, columns), y, filled(0, y.data_type), gives=y.data_type)
    if kept != wanted:
        y = nodes.add("Pad", y, [0, 0, 0, 0, 0, 0, wanted[0] - kept[0], wanted[1] - kept[1]])
    return nodes.arrange(y, "nchw", layout)


def _starting_before_end(way: Slide, size: int, windows: int) -> int:
    return min(windows, math.ceil((way.before + size) / way.stride))


def _reaches_input(way: Slide, size: int, windows: int) -> Array:
    reaches = np.zeros(windows, bool)
    for outputs, _, _ in way.runs(size, windows):
        reaches[outputs] = True
    return reaches


def _resample(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    call.read |= {"scales", "sizes"}  # the output's shape says it all
    axes = sorted(call["axes"] or [2, 3])
    # Runtimes blend along the last two axes only.
    order = [axis for axis in range(call["input"].rank) if axis not in axes] + axes
    mode = call.choice("mode", {"nearest-neighbor": "nearest", "linear": "linear"})
    sizes = [call.output.shape[axis] for axis in order]
    resized = nodes.add("Resize", nodes.transpose(call["input"], order), None, None, sizes, mode=mode)
    return nodes.transpose_back(resized, order)


TRANSLATORS: dict[str, Translator] = {
    "conv2d": partial(_convolution, "Conv", "nchw", "oihw"),
    "conv3d": partial(_convolution, "Conv", "ncdhw", "oidhw"),
    "convTranspose2d": partial(_convolution, "ConvTranspose", "nchw", "iohw"),
    "averagePool2d": partial(_pool, "AveragePool"),
    "l2Pool2d": partial(_pool, "LpPool"),
    "maxPool2d": partial(_pool, "MaxPool"),
    "resample2d": _resample,
}
