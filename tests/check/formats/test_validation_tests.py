"""Files in the style of WPT's validation tests."""

import json

import pytest

from opspec_check.formats.case_files import load_cases
from opspec_check.formats.wpt import page

UTILS = """let context;
test(() => assert_not_equals(navigator.ml, undefined));
promise_setup(async () => { context = await navigator.ml.createContext(); });
const floats = (...shape) => ({dataType: 'float32', shape});
"""


@pytest.fixture
def write(tmp_path):
    def write(*bodies, head=""):
        for folder in ("resources", "validation_tests"):
            (tmp_path / "webnn" / folder).mkdir(parents=True)
        (tmp_path / "webnn/resources/utils_validation.js").write_text(UTILS)
        tests = (
            "promise_test(async (t) => { const builder = new MLGraphBuilder(context); "
            f"const x = builder.input('x', floats(2, 3)); {body} }}, 'test {number}');\n"
            for number, body in enumerate(bodies)
        )
        path = tmp_path / "webnn/validation_tests/a.https.any.js"
        path.write_text(f"{head}// META: script=../resources/utils_validation.js\n{''.join(tests)}")
        return path

    return write


OUTCOMES = [
    ("assert_array_equals(builder.transpose(x).shape, [3, 2]);", "pass", ""),
    ("assert_equals(builder.expand(x, [2 ** 26, 2, 3]).shape[0], 2 ** 26);", "pass", ""),
    ("assert_throws_js(TypeError, () => builder.softmax(x, 2));", "pass", ""),
    ("assert_throws_js(TypeError, () => new MLGraphBuilder(context).relu(x));", "pass", ""),
    ("assert_throws_js(TypeError, () => builder.expand(x, [2 ** 27, 2, 3]));", "pass", ""),
    ("builder.constant(floats(2 ** 24), new Float32Array(2 ** 24));", "pass", ""),
    ("builder.constant(floats(2), new SharedArrayBuffer(8));", "pass", ""),
    (
        "await builder.build({y: builder.relu(x)}); "
        "assert_throws_dom('InvalidStateError', () => builder.relu(x));",
        "pass",
        "",
    ),
    (
        "try { builder.softmax(x, 2, {label: 'it'}); } "
        "catch (e) { assert_regexp_match(e.message, /\\[it]/); }",
        "pass",
        "",
    ),
    ("builder.relu(builder.input('x', floats()));", "pass", ""),
    ("assert_array_equals(builder.transpose(x).shape, [2, 3]);", "fail", "expected [2,3], but got [3,2]"),
    (
        "assert_throws_js(TypeError, () => builder.softmax(x, 1));",
        "fail",
        "softmax(float32 [2, 3], 1); it is accepted",
    ),
    ("assert_throws_js(TypeError, () => builder.relu(builder.input('x', floats())));", "fail", "is accepted"),
    ("assert_throws_js(RangeError, () => builder.softmax(x, 2));", "fail", "expected a RangeError"),
    ("builder.softmax(x, 2);", "fail", "TypeError: softmax"),
    ("promise_rejects_js(t, TypeError, builder.build({y: builder.relu(x)}));", "fail", "is fulfilled"),
    ("try { await context.createTensor(floats(1)); } catch {}", "skipped", "about MLTensor"),
    ("assert_throws_js(TypeError, () => builder.softmax(x));", "pass", ""),
    ("builder.softmax(x);", "skipped", "obsolete: softmax"),
    ("await new Promise(() => {});", "fail", "never settled"),
]


@pytest.mark.parametrize("via", ["kernel", "steps"])
def test_each_test_has_its_own_outcome(cli, write, via):
    outcome = cli("run", write(*(body for body, *_ in OUTCOMES)).parents[2], "--json", "--via", via)
    assert outcome.status == 1
    for (body, status, message), case in zip(OUTCOMES, json.loads(outcome.out)["cases"], strict=True):
        assert (case["status"], message in case["message"]) == (status, True), (body, case)


def test_repeated_names_are_said_once(cli, write):
    outcome = cli("run", write(*["builder.relu(builder.input('x', floats()));"] * 2))
    assert outcome.status == 0
    assert (outcome.out + outcome.err).count("2 tests gave two inputs one name") == 1


def test_a_tentative_test_may_not_name_two_inputs_alike(cli, write):
    path = write("builder.relu(builder.input('x', floats()));")
    outcome = cli("run", path.rename(path.with_name("a.tentative.https.any.js")))
    assert outcome.status == 1 and "names two inputs 'x'" in outcome.out


def test_a_variant_runs_once_whatever_its_device(write, model):
    head = "".join(
        f"// META: variant=?op={op}&device={it}\n" for op in ("add", "mul") for it in ("cpu", "gpu")
    )
    path = write("builder[new URLSearchParams(location.search).get('op')](x, x);", head=head)
    cases = load_cases([path], model).cases
    assert [(case.name, case.ops) for case in cases] == [
        ("test 0 (op=add)", ("add",)),
        ("test 0 (op=mul)", ("mul",)),
    ]
    assert cases[0].locate().line == 6


def test_check_fails_a_definition_that_a_test_contradicts(cli, write):
    path = write("assert_throws_js(TypeError, () => builder.relu(x));", "assert_true(false, builder.abs(x));")
    outcome = cli("check", "relu", "--no-search", "--wpt", path)
    assert outcome.status == 1
    assert "a.https.any.js:2: error: relu: expected a TypeError" in outcome.out
    assert "abs" not in outcome.out


def test_a_file_that_never_stops_calling_is_stopped(write, model, monkeypatch):
    monkeypatch.setattr(page, "MAX_CALLS", 50)
    (problem,) = load_cases([write("for (;;) builder.relu(x);")], model).problems
    assert "the file was stopped" in problem.message
    assert problem.location.line == 2
