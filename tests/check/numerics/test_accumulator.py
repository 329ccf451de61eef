import ml_dtypes
import numpy as np
import pytest

from opspec_check.numerics import sums
from opspec_check.numerics.accumulator import MODES, Accumulator
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator

HALF, parse = Accumulator("float16"), Accumulator.parse


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: mode.name)
def test_names_read_back_and_widening_meets_the_request(mode):
    assert parse(mode.name) == mode
    for requested in ("float16", "float32", "float64"):
        assert mode.widened(requested).meets(requested)
        assert (mode.widened(requested) == mode) == mode.meets(requested)


@pytest.mark.parametrize(
    ("name", "met"),
    [
        ("float16", ["float16"]),
        ("bfloat16", []),  # the range, but not the significand
        ("float32,blocks=4,inner=float16", ["float16"]),
        ("float16,blocks=4,inner=float32", ["float16"]),
        ("float32,aligned=4,bits=22", ["float16"]),
        ("float32,aligned=4,bits=23", ["float16", "float32"]),
    ],
)
def test_the_narrowest_stage_decides_what_is_met(name, met):
    assert [requested for requested in ("float16", "float32") if parse(name).meets(requested)] == met


@pytest.mark.parametrize(
    "name",
    ["", "int8", "float16,fast", "float16,pairwise,lanes=4", "float16,lanes=999", "float16,inner=float32"],
)
def test_bad_names(name):
    with pytest.raises(ValueError, match="accumulator"):
        parse(name)


@pytest.mark.parametrize("fields", [{"order": "tree"}, {"rounding": "up"}, {"fused": 1}, {"lanes": 4}])
def test_bad_fields(fields):
    with pytest.raises(ValueError, match=next(iter(fields))):
        Accumulator("float16", **fields)


def test_a_request_wins_only_where_it_is_wider():
    assert Profile(parse("float16,pairwise")).select("float16", "float32") == parse("float32,pairwise")
    assert Profile(parse("float32")).select("float16", "float16") == parse("float32")
    assert Profile(parse("bfloat16")).select("float16", "float16") == parse("float32")


def test_wider_inputs_are_honoured_unless_the_profile_says_not():
    assert Profile(HALF).select("float32", None) == parse("float32")
    assert Profile(HALF, honours_input_type=False).select("float32", None) == HALF
    assert Profile(HALF).select("int32", None) is None


def test_a_profile_refuses_what_it_does_not_list():
    profile = Profile(HALF, accumulator_types=("float16",))
    assert profile.supported("float16") == ["float16"]
    assert profile.supported("float32") == ["float16", "float32"]
    with pytest.raises(UnsupportedAccumulator, match="supports float16"):
        profile.select("float16", "float32")


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, np.int8])
def test_sums_take_any_input_type(dtype):
    ones = np.ones((2, 4096), dtype)
    assert sums.total(ones, HALF).tolist() == [2048, 2048]
    assert sums.total(ones, None).tolist() == [4096, 4096]
    assert sums.running_total(ones, parse("bfloat16"))[:, -1].tolist() == [256, 256]


def test_sums_of_nothing_and_mismatched_shapes():
    assert sums.dot(np.ones((1, 0)), np.ones((0, 2)), HALF).tolist() == [[0, 0]]
    assert sums.total(np.ones((2, 0)), HALF).tolist() == [0, 0]
    with pytest.raises(ValueError, match="cannot multiply"):
        sums.dot(np.ones((2, 3)), np.ones((2, 3)), HALF)
