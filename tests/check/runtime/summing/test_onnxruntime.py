"""Kernels and decompositions against ONNX Runtime, on seeded shapes and options.

Each function below states a WebNN op as an ONNX one, and only rearranges data to do so.
"""

import math
from functools import partial

import numpy as np
import pytest
from onnx_node import onnx_op


@pytest.fixture(autouse=True)
def _onnx(needs):
    needs("onnx", "onnxruntime")


def move(x, layout, wanted):
    return np.einsum(f"{layout}->{wanted}", x)


def gemm(a, b, c=None, alpha=1, beta=1, aTranspose=False, bTranspose=False):
    return onnx_op(
        "Gemm", [a, b, c], alpha=float(alpha), beta=float(beta), transA=aTranspose, transB=bTranspose
    )


def convolution(
    kind, image, taps, x, filter, *, groups, inputLayout, filterLayout, padding=None, bias=None, **rest
):
    y = onnx_op(
        kind,
        [move(x, inputLayout, image), move(filter, filterLayout, taps), bias],
        group=groups,
        pads=padding and padding[::2] + padding[1::2],
        output_padding=rest.pop("outputPadding", None),
        **rest,
    )
    return move(y, image, inputLayout)


def pool(kind, x, *, layout, windowDimensions, outputShapeRounding, padding=(0, 0, 0, 0), **rest):
    x = move(x, layout, "nchw")
    pads, ceil = [*padding[::2], *padding[1::2]], outputShapeRounding == "ceil"
    attributes = {"kernel_shape": windowDimensions, "pads": pads, "ceil_mode": ceil, **rest}
    elements = onnx_op("LpPool", [np.ones_like(x)], **attributes)
    y = np.where(elements > 0, onnx_op(kind, [x], **attributes), 0)
    # ONNX drops a last window that starts past the input. WebNN keeps it, and WPT expects 0 there.
    missing = []
    for i, taps in enumerate(windowDimensions):
        room = x.shape[2 + i] + pads[i] + pads[2 + i] - (taps - 1) * rest.get("dilations", [1, 1])[i] - 1
        size = 1 + getattr(math, outputShapeRounding)(room / rest.get("strides", [1, 1])[i])
        missing.append((0, size - y.shape[2 + i]))
    return move(np.pad(y, [(0, 0), (0, 0), *missing]), "nchw", layout)


def reduce(kind, x, axes=None, keepDimensions=False):
    # A leading axis of 1 lets ONNX Runtime reduce over none of the real ones.
    axes = [0, *(axis + 1 for axis in (range(x.ndim) if axes is None else axes))]
    y = onnx_op(kind, [x[None], np.array(axes)], keepdims=keepDimensions)
    return y[0] if keepDimensions else y


def affine(scale, bias, shape):
    return [np.full(shape, absent, np.float32) if x is None else x for x, absent in ((scale, 1), (bias, 0))]


def batch_normalization(x, mean, variance, axis, scale=None, bias=None, **rest):
    inputs = [np.moveaxis(x, axis, 0)[None], *affine(scale, bias, mean.shape), mean, variance]
    return np.moveaxis(onnx_op("BatchNormalization", inputs, **rest)[0], 0, axis)


def instance_normalization(x, layout, scale=None, bias=None, **rest):
    x = move(x, layout, "nchw")
    return move(
        onnx_op("InstanceNormalization", [x, *affine(scale, bias, x.shape[1])], **rest), "nchw", layout
    )


def layer_normalization(x, axes=None, scale=None, bias=None, **rest):
    axes = list(range(1, x.ndim)) if axes is None else axes
    order = [*(axis for axis in range(x.ndim) if axis not in axes), *axes]
    moved, size = x.transpose(order), math.prod(x.shape[axis] for axis in axes)
    inputs = [moved.reshape(-1, size), *(v.ravel() for v in affine(scale, bias, size))]
    return onnx_op("LayerNormalization", inputs, **rest).reshape(moved.shape).transpose(np.argsort(order))


def recurrent(kind, x, weight, recurrent_weight, steps, hidden, **options):
    order, usual = {"GRU": ("zrn", ["sigmoid", "tanh"]), "LSTM": ("iofg", ["sigmoid", "tanh", "tanh"])}[kind]

    def gates(packed):
        packed = np.zeros(weight.shape[:2], np.float32) if packed is None else packed
        parts = dict(zip(options.get("layout", order), np.split(packed, len(order), axis=1), strict=True))
        return np.concatenate([parts[gate] for gate in order], axis=1)

    biases = np.concatenate([gates(options.get(name)) for name in ("bias", "recurrentBias")], axis=1)
    inputs = [x, gates(weight), gates(recurrent_weight), biases, None, options.get("initialHiddenState")]
    inputs += [options.get("initialCellState"), options.get("peepholeWeight")] if kind == "LSTM" else []
    sequence, *states = onnx_op(
        kind,
        inputs,
        outputs=len(order) - 1,
        hidden_size=hidden,
        direction={"backward": "reverse", "both": "bidirectional"}.get(options.get("direction"), "forward"),
        activations=[name.title() for name in options.get("activations", usual)] * len(weight),
        linear_before_reset=options.get("resetAfter", True) if kind == "GRU" else None,
    )
    return [*states, sequence] if options.get("returnSequence") else states


def cell(kind, x, weight, recurrent_weight, *rest, **options):
    *states, hidden = rest
    options |= dict(zip(["initialHiddenState", "initialCellState"], states, strict=False))
    options = {name: v[None] if isinstance(v, np.ndarray) else v for name, v in options.items()}
    return [
        y[0] for y in recurrent(kind, x[None], weight[None], recurrent_weight[None], 1, hidden, **options)
    ]


def cumulative_sum(x, axis, exclusive=False, reversed=False):
    return onnx_op("CumSum", [x, np.array(axis)], exclusive=exclusive, reverse=reversed)


REDUCTIONS = ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Sum", "SumSquare"]
REFERENCES = {
    "matmul": lambda a, b: onnx_op("MatMul", [a, b]),
    "gemm": gemm,
    "conv2d": partial(convolution, "Conv", "nchw", "oihw"),
    "conv3d": partial(convolution, "Conv", "ncdhw", "oidhw"),
    "convTranspose2d": partial(convolution, "ConvTranspose", "nchw", "iohw"),
    "averagePool2d": partial(pool, "AveragePool"),
    "l2Pool2d": partial(pool, "LpPool"),
    "maxPool2d": partial(pool, "MaxPool"),
    **{f"reduce{name}": partial(reduce, f"Reduce{name}") for name in REDUCTIONS},
    "reduceProduct": partial(reduce, "ReduceProd"),
    "cumulativeSum": cumulative_sum,
    "softmax": lambda x, axis: onnx_op("Softmax", [x], axis=axis),
    "batchNormalization": batch_normalization,
    "instanceNormalization": instance_normalization,
    "layerNormalization": layer_normalization,
    "gru": partial(recurrent, "GRU"),
    "gruCell": partial(cell, "GRU"),
    "lstm": partial(recurrent, "LSTM"),
    "lstmCell": partial(cell, "LSTM"),
}


def reference(trial):
    single = trial.astype(np.float32)
    result = REFERENCES[trial.op](*single.arguments, **single.options)
    return result if isinstance(result, list) else [result]


def without_output_peephole(trial):
    if (peepholes := trial.options.get("peepholeWeight")) is not None:
        np.split(peepholes, 3, axis=-1)[1][...] = 0
    return trial


@pytest.mark.parametrize("op", REFERENCES)
def test_agrees_with_onnx_runtime(model, trials, op):
    ways = ["kernel", "decomposition"] if model.op(op).definition.decomposition else ["kernel"]
    for index, drawn in enumerate(trials(op, 16 if op.startswith("reduce") else 40)):
        # float16 must be the float32 result of the same values, rounded: within half an ULP, and a little.
        dtype, relative = [(np.float32, 1e-5), (np.float16, 5e-4)][index % 2]
        trial = without_output_peephole(drawn).astype(dtype)
        expected = reference(trial)
        for via in ways:
            for got, wanted in zip(trial.run(model, via), expected, strict=True):
                assert (got.dtype, got.shape) == (dtype, wanted.shape), (via, trial)
                np.testing.assert_allclose(got, wanted, relative, 1e-5, err_msg=f"{via} {trial}")


def test_the_output_peephole_differs_from_onnx_by_the_cell_state_that_it_sees(model, trials):
    for drawn in trials("lstmCell", 10):
        x, weight, recurrent_weight, hidden, old, size = drawn.arguments
        drawn.arguments = [x[:1], weight, recurrent_weight, hidden[:1], old[:1], size]
        peepholes, bias = np.linspace(0.5, 2, 3 * size, dtype=np.float32), np.zeros(4 * size, np.float32)
        trial = drawn.with_options(layout="iofg", peepholeWeight=peepholes, bias=bias)
        ours = trial.run(model)
        assert not np.allclose(ours[0], reference(trial)[0], 1e-5, 0) or not ours[0].any()

        # With one row, the peephole's term for the old state can go to ONNX as a bias.
        bias[size : 2 * size] = peepholes[size : 2 * size] * old[0]
        for got, wanted in zip(ours, reference(without_output_peephole(trial)), strict=True):
            np.testing.assert_allclose(got, wanted, 1e-5, 1e-5)
