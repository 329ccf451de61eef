"""What an op and its parameters are called plays no part in how it is judged."""

import re

import pytest

from opspec.project import BUNDLED
from opspec_check.search.driver import search_ops
from opspec_check.search.subject import is_unary
from opspec_model import load_model
from opspec_steps.print.expressions.axes import axis_parameters

DEFINITION = """\
format: 1
dictionaries:
  MLCenterOptions:
    members:
      axes: {type: "sequence<[EnforceRange] unsigned long>", description: The axes.}
ops:
  center:
    description: Returns its input.
    formula: x
    arguments:
      input: {description: The input.}
      axis: {type: "[EnforceRange] unsigned long", description: The axis.}
    options: MLCenterOptions
    supportLimits: MLCenterSupportLimits
    operands:
      input: {types: [float32], ranks: 1 to N}
      output: {types: same as input, ranks: same as input, shape: input.shape}
    checks:
      - require: axis < input.shape.length
      - require: areAxes(options.axes ?? [], input.shape.length)
    tolerance: 0
    reference: |
      return input.data;
    decomposition: |
      if (TRIGGER) return builder.neg(input);
      return builder.identity(input);
"""
OTHER_NAMES = {"center": "wibble", "input": "first", "axis": "along", "axes": "over"}


def renamed(text, names):
    return re.sub(rf"\b({'|'.join(OTHER_NAMES)})\b", lambda word: names.get(word[0], word[0]), text)


def op_in(folder, text, names):
    (folder / "center.yaml").write_text(renamed(text, names), "utf-8")
    return load_model([BUNDLED / "opdefs", folder]).op(names.get("center", "center"))


@pytest.mark.parametrize("names", [{}, OTHER_NAMES], ids=["as ours", "renamed"])
@pytest.mark.parametrize(
    ("trigger", "faults"),
    [
        ("axis > 3", 1),
        ("options.axes?.length > 2 && options.axes[0] > options.axes[2]", 1),
        ("options.axes?.length < 1", 1),
        ("axis >= input.shape.length", 0),
    ],
)
def test_the_same_faults_are_found_under_any_names(tmp_path, names, trigger, faults):
    op = op_in(tmp_path, DEFINITION.replace("TRIGGER", trigger), names)
    (report,) = search_ops(op.model, [op])
    assert report.trials > 20
    assert [finding.kind for finding in report.findings] == ["wrong"] * faults


def test_axes_are_told_by_what_the_checks_do_with_them(tmp_path, model):
    assert axis_parameters(op_in(tmp_path, DEFINITION, OTHER_NAMES)) == {"along", "over"}
    count = DEFINITION.replace("axis < input.shape.length", "axis < input.shape[0]")
    assert axis_parameters(op_in(tmp_path, count, {})) == {"axes"}
    # As WebNN describes them, these hold axes, and strides, sizes and counts do not.
    found = {name: axis_parameters(model.op(name)) for name in ("transpose", "split", "resample2d", "conv2d")}
    assert found == {"transpose": {"permutation"}, "split": {"axis"}, "resample2d": {"axes"}, "conv2d": set()}


@pytest.mark.parametrize(
    ("body", "is_per_element"),
    [
        ("const reduceAll = builder.exp(input); return {reduceAll}.reduceAll;", True),
        ("return builder.sub(input, builder.reduceMax(input));", False),
        ("return builder.reverse(input);", False),
    ],
)
def test_an_op_mixes_elements_if_a_method_that_it_calls_does(tmp_path, body, is_per_element):
    text = f"""format: 1
ops:
  center:
    description: An op.
    formula: f(x)
    supportLimits: MLCenterSupportLimits
    arguments: {{input: {{description: The input.}}}}
    operands:
      input: {{types: [float32]}}
      output: {{types: same as input, shape: input.shape}}
    tolerance: 0
    decomposition: "{body}"
"""
    assert is_unary(op_in(tmp_path, text, OTHER_NAMES)) == is_per_element
