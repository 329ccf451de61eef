"""Tensors and numbers as the JSON case format spells them."""

import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from opspec_check.graph.data_types import Array, compact, dtype_of, is_float, narrow, widen
from opspec_check.graph.errors import InvalidCall, require, require_size
from opspec_check.graph.operand import BigInt
from opspec_gen.model import DATA_TYPES
from opspec_gen.model.cases import SPELLED_NUMBERS

FILL_ABOVE = 2**22

_PIECE = 2**16
_SPELLED = {text: float(text) for text in SPELLED_NUMBERS}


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
    """`{data, descriptor}` as an array. A scalar fill takes no memory. Unless `rounded`, floats are wide."""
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
        array = _as_doubles(numbers)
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


def _as_doubles(numbers: list[Any]) -> Array:
    try:
        return np.array(numbers, np.float64)
    except OverflowError:
        return np.array([float(str(number)) for number in numbers])  # an integer past 1e308 is infinite


def spell_tensor(array: Array, data_type: str | None = None) -> dict[str, Any]:
    return {"data": _spell_values(array), "descriptor": _descriptor(array, data_type)}


def tensor_json(array: Array) -> Iterator[str]:
    """`spell_tensor` as JSON text, in small pieces. A huge, uniform tensor becomes a scalar fill."""
    bits = compact(array).view(f"u{array.itemsize}")
    if array.size > FILL_ABOVE and bits.min() == bits.max():
        yield '{"data": ' + json.dumps(_spell_values(array.flat[:1])[0])
    else:
        yield '{"data": ['
        for start in range(0, array.size, _PIECE):
            yield ", " * bool(start) + json.dumps(_spell_values(array.flat[start : start + _PIECE]))[1:-1]
        yield "]"
    yield f', "descriptor": {json.dumps(_descriptor(array))}}}'


def _spell_values(array: Array) -> list[Any]:
    values = widen(array).ravel()
    numbers: list[Any] = values.tolist()
    doubles = values.astype(np.float64, copy=False)
    for index in np.flatnonzero(~(np.abs(doubles) < 2**53) | ((doubles == 0) & np.signbit(doubles))):
        numbers[index] = spell_number(numbers[index])
    return numbers


def _descriptor(array: Array, data_type: str | None = None) -> dict[str, Any]:
    return {"shape": list(array.shape), "dataType": data_type or array.dtype.name}
