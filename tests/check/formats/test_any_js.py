"""Files in WPT's own form. The fixtures are ours: they share only its conventions."""

import pytest

from opspec_check.cases.runner import Runner
from opspec_check.formats.case_files import load_cases
from opspec_model.values.graph import Tolerance
from opspec_model.workers import deadline

UTILS = """'use strict';
const variant = new URLSearchParams(location.search).get('device');
function isTargetTest() { return true; }
const buildAndExecuteGraph = async () => {};
const getPrecisionTolerance = (graph, operands) =>
    ({metricType: 'ULP', value: graph.operators.length > 1 ? 100 + operands.middle.shape[0] : 7});
"""
OLDER = (
    "const webnn_conformance_test = (build, tolerance, test) => promise_test(() => {});",
    """if (navigator.ml) {
      tests.filter(isTargetTest).forEach(
          (test) => webnn_conformance_test(buildAndExecuteGraph, getPrecisionTolerance, test));
    } else {
      test(() => assert_implements(navigator.ml));
    }""",
)
NEWER = (
    "async function webnn_conformance_test(tests, build, tolerance) {}",
    "webnn_conformance_test(tests, buildAndExecuteGraph, getPrecisionTolerance);",
)
HEAD = """// META: script=../resources/utils.js
'use strict';
const tensor = (data, shape, dataType = 'float32') => ({data, descriptor: {shape, dataType}});
const unary = (name, op, x, y, options = {}) => ({name, graph: {
  inputs: {x}, operators: [{name: op, arguments: [{input: 'x'}, , {options}], outputs: 'y'}],
  expectedOutputs: {y}}});
"""
NEGATION = "unary('negates', 'neg', tensor([1], [1]), tensor([-1], [1]))"


@pytest.fixture
def checkout(tmp_path):
    def write(tests, convention=NEWER, name="a", utils=UTILS):
        webnn = tmp_path / "wpt" / "webnn"
        for folder in ("conformance_tests", "resources", "validation_tests"):
            (webnn / folder).mkdir(parents=True, exist_ok=True)
        if utils:
            (webnn / "resources" / "utils.js").write_text(utils + convention[0])
        (webnn / "idlharness.https.any.js").write_text("not read (")
        path = webnn / "conformance_tests" / f"{name}.https.any.js"
        path.write_text(f"{HEAD}const tests = [\n{tests}];\n{convention[1]}")
        return path

    return write


@pytest.mark.parametrize("convention", [OLDER, NEWER], ids=["older", "newer"])
def test_both_conventions_by_file_folder_and_checkout(checkout, model, convention):
    path = checkout(NEGATION, convention)
    for given in (path, *path.parents[:3]):
        loaded = load_cases([given], model)
        assert loaded.problems == []
        (case,) = loaded.cases
        assert (case.name, case.origin, case.tolerance) == ("negates", "wpt", Tolerance("ULP", 7))
        assert case.locate().line == 8


def test_a_tentative_file_is_not_taken_for_published_wpt(checkout, model):
    assert load_cases([checkout(NEGATION, name="a.tentative")], model).cases[0].origin == "file"


def test_data_keeps_every_bit(checkout, model):
    path = checkout("""
      unary('big', 'neg', tensor([2n ** 62n + 1n, '9007199254740993', 4], [3], 'int64'),
            tensor(BigInt64Array.of(-(2n ** 62n) - 1n, -9007199254740993n, -4n), [3], 'int64')),
      unary('double', 'identity', tensor([-(2 ** 63)], [1], 'int64'), tensor([-(2n ** 63n)], [1], 'int64')),
      unary('special', 'reciprocal', tensor([-0, Infinity, NaN], [3]), tensor([-Infinity, 0, NaN], [3])),
      unary('fill', 'abs', tensor(-2, [sizeOfShape([30, 40])]), tensor(2, [1200])),
      unary('bound', 'clamp', tensor([9n], [1], 'int64'), tensor([5n], [1], 'int64'), {maxValue: 5n})""")
    outcomes = [Runner(model).run(case).verdicts[0] for case in load_cases([path], model).cases]
    assert [outcome.status for outcome in outcomes] == ["passed"] * 5
    assert outcomes[0].outputs["y"].array.tolist() == [-(2**62) - 1, -9007199254740993, -4]


def test_a_tolerance_function_sees_intermediate_shapes(checkout, model):
    path = checkout("""{name: 'two steps', graph: {
      inputs: {x: tensor(1, [2, 3])},
      operators: [{name: 'transpose', arguments: [{input: 'x'}], outputs: 'middle'},
                  {name: 'abs', arguments: [{input: 'middle'}], outputs: 'y'}],
      expectedOutputs: {y: tensor(1, [3, 2])}}}""")
    assert load_cases([path], model).cases[0].tolerance == Tolerance("ULP", 103)


def test_without_utils_the_cases_still_load(checkout, model):
    loaded = load_cases([checkout(NEGATION, OLDER, utils=None)], model)
    assert [case.tolerance for case in loaded.cases] == [None]
    assert "utils.js is absent" in loaded.problems[0].message


def test_a_tolerance_function_that_gives_nothing_is_reported(checkout, model):
    loaded = load_cases([checkout(NEGATION, utils=UTILS.replace(": 7", ": undefined"))], model)
    assert loaded.cases[0].tolerance is None
    assert loaded.problems[0].severity == "warning"


def test_bad_files_are_reported_and_the_rest_go_on(checkout, model, monkeypatch, either_start):
    monkeypatch.setattr(deadline, "MAX_SNIPPET_SECONDS", 0.5)
    checkout("1 +* 2", name="a-syntax")
    checkout("", name="b-empty")
    checkout("(() => { for (;;); })()", name="c-hangs")
    checkout("new Uint8Array(2 ** 30)", name="d-hungry")
    checkout("require('fs')", name="e-throws")
    folder = checkout(NEGATION, name="f-good").parent
    (folder / "g-other.any.js").write_text("promise_test(async () => {}); new MLGraphBuilder();")
    loaded = load_cases([folder], model)
    assert [case.name for case in loaded.cases] == ["negates"]
    expected = [
        ("a", "error", "SyntaxError"),
        ("b", "note", "no graph cases"),
        ("c", "error", "the file was stopped: it ran for more than"),
        ("d", "error", "256 MiB"),
        ("e", "error", "require is not defined"),
        ("g", "note", "no graph cases"),
    ]
    for problem, (initial, severity, cause) in zip(loaded.problems, expected, strict=True):
        assert (problem.location.path.name[0], problem.severity) == (initial, severity)
        assert cause in problem.message
    assert loaded.problems[0].location.line == 8


def test_a_script_outside_the_webnn_folder_is_not_read(checkout, model, tmp_path):
    (tmp_path / "outside.js").write_text("throw 'was read'")
    path = checkout(NEGATION)
    path.write_text("// META: script=../../../outside.js\n" + path.read_text())
    assert load_cases([path], model).problems == []


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("'abs', tensor([1], [1], 'int4'), tensor([1], [1], 'int4')", "int4"),
        (
            "'maxPool2d', tensor(1, [1, 1, 1, 1]), tensor(1, [1, 1, 1, 1]), {roundingType: 'ceil'}",
            "roundingType",
        ),
        ("'softmax', tensor(1, [1, 1]), tensor(1, [1, 1])", "needs an axis"),
        ("'pad', tensor(1, [1]), tensor(1, [1]), {mode: 'symmetric'}", "'symmetric' is not in MLPaddingMode"),
    ],
)
def test_an_old_spelling_is_skipped_as_such(checkout, model, case, reason):
    (old,) = load_cases([checkout(f"unary('old', {case})")], model).cases
    (outcome,) = Runner(model).run(old).verdicts
    assert outcome.status == "skipped"
    assert reason in outcome.reason


@pytest.mark.parametrize(
    ("scale", "reason"), [("tensor([2], [])", "rank"), ("tensor([-2], [1])", "positive")]
)
def test_a_scale_that_webnn_no_longer_allows_is_skipped(checkout, model, scale, reason):
    path = checkout(f"""{{name: 'old', graph: {{
      inputs: {{x: tensor([1], [1], 'int8'), scale: {scale}}},
      operators: [{{name: 'dequantizeLinear',
                   arguments: [{{input: 'x'}}, {{scale: 'scale'}}, {{zeroPoint: 'x'}}],
                   outputs: 'y'}}]}}}}""")
    assert reason in load_cases([path], model).cases[0].skip_reason


def test_structured_clone_copies_and_keeps_every_number(checkout, model):
    tests = """(() => {
      const x = tensor(new Float32Array([NaN, -0]), [2]);
      const first = unary('a', 'identity', x, tensor([2n ** 60n], [1], 'int64'));
      const copy = structuredClone(first);
      first.graph.inputs.x.data.fill(1);
      return copy;
    })()"""
    (case,) = load_cases([checkout(tests)], model).cases
    assert repr(case.graph.inputs["x"].array.tolist()) == "[nan, -0.0]"
    assert case.graph.expected["y"].array.tolist() == [2**60]
