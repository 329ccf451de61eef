import numpy as np
import pytest

import opspec
from opspec.project import Project
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.descriptors import describe
from opspec_check.runtime.errors import ResultMismatch, TooLarge
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.invalid_call import InvalidCall

OP = """format: 1
dictionaries:
  MLPartsOptions:
    members:
      middle: {type: boolean, default: false, description: Whether there is a middle output.}
      lastType: {type: MLOperandDataType, default: int32, description: The last output's type.}
ops:
  parts:
    description: Some outputs.
    formula: x
    arguments: {input: {description: The input.}}
    options: MLPartsOptions
    returns: sequence<MLOperand>
    supportLimits: MLPartsSupportLimits
    operands:
      input: {types: [float32]}
      output0: {types: [uint8], shape: FIRST}
      output1: {types: same as input, shape: "options.middle ? [] : null"}
      output2: {types: [int32, int64], typeFrom: lastType, shape: "[]"}
    decomposition: |
      const total = builder.reduceSum(input);
      const middle = options.middle ? [total] : [];
      return [builder.cast(input, 'uint8'), ...middle, builder.cast(total, options.lastType)];
    tolerance: 0
"""


def floats(*shape):
    return Tensor("float32", shape)


def described(model, op, options=None, **arguments):
    return [(it.data_type, it.shape) for it in describe(model, Call(op, arguments, options or {}))]


@pytest.fixture
def with_parts(opdefs):
    def load(first="input.shape", text=OP):
        (opdefs / "parts.yaml").write_text(text.replace("FIRST", f'"{first}"'))
        return Project(base_opdefs=opdefs).model

    return load


def test_a_call_is_described_at_any_size_that_webnn_allows(model):
    assert described(model, "expand", input=floats(1), newShape=[2**31 - 1]) == [("float32", (2**31 - 1,))]
    assert described(model, "equal", a=floats(*[1] * 80), b=floats(3)) == [("uint8", (*[1] * 79, 3))]
    assert described(model, "split", input=floats(2**30), splits=2) == [("float32", (2**29,))] * 2


@pytest.mark.parametrize("shapes", [([2**16, 1], [1, 2**15]), ([0], [1]), ([2**31], [1])])
def test_an_input_or_an_output_with_an_invalid_shape_is_refused(model, shapes):
    with pytest.raises(InvalidCall) as caught:
        described(model, "add", a=floats(*shapes[0]), b=floats(*shapes[1]))
    assert caught.value.check is None


def test_a_refusal_names_its_check_or_its_row(model):
    with pytest.raises(InvalidCall) as caught:
        described(model, "softmax", input=floats(2), axis=1)
    assert "axis" in model.op("softmax").definition.checks[caught.value.check].require
    with pytest.raises(InvalidCall) as caught:
        described(model, "matmul", a=floats(2, 2), b=floats(2))
    assert (caught.value.check, caught.value.operand, caught.value.aspect) == (None, "b", "rank")


def test_a_limit_of_opspec_is_no_type_error():
    with pytest.raises(MemoryError, match="past the limit") as caught:
        opspec.evaluate("expand", np.ones(1, np.float32), [2**28])
    assert not isinstance(caught.value, TypeError)


def test_each_output_has_its_own_row_even_after_an_absent_one(with_parts):
    model = with_parts()
    assert described(model, "parts", input=floats(3)) == [("uint8", (3,)), ("int32", ())]
    options = {"middle": True, "lastType": "int64"}
    wanted = [("uint8", (3,)), ("float32", ()), ("int64", ())]
    assert described(model, "parts", options, input=floats(3)) == wanted
    builder = Builder(model)
    outputs = builder.call("parts", builder.input(np.ones(3, np.float32)), options)
    assert [(output.data_type, output.shape) for output in outputs] == wanted
    with pytest.raises(InvalidCall, match="lastType is uint8"):
        described(model, "parts", {"lastType": "uint8"}, input=floats(3))


@pytest.mark.parametrize(
    ("first", "cause"),
    [("input.shape.slice(1)", r"the shape \[2, 3\], not"), ("[1 / 0]", "not a list of whole")],
)
def test_a_result_that_breaks_the_definition_is_no_type_error(with_parts, first, cause):
    builder = Builder(with_parts(first))
    with pytest.raises(ResultMismatch, match=cause) as caught:
        builder.call("parts", builder.input(np.ones((2, 3), np.float32)))
    assert caught.value.location.path.name == "parts.yaml"


def test_a_definition_without_a_shape_is_run_to_find_it(with_parts):
    model = with_parts(text=OP.replace(", shape: FIRST", ""))
    assert described(model, "parts", input=floats(2, 3)) == [("uint8", (2, 3)), ("int32", ())]
    with pytest.raises(TooLarge, match="states no output shape"):
        described(model, "parts", input=floats(2**28))
