"""How steps are worded and arranged. What they mean is tested by running them."""

import re
from pathlib import Path

import pytest

from opspec.project import BUNDLED
from opspec_gen.render.executable import executable_text
from opspec_model.project.loader import load_model
from opspec_steps.print.expressions.definition import unprintable
from opspec_steps.print.families import SharedSteps, sharing
from opspec_steps.print.method import Steps
from opspec_steps.print.stringifier import stringify

DATA = Path(__file__).parents[2] / "gen/render/data"
ODD = """\
format: 1
ops:
  odd:
    description: Has expressions without words.
    formula: x
    arguments: {input: {description: The input.}}
    operands:
      input: {types: any}
      output: {types: same as input, shape: input.shape}
    sizes:
      rank: input.shape.length
      digits: rank.toString(2)
    checks:
      - require: rank > 0 && digits.length < 3 && (rank & 1)
    decomposition: return input;
    tolerance: 0
"""


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    (folder / "odd.yaml").write_text(ODD)
    return load_model([BUNDLED / "opdefs", DATA, folder])


def read(body):
    """As a reader sees them, without numbers and links."""
    text = re.sub(
        r"\[=(?:[^\]=]*/)?([^\]]*?)=\]|\{\{(?:[^{}]*/)?([^{}]*)\}\}", r"\1\2", "\n".join(stringify(body))
    )
    return re.sub(r"(?m)^( *)1\. ", r"\1", text).replace("|", "")


def whole(model, name):
    return read(Steps(model, model.op(name)).whole())


def test_dimensions_are_checked_only_where_they_can_be_invalid(model):
    names = ("transpose", "reshape", "tile", "expand", "gather")
    assert [it for it in names if "checking dimensions" in whole(model, it)] == ["tile", "expand", "gather"]


def test_no_bundled_op_prints_code(model):
    assert unprintable(model, model.ops.values()) == []


def test_a_step_is_the_check_that_runs_and_not_its_message(samples):
    text = whole(samples, "mod")
    assert "If a's shape is not bidirectionally broadcastable to b's shape, then throw a TypeError." in text
    assert "are equal" not in text and "this and any of a and b returns false" in text


def test_each_output_has_its_own_type_and_shape(samples):
    given = re.findall(r"MLOperandDescriptor given (.*)\.", whole(samples, "dynamicQuantizeLinear"))
    assert given == ['"uint8" and input\'s shape', "input's dataType and « »", '"uint8" and « »']
    given = re.findall(r"MLOperandDescriptor given (.*)\.", whole(samples, "topK"))
    assert given == ["input's dataType and outputShape", "options.outputDataType and outputShape"]


def test_a_size_is_stated_once_and_before_its_use(samples):
    text = whole(samples, "scaledDotProductAttention")
    for name in samples.op("scaledDotProductAttention").definition.sizes:
        assert text.count(f"Let {name} be") == 1 and text.index(f"Let {name} be") + 4 == text.index(name)


def test_a_conjunction_is_several_steps_after_their_guard(samples):
    assert (
        "If axis is greater than or equal to input's rank, then throw a TypeError.\n"
        "If k is 0, then throw a TypeError.\n"
        "If k is greater than input's shape[axis], then throw a TypeError.\n"
    ) in whole(samples, "topK")


def test_defaults_and_layouts_read_as_in_the_spec(samples):
    text = whole(samples, "conv2d")
    assert "If options.strides does not exist, then set it to « 1, 1 ».\nIf options.strides's size" in text
    assert ': "nhwc"\n        :: Let « batches, inputHeight, inputWidth, inputChannels » be input\'s' in text
    assert text.count("If options.bias exists, then:") == 1


def test_steps_for_another_algorithm_leave_its_variables_and_options_alone(samples):
    steps = Steps(samples, samples.op("conv2d"), taken={"padding"})
    assert read(steps.checks([0])) == (
        "Let padding2 be options.padding if it exists, or « 0, 0, 0, 0 » otherwise.\n"
        "If padding2's size is not 4, then throw a TypeError."
    )


def test_what_has_no_words_prints_as_code_with_a_warning_at_its_line(samples):
    text = whole(samples, "odd")
    assert "If rank is 0, then" in text and "Let digits be `rank.toString(2)`." in text
    assert "If <code>rank &amp; 1</code> is false, then" in text
    warnings = unprintable(samples, [samples.op("odd")])
    assert [(it.location.line, it.severity) for it in warnings] == [(12, "warning"), (14, "warning")]
    assert warnings[1].notes[0] == "there are no words for 'rank & 1'"


def test_each_line_knows_its_expression(samples):
    source = executable_text(samples, [samples.op("topK")])
    place = next(
        at for at, line in zip(source.origins, source.text.split("\n"), strict=True) if "|k| is 0" in line
    )
    assert "k >= 1" in place.path.read_text().split("\n")[place.line - 1]


def test_ops_that_differ_only_in_their_types_share_an_algorithm(samples):
    ops = [samples.op(name) for name in ("abs", "add", "sin", "identity", "equal")]
    groups = sharing(samples, ops)
    assert [[op.name for op in group] for group in groups] == [["abs", "sin", "identity"], ["add"], ["equal"]]
    shared = SharedSteps(samples, groups[0], "element-wise unary")
    assert "allowedDataTypes is given and it does not contain input's dataType" in read(shared.steps)
    assert 'given "sin", input, options, and « "float32", "float16" ».' in read(shared.call(ops[2]))
    assert 'given "identity", input, and options.' in read(shared.call(ops[3]))
