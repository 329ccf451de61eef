"""Checks that a case is well formed, before anything is allocated for it."""

import math
from collections.abc import Collection
from typing import Any

from opspec_check.cases.tensors import read_number
from opspec_check.graph.errors import InvalidCall, require_size
from opspec_gen.errors import did_you_mean
from opspec_gen.model import DATA_TYPES, Model

MAX_ARGUMENT_DEPTH = 16

type Keys = tuple[str | int, ...]

_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "text"}


class Malformed(Exception):
    def __init__(self, message: str, keys: Keys) -> None:
        super().__init__(message)
        self.keys = keys
        """The way from the case to the part at fault."""


def check_case(case: Any, model: Model) -> None:
    _check_members(case, (), {"graph": dict}, ("tolerance", "obsolete"))
    for key in ("tolerance", "newerTolerance"):
        if case.get(key) is not None:
            _check_tolerance(case[key], (key,))
    graph = case["graph"]
    _check_members(graph, ("graph",), {"inputs": dict, "operators": list}, ("expectedOutputs",))
    expected = graph.get("expectedOutputs") or {}
    _check_kind(expected, dict, ("graph", "expectedOutputs"))
    for section, tensors in (("inputs", graph["inputs"]), ("expectedOutputs", expected)):
        for name, tensor in tensors.items():
            _check_tensor(tensor, ("graph", section, name))
    if not graph["operators"]:
        raise Malformed("the graph has no operators", ("graph", "operators"))
    outputs: set[str] = set()
    for index, operator in enumerate(graph["operators"]):
        outputs.update(_check_operator(operator, ("graph", "operators", index), model))
    for name in expected:
        if name not in outputs:
            message = f"no operator has the output '{name}'{did_you_mean(name, outputs)}"
            raise Malformed(message, ("graph", "expectedOutputs", name))


def _named(keys: Keys) -> str:
    if not keys:
        return "it"
    return f"{keys[-2]}[{keys[-1]}]" if isinstance(keys[-1], int) else f"'{keys[-1]}'"


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return _KINDS[dict if isinstance(value, dict) else list]
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else f"{value!r:.40}"


def _check_kind(value: Any, kind: type, keys: Keys) -> None:
    if not isinstance(value, kind):
        raise Malformed(f"{_named(keys)} must be {_KINDS[kind]}, not {_shown(value)}", keys)


def _check_members(value: Any, keys: Keys, required: dict[str, type], optional: Collection[str] = ()) -> None:
    """Other tools may add keys, so only one that looks like a slip for an absent key is refused."""
    _check_kind(value, dict, keys)
    if absent := [key for key in (*required, *optional) if key not in value]:
        for key in value:
            familiar = key in required or key in optional or key in ("name", "source", "newerTolerance")
            if not familiar and (hint := did_you_mean(key, absent)):
                raise Malformed(f"unknown key '{key}'{hint}", (*keys, key))
    for key, kind in required.items():
        if key not in value:
            raise Malformed(f"{_named(keys)} lacks the key '{key}'", keys)
        _check_kind(value[key], kind, (*keys, key))


def _check_tolerance(tolerance: Any, keys: Keys) -> None:
    _check_members(tolerance, keys, {"metric": str, "value": object})
    metric, value = tolerance["metric"], tolerance["value"]
    if metric not in ("ULP", "ATOL"):
        raise Malformed(f"the metric must be 'ULP' or 'ATOL', not {_shown(metric)}", (*keys, "metric"))
    if type(value) not in (int, float) or not 0 <= value < 1e308:
        raise Malformed(f"a tolerance is a finite number, at least 0, not {_shown(value)}", (*keys, "value"))


def _check_tensor(tensor: Any, keys: Keys) -> None:
    _check_members(tensor, keys, {"data": object, "descriptor": dict})
    _check_members(tensor["descriptor"], (*keys, "descriptor"), {"shape": list, "dataType": str})
    data, shape, data_type = tensor["data"], tensor["descriptor"]["shape"], tensor["descriptor"]["dataType"]
    if data_type not in DATA_TYPES:
        hint = f"; the types are {', '.join(DATA_TYPES)}"
        raise Malformed(
            f"WebNN has no data type {_shown(data_type)}{hint}", (*keys, "descriptor", "dataType")
        )
    _check_shape(shape, (*keys, "descriptor", "shape"))
    if not isinstance(data, list):
        _check_number(data, (*keys, "data"))
        return
    if not set(map(type, data)) <= {int, float}:
        for index, value in enumerate(data):
            _check_number(value, (*keys, "data", index))
    if len(data) != (count := math.prod(shape)):
        message = f"the shape {shape} of {_named(keys)} holds {count} elements, but the data has {len(data)}"
        raise Malformed(message, (*keys, "data"))


def _check_shape(shape: list[Any], keys: Keys) -> None:
    for size in shape:
        if type(size) not in (int, float) or not 1 <= size < 2**64 or size % 1:
            raise Malformed(f"a dimension must be a positive integer, not {_shown(size)}", keys)
    shape[:] = map(int, shape)  # some writers spell 2 as 2.0
    try:
        require_size(shape)
    except InvalidCall as error:
        raise Malformed(str(error), keys) from None


def _check_number(value: Any, keys: Keys) -> None:
    try:
        number = read_number(value)
    except InvalidCall as error:
        raise Malformed(str(error), keys) from None
    if isinstance(number, bool) or not isinstance(number, int | float):
        hint = "; data is flat and row-major" if isinstance(value, list) else ""
        raise Malformed(f"{_named(keys)} must be a number, not {_shown(value)}{hint}", keys)


def _check_operator(operator: Any, keys: Keys, model: Model) -> list[str]:
    """Returns the names of its outputs."""
    _check_members(operator, keys, {"name": str, "arguments": list, "outputs": object})
    name, outputs = operator["name"], operator["outputs"]
    if name not in model.ops and name not in model.emulations:
        raise Malformed(f"there is no op '{name:.60}'{did_you_mean(name[:60], model.ops)}", (*keys, "name"))
    for index, group in enumerate(operator["arguments"]):
        _check_kind(group, dict, (*keys, "arguments", index))
    _check_depth(operator["arguments"], (*keys, "arguments"))
    names = outputs if isinstance(outputs, list) else [outputs]
    if not names or not all(isinstance(output, str) for output in names):
        raise Malformed("'outputs' must be a name or a list of names", (*keys, "outputs"))
    if len(set(names)) < len(names):
        raise Malformed("'outputs' repeats a name", (*keys, "outputs"))
    return names


def _check_depth(arguments: list[Any], keys: Keys) -> None:
    level: list[Any] = [arguments]
    for _ in range(MAX_ARGUMENT_DEPTH):
        items = (item for value in level for item in (value.values() if isinstance(value, dict) else value))
        if not (level := [item for item in items if isinstance(item, dict | list)]):
            return
    raise Malformed(f"the arguments are nested deeper than the limit of {MAX_ARGUMENT_DEPTH} levels", keys)
