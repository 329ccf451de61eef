"""The kernels that do not sum, against ONNX Runtime on seeded random shapes and options."""

from functools import partial

import numpy as np
import pytest
from on_onnxruntime import on_onnxruntime

from opspec import evaluate
from opspec_check.numerics.distances import ulp_distances

DRAWS = 6
FLOATS = ["float32", "float16"]
COMPARISONS = ["equal", "notEqual", "greater", "greaterOrEqual", "lesser", "lesserOrEqual"]


@pytest.fixture(scope="module")
def onnx(needs, model):
    needs("onnx", "onnxruntime")
    return partial(on_onnxruntime, model)


@pytest.fixture(scope="module")
def same(onnx):
    """`same("add", a, b)` holds the kernel to ONNX Runtime, exactly."""

    def compare(op, *arguments, **options):
        results = [run(op, *arguments, **options) for run in (evaluate, onnx)]
        for pair in zip(*(it if isinstance(it, list) else [it] for it in results), strict=True):
            np.testing.assert_array_equal(*pair, strict=True)

    return compare


class Draw:
    def __init__(self, seed, data_type):
        self.rng, self.data_type = np.random.default_rng(seed), data_type

    def integers(self, low, high, count=None):
        """Both ends are included."""
        return self.rng.integers(low, high, count, endpoint=True).tolist()

    def shape(self, least_rank=0):
        return self.integers(1, 4, self.integers(least_rank, 4))

    def tensor(self, shape):
        if self.data_type in FLOATS:
            return self.rng.uniform(-4, 4, shape).astype(self.data_type)
        return self.rng.choice([-9, -4, -1, 1, 2, 7], shape).astype(self.data_type)

    def broadcasting_to(self, shape):
        return self.tensor([size if self.integers(0, 2) else 1 for size in shape[self.integers(0, 1) :]])

    def tensor_and_axis(self):
        x = self.tensor(self.shape(1))
        return x, self.integers(0, x.ndim - 1)


def draws(data_type):
    return [Draw(seed, data_type) for seed in range(DRAWS)]


def close(ours, theirs):
    """ONNX Runtime's functions are approximations, good in absolute terms where they are near 0."""
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    near = ulp_distances(ours, theirs, ours.dtype.name) <= (2 if ours.dtype == "float16" else 8)
    assert (near | np.isclose(ours, theirs, rtol=0, atol=1e-6)).all()


@pytest.mark.parametrize("data_type", FLOATS)
@pytest.mark.parametrize("op", ["abs", "neg", "sign", "ceil", "floor", "roundEven", "relu", "identity"])
def test_exact_functions(same, op, data_type):
    same(op, np.arange(-4, 4, 0.25, data_type))


@pytest.mark.parametrize("data_type", FLOATS)
@pytest.mark.parametrize(
    "op",
    [
        *("reciprocal", "sqrt", "exp", "log", "sin", "cos", "tan", "erf", "elu", "gelu", "hardSigmoid"),
        *("hardSwish", "leakyRelu", "linear", "sigmoid", "softplus", "softsign", "tanh"),
    ],
)
def test_rounded_functions(onnx, model, op, data_type):
    for draw in draws(data_type)[:3]:
        x = draw.tensor([50, *draw.shape()])
        options = {name: draw.integers(-16, 16) / 8 for name in model.op(op).options if name != "label"}
        close(evaluate(op, x, **options), onnx(op, x.astype("float32"), **options).astype(x.dtype))


@pytest.mark.parametrize("data_type", [*FLOATS, "int32", "int64"])
@pytest.mark.parametrize("op", [*("add", "sub", "mul", "div", "max", "min"), *COMPARISONS])
def test_binary(same, op, data_type):
    for draw in draws(data_type)[:3]:
        shape = draw.shape()
        same(op, draw.broadcasting_to(shape), draw.broadcasting_to(shape))


def test_logic(same):
    a, b = np.uint8([[0], [1], [200]]), np.uint8([0, 1, 6])
    for op in ("logicalAnd", "logicalOr", "logicalXor"):
        same(op, a, b)
    same("logicalNot", b)


@pytest.mark.parametrize("data_type", FLOATS)
def test_other_pointwise_ops(onnx, same, data_type):
    special = np.array([np.nan, np.inf, -np.inf, 0, 65504], data_type)
    for op in ("isNaN", "isInfinite", "clamp"):
        same(op, special)
    for draw in draws(data_type):
        x = draw.tensor(draw.shape())
        other, condition = draw.broadcasting_to(x.shape), np.asarray(draw.broadcasting_to(x.shape) > 0)
        low, high = np.sort(draw.tensor([2]))
        close(evaluate("pow", abs(x), other), onnx("pow", abs(x), other))
        same("prelu", x, other)
        same("prelu", other, x)
        same("clamp", x, minValue=low, maxValue=high)
        same("where", condition.view("uint8"), x, other)
        for name in ("float32", "int8", "int64", "float16"):
            same("cast", x, name)


@pytest.mark.parametrize("data_type", [*FLOATS, "int32"])
def test_shapes(same, data_type):
    for draw in draws(data_type):
        x, axis = draw.tensor_and_axis()
        same("transpose", x)
        same("transpose", x, permutation=draw.rng.permutation(x.ndim))
        same("reshape", x, x.shape[::-1])
        same("expand", draw.broadcasting_to(x.shape), x.shape)
        same("tile", x, draw.integers(1, 3, x.ndim))
        same("squeeze", x, [])
        same("unsqueeze", x, draw.rng.permutation(x.ndim + 2)[:2])
        same("flatten", x, axis)


@pytest.mark.parametrize("data_type", [*FLOATS, "int64"])
def test_cutting_and_joining(same, data_type):
    for draw in draws(data_type):
        x, axis = draw.tensor_and_axis()
        sizes = draw.integers(1, 3, 3)
        parts = [draw.tensor([*x.shape[:axis], size, *x.shape[axis + 1 :]]) for size in sizes]
        whole = np.concatenate(parts, axis)
        same("concat", parts, axis)
        same("split", whole, sizes, axis=axis)
        starts = draw.integers(0, np.subtract(whole.shape, 1))
        ends, strides = draw.integers(np.add(starts, 1), whole.shape), draw.integers(1, 3, x.ndim)
        same("slice", whole, starts, np.subtract(ends, starts), strides=strides)
        same("reverse", x, axes=[axis])


@pytest.mark.parametrize("data_type", FLOATS)
def test_padding_and_triangles(same, data_type):
    for draw in draws(data_type):
        x, value = draw.tensor(draw.shape(2)), draw.tensor([])
        before, after = (draw.integers(0, np.subtract(x.shape, 1)) for _ in range(2))
        for mode in ("constant", "edge", "reflection"):
            same("pad", x, before, after, mode=mode, value=value)
        for upper in (False, True):
            same("triangular", x, upper=upper, diagonal=draw.integers(-3, 3))


@pytest.mark.parametrize("data_type", [*FLOATS, "int32"])
def test_indexing(same, data_type):
    for draw in draws(data_type):
        x, axis = draw.tensor_and_axis()
        size = x.shape[axis]
        same("gather", x, np.asarray(draw.rng.integers(-2 * size, 2 * size, draw.shape())), axis=axis)

        # Distinct indices, since the order of writes to one place is open. Some count from the end.
        indices = draw.rng.random(x.shape).argsort(axis).take(range(draw.integers(1, size)), axis)
        indices -= size * draw.rng.integers(0, 2, indices.shape)
        same("gatherElements", x, indices, axis=axis)
        same("scatterElements", x, indices, draw.tensor(indices.shape), axis=axis)

        leading = x.shape[: axis + 1]
        indices = draw.rng.permutation(list(np.ndindex(leading)))[:3]
        indices -= leading * draw.rng.integers(0, 2, indices.shape)
        same("gatherND", x, indices)
        same("scatterND", x, indices, draw.tensor([len(indices), *x.shape[axis + 1 :]]))

        for op in ("argMin", "argMax"):
            same(op, x, axis, keepDimensions=bool(draw.integers(0, 1)))


@pytest.mark.parametrize("data_type", FLOATS)
def test_resample2d(onnx, data_type):
    for draw in draws(data_type):
        x, axes = draw.tensor(draw.integers(1, 6, 4)), draw.rng.permutation(4)[:2].tolist()
        for mode in ("nearest-neighbor", "linear"):
            options = {"mode": mode, "axes": axes, "sizes": draw.integers(1, 9, 2)}
            actual, expected = (
                evaluate("resample2d", x, **options),
                onnx("resample2d", np.float32(x), **options),
            )
            np.testing.assert_allclose(actual, expected, rtol=np.finfo(data_type).eps, atol=4e-6)


@pytest.mark.parametrize("integer_type", ["int8", "uint8"])
@pytest.mark.parametrize("data_type", FLOATS)
def test_blockwise_quantization(same, data_type, integer_type):
    for draw in draws(data_type):
        shape = draw.shape(2)
        scale = draw.rng.uniform(0.01, 0.1, shape).astype(data_type)
        zero = draw.rng.integers(0, 100, shape).astype(integer_type)
        x = draw.tensor(np.multiply(shape, draw.integers(1, 3, len(shape))))
        same("quantizeLinear", x, scale, zero)
        same("dequantizeLinear", evaluate("quantizeLinear", x, scale, zero), scale, zero)
