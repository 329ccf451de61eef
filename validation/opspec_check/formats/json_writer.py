"""Writes tensors and cases in the JSON format."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from opspec_check.numerics.conversion import widen
from opspec_model.values.data_types import Array, is_uniform
from opspec_model.values.graph import Case, Tensor
from opspec_model.values.js_values import Special, spell_number

FILL_ABOVE = 2**22
"""The size from which a uniform output is written as one number. In a case, that is much sooner."""
_FILL_ABOVE_IN_A_CASE = 16
_PIECE = 2**16


def spell_case(case: Case) -> dict[str, Any]:
    graph = case.graph.layout(_spell_data)
    for operator in graph["operators"]:
        # JSON has no `undefined`, so an argument that is not given has no entry.
        operator["arguments"] = [entry for entry in operator["arguments"] if None not in entry.values()]
    tolerance = {"tolerance": vars(case.tolerance)} if case.tolerance else {}
    return {"name": case.name, **tolerance, "graph": graph | {"operators": _spell_value(graph["operators"])}}


def cases_text(cases: Iterable[Case], source: str) -> str:
    """Return a file for `opspec run`, with one case a line."""
    lines = ",\n".join(json.dumps(spell_case(case), allow_nan=False) for case in cases)
    return f'{{"source": {json.dumps(source)}, "cases": [\n{lines}\n]}}\n'


def tensor_json(tensor: Tensor) -> Iterator[str]:
    """Yield JSON text in small pieces: as Python objects, a tensor would take many times its own size."""
    descriptor = json.dumps({"shape": tensor.shape, "dataType": tensor.data_type})
    if (array := tensor.data) is None:
        yield f'{{"descriptor": {descriptor}}}'
        return
    if array.size > FILL_ABOVE and is_uniform(array):
        yield '{"data": ' + json.dumps(_spell_numbers(array.flat[:1])[0])
    else:
        yield '{"data": ['
        for start in range(0, array.size, _PIECE):
            yield (", " if start else "") + json.dumps(_spell_numbers(array.flat[start : start + _PIECE]))[
                1:-1
            ]
        yield "]"
    yield f', "descriptor": {descriptor}}}'


def _spell_data(tensor: Tensor) -> Any:
    if tensor.size > _FILL_ABOVE_IN_A_CASE and is_uniform(tensor.array):
        return _spell_numbers(tensor.array.flat[:1])[0]
    return _spell_numbers(tensor.array)


def _spell_numbers(array: Array) -> list[Any]:
    values = widen(array).ravel()
    numbers: list[Any] = values.tolist()
    doubles = values.astype(np.float64, copy=False)
    for index in np.flatnonzero(~(np.abs(doubles) < 2**53) | ((doubles == 0) & np.signbit(doubles))):
        numbers[index] = spell_number(numbers[index])
    return numbers


def _spell_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _spell_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_spell_value(item) for item in value]
    return value if isinstance(value, bool | str) else None if value is Special.NULL else spell_number(value)
