import mpmath
import numpy as np
import pytest

from opspec.project import Project
from opspec_evidence.sweep import INPUTS, can_sweep, sweep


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


def test_a_decomposition_is_measured_with_its_casts_and_without(opdefs):
    path = opdefs / "activation" / "relu.yaml"
    body = """const x = builder.sqrt(builder.cast(input, 'float32')), one = builder.constant('float32', 1);
      return builder.cast(builder.sub(builder.add(x, one), one), 'float16'); //"""
    path.write_text(path.read_text().replace("return", body))
    model = Project(base_opdefs=opdefs).model
    result = sweep(model, model.op("relu"))
    # It gives the root: 2 for 4, where an ULP is 2^-8, and 2^-12 for 2^-24, the least ULP.
    assert [at(result.error, x) for x in (1, 4, 2**-24, -1)] == [0, 512, 4095, np.inf]
    # In float16, 1 + 2^-12 is 1, so it gives 0.
    assert at(result.error_without_casts, 2**-24) == 1
