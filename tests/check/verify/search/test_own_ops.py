"""An op that a user defines in YAML alone, and its caveats."""

import json
import textwrap

import pytest

from opspec.project import BUNDLED
from opspec_check.verify.search.driver import search_ops
from opspec_check.verify.search.report import unaccepted_text
from opspec_model import load_model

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


def caveat(kind, types):
    return f"[{{kind: {kind}, dataTypes: [{types}], text: Large values.}}]"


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
    const near = builder.lesser(builder.abs(builder.sub(x, of(1e-40))), of(1e-44));
    return builder.cast(builder.where(near, rough, x), input.dataType);
    """
    caveats = caveat("inaccurate", "float32").replace(
        "}]", f", example: {{arguments: {{input: [{number}]}}}}}}]"
    )
    report = search(body, caveats)
    assert report.passed and len(report.diagnostics()) == warnings


def test_a_missing_check_shows_as_an_exception(search):
    (finding,) = [f for f in search(WIDE, checks="[]").findings if f.kind == "invalid"]
    assert "axis" in finding.call


def test_a_hang_is_a_finding_with_its_input(search, monkeypatch):
    monkeypatch.setattr("opspec_check.runtime.deadline.MAX_SNIPPET_SECONDS", 0.2)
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
