"""`opspec coverage`, and the tests that it and `review` write, on our own printed text."""

import json
from pathlib import Path

import pytest
from stand_in_browser import StandInBrowser, run_validation_file
from wpt_lint import lint

from opspec_gen.render.executable import executable_text

THROW = "then [=exception/throw=] a {{TypeError}}."
AXIS = f"If |axis| is greater than or equal to |input|'s [=MLOperand/rank=], {THROW}"
OPS = ("softmax", "slice", "matmul")
HAND_WRITTEN = """// META: script=../resources/utils_validation.js
promise_test(async () => {
  const builder = new MLGraphBuilder(context);
  const input = builder.input('x', {dataType: 'float32', shape: [2, 3]});
  assert_array_equals(builder.softmax(input, 1).shape, [2, 3]);
}, 'the last axis');
promise_test(async () => {
  const builder = new MLGraphBuilder(context);
  const input = builder.input('x', {dataType: 'float32', shape: [2, 3]});
  assert_throws_js(TypeError, () => builder.softmax(input, 7));
}, 'a far axis');
"""

pytestmark = pytest.mark.usefixtures("one_project")


@pytest.fixture(scope="module")
def today(model):
    return model.with_proposals([])


@pytest.fixture
def write_spec(today, tmp_path, monkeypatch):
    """`write_spec(old, new)` writes index.bs with that edit, and returns the number of the edited line."""
    monkeypatch.chdir(tmp_path)

    def write(old=AXIS, new=AXIS, name="index.bs", ops=OPS):
        text = executable_text(today, [today.op(op) for op in ops]).text
        assert old in text
        Path(name).write_text(text.replace(old, new, 1), "utf-8")
        return text[: text.index(old)].count("\n") + 1

    return write


@pytest.fixture
def coverage(cli):
    def run(*flags):
        outcome = cli("coverage", "index.bs", "--json", *flags)
        assert outcome.status == 0, outcome.err
        return {entry["algorithm"]: entry for entry in json.loads(outcome.out)["algorithms"]}

    return run


def at_line(entries, line):
    return [entry for entry in entries if entry["line"] == line]


def failures(cli, folder, spec="index.bs"):
    cases = json.loads(cli("run", folder, "--via", "steps", "--spec", spec, "--json").out)["cases"]
    assert cases
    return [case["name"] for case in cases if case["status"] in ("fail", "error")]


def test_the_suite_reaches_all_and_passes_on_the_text_and_in_another_implementation(
    write_spec, coverage, cli, today
):
    write_spec()
    found = coverage("--out", "suite")
    assert {x["status"] for op in OPS for x in found[op]["steps"] + found[op]["sides"]} <= {
        "reached",
        "unreachable",
        "implementation",
    }
    assert failures(cli, "suite") == []
    for op in OPS:
        results = run_validation_file(path := Path(f"suite/{op}-steps.https.any.js"), StandInBrowser(today))
        assert len(results) == len(found[op]["writtenTests"]) and all(results.values())
        assert lint(path) == []


def test_deleting_any_rule_fails_a_test(write_spec, coverage, cli):
    write_spec(ops=["softmax", "relu"])
    repeated = {line for op in coverage("--out", "suite").values() for line in op["repeatedRules"]}
    lines = Path("index.bs").read_text("utf-8").split("\n")
    rules = [at for at, line in enumerate(lines) if THROW in line and at + 1 not in repeated]
    assert len(rules) >= 4
    for at in rules:
        Path("lax.bs").write_text("\n".join(lines[:at] + lines[at + 1 :]), "utf-8")
        assert failures(cli, "suite", "lax.bs"), lines[at]


def test_a_dead_step_is_proved_unreachable_and_a_live_one_is_not(write_spec, coverage):
    dead = f"If |axis| is greater than |input|'s [=MLOperand/rank=], {THROW}"
    line = write_spec(AXIS, f"{AXIS}\n    1. {dead}", ops=["softmax"])
    sides = coverage()["softmax"]["sides"]
    assert {side["status"] for side in at_line(sides, line)} == {"reached"}
    (taken,) = [side for side in at_line(sides, line + 1) if side["holds"]]
    assert (taken["status"], taken["reason"]) == ("unreachable", f"line {line} refuses such a call first")


def test_no_test_pins_a_fault(write_spec, coverage, cli):
    write_spec(name="right.bs", ops=["softmax"])
    write_spec(AXIS, AXIS.replace(" or equal to", ""), ops=["softmax"])
    (fault,) = coverage("--out", "suite")["softmax"]["faults"]
    assert "axis < input.shape.length" in fault["message"]
    assert failures(cli, "suite", "right.bs") == []


def test_the_page_keeps_the_text_as_text(write_spec, coverage):
    write_spec(AXIS, AXIS.replace("If ", "If <!-- <script>alert(1)</script> --> "), ops=["softmax"])
    names = coverage("--page", "page")["softmax"]["writtenTests"]
    page = Path("page/coverage.html").read_text("utf-8")
    assert "<script>alert" not in page and names[0].removeprefix("[softmax] ") in page


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--op", "softmux"], "there is no method 'softmux'; did you mean 'softmax'?"),
        (["--wpt", "nowhere"], "nowhere"),
        (["--wpt", "tests"], "need a whole specification"),
    ],
)
def test_bad_input_is_named(write_spec, cli, flags, cause):
    write_spec(ops=["softmax"])
    Path("tests").mkdir()
    Path("tests/softmax.https.any.js").write_text(HAND_WRITTEN)
    outcome = cli("coverage", "index.bs", *flags)
    assert outcome.status == 2 and cause in outcome.err


def test_a_review_writes_tests_that_tell_the_texts_apart(write_spec, cli):
    write_spec(name="base.bs", ops=["softmax"])
    write_spec(AXIS, f"{AXIS}\n    1. If |axis| is greater than 2, {THROW}", ops=["softmax"])
    outcome = cli("review", "--base", "base.bs", "--out", "new", "--json")
    (change,) = json.loads(outcome.out)["changes"]
    assert outcome.status == 1 and failures(cli, "new") == []
    assert sorted(failures(cli, "new", "base.bs")) == sorted(change["writtenTests"]) != []
    write_spec(AXIS, f"{AXIS}\n    1. If |axis| is greater than 1, {THROW}", "strict.bs", ["softmax"])
    assert failures(cli, "new", "strict.bs")


def test_tests_in_a_checkout_are_never_replaced_or_removed(write_spec, cli):
    Path("webnn/resources").mkdir(parents=True)
    Path("webnn/resources/utils_validation.js").touch()
    write_spec(name="base.bs", ops=["softmax"])
    folder, seen = Path("webnn/validation_tests"), []
    for bound in (3, 3, 2):
        write_spec(AXIS, f"{AXIS}\n    1. If |axis| is greater than {bound}, {THROW}", ops=["softmax"])
        cli("review", "--base", "base.bs", "--out", folder)
        seen.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert seen[0] == seen[1] and seen[0].items() < seen[2].items()
    assert sorted(seen[2]) == ["softmax-changes-2.https.any.js", "softmax-changes.https.any.js"]


def test_a_method_with_a_fault_gets_no_test(write_spec, cli):
    write_spec(name="base.bs", ops=["softmax"])
    more = f"If |axis| is 3, {THROW}\n    1. If |axis| is 2 and |axes| is 1, {THROW}"
    write_spec(AXIS, f"{AXIS}\n    1. {more}", ops=["softmax"])
    result = json.loads(cli("review", "--base", "base.bs", "--out", "new", "--json").out)
    assert result["faults"] and [change["writtenTests"] for change in result["changes"]] == [[]]


def test_a_call_that_has_changed_is_not_shown_as_unchanged(write_spec, cli):
    write_spec(name="base.bs", ops=["softmax"])
    outputs = "Let |desc| be the result of [=creating an MLOperandDescriptor=] given |input|'s"
    text = Path("base.bs").read_text("utf-8").replace(AXIS, f"{AXIS}\n    1. If |axis| is 1, {THROW}")
    assert f"{outputs} [=MLOperand/dataType=]" in text
    retyped = outputs.replace("|input|'s", '{{MLOperandDataType/"float16"}}')
    Path("index.bs").write_text(text.replace(f"{outputs} [=MLOperand/dataType=]", retyped), "utf-8")
    assert "as before: float16" not in cli("review", "--base", "base.bs").out
