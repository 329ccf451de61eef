import json
import math

import ml_dtypes
import numpy as np
import pytest

import opspec
from opspec_model.values.data_types import TYPES, find_type
from opspec_model.values.wording import show_number


@pytest.mark.parametrize(
    ("name", "precision", "min_exponent", "largest", "overflow"),
    [
        ("float16", 11, -14, 65504, "inf"),
        ("bfloat16", 8, -126, math.ldexp(2 - 2**-7, 127), "inf"),
        ("float8_e4m3fn", 4, -6, 448, "nan"),
        ("float8_e5m2fnuz", 3, -15, 57344, "nan"),
    ],
)
def test_floats_have_their_published_limits(name, precision, min_exponent, largest, overflow):
    found = TYPES[name]
    assert (found.precision, found.min_exponent, found.largest) == (precision, min_exponent, largest)
    assert (str(found.overflow), found.has_negative_zero) == (overflow, not name.endswith("uz"))


def test_integers_and_other_names():
    assert [(TYPES[name].lowest, TYPES[name].largest) for name in ("int4", "uint64")] == [
        (-8, 7),
        (0, 2**64 - 1),
    ]
    assert [find_type(name) for name in ("float", "float33", "object", "finfo", "")] == [None] * 5


def test_the_definitions_say_which_types_there_are(cli, opdefs, make_case, case_file):
    cases = case_file(make_case("identity", [1 + 2**-9], data_type="bfloat16"))
    assert "WebNN has no data type 'bfloat16'" in cli("run", cases, "--opdefs", opdefs).err
    shared = opdefs / "shared" / "webnn.yaml"
    shared.write_text(shared.read_text().replace("int8, uint8]", "int8, uint8, bfloat16]"))
    [case] = json.loads(cli("run", cases, "--json", "--opdefs", opdefs).out)["cases"]
    assert case["outputs"]["y"] == {"data": [1], "descriptor": {"shape": [1], "dataType": "bfloat16"}}
    # Only `any` takes in a new type.
    refused = cli("run", case_file(make_case("exp", [1], data_type="bfloat16")), "--opdefs", opdefs)
    assert "input is bfloat16, but must be float32 or float16" in refused.out


def test_a_small_float_is_not_float16_to_the_builder():
    with pytest.raises(TypeError, match="b is float16, but a is bfloat16"):
        opspec.evaluate("add", np.ones(1, ml_dtypes.bfloat16), np.ones(1, np.float16))


@pytest.mark.parametrize(
    ("number", "data_type", "text"),
    [
        (math.inf, "float16", "Infinity"),
        (-math.inf, None, "-Infinity"),
        (np.float16(65504), None, "65504"),
        (np.float32(0.1), None, "0.1"),
        (float(np.float32(0.1)), None, "0.10000000149011612"),
        (1e39, "float32", "1e+39"),
        (-0.0, "float32", "-0"),
        (2**63 - 1, "int64", "9223372036854775807"),
    ],
)
def test_numbers_are_shown_as_javascript_reads_them(number, data_type, text):
    assert show_number(number, data_type) == text
