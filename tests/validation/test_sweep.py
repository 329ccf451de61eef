import mpmath
import numpy as np
import pytest

from opspec.project import Project
from opspec_check.sweep import INPUTS, can_sweep, sweep


def at(values, x):
    return values[np.searchsorted(INPUTS, np.float16(x))]


def test_the_inputs_are_every_finite_float16_in_order():
    assert len(set(INPUTS.view(np.uint16).tolist())) == 2**16 - 2 * 2**10
    assert np.isfinite(INPUTS).all() and (INPUTS[1:] >= INPUTS[:-1]).all()


def test_only_functions_of_one_float_are_swept(model):
    swept = {name for name, op in model.ops.items() if can_sweep(op)}
    assert {"abs", "exp", "gelu", "clamp", "tanh"} <= swept
    assert not swept & {"add", "cast", "isNaN", "logicalNot", "softmax", "reduceMax", "transpose", "prelu"}


def test_a_kernel_shows_its_rounding_and_its_conditioning(model):
    result = sweep(model, model.op("exp"))
    # e lies between the float16 values 1391/512 and 1392/512.
    assert at(result.error, 1) == pytest.approx(float(1392 - 512 * mpmath.e))
    assert np.nanmax(result.error) <= 0.5 and np.nanmax(result.steps) == 0
    # Half an ULP of 10 is 2^-8, and an ULP of exp(10) is 16.
    assert at(result.sensitivity, 10) == pytest.approx(float(mpmath.exp(10) - mpmath.exp(10 - 2**-8)) / 16)
    assert np.isnan(at(result.error, 12)) and result.error_without_casts is None


def test_ignoring_casts_shows_what_they_are_for(model):
    result = sweep(model, model.op("gelu"))
    # In float16, 1 + erf(−4/√2) is 0. The true result is near 2^-13, where an ULP is 2^-23.
    assert at(result.error_without_casts, -4) == pytest.approx(float(4 * mpmath.ncdf(-4)) * 2**23)
    assert at(result.error, -4) < 1


def test_it_is_the_decomposition_that_is_measured(opdefs):
    path = opdefs / "activation" / "relu.yaml"
    path.write_text(path.read_text().replace("builder.max(input,", "builder.max(builder.sqrt(input),"))
    model = Project(base_opdefs=opdefs).model
    result = sweep(model, model.op("relu"))
    assert [at(result.error, x) for x in (1, 4, -1)] == [0, 2 / 2**-8, np.inf]
