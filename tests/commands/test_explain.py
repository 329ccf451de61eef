import json
import math
from functools import partial

import pytest

from opspec.explain.definition import definition_data, definition_sections
from opspec.project import Project
from opspec_model.workers import deadline

PLAIN_SOFTPLUS = """\
format: 1
ops:
  softplus:
    description: As the formula reads.
    formula: ln(1 + exp(x))
    arguments: {input: {description: A tensor.}}
    operands: {input: {types: [float32, float16]}, output: {types: same as input}}
    decomposition: |
      const grown = builder.exp(input);
      const sum = builder.add(grown, builder.constant(input.dataType, 1));
      return builder.log(sum);
    tolerance: 18
"""


@pytest.fixture
def explain(cli, model, monkeypatch):
    """With the definitions that are loaded already."""
    monkeypatch.setattr(Project, "model", model)
    return partial(cli, "explain")


@pytest.fixture
def plain(cli, tmp_path, monkeypatch):
    """`plain(words, last_line=...)` explains a softplus of the user's own."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "opspec.yaml").write_text("format: 1")
    (tmp_path / "opdefs").mkdir()

    def run(*words, last_line="return builder.log(sum);"):
        (tmp_path / "opdefs/own.yaml").write_text(
            PLAIN_SOFTPLUS.replace("return builder.log(sum);", last_line)
        )
        return cli("explain", "softplus", *words)

    return run


def run_of(outcome):
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)["run"]


def test_it_shows_the_definition(explain):
    text = " ".join(explain("gemm").out.split())
    for part in (
        "MLOperand gemm(MLOperand a, MLOperand b, optional MLGemmOptions options = {});",
        "alpha double = 1",
        "c same as a float32, float16 0 to 2 0 to 2",
        "Tolerance (ULP) float32, float16 2 * K",
        "function gemm(builder, a, b, options = {}) {",
        "Caveats float32, overflow",
    ):
        assert part in text


def test_every_op_can_be_shown(model):
    for op in (model.ops | model.emulations).values():
        data = json.loads(json.dumps(definition_data(model, op), allow_nan=False))
        assert {"Formula", "Signature", "Limits", "Decomposition"} <= definition_sections(op, data).keys()


def test_it_marks_the_first_overflow(plain):
    run = run_of(plain("12", "--type", "float16", "--json"))
    assert [(step["line"], step["call"]) for step in run["steps"]] == [
        (9, "exp(input)"),
        (10, "add(#1, 1)"),
        (11, "log(#2)"),
    ]
    grown = run["steps"][run["firstOverflow"]]["values"][0]
    assert (grown["data"], grown["unrounded"]) == (["Infinity"], [pytest.approx(math.exp(12))])
    assert run["against"]["kernel"]["passes"] is False
    text = plain("12", "--type", "float16").out
    assert "own.yaml:9 | const grown = builder.exp(input);\n  #1 = exp(input)  ← the first overflow" in text


def test_it_shows_where_the_error_arises(plain):
    # 1 + exp(-10) rounds to 1 in float16, whose subnormal numbers are 2^-24 apart.
    run = run_of(plain("0", "-1e1", "--type", "float16", "--json"))
    lost = round(math.log1p(math.exp(-10)) * 2**24)
    assert [step["values"][0]["ulp"] for step in run["steps"]] == [0, 0, lost]
    assert (run["firstOverflow"], run["outputs"][0]["worstIndex"]) == (None, [1])


@pytest.mark.parametrize(
    ("words", "outputs"),
    [
        ("relu -Infinity -1 2", [[0, 0, 2]]),
        ("relu [-1, 2]", [[0, 2]]),
        ("leakyRelu -4,4 alpha=0.5", [[-2, 4]]),
        ("sub 5,7 1", [[4, 6]]),
        ("sub b=1 5 7", [[4, 6]]),
        ("where 1,0 1,2 3,4 --type int32", [[1, 4]]),
        ("reduceSum [[1,2],[3,4]] axes=0", [[4, 6]]),
        ("reduceSum 2048 1 1 --type float16 --accumulator float16", [[2048]]),
        ("reduceSum 2048 1 1 accumulatorType=float32 --type float16 --accumulator float16", [[2050]]),
        ("split 1 2 3 4 splits=2", [[1, 2], [3, 4]]),
        ("gemm [[1,2]] [[3],[4]] c=10 --type float16", [[21]]),
    ],
)
def test_values_on_the_command_line(explain, words, outputs):
    assert [output["data"] for output in run_of(explain(*words.split(), "--json"))["outputs"]] == outputs


def test_an_own_case_by_name_or_number(explain, model):
    name = model.op("gru").definition.cases[0].name
    run = run_of(explain("gru", "--case", name, "--json"))
    assert run == run_of(explain("gru", "--case", "1", "--json"))
    assert (run["case"], run["against"]["expected"]["passes"]) == (name, True)


def test_a_case_from_a_file(explain, make_case, case_file):
    file = case_file(make_case("neg", [1]), make_case("relu", [-1, 2], expect=[0, 3]))
    shown = explain("relu", "--file", file)
    assert "against the kernel: equal" in shown.out
    assert "against the case: got 2 for 3" in shown.out
    assert "has no case of tanh" in explain("tanh", "--file", file).err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("sofplus", "did you mean 'softplus'?"),
        ("elu 1 alpah=2", "did you mean 'alpha'?"),
        ("elu one", "'one' is not a number"),
        ("elu [1", "the value of input is not YAML"),
        ("elu 1 alpha=", "alpha needs a value"),
        ("elu 1 --type int32", "input is int32, but must be"),
        ("add 1", "add takes a, b"),
        ("elu --case 99", "a number from 1 to"),
        ("elu 1 --case 1", "not both"),
        ("elu 1 --accumulator float61", "float61"),
    ],
)
def test_a_faulty_call_is_refused(explain, words, cause):
    refused = explain(*words.split())
    assert (refused.status, refused.out) == (2, "")
    assert cause in refused.err


def test_a_snippet_that_throws_shows_its_steps_so_far(plain):
    shown = plain("1", last_line="return builder.lgo(sum);")
    assert (shown.status, "#2 = add(#1, 1)" in shown.out) == (1, True)
    assert "own.yaml:11: error" in shown.err


def test_a_snippet_that_loops_is_stopped(plain, monkeypatch):
    monkeypatch.setattr(deadline, "MAX_SNIPPET_SECONDS", 0.2)
    shown = plain("1", last_line="for (;;);")
    assert (shown.status, "the snippet was stopped" in shown.err) == (1, True)


@pytest.mark.parametrize(("number", "status"), [("127", 0), ("-128", 0), ("128", 2), ("1.5", 2), ("NaN", 2)])
def test_an_integer_is_not_wrapped_in_silence(cli, number, status):
    assert cli("explain", "relu", number, "--type", "int8").status == status
