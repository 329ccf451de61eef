import json
import math

import numpy as np
import pytest

from opspec_check.formats import json_writer as tensors
from opspec_check.formats.json_writer import spell_case, tensor_json
from opspec_check.numerics import distances as compare
from opspec_check.numerics.distances import farthest
from opspec_model.values.graph import Case, Graph, Tensor
from opspec_model.values.js_values import read_number


@pytest.mark.parametrize(
    ("data_type", "actual", "expected", "distance"),
    [
        ("float32", 1 + 3 * 2**-23, 1, 3),
        ("float32", 0.0, -0.0, 0),
        ("float32", 2**-149, -(2**-149), 2),
        ("float16", math.inf, 65504, 1),
        ("float16", 1 + 2**-10, 1 + 2**-11 + 2**-40, 0),  # through float32, it would round to 1
        ("float16", math.nan, -math.nan, 0),
        ("float16", math.nan, math.inf, math.inf),
        ("int64", 2**63 - 1, 2**63 - 2, 1),
        ("int8", -128, 127, 255),
        ("uint64", 0, 2**64 - 1, 2.0**64),
    ],
)
def test_ulp_distance(data_type, actual, expected, distance):
    wanted = np.array([expected], np.float64 if "float" in data_type else data_type)
    assert farthest(np.array([actual], data_type), wanted, data_type, "ULP").distance == distance


def test_an_absolute_distance_is_to_the_unrounded_value():
    assert farthest(np.float16([1]), np.array([1 + 2**-20]), "float16", "ATOL").distance == 2**-20


def test_an_absolute_distance_keeps_64_bits():
    assert farthest(np.int64([2**62]), np.int64([2**62 + 3]), "int64", "ATOL").distance == 3


def test_every_element_is_held_to_a_fill(monkeypatch):
    monkeypatch.setattr(compare, "_PIECE", 7)
    actual = np.ones((50, 40), np.float32)
    actual[0, 1], actual[48, 3] = 1 + 2**-23, 1 + 2**-22
    found = farthest(actual, np.broadcast_to(1.0, actual.shape), "float32", "ULP")
    assert (found.index, found.distance) == ((48, 3), 2)


@pytest.mark.parametrize(
    ("data_type", "data"),
    [
        ("float32", ["NaN", "Infinity", "-Infinity", "-0", 0.0, 0.5, 2.0**100]),
        ("int64", [{"bigint": "-9223372036854775808"}, {"bigint": "9007199254740993"}, -5]),
        ("uint64", [{"bigint": "18446744073709551615"}, 0]),
    ],
)
def test_a_tensor_is_spelled_as_it_was_read(data_type, data, monkeypatch):
    monkeypatch.setattr(tensors, "_PIECE", 2)
    tensor = {"data": data, "descriptor": {"shape": [len(data)], "dataType": data_type}}
    read = Tensor.written(data_type, [len(data)], list(map(read_number, data)))
    assert spell_case(Case("", Graph({"x": read}, ())))["graph"]["inputs"]["x"] == tensor
    assert json.loads("".join(tensor_json(read))) == tensor


@pytest.mark.parametrize(
    ("values", "data"), [([2] * 4, 2), ([2] * 3, [2] * 3), ([0, -0.0, 0, 0], [0, "-0", 0, 0])]
)
def test_only_a_huge_uniform_tensor_becomes_a_fill(values, data, monkeypatch):
    monkeypatch.setattr(tensors, "FILL_ABOVE", 3)
    assert json.loads("".join(tensor_json(Tensor.of(np.float32(values)))))["data"] == data
