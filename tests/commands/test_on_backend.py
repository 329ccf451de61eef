"""`run --backend` and `check --backend`."""

import json
import math

import pytest

from opspec_check.backends import registry
from opspec_check.backends.registry import BackendEntry

CPU = "onnxruntime-cpu"

# ONNX Runtime, but that it dies on a Cos, and adds 1 to the outputs of a model with a Max.
FLAWED = """
import os
from opspec_check.backends.onnxruntime import OrtCpu

class Flawed(OrtCpu):
    def run_onnx(self, request):
        if b"Cos" in request.model:
            os._exit(1)
        answer = super().run_onnx(request)
        for output in answer.outputs.values() if b"Max" in request.model else ():
            output += output.dtype.type(1)
        return answer
"""


@pytest.fixture(autouse=True)
def _onnx(needs):
    needs("onnx", "onnxruntime")


@pytest.fixture
def flawed(tmp_path, monkeypatch):
    (tmp_path / "flawed.py").write_text(FLAWED)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(registry.ONNX_BACKENDS, "flawed", BackendEntry("", "flawed.Flawed", "", ()))
    return "flawed"


def test_the_outputs_are_the_runtimes_and_a_crash_costs_one_case(cli, make_case, case_file, flawed):
    invalid = make_case("add", [1, 2], [1, 2, 3])
    invalid["graph"]["expectedError"] = "TypeError"
    path = case_file(
        make_case("cos", [0], expect=[1]),
        make_case("max", [1], [2], expect=[2]),
        make_case("lesser", [1, 3], [2, 2]),
        make_case("add", [1], [2], expect=[3]),
        make_case("relu", [1], expect=[1], data_type="int64"),
        invalid,
    )
    outcome = cli("run", path, "--backend", flawed, "--json")
    found = json.loads(outcome.out)
    assert (outcome.status, found["backend"]["name"]) == (1, flawed)
    assert [(it["status"], it["message"].split(";")[0]) for it in found["cases"]] == [
        ("skipped", "the runtime crashed"),
        ("fail", "got 3 for 2"),
        ("ran", ""),
        ("pass", ""),
        ("skipped", "ONNX Runtime has no Relu for this data type"),
        ("skipped", "it tests validation, in which a runtime has no part"),
    ]
    assert found["cases"][2]["outputs"]["y"] == {
        "data": [1, 0],
        "descriptor": {"shape": [2], "dataType": "uint8"},
    }


def test_a_miss_within_a_caveat_is_told_from_one_outside(cli, make_case, case_file):
    """The second case expects a wrong value, of a size that the caveat is about."""
    path = case_file(*(make_case("elu", [-1e-6], expect=[y]) for y in (math.expm1(-1e-6), -1e-5)))
    within, outside = json.loads(cli("run", path, "--backend", CPU, "--via", "decomposition", "--json").out)[
        "cases"
    ]
    assert within["status"] == outside["status"] == "fail"
    assert "elu lists this error as a known limit" in within["message"] and "known" not in outside["message"]


def test_check_fails_on_a_snippet_that_is_wrong_only_on_the_runtime(cli, flawed):
    outcome = cli("check", "relu", "--no-search", "--backend", flawed, "--json")
    found = json.loads(outcome.out)
    assert outcome.status == 1
    assert {it["status"] for it in found["cases"]} == {"passed"}
    assert found["backend"]["activations"] == {"relu": pytest.approx(1)}
    assert "relu: on flawed, the decomposition got 1 for 0" in outcome.err
    assert "in float32 on flawed, the decomposition is off by 1.0e+00" in outcome.err


def test_check_only_notes_what_the_runtimes_own_op_misses(cli):
    outcome = cli("check", "softsign", "--no-search", "--backend", CPU, "--strict")
    assert outcome.status == 0
    assert "onnxruntime-cpu's own op misses" in outcome.out and "softsign 4.0e-08" in outcome.out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--backend", "onnxruntime"], "did you mean 'onnxruntime-cpu'"),
        (["--backend", "absent"], 'needs no_such_module; in a clone of opspec, run: pip install ".[extra]"'),
        (["--backend", CPU, "--accumulator", "float16"], "takes no --via steps, --via text, --accumulator"),
        (["--backend", CPU, "--via", "steps"], "takes no --via steps"),
    ],
)
def test_a_bad_call(cli, make_case, case_file, monkeypatch, words, said):
    monkeypatch.setitem(registry.ONNX_BACKENDS, "absent", BackendEntry("", "", "extra", ("no_such_module",)))
    outcome = cli("run", case_file(make_case("relu", [1])), "--json", *words)
    assert (outcome.status, outcome.out) == (2, "")
    assert said in outcome.err
