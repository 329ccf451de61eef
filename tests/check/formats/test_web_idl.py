"""Arguments are converted as Web IDL says. Chromium gives the same answers."""

import json

import pytest

ANSWERS = {
    "b.reshape(x, new Uint32Array([3, 2]))": "3,2",
    "b.reshape(x, new Set([3, 2]))": "3,2",
    "b.reshape(x, {length: 1, 0: 6})": "TypeError",
    "b.transpose(x, new (class { get permutation() { return [0, 1]; } }))": "2,3",
    "b.transpose(x, Object.create({permutation: [0, 1]}))": "2,3",
    "b.transpose(x, {label: Symbol()})": "TypeError",
    "b.argMax(x, '0x1')": "2",
    "b.argMax(x, '0b1')": "2",
    "b.argMax(x, {valueOf() { return 1; }})": "2",
    "b.argMax(x, new Number(1))": "2",
    "b.argMax(x, 1n)": "TypeError",
    "b.softmax(x, '1')": "2,3",
    "b.softmax(x)": "TypeError",
    "b.cast(x, {toString() { return 'int32'; }})": "2,3",
}
SCRIPT = """
for (const [call, answer] of Object.entries(%s)) {
  promise_test(async () => {
    const b = new MLGraphBuilder(await navigator.ml.createContext());
    const x = b.input('x', {dataType: 'float32', shape: [2, 3]});
    let result;
    try { result = String(eval(call).shape); } catch (error) { result = error.name; }
    assert_equals(result, answer);
  }, call);
}
promise_test(() => new Promise(() => {}), 'waits for ever');
promise_test(async () => {}, 'comes after that');
"""


@pytest.mark.parametrize("via", ["kernel", "steps"])
def test_arguments_are_converted_as_a_browser_converts_them(cli, tmp_path, via):
    (path := tmp_path / "idl.https.any.js").write_text(SCRIPT % json.dumps(ANSWERS), "utf-8")
    cases = json.loads(cli("run", path, "--via", via, "--json").out)["cases"]
    expected = dict.fromkeys([*ANSWERS, "comes after that"], "pass") | {"waits for ever": "fail"}
    assert {case["name"]: case["status"] for case in cases} == expected


def test_text_needs_a_whole_specification(cli, tmp_path):
    (path := tmp_path / "idl.https.any.js").write_text(SCRIPT % "{}", "utf-8")
    outcome = cli("run", path, "--via", "text")
    assert outcome.status == 2 and "whole specification" in outcome.err
