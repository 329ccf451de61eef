"""The stored results of WPT's cases on real runtimes."""

import json

import pytest

from opspec.manual.runtime_pages import UNEXPLAINED, causes
from opspec.project import BUNDLED
from opspec_check.backends.registry import PUBLISHED_BACKENDS
from opspec_check.cases.verdicts import VIAS
from opspec_check.real_runtimes.activation_errors import FLOAT32_BOUND
from opspec_evidence.experiments.runtimes import with_counts


@pytest.fixture(scope="module")
def stored():
    return json.loads((BUNDLED / "spec/stable-decompositions/evidence/runtimes.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def runs(stored):
    return stored["runs"]


def test_each_runtime_ran_the_same_cases_and_each_failure_has_a_cause(stored, runs):
    assert {run["name"] for run in runs} == set(PUBLISHED_BACKENDS)
    for via in VIAS:
        assert len({run[via]["passed"] + run[via]["failed"] + run[via]["skipped"] for run in runs}) == 1
    assert not any(UNEXPLAINED in causes(run, via) for run in runs for via in VIAS)
    assert stored == {"format": 1, **with_counts(runs)}
    assert max(float(error) for run in runs for error in run["activations"].values()) <= FLOAT32_BOUND


def test_a_run_counts_its_cases_and_keeps_the_other_runs(needs, cli, make_case, case_file, runs):
    needs("onnx", "onnxruntime")
    cases = make_case("relu", [-1], expect=[0]), make_case("add", [1], [1], expect=[3])
    path = case_file(*cases, make_case("relu", [1], expect=[1], data_type="int64"))
    found = json.loads(cli("experiment", "runtimes", "--wpt", path, "--backend", "onnxruntime-cpu").out)[
        "runs"
    ]
    [new] = [run for run in found if run not in runs]
    assert [[new[via][key] for key in ("passed", "failed", "skipped")] for via in VIAS] == [
        [1, 1, 1],
        [2, 0, 0],
    ]
    assert [failure["ops"] for failure in new["kernel"]["failures"]] == [["add"]]
    assert list(new["kernel"]["skippedOps"].values()) == [["relu"]]
    assert all(run in found for run in runs if run["name"] != "onnxruntime-cpu")
