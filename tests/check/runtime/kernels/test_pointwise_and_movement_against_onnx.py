"""The kernels that do not sum, against ONNX Runtime on seeded random shapes and options."""

import numpy as np
import pytest
from onnx_node import onnx_op

from opspec import evaluate
from opspec_check.numerics.distances import ulp_distances

DRAWS = 6
FLOATS = ["float32", "float16"]


@pytest.fixture(scope="module")
def onnx(needs):
    """`onnx("Add", a, b)` runs one node."""
    needs("onnx", "onnxruntime")
    return lambda op, *inputs, **attributes: onnx_op(op, inputs, **attributes)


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


def same(ours, theirs):
    np.testing.assert_array_equal(ours, theirs.view("uint8") if theirs.dtype == bool else theirs, strict=True)


def close(ours, theirs):
    """ONNX Runtime's functions are approximations, good in absolute terms where they are near 0."""
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    near = ulp_distances(ours, theirs, ours.dtype.name) <= (2 if ours.dtype == "float16" else 8)
    assert (near | np.isclose(ours, theirs, rtol=0, atol=1e-6)).all()


def onnx_name(op):
    renamed = {"lesser": "Less", "lesserOrEqual": "LessOrEqual", "roundEven": "Round", "prelu": "PRelu"}
    return (renamed | {"isInfinite": "IsInf"}).get(op, op[0].upper() + op[1:])


@pytest.mark.parametrize("data_type", FLOATS)
@pytest.mark.parametrize("op", ["abs", "neg", "sign", "ceil", "floor", "roundEven", "relu", "identity"])
def test_exact_functions(onnx, op, data_type):
    x = np.arange(-4, 4, 0.25, data_type)
    same(evaluate(op, x), onnx(onnx_name(op), x))


@pytest.mark.parametrize("data_type", FLOATS)
@pytest.mark.parametrize(
    "op",
    [
        *("reciprocal", "sqrt", "exp", "log", "sin", "cos", "tan", "erf", "elu", "gelu", "hardSigmoid"),
        *("hardSwish", "leakyRelu", "sigmoid", "softplus", "softsign", "tanh"),
    ],
)
def test_rounded_functions(onnx, model, op, data_type):
    for draw in draws(data_type)[:3]:
        x = draw.tensor([50, *draw.shape()])
        options = {name: draw.integers(-16, 16) / 8 for name in model.op(op).options if name != "label"}
        close(evaluate(op, x, **options), onnx(onnx_name(op), x.astype("float32"), **options).astype(x.dtype))


@pytest.mark.parametrize("data_type", [*FLOATS, "int32", "int64"])
@pytest.mark.parametrize(
    "op",
    [
        "add",
        "sub",
        "mul",
        "div",
        "max",
        "min",
        "equal",
        "greater",
        "greaterOrEqual",
        "lesser",
        "lesserOrEqual",
    ],
)
def test_binary(onnx, op, data_type):
    for draw in draws(data_type)[:3]:
        shape = draw.shape()
        a, b = draw.broadcasting_to(shape), draw.broadcasting_to(shape)
        same(evaluate(op, a, b), onnx(onnx_name(op), a, b))


def test_logic(onnx):
    a, b = np.uint8([[0], [1], [200]]), np.uint8([0, 1, 6])
    for op in ("And", "Or", "Xor"):
        same(evaluate(f"logical{op}", a, b), onnx(op, a != 0, b != 0))
    same(evaluate("logicalNot", b), onnx("Not", b != 0))
    same(evaluate("notEqual", a, b), onnx("Not", onnx("Equal", np.int32(a), np.int32(b))))


@pytest.mark.parametrize("data_type", FLOATS)
def test_other_pointwise_ops(onnx, data_type):
    special = np.array([np.nan, np.inf, -np.inf, 0, 65504], data_type)
    for op in ("isNaN", "isInfinite"):
        same(evaluate(op, special), onnx(onnx_name(op), special))
    for draw in draws(data_type):
        x = draw.tensor(draw.shape())
        other, condition = draw.broadcasting_to(x.shape), np.asarray(draw.broadcasting_to(x.shape) > 0)
        low, high = np.sort(draw.tensor([2]))
        close(evaluate("pow", abs(x), other), onnx("Pow", abs(x), other))
        same(evaluate("prelu", x, other), onnx("PRelu", x, other))
        same(evaluate("clamp", x, minValue=low, maxValue=high), onnx("Clip", x, low, high))
        same(evaluate("where", condition.view("uint8"), x, other), onnx("Where", condition, x, other))
        for name, code in {"float32": 1, "int8": 3, "int64": 7, "float16": 10}.items():
            same(evaluate("cast", x, name), onnx("Cast", x, to=code))


@pytest.mark.parametrize("data_type", [*FLOATS, "int32"])
def test_shapes(onnx, data_type):
    for draw in draws(data_type):
        x, axis = draw.tensor_and_axis()
        order, counts = draw.rng.permutation(x.ndim).tolist(), draw.integers(1, 3, x.ndim)
        small, new_axes = draw.broadcasting_to(x.shape), draw.rng.permutation(x.ndim + 2)[:2]
        same(evaluate("transpose", x), onnx("Transpose", x))
        same(evaluate("transpose", x, permutation=order), onnx("Transpose", x, perm=order))
        same(evaluate("reshape", x, x.shape[::-1]), onnx("Reshape", x, x.shape[::-1]))
        same(evaluate("expand", small, x.shape), onnx("Expand", small, x.shape))
        same(evaluate("tile", x, counts), onnx("Tile", x, counts))
        same(evaluate("squeeze", x, []), onnx("Squeeze", x))
        same(evaluate("unsqueeze", x, new_axes), onnx("Unsqueeze", x, new_axes))
        same(evaluate("flatten", x, axis), onnx("Flatten", x, axis=axis))


@pytest.mark.parametrize("data_type", [*FLOATS, "int64"])
def test_cutting_and_joining(onnx, data_type):
    for draw in draws(data_type):
        x, axis = draw.tensor_and_axis()
        sizes = draw.integers(1, 3, 3)
        parts = [draw.tensor([*x.shape[:axis], size, *x.shape[axis + 1 :]]) for size in sizes]
        whole = onnx("Concat", *parts, axis=axis)
        same(evaluate("concat", parts, axis), whole)
        theirs = onnx("Split", whole, sizes, axis=axis, outputs=3)
        for pair in zip(evaluate("split", whole, sizes, axis=axis), theirs, strict=True):
            same(*pair)
        starts = draw.integers(0, np.subtract(whole.shape, 1))
        ends, strides = draw.integers(np.add(starts, 1), whole.shape), draw.integers(1, 3, x.ndim)
        ours = evaluate("slice", whole, starts, np.subtract(ends, starts), strides=strides)
        same(ours, onnx("Slice", whole, starts, ends, None, strides))
        same(evaluate("reverse", x, axes=[axis]), onnx("Slice", x, [-1], [-99], [axis], [-1]))


@pytest.mark.parametrize("data_type", FLOATS)
def test_padding_and_triangles(onnx, data_type):
    for draw in draws(data_type):
        x, value = draw.tensor(draw.shape(2)), draw.tensor([])
        before, after = (draw.integers(0, np.subtract(x.shape, 1)) for _ in range(2))
        for ours, theirs in {"constant": "constant", "edge": "edge", "reflection": "reflect"}.items():
            padded = evaluate("pad", x, before, after, mode=ours, value=value)
            same(padded, onnx("Pad", x, before + after, value, mode=theirs))
        for upper in (False, True):
            diagonal = draw.integers(-3, 3)
            ours = evaluate("triangular", x, upper=upper, diagonal=diagonal)
            same(ours, onnx("Trilu", x, diagonal, upper=int(upper)))


@pytest.mark.parametrize("data_type", [*FLOATS, "int32"])
def test_indexing(onnx, data_type):
    for draw in draws(data_type):
        x, axis = draw.tensor_and_axis()
        size = x.shape[axis]
        indices = np.asarray(draw.rng.integers(-size, size, draw.shape()))
        same(evaluate("gather", x, indices, axis=axis), onnx("Gather", x, indices, axis=axis))

        # Distinct indices, since the order of writes to one place is open. Some count from the end.
        indices = draw.rng.random(x.shape).argsort(axis).take(range(draw.integers(1, size)), axis)
        indices -= size * draw.rng.integers(0, 2, indices.shape)
        updates = draw.tensor(indices.shape)
        same(evaluate("gatherElements", x, indices, axis=axis), onnx("GatherElements", x, indices, axis=axis))
        ours = evaluate("scatterElements", x, indices, updates, axis=axis)
        same(ours, onnx("ScatterElements", x, indices, updates, axis=axis))

        leading = x.shape[: axis + 1]
        indices = draw.rng.permutation(list(np.ndindex(leading)))[:3]
        indices -= leading * draw.rng.integers(0, 2, indices.shape)
        updates = draw.tensor([len(indices), *x.shape[axis + 1 :]])
        same(evaluate("gatherND", x, indices), onnx("GatherND", x, indices))
        same(evaluate("scatterND", x, indices, updates), onnx("ScatterND", x, indices, updates))

        for op in ("argMin", "argMax"):
            keep = draw.integers(0, 1)
            ours = evaluate(op, x, axis, keepDimensions=bool(keep), outputDataType="int64")
            same(ours, onnx(onnx_name(op), x, axis=axis, keepdims=keep))


@pytest.mark.parametrize("data_type", FLOATS)
def test_resample2d(onnx, data_type):
    for draw in draws(data_type):
        x, axes = draw.tensor(draw.integers(1, 6, 4)), draw.rng.permutation(4)[:2].tolist()
        sizes = draw.integers(1, 9, 2)
        # ONNX Runtime blends along the last two axes only.
        last = np.moveaxis(x, axes, [2, 3]).astype("float32")
        for ours, theirs in {"nearest-neighbor": "nearest", "linear": "linear"}.items():
            resized = onnx("Resize", last, None, None, [*last.shape[:2], *sizes], mode=theirs)
            expected = np.moveaxis(resized, [2, 3], axes)
            actual = evaluate("resample2d", x, mode=ours, axes=axes, sizes=sizes)
            np.testing.assert_allclose(actual, expected, rtol=np.finfo(data_type).eps, atol=4e-6)


@pytest.mark.parametrize("integer_type", ["int8", "uint8"])
@pytest.mark.parametrize("data_type", FLOATS)
def test_blockwise_quantization(onnx, data_type, integer_type):
    for draw in draws(data_type):
        shape, block = draw.shape(2), draw.integers(2, 3)
        axis = draw.integers(0, len(shape) - 1)
        shape[axis] += 1
        scale = draw.rng.uniform(0.01, 0.1, shape).astype(data_type)
        zero = draw.rng.integers(0, 100, shape).astype(integer_type)
        shape[axis] *= block
        x = draw.tensor(shape)
        quantized = onnx("QuantizeLinear", x, scale, zero, axis=axis, block_size=block)
        same(evaluate("quantizeLinear", x, scale, zero), quantized)
        restored = onnx("DequantizeLinear", quantized, scale, zero, axis=axis, block_size=block)
        same(evaluate("dequantizeLinear", quantized, scale, zero), restored)
