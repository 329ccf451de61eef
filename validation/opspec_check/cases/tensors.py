"""Tensors and numbers as the JSON case format spells them."""

import math
from typing import Any

import numpy as np

from opspec_check.graph.data_types import Array, dtype_of, is_float, narrow, widen
from opspec_check.graph.errors import InvalidCall, require, require_size
from opspec_check.graph.operand import BigInt
from opspec_gen.model import DATA_TYPES

_SPELLED = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf, "-0": -0.0}


def read_number(value: Any) -> Any:
    """The number that a value spells, or the value itself."""
    if isinstance(value, str):
        return _SPELLED.get(value, value)
    if isinstance(value, dict) and value.keys() == {"bigint"}:
        try:
            return BigInt(value["bigint"])
        except (TypeError, ValueError, OverflowError):
            raise InvalidCall(f"{value['bigint']!r:.40} is not an integer") from None
    return value


def spell_number(number: float) -> Any:
    if isinstance(number, int):
        return {"bigint": str(number)} if isinstance(number, BigInt) or abs(number) >= 2**53 else number
    if math.isfinite(number):
        return "-0" if number == 0 and math.copysign(1, number) < 0 else number
    return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"


def read_tensor(tensor: dict[str, Any], rounded: bool = True) -> Array:
    """`{data, descriptor}` as an array. A scalar fill takes no memory. Unless `rounded`, floats stay float64."""
    shape, data_type = tensor["descriptor"]["shape"], tensor["descriptor"]["dataType"]
    require(data_type in DATA_TYPES, f"WebNN has no data type {data_type!r:.40}")
    require_size(shape)
    data = tensor["data"]
    numbers = data if isinstance(data, list) else [data]
    if not set(map(type, numbers)) <= {int, float}:
        numbers = [read_number(value) for value in numbers]
        for number in numbers:
            require(isinstance(number, int | float), f"{number!r:.40} is not a number")
    if is_float(data_type):
        array = np.array(numbers, np.float64)
        array = narrow(array, data_type) if rounded else array
    else:
        # As a typed array stores them: truncated, then wrapped.
        low_bits = [int(n) % 2**64 if isinstance(n, int) or math.isfinite(n) else 0 for n in numbers]
        array = np.array(low_bits, np.uint64).astype(dtype_of(data_type))
    if not isinstance(data, list):
        return np.broadcast_to(array.reshape(()), shape)
    count = math.prod(shape)
    require(len(data) == count, f"the shape {shape} holds {count} elements, but the data has {len(data)}")
    return array.reshape(shape)


def spell_tensor(array: Array, data_type: str | None = None) -> dict[str, Any]:
    data = [spell_number(number) for number in widen(array).ravel().tolist()]
    return {
        "data": data,
        "descriptor": {"shape": list(array.shape), "dataType": data_type or array.dtype.name},
    }
