"""Each validation step throws, and names its cause. A tuple stands for a float32 tensor of that shape."""

import re

import numpy as np
import pytest

from opspec import evaluate
from opspec_model.snippets import snippet_of

IMAGE, VOLUME = (1, 4, 5, 5), (1, 4, 5, 5, 5)
VALID = {
    "matmul": {"a": (2, 3, 4), "b": (4, 5)},
    "gemm": {"a": (3, 4), "b": (4, 5)},
    "conv2d": {"input": IMAGE, "filter": (6, 4, 3, 3)},
    "convTranspose2d": {"input": IMAGE, "filter": (4, 6, 3, 3)},
    "conv3d": {"input": VOLUME, "filter": (6, 4, 3, 3, 3)},
    "averagePool2d": {"input": IMAGE},
    "reduceMean": {"input": (2, 3)},
    "cumulativeSum": {"input": (2, 3), "axis": 0},
    "softmax": {"input": (2, 3), "axis": 0},
    "batchNormalization": {"input": (2, 3), "mean": (3,), "variance": (3,)},
    "instanceNormalization": {"input": IMAGE},
    "layerNormalization": {"input": (2, 3, 4)},
    "gru": {
        "input": (2, 1, 3),
        "weight": (1, 6, 3),
        "recurrentWeight": (1, 6, 2),
        "steps": 2,
        "hiddenSize": 2,
    },
    "lstm": {
        "input": (2, 1, 3),
        "weight": (1, 8, 3),
        "recurrentWeight": (1, 8, 2),
        "steps": 2,
        "hiddenSize": 2,
    },
    "gruCell": {
        "input": (1, 3),
        "weight": (6, 3),
        "recurrentWeight": (6, 2),
        "hiddenState": (1, 2),
        "hiddenSize": 2,
    },
}
VALID["lstmCell"] = VALID["gruCell"] | {"weight": (8, 3), "recurrentWeight": (8, 2), "cellState": (1, 2)}

WINDOW = [
    ({"padding": [1, 1]}, "`padding` does not have"),
    ({"strides": [1]}, "`strides` does not have"),
    ({"strides": [1, 0]}, "`strides` does not have"),
    ({"dilations": []}, "`dilations` does not have"),
    ({"dilations": [0, 1]}, "`dilations` does not have"),
    ({"input": (4, 5, 5)}, "its rank must be"),
]
CONVOLUTION = [*WINDOW, ({"groups": 0}, "`groups` is 0"), ({"bias": (4,)}, "must have [6]")]
RECURRENT = [
    ({"hiddenSize": 0}, "not a valid dimension"),
    ({"hiddenSize": 2**29}, "not a valid dimension"),
    ({"hiddenSize": 3}, "weight has the shape"),
    ({"activations": ["relu"]}, "`activations` does not have"),
    ({"activations": ["relu", "gelu"]}, "must be one of"),
]
SEQUENCE = [
    ({"steps": 0}, "input has the shape"),
    ({"direction": "both"}, "weight has the shape"),
    ({"recurrentWeight": (1, 6, 3)}, "recurrentWeight has the shape"),
    ({"bias": (1, 2)}, "bias has the shape"),
    ({"recurrentBias": (2, 6)}, "recurrentBias has the shape"),
    ({"initialHiddenState": (1, 2, 2)}, "must have [1, 1, 2]"),
]
CELL = [({"hiddenState": (2, 2)}, "must have [1, 2]"), ({"bias": (2,)}, "bias has the shape")]
AXES = [({"axes": [0, 0]}, "`axes` has a repeated item"), ({"axes": [3]}, "not less than the rank")]
INVALID = {
    "matmul": [
        ({"b": (3, 5)}, "must have [4, 5]"),
        ({"b": (3, 4, 5)}, "cannot be broadcast"),
        ({"b": (4,)}, "its rank must be"),
        ({"b": np.ones((4, 5), np.float16)}, "b is float16, but a is float32"),
        ({"a": (2**15, 4), "b": (4, 2**15)}, "past the limit"),
    ],
    "gemm": [
        ({"aTranspose": True}, "must have [3, 5]"),
        ({"bTranspose": True}, "must have [4, 4]"),
        ({"c": (3,)}, "`c` cannot be broadcast"),
        ({"a": (1, 4), "c": (3, 5)}, "`c` cannot be broadcast"),
    ],
    "conv2d": [
        *CONVOLUTION,
        ({"groups": 2}, "times as many channels"),
        ({"groups": 4, "filter": (6, 1, 3, 3)}, "output channels is not a multiple"),
        ({"dilations": [3, 1]}, "not a valid dimension"),
        ({"padding": [2**31, 0, 0, 0]}, "not a valid dimension"),
        ({"padding": [2**20] * 4}, "past the limit"),
    ],
    "convTranspose2d": [
        *CONVOLUTION,
        ({"outputPadding": [0]}, "`outputPadding` does not have"),
        ({"outputPadding": [1, 0]}, "not less than its stride"),
        ({"outputSizes": [7]}, "`outputSizes` does not have"),
        ({"outputSizes": [6, 7]}, "an item of `outputSizes`"),
        ({"outputSizes": [11, 13], "strides": [2, 2]}, "an item of `outputSizes`"),
        ({"filter": (3, 6, 3, 3)}, "differ in their number"),
        ({"groups": 3}, "input channels is not a multiple"),
        ({"padding": [4, 3, 0, 0]}, "not a valid dimension"),
        ({"strides": [2**20] * 2}, "past the limit"),
    ],
    "conv3d": [
        *CONVOLUTION,
        ({"groups": 2}, "must have [6, 2, 3, 3, 3]"),
        ({"groups": 4}, "not a multiple"),
        ({"dilations": [3, 1, 1]}, "not a valid dimension"),
    ],
    "averagePool2d": [
        *WINDOW,
        ({"windowDimensions": [0, 1]}, "`windowDimensions` does not have"),
        ({"windowDimensions": [6, 1]}, "not a valid dimension"),
        ({"outputSizes": [1]}, "`outputSizes` is neither"),
        ({"windowDimensions": [2, 2], "strides": [2, 2], "outputSizes": [2, 3]}, "`outputSizes` is neither"),
        ({"padding": [2**20] * 4}, "past the limit"),
    ],
    "reduceMean": [
        *AXES,
        ({"input": np.ones(2, np.int32)}, "input is int32"),
        ({"axes": [-1]}, "in the range"),
    ],
    "cumulativeSum": [
        ({"axis": 2}, "not less than the rank"),
        ({"axis": -1}, "not less than the rank"),  # without [EnforceRange], it wraps
        ({"input": np.ones(2, np.int32), "accumulatorType": "float32"}, "is for floats"),
    ],
    "softmax": [
        ({"axis": 2}, "not less than the rank"),
        ({"accumulatorType": "int32"}, "must be float16 or"),
    ],
    "batchNormalization": [
        ({"axis": 2}, "not less than the rank"),
        *(({name: (2,)}, f"{name} has the shape") for name in ("mean", "variance", "scale", "bias")),
    ],
    "instanceNormalization": [
        ({"scale": (5,)}, "must have [4]"),
        ({"layout": "nhwc", "bias": (4,)}, "have [5]"),
    ],
    "layerNormalization": [
        *AXES,
        ({"scale": (4,)}, "must have [3, 4]"),
        ({"axes": [2, 1], "bias": (3, 4)}, "must have [4, 3]"),
    ],
    "gru": RECURRENT + SEQUENCE,
    "gruCell": RECURRENT + CELL,
    "lstm": [
        *RECURRENT,
        *SEQUENCE,
        ({"peepholeWeight": (1, 8)}, "must have [1, 6]"),
        ({"initialCellState": (2, 1, 2)}, "must have [1, 1, 2]"),
    ],
    "lstmCell": [
        *RECURRENT,
        *CELL,
        ({"peepholeWeight": (8,)}, "have [6]"),
        ({"cellState": (1, 3)}, "have [1, 2]"),
    ],
}


def call(op, values):
    return evaluate(
        op, **{k: np.ones(v, np.float32) if isinstance(v, tuple) else v for k, v in values.items()}
    )


@pytest.mark.parametrize("op", INVALID)
def test_one_change_makes_a_valid_call_throw(op):
    call(op, VALID[op])
    for change, cause in INVALID[op]:
        with pytest.raises(TypeError, match=re.escape(cause)):
            call(op, VALID[op] | change)


def test_decompositions_of_summing_ops_fit_the_specs_80_columns(model):
    ops = [op for op in model.ops.values() if op.definition.accumulates and op.definition.decomposition]
    assert [line for op in ops for line in snippet_of(model, op).text.split("\n") if len(line) > 80] == []
