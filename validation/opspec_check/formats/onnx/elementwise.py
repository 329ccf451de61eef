"""Ops that work element by element, and quantization."""

import math
from functools import partial

import numpy as np

from opspec_check.formats.onnx.nodes import BOOL, Nodes, OnnxCall, OnnxValue, Translator, filled

_UNARY = (
    *("abs", "ceil", "cos", "erf", "exp", "floor", "gelu", "hardSwish", "identity", "log", "neg"),
    *("reciprocal", "relu", "sigmoid", "sign", "sin", "softplus", "softsign", "sqrt", "tan", "tanh"),
)
_BINARY = ("add", "div", "max", "min", "mul", "pow", "sub")
_COMPARISONS = {
    "equal": "Equal",
    "greater": "Greater",
    "greaterOrEqual": "GreaterOrEqual",
    "lesser": "Less",
    "lesserOrEqual": "LessOrEqual",
}


def capitalized(name: str) -> str:
    return name[0].upper() + name[1:]


def _unary(kind: str, scalars: tuple[str, ...], nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.add(kind, call["input"], gives=None, **{name: float(call[name]) for name in scalars})


def _binary(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.add(capitalized(call.op), call["a"], call["b"])


def _test(kind: str, operands: str, nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.add(kind, *(call[name] for name in operands), gives=BOOL)


def _not_equal(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.add("Not", _test("Equal", "ab", nodes, call))


def _logic(kind: str, operands: str, nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.add(kind, *(nodes.cast(call.as_held(name), BOOL) for name in operands))


def _where(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    condition = nodes.cast(call.as_held("condition"), BOOL)
    return nodes.add("Where", condition, call["trueValue"], call["falseValue"], gives=call.output.data_type)


def _cast(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    return nodes.cast(call.as_held("input"), call["dataType"])


def _linear(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    alpha, beta = (filled(call[name], call.output.data_type) for name in ("alpha", "beta"))
    return nodes.add("Add", nodes.add("Mul", call["input"], alpha), beta)


def _clamp(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    def bound(name: str, absent: float) -> OnnxValue:
        # ONNX's own default is the largest finite number, which would clamp an infinity.
        number = call[name]
        return filled(absent if number is None or number != number else number, call.output.data_type)

    return nodes.add("Clip", call["input"], bound("minValue", -math.inf), bound("maxValue", math.inf))


def _prelu(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    x, shape = call["input"], call.output.shape
    # ONNX broadcasts only the slope.
    return nodes.add("PRelu", x if x.shape == shape else nodes.add("Expand", x, shape), call["slope"])


def _quantization(nodes: Nodes, call: OnnxCall) -> OnnxValue:
    """ONNX has one scale for the tensor, one for each slice along an axis, or blocks along one axis."""
    x, given = call["input"], [call["scale"], call["zeroPoint"]]
    blocks = given[0].shape
    varying = [axis for axis, count in enumerate(blocks) if count > 1]
    if not varying:
        parameters, attributes = [nodes.reshape(operand, []) for operand in given], {}
    elif len(varying) == 1 and blocks[varying[0]] == x.shape[varying[0]]:
        parameters, attributes = [nodes.reshape(operand, [-1]) for operand in given], {"axis": varying[0]}
    else:
        sizes = [size // count for size, count in zip(x.shape, blocks, strict=True)]
        axis = int(np.argmax(sizes))
        attributes = {"axis": axis, "block_size": sizes[axis]}
        sizes[axis] = 1
        parameters = [_repeated(nodes, operand, sizes) for operand in given]
    return nodes.add(capitalized(call.op), x, *parameters, gives=call.output.data_type, **attributes)


def _repeated(nodes: Nodes, x: OnnxValue, counts: list[int]) -> OnnxValue:
    """Repeat each element, along each axis, as often as `counts` says."""
    if max(counts) == 1:
        return x
    pairs = list(zip(x.shape, counts, strict=True))
    spaced = nodes.reshape(x, [n for size, _ in pairs for n in (size, 1)])
    spread = nodes.add("Expand", spaced, [n for pair in pairs for n in pair])
    return nodes.reshape(spread, [size * count for size, count in pairs])


TRANSLATORS: dict[str, Translator] = {
    **{op: partial(_unary, capitalized(op), ()) for op in _UNARY},
    "roundEven": partial(_unary, "Round", ()),
    "elu": partial(_unary, "Elu", ("alpha",)),
    "leakyRelu": partial(_unary, "LeakyRelu", ("alpha",)),
    "hardSigmoid": partial(_unary, "HardSigmoid", ("alpha", "beta")),
    **dict.fromkeys(_BINARY, _binary),
    **{op: partial(_test, kind, "ab") for op, kind in _COMPARISONS.items()},
    "notEqual": _not_equal,
    "isNaN": partial(_test, "IsNaN", "a"),
    "isInfinite": partial(_test, "IsInf", "a"),
    **{f"logical{kind}": partial(_logic, kind, "ab") for kind in ("And", "Or", "Xor")},
    "logicalNot": partial(_logic, "Not", "a"),
    "where": _where,
    "cast": _cast,
    "linear": _linear,
    "clamp": _clamp,
    "prelu": _prelu,
    **dict.fromkeys(["quantizeLinear", "dequantizeLinear"], _quantization),
}
