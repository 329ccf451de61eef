"""An op that a user defines in YAML alone, and its caveats."""

import json
import textwrap

import pytest

from opspec.project import BUNDLED
from opspec_check.search.driver import search_ops
from opspec_check.search.report import unaccepted_text
from opspec_model import load_model
from opspec_model.definitions.caveats import caveat_prose
from opspec_model.errors import InputError

DEFINITION = """\
format: 1
dictionaries:
  MLUnitOptions:
    members:
      axis: {type: "[EnforceRange] unsigned long", default: 0, description: The axis.}
ops:
  unit:
    description: Scales to a length of about 1.
    formula: x / sqrt(1 + sum of x²)
    arguments:
      input: {description: The input.}
    options: MLUnitOptions
    operands:
      input: {types: [float32, float16], ranks: 1 to N}
      output: {types: same as input, ranks: same as input}
    checks: CHECKS
    caveats: CAVEATS
    tolerance: 8
    decomposition: |
BODY
"""
CHECKS = "[{require: options.axis < input.shape.length, otherwise: the axis is too high}]"
BODY = """\
const x = {};
const sum = builder.reduceSum(builder.mul(x, x), {{axes: [options.axis], keepDimensions: true}});
const root = builder.sqrt(builder.add(sum, builder.constant(x.dataType, 1)));
return builder.cast(builder.div(x, root), input.dataType);
"""
NARROW, WIDE = BODY.format("input"), BODY.format("widen(builder, input)")


def caveat(kind, types, bounds="where: {input: {above: 1e18}}"):
    return f"[{{kind: {kind}, dataTypes: [{types}], text: Large values., {bounds}}}]"


@pytest.fixture
def search(tmp_path):
    def run(body, caveats="[]", checks=CHECKS, **options):
        text = DEFINITION.replace("BODY", textwrap.indent(body, " " * 6))
        (tmp_path / "unit.yaml").write_text(
            text.replace("CAVEATS", caveats).replace("CHECKS", checks), "utf-8"
        )
        model = load_model([BUNDLED / "opdefs", tmp_path])
        return search_ops(model, [model.op("unit")], **options)[0]

    return run


def test_a_caveat_covers_float32_but_never_float16(search):
    report = search(NARROW, caveat("overflow", "float32, float16"))
    assert {(f.kind, f.data_type, f.accepted) for f in report.findings} == {
        ("overflow", "float16", False),
        ("overflow", "float32", True),
    }
    error, warning = report.diagnostics()
    assert not report.passed
    assert (error.location.path.name, error.location.line) == ("unit.yaml", 21)
    assert warning.severity == "warning" and "float16" in warning.message


def test_an_undeclared_limit_fails_and_says_how_to_declare_it(search):
    (error,) = search(WIDE).diagnostics()
    assert "overflow in float32" in error.message and "caveats" in error.notes[-1]


def test_the_deep_search_confirms_one_caveat_and_doubts_another(search):
    caveats = caveat("overflow", "float32")[:-1] + ", " + caveat("inaccurate", "float32")[1:]
    report = search(WIDE, caveats, deep=True)
    (warning,) = report.diagnostics()
    assert report.passed and report.findings[0].case
    assert "inaccurate" in warning.message and warning.location.line == 17


@pytest.mark.parametrize(("number", "warnings"), [("1e-40", 0), ("1", 1)])
def test_an_example_confirms_a_caveat_if_it_shows_the_limit(search, number, warnings):
    # Only this one subnormal number is treated badly, so the search would not find it.
    body = """const of = (n) => builder.constant('float32', n), x = widen(builder, input);
    const rough = builder.mul(builder.div(x, of(1000)), of(1000));
    const near = builder.lesser(builder.abs(builder.sub(x, of(Number('1e-40')))), of(1e-44));
    return builder.cast(builder.where(near, rough, x), input.dataType);
    """
    example = f"example: {{arguments: {{input: [{number}]}}}}"
    caveats = caveat(
        "inaccurate",
        "float32",
        f"where: {{input: {{below: 1e-38}}}}, maxError: {{absolute: 1e-42}}, {example}",
    )
    report = search(body, caveats)
    assert report.passed and len(report.diagnostics()) == warnings


def test_a_caveat_in_the_released_form_excuses_all_and_is_reported_as_unbounded(search):
    report = search(WIDE, caveat("overflow", "float32", bounds=""))
    (note,) = report.diagnostics()
    assert report.passed and note.severity == "note" and "unbounded" in note.message


def test_a_caveat_does_not_reach_past_where_it_applies(search):
    # A square overflows from 1.8e19 on.
    report = search(WIDE, caveat("overflow", "float32", "where: {input: {above: 1e30}}"))
    (error,) = report.diagnostics()
    assert 1e19 < abs(report.findings[0].trial.arrays[0]).max() <= 1e30
    assert any("outside the caveat on line 17" in note and "beyond ±1e30" in note for note in error.notes)


@pytest.mark.parametrize(("most", "passes"), [("5e-4", True), ("1e-4", False)])
def test_a_caveat_does_not_excuse_a_larger_error_than_it_states(search, most, passes):
    # Half the spacing of float32 at 4097 is 2.4e-4.
    body = """const x = builder.clamp(widen(builder, input), {minValue: -1, maxValue: 1});
    const far = builder.constant('float32', input.dataType === 'float32' ? 4097 : 0);
    return builder.cast(builder.sub(builder.add(x, far), far), input.dataType);
    """
    assert search(body, caveat("inaccurate", "float32", f"maxError: {{absolute: {most}}}")).passed == passes


@pytest.mark.parametrize(
    ("bounds", "complaint"),
    [
        ("where: {inptu: {above: 1}}", "no operand or number named 'inptu'"),
        ("where: {input: {}}", "needs 'above', 'below' or both"),
        ("where: {input: {above: 1, below: 2}}", "'below' must be the smaller"),
        ("maxError: {times: input}", "needs 'absolute'"),
    ],
)
def test_bounds_that_make_no_sense_are_refused(search, bounds, complaint):
    with pytest.raises(InputError, match=complaint):
        search(WIDE, caveat("overflow", "float32", bounds))


def test_the_bounds_are_printed_from_their_values(model):
    op = model.op("leakyRelu")
    assert caveat_prose(op, op.definition.caveats[1]).endswith(
        "This can happen only when `alpha` is near 0 (within ±1.2e-38). The error is at most"
        " 1e-45 times the largest magnitude in `input`, plus 2e-7 times the true result."
    )
    ops = (model.ops | model.emulations).values()
    assert all(caveat.is_bounded for op in ops for caveat in op.definition.caveats)


def test_a_branch_that_never_runs_is_a_warning(search):
    body = "if (options.axis >= input.shape.length)\n  return builder.neg(input);\nreturn input;\n"
    report = search(body)
    (warning,) = report.diagnostics()
    assert report.passed and (warning.severity, warning.location.line) == ("warning", 21)
    assert "never runs" in warning.message and "builder.neg(input)" in warning.message


@pytest.mark.parametrize(
    "condition", ["input.shape[0] > 2 ** 7", "input.shape.length === 9", "input.shape.includes(size)"]
)
def test_inputs_are_sought_for_a_rare_branch(search, condition):
    body = f"const size = 37;\nreturn {condition} ? builder.cast(input, 'int32') : input;\n"
    assert {finding.kind for finding in search(body).findings} == {"wrong"}


def test_a_missing_check_shows_as_an_exception(search):
    (finding,) = [f for f in search(WIDE, checks="[]").findings if f.kind == "invalid"]
    assert "axis" in finding.call


def test_a_hang_is_a_finding_with_its_input(search, monkeypatch):
    monkeypatch.setattr("opspec_model.workers.deadline.MAX_SNIPPET_SECONDS", 0.2)
    (finding,) = search("while (input.dataType === 'float16');\nreturn input;\n").findings
    assert (finding.kind, finding.data_type) == ("invalid", "float16")
    assert finding.case.ops == ("unit",)


def test_each_case_fails_by_decomposition_and_passes_by_kernel(cli, opdefs, tmp_path):
    (path,) = opdefs.rglob("reduce.yaml")
    path.write_text(
        path.read_text("utf-8").replace("builder.exp(builder.sub(x, shift))", "builder.exp(x)"), "utf-8"
    )
    (path,) = opdefs.rglob("softmax.yaml")
    path.write_text(path.read_text("utf-8").replace("widen(builder, input)", "input"), "utf-8")
    model = load_model([opdefs])
    reports = search_ops(model, [model.op("reduceLogSumExp"), model.op("softmax")], seed=1)
    assert {f.kind for report in reports for f in report.findings} >= {"wrong", "overflow"}
    (tmp_path / "found.json").write_text(unaccepted_text(reports), "utf-8")
    for via, status in (("kernel", "pass"), ("decomposition", "fail")):
        outcome = cli("run", tmp_path / "found.json", "--via", via, "--json", "--opdefs", opdefs)
        assert {case["status"] for case in json.loads(outcome.out)["cases"]} == {status}


SPREAD = """\
format: 1
ops:
  spread:
    description: Scales by the range.
    formula: x / (max - min + 1)
    arguments:
      input: {description: The input., domain: finite}
    operands:
      input: {types: [float32]}
      output: {types: same as input, shape: input.shape}
    tolerance: 4
    decomposition: |
      const range = builder.sub(builder.reduceMax(input), builder.reduceMin(input));
      return builder.div(input, builder.add(range, builder.constant('float32', 1)));
"""


def test_an_op_of_one_operand_whose_elements_meet_is_not_swept_like_an_activation(tmp_path):
    (tmp_path / "spread.yaml").write_text(SPREAD, "utf-8")
    model = load_model([BUNDLED / "opdefs", tmp_path])
    (report,) = search_ops(model, [model.op("spread")])
    assert report.trials > 25
    assert [(it.kind, it.trial.size) for it in report.findings] == [("overflow", 2)]
