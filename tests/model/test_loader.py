import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opspec.project import BUNDLED, Project
from opspec_model import load_model
from opspec_model.definitions.snippets import snippet_of
from opspec_model.definitions.support import support_limits
from opspec_model.errors import InputError

TOTAL = """\
format: 1
dictionaries:
  MLTotalOptions:
    members:
      factor: {type: double, default: 1e-5, description: Scales the total.}
ops:
  total:
    description: Adds up a tensor.
    formula: factor × sum(x)
    arguments:
      input: {description: The input tensor.}
    options: MLTotalOptions
    operands:
      input: {types: [float32, float16], ranks: 1 to N}
      output: {types: same as input}
    accumulates: {covers: The sum., terms: product(input.shape)}
    decomposition: |
      const x = widen(builder, input);
      return builder.linear(builder.reduceSum(x), {alpha: options.factor});
    tolerance: 2
    cases:
      - name: three numbers
        arguments:
          input: {shape: [3], data: [1, 2, 3]}
        expect: 6e-5
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my ops") / "opdefs"
    folder.mkdir()

    def load(text):
        (folder / "total.yml").write_text(text, encoding="utf-8")
        return Project(folder.parent, BUNDLED / "opdefs" / "shared").model

    return load


def test_a_proposal_adds_its_option_and_limits_and_todays_webnn_lacks_them(load):
    proposed = load(TOTAL)
    today = proposed.with_proposals([])
    assert list(proposed.op("total").options) == ["label", "factor", "accumulatorType"]
    assert list(today.op("total").options) == ["label", "factor"]
    limits = {"dataTypes": ["float32", "float16"], "rankRange": {"min": 1, "max": 5}}
    assert support_limits(today)["total"]["input"] == limits
    assert "accumulatorTypes" not in support_limits(today)["total"]
    assert support_limits(proposed, lambda name: [name])["total"]["accumulatorTypes"] == {
        "float16": ["float16"],
        "float32": ["float32"],
    }


def test_a_snippet_is_complete_and_knows_where_each_line_was_written(load):
    model = load(TOTAL)
    source = snippet_of(model, model.op("total")).source
    lines = source.text.split("\n")
    assert lines[0] == "function total(builder, input, options = {}) {"
    assert "options.factor ?? 1e-5" in lines[1]
    assert "function widen(" in source.text
    origin = source.origin(lines.index("  const x = widen(builder, input);") + 1)
    assert (origin.path.name, origin.line) == ("total.yml", 18)


def test_a_later_folder_overrides_an_earlier_but_one_folder_defines_a_name_once(tmp_path):
    for name in ("first/a.yaml", "second/a.yaml"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(TOTAL.replace("Adds up a tensor.", name), encoding="utf-8")
    shared = BUNDLED / "opdefs" / "shared"
    layered = load_model([shared, tmp_path / "first", tmp_path / "second"])
    assert layered.op("total").definition.description == "second/a.yaml"
    with pytest.raises(InputError, match=r"already defined at .*first"):
        load_model([shared, tmp_path])


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("format: 1", "format: 2", 1, "upgrade opspec"),
        ("format: 1\n", "", 1, "add the line 'format: 1'"),
        ("tolerance:", "tolerence:", 20, "unknown key 'tolerence'; did you mean 'tolerance'?"),
        ("    formula: factor × sum(x)\n", "", 7, "'total' lacks the key 'formula'"),
        ("float16]", "flaot16]", 14, "did you mean 'float16'?"),
        ("1 to N", "3 to 1", 14, "ranks '3 to 1'"),
        ("same as input", "same as inptu", 15, "did you mean 'input'?"),
        ("options: MLTotalOptions", "options: MLTotalOption", 12, "did you mean 'MLTotalOptions'?"),
        ("type: double", "type: doubel", 5, "did you mean 'double'?"),
        ("default: 1e-5", "default: small", 5, "not a value of the type double"),
        ("builder.reduceSum", "builder.total", 17, "a cycle of decompositions: total → total"),
        ("[1, 2, 3]", "[1, 2]", 24, "holds 3 elements, but the data has 2"),
        ("[1, 2, 3]", "[1, 2, three]", 24, "'three' is not a number"),
        ("          input: {shape", "          x: {shape", 24, "has no argument 'x'"),
    ],
)
def test_a_bad_definition_names_file_line_and_cause(load, old, new, line, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as refusal:
        load(TOTAL.replace(old, new))
    assert (refusal.value.location.path.name, refusal.value.location.line) == ("total.yml", line)


WORDS = list(re.finditer(r"[\w.-]+|\[.*?\]|\{.*?\}", TOTAL))
DEBRIS = ["", "~", "[]", "{}", "[[1], 2]", "{a: 1}", "-1", "1e999", "true", "'", "*x", "input", "\t", "- x"]


@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(DEBRIS)), min_size=1, max_size=2))
def test_a_damaged_definition_loads_or_is_refused_with_a_place(load, damage):
    text = TOTAL
    for word, debris in sorted(damage, key=lambda pair: -pair[0].start()):
        text = text[: word.start()] + debris + text[word.end() :]
    try:
        model = load(text)
    except InputError as refusal:
        assert refusal.location is not None
    else:
        assert model.ops
