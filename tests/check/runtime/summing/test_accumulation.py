"""What each op holds at its accumulator's precision."""

import itertools
import tracemalloc

import numpy as np
import pytest

from opspec import Accumulator, evaluate
from opspec_check.numerics.profile import Profile
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.kernels import windows

SUMMING = [
    *["matmul", "gemm", "conv2d", "convTranspose2d", "conv3d", "averagePool2d", "l2Pool2d", "softmax"],
    *[
        "reduceL1",
        "reduceL2",
        "reduceLogSum",
        "reduceLogSumExp",
        "reduceMean",
        "reduceSum",
        "reduceSumSquare",
    ],
    *["cumulativeSum", "instanceNormalization", "layerNormalization", "gru", "gruCell", "lstm", "lstmCell"],
]
HALF = Accumulator("float16")
half = np.float16


def bits(arrays):
    return [(array.shape, array.tobytes()) for array in arrays]


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(half)


def in_sequence(terms):
    """numpy's float16 scalars round after every operation."""
    total = half(0)
    for term in terms:
        total = total + term
    return total


def test_exactly_the_ops_that_sum_take_the_option(model):
    today = model.with_proposals(["accumulation-precision", "conv3d"])
    assert sorted(name for name, op in today.ops.items() if "accumulatorType" in op.options) == sorted(
        SUMMING
    )


@pytest.mark.parametrize("mode", ["float16", "float16,pairwise,fused,toward-zero,flush"])
@pytest.mark.parametrize("op", SUMMING)
def test_asking_for_float32_is_the_same_as_casting(model, trials, op, mode):
    builder = Builder(model, Profile(Accumulator.parse(mode)))
    option_mattered = False
    for drawn in trials(op, 6, scale=8):
        trial = drawn.astype(half)
        asked = [y.data for y in trial.with_options(accumulatorType="float32").call(builder)]
        wide = trial.call(builder, prepare=lambda x: builder.call("cast", x, "float32"))
        assert bits(asked) == bits(builder.call("cast", y, "float16").data for y in wide), trial
        option_mattered |= bits(asked) != bits(y.data for y in trial.call(builder))
    assert option_mattered


@pytest.mark.parametrize("op", SUMMING)
def test_the_result_is_held_in_the_accumulator_whatever_the_operands_type(model, trials, op):
    literal = Profile(HALF, honours_input_type=False)
    for drawn in trials(op, 3):
        narrow = drawn.astype(half).run(model, profile=literal)
        single = drawn.astype(half).astype(np.float32).run(model, profile=literal)
        assert bits(single) == bits(y.astype(np.float32) for y in narrow), drawn


def test_gemm_rounds_after_the_sum_and_after_each_scaling():
    a, b, c = normal(3, 40), normal(40, 2), normal(2)
    expected = [
        [in_sequence(row * column) * half(0.75) + half(3) * c[n] for n, column in enumerate(b.T)] for row in a
    ]
    assert evaluate("gemm", a, b, c=c, alpha=0.75, beta=3, accumulator=HALF).tolist() == expected


def test_conv2d_sums_by_channel_row_and_column_and_then_adds_the_bias():
    x, filter, bias = normal(1, 5, 4, 4), normal(2, 5, 3, 3), normal(2)
    padded, got = (
        np.pad(x[0], 1)[1:-1],
        evaluate("conv2d", x, filter, bias=bias, padding=[1] * 4, accumulator=HALF),
    )
    for o, row, column in np.ndindex(2, 4, 4):
        products = padded[:, row : row + 3, column : column + 3] * filter[o]
        assert got[0, o, row, column] == in_sequence([*products.ravel(), bias[o]])


def test_layer_normalization_rounds_each_statistic():
    x = normal(50)
    centred = x - in_sequence(x) / half(50)
    expected = centred / np.sqrt(in_sequence(centred * centred) / half(50) + half(0.125))
    assert bits([evaluate("layerNormalization", x, axes=[0], epsilon=0.125, accumulator=HALF)]) == bits(
        [expected]
    )


@pytest.mark.parametrize(
    ("op", "x", "narrow", "wide"),
    [
        ("reduceSum", np.ones(4096), 2048, 4096),
        ("reduceMean", np.full(4096, 100), np.inf, 100),
        ("reduceL2", [300, 400], np.inf, 500),
        ("reduceLogSumExp", np.zeros(4096), half(np.log(2048)), half(np.log(4096))),
        ("averagePool2d", np.ones((1, 1, 64, 64)), 0.5, 1),
        ("l2Pool2d", np.full((1, 1, 1, 2), 204), np.inf, 288.5),
    ],
)
def test_known_results_of_a_float16_sum(op, x, narrow, wide):
    x = np.array(x, half)
    assert evaluate(op, x, accumulator=HALF).item() == narrow
    assert evaluate(op, x, accumulator=HALF, accumulatorType="float32").item() == wide
    assert evaluate(op, x).item() == wide


@pytest.mark.parametrize(
    "x", [[-np.inf, -np.inf], [np.inf, 1], [np.inf, np.inf], [60000, -60000], [np.nan, 1]]
)
def test_log_sum_exp_keeps_its_extremes_with_an_accumulator(x):
    np.testing.assert_equal(evaluate("reduceLogSumExp", np.array(x, half), accumulator=HALF), np.max(x))


def test_log_sum_exp_is_accurate_near_zero():
    assert evaluate("reduceLogSumExp", np.array([0, -40], np.float32)) == np.float32(np.exp(-40))


def test_a_long_product_leaves_float64_and_comes_back():
    x = np.repeat(np.float32([2**100, 2**-100, 3]), [700, 700, 2])
    assert evaluate("reduceProduct", x) == 9


def test_the_cell_state_keeps_the_accumulators_precision_between_steps():
    # Every gate is 1, so each step adds 1 to a cell state that starts where float16 counts in twos.
    x, weight, recurrent = np.ones((8, 1, 1), half), np.ones((1, 4, 1), half), np.zeros((1, 4, 1), half)
    options = {
        "activations": ["relu"] * 3,
        "initialCellState": np.full((1, 1, 1), 2048, half),
        "accumulator": HALF,
    }
    assert evaluate("lstm", x, weight, recurrent, 8, 1, **options)[1] == 2048
    assert evaluate("lstm", x, weight, recurrent, 8, 1, **options, accumulatorType="float32")[1] == 2056


@pytest.mark.parametrize("op", ["conv2d", "convTranspose2d", "averagePool2d"])
def test_the_size_of_the_pieces_changes_no_bit(model, trials, monkeypatch, op):
    calls = [trial.astype(half) for trial in trials(op, 4)]
    whole = [bits(trial.run(model, profile=Profile(HALF))) for trial in calls]
    monkeypatch.setattr(windows, "_ELEMENTS_AT_ONCE", 40)
    assert [bits(trial.run(model, profile=Profile(HALF))) for trial in calls] == whole


@pytest.mark.parametrize(
    ("op", "arguments", "options"),
    [("conv2d", [np.ones((1, 1, 32, 32), half)], {}), ("averagePool2d", [], {"windowDimensions": [32, 32]})],
)
def test_windows_are_never_all_copied_at_once(op, arguments, options):
    x = np.ones((1, 1, 200, 200), half)
    tracemalloc.start()
    evaluate(op, x, *arguments, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 169 * 169 * 32 * 32 * x.itemsize / 2


def test_padding_is_never_stored():
    far = {"padding": [2**30] * 4, "strides": [2**30] * 2}
    y = evaluate("conv2d", np.full((1, 1, 1, 1), 3, half), np.full((1, 1, 1, 1), 2, half), **far)
    assert y[0, 0].tolist() == [[0, 0, 0], [0, 6, 0], [0, 0, 0]]


def test_runs_cover_exactly_the_taps_inside_the_input():
    for size, taps, stride, dilation, before in itertools.product(
        [1, 4], [1, 3], [1, 3], [1, 2, 5], [-2, 0, 7]
    ):
        way = windows.Slide(taps, stride, dilation, before)
        found = [
            (o, t) for run, inside, _ in way.runs(size, 9) for o in range(9)[run] for t in range(taps)[inside]
        ]
        assert found == [
            (o, t) for o, t in np.ndindex(9, taps) if 0 <= o * stride + t * dilation - before < size
        ]
