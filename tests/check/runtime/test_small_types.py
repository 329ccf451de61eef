"""The types that a proposal may add."""

import math
from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest

from opspec_check.formats.json_writer import tensor_json
from opspec_check.numerics.distances import farthest
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.execution import execute
from opspec_check.runtime.expressions import expressions_of
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.values.data_types import TYPES
from opspec_model.values.graph import Graph, Tensor
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Buffer

FLOATS = ("bfloat16", "float8_e4m3fn", "float8_e5m2")


@pytest.fixture(scope="module")
def wider(model):
    with_floats = model.with_types_like("float16", FLOATS)
    return with_floats.with_types_like("int8", ["int4"]).with_types_like("uint8", ["uint4"])


def constant(model, data_type, shape, content, kind="Uint8Array"):
    return Builder(model).constant({"dataType": data_type, "shape": shape}, Buffer(kind, bytes(content)))


def test_four_bit_buffers_are_packed_with_the_first_element_lowest(wider):
    assert constant(wider, "uint4", [3], [0xF1, 0x09]).data.tolist() == [1, 15, 9]
    assert constant(wider, "int4", [3], [0xF1, 0x09]).data.tolist() == [1, -1, -7]
    with pytest.raises(InvalidCall, match="has 3 bytes, but needs 2"):
        constant(wider, "int4", [3], [1, 2, 3])


def test_a_small_float_comes_as_its_bits(wider):
    assert constant(wider, "bfloat16", [], [0xC0, 0x3F], "Uint16Array").data.item() == 1.5
    assert constant(wider, "float8_e4m3fn", [], [0x7E], "SharedArrayBuffer").data.item() == 448
    with pytest.raises(InvalidCall, match="a Float16Array cannot hold bfloat16"):
        constant(wider, "bfloat16", [], [0xC0, 0x3F], "Float16Array")


def test_casts_saturate_from_floats_and_wrap_from_integers(wider):
    builder = Builder(wider)

    def cast(array, to):
        return builder.call("cast", builder.input(array), to).data.tolist()

    assert cast(np.float32([-9.5, -1.9, 7.9, 100, math.nan]), "int4") == [-8, -1, 7, 7, 0]
    assert cast(np.int32([-1, 8, 17]), "uint4") == [15, 8, 1]
    nibbles = np.array([-8, -1, 7], ml_dtypes.int4)
    assert cast(nibbles, "uint4") == [8, 15, 7]
    assert cast(nibbles, "bfloat16") == cast(nibbles, "int64") == [-8, -1, 7]


@pytest.mark.parametrize("data_type", FLOATS)
def test_cast_to_rounds_as_ml_dtypes_does(wider, data_type):
    evaluate = expressions_of(wider.op("clamp")).evaluate
    for number in np.float32([0.3, -1.0625, 1.1875, 1 + 2**-8, 2**-10, 3 * 2**-17, 464, 465, 61440, 3.4e38]):
        with np.errstate(all="ignore"):
            wanted = float(number.astype(TYPES[data_type].dtype))
        got = float(evaluate(f"String(castTo('{data_type}', {float(number)}))", "{}"))
        assert got == wanted or (math.isnan(got) and math.isnan(wanted)), number


@pytest.mark.parametrize(
    ("data_type", "a", "b", "steps"),
    [
        ("int4", -8, 7, 15),
        ("bfloat16", 1, 2, 128),
        ("float8_e4m3fn", 1, 2, 8),
        ("float4_e2m1fn", -0.5, 0.5, 2),
    ],
)
def test_distances_count_steps_of_the_type(data_type, a, b, steps):
    arrays = (np.array([number], TYPES[data_type].dtype) for number in (a, b))
    assert farthest(*arrays, data_type, "ULP").distance == steps


def test_json_spells_them_as_numbers():
    assert "[-8, 7]" in "".join(tensor_json(Tensor.written("int4", [2], [8, 7])))
    assert '[1.5, "NaN"]' in "".join(tensor_json(Tensor.of(np.array([1.5, math.nan], ml_dtypes.bfloat16))))


@pytest.mark.parametrize(
    ("small", "like"), [("bfloat16", "float32"), ("float8_e5m2", "float32"), ("int4", "int8")]
)
def test_every_kernel_gives_what_it_gives_in_a_wider_type_rounded_once(wider, small, like):
    """The wider run has no rounding, and the same inputs."""
    compared = set()
    for op in wider.ops.values():
        for case in [case for case in own_cases(op) if case.graph.needs_values][:2]:
            source = case.graph.call.tensors[0][1].data_type

            def typed(to, case=case, source=source):
                def retype(_, tensor):
                    if tensor.data_type != source:
                        return tensor
                    values = np.clip(np.nan_to_num(tensor.array.astype(float)), -7, 7)
                    return Tensor(to, tensor.shape, values.astype(TYPES[small].dtype).astype(TYPES[to].dtype))

                return Graph.of(replace(case.graph.call.mapped(retype), outputs=()))

            try:
                got = execute(Builder(wider), typed(small)).tensors
            except InvalidCall:
                continue
            for name, wide in execute(Builder(wider, exact=True), typed(like)).outputs.items():
                output = got[name]
                with np.errstate(all="ignore"):
                    wanted = wide.astype(output.array.dtype)
                assert farthest(output.array, wanted, output.data_type, "ULP").distance == 0, case.name
            compared.add(op.name)
    assert len(compared) > 30
