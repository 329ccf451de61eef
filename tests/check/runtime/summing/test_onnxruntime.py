"""Kernels and decompositions against ONNX Runtime, on seeded shapes and options."""

import numpy as np
import pytest
from on_onnxruntime import on_onnxruntime

from opspec_check.runtime.errors import NotExecuted

REDUCTIONS = ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Product", "Sum", "SumSquare"]
OPS = [
    *("matmul", "gemm", "conv2d", "conv3d", "convTranspose2d", "averagePool2d", "l2Pool2d", "maxPool2d"),
    *(f"reduce{name}" for name in REDUCTIONS),
    *("cumulativeSum", "softmax", "batchNormalization", "instanceNormalization", "layerNormalization"),
    *("gru", "gruCell", "lstm", "lstmCell"),
]


@pytest.fixture(autouse=True)
def _onnx(needs):
    needs("onnx", "onnxruntime")


def reference(model, trial):
    single = trial.astype(np.float32)
    result = on_onnxruntime(model, trial.op, *single.arguments, **single.options)
    return result if isinstance(result, list) else [result]


def without_output_peephole(trial):
    if (peepholes := trial.options.get("peepholeWeight")) is not None:
        np.split(peepholes, 3, axis=-1)[1][...] = 0
    return trial


@pytest.mark.parametrize("op", OPS)
def test_agrees_with_onnx_runtime(model, trials, op):
    ways = ["kernel", "decomposition"] if model.op(op).definition.decomposition else ["kernel"]
    for index, drawn in enumerate(trials(op, 16 if op.startswith("reduce") else 40)):
        # float16 must be the float32 result of the same values, rounded: within half an ULP, and a little.
        dtype, relative = [(np.float32, 1e-5), (np.float16, 5e-4)][index % 2]
        trial = without_output_peephole(drawn).astype(dtype)
        expected = reference(model, trial)
        for via in ways:
            for got, wanted in zip(trial.run(model, via), expected, strict=True):
                assert (got.dtype, got.shape) == (dtype, wanted.shape), (via, trial)
                np.testing.assert_allclose(got, wanted, relative, 1e-5, err_msg=f"{via} {trial}")


def test_the_output_peephole_sees_the_old_cell_state_which_onnx_cannot_say(model, trials):
    for drawn in trials("lstmCell", 10):
        x, weight, recurrent_weight, hidden, old, size = drawn.arguments
        drawn.arguments = [x[:1], weight, recurrent_weight, hidden[:1], old[:1], size]
        peepholes, bias = np.linspace(0.5, 2, 3 * size, dtype=np.float32), np.zeros(4 * size, np.float32)
        trial = drawn.with_options(layout="iofg", peepholeWeight=peepholes, bias=bias)
        ours = trial.run(model)
        with pytest.raises(NotExecuted, match="output peephole"):
            reference(model, trial)

        # With one row, the peephole's term for the old state can go to ONNX as a bias.
        bias[size : 2 * size] = peepholes[size : 2 * size] * old[0]
        for got, wanted in zip(ours, reference(model, without_output_peephole(trial)), strict=True):
            np.testing.assert_allclose(got, wanted, 1e-5, 1e-5)
