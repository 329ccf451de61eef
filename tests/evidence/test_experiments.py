"""The LayerNorm and Conv3D experiments: their stored results are current, and say what the proposal cites."""

import json

import pytest

from opspec.project import BUNDLED


def stored(name):
    return json.loads((BUNDLED / "spec/accumulation-precision/evidence" / f"{name}.json").read_text("utf-8"))


@pytest.mark.parametrize("name", ["layernorm", "conv3d"])
def test_the_stored_results_are_current(cli, name):
    assert cli("experiment", name, "--check").status == 0


def test_narrowing_the_mean_toward_zero_gives_the_reported_figures():
    variants = {(v["normalizedIn"], v["narrowing"]): v for v in stored("layernorm")["variants"]}
    faulty, mended = variants["float16", "toward-zero"], variants["float32", "toward-zero"]
    assert (faulty["mean"], faulty["output"][1]) == (-1.7490234375, -0.004779815673828125)
    assert mended["mean"] == -1.7499998807907104
    assert mended["largestError"] < 0.002 < faulty["largestError"]


def test_the_option_meets_the_reported_tolerance_on_random_rows():
    for row in stored("layernorm")["randomRows"]["largestErrors"]:
        assert max(row["withFloat32"]) < 0.002 < min(row["default"])


def test_halves_are_exact_at_the_reported_channel_counts_but_not_at_any():
    result = stored("conv3d")
    assert [row["channels"] for row in result["exactness"]] == [1, 3, 4, 6, 7]
    assert all(
        row["exactInAnyOrder"] and row["exactModes"] == row["modes"] > 1 for row in result["exactness"]
    )
    assert result["pastTheLimit"]["exactModes"] < result["pastTheLimit"]["modes"]


def test_the_float16_accumulator_drifts_farther_at_every_depth():
    layers = stored("conv3d")["drift"]["layers"]
    assert [row["layer"] for row in layers] == list(range(1, 31))
    assert all(row["float16Accumulator"] > row["float32Accumulator"] > 0 for row in layers)
