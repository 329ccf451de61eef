"""Where WPT's own files differ from the JSON format, and from today's WebNN.

The cases are not yet known to be well formed here, so whatever cannot be made out is left as it is.
"""

import re
from collections.abc import Iterator
from typing import Any

from opspec_model import Model

_FORMER_TYPES = ("int4", "uint4")
_FORMER_OPTIONS = {"roundingType": "outputShapeRounding"}
_FORMER_VALUES = {("pad", "mode"): "symmetric"}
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
    """Why the definitions reject a case of another age, or leave its result open."""
    reasons = [reason for tensor in _tensors(graph) for reason in _tensor_reasons(tensor, model)]
    for operator in _objects(_member(graph, "operators")):
        reasons += _operator_reasons(operator, graph, model)
    return "; ".join(sorted(set(reasons))) or None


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
    members, groups = model.ops[name].options, _objects(operator.get("arguments"))
    values = [value for group in groups for key, value in group.items() if key != "options"]
    for options in _objects([group.get("options") for group in groups]):
        for key, value in options.items():
            if key not in members and _FORMER_OPTIONS.get(key) in members:
                yield f"the option '{key}' is now '{_FORMER_OPTIONS[key]}'"
            former = _FORMER_VALUES.get((name, key))
            if (
                former
                and former == value
                and key in members
                and value not in model.enums.get(members[key].type, ())
            ):
                yield f"{name} {key} '{value}' is not in {members[key].type}"
    if name == "softmax" and len(values) == 1:
        yield "softmax now needs an axis"
    if name in _QUANTIZERS and len(values) == 3:
        # An intermediate input has no descriptor, but the output has the same shape.
        source = _member(graph, "inputs", values[0]) or _member(
            graph, "expectedOutputs", operator.get("outputs")
        )
        yield from _quantizer_reasons(source, _member(graph, "inputs", values[1]))


def _quantizer_reasons(source: Any, scale: Any) -> Iterator[str]:
    shapes = [_member(tensor, "descriptor", "shape") for tensor in (source, scale)]
    if all(isinstance(shape, list) for shape in shapes) and len(shapes[1]) < len(shapes[0]):
        yield "scale and zeroPoint must have the rank of input"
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
