"""Where WPT's own files differ from the JSON format, and from today's WebNN.

The cases are not yet known to be well formed here, so whatever cannot be made out is left as it is.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

from opspec_model import Model
from opspec_model.values.graph import Call

_FORMER_TYPES = ("int4", "uint4")
_FORMER_OPTIONS = {"roundingType": "outputShapeRounding"}
_FORMER_VALUES = {("pad", "mode"): "symmetric"}
_NO_AXIS = "softmax now needs an axis"
_SCALE_RANK = "scale and zeroPoint must have the rank of input"
_QUANTIZERS = ("quantizeLinear", "dequantizeLinear")


def respell(case: dict[str, Any]) -> None:
    """Drop the holes in argument lists, which WPT skips, and read 64-bit data that is written as text."""
    graph = case.get("graph")
    for operator in _objects(_member(graph, "operators")):
        if isinstance(operator.get("arguments"), list):
            operator["arguments"] = [group for group in operator["arguments"] if group is not None]
    for tensor in _tensors(graph):
        if _member(tensor, "descriptor", "dataType") in ("int64", "uint64") and "data" in tensor:
            data = tensor["data"]
            tensor["data"] = [_big(value) for value in data] if isinstance(data, list) else _big(data)


def obsolete_reason(graph: Any, model: Model) -> str | None:
    """Return why the definitions reject a case of another age, or leave its result open."""
    reasons = [reason for tensor in _tensors(graph) for reason in _tensor_reasons(tensor, model)]
    for operator in _objects(_member(graph, "operators")):
        reasons += _operator_reasons(operator, graph, model)
    return "; ".join(sorted(set(reasons))) or None


def obsolete_use(method: str, values: list[Any], model: Model) -> str | None:
    """Return why the definitions reject one call of a validation test, whose operands are Tensors."""
    first = values[1] if method == "input" and len(values) > 1 else values[0] if values else None
    if method in ("input", "constant"):
        return next(_tensor_reasons({"descriptor": first}, model), None)
    if method not in model.ops:
        return None
    reasons = list(_option_reasons(method, values[-1], model)) if values else []
    if method == "softmax" and all(type(value) is dict for value in values[1:]):
        reasons.append(_NO_AXIS)
    return next(iter(reasons), None)


def differing_expectation(call: Call, is_accepted: bool) -> str | None:
    """Return why a validation test that fails on this call is known to expect what the definitions do not."""
    shapes = [tensor.shape for _, tensor in call.tensors]
    if is_accepted and call.op == "clamp" and call.options.get("minValue") == -math.inf:
        return "obsolete: clamp now allows an infinite bound"
    if is_accepted and call.op == "pad" and shapes == [()] and call.positional[1:3] == [[], []]:
        return "obsolete: pad now allows a scalar"
    if not is_accepted and call.op in _QUANTIZERS and len(shapes) == 3 and len(shapes[1]) < len(shapes[0]):
        return f"obsolete: {_SCALE_RANK}"
    if not is_accepted and call.op == "convTranspose2d" and shapes and len(shapes[0]) == 4:
        channels = shapes[0][3 if call.options.get("inputLayout") == "nhwc" else 1]
        if isinstance(groups := call.options.get("groups"), float) and groups and channels % groups:
            return "convTranspose2d has no defined result unless its input channels divide by groups"
    return None


def _tensor_reasons(tensor: dict[str, Any], model: Model) -> Iterator[str]:
    data_type = _member(tensor, "descriptor", "dataType")
    if data_type in _FORMER_TYPES and data_type not in model.data_types:
        yield "int4/uint4 are not in MLOperandDataType"
    if _member(tensor, "descriptor", "dimensions") is not None:
        yield "the descriptor's 'dimensions' is now 'shape'"


def _operator_reasons(operator: dict[str, Any], graph: Any, model: Model) -> Iterator[str]:
    name = operator.get("name")
    if not isinstance(name, str) or name not in model.ops:
        return
    groups = _objects(operator.get("arguments"))
    values = [value for group in groups for key, value in group.items() if key != "options"]
    for group in groups:
        yield from _option_reasons(name, group.get("options"), model)
    if name == "softmax" and len(values) == 1:
        yield _NO_AXIS
    if name in _QUANTIZERS and len(values) == 3:
        # An intermediate input has no descriptor, but the output has the same shape.
        source = _member(graph, "inputs", values[0]) or _member(
            graph, "expectedOutputs", operator.get("outputs")
        )
        yield from _quantizer_reasons(source, _member(graph, "inputs", values[1]))


def _option_reasons(op: str, options: Any, model: Model) -> Iterator[str]:
    members = model.ops[op].options
    for key, value in options.items() if isinstance(options, dict) else ():
        if key not in members and _FORMER_OPTIONS.get(key) in members:
            yield f"the option '{key}' is now '{_FORMER_OPTIONS[key]}'"
        is_former = isinstance(value, str) and value == _FORMER_VALUES.get((op, key)) and key in members
        if is_former and value not in model.enums.get(members[key].type, ()):
            yield f"{op} {key} '{value}' is not in {members[key].type}"


def _quantizer_reasons(source: Any, scale: Any) -> Iterator[str]:
    shapes = [_member(tensor, "descriptor", "shape") for tensor in (source, scale)]
    if all(isinstance(shape, list) for shape in shapes) and len(shapes[1]) < len(shapes[0]):
        yield _SCALE_RANK
    data = _member(scale, "data")
    if any(
        isinstance(value, int | float) and value <= 0
        for value in (data if isinstance(data, list) else [data])
    ):
        yield "scale values must be positive"


def _big(value: Any) -> Any:
    return {"bigint": value} if isinstance(value, str) and re.fullmatch(r"-?\d+", value) else value


def _member(value: Any, *keys: Any) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) and isinstance(key, str) else None
    return value


def _objects(collection: Any) -> list[dict[str, Any]]:
    items = (
        collection.values()
        if isinstance(collection, dict)
        else collection
        if isinstance(collection, list)
        else ()
    )
    return [item for item in items if isinstance(item, dict)]


def _tensors(graph: Any) -> list[dict[str, Any]]:
    return _objects(_member(graph, "inputs")) + _objects(_member(graph, "expectedOutputs"))
