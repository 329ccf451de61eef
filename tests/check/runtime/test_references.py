import json
import math

import numpy as np
import pytest

from opspec.project import Project
from opspec_check.runtime import references
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.errors import ReferenceFault

OP = """format: 1
ops:
  twice:
    description: Doubles its input.
    formula: 2x
    arguments: {input: {description: The input.}}
    operands:
      input: {types: any}
      output: {types: same as input, shape: input.shape}
    sizes: {factor: 2}
    tolerance: 0
    cases: [{name: doubles, arguments: {input: [1, 2]}, expect: [2, 4]}]
    reference: |
      // A comment, so that the body is on line 15.
      BODY
"""
PAD = """    reference: |
      const [size] = input.shape;
      if (input.shape.length !== 1) throw new Error('only for lists');
      return range(beginningPadding[0] + size + endingPadding[0]).map((index) => {
        const i = index - beginningPadding[0];
        if (options.mode === 'wrap') return input.data[(i % size + size) % size];
        if (options.mode === 'edge') return input.data[Math.min(Math.max(i, 0), size - 1)];
        if (options.mode === 'reflection') return input.data[size - 1 - Math.abs(size - 1 - Math.abs(i))];
        return input.data[i] ?? options.value;
      });
    cases:
      - name: wraps
        arguments: {input: [1, 2, 3], beginningPadding: [2], endingPadding: [1]}
        options: {mode: wrap}
        expect: [2, 3, 1, 2, 3, 1]
"""


@pytest.fixture
def twice(tmp_path):
    def load(body):
        (tmp_path / "opdefs").mkdir()
        shared = "dictionaries: {MLOperatorOptions: {inherits: null}}\n"
        (tmp_path / "opdefs" / "twice.yaml").write_text(OP.replace("BODY", body) + shared)
        builder = Builder(Project(base_opdefs=tmp_path / "opdefs").model)
        return lambda array: builder.call("twice", builder.input(array)).data

    return load


def test_it_computes_in_doubles_and_is_rounded_once(twice):
    run = twice("return input.data.map((x) => x * factor * (1 + 2 ** -11 + 2 ** -40));")
    got = run(np.array([1, -0.0, math.nan, -math.inf, 60000], np.float16))
    assert (
        got[[0, 1, 3, 4]].tobytes() == np.array([2 + 2**-9, -0.0, -math.inf, math.inf], np.float16).tobytes()
    )
    assert np.isnan(got[2])


def test_64_bit_integers_are_bigints(twice):
    run = twice("return input.data.map((x) => x * 2n + 1n);")
    assert run(np.array([2**61 + 1, -3])).tolist() == [2**62 + 3, -5]


@pytest.mark.parametrize(
    ("body", "cause", "line"),
    [
        ("return [1];", "gives 1 element for its result, but the shape [2] holds 2", 13),
        ("return [[1], [2]];", "has a list at index 0", 13),
        ("return [1, '2'];", "has a string at index 1", 13),
        ("return Array(2);", "has undefined at index 0", 13),
        ("input.data;", "its result is undefined", 13),
        ("return builder.add(input, input);", "throws ReferenceError: builder is not defined", 15),
        ("for (;;);", "was stopped: it ran for more than", None),
        ("return new Float64Array(2 ** 27);", "was stopped: it needs more than", None),
    ],
)
def test_a_bad_reference_has_a_line_and_a_cause(twice, monkeypatch, body, cause, line):
    monkeypatch.setattr(references, "MAX_SNIPPET_SECONDS", 0.2)
    with pytest.raises(ReferenceFault) as caught:
        twice(body)(np.ones(2, np.float32))
    assert cause in caught.value.message
    assert line in (None, caught.value.location.line)


@pytest.fixture
def check_pad(cli, opdefs):
    def run(reference):
        path = opdefs / "movement" / "pad.yaml"
        text = path.read_text().replace("reflection]", "reflection, wrap]", 1)
        path.write_text(text[: text.index("    cases:")] + reference)
        return cli("check", "--opdefs", opdefs, "pad", "--no-search", "--json")

    return run


def test_it_serves_a_value_that_the_kernel_does_not_know(check_pad):
    assert json.loads(check_pad(PAD).out)["ops"]["pad"]["kernel"]["passed"] == 1


def test_it_must_agree_with_the_kernel_even_where_no_case_looks(check_pad):
    outcome = check_pad(PAD.replace("Math.max(i, 0)", "Math.abs(i)"))
    assert outcome.status == 1
    assert "the reference got" in outcome.err
    assert "mode: 'edge'" in outcome.err
